"""The extra scoring behind the classical point estimates, kept off the default path."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._arrays.estimates import point_estimates
from .._arrays.kernels.base import Array
from .._arrays.samplers import Stream, generator
from .._arrays.variance import finite_mean
from .._boundary.inputs import Inputs
from .._boundary.metrics import Metric, bind_all, score_once
from .._boundary.responses import Scored
from .dispatch import Dispatcher
from .evaluate import prepare
from .job import Job, Outcome, Split, Task
from .options import Options
from .progress import progress
from .refit import first_look, fit_in_full
from .sheet import names_of
from .trouble import FitLog, check_enough_events, relaying, warn_once


@dataclass(eq=False)
class _ScoresAllRows(Job):
    """Score each refit out of bag, on its own draw, and on all rows."""

    def split(self, task: Task) -> Split:
        split = super().split(task)
        n_rows = len(self.train)
        taken = split.train
        if self.learners[task.model].splits_rows:
            taken = np.unique(taken)
        counts = [np.bincount(rows, minlength=n_rows) for rows in (split.scored, taken)]
        return split._replace(scored=np.arange(n_rows), counts=np.array([*counts, [1] * n_rows]))

    def measure(self, metrics: list[Metric], scored: Scored, split: Split) -> Array:
        assert split.counts is not None
        return bind_all(metrics, scored)(split.counts)


def estimate_classically(
    estimator: Any, inputs: Inputs, scoring: Any, options: Options
) -> dict[str, dict[str, float]]:
    rows, n_draws = inputs.train, options.n_resamples or 200
    [learner], [metrics] = prepare([estimator], inputs, scoring)
    sampler = options.sampler(rows, "The data")
    check_enough_events(rows, sampler.units)
    log, draws = FitLog(rows), []
    with relaying() as caught, progress(options, n_draws) as advance:
        model, seconds = fit_in_full(learner, rows, options)
        metrics, scored = first_look(model, metrics, rows)
        job = _ScoresAllRows([learner], [metrics], rows, sampler, options.seed)
        job.skip_needless_checks()

        def receive(task: Task, outcome: Outcome) -> None:
            caught.extend(outcome.warnings)
            log.add(outcome.error, outcome.lacks_class, n_draws)
            draws.extend([] if outcome.scores is None else [outcome.scores])
            advance(1)

        tasks = [Task(0, Stream.DRAW, number) for number in range(n_draws)]
        Dispatcher(job, options, seconds).run(tasks, receive)
        apparent, chance = score_once(metrics, scored), _by_chance(metrics, scored, options.seed)
    out_of_bag, own, everywhere = np.swapaxes(draws, 0, 1)
    notes = log.notes()
    if n_undefined := np.isnan(out_of_bag).any(axis=1).sum():
        notes.append(f"A metric is undefined in {n_undefined} draws ({rows.describe_rarest()}).")
    warn_once(notes)
    columns = apparent, finite_mean(out_of_bag, 0), chance, finite_mean(own - everywhere, 0)
    return {
        name: point_estimates(*map(float, values))
        for name, *values in zip(names_of(metrics), *columns, strict=True)
    }


def _by_chance(metrics: list[Metric], scored: Scored, seed: int) -> Array:
    """Score the predictions against shuffled targets."""
    rows, rng = scored.rows, generator(seed, Stream.SPLIT)
    scores = []
    for _ in range(np.clip(100_000 // len(rows), 5, 200)):
        shuffled = rows.lean().take(rng.permutation(len(rows)))
        mismatched = replace(shuffled, X=rows.X)
        scores.append(score_once(metrics, scored._replace(rows=mismatched)))
    return finite_mean(np.array(scores), axis=0)
