"""Read the user's own splitter, or list of splits."""

import warnings
from collections.abc import Sequence
from copy import copy
from typing import Any

import numpy as np
from sklearn.model_selection import check_cv

from .._data.rows import Rows
from .._typing import Array

TrainTest = tuple[Array, Array]


def read_splits(cv: Any, rows: Rows, seed: int, remedy: str) -> list[TrainTest]:
    """``remedy`` says what to do about splits that cut through a group."""
    cv = copy(check_cv(cv, rows.y, classifier=rows.classes is not None))
    if getattr(cv, "random_state", 0) is None:
        object.__setattr__(cv, "random_state", seed % 2**32)
    elif hasattr(cv, "random_state"):  # the user's own generator is left where it was
        object.__setattr__(cv, "random_state", copy(cv.random_state))
    positions = np.arange(len(rows))
    with warnings.catch_warnings():
        # Whether a splitter that ignores groups keeps them whole is checked below.
        warnings.filterwarnings("ignore", "The groups parameter", module="sklearn.model_selection")
        given = [tuple(map(np.asarray, split)) for split in cv.split(rows.X, rows.y, rows.groups)]
    if not given or not all(part.size for split in given for part in split):
        raise ValueError(
            "cv must give at least one split, with rows on both sides. A generator of splits "
            "can be used only once; pass the splitter, or a list."
        )
    try:
        splits = [(positions[train], positions[test]) for train, test in given]
    except IndexError as error:
        raise ValueError(f"cv must hold positions among the {len(rows):,} rows: {error}") from None
    if not keeps_whole(splits, positions):
        raise ValueError("cv trains on rows that it scores, so its scores leak.")
    if rows.groups is not None and not keeps_whole(splits, rows.groups):
        raise ValueError(f"cv puts rows of one group on both sides, so its scores leak. {remedy}")
    return splits


def keeps_whole(splits: Sequence[TrainTest], groups: Array) -> bool:
    return not any(np.isin(groups[test], groups[train]).any() for train, test in splits)


def folds_per_repeat(splits: Sequence[TrainTest], n_rows: int) -> int:
    """Find K if the splits are rounds of K folds that each score every row once; else all."""
    tests = [test for _, test in splits]
    k = int(np.cumsum(list(map(len, tests))).searchsorted(n_rows)) + 1
    rounds = (np.concatenate(tests[first : first + k]) for first in range(0, len(tests), k))
    is_rounds = all(np.array_equal(np.sort(own), np.arange(n_rows)) for own in rounds)
    return k if is_rounds and len(tests) % k == 0 else len(tests)
