"""Read the arguments of ``fit`` into training rows and held-out rows."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import is_classifier
from sklearn.exceptions import DataConversionWarning
from sklearn.frozen import FrozenEstimator

from .._typing import Array
from ..exceptions import BootstrapWarning
from .columns import codes_of, n_rows_of
from .rows import Rows, read_rows
from .targets import read_classes, read_target

_HELD_OUT = "_test"


class FitData(NamedTuple):
    train: Rows
    test: Rows | None
    constants: dict[str, Any]  # the fit parameters that are not per row
    n_given: int  # how many rows the user passed in the array that the scored rows are from

    @property
    def scored(self) -> Rows:
        return self.train if self.test is None else self.test


def read_fit_data(
    estimators: Sequence[Any],
    X: Any,
    y: Any,
    groups: Any,
    X_test: Any,
    y_test: Any,
    params: Mapping[str, Any],
) -> FitData:
    classifies = _check_estimators(estimators)
    if (X_test is None) != (y_test is None):
        raise ValueError("X_test and y_test go together: pass both or neither.")
    targets = {"y": _read_target("y", X, y)}
    if X_test is not None:
        _check_same_columns(X, X_test)
        targets["y_test"] = _read_target("y_test", X_test, y_test)
    _check_not_watched(params, X, X_test)
    classes = _classes(targets, estimators) if classifies else None

    n_rows = len(targets["y"])
    held_out = {k.removesuffix(_HELD_OUT): v for k, v in params.items() if k.endswith(_HELD_OUT)}
    params = {k: v for k, v in params.items() if v is not None and not k.endswith(_HELD_OUT)}
    per_row = {k: v for k, v in params.items() if _is_per_row(k, v, n_rows)}
    constants = {k: v for k, v in params.items() if k not in per_row}
    levels, codes = (None, None) if groups is None else codes_of("groups", groups, n_rows)
    train = read_rows(X, targets["y"], classes, codes, per_row, y)

    held_out = {k: v for k, v in held_out.items() if v is not None}
    if X_test is None:
        if held_out:
            raise ValueError(f"{next(iter(held_out))}{_HELD_OUT} needs X_test and y_test.")
        return FitData(train, None, constants, n_rows)
    if "sample_weight" in per_row and "sample_weight" not in held_out:
        warnings.warn(
            "sample_weight weights the fits, but X_test is scored unweighted. Pass "
            "sample_weight_test to weight it, or ones to confirm.",
            BootstrapWarning,
            stacklevel=2,
        )
    codes = _held_out_groups(held_out.pop("groups", None), levels, len(targets["y_test"]))
    test = read_rows(X_test, targets["y_test"], classes, codes, held_out, y_test, _HELD_OUT)
    return FitData(train, test, constants, len(test))


def _is_per_row(name: str, value: Any, n_rows: int) -> bool:
    """Tell a fit parameter that must follow its rows from one that must stay whole."""
    name = name.rpartition("__")[2]
    if name == "sample_weight":
        return True
    # Validation sets and per-feature values can match the number of rows by chance.
    if "eval_" in name or "feature" in name or name.endswith(("_val", "_init")):
        return False
    sized = (isinstance(value, Iterable) and hasattr(value, "__len__")) or hasattr(value, "shape")
    if not sized or isinstance(value, str | Mapping) or getattr(value, "shape", None) == ():
        return False
    return n_rows_of(value) == n_rows


def _check_estimators(estimators: Sequence[Any]) -> bool:
    """Say whether the estimators are classifiers."""
    for estimator in estimators:
        if isinstance(estimator, type) or not hasattr(estimator, "fit"):
            raise TypeError(f"Expected an estimator instance with a fit method; got {estimator!r}.")
    kinds = {is_classifier(estimator) for estimator in estimators}
    if len(kinds) > 1:
        raise ValueError("Classifiers and regressors cannot be compared with each other.")
    return kinds.pop()


def _read_target(name: str, X: Any, y: Any) -> Array:
    target = read_target(name, y)
    n_rows = n_rows_of(X if hasattr(X, "shape") or hasattr(X, "__len__") else np.asarray(X))
    if n_rows != len(target):
        raise ValueError(
            f"Found inconsistent numbers of samples: {name.replace('y', 'X')} has {n_rows} rows "
            f"and {name} has {len(target)}."
        )
    if np.asarray(y).ndim == 2:
        warnings.warn(
            "A column-vector y was passed when a 1d array was expected; it was flattened.",
            DataConversionWarning,
            stacklevel=2,
        )
    return target


def _classes(targets: dict[str, Array], estimators: Sequence[Any]) -> Array:
    known = {
        f"the classes_ of frozen model {number}": np.asarray(estimator.classes_)
        for number, estimator in enumerate(estimators, 1)
        if isinstance(estimator, FrozenEstimator)
    }
    classes = read_classes(targets | known, check_spelling=True)
    if len(classes) < 2:
        raise ValueError(f"y holds only one class, {classes.tolist()}; scoring needs two.")
    return classes


def _check_same_columns(X: Any, X_test: Any) -> None:
    shapes: list[Any] = [getattr(data, "shape", ())[1:] for data in (X, X_test)]
    if all(shapes) and shapes[0] != shapes[1]:
        raise ValueError(
            f"X has {shapes[0][0]} features but X_test has {shapes[1][0]}. If the evaluator is a "
            "pipeline's last step, X_test skipped the earlier steps: wrap the whole pipeline."
        )
    if hasattr(X, "columns") and list(X.columns) != list(getattr(X_test, "columns", X.columns)):
        raise ValueError("X_test must have the same columns as X, in the same order.")


def _check_not_watched(params: Mapping[str, Any], X: Any, X_test: Any) -> None:
    """Refuse early stopping on the very rows that are scored."""
    scored = X if X_test is None else X_test
    for name, value in params.items():
        watched = value if name.endswith("X_val") else None
        if name.endswith("eval_set") and isinstance(value, list) and value:
            watched = value[-1][0]  # boosters stop on the last set
        if watched is scored:
            raise ValueError(
                f"{name} holds the rows that are scored, so early stopping would see them. "
                "Set other rows aside for it."
            )


def _held_out_groups(groups: Any, training_levels: Array | None, n_rows: int) -> Array | None:
    if groups is None:
        if training_levels is not None:
            raise ValueError(
                "With groups and X_test, pass groups_test too. If the held-out rows are "
                "independent, give each a group of its own."
            )
        return None
    levels, codes = codes_of("groups_test", groups, n_rows)
    if training_levels is not None and (shared := set(levels) & set(training_levels)):
        warnings.warn(
            f"{len(shared)} groups are in both groups and groups_test, so the score does not "
            "describe new groups.",
            BootstrapWarning,
            stacklevel=2,
        )
    return codes
