"""Compute a statistic on many sets of rows: in threads or, if it is costly, on joblib's workers."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn import get_config

from .._data.columns import renumbered, take
from .._metrics.entries import Layout, check_not_per_row
from .._threads import in_threads, native_threads
from .._typing import Array
from .._warnings import Raised, capturing, error_of, record
from .dispatch import Job

# NumPy's own statistics take less than this many seconds a call, plus this many a row.
_COSTLY = 2e-4, 4e-8
# Maps a number to sets of row positions.
RowSets = Callable[[int], Iterable[Array]]


class Statistic:
    """``rows`` are the positions of all rows, in the order that the statistic is to get them."""

    def __init__(self, function: Any, parts: list[Any], rows: Array, n_jobs: int | None) -> None:
        self.function, self.parts, self.n_jobs = function, parts, n_jobs
        started, value = perf_counter(), self._call(rows)
        self.seconds, limit = perf_counter() - started, _COSTLY[0] + _COSTLY[1] * len(rows)
        self.layout = Layout.of(value, "statistic")
        check_not_per_row("statistic", self.layout, len(rows), self._call)
        name = getattr(function, "__name__", "<lambda>").replace("<lambda>", "statistic")
        self.names, self.estimates = self.layout.names(name), self.layout.read(value)
        if self.seconds > limit and effective_n_jobs(n_jobs) > 1:
            with capturing(), suppress(Exception):  # a first call may have had modules to import
                started, _ = perf_counter(), self._call(rows)
                self.seconds = perf_counter() - started
        self.is_costly = self.seconds > limit and effective_n_jobs(n_jobs) > 1

    def _call(self, indices: Array) -> Any:
        return self.function(*(renumbered(take(part, indices)) for part in self.parts))

    def __call__(self, indices: Array) -> Array:
        """Give NaN where the rows leave it undefined; the diagnostics quote the error."""
        try:
            return self.layout.read(self._call(indices))
        except (ValueError, ArithmeticError) as error:
            if error_of(self.names[0]) is None:
                record(Raised(type(error), str(error), name, error) for name in self.names)
            return np.full(len(self.names), np.nan)

    def map(
        self, row_sets: RowSets, numbers: range, advance: Callable[[int], object] = lambda _: None
    ) -> list[Array]:
        """Give an array of shape (sets, names) for each number, and tell ``advance`` of each."""
        found, n_workers = dict[int, Array](), effective_n_jobs(self.n_jobs)
        on_sets = partial(_on_sets, self, row_sets)

        def receive(number: int, result: tuple[Array, list[Raised]]) -> None:
            found[number] = result[0]
            record(result[1])
            advance(number)

        if self.is_costly:
            with native_threads(n_workers):
                Job(_logged, on_sets, get_config(), self.n_jobs, self.seconds).run(numbers, receive)
        else:
            in_threads(lambda number: receive(number, (on_sets(number), [])), numbers, n_workers)
        return [found[number] for number in numbers]


def _on_sets(statistic: Statistic, row_sets: RowSets, number: int) -> Array:
    return np.array([statistic(indices) for indices in row_sets(number)])


def _logged(function: Callable[[int], Array], number: int) -> tuple[Array, list[Raised]]:
    with capturing() as log:
        return function(number), log
