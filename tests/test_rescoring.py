"""Other metrics from kept predictions, the per-class report, and the predictions themselves."""

import json
import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as skm
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, TimeSeriesSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB

import sklearn_bootci as bci
from sklearn_bootci import BootstrapResult, BootstrapWarning, Metric

from .spies import Spy, quick, with_ids

predictions = partial(bci.bootstrap_predictions, random_state=0)
FIRST = ["accuracy", "neg_log_loss"]
LATER = {
    "auc": "roc_auc",
    "recall": partial(skm.recall_score, average=None),
    "right": partial(skm.accuracy_score, normalize=False),
    "own": Metric(lambda y, p, sample_weight=None: np.mean(y > p), response_method="predict"),
}
BLOCKS = bci.BlockBootstrap(block_length=10)


@pytest.mark.parametrize(
    ("options", "params"),
    [
        ({}, {}),
        ({"cv": 3}, {"groups": np.arange(200) // 4}),
        ({"test_size": 0.4}, {"score_weight": 1 + np.arange(200) % 3}),
        ({"cv": TimeSeriesSplit(3), "resampling": BLOCKS}, {}),
        ({"estimator": "frozen"}, {}),
    ],
    ids=["out of bag", "groups", "held out", "backtest", "frozen"],
)
def test_rescoring_gives_what_asking_at_the_start_would(binary, options, params):
    if "estimator" in options:
        options = {"estimator": FrozenEstimator(GaussianNB().fit(*binary))}
    first, later = (
        quick(scoring=scoring, n_resamples=8, **options).fit(*binary, **params).result_
        for scoring in (FIRST, LATER)
    )
    assert first.rescore(LATER).to_dict() == later.to_dict()
    assert first.rescore(LATER).rescore(FIRST).ci == first.ci


def test_rescoring_fits_and_predicts_nothing():
    result = quick(Spy.reset(), n_resamples=5).fit(*with_ids(60)).result_
    Spy.reset()
    assert result.rescore("f1").estimate == pytest.approx(0.4)
    assert not Spy.fits + Spy.calls


def test_a_response_that_was_not_kept_is_named(binary):
    result = quick(LogisticRegression(), scoring="neg_log_loss", cv=3).fit(*binary).result_
    with pytest.raises(ValueError, match=r"reads predict, which was not kept.*\(predict_proba\)"):
        result.classification_report()
    with pytest.raises(
        ValueError, match=r"reads decision_function.*response_method='predict_proba'"
    ):
        result.rescore("roc_auc")
    assert result.rescore(Metric(skm.roc_auc_score, response_method="predict_proba")).estimate > 0.8
    with pytest.raises(ValueError, match="neither the models nor X"):
        result.rescore(lambda model, X, y: 0)
    with pytest.raises(ValueError, match="needs y_score"):
        predictions(binary[1], y_pred=binary[1], scoring="f1").rescore("roc_auc")


def test_a_later_function_still_sees_the_index(binary):
    X, y = binary[0], pd.Series(binary[1], np.arange(200) + 1000)
    scorer = skm.make_scorer(lambda y, labels: np.mean((y == labels) * (y.index > 1100)))
    first, later = (quick(scoring=own, cv=3).fit(X, y).result_ for own in (None, scorer))
    assert first.rescore(scorer).ci == later.ci


def test_saved_predictions_keep_their_positive_class_or_ask_for_it(rng):
    y, risk = np.array(["case", "control"])[rng.integers(2, size=80)], rng.random(80)
    given = {"y_pred": np.where(risk > 0.5, "case", "control"), "y_score": risk}
    first, later = (
        predictions(y, scoring=own, pos_label="case", **given)
        for own in ("accuracy", ["f1", "roc_auc"])
    )
    assert first.rescore(["f1", "roc_auc"]).ci == later.ci
    np.testing.assert_array_equal(first.predictions()["predict"], given["y_pred"])
    np.testing.assert_allclose(first.predictions()["predict_proba"][:, 0], risk)
    with pytest.raises(ValueError, match="ambiguous"):
        predictions(y, scoring="accuracy", **given).rescore("roc_auc")


def test_predictions_are_those_of_cross_val_predict(binary):
    X, y = binary[0], np.array(["no", "yes"])[binary[1]]
    result = quick(scoring=FIRST, cv=KFold(4)).fit(X, y).result_
    found = result.predictions()
    assert list(found) == ["predict", "predict_proba"]
    for method, own in found.items():
        expected = cross_val_predict(GaussianNB(), X, y, cv=KFold(4), method=method)
        np.testing.assert_array_equal(own, expected)
    found["predict_proba"][:] = 0
    assert result.predictions()["predict_proba"].any()


def test_predictions_for_some_rows_say_which(binary):
    evaluator = quick(test_size=0.25).fit(*binary)
    found = evaluator.result_.predictions()
    np.testing.assert_array_equal(found["predict"], evaluator.predict(binary[0][found["indices"]]))
    later = quick(cv=TimeSeriesSplit(3)).fit(*binary).result_.predictions()
    np.testing.assert_array_equal(later["indices"], np.arange(50, 200))


def figures(text):
    """Give each line's words and estimates, without the intervals."""
    return [re.sub(r"\[.*?\]", "", line).split() for line in text.splitlines() if line.strip()]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["classes", "weighted", "pos_label", "multilabel"])
def test_the_report_prints_what_scikit_learns_does(rng, kind):
    y, labels = rng.choice(["cat", "dog", "eel"], 90), rng.choice(["cat", "dog", "fox"], 90)
    options, weights = {"labels": ["cat", "dog", "eel", "fox", "gnu"]}, None
    if kind == "pos_label":
        (y, labels), options = rng.choice(["cat", "dog"], (2, 90)), {"pos_label": "cat"}
    elif kind == "multilabel":
        (y, labels), options = rng.integers(2, size=(2, 90, 3)), {}
    elif kind == "weighted":
        weights = rng.integers(1, 4, size=90)
    result = predictions(y, y_pred=labels, scoring="accuracy", sample_weight=weights, **options)
    expected = skm.classification_report(y, labels, sample_weight=weights)
    expected = figures(re.sub(r"\.0\b", "", expected))
    assert figures(str(result.classification_report()))[: len(expected)] == expected


def test_each_class_is_bounded_by_its_own_count():
    y = np.repeat(["common", "rare", "unheard"], [900, 8, 4])
    with pytest.warns(BootstrapWarning, match=r"Some draws lack precision\[rare\]|unheard"):
        report = predictions(
            y, y_pred=np.where(y == "unheard", "common", y), scoring="accuracy"
        ).classification_report()
    for name, n in ("common", 900), ("rare", 8):
        wilson = stats.binomtest(n, n).proportion_ci(method="wilson")
        assert report.ci[f"recall[{name}]"] == pytest.approx(wilson, abs=0.005)
    assert report.ci["precision[unheard]"] == (0, 1)
    assert report.to_frame().support["f1[rare]"] == 8


def test_a_report_survives_json_and_keeps_labels_as_text():
    y = np.array(["<b>", "a\nb"])[np.arange(40) % 2]
    report = predictions(y, y_pred=y, scoring="accuracy").classification_report()
    assert str(BootstrapResult.from_dict(json.loads(json.dumps(report.to_dict())))) == str(report)
    assert "&lt;b&gt;" in report._repr_html_()
    assert "a\\nb" in str(report)


def test_a_regression_has_no_report(binary):
    with pytest.raises(ValueError, match="needs a classifier"):
        quick(Ridge(), cv=3).fit(binary[0], binary[0][:, 0] ** 2).result_.classification_report()


def test_many_whole_numbers_become_classes_when_a_later_metric_needs_them():
    y, labels = np.arange(600) % 30, np.where(np.arange(600) % 7, np.arange(600) % 30, 0)
    result = predictions(y, y_pred=labels, scoring="neg_mean_absolute_error")
    assert result.rescore("f1_macro").ci == predictions(y, y_pred=labels, scoring="f1_macro").ci
    assert "recall[29]" in result.classification_report().metrics
