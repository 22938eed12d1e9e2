"""Metrics and statistics that return a vector, a Series or a dict."""

import json
import os
import time
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from joblib import parallel_config
from scipy import stats
from sklearn import metrics as skm
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeClassifier

import sklearn_bootci as bci
from sklearn_bootci import BootstrapResult, BootstrapWarning, Metric

from .spies import quick

predictions = partial(bci.bootstrap_predictions, n_resamples=200, random_state=0)
statistic = partial(bci.bootstrap_statistic, n_resamples=100, random_state=0)
RECALLS = partial(skm.recall_score, average=None)


def own_recalls(y, labels):
    return np.array([np.mean(labels[y == label] == label) for label in np.unique(y)])


def as_series(y, labels):
    return pd.Series(y == labels).groupby(y).mean()


@pytest.fixture
def with_a_rare_first_class():
    """Its recall is 1, that of "b" about a half, and that of "c" is 0."""
    y = np.repeat(["a", "b", "c"], [2, 60, 38])
    return y, np.where(y == "a", "a", np.where((y == "b") & (np.arange(100) % 2), "c", "b"))


@pytest.mark.parametrize(
    "function",
    [RECALLS, own_recalls, as_series, lambda y, p: RECALLS(y, p, zero_division=0).tolist()],
)
def test_a_class_that_a_draw_lacks_is_nan_and_shifts_no_other(with_a_rare_first_class, function):
    y, labels = with_a_rare_first_class
    with pytest.warns(BootstrapWarning, match=r"Some draws lack recall\[a\]"):
        result = predictions(y, y_pred=labels, scoring={"recall": function})
    assert result.estimate == {"recall[a]": 1, "recall[b]": 0.5, "recall[c]": 0}
    a, b, c = result.scores.values()
    assert np.isnan(a).mean() == pytest.approx(0.98**100, abs=0.07)
    assert np.nanmin(a) == 1 > b.max() > b.min() > c.max() == 0


def test_a_vector_as_long_as_the_classes_are_many_is_not_taken_for_them():
    def three_averages(y, labels):
        return [skm.f1_score(y, labels, average=own) for own in ("micro", "macro", "weighted")]

    X, y = load_iris(return_X_y=True)
    scoring = Metric(three_averages, name="f1")
    evaluator = quick(DecisionTreeClassifier(), scoring=scoring, cv=2, n_resamples=2).fit(X, y + 5)
    assert list(evaluator.ci_) == ["f1[0]", "f1[1]", "f1[2]"]


def test_an_unknown_vector_of_another_length_is_all_nan():
    values = np.repeat([0.0, 1, 2], [1, 30, 30])
    with pytest.warns(BootstrapWarning, match="Some draws lack"):
        result = statistic(values, lambda x: np.unique(x, return_counts=True)[1])
    assert result.scores["statistic[0]"][np.isfinite(result.scores["statistic[0]"])].max() < 9
    assert len(set(result.n_valid.values())) == 1


def test_a_confusion_matrix_out_of_bag_counts_all_rows():
    X, y = load_iris(return_X_y=True)
    own = Metric(lambda y, p: skm.confusion_matrix(y, p), name="own")
    result = quick(scoring=[skm.confusion_matrix, own], cv=5, n_resamples=10).fit(X, y + 1).result_
    for name in "confusion_matrix", "own":
        assert sum(result.estimate[f"{name}[2, {k}]"] for k in (1, 2, 3)) == pytest.approx(50)
        assert result.scores[f"{name}[1, 1]"].mean() == pytest.approx(50, abs=8)
        assert result.ci[f"{name}[1, 3]"] == pytest.approx((0, 3.7), abs=0.2)


def test_entries_take_the_users_labels_when_pos_label_recodes_them():
    y, labels = ["case"] * 20 + ["control"] * 30, ["case"] * 15 + ["control"] * 35
    found = predictions(y, y_pred=labels, scoring=RECALLS, pos_label="case").estimate
    assert found == {"recall[case]": 0.75, "recall[control]": 1}


def test_dicts_keep_their_keys_unless_two_share_them(rng):
    y, values = rng.normal(size=(2, 50))

    def spread(power, y, values):
        return {"mean": np.mean(np.abs(y - values) ** power), "range": np.quantile(y, [0.2, 0.8])}

    one, two = partial(spread, 1), partial(spread, 2)
    assert predictions(y, y_pred=values, scoring=one).metrics == ["mean", "range[0]", "range[1]"]
    both = predictions(y, y_pred=values, scoring={"one": one, "two": two})
    assert both.metrics[::3] == ["one[mean]", "two[mean]"]


def test_an_entry_in_few_draws_has_no_bound_and_costs_the_others_nothing(rng):
    values = rng.normal(size=60)

    def means(x):
        has_both = {values[0], values[1]} <= set(x)
        return {"all": x.mean()} | ({"fragile": x.std()} if has_both else {})

    with pytest.warns(BootstrapWarning, match="Too few draws have fragile"):
        result = statistic(values, means, n_resamples=300)
    assert result.ci["fragile"] == (-np.inf, np.inf)
    assert result.ci["all"] == statistic(values, np.mean, n_resamples=300).ci


def test_models_are_compared_entry_by_entry_and_survive_json(rng):
    y = rng.integers(3, size=150)
    models = {"good": y, "deaf": np.where(y == 2, 0, y)}
    comparison = bci.compare_predictions(y, y_pred=models, scoring=RECALLS, random_state=0)
    difference = comparison.difference("good", "deaf")
    assert difference.estimate == {"recall[0]": 0, "recall[1]": 0, "recall[2]": 1}
    assert (
        BootstrapResult.from_dict(json.loads(json.dumps(difference.to_dict()))).ci == difference.ci
    )
    by_half = comparison.results["deaf"].subgroups(np.arange(150) % 2)
    assert by_half.results[1].estimate["recall[2]"] == 0


def test_a_value_per_row_or_too_many_entries_are_refused(rng):
    y, values = rng.normal(size=(2, 50))
    with pytest.raises(ValueError, match="one for each row"):
        predictions(y, y_pred=values, scoring=lambda y, values: y - values)
    with pytest.raises(ValueError, match="limit is 10,000"):
        predictions(np.arange(500) % 200, y_pred=np.arange(500) % 200, scoring=skm.confusion_matrix)
    with pytest.raises(ValueError, match="a name of its own"):
        statistic(y, lambda x: pd.Series(x[:2], ["a", "a"]))


def test_coefficients_match_the_textbook_interval(rng):
    X = pd.DataFrame(rng.normal(size=(300, 1)), columns=["dose"])
    y = 2 * X.dose + rng.normal(size=300)

    def coef(X, y):
        return pd.Series(np.polyfit(X.dose, y, 1)[:1], X.columns)

    line = stats.linregress(X.dose, y)
    expected = line.slope + 1.97 * line.stderr * np.array([-1, 1])
    assert statistic((X, y), coef, n_resamples=1000).ci == {
        "coef[dose]": pytest.approx(expected, abs=0.02)
    }


def test_a_costly_statistic_runs_on_joblibs_workers_and_gives_the_same(rng):
    X, y, parent = rng.normal(size=(30, 2)), rng.normal(size=30), os.getpid()

    def fitted(X, y):
        time.sleep(0.001)
        return {
            "coef": LinearRegression().fit(X, y).coef_,
            "away": X.mean() + (os.getpid() != parent) * 99,
        }

    alone, shared = (statistic((X, y), fitted, n_resamples=40, n_jobs=n) for n in (None, 2))
    assert shared.scores["away"].min() > 90 > alone.scores["away"].max()
    assert shared.ci["coef[1]"] == pytest.approx(alone.ci["coef[1]"])
    with parallel_config("threading"):
        assert statistic((X, y), fitted, n_resamples=40, n_jobs=2).ci == alone.ci


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_a_draw_that_a_statistic_cannot_fit_is_nan_and_quoted(n_jobs):
    def needs_both(y):
        time.sleep(0.001)
        if not y.any():
            raise ValueError("only one class")
        return y.mean()

    with pytest.warns(BootstrapWarning, match="it raised ValueError: only one class"):
        assert 70 < statistic(np.arange(30) < 2, needs_both, n_jobs=n_jobs).n_valid < 100


def cost(y, labels, sample_weight=None):
    return np.average(np.abs(y - labels) ** 1.5, weights=sample_weight)


@pytest.mark.parametrize(
    "options", [{}, {"groups": np.arange(900) % 30}, {"sample_weight": np.arange(900)}]
)
def test_a_weighted_function_of_labels_is_called_on_distinct_pairs(rng, options):
    (y, labels), sizes = rng.integers(3, size=(2, 900)), []

    def spied(y, labels, sample_weight=None):
        sizes.append(len(y))
        return cost(y, labels, sample_weight)

    result = predictions(y, y_pred=labels, scoring=spied, n_resamples=1000, **options)
    assert sum(size <= 9 for size in sizes) >= 1000 > 10 * sum(size > 9 for size in sizes)
    assert result.estimate == pytest.approx(cost(y, labels, options.get("sample_weight")))
    assert result.scores.std() == pytest.approx(0.037, abs=0.008)


@given(seed=st.integers(0, 1000), power=st.sampled_from([0, 0.5, 2]))
def test_a_function_whose_weights_are_not_counts_gets_its_rows(seed, power):
    y, labels = np.random.default_rng(seed).integers(3, size=(2, 250))

    def distorted(y, labels, sample_weight=None):
        return cost(y, labels, None if sample_weight is None else sample_weight**power)

    found, expected = (
        predictions(y, y_pred=labels, scoring=function, n_resamples=5).scores
        for function in (distorted, lambda y, labels: cost(y, labels))
    )
    np.testing.assert_array_equal(found, expected)


def test_a_function_that_also_counts_its_rows_gets_them():
    y, labels = (
        np.repeat([0, 0, 1, 1], [155, 10, 60, 75]),
        np.repeat([0, 1, 0, 1], [155, 10, 60, 75]),
    )

    def recall_of_commonest(y, labels, sample_weight=None):
        is_commonest = y == np.bincount(y).argmax()
        return np.average(
            y == labels, weights=is_commonest * (1 if sample_weight is None else sample_weight)
        )

    assert predictions(y, y_pred=labels, scoring=recall_of_commonest).scores.min() < 0.7


@pytest.mark.filterwarnings("ignore:.*Some draws lack")
@pytest.mark.parametrize(
    "means",
    [
        lambda own: own.groupby("k", as_index=False).mean()["v"],
        lambda own: pd.Series(own.groupby("k").v.mean().to_dict()),
        lambda own: (
            own.astype({"k": "category", "v": "Float64"}).groupby("k", observed=False).v.mean()
        ),
        lambda own: own.assign(k=own.k.replace(0, np.nan)).groupby("k", dropna=False).v.mean(),
    ],
    ids=["numbered", "from a dict", "nullable", "NaN key"],
)
def test_a_group_that_a_draw_lacks_shifts_no_other(rng, means):
    k = np.repeat([0, 1, 2], [2, 40, 48])
    result = statistic(pd.DataFrame({"k": k, "v": 10 * k + rng.normal(size=90)}), means)
    assert len(result.metrics) == 3
    assert all(np.nanstd(draws) < 1 for draws in result.scores.values())
    assert min(result.n_valid.values()) > 70


def test_a_polars_frame_needs_one_row(rng):
    frame = pl.DataFrame({"k": np.arange(30) % 3, "v": rng.normal(size=30)})
    assert statistic(frame, pl.DataFrame.mean).metrics == ["mean[k]", "mean[v]"]
    with pytest.raises(ValueError, match="another order"):
        statistic(frame, lambda own: own.group_by("k").mean())
