"""Every metric of scikit-learn, with its usual options, against scikit-learn itself."""

import warnings
from functools import partial as p

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn import metrics as skm
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge
from sklearn.model_selection import KFold, cross_validate
from sklearn.multiclass import OneVsRestClassifier

from sklearn_bootci import BootstrapEvaluator, bootstrap_predictions
from sklearn_bootci._metrics.weighted import score_once, weighted_score
from sklearn_bootci._resampling.draws import Units

N = 400
OVERLAPS = skm.precision_score, skm.recall_score, skm.f1_score, skm.jaccard_score
AVERAGES = None, "micro", "macro", "weighted"
CLUSTERS = [
    *[skm.rand_score, skm.adjusted_rand_score, skm.fowlkes_mallows_score, skm.mutual_info_score],
    *[skm.homogeneity_score, skm.completeness_score, p(skm.v_measure_score, beta=2)],
    *(
        p(function, average_method=mean)
        for function in (skm.normalized_mutual_info_score, skm.adjusted_mutual_info_score)
        for mean in ("arithmetic", "geometric", "min", "max")
    ),
]
OF_ANY_LABELS = [
    *(p(function, average=average) for function in OVERLAPS for average in AVERAGES),
    *(p(skm.f1_score, average=average, labels=[2, 0]) for average in AVERAGES),
    *(p(skm.precision_score, average="macro", zero_division=z) for z in (0, 1, np.nan)),
    *[p(skm.fbeta_score, beta=2, average="macro"), skm.multilabel_confusion_matrix],
    *[skm.accuracy_score, skm.zero_one_loss, skm.hamming_loss],
    *[p(skm.accuracy_score, normalize=False), p(skm.zero_one_loss, normalize=False)],
]
BY_OUTPUT = [
    *[skm.r2_score, skm.explained_variance_score, skm.d2_absolute_error_score],
    *[skm.mean_squared_error, skm.root_mean_squared_error, skm.mean_absolute_error],
    *[skm.mean_squared_log_error, skm.root_mean_squared_log_error, skm.median_absolute_error],
    *[skm.mean_absolute_percentage_error, p(skm.mean_pinball_loss, alpha=0.9)],
]
RANKINGS = skm.roc_auc_score, skm.average_precision_score
CASES = {
    ("multiclass", "y_pred"): [
        *OF_ANY_LABELS,
        *CLUSTERS,
        *(p(skm.confusion_matrix, normalize=n) for n in (None, "true", "pred", "all")),
        *(p(skm.cohen_kappa_score, weights=w) for w in (None, "linear", "quadratic")),
        *[p(skm.cohen_kappa_score, weights=w, labels=[3, 0, 1]) for w in (None, "linear")],
        *[p(skm.confusion_matrix, labels=[3, 1, 7]), p(skm.balanced_accuracy_score, adjusted=True)],
        p(skm.recall_score, average="macro", labels=[0, 1, 7]),
        skm.mean_absolute_error,
    ],
    ("multiclass", "y_score"): [
        *(p(skm.roc_auc_score, multi_class="ovr", average=average) for average in AVERAGES),
        *(p(skm.average_precision_score, average=average) for average in AVERAGES),
        *[skm.hinge_loss, p(skm.log_loss, normalize=False), p(skm.top_k_accuracy_score, k=3)],
    ],
    ("binary", "y_pred"): [*CLUSTERS, skm.class_likelihood_ratios, skm.confusion_matrix],
    ("binary", "y_score"): [
        *(p(skm.roc_auc_score, max_fpr=rate) for rate in (0.05, 0.4, 1)),
        *[skm.hinge_loss, skm.top_k_accuracy_score, skm.mean_squared_error],
    ],
    ("multilabel", "y_pred"): [
        *OF_ANY_LABELS,
        *(p(f, average="samples", zero_division=z) for f in OVERLAPS for z in (0, 1)),
    ],
    ("multilabel", "y_score"): [
        *(p(f, average=average) for f in RANKINGS for average in (*AVERAGES, "samples")),
        *[skm.coverage_error, skm.label_ranking_loss, skm.label_ranking_average_precision_score],
        *[skm.ndcg_score, p(skm.dcg_score, k=2, log_base=3), p(skm.roc_auc_score, max_fpr=0.3)],
    ],
    ("values", "y_pred"): [
        *BY_OUTPUT,
        *(p(skm.mean_tweedie_deviance, power=power) for power in (-1, 0, 1, 1.5, 2, 3)),
        *(p(skm.d2_tweedie_score, power=power) for power in (-1, 0, 1, 1.5, 2, 3)),
        *[skm.max_error, p(skm.d2_pinball_score, alpha=0.2)],
    ],
    ("multioutput", "y_pred"): [
        *(p(f, multioutput=m) for f in BY_OUTPUT for m in ("uniform_average", "raw_values")),
        *(p(f, multioutput="variance_weighted") for f in BY_OUTPUT[:2]),
        *[p(skm.mean_absolute_error, multioutput=[1, 0, 3]), p(skm.ndcg_score, k=2)],
    ],
}


def made_up(rng, kind, argument):
    """Rounding makes many ties."""
    if kind in ("values", "multioutput"):
        y = rng.uniform(1, 5, (N, 3) if kind == "multioutput" else N).round(2)
        return y, y + rng.uniform(-0.9, 1, y.shape).round(1)
    if kind == "multilabel":
        y = (rng.random((N, 5)) < [0.2, 0.4, 0.6, 0.3, 0]).astype(int)
        y[:, 4] = 1 - y[:, 0]  # the AUC of a row needs a true label and a false one
        scores = (y + rng.normal(size=y.shape)).round(1)
        return y, (scores > 0.8).astype(int) if argument == "y_pred" else scores
    y = rng.integers(n_classes := 2 if kind == "binary" else 4, size=N)
    proba = softmax(rng.integers(4, size=(N, n_classes)) + np.eye(n_classes)[y], axis=1).round(9)
    if argument == "y_pred":
        return y, proba.argmax(axis=1)
    return y, proba[:, 1] if kind == "binary" else proba


def opened(y, argument, predictions, function, **options):
    options |= {argument: predictions, "n_resamples": 2, "random_state": 0}
    with warnings.catch_warnings(action="ignore"):
        return bootstrap_predictions(y, scoring=function, **options)._predictions


def label(value):
    if isinstance(value, p):
        return f"{value.func.__name__}{value.keywords}"
    return getattr(value, "__name__", value)


@pytest.mark.parametrize(
    ("kind", "argument", "function"), [(*k, f) for k, own in CASES.items() for f in own], ids=label
)
def test_counts_of_rows_and_of_groups_equal_repeated_rows(rng, kind, argument, function):
    y, predictions = made_up(rng, kind, argument)
    store, groups, drawn = opened(y, argument, predictions, function), np.arange(N) % 40, []
    assert store.metrics[0].kernel
    for counts in (by_group := rng.poisson(size=(2, 40)))[:, groups]:
        with warnings.catch_warnings(action="ignore"):
            drawn.append(np.ravel(function(y.repeat(counts, 0), predictions.repeat(counts, 0))))
    # Before scikit-learn 1.8, the best constant's quantile was interpolated.
    tolerance = 1e-4 if getattr(function, "func", None) is skm.d2_pinball_score else 1e-7
    expected = pytest.approx(np.array(drawn), rel=tolerance)
    assert score_once(store.metrics, store.final, by_group[:, groups]) == expected
    # Some kernels take another way through many draws.
    many = np.tile(by_group, (3, 1))
    assert weighted_score(store.metrics, store.final, Units(groups, 40))(many)[:2] == expected


@pytest.mark.parametrize(
    ("kind", "argument", "function"),
    [
        ("multilabel", "y_pred", p(skm.f1_score, average="weighted")),
        ("multilabel", "y_pred", skm.hamming_loss),
        ("multilabel", "y_score", p(skm.average_precision_score, average="weighted")),
        ("multioutput", "y_pred", p(skm.r2_score, multioutput="variance_weighted")),
        ("multiclass", "y_pred", p(skm.cohen_kappa_score, weights="quadratic")),
        ("multiclass", "y_pred", skm.confusion_matrix),
        ("binary", "y_score", p(skm.roc_auc_score, max_fpr=0.2)),
        ("values", "y_pred", skm.d2_absolute_error_score),
    ],
    ids=label,
)
@pytest.mark.parametrize("groups", [None, np.arange(N) % 40])
def test_weights_mean_what_they_do_in_scikit_learn(rng, kind, argument, function, groups):
    (y, predictions), weights = made_up(rng, kind, argument), rng.random(N)
    options = {argument: predictions, "sample_weight": weights, "groups": groups}
    found = bootstrap_predictions(y, scoring=function, n_resamples=20, **options).estimate
    found = list(found.values()) if isinstance(found, dict) else [found]
    assert found == pytest.approx(np.ravel(function(y, predictions, sample_weight=weights)))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=5, max_size=30))
def test_two_clusterings_agree_as_in_scikit_learn_however_degenerate(pairs):
    y, labels = np.array(pairs).T
    functions = {str(i): function for i, function in enumerate(CLUSTERS[:9])}
    functions["adjusted"] = skm.adjusted_mutual_info_score
    store = opened(y, "y_pred", labels, functions)
    expected = [function(y, labels) for function in functions.values()]
    assert score_once(store.metrics, store.final) == pytest.approx(expected, abs=1e-7)


def test_the_expected_information_of_large_cells_is_exact(rng):
    y = rng.choice(3, 30_000, p=[0.9, 0.099, 0.001])
    labels = np.where(rng.random(30_000) < 0.01, y, rng.permutation(y))
    found = bootstrap_predictions(y, y_pred=labels, scoring="adjusted_mutual_info_score")
    assert found.estimate == pytest.approx(skm.adjusted_mutual_info_score(y, labels), abs=1e-10)


@pytest.mark.parametrize("function", [skm.median_absolute_error, skm.max_error])
def test_a_quantile_far_from_its_usual_rank_is_found(rng, function):
    y, values = made_up(rng, "values", "y_pred")
    store, is_close = opened(y, "y_pred", values, function), np.abs(y - values) < 0.25
    found = score_once(store.metrics, store.final, is_close.astype(int))
    assert found == pytest.approx([function(y[is_close], values[is_close])])


def test_a_constant_output_and_an_unused_label_count_as_in_scikit_learn(rng):
    y, values = made_up(rng, "multioutput", "y_pred")
    y[:, 0] = 3
    found = bootstrap_predictions(y, y_pred=values, scoring="r2").estimate
    assert found == pytest.approx(skm.r2_score(y, values))
    y, scores = made_up(rng, "multilabel", "y_score")
    y[:, 1] = 0
    for name, given_as in ("average_precision", scores), ("f1_macro", y):
        argument = "y_score" if given_as is scores else "y_pred"
        function = skm.average_precision_score if given_as is scores else OF_ANY_LABELS[10]
        with warnings.catch_warnings(action="ignore"):
            expected = function(y, given_as)
        found = bootstrap_predictions(y, scoring=name, **{argument: given_as}).estimate
        assert found == pytest.approx(expected)


def problems():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(240, 4))
    noisy = X + rng.normal(size=X.shape)
    yield LogisticRegression(), X, (noisy[:, 0] > 0).astype(int)
    yield LogisticRegression(), X, noisy.argmax(axis=1)
    yield OneVsRestClassifier(LogisticRegression()), X, (noisy > 0).astype(int)
    yield PoissonRegressor(), X, np.exp(noisy[:, 0] / 3)
    yield Ridge(), X, noisy + 10


@pytest.mark.parametrize("name", skm.get_scorer_names())
def test_every_scorer_name_scores_each_fold_as_cross_validate_does(name):
    n_suited, options = 0, {"scoring": name, "cv": KFold(3)}
    for model, X, y in problems():
        with warnings.catch_warnings(action="ignore"):
            try:
                expected = cross_validate(model, X, y, error_score="raise", **options)["test_score"]
            except (ValueError, AttributeError, TypeError):
                continue
            evaluator = BootstrapEvaluator(model, n_resamples=5, random_state=0, **options)
            [folds] = evaluator.fit(X, y).result_.to_dict()["distributions"][0]["folds"]
        n_suited += 1
        assert folds == pytest.approx(expected.tolist(), rel=1e-6, abs=1e-9)
        assert evaluator.ci_.low <= evaluator.estimate_ <= evaluator.ci_.high
    assert n_suited
