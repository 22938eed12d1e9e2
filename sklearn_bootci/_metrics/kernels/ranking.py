"""Metrics of the order in which scores put the rows."""

from dataclasses import dataclass

import numpy as np

from ..._typing import Array
from .base import Kernel, Size, WeightedScore, has_label, in_steps, ratio, smallest_class


def score_of(label: int, response: Array) -> Array:
    if response.ndim == 2:
        return response[:, label]
    return response if label == 1 else -response


def _picker(indices: Array) -> Array | slice:
    """Spare the copy when the indices are consecutive, as they are for merged rows."""
    if len(indices) and (np.diff(indices) == 1).all():
        return slice(indices[0], indices[-1] + 1)
    return indices


def pick(weights: Array, picker: Array | slice, axis: int = 1) -> Array:
    if isinstance(picker, slice):
        return weights[:, picker] if axis else weights[picker]
    return weights.take(picker, axis=axis, mode="wrap")


def _dot(a: Array, b: Array) -> Array:
    return np.einsum("ij,ij->i", a, b, dtype=np.result_type(a, b, np.int64))


def _places(keys: Array, among: Array) -> tuple[Array, Array]:
    """Count the sorted keys of ``among`` that are less than each key, and at most as great."""
    less = among.searchsorted(keys)
    if not len(among) or not (is_tied := among.take(less, mode="clip") == keys).any():
        return less, less
    at_most = less.copy()
    at_most[is_tied] = among.searchsorted(keys[is_tied], "right")
    return less, at_most


class Ranked:
    """The rows of one class, from the highest score down."""

    def __init__(self, member: Array, score: Array) -> None:
        rows = member.nonzero()[0]
        keys = -score[rows]
        order = np.argsort(keys)
        self.keys = keys[order]
        self.rows = _picker(rows[order])

    def at_least(self, other: "Ranked") -> Array:
        """Locate, in `running`, the weight scored at least as high as each row of the other."""
        return self.keys.searchsorted(other.keys, "right")

    def weights(self, weights: Array) -> Array:
        return pick(weights, self.rows)

    def running(self, weights: Array) -> Array:
        """Give the weight of the top 0, 1, 2, ... rows."""
        sums = np.empty((len(weights), len(self.keys) + 1), dtype=weights.dtype)
        sums[:, 0] = 0
        np.cumsum(self.weights(weights), axis=1, dtype=weights.dtype, out=sums[:, 1:])
        return sums


def auc(positive: Array, negative: Array, score: Array) -> WeightedScore:
    positives, negatives = Ranked(positive, score), Ranked(negative, score)
    places = _places(positives.keys, negatives.keys)
    (above, at_least), tied = map(_picker, places), places[0] is not places[1]

    def scores(weights: Array) -> Array:
        own, running = positives.weights(weights), negatives.running(weights)
        wrong = _dot(own, pick(running, above))
        if tied:
            wrong = (wrong + _dot(own, pick(running, at_least))) / 2
        return 1 - ratio(wrong, own.sum(axis=1, dtype=own.dtype) * running[:, -1].astype(float))

    return in_steps(scores)


@dataclass(frozen=True)
class RankingKernel(Kernel):
    """A metric of how one class ranks against the rest."""

    positive: int

    def ranked(self, y: Array, response: Array) -> tuple[Ranked, Ranked]:
        event, score = has_label(y, self.positive), score_of(self.positive, response)
        return Ranked(event, score), Ranked(~event, score)

    def steps(self, keys: Array, standing: Array) -> Array:
        """Give a rising number that stays put while positives are interchangeable."""
        return keys

    def cells(self, y: Array, response: Array) -> Array:
        # Negatives are interchangeable between two positives. Numbering each class
        # from the top down lets `bind` slice the merged rows without copying them.
        positives, negatives = self.ranked(y, response)
        above, at_least = _places(positives.keys, negatives.keys)
        is_new_negative = np.zeros(len(negatives.keys) + 1, dtype=bool)
        is_new_negative[above] = is_new_negative[at_least] = is_new_negative[0] = True
        steps = self.steps(positives.keys, above + at_least)
        is_new_positive = np.r_[True, steps[1:] != steps[:-1]][: len(steps)]
        numbers = np.cumsum(np.r_[is_new_negative[:-1], is_new_positive], dtype=np.int32) - 1
        codes = np.empty(len(y), dtype=np.int32)
        codes[negatives.rows], codes[positives.rows] = np.split(numbers, [len(negatives.keys)])
        return codes

    def counted(self, y: Array, response: Array, size: Size) -> float | Array:
        return size(y == self.positive)


@dataclass(frozen=True)
class RocAuc(RankingKernel):
    def bind(self, y: Array, response: Array) -> WeightedScore:
        return auc(y == self.positive, y != self.positive, score_of(self.positive, response))

    def steps(self, keys: Array, standing: Array) -> Array:
        return standing

    def counted(self, y: Array, response: Array, size: Size) -> float:
        return smallest_class(y, (0, 1), size)


@dataclass(frozen=True)
class AveragePrecision(RankingKernel):
    def bind(self, y: Array, response: Array) -> WeightedScore:
        positives, negatives = self.ranked(y, response)
        tp_at, fp_at = (_picker(own.at_least(positives)) for own in (positives, negatives))

        def scores(weights: Array) -> Array:
            running = positives.running(weights)
            tp = pick(running, tp_at)
            flagged = pick(negatives.running(weights), fp_at)
            flagged += tp
            # Until something is flagged the rows have no weight, so any divisor will do.
            n_leading = max(own.searchsorted(own.dtype.type(0), "right") for own in flagged)
            flagged[:, :n_leading][flagged[:, :n_leading] == 0] = 1
            return ratio(_dot(positives.weights(weights), tp / flagged), running[:, -1])

        return in_steps(scores)


@dataclass(frozen=True)
class PartialAuc(RocAuc):
    """The area up to a false positive rate, standardised as by McClish (1989)."""

    max_fpr: float

    def bind(self, y: Array, response: Array) -> WeightedScore:
        positives, negatives = self.ranked(y, response)
        above, at_least = _places(positives.keys, negatives.keys)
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

        return in_steps(scores)

    def counted(self, y: Array, response: Array, size: Size) -> float:
        return 2 * min(size(y == self.positive), self.max_fpr * size(y != self.positive))
