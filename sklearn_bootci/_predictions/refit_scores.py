"""Score the folds and draws of a model that was refitted."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._data.responses import PredictedRows
from .._inference.distribution import Distributions
from .._inference.variance import finite_mean
from .._metrics.declaration import Metrics
from .._metrics.pairs import on_pairs
from .._metrics.weighted import names_of, score_once, weighted_score
from .._resampling.draws import Draws
from .._resampling.samplers import COUNTS_PER_BLOCK, Sampler
from .._typing import Array
from .gathering import gather
from .store import Fit, Predictions

# Draws in each of the two sets that rescore predictions, without a kernel and with one.
_SET_SIZES = {"repeat": (24, 64), "lone repeat": (72, 192), "refit": (3, 8)}
_MOST_ROWS = 0.75  # as many as a repeat still scores if a fifth of its folds fail


class RepeatScores(NamedTuple):
    """Each has one entry per name."""

    repeats: Array
    halves: Array
    folds: Array
    redrawn: list[Array]


def refit_distributions(store: Predictions) -> Distributions:
    """The estimate is the mean over repeats or, with held-out rows, the final model's score."""
    n_names, arrays = len(names_of(store.metrics)), dict[str, Any]()
    draws = np.array([fit.scores for fit in store.draws]).reshape(-1, n_names)
    if store.n_folds:
        score_new_repeats(store)
        pair_new_draws(store, finished=True)
        by_field = zip(RepeatScores._fields, zip(*store.repeat_scores, strict=True), strict=True)
        # Each holds, for every name, an array over the repeats.
        arrays = {k: list(map(np.array, zip(*own, strict=True))) for k, own in by_field}
        estimates = finite_mean(np.array(arrays["repeats"]), axis=1)
    else:
        estimates = score_once(store.metrics, store.final)
        if worked := next((fit.moves for fit in store.draws if fit.moves), ()):
            # A failed fit keeps its place, so that models stay paired.
            moves = [fit.moves or [own * np.nan for own in worked] for fit in store.draws]
            by_name = zip(estimates, zip(*moves, strict=True), strict=True)
            arrays["redrawn"] = [estimate + np.hstack(own)[None] for estimate, own in by_name]
    if "redrawn" in arrays:
        missing = np.full(n_names, np.nan)
        effects = [missing if fit.effects is None else fit.effects for fit in store.draws]
        arrays["refit_effects"] = list(np.array(effects).T.copy())
    for key in arrays.keys() - {"repeats", "folds"}:
        arrays[key] = [own if np.isfinite(own).any() else None for own in arrays[key]]
    return gather(store, store.centre(), estimates, draws, **arrays)


def score_new_repeats(store: Predictions) -> None:
    """Score each newly finished repeat, then drop its predictions if it is past the bound."""
    size, metrics = store.fits_per_repeat, store.metrics
    while size and len(store.folds) >= (len(store.repeat_scores) + 1) * size:
        repeat = len(store.repeat_scores)
        pooled, folds, halves = store.centre(repeat), store.repeat(repeat), store.halves(repeat)
        on_halves = np.full(len(names_of(metrics)), np.nan)
        if halves and not any(fit.error for fit in halves):
            on_halves = _pooled_score(metrics, store.pooled(halves), halves)
        kind = "repeat" if store.is_repeated else "lone repeat"
        draws = Draws(store.sampler, store.design.seed)
        sets = _redrawn(_as_a_whole(metrics, pooled), pooled, draws, repeat, kind)
        by_fold = np.array([fit.scores for fit in folds]).T
        scores = RepeatScores(_pooled_score(metrics, pooled, folds), on_halves, by_fold, sets)
        store.repeat_scores.append(scores)
        if repeat >= store.capacity()[0]:
            own = slice(repeat * size, (repeat + 1) * size)
            store.folds[own] = map(Fit.without_predictions, store.folds[own])


def _pooled_score(metrics: Metrics, pooled: PredictedRows, fits: list[Fit]) -> Array:
    """A metric that needs each fold's model cannot be pooled, and is a mean over folds."""
    can_pool = [metric.can_read(pooled.responses) for metric in metrics for _ in metric.names]
    by_fold = np.array([fit.scores for fit in fits])
    return np.where(can_pool, score_once(metrics, pooled), finite_mean(by_fold, axis=0))


def _as_a_whole(metrics: Metrics, pooled: PredictedRows) -> Metrics:
    """Leave NaN the metrics that score folds apart: a draw of one fold's few rows is too wild."""
    return [
        replace(m, needs_model=True) if m.is_within_fits(pooled.responses) else m for m in metrics
    ]


def _redrawn(
    metrics: Metrics, predicted: PredictedRows, draws: Draws, first: int, kind: str
) -> list[Array]:
    """Score predictions under two consecutive sets of draws: (2, draws in a set) for each name."""
    positions = slice(None) if kind == "refit" else predicted.rows.positions
    units = draws.units and draws.units.take(positions)

    def by_name(has_kernel: bool) -> dict[Hashable, Array]:
        if not (own := [metric for metric in metrics if bool(metric.kernel) == has_kernel]):
            return {}
        own = own if kind == "refit" else [on_pairs(metric, predicted) for metric in own]
        score, size = weighted_score(own, predicted, units), _SET_SIZES[kind][has_kernel]
        numbers = range(first * size, (first + 2) * size)
        scores = draws.map(score if units else lambda counts: score(counts[:, positions]), numbers)
        return dict(zip(names_of(own), scores.T.reshape(-1, 2, size), strict=True))

    found = by_name(True) | by_name(False)
    return [found[name] for name in names_of(metrics)]


def pair_new_draws(store: Predictions, finished: bool = False) -> None:
    """Subtract from each draw's scores those of the first repeat, on the same rows.

    That takes the luck of the rows out, and leaves what the refit changed. It is done a block
    at a time, after which a draw past the memory bound no longer needs its rows.
    """
    size, first = max(COUNTS_PER_BLOCK // len(store.rows), 16), store.n_paired
    if not store.n_folds or len(store.draws) - first < (1 if finished else size):
        return
    pooled = store.centre()
    score = weighted_score(_as_a_whole(store.metrics, pooled), pooled)
    # Splits that leave rows unscored cannot match a draw's rows, so their own score stands in.
    n_scored = len(np.unique(np.arange(len(store.rows))[pooled.rows.positions]))
    can_pair = n_scored > _MOST_ROWS * len(store.rows)
    for start in range(first, len(store.draws), size):
        fits = store.draws[start : start + size]
        counts = np.zeros((len(fits), len(store.rows)), dtype=np.int32)
        for own, fit in zip(counts, fits, strict=True):
            own[fit.indices if can_pair else slice(None)] = 1
        paired = zip(fits, score(counts[:, pooled.rows.positions]), strict=True)
        fits = [fit._replace(effects=fit.scores - scores) for fit, scores in paired]
        store.draws[start : start + size] = [
            f if f.responses else f.without_predictions() for f in fits
        ]
    store.n_paired = len(store.draws)


def scored(
    fit: Fit, metrics: Metrics, predicted: PredictedRows, number: int, draws: Draws | None
) -> Fit:
    """Score one fit. ``draws`` are of the held-out rows, if it predicted them all."""
    if draws is None or fit.counts is None:
        return fit._replace(scores=score_once(metrics, predicted, fit.counts), effects=None)
    counts = np.stack([fit.counts, np.ones_like(fit.counts)])
    scores, effects = score_once(metrics, predicted, counts)
    sets = _redrawn(metrics, predicted, draws, 2 * number, "refit")
    moves = [own - on_all for own, on_all in zip(sets, effects, strict=True)]
    return fit._replace(scores=scores, effects=effects, moves=moves)


def held_out_draws(sampler: Sampler, seed: int) -> Draws:
    return Draws(sampler, seed, largest_block=2 * max(_SET_SIZES["refit"]))


def with_metrics(store: Predictions, metrics: Metrics) -> Predictions:
    """Give the same predictions, scored by other metrics."""
    store = replace(store, metrics=metrics, repeat_scores=[], n_paired=0)
    shared = held_out_draws(store.sampler, store.design.seed) if store.scores_all_rows else None
    folds, draws = (
        [scored(fit, metrics, store.of_fit(fit), i, shared) for i, fit in enumerate(fits)]
        for fits in (store.folds, store.draws)
    )
    return replace(store, folds=folds, draws=draws)
