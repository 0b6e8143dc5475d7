"""Templates to HTML, with every value escaped and every secret struck."""

import re
from datetime import datetime
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from optagent.toolkit import clock, counted, percent, plain, span, usd
from optdesk.credentials import redact
from optdesk.decisions import CAUTION
from optdesk.orders import money, shares

_LONGEST_TEXT = 2000
_VERDICT = re.compile(r"^(HOLD:|BLOCKED|WOULD PLACE|SENT) ")  # which the page shows as a chip


def render(name: str, context: dict[str, Any]) -> str:
    return redact(_TEMPLATES.get_template(f"{name}.html").render(context, caution=CAUTION))


def _as_text(value: object) -> object:
    """Escaping stops markup, but not the invisible characters that reorder a line."""
    return plain(value, _LONGEST_TEXT) if type(value) is str else value


_TEMPLATES = Environment(
    loader=PackageLoader("optdesk.dashboard"),
    autoescape=True,
    finalize=_as_text,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    clock=clock,
    hour=lambda moment: clock(moment).split()[1],
    moment=datetime.fromisoformat,
    without_verdict=lambda summary: _VERDICT.sub("", summary),
    counted=counted,
    span=span,
    usd=usd,
    money=money,
    shares=shares,
    percent=lambda fraction, *decimals, **sign: percent(float(fraction), *decimals, **sign),
    tone=lambda change: "gain" if change > 0 else "loss" if change < 0 else "flat",
)
