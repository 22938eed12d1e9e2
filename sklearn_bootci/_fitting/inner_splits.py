"""Keep groups, and predefined folds, intact in the splits that an estimator makes itself."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import KFold, PredefinedSplit, StratifiedShuffleSplit, check_cv

from .._data.columns import n_rows_of, take
from .._data.row_keys import row_keys
from .._data.rows import Rows
from .._data.time_order import PERIODS
from .._resampling.given_splits import TrainTest, keeps_whole
from .._resampling.samplers import typical_class
from .._typing import Array

_ORDERS_TO_TRY = 20


def is_predefined(cv: Any) -> bool:
    return isinstance(cv, list | tuple | PredefinedSplit)


class Lineage:
    """Tell a splitter which of the rows of a fit it was handed.

    A splitter nested in another sees a subset of the rows, perhaps transformed, and
    no groups. But that subset is a training set that the outer splitter made, so it
    can be recognised by its length and by the ups and downs of its targets. Two
    that look alike, as in sorted data, are handed on in different orders.
    """

    def __init__(self, nested: bool) -> None:
        self.nested = nested

    def start(self, rows: Rows) -> None:
        self.rows = rows.lean()
        self.keys, self.is_single = rows.target_keys, rows.outputs.kind == "single"
        self.subsets: dict[int, dict[bytes, Array]] = {}
        self._slot(np.arange(len(rows)))

    def remember(self, subset: Array) -> Array:
        """Record a training set, and give an order of its rows in which it looks like no other."""
        order, rng = np.arange(len(subset)), np.random.default_rng(0)
        for _ in range(_ORDERS_TO_TRY):
            if not self.nested or np.array_equal(self._slot(subset[order]), subset[order]):
                return order
            order = rng.permutation(len(subset))
        raise ValueError(
            "The target varies too little to keep groups whole in nested inner splits. "
            "Leave out one of the estimator's cv parameters."
        )

    def find(self, n_rows: int, y: Any) -> Array:
        candidates = self.subsets.get(n_rows, {})
        if len(candidates) == 1 and self._may_be(only := next(iter(candidates.values())), y):
            return only
        # A transformed target, such as a reciprocal, may fall wherever the first one rose.
        keys = None if y is None else np.ravel(y) if self.is_single else row_keys(y)
        patterns = [] if keys is None else [_pattern(keys), _pattern(keys, np.less)]
        if (known := next((own for own in patterns if own in candidates), None)) is None:
            raise ValueError(
                "A step inside the estimator adds, drops or reorders rows before an inner "
                "split, so that split cannot follow the groups or predefined folds. Move "
                "the step inside the estimator that splits, as in a GridSearchCV around both."
            )
        return candidates[known]

    def _may_be(self, subset: Array, y: Any) -> bool:
        """Allow for classes that were merged on the way, as by one-versus-rest."""
        if y is None or self.rows.classes is None:
            return y is None or not self.is_single  # a wrapper may hand on one column of a table
        target = self.rows.target[subset].tolist()
        return len(set(zip(target, np.ravel(y).tolist(), strict=True))) == len(set(target))

    def _slot(self, subset: Array) -> Array:
        same_length = self.subsets.setdefault(len(subset), {})
        return same_length.setdefault(_pattern(self.keys[subset]), subset)


def _pattern(y: Array, rises: np.ufunc = np.greater) -> bytes:
    return np.packbits(rises(y[1:], y[:-1])).tobytes()


class InnerSplitter:
    """The user's ``cv``, applied to whole groups and to the rows that a draw holds."""

    def __init__(self, cv: Any, lineage: Lineage) -> None:
        self.cv = cv
        self.lineage = lineage

    def __sklearn_clone__(self) -> "InnerSplitter":
        return self

    def __repr__(self) -> str:
        return f"InnerSplitter({self.cv!r})"

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        subset = np.arange(len(self.lineage.rows)) if X is None else self._find(X, y)
        return len(self._splits_of(subset))

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[TrainTest]:
        subset = self._find(X, y)
        for train, test in self._splits_of(subset):
            yield train[self.lineage.remember(subset[train])], test

    def _splits_of(self, subset: Array) -> list[TrainTest]:
        """Split the rows in their first order, or by time, whatever order they came in."""
        rows = self.lineage.rows
        is_timed = rows.groups is not None and rows.group_name == PERIODS
        order = np.lexsort([subset, take(rows.groups, subset)] if is_timed else [subset])
        splits = self._splits(rows.take(subset[order]))
        return [(order[train], order[test]) for train, test in splits]

    def _find(self, X: Any, y: Any) -> Array:
        return self.lineage.find(n_rows_of(X), y)

    def _splits(self, rows: Rows) -> list[TrainTest]:
        assert rows.origin is not None
        if is_predefined(self.cv):
            splits = _expand(check_cv(self.cv).split(), rows.origin)
            if rows.groups is not None and not keeps_whole(splits, rows.groups):
                raise ValueError("The estimator's predefined folds split a group in two.")
            return [(train, test) for train, test in splits if len(train) and len(test)]
        assert rows.groups is not None
        if isinstance(self.cv, float):  # the share that a threshold search sets aside
            cv = StratifiedShuffleSplit(1, test_size=self.cv, random_state=0)
        else:
            cv = check_cv(self.cv, rows.target, classifier=rows.classes is not None)
        with warnings.catch_warnings():
            # This only tries the splitter, which may say that it ignores groups.
            warnings.filterwarnings(
                "ignore", category=UserWarning, module="sklearn.model_selection"
            )
            splits = list(cv.split(rows.target, rows.target, rows.groups))
            return splits if keeps_whole(splits, rows.groups) else _split_groups(cv, rows)


class SeededFolds:
    """The shuffled folds that a ``TargetEncoder`` makes of a number, with a seed to set."""

    def __init__(self, n_splits: int, stratified: bool) -> None:
        self.n_splits = n_splits
        self.stratified = stratified
        self.random_state: int | None = None

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[TrainTest]:
        kind = type(check_cv(self.n_splits, y, classifier=self.stratified))
        return kind(self.n_splits, shuffle=True, random_state=self.random_state).split(X, y)


def _split_groups(cv: Any, rows: Rows) -> list[TrainTest]:
    """Split one stand-in row per group, in order of first appearance."""
    assert rows.groups is not None
    _, first, groups = np.unique(rows.groups, return_index=True, return_inverse=True)
    groups = np.argsort(np.argsort(first))[groups]
    y = rows.target[np.sort(first)] if rows.classes is None else typical_class(groups, rows.target)
    try:
        return _expand(cv.split(y, y, np.arange(len(y))), groups)
    except ValueError:  # too few groups in a class to stratify
        return _expand(KFold(max(2, min(cv.get_n_splits(y), len(y)))).split(y), groups)


def _expand(splits: Any, keys: Array) -> list[TrainTest]:
    return [
        (np.flatnonzero(np.isin(keys, train)), np.flatnonzero(np.isin(keys, test)))
        for train, test in splits
    ]
