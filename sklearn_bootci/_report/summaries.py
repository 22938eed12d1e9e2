"""The tables and sentences that sum up a result or a comparison."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import combinations
from math import floor, log10
from typing import Any

from .._inference import variance
from .._inference.differences import Contrasts, p_value
from .._inference.distribution import Distributions, ScoreDistribution, Selection
from .._inference.intervals import interval
from .._inference.monte_carlo import monte_carlo_error
from .._predictions.class_report import ReportRow
from .sentences import heavy_tails, lasting_dependence, purpose, weighting
from .tables import Block, Caption, Grid, Line, rounded

# With more members than this, summaries show only the differences from one of them.
_MOST_FOR_ALL_PAIRS = 4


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


def result_summary(
    distributions: Distributions, selection: Selection | None, report: Sequence[ReportRow] = ()
) -> list[Block]:
    lines = [line(own, metric=name) for name, own in distributions.items()]
    about = [purpose(distributions), *weighting(distributions)]
    caveats = heavy_tails(distributions) + lasting_dependence(distributions)
    if selection is None:
        return [_class_report(lines, report) if report else lines, *about, *caveats]
    name = next(iter(distributions))
    best = rounded(selection.best_scores[name], lines[0].high - lines[0].low)
    wins = f"Its winner won {selection.win_rates[selection.best_index]:.0%} of the draws."
    reported = f"The search itself reported {best} for {name}. {wins}"
    return [lines, *about, reported, *caveats]


def _class_report(lines: Sequence[Line], report: Sequence[ReportRow]) -> Grid:
    narrowest = min((own.high - own.low for own in lines if own.high > own.low), default=1)
    decimals = max(2, -floor(log10(narrowest)))
    cells: dict[Any, str] = {
        own.labels["metric"]: "{1:.{0}f} [{2:.{0}f}, {3:.{0}f}]".format(decimals, *own[1:4])
        for own in lines
    }
    body = [
        [label, *(cells.get(name, "") for name in metrics), f"{support:,.2f}".removesuffix(".00")]
        for label, metrics, support in report
    ]
    return Grid([["", "precision", "recall", "f1-score", "support"], *body])


def member_lines(contrasts: Contrasts, member: str, counts: Mapping[Hashable, Any]) -> list[Line]:
    return [line(own, counts.get(k), **{member: k}) for k, own in contrasts.members.items()]


def comparison_summary(
    by_metric: Mapping[Hashable, Contrasts], member: str, counts: Mapping[Hashable, Any]
) -> list[Block]:
    """``member`` is "model" or "subgroup"."""
    blocks: list[Block] = []
    for metric, contrasts in by_metric.items():
        names = contrasts.judged
        pairs = list(combinations(names, 2))
        if len(names) > _MOST_FOR_ALL_PAIRS:
            reference = names[0] if contrasts.greater_is_better is None else contrasts.best
            pairs = [(reference, name) for name in names if name != reference]
        differences = [line(contrasts.difference(a, b), difference=f"{a} − {b}") for a, b in pairs]
        blocks += [Caption(metric), member_lines(contrasts, member, counts), differences]
        if member == "model":
            blocks.append(_standing(metric, contrasts))
        blocks += heavy_tails({f"{metric} of {k}": own for k, own in contrasts.members.items()})
    firsts = {metric: next(iter(own.members.values())) for metric, own in by_metric.items()}
    blocks += [purpose(firsts)] if member == "model" else []
    blocks += weighting(firsts) + lasting_dependence(firsts)
    if max(len(each.judged) for each in by_metric.values()) > 2:
        adjusted = "adjusted (max-t)" if contrasts.adjust else "not adjusted"
        blocks.append(f"Each metric's differences are {adjusted} for the number of pairs.")
    return [block for block in blocks if block]


def _standing(metric: Hashable, contrasts: Contrasts) -> str:
    if contrasts.greater_is_better is None:
        return f"Neither greater nor less is known to be better for {metric}, so no model is best."
    rivals = ", ".join(repr(name) for name in contrasts.tied if name != contrasts.best)
    rest = f"{rivals} cannot be told from it" if rivals else "every other model is clearly behind"
    end = "highest" if contrasts.greater_is_better else "lowest"
    return f"{contrasts.best!r} scores {end}; {rest}."
