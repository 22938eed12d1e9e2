"""Bootstrap the scores of predictions that stay fixed."""

from functools import cached_property

import numpy as np
from joblib import effective_n_jobs

from .._arrays.kernels.base import Array
from .._arrays.record import Basis, Evidence
from .._arrays.samplers import Sampler, Stream, generator
from .._boundary.metrics import Metric, bind_all
from .._boundary.responses import Scored
from .progress import Advance, ignore
from .redraws import Redraws, in_threads
from .sheet import name_evidence

Model = tuple[list[Metric], Scored]


class Rescoring:
    """Several models' predictions for the same rows, scored on shared draws.

    Rows that no metric of any model can tell apart are merged into cells first, and
    counts are drawn per cell. A million rows of F1 become four.
    """

    def __init__(
        self, models: list[Model], sampler: Sampler, seed: int, n_jobs: int | None = None
    ) -> None:
        self.models = models
        self.sampler = sampler
        self.seed = seed
        self.n_threads = effective_n_jobs(n_jobs)
        self.cells = _joint_cells(models) if sampler.draws_plain_rows else None
        sizes = None
        if self.cells is not None:
            sizes = np.bincount(self.cells).astype(np.int32)
            examples = np.empty(len(sizes), dtype=np.int32)
            examples[self.cells] = np.arange(len(self.cells), dtype=np.int32)
            models = [(metrics, scored.take(examples)) for metrics, scored in models]
        self.redraws = Redraws(sampler, seed, sizes)
        self.bounds = [bind_all(metrics, scored) for metrics, scored in models]
        self.estimates = self._score(self.redraws.sizes[None])[0]
        self.draws = np.empty((0, len(self.estimates)))

    def _score(self, counts: Array) -> Array:
        return np.column_stack([bound(counts) for bound in self.bounds])

    def extend(self, n_draws: int, advance: Advance = ignore) -> None:
        more = range(len(self.draws), n_draws)
        scores = self.redraws.scores(self._score, more, self.n_threads, advance)
        self.draws = np.concatenate([self.draws, scores])

    @cached_property
    def jackknife(self) -> Array:
        parts = self.sampler.jackknife_parts(generator(self.seed, Stream.JACKKNIFE))
        sizes, n_parts, step = self.redraws.sizes, int(parts.max()) + 1, self.redraws.block_size

        def score_parts(first: int) -> Array:
            last = min(first + step, n_parts)
            rows = np.flatnonzero((first <= parts) & (parts < last))
            cells = rows if self.cells is None else self.cells[rows]
            counts = np.tile(sizes, last - first)
            np.subtract.at(
                counts, (parts[rows].astype(np.intp) - first) * len(sizes) + cells, np.int32(1)
            )
            return self._score(counts.reshape(-1, len(sizes)))

        return np.concatenate(in_threads(score_parts, range(0, n_parts, step), self.n_threads))

    @cached_property
    def bases(self) -> list[list[Basis]]:
        return [
            [basis for metric in metrics for basis in metric.bases(scored, self.sampler.units)]
            for metrics, scored in self.models
        ]

    def evidence(self) -> list[dict[str, Evidence]]:
        columns = iter(zip(self.estimates, self.draws.T, self.jackknife.T, strict=True))
        return [
            name_evidence(
                metrics,
                scored.rows,
                [
                    Evidence(float(estimate), draws.copy(), basis, jackknife=jackknife.copy())
                    for basis, (estimate, draws, jackknife) in zip(bases, columns, strict=False)
                ],
            )
            for (metrics, scored), bases in zip(self.models, self.bases, strict=True)
        ]


def _joint_cells(models: list[Model]) -> Array | None:
    """Number the cells 0, 1, ..., keeping their order."""
    joint = None
    for metrics, scored in models:
        for metric in metrics:
            cells = metric.cells(scored)
            if cells is None:
                return None
            if joint is not None:
                cells = joint.astype(np.int64) * (int(cells.max()) + 1) + cells
            joint = _renumbered(cells)
    return joint


def _renumbered(codes: Array) -> Array:
    if codes.max() > 4 * len(codes):
        return np.unique(codes, return_inverse=True)[1]
    used = np.bincount(codes) > 0
    return codes if used.all() else (np.cumsum(used, dtype=np.int32) - 1)[codes]
