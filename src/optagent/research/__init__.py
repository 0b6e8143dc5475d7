"""Pure functions from a snapshot to a checked verdict."""
