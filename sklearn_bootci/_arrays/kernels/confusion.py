"""Metrics of predicted labels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .base import Array, Bound, Kernel, Range, Size, ratio, smallest_class, totals


class Tally(NamedTuple):
    """Weight by draw and class: rightly predicted, truly in it, predicted to be."""

    hits: Array
    actual: Array
    predicted: Array


@dataclass(frozen=True)
class ConfusionKernel(Kernel):
    """``labels`` are the classes in all the scored rows, whichever a draw holds."""

    labels: tuple[int, ...]

    def score(self, tally: Tally) -> Array:
        raise NotImplementedError

    def columns(self, predicted: Array) -> Array:
        """Choose the classes that `score` sees."""
        return predicted

    def bind(self, y: Array, response: Array) -> Bound:
        n_classes = max(int(y.max()), int(response.max()), *self.labels, 1) + 1
        outcome = 2 * y.astype(np.intp) + (y == response)
        in_play = np.bincount(response, minlength=n_classes) > 0
        in_play[list(self.labels)] = True
        columns = self.columns(in_play.nonzero()[0])

        def scores(weights: Array) -> Array:
            outcomes = totals(weights, outcome, 2 * n_classes)
            hits = outcomes[:, 2 * columns + 1]
            predicted = totals(weights, response, n_classes)[:, columns]
            return self.score(Tally(hits, hits + outcomes[:, 2 * columns], predicted))

        return scores

    def cells(self, y: Array, response: Array) -> Array:
        return y.astype(np.intp) * (int(response.max()) + 1) + response


@dataclass(frozen=True)
class Accuracy(ConfusionKernel):
    wrong: bool = False

    def score(self, tally: Tally) -> Array:
        right = ratio(tally.hits.sum(axis=1), tally.actual.sum(axis=1))
        return 1 - right if self.wrong else right


@dataclass(frozen=True)
class Overlap(ConfusionKernel):
    """Recall, precision, F-beta and Jaccard, for one class or averaged over all.

    Each is ``hits / (hits + miss_cost * misses + alarm_cost * false alarms)``.
    """

    miss_cost: float
    alarm_cost: float
    average: str | None = None
    positive: int = 1

    def columns(self, predicted: Array) -> Array:
        return predicted if self.average else np.array([self.positive])

    def score(self, tally: Tally) -> Array:
        hits, actual, predicted = tally
        whole = hits + self.miss_cost * (actual - hits) + self.alarm_cost * (predicted - hits)
        if self.average == "micro":
            return ratio(hits.sum(axis=1), whole.sum(axis=1))
        if self.average is None:
            return np.where(actual > 0, ratio(hits, whole), np.nan)[:, 0]
        # A class that a draw lacks scores 0, so the average keeps its meaning.
        by_class = ratio(hits, whole, undefined=0.0)
        if self.average == "weighted":
            return ratio((by_class * actual).sum(axis=1), actual.sum(axis=1))
        n_present = (actual > 0).sum(axis=1)
        return np.where(n_present >= min(2, len(self.labels)), by_class.mean(axis=1), np.nan)

    def counted(self, y: Array, response: Array, size: Size) -> float:
        if self.average == "macro":
            return smallest_class(y, self.labels, size)
        if self.average:
            return super().counted(y, response, size)
        missed = (y == self.positive) & (self.miss_cost > 0)
        return size(missed | ((response == self.positive) & (self.alarm_cost > 0)))


@dataclass(frozen=True)
class BalancedAccuracy(Overlap):
    """Macro recall over the true classes alone."""

    miss_cost: float = 1.0
    alarm_cost: float = 0.0
    average: str | None = "macro"

    def columns(self, predicted: Array) -> Array:
        return np.array(self.labels)


@dataclass(frozen=True)
class Agreement(ConfusionKernel):
    """Matthews' correlation, or Cohen's kappa: agreement beyond chance."""

    kappa: bool = False

    @property
    def range(self) -> Range:
        return Range(-1.0, 1.0)

    def score(self, tally: Tally) -> Array:
        total = tally.actual.sum(axis=1, keepdims=True)
        hits, actual, predicted = (ratio(part, total) for part in tally)
        chance = (actual * predicted).sum(axis=1)
        spread = (1 - (actual**2).sum(axis=1)) * (1 - (predicted**2).sum(axis=1))
        best = 1 - chance if self.kappa else np.sqrt(np.maximum(spread, 0))
        agreement = ratio(hits.sum(axis=1) - chance, best, undefined=0.0)
        return np.where((actual > 0).sum(axis=1) > 1, agreement, np.nan)

    def counted(self, y: Array, response: Array, size: Size) -> float:
        return 2 * smallest_class(y, self.labels, size)
