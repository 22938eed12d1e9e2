"""Which kernel computes which scorer.

scikit-learn has no accessor for a scorer's function, sign or arguments, but its repr
spells them out. A repr that we cannot read costs speed alone: the scorer is called.
"""

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._arrays.kernels.base import Array, Kernel
from .._arrays.kernels.confusion import Accuracy, Agreement, BalancedAccuracy, Overlap
from .._arrays.kernels.curves import SensitivityAtSpecificity
from .._arrays.kernels.means import MedianError, RegressionError, VarianceExplained
from .._arrays.kernels.probability import (
    Brier,
    LogLoss,
    NetBenefit,
    ProbabilitySkill,
    Recalibration,
    TopK,
)
from .._arrays.kernels.ranking import AveragePrecision, ClassAverage, RocAuc
from ..exceptions import BootstrapWarning
from .responses import METHODS, Want


class Spec(NamedTuple):
    """The parts of a ``make_scorer`` call, with its keyword arguments as text."""

    function: str
    sign: int
    want: Want
    options: dict[str, str]


def read_spec(scorer: Any) -> Spec | None:
    try:
        text = repr(scorer)
    except AttributeError:  # scikit-learn 1.6 cannot print a scorer made from a partial
        return None
    match = re.fullmatch(r"make_scorer\((.*)\)", text, re.DOTALL)
    if match is None:
        return None
    function, *pairs = re.split(r", (?=\w+=)", match[1])
    options = dict(pair.split("=", 1) for pair in pairs)
    sign = -1 if options.pop("greater_is_better", None) == "False" else 1
    words = re.findall(r"\w+", options.pop("response_method", ""))
    return Spec(function, sign, tuple(word for word in words if word in METHODS), options)


@dataclass
class Problem:
    """The classes that a kernel must know, and those among the scored rows."""

    classes: Array
    labels: tuple[int, ...]
    metric: str
    chosen: int | None = None  # the positive class, once a kernel has asked for one

    def require_binary(self, remedy: str = "It has no multiclass form.") -> None:
        if len(self.classes) != 2:
            raise ValueError(
                f"{self.metric} needs two classes, but the target has {len(self.classes)}. {remedy}"
            )

    def positive(self, pos_label: str | None) -> int:
        """Find the positive class: as named, or else scikit-learn's default of 1."""
        self.require_binary("Use an averaged metric, such as 'f1_macro'.")
        classes = self.classes.tolist()
        named = None if pos_label == "None" else pos_label
        for code, label in enumerate(classes):
            if _same_label(label, 1 if named is None else named):
                if named is None and code == 0:
                    warnings.warn(
                        f"{self.metric} takes 1 as the positive class of {classes}, as "
                        "scikit-learn does. Set pos_label on the scorer to choose.",
                        BootstrapWarning,
                        stacklevel=2,
                    )
                self.chosen = code
                return code
        problem = "is ambiguous" if named is None else f"pos_label={named} is not"
        raise ValueError(
            f"The positive class of {self.metric} {problem} among the labels {classes}. "
            "Give the scorer a pos_label, as in make_scorer(f1_score, pos_label=...) or "
            "scorers.specificity(pos_label=...)."
        )


def _same_label(label: Any, named: Any) -> bool:
    if isinstance(label, str):
        return label == str(named)
    try:
        return bool(label == float({"True": 1, "False": 0}.get(str(named), named)))
    except ValueError:
        return False


def _overlap(
    miss_cost: float,
    alarm_cost: float,
    problem: Problem,
    average: str = "binary",
    pos_label: str | None = None,
    zero_division: str = "0",
) -> Kernel | None:
    if average == "binary":
        return Overlap(problem.labels, miss_cost, alarm_cost, None, problem.positive(pos_label))
    if average in ("micro", "macro", "weighted") and zero_division in ("0", "0.0", "warn"):
        return Overlap(problem.labels, miss_cost, alarm_cost, average)
    return None


def _f_beta(problem: Problem, beta: str = "1", **options: str) -> Kernel | None:
    miss_cost = float(beta) ** 2 / (1 + float(beta) ** 2)
    return _overlap(miss_cost, 1 - miss_cost, problem, **options)


def _roc_auc(problem: Problem, multi_class: str = "raise", average: str = "macro") -> Kernel | None:
    if len(problem.classes) == 2 or multi_class == "raise":
        problem.require_binary("Use 'roc_auc_ovr' or 'roc_auc_ovo'.")
        return RocAuc(1)
    if average not in ("macro", "weighted"):
        return None
    return ClassAverage(RocAuc, problem.labels, average == "weighted", multi_class == "ovo")


def _average_precision(problem: Problem, pos_label: str | None = None) -> Kernel:
    if len(problem.classes) > 2:
        return ClassAverage(AveragePrecision, problem.labels)
    return AveragePrecision(problem.positive(pos_label))


def _brier(problem: Problem, pos_label: str | None = None) -> Brier:
    return Brier(len(problem.classes))


# Each builder takes the problem, then the scorer's keyword arguments.
CLASSIFICATION: dict[str, Callable[..., Kernel | None]] = {
    "accuracy_score": lambda p: Accuracy(p.labels),
    "zero_one_loss": lambda p: Accuracy(p.labels, wrong=True),
    "balanced_accuracy_score": lambda p: BalancedAccuracy(p.labels),
    "matthews_corrcoef": lambda p: Agreement(p.labels),
    "cohen_kappa_score": lambda p: Agreement(p.labels, kappa=True),
    "recall_score": partial(_overlap, 1.0, 0.0),
    "precision_score": partial(_overlap, 0.0, 1.0),
    "jaccard_score": partial(_overlap, 1.0, 1.0),
    "f1_score": _f_beta,
    "fbeta_score": _f_beta,
    "roc_auc_score": _roc_auc,
    "average_precision_score": _average_precision,
    "top_k_accuracy_score": lambda p, k="2": TopK(int(k)) if len(p.classes) > 2 else None,
    "log_loss": lambda p, labels=None: LogLoss(),
    "brier_score_loss": _brier,
    "d2_log_loss_score": lambda p: ProbabilitySkill(LogLoss()),
    "d2_brier_score": lambda p: ProbabilitySkill(_brier(p)),
    "_specificity": lambda p, pos_label: Overlap(p.labels, 1, 0, None, 1 - p.positive(pos_label)),
    "_npv": lambda p, pos_label: Overlap(p.labels, 0, 1, None, 1 - p.positive(pos_label)),
    "_sensitivity_at_specificity": lambda p, specificity, pos_label: SensitivityAtSpecificity(
        p.positive(pos_label), float(specificity)
    ),
    "_calibration_slope": lambda p, pos_label: Recalibration(p.positive(pos_label), slope=True),
    "_calibration_intercept": lambda p, pos_label: Recalibration(p.positive(pos_label), False),
    "_net_benefit": lambda p, threshold, pos_label: NetBenefit(
        p.positive(pos_label), float(threshold)
    ),
}

REGRESSION: dict[str, Kernel] = {
    "r2_score": VarianceExplained(),
    "explained_variance_score": VarianceExplained(forgive_offset=True),
    "mean_squared_error": RegressionError("squared"),
    "root_mean_squared_error": RegressionError("squared", root=True),
    "mean_absolute_error": RegressionError("absolute"),
    "median_absolute_error": MedianError(),
    "mean_absolute_percentage_error": RegressionError("percentage"),
    "mean_squared_log_error": RegressionError("squared_log"),
    "root_mean_squared_log_error": RegressionError("squared_log", root=True),
    "mean_poisson_deviance": RegressionError("poisson"),
    "mean_gamma_deviance": RegressionError("gamma"),
}


def find_kernel(
    spec: Spec, metric: str, classes: Array | None, target: Array
) -> tuple[Kernel | None, int | None]:
    """Give the kernel, if there is one, and the class that it takes as positive."""
    if spec.function in REGRESSION and spec.want == ("predict",) and not spec.options:
        return REGRESSION[spec.function], None
    if spec.function not in CLASSIFICATION:
        return None, None
    if classes is None:
        raise ValueError(
            f"{metric} scores class labels, but the target or the predictions are continuous. "
            "Use a regression metric such as 'r2', or a classifier."
        )
    labels = tuple(np.flatnonzero(np.bincount(target)).tolist())
    problem = Problem(classes, labels, metric)
    try:
        return CLASSIFICATION[spec.function](problem, **spec.options), problem.chosen
    except TypeError:  # an argument that the kernel does not have
        return None, None
