"""Populations to sample from. Each is a function of a generator and a row count."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit
from sklearn import datasets


class Sample(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    groups: np.ndarray | None = None
    weights: np.ndarray | None = None


def coin(rng, log_odds):
    return (rng.random(len(log_odds)) < expit(log_odds)).astype(int)


def linear(rng, n):
    X = rng.normal(size=(n, 6))
    return Sample(X, coin(rng, X[:, :4] @ [1.2, -0.9, 0.6, 0.4]))


def nonlinear(rng, n):
    X = rng.normal(size=(n, 4))
    return Sample(X, coin(rng, 2 * X[:, 0] * X[:, 1] + 2 * np.sin(2 * X[:, 2])))


def wide(rng, n):
    X = rng.normal(size=(n, 100))
    return Sample(X, coin(rng, X[:, :10].sum(axis=1)))


def no_signal(rng, n, n_features=6):
    return Sample(rng.normal(size=(n, n_features)), rng.integers(2, size=n))


def rare(rng, n):
    """About 5% positives."""
    X = rng.normal(size=(n, 5))
    return Sample(X, coin(rng, X[:, :3] @ [1.5, -1.0, 0.7] - 4.3))


def separable(rng, n):
    """The best possible accuracy is 98.6%."""
    y = rng.integers(2, size=n)
    return Sample(rng.normal(size=(n, 4)) + 2.2 * y[:, None], y)


def multiclass(rng, n):
    y = rng.choice(4, size=n, p=[0.4, 0.3, 0.2, 0.1])
    return Sample(rng.normal(size=(n, 6)) + 1.8 * np.eye(4, 6)[y], y)


def regression(rng, n):
    X = rng.normal(size=(n, 8))
    return Sample(X, X[:, :4] @ [1.0, -0.8, 0.5, 0.3] + rng.normal(size=n))


def friedman(rng, n):
    return Sample(*datasets.make_friedman1(n, noise=1, random_state=rng.integers(2**31)))


@cache
def table(name):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    return (X - X.mean(axis=0)) / np.maximum(X.std(axis=0), 1e-9), y


def from_table(name, rng, n):
    """Treat a real table as the population, so that rows are drawn independently."""
    X, y = table(name)
    rows = rng.integers(len(y), size=n)
    return Sample(X[rows], y[rows])


def cancer(rng, n):
    return from_table("breast_cancer", rng, n)


def digits(rng, n):
    return from_table("digits", rng, n)


def diabetes(rng, n):
    return from_table("diabetes", rng, n)


def patients(rng, n):
    """``n`` patients with 1 to about 25 visits each, 5 on average."""
    groups = np.repeat(np.arange(n), rng.geometric(0.2, size=n))
    X = rng.normal(size=(n, 5))[groups] + 0.5 * rng.normal(size=(len(groups), 5))
    frailty = rng.normal(scale=1.5, size=n)[groups]
    return Sample(X, coin(rng, X[:, :3] @ [1.0, -0.7, 0.5] + frailty), groups)


def autoregressive(rng, n, n_series):
    """Stationary unit-variance series with a lag-one correlation of 0.8."""
    shocks = rng.normal(scale=0.6, size=(n + 50, n_series))
    return lfilter([1], [1, -0.8], shocks, axis=0)[50:]


def series(rng, n):
    Z = autoregressive(rng, n, 5)
    return Sample(Z[:, :4], coin(rng, Z @ [1.2, -0.9, 0.6, 0, 1.5]))


def series_regression(rng, n):
    Z = autoregressive(rng, n, 5)
    return Sample(Z[:, :4], Z @ [1.0, -0.8, 0.5, 0, 1.0])


def survey(rng, n):
    """Log-normal weights that depend on a feature."""
    X, y, *_ = linear(rng, n)
    return Sample(X, y, weights=np.exp(0.5 * X[:, 0] + 0.5 * rng.normal(size=n)))


def exchangeable(rng, n):
    """Twenty equally useful features, so equal-sized subsets make equal models."""
    y = rng.integers(2, size=n)
    return Sample(rng.normal(size=(n, 20)) + 0.7 * y[:, None], y)
