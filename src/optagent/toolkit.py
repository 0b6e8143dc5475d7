"""Small public tools for programs built on optagent."""
