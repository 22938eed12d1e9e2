"""Turn the ``scoring`` argument into metrics, checked against the rows to be scored."""

import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import balanced_accuracy_score, check_scoring
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.neighbors import KNeighborsClassifier, RadiusNeighborsClassifier
from sklearn.pipeline import Pipeline

from .._data.responses import PredictedRows, Responses, respond
from .._data.routing import requests_weights, score_routes
from .._data.rows import Rows
from .._data.targets import is_text
from .._data.weights import check_class_shares
from ..exceptions import BootstrapWarning
from .called import try_out
from .declaration import Metric, Metrics, MetricSpec, declare, takes
from .kernels.base import Kernel
from .known import PREDICT, Classes, Known
from .weighted import methods_of, names_of

_ACCURATE = ClassifierMixin, DummyClassifier, KNeighborsClassifier, RadiusNeighborsClassifier
_STOCK_SCORES = {cls.score: "accuracy" for cls in _ACCURATE}
_STOCK_SCORES |= {RegressorMixin.score: "r2", DummyRegressor.score: "r2"}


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
        if not (metric.reads or metric.needs_X):
            if rows.classes is not None and not isinstance(given, Metric):
                raise ValueError(
                    f"It is unclear whether {name} takes labels or scores. Say which with "
                    "Metric(function, response_method=...), or use make_scorer."
                )
            metric = replace(metric, reads=(PREDICT,))
        # What stands for an estimator's own score takes that method's requests and parameters.
        is_own = scoring is None and (isinstance(given, str) or metric.needs_X)
        routes = score_routes(requester := step if is_own else given, rows.metadata)
        unweighted = is_own and not takes(step.score, "X", "y", sample_weight=None)
        metrics.append(resolve(replace(metric, routes=routes), rows, unweighted))
        is_implied = metrics[-1].routes.get("sample_weight") == "sample_weight"
        if is_implied and rows.classes is not None and not requests_weights(requester):
            check_class_shares(rows.metadata["sample_weight"], rows.target, rows.labels)
    return metrics


def resolve(metric: MetricSpec, rows: Rows, unweighted: bool = False) -> MetricSpec:
    """Fill in what depends on the rows: the positive class, the range and the kernel."""
    name, known, counts = str(metric.names[0]), metric.known, rows.class_counts()
    if known and known.target == "classes" and rows.classes is None:
        raise ValueError(
            f"{name} scores class labels, but the target or the predictions are continuous. "
            "Use a regression metric such as 'r2', or a classifier."
        )
    if known and known.target == "values" and rows.classes is not None and is_text(rows.classes):
        raise ValueError(f"{name} needs a numeric target.")
    if metric.options.get("sample_weight") is not None:
        raise ValueError(f"{name} has weights that cannot follow a draw. Pass them with the data.")
    has_both = rows.is_binary and bool(counts.all()) and (not known or known.target == "classes")
    positive = _positive_class(metric, rows)
    metric = replace(metric, positive=positive, needs_two_classes=has_both)
    if known is not None:
        present = tuple(counts.nonzero()[0].tolist())
        classes = Classes(name, len(counts), present, int(positive != 0))
        kernel = _kernel(metric, known, classes, rows)
        bounds = known.range(classes, metric.options).times(metric.sign)
        metric = replace(metric, bounds=metric.bounds or bounds, is_share=bounds.span < np.inf)
        # With more classes, scikit-learn's functions insist on probabilities that sum to 1.
        ranks = known.ranks and (rows.is_binary or kernel is not None)
        is_macro = (
            metric.function is balanced_accuracy_score or _option(metric, "average") == "macro"
        )
        metric = replace(metric, kernel=kernel, ranks=ranks, is_macro=is_macro, known=None)
    if "sample_weight" in metric.routes and (unweighted or not metric.takes_weights()):
        message = f"The scorer {name} takes no sample_weight, so its scores are unweighted."
        warnings.warn(message, BootstrapWarning, stacklevel=2)
        return metric.unweighted()
    return metric


def _option(metric: MetricSpec, name: str) -> Any:
    """Give an option as it was set, or else the function's default for it."""
    default = None
    with suppress(KeyError, ValueError):  # no such parameter, or compiled code without a signature
        default = signature(metric.function).parameters[name].default
    return default if metric.options.get(name) is None else metric.options[name]


def _positive_class(metric: MetricSpec, rows: Rows) -> int | None:
    """Find the class that the function's ``pos_label`` names, if that plays a part."""
    is_averaged = metric.reads == (PREDICT,) and metric.options.get("average", "binary") != "binary"
    if not rows.is_binary or is_averaged or metric.needs_X:
        return None
    name, labels, named = metric.names[0], rows.labels, metric.options.get("pos_label")
    if (label := _option(metric, "pos_label")) is None:
        return None
    if label not in labels:
        problem = "is ambiguous" if named is None else f"pos_label={label!r} is not"
        raise ValueError(
            f"The positive class of {name} {problem} among the labels {labels}. Give the scorer a "
            "pos_label, as in make_scorer(f1_score, pos_label=...) or scorers.npv(pos_label=...)."
        )
    if named is None and metric.known and labels[0] == label:
        message = f"{name} takes 1 as the positive class of {labels}, as scikit-learn does."
        warnings.warn(f"{message} Set its pos_label to choose.", BootstrapWarning, stacklevel=2)
    return labels.index(label)


def _kernel(metric: MetricSpec, known: Known, classes: Classes, rows: Rows) -> Kernel | None:
    """Give the function's kernel, if that covers its input and every option that was set."""
    ranks_labels = known.ranks and rows.is_binary and classes.positive
    can_read = set(metric.reads[0]) <= set(known.reads) or ranks_labels
    if known.kernel is None or not can_read or set(metric.routes) - {"sample_weight"}:
        return None
    own = signature(metric.function)
    own.bind("y_true", "prediction", **metric.options)  # refuses a misspelt option
    implied = {key: own.parameters[key].default for key in metric.options}
    if len(classes.present) == classes.n or known.reads != PREDICT:
        implied["labels"] = rows.labels
    options = {k: v for k, v in metric.options.items() if not np.array_equal(v, implied[k])}
    options = {k: v for k, v in options.items() if v is not None or k == "average"}
    options.pop("pos_label", None)
    return known.kernel(classes, **options) if takes(known.kernel, classes, **options) else None


def try_metrics(metrics: Metrics, predicted: PredictedRows) -> Metrics:
    tried = [try_out(metric, predicted) for metric in metrics]
    if len(set(names := names_of(tried))) < len(names):
        raise ValueError(f"scoring gives the same name to two metrics: {names}.")
    return tried


def try_on_model(metrics: Metrics, model: Any, rows: Rows) -> tuple[Metrics, Responses]:
    """Try the metrics on a fitted model, and give its responses to the rows."""
    responses = respond(model, rows, methods_of(metrics))
    metrics = try_metrics(metrics, PredictedRows(rows, responses, model))
    more = [methods for methods in methods_of(metrics) if not responses.keys() & set(methods)]
    return metrics, responses | respond(model, rows, more)
