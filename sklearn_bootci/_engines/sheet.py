"""Gather one refitted model's scores, as they arrive, into evidence."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._arrays.kernels.base import Array, Bound
from .._arrays.record import Basis, Evidence
from .._arrays.samplers import Sampler
from .._arrays.variance import finite_mean
from .._boundary.margins import pool
from .._boundary.metrics import Metric, bind_all, score_once
from .._boundary.responses import Responses, Scored
from .._boundary.rows import Rows
from .redraws import Redraws

# Draws in each of the two sets that rescore a repeat. Calling a scorer costs far more.
_SET_SIZES = {"kernel": 64, "scorer": 24}


class Pass(NamedTuple):
    """One fit's responses to the rows that score it, each taken ``counts`` times."""

    indices: Array
    counts: Array | None
    responses: Responses


class Sheet:
    """``rows`` are all the rows that can be scored, and ``sampler`` redraws them."""

    def __init__(
        self, metrics: list[Metric], rows: Rows, sampler: Sampler, seed: int, self_tuning: bool
    ) -> None:
        self.metrics = metrics
        self.rows = rows
        self.sampler = sampler
        self.seed = seed
        self.self_tuning = self_tuning
        self.n_columns = sum(len(metric.names) for metric in metrics)
        self.draws: list[Array] = []
        self.folds: list[Array] = []
        self.centres: list[Array] = []
        self.reweighted: list[list[Array]] = []
        self.bases: list[Basis] = []

    def blank(self) -> Array:
        return np.full(self.n_columns, np.nan)

    def score(self, fit: Pass | None) -> Array:
        if fit is None:
            return self.blank()
        scored = Scored(self.rows.take(fit.indices), fit.responses)
        return score_once(self.metrics, scored, fit.counts)

    def add_full_fit(self, scored: Scored) -> None:
        self.centres.append(score_once(self.metrics, scored))
        self._describe(scored)

    def add_repeat(self, fits: Sequence[Pass | None], fold_scores: Array) -> None:
        """Pool the folds of one repeat of cross-validation; None is a failed fit."""
        scored, has_response = self.pooled(fits)
        if has_response.any():
            self._describe(scored)
        pooled = score_once(self.metrics, scored, has_response)
        by_fold = [not m.can_read(scored.responses) for m in self.metrics for _ in m.names]
        self.centres.append(np.where(by_fold, finite_mean(fold_scores, axis=0), pooled))
        self.reweighted.append(self._reweighted(scored, has_response, repeat=len(self.folds)))
        self.folds.append(fold_scores)

    def pooled(self, folds: Sequence[Pass | None]) -> tuple[Scored, Array]:
        """Give one response per row, and a 1 for each row whose fold did not fail."""
        fits = [fit for fit in folds if fit is not None]
        has_response = np.zeros(len(self.rows), dtype=np.int32)
        if not fits:
            return Scored(self.rows, {}), has_response
        indices = np.concatenate([fit.indices for fit in fits])
        has_response[indices] = 1
        # Rows of a failed fold borrow a response, and count for nothing.
        source = np.zeros(len(self.rows), dtype=np.intp)
        source[indices] = np.arange(len(indices))
        pooled = pool([fit.responses for fit in fits])
        responses = {method: values[source] for method, values in pooled.items()}
        return Scored(self.rows, responses), has_response

    def _reweighted(self, scored: Scored, has_response: Array, repeat: int) -> list[Array]:
        redraws = Redraws(self.sampler, self.seed)
        by_name: dict[str, Array] = {}
        for kind, size in _SET_SIZES.items():
            metrics = [m for m in self.metrics if m.has_kernel == (kind == "kernel")]
            if metrics:
                bound = _masked(bind_all(metrics, scored), has_response)
                scores = redraws.scores(bound, range(repeat * size, (repeat + 2) * size))
                by_name.update(zip(names_of(metrics), scores.T.reshape(-1, 2, size), strict=True))
        return [by_name[name] for name in names_of(self.metrics)]

    def _describe(self, scored: Scored) -> None:
        if not self.bases:
            self.bases = [
                basis._replace(self_tuning=self.self_tuning)
                for metric in self.metrics
                for basis in metric.bases(scored, self.sampler.units)
            ]

    def evidence(self) -> dict[str, Evidence]:
        draws, centres, folds = np.array(self.draws), np.array(self.centres), np.array(self.folds)
        columns = []
        for column, basis in enumerate(self.bases):
            estimate = float(finite_mean(centres[:, column]))
            evidence = Evidence(estimate, draws[:, column].copy(), basis)
            if self.folds:
                sets = np.array([repeat[column] for repeat in self.reweighted])
                pooled = np.isfinite(sets).any(axis=(1, 2)).sum() > 1
                evidence = replace(
                    evidence,
                    repeats=centres[:, column].copy(),
                    folds=folds[..., column].copy(),
                    reweighted=sets if pooled else None,
                )
            columns.append(evidence)
        return name_evidence(self.metrics, self.rows, columns)


def _masked(bound: Bound, mask: Array) -> Bound:
    return bound if mask.all() else lambda counts: bound(counts * mask)


def names_of(metrics: list[Metric]) -> list[str]:
    return [name for metric in metrics for name in metric.names]


def name_evidence(
    metrics: list[Metric], rows: Rows, columns: list[Evidence]
) -> dict[str, Evidence]:
    named = dict(zip(names_of(metrics), columns, strict=True))
    if rows.classes is not None:
        for metric in metrics:
            for name in () if metric.has_kernel else metric.names:
                named[name] = named[name].as_share_if_likely(metric.sign)
    return named
