"""What an interval is for, and what to beware of, in words."""

from math import isnan

from .._inference.diagnostics import listed
from .._inference.distribution import Distributions, ScoreDistribution, Selection
from .._inference.intervals import interval
from .._inference.variance import MOST_MEASURED, standard_error
from .._predictions.curves import CURVES, available_curves, has_classes
from .._predictions.store import Predictions
from .facts import Facts
from .rounding import percent, rounded

_MANY_ROWS = 50
_ALL_ROWS = "the score on new data of the model fitted on all rows"
_TARGETS = {
    "out_of_bag": _ALL_ROWS,
    "out_of_fold": _ALL_ROWS,
    "held_out": "the score on new data of the fitted model, or of a retrained one",
    "fixed": "the score on new data of {model}",
    "statistic": "the statistic's value in the population",
    "search": "the score on new data of the search's winner, net of its luck in winning",
    "backtest": (
        "the score that the backtest's models could expect in the periods that they forecast, "
        "which carries over to later periods only if nothing drifts"
    ),
}
_VALIDATIONS = {
    "out_of_bag": "internal, by cross-validation and the bootstrap",
    "out_of_fold": "internal, from cross-validated predictions",
    "held_out": "on held-out rows",
    "fixed": "of a fixed model, on the rows given",
    "statistic": "of a statistic",
    "search": "internal, by bias-corrected cross-validation",
    "backtest": "by a backtest",
}


def kind_of(distribution: ScoreDistribution) -> str:
    return "out_of_fold" if distribution.design.out_of_fold else distribution.design.mode


def pair_of(difference: ScoreDistribution) -> str:
    compared = difference.design.compared
    return " ({!r} minus {!r})".format(*compared) if compared else ""


def purpose(distributions: Distributions, model: str = "this one model") -> str:
    first = next(iter(distributions.values()))
    design, subject = first.design, "The" if len(distributions) == 1 else "Each"
    target = _TARGETS[kind_of(first)].format(model=model)
    if first.is_difference:
        target = f"the difference in score on new data{pair_of(first)}"
    if design.within_group and first.is_difference:
        target += ", at these sites and not at new ones"
    elif design.within_group:
        target += ", within the same group: it describes that site, not a new one"
    data = f"{design.data}, held out," if design.mode == "held_out" else design.data
    return (
        f"{subject} {percent(design.confidence_level)} interval is for {target}; it rests on "
        f"{data} and {len(first.scores):,} draws of {design.resampled}."
    )


def weighting(distributions: Distributions) -> list[str]:
    names = [str(name) for name, own in distributions.items() if own.info.is_weighted]
    if len(names) == len(distributions):
        return ["The scores are weighted."]
    return [f"The scores are weighted for {', '.join(names)} only."] if names else []


def _lasting_dependence(distributions: Distributions) -> list[str]:
    design = next(iter(distributions.values())).design
    if design.reach <= MOST_MEASURED * design.block_length:
        return []
    return [
        "The errors drift, or depend on each other for longer than blocks of these data can "
        "span, so the interval may be too narrow."
    ]


def _heavy_tails(distributions: Distributions) -> list[str]:
    """Name the scores that one unseen row could move by more than their standard error."""
    names = [
        str(name)
        for name, own in distributions.items()
        if abs(own.info.unseen_move) > standard_error(own)[0] and not isnan(own.estimate)
    ]
    if not names:
        return []
    unit = next(iter(distributions.values())).design.unit
    return [
        f"A few extreme {unit} carry much of {listed(names)}. The default interval allows for "
        "one more, but so heavy a tail can still make it too narrow."
    ]


def adjustment(first: ScoreDistribution) -> list[str]:
    is_adjusted = first.is_difference and first.n_tests > 1
    return ["The intervals are adjusted (max-t) for all of the pairs."] if is_adjusted else []


def too_few_groups(subgroups: Distributions) -> list[str]:
    names = [
        name
        for name, own in subgroups.items()
        if isnan(own.estimate) and own.design.unit == "groups" and own.info.n_rows >= _MANY_ROWS
    ]
    if not names:
        return []
    return [
        f"{listed(names)}: there are enough rows, but too few groups to stand for others. To "
        "describe the groups one by one, make each a subgroup."
    ]


def caveats(distributions: Distributions) -> list[str]:
    return _heavy_tails(distributions) + _lasting_dependence(distributions)


def within_groups(subgroups: Distributions) -> list[str]:
    if not (names := [name for name, own in subgroups.items() if own.design.within_group]):
        return []
    subject = f"Each of {listed(names)}" if len(names) > 1 else str(names[0])
    subject = "Each subgroup" if len(names) == len(subgroups) else subject
    return [
        f"{subject} lies within one group, such as a site. Its interval comes from its own rows, "
        "taken to be independent, and describes that site, not a new one."
    ]


def of_search(
    distributions: Distributions, selection: Selection | None, as_published: bool = False
) -> list[str]:
    if selection is None:
        return []
    name, first = next(iter(distributions.items()))
    best = next(iter(selection.best_scores.values()))
    best, (low, high) = -best if as_published and first.info.is_negated else best, interval(first)
    wins = f"Its winner won {selection.win_rates[selection.best_index]:.0%} of the draws."
    return [f"The search itself reported {rounded(best, high - low)} for {name}. {wins}"]


def validation(first: ScoreDistribution, facts: Facts) -> Facts:
    """Add the kind of validation. A result without facts still knows what it rests on."""
    design, facts = first.design, list(facts or [("Data", first.design.data)])
    if design.compared:
        facts.insert(0, ("Difference", " minus ".join(design.compared)))
    return [*facts, ("Validation", _VALIDATIONS[kind_of(first)])]


def curve_hint(store: Predictions | None) -> list[str]:
    """Say why a classifier's report lacks curves."""
    if store is None or not has_classes(store) or available_curves(store) == CURVES:
        return []
    missing = "Calibration and decision curves" if available_curves(store) else "Curves"
    return [f"{missing} need predicted probabilities, which this run did not keep."]
