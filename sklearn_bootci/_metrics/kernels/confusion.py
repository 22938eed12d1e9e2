"""Metrics of predicted labels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..._typing import Array
from .base import Kernel, Size, WeightedScore, ratio, smallest_class, totals


class ClassTotals(NamedTuple):
    """Weight by draw and class: rightly predicted, truly in it, predicted to be."""

    tp: Array
    actual: Array
    predicted: Array


@dataclass(frozen=True)
class ConfusionKernel(Kernel):
    """``labels`` are the classes in all the scored rows, whichever a draw holds."""

    labels: tuple[int, ...]

    def score(self, by_class: ClassTotals) -> Array:
        raise NotImplementedError

    def columns(self, predicted: Array) -> Array:
        """Choose the classes that `score` sees."""
        return predicted

    def bind(self, y: Array, response: Array) -> WeightedScore:
        n_classes = max(int(y.max()), int(response.max()), *self.labels, 1) + 1
        outcome = 2 * y.astype(np.intp) + (y == response)
        in_play = np.bincount(response, minlength=n_classes) > 0
        in_play[list(self.labels)] = True
        columns = self.columns(in_play.nonzero()[0])

        def scores(weights: Array) -> Array:
            outcomes = totals(weights, outcome, 2 * n_classes)
            tp = outcomes[:, 2 * columns + 1]
            predicted = totals(weights, response, n_classes)[:, columns]
            return self.score(ClassTotals(tp, tp + outcomes[:, 2 * columns], predicted))

        return scores

    def cells(self, y: Array, response: Array) -> Array:
        return y.astype(np.intp) * (int(response.max()) + 1) + response


@dataclass(frozen=True)
class Accuracy(ConfusionKernel):
    wrong: bool = False

    def score(self, by_class: ClassTotals) -> Array:
        right = ratio(by_class.tp.sum(axis=1), by_class.actual.sum(axis=1))
        return 1 - right if self.wrong else right


@dataclass(frozen=True)
class Overlap(ConfusionKernel):
    """Recall, precision, F-beta and Jaccard, for one class or averaged over all.

    Each is ``tp / (tp + fn_weight * fn + fp_weight * fp)``.
    """

    fn_weight: float
    fp_weight: float
    average: str | None = None
    positive: int = 1
    zero_division: float = np.nan  # for one class that is never predicted

    def columns(self, predicted: Array) -> Array:
        return predicted if self.average else np.array([self.positive])

    def score(self, by_class: ClassTotals) -> Array:
        tp, actual, predicted = by_class
        whole = tp + self.fn_weight * (actual - tp) + self.fp_weight * (predicted - tp)
        if self.average == "micro":
            return ratio(tp.sum(axis=1), whole.sum(axis=1))
        if self.average is None:
            return np.where(actual > 0, ratio(tp, whole, self.zero_division), np.nan)[:, 0]
        # A class that a draw lacks scores 0, so the average keeps its meaning.
        scores = ratio(tp, whole, undefined=0.0)
        if self.average == "weighted":
            return ratio((scores * actual).sum(axis=1), actual.sum(axis=1))
        n_present = (actual > 0).sum(axis=1)
        return np.where(n_present >= min(2, len(self.labels)), scores.mean(axis=1), np.nan)

    def counted(self, y: Array, response: Array, size: Size) -> float:
        if self.average == "macro":
            return smallest_class(y, self.labels, size)
        if self.average:
            return size(np.ones(len(y), dtype=bool))
        missed = (y == self.positive) & (self.fn_weight > 0)
        return size(missed | ((response == self.positive) & (self.fp_weight > 0)))


@dataclass(frozen=True)
class BalancedAccuracy(Overlap):
    """Macro recall over the true classes alone."""

    fn_weight: float = 1.0
    fp_weight: float = 0.0
    average: str | None = "macro"

    def columns(self, predicted: Array) -> Array:
        return np.array(self.labels)

    def score(self, by_class: ClassTotals) -> Array:
        # As in scikit-learn, a class that a draw lacks is left out.
        recalls, n_present = ratio(by_class.tp, by_class.actual, 0.0), (by_class.actual > 0).sum(1)
        return ratio(recalls.sum(axis=1), n_present * (n_present >= min(2, len(self.labels))))


@dataclass(frozen=True)
class Agreement(ConfusionKernel):
    """Matthews' correlation, or Cohen's kappa: agreement beyond chance."""

    kappa: bool = False

    def score(self, by_class: ClassTotals) -> Array:
        total = by_class.actual.sum(axis=1, keepdims=True)
        tp, actual, predicted = (ratio(part, total) for part in by_class)
        chance = (actual * predicted).sum(axis=1)
        variances = (1 - (actual**2).sum(axis=1)) * (1 - (predicted**2).sum(axis=1))
        best = 1 - chance if self.kappa else np.sqrt(np.maximum(variances, 0))
        agreement = ratio(tp.sum(axis=1) - chance, best, undefined=0.0)
        return np.where((actual > 0).sum(axis=1) > 1, agreement, np.nan)

    def counted(self, y: Array, response: Array, size: Size) -> float:
        return 2 * smallest_class(y, self.labels, size)


@dataclass(frozen=True)
class LikelihoodRatio(ConfusionKernel):
    """P(predicted | class 1) / P(predicted | class 0), where ``predicted`` is 1 or 0."""

    predicted: int

    def columns(self, predicted: Array) -> Array:
        return np.arange(2)

    def score(self, by_class: ClassTotals) -> Array:
        tnr, tpr = ratio(by_class.tp, by_class.actual).T
        return ratio(tpr, 1 - tnr) if self.predicted else ratio(1 - tpr, tnr)

    def counted(self, y: Array, response: Array, size: Size) -> float:
        return size(y == 1)

    def error_cost(self, y: Array, response: Array) -> float:
        return float(ratio(np.sum(y == 0), np.sum((y == 0) & (response == self.predicted)), 0.0))

    def min_standard_error(self, y: Array, response: Array, size: Size) -> float:
        # With few rows in the denominator, the draws that lose them all are undefined and the
        # rest vary too little. Katz et al. (1978): Var(log LR) = 1/a - 1/n1 + 1/b - 1/n0.
        b, a = (size((y == label) & (response == self.predicted)) for label in (0, 1))
        n0, n1 = size(y == 0), size(y == 1)
        if not (a and 0 < b < 10):
            return 0.0
        return a / n1 / (b / n0) * max(1 / a - 1 / n1 + 1 / b - 1 / n0, 0) ** 0.5
