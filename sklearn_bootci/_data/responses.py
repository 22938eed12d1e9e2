"""What a model says about rows, aligned with a fixed set of classes."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._typing import Array
from .._warnings import capturing
from .columns import renumbered
from .rows import Rows
from .targets import encode

# Prediction methods in order of preference, as in scikit-learn's ``response_method``.
ResponseMethods: TypeAlias = tuple[str, ...]
Responses: TypeAlias = dict[str, Array]

METHODS = ("predict", "predict_proba", "predict_log_proba", "decision_function")
# The prefix of responses that were put on a scale common to all folds.
STANDARDISED = "standardised "


class PredictedRows(NamedTuple):
    """Rows with a model's responses to them, and the model while it is still at hand."""

    rows: Rows
    responses: Responses
    model: Any = None

    def take(self, indices: Array) -> "PredictedRows":
        responses = {method: values[indices] for method, values in self.responses.items()}
        return PredictedRows(self.rows.take(indices), responses, self.model)

    def distinct(self) -> "PredictedRows":
        """Keep the first response to each row that several splits have scored."""
        origin = self.rows.origin
        return self if origin is None else self.take(np.unique(origin, return_index=True)[1])


def respond(model: Any, rows: Rows, wanted: Iterable[ResponseMethods]) -> Responses:
    """Call each method that some metric needs, once."""
    responses: Responses = {}
    for methods in wanted:
        method = next((method for method in methods if hasattr(model, method)), None)
        if method is None:
            raise AttributeError(
                f"The metric needs {' or '.join(methods)}, which {type(model).__name__} lacks. "
                "Choose another metric, or wrap a classifier in CalibratedClassifierCV."
            )
        if method not in responses:
            values = np.asarray(getattr(model, method)(renumbered(rows.X)))
            responses[method] = _aligned(model, method, values, rows)
    return responses


def every_response(model: Any, rows: Rows) -> Responses:
    """Call each method that works, quietly."""
    responses: Responses = {}
    for method in METHODS:
        with capturing(), np.errstate(all="ignore"), suppress(Exception):
            responses |= respond(model, rows, [(method,)])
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
