"""Read predictions that come without a model."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np

from .._data.columns import column
from .._data.responses import PredictedRows
from .._data.rows import read_rows
from .._data.score_columns import ScoreColumns, as_responses, read_scores
from .._data.targets import encode, is_continuous, is_text, read_classes, read_target
from .._data.time_order import read_groups
from .._metrics.declaration import Metrics, MetricSpec, declare
from .._metrics.info import quiet_scores
from .._metrics.known import PREDICT, SCORES
from .._metrics.parsing import name_scorers, resolve, try_metrics
from .._options import Options
from .._typing import Array
from .fixed_scores import open_fixed
from .store import Predictions

# Whole numbers with more distinct values than this are counts, unless a metric needs labels.
_MOST_LIKELY_CLASSES = 20
_NEEDS = {"predict": "y_pred", "predict_proba": "y_score as probabilities, within [0, 1]"}
ByModel = Mapping[Any, Any]


def read_predictions(
    y_true: Any,
    y_pred: ByModel,
    y_score: ByModel,
    scoring: Any,
    groups: Any,
    sample_weight: Any,
    pos_label: Any,
    labels: Any,
    out_of_fold: bool,
    options: Options,
) -> dict[Any, Predictions]:
    """Give a store for each named model."""
    if not y_pred and not y_score:
        raise ValueError("Pass y_pred (labels or values), y_score (scores), or both.")
    if scoring is None:
        raise ValueError("Without a model there is no default metric. Pass scoring.")
    y, labels = read_target("y_true", y_true), None if labels is None else column("labels", labels)
    y_pred = {name: read_target("y_pred", values, len(y)) for name, values in y_pred.items()}
    metrics = [_declare(*entry, y_pred, y_score) for entry in name_scorers(scoring).items()]
    classes = _classes(y, y_pred, labels, metrics, bool(y_score))
    scores: dict[Any, ScoreColumns] = {}
    if classes is not None:
        scores = {name: read_scores(own, len(y), classes, labels) for name, own in y_score.items()}
        classes = max([classes, *(own.classes for own in scores.values())], key=len)
    codes = read_groups("groups", groups, len(y), options.in_blocks)[1]
    weights = {} if sample_weight is None else {"sample_weight": sample_weight}
    rows = read_rows(None, y, classes, codes, weights, y_true, options.in_blocks).lean()

    # With pos_label, every metric sees that class as 1 and the other as 0.
    by_code, flip = rows.labels, pos_label is not None and rows.labels[:1] == [pos_label]
    if pos_label is not None:
        if not rows.is_binary or pos_label not in by_code:
            raise ValueError(f"pos_label={pos_label!r} must be one of exactly two labels.")
        by_code = by_code[::-1] if flip else by_code
        rows = replace(rows, target=rows.target ^ flip, classes=np.arange(2))
        metrics = [_recoded(metric, by_code) for metric in metrics]
    metrics = [resolve(replace(m, routes={k: k for k in weights}), rows) for m in metrics]

    sampler, models = options.sampler(rows), {}
    for name in {**y_pred, **scores}:
        responses = {}
        if own := scores.get(name):
            is_vector = own.values.ndim == 1 and rows.is_binary
            is_flipped = _is_for_class_0(own, by_code, pos_label, metrics) if is_vector else flip
            responses = as_responses(own, len(by_code), is_flipped)
        if name in y_pred:
            predicted = encode(y_pred[name], classes)
            responses["predict"] = 1 - predicted if flip else predicted
        for metric in metrics:
            _check_can_read(metric, PredictedRows(rows, responses), by_code)
        models[name] = try_metrics(metrics, PredictedRows(rows, responses)), responses
    return open_fixed("fixed", rows, sampler, models, options, out_of_fold=bool(out_of_fold))


def _declare(name: str, given: Any, y_pred: ByModel, y_score: ByModel) -> MetricSpec:
    metric = declare(given, name, has_model=False)
    if metric.needs_X and not hasattr(metric.function, "set_score_request"):
        raise ValueError(
            "A callable of (estimator, X, y) needs a model. Pass a function of (y_true, "
            "prediction), or wrap the model in FrozenEstimator and use BootstrapEvaluator."
        )
    # A bare function gets the one input there is: squared error of risks, or the AUC of labels.
    if isinstance(given, FunctionType | partial) and metric.known and not (y_pred and y_score):
        takes_either = metric.known.ranks if y_pred else metric.known.target == "values"
        metric = replace(metric, reads=()) if takes_either else metric
    if metric.reads or metric.needs_X:
        return replace(metric, needs_model=False)
    if y_pred and y_score:
        raise ValueError(
            f"It is unclear whether {name} takes y_pred or y_score. Say which with "
            "Metric(function, response_method='predict'), or 'predict_proba' for y_score."
        )
    return replace(metric, reads=(PREDICT if y_pred else SCORES[::-1],))


def _classes(
    y: Array, y_pred: ByModel, labels: Array | None, metrics: Metrics, has_scores: bool
) -> Array | None:
    """Give the labels that occur or were listed, or None for the values of a regression."""
    targets = {metric.known and metric.known.target for metric in metrics}
    is_count = y.dtype.kind in "iuf" and "classes" not in targets
    is_values = not has_scores and labels is None
    if is_values and any(map(is_continuous, [y, *y_pred.values()])):
        return None
    if is_values and is_count and len(np.unique(y)) > _MOST_LIKELY_CLASSES:
        return None
    columns = {"y_true": y} | {f"y_pred {name}".strip(): own for name, own in y_pred.items()}
    has_classes = is_text(y) or (None in targets and len(np.unique(y)) == 2)
    # Cluster numbers and values need not recur in y_true.
    must_match = labels is None and ("classes" in targets or (None in targets and has_classes))
    seen = read_classes(columns, must_match, " If they are different classes, list all in labels=.")
    if labels is None or (has_scores and len(labels) == 1):  # one vector's class
        return np.arange(2).astype(seen.dtype) if seen.tolist() in ([0], [1]) else seen
    if len(set(listed := labels.tolist())) < len(listed) or not set(seen.tolist()) <= set(listed):
        raise ValueError(f"labels must list each of {seen.tolist()[:10]} once; got {listed[:10]}.")
    return np.sort(labels)


def _recoded(metric: MetricSpec, labels: list[Any]) -> MetricSpec:
    """Translate a metric's own ``pos_label`` and ``labels``, for labels that became 0 and 1."""
    options, code_of = dict(metric.options), {label: code for code, label in enumerate(labels)}
    if options.get("pos_label") is not None:
        options["pos_label"] = code_of.get(options["pos_label"], options["pos_label"])
    if options.get("labels") is not None:
        options["labels"] = sorted(code_of.get(label, label) for label in options["labels"])
    return replace(metric, options=options)


def _check_can_read(metric: MetricSpec, predicted: PredictedRows, labels: list[Any]) -> None:
    """``labels`` are the user's, which the rows lack if they were recoded."""
    if not metric.can_read(predicted.responses):
        raise ValueError(f"{metric.names[0]} needs {_NEEDS.get(metric.reads[0][0], 'y_score')}.")

    def responds_to(classes: list[Any]) -> bool:
        rows = replace(predicted.rows, classes=np.array(classes))
        both = (replace(rows, target=target) for target in (rows.target, 1 - rows.target))
        a, b = (quiet_scores(metric, predicted._replace(rows=own)) for own in both)
        return not np.array_equal(a, b, equal_nan=True)

    is_recoded = labels != predicted.rows.labels
    if is_recoded and not metric.kernel and not responds_to([0, 1]) and responds_to(labels):
        raise ValueError(
            f"With pos_label, {metric.names[0]} gets the labels as 0 and 1, but it looks for "
            f"{labels}. Have it compare with 1, or pass y_true == {labels[1]!r} and no pos_label."
        )


def _is_for_class_0(
    vector: ScoreColumns, labels: list[Any], pos_label: Any, metrics: Metrics
) -> bool:
    """Say whether a vector is for the class that has the code 0."""
    readers = [metric for metric in metrics if PREDICT not in metric.reads]
    if pos_label is not None and vector.label in (None, pos_label):
        return False
    if pos_label is None and vector.label in labels:
        # A function of the user's may expect either class's scores.
        if vector.label == labels[1] or all(m.kernel or m.positive is not None for m in readers):
            return vector.label == labels[0]
    elif vector.label is None and not vector.may_be_first:
        # scikit-learn takes a vector to be for the greater label, or for a metric's pos_label.
        named = {metric.positive for metric in readers} - {None}
        if not readers or (0 not in named and (named or labels in ([0, 1], [-1, 1]))):
            return False
    raise ValueError(
        f"It is ambiguous which of {labels} y_score is for. Say which with pos_label= in this "
        "call, and pass the scores of that class."
    )
