"""One contract for every scheme, and the invariants of draws."""

import pickle
import warnings
from dataclasses import FrozenInstanceError, replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.signal import lfilter
from sklearn import config_context
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from sklearn_bootci import (
    BlockBootstrap,
    Bootstrap,
    GroupBootstrap,
    StratifiedBootstrap,
    bootstrap_predictions,
    bootstrap_statistic,
)

from .spies import Spy, quick, with_ids

GROUPS = np.arange(200) // 4
CASES = [
    (Bootstrap(), None),
    (Bootstrap(draw_size=0.9), None),
    (Bootstrap(), GROUPS),
    (StratifiedBootstrap(), None),
    (StratifiedBootstrap(), GROUPS),
    (GroupBootstrap(), GROUPS),
    (BlockBootstrap(), None),
]
every_scheme = pytest.mark.parametrize(("scheme", "groups"), CASES)


@every_scheme
def test_is_an_immutable_value(scheme, groups):
    assert pickle.loads(pickle.dumps(scheme)) == scheme
    with pytest.raises(FrozenInstanceError):
        scheme.n_splits = 3


@every_scheme
@pytest.mark.parametrize("routing", [False, True])
def test_works_as_cv_with_the_evaluators_draws(binary, scheme, groups, routing):
    cv, given = (
        replace(scheme, n_splits=30, random_state=0),
        {} if groups is None else {"groups": groups},
    )
    with config_context(enable_metadata_routing=routing):
        scores = cross_validate(
            GaussianNB(), *binary, cv=cv, **{"params": given} if routing else given
        )
        search = GridSearchCV(GaussianNB(), {"var_smoothing": [1e-9]}, cv=cv).fit(*binary, **given)
        evaluator = quick(resampling=scheme).fit(*binary, **given)
    np.testing.assert_allclose(scores["test_score"], evaluator.scores_)
    assert search.best_score_ == pytest.approx(evaluator.scores_.mean())


@every_scheme
def test_serves_every_entry_point(binary, scheme, groups):
    X, y = binary
    model = GaussianNB().fit(X, y)
    options = {"resampling": scheme, "n_resamples": 300, "random_state": 0}
    frozen = quick(FrozenEstimator(model), **options).fit(X, y, groups=groups).result_
    labels = model.predict(X)
    assert (
        bootstrap_predictions(y, y_pred=labels, scoring="accuracy", groups=groups, **options).ci
        == frozen.ci
    )
    share = bootstrap_statistic((labels, y), lambda a, b: np.mean(a == b), groups=groups, **options)
    assert share.standard_error == pytest.approx(frozen.standard_error, rel=0.15)
    low, high = quick(resampling=scheme, test_size=0.4).fit(X, y, groups=groups).ci_
    assert low < frozen.estimate < high


@pytest.mark.filterwarnings("ignore::sklearn_bootci.BootstrapWarning")
@given(
    sizes=st.lists(st.integers(2, 6), min_size=15, max_size=30),
    seed=st.integers(0, 1000),
    scheme=st.sampled_from([None, GroupBootstrap(draw_size=0.7), StratifiedBootstrap()]),
    test_size=st.sampled_from([None, 0.4]),
)
def test_training_and_scored_rows_share_no_group(sizes, seed, scheme, test_size):
    groups = np.random.default_rng(seed).permutation(np.repeat(np.arange(len(sizes)), sizes))
    X, y = with_ids(len(groups))
    evaluator = quick(
        Spy.reset(), resampling=scheme, test_size=test_size, random_state=seed, n_resamples=10
    )
    evaluator.fit(X, y, groups=[f"g{group}" for group in groups])
    for train, test in Spy.splits(len(y)):
        assert not set(groups[train]) & set(groups[test])
        for rows in train, test:
            assert set(rows) == set(np.flatnonzero(np.isin(groups, groups[rows])))


@given(n=st.integers(20, 200), seed=st.integers(0, 1000), draw_size=st.sampled_from([None, 0.9, 7]))
def test_out_of_bag_rows_are_exactly_those_not_drawn(n, seed, draw_size):
    for train, test in Bootstrap(3, draw_size=draw_size, random_state=seed).split(range(n)):
        assert len(train) == {None: n, 0.9: -(-9 * n // 10), 7: 7}[draw_size]
        assert sorted([*set(train), *test]) == list(range(n))


@given(seed=st.integers(0, 1000), container=st.sampled_from(["pandas", "polars", "list", "coo"]))
def test_containers_agree(seed, container):
    rng = np.random.default_rng(seed)
    X, y, weights = rng.normal(size=(40, 2)), np.arange(40) % 2, rng.random(40)
    index = rng.integers(5, size=40)
    held = {
        "pandas": (
            pd.DataFrame(X, index),
            pd.Series(y, index[::-1]),
            pd.Series(weights, index + 1),
        ),
        "polars": (pl.DataFrame(X), pl.Series(y), pl.Series(weights)),
        "list": (X.tolist(), y.tolist(), weights.tolist()),
        "coo": (sparse.coo_matrix(X), y, weights),
    }[container]
    tree = DecisionTreeClassifier(max_depth=1)
    clean, other = (
        quick(tree, n_resamples=5).fit(a, b, sample_weight=w) for a, b, w in ((X, y, weights), held)
    )
    assert clean.ci_ == other.ci_


@pytest.mark.parametrize("test_size", [None, 0.25])
def test_time_keeps_a_gap_and_holds_out_the_end(test_size):
    scheme = BlockBootstrap(block_length=10, gap=3)
    quick(Spy.reset(), resampling=scheme, test_size=test_size).fit(*with_ids(400))
    for train, test in Spy.splits(400):
        assert np.abs(train[:, None] - test).min() > 3
        assert test_size is None or (train.max() < 297 and test.min() >= 300)


def test_blocks_recover_the_long_run_error_of_a_mean(rng):
    series = lfilter([1], [1, -0.7], rng.normal(size=20_000))
    result = bootstrap_statistic(
        series, np.mean, resampling=BlockBootstrap(), n_resamples=500, random_state=0
    )
    assert result.standard_error == pytest.approx(1 / (1 - 0.7) / 20_000**0.5, rel=0.15)
    lag_one = bootstrap_statistic(
        series,
        lambda x: np.corrcoef(x[1:], x[:-1])[0, 1],
        resampling=BlockBootstrap(),
        n_resamples=50,
    )
    assert lag_one.scores.mean() == pytest.approx(0.7, abs=0.02)


def test_few_groups_widen_the_interval_by_students_t(rng):
    groups = np.repeat(np.arange(6), 50)
    effects = np.array([-3, -2, -1, 1, 2, 3.0])
    result = bootstrap_statistic(
        effects[groups], np.mean, groups=groups, n_resamples=10_000, random_state=0
    )
    assert result.ci.high == pytest.approx(2.571 * effects.std(ddof=1) / 6**0.5, rel=0.08)


@pytest.mark.parametrize("model", [DummyClassifier(), GaussianNB(), LogisticRegression()])
def test_drifting_prevalence_does_not_bias_the_auc_of_noise(rng, model):
    estimates = []
    for _ in range(8):
        X, y = rng.normal(size=(400, 2)), rng.random(400) < np.linspace(0.1, 0.9, 400)
        evaluator = quick(model, scoring="roc_auc", resampling=BlockBootstrap(), n_resamples=4)
        with warnings.catch_warnings(action="ignore"):
            estimates.append(evaluator.fit(X, y).estimate_)
    assert np.mean(estimates) == pytest.approx(0.5, abs=0.05)
