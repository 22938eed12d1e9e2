"""What a model says about rows, aligned with a fixed set of classes."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from .._typing import Array
from .._warnings import capturing
from .columns import renumbered
from .labels import encode
from .rows import Rows
from .targets import by_row, is_indicator, whole

# Prediction methods in order of preference, as in scikit-learn's ``response_method``.
ResponseMethods: TypeAlias = tuple[str, ...]
Responses: TypeAlias = dict[str, Array]

METHODS = ("predict", "predict_proba", "predict_log_proba", "decision_function")
# The prefix of responses that were put on a scale common to all folds.
STANDARDISED = "standardised "
# Among pooled responses, this one numbers the fit that each row's came from.
FIT = "fit"


class OtherLabels(ValueError):
    """A classifier has predicted a label that is not a class, as one that abstains does."""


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
            values = getattr(model, method)(renumbered(rows.X))
            responses[method] = _aligned(model, method, values, rows)
    return responses


def every_response(model: Any, rows: Rows) -> Responses:
    """Call each method that works, quietly."""
    responses: Responses = {}
    for method in METHODS:
        with capturing(), np.errstate(all="ignore"), suppress(Exception):
            responses |= respond(model, rows, [(method,)])
    return responses


def _of_each_label(model: Any, method: str, values: list[Array]) -> Array:
    """Take label 1's column from each output, which lacks one if it was fitted on one value."""
    unseen = 0.0 if method == "predict_proba" else -np.inf
    return np.column_stack(
        [
            own[:, -1] if classes[-1] else np.full(len(own), unseen, dtype=own.dtype)
            for own, classes in zip(values, model.classes_, strict=True)
        ]
    )


def _aligned(model: Any, method: str, given: Any, rows: Rows) -> Array:
    if rows.outputs.kind == "multilabel" and method != "predict" and isinstance(given, list):
        given = _of_each_label(model, method, given)
    given, classes = given.toarray() if sparse.issparse(given) else given, rows.classes
    values = whole(given, rows.y) if rows.outputs.kind == "opaque" else by_row(given)
    if values.shape[1:] == (1,) and (method == "predict" or classes is None):
        values = values[:, 0]
    if len(values) != len(rows):
        raise ValueError(f"{method} returned {len(values)} values for {len(rows)} rows.")
    if values.dtype.kind == "f" and method != "predict_log_proba" and not np.isfinite(values).all():
        raise ValueError(f"{method} returned NaN or infinity.")
    if rows.outputs.kind == "multilabel" and method == "predict":
        if values.shape != rows.target.shape or not is_indicator(values):
            raise ValueError("predict must return a 0 or a 1 for each label of each row.")
        return values.astype(np.int8)
    if classes is None:
        is_values = rows.outputs.kind != "opaque" and rows.outputs.are_predicted
        return values.astype(float) if is_values else values
    if not (rows.predicts_classes if method == "predict" else hasattr(model, "classes_")):
        return values
    if method == "predict":
        labels = values.reshape(len(rows))
        codes = encode(labels, classes)
        if (classes.take(codes, mode="clip") != labels).any():
            raise OtherLabels(f"predict returned labels other than {classes.tolist()}.")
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
