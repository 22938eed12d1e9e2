"""Layer 1: draws, metric kernels, interval formulas and records, on plain arrays."""
