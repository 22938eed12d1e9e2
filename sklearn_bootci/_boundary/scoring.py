"""Turn the ``scoring`` argument into metrics."""

import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import check_scoring, get_scorer
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline

from .._arrays.kernels.base import Array
from ..exceptions import BootstrapWarning
from .catalog import REGRESSION, find_kernel, read_spec
from .metrics import KernelMetric, Metric, ScorerMetric, score_once
from .responses import METHODS, Scored, StandIn, respond
from .routing import score_routes
from .rows import Rows

_STOCK_SCORES = {
    "ClassifierMixin.score": "accuracy",
    "DummyClassifier.score": "accuracy",
    "KNeighborsClassifier.score": "accuracy",
    "RadiusNeighborsClassifier.score": "accuracy",
    "RegressorMixin.score": "r2",
    "DummyRegressor.score": "r2",
}


def is_multimetric(scoring: Any) -> bool:
    return isinstance(scoring, list | tuple | set | Mapping)


def name_scorers(scoring: Any, estimator: Any = None) -> dict[str, Any]:
    """Give each entry of ``scoring`` its name, leaving scorer names as text."""
    if not is_multimetric(scoring):
        scoring = _own_scoring(estimator) if scoring is None else scoring
        return {_name_of(scoring): scoring}
    if not scoring or not all(isinstance(name, str) for name in scoring):
        raise ValueError(
            "scoring must be a non-empty list of scorer names, or a dict that maps names "
            f"to scorers; got {scoring!r}."
        )
    if isinstance(scoring, Mapping):
        return {name: _own_scoring(estimator) if s is None else s for name, s in scoring.items()}
    if len(set(scoring)) < len(scoring):
        raise ValueError(f"scoring names a metric twice: {scoring!r}.")
    return {name: name for name in (sorted(scoring) if isinstance(scoring, set) else scoring)}


def _name_of(scoring: Any) -> str:
    if isinstance(scoring, str):
        return scoring
    spec = read_spec(scoring)
    name = spec.function if spec else getattr(scoring, "__name__", "score")
    name = "score" if name == "<lambda>" else name.strip("_").removesuffix("_score")
    return f"neg_{name}" if spec and spec.sign < 0 else name


def _own_scoring(estimator: Any) -> Any:
    """Find what ``estimator.score`` computes, so that a kernel can stand in for it."""
    inner = estimator
    while True:
        if isinstance(inner, Pipeline):
            inner = inner.steps[-1][1]
        elif isinstance(inner, FrozenEstimator):
            inner = inner.estimator
        elif not isinstance(inner, GridSearchCV | RandomizedSearchCV):
            break
        elif inner.scoring is None:
            inner = inner.estimator
        else:
            scoring = inner.scoring
            if is_multimetric(scoring):
                scoring = name_scorers(scoring, inner.estimator).get(inner.refit)
            # A plain callable may count on getting the search's winner itself.
            if isinstance(scoring, str) or read_spec(scoring):
                return scoring
            break
    score: Any = getattr(type(inner), "score", None)
    is_stock = getattr(score, "__module__", "").startswith("sklearn.")
    return (is_stock and _STOCK_SCORES.get(score.__qualname__)) or check_scoring(estimator)


def build_metrics(
    scoring: Any, rows: Rows, estimator: Any = None, pos_label: Any = None
) -> list[Metric]:
    """Check ``scoring`` against the rows to be scored. No model is needed yet."""
    return [
        _build(name, scorer, rows, estimator if scoring is None else None, pos_label)
        for name, scorer in name_scorers(scoring, estimator).items()
    ]


def _build(name: str, given: Any, rows: Rows, owner: Any, pos_label: Any) -> Metric:
    if not (isinstance(given, str) or callable(given)):
        raise ValueError(f"scoring must hold scorer names or callables; got {given!r}.")
    scorer = get_scorer(given) if isinstance(given, str) else check_scoring(scoring=given)
    routes = score_routes(scorer if owner is None else owner, rows.metadata)
    spec = read_spec(scorer)
    if spec is None:
        return ScorerMetric(
            names=(name,), wants=(), routes=routes, scorer=scorer, needs_X=True, needs_model=True
        )
    common: dict[str, Any] = {"names": (name,), "wants": (spec.want,), "routes": routes}
    by_scorer = ScorerMetric(**common, scorer=scorer)
    kernel, positive = find_kernel(spec, name, rows.classes, rows.target, pos_label)
    if kernel is None or set(routes) - {"sample_weight"}:
        return by_scorer
    by_kernel = KernelMetric(**common, kernel=kernel, sign=spec.sign, positive=positive)
    if spec.function in REGRESSION and rows.decode(rows.target[:1]).dtype.kind not in "biuf":
        raise ValueError(f"{name} needs a numeric target.")
    return by_kernel if isinstance(given, str) or _agree(by_kernel, by_scorer, rows) else by_scorer


def _agree(by_kernel: Metric, by_scorer: Metric, rows: Rows) -> bool:
    """Try both on made-up predictions: a user's function may only share a name with ours."""
    rng = np.random.default_rng(0)
    target: Array
    if rows.classes is None:
        target, responses = rng.uniform(1, 9, 60), {"predict": rng.uniform(1, 9, 60)}
    else:
        target = np.resize(np.flatnonzero(rows.class_counts()), 61 + len(rows.classes))
        margins = rng.normal(size=(len(target), len(rows.classes)))
        margins[np.arange(len(target)), target] += 1
        responses = {
            "predict": margins.argmax(axis=1),
            "predict_proba": softmax(margins, axis=1),
            "decision_function": np.diff(margins)[:, 0] if margins.shape[1] == 2 else margins,
        }
    metadata = {key: rng.uniform(1, 2, len(target)) for key in by_kernel.routes.values()}
    scored = Scored(Rows(None, None, target, rows.classes, metadata=metadata), responses)
    with warnings.catch_warnings(action="ignore"), suppress(Exception):
        ours, theirs = score_once([by_kernel, by_scorer], scored)
        return bool(np.isclose(ours, theirs, rtol=1e-9))
    return False


def try_out(metrics: list[Metric], scored: Scored) -> list[Metric]:
    """Call each kernel-less scorer once, to raise its errors early and learn its needs."""
    tried = [_try_out(m, scored) if isinstance(m, ScorerMetric) else m for m in metrics]
    names = [name for metric in tried for name in metric.names]
    if len(set(names)) < len(names):
        raise ValueError(f"scoring gives the same name to two metrics: {names}.")
    return tried


def _try_out(metric: ScorerMetric, scored: Scored) -> Metric:
    rows, model = scored.rows, scored.model
    try:
        if not metric.needs_model:
            return _with_invariance(metric, scored)
        value = metric.call(model, rows.X, scored)
    except TypeError as error:
        if "sample_weight" not in metric.routes or "sample_weight" not in str(error):
            raise
        warnings.warn(
            f"The scorer {metric.names[0]} takes no sample_weight, so its scores are unweighted.",
            BootstrapWarning,
            stacklevel=2,
        )
        routes = {param: key for param, key in metric.routes.items() if param != "sample_weight"}
        return _try_out(replace(metric, routes=routes), scored)
    if isinstance(value, Mapping):
        metric = replace(metric, names=tuple(value), returns_dict=True)
    elif np.ndim(value) or not np.issubdtype(np.asarray(value).dtype, np.number):
        raise ValueError(f"The scorer {metric.names[0]} must return a number; got {value!r}.")
    return _without_model(metric, scored, value) or metric


def _without_model(metric: ScorerMetric, scored: Scored, value: Any) -> Metric | None:
    """Free a callable from the model if it only predicts on the rows it is given.

    Its folds can then be pooled, and its predictions shared with other metrics.
    """
    responses = {}
    with warnings.catch_warnings(action="ignore"):
        for method in METHODS:
            with suppress(Exception):
                responses.update(respond(scored.model, scored.rows, [(method,)]))
        stand_in = StandIn(scored.rows, responses)
        with suppress(Exception):
            same = metric.call(stand_in, stand_in.X, scored) == value
            if same and stand_in.asked and stand_in.asked <= set(METHODS):
                wants = tuple((method,) for method in sorted(stand_in.asked))
                freed = replace(metric, wants=wants, needs_model=False)
                return _with_invariance(freed, scored._replace(responses=responses))
    return None


def _with_invariance(metric: ScorerMetric, scored: Scored) -> Metric:
    scores, margins = metric.score(scored), scored.responses.get("decision_function")
    if margins is None:
        return metric
    # Moving every margin past 0 shows up a scorer that applies a threshold.
    moved = scored.responses | {"decision_function": 2 * (margins - margins.min() + 1)}
    with warnings.catch_warnings(action="ignore"):
        return replace(metric, only_ranks=scores == metric.score(scored._replace(responses=moved)))
