"""Is A better than B?"""

from collections.abc import Mapping
from typing import Any

from .._boundary.inputs import read_inputs
from .._boundary.predictions import read_predictions
from .._boundary.scoring import is_multimetric
from .._engines.evaluate import Evaluation, evaluate, evaluate_predictions
from .._engines.options import Options, read_options
from .comparison import Comparison
from .result import result_of


def compare_estimators(
    estimators: Mapping[str, Any],
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    X_test: Any = None,
    y_test: Any = None,
    scoring: Any = None,
    adjust: bool = True,
    n_resamples: int | str = 200,
    confidence_level: float = 0.95,
    method: str = "auto",
    resampling: Any = None,
    test_size: float | None = None,
    n_jobs: int | None = None,
    random_state: Any = None,
    memory: Any = None,
    verbose: int = 0,
    **params: Any,
) -> Comparison:
    """Evaluate several estimators on the same draws and folds.

    Parameters
    ----------
    estimators : dict
        Two or more estimators by name. Frozen ones can stand beside refitted ones when
        ``X_test`` and ``y_test`` are given.
    X, y, groups, X_test, y_test, **params
        As in :meth:`BootstrapEvaluator.fit`.
    adjust : bool, default=True
        With more than two estimators, adjust the differences for the number of pairs.
    scoring, n_resamples, confidence_level, method, resampling, test_size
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
    options = read_options(locals())
    _check_named("estimators", estimators)
    inputs = read_inputs(list(estimators.values()), X, y, groups, X_test, y_test, params)
    return _comparison(
        evaluate(estimators, inputs, scoring, test_size, options), options, scoring, adjust
    )


def compare_predictions(
    y_true: Any,
    *,
    y_pred: Mapping[str, Any] | None = None,
    y_score: Mapping[str, Any] | None = None,
    scoring: Any,
    groups: Any = None,
    sample_weight: Any = None,
    pos_label: Any = None,
    adjust: bool = True,
    n_resamples: int | str = 1000,
    confidence_level: float = 0.95,
    method: str = "auto",
    resampling: Any = None,
    n_jobs: int | None = None,
    random_state: Any = None,
    verbose: int = 0,
) -> Comparison:
    """Evaluate several models' predictions for the same rows, on the same draws.

    Parameters
    ----------
    y_pred, y_score : dict or data frame, default=None
        Each model's predictions, by name.
    adjust : bool, default=True
        With more than two models, adjust the differences for the number of pairs.
    y_true, scoring, groups, sample_weight, pos_label, n_resamples, confidence_level
        As in :func:`bootstrap_predictions`.
    method, resampling, n_jobs, random_state, verbose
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
    options = read_options(locals())
    labels, scores = (
        {} if given is None else _check_named(name, given)
        for name, given in (("y_pred", y_pred), ("y_score", y_score))
    )
    metrics, models = read_predictions(
        y_true,
        labels,
        scores,
        scoring=scoring,
        groups=groups,
        sample_weight=sample_weight,
        pos_label=pos_label,
    )
    return _comparison(evaluate_predictions(metrics, models, options), options, scoring, adjust)


def _check_named(name: str, models: Any) -> Mapping[str, Any]:
    if hasattr(models, "columns"):
        models = {column: models[column] for column in models.columns}
    if not isinstance(models, Mapping) or len(models) < 2:
        raise ValueError(f"{name} must be a dict of two or more models by name.")
    return models


def _comparison(
    runs: Mapping[str, Evaluation], options: Options, scoring: Any, adjust: bool
) -> Comparison:
    results = {name: result_of(run, options, is_multimetric(scoring)) for name, run in runs.items()}
    return Comparison(results, adjust)
