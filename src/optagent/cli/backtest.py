"""`optagent backtest`."""

from optagent.cli import options, universe_options


def command(
    strategy: universe_options.StrategyName,
    universe: universe_options.UniverseFile = None,
    prices: options.PricesFile = None,
    as_of: options.AsOf = None,
    horizon: options.Horizon = 14,
    offline: options.Offline = False,
    mode: options.UseMode = "personal_research",
    as_json: options.AsJson = False,
    html: options.HtmlFile = None,
) -> None:
    """Measure whether a strategy's signals ever beat the other tickers.

    \b
    Examples:
      optagent backtest --strategy oversold_rebound --universe demo
      optagent backtest --strategy momentum_breakout --horizon 30 --html breakout.html
      optagent backtest --strategy oversold_rebound --prices all.csv --json
    """
    from optagent.adapters.gather import Gatherer
    from optagent.api.arguments import build_settings
    from optagent.api.universe_arguments import build_universe_request
    from optagent.cli import output
    from optagent.model.universe import UniverseRequest
    from optagent.orchestrator.backtesting import run_backtest

    request = build_universe_request(
        UniverseRequest,
        strategy=strategy,
        universe=universe,
        prices=prices,
        as_of=as_of,
        horizon=horizon,
        offline=offline,
        mode=mode,
    )
    with output.progress("Prices") as advance:
        backtest, row, page = run_backtest(request, Gatherer(build_settings()), advance)
    if as_json:
        output.print_json(row)
    else:
        output.show(page)
        output.note(f"Recorded as {row['run_id']}")
    if html:
        from optagent.report.html import backtest_page

        output.write_html(html, backtest_page(backtest, row["run_id"]))
