"""A screen as a page."""

from optagent.model.screen import Screen
from optagent.model.wording import counted
from optagent.report.html.backtest import record_tiles
from optagent.report.html.blocks import Blocks, Tile
from optagent.report.html.render import render
from optagent.report.screen import add_screen


def screen_page(screen: Screen, run_id: str | None = None) -> str:
    add_screen(page := Blocks(), screen, verbose=True)
    if screen.signals:
        _add_indicators(page, screen)
    tiles = [
        Tile("Evaluated", f"{screen.evaluated:,}", f"of {counted(screen.universe_size, 'ticker')}"),
        Tile("Triggered", f"{screen.triggered:,}", f"on {screen.session}"),
        *(record_tiles(screen.track_record, "Past ") if screen.track_record else ()),
    ]
    shown = {"sections": page.sections, "tiles": tiles, "charts": []}
    return render("sections.html", run_id=run_id, origin=screen.origin, **shown)


def _add_indicators(page: Blocks, screen: Screen) -> None:
    names = dict.fromkeys(name for signal in screen.signals for name in signal.indicators)
    rows = (
        [signal.ticker, *(_figure(signal.indicators.get(name)) for name in names)]
        for signal in screen.signals
    )
    page.heading("Indicators at the close")
    page.table(["Ticker", *names], rows)


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:,.{0 if abs(value) >= 1e4 else 2}f}"
