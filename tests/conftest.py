import os

import numpy as np
import pytest
from hypothesis import settings
from sklearn.datasets import make_classification

os.environ["MPLBACKEND"] = "Agg"
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def binary():
    return make_classification(200, n_features=6, flip_y=0.1, random_state=0)


@pytest.fixture
def patients(rng):
    """Fifty patients with four near-equal rows each, and labels that nothing predicts."""
    groups = np.repeat(np.arange(50), 4)
    X = rng.normal(size=(50, 5))[groups] + 0.01 * rng.normal(size=(200, 5))
    return X, rng.permutation(np.arange(50) % 2)[groups], groups
