"""Evaluate estimators by refitting them on draws and folds."""

from dataclasses import replace
from time import perf_counter
from typing import Any

import numpy as np

from .._arrays.estimates import IN_BAG
from .._arrays.intervals import check_method
from .._arrays.kernels.base import Array
from .._arrays.record import Design, Mode, Record
from .._arrays.samplers import MIN_UNITS, Stream, generator
from .._boundary.inputs import Inputs
from .._boundary.learner import Learner
from .._boundary.metrics import Metric, wants_of
from .._boundary.probing import try_out
from .._boundary.responses import Scored, respond
from .._boundary.rows import Rows
from .archive import KEPT_REPEATS, Archive, n_draws_that_fit
from .budget import REFITS
from .dispatch import Dispatcher, stored
from .fingerprint import fingerprint
from .job import SEED_RANGE, Job, Outcome, Task
from .options import Options
from .progress import Advance
from .sheet import Pass, Sheet, names_of
from .trouble import Caught, FitLog, check_enough_events, check_estimates, settle


def fit_in_full(learner: Learner, rows: Rows, options: Options) -> tuple[Any, float]:
    """Fit on all training rows, and time it. Coming first, this shows any plain error at once."""
    seed = int(generator(options.seed, Stream.MODEL).integers(SEED_RANGE))

    def timed_fit() -> tuple[Any, float]:
        started = perf_counter()
        return learner.fit(rows, seed), perf_counter() - started

    key = None if options.memory is None else fingerprint((learner, rows, seed))
    return stored(options.memory, key, timed_fit)


def first_look(model: Any, metrics: list[Metric], rows: Rows) -> tuple[list[Metric], Scored]:
    """Try the metrics on a fitted model, and give its responses to the rows."""
    scored = Scored(rows, respond(model, rows, wants_of(metrics)), model)
    metrics = try_out(metrics, scored)
    more = [want for want in wants_of(metrics) if not scored.responses.keys() & set(want)]
    return metrics, scored._replace(responses=scored.responses | respond(model, rows, more))


class Contender:
    """One estimator's side of a run: its final model, its scores and its trouble."""

    def __init__(self, model: Any, sheet: Sheet, archive: Archive, log: FitLog) -> None:
        self.model = model
        self.sheet = sheet
        self.archive = archive
        self.log = log
        self.kept_draws: list[Pass | None] = []
        self.open_repeat: list[Outcome] = []
        self.n_failed_draws = 0

    def add_draw(self, outcome: Outcome, keep: bool) -> None:
        self.sheet.draws.append(self._scores(outcome))
        self.n_failed_draws += outcome.error is not None
        if keep:
            self.kept_draws.append(outcome.kept)

    def add_fold(self, outcome: Outcome, n_folds: int) -> None:
        self.open_repeat.append(outcome)
        if len(self.open_repeat) == n_folds:
            fits = [fold.kept for fold in self.open_repeat]
            self.sheet.add_repeat(fits, np.array([self._scores(f) for f in self.open_repeat]))
            if len(self.archive.repeats) < KEPT_REPEATS:
                self.archive.repeats.append(fits)
            self.open_repeat = []

    def _scores(self, outcome: Outcome) -> Array:
        return self.sheet.blank() if outcome.scores is None else outcome.scores


class Refitting:
    """Several estimators on the same draws and folds, scored out of bag without ``test``."""

    auto = REFITS

    def __init__(
        self,
        learners: list[Learner],
        metrics: list[list[Metric]],
        inputs: Inputs,
        options: Options,
        caught: list[Caught],
    ) -> None:
        train, test = inputs.train, inputs.test
        self.inputs = inputs
        self.caught = caught
        self.mode: Mode = "out_of_bag" if test is None else "held_out"
        self.rows = train if test is None else test
        self.sampler = options.sampler(train, "The training data")
        self.redrawer = options.sampler(self.rows, "The held-out data", full_size=True)
        check_method(options.method, self.mode, self.sampler.unit_name)
        check_enough_events(train, self.sampler.units)
        self.n_folds = self.sampler.n_folds if test is None else 0
        self.n_models = len(learners)
        self.n_draws = self.n_repeats = 0

        models, seconds = zip(
            *(fit_in_full(each, train, options) for each in learners), strict=True
        )
        self.contenders = [
            self._contender(model, own, options.seed, learner.splits_rows)
            for model, own, learner in zip(models, metrics, learners, strict=True)
        ]
        metrics = [contender.sheet.metrics for contender in self.contenders]
        scored_share = self.sampler.out_of_bag_share if test is None else IN_BAG
        self.job = Job(
            learners,
            metrics,
            train,
            self.sampler,
            options.seed,
            test=test,
            test_sampler=None if test is None else self.redrawer,
            n_kept_draws=min(n_draws_that_fit(own, self.rows, scored_share) for own in metrics),
        )
        self.job.skip_needless_checks()
        self.dispatcher = Dispatcher(self.job, options, float(np.mean(seconds)))

    def _contender(
        self, model: Any, metrics: list[Metric], seed: int, self_tuning: bool
    ) -> Contender:
        rows = self.rows
        if self.mode == "out_of_bag" and all(metric.has_kernel for metric in metrics):
            rows = rows.take(np.arange(MIN_UNITS))  # enough to find a missing method
        metrics, scored = first_look(model, metrics, rows)
        sheet = Sheet(metrics, self.rows, self.redrawer, seed, self_tuning)
        archive = Archive(
            metrics, self.rows, self.redrawer, seed, self.inputs.n_given, self_tuning=self_tuning
        )
        if self.mode == "held_out":
            sheet.add_full_fit(scored)
            archive.fitted = scored.responses
            check_estimates(names_of(metrics), sheet.centres[0], sheet.bases, rows)
        return Contender(model, sheet, archive, FitLog(self.inputs.train))

    def extend(self, n_draws: int, n_repeats: int, advance: Advance) -> None:
        numbers = {
            Stream.FOLD: range(self.n_repeats * self.n_folds, n_repeats * self.n_folds),
            Stream.DRAW: range(self.n_draws, n_draws),
        }
        self.n_draws, self.n_repeats = n_draws, n_repeats

        def receive(task: Task, outcome: Outcome) -> None:
            contender = self.contenders[task.model]
            self.caught += outcome.warnings
            contender.log.add(outcome.error, outcome.lacks_class, self._n_fits)
            if task.stream == Stream.FOLD:
                contender.add_fold(outcome, self.n_folds)
            else:
                contender.add_draw(outcome, keep=task.number < self.job.n_kept_draws)
            advance(1)

        tasks = [
            Task(model, stream, number)
            for stream in numbers
            for number in numbers[stream]
            for model in range(self.n_models)
        ]
        self.dispatcher.run(tasks, receive)

    @property
    def _n_fits(self) -> int:
        return self.n_draws + self.n_repeats * self.n_folds

    def records(self) -> list[Record]:
        design = Design(
            self.mode,
            self.sampler.describe(),
            self.sampler.unit_name,
            self.rows.describe(),
            self.sampler.out_of_bag_spread if self.mode == "out_of_bag" else 1.0,
            self.job.seed,
            n_fits=self._n_fits + 1,
        )
        return [
            settle(
                Record(design, contender.sheet.evidence(), tuple(contender.log.notes())),
                self.rows,
                contender.n_failed_draws,
            )
            for contender in self.contenders
        ]

    def archives(self) -> list[Archive | None]:
        return [
            replace(contender.archive, draws=contender.kept_draws) if contender.kept_draws else None
            for contender in self.contenders
        ]
