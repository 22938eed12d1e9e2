"""Which class each column of ``y_score`` is for. Where that has two readings, stop."""

import re
from typing import Any, NamedTuple

import numpy as np

from .._typing import Array
from .responses import Responses


class ScoreColumns(NamedTuple):
    """One column for each of the sorted ``classes``, or one vector."""

    values: Array
    classes: Array
    label: Any = None  # the class of a vector, by ``labels`` or by a name in text
    may_be_first: bool = False  # whether a vector's name may be the first class, or a position


def read_scores(given: Any, n_rows: int, seen: Array, labels: Array | None) -> ScoreColumns:
    scores = np.array(given)
    scores = scores[:, 0] if scores.shape[1:] == (1,) else scores
    if scores.ndim not in (1, 2) or len(scores) != n_rows:
        raise ValueError(f"y_score has shape {scores.shape} for {n_rows} rows.")
    scores = scores if scores.dtype.kind == "f" else scores.astype(float)
    if not np.isfinite(scores).all():
        raise ValueError("y_score contains NaN or infinity. Drop or fill those rows.")
    names = list(getattr(given, "columns", ()))
    # pandas numbers the columns that have no name, and polars gives every name as text.
    names = [] if all(type(name) is int and name == i for i, name in enumerate(names)) else names
    label_of = {key: label for label in seen.tolist() for key in (label, str(label))}
    if scores.ndim == 1:
        name = label_of.get((*names, getattr(given, "name", None))[0])
        label = labels.item() if labels is not None and len(labels) == 1 else None
        label = name if label is None and isinstance(name, str) else label
        return ScoreColumns(scores, seen, label, name is not None and name == seen[0])
    named = [label_of.get(name, name) for name in names]
    classes = _column_classes(scores.shape[1], named, seen, labels)
    order = np.argsort(classes)
    return ScoreColumns(scores if (np.diff(order) > 0).all() else scores[:, order], classes[order])


def _column_classes(width: int, names: list[Any], seen: Array, labels: Array | None) -> Array:
    is_named = set(seen.tolist()) <= set(names) and len(set(names)) == width
    if labels is not None:
        if len(labels) == width and not (is_named and names != labels.tolist()):
            return labels
    elif is_named:
        return np.array(names, dtype=seen.dtype if seen.dtype.kind in "biuf" else None)
    # Other names, such as p_ham and p_spam, must not contradict the sorted order.
    elif names == sorted(names, key=_natural_order):
        if len(seen) == width:
            return seen
        # Codes 0, 1, ... name their own columns. Without a 0 they might as well start at 1.
        if seen[0] == 0 and set(seen.tolist()) <= set(range(width)):
            return np.arange(width).astype(seen.dtype)
    raise ValueError(
        f"The columns of y_score ({names or width}) cannot be matched to the labels "
        f"{(seen if labels is None else labels).tolist()[:10]}. Pass labels= with the class of "
        "each column, such as the model's classes_."
    )


def _natural_order(name: Any) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), str(name))


def as_responses(columns: ScoreColumns, n_classes: int, flip: bool) -> Responses:
    """Give scores as a model would. ``flip`` gives those of the other of two classes."""
    scores = columns.values[:, ::-1] if flip and columns.values.ndim == 2 else columns.values
    if (width := (*scores.shape, 2)[1]) != n_classes:
        raise ValueError(
            f"y_score is for {width} classes, but there are {n_classes}. Give one column per "
            "class, or one vector for two classes; name any that are absent in labels=."
        )
    is_probability = scores.min() >= 0 and scores.max() <= 1
    is_probability &= scores.ndim == 1 or np.allclose(scores.sum(axis=1), 1, atol=1e-3)
    responses = {"predict_proba": scores} if is_probability else {}
    if flip and scores.ndim == 1:
        responses = {key: np.column_stack([p, 1 - p]) for key, p in responses.items()}
        scores = -scores
    elif scores.shape[1:] == (2,):
        scores = scores[:, 1] if is_probability else scores[:, 1] - scores[:, 0]
    return responses | {"decision_function": scores}
