"""Differences between two models: pairs of predictions, the trials, and classical intervals."""

import numpy as np
from scipy import stats
from scipy.special import expit
from sklearn.base import clone

import sklearn_bootci as bci

from .learners import LEARNERS
from .problems import Sample, coin
from .rivals import Z, delong
from .scoring import Answers, answers, row_scores, score
from .trials import OURS, n_classes_of, numbers


def _noise(rng, n, size, n_columns):
    """Give ``n`` groups of ``size`` standard normals, which share a fifth of their variance."""
    if size == 1:
        return rng.normal(size=(n_columns, n)), None
    groups = np.arange(n * size) // size
    shared, own = rng.normal(size=(n_columns, n))[:, groups], rng.normal(size=(n_columns, n * size))
    return 0.2**0.5 * shared + 0.8**0.5 * own, groups


def risks(rng, n, weights, level=-3.4, size=1):
    """X holds two models' risks. Each knows one of two markers, which have these weights."""
    (x, a, b), groups = _noise(rng, n, size, 3)
    log_odds = level + x + np.array([weights[0] * a, weights[1] * b])
    return Sample(expit(log_odds).T, coin(rng, log_odds.sum(axis=0) - level - x), groups)


def values(rng, n, weights, size=1):
    (a, b, error), groups = _noise(rng, n, size, 3)
    X = np.column_stack([weights[0] * a, weights[1] * b])
    return Sample(X, X.sum(axis=1) + error, groups)


def documents(rng, n, size, broken, loss):
    """The first model is the second, except that it loses ``loss`` of some documents' rows."""
    groups = np.arange(n * size) // size
    y = rng.integers(2, size=len(groups))
    old = np.where(rng.random(len(y)) < 0.9, 0.1 + 0.8 * y, 0.9 - 0.8 * y)
    spoilt = (rng.random(n) < broken)[groups] & (rng.random(len(y)) < loss)
    return Sample(np.column_stack([np.where(spoilt, 0.9 - 0.8 * y, old), old]), y, groups)


def _answers(sample):
    if sample.y.dtype.kind == "f":
        return [Answers(own) for own in sample.X.T]
    return [Answers((p > 0.5).astype(int), np.column_stack([1 - p, p]), p) for p in sample.X.T]


def with_truths(rng, problem, n, metrics):
    population = problem(rng, n)
    a, b = _answers(population)
    return {m: score(m, population.y, a) - score(m, population.y, b) for m in metrics}


def _measured(difference, metric, truth):
    own = difference[metric]
    passed = own.interval(alternative="greater").low >= truth
    return numbers(metric, OURS, truth, own.estimate, *own.ci) | {"passed": passed}


def fixed(rng, truths, problem, n):
    sample = problem(rng, n)
    (a, b), y, groups = _answers(sample), sample.y, sample.groups
    given = {"y_pred": {"a": a.label, "b": b.label}}
    given |= {} if a.score is None else {"y_score": {"a": a.score, "b": b.score}}
    comparison = bci.compare_predictions(
        y, **given, scoring=list(truths), groups=groups, random_state=rng
    )
    rows = []
    for metric, truth in truths.items():
        rows.append(_measured(comparison.difference("a", "b"), metric, truth))
        if (by_row := row_scores(metric, y, a)) is not None:
            gaps = (by_row - row_scores(metric, y, b)).reshape(n, -1).mean(axis=1)
            half = stats.t.ppf(0.975, n - 1) * gaps.std(ddof=1) / n**0.5
            rule, centre = "paired t", gaps.mean()
        elif metric == "roc_auc" and groups is None:
            centre, error = delong(y, a.score, b.score)
            rule, half = "DeLong", Z * error
        else:
            continue
        rows.append(numbers(metric, rule, truth, centre, centre - half, centre + half))
    return rows


def refitted(rng, population, learners, problem, n, metrics):
    X, y, groups, _ = problem(rng, n)
    models = {name: LEARNERS[name] for name in learners}
    comparison = bci.compare_estimators(
        models, X, y, groups=groups, scoring=metrics, random_state=rng
    )
    fitted = [clone(model).fit(X, y) for model in models.values()]
    a, b = (answers(model, population.X, n_classes_of(model, population)) for model in fitted)
    difference = comparison.difference(*learners)
    return [
        _measured(difference, m, score(m, population.y, a) - score(m, population.y, b))
        for m in metrics
    ]
