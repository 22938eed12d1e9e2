"""Differences are as sharp as the classical tests, and allow for disagreement that is rare."""

import json

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit
from sklearn.naive_bayes import GaussianNB

from sklearn_bootci import (
    BootstrapWarning,
    Comparison,
    RequirementError,
    bootstrap_predictions,
    compare_estimators,
    compare_predictions,
    scorers,
)


def difference(y, a, b, scoring, **options):
    given = {"y_pred" if scoring in ("accuracy", "f1") else "y_score": {"a": a, "b": b}}
    both = compare_predictions(y, **given, scoring=scoring, random_state=0, **options)
    return both.difference("a", "b")


@pytest.mark.parametrize("size", [1, 50])
@pytest.mark.parametrize("scoring", ["neg_brier_score", "neg_log_loss", "accuracy"])
def test_a_mean_difference_gets_the_paired_t_interval(rng, scoring, size):
    x, marker = rng.normal(size=(2, 2000))
    level = 0 if scoring == "accuracy" else -3.4
    a, b = expit(x + marker / 2 + level), expit(x + level)
    y = rng.random(2000) < a
    if scoring == "accuracy":
        a, b = a > 0.5, b > 0.5
    by_row = {
        "neg_brier_score": lambda p: -((y - p) ** 2),
        "neg_log_loss": lambda p: np.log(np.where(y, p, 1 - p)),
        "accuracy": lambda labels: 1.0 * (y == labels),
    }[scoring]
    by_t = stats.ttest_1samp((by_row(a) - by_row(b)).reshape(-1, size).mean(axis=1), 0)
    groups = None if size == 1 else np.arange(2000) // size
    ours = difference(y, a, b, scoring, groups=groups, n_resamples=3000)
    assert np.ptp(ours.ci) == pytest.approx(np.ptp(by_t.confidence_interval()), rel=0.05)
    assert np.ptp(ours.ci) == pytest.approx(
        2 * stats.t.ppf(0.975, by_t.df) * ours.standard_error, rel=0.01
    )


@pytest.mark.parametrize("noise", [0.02, 0.3])
def test_close_aucs_get_delongs_standard_error(rng, noise):
    y = np.arange(2000) < 100
    a = 1.5 * y + rng.normal(size=2000)
    b = a + rng.normal(0, noise, 2000)
    gaps = 1.0 * (a[y, None] > a[~y]) - (b[y, None] > b[~y])
    delong = np.hypot(stats.sem(gaps.mean(axis=0)), stats.sem(gaps.mean(axis=1)))
    assert difference(y, a, b, "roc_auc").standard_error == pytest.approx(delong, rel=0.15)


@pytest.mark.parametrize("scoring", ["accuracy", "f1", "neg_brier_score", scorers.net_benefit(0.5)])
@pytest.mark.parametrize("n_broken", [0, 1, 2])
def test_a_few_broken_documents_leave_room_for_more(rng, scoring, n_broken):
    y, document = rng.integers(2, size=3000), np.arange(3000) // 100
    broken = np.where(document < n_broken, 1 - y, y)
    own = difference(y, broken, y, scoring, groups=document)
    least = stats.binomtest(n_broken, 30).proportion_ci().high
    assert own.ci.low < -0.8 * least
    with pytest.raises(RequirementError):
        own.require(at_least=-0.05)


def test_scores_that_differ_while_decisions_hardly_do(rng):
    y = np.arange(100) % 2
    a = 0.2 + 0.6 * y + rng.uniform(-0.1, 0.1, 100)
    b = np.r_[0.9, a[1:] + 0.01]
    assert difference(y, a, b, scorers.net_benefit(0.5)).standard_error >= 2 / 100


def test_two_perfect_rankings_are_not_known_to_be_equal(rng):
    y = np.arange(60) % 2
    a, b = 10 * y + rng.normal(size=(2, 60))
    assert difference(y, a, b, "roc_auc").ci == pytest.approx((-0.067, 0.067), abs=0.002)


def test_a_small_flawless_subgroup_is_not_shown_to_be_better():
    y, small = np.arange(1012) % 2, np.arange(1012) < 12
    labels = np.where(np.arange(1012) >= 912, 1 - y, y)
    result = bootstrap_predictions(y, y_pred=labels, scoring="accuracy", random_state=0)
    assert result.subgroups(small).difference(True, False).p_value > 0.3  # Fisher's gives 0.6


def test_subgroups_brier_scores_get_welchs_standard_error(rng):
    risk, half = rng.uniform(0.3, 0.7, 120), np.arange(120) < 60
    y = rng.random(120) < risk
    result = bootstrap_predictions(y, y_score=risk, scoring="neg_brier_score", random_state=0)
    welch = np.hypot(*stats.sem(((y - risk) ** 2).reshape(2, 60), axis=1))
    assert welch < result.subgroups(half).difference(True, False).standard_error < 1.6 * welch


def test_a_loaded_difference_keeps_its_one_sided_allowance_in_both_orders(rng):
    y = rng.normal(size=500)
    models = {"a": y + rng.normal(0, 2, 500), "b": y + rng.normal(0, 0.1, 500)}
    both = compare_predictions(y, y_pred=models, scoring="r2", out_of_fold=True, random_state=0)
    loaded = Comparison.from_dict(json.loads(json.dumps(both.to_dict())))
    for pair in "ab", "ba":
        assert loaded.difference(*pair).ci == pytest.approx(both.difference(*pair).ci)
    assert np.mean(both.difference("a", "b").ci) > both.difference("a", "b").estimate


class Flaky(GaussianNB):
    def fit(self, X, y):
        if len(np.unique(X, axis=0)) < len(X) and np.count_nonzero(y) % 8 == 0:
            raise ValueError("unlucky")
        return super().fit(X, y)


def test_held_out_draws_stay_paired_when_one_models_fits_fail(binary):
    models = {"flaky": Flaky(), "steady": GaussianNB()}
    with pytest.warns(BootstrapWarning, match="fits failed"):
        both = compare_estimators(
            models, *binary, scoring="neg_log_loss", test_size=0.5, random_state=0
        )
    own = both.difference("flaky", "steady")
    assert np.nanmax(np.abs(own.scores)) == np.nanmax(np.abs(own._first.redrawn)) == 0


def test_the_report_says_how_differences_were_made(tmp_path):
    y = np.arange(40) % 2
    both = compare_predictions(y, y_pred={"a": y, "b": y}, scoring="accuracy", random_state=0)
    assert both.difference("a", "b").standard_error == pytest.approx(2 / 40)
    both.to_html(tmp_path / "both.html")
    both.difference("a", "b").to_html(tmp_path / "one.html")
    pages = [(tmp_path / name).read_text("utf-8") for name in ("both.html", "one.html")]
    assert all("the standard error is raised" in page for page in pages)
    assert "Wilson" not in pages[1]
