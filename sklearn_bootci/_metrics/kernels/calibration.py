"""The calibration curve: a local linear regression of the outcome on the prediction."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import ndtr, ndtri

from ..._typing import Array
from .base import Kernel, Size, Sums, WeightedScore, has_label, indicators, probability_of, ratio

N_POINTS = 50
# Up to this many distinct predictions, each is a point of its own, and nothing is smoothed.
MOST_DISCRETE = 10
# The curve leaves out this share of the rows at each end, and at least this many.
_END_SHARE, _END_ROWS = 0.005, 5
# On the scale of the predictions' normal scores:
_BANDWIDTH = 0.85  # the sd of a window, times the fourth root of the events
_KNOT_SPACING, _BINS_PER_BANDWIDTH = 0.25, 6


def predictions_of(column: int | None, response: Array, is_share: bool) -> Array:
    if is_share:
        return probability_of(column or 0, response).astype(float)
    return response if response.ndim == 1 else response[:, column]


def outcomes_of(column: int | None, y: Array, is_share: bool) -> Array:
    if is_share:
        return has_label(y, column or 0)
    return y if y.ndim == 1 else y[:, column]


@dataclass(frozen=True, eq=False)
class CalibrationCurve(Kernel):
    """The mean outcome at each prediction ``x``: the share of a class, or the mean of a value.

    Windows are Gaussian in the predictions' normal scores, so they follow the rows wherever those
    lie. Rows are summed into narrow bins first, so a draw costs little more than a mean.
    """

    column: int | None
    is_share: bool
    x: Array  # (points,)
    edges: Array  # (bins - 1,)
    centres: Array  # (bins,): the mean prediction in each
    windows: Array  # (bins, points)
    is_discrete: bool

    @classmethod
    def around(cls, column: int | None, is_share: bool, y: Array, response: Array) -> Self:
        """Lay out the points and their windows for these rows."""
        predictions = np.sort(predictions_of(column, response, is_share))
        n, levels = len(predictions), np.unique(predictions)
        if len(levels) <= MOST_DISCRETE:
            edges = (levels[1:] + levels[:-1]) / 2
            return cls(column, is_share, levels, edges, levels, np.eye(len(levels)), True)

        def quantiles(scores: Array) -> Array:
            return np.unique(predictions[np.minimum(ndtr(scores) * n, n - 1).astype(int)])

        # Interpolating between a few quantiles keeps chance gaps between rows out of the curve.
        most = -ndtri(0.5 / n)
        knots = quantiles(np.linspace(-most, most, int(2 * most / _KNOT_SPACING) + 1))
        midranks = sum(predictions.searchsorted(knots, side) for side in ("left", "right")) / 2
        knot_scores = ndtri(midranks / n)

        n_events = outcomes_of(column, y, is_share).sum() if is_share else n / 2
        bandwidth = _BANDWIDTH * max(min(n_events, n - n_events), 1) ** -0.25
        last = -ndtri(max(_END_SHARE, min(_END_ROWS / n, 0.1)))
        x = quantiles(np.linspace(-last, last, N_POINTS))
        starts = quantiles(np.arange(-most, most, bandwidth / _BINS_PER_BANDWIDTH))
        bins = starts[1:].searchsorted(predictions, "right")
        centres = np.bincount(bins, predictions) / np.bincount(bins)
        distances = np.subtract.outer(*(np.interp(own, knots, knot_scores) for own in (centres, x)))
        windows = np.exp(-((distances / bandwidth) ** 2) / 2)
        return cls(column, is_share, x, starts[1:], centres, windows, False)

    def _bins(self, response: Array) -> Array:
        predictions = predictions_of(self.column, response, self.is_share)
        return self.edges.searchsorted(predictions, "right")

    def cells(self, y: Array, response: Array) -> Array | None:
        events = outcomes_of(self.column, y, self.is_share)
        return 2 * self._bins(response) + events if self.is_share else None

    def _moments(self, sizes: Array) -> tuple[Array, Array, Array, Array]:
        """Give the bins' offsets from x, and each window's weight and their mean and variance."""
        offsets = self.centres[:, None] - self.x
        total, first, second = (sizes @ (self.windows * offsets**power) for power in range(3))
        mean, square = ratio(first, total), ratio(second, total)
        return offsets, total, mean, np.where(square - mean**2 > 1e-9 * square, square - mean**2, 0)

    def bind(self, y: Array, response: Array) -> WeightedScore:
        bins, n_bins = self._bins(response), len(self.centres)
        predictions = predictions_of(self.column, response, self.is_share)
        errors = outcomes_of(self.column, y, self.is_share) - (
            self.centres[bins] if self.is_share else predictions
        )

        def finish(sums: Array, _: Array) -> Array:
            sizes, summed = np.split(sums.T, 2, axis=1)
            offsets, total, mean, variance = self._moments(sizes)
            error, product = (ratio(summed @ (self.windows * offsets**k), total) for k in range(2))
            heights = self.x + error - mean * ratio(product - mean * error, variance, 0.0)
            return np.clip(heights, 0, 1) if self.is_share else heights

        terms = sparse.hstack([indicators(bins, n_bins), indicators(bins, n_bins, errors)], "csr")
        return Sums(sparse.csr_array(terms).T, finish)

    def counted(self, y: Array, response: Array, size: Size) -> Array:
        # Each height is a weighted mean of the outcomes, and these are the weights.
        bins = self._bins(response)
        offsets, _, mean, variance = self._moments(np.bincount(bins, None, len(self.centres)))
        weights = self.windows * np.nan_to_num(1 - mean * ratio(offsets - mean, variance, 0.0))
        return np.array([size(own[bins]) for own in weights.T])
