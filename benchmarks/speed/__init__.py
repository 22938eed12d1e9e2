"""Speed beside the fastest peers. Run with ``python -m benchmarks.speed``."""
