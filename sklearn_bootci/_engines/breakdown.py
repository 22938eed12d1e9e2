"""Subgroups and curves, from kept predictions."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._arrays.checks import check_choice, codes_of
from .._arrays.kernels.base import Array, Kernel, probability_of, ratio
from .._arrays.kernels.curves import CalibrationCurve, PrecisionCurve, RocCurve
from .._arrays.record import Evidence
from .._boundary.metrics import KernelMetric, Within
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


def positive_class(archive: Archive) -> int | None:
    classes = archive.rows.classes
    if classes is None or len(classes) != 2:
        return None
    return next((metric.positive for metric in archive.metrics if metric.positive is not None), 1)


def by_subgroup(archive: Archive, labels: Any, wanted: list[str]) -> dict[Any, Subgroup]:
    kept = [metric for metric in archive.metrics if set(metric.names) & set(wanted)]
    if unkept := [name for m in kept if m.needs_X for name in m.names]:
        raise ValueError(
            f"{unkept} are plain callables, which need X to be scored again. For subgroups, "
            "use scorer names or make_scorer."
        )
    rows, positive = archive.rows, positive_class(archive)
    levels, codes = codes_of("labels", labels, archive.n_given)
    if len(levels) > MOST_SUBGROUPS:
        raise ValueError(
            f"labels has {len(levels)} values; the limit is {MOST_SUBGROUPS}. Bin them."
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
    methods = archive.centre().responses.keys()
    if positive_class(archive) is None or not methods & {"decision_function", "predict_proba"}:
        return []
    return list(CURVES if "predict_proba" in methods else CURVES[:2])


def along_curve(archive: Archive, kind: str) -> tuple[Array, list[Evidence]]:
    """Give a curve's x values, and the evidence for its height at each."""
    check_choice("kind", kind, CURVES)
    positive = positive_class(archive)
    if positive is None:
        raise ValueError("Curves need a classifier with two classes.")
    if kind not in available_curves(archive):
        example = "neg_brier_score" if kind == "calibration" else "roc_auc"
        raise ValueError(f"The run kept no scores for this curve. Add {example!r} to scoring.")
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
    return x, list(archive.replay([metric]).values())
