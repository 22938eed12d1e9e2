"""Every simulation that the benchmark runs. A cell is one metric of one scenario."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.tree import ExtraTreeClassifier

from sklearn_bootci import BlockBootstrap, Bootstrap

from . import any_target as a
from . import curves, dropping_in, trials
from . import differences as d
from . import hard_problems as h
from . import known_statistics as k
from . import problems as p
from . import time_problems as t
from .learners import BayesOnColumns
from .rivals import Rivals
from .scoring import CLINICAL

CHEAP, COSTLY = 300, 150
BINARY = ["accuracy", "roc_auc", "f1", "neg_brier_score", "neg_log_loss"]
RARE = ["balanced_accuracy", "roc_auc", "average_precision", "recall", "neg_brier_score"]
MULTI = ["accuracy", "balanced_accuracy", "f1_macro", "neg_log_loss"]
VALUES = ["r2", "neg_mean_squared_error"]
SOME = ["accuracy", "roc_auc", "neg_brier_score"]
ERRORS = [*VALUES, "neg_mean_absolute_error"]
PAIRED = ["neg_brier_score", "neg_log_loss", "average_precision", "roc_auc"]
TAGS = ["accuracy", "Hamming loss", "f1_micro", "f1_macro", "f1_samples"]
RANKED_TAGS = [*TAGS, "roc_auc", "average_precision"]
BY_CLASS = ["precision", "recall", "f1"]
GROUPED = p.patients, h.sites, h.shops, h.wards
HEAVY = h.costs, h.claims, h.outliers
N_DATASETS = {"100 extra trees": 50, "100 boosted trees": 40}
N_DATASETS |= dict.fromkeys(["forest", "XGBoost", "tree search"], COSTLY)
RIVALS = {"naive CV": Rivals.naive_cv, "corrected t": Rivals.corrected_t}
RIVALS |= {"nested CV": Rivals.nested_cv, "conservative z": Rivals.conservative_z}


class Scenario(NamedTuple):
    study: str
    name: str
    trial: Callable
    n_datasets: int = CHEAP
    population: Callable | None = None


def population(problem, n):
    """Fifty times the sample, so that its own noise adds 2% to the variance at most."""
    least = 4_000 if problem in GROUPED else 50_000 if problem is p.rare else 20_000
    least = 400_000 if problem in HEAVY else 8_000 if problem in (h.genes, h.no_genes) else least
    least = 0 if problem in t.PANELS else least
    return partial(problem, n=min(max(50 * n, least), 1_000_000))


def unit_of(problem):
    return "groups" if problem in GROUPED else "days" if problem in t.PANELS else "rows"


def cell(
    study, learner, problem, n, metrics, note="", trial=trials.intervals, n_datasets=None, **setup
):
    n_datasets = 500 if setup.get("mode") == "frozen" else n_datasets
    n_test, unit = setup.get("n_test"), unit_of(problem)
    size = {"frozen": f"{n_test}", "held out": f"{n} + {n_test}"}.get(setup.get("mode"), n)
    name = f"{learner}, {problem.__name__.replace('_', ' ')}, {size} {unit}"
    name = ", ".join(filter(None, [name, setup.get("mode"), note]))
    setup |= {"metrics": metrics} if metrics else {}
    return Scenario(
        study,
        name,
        partial(trial, learner=learner, problem=problem, n=n, **setup),
        n_datasets or N_DATASETS.get(learner, CHEAP),
        population(problem, n_test or n),
    )


def out_of_bag(learner, problem, n, metrics):
    return cell("out of bag", learner, problem, n, metrics, rivals={})


def held_out(learner, problem, n, n_test, metrics, mode, study=None, **options):
    return cell(study or mode, learner, problem, n, metrics, mode=mode, n_test=n_test, **options)


def dependent(learner, problem, n, metrics, note="", **options):
    return cell("real data", learner, problem, n, metrics, note, **options)


def last_step(step, learner, problem, n, metrics, n_test=None):
    note = f"after {step}" + (f", {n_test} held out" if n_test else "")
    setup = {"step": step, "n_test": n_test, "trial": dropping_in.last_step}
    return cell("last step", learner, problem, n, metrics, note, **setup)


def backtest(learner, problem, n, metrics, note="", **shape):
    scenario = cell("backtests", learner, problem, n, metrics, note, dropping_in.backtest, **shape)
    return scenario._replace(population=partial(dropping_in.other_paths, problem=problem, n=n))


def after_backtest(learner, problem, n, metrics):
    scenario = cell(
        "after a backtest", learner, problem, n, metrics, "", dropping_in.after_backtest
    )
    drifts = problem in (t.trend, t.trend_regression)
    longer = (
        {"problem": partial(problem, ahead=n // 6), "n": n}
        if drifts
        else {"problem": problem, "n": 2 * n}
    )
    return scenario._replace(population=partial(dropping_in.other_paths, **longer))


def any_target(study, learner, problem, n, metrics, n_test=None, **setup):
    setup |= {"mode": "frozen", "n_test": n_test} if n_test else {}
    return cell(study, learner, problem, n, metrics, trial=a.intervals, **setup)


def compared(study, name, subsets, n, test_size=None):
    models = [BayesOnColumns(columns) for columns in subsets]
    trial = partial(trials.refit_comparisons, models=models, n=n, test_size=test_size)
    return Scenario(study, f"{name}, {'held out' if test_size else 'out of bag'}, {n} rows", trial)


def fixed(study, name, subsets, n):
    trial = partial(trials.fixed_comparisons, subsets=subsets, n=n)
    return Scenario(study, f"{name}, fixed predictions, {n} rows", trial, 1000)


def band(problem, n, kinds=("calibration",), learner=None):
    name = f"{problem}, {n} rows" + (f", {learner} out of bag" if learner else "")
    trial = partial(curves.bands, problem=problem, n=n, kinds=kinds, learner=learner)
    return Scenario("bands", name, trial, CHEAP if learner else 1000)


def searched(name, problem, n, subsets, metric):
    trial = partial(trials.searches, problem=problem, n=n, subsets=subsets, metric=metric)
    return Scenario("search", f"{name}, {n} rows", trial, COSTLY, population(problem, n))


def statistic(name, draw, n, function, truth, study="statistic", **options):
    trial = partial(trials.statistics, draw=draw, n=n, statistic=function, truth=truth, **options)
    return Scenario(study, f"{name}, {n} rows", trial)


def frozen(study, learner, problem, n, n_test, metrics):
    return held_out(learner, problem, n, n_test, metrics, "frozen", study)


def difference(name, problem, n, metrics, is_null=False, **shape):
    size, problem = shape.get("size", 1), partial(problem, **shape)
    truths = partial(
        d.with_truths, problem=problem, n=max(400_000 // size, 50 * n), metrics=metrics
    )
    truths = (lambda rng: dict.fromkeys(metrics, 0.0)) if is_null else truths
    name += f", {n} rows" if size == 1 else f", {n} groups of {size}"
    return Scenario("differences", name, partial(d.fixed, problem=problem, n=n), 600, truths)


def refit_difference(learners, problem, n, metrics):
    name = f"{' − '.join(learners)}, {problem.__name__}, {n} rows"
    trial = partial(d.refitted, learners=learners, problem=problem, n=n, metrics=metrics)
    return Scenario("differences", f"{name}, out of bag", trial, 200, population(problem, n))


def rerun(learner, n, note, **options):
    scenario = cell("reruns", learner, p.nonlinear, n, SOME, note, trials.reruns, **options)
    return scenario._replace(n_datasets=50, population=None)


APART = [range(4), range(4, 8)]
TWINS = [range(8), range(1, 9)]
TEN = [(i, i + 10) for i in range(10)]
TEN_TWINS = [(0, 1, 2, 3, 4, i) for i in range(10, 20)]
UNEQUAL = [range(6), range(3)]
SEEDS_APART = [ExtraTreeClassifier(random_state=seed) for seed in (0, 1)]
PAIRS_AND_TRIPLES = [(i, j) for i in range(6) for j in range(i)] + [(0, 1, c) for c in range(2, 6)]
BLOCKS = {"resampling": BlockBootstrap()}

# Ordinary and hard problems, for the rules that make fewer fits or more.
MIXED = [
    ("logistic", p.linear, 200, SOME),
    ("naive Bayes", p.rare, 500, ["roc_auc", "average_precision"]),
    ("tree", p.nonlinear, 300, SOME[:2]),
    ("ridge", p.diabetes, 100, VALUES),
    ("ten best features", h.genes, 60, SOME[:2]),
    ("word counts", h.text, 1000, ["accuracy", "neg_log_loss"]),
    ("1-NN", h.chequers, 1000, ["accuracy"]),
    ("regression tree", h.photograph, 1000, VALUES),
]
NEAR_EQUAL = partial(k.hits_by_region, rates=[0.8, 0.8, 0.79, 0.81, 0.8])
EQUAL = partial(k.hits_by_region, rates=[0.7] * 3)

SCENARIOS = [
    out_of_bag("logistic", p.linear, 100, BINARY),
    out_of_bag("logistic", p.wide, 100, BINARY),
    out_of_bag("logistic", p.no_signal, 200, SOME),
    out_of_bag("logistic", p.rare, 500, RARE),
    out_of_bag("logistic", p.cancer, 100, ["accuracy", "roc_auc", "recall", "neg_log_loss"]),
    out_of_bag("naive Bayes", p.linear, 50, BINARY),
    out_of_bag("naive Bayes", p.linear, 5000, SOME),
    out_of_bag("naive Bayes", p.no_signal, 500, SOME),
    out_of_bag("naive Bayes", p.separable, 100, BINARY),
    out_of_bag("naive Bayes", p.multiclass, 200, MULTI),
    out_of_bag("naive Bayes", p.rare, 300, RARE),
    out_of_bag("5-NN", p.nonlinear, 500, ["accuracy", "roc_auc", "f1", "neg_brier_score"]),
    out_of_bag("5-NN", p.digits, 200, ["accuracy", "balanced_accuracy", "f1_macro"]),
    out_of_bag("tree", p.nonlinear, 300, ["accuracy", "roc_auc", "f1"]),
    out_of_bag("tree", p.multiclass, 150, ["accuracy", "balanced_accuracy", "f1_macro"]),
    out_of_bag("forest", p.nonlinear, 150, [*SOME, "f1"]),
    out_of_bag("XGBoost", p.nonlinear, 300, BINARY),
    out_of_bag("XGBoost", p.rare, 500, RARE),
    out_of_bag("ridge", p.regression, 50, VALUES),
    out_of_bag("ridge", p.friedman, 1000, VALUES),
    out_of_bag("ridge", p.diabetes, 100, VALUES),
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
    dependent("tree search", p.linear, 200, SOME),
    dependent("naive Bayes", p.linear, 200, SOME, "90% draws", resampling=Bootstrap(draw_size=0.9)),
    cell("clinical", "logistic", p.linear, 300, list(CLINICAL)),
    held_out("logistic", p.rare, 2000, 1000, list(CLINICAL), "frozen", "clinical"),
    statistic("exponential", lambda rng, n: rng.exponential(size=n), 40, np.mean, 1.0),
    statistic("normal", lambda rng, n: rng.normal(size=n), 60, np.median, 0.0),
    cell("steep curves", "word counts", h.text, 3000, ["accuracy", "neg_log_loss"], n_datasets=200),
    cell("steep curves", "1-NN", h.chequers, 3000, ["accuracy"], n_datasets=COSTLY),
    cell("steep curves", "5-NN", h.chequers, 2000, SOME, n_datasets=COSTLY),
    cell("steep curves", "regression tree", h.waves, 1500, ERRORS, n_datasets=200),
    cell("steep curves", "regression tree", h.photograph, 4000, ERRORS, n_datasets=200),
    cell("steep curves", "100 extra trees", h.waves, 600, ERRORS),
    cell("steep curves", "100 boosted trees", h.waves, 50_000, ERRORS),
    cell("heavy tails", "ridge", h.costs, 300, ERRORS),
    cell("heavy tails", "ridge", h.claims, 1000, ERRORS),
    cell("heavy tails", "ridge", h.outliers, 200, VALUES),
    cell("heavy tails", "ridge", h.tumour_area, 100, VALUES),
    frozen("heavy tails", "ridge", h.costs, 1000, 2000, VALUES),
    frozen("heavy tails", "ridge", h.claims, 1000, 150, [*VALUES, "own RMSE"]),
    statistic(
        "log-normal", lambda r, n: r.lognormal(0, 1.5, n), 100, np.mean, np.e**1.125, "heavy tails"
    ),
    cell("long-tailed classes", "discriminant", h.long_tail, 500, MULTI[:3], n_datasets=200),
    cell("long-tailed classes", "1-NN", h.longer_tail, 1000, MULTI[:3], n_datasets=100),
    frozen("long-tailed classes", "discriminant", h.long_tail, 3000, 500, MULTI[:3]),
    cell("selection", "ten best features", h.genes, 60, SOME),
    cell("selection", "ten best features", h.no_genes, 80, SOME),
    cell("unequal groups", "naive Bayes", h.sites, 10, SOME),
    cell("unequal groups", "ridge", h.shops, 12, VALUES),
    frozen("unequal groups", "logistic", h.wards, 50, 8, SOME),
    frozen("unequal groups", "ridge", h.shops, 50, 15, VALUES),
    statistic("pairs", partial(k.in_strata, size=2), 40, k.mean, 0, "small strata", **k.STRATIFIED),
    statistic(
        "triples", partial(k.in_strata, size=3), 300, k.mean, 0, "small strata", **k.STRATIFIED
    ),
    statistic(
        "three and the rest", k.three_and_many, 100, k.contrast, 0, "small strata", **k.STRATIFIED
    ),
    statistic("marker", k.marker, 200, k.best_cut_off, 0.75, "not smooth"),
    statistic(
        "ten means",
        lambda r, n: r.normal(0.1, 1, (n, 10)),
        100,
        k.length_of_mean,
        0.1**0.5,
        "not smooth",
    ),
    statistic("five near-equal regions", NEAR_EQUAL, 1000, k.largest_gap, 0.02, "boundary"),
    statistic("three equal regions", EQUAL, 300, k.largest_gap, 0, "boundary"),
    last_step("SelectKBest", "naive Bayes", h.genes, 100, SOME[:2]),
    last_step("SelectKBest", "naive Bayes", h.no_genes, 100, SOME[:2]),
    last_step("SMOTE", "5-NN", p.rare, 500, RARE[:3]),
    last_step("StandardScaler", "5-NN", p.linear, 300, SOME[:2], n_test=200),
    backtest("logistic", p.series, 1000, SOME),
    backtest("tree", p.series, 600, SOME[:2]),
    backtest("ridge", p.series_regression, 500, VALUES),
    backtest("logistic", t.trend, 1000, SOME),
    backtest("ridge", t.trend_regression, 600, VALUES),
    backtest("ridge", t.trend_regression, 600, VALUES, "sliding", n_splits=20, max_train_size=100),
    backtest("ridge", t.dated_panel, 120, VALUES),
    after_backtest("logistic", p.series, 1000, SOME),
    after_backtest("tree", p.series, 600, SOME[:2]),
    after_backtest("ridge", p.series_regression, 500, VALUES),
    after_backtest("logistic", t.trend, 1000, SOME),
    after_backtest("ridge", t.trend_regression, 600, VALUES),
    cell("panels", "ridge", t.panel, 120, VALUES, **BLOCKS),
    cell("panels", "ridge", t.dated_panel, 120, VALUES, **BLOCKS),
    cell("panels", "ridge", t.slow_panel, 120, VALUES, **BLOCKS),
    cell("panels", "naive Bayes", t.sell_outs, 120, [*SOME, "f1"], **BLOCKS),
    held_out("ridge", t.panel, 120, 120, VALUES, "frozen", "panels", **BLOCKS),
    held_out("ridge", t.dated_panel, 120, 60, VALUES, "held out", "panels", **BLOCKS),
    any_target("multilabel", "Bayes per label", a.five_tags, 200, RANKED_TAGS, n_datasets=200),
    any_target("multilabel", "5-NN", a.five_tags, 400, RANKED_TAGS),
    any_target("multilabel", "tree", a.thirty_tags, 300, TAGS[1:], n_datasets=200),
    any_target("multilabel", "Bayes per label", a.five_tags, 500, RANKED_TAGS, 100),
    any_target("multilabel", "ridge classifier", a.thirty_tags, 2000, RANKED_TAGS[1:], 300),
    any_target("multioutput", "ridge", a.three_outputs, 100, [*ERRORS, "r2 of output"]),
    any_target("multioutput", "regression tree", a.three_outputs, 400, VALUES),
    any_target("multioutput", "ridge", a.three_outputs, 200, [*VALUES, "r2 of output"], 60),
    any_target("survival", "Cox", a.censored_times, 150, ["score", "C-index"], n_datasets=200),
    any_target("survival", "Cox", a.censored_times, 300, ["score"], 60),
    any_target("per class", "naive Bayes", a.unequal_classes, 300, [*BY_CLASS, "quadratic kappa"]),
    any_target(
        "per class", "logistic", a.unequal_classes, 1000, [*BY_CLASS, "quadratic kappa"], 200
    ),
    any_target(
        "unsupervised", "isolation forest", a.anomalies, 300, ["roc_auc"], n_datasets=COSTLY
    ),
    any_target("unsupervised", "k-means", a.blobs, 300, ["adjusted_rand_score"], n_datasets=COSTLY),
    cell("undeclared", "naive Bayes", p.linear, 200, ["own percent missed", "own AUC"]),
    frozen("undeclared", "naive Bayes", p.separable, 200, 100, ["own percent missed"]),
    frozen("undeclared", "logistic", p.rare, 2000, 500, ["own AUC"]),
    frozen("undeclared", "ridge", p.friedman, 200, 100, ["own RMSE"]),
    *(cell("16 fits", *problem, cv=5, n_resamples=10, n_datasets=300) for problem in MIXED),
    *(cell("out of fold", *problem, trial=trials.out_of_fold, n_datasets=300) for problem in MIXED),
    *(cell("rivals", *problem, rivals=RIVALS, n_datasets=100) for problem in MIXED[:5]),
    difference("an added marker", d.risks, 2000, PAIRED, weights=(0.5, 0)),
    difference("two close models", d.risks, 2000, PAIRED, weights=(0.06, 0.03)),
    difference("equal models", d.risks, 1000, PAIRED, True, weights=(0.4, 0.4)),
    difference("an added marker", d.risks, 40, PAIRED, weights=(0.5, 0), level=-1.5, size=20),
    difference("equal models", d.risks, 30, PAIRED, True, weights=(0.4, 0.4), level=-1.5, size=20),
    difference("labels", d.risks, 30, ["accuracy"], weights=(0.6, 0), level=0, size=100),
    difference("an added feature", d.values, 200, VALUES[1:], weights=(0.3, 0)),
    difference("an added feature", d.values, 25, VALUES[1:], weights=(0.3, 0), size=20),
    difference("equal models", d.values, 25, VALUES[1:], True, weights=(0.3, 0.3), size=20),
    difference("3% broken", d.documents, 30, SOME[::2], size=100, broken=0.03, loss=0.5),
    difference("10% broken", d.documents, 40, SOME[::2], size=50, broken=0.1, loss=1),
    refit_difference(["logistic", "naive Bayes"], p.linear, 300, PAIRED[:3]),
    refit_difference(["regression tree", "ridge"], p.friedman, 300, VALUES[1:]),
    compared("equal", "two models", APART, 200),
    compared("equal", "near-twins", TWINS, 200),
    Scenario(
        "equal",
        "one tree, two seeds, out of bag, 200 rows",
        partial(trials.refit_comparisons, models=SEEDS_APART, n=200),
    ),
    compared("equal", "ten models", TEN, 200)._replace(n_datasets=200),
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
    band("calibrated, 5% events", 1000, curves.ALL_CURVES),
    band("calibrated, 3% events", 1700, curves.ALL_CURVES),
    band("calibrated, 50% events", 100, curves.ALL_CURVES),
    band("overconfident", 700),
    band("mostly 0 or 1", 100),
    band("levelling off", 900),
    band("wavy", 170),
    band("wavy", 17_000),
    band("curved values", 200),
    band("skewed values", 1000),
    band("calibrated, 5% events", 1000, curves.ALL_CURVES, "logistic"),
    band("calibrated, 50% events", 300, curves.ALL_CURVES, "naive Bayes"),
    band("curved values", 200, learner="ridge"),
    *(
        Scenario("sites", f"{n} sites", partial(curves.sites, n_sites=n), 500, curves.new_sites)
        for n in (8, 20)
    ),
    rerun("naive Bayes", 300, "default"),
    rerun("tree", 300, "default"),
    rerun("tree", 300, "auto", n_resamples="auto"),
]
