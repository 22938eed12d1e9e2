"""Find out whether a function's vector has one entry per class, and keep those in their places."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from .._data.responses import PredictedRows
from .._typing import Array
from .._warnings import capturing


def in_class_order(value: Any, predicted: PredictedRows) -> Array:
    """Leave a gap for each class that the rows lack, and that the function has skipped."""
    rows, values = predicted.rows, np.array(value, dtype=float)
    if len(values) == (n_classes := len(rows.names)):
        return values
    spread, true = np.full((n_classes,) * values.ndim, np.nan), np.unique(rows.target)
    for present in true, np.union1d(true, predicted.responses.get("predict", true)):
        if values.shape == (len(present),) * values.ndim:
            spread[np.ix_(*[present] * values.ndim)] = values
    return spread


def follows_classes(function: Callable[[PredictedRows], Any], predicted: PredictedRows) -> bool:
    """Say whether the entries move up by one place when the classes, or the outputs, do."""
    rows, rng = predicted.rows, np.random.default_rng(0)
    if not (rows.predicts_classes or rows.outputs.is_table):
        return False
    # Perfect predictions would give every class the same score.
    donors = np.where(rng.random(len(rows)) < 0.7, range(len(rows)), rng.permutation(len(rows)))
    target, n_classes = rows.target[donors], len(rows.names)

    def moved(values: Array, by: int, are_labels: bool) -> Array:
        if values.ndim == 2:
            return np.roll(values, by, axis=1)
        return (values + by) % n_classes if are_labels else values * (1 - 2 * by)

    def after(by: int) -> Array:
        codes = moved(target, by, are_labels=True)
        responses = {k: moved(v, by, k == "predict") for k, v in predicted.responses.items()}
        y = codes.copy() if rows.outputs.is_table else None
        own = PredictedRows(replace(rows, y=y, target=codes), responses)
        return in_class_order(function(own), own)

    with capturing(), suppress(Exception):
        before = after(0)
        rolled = np.roll(before, 1, axis=tuple(range(before.ndim)))
        is_same = np.allclose(after(1), rolled, equal_nan=True)
        return is_same and bool(np.nanstd(before) > 0) and set(before.shape) == {n_classes}
    return False
