"""Fixed predictions, beside the fastest compiled peers and beside SciPy."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from time import perf_counter

import numpy as np
import rapidstats
import rocci
import scors
from scipy import stats
from sklearn import metrics

from sklearn_bootci import bootstrap_predictions

from .timing import agree, race, shown

N_DRAWS = 1000
SCIPY_DRAWS = 10


def predictions(n_rows):
    """30% positives, an AUC of 0.84, and no tied scores."""
    rng = np.random.default_rng(0)
    y = rng.random(n_rows) < 0.3
    return y, rng.normal(size=n_rows) + 1.4 * y


def scors_loop(metric, y, score):
    """Sort once, then weight the rows by each draw's counts, on two threads."""
    order = np.argsort(-score)
    y, score, n = y[order].astype(np.uint8), score[order], len(y)

    def half(seed):
        rng = np.random.default_rng(seed)
        # scors needs float weights, and gives NaN precision if the top one is exactly 0.
        counts = (np.bincount(rng.integers(n, size=n), minlength=n) for _ in range(N_DRAWS // 2))
        return [metric(y, score, weights=c + 1e-12, order=scors.Order.DESCENDING) for c in counts]

    with ThreadPoolExecutor(2) as pool:
        return np.quantile(np.concatenate(list(pool.map(half, range(2)))), [0.025, 0.975])


def rocci_band(y, score):
    with warnings.catch_warnings(action="ignore"):
        return rocci.roc_band(y, score, n_boot=N_DRAWS, random_state=0).auc_ci


def rapidstats_f1(y, labels):
    low, _, high = rapidstats.Bootstrap(N_DRAWS, seed=0).confusion_matrix(y, labels).fbeta
    return low, high


def scipy_seconds(metric, y, given):
    """Time a few draws and scale up: each costs the same, and 1,000 would take minutes."""
    started = perf_counter()
    stats.bootstrap(
        (y, given),
        metric,
        paired=True,
        vectorized=False,
        n_resamples=SCIPY_DRAWS,
        method="percentile",
        batch=1,
    )
    return (perf_counter() - started) * N_DRAWS / SCIPY_DRAWS


def table(sizes=(10_000, 100_000, 1_000_000)):
    rows = []
    for n_rows in sizes:
        y, score = predictions(n_rows)
        for name, given, metric, peers in [
            (
                "roc_auc",
                score,
                metrics.roc_auc_score,
                {"rocci": rocci_band, "scors": partial(scors_loop, scors.roc_auc)},
            ),
            (
                "average_precision",
                score,
                metrics.average_precision_score,
                {"scors": partial(scors_loop, scors.average_precision)},
            ),
            ("f1", score > 0.7, metrics.f1_score, {"rapidstats": rapidstats_f1}),
        ]:
            ours = partial(
                bootstrap_predictions,
                y,
                scoring=name,
                n_resamples=N_DRAWS,
                n_jobs=2,
                random_state=0,
            )
            ours = partial(ours, **{"y_pred" if name == "f1" else "y_score": given})
            contestants = {peer: partial(function, y, given) for peer, function in peers.items()}
            times, results = race(
                {"ours": lambda run=ours: run().ci} | contestants, rounds=15, budget=6
            )
            agree(ours().estimate, metric(y, given), 1e-9)
            for peer in peers:
                agree(results["ours"], results[peer], 0.15 * np.ptp(results["ours"]))
            fastest = min(peers, key=times.get)
            rows.append(
                {
                    "metric": name,
                    "rows": f"{n_rows:,}",
                    "ours": shown(times["ours"]),
                    "fastest peer": f"{fastest}, {shown(times[fastest])}",
                    "speed-up": f"{times[fastest] / times['ours']:.1f}×",
                    "speed-up on SciPy": f"{scipy_seconds(metric, y, given) / times['ours']:,.0f}×",
                }
            )
    return rows
