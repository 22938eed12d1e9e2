"""Regression metrics that need a quantile of the errors, or of the target."""

from dataclasses import dataclass

import numpy as np

from ..._typing import Array
from .base import WeightedScore, in_steps
from .means import RegressionError, RegressionSkill, skill

_WINDOW = 4  # times √n rows each way, which is eight standard deviations of a median's rank


def _quantile(values: Array, share: float) -> WeightedScore:
    """Give each weighting's quantile, and its summed pinball loss on the values.

    The weight of the rows far below it needs no order, so only a window is run through.
    """
    order, n_rows = np.argsort(values), len(values)

    def within(first: int, last: int) -> WeightedScore:
        window, is_below = order[first:last], np.bincount(order[:first], minlength=n_rows)
        terms, near = (
            np.array([is_below, is_below * values, np.ones(n_rows), values]),
            values[window],
        )

        def find(weights: Array) -> Array:
            own = weights.take(window, axis=1)
            below, sum_below, total, sum_of_all = terms @ weights.T.astype(float, copy=False)
            running, wanted = below[:, None] + own.cumsum(axis=1), share * total[:, None]
            passes = running > wanted if share < 1 else running >= wanted
            quantile = (near[(running >= wanted).argmax(axis=1)] + near[passes.argmax(axis=1)]) / 2
            shortfalls = (own * np.maximum(quantile[:, None] - near, 0)).sum(axis=1)
            loss = (
                share * (sum_of_all - total * quantile) + below * quantile - sum_below + shortfalls
            )
            is_within = (below < wanted[:, 0]) & passes[:, -1]
            return np.where(is_within, [quantile, loss], np.nan)

        return find

    centre, reach = int(share * n_rows), int(_WINDOW * n_rows**0.5)
    narrow = within(max(centre - reach, 0), centre + reach)

    def quantiles(weights: Array) -> Array:
        found = narrow(weights)
        if (missed := np.isnan(found[0])).any():
            found[:, missed] = within(0, n_rows)(weights[missed])
        return found

    return quantiles


@dataclass(frozen=True)
class ErrorQuantile(RegressionError):
    """The median of the absolute errors, or with a ``share`` of 1, the largest."""

    loss: str = "absolute"
    share: float = 0.5

    def bind(self, y: Array, response: Array) -> WeightedScore:
        quantiles = _quantile(self.losses(y, response), self.share)
        return in_steps(lambda weights: quantiles(weights)[0])


@dataclass(frozen=True)
class PinballExplained(RegressionSkill):
    """D² of the pinball loss, which at ``alpha=0.5`` is that of the absolute error."""

    alpha: float

    def bind(self, y: Array, response: Array) -> WeightedScore:
        losses = RegressionError("pinball", parameter=self.alpha).losses(y, response)
        quantiles, scale = _quantile(y - np.median(y), self.alpha), 1e-12 * np.ptp(y)

        def scores(weights: Array) -> Array:
            weights = weights.astype(float, copy=False)
            null = quantiles(weights)[1]
            return skill(weights @ losses, np.where(null > scale, null, 0), self.is_finite)

        return in_steps(scores)
