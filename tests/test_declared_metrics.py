"""A metric is known by identity or declared. Nothing is read into its name or its values."""

import pickle
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit, softmax
from sklearn import metrics as skm
from sklearn.datasets import make_classification
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from sklearn_bootci import (
    BootstrapWarning,
    Metric,
    RequirementError,
    bootstrap_estimates,
    bootstrap_predictions,
    bootstrap_search,
    bootstrap_statistic,
    compare_predictions,
    scorers,
)
from sklearn_bootci._metrics import adapter
from sklearn_bootci._metrics.declaration import declare

from .spies import quick

predictions = partial(bootstrap_predictions, n_resamples=200, random_state=0)
compare = partial(compare_predictions, n_resamples=50, random_state=0)


def two_by_two(tp, fn, fp, tn):
    return {
        "y_true": np.repeat([1, 1, 0, 0], [tp, fn, fp, tn]),
        "y_pred": np.repeat([1, 0, 1, 0], [tp, fn, fp, tn]),
    }


def ends(result):
    return result.interval(alternative="less").low, result.interval(alternative="greater").high


def rmse(y_true, y_pred):
    return np.sqrt(np.mean((y_true - y_pred) ** 2))


def percent_missed(y_true, y_pred):
    return 100 * np.mean(y_pred[y_true == 1] == 0)


@pytest.fixture
def good_and_poor(rng):
    y = rng.normal(size=100)
    return y, {"good": y + rng.normal(0, 0.1, 100), "poor": y + rng.normal(0, 2, 100)}


def test_the_adapter_still_finds_a_scorers_parts():
    scorer = skm.make_scorer(
        skm.log_loss, greater_is_better=False, response_method="predict_proba", labels=[0, 1]
    )
    assert adapter.read_scorer(scorer) == (skm.log_loss, -1, {"labels": [0, 1]}, "predict_proba")
    assert all(declare(name).known for name in skm.get_scorer_names())


def test_a_scorer_that_cannot_be_read_is_simply_called(binary, monkeypatch):
    table = two_by_two(20, 5, 5, 20)
    expected = quick(scoring="f1").fit(*binary).scores_
    monkeypatch.setattr(adapter, "_ATTRIBUTES", ("_moved",))
    np.testing.assert_allclose(quick(scoring="f1").fit(*binary).scores_, expected)
    assert predictions(**table, scoring="f1", n_resamples=20).estimate == pytest.approx(0.8)


@pytest.mark.parametrize("name", ["mean_absolute_percentage_error", "r2_score", "log_loss"])
@pytest.mark.parametrize("wrap", [lambda f: f, partial, skm.make_scorer, Metric])
def test_a_function_that_shares_a_name_is_still_the_users(good_and_poor, name, wrap):
    def own(y_true, y_pred):
        return rmse(y_true, y_pred)

    own.__name__, (y, models) = name, good_and_poor
    result = predictions(y, y_pred=models["poor"], scoring=wrap(own), n_resamples=20)
    assert result.estimate == pytest.approx(rmse(y, models["poor"]))
    assert ends(result) == (-np.inf, np.inf)


@pytest.mark.filterwarnings("ignore::sklearn_bootci.BootstrapWarning")
@pytest.mark.parametrize("name", [n for n in skm.get_scorer_names() if not n.endswith("_samples")])
def test_every_scorer_name_has_its_value_range_and_direction(rng, name):
    n_classes = 3 if "_ov" in name or name == "top_k_accuracy" else 2
    y = np.arange(150) % n_classes
    X = rng.normal(size=(150, n_classes)) + 1.5 * np.eye(n_classes)[y]
    model, is_regression = LogisticRegression(), declare(name).known.target == "values"
    if is_regression:
        model, y = Ridge(), 20 + X[:, 0] + rng.normal(0, 0.3, 150)
    model, other = model.fit(X, y), rng.permutation(150)
    given = {"y_pred": model.predict(X)}
    given |= {} if is_regression else {"y_score": model.predict_proba(X)}
    models = {key: {"shuffled": own[other], "real": own} for key, own in given.items()}
    comparison = compare(y, scoring=name, n_resamples=5, **models)
    assert comparison.best == "real"
    assert comparison.results["real"].estimate == pytest.approx(skm.get_scorer(name)(model, X, y))
    low, high = ends(comparison.results["real"])
    assert low <= comparison.results["shuffled"].estimate
    # The upper end is what perfect predictions score.
    perfect = 0 if name.startswith("neg_") else 1
    assert high == (
        np.inf if name in ("positive_likelihood_ratio", "mutual_info_score") else perfect
    )


@pytest.mark.parametrize(
    ("function", "options", "expected_ends"),
    [
        (skm.recall_score, {"labels": [2], "average": "macro"}, (0, 1)),
        (skm.f1_score, {"labels": [0, 1, 2, 3], "average": "macro", "zero_division": 1}, (0, 1)),
        (skm.precision_score, {"labels": [0, 1, 2], "average": "weighted"}, (0, 1)),
        (skm.balanced_accuracy_score, {"adjusted": True}, (-0.5, 1)),
        (skm.zero_one_loss, {"normalize": False}, (0, np.inf)),
        (skm.cohen_kappa_score, {"weights": "quadratic"}, (-1, 1)),
    ],
)
def test_options_keep_their_meaning_in_every_spelling(rng, function, options, expected_ends):
    y = np.arange(90) % 3
    labels = np.where(rng.random(90) < 0.7, y, 0)
    spellings = {
        "scorer": skm.make_scorer(function, **options),
        "partial": partial(function, **options),
        "scorer of a partial": skm.make_scorer(partial(function, **options)),
        "declared": Metric(partial(function, **options)),
    }
    result = predictions(y, y_pred=labels, scoring=spellings, n_resamples=10)
    for name in spellings:
        assert result[name].estimate == pytest.approx(function(y, labels, **options))
        assert (result[name].ci, ends(result[name])) == (result["scorer"].ci, expected_ends)


def test_a_restricted_recall_counts_its_own_class_and_zero_division_is_honoured():
    table = two_by_two(5, 5, 0, 500)
    recall = partial(skm.recall_score, labels=[0], average="macro")
    expected = stats.binomtest(500, 500).proportion_ci(method="wilson")
    assert predictions(**table, scoring=recall, n_resamples=20).ci == pytest.approx(expected, 1e-4)
    precision = partial(skm.precision_score, zero_division=1)
    result = predictions(**two_by_two(0, 10, 0, 500), scoring=precision)
    assert (result.estimate, result.ci) == (1, (0, 1))


def test_a_bare_function_of_scikit_learn_serves_a_model_too(binary):
    scoring = ["neg_log_loss", skm.log_loss, Metric(skm.roc_auc_score, name="AUC"), "roc_auc"]
    estimates = quick(scoring=scoring).fit(*binary).estimate_
    assert estimates["log_loss"] == -estimates["neg_log_loss"]
    assert estimates["AUC"] == estimates["roc_auc"]


def test_a_bare_multiclass_auc_reads_probabilities():
    X, y = make_classification(200, n_informative=4, n_classes=3, random_state=0)
    model = FrozenEstimator(LogisticRegression().fit(X, y))
    auc = partial(skm.roc_auc_score, multi_class="ovr")
    assert quick(model, scoring=auc).fit(X, y).estimate_ == pytest.approx(
        auc(y, model.predict_proba(X))
    )


def test_weights_fixed_in_a_metric_are_refused():
    scoring = partial(skm.accuracy_score, sample_weight=np.arange(40))
    with pytest.raises(ValueError, match="cannot follow a draw"):
        predictions(**two_by_two(10, 10, 10, 10), scoring=scoring)


@pytest.mark.filterwarnings("ignore:.*is undefined in")
@pytest.mark.parametrize("fp", [1, 3, 30])
def test_likelihood_ratios_get_about_katzs_interval(fp):
    result = predictions(**two_by_two(40, 10, fp, 100 - fp), scoring="positive_likelihood_ratio")
    se = np.sqrt(1 / 40 - 1 / 50 + 1 / fp - 1 / 100)
    katz = np.log(80 / fp) + 1.96 * se * np.array([-1, 1])
    assert np.log(result.ci).mean() == pytest.approx(katz.mean(), abs=0.05)
    assert 0.95 < np.ptp(np.log(result.ci)) / np.ptp(katz) < 1.5


def test_likelihood_ratios_without_errors_are_not_placeholders():
    with pytest.raises(ValueError, match="undefined"):
        predictions(**two_by_two(40, 10, 0, 100), scoring="positive_likelihood_ratio")
    result = predictions(**two_by_two(50, 0, 20, 80), scoring="neg_negative_likelihood_ratio")
    most_missed = stats.binomtest(0, 50).proportion_ci(method="wilson").high
    assert result.ci == pytest.approx((-most_missed / 0.8, 0))


def test_pooling_leaves_the_scores_of_a_metric_that_does_more_than_rank():
    shape = {"n_classes": 5, "n_informative": 6, "weights": [0.6, 0.25, 0.08, 0.04, 0.03]}
    X, y = make_classification(600, 10, random_state=0, **shape)

    def argmax_hits(y_true, scores):
        return np.mean(scores.argmax(axis=1) == y_true)

    scoring = {
        "accuracy": "accuracy",
        "top one": partial(skm.top_k_accuracy_score, k=1, labels=range(5)),
        "own": Metric(argmax_hits, response_method="decision_function"),
    }
    estimates = quick(LogisticRegression(), scoring=scoring, n_resamples=5).fit(X, y).estimate_
    assert list(estimates.values()) == pytest.approx([estimates["accuracy"]] * 3)


@pytest.mark.parametrize("name", ["rmse", "rmse_loss", "rmse_score"])
def test_an_undeclared_function_names_no_best_model(good_and_poor, name):
    def own(y_true, y_pred):
        return rmse(y_true, y_pred)

    own.__name__, (y, models) = name, good_and_poor
    comparison = compare(y, y_pred=models, scoring=own)
    for attribute in "best", "tied_with_best":
        with pytest.raises(ValueError, match="greater_is_better"):
            getattr(comparison, attribute)
    assert "no model is best" in str(comparison)
    assert comparison.difference("good", "poor").ci.high < 0


def test_a_direction_that_is_told_or_known_finds_the_better_model(good_and_poor):
    scoring = {
        "declared": Metric(rmse, greater_is_better=False),
        "negated": skm.make_scorer(rmse, greater_is_better=False),
        "known": partial(skm.mean_pinball_loss, alpha=0.9),
        "known, not negated": skm.make_scorer(skm.mean_squared_error),
    }
    y, models = good_and_poor
    comparison = compare(y, y_pred=models, scoring=scoring | {"undeclared": rmse})
    assert comparison.best == dict.fromkeys(scoring, "good") | {"undeclared": None}
    assert comparison.results["good"].estimate["declared"] == rmse(y, models["good"])


@pytest.mark.parametrize("scorer", [scorers.calibration_slope(), scorers.calibration_intercept()])
def test_calibration_has_no_better_direction(rng, scorer):
    odds = rng.normal(size=300)
    y, models = rng.random(300) < expit(odds), {"fine": expit(odds), "off": expit(odds / 4 - 1)}
    with pytest.raises(ValueError, match="No model is best"):
        _ = compare(y, y_score=models, scoring=scorer).best


def test_a_declared_loss_leads_a_search_to_its_least(rng):
    X = rng.normal(size=(100, 2))
    y, loss = X[:, 0] + rng.normal(0, 0.1, 100), Metric(rmse, greater_is_better=False)
    search = GridSearchCV(Ridge(), {"alpha": [1e4, 1]}, scoring=loss).fit(X, y)
    result = bootstrap_search(search, X, y, n_resamples=20, random_state=0)
    assert (search.best_index_, list(result.win_rates)) == (1, [0, 1])
    assert (result.estimate, result.selection_bias) == pytest.approx((0.1, 0), abs=0.02)
    expected = cross_val_score(Ridge(), X, y, scoring="neg_root_mean_squared_error")
    np.testing.assert_allclose(cross_val_score(Ridge(), X, y, scoring=loss), expected)


@pytest.mark.parametrize("loss", [skm.make_scorer(skm.zero_one_loss), Metric(percent_missed)])
def test_632_plus_of_a_loss_sees_through_a_memoriser(rng, loss):
    X, y = rng.normal(size=(600, 3)), np.arange(600) % 2
    table = bootstrap_estimates(KNeighborsClassifier(1), X, y, scoring=loss, n_resamples=20)
    assert table[".632"] == pytest.approx(0.632 * table["out-of-bag"])
    assert table[".632+"] == pytest.approx(table["out-of-bag"], rel=0.15)


@given(missed=st.integers(0, 3), scale=st.sampled_from([1, 100, -1e-3]), offset=st.integers(-5, 5))
def test_near_an_edge_an_undeclared_share_is_as_honest_as_wilson(missed, scale, offset):
    table = two_by_two(30 - missed, missed, 0, 270)
    result = predictions(**table, scoring=lambda y, p: offset + scale * percent_missed(y, p) / 100)
    worst = max((np.array(result.ci) - offset) / scale)
    wilson = stats.binomtest(missed, 30).proportion_ci(method="wilson").high
    assert 0.95 * wilson < worst < 1.6 * wilson
    assert ends(result) == (-np.inf, np.inf)


def test_an_edge_is_counted_in_groups():
    table, groups = two_by_two(150, 0, 0, 150), np.arange(300) % 15
    result = predictions(**table, scoring=lambda y, p: 100 * np.mean(y != p), groups=groups)
    wilson = stats.binomtest(0, 15).proportion_ci(method="wilson").high
    assert result.ci == pytest.approx((0, 100 * wilson))


def test_a_perfect_ranking_of_an_undeclared_function_has_a_bound():
    y = np.arange(100) >= 90
    result = predictions(y, y_score=range(100), scoring=lambda y, s: 100 * skm.roc_auc_score(y, s))
    assert 50 < result.ci.low < 85
    assert result.ci.high == pytest.approx(100)


@pytest.mark.parametrize("scoring", [percent_missed, Metric(percent_missed, bounds=(0, 100))])
def test_no_miss_in_thirty_passes_only_a_gate_that_it_earns(scoring):
    result = predictions(**two_by_two(30, 0, 0, 270), scoring=scoring)
    with pytest.raises(RequirementError):
        result.require(at_most=7)
    result.require(at_most=10)


def test_agreeing_on_few_rows_passes_no_tight_gate_on_a_difference():
    y, labels = two_by_two(27, 3, 0, 70).values()
    same = partial(compare, y, y_pred={"a": labels, "b": labels})
    with pytest.warns(BootstrapWarning, match="no bound"):
        constant = same(scoring=lambda y, p: 7)
    for comparison in same(scoring=percent_missed), constant:
        with pytest.raises(RequirementError):
            comparison.difference("a", "b").require(at_most=1)


def test_a_statistic_has_the_range_that_it_is_told():
    share = partial(bootstrap_statistic, n_resamples=60, random_state=0)
    expected = stats.binomtest(0, 20).proportion_ci(method="wilson")
    assert share(np.zeros(20), lambda x: x.mean(), bounds=(0, 1)).ci == pytest.approx(expected)
    with pytest.warns(BootstrapWarning, match="no bound"):
        assert share(np.zeros(20), lambda x: x.mean()).ci == (-np.inf, np.inf)
    columns = tuple(two_by_two(20, 0, 0, 180).values())
    missed = share(columns, percent_missed, bounds=(0, 100))
    assert np.divide(missed.ci, 100) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        ({"bounds": (1, 0)}, "bounds must be"),
        ({"bounds": 1}, "bounds must be"),
        ({"bounds": (0, 1)}, "50, outside its bounds"),
        ({"response_method": "proba"}, "response_method must be"),
        ({"greater_is_better": "no"}, "greater_is_better must be"),
    ],
)
def test_a_wrong_declaration_is_named(declaration, message):
    with pytest.raises(ValueError, match=message):
        predictions(**two_by_two(9, 9, 9, 9), scoring=Metric(percent_missed, **declaration))


def test_the_input_of_a_function_is_told_not_read_from_its_argument(rng):
    y, proba = np.arange(60) % 2, softmax(rng.normal(size=(60, 2)), axis=1)
    both = partial(predictions, y, y_pred=proba.argmax(axis=1), y_score=proba)
    with pytest.raises(ValueError, match="y_pred or y_score"):
        both(scoring=rmse)
    result = pickle.loads(pickle.dumps(both(scoring=Metric(rmse, response_method="predict_proba"))))
    assert result.estimate == pytest.approx(skm.brier_score_loss(y, proba[:, 1]) ** 0.5)


def test_a_bare_function_takes_the_one_input_that_there_is(rng):
    y, risk = np.arange(60) % 2, rng.random(60)
    brier = predictions(y, y_score=risk, scoring=skm.mean_squared_error, n_resamples=5).estimate
    auc = predictions(y, y_pred=risk > 0.5, scoring=skm.roc_auc_score).estimate
    expected = skm.brier_score_loss(y, risk), skm.balanced_accuracy_score(y, risk > 0.5)
    assert (brier, auc) == pytest.approx(expected)


def test_scikit_learn_gets_no_scorer_without_a_direction(binary):
    with pytest.raises(ValueError, match="greater_is_better"):
        Metric(rmse)(Ridge().fit(*binary), *binary)


@pytest.mark.parametrize("by", ["y_pred", "y_score"])
def test_one_part_of_a_function_at_its_edge_is_enough_to_widen_it(by):
    def youden(y_true, prediction):
        return np.mean(prediction[y_true == 1] > 0.5) - np.mean(prediction[y_true == 0] > 0.5)

    y, labels = two_by_two(10, 0, 50, 950).values()
    least_recall = stats.binomtest(10, 10).proportion_ci(method="wilson").low
    result = predictions(y, scoring=youden, **{by: labels})
    assert 0.55 < result.ci.low < least_recall - 0.05
    same = compare(y, scoring=youden, **{by: {"a": labels, "b": labels}}).difference("a", "b")
    assert same.ci.high > 1 - least_recall


@pytest.mark.parametrize("costly", [(0, 1), (0, 2), (2, 1)])
def test_the_costliest_unseen_error_is_found(costly):
    costs, y = 1 - np.eye(3), np.arange(300) % 3
    costs[costly] = 100
    result = predictions(y, y_pred=y, scoring=lambda t, p: costs[t, p].mean(), n_resamples=20)
    assert result.ci.high == pytest.approx(
        100 * stats.binomtest(0, 300).proportion_ci(method="wilson").high
    )


def test_a_loose_range_costs_a_smooth_function_nothing(good_and_poor):
    y, models = good_and_poor
    for function in rmse, skm.mean_absolute_error:
        scoring = {
            "loose": Metric(function, bounds=(0, 1e4)),
            "open": Metric(function, bounds=(0, None)),
        }
        bounds = predictions(y, y_pred=models["good"], scoring=scoring).ci
        assert bounds["loose"] == bounds["open"]
    mean = partial(bootstrap_statistic, y, np.mean, n_resamples=200, random_state=0)
    assert mean(bounds=(-1e6, 1e6)).ci == mean().ci


def test_a_bounded_share_of_a_few_rows_counts_those_rows(rng):
    y, expected = rng.permutation(300) / 3, stats.binomtest(0, 15).proportion_ci(method="wilson")

    def far_off(y_true, y_pred):
        return np.mean(np.abs(y_true - y_pred)[(y_pred >= 40) & (y_pred < 45)] > 1)

    by_metric = predictions(y, y_pred=y, scoring=Metric(far_off, bounds=(0, 1)))
    by_statistic = bootstrap_statistic((y, y), far_off, bounds=(0, 1), n_resamples=200)
    assert by_metric.ci == by_statistic.ci == pytest.approx(expected)
