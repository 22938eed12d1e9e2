"""Multilabel, multioutput, censored and per-class problems. scikit-learn scores the truth."""

from functools import partial

import numpy as np
from scipy.special import expit
from sklearn import metrics as skm
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.ensemble import IsolationForest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import concordance_index_censored
from sksurv.util import Surv

import sklearn_bootci as bci

from .problems import Sample
from .trials import ours

MODELS = {
    "Bayes per label": MultiOutputClassifier(GaussianNB()),
    "5-NN": KNeighborsClassifier(),
    "tree": DecisionTreeClassifier(min_samples_leaf=3),
    "ridge classifier": RidgeClassifier(),
    "logistic": LogisticRegression(),
    "naive Bayes": GaussianNB(),
    "ridge": Ridge(),
    "regression tree": DecisionTreeRegressor(min_samples_leaf=5),
    "Cox": CoxPHSurvivalAnalysis(alpha=0.1),
    "isolation forest": IsolationForest(n_estimators=10),
    "k-means": KMeans(4, n_init=3),
}
N_PAIRS = 2_000_000


def _tags(rng, n, levels):
    """Labels share their causes, and a row's own chance of having many."""
    X, weights = rng.normal(size=(n, 6)), np.random.default_rng(0).normal(size=(6, len(levels)))
    log_odds = 0.8 * X @ weights + rng.normal(size=(n, 1)) + levels
    return Sample(X, (rng.random(log_odds.shape) < expit(log_odds)).astype(int))


def five_tags(rng, n):
    return _tags(rng, n, np.linspace(0, -2.5, 5))


def thirty_tags(rng, n):
    """From half of the rows down to under 1%."""
    return _tags(rng, n, np.linspace(0, -7, 30))


def three_outputs(rng, n):
    """They have other scales, and correlated errors."""
    X = rng.normal(size=(n, 6))
    errors = rng.normal(size=(n, 3)) + rng.normal(size=(n, 1))
    return Sample(X, (1.5 * X[:, :3] + X[:, 3:] * [1, 0.5, 0] + errors) * [1, 3, 10])


def censored_times(rng, n):
    """About 40% are censored. Age is not centred, so each fit's risks have another offset."""
    X = rng.normal(size=(n, 5))
    times, ends = rng.weibull(1.5, n) * np.exp(-X[:, :3] @ [0.5, 0.4, -0.3]), rng.exponential(2, n)
    X[:, 0] = 60 + 10 * X[:, 0]
    return Sample(X, Surv.from_arrays(times <= ends, np.minimum(times, ends)))


def unequal_classes(rng, n):
    y = rng.choice(4, size=n, p=[0.6, 0.25, 0.11, 0.04])
    return Sample(rng.normal(size=(n, 5)) + 2.2 * np.eye(4, 5)[y], y)


def anomalies(rng, n):
    y = np.where(rng.random(n) < 0.1, -1, 1)
    return Sample(rng.normal(size=(n, 4)) * np.where(y < 0, 2, 1)[:, None], y)


def blobs(rng, n):
    y = rng.integers(4, size=n)
    return Sample(rng.normal(size=(n, 4)) + 2.8 * np.eye(4)[y], y)


def c_index(y, risk):
    return concordance_index_censored(y["event"], y["time"], risk)[0]


def true_c_index(y, risk):
    """Sample the pairs of rows, which are too many to count."""
    a, b = np.random.default_rng(0).integers(len(y), size=(2, N_PAIRS))
    return np.mean((risk[a] > risk[b])[y["event"][a] & (y["time"][a] < y["time"][b])])


OF_PREDICTIONS = {
    "Hamming loss": skm.hamming_loss,
    "r2 of output": partial(skm.r2_score, multioutput="raw_values"),
    "precision": partial(skm.precision_score, average=None),
    "recall": partial(skm.recall_score, average=None),
    "f1": partial(skm.f1_score, average=None),
    "quadratic kappa": partial(skm.cohen_kappa_score, weights="quadratic"),
    "C-index": bci.Metric(c_index, greater_is_better=True, bounds=(0, 1)),
}


def truths_of(model, population, metrics):
    X, y, *_ = population
    truths, predicted = {}, model.predict(X)
    for name in metrics:
        if name in ("C-index", "score"):
            truths[name] = true_c_index(y, predicted)
        elif name not in OF_PREDICTIONS:
            truths[name] = skm.get_scorer(name)(model, X, y)
        elif np.ndim(value := OF_PREDICTIONS[name](y, predicted)):
            truths |= {f"{name}[{i}]": own for i, own in enumerate(value)}
        else:
            truths[name] = value
    return truths


def intervals(rng, population, learner, problem, n, metrics, mode=None, n_test=None):
    """The metric "score" is the estimator's own."""
    model, (X, y, *_) = MODELS[learner], problem(rng, n)
    if mode == "frozen":
        model, (X, y, *_) = FrozenEstimator(clone(model).fit(X, y)), problem(rng, n_test)
    scoring = {
        name: None if name == "score" else OF_PREDICTIONS.get(name, name) for name in metrics
    }
    evaluator = bci.BootstrapEvaluator(model, scoring=scoring, random_state=rng).fit(X, y)
    truths = truths_of(evaluator.estimator_, population, metrics)
    # A sample may lack the rarest class, which then has no interval to judge.
    return ours(evaluator.result_, {k: v for k, v in truths.items() if k in evaluator.ci_})
