"""Score fixed rows under many draws, a cache-sized block of draws at a time."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from .._arrays.kernels.base import Array, Bound
from .._arrays.multinomial import Multinomial
from .._arrays.samplers import Sampler, Stream, generator
from .progress import Advance, ignore

_COUNTS_PER_BLOCK = 2**19


class Redraws:
    """Counts by row or, given ``sizes``, by cell of interchangeable rows.

    Blocks are always drawn whole, so draw ``b`` depends on the seed and ``b`` alone.
    """

    def __init__(self, sampler: Sampler, seed: int, sizes: Array | None = None) -> None:
        self.sampler = sampler
        self.seed = seed
        self.sizes = np.ones(sampler.n_rows, dtype=np.int32) if sizes is None else sizes
        self.multinomial = Multinomial(self.sizes) if sampler.draws_plain_rows else None
        fitting = 2 ** (max(_COUNTS_PER_BLOCK // len(self.sizes), 1).bit_length() - 1)
        # Short runs over rows should not pay for draws that they do not use.
        self.block_size = min(fitting, 64 if sizes is None else 1024)

    def block(self, number: int) -> Array:
        rng = generator(self.seed, Stream.RESCORE, number)
        if self.multinomial is not None:
            return self.multinomial(rng, self.block_size)
        return np.array([self.sampler.counts(rng) for _ in range(self.block_size)])

    def scores(
        self,
        bound: Bound,
        draws: range,
        n_threads: int = 1,
        advance: Advance = ignore,
    ) -> Array:
        def score_block(number: int) -> Array:
            first = number * self.block_size
            counts = self.block(number)[max(draws.start - first, 0) : draws.stop - first]
            scores = bound(counts)
            advance(len(counts))
            return scores

        blocks = range(draws.start // self.block_size, (draws.stop - 1) // self.block_size + 1)
        return np.concatenate(in_threads(score_block, blocks, n_threads))


def in_threads(function: Callable[[int], Array], items: range, n_threads: int) -> list[Array]:
    """NumPy releases the GIL, and threads start in far less time than joblib polls."""
    if n_threads == 1 or len(items) == 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(function, items))
