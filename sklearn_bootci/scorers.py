"""Scorers that validation papers need, for binary classifiers.

Each function returns an ordinary scikit-learn scorer, for ``scoring=`` here, in
``GridSearchCV`` or in ``cross_validate``. ``pos_label`` names the positive class;
None means 1.
"""

from typing import Any

import numpy as np
from sklearn.metrics import make_scorer

from ._arrays.checks import check_share
from ._arrays.kernels.base import Kernel
from ._arrays.kernels.confusion import Overlap
from ._arrays.kernels.curves import SensitivityAtSpecificity
from ._arrays.kernels.probability import NetBenefit, Recalibration

__all__ = [
    "calibration_intercept",
    "calibration_slope",
    "net_benefit",
    "npv",
    "sensitivity_at_specificity",
    "specificity",
]


def specificity(*, pos_label: Any = None) -> Any:
    """Score the share of negatives that are predicted negative: TN / (TN + FP).

    Parameters
    ----------
    pos_label : label, default=None
        The positive class; None means 1.

    Returns
    -------
    scorer : callable

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> from sklearn_bootci import scorers
    >>> X, y = [[0]] * 4, [0, 0, 0, 1]
    >>> scorers.specificity()(DummyClassifier().fit(X, y), X, y)
    1.0
    """
    return make_scorer(_specificity, pos_label=pos_label)


def npv(*, pos_label: Any = None) -> Any:
    """Score the negative predictive value: TN / (TN + FN).

    Parameters
    ----------
    pos_label : label, default=None
        The positive class; None means 1.

    Returns
    -------
    scorer : callable

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> from sklearn_bootci import scorers
    >>> X, y = [[0]] * 4, [0, 0, 0, 1]
    >>> scorers.npv()(DummyClassifier().fit(X, y), X, y)
    0.75
    """
    return make_scorer(_npv, pos_label=pos_label)


def sensitivity_at_specificity(specificity: float = 0.9, *, pos_label: Any = None) -> Any:
    """Score the best sensitivity among thresholds with at least this specificity.

    The threshold is found on the scored rows, without interpolation.

    Parameters
    ----------
    specificity : float, default=0.9
        The lowest acceptable specificity.
    pos_label : label, default=None
        The positive class; None means 1.

    Returns
    -------
    scorer : callable

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn_bootci import scorers
    >>> X, y = [[0], [1], [2], [3]], [0, 1, 0, 1]
    >>> scorers.sensitivity_at_specificity(0.9)(LogisticRegression().fit(X, y), X, y)
    0.5
    """
    check_share("specificity", specificity, 0.9)
    return make_scorer(
        _sensitivity_at_specificity,
        response_method=("decision_function", "predict_proba"),
        specificity=specificity,
        pos_label=pos_label,
    )


def calibration_slope(*, pos_label: Any = None) -> Any:
    """Score the slope of a logistic regression of the outcome on the predicted log odds.

    The ideal is 1, and less means overconfidence. Greater is not better, so report it
    beside the metric that a search maximises. Probabilities are clipped at 1e-12.

    Parameters
    ----------
    pos_label : label, default=None
        The positive class; None means 1.

    Returns
    -------
    scorer : callable

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn_bootci import scorers
    >>> X, y = [[0], [1], [2], [3]], [0, 1, 0, 1]
    >>> round(scorers.calibration_slope()(LogisticRegression(C=1e9).fit(X, y), X, y), 2)
    1.0
    """
    return make_scorer(_calibration_slope, response_method="predict_proba", pos_label=pos_label)


def calibration_intercept(*, pos_label: Any = None) -> Any:
    """Score calibration in the large: the intercept with the log odds as an offset.

    The ideal is 0, and more means that the predicted risks are too low. Greater is not
    better, so report it beside the metric that a search maximises.

    Parameters
    ----------
    pos_label : label, default=None
        The positive class; None means 1.

    Returns
    -------
    scorer : callable

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> from sklearn_bootci import scorers
    >>> X, y = [[0]] * 4, [0, 1, 1, 1]
    >>> fifty_fifty = DummyClassifier(strategy="uniform").fit(X, y)
    >>> round(scorers.calibration_intercept()(fifty_fifty, X, y), 3)  # log(3)
    1.099
    """
    return make_scorer(_calibration_intercept, response_method="predict_proba", pos_label=pos_label)


def net_benefit(threshold: float, *, pos_label: Any = None) -> Any:
    """Score the net benefit of treating risks of at least t: (TP - FP t / (1 - t)) / n.

    Parameters
    ----------
    threshold : float
        The risk t at which treatment starts.
    pos_label : label, default=None
        The positive class; None means 1.

    Returns
    -------
    scorer : callable

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> from sklearn_bootci import scorers
    >>> X, y = [[0]] * 4, [0, 0, 1, 1]
    >>> scorers.net_benefit(0.2)(DummyClassifier().fit(X, y), X, y)
    0.375
    """
    check_share("threshold", threshold, 0.2)
    return make_scorer(
        _net_benefit, response_method="predict_proba", threshold=threshold, pos_label=pos_label
    )


def _is_positive(labels: Any, pos_label: Any) -> Any:
    labels = np.ravel(labels)
    positive = labels == (1 if pos_label is None else pos_label)
    others = set(labels[~positive].tolist())
    if len(others) > 1 or (pos_label is None and not others <= {0, -1}):
        raise ValueError(
            f"This scorer needs two classes and a pos_label among them; got {np.unique(labels)}."
        )
    return positive.astype(np.int8)


def _score(kernel: Kernel, y: Any, response: Any, weights: Any, pos_label: Any) -> float:
    weights = np.ones(len(y)) if weights is None else np.asarray(weights, dtype=float)
    return float(kernel.bind(_is_positive(y, pos_label), np.asarray(response))(weights[None])[0])


def _specificity(y_true: Any, y_pred: Any, *, pos_label: Any, sample_weight: Any = None) -> float:
    kernel = Overlap((0, 1), miss_cost=1, alarm_cost=0, positive=0)
    return _score(kernel, y_true, _is_positive(y_pred, pos_label), sample_weight, pos_label)


def _npv(y_true: Any, y_pred: Any, *, pos_label: Any, sample_weight: Any = None) -> float:
    kernel = Overlap((0, 1), miss_cost=0, alarm_cost=1, positive=0)
    return _score(kernel, y_true, _is_positive(y_pred, pos_label), sample_weight, pos_label)


def _sensitivity_at_specificity(
    y_true: Any, y_score: Any, *, specificity: float, pos_label: Any, sample_weight: Any = None
) -> float:
    kernel = SensitivityAtSpecificity(1, specificity)
    return _score(kernel, y_true, y_score, sample_weight, pos_label)


def _calibration_slope(
    y_true: Any, y_proba: Any, *, pos_label: Any, sample_weight: Any = None
) -> float:
    return _score(Recalibration(1, slope=True), y_true, y_proba, sample_weight, pos_label)


def _calibration_intercept(
    y_true: Any, y_proba: Any, *, pos_label: Any, sample_weight: Any = None
) -> float:
    return _score(Recalibration(1, slope=False), y_true, y_proba, sample_weight, pos_label)


def _net_benefit(
    y_true: Any, y_proba: Any, *, threshold: float, pos_label: Any, sample_weight: Any = None
) -> float:
    return _score(NetBenefit(1, threshold), y_true, y_proba, sample_weight, pos_label)
