"""The tables and sentences that sum up a result or a comparison."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import combinations
from math import floor, isnan, log10
from typing import Any, NamedTuple

from .._inference import variance
from .._inference.differences import Contrasts, p_value
from .._inference.distribution import Distributions, ScoreDistribution, Selection
from .._inference.intervals import interval
from .._inference.monte_carlo import monte_carlo_error
from .._metrics.known import CORRELATION, SHARE
from .._predictions.class_report import Report
from .displays import Panel
from .rounding import Line, count_cell
from .sentences import (
    adjustment,
    caveats,
    of_search,
    purpose,
    too_few_groups,
    weighting,
    within_groups,
)
from .tables import Block, Caption, Grid

# With more members than this, summaries show only the differences from one of them.
_MOST_FOR_ALL_PAIRS = 4


class Compared(NamedTuple):
    """All that a comparison shows. ``member`` is "model" or "subgroup"."""

    by_metric: Mapping[Hashable, Contrasts]
    member: str
    counts: Mapping[Hashable, Mapping[str, int]]
    notes: Sequence[str]

    @property
    def firsts(self) -> Distributions:
        return {metric: next(iter(own.members.values())) for metric, own in self.by_metric.items()}

    @property
    def each(self) -> dict[tuple[Hashable, Hashable], ScoreDistribution]:
        return {(m, k): own for m, c in self.by_metric.items() for k, own in c.members.items()}

    @property
    def order(self) -> list[Hashable]:
        """Models go by the first metric that has a direction."""
        every = list(self.by_metric.values())
        return self.order_by(next((own for own in every if own.best is not None), every[0]))

    def order_by(self, contrasts: Contrasts) -> list[Hashable]:
        ranked = contrasts.ranked if self.member == "model" else []
        return list(dict.fromkeys([*ranked, *contrasts.members]))

    @property
    def is_adjusted(self) -> bool | None:
        """None if there is one pair at most."""
        has_pairs = [own.adjust for own in self.by_metric.values() if len(own.judged) > 2]
        return has_pairs[0] if has_pairs else None

    @property
    def members(self) -> Distributions:
        return next(iter(self.by_metric.values())).members

    @property
    def about_groups(self) -> list[str]:
        return within_groups(self.members) + too_few_groups(self.members)

    def lines(self, metric: Hashable) -> list[Line]:
        contrasts = self.by_metric[metric]
        return [
            line(contrasts.members[name], self.counts.get(name), **{self.member: name})
            for name in self.order_by(contrasts)
        ]

    def differences(self, metric: Hashable) -> list[Line]:
        pairs = pairs_to_show(contrasts := self.by_metric[metric])
        return [line(contrasts.difference(a, b), difference=f"{a} − {b}") for a, b in pairs]


def standard_error(distribution: ScoreDistribution) -> float:
    return distribution.stored.get("standard_error", variance.standard_error(distribution)[0])


def mc_error(distribution: ScoreDistribution) -> float:
    stored = distribution.stored
    return stored["mc_error"] if "mc_error" in stored else monte_carlo_error(distribution).total


def line(distribution: ScoreDistribution, extras: Any = None, **labels: Hashable) -> Line:
    extras = {"p_value": p_value(distribution)} if distribution.is_difference else extras or {}
    return Line(labels, distribution.estimate, *interval(distribution), extras)


def records(distributions: Distributions, **labels: Hashable) -> list[dict[str, Any]]:
    return [
        line(own, **labels, metric=name).as_record()
        | {"standard_error": standard_error(own), "mc_error": mc_error(own)}
        | {"n_valid": len(own.valid)}
        for name, own in distributions.items()
    ]


def panels_by_scale(distributions: Distributions) -> list[Panel]:
    """Scores whose best is 1 go together, as do a vector's entries. Any other stands alone."""
    vectors: dict[Hashable, list[Hashable]] = {}
    for name, own in distributions.items():
        vectors.setdefault(str(name).partition("[")[0] if own.info.is_entry else name, []).append(
            name
        )
    scales: dict[Hashable, list[Line]] = {}
    for vector, names in vectors.items():
        infos = [distributions[name].info for name in names]
        is_shared = all(
            own.greater_is_better and own.bounds in (SHARE, CORRELATION) for own in infos
        )
        lines = [line(distributions[name], metric=name) for name in names]
        scales.setdefault(None if is_shared else vector, []).extend(lines)
    return [Panel("estimate", lines) for lines in scales.values()]


def result_summary(
    distributions: Distributions, selection: Selection | None, report: Report | None
) -> list[Block]:
    lines = [line(own, metric=name) for name, own in distributions.items()]
    about = [
        purpose(distributions),
        *weighting(distributions),
        *of_search(distributions, selection),
    ]
    return [
        _laid_out(lines, report) if report else lines,
        *about,
        *adjustment(next(iter(distributions.values()))),
        *caveats(distributions),
    ]


def _laid_out(lines: Sequence[Line], report: Report) -> Grid:
    """Round each column to the first digit of its narrowest interval, and at least two places."""
    by_name, columns = {own.labels["metric"]: own for own in lines}, []
    for names in zip(*(row.metrics for row in report.rows), strict=True):
        found = [by_name.get(name) for name in names]
        narrowest = min(
            (own.high - own.low for own in found if own and own.high > own.low), default=1
        )
        decimals = max(2, -floor(log10(narrowest)))
        columns.append([_cell(own, decimals) for own in found])
    rows = zip(report.rows, *columns, strict=True)
    return Grid(
        [[*report.header], *([row.label, *cells, count_cell(row.size)] for row, *cells in rows)]
    )


def _cell(line: Line | None, decimals: int) -> str:
    if line is None or isnan(line.estimate):
        return "" if line is None else "undefined"
    return "{1:.{0}f} [{2:.{0}f}, {3:.{0}f}]".format(decimals, *line[1:4])


def pairs_to_show(contrasts: Contrasts) -> list[tuple[Hashable, Hashable]]:
    """The better of each pair comes first, where the direction is known."""
    if len(names := contrasts.ranked) > _MOST_FOR_ALL_PAIRS:
        return [(names[0], name) for name in names[1:]]
    return list(combinations(names, 2))


def comparison_summary(compared: Compared) -> list[Block]:
    blocks: list[Block] = []
    is_models, firsts = compared.member == "model", compared.firsts
    for metric, contrasts in compared.by_metric.items():
        blocks += [Caption(metric), compared.lines(metric), compared.differences(metric)]
        if is_models and contrasts.best is not None:
            blocks.append(standing(contrasts))
        elif is_models and contrasts.greater_is_better is None:
            blocks.append(
                f"Neither greater nor less is known to be better for {metric}, so no model is best."
            )
    blocks += [purpose(firsts, "each model")] if is_models else compared.about_groups
    blocks += weighting(firsts) + caveats({f"{m} of {k}": d for (m, k), d in compared.each.items()})
    if compared.is_adjusted is not None:
        adjusted = "adjusted (max-t)" if compared.is_adjusted else "not adjusted"
        blocks.append(f"Each metric's differences are {adjusted} for the number of pairs.")
    return [block for block in (*blocks, *compared.notes) if block]


def standing(contrasts: Contrasts, as_published: bool = False) -> str:
    rivals = ", ".join(repr(name) for name in contrasts.tied if name != contrasts.best)
    rest = f"{rivals} cannot be told from it" if rivals else "every other model is clearly behind"
    is_turned = as_published and contrasts.members[contrasts.best].info.is_negated
    end = "highest" if contrasts.greater_is_better != is_turned else "lowest"
    return f"{contrasts.best!r} scores {end}; {rest}."
