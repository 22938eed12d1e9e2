"""Every scorer name, and the usual other spellings, against plain AUC on as many rows."""

import warnings
from functools import partial as p

import numpy as np
from scipy.special import expit, softmax
from sklearn import metrics as skm

import sklearn_bootci as bci

from .timing import race, shown

SIZES = 1_000, 100_000
N_CLASSES = 5
SPELLINGS = {
    "binary": {
        "partial AUC": p(skm.roc_auc_score, max_fpr=0.1),
        "both likelihood ratios": skm.class_likelihood_ratios,
        "hinge loss": skm.hinge_loss,
        "sensitivity at 90% specificity": bci.scorers.sensitivity_at_specificity(),
        "net benefit": bci.scorers.net_benefit(0.2),
        "calibration slope": bci.scorers.calibration_slope(),
    },
    "multiclass": {
        "`partial(f1_score)`, macro": p(skm.f1_score, average="macro"),
        "F1 of two classes": p(skm.f1_score, average="macro", labels=[0, 2], zero_division=1),
        "recall of each class": p(skm.recall_score, average=None),
        "quadratic kappa": p(skm.cohen_kappa_score, weights="quadratic"),
        "confusion matrix": skm.confusion_matrix,
    },
    "values": {
        "pinball loss": p(skm.mean_pinball_loss, alpha=0.9),
        "Tweedie D²": p(skm.d2_tweedie_score, power=1.5),
    },
    "multilabel": {
        **{name: name for name in ("accuracy", "f1_micro", "f1_macro", "roc_auc")},
        "average_precision": "average_precision",
        "micro AUC": p(skm.roc_auc_score, average="micro"),
        "Hamming loss": skm.hamming_loss,
        "ranking loss": skm.label_ranking_loss,
        "NDCG": skm.ndcg_score,
    },
    "multioutput": {name: name for name in ("r2", "neg_root_mean_squared_error")},
}


def inputs(n_rows):
    """30% positives with an AUC of 0.84; five classes, labels or outputs."""
    rng = np.random.default_rng(0)
    y, many = (rng.random(n_rows) < 0.3).astype(int), rng.integers(N_CLASSES, size=n_rows)
    risk, noise = expit(rng.normal(size=n_rows) + 1.4 * y - 1), rng.normal(size=(n_rows, N_CLASSES))
    proba = softmax(noise + 1.4 * np.eye(N_CLASSES)[many], axis=1)
    tags, values = rng.random(noise.shape) < 0.3, rng.gamma(5, size=noise.shape)
    risks, guesses = expit(noise + 1.4 * tags - 1), values * np.exp(noise / 5)
    return {
        "binary": {"y_true": y, "y_pred": (risk > 0.5).astype(int), "y_score": risk},
        "multiclass": {"y_true": many, "y_pred": proba.argmax(axis=1), "y_score": proba},
        "values": {"y_true": values[:, 0].copy(), "y_pred": guesses[:, 0].copy()},
        "multilabel": {"y_true": tags, "y_pred": risks > 0.5, "y_score": risks},
        "multioutput": {"y_true": values, "y_pred": guesses},
    }


def target_for(name):
    if name.endswith("_samples"):
        return "multilabel"
    if any(word in name for word in ("error", "deviance", "r2", "variance")):
        return "values"
    of_many = "_macro", "_micro", "_weighted", "_ovr", "_ovo", "top_k_accuracy"
    return "multiclass" if name.endswith(of_many) else "binary"


def cases(n_rows):
    given = inputs(n_rows)

    def run(target, scoring, **options):
        return bci.bootstrap_predictions(
            **given[target], scoring=scoring, random_state=0, **options
        )

    def ci(*arguments, **options):
        return lambda: run(*arguments, **options).ci

    named = {(target_for(name), name): name for name in skm.get_scorer_names()}
    named |= {(target, k): own for target, some in SPELLINGS.items() for k, own in some.items()}
    found = {key: ci(key[0], scoring) for key, scoring in named.items()}
    found["multiclass", "the classification report"] = lambda: str(
        run("multiclass", "accuracy").classification_report()
    )
    groups = np.arange(n_rows) % 200
    for target, name in ("binary", "accuracy"), ("binary", "roc_auc"), ("values", "r2"):
        found[target, f"{name}, 200 groups"] = ci(target, name, groups=groups)
    return found


def table():
    rows = {}
    for n_rows in SIZES:
        every = cases(n_rows)
        for (target, name), case in every.items():
            with warnings.catch_warnings(action="ignore"):
                pair = {"case": case, "AUC": every["binary", "roc_auc"]}
                times, _ = race(pair, rounds=7, budget=0.5)
            row = rows.setdefault((target, name), {"metric": name, "target": target})
            row[f"{n_rows:,} rows"] = shown(times["case"])
            row[f"times AUC, {n_rows:,}"] = round(times["case"] / times["AUC"], 1)
    return sorted(rows.values(), key=lambda row: -row[f"times AUC, {SIZES[-1]:,}"])
