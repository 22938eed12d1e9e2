"""Every kernel against scikit-learn on the rows that its counts stand for."""

import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from scipy.special import expit, logit, softmax
from sklearn import metrics as skm
from sklearn.linear_model import LogisticRegression

from sklearn_bootci import bootstrap_predictions, scorers
from sklearn_bootci._data.responses import PredictedRows
from sklearn_bootci._data.rows import Rows
from sklearn_bootci._metrics.called import PrecomputedPredictor
from sklearn_bootci._metrics.kernels.curves import PrecisionCurve, RocCurve
from sklearn_bootci._metrics.parsing import resolve_metrics
from sklearn_bootci._metrics.weighted import score_once
from sklearn_bootci._predictions.fixed_scores import FixedScores
from sklearn_bootci._resampling.draws import Multinomial

AVERAGED = [
    f"{m}_{a}"
    for m in ("f1", "precision", "recall", "jaccard")
    for a in ("micro", "macro", "weighted")
]
ANY_CLASSES = [
    *AVERAGED,
    *["accuracy", "balanced_accuracy", "matthews_corrcoef", "neg_log_loss"],
    *[name for name in ("d2_log_loss_score", "d2_brier_score") if name in skm.get_scorer_names()],
    skm.make_scorer(skm.cohen_kappa_score),
    skm.make_scorer(skm.hamming_loss),
    skm.make_scorer(skm.zero_one_loss, greater_is_better=False),
]
BINARY = [
    *["f1", "precision", "recall", "jaccard", "roc_auc", "average_precision", "neg_brier_score"],
    skm.make_scorer(skm.fbeta_score, beta=2, pos_label=0),
    skm.make_scorer(skm.average_precision_score, response_method="predict_proba", pos_label=0),
]
MULTICLASS = ["roc_auc_ovr", "roc_auc_ovr_weighted", "top_k_accuracy", "average_precision"]
UNWEIGHTED = ["roc_auc_ovo", "roc_auc_ovo_weighted", "neg_median_absolute_error"]
REGRESSION = ["r2", "explained_variance", "neg_mean_absolute_percentage_error"] + [
    f"neg_{name}"
    for name in (
        *["mean_squared_error", "root_mean_squared_error", "mean_absolute_error"],
        *["mean_squared_log_error", "root_mean_squared_log_error", "median_absolute_error"],
        *["mean_poisson_deviance", "mean_gamma_deviance"],
    )
]
CASES = (
    [(2, s) for s in ANY_CLASSES + BINARY]
    + [(4, s) for s in ANY_CLASSES + MULTICLASS + UNWEIGHTED[:2]]
    + [(0, s) for s in REGRESSION]
)


def made_up(rng, n_classes, n=60, **metadata):
    if not n_classes:
        rows = Rows(None, None, rng.uniform(1, 5, n), None, metadata=metadata)
        return PredictedRows(rows, {"predict": rng.uniform(1, 5, n).round()})
    y = np.arange(n) % n_classes
    # Whole-number margins make many ties.
    proba = softmax(rng.integers(3, size=(n, n_classes)) + np.eye(n_classes)[y], axis=1).round(9)
    rows = Rows(None, None, y, np.arange(n_classes), metadata=metadata)
    return PredictedRows(rows, {"predict": proba.argmax(axis=1), "predict_proba": proba})


def by_sklearn(scoring, scored, **metadata):
    model = PrecomputedPredictor(scored.rows, scored.responses)
    with warnings.catch_warnings(action="ignore"):
        return skm.get_scorer(scoring)(model, model.X, scored.rows.target, **metadata)


def by_kernel(scoring, scored, counts):
    metrics = resolve_metrics(scoring, scored.rows, None)
    assert metrics[0].kernel
    return score_once(metrics, scored, counts)[0]


@pytest.mark.parametrize(("n_classes", "scoring"), CASES, ids=str)
@pytest.mark.parametrize("weighted", [False, True])
def test_counts_equal_repeated_rows(n_classes, scoring, weighted):
    rng = np.random.default_rng(1)
    weighted = weighted and scoring not in UNWEIGHTED
    for _ in range(4):
        scored = made_up(rng, n_classes, **{"sample_weight": rng.random(60)} if weighted else {})
        counts = rng.poisson(size=60)
        drawn = scored.take(np.repeat(np.arange(60), counts))
        expected = by_sklearn(scoring, drawn, **drawn.rows.metadata)
        assert by_kernel(scoring, scored, counts) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("function", [skm.f1_score, skm.recall_score, skm.precision_score])
def test_an_absent_class_keeps_its_place_in_a_macro_average(rng, function):
    scored = made_up(rng, 4)
    y, labels = scored.rows.target, scored.responses["predict"]
    kept = (y != 2) & (labels != 2)
    expected = function(y[kept], labels[kept], labels=range(4), average="macro", zero_division=0)
    scorer = skm.make_scorer(function, average="macro")
    assert by_kernel(scorer, scored, kept.astype(int)) == pytest.approx(expected)


@pytest.mark.parametrize(
    "name", ["recall", "f1", "average_precision", "roc_auc", "balanced_accuracy"]
)
def test_no_positive_gives_nan(rng, name):
    scored = made_up(rng, 2)
    assert np.isnan(by_kernel(name, scored, 1 - scored.rows.target))


def test_log_loss_clips_at_the_precision_of_the_probabilities():
    proba = np.array([[1, 0], [0.5, 0.5]] * 3, dtype=np.float32)
    scored = PredictedRows(
        Rows(None, None, np.array([1, 0] * 3), np.arange(2)), {"predict_proba": proba}
    )
    assert by_kernel("neg_log_loss", scored, None) == pytest.approx(
        by_sklearn("neg_log_loss", scored)
    )


def test_a_function_that_only_shares_a_name_is_called(rng):
    def accuracy_score(y, labels):
        return np.mean(y == labels) / 2

    [metric] = resolve_metrics(skm.make_scorer(accuracy_score), made_up(rng, 2).rows, None)
    assert not metric.kernel


@given(
    seed=st.integers(0, 10_000),
    scoring=st.sampled_from([*(s for s in BINARY if s != "neg_brier_score"), ["f1", "roc_auc"]]),
    ties=st.booleans(),
)
def test_merging_rows_into_cells_changes_no_score(seed, scoring, ties):
    rng = np.random.default_rng(seed)
    scored = made_up(rng, 2)
    if not ties:
        scored.responses["predict_proba"] = rng.dirichlet([1, 1], 60)
    given = {"y_pred": scored.responses["predict"], "y_score": scored.responses["predict_proba"]}
    store = bootstrap_predictions(scored.rows.target, scoring=scoring, n_resamples=2, **given)._kept
    run, counts = FixedScores([store]), rng.poisson(2, size=60)
    merged = run.functions[0](np.bincount(run.cells, counts)[None])[0]
    np.testing.assert_allclose(merged, score_once(store.metrics, store.final, counts))


@pytest.mark.parametrize(
    "sizes", [[1] * 100, [1, 2, 3, 7, 40] * 12, [5, 90, 300]], ids=["rows", "mixed", "few"]
)
@pytest.mark.parametrize("run", [1, 32])
def test_counts_are_multinomial(rng, sizes, run):
    sizes = np.array(sizes)
    n, shares = sizes.sum(), sizes / sizes.sum()
    counts = Multinomial(sizes, run)(rng, 40_000)
    assert (counts.sum(axis=1) == n).all()
    # Pearson's statistic has a known mean, which only the right covariance gives.
    pearson = ((counts - sizes) ** 2 / sizes).sum(axis=1)
    assert pearson.mean() == pytest.approx(len(sizes) - 1, abs=4 * stats.sem(pearson))
    for cell in 0, 2, -1:
        values = np.arange(n + 1)
        seen = np.bincount(counts[:, cell], minlength=n + 1).cumsum() / len(counts)
        assert np.abs(seen - stats.binom.cdf(values, n, shares[cell])).max() < 0.01
    half = counts[:, : len(sizes) // 2].sum(axis=1)
    share = shares[: len(sizes) // 2].sum()
    assert half.var() == pytest.approx(n * share * (1 - share), rel=0.04)


def test_the_draws_of_a_run_are_uncorrelated(rng):
    values, draw = np.linspace(-1, 1, 400), Multinomial(np.ones(400, dtype=int), run=32)
    means = (draw(rng, 32 * 1000) @ values).reshape(-1, 32)
    assert means.var() == pytest.approx(400 * values.var(), rel=0.03)
    assert means.mean(axis=1).var() == pytest.approx(means.var() / 32, rel=0.15)


@pytest.mark.parametrize("spread", [0.02, 1, 12])
def test_a_calibration_slope_on_knots_is_the_exact_one(rng, spread):
    log_odds, counts = rng.normal(size=5000), rng.poisson(size=5000)
    y, risk = (rng.random(5000) < expit(log_odds)).astype(int), expit(spread * log_odds)
    terms = np.array([np.ones(5000), logit(np.clip(risk, 1e-12, 1 - 1e-12))])
    fit = optimize.root(lambda b: terms @ (counts * (y - expit(b @ terms))), [0, 1 / spread])
    scored = PredictedRows(Rows(None, None, y, np.arange(2)), {"predict_proba": risk})
    assert by_kernel(scorers.calibration_slope(), scored, counts) == pytest.approx(fit.x[1], 1e-6)


@given(seed=st.integers(0, 10_000))
def test_curves_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    y, counts = np.arange(50) % 2, rng.poisson(2, size=50)
    score, grid = (rng.normal(size=50) + y).round(1), (0.1, 0.25, 0.5, 0.9)
    fpr, tpr, _ = skm.roc_curve(y, score, sample_weight=counts, drop_intermediate=False)
    expected = [tpr[fpr <= at + 1e-12].max() for at in grid]
    stepped = RocCurve(1, grid, interpolate=False).bind(y, score)(counts[None])[0]
    np.testing.assert_allclose(stepped, expected)
    sloped = RocCurve(1, grid).bind(y, score)(counts[None])[0]
    np.testing.assert_allclose(sloped, np.interp(np.add(grid, 1e-11), fpr, tpr), atol=1e-8)
    precision, recall, _ = skm.precision_recall_curve(y, score, sample_weight=counts)
    expected = [precision[recall >= at - 1e-12][-1] for at in grid]
    np.testing.assert_allclose(PrecisionCurve(1, grid).bind(y, score)(counts[None])[0], expected)


@pytest.mark.parametrize("positive", [1, "case"])
def test_clinical_scorers_match_their_definitions(binary, positive):
    X, y = binary
    labels = y if positive == 1 else np.where(y, "case", "control")
    model = LogisticRegression().fit(X[:100], labels[:100])
    risk = model.predict_proba(X)[:, list(model.classes_).index(positive)]
    tn, fp, fn, _ = skm.confusion_matrix(y, risk > 0.5).ravel()
    fpr, tpr, _ = skm.roc_curve(y, risk)
    terms = np.array([np.ones(len(y)), logit(risk)])
    slope = optimize.root(lambda beta: terms @ (y - expit(beta @ terms)), [0, 1]).x[1]
    treated = risk >= 0.4
    pos = {"pos_label": positive}
    for scorer, expected in [
        (scorers.specificity(**pos), tn / (tn + fp)),
        (scorers.npv(**pos), tn / (tn + fn)),
        (scorers.sensitivity_at_specificity(0.9, **pos), tpr[fpr <= 0.1].max()),
        (scorers.calibration_slope(**pos), slope),
        (scorers.net_benefit(0.4, **pos), np.mean(treated * np.where(y, 1, -0.4 / 0.6))),
    ]:
        assert scorer(model, X, labels) == pytest.approx(expected, rel=1e-5)
        codes = model.classes_.searchsorted(labels)
        assert resolve_metrics(scorer, Rows(None, None, codes, model.classes_), None)[0].kernel
    # At the fitted intercept, predicted and observed events balance.
    intercept = scorers.calibration_intercept(**pos)(model, X, labels)
    assert stats.logistic.cdf(logit(risk) + intercept).sum() == pytest.approx(y.sum())
