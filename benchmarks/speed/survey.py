"""Every entry point, mode and scheme, on a small and a large input."""

import tempfile
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import sklearn_bootci as bci

from .timing import shown

SIZES = 1_000, 100_000
OPTIONS = {"n_resamples": 200, "n_jobs": 2, "random_state": 0}


def cases(n_rows, folder):
    rng = np.random.default_rng(0)
    y, many = rng.integers(2, size=n_rows), rng.integers(5, size=n_rows)
    X = rng.normal(size=(n_rows, 5)) + y[:, None] / 2 + np.eye(5)[many]
    groups, weights = rng.integers(n_rows // 5, size=n_rows), rng.random(n_rows)
    model = GaussianNB().fit(X, y)
    risk, proba = model.predict_proba(X)[:, 1], GaussianNB().fit(X, many).predict_proba(X)

    def evaluator(estimator=None, **options):
        return bci.BootstrapEvaluator(estimator or GaussianNB(), **OPTIONS | options)

    def hits(model, X, y):
        return np.mean(model.predict(X) == y)

    predictions = partial(bci.bootstrap_predictions, **OPTIONS)
    auc = partial(predictions, y, y_score=risk, scoring="roc_auc")
    grid = GridSearchCV(GaussianNB(), {"var_smoothing": np.logspace(-9, 1, 5)}).fit(X, y)
    result = evaluator(scoring=["roc_auc", "neg_brier_score"]).fit(X, y).result_
    by_site = auc(groups=many)
    rivals = {"a": risk, "b": X[:, 0], "c": X[:, 1]}
    crowd = {i: y.astype(np.int8) ^ (rng.random(n_rows) < 0.2) for i in range(300)}
    return {
        "evaluator: out of bag": lambda: evaluator().fit(X, y),
        "evaluator: held out": lambda: evaluator(test_size=0.2).fit(X, y),
        "evaluator: frozen": lambda: evaluator(FrozenEstimator(model)).fit(X, y),
        "evaluator: 5 classes, AUC": lambda: evaluator(scoring="roc_auc_ovr").fit(X, many),
        "evaluator: 5 labels, macro F1": lambda: evaluator(
            MultiOutputClassifier(GaussianNB()), scoring="f1_macro"
        ).fit(X, np.eye(5, dtype=int)[many]),
        "evaluator: groups": lambda: evaluator().fit(X, y, groups=groups),
        "evaluator: weights": lambda: evaluator().fit(X, y, sample_weight=weights),
        "evaluator: stratified": lambda: evaluator(resampling=bci.StratifiedBootstrap()).fit(X, y),
        "evaluator: blocks": lambda: evaluator(resampling=bci.BlockBootstrap()).fit(X, y),
        "evaluator: panel": lambda: evaluator(resampling=bci.BlockBootstrap()).fit(
            X, y, groups=groups // 8
        ),
        "evaluator: backtest": lambda: evaluator(cv=TimeSeriesSplit()).fit(X, y),
        "evaluator: around a pipeline": lambda: evaluator(
            make_pipeline(StandardScaler(), GaussianNB())
        ).fit(X, y),
        "evaluator: last step": lambda: make_pipeline(StandardScaler(), evaluator()).fit(X, y),
        "evaluator: pandas, text labels": lambda: evaluator().fit(
            pd.DataFrame(X), pd.Series(y).astype(str)
        ),
        "evaluator: sparse": lambda: evaluator(BernoulliNB()).fit(sparse.csr_array(X > 1), y),
        "evaluator: callable scorer": lambda: evaluator(scoring=hits).fit(X, y),
        "predictions: AUC, groups": lambda: auc(groups=groups),
        "predictions: AUC, weights": lambda: auc(sample_weight=weights),
        "predictions: AUC, stratified": lambda: auc(resampling=bci.StratifiedBootstrap()),
        "predictions: 5 classes, AUC": lambda: predictions(
            many, y_score=proba, scoring="roc_auc_ovr"
        ),
        "predictions: calibration slope": lambda: auc(scoring=bci.scorers.calibration_slope()),
        "statistic: median": lambda: bci.bootstrap_statistic(risk, np.median, **OPTIONS),
        "statistic: a model's parameters": lambda: bci.bootstrap_statistic(
            (X, y), lambda X, y: GaussianNB().fit(X, y).theta_, **OPTIONS
        ),
        "estimates": lambda: bci.bootstrap_estimates(GaussianNB(), X, y, **OPTIONS),
        "compare: 2 estimators": lambda: str(
            bci.compare_estimators({"a": GaussianNB(), "b": BernoulliNB()}, X, y, **OPTIONS)
        ),
        "compare: 3 predictions": lambda: str(
            bci.compare_predictions(y, y_score=rivals, scoring="roc_auc", **OPTIONS)
        ),
        "compare: 300 predictions": lambda: str(
            bci.compare_predictions(y, y_pred=crowd, scoring="accuracy", **OPTIONS)
        ),
        "search: 5 candidates": lambda: bci.bootstrap_search(grid, X, y, **OPTIONS),
        "result: 5 subgroups": lambda: str(result.subgroups(many)),
        "result: rescore": lambda: result.rescore("average_precision").ci,
        "result: ROC band": lambda: result.curve("roc"),
        "result: calibration band": lambda: result.curve("calibration"),
        "result: decision band": lambda: result.curve("decision"),
        "result: 5 thresholds": lambda: str(result.at_thresholds([0.1, 0.3, 0.5, 0.7, 0.9])),
        "result: 5 sites": lambda: str(by_site.subgroups(many)),
        "result: HTML report": lambda: result.to_html(Path(folder, "report.html")),
    }


def table():
    rows = {}
    with tempfile.TemporaryDirectory() as folder:
        for n_rows in SIZES:
            for name, case in cases(n_rows, folder).items():
                started = perf_counter()
                case()
                rows.setdefault(name, {"call": name})[f"{n_rows:,} rows"] = shown(
                    perf_counter() - started
                )
    return list(rows.values())
