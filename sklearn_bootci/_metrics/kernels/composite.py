"""Kernels made of others: over classes, labels or outputs, side by side, or as a total."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise, permutations
from typing import Any

import numpy as np

from ..._typing import Array
from .base import Kernel, Size, Sums, WeightedScore, combined, has_label, ratio, smallest_class
from .means import variance_of
from .ranking import RankingKernel, auc

_WEIGHTS_PER_BLOCK = 2**20


def _mean(scores: Array, weights: Array | float) -> Array:
    weights = np.isfinite(scores) * weights
    return ratio(np.nansum(scores * weights, axis=1), weights.sum(axis=1))


@dataclass(frozen=True)
class ClassAverage(Kernel):
    """A ranking metric of each class or label against the rest, with scikit-learn's ``average``.

    Classes that a draw lacks are left out, since a ranking of nothing has no score. But
    ``n_empty`` labels that no scored row has count as 0.
    """

    kernel: RankingKernel
    labels: tuple[int, ...]
    average: str | None = "macro"
    n_empty: int = 0

    def entries(self, names: list[Any]) -> list[Any] | None:
        return None if self.average else [names[label] for label in self.labels]

    def bind(self, y: Array, response: Array) -> WeightedScore:
        members = [has_label(y, label) for label in self.labels]
        parts = list(map(self.kernel.bind, members, (response[:, k] for k in self.labels)))
        supports = np.array(members, dtype=float).T if self.average == "weighted" else None

        def scores(weights: Array) -> Array:
            by_class = np.column_stack([part(weights) for part in parts])
            if supports is not None:
                return _mean(by_class, weights @ supports)
            return (
                _mean(np.pad(by_class, [(0, 0), (0, self.n_empty)]), 1.0)
                if self.average
                else by_class
            )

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

    def bind(self, y: Array, response: Array) -> WeightedScore:
        # Each pair then reads two runs of rows that are small enough to stay in the cache.
        order = np.argsort(y, kind="stable")
        y, response, n_classes = y[order], response[order], max(self.labels) + 1
        pairs, starts = list(permutations(self.labels, 2)), y.searchsorted(range(n_classes + 1))
        parts = [auc(y == a, y == b, response[:, a]) for a, b in pairs]

        def scores(weights: Array) -> Array:
            weights = weights.take(order, axis=1, mode="wrap")
            by_pair = np.column_stack([part(weights) for part in parts])
            if self.average == "macro":
                return _mean(by_pair, 1.0)
            supports = np.column_stack([weights[:, a:b].sum(axis=1) for a, b in pairwise(starts)])
            return _mean(by_pair, supports[:, pairs].sum(axis=2))

        return scores


@dataclass(frozen=True)
class MicroAverage(Kernel):
    """A ranking metric of every label of every row, all ranked together."""

    kernel: RankingKernel

    def bind(self, y: Array, response: Array) -> WeightedScore:
        n_labels = response.shape[1]
        table = y if y.ndim == 2 else y[:, None] == np.arange(n_labels)
        score = self.kernel.bind(table.ravel(), response.ravel())
        step = max(_WEIGHTS_PER_BLOCK // response.size, 1)
        return lambda weights: np.concatenate(
            [
                score(weights[first : first + step].repeat(n_labels, axis=1))
                for first in range(0, len(weights), step)
            ]
        )


@dataclass(frozen=True)
class OutputAverage(Kernel):
    """A regression metric of each output, with scikit-learn's ``multioutput``."""

    kernel: Kernel
    multioutput: str | tuple[float, ...]
    reads_values = True

    def entries(self, names: list[Any]) -> list[Any] | None:
        return names if self.multioutput == "raw_values" else None

    def bind(self, y: Array, response: Array) -> WeightedScore:
        outputs = _by_output(y, response)
        parts = [self.kernel.bind(*output) for output in outputs]
        if self.multioutput == "variance_weighted":
            return combined([*parts, *(variance_of(own) for own, _ in outputs)], _by_variance)
        return combined(parts, self._average)

    def _average(self, scores: Array) -> Array:
        weights = None if isinstance(self.multioutput, str) else self.multioutput
        return scores if self.multioutput == "raw_values" else np.average(scores, -1, weights)

    def error_cost(self, y: Array, response: Array) -> Array:
        outputs = _by_output(y, response)
        return self._average(np.array([self.kernel.error_cost(*output) for output in outputs]))


def _by_output(y: Array, response: Array) -> list[tuple[Array, Array]]:
    y, response = (np.ascontiguousarray(own.T) for own in (y, response))
    return list(zip(y, response, strict=True))


def _by_variance(both: Array) -> Array:
    scores, variances = np.split(both, 2, axis=1)
    return ratio(np.nansum(scores * variances, axis=1), variances.sum(axis=1))


@dataclass(frozen=True, eq=False)
class Several(Kernel):
    """Named kernels that read the same pairs of labels, side by side."""

    kernels: Mapping[str, Kernel]

    def entries(self, names: list[Any]) -> list[Any]:
        entries = ((key, kernel.entries(names)) for key, kernel in self.kernels.items())
        return [
            entry for key, own in entries for entry in ([(key, e) for e in own] if own else [key])
        ]

    def bind(self, y: Array, response: Array) -> WeightedScore:
        return combined([own.bind(y, response) for own in self.kernels.values()], np.asarray)

    def cells(self, y: Array, response: Array) -> Array | None:
        return next(iter(self.kernels.values())).cells(y, response) if y.ndim == 1 else None

    def _each(self, value_of: Callable[[Kernel], Any]) -> Array:
        return np.hstack([value_of(kernel) for kernel in self.kernels.values()])

    def counted(self, y: Array, response: Array, size: Size) -> Array:
        return self._each(lambda kernel: kernel.counted(y, response, size))

    def error_cost(self, y: Array, response: Array) -> Array:
        return self._each(lambda kernel: kernel.error_cost(y, response))

    def min_standard_error(self, y: Array, response: Array, size: Size) -> Array:
        found = self._each(lambda kernel: kernel.min_standard_error(y, response, size))
        return found if found.any() else found[:1]


@dataclass(frozen=True)
class Total(Kernel):
    """A mean over rows as a sum, which is what ``normalize=False`` asks for."""

    kernel: Kernel
    is_total = True

    def bind(self, y: Array, response: Array) -> WeightedScore:
        total = Sums(np.empty((0, len(y))), lambda _, total: total)
        return combined([self.kernel.bind(y, response), total], lambda both: both.prod(axis=1))

    def cells(self, y: Array, response: Array) -> Array | None:
        return self.kernel.cells(y, response)

    def error_cost(self, y: Array, response: Array) -> float | Array:
        return len(y) * (self.kernel.error_cost(y, response) or 1.0)
