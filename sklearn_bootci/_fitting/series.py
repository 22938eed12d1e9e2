"""The fits that data in time order call for: a pilot for the block length, and backtests."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from .._data.responses import PredictedRows, Responses, respond
from .._metrics.declaration import Metrics
from .._metrics.parsing import resolve_metrics
from .._metrics.weighted import methods_of
from .._predictions.dependence import measure_dependence
from .._predictions.fixed_scores import open_fixed
from .._predictions.pooling import pool
from .._predictions.store import Fit, Predictions
from .._warnings import capturing
from .parallel import refit
from .plan import Plan


def fit_final_models(plan: Plan) -> list[Predictions]:
    """Fit every model on all training rows, and settle the length of any blocks."""
    stores = [plan.fit_in_full(model) for model in range(len(plan.learners))]
    if plan.mode == "backtest" or not plan.options.measures_blocks:
        return stores
    lengthen_blocks(plan, [store.model for store in stores])
    return [plan.reopen(i, store.model, store.responses) for i, store in enumerate(stores)]


def lengthen_blocks(plan: Plan, fitted: Sequence[Any]) -> None:
    """Measure the dependence in predictions for rows that the model has not seen."""
    rows = plan.data.scored
    for number, model in enumerate(fitted):
        # The run itself reports a model that fails or warns.
        with capturing(), suppress(Exception):
            metrics = _without_model(plan, number)
            if plan.mode == "out_of_bag":
                responses = _predict_other_half(plan, number, metrics)
            else:
                responses = respond(model, rows.copy(), methods_of(metrics))
            measure_dependence(plan.options, metrics, PredictedRows(rows, responses))
    plan.lay_out()


def _without_model(plan: Plan, model: int) -> Metrics:
    """A plain error stands in for a scorer that cannot score stored predictions."""
    metrics, rows = plan.metrics[model], replace(plan.data.scored, metadata={})
    if not any(metric.needs_model for metric in metrics):
        return metrics
    plain = "accuracy" if rows.has_labels else "neg_mean_absolute_error"
    has_error = rows.outputs.kind != "opaque"
    stand_in = resolve_metrics(plain, rows, None) if has_error else ()
    return [m for m in metrics if not m.needs_model] + [*stand_in]


def _predict_other_half(plan: Plan, model: int, metrics: Metrics) -> Responses:
    rows, learner = plan.data.train, plan.learners[model]
    is_late = rows.units >= np.median(np.unique(rows.units))
    halves, parts = (np.flatnonzero(~is_late), np.flatnonzero(is_late)), []
    for test, train in halves, halves[::-1]:
        fitted = learner.fit_on(rows, train, plan.options.seed % 2**30)
        parts.append(respond(fitted.model, rows.take(test, fitted.columns), methods_of(metrics)))
    order = np.argsort(np.concatenate(halves))
    return {method: values[order] for method, values in pool(parts).items()}


def run_backtest(plan: Plan, stores: Mapping[Any, Predictions]) -> dict[Any, Predictions]:
    """Fit each split, and give each model's forecasts as one set of fixed predictions."""
    for own, metrics in zip(plan.learners, plan.metrics, strict=True):
        if own.pairwise and any(metric.needs_model for metric in metrics):
            raise ValueError(
                "A backtest on a precomputed kernel needs scoring, such as 'accuracy'."
            )
    plan.skip_needless_checks()
    refit(plan, list(stores.values()), n_repeats=1, n_draws=0)
    # Models stay paired on the splits that all of them could fit.
    kept = [i for i in range(plan.n_folds) if not any(s.folds[i].error for s in stores.values())]
    positions = np.sort(np.concatenate([plan.given[i][1] for i in kept]))
    rows = plan.drawn_rows.take(positions)
    if rows.groups is None and not np.diff(positions).all():
        rows = replace(rows, groups=positions, group_name="rows forecast")  # drawn together
    models = {
        name: _forecasts(store, [store.folds[i] for i in kept]) for name, store in stores.items()
    }
    counts = {"n_fits": 1 + plan.n_folds, "n_backtest_splits": len(kept)}
    sampler = plan.options.sampler(rows)
    pooled = open_fixed(
        "backtest", rows, sampler, models, plan.options, given_splits=True, **counts
    )
    given = positions, plan.data.n_given
    return {
        k: replace(own, given=given, methods=stores[k].methods, model_text=stores[k].model_text)
        for k, own in pooled.items()
    }


def _forecasts(store: Predictions, fits: list[Fit]) -> tuple[Metrics, Responses, Any]:
    """A scorer that reads the model is called on each split's, with that split's part of a draw."""
    metrics = [replace(m, within_fits=m.within_fits or m.needs_model) for m in store.metrics]
    models = [fit.model for fit in fits] if any(m.needs_model for m in metrics) else None
    return metrics, store.pooled(fits).responses, models
