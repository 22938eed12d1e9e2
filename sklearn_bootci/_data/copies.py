"""Notice when more rows are exact copies than chance explains, as after oversampling."""

from typing import Any

import numpy as np
from scipy import sparse

from .._typing import Array
from .row_keys import cell_keys, joined, row_keys
from .rows import Rows

# Copies matter from this many rows of a class, this share of it, and this multiple of chance.
_FEWEST, _LEAST_SHARE, _TIMES_CHANCE = 10, 0.1, 3
# Rows that coincide by chance often differ in their targets, and copies never do.
_MOST_CONFLICTS = 0.25


def notes_on_copies(train: Rows, test: Rows | None) -> tuple[str, ...]:
    """Count the scored rows that repeat an earlier row of another group."""
    parts = [train] if test is None else [train, test]
    scored = parts[-1]
    classes = np.zeros(len(scored), dtype=int) if scored.classes is None else scored.target
    many = np.maximum(_FEWEST, _LEAST_SHARE * np.bincount(classes))
    if (keys := _keys(parts, many.min())) is None:
        return ()
    target = np.concatenate([rows.target_keys for rows in parts])
    groups = np.concatenate([rows.units * 2 + i for i, rows in enumerate(parts)])

    def count_copies(keys: Array) -> Array:
        own = joined(keys, target)
        is_copy = _is_first(own + groups.astype(np.uint64)) & ~_is_first(own)
        return np.bincount(classes, (is_copy & ~_is_commonest(own))[-len(scored) :])

    copies = count_copies(keys)
    are_many = copies >= many
    if not are_many.any():
        return ()
    rng = np.random.default_rng(0)
    if _conflicts(keys, target) >= _MOST_CONFLICTS * _conflicts(keys, rng.permutation(target)):
        return ()
    shuffled = np.concatenate([_with_shuffled_columns(rows.X, rng) for rows in parts])
    # Shuffling one column, such as a text, changes nothing. Its many values must do instead.
    is_one_column = np.array_equal(np.sort(shuffled), np.sort(keys))
    is_varied = len(np.unique(keys)) > _LEAST_SHARE * len(keys)
    chance = 0 if is_one_column and is_varied else count_copies(shuffled)
    if not (are_many & (copies > _TIMES_CHANCE * chance)).any():
        return ()
    return (
        f"{copies.sum():,.0f} of the {len(scored):,} scored rows are exact copies of other rows, "
        "far more than chance explains. If they were oversampled or are repeated records, the "
        "result is too kind: oversample inside an imbalanced-learn pipeline instead, or pass "
        "groups that join each row with its copies.",
    )


def _keys(parts: list[Rows], fewest: float) -> Array | None:
    """Give each row's key, or None as soon as some columns leave under ``fewest`` alike."""
    if len(parts) > 1:  # their columns may come in other blocks
        return np.concatenate([row_keys(rows.X) for rows in parts])
    keys = np.zeros(len(parts[0]), dtype=np.uint64)
    for number, block in enumerate(cell_keys(parts[0].X), 1):
        keys += block.sum(axis=1)
        if number.bit_count() == 1 and np.count_nonzero(np.diff(np.sort(keys)) == 0) < fewest:
            return None
    return keys


def _is_commonest(keys: Array) -> Array:
    """Mark the one row that recurs far more than any other, such as a blank one, if any does."""
    values, counts = np.unique(keys, return_counts=True)
    stands_out = np.count_nonzero(_TIMES_CHANCE * counts >= counts.max()) == 1
    return (keys == values[counts.argmax()]) & stands_out


def _is_first(keys: Array) -> Array:
    return np.bincount(np.unique(keys, return_index=True)[1], minlength=len(keys)) > 0


def _conflicts(keys: Array, target: Array) -> int:
    return len(np.unique(joined(keys, target))) - len(np.unique(keys))


def _with_shuffled_columns(X: Any, rng: np.random.Generator) -> Array:
    """Give the keys of rows whose columns are independent, with the same values in each."""

    def shuffled(block: Any) -> Array:
        if not sparse.issparse(block):
            return rng.permuted(block, axis=0).sum(axis=1)
        keys = np.zeros(block.shape[0], dtype=np.uint64)
        np.add.at(keys, rng.integers(len(keys), size=block.nnz), block.data)
        return keys

    return sum(map(shuffled, cell_keys(X)))  # type: ignore[return-value]
