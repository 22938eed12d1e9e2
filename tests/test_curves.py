"""Curves and thresholds, against counts, closed forms and scikit-learn."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit
from scipy.stats import binomtest, norm
from sklearn import metrics as skm
from sklearn.calibration import calibration_curve
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier

from sklearn_bootci import BootstrapResult, BootstrapWarning, bootstrap_predictions, scorers

from .spies import quick

KINDS = "roc", "precision_recall", "calibration", "decision"


def of_risks(y, risk, scoring="neg_brier_score", **options):
    return bootstrap_predictions(y, y_score=risk, scoring=scoring, random_state=0, **options)


@pytest.fixture
def risks(rng):
    risk = expit(rng.normal(-1.5, 1, 800)).round(2)
    return (rng.random(800) < risk).astype(int), risk


@pytest.mark.parametrize("kind", KINDS)
def test_bands_hold_their_curve(result, kind):
    band, whole = result.curve(kind), result.curve(kind, simultaneous=True)
    ordered = np.array([whole.low, band.low, band.estimate, band.high, whole.high])
    assert (np.diff(ordered, axis=0) >= -1e-12).all()
    assert (band.high - band.low).min() > 0.02


def test_the_roc_curve_has_the_area_of_the_estimate(result):
    area = result.curve("roc").estimate.mean()
    assert area == pytest.approx(result.estimate["roc_auc"], abs=0.02)


def test_calibration_finds_a_known_curve_where_the_risks_lie(rng):
    risk = expit(rng.normal(-3.8, 1, 200_000))
    band = of_risks(rng.random(len(risk)) < expit(0.6 * logit(risk) - 1), risk).curve("calibration")
    truth = expit(0.6 * logit(band.x) - 1)
    assert band.x[[0, -1]] == pytest.approx(np.quantile(risk, [0.005, 0.995]), rel=0.01)
    assert np.mean((band.low <= truth) & (truth <= band.high)) >= 0.85
    assert np.median((band.high - band.low) / truth) < 0.2


def test_a_calibration_point_is_a_weighted_least_squares_fit(rng):
    n, risk = 4000, rng.random(4000)
    y = rng.random(n) < risk**2
    band, bandwidth = of_risks(y, risk).curve("calibration"), 0.85 * y.sum() ** -0.25
    scores = norm.ppf((risk.argsort().argsort() + 0.5) / n)
    for x, height in zip(band.x[10:40:5], band.estimate[10:40:5], strict=True):
        window = norm.pdf(scores, scores[risk == x], bandwidth)
        assert height == pytest.approx(np.polyfit(risk - x, y, 1, w=window**0.5)[1], abs=0.006)


def test_a_few_distinct_risks_are_not_smoothed(rng):
    risk = rng.choice([0.05, 0.35, 0.95], 300, p=[0.6, 0.39, 0.01])
    y = (rng.random(300) < risk).astype(int)
    band = of_risks(y, risk).curve("calibration")
    np.testing.assert_allclose(
        (band.estimate, band.x), calibration_curve(y, risk, n_bins=10, strategy="uniform")
    )
    assert band.high[-1] - band.low[-1] > 0.4


def test_whole_weights_move_calibration_as_copies_do(risks):
    y, risk = risks
    band = of_risks(y, risk, sample_weight=1 + 2 * y).curve("calibration")
    plain = of_risks(y, risk).curve("calibration")
    assert band.estimate[20:30] == pytest.approx(
        expit(logit(plain.estimate[20:30]) + np.log(3)), abs=0.03
    )


def test_a_regression_has_a_calibration_curve(rng):
    x = rng.normal(size=5000)
    y = 100 + 2 * x + x**2 + rng.normal(size=5000)
    band = bootstrap_predictions(y, y_pred=100 + x, scoring="r2", random_state=0).curve(
        "calibration"
    )
    truth = 100 + 2 * (band.x - 100) + (band.x - 100) ** 2
    assert np.mean((band.low <= truth) & (truth <= band.high)) >= 0.85
    result = quick(Ridge()).fit(x[:300, None], np.c_[y, -y][:300]).result_
    assert result.curve("calibration", pos_label=1).x.mean() == pytest.approx(-101, abs=1)
    with pytest.raises(ValueError, match="calibration for a regression"):
        result.curve("roc")


@given(st.integers(0, 1000), st.booleans())
def test_the_decision_curve_counts_true_and_false_positives(seed, weighted):
    rng = np.random.default_rng(seed)
    risk, y = rng.random(60).round(2), np.arange(60) % 3 == 0
    weights = rng.random(60) if weighted else None
    band = of_risks(y, risk, sample_weight=weights, n_resamples=10).curve("decision")
    for t, own, of_all in zip(band.x, band.estimate, band.references["treat all"], strict=True):
        gains = np.where(y, 1, -t / (1 - t))
        assert own == pytest.approx(np.average(gains * (risk >= t), weights=weights))
        assert of_all == pytest.approx(np.average(gains, weights=weights))


def test_the_decision_curve_spans_the_risks_and_agrees_with_the_scorer(rng):
    risk = expit(rng.normal(-4, 0.6, 5000))
    result = of_risks(rng.random(5000) < risk, risk)
    display = result.plot_curve("decision")
    band, own = display.band, result.rescore(scorers.net_benefit(0.02))
    assert band.x[-1] < 0.1
    assert (band.low[9], band.high[9]) == pytest.approx(own.ci, abs=5e-4)
    assert {"treat all", "treat none"} < {
        t.get_text() for t in display.ax_.get_legend().get_texts()
    }


def test_thresholds_give_the_two_by_two_table_with_wilsons_intervals(risks):
    y, risk = risks
    found = of_risks(y, risk).at_thresholds(np.arange(0.1, 0.45, 0.1)[::-1])
    for t in 0.1, 0.3:
        tn, fp, fn, tp = skm.confusion_matrix(y, risk >= t).ravel()
        pairs = {"sensitivity": (tp, fn), "specificity": (tn, fp), "ppv": (tp, fp), "npv": (tn, fn)}
        for name, (right, wrong) in pairs.items():
            own, count = found[f"{name}[{t}]"], binomtest(right, right + wrong)
            assert own.estimate == pytest.approx(count.statistic)
            assert own.ci == pytest.approx(count.proportion_ci(method="wilson"), abs=0.008)
        assert found.estimate[f"net_benefit[{t}]"] == pytest.approx((tp - fp * t / (1 - t)) / 800)
        assert found.to_frame().loc[f"ppv[{t}]", "flagged"] == tp + fp
    assert str(BootstrapResult.from_dict(found.to_dict())) == str(found)
    halves = pickle.loads(pickle.dumps(found)).subgroups(np.arange(800) < 400).results[True]
    assert halves.estimate["sensitivity[0.2]"] == skm.recall_score(y[:400], risk[:400] >= 0.2)


def test_a_threshold_of_a_half_gives_the_runs_own_recall(result):
    own, recall = result.at_thresholds(0.5)["sensitivity[0.5]"], result.rescore("recall")
    assert (own.estimate, *own.ci) == pytest.approx((recall.estimate, *recall.ci), abs=0.015)


@pytest.mark.parametrize("scale", [1, 40])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_thresholds_follow_the_named_class_on_the_scores_own_scale(risks, scale, dtype):
    y, risk = risks
    marker = (scale * risk).astype(dtype)
    result = of_risks(np.where(y, "case", "control"), marker, "roc_auc", pos_label="case")
    found = result.at_thresholds([t := scale * 0.35])
    assert found.estimate[f"sensitivity[{t:g}]"] == skm.recall_score(y, marker >= dtype(t))
    assert len(found.metrics) == (5 if scale == 1 else 4)


@pytest.mark.parametrize("thresholds", [[], [20], [0.1, np.nan], "high", [[0.1]], [0]])
def test_bad_thresholds_are_refused(risks, thresholds):
    with pytest.raises(ValueError, match="thresholds must"):
        of_risks(*risks).at_thresholds(thresholds)


def test_observed_to_expected_is_a_ratio_of_sums_with_a_log_interval(risks):
    y, risk = risks
    own = of_risks(y, risk / 2, scorers.observed_to_expected())
    assert own.estimate == pytest.approx(2 * y.sum() / risk.sum())
    error = np.std(y / y.mean() - risk / risk.mean()) / np.sqrt(800)  # the delta method
    assert own.ci == pytest.approx(own.estimate * np.exp([-1.96 * error, 1.96 * error]), rel=0.02)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("multilabel", [False, True])
def test_one_class_against_the_rest_is_the_binary_curve(rng, kind, multilabel):
    proba = rng.dirichlet(np.ones(3), 300)
    y = (proba.cumsum(axis=1) < rng.random((300, 1))).sum(axis=1)
    names = np.array(["a", "b", "c"])
    target = pd.DataFrame(np.eye(3, dtype=int)[y], columns=names) if multilabel else names[y]
    result = of_risks(target, proba, "neg_log_loss")
    band, binary = result.curve(kind, pos_label="c"), of_risks(y == 2, proba[:, 2]).curve(kind)
    np.testing.assert_allclose(band[1:5], binary[1:5], atol=1e-12)
    assert list(result.plot_curve(kind).bands) == ["a", "b", "c"]
    with pytest.raises(ValueError, match="Pass pos_label"):
        result.curve(kind)


def test_a_curve_without_scores_names_the_metric_to_add(binary):
    with pytest.raises(ValueError, match="Add 'roc_auc' "):
        quick().fit(*binary).result_.plot_curve("roc")
    with pytest.raises(ValueError, match="Add 'roc_auc_ovr'"):
        quick().fit(*load_iris(return_X_y=True)).result_.plot_curve("roc")


def test_with_text_labels_the_event_is_the_named_or_else_the_rarer_class(rng):
    is_case = np.arange(300) % 10 == 0
    X, y = rng.normal(size=(300, 2)) + is_case[:, None], np.where(is_case, "case", "control")
    expected = quick(scoring="roc_auc").fit(X, is_case).result_.curve("precision_recall")
    result = quick(scoring="roc_auc").fit(X, y).result_
    with pytest.warns(BootstrapWarning, match="take 'case', the rarer"):
        display, groups = result.plot_curve("precision_recall"), result.subgroups([0] * 300)
    assert display.band.estimate.mean() == pytest.approx(expected.estimate.mean(), abs=0.03)
    assert display.ax_.get_title("left").endswith("for 'case'")
    assert groups.to_frame()["events"].item() == 30
    assert result.curve("roc", pos_label="control").pos_label == "control"
    named = quick(scoring=scorers.npv(pos_label="control")).fit(X, y).result_
    assert named.subgroups([0] * 300).to_frame()["events"].item() == 270


def test_labels_1_and_2_get_one_message_everywhere(binary, tmp_path):
    X, y = binary[0], 1 + (np.arange(200) % 4 == 0)
    with pytest.warns(BootstrapWarning, match="takes 1 as the positive") as of_metrics:
        quick(scoring=["f1", "recall", "average_precision"]).fit(X, y)
    result = quick(scoring="roc_auc").fit(X, y).result_
    with pytest.warns(BootstrapWarning) as of_report:
        result.to_html(tmp_path / "a.html", subgroups={"a": X[:, 0] > 0, "b": X[:, 1] > 0})
    assert [str(own.message) for own in (*of_metrics, *of_report)] == [
        str(of_report[0].message)
    ] * 2
    assert "150, where the outcome is 1" in (tmp_path / "a.html").read_text("utf-8")


def test_thresholds_are_never_read_as_log_odds(binary):
    result = quick(LogisticRegression(), scoring="roc_auc", cv=2).fit(*binary).result_
    with pytest.raises(ValueError, match="such as 'neg_brier_score'"):
        result.at_thresholds([0.2])
    margins = quick(RidgeClassifier(), scoring="roc_auc", cv=2).fit(*binary).result_
    assert str(margins.at_thresholds([-0.2])).startswith("score threshold")


def test_the_other_class_reaches_a_tied_threshold():
    found = of_risks([0, 1] * 20, [0.1, 0.8, 0.9, 0.9] * 10).at_thresholds([0.1, 0.2], pos_label=0)
    assert list(found.to_frame().loc[["ppv[0.1]", "ppv[0.2]"], "flagged"]) == [40, 20]
    assert str(found).startswith("threshold for 0")


def test_a_threshold_that_flags_nothing_has_no_ppv_and_little_benefit(risks):
    found = of_risks(*risks).at_thresholds([0.2, 0.5, 0.99])
    assert np.isnan(found.estimate["ppv[0.99]"])
    assert found.ci["net_benefit[0.99]"].high == pytest.approx(3.84 / 800, rel=0.05)
    assert [len(ax.get_yticks()) for ax in found.plot_forest().figure_.axes] == [12, 3]


def test_a_case_control_samples_decision_curve_spans_the_populations_risks(rng):
    risk = rng.beta(1, 200, 100_000)
    y = rng.random(len(risk)) < risk
    kept = y | (rng.random(len(risk)) < 0.005)
    result = of_risks(y[kept], risk[kept], sample_weight=np.where(y, 1, 200)[kept])
    assert result.curve("decision").x[-1] < 0.1


def test_metrics_that_name_both_classes_leave_1_as_the_event(binary):
    specificity = skm.make_scorer(skm.recall_score, pos_label=0)
    result = quick(scoring={"a": specificity, "b": "recall", "c": "roc_auc"}).fit(*binary).result_
    assert result.curve("roc").pos_label == 1


def test_a_calibration_plot_owns_up_to_gaps_and_to_rows_beyond_it(rng):
    risk = np.r_[np.zeros(2000), rng.uniform(0.3, 0.5, 2000), [0.99] * 7]
    ax = of_risks(rng.random(len(risk)) < risk, risk).plot_curve("calibration").ax_
    assert "7 more lie further out" in [text.get_text() for text in ax.texts]
    assert np.isnan(ax.lines[1].get_xdata()[1])


def test_a_simultaneous_band_leaves_room_near_a_sensitivity_of_1(rng):
    y, score = np.arange(1000) < 50, rng.normal(size=1000)
    score[:50] = np.r_[[-9] * 4, rng.normal(2.5, 1, 46)]  # four events are always missed
    band = of_risks(y, score, "roc_auc").curve("roc", simultaneous=True)
    assert band.high[-1] > binomtest(46, 50).proportion_ci(0.995, "wilson").high
