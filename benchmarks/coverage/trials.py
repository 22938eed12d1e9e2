"""What one simulated data set yields in each study: rows of measurements."""

import numpy as np
from mlxtend.evaluate import paired_ttest_5x2cv
from sklearn.base import clone, is_classifier
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict

import sklearn_bootci as bci

from .learners import LEARNERS, BayesOnColumns
from .problems import exchangeable
from .rivals import Rivals, Z, around, delong, mcnemar, percentiles
from .scoring import answers, score, scoring_for

OURS = "default"
N_FITS = 57  # of a default run out of bag
OTHER_LEVELS = 0.8, 0.9, 0.99


def evaluate(rng, learner, problem, n, metrics, mode="out of bag", n_test=None, **options):
    """Run the evaluator in one of its modes, on a fresh sample."""
    model, train = LEARNERS[learner], problem(rng, n)
    params = {"groups": train.groups, "sample_weight": train.weights}
    if mode != "out of bag":
        test = problem(rng, n_test)
        if mode == "frozen":
            model = FrozenEstimator(clone(model).fit(train.X, train.y))
            train, params = test, {"groups": test.groups, "sample_weight": test.weights}
        else:
            params |= {"X_test": test.X, "y_test": test.y, "groups_test": test.groups}
    params["score_weight"] = train.weights  # they describe the population
    evaluator = bci.BootstrapEvaluator(
        model, scoring=scoring_for(metrics), random_state=rng, **options
    )
    return evaluator.fit(train.X, train.y, **params), train


def n_classes_of(model, population):
    return population.y.max() + 1 if is_classifier(model) else 0


def numbers(metric, rule, truth, centre, low, high, fits=0):
    names = "metric", "rule", "truth", "centre", "low", "high", "fits"
    return dict(zip(names, (metric, rule, truth, centre, low, high, fits), strict=True))


def truths_of(model, population, metrics):
    given = answers(model, population.X, n_classes_of(model, population))
    return {metric: score(metric, population.y, given, population.weights) for metric in metrics}


def ours(result, truths, fits=0):
    """Give the default interval's rows, at each level."""
    rules = {OURS: 0.95} | {f"{OURS} {level:.0%}": level for level in OTHER_LEVELS}
    return [
        numbers(m, rule, truth, result[m].estimate, *result[m].interval(level), fits)
        for rule, level in rules.items()
        for m, truth in truths.items()
    ]


def intervals(rng, population, rivals=None, **setup):
    """With ``rivals``, even none, the .632 estimates run too, for the oracle to choose from."""
    evaluator, (X, y, *_) = evaluate(rng, **setup)
    result, metrics, rules = evaluator.result_, setup["metrics"], {}
    truths = truths_of(evaluator, population, metrics)
    if rivals is not None:
        others = Rivals(
            evaluator.estimator, X, y, metrics, n_classes_of(evaluator, population), rng
        )
        draws = others.out_of_bag() if rivals else result.scores
        rules["out-of-bag percentiles"] = {m: percentiles(draws[m]) for m in metrics}
        rules[".632 percentiles"], rules[".632+ percentiles"] = others.point_632(evaluator, draws)
    if rivals:
        rules["sd / √draws"] = {
            m: around(np.nanmean(own), Z * np.nanstd(own) / len(own) ** 0.5, len(own))
            for m, own in draws.items()
        }
        pooled = result.interval(method="corrected_t")
        rules["corrected t, pooled"] = {
            m: (result.estimate[m], *pooled[m], N_FITS) for m in metrics
        }
        rules |= {name: rule(others) for name, rule in rivals.items()}
    return ours(result, truths, N_FITS * bool(rivals)) + [
        numbers(metric, rule, truths[metric], *own)
        for rule, by_metric in rules.items()
        for metric, own in by_metric.items()
    ]


def out_of_fold(rng, population, learner, problem, n, metrics):
    """Five-fold predictions, as ``cross_val_predict`` gives them by default."""
    model, (X, y, groups, _) = LEARNERS[learner], problem(rng, n)
    method = "predict_proba" if is_classifier(model) else "predict"
    cv = 5 if groups is None else GroupKFold()
    found = cross_val_predict(model, X, y, groups=groups, cv=cv, method=method)
    given = (
        {"y_pred": found.argmax(axis=1), "y_score": found} if found.ndim > 1 else {"y_pred": found}
    )
    result = bci.bootstrap_predictions(
        y, **given, scoring=metrics, groups=groups, out_of_fold=True, random_state=rng
    )
    return ours(result, truths_of(clone(model).fit(X, y), population, metrics))


def statistics(rng, population, draw, n, statistic, truth, **options):
    options |= {"n_resamples": 1000, "random_state": rng}
    result = bci.bootstrap_statistic(draw(rng, n), statistic, **options)
    return [numbers(statistic.__name__.replace("_", " "), OURS, truth, result.estimate, *result.ci)]


def any_rejection(comparison, metric, method="auto"):
    names = list(comparison.results)
    pairs = [(a, b) for i, a in enumerate(names) for b in names[:i]]
    bounds = (comparison.difference(*pair)[metric].interval(method=method) for pair in pairs)
    return any(low > 0 or high < 0 for low, high in bounds)


def refit_comparisons(rng, population, models, n, test_size=None):
    X, y, *_ = exchangeable(rng, n)
    metrics = ["accuracy", "roc_auc"]
    comparison = bci.compare_estimators(
        dict(enumerate(models)),
        X,
        y,
        scoring=metrics,
        test_size=test_size,
        random_state=rng,
    )
    rows = [(metric, OURS, any_rejection(comparison, metric)) for metric in metrics]
    if len(models) == 2 and test_size is None:
        for metric in metrics:
            _, p = paired_ttest_5x2cv(*map(clone, models), X, y, metric, int(rng.integers(2**31)))
            rows.append((metric, "5x2cv", p < 0.05))
            rows.append((metric, "corrected t", any_rejection(comparison, metric, "corrected_t")))
    return [dict(zip(("metric", "rule", "rejected"), row, strict=True)) for row in rows]


def fixed_comparisons(rng, population, subsets, n):
    X, y, *_ = exchangeable(rng, n)
    scores = {i: X[:, list(columns)].mean(axis=1) - 0.35 for i, columns in enumerate(subsets)}
    labels = {i: (values > 0).astype(int) for i, values in scores.items()}
    metrics = ["accuracy", "roc_auc"]
    comparison = bci.compare_predictions(
        y, y_pred=labels, y_score=scores, scoring=metrics, random_state=rng
    )
    rows = [(metric, OURS, any_rejection(comparison, metric)) for metric in metrics]
    if len(subsets) == 2:
        rows.append(("accuracy", "McNemar", mcnemar(y, *labels.values()) < 0.05))
        difference, error = delong(y, *scores.values())
        rows.append(("roc_auc", "DeLong", abs(difference) > Z * error))
    return [dict(zip(("metric", "rule", "rejected"), row, strict=True)) for row in rows]


def searches(rng, population, problem, n, subsets, metric):
    X, y, *_ = problem(rng, n)
    search = GridSearchCV(BayesOnColumns(), {"columns": subsets}, scoring=metric).fit(X, y)
    result = bci.bootstrap_search(search, X, y, random_state=rng)
    truth = score(metric, population.y, answers(search, population.X, y.max() + 1))
    return [
        numbers(metric, OURS, truth, result.estimate, *result.ci) | {"best": search.best_score_}
    ]


def reruns(rng, population, learner, problem, n, metrics, **options):
    """The same data every time, with another seed."""
    X, y, *_ = problem(np.random.default_rng(0), n)
    evaluator = bci.BootstrapEvaluator(
        LEARNERS[learner], scoring=metrics, random_state=rng, **options
    )
    result = evaluator.fit(X, y).result_
    return [
        {
            "metric": m,
            "low": result.ci[m].low,
            "high": result.ci[m].high,
            "said": result[m].mc_error,
        }
        for m in metrics
    ]
