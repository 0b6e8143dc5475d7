"""The analysts are optagent's panel. Each run is in optagent's ledger, and can be replayed."""

import optagent
from optagent.toolkit import InputError, OptagentError
from optdesk.errors import DeskError
from optdesk.research import Research
from optdesk.roles.counsel import Counsel


def run_panel(symbol: str, model: Counsel | None) -> Research:
    models = model.policy.models if model else None
    try:
        result = optagent.analyze(
            symbol,
            panel=True,
            enable_llm=model is not None,
            provider=models.provider if models else None,
            model=models.model if models else None,
            budget=model.allowance if model else None,
        )
    except OptagentError as error:
        rule = "config" if isinstance(error, InputError) else "research"
        raise DeskError(rule, f"optagent could not research {symbol}: {error}") from None
    if model and (usage := result.record["llm"]):
        model.charge(usage["spent_usd"], usage["fallback_reason"])
    if result.panel is None:
        raise DeskError("research", f"optagent's run {result.run_id} has no panel.")
    return Research.of_record(result.record, result.panel)
