"""The command line: each command parses, calls and prints."""

from optdesk.cli.app import main

__all__ = ["main"]
