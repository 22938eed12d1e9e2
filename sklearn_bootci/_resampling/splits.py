"""The splits of a run. Each depends on the seed and its number alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._typing import Array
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
    """Folds are ``given`` or else the sampler's. Draws are scored out of bag, or on a draw of
    the held-out rows if they have a ``test_sampler``."""

    sampler: Sampler
    seed: int
    test_sampler: Sampler | None = None
    given: Sequence[tuple[Array, Array]] = ()

    @property
    def n_folds(self) -> int:
        return 0 if self.test_sampler else len(self.given) or self.sampler.n_folds

    def fold(self, number: int) -> Split:
        repeat, fold = divmod(number, self.n_folds)
        if self.given:
            seed = model_seed(generator(self.seed, Stream.MODEL, number))
            return Split(*self.given[fold], None, seed)
        rng = generator(self.seed, Stream.FOLD, repeat)
        train, test = self.sampler.split(self.sampler.folds(rng) == fold)
        return Split(train, test, None, [model_seed(rng) for _ in range(fold + 1)][-1])

    def draw(self, number: int) -> Split:
        rng = generator(self.seed, Stream.DRAW, number)
        if self.test_sampler is None:
            return Split(*self.sampler.out_of_bag(rng), None, model_seed(rng))
        train, counts = np.sort(self.sampler.indices(rng)), self.test_sampler.counts(rng)
        test = np.flatnonzero(counts)
        return Split(train, test, counts[test].astype(np.int32), model_seed(rng))
