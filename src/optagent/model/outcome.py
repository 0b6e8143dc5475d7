"""A finished analysis: what the renderers show and the ledger keeps."""

from dataclasses import dataclass

from optagent.model.analysis import Analysis
from optagent.model.candidate import Candidate
from optagent.model.llm import LlmUsage
from optagent.model.panel import Panel
from optagent.model.snapshot import Snapshot
from optagent.model.verdict import Check, Verdict


@dataclass(frozen=True)
class Outcome:
    snapshot: Snapshot
    analysis: Analysis
    verdict: Verdict
    checks: tuple[Check, ...] = ()
    rejected: Verdict | None = None  # the proposal that failed a check: never shown
    llm: LlmUsage | None = None
    panel: Panel | None = None

    @property
    def focus(self) -> Candidate | None:
        """The contract to describe in full: the pick, the user's own, or the best for the view."""
        screening = self.analysis.screening
        best = self.analysis.eligible()[:1] if self.analysis.view else []
        return screening.find(self.verdict.contract) or screening.asked or next(iter(best), None)
