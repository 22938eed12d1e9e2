"""Put the scores of several folds' models on one scale, so that they can be ranked together.

A model's scores shift with its training rows' prevalence, which moves against that of
the rows it scores, and they stretch with a penalty that a search picks. Pooled as they
are, they would rank the folds and not the rows.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from scipy.special import logit

from .._data.responses import STANDARDISED, Responses, respond
from .._data.rows import Rows
from .._inference.variance import finite_mean, finite_variance

_NEGLIGIBLE_SHIFT = 0.05  # in standard deviations of the log odds
_SAMPLED_ROWS = 200


def standardise(
    model: Any, responses: Responses, methods: Iterable[str], shared: Rows
) -> Responses:
    """Standardise responses by the model's responses to rows that all folds share."""
    standardised = {}
    for method, common in respond(model, shared, [(method,) for method in methods]).items():
        own, common = responses[method].astype(float), common.astype(float)
        with np.errstate(all="ignore"):
            if method == "predict_proba":
                margin = (logit(own) - logit(common.mean(axis=0))).round(12)
            else:
                sd = np.where(np.ptp(common, axis=0) > 0, common.std(axis=0), 1)
                margin = (own - np.median(common, axis=0)) / sd
        standardised[STANDARDISED + method] = np.nan_to_num(margin)
    return standardised


def pool(folds: Sequence[Responses]) -> Responses:
    """Join the responses that every fold has."""
    methods = [method for method in folds[0] if all(method in fold for fold in folds)]
    key = STANDARDISED + "predict_proba"
    if key in methods and (
        _are_level(folds) or _are_votes([f["predict_proba"][:, -1] for f in folds])
    ):
        methods.remove(key)
    return {method: np.concatenate([fold[method] for fold in folds]) for method in methods}


def _are_level(folds: Sequence[Responses]) -> bool:
    """Say whether the folds' probabilities shift too little, beside their spread, to matter."""
    with np.errstate(all="ignore"):
        log_odds = [logit(fold["predict_proba"][:_SAMPLED_ROWS].astype(float)) for fold in folds]
        margins = [fold[STANDARDISED + "predict_proba"][:_SAMPLED_ROWS] for fold in folds]
        shifts = np.array([finite_mean(a - b, 0) for a, b in zip(log_odds, margins, strict=True)])
    return all(
        finite_variance(shift) <= _NEGLIGIBLE_SHIFT**2 * finite_variance(own)
        for shift, own in zip(shifts.T, np.concatenate(log_odds).T, strict=True)
    )


def _are_votes(folds: list[Any]) -> bool:
    """Shares of votes recur across folds. They have a common scale, and ties worth keeping."""
    values, n_folds = np.unique(np.concatenate([np.unique(f) for f in folds]), return_counts=True)
    return bool(np.isin(np.concatenate(folds), values[n_folds > 1]).mean() > 0.5)
