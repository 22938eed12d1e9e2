"""Bands around curves, and subgroups of grouped rows. Each row's true mean outcome is known."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.special import expit
from sklearn.base import is_classifier

import sklearn_bootci as bci

from .learners import LEARNERS
from .scoring import Answers, score

ALL_CURVES = "roc", "precision_recall", "calibration", "decision"
_POPULATION, _NEIGHBOURS = 100_000, 51


def coins(rng, mean):
    return (rng.random(len(mean)) < mean).astype(int)


def normal(rng, mean):
    return mean + rng.normal(size=len(mean))


def log_normal(rng, mean):
    return mean * rng.lognormal(-0.32, 0.8, len(mean))


class Problem(NamedTuple):
    """``mean`` and ``prediction`` are functions of s, a standard normal sum of the features."""

    mean: Callable
    prediction: Callable | None = None
    outcome: Callable = coins


PROBLEMS = {
    "calibrated, 5% events": Problem(*[lambda s: expit(-4.3 + 1.94 * s)] * 2),
    "calibrated, 3% events": Problem(*[lambda s: expit(-3.8 + 0.8 * s)] * 2),
    "calibrated, 50% events": Problem(*[lambda s: expit(1.5 * s)] * 2),
    "overconfident": Problem(lambda s: expit(-3 + s), lambda s: expit(-4 + 2 * s)),
    "mostly 0 or 1": Problem(lambda s: expit(1.8 * s), lambda s: expit(6 * s)),
    "levelling off": Problem(lambda s: 0.18 * expit(2 * s - 1.2), lambda s: expit(1.3 * s - 3)),
    "wavy": Problem(lambda s: expit(s - 1 + np.sin(2.5 * s) / 2), lambda s: expit(s - 1)),
    "curved values": Problem(lambda s: s + s**2 / 4, lambda s: s, normal),
    "skewed values": Problem(lambda s: np.exp(0.5 * s), lambda s: np.exp(0.6 * s), log_normal),
}


def _features(rng, n):
    X = rng.normal(size=(n, 5))
    return X, X[:, :3] @ [0.8, -0.48, 0.36]


def _true_curve(band, prediction, mean):
    order = np.argsort(prediction)
    prediction, mean, x = prediction[order], mean[order], band.x
    if band.kind == "calibration":
        return np.interp(x, *(uniform_filter1d(own, _NEIGHBOURS) for own in (prediction, mean)))
    tp, fp = (np.r_[0, np.cumsum(own[::-1])] for own in (mean, 1 - mean))
    if band.kind == "roc":
        return np.interp(x, fp / fp[-1], tp / tp[-1])
    if band.kind == "precision_recall":
        return np.interp(x, tp[1:] / tp[-1], tp[1:] / (tp + fp)[1:])
    flagged = len(mean) - prediction.searchsorted(x)
    return (tp[flagged] - fp[flagged] * x / (1 - x)) / len(mean)


def bands(rng, population, problem, n, kinds, learner=None):
    """Without a learner, the predictions are fixed."""
    problem, (X, s), (new_X, new_s) = (
        PROBLEMS[problem],
        *(_features(rng, k) for k in (n, _POPULATION)),
    )
    y, is_binary = problem.outcome(rng, problem.mean(s)), problem.outcome is coins
    options = {"scoring": "neg_brier_score" if is_binary else "r2", "random_state": rng}
    if learner is None:
        given = {"y_score" if is_binary else "y_pred": problem.prediction(s)}
        result, new = bci.bootstrap_predictions(y, **given, **options), problem.prediction(new_s)
    else:
        model = bci.BootstrapEvaluator(LEARNERS[learner], **options).fit(X, y)
        new = model.predict_proba(new_X)[:, 1] if is_classifier(model) else model.predict(new_X)
        result = model.result_
    rows = []
    for kind in kinds:
        pointwise, whole = (result.curve(kind, simultaneous=s) for s in (False, True))
        truth = _true_curve(pointwise, new, problem.mean(new_s))
        held = [(b.low <= truth + 1e-9) & (truth - 1e-9 <= b.high) for b in (pointwise, whole)]
        # A small sample gives a calibration curve fewer points, so go by the place along it.
        places = np.linspace(0, len(truth) - 1, 49).round().astype(int)
        rows += [
            {"metric": kind, "point": point, "held": held[0][i], "whole": held[1].all()}
            | {"width": pointwise.high[i] - pointwise.low[i]}
            for point, i in enumerate(places)
        ]
    return rows


SITE_METRICS = {name: name for name in ("roc_auc", "neg_brier_score", "neg_log_loss")}
SITE_METRICS["observed / expected"] = bci.scorers.observed_to_expected()


def _patients(rng, sizes, effects):
    site = np.repeat(np.arange(len(sizes)), sizes)
    s, (level, slope) = rng.normal(size=len(site)), effects[site].T
    return site, coins(rng, expit(level + slope * s)), expit(-2 + 1.2 * s)


def _site_effects(rng, n):
    return rng.normal([-2, 1.2], [0.4, 0.25], size=(n, 2))


def _scores(y, risk):
    given = Answers(None, np.c_[1 - risk, risk], risk)
    found = {name: score(name, y, given) for name in list(SITE_METRICS)[:3]}
    return found | {"observed / expected": y.sum() / risk.sum()}


def new_sites(rng):
    return _scores(*_patients(rng, np.full(20_000, 20), _site_effects(rng, 20_000))[1:])


def sites(rng, population, n_sites):
    """Sites of about 300 rows, each with its own level and slope, are the groups."""
    sizes, effects = rng.integers(100, 500, n_sites), _site_effects(rng, n_sites)
    site, y, risk = _patients(rng, sizes, effects)
    result = bci.bootstrap_predictions(
        y, y_score=risk, scoring=SITE_METRICS, groups=site, random_state=rng
    )
    at_first = _scores(*_patients(rng, [_POPULATION], effects)[1:])
    parts = {
        "all rows": (result, population),
        "one site": (result.subgroups(site == 0).results[True], at_first),
        "half of the sites": (result.subgroups(site % 2).results[0], population),
        "half of each site": (result.subgroups(np.arange(len(y)) % 2).results[0], population),
    }
    return [
        {"metric": name, "part": part, "held": low <= truths[name] <= high, "width": high - low}
        for part, (own, truths) in parts.items()
        for name, (low, high) in own.ci.items()
        if not np.isnan(low)
    ]
