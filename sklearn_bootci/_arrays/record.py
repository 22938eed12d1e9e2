"""The plain record of a run: all that any interval needs, and nothing that can fit."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import scipy
import sklearn

from .._version import __version__
from .kernels.base import PROPORTION, Array, Range

Mode: TypeAlias = Literal["out_of_bag", "held_out", "fixed", "statistic", "search"]


class Basis(NamedTuple):
    """What a metric rests on. All counts are effective ones, which weights reduce."""

    limits: Range
    n_independent: float  # the scored rows, groups or blocks
    rows_counted: float  # the rows that the metric counts: positives, for recall
    units_counted: float  # the groups or blocks that those rows fall in
    miss: float = 0.0  # the cost of a mistake that these rows happen not to show
    reads_labels: bool = False
    is_loss: bool = False  # whether lower is better
    self_tuning: bool = False  # whether the model makes choices by splitting its rows


@dataclass(frozen=True, eq=False)
class Evidence:
    """The numbers behind one interval.

    ``repeats`` and ``folds`` are the scores of repeated cross-validation. For each
    repeat, ``reweighted`` holds its predictions' scores under two sets of draws: one
    shared with the repeat before, one with the repeat after. A difference sets
    ``n_tests``: how many independent tests its family of differences is worth.
    """

    estimate: float
    scores: Array
    basis: Basis
    repeats: Array | None = None
    folds: Array | None = None
    reweighted: Array | None = None
    jackknife: Array | None = None
    is_difference: bool = False
    n_tests: float = 1.0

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

    def as_share_if_likely(self, sign: int) -> "Evidence":
        """Take a metric of unknown range for a share if it stops dead at 0 or 1.

        ``sign`` says whether such a share would be negated, or is 0 if that is unknown.
        """
        values = np.r_[self.valid, self.estimate]
        limits = PROPORTION.times(sign or (-1 if values.min() < 0 else 1))
        if not sign and not values.any():
            limits = Range(-1.0, 1.0)
        inside = limits.low <= values.min() and values.max() <= limits.high
        if inside and (np.isin(limits, values).any() or np.ptp(values) == 0):
            return replace(self, basis=self.basis._replace(limits=limits, miss=1.0))
        return self


_VERSIONS = {
    "sklearn-bootci": __version__,
    "scikit-learn": sklearn.__version__,
    "NumPy": np.__version__,
    "SciPy": scipy.__version__,
}


@dataclass(frozen=True)
class Design:
    """How a run was made.

    ``spread`` turns the variance of the draws into that of a score on all scored rows.
    """

    mode: Mode
    resampled: str
    unit: str
    data: str
    spread: float
    seed: int
    n_fits: int = 0
    versions: Mapping[str, str] = field(default_factory=_VERSIONS.copy)


class Selection(NamedTuple):
    """How a search chose: its own scores for the winner, and each candidate's share of wins."""

    best_scores: Mapping[str, float]
    best_index: int
    win_rates: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Record:
    design: Design
    evidence: Mapping[str, Evidence]
    notes: tuple[str, ...] = ()
    selection: Selection | None = None
