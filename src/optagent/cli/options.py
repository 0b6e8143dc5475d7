"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

DATA = "Data"
OUTPUT = "Output"

Horizon = Annotated[int, Option(metavar="DAYS", help="Calendar days until you would sell.")]
ChainFile = Annotated[
    Path | None,
    Option("--chain", metavar="FILE", help="Read the chain from a file.", rich_help_panel=DATA),
]
PricesFile = Annotated[
    Path | None,
    Option("--prices", metavar="FILE", help="Read daily bars from a file.", rich_help_panel=DATA),
]
Spot = Annotated[
    float | None, Option(metavar="PRICE", help="The share price.", rich_help_panel=DATA)
]
Rate = Annotated[
    float | None,
    Option(metavar="FRACTION", help="Interest rate: 0.04 is 4%.", rich_help_panel=DATA),
]
AsOf = Annotated[
    str | None,
    Option(
        metavar="TIME",
        help="The time of a file run, in New York: 2026-02-11T12:28, or a date for its close.",
        rich_help_panel=DATA,
    ),
]
EarningsDate = Annotated[
    str | None,
    Option("--earnings", metavar="DATE", help="The next earnings date.", rich_help_panel=DATA),
]
ExDividendDate = Annotated[
    str | None,
    Option(
        "--ex-dividend", metavar="DATE", help="The next ex-dividend date.", rich_help_panel=DATA
    ),
]
Offline = Annotated[
    bool, Option("--offline", help="Use only what is already stored.", rich_help_panel=DATA)
]
Source = Annotated[
    str,
    Option(metavar="NAME", help="A live chain's source: yahoo or moomoo.", rich_help_panel=DATA),
]
UseMode = Annotated[
    str,
    Option(
        "--mode",
        metavar="MODE",
        help="personal_research, or distributed, which blocks personal-use sources.",
        rich_help_panel=DATA,
    ),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.", rich_help_panel=OUTPUT)]
HtmlFile = Annotated[
    Path | None,
    Option(
        "--html", metavar="FILE", help="Also write one self-contained page.", rich_help_panel=OUTPUT
    ),
]
Verbose = Annotated[
    bool, Option("--verbose", "-v", help="Show every detail.", rich_help_panel=OUTPUT)
]
