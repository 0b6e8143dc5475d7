"""Frozen types that every other layer shares. Nothing here reads the world."""
