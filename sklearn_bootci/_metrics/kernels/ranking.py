"""Metrics of the order in which scores put the rows."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from ..._typing import Array
from .base import Kernel, Size, WeightedScore, ratio, smallest_class, totals


def score_of(label: int, response: Array) -> Array:
    if response.ndim == 2:
        return response[:, label]
    return response if label == 1 else -response


def _picker(indices: Array) -> Array | slice:
    """Spare the copy when the indices are consecutive, as they are for merged rows."""
    if len(indices) and (np.diff(indices) == 1).all():
        return slice(indices[0], indices[-1] + 1)
    return indices


def _pick(weights: Array, picker: Array | slice) -> Array:
    return (
        weights[:, picker]
        if isinstance(picker, slice)
        else weights.take(picker, axis=1, mode="clip")
    )


def _dot(a: Array, b: Array) -> Array:
    return np.einsum("ij,ij->i", a, b, dtype=float)


class Ranked:
    """The rows of one class, from the highest score down."""

    def __init__(self, member: Array, score: Array) -> None:
        rows = member.nonzero()[0]
        keys = -score[rows]
        order = np.argsort(keys)
        self.keys = keys[order]
        self.rows = _picker(rows[order])

    def above(self, other: "Ranked") -> Array | slice:
        """Locate, in `running`, the weight scored above each row of the other class."""
        return _picker(self.keys.searchsorted(other.keys, "left"))

    def at_least(self, other: "Ranked") -> Array | slice:
        return _picker(self.keys.searchsorted(other.keys, "right"))

    def weights(self, weights: Array) -> Array:
        return _pick(weights, self.rows)

    def running(self, weights: Array) -> Array:
        """Give the weight of the top 0, 1, 2, ... rows."""
        sums = np.empty((len(weights), len(self.keys) + 1), dtype=weights.dtype)
        sums[:, 0] = 0
        np.cumsum(self.weights(weights), axis=1, dtype=weights.dtype, out=sums[:, 1:])
        return sums


def _auc(positive: Array, negative: Array, score: Array) -> WeightedScore:
    positives, negatives = Ranked(positive, score), Ranked(negative, score)
    above, at_least = negatives.above(positives), negatives.at_least(positives)
    tied = not np.array_equal(above, at_least)  # type: ignore[arg-type]

    def scores(weights: Array) -> Array:
        own, running = positives.weights(weights), negatives.running(weights)
        wrong = _dot(own, _pick(running, above))
        if tied:
            wrong = (wrong + _dot(own, _pick(running, at_least))) / 2
        return 1 - ratio(wrong, own.sum(axis=1, dtype=own.dtype) * running[:, -1].astype(float))

    return scores


@dataclass(frozen=True)
class RankingKernel(Kernel):
    """A metric of how one class ranks against the rest."""

    positive: int

    def ranked(self, y: Array, response: Array) -> tuple[Ranked, Ranked]:
        score = score_of(self.positive, response)
        return Ranked(y == self.positive, score), Ranked(y != self.positive, score)

    def steps(self, positive_keys: Array, negative_keys: Array) -> Array:
        """Give a rising number that stays put while positives are interchangeable."""
        return positive_keys

    def cells(self, y: Array, response: Array) -> Array:
        # Negatives are interchangeable between two positives. Numbering each class
        # from the top down lets `bind` slice the merged rows without copying them.
        positives, negatives = self.ranked(y, response)
        codes = np.empty(len(y), dtype=np.int32)
        first = 0
        for ranked, steps in (
            (negatives, _standing(negatives.keys, positives.keys)),
            (positives, self.steps(positives.keys, negatives.keys)),
        ):
            if len(steps):
                numbers = np.cumsum(np.r_[False, steps[1:] != steps[:-1]], dtype=np.int32)
                codes[ranked.rows] = first + numbers
                first += numbers[-1] + 1
        return codes

    def counted(self, y: Array, response: Array, size: Size) -> float | Array:
        return size(y == self.positive)


def _standing(keys: Array, other_keys: Array) -> Array:
    return other_keys.searchsorted(keys, "left") + other_keys.searchsorted(keys, "right")


@dataclass(frozen=True)
class RocAuc(RankingKernel):
    def bind(self, y: Array, response: Array) -> WeightedScore:
        return _auc(y == self.positive, y != self.positive, score_of(self.positive, response))

    def steps(self, positive_keys: Array, negative_keys: Array) -> Array:
        return _standing(positive_keys, negative_keys)

    def counted(self, y: Array, response: Array, size: Size) -> float:
        return smallest_class(y, (0, 1), size)


@dataclass(frozen=True)
class AveragePrecision(RankingKernel):
    def bind(self, y: Array, response: Array) -> WeightedScore:
        positives, negatives = self.ranked(y, response)
        tp_at, fp_at = positives.at_least(positives), negatives.at_least(positives)

        def scores(weights: Array) -> Array:
            running = positives.running(weights)
            tp = _pick(running, tp_at)
            flagged = tp + _pick(negatives.running(weights), fp_at)
            # Where nothing is flagged the row has no weight, so any divisor will do.
            flagged[flagged == 0] = 1
            precision = tp / flagged
            return ratio(_dot(positives.weights(weights), precision), running[:, -1])

        return scores


@dataclass(frozen=True)
class ClassAverage(Kernel):
    """AUC or average precision averaged over classes, or AUC over pairs of classes.

    Classes that a draw lacks are left out, since a ranking of nothing has no score.
    """

    kernel: type[RankingKernel]
    labels: tuple[int, ...]
    weighted: bool = False
    pairs: bool = False

    def bind(self, y: Array, response: Array) -> WeightedScore:
        if self.pairs:
            members = list(permutations(self.labels, 2))
            parts = [_auc(y == a, y == b, score_of(a, response)) for a, b in members]
        else:
            members = [(label, label) for label in self.labels]
            parts = [self.kernel(label).bind(y, response) for label in self.labels]

        def scores(weights: Array) -> Array:
            by_part = np.column_stack([part(weights) for part in parts])
            share = np.isfinite(by_part).astype(float)
            if self.weighted:
                share *= totals(weights, y, max(self.labels) + 1)[:, members].sum(axis=2)
            return ratio(np.nansum(by_part * share, axis=1), share.sum(axis=1))

        return scores

    def counted(self, y: Array, response: Array, size: Size) -> float:
        if self.weighted:
            return size(np.ones(len(y), dtype=bool))
        return smallest_class(y, self.labels, size)
