"""Metrics of predicted probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from ..._typing import Array
from .base import Kernel, Size, WeightedScore, probability_of, ratio, smallest_class, totals
from .means import MeanKernel, weighted_means


def _of_true_class(y: Array, response: Array) -> Array:
    if response.ndim == 1:
        return np.where(y == 1, response, 1 - response)
    return response[np.arange(len(y)), y]


@dataclass(frozen=True)
class LogLoss(MeanKernel):
    def losses(self, y: Array, response: Array) -> Array:
        # scikit-learn clips at the precision of the probabilities, 32-bit for XGBoost.
        eps = np.finfo(response.dtype).eps
        return -np.log(np.clip(_of_true_class(y, response), eps, 1 - eps), dtype=float)

    def uninformed(self, shares: Array) -> Array:
        return -(shares * np.log(np.where(shares > 0, shares, 1))).sum(axis=1)

    def error_cost(self, y: Array, response: Array) -> float:
        # Were the model wrong about a typical row, this is what it would pay.
        eps = np.finfo(response.dtype).eps
        return -float(np.log(max(1 - np.median(_of_true_class(y, response)), eps)))


@dataclass(frozen=True)
class Brier(MeanKernel):
    n_classes: int

    def losses(self, y: Array, response: Array) -> Array:
        if self.n_classes == 2:
            return (probability_of(1, response).astype(float) - y) ** 2
        squares = np.einsum("ij,ij->i", response, response, dtype=float)
        return squares - 2 * _of_true_class(y, response) + 1

    def uninformed(self, shares: Array) -> Array:
        return (1 - (shares**2).sum(axis=1)) / (2 if self.n_classes == 2 else 1)

    def error_cost(self, y: Array, response: Array) -> float:
        return 1.0 if self.n_classes == 2 else 2.0


@dataclass(frozen=True)
class ProbabilitySkill(Kernel):
    """D²: the share of a loss that the model saves over predicting class frequencies."""

    loss: LogLoss | Brier

    def bind(self, y: Array, response: Array) -> WeightedScore:
        loss = self.loss.bind(y, response)

        def scores(weights: Array) -> Array:
            by_class = totals(weights, y, int(y.max()) + 1)
            shares = ratio(by_class, by_class.sum(axis=1, keepdims=True))
            return 1 - ratio(loss(weights), self.loss.uninformed(shares))

        return scores

    def error_cost(self, y: Array, response: Array) -> float:
        uninformed = self.loss.uninformed(np.bincount(y)[None] / len(y))
        return float(ratio(np.array(self.loss.error_cost(y, response)), uninformed, 0.0)[0])


@dataclass(frozen=True)
class NetBenefit(Kernel):
    positive: int
    threshold: float

    def cells(self, y: Array, response: Array) -> Array:
        treated = probability_of(self.positive, response) >= self.threshold
        return treated * (1 + (y == self.positive))

    def bind(self, y: Array, response: Array) -> WeightedScore:
        gains = np.array([0.0, -self.threshold / (1 - self.threshold), 1.0])[
            self.cells(y, response)
        ]
        return lambda weights: weighted_means(weights, gains)


@dataclass(frozen=True)
class Recalibration(Kernel):
    """The slope of the outcome on the predicted log odds, or the intercept at slope 1."""

    positive: int
    slope: bool

    def bind(self, y: Array, response: Array) -> WeightedScore:
        probability = probability_of(self.positive, response).astype(float)
        log_odds = logit(np.clip(probability, 1e-12, 1 - 1e-12))
        outcome = (y == self.positive).astype(float)
        ones = np.ones(len(y))
        design = np.array([ones, log_odds] if self.slope else [ones])
        offset = np.zeros(len(y)) if self.slope else log_odds
        return lambda weights: _logistic_fits(design, offset, outcome, weights)[:, -1]

    def counted(self, y: Array, response: Array, size: Size) -> float:
        return smallest_class(y, (0, 1), size)


def _logistic_fits(design: Array, offset: Array, outcome: Array, weights: Array) -> Array:
    """Fit one logistic regression per weighting, by Newton's method; NaN if none exists."""
    n_terms = len(design)
    products = (design[:, None] * design).reshape(n_terms**2, -1).T
    coefficients = np.zeros((len(weights), n_terms))
    fits = np.full_like(coefficients, np.nan)
    active = np.flatnonzero((weights @ outcome > 0) & (weights @ (1 - outcome) > 0))
    for _ in range(60):
        if not len(active):
            break
        own = weights[active]
        fitted = expit(coefficients[active] @ design + offset)
        curvature = ((own * fitted * (1 - fitted)) @ products).reshape(-1, n_terms, n_terms)
        diagonal = np.diagonal(curvature, axis1=1, axis2=2).prod(axis=1)
        solvable = np.linalg.det(curvature) > 1e-10 * diagonal
        gradient = ((own * (outcome - fitted)) @ design.T)[solvable]
        active = active[solvable]
        step = np.linalg.solve(curvature[solvable], gradient[..., None])[..., 0]
        # A full step can overshoot when the predictions are far too confident.
        length = np.abs(step).max(axis=1)
        coefficients[active] += step / np.maximum(length / 2, 1)[:, None]
        done = active[length < 1e-6]
        fits[done] = coefficients[done]
        active = active[length >= 1e-6]
    return fits


@dataclass(frozen=True)
class TopK(MeanKernel):
    k: int

    def cells(self, y: Array, response: Array) -> Array:
        return self.losses(y, response).astype(np.intp)

    def losses(self, y: Array, response: Array) -> Array:
        own = _of_true_class(y, response)[:, None]
        # scikit-learn breaks ties in favour of the later class.
        later = np.arange(response.shape[1]) > y[:, None]
        ahead = ((response > own) | ((response == own) & later)).sum(axis=1)
        return (ahead < self.k).astype(float)
