"""Interval formulas against SciPy and closed forms, and at the edges."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import accuracy_score, f1_score, hamming_loss, make_scorer, recall_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from sklearn_bootci import (
    BlockBootstrap,
    Bootstrap,
    BootstrapWarning,
    bootstrap_estimates,
    bootstrap_predictions,
    bootstrap_statistic,
)

from .spies import quick


def right_out_of(right, n, **options):
    y = np.arange(n) % 2
    labels = np.where(np.arange(n) < right, y, 1 - y)
    return bootstrap_predictions(
        y, y_pred=labels, **{"scoring": "accuracy", "random_state": 0} | options
    )


@pytest.mark.parametrize(("right", "n"), [(20, 20), (80, 100), (950, 1000), (0, 30)])
def test_accuracy_of_fixed_predictions_gets_wilsons_interval(right, n):
    expected = stats.binomtest(right, n).proportion_ci(method="wilson")
    assert right_out_of(right, n, n_resamples=5000).ci == pytest.approx(expected, abs=0.003)


@pytest.mark.parametrize("method", ["percentile", "basic", "bca"])
@pytest.mark.parametrize("n", [40, 400])
@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
def test_textbook_methods_match_scipy(rng, method, n, alternative):
    data = rng.lognormal(size=n)
    options = {"method": method, "alternative": alternative}
    expected = stats.bootstrap((data,), np.mean, n_resamples=20_000, random_state=1, **options)
    result = bootstrap_statistic(data, np.mean, n_resamples=10_000, random_state=0)
    assert result.interval(**options) == pytest.approx(
        tuple(map(float, expected.confidence_interval)), abs=0.17 * expected.standard_error
    )


def test_bca_of_a_metric_matches_scipy(rng):
    y, labels = rng.normal(size=(2, 80))
    squares = (y - labels) ** 2
    expected = stats.bootstrap((squares,), np.mean, n_resamples=20_000, random_state=1)
    result = bootstrap_predictions(
        y,
        y_pred=labels,
        scoring="neg_mean_squared_error",
        method="bca",
        n_resamples=20_000,
        random_state=0,
    )
    low, high = expected.confidence_interval
    assert result.ci == pytest.approx((-high, -low), abs=0.12 * expected.standard_error)


def test_the_default_for_a_normal_mean_is_students_interval(rng):
    half = rng.normal(size=8)
    data = np.r_[half, -half]
    expected = stats.ttest_1samp(data, 0).confidence_interval()
    result = bootstrap_statistic(data, np.mean, n_resamples=20_000, random_state=0)
    assert result.ci == pytest.approx(tuple(expected), rel=0.04)


def test_normal_and_corrected_t_follow_their_formulas(binary):
    result = quick().fit(*binary).result_
    expected = stats.norm.interval(0.95, result.estimate, result.scores.std(ddof=1))
    assert result.interval(method="normal") == pytest.approx(expected)
    folds = np.ravel(result.to_dict()["distributions"][0]["folds"])
    expected = stats.t.interval(0.95, 29, folds.mean(), folds.std(ddof=1) * (1 / 30 + 1 / 9) ** 0.5)
    assert result.interval(method="corrected_t") == pytest.approx(expected)


def test_one_sided_bounds_are_the_ends_of_a_wider_level():
    result = right_out_of(80, 100)
    assert result.interval(0.95, alternative="greater") == pytest.approx(
        (result.interval(0.9).low, 1)
    )
    assert result.interval(0.95, alternative="less") == pytest.approx(
        (0, result.interval(0.9).high)
    )


def test_bca_refuses_blocks():
    with pytest.raises(ValueError, match="independent rows"):
        bootstrap_statistic(np.arange(100), np.mean, method="bca", resampling=BlockBootstrap())


@pytest.mark.parametrize("method", ["auto", "percentile", "basic", "normal", "bca"])
def test_a_perfect_score_and_a_near_one_stay_honest_and_in_range(method):
    assert right_out_of(20, 20, method=method).ci == pytest.approx((0.839, 1), abs=0.001)
    low, high = right_out_of(59, 60, method=method).ci
    assert 0.88 < low < 59 / 60 < high <= 1


def hits(y, labels):
    return np.mean(y == labels)


@pytest.mark.parametrize("scoring", ["recall", make_scorer(recall_score), recall_score])
def test_recall_counts_its_eight_positives_only(scoring):
    y = np.arange(400) < 8
    result = bootstrap_predictions(y, y_pred=y, scoring=scoring, n_resamples=200, random_state=0)
    assert result.ci == pytest.approx(stats.binomtest(8, 8).proportion_ci(method="wilson"))


@pytest.mark.parametrize(
    "scoring",
    [
        "accuracy",
        "roc_auc",
        "f1",
        "average_precision",
        make_scorer(hits),
        lambda m, X, y: m.score(X, y),
    ],
)
def test_a_separable_problem_of_50_rows_gets_a_real_lower_bound(scoring):
    y = np.arange(50) % 2
    evaluator = quick(LogisticRegression(), scoring=scoring).fit(10.0 * y[:, None], y)
    assert evaluator.estimate_ == pytest.approx(1)
    assert 0.8 < evaluator.ci_.low < 0.95
    assert evaluator.ci_.high == 1


@pytest.mark.filterwarnings("ignore::sklearn_bootci.BootstrapWarning")
@pytest.mark.parametrize("frozen", [False, True])
def test_constant_predictions_get_intervals_that_hold_their_true_scores(frozen):
    X, y = np.zeros((100, 1)), (np.arange(100) < 30).astype(int)
    truths = {"accuracy": 0.7, "roc_auc": 0.5, "balanced_accuracy": 0.5, "f1": 0, "precision": 0}
    truths |= {"matthews_corrcoef": 0, "average_precision": 0.3}
    model = FrozenEstimator(DummyClassifier().fit(X, y)) if frozen else DummyClassifier()
    for name, (low, high) in quick(model, scoring=list(truths)).fit(X, y).ci_.items():
        assert low <= truths[name] <= high
        assert high - low > 0.01


def test_exact_fits_leave_room_for_an_unseen_error():
    X = np.arange(40.0)[:, None]
    scoring = ["r2", "neg_mean_squared_error"]
    bounds = quick(LinearRegression(), scoring=scoring).fit(X, 2 * X[:, 0]).ci_
    assert bounds["r2"] == pytest.approx((40 / (40 + 1.96**2), 1), abs=1e-4)
    assert bounds["neg_mean_squared_error"].low < -1
    y = np.arange(40) % 2
    assert quick(DecisionTreeClassifier(), scoring="neg_log_loss").fit(y[:, None], y).ci_.low < -0.1


def test_a_share_of_none_is_not_certain():
    assert bootstrap_statistic(pd.Series(np.zeros(20)), np.mean).ci == pytest.approx(
        (0, 0.161), abs=0.001
    )


def test_a_smaller_draw_leaves_the_interval_alone():
    half = right_out_of(300, 400, resampling=Bootstrap(draw_size=0.5))
    assert half.ci == pytest.approx(right_out_of(300, 400).ci, abs=0.004)


@pytest.mark.parametrize("frozen", [False, True])
def test_mc_error_matches_real_reruns(binary, frozen):
    model = DecisionTreeClassifier(max_depth=4, random_state=0)
    model = FrozenEstimator(model.fit(*binary)) if frozen else model
    results = [quick(model, random_state=seed).fit(*binary).result_ for seed in range(40)]
    seen = np.std([result.ci for result in results], axis=0, ddof=1).max()
    said = np.sqrt(np.mean([result.mc_error**2 for result in results]))
    assert said == pytest.approx(seen, rel=0.3)


def test_auto_stops_when_the_bounds_are_steady(binary):
    results = [
        quick(model, n_resamples="auto").fit(*binary).result_
        for model in (LogisticRegression(), DecisionTreeClassifier())
    ]
    for result in results:
        assert result.mc_error <= 0.025 * (result.ci.high - result.ci.low)
    stable, unstable = (result.to_dict()["n_fits"] for result in results)
    assert stable < unstable <= 2001


def test_classical_estimates_of_a_memoriser_on_noise(rng):
    X, y = rng.normal(size=(2000, 4)), np.arange(2000) % 2
    scoring = {
        "name": "accuracy",
        "object": make_scorer(accuracy_score),
        "f1": make_scorer(f1_score),
    }
    table = bootstrap_estimates(
        KNeighborsClassifier(1), X, y, scoring=scoring, n_resamples=20, random_state=0
    )
    expected = {
        "apparent": 1,
        "out-of-bag": 0.5,
        ".632": 0.684,
        ".632+": 0.5,
        "optimism-corrected": 0.816,
    }
    for row in table.values():
        assert row == pytest.approx(expected, abs=0.03)
    assert repr(table).split()[:5] == list(expected)


def test_a_negated_loss_of_zero_is_bounded_from_below():
    scorer = make_scorer(hamming_loss, greater_is_better=False)
    low, high = right_out_of(40, 40, scoring=scorer, n_resamples=20).ci
    assert low < -0.08
    assert high == 0


def test_a_constant_of_unknown_range_is_flagged_and_cannot_pass_a_gate():
    with pytest.warns(BootstrapWarning, match="not certainty"):
        result = right_out_of(40, 40, scoring=lambda y, p: 100 * np.mean(p >= 0), n_resamples=60)
    assert result.ci == (-np.inf, np.inf)
    with pytest.raises(AssertionError, match="never vary"):
        result.require(at_least=50)
