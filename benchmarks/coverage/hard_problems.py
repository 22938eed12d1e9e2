"""Populations on which simple rules fail: steep curves, heavy tails, rare classes, few groups."""

from functools import cache

import numpy as np
from scipy import sparse
from sklearn.datasets import load_sample_image

from .problems import Sample, coin, table


@cache
def vocabulary(n_topics=4, n_words=3000):
    """Give each topic's cumulative word frequencies, which follow Zipf's law."""
    tilts = np.random.default_rng(0).normal(scale=0.7, size=(n_topics, n_words))
    frequencies = np.exp(tilts) / np.arange(30, n_words + 30)
    return frequencies.cumsum(axis=1) / frequencies.sum(axis=1, keepdims=True)


def text(rng, n, length=12):
    """Word counts of short documents on four topics."""
    topics = vocabulary()
    y = rng.integers(len(topics), size=n)
    end_to_end = (topics + np.arange(len(topics))[:, None]).ravel()
    words = end_to_end.searchsorted(y[:, None] + rng.random((n, length))) % topics.shape[1]
    cells = np.arange(n, dtype=np.int32).repeat(length), words.ravel().astype(np.int32)
    return Sample(sparse.csr_matrix((np.ones(n * length), cells), (n, topics.shape[1])), y)


def chequers(rng, n):
    """A three-dimensional chequerboard with 2% of its labels flipped."""
    X = rng.random((n, 3))
    return Sample(X, ((4 * X).astype(int).sum(axis=1) + (rng.random(n) < 0.02)) % 2)


def waves(rng, n):
    """A smooth surface with little noise, which trees keep learning."""
    X = rng.uniform(-1, 1, size=(n, 4))
    y = np.sin(3 * X[:, 0] * X[:, 1]) + X[:, 2] * np.cos(3 * X[:, 3])
    return Sample(X, y + rng.normal(scale=0.05, size=n))


@cache
def brightness():
    return load_sample_image("china.jpg").mean(axis=2) / 255


def photograph(rng, n):
    """A real table of 273,280 pixels: brightness from position."""
    X = rng.integers(brightness().shape, size=(n, 2))
    return Sample(X.astype(float), brightness()[tuple(X.T)])


def costs(rng, n):
    """Log-normal amounts."""
    X = rng.normal(size=(n, 4))
    return Sample(X, np.exp(X[:, :3] @ [0.4, -0.3, 0.2] + 0.8 * rng.normal(size=n)))


def claims(rng, n):
    """Overdispersed counts, most of them zero."""
    X = rng.normal(size=(n, 4))
    rate = np.exp(0.6 * X[:, 0] - 0.3 * X[:, 1]) * rng.gamma(0.4, 2.5, size=n)
    return Sample(X, rng.poisson(rate).astype(float))


def outliers(rng, n):
    """Errors from Student's t with four degrees of freedom."""
    X = rng.normal(size=(n, 4))
    return Sample(X, X[:, :3] @ [1.5, -1.0, 0.5] + rng.standard_t(4, size=n))


def tumour_area(rng, n):
    """A real, skewed target: the largest cell area, from texture and shape."""
    X = table("breast_cancer")[0]
    X = X[rng.integers(len(X), size=n)]
    return Sample(X[:, [1, 4, 5, 7, 8]], X[:, 23])


def long_tail(rng, n, n_classes=100, power=1.0):
    """Classes whose shares follow Zipf's law."""
    shares = np.arange(2, n_classes + 2) ** -power
    y = rng.choice(n_classes, size=n, p=shares / shares.sum())
    centres = np.random.default_rng(0).normal(size=(n_classes, 10))
    return Sample(centres[y] + 0.8 * rng.normal(size=(n, 10)), y)


def longer_tail(rng, n):
    return long_tail(rng, n, n_classes=200, power=0.8)


def genes(rng, n):
    """Eight weak markers among 300 features."""
    y = rng.integers(2, size=n)
    X = rng.standard_normal((n, 300), dtype=np.float32)
    X[:, :8] += 0.7 * y[:, None]
    return Sample(X, y)


def no_genes(rng, n):
    return Sample(rng.standard_normal((n, 200), dtype=np.float32), rng.integers(2, size=n))


def sites(rng, n):
    """``n`` sites of log-normal size, from a few rows to hundreds, each with its own slope."""
    groups = np.repeat(np.arange(n), np.ceil(rng.lognormal(2.8, 1.1, size=n)).astype(int))
    X = rng.normal(size=(len(groups), 3))
    slope, level = rng.normal([1.2, 0], [0.6, 0.7], size=(n, 2))[groups].T
    return Sample(X, coin(rng, level + slope * X[:, 0] - 0.6 * X[:, 1]), groups)


def shops(rng, n):
    """``n`` shops, a fifth of them fifteen times the size of the rest."""
    groups = np.repeat(np.arange(n), np.where(rng.random(n) < 0.2, 90, 6))
    X = rng.normal(size=(len(groups), 3))
    y = X @ [1.0, -0.7, 0.3] + rng.normal(scale=0.6, size=n)[groups]
    return Sample(X, y + rng.normal(size=len(groups)), groups)


def wards(rng, n):
    """``n`` wards whose sizes span three orders of magnitude, each with its own error rate."""
    groups = np.repeat(np.arange(n), np.ceil(10 ** rng.uniform(0, 2.7, size=n)).astype(int))
    X = rng.normal(size=(len(groups), 2))
    return Sample(X, coin(rng, rng.gamma(4, 0.5, size=n)[groups] * X[:, 0]), groups)
