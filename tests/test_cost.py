"""How many fits a run makes, on which folds, and with how many threads."""

import numpy as np
import pytest
from joblib import parallel_config
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.datasets import load_diabetes
from sklearn.ensemble import RandomForestRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import (
    GroupKFold,
    GroupShuffleSplit,
    KFold,
    LeaveOneGroupOut,
    LeaveOneOut,
    PredefinedSplit,
    RepeatedKFold,
    ShuffleSplit,
    StratifiedGroupKFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_info, threadpool_limits

from sklearn_bootci import (
    BootstrapEvaluator,
    BootstrapResult,
    bootstrap_predictions,
    compare_estimators,
)

from .spies import Spy, quick, with_ids

MSE = "neg_mean_squared_error"


def default(estimator, **options):
    return BootstrapEvaluator(estimator, random_state=0, **options)


@pytest.mark.parametrize(
    ("options", "n_fits", "n_draws"),
    [
        ({}, 57, 20),
        ({"test_size": 0.3}, 29, 28),
        ({"n_resamples": 7}, 44, 7),
        ({"n_resamples": 100, "test_size": 0.3}, 101, 100),
        ({"method": "percentile"}, 237, 200),
        ({"method": "normal", "test_size": 0.3}, 201, 200),
        ({"cv": 5, "n_resamples": 10}, 16, 10),
        ({"cv": RepeatedKFold(n_splits=4, n_repeats=2)}, 29, 20),
    ],
)
def test_the_number_of_fits(options, n_fits, n_draws):
    evaluator = default(Spy.reset(), **options).fit(*with_ids(80))
    assert len(Spy.fits) == evaluator.result_.to_dict()["n_fits"] == n_fits
    with_copies = [fit for fit in Spy.fits if len(set(fit["ids"])) < len(fit["ids"])]
    assert len(with_copies) == len(evaluator.scores_) == n_draws


def test_a_frozen_model_gets_the_draws_of_its_predictions(binary):
    X, y = binary
    model = GaussianNB().fit(X, y)
    fixed = bootstrap_predictions(y, y_pred=model.predict(X), scoring="accuracy", random_state=0)
    np.testing.assert_array_equal(default(FrozenEstimator(model)).fit(X, y).scores_, fixed.scores)


@pytest.mark.parametrize("method", ["percentile", "basic", "normal"])
def test_a_textbook_method_asked_of_a_default_run_says_what_to_pass(binary, method):
    result = default(GaussianNB()).fit(*binary).result_
    for own in result, BootstrapResult.from_dict(result.to_dict()):
        with pytest.raises(ValueError, match=f"method='{method}' or n_resamples=200"):
            own.interval(method=method)
    assert result.interval(method="corrected_t").low < result.estimate


def reads_the_model(model, X, y):
    return model.score(X, y) + 0 * model.theta_.sum()


@pytest.mark.parametrize("options", [{}, {"test_size": 0.5}, {"cv": 5, "n_resamples": 10}])
def test_everything_works_from_a_short_run(binary, options, tmp_path):
    X, y = binary
    result = default(GaussianNB(), scoring=["roc_auc", "f1"], **options).fit(X, y).result_
    result.require(at_least=0.5)
    whole = result.subgroups(np.zeros(200)).results[0]
    for name in result.metrics:
        assert whole[name].ci == pytest.approx(result[name].ci)
    assert result.curve("roc").estimate.mean() == pytest.approx(
        result["roc_auc"].estimate, abs=0.03
    )
    result.to_html(tmp_path / "report.html", subgroups=X[:, 0] > 0)
    models = {"a": GaussianNB(), "b": LogisticRegression()}
    compare_estimators(models, X, y, random_state=0, **options).difference("a", "b").require(
        at_least=-0.3
    )


@pytest.mark.parametrize("options", [{}, {"test_size": 0.5}, {"cv": 5}])
def test_a_scorer_that_reads_the_model_can_gate_a_default_run(binary, options):
    default(GaussianNB(), scoring=reads_the_model, **options).fit(*binary).result_.require(
        at_least=0.5
    )


@pytest.mark.parametrize(
    "cv",
    [
        KFold(4),
        ShuffleSplit(6, test_size=0.2, random_state=0),
        RepeatedKFold(n_splits=4, n_repeats=3, random_state=0),
        PredefinedSplit(np.arange(120) % 3 - 1),
        LeaveOneOut(),
        list(KFold(3).split(range(120))),
        [(np.arange(120) >= 40, np.arange(120) < 40)],
    ],
    ids=lambda cv: type(cv).__name__,
)
def test_the_users_splits_give_scikit_learns_score(cv):
    X, y = (part[:120] for part in load_diabetes(return_X_y=True))
    result = quick(Ridge(0.1), scoring=MSE, cv=cv).fit(X, y).result_
    assert result.estimate == pytest.approx(
        cross_val_score(Ridge(0.1), X, y, scoring=MSE, cv=cv).mean()
    )
    # Rows that are scored many times are not more rows.
    assert 0.1 < result.standard_error / -result.estimate < 0.35


def test_a_splitters_predictions_are_pooled(binary):
    X, y = binary
    risk = cross_val_predict(GaussianNB(), X, y, cv=KFold(), method="predict_proba")[:, 1]
    estimate = quick(scoring="roc_auc", cv=KFold()).fit(X, y).estimate_
    assert estimate == pytest.approx(roc_auc_score(y, risk), abs=0.005)


@pytest.mark.parametrize(
    "cv",
    [
        StratifiedGroupKFold(3, shuffle=True, random_state=0),
        LeaveOneGroupOut(),
        GroupShuffleSplit(4, test_size=0.5, random_state=0),
        PredefinedSplit(np.arange(200) // 25 % 4),
    ],
    ids=lambda cv: type(cv).__name__,
)
def test_splitters_of_groups_give_what_cross_validate_does(binary, cv):
    (X, y), groups = binary, np.arange(200) // 25
    tests = cv.split(X, y, None if isinstance(cv, PredefinedSplit) else groups)
    right = [GaussianNB().fit(X[a], y[a]).predict(X[b]) == y[b] for a, b in tests]
    estimate = quick(cv=cv, n_resamples=4).fit(X, y, groups=groups).estimate_
    assert estimate == pytest.approx(np.concatenate(right).mean())


def test_a_splitter_of_ones_own_gets_groups_without_asking(binary):
    class ByGroup(KFold):
        def split(self, X, y=None, groups=None):
            return GroupKFold(self.n_splits).split(X, y, groups)

    found = [
        quick(cv=cv).fit(*binary, groups=np.arange(200) % 8) for cv in (ByGroup(4), GroupKFold(4))
    ]
    assert found[0].ci_ == found[1].ci_


def test_a_number_of_folds_shuffles_sorted_rows_and_keeps_groups_whole(patients):
    X, y = load_diabetes(return_X_y=True)
    expected = r2_score(y, cross_val_predict(Ridge(0.1), X, y))
    order = np.argsort(y)
    assert quick(Ridge(0.1), cv=5).fit(X[order], y[order]).estimate_ == pytest.approx(
        expected, abs=0.03
    )
    groups = patients[2]
    for cv in 5, GroupKFold(4):
        quick(Spy.reset(), cv=cv).fit(*with_ids(200), groups=groups)
        assert not any(set(groups[train]) & set(groups[test]) for train, test in Spy.splits(200))


@pytest.mark.parametrize("scoring", ["r2", MSE, "neg_max_error"])
def test_rows_that_no_split_scores_are_not_counted(scoring):
    X, y = (part[:120] for part in load_diabetes(return_X_y=True))
    cv = PredefinedSplit(np.arange(120) // 30 - 1)
    result = default(Ridge(0.1), scoring=scoring, cv=cv).fit(X, y).result_
    assert "rests on 90 rows" in str(result)
    table = result.subgroups(np.arange(120) // 30).to_frame()
    assert table.rows.tolist() == [0, 30, 30, 30]
    assert table.estimate.isna().tolist() == [True, False, False, False]


def test_folds_that_mostly_fail_are_refused_even_if_the_draws_work(binary):
    with pytest.raises(ValueError, match="Too many fits failed"):
        default(KNeighborsClassifier(150), cv=2).fit(*binary)


def test_an_unseeded_splitter_follows_random_state_and_is_left_alone(binary):
    cv = KFold(shuffle=True)
    assert quick(cv=cv).fit(*binary).ci_ == quick(cv=cv).fit(*binary).ci_
    assert cv.random_state is None


def test_auto_with_given_folds_does_not_chase_their_noise(binary):
    assert len(default(GaussianNB(), cv=5, n_resamples="auto").fit(*binary).scores_) < 1000


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cv": 1}, "cv must be an integer of at least 2"),
        ({"cv": 0.2}, "cv must be an integer"),
        ({"cv": 51}, "can fill: 200 rows of 50 groups"),
        ({"cv": 5, "test_size": 0.2}, "leave it as None"),
        ({"cv": KFold(shuffle=True)}, "one group on both sides.*GroupKFold"),
        ({"cv": [(range(100), range(96, 200))]}, "trains on rows that it scores"),
        ({"cv": [(range(100), range(100, 204))]}, "positions among the 200 rows"),
        ({"cv": [(range(192), range(192, 200))]}, "cv scores hold 2 groups"),
        ({"cv": []}, "at least one split"),
    ],
)
def test_bad_folds_are_refused_before_any_fit(patients, options, message):
    with pytest.raises(ValueError, match=message):
        quick(Spy.reset(), **options).fit(*with_ids(200), groups=patients[2])
    assert not Spy.fits


def test_out_of_fold_predictions_say_what_their_interval_is_for():
    y = np.arange(50) % 2
    options = {"y_pred": y, "scoring": "accuracy", "out_of_fold": True}
    assert "the model fitted on all rows" in str(bootstrap_predictions(y, **options))
    with pytest.raises(ValueError, match="not those of several folds"):
        bootstrap_predictions(y, method="percentile", **options)


class Pooled(RegressorMixin, BaseEstimator):
    """Predicts the number of threads that native libraries had during ``fit``."""

    def fit(self, X, y):
        self.n_threads_ = max(pool["num_threads"] for pool in threadpool_info())
        return self

    def predict(self, X):
        return np.full(len(X), float(self.n_threads_))


class LikeLightGBM(Pooled):
    def __init__(self, n_jobs=None):
        self.n_jobs = n_jobs

    def fit(self, X, y):
        self.n_threads_ = 2 if self.n_jobs in (None, -1) else self.n_jobs
        return self


class LikeCatBoost(Pooled):
    def __init__(self, thread_count=None):
        self.thread_count = thread_count

    def get_params(self, deep=True):
        return {} if self.thread_count is None else {"thread_count": self.thread_count}

    def set_params(self, **params):
        vars(self).update(params)
        return self

    def fit(self, X, y):
        self.n_threads_ = self.thread_count or 2
        return self


class Forest(RandomForestRegressor):
    def predict(self, X):
        return np.full(len(X), float(self.n_jobs))


@pytest.mark.parametrize(
    "model",
    [
        Pooled(),
        LikeLightGBM(),
        make_pipeline(LikeLightGBM(-1)),
        LikeCatBoost(),
        Forest(1, n_jobs=2),
    ],
)
@pytest.mark.parametrize(("n_jobs", "n_threads"), [(None, 2), (2, 1)])
@pytest.mark.filterwarnings("ignore:.*is the same in every draw")
def test_one_worker_leaves_a_model_its_threads_and_several_do_not(model, n_jobs, n_threads):
    X, y = np.zeros((20, 1)), np.zeros(20)
    evaluator = default(
        model, scoring="neg_mean_absolute_error", n_jobs=n_jobs, cv=2, n_resamples=3
    )
    with threadpool_limits(2), parallel_config("threading"):
        evaluator.fit(X, y)
    assert set(evaluator.scores_) == {-n_threads}
    assert evaluator.predict(X)[0] == 2
