"""Does 95% mean 95%? Run with ``python -m benchmarks.coverage``."""
