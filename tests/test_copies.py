"""The summary tells oversampled rows from rows that coincide by chance."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import load_digits, load_iris
from sklearn.dummy import DummyClassifier, DummyRegressor

from sklearn_bootci import BootstrapWarning
from sklearn_bootci._data.row_keys import row_keys

from .spies import quick

COPIES = "exact copies"
FORMS = {
    "array": lambda X: X,
    "one column": lambda X: X[:, :1],
    "list": lambda X: X.tolist(),
    "sparse": lambda X: sparse.csr_matrix(X * (X > 0)),
    "mixed frame": lambda X: (
        pd.DataFrame(X).rename(columns=str).assign(kind=np.where(X[:, 0] > 0, "a", None))
    ),
    "polars": lambda X: pl.DataFrame(X),
    "mixed polars": lambda X: pl.DataFrame(X).with_columns(
        kind=pl.lit("a", pl.Categorical), when=pl.datetime(2024, 1, 1), tags=pl.lit([1, 2])
    ),
    "ragged": lambda X: [np.tile(row, (2, 1 + int(row[0] > 0))) for row in X],
    "texts": lambda X: [f"{row[0]:.5f}" for row in X],
    "whole numbers": lambda X: (5 * X).astype(int),
}


def summary(X, y, model=None, **params):
    folds = {} if "X_test" in params else {"cv": 2}
    return str(
        quick(model or DummyClassifier(), n_resamples=2, **folds).fit(X, y, **params).result_
    )


@pytest.fixture
def oversampled(rng):
    source = np.r_[np.arange(200), rng.integers(30, size=140)]
    return rng.normal(size=(200, 8))[source], source < 30, source


@pytest.mark.parametrize("form", FORMS)
def test_oversampling_is_named_with_its_remedy(oversampled, form):
    X, y, source = oversampled
    with pytest.warns(BootstrapWarning, match=r"14\d of the 340 scored rows are exact copies"):
        assert "imbalanced-learn pipeline" in summary(FORMS[form](X), y)
    assert COPIES not in summary(FORMS[form](X), y, groups=source)


def test_a_table_loaded_twice_and_a_rare_class_tripled(rng):
    X, y = rng.normal(size=(1000, 3)), np.arange(1000) < 10
    with pytest.warns(BootstrapWarning, match="1,000 of the 2,000"):
        summary(np.r_[X, X], np.r_[X, X][:, 0], DummyRegressor())
    with pytest.warns(BootstrapWarning, match="20 of the 1,020"):
        summary(np.r_[X, X[y], X[y]], np.r_[y, y[y], y[y]])


def test_only_copies_among_the_scored_rows_matter(oversampled, rng):
    X, y, _ = oversampled
    assert COPIES not in summary(X, y, X_test=rng.normal(size=(99, 8)), y_test=y[:99])
    with pytest.warns(BootstrapWarning, match=COPIES):
        summary(X[::2], y[::2], X_test=X[1::2], y_test=y[1::2])


@given(st.integers(0, 99), st.integers(1, 6), st.integers(2, 12), st.booleans(), st.booleans())
def test_categories_coincide_by_chance(seed, n_columns, n_levels, one_hot, is_rare):
    rng = np.random.default_rng(seed)
    X = rng.integers(n_levels, size=(500, n_columns))
    y = X[:, 0] / n_levels + rng.normal(0, 0.4, 500) > (1.2 if is_rare else 0.5)
    assert COPIES not in summary(np.eye(n_levels)[X].reshape(500, -1) if one_hot else X, y)


def test_blank_rows_are_no_sign_of_resampling(rng):
    X = rng.normal(size=(400, 5)) * (rng.random((400, 1)) < 0.7)
    assert COPIES not in summary(X, X[:, 0] > 0)


def test_nor_are_real_tables_or_exact_rules_suspected(rng):
    bits = rng.integers(2, size=(500, 7))
    for X, y in load_iris(return_X_y=True), load_digits(return_X_y=True), (bits, bits[:, 0]):
        assert COPIES not in summary(X, y)


@given(st.integers(0, 99))
def test_keys_follow_content_alone(seed):
    X = np.random.default_rng(seed).integers(-2, 3, size=(200, 4)) / 3
    keys = row_keys(X)
    assert len(set(keys)) == len(np.unique(X, axis=0))
    for form in sparse.csc_matrix, pd.DataFrame, pl.DataFrame, np.float32, np.ndarray.tolist:
        np.testing.assert_array_equal(row_keys(form(X)), keys)
