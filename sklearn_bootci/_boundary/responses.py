"""What a model says about rows, stored once and aligned with a fixed set of classes."""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator

from .._arrays.kernels.base import Array
from .rows import Rows, encode, renumbered

# Prediction methods in order of preference, as in scikit-learn's ``response_method``.
Want: TypeAlias = tuple[str, ...]
Responses: TypeAlias = dict[str, Array]

METHODS = ("predict", "predict_proba", "predict_log_proba", "decision_function")


class Scored(NamedTuple):
    """Rows with a model's responses to them, and the model while it is still at hand."""

    rows: Rows
    responses: Responses
    model: Any = None

    def take(self, indices: Array) -> "Scored":
        responses = {method: values[indices] for method, values in self.responses.items()}
        return Scored(self.rows.take(indices), responses, self.model)


def respond(model: Any, rows: Rows, wants: Iterable[Want]) -> Responses:
    """Call each method that some metric needs, once."""
    responses: Responses = {}
    for want in wants:
        method = next((method for method in want if hasattr(model, method)), None)
        if method is None:
            raise AttributeError(
                f"The metric needs {' or '.join(want)}, which {type(model).__name__} lacks. "
                "Choose another metric, or wrap a classifier in CalibratedClassifierCV."
            )
        if method not in responses:
            values = np.asarray(getattr(model, method)(renumbered(rows.X)))
            responses[method] = _aligned(model, method, values, rows)
    return responses


def _aligned(model: Any, method: str, values: Array, rows: Rows) -> Array:
    if len(values) != len(rows):
        raise ValueError(f"{method} returned {len(values)} values for {len(rows)} rows.")
    if values.dtype.kind == "f" and method != "predict_log_proba" and not np.isfinite(values).all():
        raise ValueError(f"{method} returned NaN or infinity.")
    classes = rows.classes
    if classes is None:
        return values.reshape(len(rows)).astype(float)
    if method == "predict":
        labels = values.reshape(len(rows))
        codes = encode(labels, classes)
        if (classes.take(codes, mode="clip") != labels).any():
            raise ValueError(f"predict returned labels other than {classes.tolist()}.")
        return codes
    values = values if values.dtype.kind == "f" else values.astype(float)
    columns = classes.searchsorted(model.classes_)
    if len(columns) == len(classes) and (columns[1:] > columns[:-1]).all():
        return values
    if values.ndim == 1:
        values = np.column_stack([-values, values])
    unseen = 0 if method == "predict_proba" else np.finfo(values.dtype).min
    aligned = np.full((len(rows), len(classes)), unseen, dtype=values.dtype)
    aligned[:, columns] = values
    return aligned


class StandIn(BaseEstimator):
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
