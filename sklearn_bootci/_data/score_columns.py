"""Which class each column of ``y_score`` is for. Where that has two readings, stop."""

import re
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._typing import Array
from .columns import column, declared_order
from .responses import Responses

# The probabilities of a row may miss a sum of 1 by this much, or by what rounding explains.
_SUM_TOLERANCE, _MOST_ROUNDING = 1e-3, 0.25


class ScoreColumns(NamedTuple):
    """One column for each of the sorted ``classes``, or one vector."""

    values: Array
    classes: Array
    label: Any = None  # the class of a vector, by ``labels`` or by a name in text
    may_be_first: bool = False  # whether a vector's name may be the first class, or a position


def as_scores(given: Any) -> Array:
    """Give floats. Ordered categories become the ranks 2, 3, ..., which are no probabilities."""
    if len(getattr(given, "columns", ())) == 1:
        given = given[given.columns[0]]
    if (order := declared_order(given)) is not None and not _are_rising_numbers(list(order)):
        return np.array([2.0 + order[level] for level in column("y_score", given).tolist()])
    scores = given.toarray() if sparse.issparse(given) else np.array(given)
    try:
        scores = scores if scores.dtype.kind == "f" else scores.astype(float)
    except (TypeError, ValueError):
        raise ValueError(
            "y_score must hold a number for every row, or be an ordered categorical, whose "
            "categories run from the lowest score to the highest."
        ) from None
    if not np.isfinite(scores).all():
        raise ValueError("y_score contains NaN or infinity. Drop or fill those rows.")
    return scores


def _are_rising_numbers(levels: list[Any]) -> bool:
    return all(isinstance(level, Real) for level in levels) and levels == sorted(levels)


def read_scores(given: Any, n_rows: int, seen: Array, labels: Array | None) -> ScoreColumns:
    scores = as_scores(given)
    scores = scores[:, 0] if scores.shape[1:] == (1,) else scores
    if scores.ndim not in (1, 2) or len(scores) != n_rows:
        raise ValueError(f"y_score has shape {scores.shape} for {n_rows} rows.")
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


def _rounding_error(table: Array) -> float:
    """Give how far rounding to the decimals that the table shows could move a row's sum."""
    for decimals in range(1, 7):
        if np.allclose(table, table.round(decimals), rtol=0, atol=1e-7):
            return min(table.shape[1] * 0.5 * 10.0**-decimals, _MOST_ROUNDING)
    return 0.0


def as_responses(columns: ScoreColumns, n_classes: int, flip: bool) -> Responses:
    """Give scores as a model would. ``flip`` gives those of the other of two classes."""
    scores = columns.values[:, ::-1] if flip and columns.values.ndim == 2 else columns.values
    if (width := (*scores.shape, 2)[1]) != n_classes:
        raise ValueError(
            f"y_score is for {width} classes, but there are {n_classes}. Give one column per "
            "class, or one vector for two classes; name any that are absent in labels=."
        )
    is_probability = scores.min() >= 0 and scores.max() <= 1
    if is_probability and scores.ndim == 2:
        sums = scores.sum(axis=1, keepdims=True)
        if not np.allclose(sums, 1, atol=_SUM_TOLERANCE):
            is_probability = np.allclose(sums, 1, atol=_rounding_error(scores))
            scores = scores / sums if is_probability else scores
    responses = {"predict_proba": scores} if is_probability else {}
    if flip and scores.ndim == 1:
        responses = {key: np.column_stack([p, 1 - p]) for key, p in responses.items()}
        scores = -scores
    elif scores.shape[1:] == (2,):
        scores = scores[:, 1] if is_probability else scores[:, 1] - scores[:, 0]
    return responses | {"decision_function": scores}
