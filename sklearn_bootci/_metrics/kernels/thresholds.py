"""Metrics of flagging each row whose score reaches a threshold: one score per threshold."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..._typing import Array
from .base import Kernel, Size, WeightedScore, has_label, in_steps, probability_of, ratio, totals
from .ranking import score_of


class Outcomes(NamedTuple):
    """Weight by draw and threshold."""

    tp: Array
    fp: Array
    fn: Array
    tn: Array


@dataclass(frozen=True)
class ThresholdKernel(Kernel):
    """``thresholds`` rise."""

    positive: int
    thresholds: tuple[float, ...]
    reads_probabilities: bool = True

    def score(self, outcomes: Outcomes) -> Array:
        raise NotImplementedError

    def n_reached(self, response: Array) -> Array:
        """Count the thresholds that each row is at or above."""
        values = (probability_of if self.reads_probabilities else score_of)(self.positive, response)
        if self.reads_probabilities and response.ndim == 1 and not self.positive:
            values = values.round(np.finfo(values.dtype).precision)  # 1 - 0.9 falls short of 0.1
        # In the scores' own precision, a 32-bit 0.7 reaches 0.7.
        return np.array(self.thresholds, np.result_type(values, np.float32)).searchsorted(
            values, "right"
        )

    def flagged(self, response: Array, weights: Array) -> Array:
        """Sum the weights of the rows at or above each threshold."""
        by_bin = np.bincount(self.n_reached(response), weights, len(self.thresholds) + 1)
        return by_bin[::-1].cumsum()[-2::-1]

    def cells(self, y: Array, response: Array) -> Array:
        return 2 * self.n_reached(response) + has_label(y, self.positive)

    def bind(self, y: Array, response: Array) -> WeightedScore:
        cells, n_bins = ThresholdKernel.cells(self, y, response), len(self.thresholds) + 1

        def scores(weights: Array) -> Array:
            by_bin = totals(weights, cells, 2 * n_bins).reshape(-1, n_bins, 2).transpose(2, 0, 1)
            tn, fn = by_bin.cumsum(axis=2)[..., :-1]
            fp, tp = by_bin[..., ::-1].cumsum(axis=2)[..., -2::-1]
            return self.score(Outcomes(tp, fp, fn, tn))

        return in_steps(scores)


@dataclass(frozen=True)
class NetBenefit(ThresholdKernel):
    """Vickers and Elkin (2006): (tp - fp * t / (1 - t)) / n."""

    def cells(self, y: Array, response: Array) -> Array:
        return np.maximum(super().cells(y, response) - 1, 0)  # rows that are never flagged add 0

    def score(self, outcomes: Outcomes) -> Array:
        t = np.array(self.thresholds)
        return ratio(outcomes.tp - outcomes.fp * t / (1 - t), np.sum(outcomes, axis=0))

    def ceiling(self, y: Array, response: Array, weights: Array | None) -> Array:
        weights = np.ones(len(y)) if weights is None else weights
        tp = self.flagged(response, weights * has_label(y, self.positive))
        return ratio(tp, weights.sum())


@dataclass(frozen=True, kw_only=True)
class OutcomeRate(ThresholdKernel):
    """right / (right + wrong), where each names one of the outcomes."""

    right: str
    wrong: str

    def score(self, outcomes: Outcomes) -> Array:
        right, wrong = getattr(outcomes, self.right), getattr(outcomes, self.wrong)
        return ratio(right, right + wrong)

    def counted(self, y: Array, response: Array, size: Size) -> Array:
        event, reached, sizes = has_label(y, self.positive), self.n_reached(response), []
        for flagged in (reached > i for i in range(len(self.thresholds))):
            masks = Outcomes(event & flagged, ~event & flagged, event & ~flagged, ~event & ~flagged)
            sizes.append(size(getattr(masks, self.right) | getattr(masks, self.wrong)))
        return np.array(sizes)
