"""The metrics and the layout of a table by threshold."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from .._metrics.declaration import Metrics
from .._metrics.entries import check_count, entry_name
from .._metrics.kernels.thresholds import NetBenefit, OutcomeRate, ThresholdKernel
from .._metrics.known import PROBA, SCORES, SHARE, benefit_range
from .class_report import Report, ReportRow
from .curves import check_has_curve, sample_of
from .events import chosen_column, needs_naming
from .rescoring import of_kernel
from .store import Predictions

_RATES = {
    "sensitivity": ("tp", "fn"),
    "specificity": ("tn", "fp"),
    "ppv": ("tp", "fp"),
    "npv": ("tn", "fn"),
}


def plan_thresholds(store: Predictions, given: Any, pos_label: Any) -> tuple[Metrics, Report]:
    """Give the metrics at each threshold, and the rows that show them."""
    check_has_curve(store, "roc")
    are_risks = "predict_proba" in store.responded
    if not are_risks and "predict_proba" in store.methods:
        raise ValueError(
            "The run kept the model's decision_function, so thresholds cannot be read as its "
            "probabilities. Add a metric that reads those, such as 'neg_brier_score', to scoring."
        )
    thresholds, column = _read(given, are_risks), chosen_column(store, pos_label)
    reads, labels = PROBA if are_risks else SCORES[:1], [f"{t:.15g}" for t in thresholds]

    def metric(name: str, some: list[str], kernel: Any, bounds: Any) -> Any:
        own = of_kernel(store, [entry_name(name, label) for label in some], kernel, reads, bounds)
        return replace(own, greater_is_better=True, has_entries=True, positive=column)

    metrics, measures = [], [*_RATES, *["net_benefit"] * are_risks]
    for name, (right, wrong) in _RATES.items():
        rate = OutcomeRate(column, thresholds, are_risks, right=right, wrong=wrong)
        metrics.append(metric(name, labels, rate, SHARE))
    for t, label in zip(thresholds, labels, strict=True) if are_risks else ():
        metrics.append(metric("net_benefit", [label], NetBenefit(column, (t,)), benefit_range(t)))

    _, response, weights = sample_of(store, reads[0])
    flagged = ThresholdKernel(column, thresholds, are_risks).flagged(response, weights).tolist()
    rows = [
        ReportRow(label, tuple(entry_name(name, label) for name in measures), count)
        for label, count in zip(labels, flagged, strict=True)
    ]
    corner = "threshold" if are_risks else "score threshold"
    if needs_naming(store, column):
        corner += f" for {store.rows.names[column]!r}"
    return metrics, Report((corner, *measures, "flagged"), rows)


def _read(given: Any, are_risks: bool) -> tuple[float, ...]:
    values = np.array([np.nan])
    with suppress(TypeError, ValueError):
        values = np.array(given, dtype=float, ndmin=1)
    if values.ndim > 1 or not values.size or not np.isfinite(values).all():
        raise ValueError(f"thresholds must be a list of numbers; got {given!r}.")
    if are_risks and not 0 < values.min() <= values.max() < 1:
        raise ValueError(
            f"The scores are probabilities, so thresholds must lie between 0 and 1; got {given!r}."
        )
    check_count("at_thresholds", (len(_RATES) + are_risks) * len(values))
    # 15 digits undo the noise in np.arange(0.1, 0.5, 0.1), so that a risk of 0.3 reaches its third.
    return tuple(sorted({float(f"{value:.15g}") for value in values}))
