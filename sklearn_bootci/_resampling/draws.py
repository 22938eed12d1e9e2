"""Draws of fixed rows as vectors of counts, a cache-sized block of draws at a time."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.special import pdtr

from .._threads import in_threads
from .._typing import Array
from .samplers import Sampler, Stream, generator

COUNTS_IN_CACHE = 2**19
_TABLE_SIZE = 2**16
_LARGEST_TABLED_CELL = 64
# With fewer cells than this, NumPy's own sampler is quicker than building tables.
_FEW_CELLS = 48
# Above this many rows, one random number serves a cell in a run of draws, if memory allows.
_MANY_ROWS, _LONGEST_RUN, _MOST_COUNTS = 2**13, 32, 2**22


class Units(NamedTuple):
    """Each row's group or period, and how many of those there are."""

    codes: Array
    n: int

    def take(self, rows: Array | slice) -> "Units":
        return Units(self.codes[rows], self.n)


class Draws:
    """Counts by row, by group or period or, given ``sizes``, by cell of interchangeable rows.

    Blocks are always drawn whole, so draw ``b`` depends on the seed and ``b`` alone.
    """

    def __init__(
        self, sampler: Sampler, seed: int, sizes: Array | None = None, largest_block: int = 64
    ) -> None:
        self.sampler = sampler
        self.seed = seed
        codes = sampler.counted_units
        self.units = None if codes is None else Units(codes, int(codes.max()) + 1)
        n_columns = self.units.n if self.units else sampler.n_rows
        self.sizes = np.ones(n_columns, dtype=np.int32) if sizes is None else sizes
        # Short runs over rows should not pay for draws that they do not use.
        most = largest_block if sizes is None else 1024
        run = min(_n_fitting(_MOST_COUNTS, len(self.sizes)), most, _LONGEST_RUN)
        run = run if sampler.draws_plain_rows and sampler.n_rows > _MANY_ROWS else 1
        self.multinomial = Multinomial(self.sizes, run) if sampler.draws_plain_rows else None
        self.block_size = max(min(_n_fitting(COUNTS_IN_CACHE, len(self.sizes)), most), run)

    def block(self, number: int) -> Array:
        rng = generator(self.seed, Stream.RESCORE, number)
        if self.multinomial is not None:
            return self.multinomial(rng, self.block_size)
        return np.array([self.sampler.unit_counts(rng) for _ in range(self.block_size)])

    def map(
        self, score: Callable[[Array], Array], draws: range, n_threads: int = 1, advance: Any = None
    ) -> Array:
        """Apply ``score`` to counts of shape (draws, rows), and stack what it gives."""

        def score_block(number: int) -> Array:
            first = number * self.block_size
            scores = score(self.block(number)[max(draws.start - first, 0) : draws.stop - first])
            if advance is not None:
                advance(len(scores))
            return scores

        blocks = range(draws.start // self.block_size, (draws.stop - 1) // self.block_size + 1)
        return np.concatenate(in_threads(score_block, blocks, n_threads))


def _n_fitting(n_counts: int, n_columns: int) -> int:
    """Give the greatest power of 2 of draws that have at most ``n_counts`` counts; at least 1."""
    return 2 ** (max(n_counts // n_columns, 1).bit_length() - 1)


@cache
def _shuffled_places() -> Array:
    return np.random.default_rng(0).permutation(_TABLE_SIZE)


@lru_cache(maxsize=4)
def _poisson_tables(rate: float, largest: int, run: int) -> Array:
    """Tabulate the Poisson quantiles for cells of 0 to ``largest`` rows, one table to a row.

    For runs, each is shuffled, and wraps round so that every place starts a whole run.
    """
    values = np.arange(128, dtype=np.uint8)
    edges = np.rint(pdtr(values, rate * np.arange(largest + 1)[:, None]) * _TABLE_SIZE)
    widths = np.diff(edges, prepend=0).astype(int)
    tables = np.repeat(np.tile(values, largest + 1), widths.ravel()).reshape(-1, _TABLE_SIZE)
    if run == 1:
        return tables
    return tables.take(np.resize(_shuffled_places(), _TABLE_SIZE + run), axis=1)


class Multinomial:
    """Draw ``n`` of ``n`` rows with replacement, and count them by cell.

    Independent Poisson counts are multinomial given their total. So each cell gets
    one, from a table and at a rate that leaves the total a little short, and uniform
    draws of rows make up the rest. Tables round probabilities to ``2**-16``.

    A cell's counts in a ``run`` of draws are neighbours in a shuffled table. Each draw is
    distributed just as it would be alone, and two of a run correlate by about ±2**-8.
    """

    def __init__(self, sizes: Array, run: int = 1) -> None:
        self.sizes, self.run = sizes, run
        self.n_rows = int(sizes.sum())
        if len(sizes) < _FEW_CELLS:
            return
        self.rate = 1 - 2.5 / np.sqrt(self.n_rows)
        self.large = np.flatnonzero(sizes > _LARGEST_TABLED_CELL)
        tabled = np.where(sizes > _LARGEST_TABLED_CELL, 0, sizes)
        self.tables = _poisson_tables(self.rate, int(tabled.max()), run)
        self.offsets = tabled.astype(np.intp) * self.tables.shape[1]
        self.cell_of_row = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)

    def __call__(self, rng: np.random.Generator, n_draws: int) -> Array:
        n_cells = len(self.sizes)
        if n_cells < _FEW_CELLS:
            return rng.multinomial(self.n_rows, self.sizes / self.n_rows, size=n_draws)
        counts = self._from_tables(rng, n_draws // self.run)
        if len(self.large):
            means = self.rate * self.sizes[self.large]
            counts[:, self.large] = rng.poisson(means, size=(n_draws, len(means)))

        short = self.n_rows - counts.sum(axis=1, dtype=np.int32)
        # The rare draw that overshoots starts again from nothing.
        counts[short < 0] = 0
        short[short < 0] = self.n_rows
        cells = self.cell_of_row.take(rng.integers(self.n_rows, size=short.sum()))
        cells = cells + np.repeat(np.arange(n_draws) * n_cells, short)
        np.add.at(counts.ravel(), cells, np.int32(1))
        return counts

    def _from_tables(self, rng: np.random.Generator, n_runs: int) -> Array:
        n_cells, run = len(self.sizes), self.run
        bits = rng.bit_generator.random_raw(n_runs * n_cells // 4 + 1).view(np.uint16)
        places = bits[: n_runs * n_cells].reshape(n_runs, n_cells) + self.offsets
        if run == 1:
            return self.tables.take(places, mode="wrap").astype(np.int32)
        # Each item of this view is the run of bytes that starts at its place.
        runs = np.ndarray(self.tables.size - run, f"V{run}", self.tables.data, strides=1)
        counts = runs[places].view(np.uint8).reshape(n_runs, n_cells, run).transpose(0, 2, 1)
        return counts.astype(np.int32, order="C").reshape(-1, n_cells)
