"""Score stores of predictions under draws, and gather a distribution per metric."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from .._data.responses import PredictedRows
from .._inference.distribution import Distributions, ScoreDistribution
from .._inference.variance import finite_mean
from .._metrics.declaration import Metrics
from .._metrics.info import describe
from .._metrics.weighted import in_subgroup, kernel_inputs, names_of, score_once, weighted_score
from .._options import progress
from .._resampling.draws import Draws
from .._resampling.samplers import Stream, generator
from .._threads import in_threads
from .._typing import Array
from .store import Fit, Predictions

# Draws in each of the two sets that rescore a repeat, with a kernel and without one.
_SET_SIZES = {True: 64, False: 24}


def gather(
    store: Predictions, centre: PredictedRows, estimates: Array, draws: Array, **arrays: Any
) -> Distributions:
    """``draws`` has the shape (draws, names), and each of ``arrays`` one entry per name."""
    n_fits, n_failed = len(store.folds + store.draws), sum(bool(f.error) for f in store.draws)
    design = store.design._replace(n_fits=store.design.n_fits + n_fits, n_failed_draws=n_failed)
    found: dict[Any, ScoreDistribution] = {}
    for metric in store.metrics:
        own = slice(len(found), len(found) + len(metric.names))
        predicted = store.final if metric.needs_model else centre
        infos = describe(metric, predicted, estimates[own], draws[:, own])
        for i, (name, info) in enumerate(zip(metric.names, infos, strict=True), own.start):
            fields = {key: by_name[i] for key, by_name in arrays.items()}
            fields |= {"info": info._replace(self_tuning=store.self_tuning), "design": design}
            found[name] = ScoreDistribution(float(estimates[i]), draws[:, i].copy(), **fields)
    return {name: distribution.checked_for_bound() for name, distribution in found.items()}


def score_new_repeats(store: Predictions) -> None:
    """Score each newly finished repeat, then drop its predictions if it is past the bound."""
    while store.n_folds and len(store.folds) >= (len(store.repeat_scores) + 1) * store.n_folds:
        repeat, metrics = len(store.repeat_scores), store.metrics
        pooled, folds = store.centre(repeat), np.array([f.scores for f in store.repeat(repeat)])
        # A metric that needs each fold's model cannot be pooled, and is a mean over folds.
        can_pool = [metric.can_read(pooled.responses) for metric in metrics for _ in metric.names]
        score = np.where(can_pool, score_once(metrics, pooled), finite_mean(folds, axis=0))
        sets = _redrawn(store, pooled, repeat, True) | _redrawn(store, pooled, repeat, False)
        store.repeat_scores.append((score, folds.T, [sets[name] for name in names_of(metrics)]))
        if repeat >= store.capacity()[0]:
            own = slice(repeat * store.n_folds, (repeat + 1) * store.n_folds)
            store.folds[own] = map(Fit.without_predictions, store.folds[own])


def _redrawn(store: Predictions, pooled: PredictedRows, repeat: int, kernels: bool) -> Any:
    """Score a repeat under its two sets of draws: (2, draws in a set) by name."""
    if not (metrics := [metric for metric in store.metrics if bool(metric.kernel) == kernels]):
        return {}
    score, size = weighted_score(metrics, pooled), _SET_SIZES[kernels]
    draws = Draws(store.sampler, store.design.seed)
    numbers = range(repeat * size, (repeat + 2) * size)
    scores = draws.map(lambda counts: score(counts[:, pooled.rows.positions]), numbers)
    return dict(zip(names_of(metrics), scores.T.reshape(-1, 2, size), strict=True))


def refit_distributions(store: Predictions) -> Distributions:
    """The estimate is the mean over repeats or, with held-out rows, the final model's score."""
    draws = np.array([fit.scores for fit in store.draws]).reshape(-1, len(names_of(store.metrics)))
    if not store.n_folds:
        return gather(store, store.final, score_once(store.metrics, store.final), draws)
    score_new_repeats(store)
    # Each holds, for every name, an array over the repeats.
    parts = (zip(*part, strict=True) for part in zip(*store.repeat_scores, strict=True))
    repeats, folds, sets = (list(map(np.array, part)) for part in parts)
    redrawn = [own if np.isfinite(own).any(axis=(1, 2)).sum() > 1 else None for own in sets]
    arrays = {"repeats": repeats, "folds": folds, "redrawn": redrawn}
    return gather(store, store.centre(), finite_mean(np.array(repeats), axis=1), draws, **arrays)


def with_metrics(store: Predictions, metrics: Metrics) -> Predictions:
    """Give the same predictions, scored by other metrics."""
    folds, draws = (
        [fit._replace(scores=score_once(metrics, store.of_fit(fit), fit.counts)) for fit in fits]
        for fits in (store.folds, store.draws)
    )
    return replace(store, metrics=metrics, folds=folds, draws=draws, repeat_scores=[])


class FixedScores:
    """Several models' predictions for the same rows, scored on shared draws.

    Rows that no metric of any model can tell apart are merged into cells first, and
    counts are drawn per cell. A million rows of F1 become four.
    """

    def __init__(self, stores: Sequence[Predictions], n_threads: int = 1, verbose: int = 0) -> None:
        self.stores, self.n_threads, self.verbose = stores, n_threads, verbose
        sampler, sizes, predicted = stores[0].sampler, None, [store.final for store in stores]
        self.cells = _joint_cells(stores) if sampler.draws_plain_rows else None
        if self.cells is not None:
            sizes = np.bincount(self.cells).astype(np.int32)
            examples = np.empty(len(sizes), dtype=np.int32)
            examples[self.cells] = np.arange(len(self.cells), dtype=np.int32)
            predicted = [own.take(examples) for own in predicted]
        self.draws = Draws(sampler, stores[0].design.seed, sizes)
        self.functions = list(map(weighted_score, [store.metrics for store in stores], predicted))
        self.estimates = self._score(self.draws.sizes[None])[0]
        self.scores = np.empty((0, len(self.estimates)))

    def _score(self, counts: Array) -> Array:
        return np.column_stack([function(counts) for function in self.functions])

    def distributions(self, n_draws: int) -> list[Distributions]:
        """Bring the draws up to ``n_draws``, and give each model's distributions."""
        more, distributions, first = range(len(self.scores), n_draws), [], 0
        with progress(self.verbose, len(more)) as advance:
            new = self.draws.map(self._score, more, self.n_threads, advance)
        self.scores = np.concatenate([self.scores, new])
        for store in self.stores:
            own = slice(first, first := first + len(names_of(store.metrics)))
            scores, jackknife = (self.estimates[own], self.scores[:, own]), self._jackknife.T[own]
            distributions.append(gather(store, store.final, *scores, jackknife=jackknife))
        return distributions

    @cached_property
    def _jackknife(self) -> Array:
        parts = self.draws.sampler.jackknife_parts(generator(self.draws.seed, Stream.JACKKNIFE))
        sizes, n_parts, step = self.draws.sizes, int(parts.max()) + 1, self.draws.block_size

        def score_parts(first: int) -> Array:
            last = min(first + step, n_parts)
            rows = np.flatnonzero((first <= parts) & (parts < last))
            cells = rows if self.cells is None else self.cells[rows]
            counts, part = np.tile(sizes, last - first), parts[rows].astype(np.intp) - first
            np.subtract.at(counts, part * len(sizes) + cells, np.int32(1))
            return self._score(counts.reshape(-1, len(sizes)))

        return np.concatenate(in_threads(score_parts, range(0, n_parts, step), self.n_threads))


def _joint_cells(stores: Sequence[Predictions]) -> Array | None:
    """Number the cells 0, 1, ..., keeping their order."""
    joint = None
    for final, metric in ((store.final, metric) for store in stores for metric in store.metrics):
        own, members = in_subgroup(metric, final)
        if metric.kernel is None or metric.routes:
            return None
        if (cells := metric.kernel.cells(*kernel_inputs(metric, own))) is None:
            return None
        if members is not None:  # the rows outside a subgroup are one cell
            cells = np.bincount(members, cells + 1, len(final.rows)).astype(np.intp)
        if joint is not None:
            cells = joint.astype(np.int64) * (int(cells.max()) + 1) + cells
        joint = _renumbered(cells)
    return joint


def _renumbered(codes: Array) -> Array:
    if codes.max() > 4 * len(codes):
        return np.unique(codes, return_inverse=True)[1]
    used = np.bincount(codes) > 0
    return codes if used.all() else (np.cumsum(used, dtype=np.int32) - 1)[codes]
