"""Score fixed predictions under draws."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from .._data.responses import PredictedRows, Responses
from .._data.rows import Rows
from .._inference.distribution import Distributions, Mode
from .._metrics.declaration import Metrics, MetricSpec
from .._metrics.kernels.base import examples_of, renumber
from .._metrics.pairs import on_pairs
from .._metrics.weighted import in_subgroup, names_of, weighted_score
from .._options import Options, progress
from .._resampling.draws import Draws
from .._resampling.samplers import Sampler, Stream, generator
from .._threads import in_threads
from .._typing import Array
from .dependence import measure_dependence
from .gathering import gather
from .store import Predictions


def open_fixed(
    mode: Mode,
    rows: Rows,
    sampler: Sampler,
    models: Mapping[Any, tuple[Metrics, Responses, Any]],
    options: Options,
    **design_fields: Any,
) -> dict[Any, Predictions]:
    """Give a store for each model's responses to the rows, lengthening the sampler's blocks.

    Each of ``models`` is its metrics, its responses, and a backtest's fits if a scorer reads them.
    """
    if options.measures_blocks:
        for metrics, responses, fits in models.values():
            measure_dependence(options, metrics, PredictedRows(rows, responses, fits))
        sampler = options.sampler(rows)
    design = options.design(mode, sampler, rows, **design_fields)
    return {name: Predictions(rows, sampler, design, *own) for name, own in models.items()}


class FixedScores:
    """Several models' predictions for the same rows, scored on shared draws.

    Rows that no metric of any model can tell apart are merged into cells first, and
    counts are drawn per cell. A million rows of F1 become four.
    """

    def __init__(self, stores: Sequence[Predictions], n_threads: int = 1, verbose: int = 0) -> None:
        self.stores, self.n_threads, self.verbose = stores, n_threads, verbose
        sampler, sizes, predicted = stores[0].sampler, None, [store.final for store in stores]
        metrics = [[on_pairs(metric, store.final) for metric in store.metrics] for store in stores]
        self.cells = _joint_cells(metrics, predicted) if sampler.draws_plain_rows else None
        if self.cells is not None:
            sizes, examples = np.bincount(self.cells).astype(np.int32), examples_of(self.cells)
            predicted = [own.take(examples) for own in predicted]
        self.draws = Draws(sampler, stores[0].design.seed, sizes)
        self.functions = list(
            map(partial(weighted_score, units=self.draws.units), metrics, predicted)
        )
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
        parts = parts if self.draws.units is None else parts[examples_of(self.draws.units.codes)]

        def score_parts(first: int) -> Array:
            last = min(first + step, n_parts)
            rows = np.flatnonzero((first <= parts) & (parts < last))
            cells = rows if self.cells is None else self.cells[rows]
            counts, part = np.tile(sizes, last - first), parts[rows].astype(np.intp) - first
            np.subtract.at(counts, part * len(sizes) + cells, np.int32(1))
            return self._score(counts.reshape(-1, len(sizes)))

        return np.concatenate(in_threads(score_parts, range(0, n_parts, step), self.n_threads))


def _joint_cells(metrics: list[list[MetricSpec]], predicted: list[PredictedRows]) -> Array | None:
    """Number the cells 0, 1, ..., keeping their order."""
    joint = None
    for final, metric in ((p, m) for p, own in zip(predicted, metrics, strict=True) for m in own):
        own, members = in_subgroup(metric, final)
        if metric.kernel is None or metric.routes or metric.is_within_fits(final.responses):
            return None
        if (cells := metric.kernel.cells(*metric.kernel_inputs(own))) is None:
            return None
        if members is not None:  # the rows outside a subgroup are one cell
            cells = np.bincount(members, cells + 1, len(final.rows)).astype(np.intp)
        if joint is not None:
            cells = joint.astype(np.int64) * (int(cells.max()) + 1) + cells
        joint = renumber(cells)
    return joint
