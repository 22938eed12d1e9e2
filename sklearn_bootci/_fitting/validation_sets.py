"""Refuse early stopping on the rows that are scored, which are recognised by their content."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from scipy.special import pdtrc
from sklearn.pipeline import Pipeline

from .._data.columns import n_rows_of, renumbered
from .._data.row_keys import joined, row_keys
from .._data.rows import Rows
from .._data.time_order import date_index
from .._typing import Array
from .._warnings import capturing
from .parts import parts_of

# The parameters of boosters, scikit-learn and Keras that hold pairs, and those that hold X alone.
_PAIRS, _FEATURES = r"(.*__)?(eval_set|validation_data)", r"(.*__)?(eval_X|X_val|X_valid)"
_STOP_ON_LAST_SET, _STOP_IF_ASKED = ("xgboost", "catboost"), ("xgboost", "lightgbm")
# The parameters that ask for that, or through which a search could.
_STOPPING = "early_stopping|n_iter_no_change|callbacks|param_grid|param_distributions"
_FALSE_ALARM = 1e-6
# With fewer distinct rows than this, two samples can hold the same ones by chance.
_FEW_DISTINCT = 10
# Targets are in no regular order if runs of this length make this many patterns.
_IRREGULAR = 16, 40


class ValidationSet(NamedTuple):
    parameter: str
    X: Any
    y: Any


def validation_sets(estimator: Any, params: Mapping[str, Any]) -> list[ValidationSet]:
    """Give the sets that could decide when the estimator stops."""
    parts = list(parts_of(estimator))
    libraries = {
        cls.__module__.partition(".")[0] for part, _ in parts for cls in type(part).__mro__
    }
    settings = [item for own in (params, *(own for _, own in parts)) for item in own.items()]
    switches = [value for name, value in settings if re.search(_STOPPING, name) and value]
    if not (switches or libraries.isdisjoint(_STOP_IF_ASKED)):
        return []
    # XGBoost's callback can name the set to stop on.
    callbacks = (own for value in switches if isinstance(value, list | tuple) for own in value)
    last_only = "lightgbm" not in libraries and not libraries.isdisjoint(_STOP_ON_LAST_SET)
    named = [getattr(own, "data", None) for own in callbacks]
    found = []
    for name, value in params.items():
        if re.fullmatch(_PAIRS, name):
            sets = [value] if _is_one_set(value) else value
            pairs = list(map(_as_pair, sets))
        elif re.fullmatch(_FEATURES, name):
            y: Any = params.get("y".join(name.rsplit("X", 1)))
            is_several = isinstance(value, tuple) and isinstance(y, tuple)
            pairs = list(zip(value, y, strict=False)) if is_several else [(value, y)]
        else:
            continue
        found += [
            ValidationSet(name, *pair)
            for number, pair in enumerate(pairs)
            if not last_only or pair is pairs[-1] or f"validation_{number}" in named
        ]
    return found


def _is_one_set(value: Any) -> bool:
    """Tell a bare ``(X, y)``, a ``Pool`` or a file from a list of them."""
    if not isinstance(value, list | tuple):
        return True
    return len(value) > 1 and not _is_pool(value[0]) and _n_rows(value[0]) == _n_rows(value[1]) > 3


def _as_pair(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return value[:2]
    return value, value.get_label() if _is_pool(value) else None


def _is_pool(value: Any) -> bool:
    return hasattr(value, "get_label")


def _n_rows(value: Any) -> int:
    return 0 if isinstance(value, str) else n_rows_of(value)


def check_by_features(sets: list[ValidationSet], scored: Rows, n_given: int) -> None:
    """``n_given`` counts the rows that ``scored`` were taken from."""
    for own in sets:
        if _has_same_targets(own, scored, n_given):
            raise _refusal(own)
        if not (_is_pool(own.X) or np.isscalar(own.X) or not np.iterable(own.X)):
            ours, theirs = _labelled(row_keys(scored.X), row_keys(own.X), scored, own)
            if np.array_equal(ours, theirs) or _share_rows(ours, theirs):
                raise _refusal(own)


def _has_same_targets(own: ValidationSet, scored: Rows, n_given: int) -> bool:
    """Targets in the same irregular order give rows away, however their features were changed."""
    if own.y is None or n_rows_of(own.y) != n_given or len(scored) < sum(_IRREGULAR):
        return False
    ours = row_keys(scored.y)
    if not np.array_equal(ours, row_keys(own.y)[scored.positions]):
        return False
    runs = np.lib.stride_tricks.sliding_window_view(ours[:10_000], _IRREGULAR[0])
    return len(np.unique(runs, axis=0)) >= _IRREGULAR[1] and _is_unsorted(scored.target_keys)


def _is_unsorted(target: Array) -> bool:
    return bool((target[1:] > target[:-1]).any() and (target[1:] < target[:-1]).any())


def check_is_earlier(sets: list[ValidationSet], forecast: Rows) -> None:
    """In a backtest, a validation set whose dates are known must precede every forecast."""
    for own in sets:
        ours, theirs = date_index(forecast.X, forecast.y), date_index(own.X, own.y)
        if ours is not None and theirs is not None and theirs.max() > ours.min():
            raise ValueError(
                f"{own.parameter} reaches past the first scored date, so early stopping would "
                "show the backtest's models the future. Take its rows from before that date."
            )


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
        X = renumbered(scored.copy().X)
        yield row_keys(getattr(model, method)(X)), row_keys(getattr(last, method)(own.X))


def _labelled(ours: Array, theirs: Array, scored: Rows, own: ValidationSet) -> tuple[Array, Array]:
    if own.y is None or n_rows_of(own.y) != len(theirs):
        return ours, theirs
    return joined(ours, scored.y), joined(theirs, own.y)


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
        "Set other rows aside for it. Without held-out rows, the training rows are scored too."
    )
