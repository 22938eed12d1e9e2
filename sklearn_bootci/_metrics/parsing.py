"""Turn the ``scoring`` argument into metrics, checked against the rows to be scored."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import check_scoring, make_scorer
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.multioutput import MultiOutputClassifier
from sklearn.neighbors import KNeighborsClassifier, RadiusNeighborsClassifier
from sklearn.pipeline import Pipeline

from .._data.roles import role_of
from .._data.routing import requests_weights, score_routes
from .._data.rows import Rows
from .._data.weights import check_class_shares
from .declaration import Metric, Metrics, declare, takes
from .known import PREDICT, accuracy
from .resolving import resolve

_ACCURATE = ClassifierMixin, DummyClassifier, KNeighborsClassifier, RadiusNeighborsClassifier
_STOCK_SCORES: dict[Any, Any] = {cls.score: "accuracy" for cls in _ACCURATE}
_STOCK_SCORES |= {RegressorMixin.score: "r2", DummyRegressor.score: "r2"}
_STOCK_SCORES[MultiOutputClassifier.score] = make_scorer(accuracy)


def is_multimetric(scoring: Any) -> bool:
    return isinstance(scoring, list | tuple | set | Mapping)


def name_scorers(scoring: Any, estimator: Any = None) -> dict[str, Any]:
    """Give each entry of ``scoring`` its name, leaving scorer names as text."""
    if isinstance(scoring, Mapping):
        named = {name: _own_scoring(estimator) if s is None else s for name, s in scoring.items()}
    else:
        scoring = _own_scoring(estimator) if scoring is None else scoring
        scoring = sorted(scoring, key=_name_of) if isinstance(scoring, set) else scoring
        scoring = scoring if is_multimetric(scoring) else [scoring]
        named = {_name_of(given): given for given in scoring}
    if not named or len(named) < len(scoring) or not all(isinstance(name, str) for name in named):
        raise ValueError(
            "scoring must be a non-empty list of metrics, none named twice, or a dict that maps "
            f"names to metrics; got {scoring!r}."
        )
    return named


def _name_of(given: Any) -> str:
    if name := given.name if isinstance(given, Metric) else isinstance(given, str) and given:
        return name
    spec = declare(given)
    name = getattr(spec.function, "__name__", "score").replace("<lambda>", "score")
    return ("neg_" if spec.sign < 0 else "") + name.strip("_").removesuffix("_score")


def _scoring_step(estimator: Any) -> Any:
    """Find the estimator that ``estimator.score`` ends up asking."""
    if isinstance(estimator, Pipeline):
        return _scoring_step(estimator.steps[-1][1])
    is_search = isinstance(estimator, GridSearchCV | RandomizedSearchCV)
    if isinstance(estimator, FrozenEstimator) or (is_search and estimator.scoring is None):
        return _scoring_step(estimator.estimator)
    return estimator


def _own_scoring(estimator: Any) -> Any:
    """Find what ``estimator.score`` computes, so that a kernel can stand in for it."""
    inner = _scoring_step(estimator)
    if isinstance(inner, GridSearchCV | RandomizedSearchCV):
        scoring = inner.scoring
        if is_multimetric(scoring):
            scoring = name_scorers(scoring, inner.estimator).get(inner.refit)
        # A plain callable may count on getting the search's winner itself.
        if scoring is not None and not declare(scoring).needs_X:
            return scoring
    return _STOCK_SCORES.get(getattr(type(inner), "score", None)) or check_scoring(estimator)


def resolve_metrics(scoring: Any, rows: Rows, estimator: Any) -> Metrics:
    """Check ``scoring`` for an estimator, which need not be fitted yet."""
    metrics, step = [], _scoring_step(estimator)
    for name, given in name_scorers(scoring, estimator).items():
        metric = declare(given, name)
        is_plain = not (metric.reads or isinstance(given, Metric))
        if is_plain and rows.y_true is None and takes(given, "model", "X"):  # as in cross_validate
            metric = declare(partial(_without_y, given), name)
        if not (metric.reads or metric.needs_X):
            if rows.has_labels and not isinstance(given, Metric):
                raise ValueError(
                    f"It is unclear whether {name} takes labels or scores. Say which with "
                    "Metric(function, response_method=...), or use make_scorer."
                )
            metric = replace(metric, reads=(PREDICT,))
        if metric.known and metric.known.target == "classes" and metric.reads == (PREDICT,):
            _check_detector_labels(estimator, rows)
        # What stands for an estimator's own score takes that method's requests and parameters.
        is_own = scoring is None and (isinstance(given, str) or metric.needs_X)
        routes = score_routes(requester := step if is_own else given, rows.metadata)
        unweighted = is_own and not takes(step.score, "X", "y", sample_weight=None)
        metrics.append(resolve(replace(metric, routes=routes), rows, unweighted))
        is_implied = metrics[-1].routes.get("sample_weight") == "sample_weight"
        if is_implied and rows.predicts_classes and not requests_weights(requester):
            check_class_shares(rows.metadata["sample_weight"], rows.target, rows.labels)
    return metrics


def _check_detector_labels(estimator: Any, rows: Rows) -> None:
    if role_of(estimator) == "outlier_detector" and not rows.predicts_classes:
        raise ValueError(
            "An outlier detector predicts -1 for an outlier and 1 for the rest. To score those "
            "labels, write y the same way."
        )


def _without_y(scorer: Any, model: Any, X: Any, y: None, **params: Any) -> Any:
    return scorer(model, X, **params)
