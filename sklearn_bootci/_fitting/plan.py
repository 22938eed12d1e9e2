"""All that a run's fits need, checked before the first of them. Workers get a copy."""

from collections.abc import Collection
from dataclasses import replace
from time import perf_counter
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn import get_config

from .._data.fit_arguments import FitData
from .._data.routing import check_all_routed
from .._inference.diagnostics import check_enough_events
from .._inference.distribution import Mode
from .._inference.intervals import TEXTBOOK_DRAWS
from .._metrics.known import SCORES
from .._metrics.parsing import resolve_metrics, try_on_model
from .._options import Options
from .._predictions.store import Predictions
from .._resampling.given_splits import folds_per_repeat, read_splits
from .._resampling.samplers import MIN_UNITS, N_FOLDS, Sampler, Stream, generator
from .._resampling.splits import Splits, model_seed
from .._validation import is_integer
from .learner import Learner

# This many refits show the luck of the held-out rows by themselves, so predict only those drawn.
_MANY_DRAWS = 100


class Plan:
    """``folds`` are a search's own splits. Without them, the mode follows from the data."""

    in_sample = False  # whether to score each draw out of bag, on its own rows, and on all rows
    fit_seconds = 0.0

    def __init__(
        self, models: list[Any], data: FitData, scoring: Any, options: Options, folds: Any = ()
    ) -> None:
        self.data, self.options, self.config = data, options, get_config()
        self.n_workers = effective_n_jobs(options.n_jobs)
        self.learners = [Learner(model, data.train, data.constants) for model in models]
        if folds:  # a search scores all its candidates alike
            self.metrics = [resolve_metrics(scoring, data.scored, models[0])] * len(models)
        else:
            self.metrics = [resolve_metrics(scoring, data.scored, model) for model in models]
        if scoring is None and len({own[0].names for own in self.metrics}) > 1:
            raise ValueError("The estimators' own score methods differ. Pass scoring.")
        routes = [m.routes for own in self.metrics for m in own] + [e.routes for e in self.learners]
        check_all_routed([*data.constants, *data.train.metadata, *data.scored.metadata], routes)

        mode: Mode = "search" if folds else "out_of_bag" if data.test is None else "held_out"
        mode = "fixed" if all(each.is_frozen for each in self.learners) else mode
        sampler = self.sampler = options.sampler(data.train)
        if mode in ("out_of_bag", "held_out"):
            self.sampler = options.sampler(data.scored, "The held-out data", full_size=True)
            check_enough_events(data.train, sampler.units)
        self.splits = splits = self._splits(mode, sampler, folds)
        shares = {"fold_share": splits.fold_share, "draw_share": -np.expm1(-sampler.drawn_share)}
        scored = data.scored
        if splits.given and mode == "out_of_bag":
            scored = replace(scored, X=None).take(
                np.unique(np.hstack([t for _, t in splits.given]))
            )
            Sampler(len(scored), groups=scored.groups).check_size("The rows that cv scores")
        self.design = options.design(
            mode, sampler, scored, given_splits=bool(splits.given), **shares
        )
        self.memory_keys: list[str | None] = []

    def _splits(self, mode: Mode, sampler: Sampler, folds: Any) -> Splits:
        cv, n_draws, seed = self.options.cv, self.options.n_resamples, self.options.seed
        if cv is not None and mode != "out_of_bag":
            raise ValueError(
                "cv gives the folds behind an out-of-bag estimate. With held-out rows or a "
                "FrozenEstimator there are none, so leave it as None."
            )
        if mode == "held_out":
            n_draws = n_draws or (0 if self.options.method == "auto" else TEXTBOOK_DRAWS)
            is_few = isinstance(n_draws, str) or n_draws < _MANY_DRAWS
            return Splits(sampler, seed, test_sampler=self.sampler, scores_all_rows=is_few)
        if mode != "out_of_bag":
            return Splits(sampler, seed, len(folds), given=folds)
        if cv is None:
            return Splits(sampler, seed, min(N_FOLDS, sampler.n_units), n_halves=2)
        if not is_integer(cv):
            remedy = "Pass a number of folds, or a splitter such as GroupKFold()."
            given = read_splits(cv, self.data.train, seed, remedy)
            return Splits(sampler, seed, folds_per_repeat(given, sampler.n_rows), given=given)
        if cv > sampler.n_units:
            raise ValueError(f"cv={cv} is more than the {sampler.n_units} {sampler.unit_name}.")
        return Splits(sampler, seed, int(cv))

    @property
    def n_folds(self) -> int:
        return self.splits.n_folds

    @property
    def n_repeats(self) -> int | None:
        """The repeats that the user's ``cv`` makes; None for the default folds, or for none."""
        if self.splits.n_halves or not self.n_folds:
            return None
        return len(self.splits.given) // self.n_folds or 1

    def __sizeof__(self) -> int:
        # Dask ships an argument once per worker, not once per task, if it looks large.
        return 2**20

    def fit_in_full(self, model: int) -> Predictions:
        """Fit on all training rows, and try the metrics. This shows any plain error at once."""
        rows, seed = self.data.scored, model_seed(generator(self.options.seed, Stream.MODEL))
        started = perf_counter()
        fitted = self.learners[model].fit(self.data.train, seed)
        self.fit_seconds = max(self.fit_seconds, perf_counter() - started)
        if self.n_folds and all(metric.kernel for metric in self.metrics[model]):
            rows = rows.take(np.arange(MIN_UNITS))  # enough to find a missing method
        self.metrics[model], responses = try_on_model(self.metrics[model], fitted, rows)
        design = self.design._replace(n_fits=int(self.design.mode != "fixed"))
        responses = {} if self.n_folds else responses
        return replace(self.open_store(model), design=design, responses=responses, model=fitted)

    def open_store(self, model: int) -> Predictions:
        rows, splits = self.data.scored, self.splits
        store = Predictions(rows, self.sampler, self.design, self.metrics[model], {})
        if self.n_folds:
            store.n_folds, store.n_halves = splits.n_folds, splits.n_halves
            store.is_repeated = self.n_repeats != 1
            store.scored_share = splits.sampler.out_of_bag_share
        elif splits.scores_all_rows:
            store.scores_all_rows, store.scored_share = True, 1.0
        if rows.origin is not None:
            store.given = np.bincount(rows.origin, minlength=self.data.n_given) > 0
        return store

    def standardised(self, model: int, methods: Collection[str]) -> set[str]:
        """Name the responses that folds put on a common scale, for rankings and for curves."""
        rankers = [metric.reads[0] for metric in self.metrics[model] if metric.ranks]
        ranked = {next((method for method in own if method in methods), "") for own in rankers}
        # Stratified folds of rows share their prevalence, so a curve can do with their raw risks.
        unlike = {*SCORES[: 1 + (self.design.unit != "rows")], *ranked}
        return unlike.intersection(methods, SCORES)

    def skip_needless_checks(self) -> None:
        """Call this once every learner has been fitted with all of its checks."""
        if all(metric.kernel for own in self.metrics for metric in own):  # a user's keeps them all
            skipped = (
                each.needless_checks(self.data.train, self.data.test) for each in self.learners
            )
            self.config |= dict.fromkeys(set.intersection(*skipped), True)
