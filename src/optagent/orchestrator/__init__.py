"""The flow of each kind of run, from the request to its ledger row."""

from optagent.orchestrator.analysis import Run, run

__all__ = ["Run", "run"]
