"""Checks of single parameters, with messages that say what is wanted."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state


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
