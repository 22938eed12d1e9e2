"""Subgroups, and sites that are also the groups."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import binomtest
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from sklearn_bootci import Comparison, bootstrap_predictions

from .spies import Spy, quick, with_ids


def test_a_subgroup_of_everyone_is_the_whole(result):
    whole = result.subgroups(["all"] * 200).results["all"]
    for name in result.metrics:
        assert whole.estimate[name] == pytest.approx(result.estimate[name])
        assert whole.ci[name] == pytest.approx(result.ci[name])


@pytest.mark.parametrize("test_size", [None, 0.5])
def test_subgroups_get_their_own_rows_without_a_fit(test_size):
    X, y = with_ids(240)
    right = (np.arange(240) % 3 == 0) == y
    result = quick(Spy(), test_size=test_size).fit(X, y).result_
    Spy.reset()
    by_luck = result.subgroups(pd.Series(right, index=np.arange(240)[::-1]))
    assert by_luck.difference(True, False).estimate == 1
    assert not Spy.fits
    assert not Spy.calls


def test_subgroups_match_separate_runs_and_name_the_small(rng):
    y = np.arange(605) % 2
    risk, site = rng.normal(size=605) + y, np.repeat(["a", "b", "tiny"], [300, 300, 5])
    options = {"scoring": "roc_auc", "random_state": 0}
    sites = bootstrap_predictions(y, y_score=risk, **options).subgroups(site)
    assert sites.results["a"].estimate == pytest.approx(roc_auc_score(y[:300], risk[:300]))
    assert sites.results["a"].ci == pytest.approx(
        bootstrap_predictions(y[:300], y_score=risk[:300], **options).ci, abs=0.008
    )
    errors = [sites.results[name].standard_error for name in "ab"]
    assert sites.difference("a", "b").standard_error == pytest.approx(np.hypot(*errors), rel=0.1)
    assert list(sites.to_frame().loc[("tiny", "roc_auc"), ["rows", "events"]]) == [5, 2]
    assert "too small to judge" in str(sites)
    assert str(
        Comparison.from_dict(json.loads(json.dumps(sites.to_dict(), allow_nan=False)))
    ) == str(sites)


@pytest.mark.parametrize("dtype", ["category", "string", object])
def test_rows_without_a_label_are_a_subgroup(binary, dtype):
    sites = quick().fit(*binary).result_.subgroups(pd.Series(["a", None] * 100, dtype=dtype))
    assert sites.to_frame()["rows"].droplevel("metric").to_dict() == {"(missing)": 100, "a": 100}


@pytest.mark.parametrize("n_resamples", ["auto", 300])
def test_a_long_runs_subgroup_of_everyone_is_the_whole_too(binary, n_resamples):
    result = quick(DecisionTreeClassifier(), n_resamples=n_resamples).fit(*binary).result_
    whole = result.subgroups(["all"] * 200).results["all"]
    assert (whole.estimate, *whole.ci) == pytest.approx((result.estimate, *result.ci))
    np.testing.assert_allclose(whole.scores, result.scores)


@pytest.fixture
def hospitals(rng):
    site = np.repeat(list("ABCDEFGH"), [400, 300, 200, 200, 150, 150, 100, 6])
    X = rng.normal(size=(len(site), 2))
    return X, (rng.random(len(site)) < expit(1.5 * X[:, 0] - 1)).astype(int), site


@pytest.mark.parametrize("mode", ["out of bag", "held out", "frozen"])
def test_a_site_gets_the_interval_of_its_own_rows(hospitals, mode):
    X, y, site = hospitals
    model = FrozenEstimator(GaussianNB().fit(X, y)) if mode == "frozen" else None
    test = {"X_test": X[::-1] + 0.01, "y_test": y[::-1], "groups_test": np.char.lower(site[::-1])}
    result = quick(model).fit(X, y, groups=site, **test if mode == "held out" else {}).result_
    y, site = (y[::-1], site[::-1]) if mode == "held out" else (y, site)
    sites, is_right = result.subgroups(site), result.predictions()["predict"] == y
    for name in "ABCDEFG":
        count = binomtest(int(is_right[site == name].sum()), int((site == name).sum()))
        assert sites.results[name].estimate == pytest.approx(count.statistic)
        assert sites.results[name].ci == pytest.approx(
            count.proportion_ci(method="wilson"), abs=0.01
        )
    assert np.isnan(sites.results["H"].estimate)
    errors = [sites.results[name].standard_error for name in "CD"]
    assert sites.difference("C", "D").standard_error == pytest.approx(np.hypot(*errors), rel=0.1)
    assert all("describes that site" in str(shown) for shown in (sites, sites.results["A"]))


@pytest.mark.parametrize("method", ["auto", "percentile"])
def test_one_site_can_be_set_against_several(hospitals, method):
    X, y, site = hospitals
    result = quick(scoring="roc_auc", method=method).fit(X, y, groups=site).result_
    parts = result.subgroups(np.where(np.isin(site, ["A", "B"]), site, "rest"))
    loaded = Comparison.from_dict(json.loads(json.dumps(parts.to_dict())))
    errors = [parts.results[name].standard_error for name in ("A", "rest")]
    for own in parts, loaded:
        one, other = own.difference("A", "rest"), own.difference("rest", "A")
        assert 1 <= one.standard_error / np.hypot(*errors) < 2
        assert one.ci == pytest.approx((-other.ci.high, -other.ci.low))
    assert "Each of A, B lies within one group" in str(parts)


def test_subgroups_across_a_few_sites_still_draw_whole_sites(rng):
    site, half = np.arange(1600) // 200, np.arange(1600) % 2
    y = rng.integers(2, size=1600)
    guess = np.where(rng.random(1600) < np.linspace(0.55, 0.95, 8)[site], y, 1 - y)
    result = bootstrap_predictions(y, y_pred=guess, scoring="accuracy", groups=site, random_state=0)
    assert np.ptp(result.subgroups(half).results[0].ci) == pytest.approx(np.ptp(result.ci), rel=0.2)
    assert np.isnan(result.subgroups(site // 2).results[0].estimate)
    assert "too few groups to stand for others" in str(result.subgroups(site // 2))


def test_a_few_of_many_patients_are_too_few(rng):
    patient, y = np.arange(2000) // 20, rng.integers(2, size=2000)
    result = bootstrap_predictions(y, y_pred=y, scoring="accuracy", groups=patient)
    assert np.isnan(result.subgroups(patient < 8).results[True].estimate)


def test_a_few_large_sites_that_agree_bound_a_loss_closely(rng):
    risk = rng.uniform(0.01, 0.2, 8000)
    options = {"y_score": risk, "scoring": "neg_log_loss", "random_state": 0}
    y = rng.random(8000) < risk
    rows, sites = (
        bootstrap_predictions(y, groups=g, **options) for g in (None, np.arange(8000) % 8)
    )
    assert np.ptp(sites.ci) < 2 * np.ptp(rows.ci)


def test_ordered_categories_keep_their_order(result):
    sizes = pd.Categorical(
        ["small", "large", None, "medium"] * 50, ["small", "medium", "large"], True
    )
    assert list(result.subgroups(sizes).results) == ["small", "medium", "large", "(missing)"]


def test_a_scorers_warning_arrives_once(tmp_path):
    def noisy(y_true, y_pred):
        warnings.warn(f"only {len(y_true)} rows", stacklevel=1)
        return np.mean(y_true == y_pred)

    y, columns = np.arange(90) % 2, {"a": np.arange(90) % 3, "b": np.arange(90) // 30}
    with pytest.warns(UserWarning, match="only"):
        result = bootstrap_predictions(y, y_pred=np.sort(y), scoring=noisy, n_resamples=20)
    for call in (
        lambda: result.subgroups(columns["a"]),
        lambda: result.to_html(tmp_path / "a.html", subgroups=columns),
    ):
        with pytest.warns(UserWarning, match=r"rows \[raised \d+ times\]$") as caught:
            call()
        assert len(caught) == 1
