"""Series that drift, and panels of shops by day."""

import numpy as np
from scipy.signal import lfilter

from .problems import Sample, autoregressive, coin

N_SHOPS = 40
_SHOP_EFFECTS = 0.3 * np.sin(np.arange(N_SHOPS))


def _drifting(rng, n, ahead):
    """Over ``n`` rows the level rises, one feature's effect halves and another's appears."""
    Z, time = autoregressive(rng, n + ahead, 5), np.arange(n + ahead) / n
    signal = (1.2 - 0.6 * time) * Z[:, 0] - 0.9 * Z[:, 1] + 0.8 * time * Z[:, 3]
    return Z[:, :4], signal + Z[:, 4] + 1.5 * time - 0.75


def trend(rng, n, ahead=0):
    X, log_odds = _drifting(rng, n, ahead)
    return Sample(X, coin(rng, log_odds))


def trend_regression(rng, n, ahead=0):
    return Sample(*_drifting(rng, n, ahead))


def _panel(rng, n, memory):
    """All shops share a feature, such as the weather, and a shock that lasts for days."""
    shocks = rng.normal(scale=(1 - memory**2) ** 0.5, size=(2, n + 100))
    weather, shock = lfilter([1], [1, -memory], shocks)[:, 100:].repeat(N_SHOPS, axis=1)
    X = np.column_stack([rng.normal(size=(n * N_SHOPS, 3)), weather])
    signal = X @ [1.0, -0.7, 0.4, 0.5] + np.tile(_SHOP_EFFECTS, n) + 0.7 * shock
    return X, signal, np.arange(n).repeat(N_SHOPS)


def panel(rng, n, memory=0.8):
    """``n`` days of 40 shops, in order of date, with no column that names the day."""
    X, signal, _ = _panel(rng, n, memory)
    return Sample(X, signal + rng.normal(size=len(X)))


def dated_panel(rng, n, memory=0.8):
    """The same with the days as groups, in random order."""
    order = rng.permutation(n * N_SHOPS)
    X, y, *_ = panel(rng, n, memory)
    return Sample(X[order], y[order], order // N_SHOPS)


def slow_panel(rng, n):
    """Shocks take a week to halve."""
    return dated_panel(rng, n, memory=0.9)


def sell_outs(rng, n):
    """Whether each shop sold out, on about a third of the days."""
    X, signal, days = _panel(rng, n, 0.8)
    return Sample(X, coin(rng, 1.5 * signal - 1.2), days)


PANELS = panel, dated_panel, slow_panel, sell_outs
