"""Screening strategies, one file each."""
