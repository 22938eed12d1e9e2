"""What kind of target saved predictions are for, by its shape and by what the metrics need."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._typing import Array
from .columns import declared_order, distinct
from .labels import encode, is_continuous, is_text, read_classes
from .responses import Responses
from .score_columns import ScoreColumns, as_scores, read_scores
from .targets import (
    MOST_LIKELY_CLASSES,
    Outputs,
    columns_of,
    in_columns,
    is_flat,
    is_indicator,
    is_numeric_table,
    read_target,
    whole,
)

ByModel = Mapping[Any, Any]
# The kinds of target that known metrics take, and None for any other function.
Needs = Collection[str | None]


class SavedTargets(NamedTuple):
    y: Array
    outputs: Outputs
    classes: Array | None
    responses: dict[Any, Responses]  # by model
    scores: dict[Any, ScoreColumns]  # by model, for classes; these are not among the responses


def read_saved(
    y_true: Any, y_pred: ByModel, y_score: ByModel, labels: Array | None, needs: Needs
) -> SavedTargets:
    read = partial(read_target, keeps_lists=set(needs) == {None})
    y = read("y_true", y_true)
    names = (
        [] if is_flat(y) else _column_names(y_true, labels, [*y_pred.values(), *y_score.values()])
    )
    y_pred = {name: in_columns(names, "y_pred", own) for name, own in y_pred.items()}
    arrays = {name: read("y_pred", own, len(y)) for name, own in y_pred.items()}
    responses: dict[Any, Responses] = {name: {} for name in {**y_pred, **y_score}}
    # Your own function may set a label against a list of guesses, or a value against a score.
    are_flat = all(map(is_flat, arrays.values())) and not (y_score and is_continuous(y))
    if is_flat(y) and (None not in needs or are_flat):
        arrays = {name: own if is_flat(own) else _refuse(own) for name, own in arrays.items()}
        classes, scores = _classes(y, arrays, labels, needs, bool(y_score)), {}
        if classes is not None:
            scores = {k: read_scores(own, len(y), classes, labels) for k, own in y_score.items()}
            classes = max([classes, *(own.classes for own in scores.values())], key=len)
        elif not all(own.dtype.kind in "biuf" for own in (y, *arrays.values())):
            raise ValueError("y_true and y_pred must both be numeric, or both be class labels.")
        for name, own in arrays.items():
            responses[name]["predict"] = encode(own, classes)
        outputs = Outputs(order=tuple(declared_order(y_true) or ()))
        return SavedTargets(y, outputs, classes, responses, scores)

    outputs = _outputs(y, list(arrays.values()), names)
    for name, own in arrays.items():
        dtype = np.int8 if outputs.kind == "multilabel" else float
        is_table = outputs.is_table
        responses[name]["predict"] = own.astype(dtype) if is_table else whole(y_pred[name], y_true)
    for name, own in y_score.items():
        if len(values := as_scores(in_columns(names, "y_score", _stacked(own, y)))) != len(y):
            raise ValueError(f"y_score has shape {values.shape} for {len(y)} rows.")
        responses[name]["decision_function"] = values
        if values.min() >= 0 and values.max() <= 1:
            responses[name]["predict_proba"] = values
    return SavedTargets(y, outputs, None, responses, {})


def _refuse(y_pred: Array) -> Array:
    raise ValueError(
        f"y_pred must hold one value per row, as y_true does; got shape {y_pred.shape}. Pass "
        "probabilities or other scores as y_score."
    )


def _column_names(y_true: Any, labels: Array | None, predictions: list[Any]) -> list[Any]:
    """Name a table's columns by its own names, by ``labels``, or as the first named predictions."""
    own, listed = columns_of(y_true), [] if labels is None else labels.tolist()
    if own and listed and own != listed and not set(own).isdisjoint(listed):
        raise ValueError(f"labels lists {listed[:10]}, but the columns of y_true are {own[:10]}.")
    return next(filter(None, [listed, own, *map(columns_of, predictions)]), [])


def _outputs(y: Array, y_pred: list[Array], names: list[Any]) -> Outputs:
    if not all(is_numeric_table(own) and own.shape == y.shape for own in (y, *y_pred)):
        return Outputs("opaque", are_predicted=False)
    if len(names) not in (0, y.shape[1]):
        raise ValueError(f"labels must name each of the {y.shape[1]} columns; got {names[:10]}.")
    is_multilabel = all(map(is_indicator, (y, *y_pred)))
    return Outputs("multilabel" if is_multilabel else "multioutput", tuple(names))


def _stacked(y_score: Any, y: Array) -> Any:
    """Read what ``predict_proba`` gives for several labels: two columns for each, in a list."""
    is_list = isinstance(y_score, list) and y.shape[1:] == (len(y_score),)
    if is_list and all(getattr(own, "shape", ()) == (len(y), 2) for own in y_score):
        return np.column_stack([np.asarray(own)[:, 1] for own in y_score])
    return y_score


def _classes(
    y: Array, y_pred: ByModel, labels: Array | None, needs: Needs, has_scores: bool
) -> Array | None:
    """Give the labels that occur or were listed, or None for the values of a regression."""
    is_count = y.dtype.kind in "iuf" and "classes" not in needs
    is_values = not has_scores and labels is None
    if is_values and any(map(is_continuous, [y, *y_pred.values()])):
        return None
    n_distinct = len(distinct("y_true", y))
    if is_values and is_count and n_distinct > MOST_LIKELY_CLASSES:
        return None
    columns = {"y_true": y} | {f"y_pred {name}".strip(): own for name, own in y_pred.items()}
    has_classes = is_text(y) or (None in needs and n_distinct == 2)
    # Cluster numbers and values need not recur in y_true.
    must_match = labels is None and ("classes" in needs or (None in needs and has_classes))
    # Nor need free texts, such as answers or translations.
    must_match &= not (is_text(y) and n_distinct > max(len(y) / 2, MOST_LIKELY_CLASSES))
    seen = read_classes(columns, must_match, " If they are different classes, list all in labels=.")
    if labels is None or (has_scores and len(labels) == 1):  # one vector's class
        return np.arange(2).astype(seen.dtype) if seen.tolist() in ([0], [1]) else seen
    if len(set(listed := labels.tolist())) < len(listed) or not set(seen.tolist()) <= set(listed):
        raise ValueError(f"labels must list each of {seen.tolist()[:10]} once; got {listed[:10]}.")
    return np.sort(labels)
