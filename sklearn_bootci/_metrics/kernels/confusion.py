"""Metrics of each class's true and false positives and negatives."""

from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..._typing import Array
from .base import (
    Kernel,
    Size,
    Sums,
    WeightedScore,
    has_label,
    in_steps,
    ratio,
    smallest_class,
    totals,
)


class ClassTotals(NamedTuple):
    """Weight by draw and class: rightly predicted, truly in it, predicted to be; and in all."""

    tp: Array
    actual: Array
    predicted: Array
    total: Array


def pair_codes(y: Array, predicted: Array) -> Array:
    return y.astype(np.intp) * (int(predicted.max()) + 1) + predicted


@dataclass(frozen=True)
class PairKernel(Kernel):
    """A metric that sees nothing of a row but its true and its predicted label."""

    def cells(self, y: Array, response: Array) -> Array | None:
        return pair_codes(y, response) if y.ndim == 1 else None


@dataclass(frozen=True)
class ConfusionKernel(PairKernel):
    """``labels`` are the classes in all the scored rows, whichever a draw holds."""

    labels: tuple[int, ...]

    def score(self, by_class: ClassTotals) -> Array:
        raise NotImplementedError

    def columns(self, in_play: Array) -> Array:
        """Choose the classes that `score` sees, given those that are true or predicted."""
        return in_play

    def bind(self, y: Array, response: Array) -> WeightedScore:
        if y.ndim == 2:
            return self._bind_multilabel(y, response)
        in_play = np.bincount(response, minlength=max(self.labels) + 1) > 0
        in_play[list(self.labels)] = True
        columns = self.columns(in_play.nonzero()[0])
        n_classes = max(int(y.max()), len(in_play) - 1, columns.max()) + 1
        outcome = 2 * y.astype(np.intp) + (y == response)

        def scores(weights: Array) -> Array:
            outcomes = totals(weights, outcome, 2 * n_classes)
            tp, total = outcomes[:, 2 * columns + 1], outcomes.sum(axis=1, keepdims=True)
            predicted = totals(weights, response, n_classes)[:, columns]
            return self.score(ClassTotals(tp, tp + outcomes[:, 2 * columns], predicted, total))

        return in_steps(scores)

    def _bind_multilabel(self, y: Array, response: Array) -> Sums:
        columns = self.columns(np.arange(y.shape[1]))
        y, response = y[:, columns], response[:, columns]

        def finish(sums: Array, total: Array) -> Array:
            tp, fn, fp = np.split(sums.T, 3, axis=1)
            return self.score(ClassTotals(tp, tp + fn, tp + fp, total[:, None]))

        outcomes = np.hstack([y & response, y > response, y < response], dtype=np.int8)
        return Sums(sparse.csr_array(outcomes).astype(float).T, finish)


@dataclass(frozen=True)
class Accuracy(ConfusionKernel):
    wrong: bool = False

    def score(self, by_class: ClassTotals) -> Array:
        right = ratio(by_class.tp.sum(axis=1), by_class.actual.sum(axis=1))
        return 1 - right if self.wrong else right


@dataclass(frozen=True)
class Overlap(ConfusionKernel):
    """Recall, precision, F-beta and Jaccard: ``tp / (tp + fn_weight * fn + fp_weight * fp)``.

    ``average`` is as in scikit-learn, over the ``chosen`` classes or else those in play.
    """

    fn_weight: float
    fp_weight: float
    average: str | None
    chosen: tuple[int, ...] = ()
    zero_division: float | None = None  # as it was set

    def columns(self, in_play: Array) -> Array:
        return np.array(self.chosen) if self.chosen else in_play

    def entries(self, names: list[Any]) -> list[Any] | None:
        return None if self.average else [names[label] for label in self.chosen]

    def score(self, by_class: ClassTotals) -> Array:
        tp, actual, predicted, _ = by_class
        whole = tp + self.fn_weight * (actual - tp) + self.fp_weight * (predicted - tp)
        undefined = np.nan if self.zero_division is None else self.zero_division
        if self.average == "micro":
            return ratio(tp.sum(axis=1), whole.sum(axis=1), undefined)
        if self.average == "binary":
            return np.where(actual > 0, ratio(tp, whole, undefined), np.nan)[:, 0]
        if self.average is None:
            is_lacking = (actual + whole == 0) & np.isin(self.chosen, self.labels)
            return np.where(is_lacking, np.nan, ratio(tp, whole, undefined))
        # A class that a draw lacks scores 0, so the average keeps its meaning. Any other
        # zero_division leaves it out, as scikit-learn does.
        scores = ratio(tp, whole, self.zero_division or 0.0)
        shares = np.isfinite(scores) * (actual if self.average == "weighted" else 1)
        if self.zero_division and not self.chosen:
            shares = shares * (actual + predicted > 0)
        average = ratio(np.nansum(scores * shares, axis=1), shares.sum(axis=1))
        fewest = min(2, len(self._true_labels)) if self.average == "macro" else 0
        return np.where((actual > 0).sum(axis=1) >= fewest, average, np.nan)

    @property
    def _true_labels(self) -> list[int]:
        return sorted(set(self.labels).intersection(self.chosen or self.labels))

    def _is_counted(self, y: Array, response: Array, label: int) -> Array:
        missed = has_label(y, label) & (self.fn_weight > 0)
        return missed | (has_label(response, label) & (self.fp_weight > 0))

    def counted(self, y: Array, response: Array, size: Size) -> float | Array:
        if self.average == "macro":
            return smallest_class(y, self._true_labels, size)
        if self.average in ("binary", None):
            return np.array([size(self._is_counted(y, response, own)) for own in self.chosen])
        masks = (self._is_counted(y, response, label) for label in self.chosen)
        return size(sum(masks) > 0 if self.chosen else np.ones(len(y), dtype=bool))  # type: ignore[arg-type]


@dataclass(frozen=True)
class BalancedAccuracy(ConfusionKernel):
    """Macro recall over the true classes alone. ``adjusted`` puts chance at 0."""

    adjusted: bool = False

    def columns(self, in_play: Array) -> Array:
        return np.array(self.labels)

    def score(self, by_class: ClassTotals) -> Array:
        # As in scikit-learn, a class that a draw lacks is left out.
        recalls, n_present = ratio(by_class.tp, by_class.actual, 0.0), (by_class.actual > 0).sum(1)
        is_defined = n_present >= min(2, len(self.labels))
        return ratio(recalls.sum(axis=1) - self.adjusted, (n_present - self.adjusted) * is_defined)

    def counted(self, y: Array, response: Array, size: Size) -> float:
        return smallest_class(y, self.labels, size)


@dataclass(frozen=True)
class Agreement(ConfusionKernel):
    """Matthews' correlation, or Cohen's kappa: agreement beyond chance."""

    kappa: bool = False

    def score(self, by_class: ClassTotals) -> Array:
        total = by_class.actual.sum(axis=1, keepdims=True)
        tp, actual, predicted = (ratio(part, total) for part in by_class[:3])
        chance = (actual * predicted).sum(axis=1)
        variances = (1 - (actual**2).sum(axis=1)) * (1 - (predicted**2).sum(axis=1))
        best = 1 - chance if self.kappa else np.sqrt(np.maximum(variances, 0))
        agreement = ratio(tp.sum(axis=1) - chance, best, undefined=0.0)
        return np.where((actual > 0).sum(axis=1) > 1, agreement, np.nan)

    def counted(self, y: Array, response: Array, size: Size) -> float:
        return 2 * smallest_class(y, self.labels, size)


@dataclass(frozen=True)
class OneVersusRest(ConfusionKernel):
    """Each chosen class's two-by-two table, as in ``multilabel_confusion_matrix``."""

    chosen: tuple[int, ...]
    is_total = True

    def columns(self, in_play: Array) -> Array:
        return np.array(self.chosen)

    def entries(self, names: list[Any]) -> list[Any]:
        return list(product([names[label] for label in self.chosen], ["tn", "fp", "fn", "tp"]))

    def score(self, by_class: ClassTotals) -> Array:
        tp, actual, predicted, total = by_class
        tables = [total - actual - predicted + tp, predicted - tp, actual - tp, tp]
        return np.maximum(np.stack(tables, axis=2).reshape(len(tp), -1), 0)

    def error_cost(self, y: Array, response: Array) -> float:
        return len(y)


@dataclass(frozen=True)
class LikelihoodRatio(ConfusionKernel):
    """P(predicted | class 1) / P(predicted | class 0), where ``predicted`` is 1 or 0."""

    predicted: int

    def columns(self, in_play: Array) -> Array:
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
