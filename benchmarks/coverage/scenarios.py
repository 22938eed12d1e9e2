"""Every simulation that the benchmark runs. A cell is one metric of one scenario."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.tree import ExtraTreeClassifier

from sklearn_bootci import BlockBootstrap, Bootstrap

from . import problems as p
from . import trials
from .learners import BayesOnColumns
from .rivals import Rivals
from .scoring import CLINICAL

CHEAP, COSTLY = 400, 150
BINARY = ["accuracy", "roc_auc", "f1", "neg_brier_score", "neg_log_loss"]
RARE = ["balanced_accuracy", "roc_auc", "average_precision", "recall", "neg_brier_score"]
MULTI = ["accuracy", "balanced_accuracy", "f1_macro", "neg_log_loss"]
VALUES = ["r2", "neg_mean_squared_error"]
SOME = ["accuracy", "roc_auc", "neg_brier_score"]
QUICK_RIVALS = {"naive CV": Rivals.naive_cv, "corrected t": Rivals.corrected_t}
ALL_RIVALS = QUICK_RIVALS | {"nested CV": Rivals.nested_cv, "conservative z": Rivals.conservative_z}


class Scenario(NamedTuple):
    study: str
    name: str
    trial: Callable
    n_datasets: int = CHEAP
    population: Callable | None = None


def population(problem, n):
    """Fifty times the sample, so that its own noise adds 2% to the variance at most."""
    least = 4_000 if problem is p.patients else 50_000 if problem is p.rare else 20_000
    return partial(problem, n=max(50 * n, least))


def cell(study, learner, problem, n, metrics, note="", trial=trials.intervals, **setup):
    n_test, unit = setup.get("n_test"), "groups" if problem is p.patients else "rows"
    size = {"frozen": f"{n_test}", "held out": f"{n} + {n_test}"}.get(setup.get("mode"), n)
    name = f"{learner}, {problem.__name__.replace('_', ' ')}, {size} {unit}"
    name = ", ".join(filter(None, [name, setup.get("mode"), note]))
    setup |= {"metrics": metrics} if metrics else {}
    return Scenario(
        study,
        name,
        partial(trial, learner=learner, problem=problem, n=n, **setup),
        COSTLY if learner in ("forest", "XGBoost", "tree search") else CHEAP,
        population(problem, n_test or n),
    )


def out_of_bag(learner, problem, n, metrics, rivals=QUICK_RIVALS):
    return cell("out of bag", learner, problem, n, metrics, rivals=rivals)


def held_out(learner, problem, n, n_test, metrics, mode, study=None, **options):
    return cell(study or mode, learner, problem, n, metrics, mode=mode, n_test=n_test, **options)


def dependent(learner, problem, n, metrics, note="", **options):
    return cell("real data", learner, problem, n, metrics, note, **{"n_resamples": 50} | options)


def compared(study, name, subsets, n, test_size=None):
    models = [BayesOnColumns(columns) for columns in subsets]
    trial = partial(trials.refit_comparisons, models=models, n=n, test_size=test_size)
    return Scenario(study, f"{name}, {'held out' if test_size else 'out of bag'}, {n} rows", trial)


def fixed(study, name, subsets, n):
    trial = partial(trials.fixed_comparisons, subsets=subsets, n=n)
    return Scenario(study, f"{name}, fixed predictions, {n} rows", trial, 1000)


def searched(name, problem, n, subsets, metric):
    trial = partial(trials.searches, problem=problem, n=n, subsets=subsets, metric=metric)
    return Scenario("search", f"{name}, {n} rows", trial, COSTLY, population(problem, n))


def statistic(name, draw, n, function, truth):
    trial = partial(trials.statistics, draw=draw, n=n, statistic=function, truth=truth)
    return Scenario("statistic", f"{name}, {n} rows", trial)


def rerun(learner, n, note, **options):
    scenario = cell("reruns", learner, p.nonlinear, n, SOME, note, trials.reruns, **options)
    return scenario._replace(n_datasets=50, population=None)


APART = [range(4), range(4, 8)]
TWINS = [range(8), range(1, 9)]
TEN = [(i, i + 10) for i in range(10)]
TEN_TWINS = [(0, 1, 2, 3, 4, i) for i in range(10, 20)]
UNEQUAL = [range(6), range(3)]
SEEDS_APART = [ExtraTreeClassifier(random_state=seed) for seed in (0, 1)]
PAIRS_AND_TRIPLES = [(a, b) for a in range(6) for b in range(a)] + [(0, 1, c) for c in range(2, 6)]
BLOCKS = {"resampling": BlockBootstrap()}

SCENARIOS = [
    out_of_bag("logistic", p.linear, 100, BINARY, ALL_RIVALS),
    out_of_bag("logistic", p.wide, 100, BINARY),
    out_of_bag("logistic", p.no_signal, 200, SOME),
    out_of_bag("logistic", p.rare, 500, RARE),
    out_of_bag("logistic", p.cancer, 100, ["accuracy", "roc_auc", "recall", "neg_log_loss"]),
    out_of_bag("naive Bayes", p.linear, 50, BINARY),
    out_of_bag("naive Bayes", p.linear, 5000, SOME),
    out_of_bag("naive Bayes", p.no_signal, 500, SOME, ALL_RIVALS),
    out_of_bag("naive Bayes", p.separable, 100, BINARY),
    out_of_bag("naive Bayes", p.multiclass, 200, MULTI, ALL_RIVALS),
    out_of_bag("naive Bayes", p.rare, 300, RARE),
    out_of_bag("5-NN", p.nonlinear, 500, ["accuracy", "roc_auc", "f1", "neg_brier_score"]),
    out_of_bag("5-NN", p.digits, 200, ["accuracy", "balanced_accuracy", "f1_macro"]),
    out_of_bag("tree", p.nonlinear, 300, ["accuracy", "roc_auc", "f1"], ALL_RIVALS),
    out_of_bag("tree", p.multiclass, 150, ["accuracy", "balanced_accuracy", "f1_macro"]),
    out_of_bag("forest", p.nonlinear, 150, [*SOME, "f1"]),
    out_of_bag("XGBoost", p.nonlinear, 300, BINARY),
    out_of_bag("XGBoost", p.rare, 500, RARE),
    out_of_bag("ridge", p.regression, 50, VALUES, ALL_RIVALS),
    out_of_bag("ridge", p.friedman, 1000, VALUES),
    out_of_bag("ridge", p.diabetes, 100, VALUES, ALL_RIVALS),
    held_out("naive Bayes", p.linear, 800, 200, BINARY, "held out"),
    held_out("tree", p.nonlinear, 100, 1000, ["accuracy", "f1"], "held out"),
    held_out("ridge", p.regression, 200, 50, VALUES, "held out"),
    held_out("logistic", p.linear, 500, 200, BINARY, "frozen"),
    held_out("logistic", p.rare, 2000, 300, RARE, "frozen"),
    held_out("naive Bayes", p.separable, 200, 50, SOME, "frozen"),
    held_out("forest", p.multiclass, 300, 200, MULTI[:3], "frozen"),
    held_out("ridge", p.friedman, 200, 100, VALUES, "frozen"),
    dependent("logistic", p.patients, 30, SOME),
    dependent("naive Bayes", p.patients, 200, SOME),
    dependent("5-NN", p.patients, 30, SOME),
    held_out("logistic", p.patients, 200, 30, SOME, "frozen", "real data"),
    dependent("naive Bayes", p.series, 1000, SOME, **BLOCKS),
    dependent("tree", p.series, 400, SOME[:2], **BLOCKS),
    dependent("ridge", p.series_regression, 500, VALUES, **BLOCKS),
    held_out("logistic", p.series, 1000, 500, SOME, "frozen", "real data", **BLOCKS),
    dependent("naive Bayes", p.survey, 300, SOME, "weighted"),
    held_out("logistic", p.survey, 500, 200, SOME, "frozen", "real data", note="weighted"),
    dependent("tree search", p.linear, 200, SOME, n_resamples=30),
    dependent("naive Bayes", p.linear, 200, SOME, "90% draws", resampling=Bootstrap(draw_size=0.9)),
    cell("clinical", "logistic", p.linear, 300, list(CLINICAL), n_resamples=50),
    held_out("logistic", p.rare, 2000, 1000, list(CLINICAL), "frozen", "clinical"),
    statistic("exponential", lambda rng, n: rng.exponential(size=n), 40, np.mean, 1.0),
    statistic("normal", lambda rng, n: rng.normal(size=n), 60, np.median, 0.0),
    compared("equal", "two models", APART, 200),
    compared("equal", "near-twins", TWINS, 200),
    Scenario(
        "equal",
        "one tree, two seeds, out of bag, 200 rows",
        partial(trials.refit_comparisons, models=SEEDS_APART, n=200),
    ),
    compared("equal", "ten models", TEN, 200),
    compared("equal", "near-twins", TWINS, 400, test_size=0.25),
    fixed("equal", "two models", APART, 100),
    fixed("equal", "near-twins", TWINS, 60),
    fixed("equal", "ten models", TEN, 200),
    fixed("equal", "ten near-twins", TEN_TWINS, 200),
    compared("unequal", "six features against three", UNEQUAL, 300),
    fixed("unequal", "six features against three", UNEQUAL, 200),
    searched(
        "50 candidates, noise",
        partial(p.no_signal, n_features=50),
        120,
        [(i,) for i in range(50)],
        "accuracy",
    ),
    searched("19 candidates, signal", p.linear, 200, PAIRS_AND_TRIPLES, "roc_auc"),
    searched("19 candidates, multiclass", p.multiclass, 200, PAIRS_AND_TRIPLES, "f1_macro"),
    cell("bands", "naive Bayes", p.linear, 300, None, trial=trials.bands, n_resamples=40),
    held_out("logistic", p.rare, 2000, 1000, None, "frozen", "bands", trial=trials.bands),
    rerun("naive Bayes", 300, "200 draws"),
    rerun("tree", 300, "200 draws"),
    rerun("tree", 300, "auto", n_resamples="auto"),
]
