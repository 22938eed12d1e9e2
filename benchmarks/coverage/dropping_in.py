"""Trials of the evaluator as a pipeline's last step, and of backtests."""

import numpy as np
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import TimeSeriesSplit
from sklearn.preprocessing import StandardScaler

import sklearn_bootci as bci

from .learners import LEARNERS
from .problems import Sample
from .scoring import Answers, answers, score
from .trials import n_classes_of, ours, truths_of

STEPS = {"SelectKBest": SelectKBest(), "SMOTE": SMOTE(), "StandardScaler": StandardScaler()}
N_PATHS = 50


def last_step(rng, population, step, learner, problem, n, metrics, n_test=None):
    """The truth is the score of the pipeline that the user is left with."""
    step, test = clone(STEPS[step]), problem(rng, n_test) if n_test else Sample(None, None)
    if "random_state" in step.get_params():
        step.set_params(random_state=int(rng.integers(2**31)))
    evaluator = bci.BootstrapEvaluator(LEARNERS[learner], scoring=metrics, random_state=rng)
    held_out = {"bootstrapevaluator__X_test": test.X, "bootstrapevaluator__y_test": test.y}
    pipeline = make_pipeline(step, evaluator).fit(*problem(rng, n)[:2], **held_out)
    return ours(evaluator.result_, truths_of(pipeline, population, metrics))


def other_paths(rng, problem, n):
    """Histories that might have happened instead, over the same periods."""
    return [problem(rng, n) for _ in range(N_PATHS)]


def _backtest(rng, learner, sample, metrics, **shape):
    X, y, groups, _ = sample
    periods = np.arange(len(y)) if groups is None else groups
    windows = list(TimeSeriesSplit(**shape).split(np.unique(periods)))
    splits = [tuple(np.flatnonzero(np.isin(periods, part)) for part in own) for own in windows]
    evaluator = bci.BootstrapEvaluator(
        LEARNERS[learner], scoring=metrics, cv=splits, random_state=rng
    )
    return evaluator.fit(X, y, groups=groups), splits, windows


def _rows_in(paths, window):
    """Gather the rows of some periods from every path."""
    masks = [np.isin(np.arange(len(p.y)) if p.groups is None else p.groups, window) for p in paths]
    parts = [(path.X[mask], path.y[mask]) for path, mask in zip(paths, masks, strict=True)]
    return Sample(*map(np.concatenate, zip(*parts, strict=True)))


def backtest(rng, paths, learner, problem, n, metrics, **shape):
    """The truth is the score of each split's model in its own periods, over the other paths."""
    sample = problem(rng, n)
    evaluator, splits, windows = _backtest(rng, learner, sample, metrics, **shape)
    n_classes, targets, found = n_classes_of(evaluator, sample), [], []
    for (train, _), (_, window) in zip(splits, windows, strict=True):
        model = clone(LEARNERS[learner]).fit(sample.X[train], sample.y[train])
        X, y, *_ = _rows_in(paths, window)
        targets.append(y)
        found.append(answers(model, X, n_classes))
    parts = zip(*found, strict=True)
    pooled = Answers(*(None if own[0] is None else np.concatenate(own) for own in parts))
    return ours(evaluator.result_, {m: score(m, np.concatenate(targets), pooled) for m in metrics})


def after_backtest(rng, paths, learner, problem, n, metrics):
    """Not what the interval is for: the final model's score in the periods that follow."""
    evaluator, *_ = _backtest(rng, learner, problem(rng, n), metrics)
    later = _rows_in(paths, np.arange(n, len(paths[0].y)))
    return ours(evaluator.result_, truths_of(evaluator, later, metrics))
