"""The data of a run, taken by position whatever container it came in."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import _safe_indexing, indexable

from .._typing import Array
from .columns import take
from .labels import encode
from .row_keys import row_keys
from .targets import Outputs
from .time_order import PERIODS, index_dates
from .weights import SCORE_WEIGHT, read_weights


@dataclass(frozen=True, eq=False)
class Rows:
    """Features, targets and whatever else comes one per row.

    ``y`` is as estimators and functions get it. ``target`` is as kernels get it: positions
    in ``classes``, floats, a table, or zeros for an opaque target. ``origin`` holds the positions
    that taken rows had at first, and ``dates`` their ranks by date, where that is known.
    """

    X: Any
    y: Any
    target: Array
    classes: Array | None
    groups: Array | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    origin: Array | None = None
    group_name: str = "groups"
    dates: Array | None = None
    outputs: Outputs = field(default_factory=Outputs)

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
            self.group_name,
            take(self.dates, indices),
            self.outputs,
        )

    def copy(self) -> "Rows":
        """Give rows that a step may write to."""
        return self.take(np.arange(len(self)))

    def with_targets_of(self, indices: Array) -> "Rows":
        return replace(self, y=take(self.y, indices), target=self.target[indices])

    @property
    def positions(self) -> Array | slice:
        return slice(None) if self.origin is None else self.origin

    def lean(self) -> "Rows":
        """Drop X, and y where ``target`` can restore it."""
        return replace(self, X=None, y=None if self.outputs.kind == "single" else self.y)

    @property
    def y_true(self) -> Any:
        """The target as a function gets it."""
        is_dropped = self.y is None and self.outputs.kind == "single"
        return self.decode(self.target) if is_dropped else self.y

    @property
    def target_keys(self) -> Array:
        """One number per row, which rows with equal targets share."""
        return self.target if self.outputs.kind == "single" or self.y is None else row_keys(self.y)

    @property
    def predicts_classes(self) -> bool:
        """Whether the responses of ``predict`` are held as positions in ``classes``."""
        return self.classes is not None and self.outputs.are_predicted

    def decode_predicted(self, values: Array) -> Any:
        """Give the responses of ``predict`` as the model did."""
        if self.predicts_classes:
            return self.decode(values)
        if self.outputs.kind == "multilabel":
            return values.astype(int)
        is_list = isinstance(self.y, list | tuple) and values.dtype == object
        return values.tolist() if is_list else values.copy()

    def decode(self, target: Array) -> Array:
        return target.copy() if self.classes is None else self.classes[target]

    @property
    def labels(self) -> list[Any]:
        return [] if self.classes is None else self.classes.tolist()

    @property
    def names(self) -> list[Any]:
        """What the user calls each class, or each column of the target."""
        return list(self.outputs.names or self.labels or range((*self.target.shape, 1)[1]))

    @property
    def has_labels(self) -> bool:
        """Whether ``predict`` gives labels: one class for each row, or several."""
        return self.predicts_classes or self.outputs.kind == "multilabel"

    @property
    def is_binary(self) -> bool:
        return self.classes is not None and len(self.classes) == 2

    def class_counts(self) -> Array:
        """Count the rows of each class; of none, for a regression."""
        if self.classes is None:
            return np.zeros(0, dtype=int)
        return np.bincount(self.target, minlength=len(self.classes))

    def label_counts(self) -> Array:
        """Count the rows of each class or, for a table, those with each label."""
        return (
            np.count_nonzero(self.target, axis=0) if self.outputs.is_table else self.class_counts()
        )

    @property
    def units(self) -> Array:
        """Each row's group or, without groups, its position."""
        return np.arange(len(self)) if self.groups is None else self.groups

    def units_per_class(self) -> Array:
        """Count the groups that each class occurs in or, without groups, its rows."""
        if self.groups is None:
            return self.class_counts()
        n_classes = len(self.labels)
        pairs = np.unique(self.groups.astype(np.int64) * n_classes + self.target)
        return np.bincount(pairs % n_classes, minlength=n_classes)

    def describe(self) -> str:
        text = f"{len(self):,} rows"
        if self.groups is not None:
            text += f" of {len(np.unique(self.groups)):,} {self.group_name}"
        return text

    def describe_rarest(self) -> str:
        """Name the likely cause of trouble, such as "3 positives in 400 rows"."""
        if self.classes is None or len(self.classes) > len(self) / 2:
            return self.describe()
        counts = self.class_counts()
        count, label = int(counts.min()), self.labels[counts.argmin()]
        if self.is_binary and label == 1:
            return f"{count:,} positive{'s' * (count != 1)} in {self.describe()}"
        return f"{count:,} of class {label!r} in {self.describe()}"


def read_rows(
    X: Any,
    y: Array,
    outputs: Outputs,
    classes: Array | None,
    groups: Array | None,
    metadata: Mapping[str, Any],
    y_as_given: Any,
    are_periods: bool,
    suffix: str = "",
) -> Rows:
    metadata = {name: _read_metadata(name + suffix, v, len(y)) for name, v in metadata.items()}
    X, dates = indexable(X)[0], index_dates(X, y_as_given)
    if outputs.kind == "single":
        target, keeps_form = (
            encode(y, classes),
            hasattr(y_as_given, "iloc") and y_as_given.ndim == 1,
        )
    elif outputs.kind == "opaque":
        target, keeps_form = np.zeros(len(y), dtype=np.int8), not sparse.issparse(y_as_given)
    else:
        target = y.astype(np.int8 if outputs.kind == "multilabel" else float)
        keeps_form = hasattr(y_as_given, "columns")
    y = y_as_given if keeps_form else y
    rows = Rows(X, y, target, classes, groups, metadata, dates=dates, outputs=outputs)
    return replace(rows, group_name=PERIODS) if are_periods else rows


def _read_metadata(name: str, values: Any, n_rows: int) -> Any:
    if "sample_weight" in name or name.startswith(SCORE_WEIGHT):
        return read_weights(name, values, n_rows)
    return indexable(values)[0]
