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
    has_errors = rows.classes is None and "predict" in responses
    errors = rows.target - responses["predict"] if has_errors else np.zeros(len(rows))

    def with_mean_error(counts: Array) -> Array:
        return np.column_stack([score(counts), counts @ errors / np.maximum(counts.sum(axis=1), 1)])

    options.measure_blocks(with_mean_error, rows)
