"""Call each metric on all rows before the long loop, to raise its errors and learn its needs."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from .._data.labels import read_classes
from .._data.responses import METHODS, PredictedRows, Responses, every_response, respond
from .._data.rows import Rows
from .._warnings import capturing
from .called import PrecomputedPredictor, call
from .declaration import Metrics, MetricSpec
from .entries import Layout, check_not_per_row, entry_name
from .info import quiet_scores
from .kernels.confusion import PairKernel
from .kernels.contingency import Clusters
from .per_class import follows_classes, in_class_order
from .weighted import methods_of, names_of


def try_metrics(metrics: Metrics, predicted: PredictedRows) -> Metrics:
    for metric in metrics:
        _check_labels(metric, predicted)
    tried = [metric if metric.kernel else _try_out(metric, predicted) for metric in metrics]
    # Two dicts with a key in common go by their metrics' names.
    uses = Counter(names_of(tried))
    for i, (metric, own) in enumerate(zip(metrics, tried, strict=True)):
        if own.layout.is_dict and any(uses[name] > 1 for name in own.names):
            tried[i] = replace(own, names=own.layout.names(metric.names[0], bare_keys=False))
    if repeated := [name for name, n in Counter(names_of(tried)).items() if n > 1]:
        raise ValueError(f"scoring gives the same name to two metrics: {repeated}.")
    return tried


def try_on_model(metrics: Metrics, model: Any, rows: Rows) -> tuple[Metrics, Responses]:
    """Try the metrics on a fitted model, and give its responses to the rows."""
    responses = respond(model, rows, methods_of(metrics))
    metrics = try_metrics(metrics, PredictedRows(rows, responses, model))
    more = [methods for methods in methods_of(metrics) if not responses.keys() & set(methods)]
    return metrics, responses | respond(model, rows, more)


def _check_labels(metric: MetricSpec, predicted: PredictedRows) -> None:
    """An estimator without tags may turn out to predict something other than the classes."""
    rows, labels = predicted.rows, predicted.responses.get("predict")
    is_of_labels = isinstance(metric.kernel, PairKernel) and not isinstance(metric.kernel, Clusters)
    if is_of_labels and labels is not None and rows.classes is not None and not rows.has_labels:
        read_classes({"y": rows.classes, "predict's output": labels}, check_spelling=False)


def _try_out(metric: MetricSpec, predicted: PredictedRows) -> MetricSpec:
    name, rows = metric.names[0], predicted.rows
    value = call(metric, predicted.take(np.arange(len(rows))))
    layout = Layout.of(value, what := f"The scorer {name}")
    check_not_per_row(what, layout, len(rows), lambda some: call(metric, predicted.take(some)))
    if metric.needs_model:
        metric = _without_model(metric, predicted, layout, value)
    metric = replace(
        metric, layout=layout, names=layout.names(name), has_entries=layout.has_entries
    )
    if not layout.shape or metric.needs_model:
        return metric
    if metric.needs_X:
        predicted = predicted._replace(responses=respond(predicted.model, rows, metric.reads))
    if not follows_classes(partial(call, metric), predicted):
        return metric
    layout = Layout.of(in_class_order(value, predicted), what)
    names = (entry_name(name, key) for key in product(rows.names, repeat=len(layout.shape or ())))
    return replace(metric, layout=layout, names=tuple(names), true_classes=rows.class_counts() > 0)


def _without_model(
    metric: MetricSpec, predicted: PredictedRows, layout: Layout, value: Any
) -> MetricSpec:
    """If a scorer only predicts on the rows it is given, its folds can be pooled and stored."""
    rows = predicted.rows.copy()
    stored = PrecomputedPredictor(rows, every_response(predicted.model, rows))
    with capturing(), suppress(Exception):
        again = call(metric, PredictedRows(rows, {}, stored))
        is_same = np.array_equal(layout.read(again), layout.read(value), equal_nan=True)
        if is_same and stored.asked and stored.asked <= set(METHODS):
            reads = tuple((method,) for method in sorted(stored.asked))
            return replace(metric, reads=reads, needs_model=False)
    return metric


def with_totals(metric: MetricSpec, predicted: PredictedRows, n_rows: int) -> MetricSpec:
    """Mark the scores that double when every row does, to be given for ``n_rows`` rows."""
    if metric.kernel is not None:
        is_total = np.array(metric.kernel.is_total)
    else:
        every = np.arange(len(predicted.rows))
        once, twice = (quiet_scores(metric, predicted, own) for own in (every, every.repeat(2)))
        doubles = np.isclose(twice, 2 * once, rtol=1e-6, atol=0)
        # A count of 0 is taken to be like the other entries.
        is_total = doubles & ((once != 0) | (doubles.all() & once.any()))
        is_total &= once != len(every)  # a scorer may report how many rows it was given
    return replace(metric, totals=(is_total, n_rows)) if is_total.any() else metric
