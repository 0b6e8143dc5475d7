"""Is every figure in a sentence backed by a fact that it cites?"""

from optagent.research.figures.matching import ungrounded

__all__ = ["ungrounded"]
