"""Chains, prices and watchlists from the user's own files."""

import csv
import gzip
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from optagent.model.bars import Bars
from optagent.model.chain import Chain
from optagent.model.envelope import Envelope
from optagent.model.errors import InputError
from optagent.model.payloads import Quote
from optagent.model.request import Request
from optagent.model.sessions import session_close
from optagent.model.symbols import parse_occ, parse_ticker

_BAR_NUMBERS = ("open", "high", "low", "close", "volume")


class FileInputs(NamedTuple):
    as_of: datetime
    envelopes: list[Envelope[Any]]


def _rows(path: Path) -> list[dict[str, str]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as stream:
        return list(csv.DictReader(stream))


def ticker_in(path: Path) -> str:
    return parse_occ(_rows(path)[0]["contractSymbol"]).root


def read_bars(path: Path, ticker: str) -> Bars:
    rows = _rows(path)
    numbers = {name: [row[name.title()] or "nan" for row in rows] for name in _BAR_NUMBERS}
    return Bars.of(date=[row["Date"][:10] for row in rows], **numbers)


def read_price_table(path: Path) -> dict[str, Bars]:
    import pandas as pd

    return {
        parse_ticker(str(ticker)): Bars.of(**{name: rows[name] for name in ("date", *_BAR_NUMBERS)})
        for ticker, rows in pd.read_csv(path, parse_dates=["date"]).groupby("ticker")
    }


def read_universe(path: Path) -> list[str]:
    return [parse_ticker(word) for word in path.read_text().replace(",", " ").split()]


def file_inputs(request: Request, now: datetime) -> FileInputs:
    inputs = request.inputs
    if inputs.chain is None or inputs.as_of is None:
        raise InputError("--chain needs --as-of.")
    rows, as_of = _rows(inputs.chain), inputs.as_of
    root, expiry, is_call, strike = zip(
        *(parse_occ(r["contractSymbol"]) for r in rows), strict=True
    )
    names = {"bid": "bid", "ask": "ask", "volume": "volume", "open_interest": "openInterest"}
    chain = Chain.of(
        root=root,
        expiry=expiry,
        is_call=is_call,
        strike=strike,
        last_trade=[row.get("lastTradeDate", "")[:10] or None for row in rows],
        **{name: [row[column] or "nan" for row in rows] for name, column in names.items()},
    )
    envelopes: list[Envelope[Any]] = [
        Envelope.of("file", chain, as_of=as_of, fetched_at=now, warnings=["time assumed"])
    ]
    if inputs.spot is None:
        quote = Quote(price=float(rows[0].get("underlyingPrice") or rows[0]["spot_price"]))
        envelopes.append(Envelope.of("file", quote, as_of=as_of, fetched_at=now))
    if inputs.prices:
        bars = read_bars(inputs.prices, request.ticker).known_at(as_of)
        end = session_close(bars.date[-1].item())
        envelopes.append(Envelope.of("file", bars, as_of=end, fetched_at=now))
    return FileInputs(as_of, envelopes)
