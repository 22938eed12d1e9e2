"""scikit-learn's metric functions and ours, by identity: input, range, direction and kernel."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from sklearn import metrics as skm

from .._data.responses import ResponseMethods
from .._inference.distribution import Range
from . import clinical
from .adapter import read_scorer
from .kernels.base import Kernel
from .kernels.confusion import Accuracy, Agreement, BalancedAccuracy, LikelihoodRatio, Overlap
from .kernels.curves import SensitivityAtSpecificity
from .kernels.means import MedianError, RegressionError, VarianceExplained
from .kernels.probability import Brier, LogLoss, NetBenefit, ProbabilitySkill, Recalibration, TopK
from .kernels.ranking import AveragePrecision, ClassAverage, RocAuc

PREDICT, PROBA, SCORES = ("predict",), ("predict_proba",), ("decision_function", "predict_proba")
SHARE, CORRELATION = Range(0.0, 1.0), Range(-1.0, 1.0)
NON_NEGATIVE, AT_MOST_ONE = Range(low=0.0), Range(high=1.0)


class Classes(NamedTuple):
    """How many there are, the codes among the scored rows, and the metric's positive one."""

    metric: str
    n: int
    present: tuple[int, ...]
    positive: int = 1

    def binary(self, remedy: str = "It has no multiclass form.") -> int:
        """Insist on two classes, and give the positive one."""
        if self.n != 2:
            raise ValueError(f"{self.metric} needs two classes; the target has {self.n}. {remedy}")
        return self.positive


class Known(NamedTuple):
    """``kernel`` takes the classes and the function's options; with any other, it is not used."""

    target: Literal["classes", "clusters", "values"]
    reads: ResponseMethods
    greater_is_better: bool | None
    bounds: Range | Callable[[Classes, Mapping[str, Any]], Range]
    kernel: Callable[..., Kernel | None] | None = None
    ranks: bool = False  # whether only the order of the rows matters, within each class's scores

    def range(self, classes: Classes, options: Mapping[str, Any]) -> Range:
        if not options.get("normalize", True):  # a sum in place of a mean
            return NON_NEGATIVE
        return self.bounds(classes, options) if callable(self.bounds) else self.bounds


def _overlap(
    weights: tuple[float, float], c: Classes, average: str = "binary", zero_division: Any = "warn"
) -> Kernel | None:
    if average == "binary":
        positive = c.binary("Use an averaged metric, such as 'f1_macro'.")
        undefined = np.nan if zero_division == "warn" else zero_division
        return Overlap(c.present, *weights, None, positive, undefined)
    is_covered = average in ("micro", "macro", "weighted") and zero_division in (0, "warn")
    return Overlap(c.present, *weights, average) if is_covered else None


def _f_beta(c: Classes, beta: float, average: str = "binary", zero_division: Any = "warn") -> Any:
    return _overlap((1 - 1 / (1 + beta**2), 1 / (1 + beta**2)), c, average, zero_division)


def _roc_auc(classes: Classes, multi_class: str = "raise", average: str = "macro") -> Kernel | None:
    if classes.n == 2 or multi_class == "raise":
        return RocAuc(classes.binary("Use 'roc_auc_ovr' or 'roc_auc_ovo'."))
    if average not in ("macro", "weighted"):
        return None
    return ClassAverage(RocAuc, classes.present, average == "weighted", multi_class == "ovo")


def _average_precision(c: Classes) -> Kernel:
    return ClassAverage(AveragePrecision, c.present) if c.n > 2 else AveragePrecision(c.binary())


def _balanced_range(classes: Classes, options: Mapping[str, Any]) -> Range:
    return Range(-1 / max(len(classes.present) - 1, 1), 1.0) if options.get("adjusted") else SHARE


def _brier_range(classes: Classes, options: Mapping[str, Any]) -> Range:
    halved = options.get("scale_by_half", "auto")
    return SHARE if (classes.n == 2 if halved == "auto" else halved) else Range(0.0, 2.0)


def _benefit_range(classes: Classes, options: Mapping[str, Any]) -> Range:
    return Range(-options["threshold"] / (1 - options["threshold"]), 1.0)


def _error(loss: str, root: bool = False) -> Known:
    return _values(False, NON_NEGATIVE, lambda _: RegressionError(loss, root))


_labels, _proba = partial(Known, "classes", PREDICT), partial(Known, "classes", PROBA)
_clusters, _values = partial(Known, "clusters", PREDICT, True), partial(Known, "values", PREDICT)
_share, _slope = partial(_labels, True, SHARE), partial(_proba, None, Range())
_ranking = partial(Known, "classes", SCORES, True, SHARE, ranks=True)
# scikit-learn offers these two functions only as scorers.
_LR_PLUS, _LR_MINUS = (
    (read_scorer(skm.get_scorer(name)) or [name])[0]
    for name in ("positive_likelihood_ratio", "neg_negative_likelihood_ratio")
)

KNOWN: dict[Any, Known] = {
    skm.accuracy_score: _share(lambda c: Accuracy(c.present)),
    skm.zero_one_loss: _labels(False, SHARE, lambda c: Accuracy(c.present, wrong=True)),
    skm.hamming_loss: _labels(False, SHARE, lambda c: Accuracy(c.present, wrong=True)),
    skm.balanced_accuracy_score: _labels(
        True, _balanced_range, lambda c: BalancedAccuracy(c.present)
    ),
    skm.matthews_corrcoef: _labels(True, CORRELATION, lambda c: Agreement(c.present)),
    skm.cohen_kappa_score: _labels(True, CORRELATION, lambda c: Agreement(c.present, kappa=True)),
    skm.recall_score: _share(partial(_overlap, (1.0, 0.0))),
    skm.precision_score: _share(partial(_overlap, (0.0, 1.0))),
    skm.jaccard_score: _share(partial(_overlap, (1.0, 1.0))),
    skm.f1_score: _share(partial(_overlap, (0.5, 0.5))),
    skm.fbeta_score: _share(_f_beta),
    _LR_PLUS: _labels(True, NON_NEGATIVE, lambda c: LikelihoodRatio(c.present, c.binary())),
    _LR_MINUS: _labels(False, NON_NEGATIVE, lambda c: LikelihoodRatio(c.present, 1 - c.binary())),
    clinical.specificity: _share(lambda c: Overlap(c.present, 1, 0, None, 1 - c.binary())),
    clinical.npv: _share(lambda c: Overlap(c.present, 0, 1, None, 1 - c.binary())),
    skm.roc_auc_score: _ranking(_roc_auc),
    skm.average_precision_score: _ranking(_average_precision),
    clinical.sensitivity_at_specificity: _ranking(
        lambda c, specificity: SensitivityAtSpecificity(c.binary(), specificity)
    ),
    skm.top_k_accuracy_score: _ranking(lambda c, k=2: TopK(k) if c.n > 2 else None, ranks=False),
    skm.hinge_loss: Known("classes", ("decision_function",), False, NON_NEGATIVE),
    skm.log_loss: _proba(False, NON_NEGATIVE, lambda c: LogLoss()),
    skm.brier_score_loss: _proba(False, _brier_range, lambda c: Brier(c.n)),
    skm.d2_log_loss_score: _proba(True, AT_MOST_ONE, lambda c: ProbabilitySkill(LogLoss())),
    clinical.calibration_slope: _slope(lambda c: Recalibration(c.binary(), True)),
    clinical.calibration_intercept: _slope(lambda c: Recalibration(c.binary(), False)),
    clinical.net_benefit: _proba(
        True, _benefit_range, lambda c, threshold: NetBenefit(c.binary(), threshold)
    ),
    skm.adjusted_rand_score: _clusters(Range(-0.5, 1.0)),
    skm.adjusted_mutual_info_score: _clusters(AT_MOST_ONE),
    skm.mutual_info_score: _clusters(NON_NEGATIVE),
    skm.normalized_mutual_info_score: _clusters(SHARE),
    skm.rand_score: _clusters(SHARE),
    skm.fowlkes_mallows_score: _clusters(SHARE),
    skm.homogeneity_score: _clusters(SHARE),
    skm.completeness_score: _clusters(SHARE),
    skm.v_measure_score: _clusters(SHARE),
    skm.r2_score: _values(True, AT_MOST_ONE, lambda _: VarianceExplained()),
    skm.explained_variance_score: _values(True, AT_MOST_ONE, lambda _: VarianceExplained(True)),
    skm.d2_absolute_error_score: _values(True, AT_MOST_ONE),
    skm.d2_pinball_score: _values(True, AT_MOST_ONE),
    skm.d2_tweedie_score: _values(True, AT_MOST_ONE),
    skm.mean_squared_error: _error("squared"),
    skm.root_mean_squared_error: _error("squared", root=True),
    skm.mean_absolute_error: _error("absolute"),
    skm.mean_absolute_percentage_error: _error("percentage"),
    skm.mean_squared_log_error: _error("squared_log"),
    skm.root_mean_squared_log_error: _error("squared_log", root=True),
    skm.mean_poisson_deviance: _error("poisson"),
    skm.mean_gamma_deviance: _error("gamma"),
    skm.median_absolute_error: _values(False, NON_NEGATIVE, lambda _: MedianError()),
    skm.mean_tweedie_deviance: _values(False, NON_NEGATIVE),
    skm.mean_pinball_loss: _values(False, NON_NEGATIVE),
    skm.max_error: _values(False, NON_NEGATIVE),
}
if hasattr(skm, "d2_brier_score"):  # from scikit-learn 1.8
    KNOWN[skm.d2_brier_score] = _proba(True, AT_MOST_ONE, lambda c: ProbabilitySkill(Brier(c.n)))
