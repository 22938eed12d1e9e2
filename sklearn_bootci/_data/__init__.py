"""Rows, labels and responses, read from whatever containers the user holds."""
