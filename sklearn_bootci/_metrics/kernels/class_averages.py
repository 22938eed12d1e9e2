"""Ranking metrics over several classes or labels, with scikit-learn's averages."""

from dataclasses import dataclass
from functools import cache
from itertools import permutations
from typing import Any

import numpy as np
from scipy import sparse

from ..._typing import Array
from .base import (
    Kernel,
    Size,
    WeightedScore,
    examples_of,
    has_label,
    in_steps,
    ratio,
    smallest_class,
    totals,
)
from .ranking import RankingKernel, pick

_FEWEST_TO_MERGE = 4  # draws
Ranking = tuple[Array | slice, int]  # the rows that it holds, and its positive label


def _bind_by_row(kernel: RankingKernel, y: Array, score: Array, per_row: int = 1) -> WeightedScore:
    """Score weights of shape (rows, draws), where a row holds ``per_row`` consecutive items.

    A sparse product sums the rows into the ranking's cells for many draws at a time, which is
    quicker than putting each draw's rows in each ranking's order.
    """
    of_items = cache(lambda: kernel.bind(y, score))

    @cache
    def merged() -> tuple[Any, WeightedScore]:
        examples = examples_of(cells := kernel.cells(y, score))
        starts = np.arange(0, len(y) + 1, per_row, dtype=np.int32)
        table = sparse.csc_array((np.ones(len(y), np.int32), cells, starts))
        return table, kernel.bind(y[examples], score[examples])

    def scores(by_row: Array) -> Array:
        if by_row.shape[1] < _FEWEST_TO_MERGE:
            return of_items()(by_row.T.repeat(per_row, axis=1))
        table, of_cells = merged()
        return of_cells(np.ascontiguousarray((table @ by_row).T))

    return scores


@dataclass(frozen=True)
class ClassAverage(Kernel):
    """A ranking metric of each class or label against the rest.

    Classes that a draw lacks are left out, since a ranking of nothing has no score. But
    ``n_empty`` labels that no scored row has count as 0 in a macro average.
    """

    kernel: RankingKernel
    labels: tuple[int, ...]
    average: str | None = "macro"
    n_empty: int = 0

    def entries(self, names: list[Any]) -> list[Any] | None:
        return None if self.average else [names[label] for label in self.labels]

    def rankings(self, y: Array) -> list[Ranking]:
        return [(slice(None), label) for label in self.labels]

    def supports(self, by_class: Array) -> Array:
        """Give each ranking's weight in a weighted average, from that of each class."""
        return by_class[:, self.labels]

    def bind(self, y: Array, response: Array) -> WeightedScore:
        parts = [
            (rows, _bind_by_row(self.kernel, has_label(y[rows], label), response[rows, label]))
            for rows, label in self.rankings(y)
        ]

        def scores(weights: Array) -> Array:
            by_row = np.ascontiguousarray(weights.T)
            found = np.column_stack([score(pick(by_row, rows, axis=0)) for rows, score in parts])
            if self.average is None:
                return found
            shares, n_empty = np.isfinite(found) * 1.0, self.n_empty
            if self.average == "weighted":
                by_class = (
                    weights @ (1.0 * y) if y.ndim == 2 else totals(weights, y, len(response.T))
                )
                shares, n_empty = shares * self.supports(by_class), 0
            return ratio(np.nansum(found * shares, axis=1), shares.sum(axis=1) + n_empty)

        return scores

    def counted(self, y: Array, response: Array, size: Size) -> float | Array:
        if self.average == "weighted":
            return size(np.ones(len(y), dtype=bool))
        if self.average == "macro":
            return smallest_class(y, self.labels, size)
        return np.array([self.kernel.counted(has_label(y, k), response, size) for k in self.labels])


@dataclass(frozen=True)
class PairAverage(ClassAverage):
    """The AUC of each class against each other one."""

    def rankings(self, y: Array) -> list[Ranking]:
        rows = {label: np.flatnonzero(y == label) for label in self.labels}
        return [(np.r_[rows[a], rows[b]], a) for a, b in permutations(self.labels, 2)]

    def supports(self, by_class: Array) -> Array:
        return by_class[:, list(permutations(self.labels, 2))].sum(axis=2)


@dataclass(frozen=True)
class MicroAverage(Kernel):
    """A ranking metric of every label of every row, all ranked together."""

    kernel: RankingKernel

    def bind(self, y: Array, response: Array) -> WeightedScore:
        table = y if y.ndim == 2 else y[:, None] == np.arange(response.shape[1])
        score = _bind_by_row(self.kernel, table.ravel(), response.ravel(), response.shape[1])
        # The product needs many draws to be quick, so it may take far more than fits the cache.
        return in_steps(lambda weights: score(weights.T), response.size // 32)
