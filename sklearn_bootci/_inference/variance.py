"""The default rule: from a score distribution to its standard error."""

import numpy as np

from .._typing import Array
from .distribution import ScoreDistribution

# In cross-validation each row also trains the models that score the other rows, which adds
#   min(multiple * V_folds, most * V_rows)
# to V_rows, the variance over draws of rows. V_folds is the variance of the same draw's
# deviation between repeats. For a smooth metric, theory gives (folds - 1, 1). Labels flip
# all or nothing, which inflates V_folds, so their (multiple, most) were set by simulation.
_COUPLING = {"smooth": (9.0, 1.0), "labels": (2.0, 1 / 3)}
# Draws train on fewer distinct rows than the real model and overstate its variance, so only
# this share of theirs is a floor. It is 1 for a model that tunes itself, whose one choice
# can move its score further than any average over folds shows.
_OUT_OF_BAG_FLOOR = 0.5
# Without repeats of out-of-fold predictions V_folds is unknown; this is a typical total factor.
_OUT_OF_BAG_ALONE = 1.3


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
    info, design = distribution.info, distribution.design
    variance = design.variance_scale * finite_variance(distribution.scores)
    n_draws = len(distribution.valid)
    if (sets := distribution.redrawn) is not None:
        v_rows = finite_variance(sets.reshape(len(sets), -1))
        v_folds = finite_variance(sets[1:, 0] - sets[:-1, 1]) / 2
        multiple, most = _COUPLING["labels" if info.reads_labels else "smooth"]
        coupled = v_rows + min(multiple * v_folds, most * v_rows)
        variance *= 1 if info.self_tuning else _OUT_OF_BAG_FLOOR
        if coupled >= variance:
            variance, n_draws = coupled, (len(sets) + 1) * sets.shape[2]
    elif design.mode in ("out_of_bag", "search"):
        variance *= _OUT_OF_BAG_ALONE
    # se² = variance * n / (n - 1), and 1 / df = 1 / (n - 1) + 1 / (draws - 1), for n units.
    unit_df = max(info.n_independent - 1, 1)
    se = float(np.sqrt(variance * (1 + 1 / unit_df)))
    return max(se, info.min_standard_error), 1 / (1 / unit_df + 1 / max(n_draws - 1, 1))
