"""Refitting, beside ``cross_validate`` with mlxtend's splitter and beside a bare loop."""

from functools import partial

import numpy as np
from joblib import Parallel, delayed
from mlxtend.evaluate import BootstrapOutOfBag
from sklearn.base import clone
from sklearn.datasets import load_iris, make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    GridSearchCV,
    RepeatedStratifiedKFold,
    StratifiedKFold,
    cross_validate,
)
from sklearn.naive_bayes import GaussianNB
from xgboost import XGBClassifier

from sklearn_bootci import Bootstrap, BootstrapEvaluator, bootstrap_search

from .timing import agree, race, shown

FIVE = ["accuracy", "f1", "roc_auc", "neg_log_loss", "neg_brier_score"]
BOOSTED = make_classification(800, n_features=10, n_informative=5, random_state=0)
HELD_OUT = BOOSTED[0][:200] + 0.1, BOOSTED[1][:200]  # only their number bears on the time
JOBS = {
    "iris, Gaussian NB, macro F1, 1,000 draws": (
        GaussianNB(),
        load_iris(return_X_y=True),
        ["f1_macro"],
        1000,
        ["predict"],
    ),
    "logistic, 2,000 × 20, five metrics, 400 draws": (
        LogisticRegression(),
        make_classification(2000, n_features=20, random_state=0),
        FIVE,
        400,
        ["predict", "predict_proba", "decision_function"],
    ),
    "XGBoost, 800 × 10, accuracy, 200 draws": (
        XGBClassifier(),
        BOOSTED,
        ["accuracy"],
        200,
        ["predict"],
    ),
}


def peer(model, data, scoring, n_draws, n_jobs):
    cv = BootstrapOutOfBag(n_draws, random_seed=0)
    return cross_validate(model, *data, cv=cv, scoring=scoring, n_jobs=n_jobs)


def bare_share(model, X, y, methods, n_draws, worker):
    rng = np.random.default_rng(worker)
    halves = RepeatedStratifiedKFold(n_splits=2, n_repeats=2, random_state=worker).split(X, y)
    splits = list(StratifiedKFold(10, shuffle=True, random_state=worker).split(X, y))
    splits += splits[:5] + list(halves)[:3]
    for _ in range(n_draws // 2):
        train = rng.integers(len(y), size=len(y))
        splits.append((train, np.bincount(train, minlength=len(y)) == 0))
    for train, test in splits:
        fitted = clone(model).fit(X[train], y[train])
        for method in methods:
            getattr(fitted, method)(X[test])


def bare_loop(model, data, methods, n_draws):
    """The same fits and predictions on two workers, with no scoring at all."""
    clone(model).fit(*data)
    Parallel(2)(delayed(bare_share)(model, *data, methods, n_draws, worker) for worker in range(2))


def race_job(model, data, scoring, n_draws, methods):
    evaluator = BootstrapEvaluator(
        model, scoring=scoring, n_resamples=n_draws, n_jobs=2, random_state=0
    )
    times, results = race(
        {
            "ours": lambda: evaluator.fit(*data),
            "bare": lambda: bare_loop(model, data, methods, n_draws),
            1: lambda: peer(model, data, scoring, n_draws, 1),
            2: lambda: peer(model, data, scoring, n_draws, 2),
        },
        budget=30,
    )
    for name in scoring:
        draws = results[2][f"test_{name}"]
        agree(evaluator.scores_[name].mean(), draws.mean(), 5 * draws.std() / n_draws**0.5)
    return times["ours"], min(times[1], times[2]), times["bare"]


def table():
    rows = []
    for name, job in JOBS.items():
        ours, theirs, bare = race_job(*job)
        rows.append(
            {
                "job": name,
                "ours": shown(ours),
                "peer": shown(theirs),
                "speed-up": f"{theirs / ours:.1f}×",
                "our time / bare loop": f"{ours / bare:.2f}",
            }
        )
    return rows


def default_call():
    """The default run, beside the 200 draws that the peer makes by default."""
    jobs = {name.rpartition(", ")[0]: (*job[:3], None) for name, job in JOBS.items()}
    jobs["XGBoost, 800 × 10, accuracy, held out"] = XGBClassifier(), BOOSTED, ["accuracy"], HELD_OUT
    return [race_default(name, *job) for name, job in jobs.items()]


def race_default(name, model, data, scoring, held_out):
    test = dict(zip(("X_test", "y_test"), held_out, strict=True)) if held_out else {}

    def ours(n_jobs):
        return BootstrapEvaluator(model, scoring=scoring, n_jobs=n_jobs).fit(*data, **test)

    contestants = {("ours", n): partial(ours, n) for n in (None, 2)}
    contestants |= {("peer", n): partial(peer, model, data, scoring, 200, n) for n in (None, 2)}
    times, _ = race(contestants, budget=25)
    best = min(times["peer", None], times["peer", 2])
    return {
        "job": name,
        "ours": shown(times["ours", 2]),
        "peer": shown(best),
        "speed-up": f"{best / times['ours', 2]:.1f}×",
        "speed-up, both at `n_jobs=None`": f"{times['peer', None] / times['ours', None]:.1f}×",
    }


def own_threads():
    """A large fit with ``n_jobs=None``, beside the same number of fits in a plain loop."""
    X, y = make_classification(100_000, n_features=40, random_state=0)
    model, folds = XGBClassifier(n_estimators=40), StratifiedKFold(2)
    splits = [*folds.split(X, y), *Bootstrap(2, random_state=0).split(X)]

    def loop():
        clone(model).fit(X, y)
        return [clone(model).fit(X[a], y[a]).predict(X[b]) for a, b in splits]

    evaluator = BootstrapEvaluator(model, cv=folds, n_resamples=2, random_state=0)
    times, _ = race({"ours": lambda: evaluator.fit(X, y), "loop": loop}, rounds=2)
    return [
        {
            "job": "XGBoost, 100,000 × 40, five fits",
            "ours": shown(times["ours"]),
            "plain loop": shown(times["loop"]),
            "our time / its": f"{times['ours'] / times['loop']:.2f}",
        }
    ]


def search():
    X, y = make_classification(300, random_state=0)
    grid = GridSearchCV(LogisticRegression(), {"C": np.logspace(-3, 2, 10)}).fit(X, y)
    times, _ = race(
        {
            "ours": lambda: bootstrap_search(grid, X, y, n_jobs=2),
            "wrapped": lambda: BootstrapEvaluator(grid, n_jobs=2).fit(X, y),
        },
        rounds=1,
    )
    return [
        {
            "job": "logistic, 300 × 20, 10 candidates × 5 folds",
            "`bootstrap_search`": shown(times["ours"]),
            "the search in the evaluator": shown(times["wrapped"]),
            "speed-up": f"{times['wrapped'] / times['ours']:.0f}×",
        }
    ]
