"""Curves with bands, from a run's kept predictions and draws."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._inference.differences import equivalent_tests
from .._inference.distribution import Range, ScoreDistribution
from .._inference.intervals import in_band
from .._metrics.kernels.base import Kernel, ratio
from .._metrics.kernels.calibration import CalibrationCurve, outcomes_of, predictions_of
from .._metrics.kernels.curves import PrecisionCurve, RocCurve
from .._metrics.kernels.thresholds import NetBenefit
from .._metrics.known import PREDICT, PROBA, SCORES, SHARE, benefit_range
from .._typing import Array
from .._validation import check_choice
from .events import chosen_column, has_many_columns, main_columns, needs_naming
from .rescoring import of_kernel, rescored
from .store import Predictions

CURVES = ("roc", "precision_recall", "calibration", "decision")
MOST_OVERLAID = 6
_GRID = np.arange(1, 50) / 50
# A decision curve ends at the first of these that is above nearly all of the risks.
_LAST_THRESHOLDS = np.array([0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1])
_N_BARS, _FEWEST_DF = 60, 4
Points = list[ScoreDistribution]


class Histogram(NamedTuple):
    """Where the predictions lie: the weight of all rows in each bin, and of the events."""

    edges: Array
    rows: Array
    events: Array | None
    n_outside: int


class Band(NamedTuple):
    """A curve with its bounds. ``references`` are the heights of lines to set it against."""

    kind: str
    x: Array
    estimate: Array
    low: Array
    high: Array
    confidence_level: float
    simultaneous: bool
    pos_label: Any
    references: Mapping[str, Array]
    histogram: Histogram | None = None
    is_discrete: bool = False
    is_named: bool = True  # False where a title need not say what it is for: class 1 of 0 and 1


class _Sample(NamedTuple):
    """The predictions behind the estimate, without the rows that have no weight."""

    y: Array
    response: Array
    weights: Array


def is_regression(store: Predictions) -> bool:
    rows = store.rows
    is_values = rows.outputs.kind in ("single", "multioutput") and rows.classes is None
    return is_values and rows.outputs.are_predicted


def has_classes(store: Predictions) -> bool:
    rows = store.rows
    return rows.is_binary or (rows.has_labels and rows.outputs.has_class_scores)


def available_curves(store: Predictions) -> tuple[str, ...]:
    if is_regression(store):
        return ("calibration",) * ("predict" in store.responded)
    if not (has_classes(store) and store.responded.intersection(SCORES)):
        return ()
    return CURVES if store.responded.intersection(PROBA) else CURVES[:2]


def check_has_curve(store: Predictions, kind: str) -> None:
    check_choice("kind", kind, CURVES)
    if kind in available_curves(store):
        return
    if has_classes(store):
        example = "roc_auc" + "_ovr" * (len(store.rows.labels) > 2)
        example = example if kind in CURVES[:2] else "neg_brier_score"
        if store.rows.outputs.is_table and kind in CURVES[2:]:
            example = "neg_log_loss"
    elif is_regression(store) and kind == "calibration":
        example = "r2"
    else:
        raise ValueError("Curves are for classes and labels, and calibration for a regression too.")
    remedy = "Pass y_score, as probabilities." if store.saved else f"Add {example!r} to scoring."
    raise ValueError(f"The run kept no scores for this curve. {remedy}")


def sample_of(store: Predictions, method: str) -> _Sample:
    rows, responses, _ = store.centre()
    weights = store.metrics[0].weights(rows)
    weights = np.ones(len(rows)) if weights is None else weights
    response = responses.get(method, rows.target)
    return _Sample(*(own[weights > 0] for own in (rows.target, response, weights)))


def bands_by_column(
    store: Predictions, kind: str, n_draws: int, simultaneous: bool = False, pos_label: Any = None
) -> list[Band]:
    """Give one band or, if there are many classes and none is chosen, those of the main ones."""
    labels = [pos_label]
    if pos_label is None and has_many_columns(store):
        labels = [store.rows.names[column] for column in main_columns(store, MOST_OVERLAID)]
    return [band(store, kind, n_draws, simultaneous, label) for label in labels]


def band(
    store: Predictions, kind: str, n_draws: int, simultaneous: bool, pos_label: Any = None
) -> Band:
    check_has_curve(store, kind)
    column, is_share = chosen_column(store, pos_label), not is_regression(store)
    reads = SCORES if kind in CURVES[:2] else PROBA if is_share else PREDICT
    sample, x, extras = sample_of(store, reads[-1]), _GRID, dict[str, Any]()
    prevalence = np.average(outcomes_of(column, sample.y, is_share), weights=sample.weights)
    kernel: Kernel
    if kind == "roc":
        kernel, references = RocCurve(column, tuple(x)), {"chance": x}
    elif kind == "precision_recall":
        kernel, references = PrecisionCurve(column, tuple(x)), {"chance": prevalence + 0 * x}
    elif kind == "decision":
        x = _thresholds(predictions_of(column, sample.response, True), prevalence)
        kernel, treat_all = NetBenefit(column, tuple(x)), (prevalence - x) / (1 - x)
        references = {"treat all": treat_all, "treat none": 0 * x}
    else:
        kernel = curve = CalibrationCurve.around(column, is_share, sample.y, sample.response)
        x, references = curve.x, {"ideal": curve.x}
        extras = {"histogram": _histogram(curve, sample), "is_discrete": curve.is_discrete}

    metric = of_kernel(store, range(len(x)), kernel, reads, SHARE if is_share else Range())
    # Moving each point by a gain of its own would make the curve ragged.
    points = [point.unmoved() for point in rescored(store, [metric], n_draws)[1].values()]
    if kind == "decision":
        points = [_of_benefit(point, at) for point, at in zip(points, x, strict=True)]
    else:
        points = _of_shares(kind, points) if is_share else _of_means(points, column, sample)
    n_tests = equivalent_tests(points, pairs=False) if simultaneous else 1.0
    low, high = np.array([in_band(replace(p, n_tests=n_tests)) for p in points]).T
    estimates, level = np.array([p.estimate for p in points]), store.design.confidence_level
    label = store.rows.names[column] if is_share or has_many_columns(store) else None
    extras["is_named"] = needs_naming(store, column)
    return Band(
        kind, x.copy(), estimates, low, high, level, simultaneous, label, references, **extras
    )


def _with(point: ScoreDistribution, **info: Any) -> ScoreDistribution:
    return replace(point, info=point.info._replace(**info))


def _of_benefit(point: ScoreDistribution, threshold: float) -> ScoreDistribution:
    return _with(point, bounds=(bounds := benefit_range(threshold)), error_cost=bounds.span)


def _of_shares(kind: str, points: Points) -> Points:
    """Where a few rows decide a height, their draws can vary far less than a binomial share."""
    # The few rows at the start of a ranking may each be in another group.
    most_units, found = max(point.info.n_units for point in points), []
    for point in points:
        p, n_rows = np.clip(point.estimate, 0, 1), point.info.n_rows
        n_units = point.info.n_units if kind == "calibration" else min(n_rows, most_units)
        floor = float(np.sqrt(p * (1 - p) / max(n_rows, 1)))
        found.append(_with(point, min_standard_error=floor, n_units=n_units))
    return found


def _of_means(points: Points, column: int, sample: _Sample) -> Points:
    """The variance of m errors has 2 m / (kurtosis - 1) degrees of freedom."""
    errors = outcomes_of(column, sample.y, False) - predictions_of(column, sample.response, False)
    squares = (errors - errors.mean()) ** 2
    share = min(float(ratio(2 * squares.mean() ** 2, squares.var(), 1.0)), 1)
    sizes = (max(share * p.info.n_units, min(p.info.n_units, _FEWEST_DF + 1)) for p in points)
    return [_with(p, n_independent=n, unseen_move=0.0) for p, n in zip(points, sizes, strict=True)]


def _thresholds(risks: Array, prevalence: float) -> Array:
    highest = min(max(np.quantile(risks, 0.99), 2 * prevalence), 1)
    return (_LAST_THRESHOLDS[_LAST_THRESHOLDS.searchsorted(highest)] * _GRID).round(10)


def _histogram(curve: CalibrationCurve, sample: _Sample) -> Histogram:
    """Span the curve, from 0 for probabilities."""
    low, high, margin = curve.x[0], curve.x[-1], 0.05 * (np.ptp(curve.x) or abs(curve.x[0]) or 1)
    span = (0, min(high + margin, 1)) if curve.is_share else (low - margin, high + margin)
    predictions = predictions_of(curve.column, sample.response, curve.is_share)
    rows, edges = np.histogram(predictions, _N_BARS, span, weights=sample.weights)
    n_outside = int(np.sum((predictions < span[0]) | (predictions > span[1])))
    if not curve.is_share:
        return Histogram(edges, rows, None, n_outside)
    of_events = sample.weights * outcomes_of(curve.column, sample.y, curve.is_share)
    return Histogram(edges, rows, np.histogram(predictions, edges, weights=of_events)[0], n_outside)
