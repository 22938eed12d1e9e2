"""Kernels made of others: over outputs, side by side, or as a total."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._typing import Array
from .base import Kernel, Size, Sums, WeightedScore, combined, ratio
from .means import variance_of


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
