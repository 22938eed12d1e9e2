"""What a score rests on, and how far an unseen error would move it: known, or measured."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np

from .._data.responses import PredictedRows
from .._inference.distribution import MetricInfo, Range
from .._resampling.samplers import effective_size
from .._typing import Array
from .._warnings import capturing
from .called import scores_of
from .declaration import MetricSpec
from .extremes import surprises, unseen_moves
from .weighted import in_subgroup, kernel_inputs, weighted_score

# An extreme value is an edge if this many draws, and this share of them, take it.
_AT_EDGE = 3, 0.02
# Rows of this many classes are changed, each to this many other classes.
_CHANGED_CLASSES = 12, 5


def describe(
    metric: MetricSpec, predicted: PredictedRows, estimates: Array, draws: Array, stratified: bool
) -> list[MetricInfo]:
    """Describe each name's score. ``draws`` has the shape (draws, names)."""
    predicted, bounds = in_subgroup(metric, predicted)[0], metric.bounds or Range()
    rows, kernel = predicted.rows, metric.kernel
    everything, weights = np.ones(len(rows), dtype=bool), metric.weights(rows)
    n_rows, n_units = (effective_size(everything, weights, units) for units in (None, rows.groups))
    on_labels = rows.classes is not None and set(metric.reads) == {("predict",)}
    info = MetricInfo(bounds, metric.greater_is_better, n_units, n_rows, n_units, 0.0, on_labels)
    info = info._replace(is_weighted=weights is not None)
    if not len(rows):  # a subgroup that the user's splits never score
        return [info] * len(metric.names)
    if stratified:
        info = info._replace(n_strata=max(int(np.count_nonzero(rows.class_counts())), 1))
    if metric.is_macro and len(rows.labels) > 2:
        by_class = rows.units_per_class()
        info = info._replace(lone_class_share=float(np.mean(by_class[by_class > 0] == 1)))
    if kernel is None:
        infos = list(_measure(metric, predicted, estimates, draws, info))
    else:
        infos = _from_kernel(metric, predicted, info)
    is_open = not (all(own.is_share for own in infos) or on_labels) and len(rows) > 1
    if not (is_open and (measures := surprises(metric, predicted))):
        return infos
    score = weighted_score([replace(metric, subgroup=None)], predicted)
    moves = unseen_moves(score, measures, rows.groups).tolist()
    return [own._replace(unseen_move=move) for own, move in zip(infos, moves, strict=True)]


def _from_kernel(
    metric: MetricSpec, predicted: PredictedRows, info: MetricInfo
) -> list[MetricInfo]:
    rows, kernel, inputs = predicted.rows, metric.kernel, kernel_inputs(metric, predicted)
    assert kernel is not None
    by_row = partial(effective_size, weights=metric.weights(rows))
    by_unit = partial(by_row, units=rows.groups)
    cost = info.bounds.span if metric.is_share else kernel.error_cost(*inputs)
    floor = kernel.min_standard_error(*inputs, by_unit)
    counted = np.atleast_1d(kernel.counted(*inputs, by_row))
    units = counted if rows.groups is None else np.atleast_1d(kernel.counted(*inputs, by_unit))
    info = info._replace(error_cost=cost, min_standard_error=floor)
    return [info._replace(n_rows=n, n_units=m) for n, m in np.c_[counted, units].tolist()]


def _measure(
    metric: MetricSpec, predicted: PredictedRows, estimates: Array, draws: Array, info: MetricInfo
) -> Iterator[MetricInfo]:
    """A smooth function's draws show what errors cost it. A count's lack those not yet made."""
    n_rows, span = len(predicted.rows), info.bounds.span
    is_step = np.broadcast_to(info.reads_labels or _is_step(metric, predicted), len(estimates))
    moves = cache(lambda: n_rows * _one_row_moves(metric, predicted))
    for i, estimate in enumerate(estimates):
        low, high = (_from_edge(sign * estimate, sign * draws[:, i]) for sign in (1, -1))
        down, up = moves()[i].tolist() if is_step[i] or 0 in (low, high) else (0.0, 0.0)
        if np.isfinite(span) and (down or up):  # a share of m rows moves by span / m
            yield info.as_share(min(span / max(down, up), 1 if metric.is_share else np.inf))
        elif np.isfinite(span) and low == high == 0:
            score = partial(quiet_scores, metric, predicted)
            yield info.as_share(counted_share(score, estimate, n_rows, i))
        else:
            from_edges = low if low > 0 else 0.0, high if high > 0 else 0.0
            cost = max(down, up) if is_step[i] else 0.0
            yield info._replace(error_cost=cost, edge_costs=(down, up), from_edges=from_edges)


def counted_share(score: Callable[[Array], Array], estimate: float, n_rows: int, i: int) -> float:
    """Find the share c of rows that score ``i`` counts, given that no draw changes it.

    A set of s rows gives that same score only if it holds a counted row, which has the
    probability 1 - (1 - c)^s. The least s at which five sets do is used.
    """
    order = np.random.default_rng(0).permutation(n_rows)
    for size in (2**power for power in range(n_rows.bit_length())):
        sets = order[: min(n_rows // size, 512) * size].reshape(-1, size)
        same = np.zeros(len(sets), dtype=bool)
        for number, own in enumerate(sets):
            with capturing(), suppress(Exception):
                same[number] = np.isclose(score(own)[i], estimate)
        if same.sum() >= 5:
            return 1 - (1 - same.mean()) ** (1 / size)
    return 0.0


def quiet_scores(metric: MetricSpec, predicted: PredictedRows, some: Array | None = None) -> Array:
    """Score made-up rows, unweighted; NaN if the function cannot."""
    with capturing(), suppress(Exception):
        some = np.arange(len(predicted.rows)) if some is None else some
        return scores_of(metric.unweighted(), predicted.take(some))
    return np.full(len(metric.names), np.nan)


def _from_edge(estimate: float, draws: Array) -> float:
    """Give the estimate's distance above the least draw, if they pile up there; else NaN."""
    least = np.nanmin(draws, initial=np.inf)
    n_tied = np.isclose(draws, least, rtol=1e-12, atol=0).sum()
    if n_tied < min(max(_AT_EDGE[0], _AT_EDGE[1] * len(draws)), len(draws)):
        return np.nan
    return 0.0 if np.isclose(estimate, least, rtol=1e-12, atol=0) else estimate - least


def _is_step(metric: MetricSpec, predicted: PredictedRows) -> Any:
    """Say whether a score ignores a tiny nudge of the responses, as a count or a rank does."""

    def nudged(by: float) -> Any:
        floats = {k: v.astype(float) for k, v in predicted.responses.items() if v.dtype.kind == "f"}
        moved = {k: v + by * v.std() * np.cos(v / (v.std() or 1)) ** 2 for k, v in floats.items()}
        return quiet_scores(metric, predicted._replace(responses=predicted.responses | moved))

    with np.errstate(all="ignore"):
        same = np.isclose([nudged(-1e-6), nudged(1e-6)], nudged(0), rtol=1e-13, atol=0)
    return same.any(axis=0) & (not metric.needs_model)


def _one_row_moves(metric: MetricSpec, predicted: PredictedRows) -> Array:
    """Give each score's largest fall and rise, of shape (names, 2), when one target changes."""
    rows, changes = predicted.rows, [(0, 0), *_changes(predicted)]
    scores, everything = np.empty((len(changes), len(metric.names))), np.arange(len(rows))
    for number, (row, donor) in enumerate(changes):
        changed = rows.with_targets_of(np.where(everything == row, donor, everything))
        scores[number] = quiet_scores(metric, predicted._replace(rows=changed))
    moves = np.where(np.abs(scores - scores[0]) > 1e-12 * np.abs(scores[0]), scores - scores[0], 0)
    return np.column_stack([0 - moves.min(axis=0), moves.max(axis=0)])


def _changes(predicted: PredictedRows) -> list[tuple[int, int]]:
    """Pair rows of low, middle and high response with rows whose targets are far from theirs."""
    target, counts = predicted.rows.target, predicted.rows.class_counts()
    response = next(iter(predicted.responses.values()), target).reshape(len(target), -1)[:, -1]
    order = np.argsort(response)
    if predicted.rows.classes is None:
        spaced = order[np.linspace(0, len(order) - 1, 4).astype(int)]
        return list(product(spaced, [int(target.argmin()), int(target.argmax())]))
    rarest = [label for label in np.argsort(counts) if counts[label]][: _CHANGED_CLASSES[0]]
    members, changes = [order[target[order] == label] for label in rarest], list[Any]()
    for number, own in enumerate(members):
        donors = [other[0] for other in members[number + 1 :] + members[:number]]
        changes += product({own[0], own[len(own) // 2], own[-1]}, donors[: _CHANGED_CLASSES[1]])
    return changes
