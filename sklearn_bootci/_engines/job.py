"""What a worker needs to make any one fit of a run, from its number alone."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from sklearn import get_config

from .._arrays.kernels.base import Array
from .._arrays.samplers import Sampler, Stream, generator
from .._boundary.learner import Learner
from .._boundary.margins import margins
from .._boundary.metrics import Metric, score_once, wants_of
from .._boundary.responses import Responses, Scored, respond
from .._boundary.rows import Rows
from .sheet import Pass
from .trouble import Caught, catching

SEED_RANGE = 2**30
_REFERENCE_ROWS = 500


class Task(NamedTuple):
    model: int
    stream: Stream
    number: int


class Split(NamedTuple):
    train: Array
    scored: Array
    counts: Array | None
    seed: int


class Outcome(NamedTuple):
    scores: Array | None = None
    kept: Pass | None = None
    lacks_class: bool = False
    warnings: tuple[Caught, ...] = ()
    error: str | None = None


@dataclass(eq=False)
class Job:
    """Refits on draws and folds of ``train``, scored out of bag or on draws of ``test``."""

    learners: list[Learner]
    metrics: list[list[Metric]]
    train: Rows
    sampler: Sampler
    seed: int
    test: Rows | None = None
    test_sampler: Sampler | None = None
    n_kept_draws: int = 0
    config: dict[str, Any] = field(default_factory=get_config)

    def __sizeof__(self) -> int:
        # Dask ships an argument once per worker, not once per task, if it looks large.
        return 2**20

    def skip_needless_checks(self) -> None:
        """Call this once every learner has been fitted with all of its checks."""
        if not all(metric.has_kernel for own in self.metrics for metric in own):
            return  # a user's scorer keeps every check on what it computes
        settings = (each.needless_checks(self.train, self.test).items() for each in self.learners)
        self.config |= dict(set.intersection(*map(set, settings)))

    def split(self, task: Task) -> Split:
        if task.stream == Stream.FOLD:
            repeat, fold = divmod(task.number, self.sampler.n_folds)
            rng = generator(self.seed, Stream.FOLD, repeat)
            train, scored = self.sampler.split(self.sampler.folds(rng) == fold)
            return Split(train, scored, None, int(rng.integers(SEED_RANGE, size=fold + 1)[-1]))
        rng = generator(self.seed, Stream.DRAW, task.number)
        if self.test_sampler is None:
            return Split(*self.sampler.out_of_bag(rng), None, int(rng.integers(SEED_RANGE)))
        train, counts = np.sort(self.sampler.indices(rng)), self.test_sampler.counts(rng)
        scored = np.flatnonzero(counts)
        return Split(train, scored, counts[scored].astype(np.int32), int(rng.integers(SEED_RANGE)))

    def run(self, task: Task) -> Outcome:
        learner, metrics = self.learners[task.model], self.metrics[task.model]
        split = self.split(task)
        with catching() as caught:
            model, used, lacks_class = learner.fit_on(self.train, split.train, split.seed)
            columns = used if learner.pairwise else None
            rows = (self.train if self.test is None else self.test).take(split.scored, columns)
            responses = respond(model, rows, wants_of(metrics))
            scores = self.measure(metrics, Scored(rows, responses, model), split)
            if task.stream == Stream.FOLD and (methods := self._ranked(metrics, responses)):
                spaced = np.linspace(0, len(self.train) - 1, _REFERENCE_ROWS).astype(int)
                reference = self.train.take(np.unique(spaced), columns)
                responses = responses | margins(model, responses, methods, reference)
        kept = None
        if task.stream == Stream.FOLD or task.number < self.n_kept_draws:
            kept = Pass(split.scored.astype(np.int32), split.counts, responses)
        return Outcome(scores, kept, lacks_class, tuple(caught))

    def _ranked(self, metrics: list[Metric], responses: Responses) -> list[str]:
        """Name the responses that need a common scale before folds are pooled."""
        methods = {next((m for m in metric.ranks if m in responses), "") for metric in metrics}
        # Stratified folds of rows share their prevalence, so their probabilities are alike.
        alike = {"predict_proba"} if self.sampler.units is None else set()
        return sorted(methods - {""} - alike)

    def measure(self, metrics: list[Metric], scored: Scored, split: Split) -> Array:
        return score_once(metrics, scored, split.counts)
