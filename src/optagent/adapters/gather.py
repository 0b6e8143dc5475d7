"""The one step that reads the world: a request in, a `Snapshot` out."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from optagent.adapters.econ_calendar import Schedule, calendar_envelope
from optagent.adapters.flags import default_rate, flag_envelopes
from optagent.adapters.visible import visible_at
from optagent.model.chain import Chain
from optagent.model.envelope import Envelope
from optagent.model.errors import InputError
from optagent.model.payloads import Quote, Rate
from optagent.model.request import Request
from optagent.model.sessions import quote_time
from optagent.model.settings import Settings
from optagent.model.snapshot import Origin, Snapshot
from optagent.model.symbols import is_demo
from optagent.store.config import load_config


def _now() -> datetime:
    return datetime.now(UTC)


class Gatherer:
    def __init__(self, settings: Settings, *, clock: Callable[[], datetime] = _now) -> None:
        self.settings = settings
        self._clock = clock

    def gather(self, request: Request) -> Snapshot:
        snapshot = self.chain_inputs(request)
        schedule = load_config("econ_calendar", Schedule)
        added: list[Envelope[Any]] = [
            calendar_envelope(schedule, snapshot.as_of, request.prefs.dte_window[1])
        ]
        chain, quote = snapshot.envelope(Chain), snapshot.payload(Quote)
        if chain and chain.payload and chain.as_of and quote:
            from optagent.research.open_interest import open_interest_context

            quoted = quote_time(chain.as_of)
            found = open_interest_context(
                chain.payload, request.ticker, quote.price, quoted, request.prefs
            )
            if found:
                added.append(
                    Envelope.of("builtin", found, as_of=chain.as_of, fetched_at=chain.fetched_at)
                )
        return replace(snapshot, envelopes=(*snapshot.envelopes, *added))

    def chain_inputs(self, request: Request) -> Snapshot:
        if request.inputs.chain:
            from optagent.adapters.files import file_inputs

            origin, (as_of, found) = Origin.FILE, file_inputs(request, self._clock())
        elif is_demo(request.ticker):
            from optagent.adapters.demo import DEMO_NOW, demo_envelopes

            origin, as_of, found = Origin.DEMO, DEMO_NOW, demo_envelopes(request.ticker)
        else:
            raise InputError("live data is not available yet: use DEMO or --chain.")
        quoted = next((each.payload for each in found if isinstance(each.payload, Quote)), None)
        found = [*flag_envelopes(request.inputs, as_of, quoted), *found]
        if not any(isinstance(each.payload, Rate) for each in found):
            found.append(default_rate(self.settings.decision, as_of))
        envelopes = tuple(visible_at(each, as_of) for each in found)
        return Snapshot(
            request.ticker, as_of, origin, request.mode, request.prefs, self.settings, envelopes
        )
