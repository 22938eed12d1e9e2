"""Draws of fixed rows as vectors of counts, a cache-sized block of draws at a time."""

from collections.abc import Callable
from functools import lru_cache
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
        self.multinomial = Multinomial(self.sizes) if sampler.draws_plain_rows else None
        fitting = 2 ** (max(COUNTS_IN_CACHE // len(self.sizes), 1).bit_length() - 1)
        # Short runs over rows should not pay for draws that they do not use.
        self.block_size = min(fitting, largest_block if sizes is None else 1024)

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


@lru_cache(maxsize=4)
def _poisson_tables(rate: float, largest: int) -> Array:
    """Tabulate the Poisson quantiles for cells of 0 to ``largest`` rows, end to end."""
    values = np.arange(128, dtype=np.uint8)
    edges = np.rint(pdtr(values, rate * np.arange(largest + 1)[:, None]) * _TABLE_SIZE)
    widths = np.diff(edges, prepend=0).astype(int)
    return np.repeat(np.tile(values, largest + 1), widths.ravel())


class Multinomial:
    """Draw ``n`` of ``n`` rows with replacement, and count them by cell.

    Independent Poisson counts are multinomial given their total. So each cell gets
    one, from a table and at a rate that leaves the total a little short, and uniform
    draws of rows make up the rest. Tables round probabilities to ``2**-16``.
    """

    def __init__(self, sizes: Array) -> None:
        self.sizes = sizes
        self.n_rows = int(sizes.sum())
        if len(sizes) < _FEW_CELLS:
            return
        self.rate = 1 - 2.5 / np.sqrt(self.n_rows)
        self.large = np.flatnonzero(sizes > _LARGEST_TABLED_CELL)
        tabled = np.where(sizes > _LARGEST_TABLED_CELL, 0, sizes)
        self.tables = _poisson_tables(self.rate, int(tabled.max()))
        self.offsets = tabled.astype(np.intp) * _TABLE_SIZE
        self.cell_of_row = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)

    def __call__(self, rng: np.random.Generator, n_draws: int) -> Array:
        n_cells = len(self.sizes)
        if n_cells < _FEW_CELLS:
            return rng.multinomial(self.n_rows, self.sizes / self.n_rows, size=n_draws)
        bits = rng.bit_generator.random_raw(n_draws * n_cells // 4 + 1).view(np.uint16)
        positions = bits[: n_draws * n_cells].reshape(n_draws, n_cells) + self.offsets
        counts = self.tables.take(positions, mode="wrap").astype(np.int32)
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
