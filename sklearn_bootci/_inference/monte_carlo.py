"""How far the bounds would move with another seed, and how many draws that calls for."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from .._typing import Array
from .differences import subtract
from .distribution import Design, Distributions, ScoreDistribution
from .intervals import TEXTBOOK_DRAWS, interval
from .variance import finite_variance, refit_variance

_N_RERUNS = 48
N_REPEATS = 3
# The default rule's draws. With the other fits, and the one that ``memory`` checks by, they come
# to at most 60 out of bag and 30 with held-out rows.
_DEFAULT_DRAWS = {"out_of_bag": 20, "held_out": 28}
_DEFAULT_DRAWS |= {"fixed": 1000, "backtest": 1000, "search": 500, "statistic": 2000}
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

    def resampled(sets: Array | None) -> Array | None:
        return None if sets is None else sets[..., rng.integers(sets.shape[2], size=sets.shape[2])]

    def other_draws() -> ScoreDistribution:
        picks, effects = rng.integers(len(run.scores), size=len(run.scores)), run.refit_effects
        effects = None if effects is None else effects[picks]
        rerun = replace(run, scores=run.scores[picks], refit_effects=effects)
        if run.design.mode == "search":  # its estimate is the mean of the draws
            shift = np.nanmean(rerun.scores) - run.valid.mean()
            rerun = replace(rerun, estimate=run.estimate + shift)
        return replace(rerun, redrawn=resampled(run.redrawn)) if run.folds is None else rerun

    from_draws = sd_of_bounds([other_draws() for _ in range(_N_RERUNS)])
    if run.folds is None:
        return MonteCarloError(from_draws, 0.0)
    reruns, steps = [], rng.standard_normal(_N_RERUNS)
    for step in steps / steps.std() * _sd_over_folds(run):
        folds, sets = rng.choice(run.folds.ravel(), run.folds.shape), resampled(run.redrawn)
        estimate = float(np.clip(run.estimate + step, *run.info.bounds))
        sets = None if sets is None else sets + (estimate - run.estimate)
        reruns.append(replace(run, estimate=estimate, folds=folds, redrawn=sets))
    return MonteCarloError(from_draws, sd_of_bounds(reruns))


def _sd_over_folds(run: ScoreDistribution) -> float:
    """Give the standard deviation of the estimate over other choices of folds."""
    assert run.repeats is not None
    if run.design.given_splits:
        return 0.0
    if len(run.repeats) == 1:  # a fold lacks this share of the rows, where a draw redraws all
        return float(np.sqrt((1 - run.design.fold_share) * refit_variance(run)))
    repeats = run.repeats
    if run.gain and run.halves is not None:
        gaps = np.nan_to_num(repeats - run.halves)
        repeats = repeats + gaps * np.clip(run.gain / (gaps.mean() or np.inf), 0, 1)
    return float(np.sqrt(finite_variance(repeats) / len(repeats)))


class Budget:
    """The totals that a run is to reach, given ``n_resamples`` as the user passed it.

    ``n_repeats`` is None unless the user's ``cv`` fixes it.
    """

    def __init__(
        self,
        n_resamples: Any,
        design: Design,
        fits_per_repeat: int = 0,
        n_repeats: int | None = None,
    ) -> None:
        refits = design.mode in ("out_of_bag", "held_out")
        first_draws, self.tolerance, self.most = _WITH_FITS if refits else _WITHOUT_FITS
        self.is_auto, self.fits_per_repeat = n_resamples == "auto", fits_per_repeat
        default = TEXTBOOK_DRAWS if refits and not design.is_short else _DEFAULT_DRAWS[design.mode]
        self.n_draws: int = first_draws if self.is_auto else n_resamples or default
        self.can_repeat = bool(fits_per_repeat) and n_repeats is None
        self.n_repeats = N_REPEATS * (1 + self.is_auto) if self.can_repeat else n_repeats or 0

    def grow(self, models: Sequence[Distributions]) -> bool:
        """Raise the totals if the bounds are not steady yet, and say whether they rose."""
        if not self.is_auto:
            return False
        error, n_fold_fits = _least_steady(models), self.n_repeats * self.fits_per_repeat
        error = error if self.can_repeat else error._replace(repeats=0.0)
        spent, excess = self.n_draws + n_fold_fits, (error.total / self.tolerance) ** 2 - 1
        if excess <= 0 or self.most - spent < max(self.fits_per_repeat, 1):
            return False
        step = min(ceil(spent * np.clip(excess, 0.15, 0.5)), self.most - spent)
        # Either variance falls as 1 / fits. Grow the one with the greater variance per fit.
        if error.repeats**2 * self.n_draws > error.draws**2 * n_fold_fits:
            self.n_repeats += max(step // self.fits_per_repeat, 1)
        else:
            self.n_draws += step
        return True


def _least_steady(models: Sequence[Distributions]) -> MonteCarloError:
    """Find the largest Monte Carlo error, as a share of width, differences included."""
    distributions = [distribution for model in models for distribution in model.values()]
    distributions += [subtract(a[k], b[k]) for a, b in pairwise(models) for k in a if k in b]
    shares = [MonteCarloError(0, 0)]
    for distribution in distributions:
        low, high = interval(distribution)
        if high > low:
            shares.append(MonteCarloError(*np.divide(monte_carlo_error(distribution), high - low)))
    return max(shares, key=lambda share: share.total)
