"""The sentences that say what an interval is for and how it was made."""

from .._arrays.record import Design, Record
from .tables import percent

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


def _n_draws(record: Record) -> str:
    return f"{len(next(iter(record.evidence.values())).scores):,}"


def purpose(record: Record, level: float) -> str:
    design = record.design
    target = _TARGETS[design.mode]
    if next(iter(record.evidence.values())).is_difference:
        target = "the difference in score on new data"
    subject = "The" if len(record.evidence) == 1 else "Each"
    data = f"{design.data}, held out," if design.mode == "held_out" else design.data
    return (
        f"{subject} {percent(level)} interval is for {target}; it rests on {data} and "
        f"{_n_draws(record)} draws of {design.resampled}."
    )


def standing(best: object, rivals: list[object], is_loss: bool) -> str:
    names = ", ".join(map(repr, rivals))
    verdict = f"{names} cannot be told from it" if rivals else "every other model is clearly behind"
    return f"{best!r} scores {'lowest' if is_loss else 'highest'}; {verdict}."


def methods_paragraph(record: Record, level: float, method: str) -> str:
    design = record.design
    folds = next(iter(record.evidence.values())).folds
    n_repeats, n_folds = (0, 0) if folds is None else folds.shape
    procedure = _PROCEDURES[design.mode].format(
        repeats=n_repeats,
        folds=n_folds,
        data=design.data,
        draws=_n_draws(record),
        resampled=design.resampled,
    )
    rule = _AUTO_RULES.get(design.mode, _RULES[method]) if method == "auto" else _RULES[method]
    return f"{procedure} The {percent(level)} confidence intervals {rule}. {_software(design)}"


def _software(design: Design) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in design.versions.items())
    return f"Computations used {versions}, with seed {design.seed}."
