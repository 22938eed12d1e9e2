"""Boosters, samplers and skrub, with categories, early stopping and groups."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from xgboost import XGBClassifier
from xgboost.callback import EarlyStopping

from sklearn_bootci import BootstrapWarning

from .spies import Spy, quick

pytestmark = pytest.mark.filterwarnings("ignore:.*eval_set.* is deprecated")
SCORED = "rows that are scored"
brief = partial(quick, n_resamples=3, scoring="neg_log_loss")


def lightgbm(**options):
    options = {"n_estimators": 20, "early_stopping_round": 3, "verbose": -1, "n_jobs": 1} | options
    return pytest.importorskip("lightgbm").LGBMClassifier(**options)


def catboost(**options):
    quiet = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
    return pytest.importorskip("catboost").CatBoostClassifier(15, depth=3, **quiet | options)


def xgboost(**options):
    return XGBClassifier(n_estimators=20, early_stopping_rounds=3, n_jobs=1, **options)


def pool(X, y, **options):
    return pytest.importorskip("catboost").Pool(X, y, **options)


@pytest.fixture
def table(rng):
    X = pd.DataFrame({"kind": pd.Categorical(rng.choice(list("abcdef"), 450))})
    X["x"] = rng.normal(size=450)
    return X, ((X["kind"] == "a") + X["x"] + rng.normal(size=450) > 0).to_numpy(int)


@pytest.mark.parametrize(
    "make",
    [
        lightgbm,
        partial(catboost, cat_features=["kind"], early_stopping_rounds=3),
        partial(xgboost, enable_categorical=True),
    ],
)
def test_boosters_take_categories_groups_and_a_validation_set(table, make):
    (X, y), groups = table, np.arange(450) // 3
    params = {"eval_set": [(X[300:], y[300:])]}
    params |= {"verbose": False} if isinstance(make(), XGBClassifier) else {}
    test = {"X_test": X[150:300], "y_test": y[150:300], "groups_test": groups[150:300]}
    run = brief(make()).fit(X[:150], y[:150], groups=groups[:150], **test, **params)
    plain = make().fit(X[:150], y[:150], **params)
    expected = -log_loss(y[150:300], plain.predict_proba(X[150:300]))
    assert run.estimate_ == pytest.approx(expected, abs=1e-6)
    low, high = brief(make(), cv=3).fit(X[:300], y[:300], groups=groups[:300], **params).ci_
    assert low < expected < high


@pytest.mark.parametrize("where", ["constructor", "fit", "last step"])
def test_catboost_never_encodes_a_row_by_its_own_copy(table, where):
    X, y = table
    run = brief(catboost(**{} if where == "fit" else {"cat_features": ["kind"]}), test_size=0.2)
    seen, fit = [], type(run.estimator).fit

    def spying(self, X, *args, **params):
        seen.append(X["x"].is_unique)
        return fit(self, X, *args, **params)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(type(run.estimator), "fit", spying)
        if where == "last step":
            make_pipeline(FunctionTransformer(), run).fit(X, y)
        else:
            run.fit(X, y, **{"cat_features": ["kind"]} if where == "fit" else {})
    assert len(seen) > 3
    assert all(seen)


def test_catboosts_own_validation_share_is_an_inner_split(table):
    X, y = table
    with pytest.warns(BootstrapWarning, match="CatBoostClassifier splits rows"):
        brief(catboost(eval_fraction=0.2), cv=2).fit(X[["x"]], y, groups=np.arange(450) // 3)


FORMS = {
    "bare pair": (lightgbm, lambda X, y: {"eval_set": (X, y)}),
    "first of two": (lightgbm, lambda X, y: {"eval_set": [(X, y), (-X, y)]}),
    "eval_X": (lightgbm, lambda X, y: {"eval_X": X.copy(), "eval_y": y}),
    "several eval_X": (lightgbm, lambda X, y: {"eval_X": (-X, X), "eval_y": (y, y)}),
    "pool": (catboost, lambda X, y: {"eval_set": pool(X, y)}),
    "pools": (catboost, lambda X, y: {"eval_set": [pool(-X, y), pool(X[:60], y[:60])]}),
    "shuffled": (xgboost, lambda X, y: {"eval_set": [(X[::-1], y[::-1])]}),
    "some rows": (xgboost, lambda X, y: {"eval_set": [(np.r_[X[:30], -X], np.r_[y[:30], y])]}),
    "single precision": (xgboost, lambda X, y: {"eval_set": ([X.astype("float32"), y.tolist()],)}),
    "frame": (xgboost, lambda X, y: {"eval_set": [(pd.DataFrame(X), pd.Series(y))]}),
    "sparse": (xgboost, lambda X, y: {"eval_set": [(sparse.csr_matrix(X), y)]}),
    "named set": (
        lambda: XGBClassifier(callbacks=[EarlyStopping(rounds=3, data_name="validation_0")]),
        lambda X, y: {"eval_set": [(X, y), (-X, ~y & 1)]},
    ),
    "lists": (Spy, lambda X, y: {"eval_set": (X.tolist(), y.tolist())}),
    "X_val": (Spy, lambda X, y: {"X_val": X[:40], "y_val": y[:40]}),
}


@pytest.mark.parametrize("held_out", [False, True])
@pytest.mark.parametrize("form", FORMS)
def test_early_stopping_on_scored_rows_is_refused_in_any_form(binary, form, held_out):
    (X, y), (make, params) = binary, FORMS[form]
    data = {"X": X[:100], "y": y[:100], "X_test": X[100:], "y_test": y[100:]}
    with pytest.raises(ValueError, match=SCORED):
        brief(make()).fit(**data if held_out else {"X": X, "y": y}, **params(X[100:], y[100:]))


def test_also_in_a_pool_of_categories_or_behind_earlier_steps(table, binary):
    X, y = table
    watched = pool(X[:99], y[:99], cat_features=["kind"])
    with pytest.raises(ValueError, match=SCORED):
        brief(catboost(cat_features=["kind"])).fit(X, y, eval_set=watched)
    X, y = binary
    scaled = [(StandardScaler().fit(X[:100]).transform(X[100:]), y[100:])]
    params = {"xgbclassifier__eval_set": scaled, "xgbclassifier__verbose": False}
    with pytest.raises(ValueError, match=SCORED):
        brief(make_pipeline(StandardScaler(), xgboost())).fit(
            X[:100], y[:100], X_test=X[100:], y_test=y[100:], **params
        )


@pytest.mark.parametrize("test_size", [None, 0.3])
def test_or_by_the_order_of_their_targets(binary, test_size):
    X, y = binary
    with pytest.raises(ValueError, match=SCORED):
        brief(xgboost(), test_size=test_size).fit(X, y, eval_set=[(np.exp(X), y)])


def test_a_set_that_is_only_plotted_may_hold_scored_rows(binary):
    run = brief(XGBClassifier(n_estimators=3), cv=2).fit(*binary, eval_set=[binary], verbose=False)
    assert run.ci_ == clone(run).fit(*binary).ci_


@pytest.mark.parametrize("n_levels", [2, 4, 8, 1000])
def test_other_rows_may_look_alike_and_xgboost_may_watch_its_training_rows(rng, n_levels):
    X = rng.integers(n_levels, size=(600, 3))
    y = X[:, 0] / n_levels + rng.normal(0, 0.5, 600) > 0.5
    watched = [(X[:300], y[:300]), (X[300:], y[300:])]
    run = brief(xgboost(), cv=2).fit(X[:300], y[:300], eval_set=watched, verbose=False)
    assert run.ci_.low < run.estimate_ < run.ci_.high


def test_a_sampler_whose_cv_takes_only_a_number(patients):
    imblearn = pytest.importorskip("imblearn")
    X, y, groups = patients
    y = y & (groups % 3 > 0)
    sampler = imblearn.under_sampling.InstanceHardnessThreshold(
        estimator=LogisticRegression(), cv=2
    )
    run = brief(imblearn.pipeline.make_pipeline(sampler, LogisticRegression()), cv=2)
    with pytest.warns(BootstrapWarning, match="InstanceHardnessThreshold splits rows"):
        run.fit(X, y, groups=groups)
    assert run.result_.n_valid == 3
    assert run.estimator_[0].cv == 2


def test_skrub_is_reproduced_by_a_seed_inside_or_around_the_evaluator(table, rng):
    skrub = pytest.importorskip("skrub")
    (X, y), groups = table, np.arange(450) // 3
    X = X.assign(name=[f"shop {n}" for n in rng.integers(60, size=450)])
    X["day"] = pd.date_range("2024-01-01", periods=450)
    vectorizer = skrub.TableVectorizer(high_cardinality=skrub.StringEncoder(n_components=2))
    steps, model = [vectorizer, StandardScaler()], LogisticRegression()
    around = brief(make_pipeline(*steps, model), cv=2).fit(X, y, groups=groups)
    inside = clone(make_pipeline(*steps, brief(model, cv=2)))
    assert inside.fit(X, y, bootstrapevaluator__groups=groups)[-1].ci_ == around.ci_
