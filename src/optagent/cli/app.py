"""The command tree, and the one place where errors become exit statuses."""

import codecs
import io
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from optagent import __version__

COMMANDS = "analyze chain screen backtest score replay ledger fetch cost doctor"
_LOOKALIKES = {"—": "-", "–": "-", "−": "-", "×": "x", "®": "(R)", "’": "'"}

app = typer.Typer(
    name="optagent",
    help="Is any call or put worth its premium, which one, and on what evidence?",
    epilog="Try it with no network: optagent analyze DEMO --view bullish --max-loss 500",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # rich's help costs more start-up time than the rest of --help
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name in COMMANDS.split():
    command = import_module(f"optagent.cli.{name}").command
    if isinstance(command, typer.Typer):
        app.add_typer(command, name=name)
    else:
        # Named outright, a summary is wrapped and not cut short.
        app.command(name, short_help=command.__doc__.splitlines()[0])(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"optagent {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Show the version and exit."
        ),
    ] = False,
) -> None: ...


def main() -> None:
    # The arrays are small: a pool of threads would cost more to start than it saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    codecs.register_error("lookalike", _lookalike)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="lookalike")
    try:
        try:
            app(prog_name="optagent")
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # Python flushes again at exit, and would complain of the same pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except Exception as error:
        sys.exit(report_error(error))


def report_error(error: Exception) -> int:
    """Print one line, never a traceback, and give the exit status."""
    from optagent.cli.output import note
    from optagent.model.errors import OptagentError

    if isinstance(error, OptagentError):
        note(f"Error: {error}")
        return error.exit_status
    note(f"Internal error: {type(error).__name__}: {error}")
    return OptagentError.exit_status


def _lookalike(error: UnicodeError) -> tuple[str, int]:
    """For a console that is not UTF-8."""
    assert isinstance(error, UnicodeEncodeError)
    unwritable = error.object[error.start : error.end]
    return "".join(_LOOKALIKES.get(char, "?") for char in unwritable), error.end
