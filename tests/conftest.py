import os
import sys

import numpy as np
import pytest
from hypothesis import settings
from sklearn.datasets import make_classification
from sklearn.frozen import FrozenEstimator
from sklearn.naive_bayes import GaussianNB

from .spies import quick

os.environ["MPLBACKEND"] = "Agg"
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def binary():
    return make_classification(200, n_features=6, flip_y=0.1, random_state=0)


@pytest.fixture(params=["out of bag", "held out", "frozen"])
def result(request, binary):
    model = FrozenEstimator(GaussianNB().fit(*binary)) if request.param == "frozen" else None
    test_size = 0.5 if request.param == "held out" else None
    scoring = ["accuracy", "roc_auc", "neg_brier_score"]
    return quick(model, scoring=scoring, test_size=test_size, n_resamples=100).fit(*binary).result_


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@pytest.fixture
def patients(rng):
    """Fifty patients with four near-equal rows each, and labels that nothing predicts."""
    groups = np.repeat(np.arange(50), 4)
    X = rng.normal(size=(50, 5))[groups] + 0.01 * rng.normal(size=(200, 5))
    return X, rng.permutation(np.arange(50) % 2)[groups], groups
