"""All that a run's fits need, checked before the first of them. Workers get a copy."""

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
from .._metrics.parsing import resolve_metrics, try_on_model
from .._options import Options
from .._predictions.store import Predictions
from .._resampling.samplers import MIN_UNITS, Stream, generator
from .._resampling.splits import Splits, model_seed
from .learner import Learner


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
        test_sampler = self.sampler if mode == "held_out" else None
        self.splits = Splits(sampler, options.seed, test_sampler, folds)
        self.design = options.design(mode, sampler, data.scored)
        self.n_folds = 0 if mode == "fixed" else self.splits.n_folds
        self.memory_keys: list[str | None] = []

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
        rows, tunes = self.data.scored, self.learners[model].splits_rows
        store = Predictions(rows, self.sampler, self.design, self.metrics[model], {}, None, tunes)
        if self.n_folds:
            store.n_folds, store.scored_share = self.n_folds, self.splits.sampler.out_of_bag_share
        if rows.origin is not None:
            store.given = np.bincount(rows.origin, minlength=self.data.n_given) > 0
        return store

    def skip_needless_checks(self) -> None:
        """Call this once every learner has been fitted with all of its checks."""
        if all(metric.kernel for own in self.metrics for metric in own):  # a user's keeps them all
            skipped = (
                each.needless_checks(self.data.train, self.data.test) for each in self.learners
            )
            self.config |= dict.fromkeys(set.intersection(*skipped), True)
