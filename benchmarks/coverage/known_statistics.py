"""Data and statistics whose true values are known."""

import numpy as np

from sklearn_bootci import StratifiedBootstrap

STRATIFIED = {"resampling": StratifiedBootstrap()}


def mean(values, *_):
    return values.mean()


def in_strata(rng, n, size):
    """Strata whose means differ, and average 0."""
    strata = np.arange(n) // size
    return np.linspace(-3, 3, n // size)[strata] + rng.normal(size=n), strata


def three_and_many(rng, n):
    strata = (np.arange(n) < 3).astype(int)
    return rng.normal(size=n), strata


def contrast(values, strata):
    return values[strata == 1].mean() - values[strata == 0].mean()


def hits_by_region(rng, n, rates):
    regions = rng.integers(len(rates), size=n)
    return rng.random(n) < np.array(rates)[regions], regions


def largest_gap(hits, regions):
    return np.ptp(np.bincount(regions, hits) / np.bincount(regions))


def marker(rng, n):
    """Two normal classes, whose densities cross at 0.75."""
    y = rng.integers(2, size=n)
    return 1.5 * y + rng.normal(size=n), y


def best_cut_off(values, y):
    order = np.argsort(values)
    youden = np.cumsum(1 - y[order]) / (1 - y).sum() - np.cumsum(y[order]) / y.sum()
    return values[order][youden.argmax()]


def length_of_mean(values):
    """The length of the vector of column means, which noise can only lengthen on average."""
    return np.linalg.norm(values.mean(axis=0))
