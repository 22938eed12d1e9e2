"""Scorers that validation papers need, for binary classifiers.

Each function returns an ordinary scikit-learn scorer, for ``scoring=`` here, in
``GridSearchCV`` or in ``cross_validate``. ``pos_label`` names the positive class;
None means 1.
"""

from collections.abc import Callable, Hashable

from sklearn.metrics import make_scorer

from ._metrics import clinical
from ._metrics.known import KNOWN
from ._typing import Scorer
from ._validation import check_share

__all__ = [
    "calibration_intercept",
    "calibration_slope",
    "net_benefit",
    "npv",
    "observed_to_expected",
    "sensitivity_at_specificity",
    "specificity",
]


def specificity(*, pos_label: Hashable = None) -> Scorer:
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
    return _scorer(clinical.specificity, pos_label)


def npv(*, pos_label: Hashable = None) -> Scorer:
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
    return _scorer(clinical.npv, pos_label)


def sensitivity_at_specificity(specificity: float = 0.9, *, pos_label: Hashable = None) -> Scorer:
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
    return _scorer(clinical.sensitivity_at_specificity, pos_label, specificity=specificity)


def calibration_slope(*, pos_label: Hashable = None) -> Scorer:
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
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from sklearn_bootci import scorers
    >>> X, y = [[0]] * 3 + [[1]] * 3, [0, 0, 1, 0, 1, 1]
    >>> round(scorers.calibration_slope()(DecisionTreeClassifier().fit(X, y), X, y), 2)
    1.0
    """
    return _scorer(clinical.calibration_slope, pos_label)


def calibration_intercept(*, pos_label: Hashable = None) -> Scorer:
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
    return _scorer(clinical.calibration_intercept, pos_label)


def observed_to_expected(*, pos_label: Hashable = None) -> Scorer:
    """Score the number of events over the number that the predicted risks add up to.

    The ideal is 1, and more means that the predicted risks are too low. Greater is not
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
    >>> scorers.observed_to_expected()(fifty_fifty, X, y)
    1.5
    """
    return _scorer(clinical.observed_to_expected, pos_label)


def net_benefit(threshold: float, *, pos_label: Hashable = None) -> Scorer:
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
    return _scorer(clinical.net_benefit, pos_label, threshold=threshold)


def _scorer(function: Callable[..., float], pos_label: Hashable, **options: float) -> Scorer:
    named = {} if pos_label is None else {"pos_label": pos_label}
    return make_scorer(function, response_method=KNOWN[function].reads, **options, **named)
