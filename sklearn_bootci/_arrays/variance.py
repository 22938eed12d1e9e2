"""The standard error behind the default interval."""

import numpy as np

from .kernels.base import Array, ratio
from .record import Design, Evidence

# In cross-validation each row also trains the models that score the other rows, which
# ties their errors together. The variance that this adds is read from how much the
# predictions change between repeats: (multiple of that, most as a share of the rest).
# For a smooth metric, theory gives folds - 1 and a doubling. Labels flip all or nothing,
# which looks like more change for the same effect, so theirs were set by simulation.
_COUPLING = {"smooth": (9.0, 1.0), "labels": (2.0, 1 / 3)}
# Draws train on fewer distinct rows than the real model, so they overstate its variance
# and only half of theirs is a floor. All of it is for a model that tunes itself, whose
# one choice can move its score further than any average over folds shows.
_OUT_OF_BAG_FLOOR = 0.5
# Without repeats of out-of-fold predictions the coupling cannot be read, so allow a typical amount.
_OUT_OF_BAG_ALONE = 1.3


def finite_mean(values: Array, axis: int | None = None) -> Array:
    finite = np.isfinite(values)
    return ratio(np.where(finite, values, 0).sum(axis=axis), finite.sum(axis=axis))


def finite_variance(values: Array) -> float:
    """Pool the variance along the last axis, skipping NaN; 0 if nothing varies."""
    finite = np.isfinite(values)
    deviations = np.where(finite, values - finite_mean(values, -1)[..., None], 0)
    freedom = np.maximum(finite.sum(axis=-1) - 1, 0).sum()
    return float((deviations**2).sum() / max(freedom, 1))


def standard_error(evidence: Evidence, design: Design) -> tuple[float, float]:
    """Give the standard error of the estimate, and its degrees of freedom."""
    variance = design.spread * finite_variance(evidence.scores)
    n_draws = len(evidence.valid)
    if evidence.reweighted is not None:
        sets = evidence.reweighted
        rows = finite_variance(sets.reshape(len(sets), -1))
        change = finite_variance(sets[1:, 0] - sets[:-1, 1]) / 2
        multiple, most = _COUPLING["labels" if evidence.basis.reads_labels else "smooth"]
        coupled = rows + min(multiple * change, most * rows)
        variance *= 1 if evidence.basis.self_tuning else _OUT_OF_BAG_FLOOR
        if coupled >= variance:
            variance, n_draws = coupled, (len(sets) + 1) * sets.shape[2]
    elif design.mode in ("out_of_bag", "search"):
        variance *= _OUT_OF_BAG_ALONE
    free_units = max(evidence.basis.n_independent - 1, 1)
    freedom = 1 / (1 / free_units + 1 / max(n_draws - 1, 1))
    return float(np.sqrt(variance * (1 + 1 / free_units))), freedom
