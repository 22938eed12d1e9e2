"""Failed fits, undefined metrics, missing classes and warnings."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import f1_score, make_scorer
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from sklearn_bootci import Bootstrap, BootstrapWarning, bootstrap_estimates, bootstrap_predictions

from .spies import Spy, quick, with_ids


class Fragile(Spy):
    """Fails when the first row is drawn at least ``knob`` times."""

    def fit(self, X, y):
        super().fit(X, y)
        if (self.ids_ == 0).sum() >= self.knob:
            raise RuntimeError("singular matrix")
        return self


class Noisy(GaussianNB):
    def fit(self, X, y):
        warnings.warn(f"slow to converge on {len(y)} rows", RuntimeWarning, stacklevel=1)
        return super().fit(X, y)


def rare(n_positives, n_rows):
    y = (np.arange(n_rows) < n_positives).astype(int)
    return np.random.default_rng(0).normal(size=(n_rows, 2)) + 2 * y[:, None], y


def test_draws_without_a_positive_are_nan_and_counted():
    X, y = rare(4, 80)
    evaluator = quick(
        DecisionTreeClassifier(),
        scoring=["recall", "f1", "average_precision", "accuracy"],
        n_resamples=200,
    )
    with pytest.warns(BootstrapWarning, match="4 positives in 80 rows") as caught:
        evaluator.fit(X, y)
    assert len(caught) == 1
    draws = list(Bootstrap(random_state=0).split(X))
    failed = np.array([not y[train].any() for train, _ in draws])
    undefined = failed | [not y[test].any() for _, test in draws]
    for name, scores in evaluator.scores_.items():
        np.testing.assert_array_equal(np.isnan(scores), failed if name == "accuracy" else undefined)
    assert evaluator.result_.n_valid["recall"] == 200 - undefined.sum()


def test_two_positives_are_named_before_any_fit():
    with pytest.raises(ValueError, match="2 positives in 40 rows"):
        quick(Spy.reset(), scoring="roc_auc").fit(*rare(2, 40))
    assert not Spy.fits


def test_two_positives_among_fixed_predictions_give_a_wide_interval():
    X, y = rare(2, 40)
    with pytest.warns(BootstrapWarning, match="2 positives in 40 rows"):
        result = bootstrap_predictions(
            y, y_score=X[:, 0] + 9 * y, scoring="roc_auc", random_state=0
        )
    assert result.ci.low < 0.55


def test_too_few_valid_draws_is_an_error_that_names_the_cause():
    def needs_two(model, X, y):
        return model.score(X, y) if y.sum() >= 2 else np.nan

    with pytest.raises(ValueError, match="3 positives in 400 rows"):
        quick(DecisionTreeClassifier(), scoring=needs_two, n_resamples=100).fit(*rare(3, 400))


@pytest.mark.parametrize(
    "model", [DecisionTreeClassifier(random_state=0), XGBClassifier(n_estimators=5)]
)
@pytest.mark.parametrize("lonely", [1, 3])
def test_a_one_row_class_keeps_its_column_and_is_reported(model, lonely):
    X, y = load_iris(return_X_y=True)
    y = y + (y >= lonely)
    X[0], y[0] = 20, lonely
    evaluator = quick(model, scoring=["f1_macro", "neg_log_loss", "accuracy"])
    with pytest.warns(BootstrapWarning, match="a class had no training row"):
        evaluator.fit(X, y)
    assert all(np.isfinite(scores).all() for scores in evaluator.scores_.values())
    assert evaluator.scores_["accuracy"].min() > 0.8
    assert 0.6 < evaluator.scores_["f1_macro"].min() < evaluator.scores_["f1_macro"].max() <= 0.75
    if isinstance(model, DecisionTreeClassifier):
        train, test = next(Bootstrap(random_state=0).split(X))
        labels = model.fit(X[train], y[train]).predict(X[test])
        expected = f1_score(y[test], labels, labels=range(4), average="macro", zero_division=0)
        assert evaluator.scores_["f1_macro"][0] == pytest.approx(expected)


def test_a_few_failed_fits_are_nan_with_one_warning():
    X, y = with_ids(60)
    failing = [(train == 0).sum() >= 4 for train, _ in Bootstrap(random_state=0).split(X)]
    with pytest.warns(
        BootstrapWarning, match=f"{sum(failing)} of 230 fits failed.*singular"
    ) as caught:
        evaluator = quick(Fragile(4), n_resamples=200).fit(X, y)
    assert len(caught) == 1
    assert any(failing)
    np.testing.assert_array_equal(np.isnan(evaluator.scores_), failing)


def test_many_failed_fits_are_an_error():
    with pytest.raises(ValueError, match=r"Too many fits failed.*singular matrix"):
        quick(Fragile(2), n_resamples=1000).fit(*with_ids(60))


def test_a_fit_that_always_fails_raises_its_own_error_at_once():
    Spy.reset()
    with pytest.raises(RuntimeError, match="singular matrix"):
        quick(Fragile(0)).fit(*with_ids(60))
    assert len(Spy.fits) == 1


def test_nan_in_a_feature_is_still_caught(binary):
    X, y = binary
    X[7, 0] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        quick().fit(X, y)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_warnings_from_fits_arrive_once_with_a_count(binary, n_jobs):
    with pytest.warns(RuntimeWarning, match=r"slow to converge.*raised 61 times") as caught:
        quick(Noisy(), n_jobs=n_jobs).fit(*binary)
    assert len(caught) == 1


def test_nan_that_a_step_makes_in_some_draws_is_still_caught():
    def nan_with_copies(X):
        return X * np.nan if (X[:, 0] == 0).sum() >= 3 else X

    model = make_pipeline(FunctionTransformer(nan_with_copies), GaussianNB())
    with pytest.warns(BootstrapWarning, match="Input X contains NaN"):
        quick(model, n_resamples=100).fit(*with_ids(60))


class LedgerError(Exception):
    def __init__(self, *, account):
        super().__init__(f"no account {account}")


class UndefinedError(LedgerError, ValueError):
    pass


def fails_on_draws(error):
    """Work on all the rows, so that the first look passes, and on nothing else."""

    def metric(y_true, y_pred):
        if len(y_true) != 200 or not y_true.index.is_unique:
            raise error()
        return np.mean(y_true == y_pred)

    return make_scorer(metric)


@pytest.mark.parametrize(
    "error", [lambda: LedgerError(account=7), lambda: UndefinedError(account=7)]
)
@pytest.mark.parametrize("mode", ["serial", "parallel", "frozen"])
def test_a_scorers_own_exception_reaches_the_user(binary, error, mode):
    X, y = binary[0], pd.Series(binary[1])
    model = FrozenEstimator(GaussianNB().fit(X, y)) if mode == "frozen" else None
    evaluator = quick(model, scoring=fails_on_draws(error), n_jobs=1 if mode == "serial" else 2)
    with pytest.raises(type(error()), match="no account 7") as raised:
        evaluator.fit(X, y)
    assert "Add rows" not in str(raised.value)
    with pytest.raises(type(error()), match="no account 7"):
        bootstrap_estimates(GaussianNB(), X, y, scoring=fails_on_draws(error), n_resamples=5)


def test_an_exception_in_a_few_draws_or_in_a_subgroup_is_quoted():
    def picky(y_true, y_pred):
        if y_true.sum() < 16:
            raise ValueError("needs sixteen events")
        return np.mean(y_true == y_pred)

    y, labels = np.arange(80) < 20, np.arange(80) % 3 == 0
    with pytest.warns(BootstrapWarning, match="draws .it raised ValueError: needs sixteen"):
        result = bootstrap_predictions(y, y_pred=labels, scoring=picky, random_state=0)
    with pytest.warns(BootstrapWarning, match="True: picky is undefined: it raised ValueError"):
        result.subgroups(np.arange(80) % 10 == 0)
    with pytest.raises(ValueError, match="needs sixteen"):
        result.subgroups(np.arange(80) % 2)
