"""What an interval is for, and how it was made, in words."""

from math import isnan

from .._inference.bias import allowances
from .._inference.distribution import Distributions, ScoreDistribution
from .._inference.variance import MOST_MEASURED, standard_error
from .tables import percent

_ALL_ROWS = "the score on new data of the model fitted on all rows"
_TARGETS = {
    "out_of_bag": _ALL_ROWS,
    "out_of_fold": _ALL_ROWS,
    "held_out": "the score on new data of the fitted model, or of a retrained one",
    "fixed": "the score on new data of this one model",
    "statistic": "the statistic's value in the population",
    "search": "the score on new data of the search's winner, net of its luck in winning",
    "backtest": (
        "the score that the backtest's models could expect in the periods that they forecast, "
        "which carries over to later periods only if nothing drifts"
    ),
}
_PROCEDURES = {
    "out_of_bag": (
        "Performance was estimated by {folds}, with {data}{halves}. The whole modelling procedure "
        "was also refitted on {draws} bootstrap draws of {resampled}, each scored on the rows "
        "that it left out."
    ),
    "out_of_fold": (
        "Performance was estimated from cross-validated predictions for {data}, and recomputed on "
        "{draws} bootstrap draws of {resampled}."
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
    "backtest": (
        "Performance was estimated by a backtest of {n_backtest_splits} splits, each trained "
        "only on earlier data. Their forecasts ({data}) were pooled, and scored again on {draws} "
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
_HALVES = ", and extrapolated to the full sample from fits on random halves of it"
_TEXTBOOK_RULES = {
    "percentile": "are percentiles of the draws",
    "basic": "are basic (reverse percentile) bootstrap intervals",
    "normal": "are normal intervals from the standard deviation of the draws",
    "corrected_t": "are Nadeau and Bengio's corrected t intervals over the folds",
    "bca": "are bias-corrected and accelerated (BCa) bootstrap intervals",
}
_FOR_STATISTICS = (
    "span the percentile and the bias-corrected and accelerated intervals, widened by Student's t "
    "(Wilson intervals for shares; t intervals for blocks)"
)
_SCALES = ", on the Wilson scale for bounded metrics and the log scale for losses"
_FLOOR = (
    "Differences are paired on shared draws; where models disagree on few independent units, the "
    "standard error is raised to allow for disagreements that were not sampled."
)


def _kind(distribution: ScoreDistribution) -> str:
    return "out_of_fold" if distribution.design.out_of_fold else distribution.design.mode


def purpose(distributions: Distributions) -> str:
    first = next(iter(distributions.values()))
    design, subject = first.design, "The" if len(distributions) == 1 else "Each"
    target = (
        "the difference in score on new data" if first.is_difference else _TARGETS[_kind(first)]
    )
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


def lasting_dependence(distributions: Distributions) -> list[str]:
    design = next(iter(distributions.values())).design
    if design.reach <= MOST_MEASURED * design.block_length:
        return []
    return [
        "The errors drift, or depend on each other for longer than blocks of these data can "
        "span, so the interval may be too narrow."
    ]


def heavy_tails(distributions: Distributions) -> list[str]:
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
        f"A few extreme {unit} carry much of {', '.join(names)}. The default interval allows for "
        "one more, but so heavy a tail can still make it too narrow."
    ]


def methods_paragraph(distributions: Distributions, compared: bool = False) -> str:
    first = next(iter(distributions.values()))
    design, (n_repeats, n_folds) = (
        first.design,
        (0, 0) if first.folds is None else first.folds.shape,
    )
    folds = f"{n_repeats} repeats of " * (n_repeats > 1) + f"{n_folds}-fold cross-validation"
    if design.given_splits:
        folds = f"validation on {n_repeats * n_folds} prespecified split" + "s" * (n_folds > 1)
    halves = _HALVES * any(own.halves is not None for own in distributions.values())
    counts = {"folds": folds, "halves": halves, "draws": f"{len(first.scores):,}"}
    rule = _TEXTBOOK_RULES.get(design.method) or _default_rule(first)
    sentences = [
        _PROCEDURES[_kind(first)].format(**counts, **design._asdict()),
        *weighting(distributions),
        f"The {percent(design.confidence_level)} confidence intervals {rule}.",
    ]
    if design.method == "auto":
        sentences += _extensions(distributions)
        sentences += [_FLOOR] if compared or first.is_difference else []
    elif compared or first.is_difference:
        sentences.append("Differences are paired on shared draws.")
    versions = ", ".join(f"{name} {version}" for name, version in design.versions.items())
    return " ".join([*sentences, f"Computations used {versions}, with seed {design.seed}."])


def _default_rule(first: ScoreDistribution) -> str:
    if first.design.mode == "statistic":
        return _FOR_STATISTICS
    spread = "use the standard deviation of the draws as the standard error"
    if first.redrawn is not None and first.design.mode == "held_out":
        spread = "add the variance between refits to that over draws of the held-out data"
    elif first.redrawn is not None:
        spread = (
            "use the bootstrap standard error of the out-of-fold predictions, enlarged for the "
            "dependence between folds and bounded below by the spread of the refits"
        )
    elif _kind(first) in ("out_of_bag", "out_of_fold", "search"):
        spread += ", scaled to the full sample and enlarged for the dependence between folds"
    return f"{spread}, with Student's t{'' if first.is_difference else _SCALES}"


def _is_extended(distribution: ScoreDistribution) -> bool:
    return max(allowances(distribution)) > 0.1 * standard_error(distribution)[0]


def _extensions(distributions: Distributions) -> list[str]:
    biased = [str(name) for name, own in distributions.items() if _is_extended(own)]
    tailed = [str(name) for name, own in distributions.items() if own.info.unseen_move]
    return [
        sentence.format(", ".join(names))
        for names, sentence in (
            (biased, "For {}, a bound was extended by the estimate's possible bias."),
            (
                tailed,
                "For {}, the bound on the side of the longer tail allows for an unseen extreme.",
            ),
        )
        if names
    ]
