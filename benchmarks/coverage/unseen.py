"""Run the problems that the rule was not tuned on. scikit-learn's own scorers give the truth."""

from functools import partial

from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import get_scorer

import sklearn_bootci as bci

from .scenarios import Scenario
from .trials import ours
from .unseen_problems import PROBLEMS

N_DATASETS = 100


def trial(rng, population, problem):
    model, (X, y, groups, weights), test = problem.model, problem.sample(rng, problem.n), {}
    if problem.mode == "frozen":
        weighted = {} if weights is None else {"sample_weight": weights}
        model = FrozenEstimator(clone(model).fit(X, y, **weighted))
        X, y, groups, weights = problem.sample(rng, problem.n_test)
    elif problem.mode == "held out":
        names = "X_test", "y_test", "groups_test", "sample_weight_test"
        test = dict(zip(names, problem.sample(rng, problem.n_test), strict=True))
    scheme = bci.BlockBootstrap() if problem.in_time_order else None
    evaluator = bci.BootstrapEvaluator(
        model, scoring=problem.metrics, resampling=scheme, random_state=rng
    ).fit(X, y, groups=groups, sample_weight=weights, **test)
    X, y, _, weights = population
    weighted = {} if weights is None else {"sample_weight": weights}
    truths = {m: get_scorer(m)(evaluator.estimator_, X, y, **weighted) for m in problem.metrics}
    return ours(evaluator.result_, truths)


def population(rng, problem):
    n = 30 * max(problem.n, problem.n_test or 0)
    has_groups = problem.sample(rng, problem.n)[2] is not None
    return problem.sample(rng, n if has_groups else max(n, 20_000))


UNSEEN = [
    Scenario(
        "unseen",
        f"{problem.name}, {problem.n_test or problem.n}, {problem.mode}",
        partial(trial, problem=problem),
        N_DATASETS,
        partial(population, problem=problem),
    )
    for problem in PROBLEMS
]
