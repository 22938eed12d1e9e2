"""Blocks of consecutive rows or periods, and how long they need to be."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from math import ceil

import numpy as np
from scipy.ndimage import maximum_filter1d

from .._typing import Array
from .._warnings import capturing
from .samplers import COUNTS_PER_BLOCK, MIN_UNITS, Sampler, part_of

# A block spans this many reaches of the dependence, as long as this many blocks remain.
_REACHES_PER_BLOCK, _FEWEST_BLOCKS = 6, 6
_MOST_SEGMENTS, _FEWEST_SEGMENTS = 256, 16


class BlockSampler(Sampler):
    """Resample runs of consecutive periods, wrapping round so that the ends count fully.

    Without ``periods``, each row is one. ``reach`` lengthens blocks that have no given length.
    """

    def __init__(
        self,
        n_rows: int,
        periods: Array | None,
        block_length: int | None,
        gap: int | None,
        draw_size: float | None,
        reach: float,
    ) -> None:
        self.periods, self.has_periods = _ranks(periods, n_rows), periods is not None
        self.n_periods = n = int(self.periods.max()) + 1
        needed = int(min(_REACHES_PER_BLOCK * reach, n / _FEWEST_BLOCKS))
        self.length = block_length or max(min(round(n**0.5), n // MIN_UNITS), needed, 1)
        self.gap = ceil(self.length / 4) if gap is None else gap
        super().__init__(n_rows, groups=self.periods * max(1, n // self.length) // n)
        self.n_drawn_periods = n if draw_size is None else part_of(draw_size, n)
        self.drawn_share = self.n_drawn_periods / n
        # A few long blocks may leave next to nothing out of bag, and its score would be wild.
        self.least_scored_share = self.out_of_bag_share / 3
        what = "periods" if self.has_periods else "rows"
        self.unit_name, self.description = "blocks", f"blocks of {self.length} consecutive {what}"

    def _drawn_periods(self, rng: np.random.Generator) -> Array:
        starts = rng.integers(self.n_periods, size=(ceil(self.n_drawn_periods / self.length), 1))
        return (starts + np.arange(self.length)).ravel()[: self.n_drawn_periods] % self.n_periods

    def indices(self, rng: np.random.Generator) -> Array:
        drawn = self._drawn_periods(rng)
        if not self.has_periods:
            return drawn
        order, sizes = self._rows_by_period
        # Each drawn period's rows, moved from where it ends in ``order`` to where it ends here.
        shifts = np.repeat(np.cumsum(sizes)[drawn] - np.cumsum(sizes[drawn]), sizes[drawn])
        return order[np.arange(len(shifts)) + shifts]

    @property
    def counted_units(self) -> Array | None:
        return self.periods if self.has_periods else None

    def unit_counts(self, rng: np.random.Generator) -> Array:
        return np.bincount(self._drawn_periods(rng), minlength=self.n_periods)

    def folds(self, rng: np.random.Generator, n_folds: int) -> Array:
        shifted = (self.periods + rng.integers(self.n_periods)) % self.n_periods
        return shifted * n_folds // self.n_periods

    def hold_out(self, rng: np.random.Generator, test_size: float) -> tuple[Array, Array]:
        n_test = self._n_held_out(test_size, self.n_periods)
        return self.split(self.periods >= self.n_periods - n_test)

    def _near(self, mask: Array) -> Array:
        by_period = np.zeros(self.n_periods, dtype=bool)
        by_period[self.periods[mask]] = True
        return maximum_filter1d(by_period, 2 * self.gap + 1)[self.periods]

    @cached_property
    def _rows_by_period(self) -> tuple[Array, Array]:
        return np.argsort(self.periods, kind="stable"), np.bincount(self.periods)


def _ranks(periods: Array | None, n_rows: int) -> Array:
    return np.arange(n_rows) if periods is None else np.unique(periods, return_inverse=True)[1]


def measure_reach(score: Callable[[Array], Array], periods: Array | None, n_rows: int) -> float:
    """Find, in periods, how far the dependence between contributions to any score reaches.

    ``score`` maps counts of shape (sets, rows) to scores of shape (sets, names). Leaving out
    each segment of time in turn gives the series of those contributions.
    """
    periods, reach = _ranks(periods, n_rows), 0.0
    n_periods, step = int(periods.max()) + 1, max(COUNTS_PER_BLOCK // n_rows, 1)
    # A long series has coarse segments, so its middle is also cut into halves of a plain block.
    for span in {n_periods, min(n_periods, int(_MOST_SEGMENTS * n_periods**0.5 / 2))}:
        n_segments = min(span, _MOST_SEGMENTS)
        segments = (periods - (n_periods - span) // 2) * n_segments // span
        is_within = (segments >= 0) & (segments < n_segments)
        left_out = np.split(np.arange(n_segments)[:, None], range(step, n_segments, step))
        # The draws will report a score that cannot be computed.
        with capturing(), suppress(Exception):
            scores = [score((is_within & (segments != own)).astype(np.int32)) for own in left_out]
            reach = max(reach, max(map(_reach, np.concatenate(scores).T)) * span / n_segments)
    return reach


def _reach(series: Array) -> float:
    """Give Σ |k| ρ(k) / Σ ρ(k): blocks of length L miss reach / L of the variance.

    Weak dependence that lasts shows only in sums, so the series is halved again and again.
    """
    finite, reach, scale = series[np.isfinite(series)], 0.0, 1
    if not len(finite) or np.ptp(finite) <= 1e-12 * np.abs(finite).max():
        return 0.0
    series = np.where(np.isfinite(series), series, finite.mean())
    while (n := len(series)) >= _FEWEST_SEGMENTS and np.ptp(series):
        series = series - series.mean()
        rho = np.correlate(series, series, "full")[n - 1 :] / (series @ series)
        if rho[1] > 2 / n**0.5:
            # Taking out the mean has lowered each ρ(k) by about Σ ρ(k) / n.
            lowered = (2 * _until_zero(rho).sum() - 1) / n
            rho = _until_zero((rho + lowered * (1 - np.arange(n) / n)) / (1 + lowered))
            reach = max(reach, scale * 2 * (np.arange(len(rho)) @ rho) / (2 * rho.sum() - 1))
        series, scale = series[: n // 2 * 2].reshape(-1, 2).sum(axis=1), 2 * scale
    return float(reach)


def _until_zero(rho: Array) -> Array:
    return rho[: np.argmax(np.r_[rho[: len(rho) // 2], 0] <= 0)]
