"""Which class each column of ``y_score`` is for. Where that has two readings, stop."""

from typing import Any, NamedTuple

import numpy as np

from .._typing import Array
from .responses import Responses


class ScoreColumns(NamedTuple):
    """One column for each of the sorted ``classes``, or one vector."""

    values: Array
    classes: Array
    vector_label: Any = None  # the class that ``labels`` or the vector's own name gives it

    @property
    def is_unnamed_vector(self) -> bool:
        return self.values.ndim == 1 and self.vector_label is None


def read_scores(given: Any, n_rows: int, seen: Array, labels: Array | None) -> ScoreColumns:
    scores = np.array(given)
    scores = scores[:, 0] if scores.shape[1:] == (1,) else scores
    if scores.ndim not in (1, 2) or len(scores) != n_rows:
        raise ValueError(f"y_score has shape {scores.shape} for {n_rows} rows.")
    scores = scores if scores.dtype.kind == "f" else scores.astype(float)
    if not np.isfinite(scores).all():
        raise ValueError("y_score contains NaN or infinity. Drop or fill those rows.")
    names = list(getattr(given, "columns", [getattr(given, "name", None)]))
    if scores.ndim == 1:
        name = names[0] if isinstance(names[0], str) and names[0] in seen.tolist() else None
        return ScoreColumns(
            scores, seen, labels.item() if labels is not None and len(labels) == 1 else name
        )
    # pandas numbers the columns that have no name.
    names = [] if names in ([None], list(range(len(names)))) else names
    classes = _column_classes(scores.shape[1], names, seen, labels)
    order = np.argsort(classes)
    return ScoreColumns(scores if (np.diff(order) > 0).all() else scores[:, order], classes[order])


def _column_classes(width: int, names: list[Any], seen: Array, labels: Array | None) -> Array:
    # polars gives every column a name in text.
    label_of = {key: label for label in seen.tolist() for key in (label, str(label))}
    named = [label_of.get(name, name) for name in names]
    is_named = set(seen.tolist()) <= set(named) and len(set(named)) == width
    if labels is not None:
        if len(labels) == width and not (is_named and named != labels.tolist()):
            return labels
    elif is_named:
        return np.array(named, dtype=seen.dtype if seen.dtype.kind in "biuf" else None)
    elif len(seen) == width and not _out_of_order(names, seen):
        return seen
    # Codes 0, 1, ... name their own columns. Without a 0 they might as well start at 1.
    elif len(seen) < width and seen[0] == 0 and set(seen.tolist()) <= set(range(width)):
        return np.arange(width).astype(seen.dtype)
    raise ValueError(
        f"The columns of y_score ({names or width}) cannot be matched to the labels "
        f"{(seen if labels is None else labels).tolist()[:10]}. Pass labels= with the class of "
        "each column, such as the model's classes_."
    )


def _out_of_order(names: list[Any], classes: Array) -> bool:
    """Spot names such as ["p_spam", "p_ham"], which contradict the sorted order."""
    mentions = [[str(label).lower() in str(name).lower() for name in names] for label in classes]
    return any(any(own) and not own[position] for position, own in enumerate(mentions))


def as_responses(columns: ScoreColumns, n_classes: int, flip: bool) -> Responses:
    """Give scores as a model would. ``flip`` swaps two columns."""
    scores = columns.values[:, ::-1] if flip and columns.values.ndim == 2 else columns.values
    if (width := (*scores.shape, 2)[1]) != n_classes:
        raise ValueError(
            f"y_score is for {width} classes, but there are {n_classes}. Give one column per "
            "class, or one vector for two classes; name any that are absent in labels=."
        )
    is_probability = scores.min() >= 0 and scores.max() <= 1
    is_probability &= scores.ndim == 1 or np.allclose(scores.sum(axis=1), 1, atol=1e-3)
    responses = {"predict_proba": scores} if is_probability else {}
    if scores.shape[1:] == (2,):
        scores = scores[:, 1] if is_probability else scores[:, 1] - scores[:, 0]
    return responses | {"decision_function": scores}
