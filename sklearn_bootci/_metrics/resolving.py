"""Fill in what a metric's meaning owes to the rows: its positive class, range, kernel and names."""

import warnings
from contextlib import suppress
from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np
from sklearn.metrics import balanced_accuracy_score, cohen_kappa_score

from .._data.labels import is_continuous, is_text
from .._data.rows import Rows
from ..exceptions import BootstrapWarning
from .declaration import MetricSpec, takes
from .entries import check_count, entry_name
from .kernel_choice import Target
from .kernels.base import Kernel
from .kernels.class_averages import MicroAverage
from .kernels.composite import Total
from .kernels.means import MeanKernel
from .known import PREDICT, Known

ONE_IS_POSITIVE = (
    "This takes 1 as the positive class of {}, as scikit-learn's f1_score does. To choose, set "
    "pos_label, or recode y as True and False."
)


def resolve(metric: MetricSpec, rows: Rows, unweighted: bool = False) -> MetricSpec:
    name, known, counts = str(metric.names[0]), metric.known, rows.class_counts()
    if metric.options.get("sample_weight") is not None:
        raise ValueError(f"{name} has weights that cannot follow a draw. Pass them with the data.")
    has_both = rows.is_binary and bool(counts.all()) and (not known or known.target == "classes")
    within_fits = not rows.outputs.are_predicted and (not known or known.target == "clusters")
    metric = replace(metric, needs_two_classes=has_both, within_fits=within_fits)
    if known is not None:
        _check_target(metric, known, rows)
    metric = replace(metric, positive=_positive_class(metric, rows))
    if known is not None:
        metric = _resolve_known(metric, known, rows)
    if "sample_weight" in metric.routes and (unweighted or not metric.takes_weights()):
        message = f"The scorer {name} takes no sample_weight, so its scores are unweighted."
        warnings.warn(message, BootstrapWarning, stacklevel=2)
        return metric.unweighted()
    return metric


def _check_target(metric: MetricSpec, known: Known, rows: Rows) -> None:
    name, outputs = metric.names[0], rows.outputs
    is_values = outputs.are_predicted and outputs.kind != "opaque" and not rows.has_labels
    # A regressor's predictions can rank the rows of a target that is 0 or 1.
    if known.target == "classes" and is_values and (not known.ranks or is_continuous(rows.target)):
        raise ValueError(
            f"{name} scores class labels, but the target or the predictions are continuous. "
            "Use a regression metric such as 'r2', or a classifier; probabilities go in y_score."
        )
    if known.target == "values" and rows.classes is not None and is_text(rows.classes):
        raise ValueError(f"{name} needs a numeric target.")
    order, options = [own for own in outputs.order if own in rows.labels], metric.options
    is_ordinal = metric.function is cohen_kappa_score and options.get("weights")
    if is_ordinal and options.get("labels") is None and order not in ([], rows.labels):
        raise ValueError(
            f"{name} would take the classes in the order {rows.labels}, but the target declares "
            f"{order}. Give the function labels= in the order that you mean."
        )


def _resolve_known(metric: MetricSpec, known: Known, rows: Rows) -> MetricSpec:
    name, is_table = str(metric.names[0]), rows.outputs.is_table
    counts = rows.label_counts()
    labels = list(range(len(counts))) if is_table else rows.labels
    present = tuple(counts.nonzero()[0].tolist())
    target = Target(name, labels, present, int(metric.positive != 0), is_table)
    kernel = _kernel(metric, known, target, rows) if _suits(metric, known, rows) else None
    bounds = known.range(target, metric.options).times(metric.sign)
    metric = replace(metric, bounds=metric.bounds or bounds, is_share=bounds.span < np.inf)
    # With more classes, scikit-learn's functions insist on probabilities that sum to 1.
    is_by_class = kernel is not None and not isinstance(kernel, MicroAverage | MeanKernel)
    ranks = known.ranks and (rows.is_binary or is_by_class)
    is_macro = metric.function is balanced_accuracy_score or _average(metric) == "macro"
    metric = replace(metric, kernel=kernel, ranks=ranks, is_macro=is_macro, known=None)
    metric = replace(metric, ideal=None if known.ideal is None else metric.sign * known.ideal)
    listed = np.ravel([] if (own := metric.options.get("labels")) is None else own).tolist()
    names = rows.names + [label for label in listed if label not in labels]
    if kernel is None or (entries := kernel.entries(names)) is None:
        return metric
    check_count(name, len(entries))
    return replace(metric, names=tuple(entry_name(name, key) for key in entries), has_entries=True)


def _default(metric: MetricSpec, option: str, otherwise: Any = None) -> Any:
    with suppress(KeyError, ValueError):  # no such parameter, or compiled code without a signature
        return signature(metric.function).parameters[option].default
    return otherwise


def _average(metric: MetricSpec) -> Any:
    default = _default(metric, "average", "binary") if metric.known else "binary"
    return metric.options.get("average", default)


def _positive_class(metric: MetricSpec, rows: Rows) -> int | None:
    """Find the class that the function's ``pos_label`` names, if that plays a part."""
    if metric.reads == (PREDICT,):
        plays_part = _average(metric) == "binary"
    else:
        plays_part = rows.outputs.has_class_scores
    if not (rows.is_binary and plays_part) or metric.needs_X:
        return None
    name, labels, named = metric.names[0], rows.labels, metric.options.get("pos_label")
    if (label := _default(metric, "pos_label") if named is None else named) is None:
        return None
    if label not in labels:
        problem = "is ambiguous" if named is None else f"pos_label={label!r} is not"
        raise ValueError(
            f"The positive class of {name} {problem} among the labels {labels}. Give the scorer a "
            "pos_label, as in make_scorer(f1_score, pos_label=...) or scorers.npv(pos_label=...)."
        )
    if named is None and metric.known and labels[0] == label:
        warnings.warn(ONE_IS_POSITIVE.format(labels), BootstrapWarning, stacklevel=2)
    return labels.index(label)


def _suits(metric: MetricSpec, known: Known, rows: Rows) -> bool:
    """Say whether the function's kernel covers this kind of target, and what the metric reads."""
    outputs, reads = rows.outputs, set(metric.reads[0])
    if outputs.kind != "single" and not (outputs.is_table and known.tables):
        return False
    if known.target == "classes":
        has_classes = rows.classes is not None or rows.has_labels
        if reads == {"predict"}:
            ranks_labels = known.ranks and rows.is_binary and metric.positive != 0
            return has_classes and (known.reads == PREDICT or (ranks_labels and rows.has_labels))
        # A kernel would turn an outlier detector's scores round for the first class.
        is_turned = not outputs.has_class_scores and metric.options.get("pos_label") is not None
        return has_classes and reads <= set(known.reads) and not is_turned
    is_risk = known.target == "values" and rows.is_binary and outputs.has_class_scores
    return reads == {"predict"} or is_risk or known.target == "relevances"


def _kernel(metric: MetricSpec, known: Known, target: Target, rows: Rows) -> Kernel | None:
    """Give the function's kernel, if that covers every option that was set."""
    if set(metric.routes) - {"sample_weight"}:
        return None
    own = signature(metric.function)
    own.bind("y_true", "prediction", **metric.options)  # refuses a misspelt option
    implied = {key: own.parameters[key].default for key in metric.options}
    if not takes(known.kernel, target, labels=None):
        implied["labels"] = target.labels
    options = {k: v for k, v in metric.options.items() if not np.array_equal(v, implied[k])}
    options = {k: v for k, v in options.items() if v is not None or k == "average"}
    options.pop("pos_label", None)
    is_total = options.get("normalize") is False and options.pop("normalize") is False
    kernel = known.kernel(target, **options) if takes(known.kernel, target, **options) else None
    return Total(kernel) if kernel and is_total else kernel
