"""Metrics built from the mean of a loss per row, which most regression metrics are."""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from ..._typing import Array
from .base import Kernel, WeightedScore, ratio


def weighted_means(weights: Array, values: Array) -> Array:
    """Average one vector, or each of several stacked ones, under every weighting."""
    weights = weights.astype(float, copy=False)
    return ratio(values @ weights.T, weights.sum(axis=1))


@dataclass(frozen=True)
class MeanKernel(Kernel):
    def losses(self, y: Array, response: Array) -> Array:
        raise NotImplementedError

    def bind(self, y: Array, response: Array) -> WeightedScore:
        losses = self.losses(y, response)
        return lambda weights: weighted_means(weights, losses)


def _is_exact(y: Array, response: Array) -> bool:
    return bool(np.abs(y - response).max() <= 1e-9 * np.ptp(y))


@dataclass(frozen=True)
class RegressionError(MeanKernel):
    loss: str
    root: bool = False

    def losses(self, y: Array, response: Array) -> Array:
        match self.loss:
            case "squared":
                return (y - response) ** 2
            case "absolute":
                return np.abs(y - response)
            case "percentage":
                return np.abs(y - response) / np.maximum(np.abs(y), np.finfo(float).eps)
            case "squared_log" if min(y.min(), response.min()) > -1:
                return (np.log1p(y) - np.log1p(response)) ** 2
            case "poisson" if y.min() >= 0 and response.min() > 0:
                return 2 * (xlogy(y, y / response) - y + response)
            case "gamma" if min(y.min(), response.min()) > 0:
                return 2 * (np.log(response / y) + y / response - 1)
        raise ValueError(f"Targets or predictions are too low for the {self.loss} loss.")

    def bind(self, y: Array, response: Array) -> WeightedScore:
        mean = super().bind(y, response)
        return (lambda weights: np.sqrt(mean(weights))) if self.root else mean

    def error_cost(self, y: Array, response: Array) -> float:
        # Any real residuals speak for themselves; an exact fit has none to go by.
        if not _is_exact(y, response):
            return 0.0
        return float(self.bind(y, np.full(len(y), y.mean()))(np.ones((1, len(y))))[0])


@dataclass(frozen=True)
class MedianError(RegressionError):
    loss: str = "absolute"

    def bind(self, y: Array, response: Array) -> WeightedScore:
        errors = self.losses(y, response)
        order = np.argsort(errors)
        errors = errors[order]

        def scores(weights: Array) -> Array:
            running = weights.take(order, axis=1).cumsum(axis=1)
            half = running[:, -1:] / 2
            middle = errors[(running >= half).argmax(axis=1)]
            middle += errors[(running > half).argmax(axis=1)]
            return np.where(half[:, 0] > 0, middle / 2, np.nan)

        return scores


@dataclass(frozen=True)
class VarianceExplained(Kernel):
    """R², or the explained variance, which forgives a constant offset."""

    forgive_offset: bool = False

    def bind(self, y: Array, response: Array) -> WeightedScore:
        centred, errors = y - y.mean(), y - response
        if self.forgive_offset:
            errors = errors - errors.mean()
        values = np.array([centred, centred**2, errors, errors**2])

        def scores(weights: Array) -> Array:
            mean, square, offset, error = weighted_means(weights, values)
            variance = square - mean**2
            variance[variance <= 1e-12 * square] = 0
            return 1 - ratio(error - self.forgive_offset * offset**2, variance)

        return scores

    def error_cost(self, y: Array, response: Array) -> float:
        return float(_is_exact(y, response))
