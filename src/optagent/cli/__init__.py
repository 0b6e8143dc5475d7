"""The command line: one module a command, each of which parses, calls and prints."""

from optagent.cli.process import main

__all__ = ["main"]
