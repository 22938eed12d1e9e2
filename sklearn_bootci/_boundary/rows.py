"""The data of a run, taken by position whatever container it came in."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from sklearn.utils import _safe_indexing, indexable

from .._arrays.checks import column, distinct, n_rows_of
from .._arrays.kernels.base import Array


def take(data: Any, indices: Array) -> Any:
    if data is None:
        return None
    if isinstance(data, np.ndarray):
        return data[indices]
    if hasattr(data, "iloc"):
        return data.take(indices)
    return _safe_indexing(data, indices)


def renumbered(data: Any) -> Any:
    """Drop a pandas index, whose repeats would multiply rows in any join on it.

    Scorers still get the index, since some look up a row's cost or weight by it.
    """
    return data.reset_index(drop=True) if hasattr(data, "iloc") else data


@dataclass(frozen=True, eq=False)
class Rows:
    """Features, targets and whatever else comes one per row.

    ``y`` is as the estimator gets it. ``target`` is as kernels get it: positions in
    ``classes``, or floats when ``classes`` is None. ``origin`` holds the
    positions that taken rows had in the user's data.
    """

    X: Any
    y: Any
    target: Array
    classes: Array | None
    groups: Array | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    origin: Array | None = None

    def __len__(self) -> int:
        return len(self.target)

    def take(self, indices: Array, columns: Array | None = None) -> "Rows":
        """Take rows, and ``columns`` too if X holds a value per training row."""
        X = take(self.X, indices)
        return Rows(
            X if columns is None else _safe_indexing(X, columns, axis=1),
            take(self.y, indices),
            self.target[indices],
            self.classes,
            take(self.groups, indices),
            {name: take(values, indices) for name, values in self.metadata.items()},
            indices if self.origin is None else self.origin[indices],
        )

    def lean(self) -> "Rows":
        """Keep only what scoring stored predictions needs."""
        return replace(self, X=None, y=None)

    def decode(self, target: Array) -> Array:
        return target if self.classes is None else self.classes[target]

    @property
    def class_codes(self) -> Array | None:
        return None if self.classes is None else self.target

    @property
    def is_binary(self) -> bool:
        return self.classes is not None and len(self.classes) == 2

    def class_counts(self) -> Array:
        assert self.classes is not None
        return np.bincount(self.target, minlength=len(self.classes))

    def describe(self) -> str:
        text = f"{len(self):,} rows"
        if self.groups is not None:
            text += f" of {len(np.unique(self.groups)):,} groups"
        return text

    def describe_rarest(self) -> str:
        """Name the likely cause of trouble, such as "3 positives in 400 rows"."""
        if self.classes is None or len(self.classes) > len(self) / 2:
            return self.describe()
        counts = self.class_counts()
        count, label = int(counts.min()), self.classes.tolist()[counts.argmin()]
        if self.is_binary and label == 1:
            return f"{count:,} positive{'s' * (count != 1)} in {self.describe()}"
        return f"{count:,} of class {label!r} in {self.describe()}"


def read_target(name: str, y: Any, n_rows: int | None = None) -> Array:
    if y is None:
        raise ValueError(f"Scoring requires {name} to be passed, but the target {name} is None.")
    shape = np.shape(y) if hasattr(y, "shape") else np.asarray(y).shape
    if len(shape) > 1 and shape[1] > 1:
        raise ValueError(
            f"{name} has shape {shape}, but multilabel and multioutput targets are not "
            "supported. Evaluate one column at a time."
        )
    array = column(name, y, n_rows)
    if not len(array):
        raise ValueError(f"{name} is empty: there are 0 samples.")
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported in {name}.")
    return array


def is_continuous(values: Array) -> bool:
    return values.dtype.kind == "f" and bool((values != np.rint(values)).any())


def read_classes(columns: Mapping[str, Array]) -> Array:
    """Give the sorted labels of several columns that should share them."""
    classes = None
    for name, values in columns.items():
        if is_continuous(values):
            raise ValueError(
                f"Unknown label type: {name} is continuous, but class labels are needed."
            )
        labels = distinct(name, values)
        if classes is not None and _is_text(labels) != _is_text(classes):
            raise ValueError(
                f"{name} holds labels such as {labels[:3].tolist()}, but {next(iter(columns))} "
                f"holds {classes[:3].tolist()}. Encode them the same way."
            )
        classes = labels if classes is None else np.union1d(classes, labels)
    assert classes is not None
    return classes


def _is_text(labels: Array) -> bool:
    return isinstance(labels[0], str | bytes)


def encode(labels: Array, classes: Array) -> Array:
    return classes.searchsorted(labels).astype(np.int8 if len(classes) < 128 else np.int32)


def read_rows(
    X: Any,
    y: Array,
    classes: Array | None,
    groups: Array | None,
    metadata: Mapping[str, Any],
    y_as_given: Any = None,
    suffix: str = "",
) -> Rows:
    if classes is None and y.dtype.kind not in "biuf":
        raise ValueError(f"A regression target must be numeric; got {y[:3].tolist()}.")
    is_series = hasattr(y_as_given, "iloc") and y_as_given.ndim == 1
    return Rows(
        indexable(X)[0],
        y_as_given if is_series else y,
        y.astype(float) if classes is None else encode(y, classes),
        classes,
        groups,
        {name: _read_metadata(name + suffix, values, len(y)) for name, values in metadata.items()},
    )


def _read_metadata(name: str, values: Any, n_rows: int) -> Any:
    if "sample_weight" not in name:
        return indexable(values)[0]
    weights = column(name, values, n_rows).astype(float)
    if weights.min() < 0 or not weights.any():
        raise ValueError(f"{name} must be non-negative, with at least one non-zero weight.")
    return weights


def is_per_row(name: str, value: Any, n_rows: int) -> bool:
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
