"""Subgroups and curves: other metrics, scored on a run's kept predictions and draws."""

import warnings
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._data.columns import as_array, codes_of, is_missing
from .._inference.diagnostics import MOST_UNDEFINED, cause_of_nan
from .._inference.distribution import Distributions, ScoreDistribution
from .._metrics.declaration import MetricSpec
from .._metrics.kernels.base import Kernel, probability_of, ratio
from .._metrics.kernels.curves import CalibrationCurve, PrecisionCurve, RocCurve
from .._metrics.known import PROBA, SCORES, SHARE
from .._typing import Array
from .._validation import check_choice
from .._warnings import error_of
from ..exceptions import BootstrapWarning
from .rescoring import rescored
from .store import Predictions

MOST_SUBGROUPS = 100
# A subgroup is judged on a metric only if that metric counts this many observations in it.
FEWEST_TO_JUDGE = 10
# A whole series may be only six blocks, so about three will do.
_FEWEST_BLOCKS = 2.5
CURVES = ("roc", "precision_recall", "calibration")
_GRID = tuple(np.arange(1, 50) / 50)
_N_BINS = 10


def _positive_class(store: Predictions) -> int:
    """Choose the class that counts as the event: a metric's own, else 1, else the rarer."""
    for metric in store.metrics:
        if metric.positive is not None:
            return metric.positive
    labels, counts = store.rows.labels, store.rows.class_counts()
    if labels[1] == 1:
        return 1
    rarer = int(counts[1] <= counts[0])
    warnings.warn(
        f"Curves and event counts take {labels[rarer]!r}, the rarer of {labels}, as the positive "
        "class. To choose, add a scorer with pos_label to scoring, or recode y as True and False.",
        BootstrapWarning,
        stacklevel=2,
    )
    return rarer


class Subgroup(NamedTuple):
    label: Hashable
    distributions: Distributions
    counts: dict[str, int]
    notes: tuple[str, ...]


def by_subgroup(store: Predictions, labels: Any, whole: Distributions) -> list[Subgroup]:
    rows, kept = store.rows, [metric for metric in store.metrics if whole.keys() & metric.names]
    if unkept := [name for metric in kept if metric.needs_X for name in metric.names]:
        raise ValueError(
            f"{unkept} are plain callables, which need X to be scored again. For subgroups, "
            "use scorer names, make_scorer or Metric."
        )
    positive = _positive_class(store) if rows.is_binary else None
    labels = as_array(labels)
    if labels.ndim == 1 and labels.dtype.kind in "Of" and any(map(is_missing, set(labels))):
        labels = np.array(["(missing)" if is_missing(value) else str(value) for value in labels])
    positions, n_given = store.given or (slice(None), len(rows))
    levels, codes = codes_of("The subgroup column", labels, n_given)
    if len(levels) > MOST_SUBGROUPS:
        raise ValueError(
            f"There are {len(levels)} subgroups; the limit is {MOST_SUBGROUPS}. Bin the labels."
        )
    codes = codes[positions]
    masks = {code: codes == code for code in np.unique(codes).tolist()}
    metrics = [
        replace(metric, names=tuple((code, name) for name in metric.names), subgroup=mask)
        for code, mask in masks.items()
        for metric in kept
    ]
    _, found = rescored(store, metrics, len(next(iter(whole.values())).scores))
    subgroups, is_scored = [], np.zeros(len(rows), dtype=bool)
    is_scored[store.centre().rows.positions] = True
    for code in masks:
        target = rows.target[masks[code] & is_scored]
        counts = {"rows": len(target)}
        counts |= {} if positive is None else {"events": int((target == positive).sum())}
        own = {name: _judged(found[code, name], len(target)) for name in whole}
        failed = [name for name in own if np.isnan(own[name].estimate) and error_of((code, name))]
        notes = tuple(f"{name} is undefined: {cause_of_nan((code, name), rows)}" for name in failed)
        label = (levels.astype(str) if levels.dtype.kind in "mM" else levels).tolist()[code]
        subgroups.append(Subgroup(label, own, counts, notes))
    for name in whole:
        errors = [error_of((code, name)) for code in masks if np.isnan(found[code, name].estimate)]
        if len(errors) == len(masks) and (raised := next(filter(None, errors), None)):
            raise raised.rebuilt(note=f"{name} is undefined in every subgroup.")
    return subgroups


def _judged(distribution: ScoreDistribution, n_rows: int) -> ScoreDistribution:
    info, design = distribution.info, distribution.design
    n_units = min(info.n_units, info.n_independent)
    enough = n_units >= FEWEST_TO_JUDGE
    enough |= (
        design.unit == "blocks" and n_units >= _FEWEST_BLOCKS and info.n_rows >= FEWEST_TO_JUDGE
    )
    enough &= len(distribution.valid) >= (1 - MOST_UNDEFINED) * len(distribution.scores)
    estimate, data = distribution.estimate if enough else np.nan, f"{n_rows:,} rows of the subgroup"
    return replace(distribution, estimate=estimate, design=design._replace(data=data))


def available_curves(store: Predictions) -> Sequence[str]:
    methods = store.responded
    if not (store.rows.is_binary and methods.intersection(SCORES)):
        return ()
    return CURVES if methods.intersection(PROBA) else CURVES[:2]


def along_curve(store: Predictions, kind: str, n_draws: int) -> tuple[Array, list[Any], Any]:
    """Give a curve's x values, the distribution of its height at each, and its positive label."""
    check_choice("kind", kind, CURVES)
    if not store.rows.is_binary:
        raise ValueError("Curves need a classifier with two classes.")
    is_calibration = kind == "calibration"
    if kind not in available_curves(store):
        example = "neg_brier_score" if is_calibration else "roc_auc"
        raise ValueError(f"The run kept no scores for this curve. Add {example!r} to scoring.")
    positive, x = _positive_class(store), np.array(_GRID)
    kernel: Kernel = (RocCurve if kind == "roc" else PrecisionCurve)(positive, _GRID)
    if is_calibration:
        kernel = calibration = CalibrationCurve(positive, _N_BINS)
        rows, responses, _ = store.centre()
        weights, proba = store.metrics[0].weights(rows), responses["predict_proba"]
        bins, weights = calibration.bins(proba), np.ones(len(rows)) if weights is None else weights
        risks = np.bincount(bins, weights * probability_of(positive, proba), _N_BINS)
        x = ratio(risks, np.bincount(bins, weights, _N_BINS))
        # A bin may hold rows in a later repeat only.
        x = np.where(np.isnan(x), (np.arange(_N_BINS) + 0.5) / _N_BINS, x)
    routes = {k: v for k, v in store.metrics[0].routes.items() if k == "sample_weight"}
    metric = MetricSpec(tuple(range(len(x))), None, (PROBA if is_calibration else SCORES,), SHARE)
    metric = replace(metric, routes=routes, kernel=kernel, is_share=True, ranks=not is_calibration)
    # Moving each point by a gain of its own would make the curve ragged.
    points = [point.unmoved() for point in rescored(store, [metric], n_draws)[1].values()]
    return x, points, store.rows.labels[positive]
