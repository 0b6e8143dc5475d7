"""Offline-first research on US equity options."""

__version__ = "0.1.0"
