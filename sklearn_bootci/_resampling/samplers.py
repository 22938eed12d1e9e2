"""Draws, folds and held-out splits of one particular set of rows."""

from enum import IntEnum
from functools import cached_property
from math import ceil

import numpy as np

from .._typing import Array

# Fewer independent rows, groups or blocks than this cannot show how a score varies.
MIN_UNITS = 5
N_FOLDS = 10
# Counts of rows are scored in blocks of draws that hold about this many.
COUNTS_PER_BLOCK = 2**21
_EXACT_JACKKNIFE = 128
_JACKKNIFE_PARTS = 32


class Stream(IntEnum):
    """What a generator is for, so that no two purposes share random numbers."""

    DRAW = 0
    FOLD = 1
    SPLIT = 2
    MODEL = 3
    JACKKNIFE = 4
    RESCORE = 5
    HALF = 6


def generator(seed: int, stream: Stream, *position: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(stream, *position)))


def repeated(counts: Array) -> Array:
    """Turn counts into sorted row indices."""
    return np.repeat(np.arange(len(counts)), counts)


def part_of(size: float, whole: int) -> int:
    """Read a float as a share of ``whole`` and an integer as a number."""
    return int(size) if isinstance(size, int | np.integer) else ceil(size * whole - 1e-9)


class Sampler:
    """Resample independent units: single rows, or whole groups of them.

    ``classes`` balances folds and splits. It balances draws only if ``stratified``.
    """

    length = 1
    gap = 0
    least_scored_share = 0.0

    def __init__(
        self,
        n_rows: int,
        *,
        groups: Array | None = None,
        classes: Array | None = None,
        stratified: bool = False,
        draw_size: float | None = None,
    ) -> None:
        self.n_rows = n_rows
        self.units = None if groups is None else np.unique(groups, return_inverse=True)[1]
        self.n_units = n_rows if self.units is None else int(self.units.max()) + 1
        self.classes = classes
        self.stratified = stratified
        self.n_drawn = self.n_units if draw_size is None else part_of(draw_size, self.n_units)
        self.drawn_share = self.n_drawn / self.n_units
        self.draws_plain_rows = groups is None and not stratified and self.n_drawn == n_rows
        self.unit_name = "rows" if groups is None else "groups"
        self.description = "rows" if groups is None else "whole groups"
        self.description += " within each class" if stratified else ""

    @property
    def out_of_bag_share(self) -> float:
        return float(np.exp(-self.drawn_share * (1 + 2 * self.gap / self.length)))

    @property
    def out_of_bag_scale(self) -> float:
        """Nadeau and Bengio's n_test / n_train: Var(score on all rows) / Var(out-of-bag score)."""
        return min(self.out_of_bag_share / (1 - self.out_of_bag_share), 1.0)

    @property
    def stratum_sizes(self) -> Array:
        """Give, for each row, how many units it is drawn among."""
        sizes = np.bincount(self._strata)[self._strata] if self.stratified else self.n_units
        return self._per_row(np.broadcast_to(sizes, self.n_units))

    def check_size(self, what: str) -> None:
        if self.n_units < MIN_UNITS:
            raise ValueError(
                f"{what} hold {self.n_units} {self.unit_name} (n_samples={self.n_rows}); "
                f"an interval needs at least {MIN_UNITS}."
            )

    def counts(self, rng: np.random.Generator) -> Array:
        """Draw how many times each row is taken."""
        counts = self.unit_counts(rng)
        return counts if self.counted_units is None else counts[self.counted_units]

    @property
    def counted_units(self) -> Array | None:
        """Number the sets of rows that always share a count; None if each row has its own."""
        return self.units

    def unit_counts(self, rng: np.random.Generator) -> Array:
        if self.stratified:
            order, starts, sizes = self._picks
            drawn = order[starts + (rng.random(len(sizes)) * sizes).astype(np.intp)]
        else:
            drawn = rng.integers(self.n_units, size=self.n_drawn)
        return np.bincount(drawn, minlength=self.n_units)

    def indices(self, rng: np.random.Generator) -> Array:
        """Draw rows in an order that a statistic may depend on."""
        if self.draws_plain_rows:
            return rng.integers(self.n_rows, size=self.n_rows)
        return repeated(self.counts(rng))

    def out_of_bag(
        self, rng: np.random.Generator, among: Array | None = None
    ) -> tuple[Array, Array]:
        """Draw training rows, with repeats, that leave enough of the mask ``among`` to score."""
        among = np.ones(self.n_rows, dtype=bool) if among is None else among
        for _ in range(100):
            counts = self.counts(rng)
            scored = np.flatnonzero(~self._near(counts > 0))
            if np.count_nonzero(among[scored]) > self.least_scored_share * np.count_nonzero(among):
                return repeated(counts), scored
        raise ValueError("The draws leave no rows to score. Lower draw_size or gap.")

    def jackknife_parts(self, rng: np.random.Generator) -> Array:
        """Number the parts to leave out in turn: single units, or random sets of many."""
        if self.n_units <= _EXACT_JACKKNIFE:
            return self._per_row(np.arange(self.n_units, dtype=np.uint8))
        return self._per_row(rng.integers(_JACKKNIFE_PARTS, size=self.n_units, dtype=np.uint8))

    def folds(self, rng: np.random.Generator, n_folds: int) -> Array:
        """Give each row the number of its fold."""
        folds = np.empty(self.n_units, dtype=np.min_scalar_type(n_folds))
        folds[self._shuffled(rng, self._fold_strata)] = np.arange(self.n_units) % n_folds
        return self._per_row(folds)

    def hold_out(self, rng: np.random.Generator, test_size: float) -> tuple[Array, Array]:
        n_test = self._n_held_out(test_size, self.n_units)
        evenly = (np.arange(n_test) + rng.random()) * self.n_units / n_test
        held = np.zeros(self.n_units, dtype=bool)
        held[self._shuffled(rng, self._strata)[evenly.astype(int)]] = True
        return self.split(self._per_row(held))

    def split(self, scored: Array) -> tuple[Array, Array]:
        """Give the rows that may train a model for the masked rows, then those rows."""
        return np.flatnonzero(~self._near(scored)), np.flatnonzero(scored)

    def _n_held_out(self, test_size: float, whole: int) -> int:
        n_test = part_of(test_size, whole)
        if n_test >= whole - self.gap:
            raise ValueError(f"test_size={test_size} leaves nothing to train on.")
        return n_test

    def _near(self, mask: Array) -> Array:
        """Add the rows that lie too near to the masked ones to be set against them."""
        return mask

    def _per_row(self, per_unit: Array) -> Array:
        return per_unit if self.units is None else per_unit[self.units]

    def _shuffled(self, rng: np.random.Generator, strata: Array) -> Array:
        """Order the units by stratum, at random within each."""
        order = rng.permutation(self.n_units)
        return order if self.classes is None else order[np.argsort(strata[order], kind="stable")]

    @cached_property
    def _strata(self) -> Array:
        if self.classes is None:
            return np.zeros(self.n_units, dtype=np.int8)
        return self.classes if self.units is None else typical_class(self.units, self.classes)

    @cached_property
    def _fold_strata(self) -> Array:
        """Merge the rare classes, if there are many.

        Dealt out evenly, a rare class's rows would each keep all the others to learn from while
        its rivals lost some, which flatters the model and hides its learning curve.
        """
        is_rare = np.bincount(self._strata)[self._strata] < N_FOLDS
        rare = np.unique(self._strata[is_rare])
        return np.where(is_rare, rare[0], self._strata) if len(rare) > N_FOLDS else self._strata

    @cached_property
    def _picks(self) -> tuple[Array, Array, Array]:
        """Give the units in order of stratum, and for each pick its stratum's start and size."""
        sizes = np.unique(self._strata, return_counts=True)[1]
        n_picks = np.maximum(np.rint(self.drawn_share * sizes), 1).astype(int)
        starts = np.cumsum(sizes) - sizes
        return (
            np.argsort(self._strata, kind="stable"),
            starts.repeat(n_picks),
            sizes.repeat(n_picks),
        )


def typical_class(groups: Array, classes: Array) -> Array:
    """Give each group the class that it holds the largest share of."""
    n_classes = int(classes.max()) + 1
    pairs, counts = np.unique(groups.astype(np.int64) * n_classes + classes, return_counts=True)
    group, label = np.divmod(pairs, n_classes)
    order = np.lexsort([-counts / np.bincount(classes)[label], group])
    return label[order[group.searchsorted(np.arange(group[-1] + 1))]]


def effective_size(mask: Array, weights: Array | None, units: Array | None = None) -> float:
    """Give Kish's effective number of rows, or of units, under a mask or further weights."""
    if weights is None and units is None and mask.dtype == bool:
        return float(np.count_nonzero(mask))
    sizes = mask if weights is None else mask * weights
    if units is not None:
        sizes = np.bincount(units, sizes)
    return float(sizes.sum() ** 2 / (sizes @ sizes)) if sizes.any() else 0.0
