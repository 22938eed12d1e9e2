"""The options that all entry points share, checked once."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike, fspath
from typing import Any

from sklearn.model_selection import TimeSeriesSplit
from sklearn.utils.validation import check_memory

from ._data.rows import Rows
from ._data.time_order import check_in_order
from ._inference.distribution import RESCORED, Design, Mode
from ._inference.intervals import check_method
from ._resampling.blocks import measure_reach
from ._resampling.samplers import Sampler
from ._resampling.schemes import BlockBootstrap, Bootstrap
from ._typing import Array
from ._validation import check_count, check_share, is_integer, seed_from

MAX_RESAMPLES = 100_000


class Options:
    def __init__(
        self,
        n_resamples: int | str | None,
        confidence_level: float,
        method: str,
        resampling: Bootstrap | None,
        n_jobs: int | None,
        random_state: Any,
        verbose: int,
        memory: Any = None,
        cv: Any = None,
    ) -> None:
        count = int(n_resamples or 0) if is_integer(n_resamples) else 0
        if not (2 <= count <= MAX_RESAMPLES or n_resamples in (None, "auto")):
            raise ValueError(
                f"n_resamples must be None, 'auto' or an integer from 2 to {MAX_RESAMPLES:,}; "
                f"got {n_resamples!r}."
            )
        check_share("confidence_level", confidence_level, 0.95)
        check_count("verbose", int(verbose) if isinstance(verbose, bool) else verbose, 0)
        if n_jobs is not None and not (is_integer(n_jobs) and n_jobs):
            raise ValueError(f"n_jobs must be None or a non-zero integer; got {n_jobs!r}.")
        self.scheme = scheme = Bootstrap() if resampling is None else resampling
        if not isinstance(scheme, Bootstrap):
            raise ValueError(
                "resampling must be None, Bootstrap(), StratifiedBootstrap(), GroupBootstrap() or "
                f"BlockBootstrap(); got {resampling!r}."
            )
        if scheme.n_splits not in (Bootstrap.n_splits, n_resamples):
            raise ValueError("A scheme's n_splits is for cv=. Here, set n_resamples instead.")
        random_state = scheme.random_state if random_state is None else random_state
        if memory is not None:
            memory = check_memory(fspath(memory) if isinstance(memory, PathLike) else memory)
            # A fresh seed would make every stored fit useless.
            random_state = 0 if random_state is None else random_state
        if is_integer(cv) or isinstance(cv, bool | float | str):
            check_count("cv", cv, 2)
        self.n_resamples, self.cv = count or n_resamples, cv
        self.level, self.method = float(confidence_level), method
        self.seed, self.memory = seed_from(random_state), memory
        self.n_jobs, self.verbose = n_jobs, verbose
        self.has_scheme, self.reach = resampling is not None, 0.0

    def follow(self, splitters: Iterable[Any]) -> None:
        """Unless a scheme was given, draw blocks if one of the user's splitters goes by time."""
        for own in () if self.has_scheme else splitters:
            if isinstance(own, TimeSeriesSplit | BlockBootstrap):
                self.scheme = BlockBootstrap(block_length=getattr(own, "block_length", None))

    @property
    def in_blocks(self) -> bool:
        return isinstance(self.scheme, BlockBootstrap)

    @property
    def measures_blocks(self) -> bool:
        return isinstance(self.scheme, BlockBootstrap) and self.scheme.block_length is None

    def measure_blocks(self, score: Callable[[Array], Array], rows: Rows) -> None:
        """Let later samplers' blocks span the dependence behind a score of counts of rows."""
        self.reach = max(self.reach, measure_reach(score, rows.groups, len(rows)))

    def sampler(self, rows: Rows, what: str = "The data", *, full_size: bool = False) -> Sampler:
        scheme = replace(self.scheme, draw_size=None) if full_size else self.scheme
        classes = None if rows.classes is None else rows.target
        if isinstance(scheme, BlockBootstrap):
            check_in_order(rows.dates if rows.groups is None else None)
            sampler = scheme._sampler(len(rows), classes, rows.groups, self.reach)
        else:
            sampler = scheme._sampler(len(rows), classes, rows.groups)
        sampler.check_size(what)
        return sampler

    def design(self, mode: Mode, sampler: Sampler, scored: Rows, **fields: Any) -> Design:
        """Describe a run, and check that its interval method suits it."""
        scale = sampler.drawn_share if mode in RESCORED else sampler.out_of_bag_scale
        scale = 1.0 if mode == "held_out" else scale  # held-out rows are drawn at their full size
        drawn = sampler.description, sampler.unit_name, scored.describe()
        design = Design(
            mode,
            *drawn,
            scale,
            self.seed,
            self.level,
            self.method,
            block_length=int(sampler.length),
            reach=self.reach,
            **fields,
        )
        check_method(self.method, design)
        refits = mode in ("out_of_bag", "held_out")
        return design._replace(
            is_short=refits and (self.n_resamples, self.method) == (None, "auto")
        )


@contextmanager
def progress(verbose: int, total: int) -> Iterator[Callable[[int], object]]:
    """Give a function that moves the progress bar on, if one was asked for."""
    if not verbose:
        yield lambda n_done: None
        return
    # In a notebook without widgets this import warns, which quiet runs should be spared.
    from tqdm.auto import tqdm

    with tqdm(desc="Bootstrap", total=total) as bar:
        yield bar.update
