"""Read predictions that come without a model."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from .._data.columns import codes_of, column
from .._data.responses import PredictedRows
from .._data.rows import Rows, read_rows
from .._data.score_columns import ScoreColumns, as_responses, read_scores
from .._data.targets import encode, is_continuous, is_text, read_classes, read_target
from .._metrics.declaration import Metrics, MetricSpec, declare
from .._metrics.known import PREDICT, SCORES
from .._metrics.parsing import name_scorers, resolve, try_metrics
from .._options import Options
from .._typing import Array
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
        pos_label = _pos_label(pos_label, classes, scores, metrics)
    elif pos_label is not None:
        raise ValueError(f"pos_label={pos_label!r} must be one of exactly two labels.")

    codes = None if groups is None else codes_of("groups", groups, len(y))[1]
    weights = {} if sample_weight is None else {"sample_weight": sample_weight}
    rows = read_rows(None, y, classes, codes, weights).lean()
    # With pos_label, every metric sees that class as 1 and the other as 0.
    flip = pos_label is not None and pos_label == rows.labels[0]
    if pos_label is not None:
        rows = replace(rows, target=rows.target ^ flip, classes=np.arange(2))
    metrics = [resolve(replace(m, routes={key: key for key in weights}), rows) for m in metrics]
    if pos_label is None and any(own.is_unnamed_vector for own in scores.values()):
        _check_vector(rows, metrics)
    sampler, stores = options.sampler(rows), {}
    design = options.design("fixed", sampler, rows)
    for name in {**y_pred, **scores}:
        responses = as_responses(scores[name], len(rows.labels), flip) if name in scores else {}
        if name in y_pred:
            predicted = encode(y_pred[name], classes)
            responses["predict"] = 1 - predicted if flip else predicted
        for metric in (metric for metric in metrics if not metric.can_read(responses)):
            raise ValueError(
                f"{metric.names[0]} needs {_NEEDS.get(metric.reads[0][0], 'y_score')}."
            )
        tried = try_metrics(metrics, PredictedRows(rows, responses))
        stores[name] = Predictions(rows, sampler, design, tried, responses)
    return stores


def _declare(name: str, given: Any, y_pred: ByModel, y_score: ByModel) -> MetricSpec:
    metric = declare(given, name, has_model=False)
    if metric.needs_X and not hasattr(metric.function, "set_score_request"):
        raise ValueError(
            "A callable of (estimator, X, y) needs a model. Pass a function of (y_true, "
            "prediction), or wrap the model in FrozenEstimator and use BootstrapEvaluator."
        )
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
    # Cluster numbers and values need not recur in y_true.
    must_match = labels is None and ("classes" in targets or (None in targets and is_text(y)))
    seen = read_classes(columns, must_match, " If they are different classes, list all in labels=.")
    if labels is None or (has_scores and len(labels) == 1):  # one vector's class
        return np.arange(2).astype(seen.dtype) if seen.tolist() in ([0], [1]) else seen
    if len(set(listed := labels.tolist())) < len(listed) or not set(seen.tolist()) <= set(listed):
        raise ValueError(f"labels must list each of {seen.tolist()[:10]} once; got {listed[:10]}.")
    return np.sort(labels)


def _pos_label(given: Any, classes: Array, scores: ByModel, metrics: Metrics) -> Any:
    """Reconcile ``pos_label`` with the classes that vectors of scores are named for."""
    named, labels = {own.vector_label for own in scores.values()} - {None}, classes.tolist()
    if len(told := named | {given} - {None}) > 1:
        raise ValueError(f"y_score and pos_label must be for one class, but name {sorted(told)}.")
    if given is None and (not told or labels[1:] == list(told)):
        return None
    if (label := told.pop()) not in labels or len(labels) != 2:
        raise ValueError(f"pos_label={label!r} must be one of exactly two labels.")
    for options in [] if [*labels, label] == [0, 1, 1] else [m.options for m in metrics]:
        if options.get("pos_label") is not None or set(options.get("labels", (0, 1))) != {0, 1}:
            raise ValueError(
                "pos_label here applies to every metric, which then sees the labels 0 and 1. "
                "So leave pos_label and labels off the scorers."
            )
    return label


def _check_vector(rows: Rows, metrics: Metrics) -> None:
    """scikit-learn takes a vector to be for the greater label, or for a metric's pos_label."""
    labels, named = rows.labels, {m.positive for m in metrics} - {None}
    if 0 in named or not (named or labels in ([0, 1], [-1, 1])):
        raise ValueError(
            f"It is ambiguous which of {labels} y_score is for. Say which with pos_label= in this "
            "call, not on a scorer, and pass the scores of that class."
        )
