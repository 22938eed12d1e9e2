"""Splits in, predictions out: clones, joblib and ``memory``."""
