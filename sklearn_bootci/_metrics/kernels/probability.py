"""Means of a loss or gain that each row has from its probabilities or scores."""

from dataclasses import dataclass

import numpy as np

from ..._typing import Array
from .base import Kernel, Sums, WeightedScore, combined, indicators, probability_of, ratio
from .means import MeanKernel, mean_of, skill


def _of_true_class(y: Array, response: Array) -> Array:
    if response.ndim == 1:
        return np.where(y == 1, response, 1 - response)
    if y.ndim == 2:  # one-hot
        return (y * response).sum(axis=1)
    return response[np.arange(len(y)), y]


@dataclass(frozen=True)
class LogLoss(MeanKernel):
    def losses(self, y: Array, response: Array) -> Array:
        # scikit-learn clips at the precision of the probabilities, 32-bit for XGBoost.
        eps = np.finfo(response.dtype).eps
        if y.ndim == 2:
            return -(y * np.log(np.clip(response, eps, 1 - eps), dtype=float)).sum(axis=1)
        return -np.log(np.clip(_of_true_class(y, response), eps, 1 - eps), dtype=float)

    def uninformed(self, shares: Array) -> Array:
        return -(shares * np.log(np.where(shares > 0, shares, 1))).sum(axis=1)

    def error_cost(self, y: Array, response: Array) -> float:
        # Were the model wrong about a typical row, this is what it would pay.
        eps = np.finfo(response.dtype).eps
        return -float(np.log(max(1 - np.median(_of_true_class(y, response)), eps)))


@dataclass(frozen=True)
class Brier(MeanKernel):
    most: float  # the sum over classes reaches 2, or 1 if it is halved

    def losses(self, y: Array, response: Array) -> Array:
        if response.shape[1:] in ((), (2,)):
            return self.most * (probability_of(1, response).astype(float) - y) ** 2
        squares = np.einsum("ij,ij->i", response, response, dtype=float)
        return self.most / 2 * (squares - 2 * _of_true_class(y, response) + 1)

    def uninformed(self, shares: Array) -> Array:
        return self.most / 2 * (1 - (shares**2).sum(axis=1))

    def error_cost(self, y: Array, response: Array) -> float:
        return self.most


@dataclass(frozen=True)
class ProbabilitySkill(Kernel):
    """D²: the share of a loss that the model saves over predicting class frequencies."""

    loss: LogLoss | Brier

    def bind(self, y: Array, response: Array) -> WeightedScore:
        losses, n_classes = self.loss.losses(y, response), int(y.max()) + 1
        is_class = (
            indicators(y, n_classes).T if n_classes > 4 else np.arange(n_classes)[:, None] == y
        )
        null = Sums(is_class * 1.0, lambda sums, total: self.loss.uninformed(ratio(sums, total).T))
        return combined([mean_of(losses), null], lambda both: skill(*both.T))

    def error_cost(self, y: Array, response: Array) -> float:
        uninformed = self.loss.uninformed(np.bincount(y)[None] / len(y))
        return float(ratio(np.array(self.loss.error_cost(y, response)), uninformed, 0.0)[0])


@dataclass(frozen=True)
class ObservedToExpected(Kernel):
    """The number of events over the sum of their predicted probabilities."""

    positive: int

    def bind(self, y: Array, response: Array) -> WeightedScore:
        terms = np.array([y == self.positive, probability_of(self.positive, response)], dtype=float)
        return Sums(terms, lambda sums, _: ratio(*sums))

    def error_cost(self, y: Array, response: Array) -> float:
        return float(ratio(np.array(1.0), probability_of(self.positive, response).mean(), 0.0))


@dataclass(frozen=True)
class TopK(MeanKernel):
    k: int

    def cells(self, y: Array, response: Array) -> Array:
        return self.losses(y, response).astype(np.intp)

    def losses(self, y: Array, response: Array) -> Array:
        if response.shape[1:] in ((), (2,)):
            return np.ones(len(y))  # k is 2 or more
        own = _of_true_class(y, response)[:, None]
        # scikit-learn breaks ties in favour of the later class.
        later = np.arange(response.shape[1]) > y[:, None]
        ahead = ((response > own) | ((response == own) & later)).sum(axis=1)
        return (ahead < self.k).astype(float)


@dataclass(frozen=True)
class Hinge(MeanKernel):
    def losses(self, y: Array, response: Array) -> Array:
        if response.ndim == 1:
            return np.maximum(1 - np.where(y == 1, response, -response), 0, dtype=float)
        others = np.where(np.arange(response.shape[1]) == y[:, None], -np.inf, response)
        return np.maximum(1 - _of_true_class(y, response) + others.max(axis=1), 0, dtype=float)

    def error_cost(self, y: Array, response: Array) -> float:
        return 2.0  # a row on the margin, on its wrong side
