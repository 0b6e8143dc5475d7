"""The base of every boundary type, and the array aliases."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Days = NDArray[np.datetime64]
Json = dict[str, Any]

DISCLAIMER = "RESEARCH ONLY — NOT FINANCIAL ADVICE."


class Frozen(BaseModel):
    """Immutable, closed and finite. Validators are built on first use, for a fast start."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def to_json(self) -> Json:
        return self.model_dump(mode="json")
