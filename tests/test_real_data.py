"""Groups, weights, containers and labels, as people really hold them."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import (
    accuracy_score,
    f1_score,
    fbeta_score,
    make_scorer,
    recall_score,
    roc_auc_score,
)
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.svm import SVC
from xgboost import XGBClassifier

from sklearn_bootci import (
    Bootstrap,
    BootstrapWarning,
    StratifiedBootstrap,
    bootstrap_predictions,
    bootstrap_statistic,
)

from .spies import Spy, quick, with_ids


@pytest.mark.parametrize("test_size", [None, 0.4])
def test_groups_stop_a_model_from_recognising_patients(patients, test_size):
    X, y, groups = patients
    evaluator = quick(KNeighborsClassifier(1), test_size=test_size)
    assert evaluator.fit(X, y).estimate_ > 0.9
    low, high = evaluator.fit(X, y, groups=groups).ci_
    assert low < 0.5 < high
    assert evaluator.estimate_ < 0.7


def test_groups_on_both_sides_of_a_held_out_split_are_reported(patients):
    X, y, groups = patients
    with pytest.warns(BootstrapWarning, match="50 groups are in both"):
        quick().fit(X, y, groups=groups, X_test=X + 0.01, y_test=y, groups_test=groups)


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("in_pipeline", [False, True])
def test_per_row_parameters_follow_their_rows_into_fit_and_score(routing, in_pipeline):
    X, y = with_ids(60)
    ids = np.arange(60)
    with config_context(enable_metadata_routing=routing):
        model = Spy.reset()
        if routing:
            model.set_fit_request(sample_weight=True, extra=True, eval_set=True)
        prefix = "spy__" if in_pipeline and not routing else ""
        params = {f"{prefix}extra": list(-ids), f"{prefix}eval_set": X + 99}
        model = make_pipeline(FunctionTransformer(), model) if in_pipeline else model
        evaluator = quick(model).fit(X, y, sample_weight=ids + 1, **params)
    for fit in Spy.fits:
        np.testing.assert_array_equal(fit["weight"], fit["ids"] + 1)
        np.testing.assert_array_equal(fit["extra"], -fit["ids"])
        np.testing.assert_array_equal(fit["eval_set"], X + 99)
    right = (ids % 3 == 0) == y
    assert evaluator.estimate_ == pytest.approx(np.average(right, weights=ids + 1))
    scored = Spy.calls[-1][2]
    assert evaluator.scores_[-1] == pytest.approx(np.average(right[scored], weights=scored + 1))


def test_routing_honours_aliases_and_refusals(binary, rng):
    X, y = binary
    weights = rng.random(200)
    with config_context(enable_metadata_routing=True):
        model = FrozenEstimator(GaussianNB().fit(X, y))
        scoring = {
            "aliased": make_scorer(accuracy_score).set_score_request(sample_weight="cost"),
            "declined": make_scorer(accuracy_score).set_score_request(sample_weight=False),
            "default": "accuracy",
        }
        estimates = (
            quick(model, scoring=scoring)
            .fit(X, y, cost=weights, sample_weight=1 - weights)
            .estimate_
        )
        with pytest.raises(TypeError, match="Nothing takes"):
            quick().fit(X, y, typo=weights)
    right = model.predict(X) == y
    expected = [np.average(right, weights=w) for w in (weights, None, 1 - weights)]
    assert list(estimates.values()) == pytest.approx(expected)


def test_held_out_rows_bring_their_own_weights(binary, rng):
    X, y = binary
    weights = rng.random(100)
    evaluator = quick().fit(
        X[:100], y[:100], X_test=X[100:], y_test=y[100:], sample_weight_test=weights
    )
    assert evaluator.estimate_ == pytest.approx(evaluator.score(X[100:], y[100:], weights))


def test_a_scorer_that_takes_no_weights_says_so(binary):
    with pytest.warns(BootstrapWarning, match="unweighted"):
        quick(scoring=lambda m, X, y: m.score(X, y)).fit(*binary, sample_weight=np.ones(200))


def test_xgboost_stops_early_on_rows_set_aside_but_not_on_scored_rows(binary):
    X, y = binary
    model = XGBClassifier(n_estimators=50, early_stopping_rounds=2)
    evaluator = quick(model, n_resamples=5).fit(
        X[:100], y[:100], eval_set=[(X[100:], y[100:])], verbose=False
    )
    assert evaluator.estimator_.best_iteration < 40
    with pytest.raises(ValueError, match="early stopping would see them"):
        quick(model).fit(X, y, eval_set=[(X, y)])


def test_draws_are_not_stratified_unless_asked(rng):
    y = (np.arange(1000) < 50).astype(int)
    options = {
        "y_score": rng.uniform(0.04, 0.06, 1000),
        "scoring": "neg_brier_score",
        "random_state": 0,
    }
    expected = np.std((options["y_score"] - y) ** 2) / 1000**0.5
    assert bootstrap_predictions(y, **options).standard_error == pytest.approx(expected, rel=0.1)
    assert (
        bootstrap_predictions(y, resampling=StratifiedBootstrap(), **options).standard_error
        < expected / 6
    )


@pytest.mark.parametrize("test_size", [None, 0.3])
def test_a_precomputed_kernel_is_sliced_both_ways(binary, test_size):
    X, y = binary
    precomputed = quick(SVC(kernel="precomputed"), test_size=test_size).fit(X @ X.T, y)
    np.testing.assert_allclose(
        precomputed.scores_, quick(SVC(kernel="linear"), test_size=test_size).fit(X, y).scores_
    )


def test_an_index_join_inside_a_pipeline_keeps_its_rows(binary, rng):
    X, y = binary
    frame = pd.DataFrame(X, index=rng.integers(20, size=200)).add_prefix("x")
    joined = make_pipeline(
        FunctionTransformer(lambda f: f.join(f.add_suffix("_copy"))), GaussianNB()
    )
    assert quick(joined).fit(frame, y).ci_ == quick().fit(np.c_[X, X], y).ci_


def test_named_columns_categories_and_gaps_reach_the_estimator(binary, rng):
    X, y = binary
    frame = pd.DataFrame(
        {"a": np.where(rng.random(200) < 0.1, np.nan, X[:, 0]), "b": pd.Categorical(y)}
    )
    prepare = make_column_transformer((SimpleImputer(), ["a"]), (OneHotEncoder(), ["b"]))
    for model in (
        make_pipeline(prepare, LogisticRegression()),
        XGBClassifier(n_estimators=3, enable_categorical=True),
    ):
        evaluator = quick(model, n_resamples=3, test_size=0.3).fit(frame, y)
        assert (evaluator.scores_ == 1).all()
        assert list(evaluator.feature_names_in_) == ["a", "b"]


def test_a_list_of_texts_works():
    model = make_pipeline(CountVectorizer(), MultinomialNB())
    assert quick(model).fit(["good film", "bad film"] * 20, ["up", "down"] * 20).estimate_ == 1


@pytest.mark.parametrize("labels", [("no", "yes"), (False, True), (1, 2), (-1, 1), (0.0, 1.0)])
@pytest.mark.parametrize(
    "wrap", [np.array, list, pd.Series, lambda y: pd.Series(y, dtype="category")]
)
def test_any_labels_give_the_same_intervals(binary, labels, wrap):
    X, y = binary

    def scoring(positive):
        names = {name: name for name in ("accuracy", "roc_auc", "neg_log_loss", "neg_brier_score")}
        return names | {"f1": make_scorer(f1_score, pos_label=positive)}

    relabelled = quick(scoring=scoring(labels[1])).fit(X, wrap([labels[code] for code in y]))
    assert relabelled.ci_ == quick(scoring=scoring(1)).fit(X, y).ci_


def test_an_unclear_positive_class_is_raised_before_the_loop():
    X, y = with_ids(40)
    with pytest.raises(ValueError, match=r"ambiguous among the labels \['no', 'yes'\].*pos_label"):
        quick(Spy.reset(), scoring="f1").fit(X, np.where(y, "yes", "no"))
    assert not Spy.fits
    with pytest.warns(BootstrapWarning, match=r"takes 1 as the positive class of \[1, 2\]"):
        quick(scoring="recall").fit(X, y + 1)


def test_four_rows_are_refused():
    with pytest.raises(ValueError, match="4 rows"):
        quick().fit(*with_ids(4))


def test_selection_inside_the_evaluator_finds_nothing_in_noise(rng):
    X, y = rng.normal(size=(100, 2000)), np.arange(100) % 2
    low, high = quick(make_pipeline(SelectKBest(), GaussianNB())).fit(X, y).ci_
    assert low < 0.5 < high


def test_scores_without_a_model_belong_to_pos_label(rng):
    y = np.arange(100) % 2
    risk, names = (rng.random(100) + y / 2) / 1.5, np.where(y, "case", "control")
    scoring = ["roc_auc", "average_precision", "neg_brier_score"]
    named = bootstrap_predictions(names, y_score=risk, scoring=scoring, pos_label="case")
    assert named.estimate == pytest.approx(
        bootstrap_predictions(y, y_score=risk, scoring=scoring).estimate
    )
    assert bootstrap_predictions(y, y_score=risk, scoring=roc_auc_score).estimate == pytest.approx(
        roc_auc_score(y, risk)
    )
    with pytest.raises(ValueError, match=r"which of \['case', 'control'\].*pos_label"):
        bootstrap_predictions(names, y_score=risk, scoring="roc_auc")
    with pytest.raises(ValueError, match="ambiguous"), pytest.warns(BootstrapWarning):
        bootstrap_predictions(y + 1, y_score=risk, scoring=scoring)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y_score": [0.5] * 10, "scoring": "f1"}, "needs y_pred"),
        ({"y_pred": [1] * 10, "scoring": "roc_auc"}, "needs y_score"),
        ({"y_score": range(10), "scoring": "neg_log_loss"}, "probabilities"),
        ({"y_score": [np.nan] * 10, "scoring": "roc_auc"}, "NaN"),
        ({"y_pred": [0.3] * 10, "scoring": "accuracy"}, "continuous"),
        ({"y_pred": [1] * 9, "scoring": "accuracy"}, "9 values for 10 rows"),
        ({"y_pred": [1] * 10, "scoring": lambda model, X, y: 1}, "needs a model"),
    ],
)
def test_unusable_predictions_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        bootstrap_predictions([0, 1] * 5, **arguments)


def test_a_statistic_gets_the_frame_and_may_return_a_dict(rng):
    frame = pd.DataFrame(rng.normal(size=(50, 2)), columns=["a", "b"], index=[0] * 50)
    both = bootstrap_statistic(frame, lambda f: f.mean().to_dict(), n_resamples=50, random_state=0)
    alone = bootstrap_statistic(list(frame.b), np.mean, n_resamples=50, random_state=0, n_jobs=2)
    assert both.ci["b"] == pytest.approx(alone.ci)


@pytest.mark.parametrize("scoring", ["recall", recall_score, make_scorer(recall_score)])
def test_pos_label_reaches_every_kind_of_metric(rng, scoring):
    y, labels = rng.choice(["a", "b"], size=(2, 100))
    result = bootstrap_predictions(y, y_pred=labels, scoring=scoring, pos_label="a")
    assert result.estimate == pytest.approx(recall_score(y, labels, pos_label="a"))


def test_functions_of_predictions_get_what_they_expect(rng):
    y, logits = np.arange(100) % 2, rng.normal(size=(100, 2))
    labels, estimate = logits.argmax(axis=1), partial(bootstrap_predictions, n_resamples=20)
    f2 = partial(fbeta_score, beta=2)
    assert estimate(y, y_pred=labels, scoring=f2).estimate == pytest.approx(f2(y, labels))
    auc = roc_auc_score(y, logits[:, 1] - logits[:, 0])
    assert estimate(y, y_score=logits, scoring="roc_auc").estimate == pytest.approx(auc)
    with pytest.raises(ValueError, match="unclear whether"):
        estimate(y, y_pred=labels, y_score=logits, scoring=lambda t, s: roc_auc_score(t, s))
    counts = np.arange(100)
    errors = estimate(counts, y_pred=counts + y, scoring=lambda t, p: abs(t - p).mean())
    assert errors.subgroups(counts < 50).results[True].estimate == 0.5


@pytest.mark.parametrize("frozen", [False, True])
def test_a_scorer_can_look_rows_up_by_their_index(binary, rng, frozen):
    index = rng.permutation(200)
    X, y = pd.DataFrame(binary[0], index), pd.Series(binary[1], index)
    costs = pd.Series(rng.random(200) ** 4, index)
    by_index = make_scorer(lambda t, p: accuracy_score(t, p, sample_weight=costs.loc[t.index]))
    model = GaussianNB().fit(X, y)
    evaluator = quick(FrozenEstimator(model) if frozen else model, scoring=by_index).fit(X, y)
    if frozen:
        assert evaluator.estimate_ == pytest.approx(by_index(model, X, y))
    else:
        expected = cross_val_score(model, X, y, scoring=by_index, cv=Bootstrap(30, random_state=0))
        np.testing.assert_allclose(evaluator.scores_, expected)


def test_routing_reaches_through_the_evaluator_and_its_pipeline(binary, rng):
    weights = rng.random(200)
    with config_context(enable_metadata_routing=True):
        model = (
            GaussianNB().set_fit_request(sample_weight=True).set_score_request(sample_weight=True)
        )
        ours, plain = (
            cross_val_score(m, *binary, cv=2, params={"sample_weight": weights})
            for m in (quick(model), model)
        )
        np.testing.assert_allclose(ours, plain)
        declining = make_pipeline(model.set_score_request(sample_weight=False))
        scores = quick(declining).fit(*binary, sample_weight=np.where(binary[1], 1, 1e-3)).scores_
    assert scores.mean() < 0.9


def test_a_metric_that_writes_to_its_predictions_spoils_nothing(rng):
    def in_place(y_true, y_pred):
        y_pred -= y_true
        return np.abs(y_pred).mean()

    y, values = rng.normal(size=(2, 50))
    result = bootstrap_predictions(y, y_pred=values, scoring=in_place, n_resamples=20)
    assert result.estimate == pytest.approx(np.abs(values - y).mean())
