"""Read the arguments of ``fit`` into training rows and held-out rows."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import DataConversionWarning
from sklearn.frozen import FrozenEstimator

from .._typing import Array
from ..exceptions import BootstrapWarning
from .columns import n_rows_of
from .roles import needs_target, read_outputs, role_of
from .rows import Rows, read_rows
from .targets import Outputs, by_row, columns_of, in_columns, is_flat, read_target
from .time_order import are_dates, read_groups
from .weights import SCORE_WEIGHT, read_weights

_HELD_OUT = "_test"
_NO_TARGET = Outputs("opaque", are_predicted=False)


class FitArguments(NamedTuple):
    X: Any
    y: Any
    groups: Any = None
    X_test: Any = None
    y_test: Any = None
    params: Mapping[str, Any] = {}
    depth: int = 0  # how many of the estimator's pipelines are around the evaluator


class FitData(NamedTuple):
    train: Rows
    test: Rows | None
    constants: dict[str, Any]  # the fit parameters that are not per row
    n_given: int  # how many rows the user passed in the array that the scored rows are from
    depth: int

    @property
    def scored(self) -> Rows:
        return self.train if self.test is None else self.test

    def with_any_predictions(self) -> "FitData":
        """Hold predicted labels as they come, and not as positions among the classes."""
        outputs = self.train.outputs._replace(are_predicted=False)
        test = self.test and replace(self.test, outputs=outputs)
        return self._replace(train=replace(self.train, outputs=outputs), test=test)


def is_for_scores(name: str) -> bool:
    return name == SCORE_WEIGHT or name.endswith(_HELD_OUT)


def read_fit_data(estimators: Sequence[Any], given: FitArguments, are_periods: bool) -> FitData:
    """``are_periods`` says that groups have an order in time."""
    X, y, groups, X_test, y_test, params, depth = given
    for estimator in estimators:
        if isinstance(estimator, type) or not hasattr(estimator, "fit"):
            raise TypeError(f"Expected an estimator instance with a fit method; got {estimator!r}.")
    has_role = any(role_of(own) in ("classifier", "regressor") for own in estimators)
    is_supervised = y is not None or any(map(needs_target, estimators))
    if (X_test is not None and is_supervised) != (y_test is not None):
        raise ValueError("X_test and y_test go together: pass both or neither.")
    targets = {"y": _read_target("y", X, y, is_supervised, has_role)}
    if X_test is not None:
        _check_same_columns(X, X_test)
        y_test = in_columns(columns_of(y), "y_test", y_test)
        targets["y_test"] = _read_target("y_test", X_test, y_test, is_supervised, has_role)
    kind = read_outputs(estimators, targets, y) if is_supervised else (_NO_TARGET, None)

    n_rows, params = len(targets["y"]), {k: v for k, v in params.items() if v is not None}
    held_out = {
        k.removesuffix(_HELD_OUT): params.pop(k) for k in [*params] if k.endswith(_HELD_OUT)
    }
    if X_test is None and held_out:
        raise ValueError(f"{next(iter(held_out))}{_HELD_OUT} needs X_test and y_test.")
    if X_test is not None:
        _settle_held_out_weights(params, held_out)
    elif "sample_weight" in params and all(isinstance(e, FrozenEstimator) for e in estimators):
        weights = read_weights("sample_weight", params.pop("sample_weight"), n_rows)
        params.setdefault(SCORE_WEIGHT, weights)  # there is no fit that they could be for
    per_row = {k: v for k, v in params.items() if _is_per_row(k, v, n_rows)}
    constants = {k: v for k, v in params.items() if k not in per_row}
    levels, codes = read_groups("groups", groups, n_rows, are_periods)
    train = read_rows(X, targets["y"], *kind, codes, per_row, y, are_periods)
    train = replace(train, dates=codes) if are_dates(levels) else train
    if X_test is None:
        return FitData(train, None, constants, n_rows, depth)

    y_held, groups = targets["y_test"], held_out.pop("groups", None)
    held_levels, codes = read_groups("groups_test", groups, len(y_held), are_periods)
    _check_held_out_groups(levels, held_levels)
    if (weights := held_out.pop("sample_weight", None)) is not None:
        held_out[SCORE_WEIGHT] = read_weights("sample_weight_test", weights, len(y_held))
    test = read_rows(X_test, y_held, *kind, codes, held_out, y_test, are_periods, _HELD_OUT)
    return FitData(train, test, constants, len(test), depth)


def _settle_held_out_weights(params: dict[str, Any], held_out: dict[str, Any]) -> None:
    """With ``X_test``, those are the rows that ``score_weight`` belongs to."""
    if SCORE_WEIGHT in params:
        held_out.setdefault(SCORE_WEIGHT, params.pop(SCORE_WEIGHT))
    n_given = len(held_out.keys() & {"sample_weight", SCORE_WEIGHT})
    if n_given > 1:
        raise ValueError("score_weight and sample_weight_test both weight X_test. Pass one.")
    if "sample_weight" in params and not n_given:
        warnings.warn(
            "sample_weight weights the fits, but X_test is scored unweighted. Pass its weights "
            "as score_weight, or score_weight=1 to confirm.",
            BootstrapWarning,
            stacklevel=2,
        )


def _is_per_row(name: str, value: Any, n_rows: int) -> bool:
    """Tell a fit parameter that must follow its rows from one that must stay whole."""
    name = name.rpartition("__")[2]
    if name in ("sample_weight", SCORE_WEIGHT):
        return True
    # Validation sets and per-feature values can match the number of rows by chance.
    if "eval_" in name or "feature" in name or name.endswith(("_val", "_valid", "_init")):
        return False
    sized = (isinstance(value, Iterable) and hasattr(value, "__len__")) or hasattr(value, "shape")
    if not sized or isinstance(value, str | Mapping) or getattr(value, "shape", None) == ():
        return False
    return n_rows_of(value) == n_rows


def _read_target(name: str, X: Any, y: Any, is_supervised: bool, has_role: bool) -> Array:
    n_rows = n_rows_of(X if hasattr(X, "shape") or hasattr(X, "__len__") else np.asarray(X))
    if not is_supervised:
        return np.zeros(n_rows)
    target = read_target(name, y, keeps_lists=not has_role)
    if n_rows != len(target):
        raise ValueError(
            f"Found inconsistent numbers of samples: {name.replace('y', 'X')} has {n_rows} rows "
            f"and {name} has {len(target)}."
        )
    if is_flat(target) and by_row(y).ndim == 2:
        warnings.warn(
            "A column-vector y was passed when a 1d array was expected; it was flattened.",
            DataConversionWarning,
            stacklevel=2,
        )
    return target


def _check_same_columns(X: Any, X_test: Any) -> None:
    shapes: list[Any] = [getattr(data, "shape", ())[1:] for data in (X, X_test)]
    if all(shapes) and shapes[0] != shapes[1]:
        raise ValueError(
            f"X has {shapes[0][0]} features but X_test has {shapes[1][0]}. Pass both in the "
            "same form: in a pipeline, X_test goes through the earlier steps too."
        )
    if hasattr(X, "columns") and list(X.columns) != list(getattr(X_test, "columns", X.columns)):
        raise ValueError("X_test must have the same columns as X, in the same order.")


def _check_held_out_groups(levels: Array | None, held_levels: Array | None) -> None:
    if levels is None:
        return
    if held_levels is None:
        raise ValueError(
            "With groups and X_test, pass groups_test too. If the held-out rows are "
            "independent, give each a group of its own."
        )
    if shared := set(levels) & set(held_levels):
        warnings.warn(
            f"{len(shared)} groups are in both groups and groups_test, so the score does not "
            "describe new groups.",
            BootstrapWarning,
            stacklevel=2,
        )
