"""Other metrics on a run's kept predictions, and those predictions as the user knows them."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from .._data.labels import encode, is_continuous
from .._data.responses import METHODS, ResponseMethods
from .._inference.distribution import Distributions, Range
from .._metrics.declaration import Metrics, MetricSpec
from .._metrics.kernels.base import Kernel
from .._metrics.known import SCORES
from .._metrics.parsing import resolve_metrics
from .._metrics.trial import try_metrics, with_totals
from .fixed_scores import FixedScores
from .refit_scores import refit_distributions, with_metrics
from .store import Predictions


def rescored(
    store: Predictions, metrics: Metrics, n_draws: int
) -> tuple[Predictions, Distributions]:
    """``n_draws`` is for fixed predictions. Refits keep the draws that they have."""
    store = with_metrics(store, metrics)
    found = (
        refit_distributions(store)
        if store.draws
        else FixedScores([store]).distributions(n_draws)[0]
    )
    return store, found


def of_kernel(
    store: Predictions,
    names: Iterable[Hashable],
    kernel: Kernel,
    reads: ResponseMethods,
    bounds: Range,
) -> MetricSpec:
    """Make a metric that has no function, and is weighted as the run's first is."""
    routes = {k: v for k, v in store.metrics[0].routes.items() if k == "sample_weight"}
    metric = MetricSpec(tuple(names), None, (reads,), bounds, routes=routes, kernel=kernel)
    return replace(metric, is_share=bounds.span < np.inf, ranks=reads == SCORES)


def read_scoring(store: Predictions, scoring: Any) -> tuple[Predictions, Metrics]:
    """Read ``scoring``, and the predictions for it, as the run would have."""
    if scoring is None:
        raise ValueError("Without a model there is no default metric. Pass scoring.")
    if store.saved is not None:
        if any(own.known and own.known.target == "classes" for own in store.saved.declare(scoring)):
            store = with_classes(store)
        return store, store.saved.read_scoring(scoring, store.final)
    metrics = resolve_metrics(scoring, store.rows, None)
    for metric in metrics:
        _check_kept(metric, store)
    centre = replace(store, metrics=metrics).centre()
    metrics = try_metrics(metrics, centre)
    if store.design.mode != "out_of_bag":
        return store, metrics
    return store, [with_totals(metric, centre, len(store.rows)) for metric in metrics]


def with_classes(store: Predictions) -> Predictions:
    """Saved whole numbers were taken for counts if they were many, and no metric needed labels."""
    rows, predicted = store.rows, store.responses.get("predict")
    if store.saved is None or rows.outputs.kind != "single" or rows.labels or predicted is None:
        return store
    if is_continuous(classes := np.union1d(rows.target, predicted)):
        return store
    rows = replace(rows, classes=classes.astype(int), target=encode(rows.target, classes))
    saved, responses = (
        store.saved._replace(labels=rows.labels),
        {"predict": encode(predicted, classes)},
    )
    return replace(store, rows=rows, responses=responses, saved=saved)


def _check_kept(metric: MetricSpec, store: Predictions) -> None:
    name, kept = metric.names[0], _kept_methods(store)
    if metric.needs_X:
        raise ValueError(
            f"{name} is a callable of (estimator, X, y), and neither the models nor X were kept. "
            "Use a scorer name, make_scorer or Metric, or run again with it in scoring."
        )
    for methods in metric.reads:
        if (method := next((own for own in methods if own in store.methods), None)) is None:
            raise ValueError(f"{name} needs {' or '.join(methods)}, which the model lacks.")
        if method not in kept:
            other = next((own for own in methods if own in kept), None)
            instead = f", or pass a Metric with response_method={other!r}" if other else ""
            raise ValueError(
                f"{name} reads {method}, which was not kept: a run keeps only what its metrics "
                f"read ({', '.join(kept) or 'nothing'}). Run again with a metric in scoring that "
                f"reads {method}{instead}."
            )


def _kept_methods(store: Predictions) -> list[str]:
    return [method for method in METHODS if method in store.responded]


def as_given(store: Predictions) -> dict[str, Any]:
    """Give each kept response as a model would, with the rows' positions if they are not all."""
    rows, responses, _ = store.centre()
    found: dict[str, Any] = {method: responses[method].copy() for method in _kept_methods(store)}
    if not found:
        raise ValueError(
            "No predictions were kept, since the scorer reads the model itself. Add a scorer "
            "name, make_scorer or Metric to scoring."
        )
    if "predict" in found:
        found["predict"] = rows.decode_predicted(found["predict"])
    if rows.is_binary and (risks := found.get("predict_proba")) is not None and risks.ndim == 1:
        found["predict_proba"] = np.column_stack([1 - risks, risks])
    if store.saved is not None:
        found = store.saved.in_own_labels(found)
    positions, n_given = store.given or (np.arange(len(store.rows)), len(store.rows))
    if not np.array_equal(positions := positions[rows.positions], np.arange(n_given)):
        found["indices"] = positions.copy()
    return found
