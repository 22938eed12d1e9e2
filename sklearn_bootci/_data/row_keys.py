"""Tell equal rows by their content, whatever container or precision they come in."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from .._typing import Array
from .columns import n_rows_of

_CELLS_PER_BLOCK = 2**20


def row_keys(X: Any) -> Array:
    """Give one integer per row. Equal rows share it, within this process."""
    return sum((block.sum(axis=1) for block in cell_keys(X)), np.zeros(n_rows_of(X), np.uint64))


def cell_keys(X: Any) -> Iterator[Any]:
    """Yield a few columns at a time, as integers that depend on value and column; 0 stays 0."""
    if sparse.issparse(X):
        X = sparse.csr_array(X, copy=True)
        X.sum_duplicates()
        X.data = _mixed(_bits(X.data), X.indices)
        yield X
        return
    first = 0
    for block in _column_blocks(X):
        columns = np.arange(first, first := first + block.shape[1])
        yield _mixed(_bits(block), columns)


def _column_blocks(X: Any) -> Iterator[Array]:
    for table in _tables(X):
        table = table.reshape(len(table), -1)
        # Numbers and text can share a table of objects, so those are read a column at a time.
        step = 1 if table.dtype == object else max(_CELLS_PER_BLOCK // len(table), 1)
        yield from (table[:, first : first + step] for first in range(0, table.shape[1], step))


def _tables(X: Any) -> Iterable[Array]:
    """Give one array or, where the columns or the rows are of different kinds, what will do."""
    if hasattr(X, "iloc") and X.ndim == 2 and not all(kind.kind in "biuf" for kind in X.dtypes):
        return (np.asarray(values) for _, values in X.items())
    try:
        return [np.asarray(X) if hasattr(X, "shape") else np.array(X, dtype=object)]
    except (TypeError, ValueError):
        if hasattr(X, "columns"):
            return (np.asarray(X[name]) for name in getattr(X, "column_names", X.columns))
        return [np.fromiter(X, dtype=object)]


def _bits(values: Array) -> Array:
    if values.dtype.kind in "mM":
        return values.astype(np.int64).view(np.uint64)
    try:
        with np.errstate(over="ignore"):  # boosters hold their data in single precision
            return (values.astype(np.float32) + np.float32(0)).view(np.uint32).astype(np.uint64)
    except (TypeError, ValueError):
        content = np.ndarray.tobytes if all(map(_is_numeric_array, values.flat)) else str
        hashes = np.fromiter(map(hash, map(content, values.flat)), np.int64, values.size)
        return hashes.view(np.uint64).reshape(values.shape)


def _is_numeric_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype != object


def _mixed(bits: Array, columns: Array) -> Array:
    """Multiply by an odd number per column and fold the high bits down, so that sums differ."""
    bits = bits * ((2 * columns.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15))
    return (bits ^ (bits >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)


def joined(keys: Array, values: Any) -> Array:
    """Make keys that also tell apart rows with other ``values``, such as their labels."""
    return np.uint64(3) * keys + row_keys(values)
