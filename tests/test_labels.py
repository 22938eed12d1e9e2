"""Score columns and labels are read one way, or refused."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn import metrics as skm
from sklearn.frozen import FrozenEstimator
from sklearn.naive_bayes import GaussianNB

from sklearn_bootci import bootstrap_predictions, compare_predictions, scorers

from .spies import quick

predictions = partial(bootstrap_predictions, n_resamples=20, random_state=0)
CODES = np.arange(90) % 3
PROBA = softmax(np.random.default_rng(0).normal(size=(90, 3)) + np.eye(3)[CODES], axis=1)
IS_CASE, RISK = CODES == 0, PROBA[:, 0]


@given(
    classes=st.sampled_from([["a", "b", "c"], [1, 2, 3], [-1.0, 0.0, 7.0]]),
    order=st.permutations(range(3)),
    told_by=st.sampled_from(["labels", "pandas", "polars"]),
)
def test_columns_in_any_order_go_by_labels_or_by_their_names(classes, order, told_by):
    labels, scores = np.array(classes)[order], PROBA[:, order]
    given = {
        "labels": {"y_score": scores, "labels": labels},
        "pandas": {"y_score": pd.DataFrame(scores, columns=labels)},
        "polars": {"y_score": pl.DataFrame(scores, schema=list(map(str, labels)))},
    }[told_by]
    result = predictions(np.array(classes)[CODES], scoring="neg_log_loss", **given)
    assert result.estimate == pytest.approx(-skm.log_loss(CODES, PROBA))


def test_a_column_of_an_absent_class_must_be_told():
    seen = CODES < 2
    expected = -skm.log_loss(CODES[seen], PROBA[seen], labels=range(3))
    call = partial(predictions, y_score=PROBA[seen], scoring="neg_log_loss")
    with pytest.raises(ValueError, match="labels="):
        call(CODES[seen] + 1)  # 0 to 2, or 1 to 3
    named = pd.DataFrame(PROBA[seen], columns=[1, 2, 3])
    for result in (
        call(CODES[seen]),
        call(CODES[seen] + 1, labels=[1, 2, 3]),
        call(CODES[seen] + 1, y_score=named),
    ):
        assert result.estimate == pytest.approx(expected)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"y_score": pd.DataFrame(PROBA, columns=["p_z", "p_x", "p_y"])}, "labels="),
        ({"y_score": pd.DataFrame(PROBA, columns=list("zxy")), "labels": list("xyz")}, "matched"),
        ({"y_score": pd.DataFrame(PROBA, columns=["xyz_z", "xyz_y", "xyz_x"])}, "labels="),
        ({"y_score": PROBA, "labels": list("xy")}, "must list each"),
        ({"y_score": PROBA, "labels": list("xyzz")}, "must list each"),
        ({"y_score": RISK}, "ambiguous|one column per class"),
    ],
)
def test_columns_that_contradict_the_labels_are_refused(given, message):
    with pytest.raises(ValueError, match=message):
        predictions(np.array(list("xyz"))[CODES], scoring="accuracy", y_pred=["x"] * 90, **given)


@pytest.mark.parametrize("labels", [("case", "control"), ("yes", "no"), (1, 2), (4, 2)])
def test_one_vector_needs_its_class(labels):
    y = np.where(IS_CASE, *labels)
    call = partial(predictions, y, scoring=["roc_auc", "average_precision"])
    with pytest.raises(ValueError, match=r"ambiguous.*pos_label"):
        call(y_score=RISK, scoring="roc_auc")
    expected = skm.roc_auc_score(IS_CASE, RISK), skm.average_precision_score(IS_CASE, RISK)
    frame = pd.DataFrame({labels[1]: 1 - RISK, labels[0]: RISK})
    for scores in RISK, frame:
        result = call(y_score=scores, pos_label=labels[0])
        assert tuple(result.estimate.values()) == pytest.approx(expected)
    assert call(y_score=RISK, labels=labels[:1], scoring="roc_auc").estimate == pytest.approx(
        expected[0]
    )


def test_a_vector_may_be_named_for_its_class():
    y, named = np.where(IS_CASE, "case", "control"), pd.Series(RISK, name="case")
    call = partial(predictions, y, y_score=named, scoring="roc_auc")
    assert call().estimate == pytest.approx(skm.roc_auc_score(IS_CASE, RISK))
    with pytest.raises(ValueError, match="ambiguous"):
        call(pos_label="control")
    # An unnamed pandas column is called 0, which says nothing about class 0.
    assert predictions(
        IS_CASE, y_score=pd.DataFrame(RISK), scoring="roc_auc"
    ).estimate == pytest.approx(call().estimate)


@pytest.mark.parametrize("name", [0, False, "0"])
def test_a_vector_that_may_be_named_for_class_0_must_be_told(name):
    call = partial(predictions, 1 * IS_CASE, y_score=pd.Series(RISK, name=name), scoring="roc_auc")
    with pytest.raises(ValueError, match="ambiguous"):
        call()
    assert call(pos_label=1).estimate == pytest.approx(1 - call(pos_label=0).estimate)


def test_a_function_that_looks_for_the_users_labels_is_not_given_codes():
    def brier(y_true, risk):
        return np.mean((risk - (y_true == "case")) ** 2)

    call = partial(predictions, np.where(IS_CASE, "case", "control"), y_score=RISK, scoring=brier)
    with pytest.raises(ValueError, match="gets the labels as 0 and 1"):
        call(pos_label="case")
    with pytest.raises(ValueError, match="ambiguous"):
        call(labels=["case"])


def test_a_metric_of_labels_says_nothing_about_a_vector():
    def call(y, other, **told):
        scoring = {"auc": "roc_auc", "tnr": skm.make_scorer(skm.recall_score, pos_label=other)}
        return predictions(y, y_pred=y[::-1], y_score=RISK, scoring=scoring, **told).estimate

    y = np.where(IS_CASE, "case", "control")
    with pytest.raises(ValueError, match="ambiguous"):
        call(y, "control")
    expected = {"auc": skm.roc_auc_score(IS_CASE, RISK), "tnr": 0.5}
    assert call(y, "control", pos_label="case") == call(1 * IS_CASE, 0) == pytest.approx(expected)


def own_brier(y_true, risk, pos_label=1):
    return np.mean(((y_true == pos_label) - risk) ** 2)


@pytest.mark.parametrize(
    "scoring",
    [partial(skm.brier_score_loss, pos_label=1), scorers.net_benefit(0.2, pos_label=1), own_brier],
)
def test_a_metrics_own_positive_class_never_flips_a_vector(scoring):
    with pytest.raises(ValueError, match="ambiguous"):
        predictions(2 - IS_CASE, y_score=RISK, scoring=scoring)
    both = predictions(2 - IS_CASE, y_score=np.c_[RISK, 1 - RISK], scoring=scoring)
    assert both.estimate == pytest.approx(
        predictions(IS_CASE, y_score=RISK, scoring=scoring).estimate
    )


def test_each_models_columns_go_by_their_own_names():
    y, frame = np.array(list("xyz"))[CODES], pd.DataFrame(PROBA, columns=list("xyz"))
    models = {"sorted": frame, "shuffled": frame[list("zxy")]}
    comparison = compare_predictions(y, y_score=models, scoring="roc_auc_ovr", n_resamples=20)
    assert comparison.difference("sorted", "shuffled").estimate == 0


@pytest.mark.parametrize(
    ("true", "predicted"),
    [
        (["cat", "dog"], ["Cat", "Dog"]),
        (["cat", "dog"], ["cat ", "dog"]),
        (["cat", "dog"], ["a cat", "dog"]),
        (["café", "tea"], ["cafe", "tea"]),
        (["1", "2"], ["1.0", "2.0"]),
        ([0, 1], [-1, 1]),
        ([1, 2], [0, 1]),
        ([1, 2, 3], [0, 1, 2]),
    ],
)
def test_labels_spelt_another_way_are_refused(true, predicted):
    with pytest.raises(ValueError, match=r"same way.*labels="):
        predictions(true * 20, y_pred=predicted * 20, scoring="accuracy")
    X = np.arange(20.0 * len(true))[:, None]
    with pytest.raises(ValueError, match="same way"):
        quick().fit(X, true * 20, X_test=X, y_test=predicted * 20)


def test_one_stray_spelling_is_refused_also_in_a_frozen_model():
    y, X = ["cat", "dog"] * 20, np.arange(40.0)[:, None]
    with pytest.raises(ValueError, match=r"\['Dog.'\]"):
        predictions(y, y_pred=[*y[:-1], "Dog."], scoring=lambda t, p: np.mean(t == p))
    with pytest.raises(ValueError, match="frozen model"):
        quick(FrozenEstimator(GaussianNB().fit(X, ["Cat", "Dog"] * 20))).fit(X, y)


def test_labels_that_really_differ_are_scored():
    y = ["A+", "B+"] * 20
    assert predictions(y, y_pred=["A-", *y[1:]], scoring="accuracy").estimate == 39 / 40
    confirmed = {"y_pred": ["unsure", "B+"] * 20, "labels": ["A+", "B+", "unsure"]}
    assert predictions(y, scoring="accuracy", **confirmed).estimate == 0.5
    assert predictions(y, y_pred=["x", "y"] * 20, scoring="adjusted_rand_score").estimate == 1
    assert predictions([1] * 20, y_pred=[0] * 20, scoring="accuracy").estimate == 0


@pytest.mark.parametrize("gap", [np.nan, None, pd.NA])
@pytest.mark.parametrize("container", [list, tuple])
@pytest.mark.parametrize("argument", ["y_true", "y_pred", "groups"])
def test_a_gap_among_texts_does_not_become_a_text(argument, container, gap):
    given = {"y_true": ["a", "b"] * 10, "y_pred": ["a", "b"] * 10, "groups": list("abcdefghij") * 2}
    given[argument] = container([gap, *given[argument][1:]])
    with pytest.raises(ValueError, match=f"{argument} contains missing"):
        predictions(scoring="accuracy", **given)


def test_a_gap_in_a_list_of_subgroups_is_a_subgroup_and_a_text_is_a_text():
    y = np.array(["<NA>", "nan", "None", "NaT"] * 10, dtype=object)
    result = predictions(y, y_pred=list(y), scoring="accuracy")
    assert list(result.subgroups(["a", np.nan] * 20).results) == ["(missing)", "a"]
