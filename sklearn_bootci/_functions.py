"""Intervals for fixed predictions, and comparisons of several models."""

from collections.abc import Hashable, Mapping
from typing import Any

from ._data.columns import by_name
from ._data.fit_arguments import FitArguments
from ._options import Options
from ._predictions.saved import read_predictions
from ._procedure import evaluate, evaluate_fixed
from ._resampling.schemes import Bootstrap
from ._results import BootstrapResult, Comparison
from ._typing import CrossValidation, Data, Estimator, MemoryLike, RandomState, Scoring, Shaped, T
from ._warnings import relaying


@relaying()
def bootstrap_predictions(
    y_true: Data,
    *,
    y_pred: Data | None = None,
    y_score: Data | None = None,
    scoring: T,
    groups: Data | None = None,
    sample_weight: Data | None = None,
    pos_label: Hashable = None,
    labels: Data | None = None,
    out_of_fold: bool = False,
    n_resamples: int | str = 1000,
    confidence_level: float = 0.95,
    method: str = "auto",
    resampling: Bootstrap | None = None,
    n_jobs: int | None = None,
    random_state: RandomState = None,
    verbose: int = 0,
) -> BootstrapResult[T]:
    """Give an interval for a model's score from its predictions on held-out rows.

    Parameters
    ----------
    y_true : array-like of length n_samples
        Labels or values; a multilabel or multioutput table, dense, sparse or a frame; or
        anything else that ``scoring`` takes, such as lists of tags or censored times.
    y_pred : array-like of length n_samples, default=None
        The predictions. A frame's columns are matched to those of ``y_true`` by name.
    y_score : array-like of shape (n_samples,) or (n_samples, n_classes), default=None
        Probabilities or other scores: one vector for ``pos_label``, or one column per
        class. Columns go by ``labels``, by their names, or else by the sorted labels.
        Probabilities may be rounded, and an ordered categorical ranks the rows.
    scoring : str, callable, list, tuple or dict
        Scorer names, scorers from ``make_scorer``, :class:`Metric`, or functions of
        ``(y_true, prediction)``.
    groups, sample_weight : array-like of shape (n_samples,), default=None
    pos_label : label, default=None
        The positive class, which every metric then sees as 1 and the other as 0. None
        means 1. One vector of scores needs it unless the labels are 0 and 1, or -1 and 1.
    labels : array-like of shape (n_classes,), default=None
        The class of each column of ``y_score``, such as the model's ``classes_``. With
        ``y_pred`` alone, it confirms all the classes that may occur. For a table, it names
        the columns.
    out_of_fold : bool, default=False
        True for the output of ``cross_val_predict`` with five or more folds. The interval is
        then for the model fitted on all rows. It must assume what
        :class:`BootstrapEvaluator` measures, so it is wider.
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
    options = Options(
        n_resamples, confidence_level, method, resampling, n_jobs, random_state, verbose
    )
    y_pred, y_score = ({} if given is None else {"": given} for given in (y_pred, y_score))
    stores = read_predictions(
        y_true,
        y_pred,
        y_score,
        scoring,
        groups,
        sample_weight,
        pos_label,
        labels,
        out_of_fold,
        options,
    )
    return evaluate_fixed(stores, scoring, options)[""]


@relaying()
def compare_predictions(
    y_true: Data,
    *,
    y_pred: Mapping[Any, Data] | Shaped | None = None,
    y_score: Mapping[Any, Data] | Shaped | None = None,
    scoring: T,
    groups: Data | None = None,
    sample_weight: Data | None = None,
    pos_label: Hashable = None,
    labels: Data | None = None,
    out_of_fold: bool = False,
    adjust: bool = True,
    n_resamples: int | str = 1000,
    confidence_level: float = 0.95,
    method: str = "auto",
    resampling: Bootstrap | None = None,
    n_jobs: int | None = None,
    random_state: RandomState = None,
    verbose: int = 0,
) -> Comparison[T]:
    """Evaluate several models' predictions for the same rows, on the same draws.

    Parameters
    ----------
    y_pred, y_score : dict or data frame, default=None
        Each model's predictions, by name.
    adjust : bool, default=True
        With more than two models, adjust the differences for the number of pairs.
    y_true, scoring, groups, sample_weight, pos_label, labels, out_of_fold, n_resamples
        As in :func:`bootstrap_predictions`.
    confidence_level, method, resampling, n_jobs, random_state, verbose
        Likewise.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> from sklearn_bootci import compare_predictions
    >>> y, guess = [0, 1] * 20, [0, 1, 1, 1] * 10
    >>> comparison = compare_predictions(y, y_pred={"a": guess, "b": guess}, scoring="f1")
    >>> comparison.difference("a", "b").p_value
    1.0
    """
    options = Options(
        n_resamples, confidence_level, method, resampling, n_jobs, random_state, verbose
    )
    predicted = {} if y_pred is None else _two_or_more("y_pred", y_pred)
    scores = {} if y_score is None else _two_or_more("y_score", y_score)
    stores = read_predictions(
        y_true,
        predicted,
        scores,
        scoring,
        groups,
        sample_weight,
        pos_label,
        labels,
        out_of_fold,
        options,
    )
    return Comparison(evaluate_fixed(stores, scoring, options), adjust)


def compare_estimators(
    estimators: Mapping[Any, Estimator],
    X: Data,
    y: Data,
    *,
    groups: Data | None = None,
    X_test: Data | None = None,
    y_test: Data | None = None,
    score_weight: Data | float | None = None,
    scoring: Scoring | None = None,
    adjust: bool = True,
    n_resamples: int | str | None = None,
    cv: CrossValidation = None,
    confidence_level: float = 0.95,
    method: str = "auto",
    resampling: Bootstrap | None = None,
    test_size: float | None = None,
    n_jobs: int | None = None,
    random_state: RandomState = None,
    memory: MemoryLike = None,
    verbose: int = 0,
    **params: object,
) -> Comparison[Scoring]:
    """Evaluate several estimators on the same draws and folds.

    Parameters
    ----------
    estimators : dict
        Two or more estimators by name. Frozen ones can stand beside refitted ones when
        ``X_test`` and ``y_test`` are given.
    X, y, groups, X_test, y_test, score_weight, **params
        As in :meth:`BootstrapEvaluator.fit`.
    adjust : bool, default=True
        With more than two estimators, adjust the differences for the number of pairs.
    scoring, n_resamples, cv, confidence_level, method, resampling, test_size
        As in :class:`BootstrapEvaluator`.
    n_jobs, random_state, memory, verbose
        Likewise.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.dummy import DummyClassifier
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from sklearn_bootci import compare_estimators
    >>> models = {"bayes": GaussianNB(), "guess": DummyClassifier()}
    >>> comparison = compare_estimators(models, *load_iris(return_X_y=True), random_state=0)
    >>> comparison.difference("bayes", "guess").p_value < 0.001
    True
    """
    options = Options(
        n_resamples, confidence_level, method, resampling, n_jobs, random_state, verbose, memory, cv
    )
    estimators = _two_or_more("estimators", estimators)
    given = FitArguments(X, y, groups, X_test, y_test, {**params, "score_weight": score_weight})
    return Comparison(evaluate(estimators, given, scoring, test_size, options)[0], adjust)


def _two_or_more(name: str, models: object) -> Mapping[Any, Any]:
    if not isinstance(models := by_name(models), Mapping) or len(models) < 2:
        raise ValueError(f"{name} must be a dict of two or more models by name.")
    return models
