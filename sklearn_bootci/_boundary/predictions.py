"""Read predictions that come without a model."""

import inspect
import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer, make_scorer

from .._arrays.checks import codes_of
from .._arrays.kernels.base import Array
from ..exceptions import BootstrapWarning
from .catalog import CLASSIFICATION, Spec, read_spec
from .metrics import Metric
from .probing import try_out
from .responses import Responses, Scored
from .rows import Rows, encode, is_continuous, read_classes, read_rows, read_target
from .scoring import build_metrics, name_scorers

# Whole numbers with more distinct values than this are counts, unless a metric needs labels.
_MOST_LIKELY_CLASSES = 20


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
    scorers = {
        name: _as_scorer(scorer, bool(labels), bool(scores))
        for name, scorer in name_scorers(scoring).items()
    }
    specs = [spec for s in scorers.values() if (spec := read_spec(get_scorer(s)))]
    classes = _classes(y, labels, scores, specs)
    if pos_label is not None:
        _check_pos_label(pos_label, classes, specs)
        assert classes is not None
        if pos_label == classes[0]:
            scores = {name: s[:, ::-1] if s.ndim == 2 else s for name, s in scores.items()}
        labels = {name: (values == pos_label).astype(np.int8) for name, values in labels.items()}
        y, classes = (y == pos_label).astype(np.int8), np.arange(2)
    codes = None if groups is None else codes_of("groups", groups, len(y))[1]
    weights = {} if sample_weight is None else {"sample_weight": sample_weight}
    rows = read_rows(None, y, classes, codes, weights).lean()
    metrics = build_metrics(scorers, rows)
    if any(values.ndim == 1 for values in scores.values()):
        _check_unambiguous(metrics, rows)
    models = {}
    for name in labels | scores:
        responses = _from_scores(scores[name]) if name in scores else {}
        if name in labels:
            values = labels[name]
            responses["predict"] = (
                values.astype(float) if classes is None else encode(values, classes)
            )
        for metric in metrics:
            _check_readable(metric, responses)
        models[name] = Scored(rows, responses)
    return try_out(metrics, next(iter(models.values()))), models


def _check_pos_label(pos_label: Any, classes: Array | None, specs: list[Spec]) -> None:
    if classes is None or len(classes) != 2 or pos_label not in classes.tolist():
        raise ValueError(f"pos_label={pos_label!r} must be one of exactly two labels.")
    if any(spec.options.get("pos_label", "None") != "None" for spec in specs):
        raise ValueError("pos_label here applies to every metric, so leave it off the scorers.")


def _read_scores(values: Any, n_rows: int) -> Array:
    scores = np.array(values)
    scores = scores[:, 0] if scores.shape[1:] == (1,) else scores
    if scores.ndim not in (1, 2) or len(scores) != n_rows:
        raise ValueError(f"y_score has shape {scores.shape} for {n_rows} rows.")
    scores = scores if scores.dtype.kind == "f" else scores.astype(float)
    if not np.isfinite(scores).all():
        raise ValueError("y_score contains NaN or infinity. Drop or fill those rows.")
    return scores


def _classes(
    y: Array, labels: Mapping[str, Array], scores: Mapping[str, Array], specs: list[Spec]
) -> Array | None:
    """Give the labels, or None if these are the values of a regression."""
    if not scores:
        needs_labels = any(spec.function in CLASSIFICATION for spec in specs)
        if any(map(is_continuous, [y, *labels.values()])) or (
            not needs_labels and y.dtype.kind in "iuf" and len(np.unique(y)) > _MOST_LIKELY_CLASSES
        ):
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
    if isinstance(scoring, partial):
        scoring = partial(scoring)
        scoring.__name__ = "score"  # scikit-learn 1.6 needs a name to print the scorer
    elif not inspect.isfunction(scoring):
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
    if has_scores and second != "y_pred":
        raise ValueError(
            f"It is unclear whether {scoring.__name__} takes y_pred or y_score. Give its second "
            "argument one of those names, or use make_scorer(..., response_method=...)."
        )
    return make_scorer(scoring)


def _from_scores(scores: Array) -> Responses:
    is_probability = scores.min() >= 0 and scores.max() <= 1
    margins = scores
    if scores.ndim == 2:
        is_probability = is_probability and np.allclose(scores.sum(axis=1), 1, atol=1e-3)
        if scores.shape[1] == 2:
            margins = scores[:, 1] if is_probability else scores[:, 1] - scores[:, 0]
    return {"decision_function": margins} | ({"predict_proba": scores} if is_probability else {})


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
