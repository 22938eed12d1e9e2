"""How far the bounds would move with another seed."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .intervals import interval
from .record import Design, Evidence
from .variance import finite_variance

_N_RERUNS = 48


class Wobble(NamedTuple):
    """The standard deviation of the less steady bound, by source."""

    draws: float
    repeats: float

    @property
    def total(self) -> float:
        return float(np.hypot(*self))


def wobble(
    evidence: Evidence, design: Design, level: float, method: str, alternative: str = "two-sided"
) -> Wobble:
    """Imitate reruns by resampling the run's own draws, and then its repeats."""
    rng = np.random.default_rng(0)

    def movement(reruns: list[Evidence]) -> float:
        bounds = np.array([interval(run, design, level, method, alternative) for run in reruns])
        return max(finite_variance(bound) for bound in bounds.T) ** 0.5

    def other_draws() -> Evidence:
        rerun = replace(evidence, scores=rng.choice(evidence.scores, len(evidence.scores)))
        if design.mode == "search":  # its estimate is the mean of the draws
            shift = np.nanmean(rerun.scores) - evidence.valid.mean()
            rerun = replace(rerun, estimate=evidence.estimate + shift)
        return rerun

    def other_repeats(step: float) -> Evidence:
        assert evidence.repeats is not None
        assert evidence.folds is not None
        noise = np.sqrt(finite_variance(evidence.repeats) / len(evidence.repeats))
        folds = rng.choice(evidence.folds.ravel(), evidence.folds.shape)
        sets = evidence.reweighted
        if sets is not None:
            sets = sets[..., rng.integers(sets.shape[2], size=sets.shape[2])]
        estimate = float(np.clip(evidence.estimate + step * noise, *evidence.basis.limits))
        return replace(evidence, estimate=estimate, folds=folds, reweighted=sets)

    from_draws = movement([other_draws() for _ in range(_N_RERUNS)])
    if evidence.repeats is None:
        return Wobble(from_draws, 0.0)
    steps = rng.standard_normal(_N_RERUNS)
    return Wobble(from_draws, movement([other_repeats(step) for step in steps / steps.std()]))
