"""Interval formulas. Each maps evidence and a one-sided error rate to two bounds."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import gammaincinv, ndtr, ndtri, stdtrit

from .checks import check_choice, check_share
from .record import Basis, Design, Evidence, Mode
from .variance import finite_variance, standard_error

Bounds = tuple[float, float]


class ConfidenceInterval(NamedTuple):
    """The two bounds of an interval.

    Examples
    --------
    >>> from sklearn_bootci import ConfidenceInterval
    >>> low, high = ConfidenceInterval(low=0.84, high=0.91)
    >>> low
    0.84
    """

    low: float
    high: float


def _auto(evidence: Evidence, design: Design, tail: float) -> Bounds:
    estimate, basis = evidence.estimate, evidence.basis
    low, high = basis.limits
    error, freedom = standard_error(evidence, design)
    z = -ndtri(tail)
    # Student's t enters as a larger error, so that it leaves a pure count's bounds alone.
    stretch = stdtrit(freedom, tail) / -z if z else 1.0
    if evidence.is_difference:
        # Models that agree on every row at hand may still differ on about 4 in as many.
        reach = z * stretch * max(error, 2 * basis.miss / max(basis.rows_counted, 1))
        return estimate - reach, estimate + reach
    if np.isfinite(high - low):
        span = high - low
        bounds = _wilson((estimate - low) / span, stretch * error / span, basis, z)
        return low + span * bounds[0], low + span * bounds[1]
    if np.isfinite(low):
        near, far = _log_scale(estimate - low, stretch * error, basis, z)
        return low + near, low + far
    if np.isfinite(high):
        near, far = _log_scale(high - estimate, stretch * error, basis, z)
        return high - far, high - near
    if design.mode == "statistic" and evidence.jackknife is not None and _varies(evidence):
        few_units = error / np.sqrt(design.spread * finite_variance(evidence.scores))
        bounds = _bca(evidence, design, tail)
        return (
            estimate + stretch * few_units * (bounds[0] - estimate),
            estimate + stretch * few_units * (bounds[1] - estimate),
        )
    return estimate - z * stretch * error, estimate + z * stretch * error


def _wilson(share: float, error: float, basis: Basis, z: float) -> Bounds:
    if not basis.rows_counted:
        return 0.0, 1.0
    share = min(max(share, 0.0), 1.0)
    # One row's worth of doubt leaves a binomial share alone. At 0 or 1, where nothing
    # varies, it makes the size that of the units counted.
    doubt = 1 / basis.rows_counted
    size = (share * (1 - share) + doubt) / (error**2 + doubt / basis.units_counted)

    def lower(share: float) -> float:
        pull = z**2 / size
        bound = (share + pull / 2 - z * np.sqrt((share * (1 - share) + pull / 4) / size)) / (
            1 + pull
        )
        events = share * size
        if events < min(3, size / 2):
            # Wilson's bound is too bold after one or two events, where Poisson's is exact.
            exact = gammaincinv(events, ndtr(-z)) / size if events > 1e-9 else 0.0
            bound -= max(bound - exact, 0) * min(3 - events, 1)
        return float(bound)

    return lower(share), 1 - lower(1 - share)


def _log_scale(loss: float, error: float, basis: Basis, z: float) -> Bounds:
    # A loss at rounding level has no meaningful ratio to its error.
    factor = np.exp(z * min(error / loss, 3.0)) if loss > 0 else 1.0
    unseen = basis.miss * z * abs(z) / (basis.units_counted + z**2)
    return loss / factor, max(loss * factor, loss + z * error, loss + unseen)


def _draws(evidence: Evidence, design: Design) -> np.ndarray:
    """Give the valid draws, rescaled if fixed rows were drawn at another size."""
    if design.mode in ("fixed", "statistic") and design.spread != 1:
        return evidence.estimate + np.sqrt(design.spread) * (evidence.valid - evidence.estimate)
    return evidence.valid


def _percentile(evidence: Evidence, design: Design, tail: float) -> Bounds:
    low, high = np.quantile(_draws(evidence, design), [tail, 1 - tail])
    return low, high


def _basic(evidence: Evidence, design: Design, tail: float) -> Bounds:
    low, high = _percentile(evidence, design, tail)
    return 2 * evidence.estimate - high, 2 * evidence.estimate - low


def _normal(evidence: Evidence, design: Design, tail: float) -> Bounds:
    reach = -ndtri(tail) * _draws(evidence, design).std(ddof=1)
    return evidence.estimate - reach, evidence.estimate + reach


def corrected_t_reach(scores: np.ndarray, test_per_train: float, tail: float) -> float:
    """Give the half-width of Nadeau and Bengio's interval for the scores of splits."""
    n_splits = max(int(np.isfinite(scores).sum()), 2)
    variance = finite_variance(scores) * (1 / n_splits + test_per_train)
    return float(-stdtrit(n_splits - 1, tail) * np.sqrt(variance))


def _corrected_t(evidence: Evidence, design: Design, tail: float) -> Bounds:
    assert evidence.folds is not None
    reach = corrected_t_reach(evidence.folds.ravel(), 1 / (evidence.folds.shape[1] - 1), tail)
    return evidence.estimate - reach, evidence.estimate + reach


def _bca(evidence: Evidence, design: Design, tail: float) -> Bounds:
    assert evidence.jackknife is not None
    draws = _draws(evidence, design)
    # Draws that equal the estimate, to rounding, count as half below it.
    tied = np.abs(draws - evidence.estimate) <= 1e-9 * np.ptp(draws)
    below = np.where(tied, 0.5, draws < evidence.estimate).mean()
    bias = ndtri(np.clip(below, 0.5 / len(draws), 1 - 0.5 / len(draws)))
    left_out = evidence.jackknife[np.isfinite(evidence.jackknife)]
    acceleration = 0.0
    if len(left_out) and np.ptp(left_out) > 1e-9 * np.ptp(draws):
        influence = left_out.mean() - left_out
        acceleration = (influence**3).sum() / (6 * (influence**2).sum() ** 1.5)
    shifted = bias + ndtri(tail) * np.array([1, -1])
    levels = ndtr(bias + shifted / np.maximum(1 - acceleration * shifted, 1e-9))
    low, high = np.quantile(draws, levels)
    return low, high


def _varies(evidence: Evidence) -> bool:
    valid = evidence.valid
    return len(valid) > 1 and bool(np.ptp(valid) > 1e-12 * np.abs(valid).max())


class Method(NamedTuple):
    formula: Callable[[Evidence, Design, float], Bounds]
    modes: tuple[Mode, ...] | None = None
    needs: str = ""


METHODS = {
    "auto": Method(_auto),
    "percentile": Method(_percentile),
    "basic": Method(_basic),
    "normal": Method(_normal),
    "corrected_t": Method(_corrected_t, ("out_of_bag",), "the folds of an out-of-bag run"),
    "bca": Method(
        _bca, ("fixed", "statistic"), "a fixed model or statistic on independent rows or groups"
    ),
}


def check_method(method: str, mode: Mode, unit: str) -> None:
    check_choice("method", method, METHODS)
    _, modes, needs = METHODS[method]
    if (modes and mode not in modes) or (method == "bca" and unit == "blocks"):
        raise ValueError(f"method={method!r} is valid only for {needs}. Use method='auto'.")


def interval(
    evidence: Evidence, design: Design, level: float, method: str, alternative: str = "two-sided"
) -> ConfidenceInterval:
    check_share("confidence_level", level, 0.95)
    check_method(method, design.mode, design.unit)
    check_choice("alternative", alternative, ("two-sided", "greater", "less"))
    return interval_at(evidence, design, 1 - level, method, alternative)


def interval_at(
    evidence: Evidence, design: Design, alpha: float, method: str, alternative: str = "two-sided"
) -> ConfidenceInterval:
    if np.isnan(evidence.estimate):
        return ConfidenceInterval(np.nan, np.nan)
    # Šidák's rule, for as many independent tests as the family is worth.
    alpha = -np.expm1(np.log1p(-alpha) / evidence.n_tests)
    tail = alpha / 2 if alternative == "two-sided" else alpha
    formula = METHODS[method].formula if _varies(evidence) else _auto
    low, high = formula(evidence, design, tail)
    # Where a textbook rule collapses to a point, the default still has honest bounds.
    if formula is not _auto and abs(high - low) <= 1e-12 * abs(high):
        low, high = _auto(evidence, design, tail)
    limits = evidence.basis.limits
    return ConfidenceInterval(
        limits.low if alternative == "less" else float(np.clip(low, *limits)),
        limits.high if alternative == "greater" else float(np.clip(high, *limits)),
    )
