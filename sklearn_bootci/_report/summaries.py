"""The tables and sentences that sum up a result or a comparison."""

from collections.abc import Hashable, Mapping
from itertools import combinations
from typing import Any

from .._inference import variance
from .._inference.differences import Contrasts, p_value
from .._inference.distribution import Distributions, ScoreDistribution, Selection
from .._inference.intervals import interval
from .._inference.monte_carlo import monte_carlo_error
from .tables import Block, Caption, Line, percent, rounded

_TARGETS = {
    "out_of_bag": "the score on new data of the model fitted on all rows",
    "held_out": "the score on new data of the fitted model, or of a retrained one",
    "fixed": "the score on new data of this one model",
    "statistic": "the statistic's value in the population",
    "search": "the score on new data of the search's winner, net of its luck in winning",
}

_PROCEDURES = {
    "out_of_bag": (
        "Performance was estimated by {repeats} repeats of {folds}-fold cross-validation on "
        "{data}. The whole modelling procedure was also refitted on {draws} bootstrap draws of "
        "{resampled}, each scored on the rows that it left out."
    ),
    "held_out": (
        "Performance was estimated on held-out data ({data}). The whole modelling procedure "
        "was refitted on {draws} bootstrap draws of {resampled} from the training data, each "
        "scored on a fresh draw of the held-out data."
    ),
    "fixed": (
        "Performance of the fixed model was estimated on {data}, and recomputed on {draws} "
        "bootstrap draws of {resampled}."
    ),
    "statistic": (
        "The statistic was computed on {data}, and on {draws} bootstrap draws of {resampled}."
    ),
    "search": (
        "Performance of the selected model was estimated by bootstrap bias-corrected "
        "cross-validation on {data}: on each of {draws} draws of {resampled}, the selection was "
        "repeated on out-of-fold predictions and its winner scored on the rows left out."
    ),
}

_SHAPES = "with Student's t, on the Wilson scale for bounded metrics and the log scale for losses"
_AUTO_RULES = {
    "out_of_bag": (
        "use the bootstrap standard error of the out-of-fold predictions, enlarged for the "
        f"dependence between folds and bounded below by the spread of the refits, {_SHAPES}"
    ),
    "statistic": (
        "are bias-corrected and accelerated, and widened by Student's t (Wilson intervals for "
        "shares; t intervals for blocks)"
    ),
}
_RULES = {
    "auto": f"use the standard deviation of the draws as the standard error, {_SHAPES}",
    "percentile": "are percentiles of the draws",
    "basic": "are basic (reverse percentile) bootstrap intervals",
    "normal": "are normal intervals from the standard deviation of the draws",
    "corrected_t": "are Nadeau and Bengio's corrected t intervals over the folds",
    "bca": "are bias-corrected and accelerated (BCa) bootstrap intervals",
}
# With more members than this, summaries show only the differences from one of them.
_MOST_FOR_ALL_PAIRS = 4


def purpose(distributions: Distributions) -> str:
    first = next(iter(distributions.values()))
    design, subject = first.design, "The" if len(distributions) == 1 else "Each"
    target = "the difference in score on new data" if first.is_difference else _TARGETS[design.mode]
    data = f"{design.data}, held out," if design.mode == "held_out" else design.data
    return (
        f"{subject} {percent(design.confidence_level)} interval is for {target}; it rests on "
        f"{data} and {len(first.scores):,} draws of {design.resampled}."
    )


def methods_paragraph(distributions: Distributions) -> str:
    first = next(iter(distributions.values()))
    design, (repeats, folds) = first.design, (0, 0) if first.folds is None else first.folds.shape
    counts = {"repeats": repeats, "folds": folds, "draws": f"{len(first.scores):,}"}
    rule = _RULES[design.method]
    rule = _AUTO_RULES.get(design.mode, rule) if design.method == "auto" else rule
    versions = ", ".join(f"{name} {version}" for name, version in design.versions.items())
    return (
        f"{_PROCEDURES[design.mode].format(**counts, **design._asdict())} "
        f"The {percent(design.confidence_level)} confidence intervals {rule}. "
        f"Computations used {versions}, with seed {design.seed}."
    )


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


def result_summary(distributions: Distributions, selection: Selection | None) -> list[Block]:
    lines = [line(own, metric=name) for name, own in distributions.items()]
    if selection is None:
        return [lines, purpose(distributions)]
    name = next(iter(distributions))
    best = rounded(selection.best_scores[name], lines[0].high - lines[0].low)
    wins = f"Its winner won {selection.win_rates[selection.best_index]:.0%} of the draws."
    return [lines, purpose(distributions), f"The search itself reported {best} for {name}. {wins}"]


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
    if member == "model":
        blocks.append(purpose({k: next(iter(c.members.values())) for k, c in by_metric.items()}))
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
