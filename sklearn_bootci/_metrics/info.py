"""What a score rests on, and how it could differ at an edge: from its kernel, or measured."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial

import numpy as np

from .._data.responses import PredictedRows
from .._inference.distribution import MetricInfo, Range
from .._resampling.samplers import effective_size
from .._typing import Array
from .._warnings import capturing
from .called import scores_of
from .declaration import MetricSpec
from .weighted import in_subgroup, kernel_inputs

# An extreme value is an edge if this many draws, and this share of them, take it.
_AT_EDGE = 3, 0.02
_MOST_CHANGED_CLASSES = 12


def describe(
    metric: MetricSpec, predicted: PredictedRows, estimates: Array, draws: Array
) -> Iterator[MetricInfo]:
    """Describe each name's score. ``draws`` has the shape (draws, names)."""
    predicted, bounds = in_subgroup(metric, predicted)[0], metric.bounds or Range()
    rows, span = predicted.rows, bounds.span if np.isfinite(bounds.span) else 0.0
    by_row = partial(effective_size, weights=metric.weights(rows))
    by_unit = partial(by_row, units=rows.groups)
    n_rows, n_units = (size(np.ones(len(rows), dtype=bool)) for size in (by_row, by_unit))
    on_labels = rows.classes is not None and set(metric.reads) == {("predict",)}
    info = MetricInfo(bounds, metric.greater_is_better, n_units, n_rows, n_units, span, on_labels)
    if (kernel := metric.kernel) is not None:
        inputs = kernel_inputs(metric, predicted)
        cost, floor = (
            span or kernel.error_cost(*inputs),
            kernel.min_standard_error(*inputs, by_unit),
        )
        counted = np.atleast_1d(kernel.counted(*inputs, by_row))
        units = counted if rows.groups is None else np.atleast_1d(kernel.counted(*inputs, by_unit))
        for n, m in zip(counted.tolist(), units.tolist(), strict=True):
            yield info._replace(n_rows=n, n_units=m, error_cost=cost, min_standard_error=floor)
        return
    moves = cache(lambda: (len(rows) * _one_row_moves(metric, predicted)).tolist())
    for name, estimate in enumerate(estimates):
        low, high = (_from_edge(sign * estimate, sign * draws[:, name]) for sign in (1, -1))
        down, up = moves()[name] if span or on_labels or 0 in (low, high) else (0.0, 0.0)
        if span:  # a share of m rows moves by span / m; unmeasured, assume the rarest class
            rarest = min(filter(None, rows.class_counts()), default=len(rows)) / len(rows)
            share = min(span / max(down, up), 1) if down or up else rarest
            yield info._replace(n_rows=max(share * n_rows, 1), n_units=max(share * n_units, 1))
        else:
            yield info._replace(
                error_cost=max(down, up) if on_labels else 0.0,
                edge_costs=(down, up) if 0 in (low, high) else (0.0, 0.0),
                from_edges=(low if low > 0 else 0.0, high if high > 0 else 0.0),
            )


def _from_edge(estimate: float, draws: Array) -> float:
    """Give the estimate's distance above the least draw, if they pile up there; else NaN."""
    least = np.nanmin(draws, initial=np.inf)
    n_tied = np.isclose(draws, least, rtol=1e-12, atol=0).sum()
    if n_tied < min(max(_AT_EDGE[0], _AT_EDGE[1] * len(draws)), len(draws)):
        return np.nan
    return 0.0 if np.isclose(estimate, least, rtol=1e-12, atol=0) else estimate - least


def _one_row_moves(metric: MetricSpec, predicted: PredictedRows) -> Array:
    """Give each score's largest fall and rise, of shape (names, 2), when one target changes."""
    metric, everything, scores = metric.unweighted(), np.arange(len(predicted.rows)), []
    for row, donor in [(0, 0), *_changes(predicted)]:
        changed = predicted.rows.with_targets_of(np.where(everything == row, donor, everything))
        scores.append(np.full(len(metric.names), np.nan))
        with capturing(), suppress(Exception):
            scores[-1] = scores_of(metric, predicted._replace(rows=changed).take(everything))
    moves = np.where(np.abs(scores - scores[0]) > 1e-12 * np.abs(scores[0]), scores - scores[0], 0)
    return np.column_stack([0 - moves.min(axis=0), moves.max(axis=0)])


def _changes(predicted: PredictedRows) -> list[tuple[int, int]]:
    """Pair rows of low, middle and high response with a row whose target is far from theirs."""
    target, counts = predicted.rows.target, predicted.rows.class_counts()
    response = next(iter(predicted.responses.values()), target).reshape(len(target), -1)[:, -1]
    order = np.argsort(response)
    if predicted.rows.classes is None:
        return [(order[0], int(target.argmax())), (order[-1], int(target.argmin()))]
    rarest = [label for label in np.argsort(counts) if counts[label]][:_MOST_CHANGED_CLASSES]
    members = [order[target[order] == label] for label in rarest]
    rows = [{own[0], own[len(own) // 2], own[-1]} for own in members]
    return [(row, members[number - 1][0]) for number, own in enumerate(rows) for row in own]
