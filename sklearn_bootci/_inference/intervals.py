"""Interval formulas. Each maps a score distribution and one tail's error rate to two bounds."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import betaincinv, gammaincinv, ndtr, ndtri, stdtrit

from .._typing import Array
from .._validation import check_choice, check_share
from .bias import allowances
from .distribution import RESCORED, Design, MetricInfo, ScoreDistribution
from .variance import finite_variance, standard_error

Bounds = tuple[float, float]
# In the Bayesian bootstrap a row's weight is exponential. This is its 97.5% quantile.
UNSEEN_WEIGHT = -np.log(0.025)
TEXTBOOK_DRAWS = 200
_FEWEST_SHOCKS_PER_BLOCK = 4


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


def _auto(distribution: ScoreDistribution, tail: float) -> Bounds:
    if not distribution.info.has_bound:
        return -np.inf, np.inf
    (low, high), (below, above) = _on_its_scale(distribution, tail), allowances(distribution)
    # The allowances shrink away at levels below 50%, so that a p-value can reach 1.
    weight = min(max(ndtri(tail) / ndtri(0.25), 0.0), 1.0)
    low, high = low - weight * below, high + weight * above
    if distribution.info.ceiling < 1 and not distribution.is_difference:
        high = min(high, _highest(distribution, tail))
    if unseen := weight * distribution.info.unseen_move:
        reached = distribution.estimate - np.log(tail) * unseen
        return (min(low, reached), high) if unseen < 0 else (low, max(high, reached))
    return low, high


def _highest(distribution: ScoreDistribution, tail: float) -> float:
    """Net benefit's range is so long that Wilson's room above could pass the share of events."""
    info, z = distribution.info, -ndtri(tail)
    se = np.sqrt(2 * info.ceiling / max(info.n_units, 1))  # doubled, as for out-of-fold scores
    of_share = _wilson(info.ceiling, se, info._replace(n_rows=info.n_units), z)[1]
    return max(of_share, distribution.estimate + z * standard_error(distribution)[0])


def scale_of(distribution: ScoreDistribution) -> Literal["linear", "wilson", "bca", "log"]:
    info, is_statistic = distribution.info, distribution.design.mode == "statistic"
    if distribution.is_difference:
        return "linear"
    if info.is_share:
        return "wilson"
    if is_statistic and distribution.jackknife is not None and distribution.varies:
        return "bca"
    return "log" if np.isfinite(info.bounds).any() else "linear"


def _on_its_scale(distribution: ScoreDistribution, tail: float) -> Bounds:
    """Give the estimate ± t * se, on the scale that suits the score's range."""
    estimate, info, design = distribution.estimate, distribution.info, distribution.design
    (low, high), (se, df) = info.bounds, standard_error(distribution)
    z, scale = -ndtri(tail), scale_of(distribution)
    se *= stdtrit(df, tail) / -z if z else 1.0  # so that z * se is t * se
    if distribution.is_difference:
        return estimate - z * se, estimate + z * se
    if scale == "wilson":
        span = high - low
        bounds = _wilson((estimate - low) / span, se / span, info, z)
        return low + span * bounds[0], low + span * bounds[1]
    if scale == "bca":
        # BCa's corrections go astray where a statistic is not smooth, so take in the percentiles.
        bca, plain = _bca(distribution, tail), _percentile(distribution, tail)
        both = min(bca[0], plain[0]), max(bca[1], plain[1])
        arms = np.array(bca if distribution.stored.get("bca_alone") else both) - estimate
        # Each arm is multiplied by (t * se) / (z * sd of the draws).
        sd = np.sqrt(design.variance_scale * finite_variance(distribution.scores))
        low, high = estimate + se / sd * arms
        return low, high
    if scale == "log":  # of the distance from the nearer end
        end, sign = (low, 1) if estimate - low <= high - estimate else (high, -1)
        loss = sign * (estimate - end)
        cost = info.error_cost if loss > 0 else max(info.error_cost, *info.edge_costs)
        steady = _steady_part(loss, distribution)
        bounds = _log_scale(loss - steady, se, cost, info, z)
        near, far = (end + sign * (steady + bound) for bound in bounds)
        return (near, far) if sign > 0 else (far, near)
    # Away from an edge, such as a count's 0, the score is skewed as a loss is.
    below, above = (
        _log_scale(distance, se, cost, info, z)[1] - distance if distance or cost else z * se
        for distance, cost in zip(info.from_edges[::-1], info.edge_costs, strict=True)
    )
    return estimate - below, estimate + above


def _steady_part(loss: float, distribution: ScoreDistribution) -> float:
    """Give the part of a loss that lasting shocks do not move, and so the log scale leaves out.

    Their own part is like a chi-square on periods / reach df, whose se is √(2 / df) of it.
    """
    design, n_blocks = distribution.design, distribution.info.n_independent
    if not (design.reach and (se := standard_error(distribution)[0])):
        return 0.0
    df = n_blocks * max(design.block_length / design.reach, _FEWEST_SHOCKS_PER_BLOCK)
    return max(loss - se * (df / 2) ** 0.5, 0.0)


def _wilson_size(p: float, se: float, info: MetricInfo) -> float:
    # n = p(1 - p) / se², with 1 / rows added above and 1 / (rows * units) below, so that
    # it is still n for a binomial share, and is the number of units at p = 0 or 1.
    return (p * (1 - p) + 1 / info.n_rows) / (se**2 + 1 / info.n_rows / info.n_units)


def _wilson(p: float, se: float, info: MetricInfo, z: float) -> Bounds:
    if not info.n_rows:
        return 0.0, 1.0
    p = min(max(p, 0.0), 1.0)
    n = _wilson_size(p, se, info)

    def lower(p: float) -> float:
        c = z**2 / n
        bound = (p + c / 2 - z * np.sqrt((p * (1 - p) + c / 4) / n)) / (1 + c)
        if (events := p * n) < min(3, n / 2):
            # Wilson's bound is too high after one or two events, where Poisson's is exact.
            exact = gammaincinv(events, ndtr(-z)) / n if events > 1e-9 else 0.0
            bound -= max(bound - exact, 0) * min(3 - events, 1)
        return float(bound)

    return lower(p), 1 - lower(1 - p)


def _log_scale(loss: float, se: float, cost: float, info: MetricInfo, z: float) -> Bounds:
    """Give loss * exp(± z se / loss), with room above for errors that no row shows."""
    factor = np.exp(z * min(se / loss, 3.0)) if loss > 0 else 1.0  # capped for a loss near 0
    n = info.n_units
    if cost and info.credits_agreement and 0 < n < info.n_rows:
        n = max(n, min(_wilson_size(min(loss / cost, 0.5), se / cost, info), info.n_rows))
    unseen = cost * z * abs(z) / (n + z**2)  # Wilson's bound for 0 of n, times cost
    return loss / factor, max(loss * factor, loss + z * se, loss + unseen)


def _draws(distribution: ScoreDistribution) -> Array:
    """Give the valid draws, rescaled if fixed rows were drawn at another size."""
    estimate, design = distribution.estimate, distribution.design
    if design.mode in RESCORED and design.variance_scale != 1:
        return estimate + np.sqrt(design.variance_scale) * (distribution.valid - estimate)
    return distribution.valid


def _percentile(distribution: ScoreDistribution, tail: float) -> Bounds:
    low, high = np.quantile(_draws(distribution), [tail, 1 - tail])
    return low, high


def _basic(distribution: ScoreDistribution, tail: float) -> Bounds:
    low, high = _percentile(distribution, tail)
    return 2 * distribution.estimate - high, 2 * distribution.estimate - low


def _normal(distribution: ScoreDistribution, tail: float) -> Bounds:
    half_width = -ndtri(tail) * _draws(distribution).std(ddof=1)
    return distribution.estimate - half_width, distribution.estimate + half_width


def corrected_t_half_width(scores: Array, test_per_train: float, tail: float) -> float:
    """Nadeau and Bengio (2003): t * sqrt(s² (1 / splits + n_test / n_train))."""
    n_splits = max(int(np.isfinite(scores).sum()), 2)
    variance = finite_variance(scores) * (1 / n_splits + test_per_train)
    return float(-stdtrit(n_splits - 1, tail) * np.sqrt(variance))


def _corrected_t(distribution: ScoreDistribution, tail: float) -> Bounds:
    estimate, folds = distribution.estimate, distribution.folds
    assert folds is not None
    share = distribution.design.fold_share or 1 - 1 / folds.shape[1]
    half_width = corrected_t_half_width(folds.ravel(), (1 - share) / share, tail)
    return estimate - half_width, estimate + half_width


def _bca(distribution: ScoreDistribution, tail: float) -> Bounds:
    """Efron (1987): the quantiles at Φ(z0 + (z0 ± z) / (1 - a (z0 ± z)))."""
    estimate, jackknife, draws = distribution.estimate, distribution.jackknife, _draws(distribution)
    assert jackknife is not None
    # Draws that equal the estimate, to rounding, count as half below it.
    tied = np.abs(draws - estimate) <= 1e-9 * np.ptp(draws)
    below = np.where(tied, 0.5, draws < estimate).mean()
    z0 = ndtri(np.clip(below, 0.5 / len(draws), 1 - 0.5 / len(draws)))
    left_out, a = jackknife[np.isfinite(jackknife)], 0.0
    if len(left_out) and np.ptp(left_out) > 1e-9 * np.ptp(draws):
        influence = left_out.mean() - left_out
        a = (influence**3).sum() / (6 * (influence**2).sum() ** 1.5)
    shifted = z0 + ndtri(tail) * np.array([1, -1])
    low, high = np.quantile(draws, ndtr(z0 + shifted / np.maximum(1 - a * shifted, 1e-9)))
    return low, high


METHODS: dict[str, Callable[[ScoreDistribution, float], Bounds]] = {
    "auto": _auto,
    "percentile": _percentile,
    "basic": _basic,
    "normal": _normal,
    "corrected_t": _corrected_t,
    "bca": _bca,
}


def check_method(method: str, design: Design) -> None:
    check_choice("method", method, METHODS)
    if method == "corrected_t" and design.mode != "out_of_bag":
        needs = "the folds of an out-of-bag run"
    elif method == "bca" and (design.mode not in RESCORED or design.unit == "blocks"):
        needs = "a fixed model or statistic on independent rows or groups"
    elif method != "auto" and design.out_of_fold:
        needs = "the predictions of one model, not those of several folds"
    elif method not in ("auto", "corrected_t") and design.is_short:
        raise ValueError(
            f"method={method!r} needs more draws than a default run makes. Run again with "
            f"method={method!r} or n_resamples={TEXTBOOK_DRAWS}."
        )
    else:
        return
    raise ValueError(f"method={method!r} is valid only for {needs}. Use method='auto'.")


def _alpha(level: float, distribution: ScoreDistribution) -> float:
    return -np.expm1(np.log(level) / distribution.n_tests)  # Šidák: 1 - level^(1 / tests)


def in_band(distribution: ScoreDistribution) -> ConfidenceInterval:
    """Give the default interval for one point of a curve.

    A simultaneous band needs far tails, where Wilson's bounds for a share near 0 or 1 are too
    close. So it takes in those of Jeffreys' beta distribution too.
    """
    info, p = distribution.info, distribution.estimate
    low, high = interval(distribution, method="auto")
    if distribution.n_tests == 1 or info.bounds != (0, 1) or not (info.n_units and 0 < p < 1):
        return ConfidenceInterval(low, high)
    n = _wilson_size(p, standard_error(distribution)[0], info)
    tail = _alpha(distribution.design.confidence_level, distribution) / 2
    ends = betaincinv(n * p + 0.5, n * (1 - p) + 0.5, [tail, 1 - tail])
    return ConfidenceInterval(min(low, ends[0]), max(high, ends[1]))


def interval(
    distribution: ScoreDistribution,
    level: float | None = None,
    method: str | None = None,
    alternative: str = "two-sided",
) -> ConfidenceInterval:
    """A ``level`` or ``method`` of None is the run's own."""
    design, stored = distribution.design, distribution.stored
    own = design.confidence_level, design.method, "two-sided"
    level, method = own[0] if level is None else level, method or own[1]
    if "low" in stored and (level, method, alternative) == own:
        return ConfidenceInterval(stored["low"], stored["high"])
    check_share("confidence_level", level, 0.95)
    check_method(method, design)
    check_choice("alternative", alternative, ("two-sided", "greater", "less"))
    if np.isnan(distribution.estimate):
        return ConfidenceInterval(np.nan, np.nan)
    alpha = _alpha(level, distribution)
    tail = alpha / 2 if alternative == "two-sided" else alpha
    formula = METHODS[method] if distribution.varies else _auto
    low, high = formula(distribution, tail)
    # Where a textbook rule collapses to a point, the default still has honest bounds.
    if formula is not _auto and abs(high - low) <= 1e-12 * abs(high):
        low, high = _auto(distribution, tail)
    bounds = distribution.info.bounds
    return ConfidenceInterval(
        bounds.low if alternative == "less" else float(np.clip(low, *bounds)),
        bounds.high if alternative == "greater" else float(np.clip(high, *bounds)),
    )
