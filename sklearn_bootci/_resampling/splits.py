"""The splits of a run. Each depends on the seed and its number alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._typing import Array
from .given_splits import TrainTest
from .samplers import Sampler, Stream, generator


class Split(NamedTuple):
    """Rows to train on, with repeats; rows to score, each ``counts`` times; the model's seed."""

    train: Array
    test: Array
    counts: Array | None
    seed: int


def model_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**30))


class Splits(NamedTuple):
    """A repeat is ``n_folds`` folds, ``given`` or else the sampler's, and then any halves.

    Draws are scored out of bag, or on a draw of the held-out rows if they have a ``test_sampler``.
    """

    sampler: Sampler
    seed: int
    n_folds: int = 0
    n_halves: int = 0
    given: Sequence[TrainTest] = ()
    test_sampler: Sampler | None = None
    scores_all_rows: bool = False  # whether a draw also predicts the held-out rows that it lacks

    @property
    def fold_share(self) -> float:
        """The share of the rows that a fold's model is trained on."""
        if self.given:
            sizes = [np.count_nonzero(np.bincount(train)) for train, _ in self.given]
            return float(np.mean(sizes)) / self.sampler.n_rows
        return 1 - 1 / self.n_folds if self.n_folds else 0.0

    @property
    def fits_per_repeat(self) -> int:
        return self.n_folds + self.n_halves

    def is_half(self, number: int) -> bool:
        return number % self.fits_per_repeat >= self.n_folds

    def fold(self, number: int) -> Split:
        if self.given:
            seed = model_seed(generator(self.seed, Stream.MODEL, number))
            return Split(*self.given[number], None, seed)
        repeat, fold = divmod(number, self.fits_per_repeat)
        stream, n_parts = Stream.FOLD, self.n_folds
        if self.is_half(number):
            stream, n_parts, fold = Stream.HALF, self.n_halves, fold - self.n_folds
        rng = generator(self.seed, stream, repeat)
        train, test = self.sampler.split(self.sampler.folds(rng, n_parts) == fold)
        return Split(train, test, None, [model_seed(rng) for _ in range(fold + 1)][-1])

    def draw(self, number: int) -> Split:
        rng = generator(self.seed, Stream.DRAW, number)
        if self.test_sampler is None:
            return Split(*self.sampler.out_of_bag(rng), None, model_seed(rng))
        train, counts = np.sort(self.sampler.indices(rng)), self.test_sampler.counts(rng)
        test = np.flatnonzero(counts + self.scores_all_rows)
        return Split(train, test, counts[test].astype(np.int32), model_seed(rng))
