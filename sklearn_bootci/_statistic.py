"""An interval for any statistic of arrays or frames."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from sklearn.utils import indexable

from ._data.columns import as_array, codes_of, n_rows_of
from ._data.rows import Rows
from ._data.time_order import PERIODS, index_dates, read_groups
from ._fitting.statistic import Statistic
from ._inference.diagnostics import check_estimate
from ._inference.distribution import MetricInfo, Range, ScoreDistribution
from ._inference.monte_carlo import Budget
from ._inference.variance import finite_variance
from ._metrics.declaration import Metric
from ._metrics.extremes import outlyingness, unseen_moves
from ._metrics.info import counted_shares
from ._options import Options, progress
from ._procedure import Results, infer
from ._resampling.samplers import Sampler, Stream, effective_size, generator, repeated
from ._resampling.schemes import Bootstrap, StratifiedBootstrap
from ._results import BootstrapResult
from ._typing import Array, Data, RandomState, T
from ._warnings import relaying

# Making a generator takes longer than a small statistic does.
_DRAWS_PER_GENERATOR = 10
# Strata with fewer units than this are also drawn on their own, this many times.
_SMALL_STRATUM, _SMALL_STRATA_DRAWS = 10, 200


@relaying()
def bootstrap_statistic(
    data: Data,
    statistic: Callable[..., T],
    *,
    groups: Data | None = None,
    bounds: tuple[float | None, float | None] | None = None,
    n_resamples: int | str = 2000,
    confidence_level: float = 0.95,
    method: str = "auto",
    resampling: Bootstrap | None = None,
    n_jobs: int | None = None,
    random_state: RandomState = None,
    verbose: int = 0,
) -> BootstrapResult[T]:
    """Give an interval for any statistic of the rows of an array or a frame.

    Parameters
    ----------
    data : array-like, data frame, or tuple of them
        A tuple holds paired columns, which ``statistic`` gets as separate arguments.
        With :class:`StratifiedBootstrap`, the last of them holds the strata.
    statistic : callable
        Returns a number, or a vector, Series or dict of numbers, each of which gets an interval.
        What a draw lacks is NaN there, and so is all of a draw that raises ``ValueError``.
    groups : array-like of shape (n_samples,), default=None
        Rows with the same value are drawn together. A group drawn twice keeps its id,
        so a statistic should not itself group by that id.
    bounds : pair of float or None, default=None
        The statistic's range, as in :class:`Metric`. Without one, a statistic that is the
        same in every draw has no bound. ``np.mean`` of zeros and ones is known to be a share.
    n_resamples : int or "auto", default=2000
    confidence_level, method, resampling, random_state, verbose
        As in :class:`BootstrapEvaluator`. Here "auto" is BCa, widened for small samples,
        bias and long tails.
    n_jobs : int, default=None
        Number of threads or, for a costly statistic such as one that fits a model, of joblib
        workers.

    Returns
    -------
    BootstrapResult

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bootci import bootstrap_statistic
    >>> result = bootstrap_statistic(np.arange(100), np.mean, random_state=0)
    >>> result.estimate, round(result.standard_error)
    (49.5, 3)
    """
    options = Options(
        n_resamples, confidence_level, method, resampling, n_jobs, random_state, verbose
    )
    if not callable(statistic) or isinstance(statistic, Metric):
        raise TypeError(f"statistic must be a function, such as np.mean; got {statistic!r}.")
    parts, rows = _read_samples(data, groups, options)
    scores = _StatisticScores(parts, statistic, rows, Range.of(bounds), options)
    return infer(scores.results, Budget(options.n_resamples, scores.design), rows)[""]


def _read_samples(data: Any, groups: Any, options: Options) -> tuple[list[Any], Rows]:
    """Give the statistic's arguments, and rows that carry their groups and strata."""
    is_paired = isinstance(data, tuple) and all(np.ndim(part) for part in data)
    parts = [p if hasattr(p, "shape") else as_array(p) for p in (data if is_paired else [data])]
    if not parts or not all(part.shape for part in parts):
        raise ValueError(f"data must be an array, a frame or a tuple of them; got {data!r}.")
    n_rows = n_rows_of(parts[0])
    codes = read_groups("groups", groups, n_rows, options.in_blocks)[1]
    rows = Rows(None, None, np.zeros(n_rows, dtype=np.int8), None, codes, dates=index_dates(*parts))
    rows = replace(rows, group_name=PERIODS) if options.in_blocks else rows
    if isinstance(options.scheme, StratifiedBootstrap):
        classes, target = codes_of("The strata (the last array in data)", parts[-1], n_rows)
        rows = replace(rows, classes=classes, target=target)
    return indexable(*parts), rows


class _StatisticScores:
    """A statistic may depend on the order of its rows, so its draws are indices, not counts."""

    def __init__(
        self, parts: Any, function: Any, rows: Rows, bounds: Range, options: Options
    ) -> None:
        self.parts, self.options, self.sampler = parts, options, options.sampler(rows)
        self.statistic = Statistic(function, parts, order := self._in_order(rows), options.n_jobs)
        if options.measures_blocks:
            options.measure_blocks(
                lambda counts: np.array([self.statistic(order[own[order] > 0]) for own in counts]),
                rows,
            )
            self.sampler = options.sampler(rows)
        self.design = options.design("statistic", self.sampler, rows)
        is_mean = bounds == Range() and function in (np.mean, np.nanmean, np.average)
        is_share = is_mean and bool(np.isin(parts[0], (0, 1)).all())
        n_units = effective_size(np.ones(len(rows), dtype=bool), None, self.sampler.units)
        bounds = Range(0.0, 1.0) if is_share else bounds
        self.info = MetricInfo(bounds, None, n_units, len(rows), n_units, float(is_share))
        self.info = self.info._replace(is_entry=self.statistic.layout.has_entries)
        for name, value in zip(self.statistic.names, self.statistic.estimates, strict=True):
            check_estimate(name, value, self.info, rows)
        if self.sampler.stratified:
            self.info = self.info._replace(n_strata=len(rows.labels))
        self.blocks: list[Array] = []

    def _in_order(self, rows: Rows) -> Array:
        """Periods come in time order in every draw, so they do in the estimate too."""
        if rows.groups is None or not self.options.in_blocks:
            return np.arange(len(rows))
        return np.argsort(rows.groups, kind="stable")

    @cached_property
    def _jackknife(self) -> Array:
        parts = self.sampler.jackknife_parts(generator(self.design.seed, Stream.JACKKNIFE))
        row_sets = partial(_all_but, parts, numbers := np.unique(parts))
        return np.concatenate(self.statistic.map(row_sets, range(len(numbers))))

    @cached_property
    def _unseen_moves(self) -> Array:
        # Copies of a row would break up a series, and a share has no long tail.
        is_open = self.design.unit != "blocks" and not self.info.is_share
        if not (is_open and (measures := outlyingness(self.parts))):
            return np.zeros(len(self.statistic.names))
        return unseen_moves(
            lambda c: self.statistic(repeated(c[0]))[None], measures, self.sampler.units
        )

    @cached_property
    def _small_strata_draws(self) -> Array:
        is_small = self.sampler.stratum_sizes < _SMALL_STRATUM
        rng = generator(self.design.seed, Stream.RESCORE)
        counts = (
            np.where(is_small, self.sampler.counts(rng), 1) for _ in range(_SMALL_STRATA_DRAWS)
        )
        return np.array([self.statistic(repeated(own)) for own in counts])

    def _info(self, draws: Array, column: int) -> MetricInfo:
        info = self.info._replace(unseen_move=float(self._unseen_moves[column]))
        sizes, units = self.sampler.stratum_sizes, self.sampler.units
        sizes = sizes if units is None else sizes[np.unique(units, return_index=True)[1]]
        is_small = sizes < _SMALL_STRATUM
        if is_small.all() or not is_small.any() or not (variance := finite_variance(draws)):
            return info
        # Welch: small and large strata count by their shares of the variance, not of the rows.
        share = min(finite_variance(self._small_strata_draws[:, column]) / variance, 1)
        shares, parts = np.array([share, 1 - share]), (sizes[is_small], sizes[~is_small])
        n, df = np.array([(len(own), max(np.sum(1 - 1 / own), 1)) for own in parts]).T
        total_df, factor = 1 / np.sum(shares**2 / df), shares @ (n / df)
        return info._replace(n_independent=factor * total_df, n_strata=(factor - 1) * total_df)

    def results(self, budget: Budget) -> Results:
        size, n_draws, statistic = _DRAWS_PER_GENERATOR, budget.n_draws, self.statistic
        more = range(len(self.blocks), -(-n_draws // size))
        with progress(self.options.verbose, n_draws - more.start * size) as advance:
            self.blocks += statistic.map(
                partial(_drawn, self.sampler, self.design.seed),
                more,
                lambda number: advance(min(size, n_draws - number * size)),
            )
        draws = np.concatenate(self.blocks)[:n_draws]
        draws[~np.isfinite(draws)] = np.nan
        found = [
            ScoreDistribution(estimate, draws[:, i].copy(), self._info(draws[:, i], i), self.design)
            for i, estimate in enumerate(statistic.estimates.tolist())
        ]
        is_flat = [np.isfinite(self.info.bounds.span) and not own.varies for own in found]
        flat = np.where(is_flat, statistic.estimates, np.nan)
        counted, distributions = counted_shares(statistic, flat, self.sampler.n_rows).tolist(), {}
        for i, (name, own) in enumerate(zip(statistic.names, found, strict=True)):
            if self.design.unit != "blocks":
                own = replace(own, jackknife=self._jackknife[:, i].copy())
            own = replace(own, info=self.info.as_share(counted[i])) if is_flat[i] else own
            distributions[name] = own.checked_for_bound()
        return {"": BootstrapResult(distributions, self.info.is_entry)}


def _drawn(sampler: Sampler, seed: int, block: int) -> Iterator[Array]:
    rng = generator(seed, Stream.DRAW, block)
    return (sampler.indices(rng) for _ in range(_DRAWS_PER_GENERATOR))


def _all_but(parts: Array, numbers: Array, number: int) -> list[Array]:
    return [np.flatnonzero(parts != numbers[number])]
