"""Metrics without a kernel, which are called once per draw on the repeated rows."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from .._data.responses import METHODS, PredictedRows, Responses
from .._data.rows import Rows
from .._resampling.samplers import repeated
from .._typing import Array
from .._warnings import Raised, error_of, record
from .declaration import MetricSpec
from .per_class import in_class_order


def call(metric: MetricSpec, predicted: PredictedRows) -> Any:
    """``predicted`` must be a fresh copy, since the function may write to what it gets."""
    rows, model, y = predicted.rows, predicted.model, predicted.rows.y_true
    params = {**metric.options, **{p: rows.metadata[key] for p, key in metric.routes.items()}}
    if metric.needs_model:
        return metric.function(model, rows.X, y, **params)
    if metric.needs_X:
        model = PrecomputedPredictor(rows, predicted.responses)
        return metric.function(model, model.X, y, **params)
    # As in scikit-learn's scorers, of two classes' scores it gets the positive one's.
    method, values = metric.response(predicted)
    if method == "predict":
        values = rows.decode_predicted(values)
    elif values.ndim == 2 and rows.is_binary and rows.outputs.has_class_scores:
        values = values[:, int(metric.positive != 0)]
    elif metric.positive == 0:
        values = -values
    return metric.function(y, values, **params)


def scores_of(metric: MetricSpec, predicted: PredictedRows) -> Array:
    value, true_classes = call(metric, predicted), metric.true_classes
    if true_classes is not None:
        value = in_class_order(value, predicted)
        # Functions tend to answer 0 for a class that the rows lack.
        if value.shape == true_classes.shape:
            value[true_classes & (predicted.rows.class_counts() == 0)] = np.nan
    scores = metric.sign * metric.layout.read(value)
    return np.where(np.isfinite(scores), scores, np.nan)


def call_on_draws(metric: MetricSpec, predicted: PredictedRows, counts: Array) -> Array:
    if not metric.needs_X:
        predicted = predicted._replace(rows=replace(predicted.rows, X=None))
    return call_on_each(metric, map(predicted.take, map(repeated, counts.astype(np.intp))))


def call_on_each(metric: MetricSpec, draws: Iterable[PredictedRows]) -> Array:
    scores = []
    for drawn in draws:
        scores.append(np.full(len(metric.names), np.nan))
        # Functions tend to answer 0 where one class leaves them undefined.
        if not len(drawn.rows) or (metric.needs_two_classes and not np.ptp(drawn.rows.target)):
            continue
        try:
            scores[-1] = scores_of(metric, drawn)
        except Exception as error:
            # Only an undefined score lets the run go on, and the diagnostics then quote its error.
            is_undefined = isinstance(error, ValueError | ArithmeticError)
            if isinstance(error, Warning) or (not is_undefined and drawn.rows.class_counts().all()):
                raise
            if error_of(metric.names[0]) is None:
                record(Raised(type(error), str(error), name, error) for name in metric.names)
    return np.array(scores)


class PrecomputedPredictor(BaseEstimator):
    """Answer a scorer from stored responses, as the model that made them would."""

    def __init__(self, rows: Rows, responses: Responses) -> None:
        self.rows = rows
        self.responses = responses
        # Scorers that only pass X on to the model are content with row positions.
        self.X = np.arange(len(rows))[:, None] if rows.X is None else rows.X
        self.asked: set[str] = set()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier" if self.rows.predicts_classes else "regressor"
        return tags

    def __getattr__(self, name: str) -> Any:
        if name == "classes_" and self.rows.classes is not None:
            return self.rows.classes
        if name not in vars(self).get("responses", ()):
            if not name.startswith("_") and name not in METHODS:
                vars(self).get("asked", set()).add(name)
            raise AttributeError(f"There is no stored {name} for these rows.")

        def method(X: Any) -> Array:
            if X is not self.X:
                self.asked.add("other rows")
                raise ValueError("Stored predictions answer only for the rows being scored.")
            self.asked.add(name)
            values = self.responses[name].copy()  # the scorer may write to it
            if name == "predict":
                return self.rows.decode_predicted(values)
            if name == "predict_proba" and values.ndim == 1 and self.rows.is_binary:
                return np.column_stack([1 - values, values])
            return values

        method.__name__ = name
        return method
