"""The functions behind ``scorers``, as scikit-learn calls them."""

from typing import Any

import numpy as np

from .._typing import Array
from .kernels.base import Kernel
from .kernels.confusion import Overlap
from .kernels.curves import SensitivityAtSpecificity
from .kernels.probability import ObservedToExpected
from .kernels.recalibration import Recalibration
from .kernels.thresholds import NetBenefit


def _is_positive(labels: Any, pos_label: Any) -> Array:
    labels = np.ravel(labels)
    if len(set(labels[labels != pos_label].tolist())) > 1:
        raise ValueError(
            f"This scorer needs two classes and a pos_label among them; got {np.unique(labels)}."
        )
    return (labels == pos_label).astype(np.int8)


def _score(kernel: Kernel, y: Any, response: Any, pos_label: Any, weights: Any) -> float:
    weights = np.ones(len(y)) if weights is None else np.asarray(weights, dtype=float)
    return kernel.bind(_is_positive(y, pos_label), np.asarray(response))(weights[None]).item()


def specificity(y: Any, y_pred: Any, *, pos_label: Any = 1, sample_weight: Any = None) -> float:
    kernel = Overlap((0, 1), fn_weight=1, fp_weight=0, average="binary", chosen=(0,))
    return _score(kernel, y, _is_positive(y_pred, pos_label), pos_label, sample_weight)


def npv(y: Any, y_pred: Any, *, pos_label: Any = 1, sample_weight: Any = None) -> float:
    kernel = Overlap((0, 1), fn_weight=0, fp_weight=1, average="binary", chosen=(0,))
    return _score(kernel, y, _is_positive(y_pred, pos_label), pos_label, sample_weight)


def sensitivity_at_specificity(
    y: Any, y_score: Any, *, specificity: float, pos_label: Any = 1, sample_weight: Any = None
) -> float:
    return _score(SensitivityAtSpecificity(1, specificity), y, y_score, pos_label, sample_weight)


def calibration_slope(y: Any, risk: Any, *, pos_label: Any = 1, sample_weight: Any = None) -> float:
    return _score(Recalibration(1, slope=True), y, risk, pos_label, sample_weight)


def calibration_intercept(
    y: Any, risk: Any, *, pos_label: Any = 1, sample_weight: Any = None
) -> float:
    return _score(Recalibration(1, slope=False), y, risk, pos_label, sample_weight)


def net_benefit(
    y: Any, risk: Any, *, threshold: float, pos_label: Any = 1, sample_weight: Any = None
) -> float:
    return _score(NetBenefit(1, (threshold,)), y, risk, pos_label, sample_weight)


def observed_to_expected(
    y: Any, risk: Any, *, pos_label: Any = 1, sample_weight: Any = None
) -> float:
    return _score(ObservedToExpected(1), y, risk, pos_label, sample_weight)
