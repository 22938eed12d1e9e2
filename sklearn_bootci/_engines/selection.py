"""Bootstrap bias-corrected cross-validation (Tsamardinos et al., 2018) of a search."""

from dataclasses import dataclass, field

import numpy as np

from .._arrays.intervals import check_method
from .._arrays.kernels.base import Array
from .._arrays.record import Design, Evidence, Record, Selection
from .._arrays.samplers import Stream, generator
from .._arrays.variance import finite_mean
from .._boundary.inputs import Inputs
from .._boundary.learner import Learner
from .._boundary.margins import pool
from .._boundary.metrics import bind_all
from .._boundary.responses import Scored
from .._boundary.scoring import build_metrics
from .._boundary.search import FittedSearch
from .budget import RESCORES
from .dispatch import Dispatcher
from .job import SEED_RANGE, Job, Outcome, Split, Task
from .options import Options
from .progress import Advance, progress
from .refit import first_look
from .sheet import Pass, name_evidence, names_of
from .trouble import Caught, settle

_COUNTS_PER_BLOCK = 2**21


@dataclass(eq=False)
class _OnSearchSplits(Job):
    splits: list[tuple[Array, Array]] = field(default_factory=list)

    def split(self, task: Task) -> Split:
        seed = generator(self.seed, Stream.MODEL, task.number).integers(SEED_RANGE)
        return Split(*self.splits[task.number], None, int(seed))


class Reselection:
    """Repeat the search's choice on each draw of its predictions; score it out of bag."""

    auto = RESCORES
    n_folds = 0
    n_models = 1

    def __init__(
        self, search: FittedSearch, inputs: Inputs, options: Options, caught: list[Caught]
    ) -> None:
        self.search = search
        self.rows = rows = inputs.train
        self.options = options
        self.sampler = options.sampler(rows, "The data")
        check_method(options.method, "search", self.sampler.unit_name)
        self.splits = search.splits(rows, options.seed)
        self.metrics = build_metrics(search.scoring, rows, search.estimator)
        self.fits = self._predict(inputs, caught)
        self.winners = np.empty(0, dtype=int)
        self.draws = np.empty((0, len(names_of(self.metrics))))

    def _predict(self, inputs: Inputs, caught: list[Caught]) -> dict[int, list[Pass]]:
        """Make the one pass over the search: every candidate on every split."""
        rows, search = self.rows, self.search
        learners = [Learner(model, rows, inputs.constants) for model in search.candidates()]
        if not all(metric.has_kernel for metric in self.metrics):
            self._try_scorers(learners[search.best_index])
        job = _OnSearchSplits(
            learners,
            [self.metrics] * len(learners),
            rows,
            self.sampler,
            self.options.seed,
            splits=self.splits,
        )
        outcomes: dict[int, list[Outcome]] = {index: [] for index in search.survivors}
        tasks = [Task(i, Stream.FOLD, n) for i in outcomes for n in range(len(self.splits))]
        with progress(self.options, len(tasks)) as advance:

            def receive(task: Task, outcome: Outcome) -> None:
                if outcome.error and task.model == search.best_index:
                    raise ValueError(f"The search's winner failed on this data: {outcome.error}")
                caught.extend(outcome.warnings)
                outcomes[task.model].append(outcome)
                advance(1)

            Dispatcher(job, self.options, search.fit_seconds).run(tasks, receive)
        fits = {i: [fit.kept for fit in own if fit.kept is not None] for i, own in outcomes.items()}
        return {index: own for index, own in fits.items() if len(own) == len(self.splits)}

    def _try_scorers(self, learner: Learner) -> None:
        model = learner.fit(self.rows, self.options.seed % SEED_RANGE)
        self.metrics, _ = first_look(model, self.metrics, self.rows)
        if any(metric.needs_model for metric in self.metrics):
            raise ValueError(
                "The search's scorer reads the model itself, so it cannot score stored "
                "predictions. Wrap the search in BootstrapEvaluator instead."
            )

    def extend(self, n_draws: int, n_repeats: int, advance: Advance) -> None:
        scored_rows = sum(len(test) for _, test in self.splits)
        size = max(_COUNTS_PER_BLOCK // max(scored_rows, len(self.rows)), 1)
        for start in range(len(self.draws), n_draws, size):
            self._add_draws(range(start, min(start + size, n_draws)))
            advance(len(self.draws) - start)

    def _add_draws(self, numbers: range) -> None:
        in_bag, out_of_bag = np.zeros((2, len(numbers), len(self.rows)), dtype=np.int32)
        for row, number in enumerate(numbers):
            train, left_out = self.sampler.out_of_bag(
                generator(self.options.seed, Stream.DRAW, number)
            )
            in_bag[row] = np.bincount(train, minlength=len(self.rows))
            out_of_bag[row, left_out] = 1
        names = names_of(self.metrics)
        shape = len(numbers), len(names), self.search.n_candidates, len(self.splits)
        split_scores = np.full(shape, np.nan)
        for split, (_, test) in enumerate(self.splits):
            rows, counts = self.rows.take(test), in_bag[:, test]
            for index, fits in self.fits.items():
                scored = Scored(rows, fits[split].responses)
                split_scores[:, :, index, split] = bind_all(self.metrics, scored)(counts)
        winners = np.array(
            [self.search.choose(dict(zip(names, table, strict=True))) for table in split_scores]
        )
        scores = np.empty((len(numbers), len(names)))
        for index in np.unique(winners):
            scored, indices = self._pooled(index)
            won = winners == index
            scores[won] = bind_all(self.metrics, scored)(out_of_bag[won][:, indices])
        self.winners = np.r_[self.winners, winners]
        self.draws = np.concatenate([self.draws, scores])

    def _pooled(self, index: int) -> tuple[Scored, Array]:
        fits = self.fits[index]
        indices = np.concatenate([fit.indices for fit in fits])
        return Scored(self.rows.take(indices), pool([fit.responses for fit in fits])), indices

    def records(self) -> list[Record]:
        scored, indices = self._pooled(self.search.best_index)
        # Repeated splits score a row more than once, but it is still one observation.
        indices, once = np.unique(indices, return_index=True)
        units = None if self.sampler.units is None else self.sampler.units[indices]
        bases = [b for metric in self.metrics for b in metric.bases(scored.take(once), units)]
        columns = [
            Evidence(float(finite_mean(draws)), draws.copy(), basis)
            for draws, basis in zip(self.draws.T, bases, strict=True)
        ]
        design = Design(
            "search",
            self.sampler.describe(),
            self.sampler.unit_name,
            self.rows.describe(),
            self.sampler.out_of_bag_spread,
            self.options.seed,
            n_fits=len(self.search.survivors) * len(self.splits),
        )
        wins = np.bincount(self.winners, minlength=self.search.n_candidates) / len(self.winners)
        evidence = name_evidence(self.metrics, self.rows, columns)
        best_scores = {name: self.search.best_score(name) for name in evidence}
        selection = Selection(best_scores, self.search.best_index, tuple(wins.tolist()))
        notes = []
        if n_failed := self.search.n_candidates - len(self.fits):
            notes.append(f"{n_failed} candidates failed on some split and were left out.")
        return [settle(Record(design, evidence, tuple(notes), selection), self.rows)]
