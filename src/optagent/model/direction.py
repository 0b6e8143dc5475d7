"""What the direction model found. It is recorded, so replay needs no scikit-learn."""

from optagent.model.base import Frozen


class Direction(Frozen):
    probability_up: float
    brier: float  # out of sample
    base_rate_brier: float
    predictions: int
    beats_base_rate: bool
