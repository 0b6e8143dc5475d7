"""The command tree, and the one place where errors become exit statuses."""

import errno
from importlib import import_module
from typing import Annotated

import typer

from optagent import __version__

COMMANDS = "analyze chain screen backtest score replay ledger fetch cost doctor"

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


def report_error(error: Exception) -> int:
    """Print one line, never a traceback, and give the exit status."""
    from optagent.cli.output import note
    from optagent.model.errors import OptagentError, RecordError

    if isinstance(error, RecordError) and isinstance(error.__context__, Exception):
        report_error(error.__context__)  # the failure that was being recorded
    if isinstance(error, OptagentError):
        note(f"Error: {error}")
        return error.exit_status
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        note(f"Error: {error.strerror}.")
    else:
        note(f"Internal error: {type(error).__name__}: {error}")
    return OptagentError.exit_status
