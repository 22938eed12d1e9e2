"""The one routine that scores predictions under draws: counts of rows in, scores out."""

from collections.abc import Hashable
from functools import partial

import numpy as np

from .._data.responses import PredictedRows, ResponseMethods
from .._typing import Array
from .called import call_on_draws
from .declaration import Metrics, MetricSpec
from .kernels.base import WeightedScore
from .kernels.means import RegressionError, VarianceExplained


def weighted_score(metrics: Metrics, predicted: PredictedRows) -> WeightedScore:
    """Map counts of shape (draws, rows) to scores of shape (draws, names).

    A metric is NaN where it is undefined, or where the responses cannot serve it.
    """

    def bind(metric: MetricSpec) -> WeightedScore:
        own, members = in_subgroup(metric, predicted)
        if not len(own.rows) or (own.model is None and not metric.can_read(own.responses)):
            return lambda counts: np.full((len(counts), len(metric.names)), np.nan)
        score: WeightedScore = partial(call_on_draws, metric, own)
        if metric.kernel is not None:
            kernel, w = metric.kernel.bind(*kernel_inputs(metric, own)), metric.weights(own.rows)
            score = lambda counts: metric.sign * kernel(counts if w is None else counts * w)  # noqa: E731
        return score if members is None else lambda counts: score(counts.take(members, axis=1))

    scores = list(map(bind, metrics))
    return lambda counts: np.column_stack([score(counts) for score in scores])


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


def kernel_inputs(metric: MetricSpec, predicted: PredictedRows) -> tuple[Array, Array]:
    rows, response = predicted.rows, metric.response(predicted)[1]
    if rows.classes is not None and isinstance(metric.kernel, RegressionError | VarianceExplained):
        return rows.decode(rows.target).astype(float), rows.decode(response).astype(float)
    return rows.target, response


def names_of(metrics: Metrics) -> list[Hashable]:
    return [name for metric in metrics for name in metric.names]


def methods_of(metrics: Metrics) -> list[ResponseMethods]:
    return [methods for metric in metrics for methods in metric.reads]
