"""Predictions kept after a run, so that new questions need no new fits."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from .._arrays.kernels.base import Array
from .._arrays.record import Evidence
from .._arrays.samplers import Sampler
from .._boundary.metrics import Metric, wants_of
from .._boundary.responses import Responses, Scored
from .._boundary.rows import Rows
from .rescore import Rescoring
from .sheet import Pass, Sheet

ARCHIVE_BYTES = 128 * 2**20
FEWEST_KEPT_DRAWS = 30
MOST_KEPT_DRAWS = 200
KEPT_REPEATS = 3


def n_draws_that_fit(metrics: list[Metric], rows: Rows, scored_share: float) -> int:
    """Count the draws whose predictions fit in the archive, or 0 if too few do."""
    width = 1 if rows.classes is None else len(rows.classes)
    per_row = 8 + sum(8 if want == ("predict",) else 8 * width for want in set(wants_of(metrics)))
    passes = ARCHIVE_BYTES / (per_row * len(rows)) - KEPT_REPEATS - 1 - len(rows.metadata)
    n_draws = int(passes / scored_share)
    return min(n_draws, MOST_KEPT_DRAWS) if n_draws >= FEWEST_KEPT_DRAWS else 0


@dataclass(eq=False)
class Archive:
    """``fitted`` holds the final model's responses, unless cross-validation is the centre.

    ``draws`` holds each refit's; with fixed predictions it is just their number.
    ``n_given`` is the number of rows that the user passed, of which ``rows`` may be some.
    """

    metrics: list[Metric]
    rows: Rows
    sampler: Sampler
    seed: int
    n_given: int
    fitted: Responses | None = None
    repeats: list[list[Pass | None]] = field(default_factory=list)
    draws: list[Pass | None] | int = 0
    self_tuning: bool = False

    def __post_init__(self) -> None:
        self.rows = self.rows.lean()
        self.metrics = [metric.storable() for metric in self.metrics]

    def _sheet(self, metrics: list[Metric], rows: Rows) -> Sheet:
        return Sheet(metrics, rows, self.sampler, self.seed, self.self_tuning)

    def centre(self) -> Scored:
        """Give one response per scored row."""
        if self.fitted is not None:
            return Scored(self.rows, self.fitted)
        return self._sheet([], self.rows).pooled(self.repeats[0])[0]

    def replay(
        self, metrics: list[Metric], metadata: Mapping[str, Array] | None = None
    ) -> dict[str, Evidence]:
        rows = replace(self.rows, metadata={**self.rows.metadata, **(metadata or {})})
        if isinstance(self.draws, int):
            assert self.fitted is not None
            run = Rescoring([(metrics, Scored(rows, self.fitted))], self.sampler, self.seed)
            run.extend(self.draws)
            return run.evidence()[0]
        sheet = self._sheet(metrics, rows)
        if self.fitted is not None:
            sheet.add_full_fit(Scored(rows, self.fitted))
        for fits in self.repeats:
            sheet.add_repeat(fits, np.array([sheet.score(fit) for fit in fits]))
        sheet.draws = [sheet.score(fit) for fit in self.draws]
        return sheet.evidence()
