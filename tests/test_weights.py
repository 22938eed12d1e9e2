"""Weights for the fit, and weights for the scores."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import config_context
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import average_precision_score, get_scorer
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.utils.class_weight import compute_sample_weight

import sklearn_bootci as bci
from sklearn_bootci._data.weights import check_class_shares

from .spies import quick

ASK, WEIGHTED = "score_weight=1", "The scores are weighted."


@pytest.fixture
def rare(rng):
    y = rng.random(600) < 0.1
    return rng.normal(size=(600, 2)) + y[:, None], y, compute_sample_weight("balanced", y)


def by_folds(model=None, scoring="average_precision"):
    return quick(model, scoring=scoring, cv=StratifiedKFold(3), n_resamples=4)


ENTRY_POINTS = {
    "out of bag": lambda X, y, **w: by_folds().fit(X, y, **w).result_,
    "test_size": lambda X, y, **w: quick(test_size=0.3).fit(X, y, **w).result_,
    "comparison": lambda X, y, **w: bci.compare_estimators(
        {"a": GaussianNB(), "b": GaussianNB()}, X, y, cv=3, n_resamples=4, **w
    ),
    "search": lambda X, y, **w: bci.bootstrap_search(
        GridSearchCV(GaussianNB(), {"var_smoothing": [0.1]}).fit(X, y), X, y, n_resamples=20, **w
    ),
}


@pytest.mark.parametrize("name", ENTRY_POINTS)
def test_balancing_weights_are_asked_about_and_either_answer_is_shown(rare, name):
    X, y, weights = rare
    with pytest.raises(ValueError, match=f"class True .* of them instead of .*{ASK}"):
        ENTRY_POINTS[name](X, y, sample_weight=weights)
    assert WEIGHTED not in str(ENTRY_POINTS[name](X, y, sample_weight=weights, score_weight=1))
    assert WEIGHTED in str(ENTRY_POINTS[name](X, y, sample_weight=weights, score_weight=weights))


@pytest.mark.parametrize("weighs_scores", [False, True])
@pytest.mark.parametrize("weighs_fit", [False, True])
def test_each_weight_goes_to_its_own_place(rare, weighs_fit, weighs_scores):
    X, y, weights = rare
    params = {"sample_weight": weights} if weighs_fit else {}
    options = {"cv": StratifiedKFold(3), "params": params, "method": "predict_proba"}
    risks = cross_val_predict(GaussianNB(), X, y, **options)[:, 1]
    expected = np.average((risks - y) ** 2, weights=weights if weighs_scores else None)
    run = by_folds(scoring="neg_brier_score")
    run.fit(X, y, score_weight=weights.tolist() if weighs_scores else 1, **params)
    assert run.estimate_ == pytest.approx(-expected)


def test_with_held_out_rows_score_weight_is_theirs(rare):
    X, y, weights = rare
    run, test = quick(scoring="average_precision"), {"X_test": X[400:], "y_test": y[400:]}
    for own, expected in (1, None), (weights[400:], weights[400:]):
        run.fit(X[:400], y[:400], sample_weight=weights[:400], score_weight=own, **test)
        risks = run.predict_proba(X[400:])[:, 1]
        assert run.estimate_ == pytest.approx(
            average_precision_score(y[400:], risks, sample_weight=expected)
        )
    with pytest.raises(ValueError, match="400 values for 200 rows"):
        run.fit(X[:400], y[:400], score_weight=weights[:400], **test)
    with pytest.raises(ValueError, match="Pass one"):
        run.fit(X[:400], y[:400], score_weight=1, sample_weight_test=weights[400:], **test)


def test_there_is_no_question_where_weights_have_one_meaning(rare, tmp_path):
    X, y, weights = rare
    result = quick(FrozenEstimator(GaussianNB().fit(X, y))).fit(X, y, sample_weight=weights).result_
    result.to_html(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text("utf-8").count(WEIGHTED) == 2
    fixed = bci.bootstrap_predictions(y, y_pred=y, scoring="f1", sample_weight=weights)
    for shown in fixed, result.subgroups(X[:, 0] > 0), type(result).from_dict(result.to_dict()):
        assert WEIGHTED in str(shown)


@pytest.mark.parametrize("requested", [False, True])
def test_a_scorers_request_is_an_answer(rare, requested):
    X, y, weights = rare
    with config_context(enable_metadata_routing=True):
        scorer = get_scorer("accuracy").set_score_request(sample_weight=requested)
        run = by_folds(GaussianNB().set_fit_request(sample_weight=True), scorer)
        assert (WEIGHTED in str(run.fit(X, y, sample_weight=weights).result_)) == requested


@pytest.mark.parametrize("wrong", [0, 2.5, "balanced", [1, 2]])
def test_score_weight_is_checked(binary, wrong):
    with pytest.raises(ValueError, match="score_weight"):
        quick().fit(*binary, score_weight=wrong)


@given(st.integers(0, 99), st.integers(2, 6), st.sampled_from([60, 500, 5000]))
def test_weights_that_ignore_the_class_pass_and_balancing_ones_do_not(seed, n_classes, n_rows):
    rng, labels = np.random.default_rng(seed), list(range(n_classes))
    y = np.r_[labels, np.minimum(rng.geometric(0.75, n_rows), n_classes) - 1]
    check_class_shares(rng.lognormal(0, 0.7, len(y)), y, labels)
    with pytest.raises(ValueError, match=ASK):
        check_class_shares(compute_sample_weight("balanced", y), y, labels)
