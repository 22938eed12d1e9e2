"""Metrics that score many weightings of the same predictions at once."""
