"""Layer 5: the entry points that users call."""
