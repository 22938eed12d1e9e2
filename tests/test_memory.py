"""``memory`` reuses predictions only while a fresh fit still gives the same answers."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import sklearn
from joblib import Memory
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from sklearn_bootci import bootstrap_estimates, bootstrap_search, compare_estimators

from .spies import Spy, quick, with_ids

CHECK = 2  # the fit on all rows, and one on part of a draw
ALL = CHECK + 66
X, y = with_ids(60)


@pytest.fixture
def n_fits(tmp_path):
    """Count a run's fits, and check that it gives what it would without memory."""

    def count(model=None, X=X, **options):
        expected = quick(model or Spy(), **options).fit(X, y).result_.to_dict()
        Spy.reset()
        assert (
            quick(model or Spy(), memory=tmp_path, **options).fit(X, y).result_.to_dict()
            == expected
        )
        return len(Spy.fits)

    return count


def test_only_what_is_new_is_fitted(n_fits, monkeypatch):
    assert [n_fits(), n_fits(), n_fits(confidence_level=0.9)] == [ALL, CHECK, CHECK]
    assert n_fits(n_resamples=45) == CHECK + 15
    assert n_fits(Spy(knob=1)) == n_fits(X=X + 1) == n_fits(random_state=1) == ALL
    assert [n_fits(X=pd.DataFrame(X)), n_fits(X=pd.DataFrame(X))] == [ALL, CHECK]
    monkeypatch.setattr(sklearn, "__version__", "99")
    assert n_fits() == ALL


def test_a_metric_of_the_same_responses_costs_only_the_check(n_fits):
    assert [n_fits(scoring="roc_auc"), n_fits(scoring=["roc_auc", "neg_log_loss"])] == [ALL, CHECK]
    assert [n_fits(), n_fits(scoring=["f1", "recall"])] == [ALL, CHECK]
    assert n_fits(scoring=lambda m, X, y: np.mean(m.predict(X) != y)) == CHECK


def test_a_scorer_that_reads_the_model_is_checked_too(n_fits):
    scoring = {"size": lambda m, X, y: m.ids_.mean(), "f1": "f1"}
    assert [n_fits(scoring=scoring), n_fits(scoring=scoring | {"recall": "recall"})] == [ALL, CHECK]
    assert n_fits(scoring=scoring | {"size": lambda m, X, y: m.ids_.std()}) == ALL
    # These two agree on the fits of the check, and not on the folds.
    n_fits(scoring=lambda m, X, y: m.ids_.mean())
    assert n_fits(scoring=lambda m, X, y: m.ids_.mean() + (len(y) < 10)) == CHECK


OUTSIDE = SimpleNamespace(column=0, shrink=1.0)


class ReadsOutside(LogisticRegression):
    def fit(self, X, y):
        super().fit(X[:, [OUTSIDE.column] * X.shape[1]], y)
        self.coef_ *= OUTSIDE.shrink
        return self


@pytest.mark.parametrize("edit", [{"column": 1}, {"shrink": 0.999}])
@pytest.mark.parametrize("test_size", [None, 0.5])
def test_any_change_in_behaviour_is_noticed(binary, tmp_path, monkeypatch, edit, test_size):
    options = {"scoring": "neg_log_loss", "test_size": test_size, "n_resamples": 5}
    run = quick(ReadsOutside(), memory=Memory(tmp_path, verbose=0), **options).fit(*binary)
    for name, value in edit.items():
        monkeypatch.setattr(OUTSIDE, name, value)
    fresh = quick(ReadsOutside(), **options).fit(*binary)
    assert run.fit(*binary).result_.to_dict() == fresh.result_.to_dict()
    np.testing.assert_array_equal(run.estimator_.coef_, fresh.estimator_.coef_)


def test_an_edit_shows_beside_a_large_target_and_in_copies_alone(tmp_path, rng):
    class Edited(Ridge):
        def fit(self, X, y):
            rows = np.unique(X, axis=0, return_index=True)[1] if OUTSIDE.column else slice(None)
            return super().fit(X[rows], y[rows])

    X = rng.normal(size=(60, 2))
    y = 1.7e9 + X[:, 0] + rng.normal(size=60)
    for OUTSIDE.column in 1, 0:
        kept, fresh = (quick(Edited(), memory=m).fit(X, y) for m in (tmp_path, None))
        np.testing.assert_array_equal(kept.scores_, fresh.scores_)


def test_lambdas_of_one_name_are_told_apart_by_their_answers(n_fits):
    def shifted(by):
        return make_pipeline(FunctionTransformer(lambda X: X + by), Spy())

    assert [n_fits(shifted(0)), n_fits(shifted(0)), n_fits(shifted(1))] == [ALL, CHECK, ALL]


def test_searches_comparisons_and_estimates_resume_too(tmp_path):
    search, options = GridSearchCV(Spy(), {"knob": [0, 1, 2]}).fit(X, y), {"n_resamples": 10}
    for call, n_checks in [
        (lambda **kept: bootstrap_search(search, X, y, **kept).to_dict(), 3),
        (lambda **kept: compare_estimators({"a": Spy(), "b": Spy(1)}, X, y, **kept).to_dict(), 4),
        (lambda **kept: bootstrap_estimates(Spy(), X, y, **kept), CHECK),
    ]:
        expected = call(random_state=0, **options)
        assert call(memory=tmp_path, **options) == expected
        Spy.reset()
        assert call(memory=tmp_path, **options) == expected
        assert len(Spy.fits) == n_checks
