"""For one model: each of its fits, the rows that it was asked about, and what it said."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from joblib import wrap_non_picklable_objects

from .._data.responses import FIT, PredictedRows, Responses
from .._data.rows import Rows
from .._inference.distribution import Design
from .._inference.monte_carlo import N_REPEATS
from .._metrics.declaration import Metrics
from .._metrics.weighted import methods_of
from .._resampling.samplers import Sampler
from .._typing import Array
from .._warnings import Raised
from .pooling import pool

STORE_BYTES = 128 * 2**20
_FEWEST_DRAWS, _AMPLE_DRAWS = 20, 200
_NO_ROWS = np.empty(0, dtype=np.int32)


class Fit(NamedTuple):
    """A refit's responses to the rows at ``indices``, each of which counts ``counts`` times.

    ``scores`` were computed where it was fitted. They are all that is left of a fit past the
    memory bound, and NaN for one that failed.
    """

    scores: Array
    indices: Array = _NO_ROWS
    counts: Array | None = None
    responses: Responses = {}  # noqa: RUF012
    lacks_class: bool = False
    error: str | None = None
    log: Sequence[Raised] = ()
    effects: Array | None = None  # of a draw: its scores without the luck of the scored rows
    moves: Sequence[Array] = ()  # by name: how far other draws of held-out rows move those
    model: Any = None  # of a backtest's split, if a scorer reads it

    def without_predictions(self) -> "Fit":
        return self._replace(indices=_NO_ROWS, counts=None, responses={})


@dataclass(eq=False)
class Predictions:
    """``rows`` are all that can be scored, and ``sampler`` redraws them.

    ``responses`` are those of ``model``, fitted on all training rows. A frozen model has no more.
    """

    rows: Rows
    sampler: Sampler
    design: Design
    metrics: Metrics
    responses: Responses
    model: Any = None
    n_folds: int = 0
    n_halves: int = 0
    is_repeated: bool = False
    scores_all_rows: bool = False  # whether each draw predicted all of the held-out rows
    scored_share: float = 0.632  # of the rows, that one draw predicts: 1 - 1/e of held-out rows
    given: tuple[Array, int] | None = None  # positions among the user's rows, and their number
    folds: list[Fit] = field(default_factory=list)  # each repeat's folds, then its halves
    draws: list[Fit] = field(default_factory=list)
    repeat_scores: list[Any] = field(default_factory=list)
    n_paired: int = 0  # how many out-of-bag draws have their effects
    # What other metrics need, if they are to be read as they would have been at the start:
    methods: tuple[str, ...] = ()  # the response methods that the model has
    saved: Any = None  # how predictions that came without a model were read
    series: Any = None  # a pandas target, whose index a function may use
    notes: tuple[str, ...] = ()  # on the fits
    model_text: str = ""  # the estimator, for a report
    n_training_rows: int = 0  # if they are not the scored ones

    def __post_init__(self) -> None:
        # From here on, groups are the sampler's units, and positions are among these rows.
        rows = replace(self.rows, groups=self.sampler.units, group_name=self.design.unit)
        rows = replace(rows, origin=None, dates=None)
        needs_X = any(metric.needs_X for metric in self.metrics)
        self.series = rows.y if hasattr(rows.y, "iloc") else self.series
        self.rows = rows if needs_X else rows.lean()
        if self.series is not None and not all(metric.kernel for metric in self.metrics):
            self.rows = replace(self.rows, y=self.series)

    @property
    def final(self) -> PredictedRows:
        return PredictedRows(self.rows, self.responses, self.model)

    @property
    def responded(self) -> set[str]:
        """Name the responses that ``centre`` has."""
        worked = [set(fit.responses) for fit in self.repeat(0) if fit.error is None]
        return set.intersection(*worked) if worked else set(self.responses)

    def of_fit(self, fit: Fit) -> PredictedRows:
        return PredictedRows(self.rows.take(fit.indices), fit.responses)

    @property
    def fits_per_repeat(self) -> int:
        return self.n_folds + self.n_halves

    @property
    def needed_fits(self) -> list[Fit]:
        """All but the halves, which a model may be unable to fit and the rule can do without."""
        folds = [f for i, f in enumerate(self.folds) if i % self.fits_per_repeat < self.n_folds]
        return folds + self.draws

    def repeat(self, number: int) -> list[Fit]:
        return self.folds[number * self.fits_per_repeat :][: self.n_folds]

    def halves(self, repeat: int) -> list[Fit]:
        return self.folds[repeat * self.fits_per_repeat + self.n_folds :][: self.n_halves]

    def centre(self, repeat: int = 0) -> PredictedRows:
        """Give the predictions behind the estimate: a repeat's pooled folds, or ``final``."""
        return self.pooled(self.repeat(repeat)) if self.n_folds else self.final

    def pooled(self, fits: list[Fit]) -> PredictedRows:
        """A row is absent if its fold failed, and recurs if the user's splits overlap."""
        fits = [fit for fit in fits if fit.error is None] or fits
        indices = np.concatenate([fit.indices for fit in fits])
        order = np.argsort(indices, kind="stable")
        is_whole = np.array_equal(indices[order], np.arange(len(self.rows)))
        responses = pool([fit.responses for fit in fits])
        if any(fit.model is not None for fit in fits) or not self.rows.outputs.are_predicted:
            responses[FIT] = np.arange(len(fits)).repeat([len(fit.indices) for fit in fits])
        responses = {key: own[order] for key, own in responses.items()}
        return PredictedRows(self.rows if is_whole else self.rows.take(indices[order]), responses)

    def capacity(self) -> tuple[int, int]:
        """Count the repeats and the draws whose predictions fit within the memory bound."""
        n_classes, share, kind = len(self.rows.names), self.scored_share, self.rows.outputs.kind
        of_predict = {"multilabel": n_classes / 8, "multioutput": n_classes}.get(kind, 1)
        methods = {*methods_of(self.metrics)}
        width = sum(of_predict if own == ("predict",) else n_classes for own in methods)
        n_sets = STORE_BYTES / (8 * (1 + width) * len(self.rows)) - 1 - len(self.rows.metadata)
        per_repeat = 1 + bool(self.n_halves)
        n_repeats = max(N_REPEATS, int((n_sets - _AMPLE_DRAWS * share) / 2 / per_repeat))
        n_draws = int((n_sets - per_repeat * n_repeats * bool(self.n_folds)) / share)
        return n_repeats, n_draws if n_draws >= _FEWEST_DRAWS else 0

    def kept(self, notes: tuple[str, ...]) -> "Predictions | None":
        """Give what a result holds: no X or model, and nothing if too little fits the bound."""
        rows, metrics = replace(self.rows, X=None), []
        arrays = rows.target, rows.groups, *rows.metadata.values(), *self.responses.values()
        size = sum({id(array): getattr(array, "nbytes", 0) for array in arrays}.values())
        n_repeats, n_draws = self.capacity() if self.draws else (0, size <= STORE_BYTES)
        for metric in self.metrics:
            function = None  # one that needs X cannot be called again
            if metric.function is not None and not metric.needs_X:
                function = wrap_non_picklable_objects(partial(metric.function, **metric.options))
            metrics.append(replace(metric, function=function, options={}))
        folds = self.folds[: n_repeats * self.fits_per_repeat]
        fits: Any = {"folds": folds, "draws": self.draws[:n_draws], "notes": notes}
        return replace(self, rows=rows, metrics=metrics, model=None, **fits) if n_draws else None
