"""How many draws and repeats a run gets."""

from itertools import pairwise
from math import ceil
from typing import NamedTuple, Protocol

import numpy as np

from .._arrays.differences import subtract
from .._arrays.intervals import interval
from .._arrays.monte_carlo import Wobble, wobble
from .._arrays.record import Record
from .options import Options
from .progress import Advance, progress

N_REPEATS = 3


class Auto(NamedTuple):
    """Where ``n_resamples="auto"`` starts, and when it stops."""

    first_draws: int
    first_repeats: int
    tolerance: float  # Monte Carlo error as a share of the interval's width
    most: int  # draws and fold fits together


REFITS = Auto(first_draws=60, first_repeats=6, tolerance=0.025, most=2_000)
RESCORES = Auto(first_draws=500, first_repeats=0, tolerance=0.01, most=20_000)


class Run(Protocol):
    auto: Auto
    n_folds: int  # 0 without cross-validation
    n_models: int  # how many steps of the progress bar one draw is

    def extend(self, n_draws: int, n_repeats: int, advance: Advance) -> None:
        """Bring the run up to these totals."""

    def records(self) -> list[Record]: ...


def complete(run: Run, options: Options) -> list[Record]:
    is_auto = options.n_resamples is None
    n_draws = options.n_resamples or run.auto.first_draws
    n_repeats = (run.auto.first_repeats if is_auto else N_REPEATS) if run.n_folds else 0
    spent = 0
    while True:
        before, spent = spent, n_draws + n_repeats * run.n_folds
        with progress(options, (spent - before) * run.n_models) as advance:
            run.extend(n_draws, n_repeats, advance)
        records = run.records()
        worst = _least_steady(records, options) if is_auto else Wobble(0, 0)
        excess, room = (worst.total / run.auto.tolerance) ** 2 - 1, run.auto.most - spent
        if excess <= 0 or room < max(run.n_folds, 1):
            return records
        step = min(ceil(spent * np.clip(excess, 0.15, 0.5)), room)
        # Either variance falls as one over its fits. Grow the one that falls faster.
        if run.n_folds and worst.repeats**2 * n_draws > worst.draws**2 * (spent - n_draws):
            n_repeats += max(step // run.n_folds, 1)
        else:
            n_draws += step


def _least_steady(records: list[Record], options: Options) -> Wobble:
    """Find the largest Monte Carlo error, as a share of width, differences included."""
    design = records[0].design
    evidence = [item for record in records for item in record.evidence.values()]
    for a, b in pairwise(records):
        evidence += [subtract(a.evidence[name], b.evidence[name]) for name in a.evidence]
    shares = [Wobble(0, 0)]
    for item in evidence:
        low, high = interval(item, design, options.confidence_level, options.method)
        if high > low:
            movement = wobble(item, design, options.confidence_level, options.method)
            shares.append(Wobble(*np.divide(movement, high - low)))
    return max(shares, key=lambda share: share.total)
