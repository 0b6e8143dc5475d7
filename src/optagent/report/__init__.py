"""Memos for a terminal or a browser."""
