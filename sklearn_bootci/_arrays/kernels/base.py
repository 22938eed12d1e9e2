"""What every kernel provides, and the array steps that they share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
# Maps weights of shape (draws, rows) to one score, or one row of scores, per draw.
Bound: TypeAlias = Callable[[Array], Array]
# Maps a mask of rows to the number of independent observations under it.
Size: TypeAlias = Callable[[Array], float]


class Range(NamedTuple):
    """The values that a metric can take."""

    low: float = -np.inf
    high: float = np.inf

    @property
    def span(self) -> float:
        return self.high - self.low

    def times(self, sign: int) -> "Range":
        return self if sign > 0 else Range(0.0 - self.high, 0.0 - self.low)


PROPORTION = Range(0.0, 1.0)
LOSS = Range(0.0, np.inf)
SKILL = Range(-np.inf, 1.0)


@dataclass(frozen=True)
class Kernel:
    """A metric as a function of row weights; NaN where it is undefined.

    Class labels arrive as codes ``0..k-1``. A score or probability has one column
    per class or, with two classes, may be one vector that belongs to code 1.
    """

    @property
    def range(self) -> Range:
        return PROPORTION

    def bind(self, y: Array, response: Array) -> Bound:
        """Do the work that all weightings share, such as sorting."""
        raise NotImplementedError

    def cells(self, y: Array, response: Array) -> Array | None:
        """Give one code to rows that the metric cannot tell apart, if any are."""
        return None

    def counted(self, y: Array, response: Array, size: Size) -> float:
        """Count the observations that the metric rests on: positives, for recall."""
        return size(np.ones(len(y), dtype=bool))

    def miss(self, y: Array, response: Array) -> float:
        """Give the cost of a mistake that the rows at hand happen not to show."""
        return self.range.span if np.isfinite(self.range.span) else 0.0


def ratio(numerator: Array, denominator: Array, undefined: float = np.nan) -> Array:
    quotient = np.full(np.broadcast(numerator, denominator).shape, undefined)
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
