"""The calibration slope and intercept: a logistic regression on the predicted log odds."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from ..._typing import Array
from .base import Kernel, Size, Sums, WeightedScore, probability_of, smallest_class

# Through six knots this far apart in log odds, a polynomial is within 1e-7 of the logistic curve.
_KNOT_SPACING, _KNOTS = 0.15, np.arange(-2, 4)
_FEWEST_ROWS_PER_KNOT = 2


@dataclass(frozen=True)
class Recalibration(Kernel):
    """The slope of the outcome on the predicted log odds, or the intercept at slope 1."""

    positive: int
    slope: bool

    def bind(self, y: Array, response: Array) -> WeightedScore:
        probability = probability_of(self.positive, response).astype(float)
        log_odds = logit(np.clip(probability, 1e-12, 1 - 1e-12))
        # The likelihood sees the outcome only through these two sums.
        events = (y == self.positive) * np.array([np.ones(len(y)), log_odds])
        whole = self._fits(log_odds, np.ones((1, len(y))), events.sum(axis=1)[None], np.zeros(2))[0]
        start = np.nan_to_num(whole)

        spacing = _KNOT_SPACING / max(abs(whole[1]), 1 / (log_odds.std() or 1))
        if not _FEWEST_ROWS_PER_KNOT * (np.ptp(log_odds) / spacing + len(_KNOTS)) < len(y):
            return lambda w: self._fits(log_odds, w, w @ events.T, start)[:, int(self.slope)]
        knots, shares = _on_knots(log_odds, spacing)

        def finish(sums: Array, total: Array) -> Array:
            return self._fits(knots, sums[2:].T, sums[:2].T, start)[:, int(self.slope)]

        return Sums(sparse.vstack([sparse.csc_array(events), shares], format="csc"), finish)

    def _fits(self, x: Array, weights: Array, events: Array, start: Array) -> Array:
        """Give each weighting's intercept and slope, by Newton's method; NaN if there are none."""
        design, n_free = np.array([np.ones(len(x)), x]), 1 + self.slope
        products = (design[:n_free, None] * design[:n_free]).reshape(n_free**2, -1).T
        coefficients = np.tile(start if self.slope else [start[0], 1.0], (len(weights), 1))
        fits, total = np.full_like(coefficients, np.nan), weights.sum(axis=1)
        active = np.flatnonzero((events[:, 0] > 0) & (events[:, 0] < (1 - 1e-12) * total))
        for _ in range(60):
            if not len(active):
                break
            fitted = expit(coefficients[active] @ design)
            expected = weights[active] * fitted
            curvature = ((expected * (1 - fitted)) @ products).reshape(-1, n_free, n_free)
            diagonal = np.diagonal(curvature, axis1=1, axis2=2).prod(axis=1)
            solvable = np.linalg.det(curvature) > 1e-10 * np.abs(diagonal)
            gradient = (events[active] - expected @ design.T)[solvable, :n_free]
            active = active[solvable]
            step = np.linalg.solve(curvature[solvable], gradient[..., None])[..., 0]
            # A full step can overshoot when the predictions are far too confident.
            length = np.abs(step).max(axis=1)
            coefficients[active, :n_free] += step / np.maximum(length / 2, 1)[:, None]
            done = active[length < 1e-6]
            fits[done] = coefficients[done]
            active = active[length >= 1e-6]
        return fits

    def counted(self, y: Array, response: Array, size: Size) -> float:
        return smallest_class(y, (0, 1), size)


def _on_knots(x: Array, spacing: float) -> tuple[Array, sparse.csc_array]:
    """Share each row out among evenly spaced knots, so that smooth functions of x keep their sums.

    The shares are Lagrange's interpolation weights, of shape (knots, rows).
    """
    steps, rest = np.divmod((x - x.min()) / spacing, 1)
    shares = np.ones((len(_KNOTS), len(x)))
    for share, knot in zip(shares, _KNOTS, strict=True):
        for other in _KNOTS[knot != _KNOTS]:
            share *= (rest - other) / (knot - other)
    places = steps.astype(np.int32)[:, None] + np.arange(len(_KNOTS), dtype=np.int32)
    knots = x.min() + spacing * (np.arange(places.max() + 1) + _KNOTS[0])
    starts = np.arange(len(x) + 1) * len(_KNOTS)
    return knots, sparse.csc_array((shares.T.ravel(), places.ravel(), starts), (len(knots), len(x)))
