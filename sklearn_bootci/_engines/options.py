"""The options that all entry points share, checked once."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from sklearn.utils.validation import check_memory

from .._arrays.checks import check_choice, check_count, check_share, is_integer, seed_from
from .._arrays.intervals import METHODS
from .._arrays.samplers import Sampler
from .._arrays.schemes import Bootstrap
from .._boundary.rows import Rows

MAX_RESAMPLES = 100_000


@dataclass(frozen=True)
class Options:
    n_resamples: int | None  # None for "auto"
    confidence_level: float
    method: str
    scheme: Bootstrap
    seed: int
    n_jobs: int | None = None
    memory: Any = None
    verbose: int = 0

    def sampler(self, rows: Rows, what: str, *, full_size: bool = False) -> Sampler:
        scheme = replace(self.scheme, draw_size=None) if full_size else self.scheme
        sampler = scheme._sampler(len(rows), rows.class_codes, rows.groups)
        sampler.check_size(what)
        return sampler


def read_options(arguments: Mapping[str, Any]) -> Options:
    """Pick the shared options out of an entry point's arguments."""
    n_resamples, n_jobs, verbose = (arguments[k] for k in ("n_resamples", "n_jobs", "verbose"))
    resampling, random_state = arguments["resampling"], arguments["random_state"]
    confidence_level = arguments.get("confidence_level", 0.95)
    method, memory = arguments.get("method", "auto"), arguments.get("memory")
    if n_resamples != "auto" and not (
        is_integer(n_resamples) and 2 <= int(n_resamples) <= MAX_RESAMPLES
    ):
        raise ValueError(
            f"n_resamples must be 'auto' or an integer from 2 to {MAX_RESAMPLES:,}; "
            f"got {n_resamples!r}."
        )
    check_share("confidence_level", confidence_level, 0.95)
    check_choice("method", method, METHODS)
    check_count("verbose", int(verbose) if isinstance(verbose, bool) else verbose, 0)
    if n_jobs is not None and not (is_integer(n_jobs) and n_jobs):
        raise ValueError(f"n_jobs must be None or a non-zero integer; got {n_jobs!r}.")
    scheme = Bootstrap() if resampling is None else resampling
    if not isinstance(scheme, Bootstrap):
        raise ValueError(
            "resampling must be None, Bootstrap(), StratifiedBootstrap(), GroupBootstrap() or "
            f"BlockBootstrap(); got {resampling!r}."
        )
    if scheme.n_splits not in (Bootstrap.n_splits, n_resamples):
        raise ValueError("A scheme's n_splits is for cv=. Here, set n_resamples instead.")
    random_state = scheme.random_state if random_state is None else random_state
    if memory is not None:
        memory = check_memory(str(memory) if hasattr(memory, "__fspath__") else memory)
        # A fresh seed would make every stored fit useless.
        random_state = 0 if random_state is None else random_state
    return Options(
        None if n_resamples == "auto" else int(n_resamples),
        float(confidence_level),
        method,
        scheme,
        seed_from(random_state),
        n_jobs,
        memory,
        verbose,
    )
