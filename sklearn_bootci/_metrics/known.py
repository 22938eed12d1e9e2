"""scikit-learn's metric functions and ours, by identity: input, range, direction and kernel."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from sklearn import metrics as skm

from .._data.responses import ResponseMethods
from .._inference.distribution import Range
from . import clinical
from . import kernel_choice as choose
from .adapter import read_scorer
from .kernel_choice import Target, of_rows, over_outputs
from .kernels import contingency, row_scores
from .kernels.base import Kernel
from .kernels.confusion import Agreement, BalancedAccuracy, LikelihoodRatio, Overlap
from .kernels.contingency import Clusters
from .kernels.curves import SensitivityAtSpecificity
from .kernels.means import DevianceExplained, RegressionError, VarianceExplained
from .kernels.probability import Brier, Hinge, LogLoss, ObservedToExpected, ProbabilitySkill, TopK
from .kernels.quantiles import ErrorQuantile, PinballExplained
from .kernels.recalibration import Recalibration
from .kernels.thresholds import NetBenefit

PREDICT, PROBA, SCORES = ("predict",), ("predict_proba",), ("decision_function", "predict_proba")
SHARE, CORRELATION = Range(0.0, 1.0), Range(-1.0, 1.0)
NON_NEGATIVE, AT_MOST_ONE = Range(low=0.0), Range(high=1.0)


class Known(NamedTuple):
    """``kernel`` takes the target and the function's options; with any other, it is not used."""

    target: Literal["classes", "clusters", "values", "relevances"]
    reads: ResponseMethods
    greater_is_better: bool | None
    bounds: Range | Callable[[Target, Mapping[str, Any]], Range]
    kernel: Callable[..., Kernel | None]
    ranks: bool = False  # whether only the order of the rows matters, within each class's scores
    tables: bool = False  # whether the kernel covers a multilabel or multioutput target
    ideal: float | None = None  # of a metric for which neither greater nor less is better

    def range(self, target: Target, options: Mapping[str, Any]) -> Range:
        if options.get("normalize") is False:  # a sum in place of a mean
            return NON_NEGATIVE
        return self.bounds(target, options) if callable(self.bounds) else self.bounds


def accuracy(y_true: Any, y_pred: Any) -> float:
    """Give what ``MultiOutputClassifier.score`` does: the share of rows with every output right."""
    return float(row_scores.all_right(np.asarray(y_true), np.asarray(y_pred)).mean())


def _balanced_range(t: Target, options: Mapping[str, Any]) -> Range:
    return Range(-1 / max(len(t.present) - 1, 1), 1.0) if options.get("adjusted") else SHARE


def _brier(t: Target, scale_by_half: Any = "auto") -> Brier:
    return Brier(1.0 if (t.n == 2 if scale_by_half == "auto" else scale_by_half) else 2.0)


def _brier_range(t: Target, options: Mapping[str, Any]) -> Range:
    return Range(0.0, _brier(t, options.get("scale_by_half", "auto")).most)


def benefit_range(threshold: float) -> Range:
    return Range(-threshold / (1 - threshold), 1.0)


def _matrix_range(t: Target, options: Mapping[str, Any]) -> Range:
    return SHARE if options.get("normalize") else NON_NEGATIVE


def _error(kernel: Kernel) -> Known:
    return _loss(partial(over_outputs, kernel), tables=True)


def _tweedie(power: float) -> Kernel:
    return RegressionError("Tweedie", parameter=power)


def _is_tweedie(power: float) -> bool:
    return not 0 < power < 1


def _pinball(t: Target, alpha: float = 0.5, multioutput: Any = "uniform_average") -> Kernel | None:
    kernel = RegressionError("pinball", parameter=alpha)
    return over_outputs(kernel, t, multioutput) if 0 <= alpha <= 1 else None


def _pinball_skill(
    t: Target, alpha: float = 0.5, multioutput: Any = "uniform_average"
) -> Kernel | None:
    return over_outputs(PinballExplained(alpha), t, multioutput) if 0 < alpha < 1 else None


def _clusters(bounds: Range, measure: Callable[..., Any]) -> Known:
    return _clustering(bounds, lambda t: Clusters(measure))


_labels, _proba = partial(Known, "classes", PREDICT), partial(Known, "classes", PROBA)
_share, _slope = partial(_labels, True, SHARE, tables=True), partial(_proba, None, Range())
_ranking = partial(Known, "classes", SCORES, True, SHARE, ranks=True)
_by_row = partial(Known, "classes", SCORES, tables=True)
_gain = partial(Known, "relevances", SCORES, True, tables=True)
_clustering = partial(Known, "clusters", PREDICT, True)
_loss = partial(Known, "values", PREDICT, False, NON_NEGATIVE)
_skill = partial(Known, "values", PREDICT, True, AT_MOST_ONE, tables=True)
# scikit-learn offers these two functions only as scorers.
_LR_PLUS, _LR_MINUS = (
    (read_scorer(skm.get_scorer(name)) or [name])[0]
    for name in ("positive_likelihood_ratio", "neg_negative_likelihood_ratio")
)

KNOWN: dict[Any, Known] = {
    skm.accuracy_score: _share(choose.accuracy),
    accuracy: _share(choose.accuracy),
    skm.zero_one_loss: _labels(False, SHARE, choose.zero_one_loss, tables=True),
    skm.hamming_loss: _labels(False, SHARE, choose.hamming_loss, tables=True),
    skm.balanced_accuracy_score: _labels(
        True, _balanced_range, lambda t, adjusted=False: BalancedAccuracy(t.present, adjusted)
    ),
    skm.matthews_corrcoef: _labels(True, CORRELATION, lambda t: Agreement(t.present)),
    skm.cohen_kappa_score: _labels(True, CORRELATION, choose.kappa),
    skm.recall_score: _share(partial(choose.overlap, choose.RECALL)),
    skm.precision_score: _share(partial(choose.overlap, choose.PRECISION)),
    skm.jaccard_score: _share(partial(choose.overlap, choose.JACCARD)),
    skm.f1_score: _share(partial(choose.overlap, choose.F1)),
    skm.fbeta_score: _share(choose.f_beta),
    skm.precision_recall_fscore_support: _share(choose.precision_recall_f),
    skm.confusion_matrix: _labels(None, _matrix_range, choose.confusion_matrix),
    skm.multilabel_confusion_matrix: _labels(
        None, NON_NEGATIVE, choose.one_versus_rest, tables=True
    ),
    skm.class_likelihood_ratios: _labels(None, NON_NEGATIVE, choose.likelihood_ratios),
    _LR_PLUS: _labels(True, NON_NEGATIVE, lambda t: LikelihoodRatio(t.present, t.binary())),
    _LR_MINUS: _labels(False, NON_NEGATIVE, lambda t: LikelihoodRatio(t.present, 1 - t.binary())),
    clinical.specificity: _share(lambda t: Overlap(t.present, 1, 0, "binary", (1 - t.binary(),))),
    clinical.npv: _share(lambda t: Overlap(t.present, 0, 1, "binary", (1 - t.binary(),))),
    skm.roc_auc_score: _ranking(choose.roc_auc, tables=True),
    skm.average_precision_score: _ranking(choose.average_precision, tables=True),
    clinical.sensitivity_at_specificity: _ranking(
        lambda t, specificity: SensitivityAtSpecificity(t.binary(), specificity)
    ),
    skm.top_k_accuracy_score: _ranking(
        lambda t, k=2: TopK(k) if t.n > 2 or k > 1 else None, ranks=False
    ),
    skm.hinge_loss: Known("classes", SCORES[:1], False, NON_NEGATIVE, lambda t: Hinge()),
    skm.log_loss: _proba(False, NON_NEGATIVE, lambda t: LogLoss(), tables=True),
    skm.brier_score_loss: _proba(False, _brier_range, _brier),
    skm.d2_log_loss_score: _proba(True, AT_MOST_ONE, lambda t: ProbabilitySkill(LogLoss())),
    clinical.calibration_slope: _slope(lambda t: Recalibration(t.binary(), True), ideal=1),
    clinical.calibration_intercept: _slope(lambda t: Recalibration(t.binary(), False), ideal=0),
    clinical.observed_to_expected: _proba(
        None, NON_NEGATIVE, lambda t: ObservedToExpected(t.binary()), ideal=1
    ),
    clinical.net_benefit: _proba(
        True,
        lambda t, options: benefit_range(options["threshold"]),
        lambda t, threshold: NetBenefit(t.binary(), (threshold,)),
    ),
    skm.coverage_error: _by_row(False, NON_NEGATIVE, partial(of_rows, row_scores.coverage)),
    skm.label_ranking_loss: _by_row(False, SHARE, partial(of_rows, row_scores.ranking_loss)),
    skm.label_ranking_average_precision_score: _by_row(
        True, SHARE, partial(of_rows, partial(row_scores.average_precision, 1.0))
    ),
    skm.dcg_score: _gain(Range(), choose.dcg),
    skm.ndcg_score: _gain(SHARE, choose.ndcg),
    skm.rand_score: _clusters(SHARE, contingency.rand),
    skm.adjusted_rand_score: _clusters(Range(-0.5, 1.0), contingency.adjusted_rand),
    skm.fowlkes_mallows_score: _clusters(SHARE, contingency.fowlkes_mallows),
    skm.mutual_info_score: _clusters(NON_NEGATIVE, contingency.mutual_information),
    skm.normalized_mutual_info_score: _clustering(SHARE, partial(choose.information, False)),
    skm.adjusted_mutual_info_score: _clustering(AT_MOST_ONE, partial(choose.information, True)),
    skm.homogeneity_score: _clusters(SHARE, partial(contingency.v_measure, 0.0)),
    skm.completeness_score: _clusters(SHARE, partial(contingency.v_measure, np.inf)),
    skm.v_measure_score: _clustering(
        SHARE, lambda t, beta=1.0: Clusters(partial(contingency.v_measure, beta))
    ),
    skm.r2_score: _skill(partial(over_outputs, VarianceExplained())),
    skm.explained_variance_score: _skill(partial(over_outputs, VarianceExplained(True))),
    skm.d2_absolute_error_score: _skill(_pinball_skill),
    skm.d2_pinball_score: _skill(_pinball_skill),
    skm.d2_tweedie_score: _skill(
        lambda t, power=0: DevianceExplained(power) if _is_tweedie(power) else None, tables=False
    ),
    skm.mean_squared_error: _error(RegressionError("squared")),
    skm.root_mean_squared_error: _error(RegressionError("squared", root=True)),
    skm.mean_absolute_error: _error(RegressionError("absolute")),
    skm.mean_absolute_percentage_error: _error(RegressionError("percentage")),
    skm.mean_squared_log_error: _error(RegressionError("squared_log")),
    skm.root_mean_squared_log_error: _error(RegressionError("squared_log", root=True)),
    skm.median_absolute_error: _error(ErrorQuantile()),
    skm.mean_pinball_loss: _loss(_pinball, tables=True),
    skm.max_error: _loss(lambda t: ErrorQuantile(share=1.0)),
    skm.mean_poisson_deviance: _loss(lambda t: _tweedie(1)),
    skm.mean_gamma_deviance: _loss(lambda t: _tweedie(2)),
    skm.mean_tweedie_deviance: _loss(
        lambda t, power=0: _tweedie(power) if _is_tweedie(power) else None
    ),
}
if hasattr(skm, "d2_brier_score"):  # from scikit-learn 1.8
    KNOWN[skm.d2_brier_score] = _proba(True, AT_MOST_ONE, lambda t: ProbabilitySkill(_brier(t)))
