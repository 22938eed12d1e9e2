"""Comparing models, correcting a search, and gating a release."""

import pickle
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    RandomizedSearchCV,
    ShuffleSplit,
    TimeSeriesSplit,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from sklearn_bootci import (
    BootstrapWarning,
    RequirementError,
    SimplestTied,
    bootstrap_predictions,
    bootstrap_search,
    compare_estimators,
    compare_predictions,
    scorers,
)

from .spies import Spy, quick, with_ids


def noisy_labels(rng, y, error_rates):
    return {f"m{i}": y ^ (rng.random(len(y)) < rate) for i, rate in enumerate(error_rates)}


@pytest.mark.parametrize("mode", ["out of bag", "held out", "frozen", "mixed"])
def test_every_mode_shares_the_evaluators_draws(binary, mode):
    X, y = binary
    models = {"bayes": GaussianNB(), "guess": DummyClassifier()}
    for name in {"frozen": models, "mixed": ["guess"]}.get(mode, []):
        models[name] = FrozenEstimator(models[name].fit(X, y))
    test = {"X_test": X[::2] + 0.01, "y_test": y[::2]} if mode in ("held out", "mixed") else {}
    comparison = compare_estimators(models, X, y, n_resamples=30, random_state=0, **test)
    bayes, guess = comparison.results.values()
    if mode != "frozen":
        assert bayes.ci == quick().fit(X, y, **test).ci_
    ahead, behind = comparison.difference("bayes", "guess"), comparison.difference("guess", "bayes")
    np.testing.assert_array_equal(ahead.scores, bayes.scores - guess.scores)
    assert (ahead.estimate, *ahead.ci) == pytest.approx(
        (-behind.estimate, -behind.ci.high, -behind.ci.low)
    )
    assert ahead.p_value == behind.p_value < 0.01
    assert (comparison.best, comparison.tied_with_best) == ("bayes", ["bayes"])


def test_identical_models_differ_by_nothing(binary):
    for model, y in (RandomForestClassifier(2), binary[1]), (Ridge(), binary[0][:, 0] ** 2):
        comparison = compare_estimators(dict.fromkeys("abc", model), binary[0], y, n_resamples=10)
        difference = comparison.difference("a", "b")
        assert (difference.estimate, difference.p_value) == (0, 1)
        assert difference.ci.low <= 0 <= difference.ci.high


def test_agreement_on_few_rows_is_not_proof_of_equality():
    y = np.arange(30) % 2
    difference = compare_predictions(y, y_pred={"a": y, "b": y}, scoring="accuracy").difference(
        "a", "b"
    )
    assert difference.ci.high >= stats.binomtest(0, 30).proportion_ci().high


def test_a_paired_difference_matches_the_paired_t_test(rng):
    y = rng.normal(size=300)
    a = y + rng.normal(size=300)
    b = a + 0.3 * rng.normal(size=300)
    options = {"scoring": "neg_mean_absolute_error", "n_resamples": 20_000, "random_state": 0}
    difference = compare_predictions(y, y_pred={"a": a, "b": b}, **options).difference("a", "b")
    expected = stats.ttest_rel(-abs(y - a), -abs(y - b))
    assert difference.ci == pytest.approx(tuple(expected.confidence_interval()), abs=0.001)
    assert difference.p_value == pytest.approx(expected.pvalue, rel=0.15)


@given(
    seed=st.integers(0, 1000),
    n_models=st.integers(2, 4),
    method=st.sampled_from(["auto", "percentile", "bca"]),
)
def test_p_values_agree_with_intervals(seed, n_models, method):
    y = np.arange(200) % 2
    labels = noisy_labels(np.random.default_rng(seed), y, [0.15, 0.23, 0.2, 0.2][:n_models])
    comparison = compare_predictions(
        y, y_pred=labels, scoring="accuracy", method=method, random_state=seed
    )
    difference = comparison.difference("m0", "m1")
    for level in 0.8, 0.95:
        low, high = difference.interval(level)
        assert (difference.p_value < 1 - level) == (low > 0 or high < 0)


def test_adjusting_independent_models_gives_tukeys_range(rng):
    y = np.arange(4000) % 2
    options = {"y_pred": noisy_labels(rng, y, [0.2] * 5), "scoring": "accuracy", "random_state": 0}
    adjusted, plain = (
        compare_predictions(y, adjust=a, **options).difference("m0", "m1") for a in (True, False)
    )
    tukey = stats.studentized_range.ppf(0.95, 5, np.inf) / 2**0.5
    assert np.ptp(adjusted.ci) / np.ptp(plain.ci) == pytest.approx(tukey / 1.96, rel=0.02)


def one_feature_search(n_features, **options):
    model = make_pipeline(FunctionTransformer(lambda X, column: X[:, [column]]), GaussianNB())
    grid = {"functiontransformer__kw_args": [{"column": column} for column in range(n_features)]}
    return GridSearchCV(model, grid, cv=3, **options)


def test_most_of_a_noise_winners_luck_is_removed(rng):
    best, corrected = [], []
    for _ in range(8):
        X, y = rng.normal(size=(120, 25)), np.arange(120) % 2
        search = one_feature_search(25).fit(X, y)
        result = bootstrap_search(search, X, y, n_resamples=100, random_state=0)
        assert result.selection_bias == pytest.approx(search.best_score_ - result.estimate)
        best.append(search.best_score_)
        corrected.append(result.estimate)
    assert np.mean(best) > 0.58
    assert abs(np.mean(corrected) - 0.5) < 0.45 * (np.mean(best) - 0.5)


def test_a_clear_winner_wins_every_draw_and_keeps_its_score(rng):
    y = np.arange(300) % 2
    X = rng.normal(size=(300, 4)) + np.outer(y, [0, 0, 2, 0])
    scoring = {"auc": "roc_auc", "specificity": scorers.specificity()}
    search = one_feature_search(4, scoring=scoring, refit="auc").fit(X, y)
    result = bootstrap_search(search, X, y, random_state=0)
    assert list(result.win_rates) == [0, 0, 1, 0]
    assert result.selection_bias == pytest.approx({"auc": 0, "specificity": 0}, abs=0.01)
    assert type(result).from_dict(result.to_dict()).selection_bias == result.selection_bias


@pytest.mark.parametrize("cv", [3, ShuffleSplit(4, test_size=0.3), TimeSeriesSplit(3)])
@pytest.mark.filterwarnings("ignore:accuracy is undefined in 1 of")
def test_it_costs_one_pass_over_the_searchs_splits(cv):
    X, y = with_ids(200)
    search = RandomizedSearchCV(Spy(), {"knob": range(9)}, n_iter=4, cv=cv).fit(X, y)
    Spy.reset()
    result = bootstrap_search(search, X, y, n_resamples=50, random_state=0)
    assert len(Spy.fits) == 4 * search.n_splits_
    assert result.ci.low < 0.5 < result.ci.high


def test_it_follows_groups_and_refuses_a_search_that_leaked_them(patients):
    X, y, groups = patients
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 3]}, cv=GroupKFold(5))
    result = bootstrap_search(search.fit(X, y, groups=groups), X, y, groups=groups, random_state=0)
    assert result.ci.low < 0.5 < result.ci.high
    assert "whole groups" in str(result)
    with pytest.raises(ValueError, match="both sides"), warnings.catch_warnings(action="ignore"):
        bootstrap_search(search.set_params(cv=ShuffleSplit()).fit(X, y), X, y, groups=groups)


def test_the_simplest_tied_candidate_is_chosen():
    noise = np.array([0.02, -0.02, 0.01, -0.01, 0])
    scores = np.array([0.7 + noise, 0.895 + noise, 0.9 - noise, np.full(5, np.nan)])
    results = {f"split{i}_test_score": column for i, column in enumerate(scores.T)}
    results |= {
        "mean_test_score": scores.mean(axis=1),
        "params": [{"depth": d} for d in (1, 3, None, 0)],
    }
    assert pickle.loads(pickle.dumps(SimplestTied("depth")))(results) == 1
    assert SimplestTied(lambda params: -(params["depth"] or 99))(results) == 2


def test_a_refit_rule_is_repeated_on_each_draw(binary):
    search = GridSearchCV(
        RidgeClassifier(), {"alpha": [1, 1.001, 1.002]}, refit=SimplestTied(lambda p: -p["alpha"])
    )
    assert bootstrap_search(search.fit(*binary), *binary, n_resamples=50).win_rates[2] > 0.9


@pytest.fixture
def gated():
    y = np.arange(400) % 2
    labels = np.where(np.arange(400) < 360, y, 1 - y)
    return lambda **options: bootstrap_predictions(
        y, y_pred=labels, **{"scoring": ["accuracy", "f1"], "random_state": 0} | options
    )


def test_require_uses_the_one_sided_bound(gated):
    # Wilson's lower bounds for 360 of 400 are 0.873 one-sided and 0.867 two-sided.
    result = gated(n_resamples=10_000)
    result.require(at_least={"accuracy": 0.87})
    result.require(at_least=0.8, at_most=0.99)
    with pytest.raises(
        AssertionError, match=r"accuracy is not shown to be at least 0.88: .* 0.87\d"
    ):
        result.require(at_least={"accuracy": 0.88, "f1": 0.5})


def test_require_fails_closed(gated):
    with pytest.raises(RequirementError, match="rests on 20 valid draws"):
        gated(n_resamples=20).require(at_least=0.1)
    with pytest.raises(RequirementError, match="too little data"):
        gated().subgroups(np.arange(400) < 4).results[True].require(at_least=0)
    for thresholds in {"acuracy": 0.5}, float("nan"), {}, None:
        with pytest.raises(ValueError, match=r"metric|threshold"):
            gated().require(at_least=thresholds)


def test_require_says_when_another_seed_could_flip_it(gated):
    result = gated(scoring="accuracy")
    bound = result.interval(alternative="greater").low
    with pytest.warns(BootstrapWarning, match="could flip"):
        result.require(at_least=bound - 1e-5)
    with pytest.raises(RequirementError, match="could flip"):
        result.require(at_least=bound + 1e-5)


def test_require_shows_non_inferiority(rng):
    y = np.arange(2000) % 2
    comparison = compare_predictions(
        y, y_pred=noisy_labels(rng, y, [0.1, 0.1]), scoring="accuracy", random_state=0
    )
    comparison.difference("m0", "m1").require(at_least=-0.05)
    with pytest.raises(RequirementError, match="The difference in accuracy"):
        comparison.difference("m0", "m1").require(at_least=0.02)


def test_the_best_on_a_plain_loss_is_the_lowest(rng):
    y = rng.normal(size=50)
    predictions = {"poor": y + 3 * rng.normal(size=50), "good": y + rng.normal(size=50)}
    comparison = compare_predictions(y, y_pred=predictions, scoring=mean_squared_error)
    assert (comparison.best, comparison.tied_with_best) == ("good", ["good"])
