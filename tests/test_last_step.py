"""Inside a pipeline or a search, the evaluator gives what it gives around them."""

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn import config_context
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest, SequentialFeatureSelector
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import RidgeClassifierCV
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    GroupKFold,
    HalvingGridSearchCV,
    RandomizedSearchCV,
    TimeSeriesSplit,
    cross_val_predict,
    cross_validate,
)
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsTransformer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from sklearn_bootci import BootstrapWarning

from .spies import Spy, quick, with_ids

WRAP = "Wrap the whole pipeline"


def brief(estimator=None, **options):
    return quick(estimator, **{"n_resamples": 4, "cv": 4} | options)


def held_out(estimator=None, **options):
    return quick(estimator, n_resamples=4, **options)


@pytest.fixture
def noise(rng):
    return rng.normal(size=(80, 500)), np.arange(80) % 2


class Subclass(Pipeline):
    pass


SHAPES = {
    "flat": lambda last: make_pipeline(StandardScaler(), SelectKBest(), last),
    "nested last": lambda last: make_pipeline(SelectKBest(), make_pipeline(StandardScaler(), last)),
    "nested first": lambda last: make_pipeline(make_pipeline(SelectKBest(), PCA(3)), last),
    "passthrough": lambda last: make_pipeline("passthrough", SelectKBest(), None, last),
    "subclass": lambda last: Subclass([("select", SelectKBest()), ("last", last)]),
}


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_last_step_evaluates_the_whole_pipeline(noise, shape, routing):
    evaluator = brief()
    with config_context(enable_metadata_routing=routing):
        pipeline = SHAPES[shape](evaluator).fit(*noise)
    assert evaluator.ci_ == brief(SHAPES[shape](GaussianNB())).fit(*noise).ci_
    assert evaluator.ci_.low < 0.5
    plain = SHAPES[shape](GaussianNB()).fit(*noise)
    np.testing.assert_allclose(pipeline.predict_proba(noise[0]), plain.predict_proba(noise[0]))
    assert isinstance(evaluator.estimator_, GaussianNB)


def test_a_sampler_is_refitted_and_never_touches_scored_rows(rng):
    imblearn = pytest.importorskip("imblearn")
    X, y = rng.normal(size=(300, 8)), np.arange(300) % 10 == 0
    steps, knn = [imblearn.over_sampling.SMOTE(), StandardScaler()], KNeighborsClassifier(1)
    inside = imblearn.pipeline.make_pipeline(*steps, brief(knn, scoring="balanced_accuracy"))
    around = brief(imblearn.pipeline.make_pipeline(*steps, knn), scoring="balanced_accuracy")
    groups = np.arange(300) // 3
    inside.fit(X, y, bootstrapevaluator__groups=groups)
    assert inside[-1].ci_ == around.fit(X, y, groups=groups).ci_
    assert inside[-1].estimate_ < 0.7
    assert inside[-1].estimator_.n_samples_fit_ == 540


@pytest.mark.parametrize("how", ["prefix", "routing", "transform_input"])
def test_held_out_rows_pass_through_the_earlier_steps(how):
    X, y = make_classification(300, shift=5, scale=30, random_state=0)
    forest, test = RandomForestClassifier(3), {"X_test": X[150:], "y_test": y[150:]}
    pipeline = make_pipeline(StandardScaler(), SelectKBest(k=5), held_out(forest))
    pipeline.set_params(transform_input=["X_test"] if how == "transform_input" else None)
    if how == "prefix":
        test = {f"bootstrapevaluator__{name}": value for name, value in test.items()}
    with config_context(enable_metadata_routing=how != "prefix"):
        pipeline.fit(X[:150], y[:150], **test)
    assert pipeline[-1].estimate_ == pytest.approx(pipeline.score(X[150:], y[150:]))


def test_with_test_size_the_last_step_keeps_to_the_training_rows():
    pipeline = make_pipeline(FunctionTransformer(), held_out(Spy.reset(), test_size=0.25))
    pipeline.fit(*with_ids(80))
    np.testing.assert_array_equal(pipeline[-1].estimator_.ids_, Spy.fits[0]["ids"])
    assert len(Spy.fits[0]["ids"]) == 60


class Tagger(TransformerMixin, BaseEstimator):
    def fit(self, X, y, tags=None):
        np.testing.assert_array_equal(tags, X[:, 0])
        self.is_fitted_ = True
        return self

    def transform(self, X):
        return X


@pytest.mark.parametrize("routing", [False, True])
def test_every_steps_parameters_follow_their_rows(routing):
    X, y = with_ids(60)
    ids, tagger, spy = X[:, 0], Tagger(), Spy.reset()
    params = {"tag__tags": ids, "rest__last__extra": -ids, "rest__last__groups": ids // 2}
    with config_context(enable_metadata_routing=routing):
        if routing:
            tagger.set_fit_request(tags=True), spy.set_fit_request(extra=True)
            params = {name.rpartition("__")[2]: value for name, value in params.items()}
        evaluator = brief(spy)
        Pipeline([("tag", tagger), ("rest", Pipeline([("last", evaluator)]))]).fit(X, y, **params)
    assert all((fit["extra"] == -fit["ids"]).all() for fit in Spy.fits)
    assert "30 groups" in str(evaluator.result_)


def test_texts_and_frames_reach_the_first_step_as_they_were_given(rng):
    texts = [" ".join(rng.choice([f"w{i}" for i in range(200)], 8)) for _ in range(60)]
    y, evaluator = np.arange(60) % 2, brief(MultinomialNB())
    wrapped = brief(make_pipeline(CountVectorizer(), MultinomialNB())).fit(texts, y)
    for given in texts, pd.Series(texts, index=np.arange(60)[::-1]):
        assert make_pipeline(CountVectorizer(), evaluator).fit(given, y)[-1].ci_ == wrapped.ci_
    with pytest.raises(ValueError, match=WRAP):
        make_pipeline(CountVectorizer(), evaluator).fit(iter(texts), y)


def test_a_search_between_the_pipeline_and_the_evaluator(noise):
    search = GridSearchCV(brief(), {"estimator__var_smoothing": [1e-9]}, cv=2)
    make_pipeline(SelectKBest(), search).fit(*noise)
    wrapped = brief(make_pipeline(SelectKBest(), GaussianNB())).fit(*noise)
    assert search.best_estimator_.ci_ == wrapped.ci_


def test_a_frozen_model_behind_frozen_steps_is_not_refitted(binary):
    X, y = binary
    scaler = StandardScaler().fit(X)
    model = FrozenEstimator(GaussianNB().fit(scaler.transform(X), y))
    pipeline = make_pipeline(FrozenEstimator(scaler), FunctionTransformer(), quick(model)).fit(X, y)
    assert pipeline[-1].ci_ == quick(model).fit(scaler.transform(X), y).ci_


def test_a_search_by_time_inside_or_around_it_brings_blocks(binary):
    options = {"param_grid": {}, "cv": TimeSeriesSplit(2)}
    around = GridSearchCV(brief(), **options).fit(*binary).best_estimator_
    for evaluator in around, brief(GridSearchCV(GaussianNB(), **options)).fit(*binary):
        assert "draws of blocks" in str(evaluator.result_)


def test_earlier_steps_split_their_rows_as_the_users_own_do():
    (X, y), groups = with_ids(60), np.arange(60) % 20
    select = SequentialFeatureSelector(Spy.reset(), n_features_to_select=1, cv=2)
    pipeline = make_pipeline(select, held_out(test_size=0.3))
    pipeline.fit(np.c_[X, X], y, bootstrapevaluator__groups=groups)
    assert all(set(groups[train]) & set(groups[test]) for _, train, test in Spy.calls)


def test_a_warning_about_the_last_step_comes_once(patients):
    X, y, groups = patients
    pipeline = make_pipeline(StandardScaler(), brief(RidgeClassifierCV()))
    with pytest.warns(BootstrapWarning, match="cannot be given groups") as heard:
        pipeline.fit(X, y, bootstrapevaluator__groups=groups)
    assert len(heard) == 1


def test_a_precomputed_last_step_still_predicts(binary):
    last = held_out(KNeighborsClassifier(metric="precomputed"), test_size=0.3)
    pipeline = make_pipeline(KNeighborsTransformer(n_neighbors=8), last).fit(*binary)
    assert pipeline.score(*binary) > 0.7


def test_a_plan_of_skrubs_is_refused(noise):
    skrub = pytest.importorskip("skrub")
    X, y = skrub.X(noise[0]), skrub.y(noise[1])
    with pytest.raises(RuntimeError, match=WRAP):
        X.skb.apply(SelectKBest(), y=y).skb.apply(brief(), y=y)


class Overriding(Pipeline):
    def fit(self, X, y):
        return super().fit(X[:, np.argsort(X[y == 1].mean(axis=0))[:20]], y)


@pytest.mark.parametrize(
    "pipeline",
    [
        Overriding([("scale", StandardScaler()), ("last", brief())]),
        make_pipeline(SelectKBest(), CalibratedClassifierCV(brief(), cv=2)),
        make_pipeline(StandardScaler(copy=False), brief()),
    ],
    ids=["own fit", "not last", "in place"],
)
def test_a_pipeline_that_cannot_be_read_is_refused(noise, pipeline):
    with pytest.raises(ValueError, match=WRAP):
        pipeline.fit(*noise)


def test_a_wrapped_step_may_write_to_its_input(binary):
    X, y = 5 + 3 * binary[0], binary[1]
    before, found = X.copy(), []
    for copy in True, False:
        run = held_out(make_pipeline(StandardScaler(copy=copy), KNeighborsClassifier()))
        found.append(run.fit(X[:99], y[:99], X_test=X[99:], y_test=y[99:]).ci_)
    assert found[0] == found[1]
    np.testing.assert_array_equal(X, before)


def test_an_evaluator_that_a_step_uses_for_itself_is_left_alone(binary):
    def check(X):
        found.append(brief().fit(*binary).ci_)
        return X

    found = []
    make_pipeline(StandardScaler(), FunctionTransformer(check), brief()).fit(*binary)
    assert set(found) == {brief().fit(*binary).ci_}


class TestGroupsAround:
    def evaluator(self):
        return brief(KNeighborsClassifier(1))

    @pytest.mark.parametrize("in_pipeline", [False, True])
    @pytest.mark.parametrize("kind", [GridSearchCV, RandomizedSearchCV, HalvingGridSearchCV])
    def test_a_searchs_winner_gets_them(self, patients, kind, in_pipeline):
        X, y, groups = patients
        model = make_pipeline("passthrough", self.evaluator()) if in_pipeline else self.evaluator()
        options = {"n_iter": 1} if kind is RandomizedSearchCV else {}
        search = kind(model, {"verbose": [False]}, cv=GroupKFold(2), **options)
        best = search.fit(X, y, groups=groups).best_estimator_
        assert (best[-1] if in_pipeline else best).ci_ == self.evaluator().fit(
            X, y, groups=groups
        ).ci_

    def test_so_do_its_candidates(self, patients):
        X, y, groups = patients
        options = {"cv": GroupKFold(2), "scoring": lambda model, X, y: model.estimate_}
        search = GridSearchCV(self.evaluator(), {"verbose": [0]}, refit=False, **options)
        assert search.fit(X, y, groups=groups).best_score_ < 0.75

    def test_cross_validate_hands_on_each_splits_own(self, patients):
        X, y, groups = patients
        options = {"cv": GroupKFold(2), "return_estimator": True, "return_indices": True}
        found = cross_validate(self.evaluator(), X, y, groups=pd.Series(groups), **options)
        train, first = found["indices"]["train"][0], found["estimator"][0]
        assert first.ci_ == clone(first).fit(X[train], y[train], groups=groups[train]).ci_
        assert "worker" not in str(first.result_)

    def test_a_wrapper_that_hides_them_is_refused(self, patients):
        X, y, groups = patients
        model, cv = FixedThresholdClassifier(self.evaluator()), GroupKFold(2)
        with pytest.raises(ValueError, match="enable metadata routing"):
            GridSearchCV(model, {"threshold": [0.5]}, cv=cv).fit(X, y, groups=groups)
        with pytest.raises(ValueError, match="enable metadata routing"):
            cross_validate(model, X, y, groups=groups, cv=cv, return_estimator=True)

    def test_cross_val_predict_hands_them_on(self, patients):
        X, y, groups = patients
        options = {"groups": groups, "cv": GroupKFold(2)}
        found = cross_val_predict(brief(cv=GroupKFold(2)), X, y, **options)
        np.testing.assert_array_equal(found, cross_val_predict(GaussianNB(), X, y, **options))

    def test_a_worker_says_that_it_cannot_see_them(self, patients):
        X, y, groups = patients
        options = {"groups": groups, "cv": GroupKFold(2), "return_estimator": True}
        with parallel_config("threading", n_jobs=2):
            found = cross_validate(brief(n_jobs=1), X, y, **options)
        assert "enable metadata routing" in str(found["estimator"][0].result_)


def test_a_notebook_shows_the_interval_above_the_diagram(binary):
    evaluator = brief(scoring={"<b>": "accuracy"})
    assert "interval" not in evaluator._repr_mimebundle_()["text/plain"]
    bundle = evaluator.fit(*binary)._repr_mimebundle_()
    assert bundle["text/plain"].endswith(str(evaluator.result_))
    for html in bundle["text/html"], evaluator._repr_html_():
        assert html.startswith(evaluator.result_._repr_html_())
        assert "GaussianNB" in html
    with config_context(display="text"):
        assert not hasattr(evaluator, "_repr_html_")
        assert list(evaluator._repr_mimebundle_()) == ["text/plain"]
