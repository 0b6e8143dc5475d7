"""What each source permits, and how long its data stays fresh."""

from datetime import datetime, timedelta
from typing import Literal

from pydantic import PositiveFloat

from optagent.model.base import Frozen
from optagent.model.request import Mode
from optagent.model.sessions import market_age


class Profile(Frozen):
    """One source's terms, from providers.yaml."""

    name: str
    permitted_use: Literal["personal", "any"]
    redistribution: bool
    entitlement: str
    notices: tuple[str, ...] = ()
    storage: Literal["all", "cited_only"] = "all"


class Providers(Frozen):
    profiles: dict[str, Profile]

    def refusal(self, profile: str, mode: Mode) -> str | None:
        """The gate: why this source may not be used in this mode, or None when it may."""
        terms = self.profiles.get(profile)
        if terms is None:
            return f"{profile} has no profile in providers.yaml"
        if mode is Mode.DISTRIBUTED and terms.permitted_use == "personal":
            return f"{terms.name} is for personal use only, and the mode is distributed"
        return None


class TtlTable(Frozen):
    """Greatest age of each kind of input."""

    max_age_minutes: dict[str, PositiveFloat]

    def is_fresh(self, kind: str, data_time: datetime, now: datetime) -> bool:
        return market_age(data_time, now) <= timedelta(minutes=self.max_age_minutes[kind])
