"""Weights for the scores, as opposed to weights for the fit."""

from typing import Any

import numpy as np

from .._typing import Array
from .columns import column

# In a run's metadata this holds the weights, or None if the scores are to have none.
SCORE_WEIGHT = "score_weight"
# A class's share changes if its odds move by this factor, and this many standard errors.
_MATERIAL_ODDS, _BEYOND_CHANCE = 1.25, 4.0


def read_weights(name: str, values: Any, n_rows: int) -> Array | None:
    if name.startswith(SCORE_WEIGHT) and np.ndim(values) == 0:
        if values != 1:
            raise ValueError(f"{name} must be one weight per row, or 1 for none; got {values!r}.")
        return None
    weights = column(name, values, n_rows).astype(float)
    if weights.min() < 0 or not weights.any():
        raise ValueError(f"{name} must be non-negative, with at least one non-zero weight.")
    return weights


def check_class_shares(weights: Array, target: Array, labels: list[Any]) -> None:
    """Ask about weights that were given for the fit, if they would rebalance the scores too."""
    counts, totals, squares = (np.bincount(target, w) for w in (None, weights, weights**2))
    with np.errstate(all="ignore"):
        means, others = totals / counts, (totals.sum() - totals) / (len(target) - counts)
        within = np.maximum(squares - totals * means, 0)
        pooled = np.nansum(within) / len(target)
        variance = np.fmax(within / (counts - 1), pooled) / counts + pooled / (len(target) - counts)
        is_material = np.abs(np.log(means / others)) > np.log(_MATERIAL_ODDS)
    # One large weight in a class of one or two rows could be chance.
    is_clear = (counts > 2) & ((means - others) ** 2 > _BEYOND_CHANCE**2 * variance)
    if not (shifted := is_material & is_clear).any():
        return
    code = int(np.argmax(np.where(shifted, means, -1)))
    raise ValueError(
        f"sample_weight would weight the scores too, and make class {labels[code]!r} "
        f"{totals[code] / totals.sum():.1%} of them instead of {counts[code] / len(target):.1%}. "
        "If the weights only balance the classes for the fit, pass score_weight=1. If they "
        "describe the population, as survey weights do, pass them as score_weight too."
    )
