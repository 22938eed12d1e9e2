"""Why an estimate may be off centre: folds train on fewer rows, and some scores are biased."""

from dataclasses import replace
from math import hypot

import numpy as np

from .distribution import RESCORED, ScoreDistribution
from .variance import finite_mean, finite_variance, standard_error

# A gap in the learning curve is halved at this many standard errors, and ignored well below.
FLAT_GAP = 2.0
# The gain is at most this share of the gap between folds and draws, which lie nearer than halves.
MOST_OF_DRAW_GAP = 0.5
# No loss is taken to fall faster than rows to this power.
STEEPEST_POWER = 2.0
# Where the curve cannot be measured, a loss may still fall as rows to this power, or by
# this many standard errors if that is more.
STEEP_POWER, LEAST_ASSUMED_GAIN = 0.25, 1 / 3
_OUT_OF_FOLD_SHARE = 0.8  # cross_val_predict's default
# The bootstrap finds about half of a bias that comes from a kink or from rare classes.
BIAS_MULTIPLE = 2.0
# A bias below this many standard errors does not matter.
NEGLIGIBLE_BIAS = 0.1


def for_all_rows(distribution: ScoreDistribution) -> ScoreDistribution:
    """Carry a cross-validated score along the learning curve, to a model fitted on all rows.

    Halves give a clean slope, which moves the estimate. Any other is only a ``possible_gain``,
    since the copies in a draw hurt some learners more than the loss of rows does.
    """
    estimate, info, design = distribution.estimate, distribution.info, distribution.design
    if not np.isfinite(estimate):
        return distribution
    gain = possible = 0.0
    if distribution.halves is not None and np.isfinite(distribution.halves).any():
        gain = _gain(distribution, estimate - float(finite_mean(distribution.halves)), 0.5)
        most = MOST_OF_DRAW_GAP * _draw_gap(distribution)
        gain = float(np.clip(gain, min(most, 0), max(most, 0)))
        gain = float(np.sign(gain)) * min(abs(gain), _room(distribution, upwards=gain > 0))
    elif design.fold_share > design.draw_share + 0.1:
        possible = _gain(distribution, _draw_gap(distribution), design.draw_share)
    else:
        possible = _assumed_gain(distribution, design.fold_share or _OUT_OF_FOLD_SHARE)
    # A class with one row scores nothing out of fold, but the final model has learnt it.
    possible = max(possible, info.lone_class_share * _above_worst(distribution), key=abs)
    return replace(distribution, estimate=estimate + gain, gain=gain, possible_gain=possible)


def _gain(distribution: ScoreDistribution, gap: float, smaller_share: float) -> float:
    """Extend a line in log(rows) from a smaller share of the rows through the folds' share."""
    folds, share = distribution.folds, distribution.design.fold_share
    assert folds is not None
    if not gap:
        return 0.0
    shrinkage = gap**2 / (gap**2 + FLAT_GAP**2 * finite_variance(folds) / folds.shape[1])
    return float(shrinkage * gap * np.log(1 / share) / np.log(share / smaller_share))


def _room(distribution: ScoreDistribution, upwards: bool) -> float:
    """Give the greatest gain that is credible, however badly smaller fits break down."""
    estimate, folds = distribution.estimate, distribution.folds
    assert folds is not None
    share = 1 - distribution.design.fold_share**STEEPEST_POWER
    if np.isfinite(end := distribution.info.bounds[upwards]):
        return share * abs(end - estimate)
    # Without a known end, stop short of 0, and of an extreme that most folds share.
    extreme = (np.max if upwards else np.min)(folds[np.isfinite(folds)].tolist() or [np.nan])
    is_edge = np.mean(folds == extreme) > 0.5
    return min(share * abs(estimate), share * abs(extreme - estimate) if is_edge else np.inf)


def _draw_gap(distribution: ScoreDistribution) -> float:
    """Give how far the folds' models outscore those of the draws, on the same rows."""
    effects, repeats = distribution.refit_effects, distribution.repeats
    estimate = distribution.estimate
    if effects is None or repeats is None:
        return float(np.nan_to_num(estimate - finite_mean(distribution.scores)))
    return float(np.nan_to_num(estimate - repeats[0] - finite_mean(effects)))


def _assumed_gain(distribution: ScoreDistribution, share: float) -> float:
    if (greater_is_better := distribution.info.greater_is_better) is None:
        return 0.0
    loss = abs(distribution.info.bounds[greater_is_better] - distribution.estimate)
    steep = loss * (1 - share**STEEP_POWER) if np.isfinite(loss) else 0.0
    gain = max(steep, LEAST_ASSUMED_GAIN * standard_error(distribution)[0])
    return gain if greater_is_better else -gain


def allowances(distribution: ScoreDistribution) -> tuple[float, float]:
    """Give how far to extend the lower and the upper bound, for a bias that may be there."""
    if stored := distribution.stored:
        return stored.get("below", 0.0), stored.get("above", 0.0)
    # If a share s of the classes occur once, about s² more never occur, and may score nothing.
    unseen_classes = -(distribution.info.lone_class_share**2) * _above_worst(distribution)
    shifts = np.array([distribution.possible_gain, -_bootstrap_bias(distribution), unseen_classes])
    return hypot(*shifts[shifts < 0]), hypot(*shifts[shifts > 0])


def _above_worst(distribution: ScoreDistribution) -> float:
    info = distribution.info
    worst = info.bounds.low if info.greater_is_better else info.bounds.high
    return distribution.estimate - worst if np.isfinite(worst) else 0.0


def _bootstrap_bias(distribution: ScoreDistribution) -> float:
    """Give twice the bias that the draws show, fading out as it nears a negligible size."""
    design, sets = distribution.design, distribution.redrawn
    if sets is None and design.mode not in RESCORED:
        return 0.0  # these draws differ from the estimate in their models too
    draws, scale = (distribution.scores, design.variance_scale) if sets is None else (sets, 1.0)
    draws = draws[np.isfinite(draws)] - (distribution.estimate - distribution.gain)
    if len(draws) < 2:
        return 0.0
    # Skew moves the mean of the draws, and ties their median, but a bias moves both.
    bias = scale * float(np.median([0.0, draws.mean(), np.median(draws)]))
    # With few draws, two standard errors of their mean are more than what is negligible.
    share = max(NEGLIGIBLE_BIAS, 2 * np.sqrt(scale / max(distribution.n_rescored, 1)))
    excess = abs(bias) - share * np.sqrt(scale) * draws.std()
    return float(np.sign(bias) * BIAS_MULTIPLE * np.clip(2 * excess, 0, abs(bias)))
