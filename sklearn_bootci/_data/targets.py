"""The kinds of target: classes or values, a table of either, or anything else."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import sparse

from .._typing import Array
from .columns import as_array, column, n_rows_of

# Whole numbers with more distinct values than this are counts, unless something says otherwise.
MOST_LIKELY_CLASSES = 20
MOST_SPARSE_CELLS = 2**28
_LONGEST_LABEL = 100
_COLLECTIONS = list, tuple, set, frozenset, Mapping, np.ndarray


class Outputs(NamedTuple):
    """What a target holds.

    A "single" output is classes or values. "multilabel" is a table of 0 and 1, and "multioutput"
    one of numbers. An "opaque" target is passed whole to the estimator and the scorer.
    """

    kind: Literal["single", "multilabel", "multioutput", "opaque"] = "single"
    names: tuple[Any, ...] = ()  # the user's own, for columns or for classes that were recoded
    are_predicted: bool = True  # False if predict may answer in other terms: clusters, risks
    has_class_scores: bool = True  # False if scores are to be passed on whatever pos_label says
    order: tuple[Any, ...] = ()  # of the classes, where an ordered categorical declares one

    @property
    def is_table(self) -> bool:
        return self.kind in ("multilabel", "multioutput")


def read_target(name: str, y: Any, n_rows: int | None = None, keeps_lists: bool = False) -> Array:
    """Give an array with one entry per row. Only a flat one has been checked for missing values.

    With ``keeps_lists``, lists of one tag each are not taken for a column of labels.
    """
    if y is None:
        raise ValueError(f"Scoring requires {name} to be passed, but the target {name} is None.")
    array = _dense(name, y) if sparse.issparse(y) else by_row(y)
    if keeps_lists and isinstance(y, list) and array.shape[1:] == (1,) and array.dtype.kind in "SU":
        array = _as_objects(y)
    if not array.ndim or is_flat(array):
        array = column(name, array, n_rows)
    if not len(array):
        raise ValueError(f"{name} is empty: there are 0 samples.")
    if n_rows not in (None, len(array)):
        raise ValueError(f"{name} has {len(array)} values for {n_rows} rows.")
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported in {name}.")
    return _as_numbers(array) if array.dtype == object and array.ndim == 2 else array


def by_row(values: Any) -> Array:
    """Convert to an array, holding rows of unequal length, and long texts, as objects."""
    if isinstance(values, list | tuple) and any(map(_is_long_text, values[:100])):
        return _as_objects(values)
    try:
        return as_array(values)
    except ValueError:
        return _as_objects(values)


def whole(predictions: Any, y: Any) -> Array:
    """Hold predictions for an opaque target in an array that joins up with those for other rows."""
    array = predictions.toarray() if sparse.issparse(predictions) else by_row(predictions)
    # Lists of tags make a table whenever they happen to be equally long.
    if isinstance(predictions, list | tuple) and (array.ndim > 1 or array.dtype.kind in "SU"):
        return _as_objects(predictions)
    is_ragged = array.dtype == object and array.ndim > 1 and len(getattr(y, "shape", [0])) == 1
    return _as_objects(array.tolist()) if is_ragged else array.copy()


def _as_objects(values: Any) -> Array:
    return np.fromiter(values, dtype=object, count=n_rows_of(values))


def _is_long_text(value: Any) -> bool:
    return isinstance(value, str) and len(value) > _LONGEST_LABEL


def _dense(name: str, y: Any) -> Array:
    if (n_cells := y.shape[0] * y.shape[-1]) > MOST_SPARSE_CELLS:
        raise ValueError(
            f"{name} has {n_cells:,} cells, and a sparse target may have {MOST_SPARSE_CELLS:,}. "
            "Leave out the rarest labels, or take a sample of the rows."
        )
    y = y.tocsr()
    return (y.astype(np.int8) if is_indicator(y.data) else y).toarray()


def _as_numbers(table: Array) -> Array:
    """A frame of nullable or mixed columns gives objects, though each may be a number."""
    if set(map(type, table.flat)) <= {int, float, bool}:
        return np.array(table.tolist())
    return table


def is_flat(array: Array) -> bool:
    """Say whether each row is one label or value."""
    if array.dtype.names or array.shape[1:] not in ((), (1,)):
        return False
    kinds = set(map(type, array.flat)) if array.dtype == object else ()
    return not any(issubclass(kind, _COLLECTIONS) for kind in kinds)


def is_numeric_table(array: Array) -> bool:
    return array.ndim == 2 and array.dtype.kind in "biuf" and bool(np.isfinite(array).all())


def is_indicator(values: Array) -> bool:
    return bool(((values == 0) | (values == 1)).all())


def columns_of(table: Any) -> list[Any]:
    return list(getattr(table, "columns", ()))


def in_columns(ours: list[Any], name: str, other: Any) -> Any:
    """Put a frame's columns in the target's order, if they have its names."""
    theirs = columns_of(other)
    if ours == theirs or set(ours).isdisjoint(theirs):
        return other
    if sorted(ours, key=str) != sorted(theirs, key=str):
        raise ValueError(
            f"{name} has the columns {theirs[:10]}, but the target's are {ours[:10]}. Name them "
            "alike, or pass an array whose columns are in the target's order."
        )
    return other[ours]
