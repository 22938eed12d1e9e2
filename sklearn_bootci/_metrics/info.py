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
from .kernels.confusion import PairKernel
from .kernels.thresholds import OutcomeRate
from .weighted import in_subgroup, score_once, weighted_score

# An extreme value is an edge if this many draws, and this share of them, take it.
_AT_EDGE = 3, 0.02
# Rows of this many classes are changed, each to this many other classes.
_CHANGED_CLASSES = 12, 5
_TRIES = 30


def describe(
    metric: MetricSpec, predicted: PredictedRows, estimates: Array, draws: Array, stratified: bool
) -> list[MetricInfo]:
    """Describe each name's score. ``draws`` has the shape (draws, names)."""
    predicted, bounds = in_subgroup(metric, predicted)[0], metric.bounds or Range()
    rows = predicted.rows
    everything, weights = np.ones(len(rows), dtype=bool), metric.weights(rows)
    n_rows, n_units = (effective_size(everything, weights, units) for units in (None, rows.groups))
    on_labels = rows.has_labels or isinstance(metric.kernel, PairKernel)
    on_labels &= set(metric.reads) == {("predict",)}
    on_labels |= isinstance(metric.kernel, OutcomeRate)
    info = MetricInfo(bounds, metric.greater_is_better, n_units, n_rows, n_units, 0.0, on_labels)
    info = info._replace(is_weighted=weights is not None, is_entry=metric.has_entries)
    info = info._replace(is_negated=metric.sign < 0, ideal=metric.ideal, credits_agreement=True)
    if not len(rows):  # a subgroup that the user's splits never score
        return [info] * len(metric.names)
    if stratified:
        info = info._replace(n_strata=max(int(np.count_nonzero(rows.class_counts())), 1))
    if metric.is_macro and len(rows.labels) > 2:
        by_class = rows.units_per_class()
        info = info._replace(lone_class_share=float(np.mean(by_class[by_class > 0] == 1)))
    metric = replace(metric, subgroup=None)
    infos = _from_kernel(metric, predicted, info)
    infos = infos or list(_measure(metric, predicted, estimates, draws, info))
    is_open = not (all(own.is_share for own in infos) or on_labels) and len(rows) > 1
    if not (is_open and (measures := surprises(metric, predicted))):
        return infos
    score = weighted_score([metric], predicted)
    moves = unseen_moves(score, measures, rows.groups).tolist()
    return [own._replace(unseen_move=move) for own, move in zip(infos, moves, strict=True)]


def _from_kernel(
    metric: MetricSpec, predicted: PredictedRows, info: MetricInfo
) -> list[MetricInfo]:
    """Give nothing if there is no kernel, or if it leaves this to be measured."""
    if (kernel := metric.kernel) is None:
        return []
    rows, inputs = predicted.rows, metric.kernel_inputs(predicted)
    by_row = partial(effective_size, weights=metric.weights(rows))
    by_unit = partial(by_row, units=rows.groups)
    if (counted := kernel.counted(*inputs, by_row)) is None:
        return []
    fields: dict[str, Any] = {
        "n_rows": counted * kernel.per_row(*inputs),
        "n_units": counted if rows.groups is None else kernel.counted(*inputs, by_unit),
        "error_cost": info.bounds.span if metric.is_share else kernel.error_cost(*inputs),
        "ceiling": kernel.ceiling(*inputs, metric.weights(rows)) if metric.sign > 0 else 1.0,
        "min_standard_error": kernel.min_standard_error(*inputs, by_unit),
    }
    by_name = np.empty((len(metric.names), len(fields)))
    for column, values in zip(by_name.T, fields.values(), strict=True):
        column[:] = values
    each: Any = (dict(zip(fields, own, strict=True)) for own in by_name.tolist())
    return [info._replace(**own) for own in each]


def _measure(
    metric: MetricSpec, predicted: PredictedRows, estimates: Array, draws: Array, info: MetricInfo
) -> Iterator[MetricInfo]:
    """A smooth function's draws show what errors cost it. A count's lack those not yet made."""
    n_rows, span = len(predicted.rows), info.bounds.span
    is_step = np.broadcast_to(info.reads_labels or _is_step(metric, predicted), len(estimates))
    moves = cache(lambda: n_rows * _one_row_moves(metric, predicted))
    is_constant = np.nanmax(np.abs(draws - estimates), axis=0, initial=0) <= 1e-12 * abs(estimates)
    score = partial(quiet_scores, metric, predicted)
    shares = cache(lambda: counted_shares(score, np.where(is_constant, estimates, np.nan), n_rows))
    for i, estimate in enumerate(estimates):
        low, high = (_from_edge(sign * estimate, sign * draws[:, i]) for sign in (1, -1))
        down, up = moves()[i].tolist() if is_step[i] or 0 in (low, high) else (0.0, 0.0)
        if np.isfinite(span) and (down or up):  # a share of m rows moves by span / m
            yield info.as_share(min(span / max(down, up), 1 if metric.is_share else np.inf))
        elif np.isfinite(span) and low == high == 0:
            yield info.as_share(float(shares()[i]))
        else:
            from_edges = low if low > 0 else 0.0, high if high > 0 else 0.0
            cost = max(down, up) if is_step[i] else 0.0
            yield info._replace(error_cost=cost, edge_costs=(down, up), from_edges=from_edges)


def counted_shares(score: Callable[[Array], Array], estimates: Array, n_rows: int) -> Array:
    """Find the share c of rows that each score counts, given that no draw changes it.

    A set of s rows gives that same score only if it holds a counted row, which has the
    probability 1 - (1 - c)^s. The least s at which five sets do is used. NaN skips a score.
    """
    order, shares = np.random.default_rng(0).permutation(n_rows), np.zeros(len(estimates))
    for size in (2**power for power in range(n_rows.bit_length())):
        if not (is_open := np.isfinite(estimates) & (shares == 0)).any():
            break
        sets = order[: min(n_rows // size, 512) * size].reshape(-1, size)
        same = np.zeros((len(sets), len(estimates)), dtype=bool)
        for number, own in enumerate(sets):
            with capturing(), suppress(Exception):
                same[number] = np.isclose(score(own), estimates)
        is_found = is_open & (same.sum(axis=0) >= 5)
        shares[is_found] = 1 - (1 - same.mean(axis=0)[is_found]) ** (1 / size)
    return shares


def quiet_scores(metric: MetricSpec, predicted: PredictedRows, some: Array | None = None) -> Array:
    """Score made-up rows, unweighted; NaN if the function cannot."""
    with capturing(), suppress(Exception):
        some = np.arange(len(predicted.rows)) if some is None else some
        own, made_up = replace(metric.unweighted(), totals=None), predicted.take(some)
        return score_once([own], made_up) if own.kernel else scores_of(own, made_up)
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
    if predicted.rows.outputs.kind != "single":  # such targets have no order
        return list(map(tuple, np.random.default_rng(0).integers(len(target), size=(_TRIES, 2))))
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
