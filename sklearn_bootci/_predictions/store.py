"""For one model: each of its fits, the rows that it was asked about, and what it said."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from joblib import wrap_non_picklable_objects

from .._data.responses import PredictedRows, Responses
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
_FEWEST_DRAWS, _AMPLE_DRAWS = 30, 200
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

    def without_predictions(self) -> "Fit":
        return Fit(self.scores, lacks_class=self.lacks_class, error=self.error, log=self.log)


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
    self_tuning: bool = False
    n_folds: int = 0
    scored_share: float = 0.632  # of the rows, that one draw scores: 1 - 1/e of held-out rows
    given: Array | None = None  # which of the user's rows these are, if only some
    folds: list[Fit] = field(default_factory=list)  # repeat after repeat
    draws: list[Fit] = field(default_factory=list)
    repeat_scores: list[Any] = field(default_factory=list)

    def __post_init__(self) -> None:
        # From here on, groups are the sampler's units, and positions are among these rows.
        rows = replace(
            self.rows, groups=self.sampler.units, group_name=self.design.unit, origin=None
        )
        needs_X = any(metric.needs_X for metric in self.metrics)
        self.rows = rows if needs_X else rows.lean(any(not m.kernel for m in self.metrics))

    @property
    def final(self) -> PredictedRows:
        return PredictedRows(self.rows, self.responses, self.model)

    def of_fit(self, fit: Fit) -> PredictedRows:
        return PredictedRows(self.rows.take(fit.indices), fit.responses)

    def repeat(self, number: int) -> list[Fit]:
        return self.folds[number * self.n_folds : (number + 1) * self.n_folds]

    def centre(self, repeat: int = 0) -> PredictedRows:
        """Give the predictions behind the estimate: a repeat's pooled folds, or else ``final``.

        A row is absent if its fold failed, and recurs if the user's splits overlap.
        """
        if not self.n_folds:
            return self.final
        fits = [fit for fit in self.repeat(repeat) if fit.error is None] or self.repeat(repeat)
        indices = np.concatenate([fit.indices for fit in fits])
        order = np.argsort(indices, kind="stable")
        is_whole = np.array_equal(indices[order], np.arange(len(self.rows)))
        responses = {key: own[order] for key, own in pool([fit.responses for fit in fits]).items()}
        return PredictedRows(self.rows if is_whole else self.rows.take(indices[order]), responses)

    def capacity(self) -> tuple[int, int]:
        """Count the repeats and the draws whose predictions fit within the memory bound."""
        n_classes, share = len(self.rows.labels) or 1, self.scored_share
        width = sum(1 if own == ("predict",) else n_classes for own in {*methods_of(self.metrics)})
        n_sets = STORE_BYTES / (8 * (1 + width) * len(self.rows)) - 1 - len(self.rows.metadata)
        n_repeats = max(N_REPEATS, int((n_sets - _AMPLE_DRAWS * share) / 2))
        n_draws = int((n_sets - n_repeats) / share)
        return n_repeats, n_draws if n_draws >= _FEWEST_DRAWS else 0

    def kept(self) -> "Predictions | None":
        """Give what a result holds: no X or model, and nothing if too little fits the bound."""
        rows, metrics = replace(self.rows, X=None), []
        arrays = rows.target, rows.groups, *rows.metadata.values(), *self.responses.values()
        size = sum({id(array): getattr(array, "nbytes", 0) for array in arrays}.values())
        n_repeats, n_draws = self.capacity() if self.draws else (0, size <= STORE_BYTES)
        for metric in self.metrics:
            function = wrap_non_picklable_objects(partial(metric.function, **metric.options))
            function = None if metric.needs_X else function  # it cannot be called without X
            metrics.append(replace(metric, function=function, options={}))
        fits: Any = {"folds": self.folds[: n_repeats * self.n_folds], "draws": self.draws[:n_draws]}
        return replace(self, rows=rows, metrics=metrics, model=None, **fits) if n_draws else None
