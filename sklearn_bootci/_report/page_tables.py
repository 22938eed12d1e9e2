"""The tables of a report, with scores as they are published."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from .._inference.distribution import Distributions, ScoreDistribution
from .._predictions.class_report import Report
from .._predictions.store import Predictions
from .page import Item, Matrix, SmallPrint
from .published import direction, heading, published, title
from .rounding import TOO_SMALL, count_cell, interval_cells
from .summaries import Compared
from .tables import Grid, as_grid

_MOST_CONFUSED = 10


def _cell(distribution: ScoreDistribution) -> str:
    estimate, bounds = interval_cells(published(distribution))
    return f"{estimate}\n{bounds}" if estimate else TOO_SMALL


def of_results(distributions: Distributions, level: float) -> Grid:
    lines = [published(own, metric=title(name, own.info)) for name, own in distributions.items()]
    grid, hints = as_grid(lines, level), [direction(own.info) for own in distributions.values()]
    if not any(hints):
        return grid
    return Grid([[*row, hint] for row, hint in zip(grid.cells, ["", *hints], strict=True)])


def of_report(distributions: Distributions, report: Report) -> Matrix:
    body = [
        [label, *(_cell(distributions[name]) if name else "" for name in names), count_cell(size)]
        for label, names, size in report.rows
    ]
    info = next(iter(distributions.values())).info
    return Matrix([[title(name, info) for name in report.header], *body])


def of_members(compared: Compared) -> Matrix:
    counted = list(next(iter(compared.counts.values()), ()))
    header = [*counted, *(heading(metric, own.info) for metric, own in compared.firsts.items())]
    body = [
        [str(name)]
        + [count_cell(compared.counts[name][key]) for key in counted]
        + [_cell(contrasts.members[name]) for contrasts in compared.by_metric.values()]
        for name in compared.order
    ]
    return Matrix([["", *header], *body]).narrowest()


def of_differences(
    by_metric: Mapping[Hashable, Sequence[ScoreDistribution]], level: float
) -> Matrix:
    lines = [
        published(own, difference=f"{title(metric, own.info)}: {' − '.join(own.design.compared)}")
        for metric, some in by_metric.items()
        for own in some
    ]
    return Matrix(as_grid(lines, level).cells)


def of_confusions(store: Predictions) -> list[Item]:
    rows, responses, _ = store.centre().distinct()
    names = list(map(str, rows.names))
    if not (rows.predicts_classes and "predict" in responses) or len(names) > _MOST_CONFUSED:
        return []
    counts = np.zeros((len(names), len(names)))
    np.add.at(counts, (rows.target, responses["predict"]), 1)
    body = [[name, *map(count_cell, row)] for name, row in zip(names, counts, strict=True)]
    source = ", in the first round of folds" if store.n_folds else ""
    note = f"Rows of data, by true and predicted class{source}."
    return [Grid([["true / predicted", *names], *body]), SmallPrint([note])]
