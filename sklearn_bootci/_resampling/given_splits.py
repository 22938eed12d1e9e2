"""Read the user's own splitter, or list of splits."""

from collections.abc import Sequence
from copy import copy
from typing import Any

import numpy as np
from sklearn.model_selection import check_cv
from sklearn.utils.metadata_routing import get_routing_for_object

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
    # scikit-learn's own splitters warn of groups that they have not asked for.
    is_stock = type(cv).__module__.startswith("sklearn.")
    ignores_groups = is_stock and not get_routing_for_object(cv).consumes("split", ["groups"])
    groups = None if ignores_groups else rows.groups
    given = [tuple(map(np.asarray, split)) for split in cv.split(rows.X, rows.y, groups)]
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
