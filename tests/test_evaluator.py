import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_diabetes, load_iris
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.metrics import average_precision_score, get_scorer, make_scorer
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks
from xgboost import XGBClassifier

from sklearn_bootci import Bootstrap, BootstrapEvaluator, GroupBootstrap

from .spies import Spy, quick, with_ids


@parametrize_with_checks(
    [BootstrapEvaluator(GaussianNB(), n_resamples=10), BootstrapEvaluator(Ridge(), n_resamples=10)]
)
@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_contract(estimator, check):
    check(estimator)


def test_iris_matches_the_published_value():
    evaluator = quick(scoring="f1_macro", n_resamples=200).fit(*load_iris(return_X_y=True))
    assert evaluator.estimate_ == pytest.approx(0.953, abs=0.01)
    assert 0.89 < evaluator.ci_.low < 0.93 < 0.97 < evaluator.ci_.high < 0.99
    assert evaluator.scores_.shape == (200,)


@pytest.mark.parametrize("scoring", ["roc_auc", "neg_log_loss", "f1", "adjusted_rand_score"])
def test_scores_are_those_of_a_plain_loop_over_the_same_draws(binary, scoring):
    model = LogisticRegression()
    expected = cross_val_score(model, *binary, cv=Bootstrap(30, random_state=0), scoring=scoring)
    np.testing.assert_allclose(quick(model, scoring=scoring).fit(*binary).scores_, expected)


def test_regression_is_centred_on_cross_validation():
    X, y = load_diabetes(return_X_y=True)
    expected = cross_val_score(Ridge(), X, y, cv=KFold(10), scoring="neg_mean_squared_error").mean()
    evaluator = quick(Ridge(), scoring="neg_mean_squared_error").fit(X, y)
    assert evaluator.estimate_ == pytest.approx(expected, rel=0.02)
    assert evaluator.ci_.low < evaluator.estimate_ < evaluator.ci_.high < 0


def test_margins_on_different_scales_are_pooled_fairly(binary):
    X, y = binary[0][:173], binary[1][:173]
    # So strong a penalty leaves the ranking alone, but each fold's intercept swamps it.
    faint = RidgeClassifier(alpha=1e7)
    expected = cross_val_score(faint, X, y, cv=10, scoring="roc_auc").mean()
    assert quick(faint, scoring="roc_auc").fit(X, y).estimate_ == pytest.approx(expected, abs=0.02)


def test_held_out_rows_are_redrawn_too(binary):
    X, y = binary
    evaluator = quick(n_resamples=200).fit(X[:100], y[:100], X_test=X[100:], y_test=y[100:])
    accuracy = GaussianNB().fit(X[:100], y[:100]).score(X[100:], y[100:])
    assert evaluator.estimate_ == accuracy
    assert evaluator.scores_.std() > 0.95 * np.sqrt(accuracy * (1 - accuracy) / 100)


def test_test_size_keeps_its_rows_out_of_every_fit():
    quick(Spy.reset(), test_size=0.25).fit(*with_ids(80))
    held_out = set(Spy.calls[0][2])
    assert len(held_out) == 20
    assert all(not held_out & set(fit["ids"]) for fit in Spy.fits)


def test_a_frozen_model_predicts_once_and_is_never_fitted():
    X, y = with_ids(90)
    model = Spy().fit(X, y)
    accuracy = model.score(X, y)
    Spy.reset()
    assert quick(FrozenEstimator(model)).fit(X, y).estimate_ == pytest.approx(accuracy)
    assert (len(Spy.fits), len(Spy.calls)) == (0, 1)


def test_each_response_is_computed_once_per_fit():
    quick(Spy.reset(), scoring=["accuracy", "f1", "roc_auc", "neg_log_loss"]).fit(*with_ids(80))
    assert len(Spy.fits) == 1 + 36 + 30
    assert len(Spy.calls) == 2 * len(Spy.fits) + 36  # each fold also scores the shared rows


def test_other_levels_and_methods_need_no_fit():
    result = quick(Spy.reset()).fit(*with_ids(80)).result_
    Spy.reset()
    narrow, wide = result.interval(0.8), result.interval(0.99)
    assert wide.low < result.ci.low < narrow.low < narrow.high < result.ci.high < wide.high
    assert result.interval(method="percentile") == pytest.approx(
        np.quantile(result.scores, [0.025, 0.975])
    )
    assert not Spy.fits


def test_callables_agree_with_names(binary):
    def precision_area(model, X, y):
        return average_precision_score(y, model.predict_proba(X)[:, 1])

    scoring = {
        "name": "average_precision",
        "object": get_scorer("average_precision"),
        "of risks": make_scorer(average_precision_score, response_method="predict_proba"),
        "callable": precision_area,
        "weights": lambda model, X, y: np.abs(model.coef_).sum() + 0 * X.sum(),
    }
    evaluator = quick(LogisticRegression(), scoring=scoring).fit(*binary)
    assert evaluator.ci_["object"] == evaluator.ci_["name"]
    assert evaluator.estimate_["callable"] == pytest.approx(evaluator.estimate_["of risks"])
    np.testing.assert_allclose(evaluator.scores_["callable"], evaluator.scores_["name"])
    low, high = evaluator.ci_["weights"]
    assert low < np.abs(evaluator.estimator_.coef_).sum() < high
    assert pickle.loads(pickle.dumps(evaluator.result_)).ci == evaluator.ci_


def test_a_callable_may_return_a_dict(binary):
    both = quick(scoring=lambda m, X, y: {"right": m.score(X, y), "rows": len(y)}).fit(*binary)
    np.testing.assert_allclose(both.scores_["right"], quick().fit(*binary).scores_)


def test_two_scorers_keep_their_own_positive_class(binary):
    scoring = {
        str(label): make_scorer(
            average_precision_score, response_method="predict_proba", pos_label=label
        )
        for label in (0, 1)
    }
    frozen = FrozenEstimator(GaussianNB().fit(*binary))
    estimates = quick(frozen, scoring=scoring).fit(*binary).estimate_
    assert estimates == pytest.approx({name: s(frozen, *binary) for name, s in scoring.items()})


@pytest.mark.parametrize("n_resamples", [20, "auto"])
def test_any_n_jobs_gives_the_same_result_and_spares_the_global_generator(binary, n_resamples):
    state = np.random.get_state()[1:3]  # noqa: NPY002
    forest = RandomForestClassifier(2, max_depth=2)
    one, two = (quick(forest, n_jobs=n, n_resamples=n_resamples).fit(*binary) for n in (1, 2))
    assert one.ci_ == two.ci_
    np.testing.assert_array_equal(one.scores_, two.scores_)
    np.testing.assert_equal(np.random.get_state()[1:3], state)  # noqa: NPY002
    assert forest.random_state is None


def test_xgboost_clones_pickles_and_delegates(binary):
    X, y = binary
    evaluator = clone(quick(XGBClassifier(n_estimators=5, random_state=7))).fit(X, y)
    restored = pickle.loads(pickle.dumps(evaluator))
    own = XGBClassifier(n_estimators=5, random_state=7).fit(X, y)
    np.testing.assert_array_equal(restored.predict_proba(X), own.predict_proba(X))
    assert (restored.ci_, restored.estimator_.random_state) == (evaluator.ci_, 7)
    assert restored.result_.metrics == ["accuracy"]
    assert not hasattr(evaluator, "decision_function")


def test_it_composes_with_pipelines_and_searches(binary):
    last = make_pipeline(StandardScaler(), quick(LogisticRegression())).fit(*binary)
    around = quick(make_pipeline(StandardScaler(), LogisticRegression())).fit(*binary)
    assert last.score(*binary) == around.score(*binary)
    smoothing = [1e9, 1e-9]
    inside = GridSearchCV(quick(), {"estimator__var_smoothing": smoothing}, cv=2).fit(*binary)
    search = GridSearchCV(GaussianNB(), {"var_smoothing": smoothing}, scoring="f1", cv=2)
    outside = quick(search).fit(*binary)
    assert inside.best_estimator_.estimator_.var_smoothing == 1e-9
    assert outside.estimator_.best_params_ == {"var_smoothing": 1e-9}
    assert outside.result_.metrics == ["f1"]


def test_progress_bar_counts_fits_and_estimates_the_time(binary, capsys):
    quick(verbose=1).fit(*binary)
    assert "66/66 [00:00<00:00" in capsys.readouterr().err.replace("00:01<", "00:00<")


@pytest.mark.parametrize(
    ("options", "params", "message"),
    [
        ({"n_resamples": 1}, {}, "n_resamples must be"),
        ({"n_resamples": 10**9}, {}, "100,000"),
        ({"confidence_level": 95}, {}, "such as 0.95"),
        ({"method": "best"}, {}, "method must be one of"),
        ({"method": "bca"}, {}, "valid only for a fixed model"),
        ({"method": "corrected_t", "test_size": 0.2}, {}, "valid only for the folds"),
        ({"scoring": "acuracy"}, {}, "not a valid scoring"),
        ({"scoring": []}, {}, "non-empty"),
        ({"scoring": lambda y_true, prediction: 0}, {}, "labels or scores.*Metric"),
        ({"resampling": KFold()}, {}, "resampling must be"),
        ({"resampling": Bootstrap(5)}, {}, "set n_resamples"),
        ({"resampling": GroupBootstrap()}, {}, "needs groups"),
        ({"test_size": 1.5}, {}, "test_size must be"),
        ({"test_size": 2}, {}, "at least 5"),
        ({"n_jobs": 0}, {}, "n_jobs"),
        ({"random_state": "a"}, {}, "random_state"),
        ({}, {"groups": [1, 2]}, "groups has 2 values for 40 rows"),
        ({}, {"groups": [0, 1] * 20}, "2 groups"),
        ({}, {"groups": [None, 1] * 20}, "missing"),
        ({}, {"sample_weight": [-1] * 40}, "non-negative"),
        ({}, {"X_test": np.ones((9, 1))}, "both or neither"),
        ({}, {"X_test": np.ones((9, 2)), "y_test": [0] * 9}, "1 features but X_test has 2"),
        ({}, {"X_test": np.ones((9, 1)), "y_test": ["a"] * 9}, "same way"),
        ({}, {"X_test": np.ones((9, 1)), "y_test": [0] * 8}, "9 rows and y_test has 8"),
        ({}, {"X_test": np.ones((9, 1)), "y_test": [0] * 9, "groups": range(40)}, "groups_test"),
    ],
)
def test_mistakes_are_named_before_any_fit(options, params, message):
    with pytest.raises(ValueError, match=message):
        quick(Spy.reset(), **options).fit(*with_ids(40), **params)
    assert not Spy.fits


def test_metrics_that_cannot_apply_are_refused(binary):
    with pytest.raises(AttributeError, match="needs predict_proba"):
        quick(LinearSVC(), scoring="neg_log_loss").fit(*binary)
    with pytest.raises(ValueError, match="roc_auc_ovr"):
        quick(scoring="roc_auc").fit(*load_iris(return_X_y=True))
    with pytest.raises(ValueError, match="regression metric"):
        quick(Ridge(), scoring="accuracy").fit(*load_diabetes(return_X_y=True))
