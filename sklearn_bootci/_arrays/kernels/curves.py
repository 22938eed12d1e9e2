"""Curves on a fixed grid: one score per draw and grid point."""

from dataclasses import dataclass

import numpy as np

from .base import Array, Bound, Kernel, Size, probability_of, ratio, totals
from .ranking import RankingKernel


def _first_past(running: Array, shares: Array, side: str) -> Array:
    """Find where each draw's running weight passes each share of its total."""
    # The nudge keeps a count that equals the share from falling either way by rounding.
    shares = shares + (1e-12 if side == "right" else -1e-12)
    return np.array([row.searchsorted(shares * row[-1], side) for row in running])


@dataclass(frozen=True)
class RocCurve(RankingKernel):
    """Sensitivity at each false positive rate of the grid.

    Tied scores make a slope, as they do in the AUC. No threshold reaches a point on
    such a slope, so without ``interpolate`` the curve stays at its foot.
    """

    grid: tuple[float, ...]
    interpolate: bool = True

    def bind(self, y: Array, response: Array) -> Bound:
        hits, alarms = self.ranked(y, response)
        # For each negative, where its run of tied scores starts and ends in each class.
        hit_ends, alarm_ends = (
            [
                np.r_[0, keys.searchsorted(alarms.keys, "left"), len(keys)],
                np.r_[0, keys.searchsorted(alarms.keys, "right"), len(keys)],
            ]
            for keys in (hits.keys, alarms.keys)
        )
        grid = np.array(self.grid)

        def scores(weights: Array) -> Array:
            found, false = hits.running(weights), alarms.running(weights)
            one_too_many = _first_past(false, grid, "right")
            foot, top = (np.take_along_axis(found, end[one_too_many], axis=1) for end in hit_ends)
            if self.interpolate:
                left, right = (
                    np.take_along_axis(false, end[one_too_many], axis=1) for end in alarm_ends
                )
                foot = foot + (top - foot) * ratio(grid * false[:, -1:] - left, right - left, 0.0)
            return ratio(foot, found[:, -1:] * (false[:, -1:] > 0))

        return scores


@dataclass(frozen=True)
class SensitivityAtSpecificity(RankingKernel):
    specificity: float

    def bind(self, y: Array, response: Array) -> Bound:
        curve = RocCurve(self.positive, (1 - self.specificity,), interpolate=False).bind(
            y, response
        )
        return lambda weights: curve(weights)[:, 0]


@dataclass(frozen=True)
class PrecisionCurve(RankingKernel):
    """Precision at the highest threshold whose recall reaches each grid value."""

    grid: tuple[float, ...]

    def bind(self, y: Array, response: Array) -> Bound:
        hits, alarms = self.ranked(y, response)
        hits_at = np.r_[0, hits.keys.searchsorted(hits.keys, "right")]
        alarms_at = np.r_[0, alarms.keys.searchsorted(hits.keys, "right")]

        def scores(weights: Array) -> Array:
            running = hits.running(weights)
            stops = _first_past(running, np.array(self.grid), "left")
            found = np.take_along_axis(running, hits_at[stops], axis=1)
            false = np.take_along_axis(alarms.running(weights), alarms_at[stops], axis=1)
            return ratio(found, found + false)

        return scores


@dataclass(frozen=True)
class CalibrationCurve(Kernel):
    """The share of positives in each of ``n_bins`` equal bins of probability."""

    positive: int
    n_bins: int

    def bins(self, response: Array) -> Array:
        inner_edges = np.linspace(0, 1, self.n_bins + 1)[1:-1]
        return inner_edges.searchsorted(probability_of(self.positive, response))

    def cells(self, y: Array, response: Array) -> Array:
        return 2 * self.bins(response) + (y == self.positive)

    def bind(self, y: Array, response: Array) -> Bound:
        cells = self.cells(y, response)

        def scores(weights: Array) -> Array:
            by_cell = totals(weights, cells, 2 * self.n_bins)
            return ratio(by_cell[:, 1::2], by_cell[:, ::2] + by_cell[:, 1::2])

        return scores


def counted_at_each_point(kernel: Kernel, y: Array, response: Array, size: Size) -> Array:
    """Count the observations behind each point of a curve."""
    if isinstance(kernel, CalibrationCurve):
        bins = kernel.bins(response)
        return np.array([size(bins == number) for number in range(kernel.n_bins)])
    assert isinstance(kernel, RocCurve | PrecisionCurve)
    positives = kernel.counted(y, response, size)
    if isinstance(kernel, RocCurve):
        # At the left edge a handful of negatives set the threshold, and they limit it.
        return np.minimum(positives, 4 * size(y != kernel.positive) * np.array(kernel.grid))
    return positives * np.array(kernel.grid)
