"""Targets other than one label or value a row, and estimators of other kinds."""

import pickle
import warnings
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import metrics as skm
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs, make_multilabel_classification
from sklearn.ensemble import IsolationForest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Ridge
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    TimeSeriesSplit,
    cross_val_predict,
    cross_val_score,
)
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, RadiusNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import sklearn_bootci as bci
from sklearn_bootci import BootstrapWarning, Metric

from .spies import quick

predictions = partial(bci.bootstrap_predictions, n_resamples=100, random_state=0)
FOLDS, TAGS = KFold(4), ["news", "art", "sport"]
CONTAINERS = {
    "sparse": sparse.csr_array,
    "sparse matrix": sparse.coo_matrix,
    "list": np.ndarray.tolist,
    "booleans": lambda Y: Y == 1,
    "pandas": lambda Y: pd.DataFrame(Y, np.arange(len(Y))[::-1] % 7, TAGS).astype("Int64"),
    "polars": lambda Y: pl.DataFrame(Y, TAGS),
}


@pytest.fixture
def tagged():
    return make_multilabel_classification(120, n_features=8, n_classes=3, random_state=0)


@pytest.fixture
def censored(rng):
    X = rng.normal(size=(160, 2))
    times = rng.exponential(np.exp(-X[:, 0]))
    return X, np.rec.fromarrays([times < 2, np.minimum(times, 2)], names="event,time")


class Hazard(BaseEstimator):
    """Its risks are the first feature, plus an offset that depends on the training rows."""

    def fit(self, X, y):
        self.offset_ = 1000 * y["time"].mean()
        return self

    def predict(self, X):
        return X[:, 0] + self.offset_

    def score(self, X, y):
        return c_index(y, self.predict(X))


def c_index(y, risk):
    is_earlier = y["event"][:, None] & (y["time"][:, None] < y["time"])
    if not is_earlier.any():
        raise ValueError("No two rows can be compared.")
    return np.mean((risk[:, None] > risk)[is_earlier])


class Tagger(BaseEstimator):
    def fit(self, X, y):
        assert all(type(own) is list for own in (X, y, y[0]))
        self.tag_ = dict(zip(np.concatenate(X), np.concatenate(y), strict=True))
        return self

    def predict(self, X):
        return [[self.tag_.get(word, "O") for word in words] for words in X]


def token_accuracy(y_true, y_pred):
    assert type(y_true) is type(y_pred) is list
    return np.mean(np.concatenate(y_true) == np.concatenate(y_pred))


@pytest.mark.parametrize("container", CONTAINERS)
def test_a_multilabel_target_gives_the_same_in_any_container(tagged, container):
    (X, Y), convert, scoring = tagged, CONTAINERS[container], ["f1_macro", "roc_auc"]
    expected, found = (
        quick(KNeighborsClassifier(), scoring=scoring, n_resamples=4, cv=3).fit(X, own)
        for own in (Y, convert(Y))
    )
    assert found.ci_ == expected.ci_
    guess = expected.predict(X)
    run = partial(predictions, scoring="f1_samples")
    assert run(convert(Y), y_pred=convert(guess)).ci == run(Y, y_pred=guess).ci


@pytest.mark.parametrize("model", [MultiOutputClassifier(GaussianNB()), KNeighborsClassifier()])
def test_multilabel_folds_are_pooled_as_cross_val_predict_gives_them(tagged, model):
    result = quick(model, cv=FOLDS, n_resamples=4).fit(*tagged).result_
    expected = cross_val_predict(model, *tagged, cv=FOLDS)
    np.testing.assert_array_equal(result.predictions()["predict"], expected)
    assert result.metrics == ["accuracy"]
    assert result.estimate == pytest.approx(skm.accuracy_score(tagged[1], expected))


def test_a_label_that_a_fit_never_saw_has_no_chance(tagged):
    X, Y = tagged
    Y[:, 1] = np.arange(len(Y)) < 20
    model = KNeighborsClassifier()
    result = quick(model, scoring="average_precision", cv=FOLDS).fit(X, Y).result_
    assert not result.predictions()["predict_proba"][:30, 1].any()


def test_columns_go_by_name_and_name_the_results(tagged, rng):
    Y = pd.DataFrame(tagged[1], columns=TAGS)
    scores = Y + rng.normal(size=Y.shape) * [1, 2, 3]
    each = partial(skm.roc_auc_score, average=None)
    found = predictions(Y, y_score=scores[TAGS[::-1]], scoring=each).estimate
    assert found == pytest.approx({f"roc_auc[{k}]": each(Y[k], scores[k]) for k in TAGS})
    with pytest.raises(ValueError, match="Name them alike"):
        predictions(Y, y_pred=Y.rename(columns={"art": "arts"}), scoring="f1_micro")
    with pytest.raises(ValueError, match="target's shape"):
        predictions(Y, y_score=scores.to_numpy()[:, :2], scoring="roc_auc")


def test_the_list_that_predict_proba_gives_is_read(tagged):
    model = KNeighborsClassifier().fit(*tagged)
    found = predictions(tagged[1], y_score=model.predict_proba(tagged[0]), scoring="roc_auc")
    assert found.estimate == pytest.approx(skm.get_scorer("roc_auc")(model, *tagged))


def test_a_perfect_multilabel_score_rests_on_rows_and_an_ordinary_one_on_labels(rng):
    Y = rng.integers(2, size=(100, 40))
    assert predictions(Y, y_pred=Y, scoring=skm.hamming_loss).ci.high == pytest.approx(0.036, 0.05)
    flipped = Y ^ (rng.random(Y.shape) < 0.05)
    ci = predictions(Y, y_pred=flipped, scoring=skm.hamming_loss, n_resamples=1000).ci
    assert np.ptp(ci) == pytest.approx(2 * 1.96 * (0.05 * 0.95 / Y.size) ** 0.5, rel=0.2)


def test_a_sparse_target_past_the_limit_is_refused():
    huge = sparse.csr_array((100_000, 100_000), dtype=np.int8)
    with pytest.raises(ValueError, match="Leave out the rarest labels"):
        predictions(huge, y_pred=huge, scoring="f1_micro")


@pytest.mark.parametrize("kind", ["multilabel", "multioutput", "censored"])
def test_every_mode_takes_such_a_target(tagged, censored, kind, tmp_path):
    model, (X, y), scoring = {
        "multilabel": (DecisionTreeClassifier(random_state=0), tagged, "f1_micro"),
        "multioutput": (Ridge(), (tagged[0], tagged[1] + tagged[0][:, :3]), "r2"),
        "censored": (Hazard(), censored, Metric(c_index, greater_is_better=True)),
    }[kind]
    run, groups = partial(quick, scoring=scoring, n_resamples=6), np.arange(len(X)) // 4
    nested = GridSearchCV(GridSearchCV(model, {}, cv=2), {}, cv=2)
    results = [
        run(model, test_size=0.4).fit(X, y).result_,
        run(FrozenEstimator(model.fit(X, y))).fit(X, y).result_,
        run(model, cv=TimeSeriesSplit(3)).fit(X, y).result_,
        run(model, cv=3, resampling=bci.BlockBootstrap()).fit(X, y).result_,
        run(nested, cv=2).fit(X, y, groups=groups).result_,
        make_pipeline(StandardScaler(), run(model, cv=3)).fit(X, y)[-1].result_,
        run(model, cv=3, memory=tmp_path).fit(X, y).result_,
    ]
    assert run(model, cv=3, memory=tmp_path).fit(X, y).ci_ == results[-1].ci
    for result in results:
        assert result.ci.low <= result.estimate <= result.ci.high
        assert pickle.loads(pickle.dumps(result)).rescore(scoring).ci == pytest.approx(result.ci)
    search = GridSearchCV(model, {}, scoring=scoring, cv=3).fit(X, y)
    corrected = bci.bootstrap_search(search, X, y, n_resamples=50, random_state=0)
    assert corrected.estimate == pytest.approx(search.best_score_, abs=0.05)


def test_several_outputs_with_many_classes_are_scored_by_the_estimators_own_rule(rng):
    X = rng.normal(size=(100, 2))
    Y, model = np.array(["low", "mid", "high"])[np.digitize(X, [-1, 1])], GaussianNB()
    model = MultiOutputClassifier(model)
    expected = cross_val_score(model, X, Y, cv=FOLDS).mean()
    assert quick(model, cv=FOLDS, n_resamples=4).fit(X, Y).estimate_ == pytest.approx(expected)


@pytest.mark.parametrize("scoring", [None, skm.make_scorer(c_index)])
def test_risks_of_different_fits_are_not_ranked_together(censored, scoring):
    expected = cross_val_score(Hazard(), *censored, cv=FOLDS).mean()
    evaluator = quick(Hazard(), scoring=scoring, cv=FOLDS).fit(*censored)
    assert evaluator.estimate_ == pytest.approx(expected)
    assert 0.6 < evaluator.ci_.low < expected < evaluator.ci_.high < 0.85


def test_clusters_of_different_fits_are_not_mixed_up():
    X, y = make_blobs(120, centers=[[0, 0], [9, 9], [0, 9]], random_state=0)
    evaluator = quick(KMeans(3, n_init=3), scoring="adjusted_rand_score", cv=4, n_resamples=4)
    assert evaluator.fit(X, np.array(["a", "b", "c"])[y]).estimate_ == 1


def test_without_a_target_a_total_is_for_all_rows():
    X, _ = make_blobs(300, centers=[[0, 0], [9, 9]], random_state=0)
    low, high = quick(KMeans(2, n_init=1), n_resamples=None).fit(X).ci_
    assert -750 < low < -2 * 300 < high < -480  # a row is 2 from its centre, squared
    own = quick(KMeans(2, n_init=1), scoring=lambda model, X: model.score(X) / len(X), cv=3)
    assert own.fit(X).estimate_ == pytest.approx(-2, abs=0.3)
    with pytest.raises(ValueError, match="requires y"):
        quick().fit(X)


@pytest.mark.parametrize("lengths", [(2, 7), (3, 4)], ids=["ragged", "equal"])
def test_lists_of_tags_reach_the_estimator_and_the_scorer_whole(rng, lengths):
    X = [rng.choice(list("abcdefgh"), n).tolist() for n in rng.integers(*lengths, size=60)]
    y = [["B" if word < "d" or rng.random() < 0.1 else "O" for word in words] for words in X]
    scorer = skm.make_scorer(token_accuracy)
    result = quick(Tagger(), scoring=scorer, cv=FOLDS, n_resamples=5).fit(X, y).result_
    expected = [
        tags
        for train, test in FOLDS.split(X)
        for tags in Tagger()
        .fit(*([own[i] for i in train] for own in (X, y)))
        .predict([X[i] for i in test])
    ]
    assert result.predictions()["predict"] == expected
    assert result.estimate == pytest.approx(token_accuracy(y, expected))
    assert predictions(y, y_pred=expected, scoring=token_accuracy).estimate == result.estimate


def test_free_texts_need_not_match_any_true_one():
    answers = [f"Answer number {i}." for i in range(40)]
    guesses = [text.lower() if i % 4 else "no idea" for i, text in enumerate(answers)]

    def matches(y_true, y_pred):
        return np.mean([a.lower() == b for a, b in zip(y_true, y_pred, strict=True)])

    assert predictions(answers, y_pred=guesses, scoring=matches).estimate == 0.75


def test_a_label_can_be_set_against_a_list_of_guesses(rng):
    y, guesses = rng.integers(6, size=80), rng.integers(6, size=(80, 2))
    found = predictions(y, y_pred=guesses, scoring=lambda y, g: (y[:, None] == g).any(1).mean())
    assert found.estimate == (y[:, None] == guesses).any(axis=1).mean()
    with pytest.raises(ValueError, match="as y_score"):
        predictions(y, y_pred=guesses, scoring="accuracy")


@pytest.mark.parametrize("inlier", [1, 0])
def test_an_outlier_detector_is_scored_as_in_cross_validate(rng, inlier):
    is_outlier = rng.random(160) < 0.2
    X, y = rng.normal(size=(160, 3)) * (1 + 2 * is_outlier[:, None]), 1 - 2 * is_outlier
    y, model = (
        y if inlier else is_outlier.astype(int),
        IsolationForest(n_estimators=5, random_state=0),
    )
    of_scores = partial(skm.make_scorer, response_method="decision_function")
    scoring = {
        "auc": "roc_auc",
        "ap": of_scores(skm.average_precision_score, pos_label=-1 if inlier else 0),
        "flagged": skm.make_scorer(lambda y, labels: np.mean(labels == -1)),
    }
    evaluator = quick(model, scoring=scoring, cv=FOLDS, n_resamples=3).fit(X, y)
    for own, scorer in zip(
        evaluator.result_._distributions.values(), scoring.values(), strict=True
    ):
        if hasattr(skm, "d2_brier_score") or scorer is scoring["flagged"]:  # scores, from 1.8
            expected = cross_val_score(model, X, y, scoring=scorer, cv=FOLDS)
            assert own.folds[0] == pytest.approx(expected)
    if not inlier:
        with pytest.raises(ValueError, match="predicts -1 for an outlier"):
            quick(model, scoring="f1").fit(X, y)


class Untagged(BaseEstimator):
    def fit(self, X, y):
        self.model_ = GaussianNB().fit(X, y)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, X):
        return self.model_.predict(X)

    def predict_proba(self, X):
        return self.model_.predict_proba(X)


class MixinLast(Untagged, BaseEstimator, ClassifierMixin):
    pass


@pytest.mark.parametrize("model", [Untagged(), make_pipeline(StandardScaler(), MixinLast())])
def test_a_classifier_without_tags_scores_as_one_with_them(binary, model):
    X, y = binary[0], np.array(["no", "yes"])[binary[1]]
    options = {"scoring": ["accuracy", "f1_macro", "roc_auc"], "cv": FOLDS, "n_resamples": 4}
    expected = quick(**options).fit(X, y).estimate_
    assert quick(model, **options).fit(X, y).estimate_ == pytest.approx(expected)


@pytest.mark.parametrize(("n_classes", "decimals"), [(3, 2), (12, 2), (4, 1)])
def test_rounded_probabilities_are_probabilities(rng, n_classes, decimals):
    y, saved = np.arange(240) % n_classes, rng.dirichlet([2] * n_classes, 240).round(decimals)
    expected = skm.roc_auc_score(y, saved / saved.sum(axis=1, keepdims=True), multi_class="ovo")
    found = predictions(y, y_score=saved.astype(np.float32), scoring="roc_auc_ovo")
    assert found.estimate == pytest.approx(expected, abs=1e-3)
    with pytest.raises(ValueError, match="as probabilities"):
        predictions(y, y_score=saved / 2, scoring="neg_log_loss")


def test_ordered_categories_rank_the_rows_and_are_no_probabilities(rng):
    y, levels = rng.integers(2, size=80), ["low", "mid", "high"]
    grades = pd.Categorical.from_codes(y + rng.integers(2, size=80), levels, ordered=True)
    for given in (
        grades,
        pd.Series(grades).to_frame(),
        pl.Series(list(grades), dtype=pl.Enum(levels)),
    ):
        found = predictions(y, y_score=given, scoring="roc_auc")
        assert found.estimate == pytest.approx(skm.roc_auc_score(y, grades.codes))
    with pytest.raises(ValueError, match="as probabilities"):
        predictions(y, y_score=pd.cut(y, 2), scoring="neg_brier_score")
    with pytest.raises(ValueError, match="ordered categorical"):
        predictions(y, y_score=grades.as_unordered(), scoring="roc_auc")
    kappa, guesses = partial(skm.cohen_kappa_score, weights="linear"), grades[::-1]
    with pytest.raises(ValueError, match="labels= in the order"):
        predictions(grades, y_pred=guesses, scoring=kappa)
    found = predictions(grades, y_pred=guesses, scoring=partial(kappa, labels=levels))
    assert found.estimate == pytest.approx(kappa(grades.codes, guesses.codes))


def test_copies_of_multilabel_rows_are_noticed(tagged):
    X, Y = (np.repeat(own[:60], 3, axis=0) for own in tagged)
    with pytest.warns(BootstrapWarning, match="exact copies"):
        quick(KNeighborsClassifier(), cv=3, n_resamples=3).fit(X, Y)


def test_a_classifier_that_abstains_is_scored_as_in_cross_validate(binary):
    model, options = (
        RadiusNeighborsClassifier(1.2, outlier_label=-1),
        {"cv": FOLDS, "n_resamples": 4},
    )
    with warnings.catch_warnings(record=True, action="always") as log:
        result = quick(model, **options).fit(*binary).result_
        labels = cross_val_predict(model, *binary, cv=FOLDS)
    assert any("count as wrong" in str(own.message) for own in log)
    assert -1 in labels
    found = result.classification_report().estimate
    assert found["accuracy"] == result.estimate == skm.accuracy_score(binary[1], labels)
    assert found["recall[1]"] == pytest.approx(np.mean(labels[binary[1] == 1] == 1))


def test_values_from_an_estimator_without_tags_are_no_labels(binary):
    class Risks(Untagged):
        def predict(self, X):
            return self.predict_proba(X)[:, 1]

    with pytest.raises(ValueError, match="continuous"):
        quick(Risks(), scoring="accuracy").fit(*binary)


def test_lists_of_one_tag_stay_lists():
    tags, guesses = [["cat"], ["act"]] * 20, [["act"], ["act"]] * 20
    assert predictions(tags, y_pred=guesses, scoring=token_accuracy).estimate == 0.5


def test_labels_and_other_models_put_a_frames_columns_in_order(tagged):
    Y, frame = tagged[1], pd.DataFrame(tagged[1], columns=TAGS)
    assert predictions(Y, y_pred=frame[TAGS[::-1]], labels=TAGS, scoring="f1_macro").estimate == 1
    models = {"one": frame, "other": frame[TAGS[::-1]]}
    assert (
        not bci.compare_predictions(Y, y_pred=models, scoring="f1_macro")
        .difference(*models)
        .estimate
    )
    with pytest.raises(ValueError, match="the columns of y_true are"):
        predictions(frame, y_pred=Y, labels=TAGS[::-1], scoring="f1_macro")


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_a_backtest_calls_a_scorer_that_reads_the_model_on_each_splits_own(censored, n_jobs):
    cv = TimeSeriesSplit(3)
    evaluator = quick(Hazard(), cv=cv, n_resamples=100, n_jobs=n_jobs).fit(*censored)
    assert evaluator.estimate_ == pytest.approx(cross_val_score(Hazard(), *censored, cv=cv).mean())
    stored = quick(Hazard(), scoring=skm.make_scorer(c_index), cv=cv, n_resamples=100)
    np.testing.assert_allclose(evaluator.scores_, stored.fit(*censored).scores_)
    assert __name__.encode() not in pickle.dumps(evaluator.result_)


def test_one_hot_targets_have_a_log_loss(rng):
    y, proba = np.eye(3, dtype=int)[rng.integers(3, size=50)], rng.dirichlet([1, 1, 1], 50)
    found, by_class = (
        predictions(own, y_score=proba, scoring=skm.log_loss) for own in (y, y.argmax(1))
    )
    assert found.estimate == pytest.approx(skm.log_loss(y, proba))
    assert found.ci == pytest.approx(by_class.ci)
