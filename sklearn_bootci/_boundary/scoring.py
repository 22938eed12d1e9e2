"""Turn the ``scoring`` argument into metrics."""

import warnings
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import check_scoring, get_scorer
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline

from .._arrays.kernels.base import Array
from .._arrays.kernels.ranking import ClassAverage, RankingKernel
from .catalog import REGRESSION, find_kernel, read_spec
from .metrics import KernelMetric, Metric, ScorerMetric, score_once
from .responses import Scored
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
        if isinstance(scoring, str) or read_spec(scoring):
            return scoring
    score: Any = getattr(type(inner), "score", None)
    is_stock = getattr(score, "__module__", "").startswith("sklearn.")
    return (is_stock and _STOCK_SCORES.get(score.__qualname__)) or check_scoring(estimator)


def build_metrics(scoring: Any, rows: Rows, estimator: Any = None) -> list[Metric]:
    """Check ``scoring`` against the rows to be scored. No model is needed yet."""
    metrics = []
    for name, given in name_scorers(scoring, estimator).items():
        if not (isinstance(given, str) or callable(given)):
            raise ValueError(f"scoring must hold scorer names or callables; got {given!r}.")
        scorer = get_scorer(given) if isinstance(given, str) else check_scoring(scoring=given)
        # A name that stands for an estimator's own score takes that estimator's requests.
        requester = (
            _scoring_step(estimator) if scoring is None and isinstance(given, str) else scorer
        )
        routes = score_routes(requester, rows.metadata)
        metrics.append(_build(name, scorer, routes, rows, is_stock=isinstance(given, str)))
    return metrics


def _build(name: str, scorer: Any, routes: dict[str, str], rows: Rows, is_stock: bool) -> Metric:
    binary = rows.is_binary and rows.class_counts().all()
    common: dict[str, Any] = {"names": (name,), "routes": routes}
    called = partial(ScorerMetric, scorer=scorer, skips_one_class=bool(binary))
    spec = read_spec(scorer)
    if spec is None:
        return called(**common, wants=(), needs_X=True, needs_model=True)
    # scikit-learn's naming convention tells a loss that has not been negated.
    is_loss = spec.sign > 0 and spec.function.endswith(("_loss", "_error", "_deviance"))
    common |= {"wants": (spec.want,), "sign": spec.sign, "is_loss": is_loss}
    kernel, positive = find_kernel(spec, name, rows.classes, rows.target)
    if kernel is None or set(routes) - {"sample_weight"}:
        return called(**common)
    if spec.function in REGRESSION and rows.decode(rows.target[:1]).dtype.kind not in "biuf":
        raise ValueError(f"{name} needs a numeric target.")
    ranks = spec.want if isinstance(kernel, RankingKernel | ClassAverage) else ()
    by_kernel = KernelMetric(**common, kernel=kernel, positive=positive, ranks=ranks)
    return by_kernel if is_stock or _agree(by_kernel, called(**common), rows) else called(**common)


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
