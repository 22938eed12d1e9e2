"""Multilabel and ranking metrics that score each row's labels on their own, then average."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from ..._typing import Array
from .base import ratio, renumber
from .means import MeanKernel


@dataclass(frozen=True)
class RowMean(MeanKernel):
    """``score`` maps two tables of shape (rows, labels) to one number per row."""

    score: Callable[[Array, Array], Array]

    def losses(self, y: Array, response: Array) -> Array:
        return self.score(y, response).astype(float)

    def cells(self, y: Array, response: Array) -> Array:
        return renumber(self.losses(y, response))

    def error_cost(self, y: Array, response: Array) -> float:
        return 1.0

    def per_row(self, y: Array, response: Array) -> float:
        return 1 if self.score in (all_right, any_wrong) else y.shape[1]


def all_right(y: Array, predicted: Array) -> Array:
    return (y == predicted).all(axis=1)


def any_wrong(y: Array, predicted: Array) -> Array:
    return (y != predicted).any(axis=1)


def share_wrong(y: Array, predicted: Array) -> Array:
    return (y != predicted).mean(axis=1)


def overlap(
    weights: tuple[float, float],
    chosen: list[int],
    zero_division: float,
    y: Array,
    predicted: Array,
) -> Array:
    y, predicted = y[:, chosen], predicted[:, chosen]
    tp, fn, fp = (own.sum(axis=1) for own in (y & predicted, y > predicted, y < predicted))
    return ratio(tp, tp + weights[0] * fn + weights[1] * fp, zero_division)


def _ranks(y: Array, scores: Array) -> tuple[Array, Array]:
    """For each true label, count the labels, and the true labels, that score at least as high."""
    ranks = (rankdata(own, "max", axis=1) for own in (-scores, np.where(y, -scores, np.inf)))
    return y * next(ranks), y * next(ranks)


def average_precision(without_labels: float, y: Array, scores: Array) -> Array:
    ranks, true_ranks = _ranks(y, scores)
    return ratio(ratio(true_ranks, ranks, 0.0).sum(axis=1), y.sum(axis=1), without_labels)


def ranking_loss(y: Array, scores: Array) -> Array:
    (ranks, true_ranks), n_true = _ranks(y, scores), y.sum(axis=1)
    return ratio((ranks - true_ranks).sum(axis=1), n_true * (y.shape[1] - n_true), 0.0)


def coverage(y: Array, scores: Array) -> Array:
    return (scores >= np.where(y, scores, np.inf).min(axis=1, keepdims=True)).sum(axis=1)


def auc(y: Array, scores: Array) -> Array:
    n_true, rank_sums = y.sum(axis=1), (y * rankdata(scores, axis=1)).sum(axis=1)
    return ratio(rank_sums - n_true * (n_true + 1) / 2, n_true * (y.shape[1] - n_true))


def discounted_gain(k: int | None, log_base: float, relevance: Array, scores: Array) -> Array:
    """Tied labels share the discounts of their places."""
    places = np.arange(relevance.shape[1])
    discounts = (places < (k or np.inf)) * np.log(log_base) / np.log(places + 2)
    first, last = (rankdata(-scores, method, axis=1).astype(np.intp) for method in ("min", "max"))
    running = np.r_[0, np.cumsum(discounts)]
    return (relevance * (running[last] - running[first - 1]) / (last - first + 1)).sum(axis=1)


def normalised_gain(k: int | None, relevance: Array, scores: Array) -> Array:
    if relevance.min() < 0:
        raise ValueError("ndcg_score needs relevances of 0 or more.")
    best = -np.sort(-relevance, axis=1)[:, :k]
    ideal = best @ (1 / np.log2(np.arange(best.shape[1]) + 2))
    return ratio(discounted_gain(k, 2, relevance, scores), ideal, 0.0)
