"""Curves on a fixed grid: one score per draw and grid point."""

from dataclasses import dataclass

import numpy as np

from ..._typing import Array
from .base import Size, WeightedScore, has_label, in_steps, ratio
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

    def bind(self, y: Array, response: Array) -> WeightedScore:
        positives, negatives = self.ranked(y, response)
        # For each negative, where its run of tied scores starts and ends in each class.
        tp_ends, fp_ends = (
            [
                np.r_[0, keys.searchsorted(negatives.keys, "left"), len(keys)],
                np.r_[0, keys.searchsorted(negatives.keys, "right"), len(keys)],
            ]
            for keys in (positives.keys, negatives.keys)
        )
        grid = np.array(self.grid)

        def scores(weights: Array) -> Array:
            tp, fp = positives.running(weights), negatives.running(weights)
            one_too_many = _first_past(fp, grid, "right")
            foot, top = (np.take_along_axis(tp, end[one_too_many], axis=1) for end in tp_ends)
            if self.interpolate:
                left, right = (np.take_along_axis(fp, end[one_too_many], axis=1) for end in fp_ends)
                foot = foot + (top - foot) * ratio(grid * fp[:, -1:] - left, right - left, 0.0)
            return ratio(foot, tp[:, -1:] * (fp[:, -1:] > 0))

        return in_steps(scores)

    def counted(self, y: Array, response: Array, size: Size) -> Array:
        # At the left edge a handful of negatives set the threshold, and they limit it.
        event = has_label(y, self.positive)
        return np.minimum(size(event), 4 * size(~event) * np.array(self.grid))


@dataclass(frozen=True)
class SensitivityAtSpecificity(RankingKernel):
    specificity: float

    def bind(self, y: Array, response: Array) -> WeightedScore:
        curve = RocCurve(self.positive, (1 - self.specificity,), interpolate=False)
        return curve.bind(y, response)


@dataclass(frozen=True)
class PrecisionCurve(RankingKernel):
    """Precision at the highest threshold whose recall reaches each grid value."""

    grid: tuple[float, ...]

    def bind(self, y: Array, response: Array) -> WeightedScore:
        positives, negatives = self.ranked(y, response)
        tp_at = np.r_[0, positives.keys.searchsorted(positives.keys, "right")]
        fp_at = np.r_[0, negatives.keys.searchsorted(positives.keys, "right")]

        def scores(weights: Array) -> Array:
            running = positives.running(weights)
            stops = _first_past(running, np.array(self.grid), "left")
            tp = np.take_along_axis(running, tp_at[stops], axis=1)
            fp = np.take_along_axis(negatives.running(weights), fp_at[stops], axis=1)
            return ratio(tp, tp + fp)

        return in_steps(scores)

    def counted(self, y: Array, response: Array, size: Size) -> Array:
        return size(has_label(y, self.positive)) * np.array(self.grid)
