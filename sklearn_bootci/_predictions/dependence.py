"""Measure how far the dependence in a model's predictions reaches, for the length of blocks."""

import numpy as np

from .._data.responses import PredictedRows
from .._metrics.declaration import Metrics
from .._metrics.weighted import weighted_score
from .._options import Options
from .._typing import Array


def measure_dependence(options: Options, metrics: Metrics, predicted: PredictedRows) -> None:
    (rows, responses, _), score = predicted, weighted_score(metrics, predicted)
    # A lasting shift of the errors shows more clearly in their mean than in their squares.
    values = responses.get("predict", np.empty(0))
    has_errors = rows.classes is None and not rows.has_labels and rows.outputs.kind != "opaque"
    has_errors &= values.shape == rows.target.shape and values.dtype.kind in "iuf"
    errors = np.c_[rows.target - values if has_errors else np.zeros(len(rows))]

    def with_mean_error(counts: Array) -> Array:
        n_rows = np.maximum(counts.sum(axis=1, keepdims=True), 1)
        return np.column_stack([score(counts), counts @ errors / n_rows])

    options.measure_blocks(with_mean_error, rows)
