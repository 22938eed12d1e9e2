"""Which kernel computes a known function, given the target and the function's options.

Each takes the options that it covers, under their own names. None leaves the function to be called.
"""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .kernels import contingency, row_scores
from .kernels.base import Kernel
from .kernels.class_averages import ClassAverage, MicroAverage, PairAverage
from .kernels.composite import OutputAverage, Several
from .kernels.confusion import Accuracy, Agreement, LikelihoodRatio, OneVersusRest, Overlap
from .kernels.contingency import Clusters, ConfusionMatrix, WeightedKappa
from .kernels.means import RegressionSkill, VarianceExplained
from .kernels.ranking import AveragePrecision, PartialAuc, RankingKernel, RocAuc
from .kernels.row_scores import RowMean

RECALL, PRECISION, JACCARD, F1 = (1.0, 0.0), (0.0, 1.0), (1.0, 1.0), (0.5, 0.5)
_KAPPA_POWERS = {None: 0, "linear": 1, "quadratic": 2}


class Target(NamedTuple):
    """The classes, or a table's columns; the codes that occur; and the metric's positive one."""

    metric: str
    labels: list[Any]
    present: tuple[int, ...]
    positive: int = 1
    is_table: bool = False

    @property
    def n(self) -> int:
        return len(self.labels)

    def binary(self, remedy: str = "It has no multiclass form.") -> int:
        """Insist on two classes, and give the positive one."""
        if self.is_table:
            raise ValueError(
                f"{self.metric} is for one label, but the target has {self.n}. {remedy}"
            )
        if self.n != 2:
            raise ValueError(f"{self.metric} needs two classes; the target has {self.n}. {remedy}")
        return self.positive

    def codes(self, labels: Any) -> tuple[int, ...]:
        """Read a function's ``labels``. One that is not a class gets a code past theirs."""
        if labels is None:
            return tuple(range(self.n))
        code_of, labels = {own: i for i, own in enumerate(self.labels)}, np.ravel(labels).tolist()
        if self.is_table and not set(labels) <= code_of.keys():
            raise ValueError(
                f"The labels of {self.metric} must be positions among {self.n} columns."
            )
        return tuple(code_of.setdefault(label, len(code_of)) for label in labels)


def accuracy(t: Target) -> Kernel:
    return RowMean(row_scores.all_right) if t.is_table else Accuracy(t.present)


def zero_one_loss(t: Target) -> Kernel:
    return RowMean(row_scores.any_wrong) if t.is_table else Accuracy(t.present, wrong=True)


def hamming_loss(t: Target) -> Kernel:
    return RowMean(row_scores.share_wrong) if t.is_table else zero_one_loss(t)


def overlap(
    weights: tuple[float, float],
    t: Target,
    average: str | None = "binary",
    labels: Any = None,
    zero_division: Any = "warn",
) -> Kernel | None:
    undefined = None if zero_division == "warn" else float(zero_division)
    if average == "binary":
        positive = t.binary("Use an averaged metric, such as 'f1_macro'.")
        return Overlap(t.present, *weights, average, (positive,), undefined)
    if average == "samples" and t.is_table and undefined in (None, 0, 1):
        return RowMean(partial(row_scores.overlap, weights, [*t.codes(labels)], undefined or 0.0))
    if average not in (None, "micro", "macro", "weighted"):
        return None
    chosen = () if average and labels is None and not t.is_table else t.codes(labels)
    return Overlap(t.present, *weights, average, chosen, undefined)


def f_beta(
    t: Target, beta: float, average: Any = "binary", labels: Any = None, zero_division: Any = "warn"
) -> Kernel | None:
    return overlap((1 - 1 / (1 + beta**2), 1 / (1 + beta**2)), t, average, labels, zero_division)


def precision_recall_f(
    t: Target,
    beta: float = 1.0,
    average: Any = None,
    labels: Any = None,
    zero_division: Any = "warn",
) -> Kernel | None:
    options = average, labels, zero_division
    kernels = {
        "precision": overlap(PRECISION, t, *options),
        "recall": overlap(RECALL, t, *options),
        "fscore": f_beta(t, beta, *options),
    }
    return Several(kernels) if all(kernels.values()) else None  # type: ignore[arg-type]


def likelihood_ratios(t: Target, raise_warning: bool = True) -> Kernel:
    positive, negative = (LikelihoodRatio(t.present, own) for own in (t.binary(), 1 - t.binary()))
    return Several({"positive": positive, "negative": negative})


def kappa(t: Target, weights: str | None = None, labels: Any = None) -> Kernel | None:
    if weights is None and labels is None:
        return Agreement(t.present, kappa=True)
    if weights not in _KAPPA_POWERS:
        return None
    chosen = t.present if labels is None else t.codes(labels)
    return WeightedKappa(chosen, _KAPPA_POWERS[weights], is_listed=labels is not None)


def confusion_matrix(t: Target, labels: Any = None, normalize: str | None = None) -> Kernel | None:
    is_covered = normalize in (None, "true", "pred", "all")
    return ConfusionMatrix(t.codes(labels), normalize) if is_covered else None


def one_versus_rest(t: Target, labels: Any = None) -> Kernel:
    return OneVersusRest(t.present, t.codes(labels))


def _over_classes(kernel: RankingKernel, t: Target, average: str | None) -> Kernel | None:
    if average == "micro":
        return MicroAverage(kernel)
    if average not in (None, "macro", "weighted"):
        return None
    return ClassAverage(kernel, t.present if average else t.codes(None), average)


def roc_auc(
    t: Target, multi_class: str = "raise", average: str | None = "macro", max_fpr: Any = None
) -> Kernel | None:
    if max_fpr is not None and not (0 < max_fpr < 1 and (t.is_table or t.n == 2)):
        return roc_auc(t, multi_class, average) if max_fpr == 1 else None
    of_class = RocAuc if max_fpr is None else partial(PartialAuc, max_fpr=max_fpr)
    if t.is_table and average == "samples":
        return RowMean(row_scores.auc) if max_fpr is None else None
    if not t.is_table and (t.n == 2 or multi_class == "raise"):
        return of_class(t.binary("Use 'roc_auc_ovr' or 'roc_auc_ovo'."))
    if t.is_table or multi_class == "ovr":
        return _over_classes(of_class(1), t, average)
    is_covered = multi_class == "ovo" and average in ("macro", "weighted")
    return PairAverage(RocAuc(1), t.present, average) if is_covered else None


def average_precision(t: Target, average: str | None = "macro") -> Kernel | None:
    if not t.is_table and t.n <= 2:
        return AveragePrecision(t.binary())
    if t.is_table and average == "samples":
        return RowMean(partial(row_scores.average_precision, 0.0))
    kernel = _over_classes(AveragePrecision(1), t, average)
    has_empty = t.is_table and isinstance(kernel, ClassAverage)
    return replace(kernel, n_empty=t.n - len(t.present)) if has_empty else kernel  # type: ignore[type-var]


def of_rows(score: Any, t: Target) -> Kernel | None:
    return RowMean(score) if t.is_table else None


def dcg(t: Target, k: int | None = None, log_base: float = 2) -> Kernel | None:
    return of_rows(partial(row_scores.discounted_gain, k, log_base), t)


def ndcg(t: Target, k: int | None = None) -> Kernel | None:
    return of_rows(partial(row_scores.normalised_gain, k), t)


def information(adjusted: bool, t: Target, average_method: str = "arithmetic") -> Kernel | None:
    measure = partial(contingency.normalised_information, average_method, adjusted)
    return Clusters(measure) if average_method in contingency.MEANS else None


def over_outputs(kernel: Kernel, t: Target, multioutput: Any = "uniform_average") -> Kernel | None:
    if not isinstance(multioutput, str):
        weights = tuple(np.ravel(multioutput).tolist())
        return OutputAverage(kernel, weights) if t.is_table and len(weights) == t.n else None
    choices = ["raw_values", "uniform_average"]
    if multioutput not in choices + ["variance_weighted"] * isinstance(kernel, VarianceExplained):
        return None
    if not t.is_table:
        return kernel
    # As in scikit-learn, one constant output does not leave the others without a score.
    is_skill = isinstance(kernel, RegressionSkill)
    return OutputAverage(replace(kernel, is_finite=True) if is_skill else kernel, multioutput)  # type: ignore[call-arg]
