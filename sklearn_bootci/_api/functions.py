"""Intervals without a model: for predictions, and for any statistic."""

from collections.abc import Callable
from typing import Any

from .._boundary.predictions import read_predictions
from .._boundary.samples import read_samples
from .._boundary.scoring import is_multimetric
from .._engines.evaluate import evaluate_predictions, evaluate_statistic
from .._engines.options import read_options
from .result import BootstrapResult, result_of


def bootstrap_predictions(
    y_true: Any,
    *,
    y_pred: Any = None,
    y_score: Any = None,
    scoring: Any,
    groups: Any = None,
    sample_weight: Any = None,
    pos_label: Any = None,
    n_resamples: int | str = 1000,
    confidence_level: float = 0.95,
    method: str = "auto",
    resampling: Any = None,
    n_jobs: int | None = None,
    random_state: Any = None,
    verbose: int = 0,
) -> BootstrapResult:
    """Give an interval for a model's score from its predictions on held-out rows.

    Parameters
    ----------
    y_true : array-like of shape (n_samples,)
    y_pred : array-like of shape (n_samples,), default=None
        Predicted labels or values.
    y_score : array-like of shape (n_samples,) or (n_samples, n_classes), default=None
        Probabilities or other scores: one column per class in sorted order, or one
        vector for ``pos_label``.
    scoring : str, callable, list, tuple or dict
        Scorer names, scorers from ``make_scorer``, or functions of ``(y_true, prediction)``.
    groups, sample_weight : array-like of shape (n_samples,), default=None
    pos_label : label, default=None
        The positive class, which every metric then sees as 1 and the other as 0. None
        means the greater label for ``y_score``, and 1 for metrics such as recall; where
        those differ, it must be given.
    n_resamples : int or "auto", default=1000
    confidence_level, method, resampling, random_state, verbose
        As in :class:`BootstrapEvaluator`.
    n_jobs : int, default=None
        Number of threads.

    Returns
    -------
    BootstrapResult

    Examples
    --------
    >>> from sklearn_bootci import bootstrap_predictions
    >>> y_true, y_pred = [1] * 8 + [0] * 92, [1] * 7 + [0] * 93
    >>> result = bootstrap_predictions(y_true, y_pred=y_pred, scoring="recall", random_state=0)
    >>> result.estimate, round(result.ci.low, 1)
    (0.875, 0.5)
    """
    options = read_options(locals())
    metrics, models = read_predictions(
        y_true,
        {} if y_pred is None else {"": y_pred},
        {} if y_score is None else {"": y_score},
        scoring=scoring,
        groups=groups,
        sample_weight=sample_weight,
        pos_label=pos_label,
    )
    [run] = evaluate_predictions(metrics, models, options).values()
    return result_of(run, options, is_multimetric(scoring))


def bootstrap_statistic(
    data: Any,
    statistic: Callable[..., Any],
    *,
    groups: Any = None,
    n_resamples: int | str = 2000,
    confidence_level: float = 0.95,
    method: str = "auto",
    resampling: Any = None,
    n_jobs: int | None = None,
    random_state: Any = None,
    verbose: int = 0,
) -> BootstrapResult:
    """Give an interval for any statistic of the rows of an array or a frame.

    Parameters
    ----------
    data : array-like, data frame, or tuple of them
        A tuple holds paired columns, which ``statistic`` gets as separate arguments.
        With :class:`StratifiedBootstrap`, the last of them holds the strata.
    statistic : callable
        Returns a number, or a dict of numbers.
    groups : array-like of shape (n_samples,), default=None
        Rows with the same value are drawn together. A group drawn twice keeps its id,
        so a statistic should not itself group by that id.
    n_resamples : int or "auto", default=2000
    confidence_level, method, resampling, random_state, verbose
        As in :class:`BootstrapEvaluator`. Here "auto" is BCa, widened for small samples.
    n_jobs : int, default=None
        Number of threads.

    Returns
    -------
    BootstrapResult

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bootci import bootstrap_statistic
    >>> result = bootstrap_statistic(np.arange(100), np.mean, random_state=0)
    >>> result.estimate, round(result.standard_error)
    (49.5, 3)
    """
    options = read_options(locals())
    if not callable(statistic):
        raise TypeError(f"statistic must be a function, such as np.mean; got {statistic!r}.")
    parts, rows = read_samples(data, groups, options.scheme)
    run, is_dict = evaluate_statistic(parts, statistic, rows, options)
    return result_of(run, options, is_dict)
