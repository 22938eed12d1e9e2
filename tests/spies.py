"""Estimators that report what they were given. The first column of X is a row id."""

from typing import ClassVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.naive_bayes import GaussianNB

from sklearn_bootci import BootstrapEvaluator


def quick(estimator=None, **options):
    estimator = GaussianNB() if estimator is None else estimator
    return BootstrapEvaluator(estimator, **{"n_resamples": 30, "random_state": 0} | options)


def with_ids(n_rows):
    return np.arange(n_rows, dtype=float)[:, None], np.arange(n_rows) % 2


class Spy(ClassifierMixin, BaseEstimator):
    fits: ClassVar[list] = []
    calls: ClassVar[list] = []

    def __init__(self, knob=0):
        self.knob = knob

    @classmethod
    def reset(cls):
        cls.fits.clear()
        cls.calls.clear()
        return cls()

    def fit(self, X, y, sample_weight=None, extra=None, eval_set=None):
        self.classes_, self.ids_ = np.unique(y), np.asarray(X)[:, 0].astype(int)
        self.fits.append(
            {"ids": self.ids_, "weight": sample_weight, "extra": extra, "eval_set": eval_set}
        )
        return self

    def _note(self, method, X):
        ids = np.asarray(X)[:, 0].astype(int)
        self.calls.append((method, self.ids_, ids))
        return ids

    def predict(self, X):
        return self.classes_[(self._note("predict", X) % 3 == 0).astype(int)]

    def predict_proba(self, X):
        risk = (1 + self._note("predict_proba", X) % 7) / 9
        return np.column_stack([1 - risk, risk])

    @classmethod
    def splits(cls, n_rows):
        """Give (training ids, scored ids) of every fit but those on all rows."""
        return [(train, test) for _, train, test in cls.calls if len(set(train)) < n_rows]
