"""From a score distribution to the default rule's standard error."""

import numpy as np

from .._typing import Array
from .distribution import ScoreDistribution

# In cross-validation each row also trains the models that score the other rows, which adds
#   min(multiple * V_folds, most * V_rows)
# to V_rows, the variance over draws of rows. V_folds is the variance of the same draw's
# deviation between repeats. For a smooth metric, theory gives (folds - 1, 1). Labels flip
# all or nothing, which inflates V_folds, so their (multiple, most) were set by simulation.
COUPLING = {"smooth": (9.0, 1.0), "labels": (2.5, 0.5)}
# With one repeat V_folds is unknown, and this share of V_refits is added, up to V_rows.
COUPLING_FROM_REFITS = 0.5
# One choice, such as a tree's first split, can move a score further than any average over folds
# shows. So V_refits is a floor, less this many V_rows for the refits' chance mistakes on each row.
ROW_NOISE = 1.25
# Factors where there is nothing to measure the coupling by: theory's largest, and a typical one.
OUT_OF_FOLD_FACTOR, OUT_OF_BAG_FACTOR = 2.0, 1.3
# The ends of a block cut off min(reach / block length, most) of the variance. This much is
# assumed, in periods, and a reach that was measured may count for more.
ASSUMED_REACH, MOST_ASSUMED, MOST_MEASURED = 5.0, 0.25, 0.5
# A learning curve's shape is unknown, so the gain from all rows is known to about this share.
GAIN_ERROR = 0.5


def finite_mean(values: Array, axis: int | None = None) -> Array:
    finite = np.isfinite(values)
    with np.errstate(invalid="ignore"):
        return np.where(finite, values, 0).sum(axis=axis) / finite.sum(axis=axis)


def finite_variance(values: Array) -> float:
    """Pool the variance along the last axis, skipping NaN; 0 if nothing varies."""
    finite = np.isfinite(values)
    deviations = np.where(finite, values - finite_mean(values, -1)[..., None], 0)
    df = np.maximum(finite.sum(axis=-1) - 1, 0).sum()
    return float((deviations**2).sum() / max(df, 1))


def standard_error(distribution: ScoreDistribution) -> tuple[float, float]:
    """Give the standard error of the estimate, and its degrees of freedom."""
    if distribution.stored:
        return distribution.stored["se"], distribution.stored["df"]
    info, (variance, simulation_df) = distribution.info, _variance(distribution)
    if (length := distribution.design.block_length) > 1:
        measured = min(distribution.design.reach / length, MOST_MEASURED)
        variance *= 1 + max(min(ASSUMED_REACH / length, MOST_ASSUMED), measured)
    # For n units in H strata, se² = variance * n / (n - H), and 1 / df gains 1 / (n - H).
    unit_df = max(info.n_independent - info.n_strata, 1)
    variance = variance * (1 + info.n_strata / unit_df) + (GAIN_ERROR * distribution.gain) ** 2
    return max(variance**0.5, info.min_standard_error), 1 / (1 / unit_df + 1 / simulation_df)


def refit_variance(distribution: ScoreDistribution) -> float:
    """Give V_refits: how far one fitted model's score differs from another's."""
    effects = distribution.refit_effects
    return 0.0 if effects is None else distribution.design.variance_scale * finite_variance(effects)


def _variance(distribution: ScoreDistribution) -> tuple[float, float]:
    """Give the bootstrap variance, and the degrees of freedom that its draws leave."""
    design, sets = distribution.design, distribution.redrawn
    df = max(distribution.n_rescored - 1, 1)
    if sets is None:
        factor = OUT_OF_BAG_FACTOR if design.mode in ("out_of_bag", "search") else 1.0
        factor = OUT_OF_FOLD_FACTOR if design.out_of_fold else factor
        v_draws = factor * design.variance_scale * finite_variance(distribution.scores)
        return v_draws, max(len(distribution.valid) - 1, 1)
    v_rows, v_refits = finite_variance(sets.reshape(len(sets), -1)), refit_variance(distribution)
    if design.mode == "held_out":
        share = v_refits / (v_rows + v_refits or 1)
        refit_df = max(len(distribution.valid) - 1, 1)
        return v_rows + v_refits, 1 / ((1 - share) ** 2 / df + share**2 / refit_df)  # Satterthwaite
    floor = v_refits - ROW_NOISE * v_rows
    if len(sets) == 1:
        return max(v_rows + min(COUPLING_FROM_REFITS * v_refits, v_rows), floor), df
    v_folds = finite_variance(sets[1:, 0] - sets[:-1, 1]) / 2
    multiple, most = COUPLING["labels" if distribution.info.reads_labels else "smooth"]
    coupled = v_rows + min(multiple * v_folds, most * v_rows)
    # The refits are set against one repeat, whose own noise is taken out again.
    return max(coupled, floor - v_folds), df
