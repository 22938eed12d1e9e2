"""What every kernel provides, and the array steps that they share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..._typing import Array

# Maps weights of shape (draws, rows) to one score, or one row of scores, per draw.
WeightedScore: TypeAlias = Callable[[Array], Array]
# Maps a mask of rows to the number of independent observations under it.
Size: TypeAlias = Callable[[Array], float]


@dataclass(frozen=True)
class Kernel:
    """A metric as a function of row weights; NaN where it is undefined.

    Class labels arrive as codes ``0..k-1``. A score or probability has one column
    per class or, with two classes, may be one vector that belongs to code 1.
    """

    def bind(self, y: Array, response: Array) -> WeightedScore:
        """Do the work that all weightings share, such as sorting."""
        raise NotImplementedError

    def cells(self, y: Array, response: Array) -> Array | None:
        """Give one code to rows that the metric cannot tell apart, if any are."""
        return None

    def counted(self, y: Array, response: Array, size: Size) -> float | Array:
        """Count the observations that each score rests on: positives, for recall."""
        return size(np.ones(len(y), dtype=bool))

    def error_cost(self, y: Array, response: Array) -> float:
        """Without a finite range to go by, give the cost of an error that no row shows."""
        return 0.0

    def min_standard_error(self, y: Array, response: Array, size: Size) -> float:
        return 0.0


def ratio(numerator: Array, denominator: Array, undefined: float = np.nan) -> Array:
    quotient = np.full(np.broadcast(numerator, denominator).shape, float(undefined))
    return np.divide(numerator, denominator, out=quotient, where=denominator != 0)


def totals(weights: Array, codes: Array, n_codes: int) -> Array:
    """Sum each draw's weights by code."""
    n_draws = len(weights)
    if n_draws > 1:
        codes = (codes + n_codes * np.arange(n_draws)[:, None]).ravel()
    return np.bincount(codes, weights.ravel(), n_draws * n_codes).reshape(n_draws, -1)


def smallest_class(y: Array, labels: tuple[int, ...], size: Size) -> float:
    """Count the observations of a metric that weighs every class alike."""
    return len(labels) * min(size(y == label) for label in labels)


def probability_of(label: int, response: Array) -> Array:
    if response.ndim == 2:
        return response[:, label]
    return response if label == 1 else 1 - response
