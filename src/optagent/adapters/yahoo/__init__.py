"""Yahoo Finance through yfinance, which is imported only when a request is made."""

from functools import partial

from optagent.adapters.chain_job import ChainJob, Reach
from optagent.adapters.job import Job, Lookup
from optagent.adapters.yahoo.events import read_dates
from optagent.adapters.yahoo.options import read_chain, read_company, read_quote
from optagent.adapters.yahoo.prices import read_bars, read_rate, read_sector
from optagent.model.bars import Bars
from optagent.model.chain import Chain
from optagent.model.context import Company, Sector
from optagent.model.payloads import CorporateDates, Quote, Rate

SOURCE = "yahoo"
RECENT_YEARS, ALL_YEARS = 2, 10  # of daily bars: for a memo or a screen, and for a back-test


def chain(ticker: str, reach: Reach) -> Job:
    return ChainJob(SOURCE, Chain, ticker, partial(read_chain, ticker), reach)


def quote(ticker: str) -> Job:
    return Lookup(SOURCE, Quote, ticker, partial(read_quote, ticker), is_cached=False)


def bars(ticker: str, years: int = RECENT_YEARS) -> Job:
    return Lookup(SOURCE, Bars, f"{ticker}-{years}y", partial(read_bars, ticker, years))


def dates(ticker: str) -> Job:
    return Lookup(SOURCE, CorporateDates, ticker, partial(read_dates, ticker))


def company(ticker: str) -> Job:
    return Lookup(SOURCE, Company, ticker, partial(read_company, ticker))


def sector(ticker: str) -> Job:
    return Lookup(SOURCE, Sector, ticker, partial(read_sector, ticker))


def rate() -> Job:
    return Lookup(SOURCE, Rate, "bill", read_rate)
