"""Scores that a report adds to those that were asked for."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._inference.diagnostics import check_resamples
from .._inference.distribution import Distributions, Range
from .._metrics.entries import entry_name
from .._metrics.kernel_choice import F1, PRECISION, RECALL
from .._metrics.kernels.class_averages import ClassAverage
from .._metrics.kernels.composite import OutputAverage
from .._metrics.kernels.confusion import Overlap
from .._metrics.kernels.means import RegressionError, VarianceExplained
from .._metrics.kernels.probability import ObservedToExpected
from .._metrics.kernels.ranking import RocAuc
from .._metrics.kernels.recalibration import Recalibration
from .._metrics.known import AT_MOST_ONE, NON_NEGATIVE, PREDICT, PROBA, SCORES, SHARE
from .class_report import Report, ReportRow
from .curves import available_curves, is_regression
from .events import main_columns
from .rescoring import of_kernel, rescored
from .store import Predictions

MOST_COLUMNS = 50


def calibration(store: Predictions, event: int, n_draws: int) -> Distributions:
    kernels = {
        "calibration_slope": (Recalibration(event, slope=True), Range(), 1),
        "calibration_intercept": (Recalibration(event, slope=False), Range(), 0),
        "observed_to_expected": (ObservedToExpected(event), NON_NEGATIVE, 1),
    }
    metrics = [
        replace(of_kernel(store, [name], kernel, PROBA, bounds), ideal=ideal)
        for name, (kernel, bounds, ideal) in kernels.items()
    ]
    return rescored(store, metrics, n_draws)[1]


def by_column(store: Predictions, n_draws: int) -> tuple[Distributions, Report]:
    """Score each of the main classes, labels or outputs, on whatever responses were kept."""
    rows, kernels = store.centre().distinct().rows, dict[str, Any]()
    columns = tuple(main_columns(store, MOST_COLUMNS))
    has_predictions, counts = "predict" in store.responded, np.full(len(rows.names), len(rows))
    if is_regression(store) and has_predictions and len(columns) == len(rows.names):
        r2 = OutputAverage(VarianceExplained(is_finite=True), "raw_values")
        error = OutputAverage(RegressionError("squared", root=True), "raw_values")
        kernels["r2"] = r2, PREDICT, AT_MOST_ONE
        kernels["root_mean_squared_error"] = error, PREDICT, NON_NEGATIVE
    elif rows.has_labels and columns:
        counts = rows.label_counts()
        present = tuple(np.flatnonzero(counts).tolist())
        if has_predictions:
            for name, weights in {"precision": PRECISION, "recall": RECALL, "f1": F1}.items():
                kernels[name] = Overlap(present, *weights, None, columns), PREDICT, SHARE
        if available_curves(store):
            kernels["roc_auc"] = ClassAverage(RocAuc(1), columns, None), SCORES, SHARE
    names = {key: [entry_name(key, column) for column in columns] for key in kernels}
    metrics = [
        replace(of_kernel(store, names[key], *own), has_entries=True)
        for key, own in kernels.items()
    ]
    found = check_resamples(rescored(store, metrics, n_draws)[1], rows)[0] if metrics else {}
    table = [
        ReportRow(str(rows.names[column]), [own[i] for own in names.values()], counts[column])
        for i, column in enumerate(columns)
    ]
    noun = {"multilabel": "label", "multioutput": "output"}.get(rows.outputs.kind, "class")
    return found, Report((noun, *kernels, "rows"), table)
