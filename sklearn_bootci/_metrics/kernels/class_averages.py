"""Ranking metrics over several classes or labels, with scikit-learn's averages."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations, starmap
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
)
from .ranking import RankingKernel


class _Merged:
    """A ranking of items in cells, where each row holds ``per_row`` consecutive items.

    A sparse product sums the rows into the cells for many draws at a time, which is far quicker
    than putting each draw's rows in each ranking's order.
    """

    def __init__(self, kernel: RankingKernel, y: Array, score: Array, per_row: Array) -> None:
        examples = examples_of(cells := kernel.cells(y, score))
        self.score, self.n_negative = (
            kernel.bind(y[examples], score[examples]),
            np.sum(y[examples] == 0),
        )
        entries = np.ones(len(cells), np.int32), cells, np.r_[0, per_row].cumsum(dtype=np.int32)
        self.table = sparse.csc_array(entries, (len(examples), len(per_row)))

    def weights(self, by_row: Array) -> Array:
        """Map weights of shape (rows, draws) to (draws, cells); the negatives' cells come first."""
        return np.ascontiguousarray((self.table @ by_row).T)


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

    def rankings(self, y: Array) -> Iterator[tuple[Array, int]]:
        """Yield a mask of the rows that each ranking holds, and its positive label."""
        return ((np.ones(len(y), dtype=bool), label) for label in self.labels)

    def support(self, positives: Array, negatives: Array) -> Array:
        """Give a ranking's weight in a weighted average."""
        return positives

    def bind(self, y: Array, response: Array) -> WeightedScore:
        def bind_one(is_ranked: Array, label: int) -> WeightedScore:
            is_positive, score = has_label(y, label)[is_ranked], response[is_ranked, label]
            merged = _Merged(self.kernel, is_positive, score, per_row=is_ranked)

            def score_and_share(by_row: Array) -> Array:
                weights = merged.weights(by_row)
                share = np.ones(len(weights))
                if self.average == "weighted":
                    negatives, positives = np.split(weights, [merged.n_negative], axis=1)
                    share = self.support(positives.sum(axis=1), negatives.sum(axis=1))
                return np.array([merged.score(weights), share])

            return score_and_share

        parts = list(starmap(bind_one, self.rankings(y)))

        def scores(weights: Array) -> Array:
            by_row = np.ascontiguousarray(weights.T)
            found, shares = np.stack([part(by_row) for part in parts], axis=2)
            if self.average is None:
                return found
            shares, n_empty = shares * np.isfinite(found), self.n_empty * (self.average == "macro")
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

    def rankings(self, y: Array) -> Iterator[tuple[Array, int]]:
        return (((y == a) | (y == b), a) for a, b in permutations(self.labels, 2))

    def support(self, positives: Array, negatives: Array) -> Array:
        return positives + negatives


@dataclass(frozen=True)
class MicroAverage(Kernel):
    """A ranking metric of every label of every row, all ranked together."""

    kernel: RankingKernel

    def bind(self, y: Array, response: Array) -> WeightedScore:
        table = y if y.ndim == 2 else y[:, None] == np.arange(response.shape[1])
        per_row = np.full(len(y), response.shape[1])
        merged = _Merged(self.kernel, table.ravel(), response.ravel(), per_row)
        # The product needs many draws to be quick, so it may take 16 times what fits the cache.
        return in_steps(lambda w: merged.score(merged.weights(w.T)), merged.table.shape[0] // 16)
