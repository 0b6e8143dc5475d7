"""The user's choice of model, and what using it cost."""

from pydantic import Field

from optagent.model.base import Frozen


class LlmOptions(Frozen):
    provider: str | None = None
    model: str | None = None
    budget: float | None = Field(default=None, ge=0)


class LlmUsage(Frozen):
    provider: str | None
    model: str | None
    estimated_usd: float
    spent_usd: float
    fallback_reason: str | None
