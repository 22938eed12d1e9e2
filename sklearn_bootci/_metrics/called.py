"""Metrics without a kernel, which are called once per draw on the repeated rows."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from .._data.responses import METHODS, PredictedRows, Responses, every_response
from .._data.rows import Rows
from .._resampling.samplers import repeated
from .._typing import Array
from .._warnings import Raised, capturing, error_of, record
from .declaration import MetricSpec


def call(metric: MetricSpec, predicted: PredictedRows) -> Any:
    """``predicted`` must be a fresh copy, since the function may write to what it gets."""
    rows, model = predicted.rows, predicted.model
    y = rows.decode(rows.target) if rows.y is None else rows.y
    params = {**metric.options, **{p: rows.metadata[key] for p, key in metric.routes.items()}}
    if metric.needs_model:
        return metric.function(model, rows.X, y, **params)
    if metric.needs_X:
        model = PrecomputedPredictor(rows, predicted.responses)
        return metric.function(model, model.X, y, **params)
    # As in scikit-learn's scorers, of two classes' scores it gets the positive one's.
    method, values = metric.response(predicted)
    if method == "predict":
        values = rows.decode(values)
    elif values.ndim == 2 and rows.is_binary:
        values = values[:, int(metric.positive != 0)]
    elif metric.positive == 0:
        values = -values
    return metric.function(y, values, **params)


def scores_of(metric: MetricSpec, predicted: PredictedRows) -> Array:
    value = call(metric, predicted)
    values = [value[name] for name in metric.names] if isinstance(value, Mapping) else [value]
    scores = metric.sign * np.array(values, dtype=float)
    return np.where(np.isfinite(scores), scores, np.nan)


def call_on_draws(metric: MetricSpec, predicted: PredictedRows, counts: Array) -> Array:
    if not metric.needs_X:
        predicted = predicted._replace(rows=replace(predicted.rows, X=None))
    scores = np.full((len(counts), len(metric.names)), np.nan)
    for number, drawn in enumerate(map(predicted.take, map(repeated, counts.astype(np.intp)))):
        # Functions tend to answer 0 where one class leaves them undefined.
        if not len(drawn.rows) or (metric.needs_two_classes and not np.ptp(drawn.rows.target)):
            continue
        try:
            scores[number] = scores_of(metric, drawn)
        except Exception as error:
            # Only an undefined score lets the run go on, and the diagnostics then quote its error.
            is_undefined = isinstance(error, ValueError | ArithmeticError)
            if isinstance(error, Warning) or (not is_undefined and drawn.rows.class_counts().all()):
                raise
            names = [name for name in metric.names if error_of(name) is None]
            record(Raised(type(error), str(error), name, error) for name in names)
    return scores


def try_out(metric: MetricSpec, predicted: PredictedRows) -> MetricSpec:
    """Call a metric once on all rows, to raise its errors early and learn its names and needs."""
    if metric.kernel is not None:
        return metric
    predicted = predicted.take(np.arange(len(predicted.rows)))
    if isinstance(value := call(metric, predicted), Mapping):
        metric = replace(metric, names=tuple(value))
    for number in value.values() if isinstance(value, Mapping) else [value]:
        if np.ndim(number) or np.asarray(number).dtype.kind not in "biuf":
            raise ValueError(f"The scorer {metric.names[0]} must return a number; got {value!r}.")
    if metric.needs_model:
        # If it only predicts on the rows it is given, its folds can be pooled and stored.
        responses = every_response(predicted.model, predicted.rows)
        stored = PrecomputedPredictor(predicted.rows, responses)
        with capturing(), suppress(Exception):
            same = call(metric, predicted._replace(model=stored)) == value
            if same and stored.asked and stored.asked <= set(METHODS):
                reads = tuple((method,) for method in sorted(stored.asked))
                return replace(metric, reads=reads, needs_model=False)
    return metric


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
        tags.estimator_type = "regressor" if self.rows.classes is None else "classifier"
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
                return self.rows.decode(values)
            if name == "predict_proba" and values.ndim == 1:
                return np.column_stack([1 - values, values])
            return values

        method.__name__ = name
        return method
