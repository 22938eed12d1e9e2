"""Measure how far the dependence in a model's predictions reaches, for the length of blocks."""

import numpy as np

from .._data.responses import PredictedRows
from .._data.rows import Rows
from .._metrics.declaration import Metrics
from .._metrics.weighted import weighted_score
from .._options import Options
from .._typing import Array


def measure_dependence(
    options: Options, metrics: Metrics, predicted: PredictedRows, rows: Rows
) -> None:
    """``predicted`` are ``rows``, or some that were taken from them."""
    own, score = predicted.rows, weighted_score(metrics, predicted)
    # A lasting shift of the errors shows more clearly in their mean than in their squares.
    has_errors = own.classes is None and "predict" in predicted.responses
    errors = own.target - predicted.responses["predict"] if has_errors else np.zeros(len(own))

    def with_mean_error(counts: Array) -> Array:
        counts = counts if own.origin is rows.origin else counts[:, own.positions]
        return np.column_stack([score(counts), counts @ errors / np.maximum(counts.sum(axis=1), 1)])

    options.measure_blocks(with_mean_error, rows)
