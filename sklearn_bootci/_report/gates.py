"""Whether a bound meets a threshold, and the sentence that says so."""

import warnings
from collections.abc import Hashable, Mapping
from math import isfinite, isnan
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from .._inference.distribution import Distributions, ScoreDistribution
from .._inference.intervals import interval
from .._inference.monte_carlo import monte_carlo_error
from ..exceptions import BootstrapWarning, RequirementError
from .rounding import percent
from .sentences import pair_of

FEWEST_VALID_DRAWS = 50


class Verdict(NamedTuple):
    met: bool
    sentence: str
    could_flip: bool = False


def require(distributions: Distributions, at_least: Any, at_most: Any) -> None:
    verdicts = []
    for side, limits in ("at least", at_least), ("at most", at_most):
        if not isinstance(limits, Mapping):
            limits = {} if limits is None else dict.fromkeys(distributions, limits)
        for name, limit in limits.items():
            if name not in distributions:
                raise ValueError(f"No metric {name!r}; this result has {list(distributions)}.")
            if not isinstance(limit, Real) or not isfinite(limit):
                raise ValueError(f"A threshold must be a finite number; got {limit!r}.")
            verdicts.append(_judge(name, distributions[name], side, float(limit)))
    if not verdicts:
        raise ValueError("require needs a threshold: at_least or at_most.")
    if missed := [verdict.sentence for verdict in verdicts if not verdict.met]:
        raise RequirementError("\n".join(missed))
    if close := [verdict.sentence for verdict in verdicts if verdict.could_flip]:
        warnings.warn("\n".join(close), BootstrapWarning, stacklevel=3)


def _judge(name: Hashable, distribution: ScoreDistribution, side: str, limit: float) -> Verdict:
    estimate, n_valid = distribution.estimate, len(distribution.valid)
    if distribution.design.method == "auto":
        # A scorer that reads the model cannot be rescored, so it has only its refits.
        n_folds = 0 if distribution.folds is None else int(np.isfinite(distribution.folds).sum())
        n_valid = max(distribution.n_rescored, n_valid + n_folds)
    if distribution.is_difference:
        name = f"The difference in {name}{pair_of(distribution)}"
    alternative = "greater" if side == "at least" else "less"
    bound = interval(distribution, alternative=alternative)[alternative == "less"]
    opening = f"{name} is not shown to be {side} {limit:g}"
    if isnan(bound):
        return Verdict(False, f"{opening}: there is too little data for a bound.")
    if n_valid < FEWEST_VALID_DRAWS and not distribution.design.is_short:
        reason = (
            f"its bound rests on {n_valid} valid draws, and a verdict needs {FEWEST_VALID_DRAWS}"
        )
        return Verdict(False, f"{opening}: {reason}. Raise n_resamples.")
    is_real = isfinite(bound) and abs(bound - estimate) > 1e-12 * abs(estimate)
    if not (is_real or distribution.varies or distribution.is_difference):
        return Verdict(False, f"{opening}: its draws never vary, so it has no real bound.")
    met = bound >= limit if side == "at least" else bound <= limit
    # Show enough digits that the bound does not look equal to the limit.
    digits = next((n for n in range(3, 17) if f"{bound:.{n}g}" != f"{limit:.{n}g}"), 3)
    sentence = (
        f"{f'{name} is {side} {limit:g}' if met else opening}: the estimate is "
        f"{estimate:.{digits}g}, and with {percent(distribution.design.confidence_level)} "
        f"confidence it is {side} {bound:.{digits}g}."
    )
    error = monte_carlo_error(distribution, alternative).total
    if could_flip := abs(bound - limit) < 2 * error:
        sentence += (
            f" Monte Carlo error ({error:.2g}) could flip this verdict with another seed; "
            "n_resamples='auto' steadies the bound."
        )
    return Verdict(met, sentence, could_flip)
