"""Quick metrics for the truth and for the rival rules, written apart from the package."""

from typing import NamedTuple

import numpy as np
from scipy.special import logit
from scipy.stats import rankdata
from sklearn.base import is_classifier
from sklearn.linear_model import LogisticRegression

from sklearn_bootci import Metric, scorers

CLINICAL = {
    "sensitivity at 90%": scorers.sensitivity_at_specificity(0.9),
    "calibration slope": scorers.calibration_slope(),
    "net benefit": scorers.net_benefit(0.2),
    "specificity": scorers.specificity(),
}


def percent_missed(y, labels):
    return 100 * np.mean(labels[y == 1] == 0)


def own_auc(y, scores):
    return (rankdata(scores)[y == 1].mean() - (y.sum() + 1) / 2) / (1 - y).sum()


def own_rmse(y, values):
    return np.sqrt(np.mean((y - values) ** 2))


# Functions that the package knows nothing about, but for what they read.
UNDECLARED = {
    "own percent missed": Metric(percent_missed, response_method="predict"),
    "own AUC": Metric(own_auc, response_method="predict_proba"),
    "own RMSE": Metric(own_rmse, response_method="predict"),
}


def scoring_for(metrics):
    return {name: (CLINICAL | UNDECLARED).get(name, name) for name in metrics}


class Answers(NamedTuple):
    """A model's labels (or values), probabilities and ranking scores for some rows."""

    label: np.ndarray
    proba: np.ndarray | None = None
    score: np.ndarray | None = None


def answers(model, X, n_classes):
    if not is_classifier(model):
        return Answers(model.predict(X))
    known = model.predict_proba(X)
    proba = np.zeros((len(known), n_classes), known.dtype)
    proba[:, model.classes_] = known
    return Answers(proba.argmax(axis=1), proba, proba[:, 1])


def row_scores(metric, y, given):
    """Give the score of each row, or None if the metric is not a mean over rows."""
    match metric:
        case "accuracy":
            return (given.label == y).astype(float)
        case "neg_mean_squared_error":
            return -((given.label - y) ** 2)
        case "neg_mean_absolute_error":
            return -np.abs(given.label - y)
        case "neg_log_loss":
            own = given.proba[np.arange(len(y)), y]
            return np.log(np.maximum(own, np.finfo(own.dtype).eps), dtype=float)
        case "neg_brier_score":
            return -((given.proba - np.eye(given.proba.shape[1])[y]) ** 2).sum(axis=1) / (
                2 if given.proba.shape[1] == 2 else 1
            )
        case "net benefit":
            return (given.score >= 0.2) * np.where(y == 1, 1, -0.25)
    return None


def steps(y, score, w):
    """Give the true and false positives at each distinct threshold, from the top."""
    order = np.argsort(-score)
    last = np.r_[np.diff(score[order]) != 0, True]
    return (np.r_[0, np.cumsum((w * hit)[order])[last]] for hit in (y, 1 - y))


@np.errstate(invalid="ignore", divide="ignore")
def score(metric, y, given, weights=None):
    w = np.ones(len(y)) if weights is None else weights
    if (by_row := row_scores(metric, y, given)) is not None:
        return by_row @ w / w.sum()
    if metric in UNDECLARED:
        return UNDECLARED[metric].function(y, given.score if metric == "own AUC" else given.label)
    if metric == "r2":
        return 1 - w @ (y - given.label) ** 2 / (w @ (y - w @ y / w.sum()) ** 2)
    if metric == "calibration slope":
        log_odds = logit(np.clip(given.score, 1e-12, 1 - 1e-12))[:, None]
        return LogisticRegression(C=1e9).fit(log_odds, y).coef_[0, 0]
    if metric in ("roc_auc", "average_precision", "sensitivity at 90%"):
        tp, fp = steps(y, given.score, w)
        if metric == "roc_auc":
            return np.diff(fp) @ (tp[1:] + tp[:-1]) / (2 * tp[-1] * fp[-1])
        if metric == "average_precision":
            return np.diff(tp) @ (tp[1:] / (tp + fp)[1:]) / tp[-1]
        return tp[fp <= 0.1 * fp[-1]].max() / tp[-1]
    k = given.proba.shape[1]
    table = np.bincount(y * k + given.label, w, k * k).reshape(k, k)
    recalls = table.diagonal() / table.sum(axis=1)
    f1s = 2 * table.diagonal() / (table.sum(axis=0) + table.sum(axis=1))
    return {
        "recall": recalls[1],
        "specificity": recalls[0],
        "balanced_accuracy": np.nanmean(recalls),
        "f1": f1s[1],
        "f1_macro": np.nanmean(f1s),
    }[metric]
