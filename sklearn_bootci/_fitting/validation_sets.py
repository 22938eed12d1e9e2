"""Refuse early stopping on the rows that are scored, which are recognised by their content."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from scipy.special import pdtrc
from sklearn.pipeline import Pipeline

from .._data.columns import n_rows_of, renumbered, take
from .._data.row_keys import joined, row_keys
from .._data.rows import Rows
from .._typing import Array
from .._warnings import capturing
from .parts import parts_of

# The parameters of boosters, scikit-learn and Keras that hold pairs, and those that hold X alone.
_PAIRS, _FEATURES = r"(.*__)?(eval_set|validation_data)", r"(.*__)?(eval_X|X_val|X_valid)"
_STOP_ON_LAST_SET = "xgboost", "catboost"
_FALSE_ALARM = 1e-6
# With fewer distinct rows than this, two samples can hold the same ones by chance.
_FEW_DISTINCT = 10


class ValidationSet(NamedTuple):
    parameter: str
    X: Any
    y: Any


def validation_sets(estimator: Any, params: Mapping[str, Any]) -> list[ValidationSet]:
    """Give the sets that could decide when the estimator stops."""
    classes = (cls for part, _ in parts_of(estimator) for cls in type(part).__mro__)
    libraries = {cls.__module__.partition(".")[0] for cls in classes}
    last_only = "lightgbm" not in libraries and not libraries.isdisjoint(_STOP_ON_LAST_SET)
    found = []
    for name, value in params.items():
        if re.fullmatch(_PAIRS, name):
            sets = [value] if _is_one_set(value) else value
            pairs = [own[:2] if isinstance(own, list | tuple) else (own, None) for own in sets]
        elif re.fullmatch(_FEATURES, name):
            y: Any = params.get("y".join(name.rsplit("X", 1)))
            is_several = isinstance(value, tuple) and isinstance(y, tuple)
            pairs = list(zip(value, y, strict=False)) if is_several else [(value, y)]
        else:
            continue
        found += [ValidationSet(name, *pair) for pair in (pairs[-1:] if last_only else pairs)]
    return found


def _is_one_set(value: Any) -> bool:
    """Tell a bare ``(X, y)``, a ``Pool`` or a file from a list of them."""
    if not isinstance(value, list | tuple):
        return True
    return len(value) > 1 and not _is_pool(value[0]) and _n_rows(value[0]) == _n_rows(value[1]) > 3


def _is_pool(value: Any) -> bool:
    return hasattr(value, "get_label")


def _n_rows(value: Any) -> int:
    return 0 if isinstance(value, str) else n_rows_of(value)


def check_by_features(sets: list[ValidationSet], scored: Rows) -> None:
    for own in sets:
        if not (_is_pool(own.X) or np.isscalar(own.X) or not np.iterable(own.X)):
            ours, theirs = _labelled(row_keys(scored.X), row_keys(own.X), scored, own)
            if np.array_equal(ours, theirs) or _share_rows(ours, theirs):
                raise _refusal(own)


def check_by_predictions(sets: list[ValidationSet], scored: Rows, model: Any) -> None:
    """Know rows by what the model says of them, where a ``Pool`` or a pipeline hides features."""
    last = model
    while isinstance(last := getattr(last, "best_estimator_", last), Pipeline):
        last = last[-1]
    method = "predict_proba" if hasattr(last, "predict_proba") else "predict"
    for own in (own for own in sets if last is not model or _is_pool(own.X)):
        for ours, theirs in _predictions(model, last, method, scored, own):
            if _share_rows(*_labelled(ours, theirs, scored, own)):
                raise _refusal(own)


def _predictions(
    model: Any, last: Any, method: str, scored: Rows, own: ValidationSet
) -> Iterator[tuple[Array, Array]]:
    # A set that the last step cannot read is one that earlier steps have yet to transform.
    with capturing(), suppress(Exception):
        X = renumbered(take(scored.X, np.arange(len(scored))))
        yield row_keys(getattr(model, method)(X)), row_keys(getattr(last, method)(own.X))


def _labelled(ours: Array, theirs: Array, scored: Rows, own: ValidationSet) -> tuple[Array, Array]:
    y = own.X.get_label() if _is_pool(own.X) else own.y
    if y is None or np.size(y) != len(theirs):
        return ours, theirs
    return joined(ours, scored.y), joined(theirs, y)


def _share_rows(scored: Array, watched: Array) -> bool:
    """Say whether more watched rows match a scored row that is unique than chance explains."""
    keys, counts = np.unique(scored, return_counts=True)
    is_run = watched.tobytes() in scored.tobytes()
    is_whole = np.array_equal(np.sort(scored), np.sort(watched))
    if (is_run or is_whole) and len(np.unique(watched)) >= _FEW_DISTINCT:
        return True
    # Good and Turing: a new row matches one seen once with the probability 2 N₂ / n.
    expected = len(watched) * 2 * (np.count_nonzero(counts == 2) + 1) / len(scored)
    n_matches = np.count_nonzero(np.isin(keys[counts == 1], watched))
    return bool(n_matches and pdtrc(n_matches - 1, expected) < _FALSE_ALARM)


def _refusal(own: ValidationSet) -> ValueError:
    return ValueError(
        f"{own.parameter} holds rows that are scored, so early stopping would see them. "
        "Set other rows aside for it."
    )
