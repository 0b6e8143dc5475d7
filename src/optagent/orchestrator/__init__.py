"""The flow of each kind of run, from the request to its ledger row."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from optagent.orchestrator.analysis import Run, run

__all__ = ["Run", "run"]


def __getattr__(name: str) -> Any:
    """Loaded on first use, so that a screen does not wait for the memo and its checks."""
    if name not in __all__:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.analysis"), name)
