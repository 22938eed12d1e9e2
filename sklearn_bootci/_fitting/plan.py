"""All that a run's fits need, checked before the first of them. Workers get a copy."""

import warnings
from collections.abc import Collection
from dataclasses import replace
from time import perf_counter
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn import get_config
from sklearn.model_selection import TimeSeriesSplit

from .._data.copies import notes_on_copies
from .._data.fit_arguments import FitData
from .._data.responses import METHODS, PredictedRows, Responses
from .._data.routing import check_all_routed
from .._data.rows import Rows
from .._inference.diagnostics import check_enough_events
from .._inference.distribution import Mode
from .._inference.intervals import TEXTBOOK_DRAWS
from .._metrics.known import SCORES
from .._metrics.parsing import resolve_metrics
from .._metrics.trial import try_on_model, with_totals
from .._options import Options
from .._predictions.store import Predictions
from .._resampling.backtests import in_time_order, notes_on_cut_dates
from .._resampling.given_splits import TrainTest, folds_per_repeat, read_splits
from .._resampling.samplers import MIN_UNITS, N_FOLDS, Sampler, Stream, generator
from .._resampling.schemes import BlockBootstrap
from .._resampling.splits import Splits, model_seed
from .._validation import is_integer
from ..exceptions import BootstrapWarning
from .learner import Learner
from .validation_sets import check_by_features, check_by_predictions, check_is_earlier

# This many refits show the luck of the held-out rows by themselves, so predict only those drawn.
_MANY_DRAWS = 100
_UNGROUPED = (
    "{} splits rows internally and cannot be given groups. The interval holds, but the model may "
    "overfit; turn that split off, or give it a cv, if you can."
)


class Plan:
    """``folds`` are a search's own splits. Without them, the mode follows from the data."""

    in_sample = False  # whether to score each draw out of bag, on its own rows, and on all rows
    fit_seconds = 0.0

    def __init__(
        self, models: list[Any], data: FitData, scoring: Any, options: Options, folds: Any = ()
    ) -> None:
        self.data, self.options, self.config = data, options, get_config()
        self.n_workers = effective_n_jobs(options.n_jobs)
        self.learners = [Learner(model, data.train, data.constants, data.depth) for model in models]
        for name in dict.fromkeys(name for own in self.learners for name in own.ungrouped):
            warnings.warn(_UNGROUPED.format(name), BootstrapWarning, stacklevel=2)
        if folds:  # a search scores all its candidates alike
            self.metrics = [resolve_metrics(scoring, data.scored, models[0])] * len(models)
        else:
            self.metrics = [resolve_metrics(scoring, data.scored, model) for model in models]
        if scoring is None and len({own[0].names for own in self.metrics}) > 1:
            raise ValueError("The estimators' own score methods differ. Pass scoring.")
        routes = [m.routes for own in self.metrics for m in own] + [e.routes for e in self.learners]
        passed = {**data.constants, **data.train.metadata, **data.scored.metadata}
        check_all_routed([name for name, value in passed.items() if value is not None], routes)

        mode: Mode = "search" if folds else "out_of_bag" if data.test is None else "held_out"
        self.mode: Mode = "fixed" if all(each.is_frozen for each in self.learners) else mode
        self.given = folds or self._read_cv()
        self._follow_time()
        self.lay_out()
        for sets in filter(None, (learner.validation_sets for learner in self.learners)):
            check_by_features(sets, scored := self._scored_rows(), data.n_given)
            if self.mode == "backtest":
                check_is_earlier(sets, scored)
        self.notes = notes_on_copies(data.train, data.test)
        self.notes += notes_on_cut_dates(self.given, data.train) if self.mode == "backtest" else ()
        self.memory_keys: list[str | None] = []

    def _scored_rows(self) -> Rows:
        """Only a backtest leaves rows unscored, since it has no out-of-bag draws."""
        if self.mode != "backtest":
            return self.data.scored
        return self.data.train.take(np.unique(np.hstack([test for _, test in self.given])))

    def _read_cv(self) -> list[TrainTest]:
        if (cv := self.options.cv) is not None and self.mode != "out_of_bag":
            raise ValueError(
                "cv gives the folds behind an out-of-bag estimate. With held-out rows or a "
                "FrozenEstimator there are none, so leave it as None."
            )
        if cv is None or is_integer(cv):
            return []
        remedy = "Pass a number of folds, or a splitter such as GroupKFold()."
        if isinstance(cv, TimeSeriesSplit):
            remedy = "Split the distinct periods instead, and pass a list of each split's rows."
        return read_splits(cv, self.data.train, self.options.seed, remedy)

    def _follow_time(self) -> None:
        """Splits that only look forward make a backtest, whose rows are drawn in blocks."""
        self.drawn_rows, options = self.data.train, self.options
        # A search's lone split is usually a validation set that happens to come last.
        if len(self.given) <= (self.mode == "search"):
            return
        if (timed := in_time_order(self.given, self.data.train)) is not None:
            self.mode = "backtest" if self.mode == "out_of_bag" else self.mode
            if not (options.has_scheme or options.in_blocks):
                options.scheme = BlockBootstrap()
            self.drawn_rows = timed if options.in_blocks else self.drawn_rows

    def lay_out(self) -> None:
        """Make the samplers and the splits; again if the blocks have been lengthened."""
        data, options, mode = self.data, self.options, self.mode
        sampler = self.sampler = options.sampler(self.drawn_rows)
        scored = self.drawn_rows if data.test is None else data.test
        if mode in ("out_of_bag", "held_out"):
            self.sampler = options.sampler(scored, "The held-out data", full_size=True)
            check_enough_events(data.train, sampler.units)
        self.splits = splits = self._splits(sampler)
        shares = {"fold_share": splits.fold_share, "draw_share": -np.expm1(-sampler.drawn_share)}
        if self.given and mode != "search":
            scored = replace(scored, X=None).take(np.unique(np.hstack([t for _, t in self.given])))
            Sampler(len(scored), groups=scored.groups).check_size("The rows that cv scores")
        if mode == "backtest":
            options.sampler(scored, "The rows that cv scores")
        self.design = options.design(mode, sampler, scored, given_splits=bool(self.given), **shares)

    def _splits(self, sampler: Sampler) -> Splits:
        cv, n_draws, seed = self.options.cv, self.options.n_resamples, self.options.seed
        if self.mode == "held_out":
            n_draws = n_draws or (0 if self.options.method == "auto" else TEXTBOOK_DRAWS)
            is_few = isinstance(n_draws, str) or n_draws < _MANY_DRAWS
            return Splits(sampler, seed, test_sampler=self.sampler, scores_all_rows=is_few)
        if self.mode != "out_of_bag":
            return Splits(sampler, seed, len(self.given), given=self.given)
        if self.given:
            n_folds = folds_per_repeat(self.given, sampler.n_rows)
            return Splits(sampler, seed, n_folds, given=self.given)
        if cv is None:
            return Splits(sampler, seed, min(N_FOLDS, sampler.n_units), n_halves=2)
        rows = self.data.train  # folds are cut from periods, not from blocks of them
        if cv > len(np.unique(rows.units)):
            raise ValueError(f"cv={cv} is more than the data can fill: {rows.describe()}.")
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
        train, rows = self.data.train, self.data.scored
        seed, started = model_seed(generator(self.options.seed, Stream.MODEL)), perf_counter()
        fitted = self.learners[model].fit(train.copy(), seed)
        self.fit_seconds = max(self.fit_seconds, perf_counter() - started)
        if sets := self.learners[model].validation_sets:
            check_by_predictions(sets, self._scored_rows(), fitted)
        # A few rows are enough to find a missing method.
        is_brief = self.n_folds and all(metric.kernel for metric in self.metrics[model])
        rows = rows.take(np.arange(MIN_UNITS if is_brief else len(rows)))
        metrics, responses = try_on_model(self.metrics[model], fitted, rows)
        if self.mode == "out_of_bag":
            predicted = PredictedRows(rows, responses, fitted)
            metrics = [with_totals(metric, predicted, len(train)) for metric in metrics]
        self.metrics[model] = metrics
        return self.reopen(model, fitted, {} if self.n_folds else responses)

    def reopen(self, model: int, fitted: Any, responses: Responses) -> Predictions:
        """Open a store for a model that has been fitted on all training rows."""
        design = self.design._replace(n_fits=int(self.mode != "fixed"))
        methods = tuple(method for method in METHODS if hasattr(fitted, method))
        store = replace(self.open_store(model), design=design, methods=methods)
        return replace(store, responses=responses, model=fitted)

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
            store.given = rows.origin, self.data.n_given
        return store

    def standardised(self, methods: Collection[str]) -> set[str]:
        """Name the responses that folds put on a common scale, for rankings now or later."""
        if self.mode == "backtest":  # its forecasts are scored as they were issued
            return set()
        return set(methods).intersection(SCORES)

    def skip_needless_checks(self) -> None:
        """Call this once every learner has been fitted with all of its checks."""
        if all(metric.kernel for own in self.metrics for metric in own):  # a user's keeps them all
            skipped = (
                each.needless_checks(self.data.train, self.data.test) for each in self.learners
            )
            self.config |= dict.fromkeys(set.intersection(*skipped), True)
