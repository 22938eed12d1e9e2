"""Time and peak memory as the input grows, each case in a fresh process."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from joblib.externals.loky import get_reusable_executor
from sklearn.linear_model import RidgeClassifier

from sklearn_bootci import BootstrapEvaluator, bootstrap_predictions

from .timing import peak_megabytes, shown


def fixed_auc(n_rows):
    rng = np.random.default_rng(0)
    y = rng.random(n_rows) < 0.3
    score = rng.normal(size=n_rows) + 1.4 * y
    run = peak_megabytes(
        lambda: bootstrap_predictions(y, y_score=score, scoring="roc_auc", n_jobs=2)
    )
    return y.nbytes + score.nbytes, *run


def refit(n_rows):
    X = np.random.default_rng(0).normal(size=(n_rows, 50))
    evaluator = BootstrapEvaluator(RidgeClassifier(copy_X=False), n_jobs=2)
    run = peak_megabytes(lambda: evaluator.fit(X, X[:, 0] + X[:, 1] ** 2 > 1))
    get_reusable_executor().shutdown()
    return X.nbytes, *run


CASES = [
    ("fixed AUC, 1,000 draws", fixed_auc, (1_000_000, 10_000_000)),
    ("ridge classifier, 50 features, 57 fits", refit, (100_000, 1_000_000)),
]


def table():
    rows = []
    for name, case, sizes in CASES:
        for n_rows in sizes:
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                n_bytes, seconds, megabytes = fresh.submit(case, n_rows).result()
            rows.append(
                {
                    "job": name,
                    "rows": f"{n_rows:,}",
                    "input": f"{n_bytes / 1e6:,.0f} MB",
                    "time": shown(seconds),
                    "peak memory": f"{megabytes:,.0f} MB",
                }
            )
    return rows
