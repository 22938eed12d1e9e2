"""How a run's intervals were made: a paragraph for a paper, and the sources that it cites."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from .._inference.bias import allowances
from .._inference.diagnostics import listed
from .._inference.distribution import Distributions, ScoreDistribution
from .._inference.intervals import scale_of
from .._inference.variance import standard_error
from .._predictions.curves import Band
from .rounding import percent
from .sentences import kind_of, weighting
from .summaries import Compared

REFERENCES = {
    "Austin and Steyerberg, 2014": (
        "Graphical assessment of internal and external calibration of logistic regression models "
        "by using loess smoothers. Statistics in Medicine 33."
    ),
    "Bates, Hastie and Tibshirani, 2024": (
        "Cross-validation: what does it estimate and how well does it do it? Journal of the "
        "American Statistical Association 119."
    ),
    "Efron, 1987": (
        "Better bootstrap confidence intervals. Journal of the American Statistical Association 82."
    ),
    "Efron and Tibshirani, 1993": "An Introduction to the Bootstrap. Chapman and Hall.",
    "Künsch, 1989": (
        "The jackknife and the bootstrap for general stationary observations. Annals of "
        "Statistics 17."
    ),
    "Montiel Olea and Plagborg-Møller, 2019": (
        "Simultaneous confidence bands: theory, implementation, and an application to SVARs. "
        "Journal of Applied Econometrics 34."
    ),
    "Nadeau and Bengio, 2003": "Inference for the generalization error. Machine Learning 52.",
    "Tsamardinos, Greasidou and Borboudakis, 2018": (
        "Bootstrapping the out-of-sample predictions for efficient and accurate "
        "cross-validation. Machine Learning 107."
    ),
    "Vickers and Elkin, 2006": (
        "Decision curve analysis: a novel method for evaluating prediction models. Medical "
        "Decision Making 26."
    ),
    "Wilson, 1927": (
        "Probable inference, the law of succession, and statistical inference. Journal of the "
        "American Statistical Association 22."
    ),
}
_PROCEDURES = {
    "out_of_bag": (
        "Performance was estimated by {folds}, with {data}{halves}. The whole modelling procedure "
        "was also refitted on {draws}, each scored on the rows that it left out."
    ),
    "out_of_fold": (
        "Performance was estimated from cross-validated predictions for {data}, and recomputed on "
        "{draws}."
    ),
    "held_out": (
        "Performance was estimated on held-out data ({data}). The whole modelling "
        "procedure{unless} was refitted on {draws} from the training data, each scored on a fresh "
        "draw of the held-out data."
    ),
    "fixed": "Performance was estimated from fixed predictions for {data}, and on {draws}.",
    "backtest": (
        "Performance was estimated by a backtest of {n_backtest_splits} splits, each trained "
        "only on earlier data. Their forecasts ({data}) were pooled, and scored again on {draws}."
    ),
    "statistic": "The statistic was computed on {data}, and on {draws}.",
    "search": (
        "Performance of the selected model was estimated by bootstrap bias-corrected "
        "cross-validation (Tsamardinos, Greasidou and Borboudakis, 2018) on {data}: on each of "
        "{draws}, the selection was repeated on out-of-fold predictions and its winner scored on "
        "the rows left out."
    ),
}
_HALVES = ", and extrapolated to the full sample from fits on random halves of it"
_TEXTBOOK_RULES = {
    "percentile": "are percentiles of the draws",
    "basic": "are basic (reverse percentile) bootstrap intervals",
    "normal": "are normal intervals from the standard deviation of the draws",
    "corrected_t": "are corrected t intervals over the folds (Nadeau and Bengio, 2003)",
    "bca": "are bias-corrected and accelerated (BCa) bootstrap intervals (Efron, 1987)",
}
_SCALES = {
    "linear": "are the estimate ± Student's t times the standard error",
    "wilson": "use Student's t on the Wilson scale (Wilson, 1927)",
    "log": "use Student's t on a logarithmic scale",
    "bca": (
        "span the percentile and the bias-corrected and accelerated intervals (Efron, 1987), "
        "widened by Student's t"
    ),
}
_DEPENDENCE = "enlarged for the dependence between folds (Bates, Hastie and Tibshirani, 2024)"
_WITHIN_GROUP = (
    "For a subgroup within one group, such as a site, its own rows were drawn and its predictions "
    "held fixed, so its interval describes that site alone."
)
_CURVES = {
    "calibration": (
        "Calibration was smoothed by local linear regression (Austin and Steyerberg, 2014), in "
        "Gaussian windows on the predictions' normal scores."
    ),
    "discrete calibration": "Calibration is the mean outcome at each distinct prediction.",
    "decision": "Net benefit is that of decision curve analysis (Vickers and Elkin, 2006).",
}


def methods(
    distributions: Distributions,
    bands: Sequence[Band],
    comparisons: Sequence[Compared],
    has_frozen: bool,
) -> list[str]:
    """Give the paragraph, then its references."""
    first = next(iter(distributions.values()))
    design = first.design
    sentences = [_procedure(distributions, has_frozen), *weighting(distributions)]
    sentences += _by_metric(distributions, _averaging, "Scores{} {}.")
    sentences += _by_metric(distributions, _standard_error, "Standard errors{} {}.")
    opening = f"The {percent(design.confidence_level)} confidence intervals"
    sentences += _by_metric(distributions, _bounds, opening + "{} {}.")
    sentences += _by_metric(distributions, _extensions, "Bounds{} {}.")
    if kinds := {f"discrete {band.kind}" if band.is_discrete else band.kind for band in bands}:
        sentences.append("Bands around curves are pointwise, and rest on the same predictions.")
        sentences += [text for kind, text in _CURVES.items() if kind in kinds]
    contrasts = (own for compared in comparisons for own in compared.by_metric.values())
    if first.is_difference or any(len(own.judged) > 1 for own in contrasts):
        is_adjusted = first.n_tests > 1 or any(own.is_adjusted for own in comparisons)
        sentences.append(_differences(design.method, is_adjusted))
    subgroups = (own for compared in comparisons for own in compared.members.values())
    if any(own.design.within_group for own in (first, *subgroups)):
        sentences.append(_WITHIN_GROUP)
    versions = ", ".join(f"{name} {version}" for name, version in design.versions.items())
    paragraph = " ".join([*sentences, f"Computations used {versions}, with seed {design.seed}."])
    return [paragraph, *(f"{key}. {text}" for key, text in REFERENCES.items() if key in paragraph)]


def _procedure(distributions: Distributions, has_frozen: bool) -> str:
    first = next(iter(distributions.values()))
    design, (n_repeats, n_folds) = first.design, getattr(first.folds, "shape", (0, 0))
    folds = f"{n_repeats} repeats of " * (n_repeats > 1) + f"{n_folds}-fold cross-validation"
    if design.given_splits:
        n_splits = n_repeats * n_folds
        folds = f"cross-validation on {n_splits} prespecified splits"
        folds = folds if n_splits > 1 else "validation on one prespecified split"
    source = "Künsch, 1989" if design.unit == "blocks" else "Efron and Tibshirani, 1993"
    draws = f"{len(first.scores):,} bootstrap draws of {design.resampled} ({source})"
    halves = _HALVES * any(own.halves is not None for own in distributions.values())
    text = _PROCEDURES[kind_of(first)].format(
        folds=folds,
        halves=halves,
        draws=draws,
        unless=", unless frozen," * has_frozen,
        **design._asdict(),
    )
    if n_failed := max(own.design.n_failed_draws for own in distributions.values()):
        text += f" The fit failed in {n_failed} of the draws, which were left out."
    return text


def _by_metric(
    distributions: Distributions, phrase_of: Callable[[ScoreDistribution], str], frame: str
) -> list[str]:
    """Say each phrase once, naming the metrics unless it holds for all."""
    names = defaultdict(list)
    for name, own in distributions.items():
        names[phrase_of(own)].append(name)
    return [
        frame.format(f" for {listed(own, most=20)}" * (len(names) > 1), phrase)
        for phrase, own in names.items()
        if phrase
    ]


def _is_default(own: ScoreDistribution) -> bool:
    return own.design.method == "auto" or not own.varies


def _averaging(own: ScoreDistribution) -> str:
    if own.design.mode != "out_of_bag":
        return ""
    is_pooled = own.redrawn is not None
    return "are those of the folds' pooled predictions" if is_pooled else "are means over the folds"


def _standard_error(own: ScoreDistribution) -> str:
    if not _is_default(own) or scale_of(own) == "bca":
        return ""
    draws = f"{own.n_rescored:,} draws"
    if own.redrawn is not None and own.design.mode == "held_out":
        return f"add the variance between refits to that over {draws} of the held-out data"
    if own.redrawn is not None:
        return (
            f"come from {draws} of the out-of-fold predictions, {_DEPENDENCE} and bounded below "
            "by the spread of the refits"
        )
    spread = "are the standard deviation of the draws"
    if own.design.mode in ("out_of_bag", "search"):
        return f"{spread}, scaled to the full sample (Nadeau and Bengio, 2003) and {_DEPENDENCE}"
    return f"{spread}, {_DEPENDENCE}" if own.design.out_of_fold else spread


def _bounds(own: ScoreDistribution) -> str:
    if not own.info.has_bound:
        return "are the whole range, since the draws gave no bound"
    return _SCALES[scale_of(own)] if _is_default(own) else _TEXTBOOK_RULES[own.design.method]


def _extensions(own: ScoreDistribution) -> str:
    reasons = {
        "the estimate's possible bias": max(allowances(own)) > 0.1 * standard_error(own)[0],
        "an unseen extreme in the longer tail": own.info.unseen_move,
    }
    found = [reason for reason, applies in reasons.items() if applies and _is_default(own)]
    return f"allow for {' and '.join(found)}" if found else ""


def _differences(method: str, adjusted: bool) -> str:
    text = "Differences were taken draw by draw"
    if method == "auto":
        text += (
            "; where few independent units disagree, the standard error is raised to allow for "
            "disagreements that were not sampled"
        )
    if adjusted:
        text += (
            ". Each metric's are adjusted for all pairs by max-t (Montiel Olea and "
            "Plagborg-Møller, 2019)"
        )
    return text + "."
