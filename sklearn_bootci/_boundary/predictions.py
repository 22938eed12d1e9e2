"""Read predictions that come without a model."""

import inspect
import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.metrics import make_scorer

from .._arrays.checks import codes_of
from .._arrays.kernels.base import Array
from ..exceptions import BootstrapWarning
from .metrics import Metric
from .responses import Responses, Scored
from .rows import Rows, encode, is_continuous, read_classes, read_rows, read_target
from .scoring import build_metrics, name_scorers, try_out


def read_predictions(
    y_true: Any,
    y_pred: Mapping[str, Any],
    y_score: Mapping[str, Any],
    *,
    scoring: Any,
    groups: Any,
    sample_weight: Any,
    pos_label: Any,
) -> tuple[list[Metric], dict[str, Scored]]:
    """Give the metrics, and each named model's responses to the same rows."""
    if not y_pred and not y_score:
        raise ValueError("Pass y_pred (labels or values), y_score (scores), or both.")
    if scoring is None:
        raise ValueError("Without a model there is no default metric. Pass scoring.")
    y = read_target("y_true", y_true)
    labels = {name: read_target("y_pred", values, len(y)) for name, values in y_pred.items()}
    scores = {name: _read_scores(values, len(y)) for name, values in y_score.items()}
    classes = _classes(y, labels, scores)
    rows = read_rows(
        None,
        y,
        classes,
        None if groups is None else codes_of("groups", groups, len(y))[1],
        {} if sample_weight is None else {"sample_weight": sample_weight},
    ).lean()
    if pos_label is not None and (classes is None or pos_label not in classes.tolist()):
        raise ValueError(f"pos_label={pos_label!r} is not among the labels.")

    scorers = {
        name: _as_scorer(scorer, bool(labels), bool(scores))
        for name, scorer in name_scorers(scoring).items()
    }
    metrics = build_metrics(scorers, rows, pos_label=pos_label)
    first_is_positive = classes is not None and pos_label == classes.tolist()[0]
    if pos_label is not None:
        metrics = [replace(metric, positive=int(not first_is_positive)) for metric in metrics]
    elif any(values.ndim == 1 for values in scores.values()):
        _check_unambiguous(metrics, rows)
    models = {}
    for name in labels | scores:
        responses = _from_scores(scores[name], first_is_positive) if name in scores else {}
        if name in labels:
            values = labels[name]
            responses["predict"] = (
                values.astype(float) if classes is None else encode(values, classes)
            )
        for metric in metrics:
            _check_readable(metric, responses)
        models[name] = Scored(rows, responses)
    return try_out(metrics, next(iter(models.values()))), models


def _read_scores(values: Any, n_rows: int) -> Array:
    scores = np.array(values)
    scores = scores[:, 0] if scores.shape[1:] == (1,) else scores
    if scores.ndim not in (1, 2) or len(scores) != n_rows:
        raise ValueError(f"y_score has shape {scores.shape} for {n_rows} rows.")
    scores = scores if scores.dtype.kind == "f" else scores.astype(float)
    if not np.isfinite(scores).all():
        raise ValueError("y_score contains NaN or infinity. Drop or fill those rows.")
    return scores


def _classes(y: Array, labels: Mapping[str, Array], scores: Mapping[str, Array]) -> Array | None:
    if not scores and any(map(is_continuous, [y, *labels.values()])):
        return None
    classes = read_classes({"y_true": y} | {f"y_pred {k}".strip(): v for k, v in labels.items()})
    widths = {2 if values.ndim == 1 else values.shape[1] for values in scores.values()}
    width = max(widths, default=max(len(classes), 2))
    # Labels 0, 1, ... name their own columns, so some of them may be absent.
    if len(classes) < width and set(classes.tolist()) <= set(range(width)):
        classes = np.arange(width).astype(classes.dtype)
    if widths - {len(classes)}:
        raise ValueError(
            f"y_score is for {width} classes, but the labels are {classes.tolist()[:10]}. Give "
            "one column per class in sorted order, or one vector for two classes."
        )
    return classes


def _as_scorer(scoring: Any, has_labels: bool, has_scores: bool) -> Any:
    """Let a plain ``metric(y_true, prediction)`` stand for a scorer."""
    if not inspect.isfunction(scoring):
        return scoring
    parameters = inspect.signature(scoring).parameters.values()
    positional = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    if sum(p.default is p.empty for p in positional) > 2:
        raise ValueError(
            "A callable of (estimator, X, y) needs a model. Pass a function of (y_true, "
            "prediction), or wrap the model in FrozenEstimator and use BootstrapEvaluator."
        )
    second = positional[1].name if len(positional) > 1 else ""
    if "prob" in second or scoring.__name__ == "log_loss":
        return make_scorer(scoring, response_method="predict_proba")
    if has_scores and ("score" in second or not has_labels):
        return make_scorer(scoring, response_method=("decision_function", "predict_proba"))
    return make_scorer(scoring)


def _from_scores(scores: Array, first_is_positive: bool) -> Responses:
    is_probability = scores.min() >= 0 and scores.max() <= 1
    if scores.ndim == 2:
        is_probability = is_probability and np.allclose(scores.sum(axis=1), 1, atol=1e-3)
        responses = {"decision_function": scores[:, 1] if scores.shape[1] == 2 else scores}
    elif first_is_positive:
        responses = {"decision_function": -scores}
        scores = np.column_stack([scores, 1 - scores])
    else:
        responses = {"decision_function": scores}
    return responses | ({"predict_proba": scores} if is_probability else {})


def _check_unambiguous(metrics: list[Metric], rows: Rows) -> None:
    """One vector of scores is taken to belong to the greater label."""
    assert rows.classes is not None
    labels = rows.classes.tolist()
    remedy = f"Say which of {labels} the scores are for, with pos_label."
    if any(metric.positive == 0 and metric.wants != (("predict",),) for metric in metrics):
        raise ValueError(f"The positive class is ambiguous. {remedy}")
    if isinstance(labels[1], str) and all(metric.positive is None for metric in metrics):
        warnings.warn(
            f"y_score is taken to be for {labels[1]!r}, the later label. {remedy}",
            BootstrapWarning,
            stacklevel=2,
        )


def _check_readable(metric: Metric, responses: Responses) -> None:
    if metric.needs_model:
        raise ValueError(f"{metric.names[0]} needs a model. Build the scorer with make_scorer.")
    if not metric.can_read(responses):
        needs = {"predict": "y_pred", "predict_proba": "y_score as probabilities, within [0, 1]"}
        raise ValueError(f"{metric.names[0]} needs {needs.get(metric.wants[0][0], 'y_score')}.")
