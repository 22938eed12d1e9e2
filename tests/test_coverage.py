"""A quick check of the headline. ``benchmarks/coverage`` is the full measurement."""

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.base import BaseEstimator, ClassifierMixin

from .spies import quick

SHIFT = np.full(3, 0.5)


class Centroids(ClassifierMixin, BaseEstimator):
    """A linear rule, whose true accuracy on two Gaussians has a closed form."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        means = X[y == 0].mean(axis=0), X[y == 1].mean(axis=0)
        self.direction_ = means[1] - means[0]
        self.cut_ = self.direction_ @ (means[0] + means[1]) / 2
        return self

    def predict(self, X):
        return (X @ self.direction_ > self.cut_).astype(int)

    def true_accuracy(self):
        margins = self.direction_ @ SHIFT + np.array([-1, 1]) * self.cut_
        return norm.cdf(margins / np.linalg.norm(self.direction_)).mean()


def sample(rng, n):
    y = rng.integers(2, size=n)
    return rng.normal(size=(n, 3)) + np.outer(2 * y - 1, SHIFT), y


@pytest.mark.parametrize("held_out", [False, True])
def test_the_default_covers_and_is_not_wide(rng, held_out):
    """``sd / √draws`` covers about 30% here, and a fixed test set about 35%."""
    rows = []
    for seed in range(250):
        test = dict(zip(("X_test", "y_test"), sample(rng, 150), strict=True)) if held_out else {}
        evaluator = quick(Centroids(), n_resamples=50, random_state=seed).fit(
            *sample(rng, 300), **test
        )
        rows.append((*evaluator.ci_, evaluator.estimate_, evaluator.estimator_.true_accuracy()))
    low, high, estimate, truth = np.transpose(rows)
    assert 0.92 <= np.mean((low <= truth) & (truth <= high)) <= 0.99
    assert np.median(high - low) < 1.25 * 2 * np.quantile(abs(estimate - truth), 0.95)
