"""A screen as a page."""

from optagent.model.screen import Screen
from optagent.model.wording import counted
from optagent.report.html.backtest import edge_tile
from optagent.report.html.blocks import Blocks, Tile
from optagent.report.html.render import render
from optagent.report.screen import add_screen


def screen_page(screen: Screen, run_id: str | None = None) -> str:
    add_screen(page := Blocks(), screen, verbose=True)
    record = screen.track_record
    tiles = [
        edge_tile(record) if record else Tile("Back-tested edge", "Unknown", "no back-test yet"),
        Tile("Evaluated", f"{screen.evaluated:,}", f"of {counted(screen.universe_size, 'ticker')}"),
        Tile("Triggered", f"{screen.triggered:,}", f"on {screen.session}"),
        Tile("Listed", f"{len(screen.signals):,}", "by score"),
    ]
    shown = {"sections": page.sections, "tiles": tiles, "charts": []}
    return render("sections.html", run_id=run_id, origin=screen.origin, **shown)
