"""The metrics and the layout of scikit-learn's classification report."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import accuracy_score, f1_score, precision_score, recall_score

from .._metrics.entries import entry_name
from .store import Predictions

_COLUMNS = {"precision": precision_score, "recall": recall_score, "f1": f1_score}


class ReportRow(NamedTuple):
    label: str
    metrics: Sequence[str | None]  # the name of the score in each column
    size: float


class Report(NamedTuple):
    """Scores laid out as a table. ``header`` names the labels, each column and the counts."""

    header: Sequence[str]
    rows: Sequence[ReportRow]


def plan_report(store: Predictions) -> tuple[dict[str, Any], Report]:
    """Give the ``scoring`` of a report, and the rows that show it."""
    rows, responses, _ = store.centre().distinct()
    if not (rows.has_labels or rows.labels):
        raise ValueError("A classification report needs a classifier's labels, one or many a row.")
    weights = store.metrics[0].weights(rows)
    weights, averages = np.ones(len(rows)) if weights is None else weights, ["macro", "weighted"]
    if is_multilabel := rows.outputs.is_table:
        codes, supports = np.arange(len(rows.names)), weights @ rows.target
        averages, labels = ["micro", *averages, "samples"], None
    else:
        codes = np.union1d(
            rows.target, responses.get("predict", rows.target) if rows.has_labels else rows.target
        )
        supports = np.bincount(rows.target, weights, len(rows.names))
        labels = np.array(rows.names, dtype=object)[codes].tolist()

    scoring = {k: partial(f, average=None, labels=labels) for k, f in _COLUMNS.items()}
    names, total, report = rows.names, float(supports.sum()), []
    # pos_label may have put the classes out of their order.
    for code in codes if is_multilabel else sorted(codes, key=names.__getitem__):
        metrics = tuple(entry_name(column, names[code]) for column in _COLUMNS)
        report.append(ReportRow(str(names[code]), metrics, float(supports[code])))
    if not is_multilabel:
        scoring["accuracy"] = partial(accuracy_score)
        report.append(ReportRow("accuracy", (None, None, "accuracy"), total))
    for average in averages:
        own = {f"{k}_{average}": partial(f, average=average) for k, f in _COLUMNS.items()}
        scoring |= own
        report.append(ReportRow(f"{average} avg", tuple(own), total))
    return scoring, Report(("", "precision", "recall", "f1-score", "support"), report)
