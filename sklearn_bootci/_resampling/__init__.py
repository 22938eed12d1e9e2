"""Schemes, draws, folds and splits."""
