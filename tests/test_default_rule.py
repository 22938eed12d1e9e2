"""Each term of the default rule, on a problem whose truth is known and that needs that term."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.signal import lfilter
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.decomposition import PCA
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, mean_squared_error
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer

from sklearn_bootci import (
    BlockBootstrap,
    BootstrapEvaluator,
    Metric,
    StratifiedBootstrap,
    bootstrap_predictions,
    bootstrap_statistic,
)

MSE, MAE = "neg_mean_squared_error", "neg_mean_absolute_error"


class Misses(RegressorMixin, BaseEstimator):
    """Predicts X's first column, plus an error that ``miss(training ids, ids, rng)`` sets."""

    def __init__(self, miss=None, random_state=None):
        self.miss, self.random_state = miss, random_state

    def fit(self, X, y):
        self.ids_ = X[:, 1].astype(int)
        return self

    def predict(self, X):
        rng = np.random.default_rng(self.random_state)
        return X[:, 0] + self.miss(self.ids_, X[:, 1].astype(int), rng)


def run(miss, n=400, spread=0.0, scoring=MAE, held_out=False, **options):
    """Each row's error is the miss, plus a value of its own with mean 0 and sd ``spread``."""
    own = spread * np.resize([-1.0, 1.0], n)
    X, y = np.column_stack([own, np.arange(n)]), np.zeros(n)
    test = {"X_test": X, "y_test": y} if held_out else {}
    evaluator = BootstrapEvaluator(Misses(miss), scoring=scoring, random_state=0, **options)
    return evaluator.fit(X, y, **test).result_


def falling(train, ids, rng):
    """A learning curve that is a line in log(rows), and ends at 1 for all 400."""
    return 1 - np.log(len(set(train)) / 400)


def coverage(intervals, truth):
    low, high = np.transpose(intervals)
    return np.mean((low <= truth) & (truth <= high))


class TestLearningCurve:
    def test_the_estimate_is_carried_to_all_rows(self):
        assert run(falling, spread=0.1).estimate == pytest.approx(-1, abs=0.002)  # folds: -1.105

    def test_the_gain_is_not_taken_as_certain(self):
        def sudden(train, ids, rng):  # a power law that levels off sooner than the line does
            share = len(train) / 400 if len(set(train)) == len(train) else 0.632
            return 1 + share**-1.5

        result = run(sudden, spread=0.1)
        assert result.estimate > -1.9
        assert result.ci.low < -2 < result.ci.high

    def test_a_gap_within_the_noise_hardly_moves_the_estimate(self):
        result = run(lambda *args: 50 + falling(*args), spread=30)
        assert result.estimate == pytest.approx(-51 + np.log(0.9), abs=0.02)

    def test_copies_that_hurt_a_learner_do_not_become_optimism(self):
        def hurt_by_copies(train, ids, rng):
            return 1 + (len(set(train)) < len(train))

        assert run(hurt_by_copies, spread=0.1).estimate == pytest.approx(-1)
        cheap = run(hurt_by_copies, spread=0.1, cv=5, n_resamples=10)
        assert (cheap.estimate, cheap.ci.low) == pytest.approx((-1, -1), abs=0.02)

    def test_a_collapse_on_halves_alone_is_no_slope(self):
        assert run(lambda t, ids, rng: 1 + 5 * (len(t) < 220), spread=0.1).estimate == -1

    @pytest.mark.parametrize(
        "scoring", [MSE, Metric(lambda y, values: -np.mean((y - values) ** 2))]
    )
    def test_a_model_that_breaks_down_on_fewer_rows_gains_little(self, scoring):
        result = run(lambda t, ids, rng: 1 + 30 * (len(set(t)) < 300), scoring=scoring, spread=0.1)
        assert result.estimate == pytest.approx(-1.01 * 0.9**2, abs=0.01)

    def test_a_perfect_score_of_unknown_range_gains_nothing(self):
        result = run(
            lambda t, ids, rng: ids % 2 * (len(set(t)) < 300),
            scoring=lambda m, X, y: 1 - m.predict(X).mean(),
        )
        assert result.estimate == 1

    def test_warnings_about_half_the_rows_are_not_the_users(self, rng):
        model = make_pipeline(QuantileTransformer(n_quantiles=100), LogisticRegression())
        evaluator = BootstrapEvaluator(model, random_state=0)
        assert evaluator.fit(rng.normal(size=(120, 2)), np.arange(120) % 2).ci_.low < 0.5

    def test_with_one_round_of_folds_the_draws_extend_the_good_side(self):
        result = run(falling, spread=0.1, cv=5, n_resamples=10)
        assert result.estimate == pytest.approx(-1 + np.log(0.8))
        assert (result.ci.low, result.ci.high) == pytest.approx((result.estimate, -1), abs=0.04)

    def test_a_model_that_cannot_fit_half_the_rows_still_gets_an_interval(self, rng):
        X, y = rng.normal(size=(60, 50)), np.arange(60) % 2
        model = make_pipeline(PCA(40), LogisticRegression())
        low, high = BootstrapEvaluator(model, random_state=0).fit(X, y).ci_
        assert low < 0.5 < high

    @pytest.mark.parametrize(("n", "least_gain"), [(100_000, 0.05), (100, 0.03)])
    def test_out_of_fold_predictions_assume_a_gain(self, n, least_gain):
        errors = np.resize([0.0, 0.0, 0.0, 4.0], n)
        options = {"y_pred": errors + 0.001, "scoring": MAE, "n_resamples": 500, "random_state": 0}
        folded = bootstrap_predictions(np.zeros(n), out_of_fold=True, **options)
        plain = bootstrap_predictions(np.zeros(n), **options)
        assert folded.standard_error == pytest.approx(2**0.5 * plain.standard_error)
        on_log_scale = -np.exp(-1.96 * folded.standard_error)
        assert folded.ci.high - on_log_scale > max(least_gain, 0.3 * folded.standard_error)


class TestVariance:
    def test_rows_that_train_each_others_models_add_their_covariance(self, rng):
        """With errors that are sums over pairs of rows, CV has twice the variance that it shows."""
        pairs = np.triu(rng.normal(size=(400, 400)), 1)
        pairs = (pairs + pairs.T) / 20
        result = run(lambda train, ids, rng: 100 + pairs[ids][:, np.unique(train)].sum(axis=1))
        assert result.standard_error == pytest.approx((2 * 0.9 / 400) ** 0.5, rel=0.15)

    @pytest.mark.parametrize("options", [{}, {"cv": 10, "n_resamples": 80}])
    def test_neighbours_that_flip_each_others_labels_do_too(self, rng, options):
        X, y = rng.normal(size=(2000, 20)), np.arange(2000) % 2
        evaluator = BootstrapEvaluator(KNeighborsClassifier(1), random_state=0, **options)
        assert 1.13 < evaluator.fit(X, y).result_.standard_error / (0.25 / 2000) ** 0.5 < 1.45

    def test_a_models_own_randomness_adds_no_more_than_coupling_can(self):
        result = run(lambda train, ids, rng: 100 + rng.normal(size=len(ids)))
        assert result.standard_error == pytest.approx(2**0.5 / 20, rel=0.12)

    def test_the_floor_discounts_chance_mistakes_on_each_row(self):
        def noisier_on_draws(train, ids, rng):
            return 100 + rng.normal(0, 1 + (len(set(train)) < len(train)), len(ids))

        # V_refits - V_folds is 4 / 0.632 times V_rows.
        result = run(noisier_on_draws, n_resamples=1000, n=2000)
        assert result.standard_error**2 == pytest.approx((4 / 0.632 - 1.25) / 2000, rel=0.12)

    @pytest.mark.parametrize("options", [{}, {"cv": 5}])
    def test_a_choice_that_moves_the_whole_model_sets_a_floor(self, options):
        result = run(lambda train, ids, rng: 100 + rng.normal(), spread=1, n=4000, **options)
        assert 0.4 < result.standard_error < 1.1  # the rows alone show about 0.02

    def test_held_out_rows_add_their_variance_to_that_of_the_refits(self):
        result = run(lambda train, ids, rng: 100 + 0.05 * rng.normal(), spread=1, held_out=True)
        assert result.standard_error == pytest.approx(np.hypot(0.05, 1 / 20), rel=0.15)
        steady = run(lambda train, ids, rng: 100, spread=1, held_out=True)
        assert steady.standard_error == pytest.approx(1 / 20, rel=0.07)
        assert np.ptp(steady.ci) == pytest.approx(2 * 1.966 * steady.standard_error, rel=0.01)

    def test_a_scorer_that_reads_the_model_allows_for_coupling(self):
        result = run(
            lambda train, ids, rng: 100,
            spread=1,
            scoring=lambda model, X, y: X[:, 0].mean() + 0 * len(model.ids_),
            n_resamples=1000,
        )
        assert result.standard_error == pytest.approx(1.3**0.5 / 20, rel=0.05)

    def test_short_blocks_make_up_for_the_dependence_that_they_cut(self, rng):
        series = lfilter([1], [1, -0.8], rng.normal(size=(40, 500)))
        options = {
            "resampling": BlockBootstrap(block_length=22),
            "n_resamples": 100,
            "random_state": 0,
        }
        errors = [bootstrap_statistic(own, np.mean, **options).standard_error for own in series]
        assert np.mean(np.square(errors)) == pytest.approx(1 / 0.2**2 / 500, rel=0.12)

    @pytest.mark.parametrize("size", [2, 3])
    def test_small_strata_get_the_survey_samplers_standard_error(self, rng, size):
        values = rng.normal(size=(60, size)) + np.arange(60)[:, None]
        data = values.ravel(), np.arange(60).repeat(size)
        result = bootstrap_statistic(
            data, lambda x, _: x.mean(), resampling=StratifiedBootstrap(), random_state=0
        )
        expected = np.sqrt(values.var(axis=1, ddof=1).sum() / size) / 60
        assert result.standard_error == pytest.approx(expected, rel=0.05)

    def test_a_small_stratum_beside_a_large_one_gets_welchs_error(self, rng):
        x, few = rng.normal(size=200), np.arange(200) < 3
        x[few] = [-1, 0, 1]
        result = bootstrap_statistic(
            (x, few),
            lambda x, few: x[few].mean() - x[~few].mean(),
            resampling=StratifiedBootstrap(),
            random_state=0,
        )
        welch = stats.ttest_ind(x[few], x[~few], equal_var=False).confidence_interval()
        assert np.ptp(result.ci) == pytest.approx(np.ptp(welch), rel=0.2)


def own_rmse(y, values):
    return np.sqrt(np.mean((y - values) ** 2))


class TestTails:
    @pytest.mark.parametrize(
        ("scoring", "of_mse"),
        [(MSE, np.negative), (mean_squared_error, float), (Metric(own_rmse), np.sqrt)],
    )
    def test_skewed_errors_are_covered(self, rng, scoring, of_mse):
        """The log scale alone covers 77% here."""
        options = {"y_pred": np.full(200, np.exp(0.5)), "scoring": scoring, "n_resamples": 100}
        results = [
            bootstrap_predictions(y, random_state=0, **options)
            for y in rng.lognormal(size=(150, 200))
        ]
        assert coverage([r.ci for r in results], of_mse(stats.lognorm(1).var())) > 0.88
        assert np.mean(["A few extreme rows" in str(result) for result in results]) > 0.7

    @pytest.mark.parametrize("scoring", [MSE, MAE, "r2"])
    def test_normal_errors_pay_nothing(self, rng, scoring):
        values = rng.normal(size=1000)
        y = values + rng.normal(size=1000)
        result = bootstrap_predictions(y, y_pred=values, scoring=scoring, random_state=0)
        assert np.ptp(result.ci) == pytest.approx(2 * 1.96 * result.standard_error, rel=0.03)
        assert "extreme" not in str(result)

    @given(st.floats(0.01, 100), st.floats(-100, 100))
    def test_a_means_interval_follows_the_units_of_skewed_data(self, scale, shift):
        x = np.random.default_rng(0).lognormal(0, 1.5, 60)
        plain, moved = (
            bootstrap_statistic(own, np.mean, n_resamples=50, random_state=0).ci
            for own in (x, shift - scale * x)
        )
        assert moved == pytest.approx(shift - scale * np.array(plain[::-1]), abs=1e-6)

    def test_looking_for_extremes_breaks_no_statistic(self, rng):
        x, weights = rng.lognormal(size=(2, 60))
        frame = pl.DataFrame({"x": x, "flag": x > 1, "day": [date(2020, 1, 1)] * 60})
        options = {"n_resamples": 50, "random_state": 0}
        of_frame = bootstrap_statistic(frame, lambda own: own["x"].mean(), **options)
        assert of_frame.ci == pytest.approx(bootstrap_statistic(x, np.mean, **options).ci, rel=0.1)
        short = bootstrap_statistic(x, lambda own: own @ weights[: len(own)], **options)
        assert short.ci.low < x @ weights < short.ci.high

    def test_a_statistic_allows_for_an_unseen_extreme(self, rng):
        options = {"n_resamples": 100, "random_state": 0}
        samples = rng.lognormal(0, 1.7, (200, 60))
        intervals = [bootstrap_statistic(x, np.mean, **options).ci for x in samples]
        assert coverage(intervals, np.exp(1.7**2 / 2)) > 0.86


class Remembers(ClassifierMixin, BaseEstimator):
    """X holds each row's class, which it predicts if it has seen that class, and else class 0."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return np.where(np.isin(X[:, 0], self.classes_), X[:, 0], 0)


class TestBias:
    def test_macro_f1_with_many_rare_classes(self, rng):
        shares = 1 / np.arange(2, 152)

        def sample(n):
            y, other = rng.choice(150, (2, n), p=shares / shares.sum())
            return y, np.where(rng.random(n) < 0.7, y, other)

        options = {"scoring": "f1_macro", "n_resamples": 100, "random_state": 0}
        samples = [sample(600) for _ in range(30)]
        results = [
            bootstrap_predictions(y, y_pred=p, labels=range(150), **options) for y, p in samples
        ]
        assert np.mean([result.estimate for result in results]) < 0.66
        assert coverage([result.ci for result in results], 0.703) > 0.85

    def test_the_largest_gap_among_equal_groups_may_be_none(self, rng):
        options = {"n_resamples": 200, "random_state": 0}
        samples = rng.normal(size=(60, 100, 5))
        lows = [
            bootstrap_statistic(x, lambda x: np.ptp(x.mean(axis=0)), **options).ci.low
            for x in samples
        ]
        assert np.mean(np.array(lows) <= 0) > 0.75

    def test_an_unbiased_score_is_not_extended_by_chance(self):
        y = np.arange(1000) % 2
        labels = np.where(np.arange(1000) < 800, y, 1 - y)
        for seed in range(30):
            result = bootstrap_predictions(y, y_pred=labels, scoring="accuracy", random_state=seed)
            assert np.ptp(result.ci) < 1.01 * 2 * 1.965 * result.standard_error

    def test_the_default_for_a_statistic_holds_the_percentile_interval(self, rng):
        def best_cut_off(x, y):
            order = np.argsort(x)
            return x[order][np.cumsum(0.5 - y[order]).argmax()]

        for y in rng.integers(2, size=(10, 200)):
            data = y + rng.normal(size=200), y
            result = bootstrap_statistic(data, best_cut_off, n_resamples=200, random_state=0)
            low, high = result.interval(method="percentile")
            assert result.ci.low <= low < high <= result.ci.high

    @pytest.mark.filterwarnings("ignore:.*a class had no training row")
    def test_classes_of_one_row_are_learnt_only_by_the_final_model(self):
        y = np.r_[np.arange(60).repeat(20), np.arange(60, 100)]
        evaluator = BootstrapEvaluator(Remembers(), scoring="balanced_accuracy", random_state=0)
        result = evaluator.fit(y[:, None], y).result_
        assert result.estimate == pytest.approx(0.6)
        assert result.ci.high > 0.84  # the final model scores 1

    def test_classes_of_one_row_point_to_classes_of_none(self):
        y = np.r_[np.arange(600).repeat(5), np.arange(600, 1000)]
        model = FrozenEstimator(Remembers().fit(y[:, None], y))
        evaluator = BootstrapEvaluator(model, scoring="balanced_accuracy", n_resamples=50)
        assert evaluator.fit(y[:, None], y).ci_.low < 0.85

    @pytest.mark.filterwarnings("ignore:.*a class had no training row")
    def test_folds_do_not_keep_the_rows_of_rare_classes_apart(self):
        """On new rows, a class of two is forgotten one time in ten if a tenth is left out."""
        y = np.r_[np.arange(500).repeat(2), 0, 1]
        result = BootstrapEvaluator(Remembers(), cv=10, random_state=0).fit(y[:, None], y).result_
        assert result.estimate == pytest.approx(0.9, abs=0.04)

    @pytest.mark.filterwarnings("ignore:y_pred contains classes not in y_true")
    def test_balanced_accuracy_leaves_out_a_class_that_a_draw_lacks(self):
        y = np.repeat([0, 1, 2], [30, 30, 1])
        result = bootstrap_predictions(y, y_pred=y, scoring="balanced_accuracy", random_state=0)
        assert set(result.scores) == {balanced_accuracy_score(y[:60], y[:60])}


@pytest.mark.parametrize("scoring", ["roc_auc_ovr", "roc_auc_ovo", "roc_auc_ovr_weighted"])
def test_probabilities_that_barely_move_are_ranked_by_row_and_not_by_fold(rng, scoring):
    y = np.repeat([0, 1, 2], [240, 45, 15])
    X, model = 0.01 * (rng.normal(size=(300, 3)) + 1.2 * np.eye(3)[y]), LogisticRegression()
    evaluator = BootstrapEvaluator(model, scoring=scoring, random_state=0).fit(X, y)
    expected = cross_val_score(model, X, y, scoring=scoring).mean()
    assert evaluator.estimate_ == pytest.approx(expected, abs=0.03)


@pytest.fixture(scope="module")
def extended():
    y = np.random.default_rng(0).lognormal(size=100)
    tailed = bootstrap_predictions(y, y_pred=np.full(100, 1.5), scoring=MSE, random_state=0)
    return tailed, run(falling, spread=0.1), run(falling, spread=0.1, cv=5)


@given(st.floats(0.05, 0.98), st.floats(0.001, 0.019))
def test_intervals_are_nested_and_hold_their_estimate(extended, level, more):
    for result in extended:
        inner, outer = result.interval(level), result.interval(level + more)
        assert outer.low <= inner.low <= result.estimate <= inner.high <= outer.high
