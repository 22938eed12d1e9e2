"""Metrics of the order in which scores put the rows."""

from dataclasses import dataclass

import numpy as np

from ..._typing import Array
from .base import Kernel, Size, WeightedScore, ratio, smallest_class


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


def auc(positive: Array, negative: Array, score: Array) -> WeightedScore:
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
        return auc(y == self.positive, y != self.positive, score_of(self.positive, response))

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
class PartialAuc(RocAuc):
    """The area up to a false positive rate, standardised as by McClish (1989)."""

    max_fpr: float

    def bind(self, y: Array, response: Array) -> WeightedScore:
        positives, negatives = self.ranked(y, response)
        above, at_least = (
            negatives.keys.searchsorted(positives.keys, s) for s in ("left", "right")
        )
        least, most = self.max_fpr**2 / 2, self.max_fpr

        def scores(weights: Array) -> Array:
            own, running = positives.weights(weights), negatives.running(weights)
            limit = self.max_fpr * running[:, -1:]
            # Only the positives that some draw ranks within the limit add to the area.
            n_top = above.searchsorted(np.count_nonzero(running < limit, axis=1).max())
            first, last = running[:, above[:n_top]], running[:, at_least[:n_top]]
            # A positive's height rises evenly over the negatives that it ties with.
            on_slope = np.clip(limit, first, last) - first
            areas = np.maximum(limit - last, 0) + ratio(on_slope**2, 2 * (last - first), 0.0)
            area = ratio(
                _dot(own[:, :n_top], areas), own.sum(axis=1) * running[:, -1].astype(float)
            )
            return (1 + (area - least) / (most - least)) / 2

        return scores

    def counted(self, y: Array, response: Array, size: Size) -> float:
        return 2 * min(size(y == self.positive), self.max_fpr * size(y != self.positive))
