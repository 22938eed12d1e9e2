"""Checks of single parameters and columns, with messages that say what is wanted."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from .kernels.base import Array


def is_integer(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def check_count(name: str, value: Any, minimum: int) -> None:
    if not is_integer(value) or value < minimum:
        raise ValueError(f"{name} must be an integer of at least {minimum}; got {value!r}.")


def check_share(name: str, value: Any, example: float) -> None:
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise ValueError(f"{name} must lie between 0 and 1, such as {example}; got {value!r}.")


def check_size(name: str, value: Any) -> None:
    is_share = isinstance(value, float | np.floating) and 0 < value <= 1
    if not (value is None or is_share or (is_integer(value) and value > 0)):
        raise ValueError(f"{name} must be a share in (0, 1] or a positive integer; got {value!r}.")


def check_choice(name: str, value: Any, choices: Any) -> None:
    if value not in list(choices):
        raise ValueError(f"{name} must be one of {list(choices)}; got {value!r}.")


def seed_from(random_state: Any) -> int:
    if is_integer(random_state):
        check_count("random_state", random_state, 0)
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31 - 1))
    raise ValueError(
        f"random_state must be None, an integer or a NumPy generator; got {random_state!r}."
    )


def n_rows_of(data: Any) -> int:
    return int(data.shape[0]) if getattr(data, "shape", None) else len(data)


def is_missing(value: Any) -> bool:
    # pandas' NA is spotted by name, since comparing it gives NA again.
    return value is None or str(value) == "<NA>" or bool(value != value)


def column(name: str, values: Any, n_rows: int | None = None) -> Array:
    """Read one value per row, by position, from any container; none may be missing."""
    array = np.asarray(values)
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
