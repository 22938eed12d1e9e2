"""One value per row, taken by position from any container."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils import _safe_indexing

from .._typing import Array


def n_rows_of(data: Any) -> int:
    return int(data.shape[0]) if getattr(data, "shape", None) else len(data)


def take(data: Any, indices: Array) -> Any:
    if data is None:
        return None
    if isinstance(data, np.ndarray):
        return data[indices]
    return data.take(indices) if hasattr(data, "iloc") else _safe_indexing(data, indices)


def renumbered(data: Any) -> Any:
    """Drop a pandas index, whose repeats would multiply rows in any join on it.

    Scorers still get the index, since some look up a row's cost or weight by it.
    """
    return data.reset_index(drop=True) if hasattr(data, "iloc") else data


def by_name(table: Any) -> Any:
    """Give a data frame as a dict of its columns, and anything else as it is."""
    return {name: table[name] for name in table.columns} if hasattr(table, "columns") else table


def is_missing(value: Any) -> bool:
    same = value == value  # False for NaN and NaT; NA for pandas' NA
    return value is None or not (same is True or same is np.True_)


def as_array(values: Any) -> Array:
    """Convert to an array without letting a NaN among texts become the text "nan"."""
    array = np.asarray(values)
    if array.dtype.kind in "SU" and not isinstance(values, np.ndarray):
        objects = np.asarray(values, dtype=object)
        return objects if any(map(is_missing, set(objects.flat))) else array
    return array


def column(name: str, values: Any, n_rows: int | None = None) -> Array:
    """Read one value per row; none may be missing."""
    array = as_array(values)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise ValueError(f"{name} must hold one value per row; got shape {array.shape}.")
    if n_rows is not None and len(array) != n_rows:
        raise ValueError(f"{name} has {len(array)} values for {n_rows} rows.")
    if array.dtype == object:
        seen = set(array)
        if any(map(is_missing, seen)):
            raise ValueError(f"{name} contains missing values (NaN). Drop or fill those rows.")
        if all(isinstance(value, Real | np.bool_) for value in seen):
            array = np.array(array.tolist())
    if array.dtype.kind in "fmM" and not np.isfinite(array).all():
        raise ValueError(f"{name} contains NaN or infinity. Drop or fill those rows.")
    return array


def distinct(name: str, values: Array) -> Array:
    if values.dtype.kind in "bi" and 0 <= values.min(initial=0) <= values.max(initial=0) < len(
        values
    ):
        return np.flatnonzero(np.bincount(values)).astype(values.dtype)  # quicker than sorting
    try:
        # Sorting Python objects is slow, so shed the repeats first.
        unique = np.fromiter(set(values), object) if values.dtype == object else values
        return np.unique(unique)
    except TypeError:
        raise ValueError(f"{name} mixes types, such as text and numbers. Use one type.") from None


def codes_of(name: str, values: Any, n_rows: int) -> tuple[Array, Array]:
    """Give the sorted distinct values of a column, and each row's place among them."""
    array = column(name, values, n_rows)
    levels = distinct(name, array)
    return levels, levels.searchsorted(array)


def declared_order(values: Any) -> dict[Any, int] | None:
    """Rank the categories of an ordered pandas categorical, or of a polars enum."""
    dtype = getattr(values, "dtype", None)
    categories = getattr(dtype, "categories", None)
    if not (hasattr(categories, "shape") and getattr(dtype, "ordered", True)):
        return None
    return {own: rank for rank, own in enumerate(column("categories", categories).tolist())}
