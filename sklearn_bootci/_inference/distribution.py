"""The scores behind one interval: all that inference needs, and nothing that can fit."""

from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import scipy
import sklearn

from .._typing import Array
from .._version import __version__

Mode: TypeAlias = Literal["out_of_bag", "held_out", "fixed", "statistic", "search", "backtest"]
# The modes whose draws score the same predictions or data again, with no refit.
RESCORED = "fixed", "statistic", "backtest"

VERSIONS = {
    "sklearn-bootci": __version__,
    "scikit-learn": sklearn.__version__,
    "NumPy": np.__version__,
    "SciPy": scipy.__version__,
}


class Range(NamedTuple):
    """The values that a metric can take."""

    low: float = -np.inf
    high: float = np.inf

    @classmethod
    def of(cls, bounds: Any) -> "Range":
        """Read a pair in which None is an open end."""
        with suppress(TypeError, ValueError):
            pairs = zip((None, None) if bounds is None else bounds, cls(), strict=True)
            if (read := cls(*(end if b is None else float(b) for b, end in pairs))).span > 0:
                return read
        raise ValueError(
            f"bounds must be (low, high), such as (0, 1) or (0, None); got {bounds!r}."
        )

    @property
    def span(self) -> float:
        return self.high - self.low

    def times(self, sign: int) -> "Range":
        return self if sign > 0 else Range(0.0 - self.high, 0.0 - self.low)


class MetricInfo(NamedTuple):
    """What a metric means, and what it rests on. Counts are Kish's effective sizes."""

    bounds: Range
    greater_is_better: bool | None
    n_independent: float  # the scored rows, groups or blocks
    n_rows: float  # the rows that the metric counts: positives, for recall
    n_units: float  # the groups or blocks that those rows fall in
    error_cost: float = 0.0  # one more wrong row would move the score by error_cost / n_rows
    reads_labels: bool = False
    edge_costs: tuple[float, float] = (0.0, 0.0)  # error_cost down and up, where it was measured
    from_edges: tuple[float, float] = (0.0, 0.0)  # how far the estimate is from the low, high edge
    min_standard_error: float = 0.0
    has_bound: bool = True  # False if no draw, range or changed row shows how it could differ
    n_strata: float = 1.0  # the sets of units that are drawn apart
    unseen_move: float = 0.0  # signed, by one row or group beyond the most extreme
    lone_class_share: float = 0.0  # of an average over classes: those with one row or group
    is_weighted: bool = False
    is_entry: bool = False  # of a vector, a Series or a dict, whose other entries can do without it
    # Whether groups that score alike leave less room for errors that none of them shows.
    credits_agreement: bool = False
    ceiling: float = 1.0  # if under 1, a share of the rows that the score cannot exceed
    is_negated: bool = False  # whether a scorer has reversed a loss's sign
    ideal: float | None = None  # where neither greater nor less is better

    @property
    def is_share(self) -> bool:
        """Whether it moves within its range as a share of rows does."""
        return bool(np.isfinite(self.bounds.span) and self.error_cost)

    def as_share(self, counted: float) -> "MetricInfo":
        """Describe a score that is a share of this fraction of the rows, scaled to its bounds."""
        n_rows, n_units = max(counted * self.n_rows, 1), max(counted * self.n_units, 1)
        return self._replace(n_rows=n_rows, n_units=n_units, error_cost=self.bounds.span)


class Design(NamedTuple):
    """How a run was made. Var(score on all scored rows) = variance_scale * Var(draws)."""

    mode: Mode
    resampled: str
    unit: str
    data: str
    variance_scale: float
    seed: int
    confidence_level: float
    method: str
    n_fits: int = 0
    n_failed_draws: int = 0
    versions: Mapping[str, str] = VERSIONS
    block_length: int = 1
    reach: float = 0.0  # of the dependence, in periods, where it was measured
    n_backtest_splits: int = 0
    fold_share: float = 0.0  # the share of the rows that a fold's model is trained on
    draw_share: float = 0.0  # and that a draw's is, not counting copies
    given_splits: bool = False  # whether the folds are the user's own
    out_of_fold: bool = False  # whether fixed predictions came from cross-validation
    is_short: bool = False  # whether it made only the refits that the default rule needs
    within_group: bool = False  # whether the rows of one group were drawn, in a run of groups
    compared: Sequence[str] = ()  # for a difference, the first minus the second


@dataclass(frozen=True, eq=False)
class ScoreDistribution:
    """An estimate and the scores around it.

    Repeat r's out-of-fold predictions are scored under two sets of draws: ``redrawn[r, 0]``
    shares its draws with repeat r - 1, and ``redrawn[r, 1]`` with repeat r + 1. With held-out
    rows there is one "repeat": the estimate, moved as draws of those rows move each refit's score.
    """

    estimate: float
    scores: Array  # (draws,)
    info: MetricInfo
    design: Design
    repeats: Array | None = None  # (repeats,): the pooled score of each cross-validation
    folds: Array | None = None  # (repeats, folds)
    redrawn: Array | None = None  # (repeats, 2, draws in a set)
    halves: Array | None = None  # (repeats,): the pooled score of models fitted on half the rows
    refit_effects: Array | None = None  # (draws,): scores, without the luck of the scored rows
    jackknife: Array | None = None  # (parts left out,)
    gain: float = 0.0  # from training on all rows; part of the estimate
    possible_gain: float = 0.0  # one that is too uncertain for that, and extends a bound
    is_difference: bool = False
    n_tests: float = 1.0  # how many independent tests its family of intervals is worth
    # A loaded result keeps what the rule produced: se, df, allowances, its line of the table.
    stored: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for array in self.arrays().values():
            array.setflags(write=False)

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self.__post_init__()

    def arrays(self) -> dict[str, Array]:
        return {name: v for name, v in vars(self).items() if isinstance(v, np.ndarray)}

    @property
    def valid(self) -> Array:
        return self.scores[np.isfinite(self.scores)]

    @property
    def n_rescored(self) -> int:
        """Count the draws of scored rows behind the default rule; repeats share half of theirs."""
        if self.redrawn is None:
            return len(self.valid)
        n_repeats = len(self.redrawn)
        return int(np.isfinite(self.redrawn).sum()) * (n_repeats + 1) // (2 * n_repeats)

    @property
    def varies(self) -> bool:
        valid = self.valid
        return len(valid) > 1 and bool(np.ptp(valid) > 1e-12 * np.abs(valid).max())

    def unmoved(self) -> "ScoreDistribution":
        """Take the gain out of the estimate, and let it extend a bound instead."""
        possible = self.possible_gain + self.gain
        return replace(self, estimate=self.estimate - self.gain, gain=0.0, possible_gain=possible)

    def checked_for_bound(self) -> "ScoreDistribution":
        has_bound = self.varies or any((self.info.error_cost, *self.info.edge_costs))
        return self if has_bound else replace(self, info=self.info._replace(has_bound=False))


Distributions: TypeAlias = Mapping[Any, ScoreDistribution]


class Selection(NamedTuple):
    """A search's own scores for its winner, by metric, and each candidate's share of wins."""

    best_scores: Mapping[Hashable, float]
    best_index: int
    win_rates: tuple[float, ...]
