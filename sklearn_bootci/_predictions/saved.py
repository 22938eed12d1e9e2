"""Read predictions that come without a model."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from .._data.columns import column
from .._data.responses import PredictedRows
from .._data.rows import Rows, read_rows
from .._data.saved_targets import read_saved
from .._data.score_columns import ScoreColumns, as_responses
from .._data.targets import Outputs
from .._data.time_order import read_groups
from .._metrics.declaration import Metrics, MetricSpec, declare
from .._metrics.info import quiet_scores
from .._metrics.known import PREDICT, SCORES
from .._metrics.parsing import name_scorers
from .._metrics.resolving import resolve
from .._metrics.trial import try_metrics
from .._options import Options
from .fixed_scores import open_fixed
from .store import Predictions

_NEEDS = {"predict": "y_pred", "predict_proba": "y_score as probabilities, within [0, 1]"}
ByModel = Mapping[Any, Any]


class Saved(NamedTuple):
    """What was passed for one model. With ``pos_label``, ``labels`` became 0 and 1."""

    has_y_pred: bool
    has_y_score: bool
    pos_label: Any = None
    labels: list[Any] = []  # noqa: RUF012
    vector: ScoreColumns | None = None  # what is known of its class, if y_score was one

    def declare(self, scoring: Any) -> Metrics:
        inputs = self.has_y_pred, self.has_y_score
        return [_declare(*entry, *inputs) for entry in name_scorers(scoring).items()]

    def resolve(self, metrics: Metrics, rows: Rows) -> Metrics:
        if self.pos_label is not None:
            metrics = [_recoded(metric, self.labels) for metric in metrics]
        return [resolve(replace(m, routes={k: k for k in rows.metadata}), rows) for m in metrics]

    def try_out(self, metrics: Metrics, predicted: PredictedRows) -> Metrics:
        for metric in metrics:
            _check_can_read(metric, predicted, self.labels)
        return try_metrics(metrics, predicted)

    def read_scoring(self, scoring: Any, predicted: PredictedRows) -> Metrics:
        metrics = self.resolve(self.declare(scoring), predicted.rows)
        if self.vector is not None:
            _is_for_class_0(self.vector, self.labels, self.pos_label, metrics)  # asks if unsure
        return self.try_out(metrics, predicted)

    def in_own_labels(self, responses: dict[str, Any]) -> dict[str, Any]:
        if self.pos_label is None:
            return responses
        undo = {"predict": np.array(self.labels).take}
        if self.labels != sorted(self.labels):
            undo |= {"predict_proba": np.fliplr, "decision_function": np.negative}  # type: ignore[dict-item]
        return {method: undo.get(method, np.asarray)(own) for method, own in responses.items()}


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
    saved = Saved(bool(y_pred), bool(y_score), pos_label)
    metrics, labels = saved.declare(scoring), None if labels is None else column("labels", labels)
    needs = {metric.known and metric.known.target for metric in metrics}
    y, outputs, classes, responses, scores = read_saved(y_true, y_pred, y_score, labels, needs)
    codes = read_groups("groups", groups, len(y), options.in_blocks)[1]
    weights = {} if sample_weight is None else {"sample_weight": sample_weight}
    rows = read_rows(None, y, outputs, classes, codes, weights, y_true, options.in_blocks).lean()

    # With pos_label, every metric sees that class as 1 and the other as 0.
    by_code, flip = rows.labels, pos_label is not None and rows.labels[:1] == [pos_label]
    if pos_label is not None:
        if not rows.is_binary or pos_label not in by_code:
            raise ValueError(f"pos_label={pos_label!r} must be one of exactly two labels.")
        by_code, target = by_code[::-1] if flip else by_code, rows.target ^ flip
        rows = replace(
            rows, target=target, classes=np.arange(2), outputs=Outputs(names=(*by_code,))
        )
    saved = saved._replace(labels=by_code)
    metrics, sampler, models, read = saved.resolve(metrics, rows), options.sampler(rows), {}, {}
    for name, own in responses.items():
        read[name], is_flipped = saved, flip
        if flip and "predict" in own:
            own["predict"] = 1 - own["predict"]
        if columns := scores.get(name):
            if columns.values.ndim == 1 and rows.is_binary:
                is_flipped = _is_for_class_0(columns, by_code, pos_label, metrics)
                read[name] = saved._replace(vector=columns._replace(values=np.empty(0)))
            own = as_responses(columns, len(by_code), is_flipped) | own
        models[name] = saved.try_out(metrics, PredictedRows(rows, own)), own, None
    stores = open_fixed("fixed", rows, sampler, models, options, out_of_fold=bool(out_of_fold))
    return {name: replace(store, saved=read[name]) for name, store in stores.items()}


def _declare(name: str, given: Any, y_pred: bool, y_score: bool) -> MetricSpec:
    metric = declare(given, name, has_model=False)
    if metric.needs_X and not hasattr(metric.function, "set_score_request"):
        raise ValueError(
            "A callable of (estimator, X, y) needs a model. Pass a function of (y_true, "
            "prediction), or wrap the model in FrozenEstimator and use BootstrapEvaluator."
        )
    # A bare function gets the one input there is: squared error of risks, or the AUC of labels.
    if isinstance(given, FunctionType | partial) and metric.known and not (y_pred and y_score):
        ranks = metric.known.ranks or metric.known.target == "relevances"
        takes_either = ranks if y_pred else metric.known.target == "values"
        metric = replace(metric, reads=()) if takes_either else metric
    if metric.reads or metric.needs_X:
        return replace(metric, needs_model=False)
    if y_pred and y_score:
        raise ValueError(
            f"It is unclear whether {name} takes y_pred or y_score. Say which with "
            "Metric(function, response_method='predict'), or 'predict_proba' for y_score."
        )
    return replace(metric, reads=(PREDICT if y_pred else SCORES[::-1],))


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
