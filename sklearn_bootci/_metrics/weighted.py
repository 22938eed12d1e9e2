"""The one routine that scores predictions under draws: counts of rows in, scores out."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial

import numpy as np

from .._data.responses import FIT, PredictedRows, ResponseMethods
from .._resampling.draws import Units
from .._typing import Array
from .called import call_on_draws
from .declaration import Metrics, MetricSpec
from .kernels.base import Sums, WeightedScore, examples_of, in_steps, indicators, ratio, renumber


def weighted_score(
    metrics: Metrics, predicted: PredictedRows, units: Units | None = None
) -> WeightedScore:
    """Map counts of shape (draws, rows), or (draws, units), to scores of shape (draws, names).

    A metric is NaN where it is undefined, or where the responses cannot serve it.
    """
    scores = [_bind(metric, predicted, units) for metric in metrics]
    return lambda counts: np.column_stack([score(counts) for score in scores])


def _bind(metric: MetricSpec, predicted: PredictedRows, units: Units | None) -> WeightedScore:
    own, columns = in_subgroup(metric, predicted)
    if not len(own.rows) or (own.model is None and not metric.can_read(own.responses)):
        return lambda counts: np.full((len(counts), len(metric.names)), np.nan)
    if metric.is_within_fits(own.responses):
        return _within_fits(metric, predicted, units)
    if metric.totals is not None:
        return _scaled_to_all_rows(metric, predicted, units)
    if units is not None:
        columns = units.codes if columns is None else units.codes[columns]
    if metric.kernel is None:
        return _on_columns(partial(call_on_draws, metric, own), columns)
    (y, response), w = metric.kernel_inputs(own), metric.weights(own.rows)
    # A ranking has too many cells for their sums by unit to save anything.
    cells = None if units is None or metric.ranks else metric.kernel.cells(y, response)
    if cells is None:
        kernel = metric.kernel.bind(y, response)
    else:
        examples = examples_of(cells := renumber(cells))
        of_cells = metric.kernel.bind(y[examples], response[examples])
        kernel = Sums(indicators(cells, len(examples)).T, lambda sums, _: of_cells(sums.T))
    if units is not None and columns is not None and isinstance(kernel, Sums):
        kernel, columns, w = kernel.by_unit(indicators(columns, units.n, w)), None, None
    return _on_columns(lambda c: metric.sign * kernel(c if w is None else c * w), columns)


def _on_columns(score: WeightedScore, columns: Array | None) -> WeightedScore:
    """Hand ``score`` each row's own column of the counts, a few draws at a time."""
    if columns is None:
        return score
    return in_steps(lambda counts: score(counts.take(columns, axis=1)), len(columns))


def _within_fits(metric: MetricSpec, pooled: PredictedRows, units: Units | None) -> WeightedScore:
    """Average over the folds, whose models need not number clusters or scale risks alike."""
    fits, metric, parts = pooled.responses[FIT], replace(metric, within_fits=False), []
    units = units or Units(np.arange(len(fits)), len(fits))
    for fit in np.unique(fits):
        own, model = np.flatnonzero(fits == fit), pooled.model[fit] if metric.needs_model else None
        score = _bind(metric, pooled.take(own)._replace(model=model), units.take(own))
        parts.append((score, units.codes[own]))

    def mean(counts: Array) -> Array:
        # Folds count alike, but one that a draw holds little of must not add its full noise.
        scores = np.array([np.c_[score(counts)] for score, _ in parts])
        shares = np.array([counts[:, columns].mean(axis=1) for _, columns in parts])
        weights = shares[..., None] * np.isfinite(scores)
        return ratio(np.nansum(scores * weights, axis=0), weights.sum(axis=0))

    return mean


def _scaled_to_all_rows(
    metric: MetricSpec, predicted: PredictedRows, units: Units | None
) -> WeightedScore:
    """A total over a fold, or over the rows that a draw leaves out, stands for one over all."""
    assert metric.totals is not None
    (is_total, n_rows), score = metric.totals, _bind(replace(metric, totals=None), predicted, units)
    sizes = (
        np.ones(len(predicted.rows)) if units is None else np.bincount(units.codes, None, units.n)
    )

    def scaled(counts: Array) -> Array:
        factors = ratio(np.array(n_rows), counts @ sizes)[:, None]
        return np.c_[score(counts)] * np.where(is_total, factors, 1)

    return scaled


def score_once(metrics: Metrics, predicted: PredictedRows, counts: Array | None = None) -> Array:
    """Score the rows as they are, or under counts of shape (rows,) or (draws, rows)."""
    counts = np.ones(len(predicted.rows), dtype=np.int32) if counts is None else counts
    scores = weighted_score(metrics, predicted)(np.atleast_2d(counts))
    return scores if counts.ndim == 2 else scores[0]


def in_subgroup(metric: MetricSpec, predicted: PredictedRows) -> tuple[PredictedRows, Array | None]:
    """Give the rows that the metric scores, and their positions if they are not all."""
    if metric.subgroup is None:
        return predicted, None
    members = np.flatnonzero(metric.subgroup[predicted.rows.positions])
    return predicted.take(members), members


def names_of(metrics: Metrics) -> list[Hashable]:
    return [name for metric in metrics for name in metric.names]


def methods_of(metrics: Metrics) -> list[ResponseMethods]:
    return [methods for metric in metrics for methods in metric.reads]
