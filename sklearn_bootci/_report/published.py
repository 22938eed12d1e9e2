"""A score as a paper gives it: a loss is positive, and a stock metric has its usual name."""

from collections.abc import Hashable

from sklearn.metrics import get_scorer_names

from .._inference.distribution import Distributions, MetricInfo, ScoreDistribution
from .rounding import Line
from .summaries import line

# This only respells names. What a score means comes from its MetricInfo.
_STOCK = {name.removeprefix("neg_") for name in get_scorer_names()}
_STOCK |= {"calibration_intercept", "calibration_slope", "net_benefit", "npv", "ppv"}
_STOCK |= {"observed_to_expected", "sensitivity_at_specificity"}
_SPELLINGS = {
    "roc_auc": "AUC",
    "_ovr": " (one against the rest)",
    "_ovo": " (one against one)",
    **{f"_{average}": f" ({average})" for average in ("macro", "micro", "weighted", "samples")},
    "observed_to_expected": "observed / expected",
    "corrcoef": "correlation",
    **{name: name.upper() for name in ("f1", "npv", "ppv")},
    **{name: name[0].upper() + "²" for name in ("r2", "d2")},
    **{name: name.title() for name in ("brier", "jaccard", "matthews", "poisson")},
    "_": " ",
}


def title(name: Hashable, info: MetricInfo) -> str:
    text = str(name).removeprefix("neg_") if info.is_negated else str(name)
    metric, bracket, entry = text.partition("[")
    for old, new in _SPELLINGS.items() if metric in _STOCK else ():
        metric = metric.replace(old, new)
    return metric + bracket + entry


def direction(info: MetricInfo) -> str:
    if info.greater_is_better is None:
        return "" if info.ideal is None else f"ideally {abs(info.ideal):g}"
    return "higher is better" if info.greater_is_better != info.is_negated else "lower is better"


def heading(name: Hashable, info: MetricInfo, space: str = "\n") -> str:
    """Give the title, and the direction unless higher is better."""
    hint = direction(info).replace("higher is better", "")
    return f"{title(name, info)}{space}({hint})" if hint else title(name, info)


def published(distribution: ScoreDistribution, **labels: Hashable) -> Line:
    own = line(distribution, **labels)
    if not distribution.info.is_negated:
        return own
    return own._replace(estimate=-own.estimate, low=-own.high, high=-own.low)


def note_on_names(distributions: Distributions) -> list[str]:
    """Tie the table to the values in Python, where those differ."""
    infos = {str(name).partition("[")[0]: own.info for name, own in distributions.items()}
    negated = [title(name, info) for name, info in infos.items() if info.is_negated]
    others = [k for k, info in infos.items() if not info.is_negated and title(k, info) != k]
    sentences = []
    if negated:
        sentences.append(
            f"Python's values of {', '.join(negated)} are negated, as in scikit-learn."
        )
    if others:
        sentences.append(f"Names in Python: {', '.join(others)}.")
    return sentences
