"""The analysts' opinions."""

from typing import Literal

from optagent.model.base import Frozen
from optagent.model.verdict import Claim

Stance = Literal["bullish", "bearish", "neutral", "abstain"]


class Opinion(Frozen):
    analyst: str
    stance: Stance
    confidence: float
    claims: tuple[Claim, ...]


class Panel(Frozen):
    analysts: tuple[Opinion, ...]
    consensus: Stance
    confidence: float
    dissent: tuple[str, ...]
