"""Subgroups and curves, from kept predictions."""

import warnings
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._arrays.checks import check_choice, codes_of, is_missing
from .._arrays.kernels.base import Array, Kernel, probability_of, ratio
from .._arrays.kernels.curves import CalibrationCurve, PrecisionCurve, RocCurve
from .._arrays.record import Evidence
from .._boundary.metrics import KernelMetric, Within
from ..exceptions import BootstrapWarning
from .archive import Archive
from .trouble import MOST_UNDEFINED

MOST_SUBGROUPS = 100
# A subgroup is judged on a metric only if that metric counts this many observations in it.
FEWEST_TO_JUDGE = 10
CURVES = ("roc", "precision_recall", "calibration")
_GRID = tuple(np.arange(1, 50) / 50)
_N_BINS = 10
_KEY = " subgroup"


class Subgroup(NamedTuple):
    evidence: dict[str, Evidence]
    n_rows: int
    n_events: int | None


def positive_class(archive: Archive) -> int:
    """Choose the class that counts as the event: a metric's own, else 1, else the rarer."""
    for metric in archive.metrics:
        if metric.positive is not None:
            return metric.positive
    labels = archive.rows.decode(np.arange(2)).tolist()
    if labels[1] == 1:
        return 1
    counts = archive.rows.class_counts()
    rarer = int(counts[1] <= counts[0])
    warnings.warn(
        f"Curves and event counts take {labels[rarer]!r}, the rarer of {labels}, as the positive "
        "class. To choose, add a scorer with pos_label to scoring, or recode y as True and False.",
        BootstrapWarning,
        stacklevel=2,
    )
    return rarer


def _with_missing_named(labels: Any) -> Array:
    """Make rows without a label a subgroup of their own, since they cannot be dropped."""
    array = np.asarray(labels)
    if array.ndim != 1 or array.dtype.kind not in "Of" or not any(map(is_missing, set(array))):
        return array
    return np.array(["(missing)" if is_missing(value) else str(value) for value in array])


def by_subgroup(archive: Archive, labels: Any, wanted: list[str]) -> dict[Any, Subgroup]:
    kept = [metric for metric in archive.metrics if set(metric.names) & set(wanted)]
    if unkept := [name for m in kept if m.needs_X for name in m.names]:
        raise ValueError(
            f"{unkept} are plain callables, which need X to be scored again. For subgroups, "
            "use scorer names or make_scorer."
        )
    rows = archive.rows
    positive = positive_class(archive) if rows.is_binary else None
    levels, codes = codes_of("The subgroup column", _with_missing_named(labels), archive.n_given)
    if len(levels) > MOST_SUBGROUPS:
        raise ValueError(
            f"There are {len(levels)} subgroups; the limit is {MOST_SUBGROUPS}. Bin the labels."
        )
    codes = codes if rows.origin is None else codes[rows.origin]
    names = (levels.astype(str) if levels.dtype.kind in "mM" else levels).tolist()
    present = np.unique(codes).tolist()
    metrics = [
        Within(
            names=tuple(f"{code} {name}" for name in metric.names),
            wants=metric.wants,
            routes=metric.routes,
            sign=metric.sign,
            metric=metric,
            key=_KEY,
            level=code,
        )
        for code in present
        for metric in kept
    ]
    evidence = archive.replay(list(metrics), {_KEY: codes})
    return {
        names[code]: Subgroup(
            {name: _judged(evidence[f"{code} {name}"]) for name in wanted},
            int((codes == code).sum()),
            None if positive is None else int((rows.target[codes == code] == positive).sum()),
        )
        for code in present
    }


def _judged(evidence: Evidence) -> Evidence:
    enough = evidence.basis.units_counted >= FEWEST_TO_JUDGE
    enough = enough and evidence.basis.n_independent >= FEWEST_TO_JUDGE
    if enough and len(evidence.valid) >= (1 - MOST_UNDEFINED) * len(evidence.scores):
        return evidence
    return replace(evidence, estimate=np.nan)


def available_curves(archive: Archive) -> list[str]:
    if not archive.rows.is_binary:
        return []
    methods = archive.centre().responses.keys()
    if not methods & {"decision_function", "predict_proba"}:
        return []
    return list(CURVES if "predict_proba" in methods else CURVES[:2])


def along_curve(archive: Archive, kind: str) -> tuple[Array, list[Evidence], Any]:
    """Give a curve's x values, the evidence for its height at each, and its positive label."""
    check_choice("kind", kind, CURVES)
    if not archive.rows.is_binary:
        raise ValueError("Curves need a classifier with two classes.")
    if kind not in available_curves(archive):
        example = "neg_brier_score" if kind == "calibration" else "roc_auc"
        raise ValueError(f"The run kept no scores for this curve. Add {example!r} to scoring.")
    positive = positive_class(archive)
    kernel: Kernel
    if kind == "calibration":
        kernel, want = CalibrationCurve(positive, _N_BINS), ["predict_proba"]
    else:
        kernel = (RocCurve if kind == "roc" else PrecisionCurve)(positive, _GRID)
        want = ["decision_function", "predict_proba"]
    weights = {k: v for k, v in archive.metrics[0].routes.items() if k == "sample_weight"}
    names = tuple(map(str, range(_N_BINS if kind == "calibration" else len(_GRID))))
    metric = KernelMetric(
        names=names,
        wants=(tuple(want),),
        routes=weights,
        kernel=kernel,
        sign=1,
        ranks=() if kind == "calibration" else tuple(want),
    )
    x = np.array(_GRID)
    if isinstance(kernel, CalibrationCurve):
        centre = archive.centre()
        response, weight = centre.responses["predict_proba"], metric.weights(centre)
        bins, weight = kernel.bins(response), np.ones(len(response)) if weight is None else weight
        risks = np.bincount(bins, weight * probability_of(positive, response), _N_BINS)
        x = ratio(risks, np.bincount(bins, weight, _N_BINS))
        # A bin may hold rows in a later repeat only.
        x = np.where(np.isnan(x), (np.arange(_N_BINS) + 0.5) / _N_BINS, x)
    label = archive.rows.decode(np.arange(2)).tolist()[positive]
    return x, list(archive.replay([metric]).values()), label
