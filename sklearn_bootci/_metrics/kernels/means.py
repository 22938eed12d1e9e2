"""Metrics built from the mean of a loss per row, which most regression metrics are."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import xlogy

from ..._typing import Array
from .base import Kernel, Sums, WeightedScore, combined, ratio


def mean_of(values: Array) -> Sums:
    return Sums(values[None], lambda sums, total: ratio(sums[0], total))


@dataclass(frozen=True)
class MeanKernel(Kernel):
    def losses(self, y: Array, response: Array) -> Array:
        raise NotImplementedError

    def bind(self, y: Array, response: Array) -> WeightedScore:
        return mean_of(self.losses(y, response))


def _is_in_tweedie_domain(y: Array, mean: Array, power: float) -> bool:
    is_y_valid = power <= 0 or y.min() > 0 or (power < 2 and y.min() == 0)
    return bool(is_y_valid and (power == 0 or mean.min() > 0))


def _tweedie_deviances(y: Array, mean: Any, power: float) -> Array:
    if power == 0:
        return (y - mean) ** 2
    if power == 1:
        return 2 * (xlogy(y, y / mean) - y + mean)
    if power == 2:
        return 2 * (np.log(mean / y) + y / mean - 1)
    a, b = 1 - power, 2 - power
    return 2 * (np.maximum(y, 0) ** b / (a * b) - y * mean**a / a + mean**b / b)


def is_exact(y: Array, response: Array) -> bool:
    return bool(np.abs(y - response).max() <= 1e-9 * np.ptp(y))


@dataclass(frozen=True)
class RegressionError(MeanKernel):
    loss: str
    root: bool = False
    parameter: float = 0.0  # the pinball loss's alpha, or the Tweedie deviance's power
    reads_values = True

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
            case "pinball":
                return (y - response) * (self.parameter - (y < response))
            case "Tweedie" if _is_in_tweedie_domain(y, response, self.parameter):
                return _tweedie_deviances(y, response, self.parameter)
        raise ValueError(f"Targets or predictions are too low for the {self.loss} loss.")

    def bind(self, y: Array, response: Array) -> WeightedScore:
        mean = super().bind(y, response)
        return combined([mean], np.sqrt) if self.root else mean

    def error_cost(self, y: Array, response: Array) -> float:
        # Any real residuals speak for themselves; an exact fit has none to go by.
        if not is_exact(y, response):
            return 0.0
        return float(self.bind(y, np.full(len(y), y.mean()))(np.ones((1, len(y)))).item())


def skill(loss: Array, uninformed: Array, is_finite: bool = False) -> Array:
    """Give 1 - loss / uninformed. With ``is_finite``, a constant target scores 1 or 0."""
    undefined = np.where(loss == 0, 1.0, 0.0) if is_finite else np.nan
    return np.where(uninformed > 0, 1 - ratio(loss, uninformed), undefined)


@dataclass(frozen=True)
class RegressionSkill(Kernel):
    """The share of a loss that the model saves over the best constant."""

    is_finite: bool = field(default=False, kw_only=True)
    reads_values = True

    def error_cost(self, y: Array, response: Array) -> float:
        return float(is_exact(y, response))


def variance_of(values: Array) -> Sums:
    centred = values - values.mean()

    def finish(sums: Array, total: Array) -> Array:
        mean, square = ratio(sums, total)
        return np.where(square - mean**2 <= 1e-12 * square, 0, square - mean**2)

    return Sums(np.array([centred, centred**2]), finish)


@dataclass(frozen=True)
class VarianceExplained(RegressionSkill):
    """R², or the explained variance, which forgives a constant offset."""

    forgive_offset: bool = False

    def bind(self, y: Array, response: Array) -> WeightedScore:
        error = variance_of(y - response) if self.forgive_offset else mean_of((y - response) ** 2)
        return combined(
            [error, variance_of(y)], lambda both: skill(both[:, 0], both[:, 1], self.is_finite)
        )


@dataclass(frozen=True)
class DevianceExplained(RegressionSkill):
    """D² of a Tweedie deviance."""

    power: float

    def bind(self, y: Array, response: Array) -> WeightedScore:
        deviance, centre = RegressionError("Tweedie", parameter=self.power), np.mean(y)
        terms = [deviance.losses(y, response), deviance.losses(y, np.full(len(y), centre)), y]

        def finish(sums: Array, total: Array) -> Array:
            loss, from_centre, mean = ratio(sums, total)
            # For any constant c, mean d(y, mean y) = mean d(y, c) - d(mean y, c).
            with np.errstate(all="ignore"):
                null = from_centre - _tweedie_deviances(mean, centre, self.power)
            return skill(loss, np.where(null > 1e-12 * from_centre, null, 0))

        return Sums(np.array(terms), finish)
