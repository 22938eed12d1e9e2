"""How far the bounds would move with another seed, and how many draws that calls for."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from .differences import subtract
from .distribution import Distributions, ScoreDistribution
from .intervals import interval
from .variance import finite_variance

_N_RERUNS = 48
N_REPEATS = 3
# For "auto": the first round's draws, the Monte Carlo error to stop at as a share of the
# interval's width, and the limit on draws and folds together.
_WITH_FITS = 60, 0.025, 2_000
_WITHOUT_FITS = 500, 0.01, 20_000


class MonteCarloError(NamedTuple):
    """The standard deviation of the less steady bound, by source."""

    draws: float
    repeats: float

    @property
    def total(self) -> float:
        return float(np.hypot(*self))


def monte_carlo_error(run: ScoreDistribution, alternative: str = "two-sided") -> MonteCarloError:
    """Imitate reruns by resampling the run's own draws, and then its repeats."""
    rng, run = np.random.default_rng(0), replace(run, stored={})

    def sd_of_bounds(reruns: list[ScoreDistribution]) -> float:
        bounds = np.array([interval(rerun, alternative=alternative) for rerun in reruns])
        return max(finite_variance(bound) for bound in bounds.T) ** 0.5

    def other_draws() -> ScoreDistribution:
        rerun = replace(run, scores=rng.choice(run.scores, len(run.scores)))
        if run.design.mode == "search":  # its estimate is the mean of the draws
            shift = np.nanmean(rerun.scores) - run.valid.mean()
            rerun = replace(rerun, estimate=run.estimate + shift)
        return rerun

    from_draws = sd_of_bounds([other_draws() for _ in range(_N_RERUNS)])
    if run.repeats is None or run.folds is None:
        return MonteCarloError(from_draws, 0.0)
    reruns, sets, steps = [], run.redrawn, rng.standard_normal(_N_RERUNS)
    # The estimate is a mean over repeats, so it moves by sd(repeats) / sqrt(repeats).
    for step in steps / steps.std() * np.sqrt(finite_variance(run.repeats) / len(run.repeats)):
        folds = rng.choice(run.folds.ravel(), run.folds.shape)
        other = None if sets is None else sets[..., rng.integers(sets.shape[2], size=sets.shape[2])]
        estimate = float(np.clip(run.estimate + step, *run.info.bounds))
        reruns.append(replace(run, estimate=estimate, folds=folds, redrawn=other))
    return MonteCarloError(from_draws, sd_of_bounds(reruns))


class Budget:
    """The totals that a run is to reach. ``n_resamples`` is None for "auto"."""

    def __init__(self, n_resamples: int | None, refits: bool = False, n_folds: int = 0) -> None:
        first_draws, self.tolerance, self.most = _WITH_FITS if refits else _WITHOUT_FITS
        self.is_auto, self.n_folds = n_resamples is None, n_folds
        self.n_draws = n_resamples or first_draws
        self.n_repeats = N_REPEATS * (1 + self.is_auto) if n_folds else 0

    def grow(self, models: Sequence[Distributions]) -> bool:
        """Raise the totals if the bounds are not steady yet, and say whether they rose."""
        if not self.is_auto:
            return False
        error, n_fold_fits = _least_steady(models), self.n_repeats * self.n_folds
        spent, excess = self.n_draws + n_fold_fits, (error.total / self.tolerance) ** 2 - 1
        if excess <= 0 or self.most - spent < max(self.n_folds, 1):
            return False
        step = min(ceil(spent * np.clip(excess, 0.15, 0.5)), self.most - spent)
        # Either variance falls as 1 / fits. Grow the one with the greater variance per fit.
        if self.n_folds and error.repeats**2 * self.n_draws > error.draws**2 * n_fold_fits:
            self.n_repeats += max(step // self.n_folds, 1)
        else:
            self.n_draws += step
        return True


def _least_steady(models: Sequence[Distributions]) -> MonteCarloError:
    """Find the largest Monte Carlo error, as a share of width, differences included."""
    distributions = [distribution for model in models for distribution in model.values()]
    distributions += [subtract(a[name], b[name]) for a, b in pairwise(models) for name in a]
    shares = [MonteCarloError(0, 0)]
    for distribution in distributions:
        low, high = interval(distribution)
        if high > low:
            shares.append(MonteCarloError(*np.divide(monte_carlo_error(distribution), high - low)))
    return max(shares, key=lambda share: share.total)
