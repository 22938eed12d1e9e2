"""Neither copies of a row nor a group may straddle a split inside the estimator."""

import re
from inspect import signature

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingClassifier, StackingClassifier
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LassoCV, LogisticRegression, RidgeClassifierCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    PredefinedSplit,
    RepeatedKFold,
    TunedThresholdClassifierCV,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, TargetEncoder
from sklearn.utils import all_estimators

from sklearn_bootci import BootstrapWarning
from sklearn_bootci._fitting.parts import inner_split

from .spies import Spy, quick, with_ids


def search(inner, cv=3, name="knob"):
    return GridSearchCV(inner, {name: [0]}, cv=cv)


SPLITTING = {
    "search": search(Spy()),
    "shuffled search": search(Spy(), KFold(3, shuffle=True)),
    "repeated search": search(Spy(), RepeatedKFold(n_splits=2, n_repeats=2)),
    "calibration": CalibratedClassifierCV(Spy(), cv=3),
    "stacking": StackingClassifier([("spy", Spy())], cv=3),
    "threshold": TunedThresholdClassifierCV(Spy(), cv=3, thresholds=3),
    "threshold on one split": TunedThresholdClassifierCV(Spy(), cv=0.3, thresholds=3),
    "pipeline step": make_pipeline(FunctionTransformer(), search(Spy())),
    "nested": search(
        CalibratedClassifierCV(Spy(), cv=KFold(2, shuffle=True)), name="estimator__knob"
    ),
}


@pytest.mark.parametrize("name", SPLITTING)
@pytest.mark.parametrize("layout", ["rows", "scattered groups", "sorted groups"])
def test_nothing_straddles_an_inner_split(name, layout):
    X, y = with_ids(120)
    units = {"rows": np.arange(120), "scattered groups": np.arange(120) % 31}.get(layout)
    if units is None:
        units, y = np.repeat(np.arange(40), [2, 4] * 20), np.sort(y)
    Spy.reset()
    evaluator = quick(SPLITTING[name], n_resamples=4, test_size=0.2)
    evaluator.fit(X, y, groups=None if layout == "rows" else units)
    assert len(Spy.calls) > 2 * 5 - 1
    assert not any(set(units[train]) & set(units[test]) for _, train, test in Spy.calls)


@pytest.mark.parametrize("routing", [False, True])
def test_a_group_splitter_gets_the_groups_and_chooses_as_it_would_alone(patients, routing):
    X, y, groups = patients
    own = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 9]}, cv=GroupKFold(3))
    with config_context(enable_metadata_routing=routing):
        fitted = quick(own, n_resamples=3).fit(X, y, groups=groups).estimator_
        assert fitted.best_score_ == own.fit(X, y, groups=groups).best_score_
    assert isinstance(fitted.cv, GroupKFold)


def test_predefined_folds_follow_their_rows():
    folds = np.arange(90) // 30
    Spy.reset()
    quick(search(Spy(), PredefinedSplit(folds)), n_resamples=3, test_size=0.2).fit(*with_ids(90))
    inner = [(train, test) for _, train, test in Spy.calls if len(set(folds[test])) == 1]
    assert len(inner) == 3 * 4
    assert not any(set(folds[train]) & set(folds[test]) for train, test in inner)


@pytest.mark.filterwarnings("ignore:score is the same in every draw")
def test_a_search_makes_the_choice_it_makes_on_the_original_rows(rng):
    X = rng.normal(size=(400, 2))
    y = (X[:, 0] + rng.normal(size=400) > 0).astype(int)
    knn = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 25]}, cv=KFold(3, shuffle=True))
    evaluator = quick(
        knn, test_size=0.1, scoring=lambda m, X, y: m.best_params_["n_neighbors"]
    ).fit(X, y)
    assert evaluator.estimate_ == 25
    assert np.mean(evaluator.scores_ == 25) > 0.85


def test_target_encoding_of_noise_learns_nothing(rng):
    class TrainingAuc(LogisticRegression):
        def fit(self, X, y):
            self.auc_ = roc_auc_score(y, X[:, 0])
            return super().fit(X, y)

    X, y = pd.DataFrame({"code": rng.integers(200, size=600).astype(str)}), np.arange(600) % 2
    model = make_pipeline(TargetEncoder(), TrainingAuc())
    evaluator = quick(model, n_resamples=10, test_size=0.1, scoring=lambda m, X, y: m[-1].auc_)
    assert evaluator.fit(X, y).scores_.mean() == pytest.approx(0.5, abs=0.06)


def test_automatic_early_stopping_runs_as_long_as_without_copies(rng):
    X = rng.normal(size=(11_500, 3))
    y = (X[:, 0] + 2 * rng.normal(size=len(X)) > 0).astype(int)
    model = HistGradientBoostingClassifier(max_iter=200, learning_rate=0.3)
    evaluator = quick(model, n_resamples=4, test_size=500, scoring=lambda m, X, y: m.n_iter_).fit(
        X, y
    )
    assert evaluator.scores_.mean() == pytest.approx(evaluator.estimate_, rel=0.4)
    assert evaluator.estimator_.early_stopping == "auto"


def test_feature_elimination_is_not_fooled_by_groups(patients):
    X, y, groups = patients
    knn = KNeighborsClassifier(1)
    model = RFECV(
        knn,
        cv=KFold(3, shuffle=True),
        step=4,
        importance_getter=lambda m: np.ones(m.n_features_in_),
    )
    evaluator = quick(model, n_resamples=3, test_size=0.2, scoring="accuracy").fit(
        X, y, groups=groups
    )
    assert evaluator.estimator_.cv_results_["mean_test_score"].max() < 0.75


def test_a_split_that_cannot_follow_groups_is_named(patients):
    X, y, groups = patients
    model = HistGradientBoostingClassifier(early_stopping=True, max_iter=2)
    with pytest.warns(BootstrapWarning, match="HistGradientBoostingClassifier splits rows"):
        quick(model, n_resamples=3, test_size=0.2).fit(X, y, groups=groups)


def test_rows_reordered_before_an_inner_split_are_refused(patients):
    class Reversed(GridSearchCV):
        def fit(self, X, y):
            return super().fit(X[::-1], y[::-1])

    X, y, groups = patients
    with pytest.raises(ValueError, match="reorders rows"):
        quick(Reversed(Spy(), {"knob": [0]})).fit(X, y, groups=groups)


@pytest.mark.parametrize("sizes", [[3] * 24, [2, 4] * 12, [1, 5, 2, 4] * 6])
def test_nested_splits_of_sorted_data_use_every_row(sizes):
    groups, (X, y) = np.repeat(np.arange(24), sizes), with_ids(72)
    Spy.reset()
    nested = search(CalibratedClassifierCV(Spy(), cv=2), name="estimator__knob")
    quick(nested, n_resamples=2, test_size=0.25).fit(X, np.sort(y), groups=groups)
    for _, train, test in Spy.calls:
        assert not set(groups[train]) & set(groups[test])
        assert len(train) == np.isin(groups, groups[train]).sum()


@pytest.mark.parametrize("target_type", ["auto", "continuous"])
def test_a_seed_reproduces_target_encoding(rng, target_type):
    X = rng.integers(40, size=(200, 3))
    y = (X[:, 0] % 2 + rng.normal(size=200) > 0.5).astype(int)
    model = make_pipeline(TargetEncoder(target_type=target_type), LogisticRegression())
    run = quick(model, n_resamples=3, cv=2, scoring="neg_log_loss")
    assert clone(run).fit(X, y).ci_ == run.fit(X, y).ci_
    assert len(set(run.estimator_[0].fit_transform(X, y)[X[:, 0] == 1, 0])) > 1
    assert run.estimator_[0].cv == 5


def test_a_target_that_is_turned_upside_down_still_finds_its_groups(patients):
    X, _, groups = patients
    model = TransformedTargetRegressor(
        LassoCV(cv=2, alphas=[0.1]), func=np.negative, inverse_func=np.negative
    )
    assert quick(model, n_resamples=3, cv=2).fit(X, X[:, 0], groups=groups).estimate_ > 0.9


class Selector(Spy):
    """As in mlxtend, 0 and None turn the folds off, and nothing but a number makes them."""

    def __init__(self, cv=5):
        self.cv = cv

    def fit(self, X, y):
        self.n_folds_ = int(self.cv or 0)
        return super().fit(X, y)


@pytest.mark.parametrize(
    "model", [RidgeClassifierCV(store_cv_results=True), Selector(), Selector(None)], ids=repr
)
def test_a_cv_that_takes_no_splitter_is_left_as_it_is(patients, model):
    X, y, groups = patients
    with pytest.warns(BootstrapWarning, match="cannot be given groups"):
        run = quick(model, n_resamples=3, cv=2).fit(X, y, groups=groups)
    assert run.estimator_.cv == model.cv
    assert run.result_.n_valid == 3
    assert quick(Selector(0), n_resamples=3, cv=2).fit(X, y, groups=groups).estimator_.n_folds_ == 0


# Every parameter of scikit-learn's whose name hints at a split: a value that turns it on, or why
# it makes none that could change the model.
SWITCHES = {"cv": 3, "early_stopping": True, "n_iter_no_change": 5, "probability": True}
HARMLESS = {
    "validation_fraction": "sizes the split that another parameter turns on",
    "oob_score": "only reports",
    "store_cv_results": "only reports",
    "store_cv_values": "only reports",
    "gcv_mode": "chooses an algorithm",
    "min_samples_split": "splits a node",
    "split_sign": "splits a code",
    "splitter": "splits a node",
    "validate": "checks input",
    "is_data_valid": "checks a trial",
    "is_model_valid": "checks a trial",
    "stop_probability": "counts trials",
    "stop_score": "ends trials",
    "stop_n_inliers": "ends trials",
    "stop_words": "drops words",
    "early_exaggeration": "scales distances",
}
SPLITTING_BY_CV = """CalibratedClassifierCV ClassifierChain ElasticNetCV GraphicalLassoCV
GridSearchCV HalvingGridSearchCV HalvingRandomSearchCV LarsCV LassoCV LassoLarsCV
LogisticRegressionCV MultiTaskElasticNetCV MultiTaskLassoCV OrthogonalMatchingPursuitCV RFECV
RandomizedSearchCV RegressorChain RidgeCV RidgeClassifierCV SequentialFeatureSelector
StackingClassifier StackingRegressor TargetEncoder TunedThresholdClassifierCV"""


def test_every_inner_split_of_scikit_learn_is_classified():
    hint = re.compile("cv|valid|early|stop|no_change|probabil|split|fold|oob|test_size|hold_?out")
    for name, kind in all_estimators():
        defaults = {key: own.default for key, own in signature(kind).parameters.items()}
        hints = set(filter(hint.search, defaults)) - set(HARMLESS)
        assert hints <= set(SWITCHES), f"Classify {name}'s {hints}"
        assert ("cv" in hints) == (name in SPLITTING_BY_CV.split()), f"What is {name}'s cv=None?"
        switched_on = defaults | {key: SWITCHES[key] for key in hints}
        assert bool(inner_split(object.__new__(kind), switched_on, 100)) == bool(hints), name
