"""Acts on optagent's research, inside limits that code enforces. Its interface is the command."""

__version__ = "0.1.0"
