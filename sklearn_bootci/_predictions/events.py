"""Which class, label or output a curve or a count of events is for."""

import warnings
from typing import Any

import numpy as np

from .._metrics.resolving import ONE_IS_POSITIVE
from ..exceptions import BootstrapWarning
from .store import Predictions


def likely_event(store: Predictions) -> tuple[int, str]:
    """Choose among two classes: the one that was named, else 1, else the rarer.

    The text is a warning, if the choice could be mistaken.
    """
    named = {metric.positive for metric in store.metrics if metric.positive is not None}
    labels, vector = store.rows.labels, store.saved and store.saved.vector
    if len(named) != 1 and vector and vector.label in labels and store.saved.pos_label is None:
        named = {labels.index(vector.label)}
    if len(named) == 1 or labels[1] == 1:  # metrics may name both, as specificity and recall do
        return named.pop() if len(named) == 1 else 1, ""
    if labels[0] == 1:
        return 0, ONE_IS_POSITIVE.format(labels)
    counts = store.rows.class_counts()
    rarer = int(counts[1] <= counts[0])
    return rarer, (
        f"Curves and event counts take {labels[rarer]!r}, the rarer of {labels}, as the positive "
        "class. To choose, set pos_label, or recode y as True and False."
    )


def chosen_column(store: Predictions, pos_label: Any = None) -> int:
    """Give the position of ``pos_label`` among the classes, labels or outputs."""
    names = store.rows.names
    if pos_label is not None and pos_label in names:
        return names.index(pos_label)
    if pos_label is not None or has_many_columns(store):
        raise ValueError(
            f"Pass pos_label, which must be one of {names[:10]}{' or the rest' * (len(names) > 10)}"
            f", to say which class, label or output is meant; got {pos_label!r}."
        )
    event, doubt = likely_event(store) if store.rows.is_binary else (0, "")
    if doubt:
        warnings.warn(doubt, BootstrapWarning, stacklevel=2)
    return event


def has_many_columns(store: Predictions) -> bool:
    return len(store.rows.names) > 1 and not store.rows.is_binary


def needs_naming(store: Predictions, column: int) -> bool:
    """Only the 1 of two classes, or a regression's one output, goes without saying."""
    names = store.rows.names
    return has_many_columns(store) or (len(names) == 2 and (column, names[column]) != (1, 1))


def main_columns(store: Predictions, most: int) -> list[int]:
    """Give the most frequent classes or labels that occur, or the first outputs, in their order."""
    rows = store.rows
    if rows.classes is None and rows.outputs.kind != "multilabel":
        return list(range(len(rows.names)))[:most]
    counts = rows.label_counts()
    return sorted(int(i) for i in np.argsort(-counts, kind="stable")[:most] if counts[i])
