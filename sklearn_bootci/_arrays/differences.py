"""Paired differences between scores that share their draws."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr

from .intervals import interval_at
from .kernels.base import Array, Range
from .record import Basis, Design, Evidence
from .variance import finite_mean

_N_SIMULATIONS = 20_000


def subtract(a: Evidence, b: Evidence, n_tests: float = 1.0) -> Evidence:
    span = max(a.basis.limits.span, b.basis.limits.span)
    basis = Basis(
        Range(-span, span),
        min(a.basis.n_independent, b.basis.n_independent),
        min(a.basis.rows_counted, b.basis.rows_counted),
        min(a.basis.units_counted, b.basis.units_counted),
        max(a.basis.miss, b.basis.miss),
        a.basis.reads_labels,
        a.basis.is_loss,
        a.basis.self_tuning or b.basis.self_tuning,
    )
    theirs = b.arrays()
    arrays = {name: ours - theirs[name] for name, ours in a.arrays().items() if name in theirs}
    return Evidence(
        a.estimate - b.estimate, basis=basis, is_difference=True, n_tests=n_tests, **arrays
    )


def p_value(evidence: Evidence, design: Design, method: str) -> float:
    """Find the smallest error rate at which the two-sided interval leaves out 0."""

    def excludes_zero(log_alpha: float) -> bool:
        low, high = interval_at(evidence, design, np.exp(log_alpha), method)
        return low > 0 or high < 0

    if np.isnan(evidence.estimate):
        return np.nan
    covers, excludes = np.log(1e-15), -1e-9
    if not excludes_zero(excludes):
        return 1.0
    for _ in range(40):
        middle = (covers + excludes) / 2
        covers, excludes = (covers, middle) if excludes_zero(middle) else (middle, excludes)
    return float(np.exp(excludes))


def equivalent_tests(members: Sequence[Evidence], level: float, *, pairs: bool) -> float:
    """Say how many independent tests the members, or all their differences, are worth.

    Šidák's rule with this number reproduces the max-t critical value at ``level``, under
    the correlation of the shared draws. Intervals and p-values then need nothing else.
    """
    n_tests = len(members) * (len(members) - 1) // 2 if pairs else len(members)
    if n_tests <= 1:
        return 1.0
    draws = np.array([member.scores for member in members])
    draws = np.nan_to_num(draws - finite_mean(draws, axis=1)[:, None])
    variances, axes = np.linalg.eigh(draws @ draws.T)
    factors = axes * np.sqrt(np.maximum(variances, 0))
    noise = np.random.default_rng(0).standard_normal((len(members), _N_SIMULATIONS))
    largest = np.zeros(_N_SIMULATIONS)
    for contrasts in (
        [factors[:i] - factors[i] for i in range(1, len(members))] if pairs else [factors]
    ):
        largest = np.maximum(largest, _largest_t(contrasts, noise, np.abs(factors).max()))
    each = 2 * ndtr(-np.quantile(largest, level))
    return float(np.clip(np.log(level) / np.log1p(-each), 1, n_tests)) if each < 1 else 1.0


def _largest_t(contrasts: Array, noise: Array, scale: float) -> Array:
    lengths = np.linalg.norm(contrasts, axis=1)
    varying = lengths > 1e-6 * scale
    return np.abs(contrasts[varying] / lengths[varying, None] @ noise).max(axis=0, initial=0)
