"""Proof, on the user's own installation, that each guard blocks."""
