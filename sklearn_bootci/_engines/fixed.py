"""Evaluate predictions or frozen models, which are never refitted."""

from .._arrays.intervals import check_method
from .._arrays.record import Design, Mode, Record
from .._boundary.rows import Rows
from .archive import ARCHIVE_BYTES, Archive
from .budget import RESCORES
from .options import Options
from .progress import Advance
from .rescore import Model, Rescoring
from .sheet import names_of
from .trouble import check_estimates, settle


class WithoutFits:
    auto = RESCORES
    n_folds = 0
    n_models = 1

    def __init__(self, mode: Mode, rows: Rows, options: Options) -> None:
        self.rows = rows
        self.sampler = sampler = options.sampler(rows, "The data")
        check_method(options.method, mode, sampler.unit_name)
        self.design = Design(
            mode,
            sampler.describe(),
            sampler.unit_name,
            rows.describe(),
            sampler.drawn_share,
            options.seed,
        )


class FixedPredictions(WithoutFits):
    def __init__(self, models: list[Model], options: Options) -> None:
        super().__init__("fixed", models[0][1].rows, options)
        self.run = run = Rescoring(models, self.sampler, options.seed, options.n_jobs)
        names = [name for metrics, _ in models for name in names_of(metrics)]
        check_estimates(names, run.estimates, [b for own in run.bases for b in own], self.rows)

    def extend(self, n_draws: int, n_repeats: int, advance: Advance) -> None:
        self.run.extend(n_draws, advance)

    def records(self) -> list[Record]:
        return [settle(Record(self.design, own), self.rows) for own in self.run.evidence()]

    def archives(self) -> list[Archive | None]:
        archives: list[Archive | None] = []
        for metrics, (rows, responses, _) in self.run.models:
            arrays = rows.target, rows.groups, *rows.metadata.values(), *responses.values()
            size = sum({id(array): getattr(array, "nbytes", 0) for array in arrays}.values())
            archive = Archive(metrics, rows, self.sampler, self.design.seed, len(rows), responses)
            archive.draws = len(self.run.draws)
            archives.append(archive if size <= ARCHIVE_BYTES else None)
        return archives
