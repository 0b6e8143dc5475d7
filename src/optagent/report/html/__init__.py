"""Results as self-contained pages, with no script and nothing to fetch."""

from optagent.report.html.backtest import backtest_page
from optagent.report.html.memo import memo_page
from optagent.report.html.recorded import text_page
from optagent.report.html.score import score_page
from optagent.report.html.screen import screen_page

__all__ = ["backtest_page", "memo_page", "score_page", "screen_page", "text_page"]
