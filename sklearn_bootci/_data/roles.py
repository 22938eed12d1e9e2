"""What an estimator takes its target for, by its tags and by the target's shape."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.frozen import FrozenEstimator
from sklearn.utils import get_tags

from .._typing import Array
from .columns import declared_order, distinct
from .labels import is_continuous, is_text, read_classes
from .routing import last_step
from .targets import (
    MOST_LIKELY_CLASSES,
    Outputs,
    columns_of,
    is_flat,
    is_indicator,
    is_numeric_table,
)

_MIXINS = {"classifier": ClassifierMixin, "regressor": RegressorMixin}


def role_of(estimator: Any) -> str | None:
    """Give the ``estimator_type`` tag or, where a mixin came too late to set it, the mixin's."""
    if hasattr(estimator, "__sklearn_tags__") and (role := get_tags(estimator).estimator_type):
        return role
    if isinstance(last := last_step(estimator)[1], FrozenEstimator):
        return role_of(last.estimator)
    inherited = (role for role, mixin in _MIXINS.items() if isinstance(last, mixin))
    return next(inherited, getattr(last, "_estimator_type", None))


def needs_target(estimator: Any) -> bool:
    is_tagged = hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).target_tags.required
    return is_tagged or role_of(estimator) in _MIXINS


def read_outputs(
    estimators: Sequence[Any], targets: Mapping[str, Array], y: Any
) -> tuple[Outputs, Array | None]:
    """Give the kind of target, and its classes if it has any. ``y`` is as the user gave it."""
    roles, arrays = set(map(role_of, estimators)), list(targets.values())
    if roles >= _MIXINS.keys():
        raise ValueError("Classifiers and regressors cannot be compared with each other.")
    if not all(map(is_flat, arrays)):
        return _table(roles, arrays, tuple(columns_of(y))), None
    is_detected = roles == {"outlier_detector"} and all(np.isin(y, (-1, 1)).all() for y in arrays)
    if "classifier" in roles or is_detected:
        outputs = Outputs(has_class_scores=not is_detected, order=tuple(declared_order(y) or ()))
        return outputs, _classes(targets, estimators)
    if "regressor" not in roles and _may_be_classes(arrays[0]):
        outputs = Outputs(are_predicted=False, has_class_scores=False)
        return outputs, read_classes(targets, check_spelling=False)
    if arrays[0].dtype.kind in "biuf":
        return Outputs(are_predicted="regressor" in roles), None
    return Outputs("opaque", are_predicted=False), None


def _table(roles: set[str | None], arrays: list[Array], names: tuple[Any, ...]) -> Outputs:
    if all(map(is_numeric_table, arrays)):
        if len({array.shape[1] for array in arrays}) > 1:
            raise ValueError("y_test must have the same columns as y.")
        if "classifier" not in roles:
            return Outputs("multioutput", names, are_predicted="regressor" in roles)
        if all(map(is_indicator, arrays)):
            return Outputs("multilabel", names)
    return Outputs("opaque", names, are_predicted="classifier" in roles)


def _may_be_classes(y: Array) -> bool:
    if is_continuous(y):
        return False
    most = len(y) / 2 if is_text(y) else min(MOST_LIKELY_CLASSES, len(y) / 2)
    return 2 <= len(distinct("y", y)) <= most


def _classes(targets: Mapping[str, Array], estimators: Sequence[Any]) -> Array:
    known = {
        f"the classes_ of frozen model {number}": np.asarray(estimator.classes_)
        for number, estimator in enumerate(estimators, 1)
        if isinstance(estimator, FrozenEstimator) and hasattr(estimator, "classes_")
    }
    classes = read_classes({**targets, **known}, check_spelling=True)
    if len(classes) < 2:
        raise ValueError(f"y holds only one class, {classes.tolist()}; scoring needs two.")
    return classes
