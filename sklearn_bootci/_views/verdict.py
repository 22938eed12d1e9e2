"""Whether a bound meets a threshold, and the sentence that says so."""

from math import isnan
from typing import NamedTuple

import numpy as np

from .._arrays.intervals import interval
from .._arrays.monte_carlo import wobble
from .._arrays.record import Design, Evidence
from .tables import percent

FEWEST_VALID_DRAWS = 50


class Verdict(NamedTuple):
    met: bool
    could_flip: bool
    sentence: str


def judge(
    name: str,
    evidence: Evidence,
    design: Design,
    level: float,
    method: str,
    side: str,
    limit: float,
) -> Verdict:
    """``side`` is "at least" or "at most"."""
    name = f"The difference in {name}" if evidence.is_difference else name
    alternative = "greater" if side == "at least" else "less"
    bound = interval(evidence, design, level, method, alternative)[alternative == "less"]
    opening = f"{name} is not shown to be {side} {limit:g}"
    if isnan(bound):
        return Verdict(False, False, f"{opening}: there is too little data for a bound.")
    if len(evidence.valid) < FEWEST_VALID_DRAWS:
        return Verdict(
            False,
            False,
            f"{opening}: its bound rests on {len(evidence.valid)} valid draws, and a verdict "
            f"needs {FEWEST_VALID_DRAWS}. Raise n_resamples.",
        )
    if bound == evidence.estimate and not evidence.is_difference and not np.ptp(evidence.valid):
        return Verdict(False, False, f"{opening}: its draws never vary, so it has no real bound.")
    met = bound >= limit if side == "at least" else bound <= limit
    # Show enough digits that the bound does not look equal to the limit.
    digits = next((n for n in range(3, 17) if f"{bound:.{n}g}" != f"{limit:.{n}g}"), 3)
    sentence = (
        f"{f'{name} is {side} {limit:g}' if met else opening}: the estimate is "
        f"{evidence.estimate:.{digits}g}, and with {percent(level)} confidence it is {side} "
        f"{bound:.{digits}g}."
    )
    error = wobble(evidence, design, level, method, alternative).total
    could_flip = abs(bound - limit) < 2 * error
    if could_flip:
        sentence += (
            f" Monte Carlo error ({error:.2g}) could flip this verdict with another seed; "
            "n_resamples='auto' steadies the bound."
        )
    return Verdict(met, could_flip, sentence)
