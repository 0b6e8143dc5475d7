"""The arguments of a screen or a back-test, checked and turned into a request."""

import os
from pathlib import Path
from typing import Any, TypeVar

from optagent.api.arguments import moment_of, naming_the_flag
from optagent.model.universe import UniverseRequest

AnyRequest = TypeVar("AnyRequest", bound=UniverseRequest)


def build_universe_request(
    kind: type[AnyRequest], *, horizon: int, mode: str, **given: Any
) -> AnyRequest:
    """`given` holds the other arguments by name. None is one that was left out."""
    values = {name: value for name, value in given.items() if value is not None}
    if "as_of" in values:
        values["as_of"] = moment_of("as_of", values["as_of"])
    for name in values.keys() & {"prices", "chains"}:
        values[name] = Path(values[name]).expanduser()
    if isinstance(values.get("universe"), os.PathLike):
        values["universe"] = os.fspath(Path(values["universe"]).absolute())  # never "demo"
    with naming_the_flag():
        return kind(horizon_days=horizon, mode=str(mode).strip().lower(), **values)
