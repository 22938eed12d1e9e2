"""Subgroups, curves, tables, stored results and the page."""

import json
import pickle
from dataclasses import FrozenInstanceError
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from sklearn.calibration import calibration_curve
from sklearn.datasets import make_classification
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import make_scorer, roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from sklearn_bootci import (
    BlockBootstrap,
    Bootstrap,
    BootstrapEvaluator,
    BootstrapResult,
    BootstrapWarning,
    Comparison,
    StratifiedBootstrap,
    bootstrap_predictions,
    bootstrap_statistic,
    compare_predictions,
    scorers,
)
from sklearn_bootci._predictions import store
from sklearn_bootci._report.tables import rounded

from .spies import Spy, quick, with_ids

HOSTILE = "<b>$x^{</b> & $"
SCORING = ["accuracy", "roc_auc", "neg_brier_score"]


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


@pytest.fixture(params=["out of bag", "held out", "frozen"])
def result(request, binary):
    model = FrozenEstimator(GaussianNB().fit(*binary)) if request.param == "frozen" else None
    test_size = 0.5 if request.param == "held out" else None
    return quick(model, scoring=SCORING, test_size=test_size, n_resamples=100).fit(*binary).result_


def test_a_subgroup_of_everyone_is_the_whole(result):
    whole = result.subgroups(["all"] * 200).results["all"]
    for name in SCORING:
        assert whole.estimate[name] == pytest.approx(result.estimate[name])
        assert whole.ci[name] == pytest.approx(result.ci[name])


@pytest.mark.parametrize("test_size", [None, 0.5])
def test_subgroups_get_their_own_rows_without_a_fit(test_size):
    X, y = with_ids(240)
    right = (np.arange(240) % 3 == 0) == y
    result = quick(Spy(), test_size=test_size).fit(X, y).result_
    Spy.reset()
    by_luck = result.subgroups(pd.Series(right, index=np.arange(240)[::-1]))
    assert by_luck.difference(True, False).estimate == 1
    assert not Spy.fits
    assert not Spy.calls


def test_subgroups_match_separate_runs_and_name_the_small(rng):
    y = np.arange(605) % 2
    risk, site = rng.normal(size=605) + y, np.repeat(["a", "b", "tiny"], [300, 300, 5])
    options = {"scoring": "roc_auc", "random_state": 0}
    sites = bootstrap_predictions(y, y_score=risk, **options).subgroups(site)
    assert sites.results["a"].estimate == pytest.approx(roc_auc_score(y[:300], risk[:300]))
    assert sites.results["a"].ci == pytest.approx(
        bootstrap_predictions(y[:300], y_score=risk[:300], **options).ci, abs=0.008
    )
    errors = [sites.results[name].standard_error for name in "ab"]
    assert sites.difference("a", "b").standard_error == pytest.approx(np.hypot(*errors), rel=0.1)
    assert list(sites.to_frame().loc[("tiny", "roc_auc"), ["rows", "events"]]) == [5, 2]
    assert "too small to judge" in str(sites)
    assert str(
        Comparison.from_dict(json.loads(json.dumps(sites.to_dict(), allow_nan=False)))
    ) == str(sites)


def test_past_the_memory_bound_the_interval_stays_and_the_remedy_is_named(binary, monkeypatch):
    expected = quick().fit(*binary).ci_
    monkeypatch.setattr(store, "STORE_BYTES", 10_000)
    evaluator = quick().fit(*binary)
    assert evaluator.ci_ == expected
    with pytest.raises(ValueError, match="bootstrap_predictions"):
        evaluator.result_.subgroups([0] * 200)


@pytest.mark.parametrize("draw_size", [0.05, 0.3, 1.0])
@pytest.mark.parametrize("scheme", [Bootstrap, StratifiedBootstrap, BlockBootstrap])
def test_a_result_stays_within_the_memory_bound_at_any_draw_size(scheme, draw_size, monkeypatch):
    monkeypatch.setattr(store, "STORE_BYTES", 8 * 2**20)
    X, y = make_classification(6000, 4, random_state=0)
    resampling = scheme(draw_size=draw_size)
    evaluator = BootstrapEvaluator(
        GaussianNB(), scoring="neg_log_loss", resampling=resampling, random_state=0
    ).set_params(n_resamples=200)
    result = evaluator.fit(X, y).result_
    assert store.STORE_BYTES / 2 < len(pickle.dumps(result)) <= store.STORE_BYTES


def test_bands_hold_their_curve_and_agree_with_the_interval(result):
    for kind in "roc", "precision_recall", "calibration":
        band, whole = result.curve(kind), result.curve(kind, simultaneous=True)
        shown = np.isfinite(band.estimate)
        ordered = np.array([whole.low, band.low, band.estimate, band.high, whole.high])[:, shown]
        assert (np.diff(ordered, axis=0) >= -1e-12).all()
        assert (band.high - band.low)[shown].min() > 0.02
    assert result.curve("roc").estimate.mean() == pytest.approx(
        result.estimate["roc_auc"], abs=0.02
    )


def test_calibration_matches_scikit_learn_and_sparse_bins_stay_wide(rng):
    risk = np.r_[rng.uniform(0, 0.5, 300), 0.95]
    y = (rng.random(301) < risk).astype(int)
    band = bootstrap_predictions(y, y_score=risk, scoring="neg_brier_score").curve("calibration")
    shown = np.isfinite(band.estimate)
    np.testing.assert_allclose(
        (band.estimate[shown], band.x[shown]),
        calibration_curve(y, risk, n_bins=10, strategy="uniform"),
    )
    assert band.high[-1] - band.low[-1] > 0.7


def test_a_curve_without_scores_names_the_metric_to_add(binary):
    with pytest.raises(ValueError, match="Add 'roc_auc'"):
        quick().fit(*binary).result_.plot_curve("roc")


def test_plots_draw_the_results_numbers_on_the_given_axes(result):
    figure, axes = pyplot.subplots(3)
    assert result.plot_distribution("roc_auc", ax=axes[0]).figure_ is figure
    assert tuple(axes[0].lines[0].get_xdata()) == result.ci["roc_auc"]
    assert sum(bar.get_height() for bar in axes[0].patches) == 100
    assert list(result.plot_forest(ax=axes[1]).ax_.lines[0].get_xdata()) == list(
        result.estimate.values()
    )
    result.plot_curve("roc", simultaneous=True, ax=axes[2])
    assert "95% simultaneous band" in axes[2].get_legend_handles_labels()[1]


def test_strict_json_restores_every_number(result):
    data = json.loads(json.dumps(result.to_dict(), allow_nan=False, sort_keys=True))
    assert (data["format_version"], data["seed"]) == (2, 0)
    assert "scikit-learn" in data["versions"]
    loaded = BootstrapResult.from_dict(data)
    assert loaded.to_dict() == result.to_dict()
    assert loaded.interval(0.8, "basic") == result.interval(0.8, "basic")
    pd.testing.assert_frame_equal(loaded.to_frame(), result.to_frame())
    with pytest.raises(ValueError, match="newer sklearn_bootci"):
        BootstrapResult.from_dict(data | {"format_version": 3})


def test_results_are_immutable_and_picklable(result):
    restored = pickle.loads(pickle.dumps(result))
    np.testing.assert_array_equal(restored.curve("roc").low, result.curve("roc").low)
    with pytest.raises(FrozenInstanceError):
        restored.method = "basic"
    with pytest.raises(ValueError, match="read-only"):
        restored.scores["accuracy"][0] = 1


def test_a_lambda_metric_survives_pickling_and_subgroups():
    y = np.arange(60) % 2
    scorer = make_scorer(lambda a, b: np.mean(a == b))
    result = pickle.loads(
        pickle.dumps(bootstrap_predictions(y, y_pred=y, scoring=scorer, n_resamples=20))
    )
    assert result.subgroups(np.arange(60) < 30).results[True].estimate == 1


def test_summary_prints_a_table_and_one_sentence(capsys):
    y = [0, 1] * 10
    bootstrap_predictions(y, y_pred=y, scoring="accuracy").summary()
    assert capsys.readouterr().out == (
        "metric    estimate  95% interval\n"
        "accuracy      1.00  [0.84, 1.00]\n\n"
        "The 95% interval is for the score on new data of this one model; it rests on 20 rows "
        "and 1,000 draws of rows.\n"
    )


@pytest.mark.parametrize(
    ("value", "width", "text"),
    [
        (0.95321, 0.04, "0.953"),
        (0.95321, 0.2, "0.95"),
        (-3456.7, 800, "-3460"),
        (-0.0001, 0.2, "0.00"),
    ],
)
def test_digits_follow_the_width(value, width, text):
    assert rounded(value, width) == text


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.sources, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.sources += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_page_is_self_contained_and_names_stay_text(binary, tmp_path):
    result = quick(scoring={HOSTILE: "neg_brier_score"}).fit(*binary).result_
    result.to_html(tmp_path / "a.html", title=HOSTILE, subgroups={HOSTILE: [HOSTILE, "b"] * 100})
    page = Page((tmp_path / "a.html").read_text("utf-8"))
    assert "b" not in page.tags + Page(result._repr_html_()).tags
    assert page.text.count(HOSTILE) > 5
    assert len(page.sources) == 3 + 1 + 1
    assert all(source.startswith("data:") for source in page.sources)
    assert "3 repeats of 10-fold cross-validation" in page.text


def test_comparisons_and_statistics_have_pages_too(tmp_path):
    y = np.arange(40) % 2
    comparison = compare_predictions(
        y, y_pred={HOSTILE: y, "line\nbreak": 1 - y}, scoring="accuracy"
    )
    assert "line\\nbreak" in str(comparison)
    for source in (
        comparison,
        comparison.difference(HOSTILE, "line\nbreak"),
        bootstrap_statistic(y, np.mean),
    ):
        source.to_html(tmp_path / "a.html")
        page = Page((tmp_path / "a.html").read_text("utf-8"))
        assert (page.tags.count("img"), page.tags.count("b")) == (1, 0)


def test_with_text_labels_the_event_is_the_named_or_else_the_rarer_class(rng):
    is_case = np.arange(300) % 10 == 0
    X, y = rng.normal(size=(300, 2)) + is_case[:, None], np.where(is_case, "case", "control")
    expected = quick(scoring="roc_auc").fit(X, is_case).result_.curve("precision_recall")
    result = quick(scoring="roc_auc").fit(X, y).result_
    with pytest.warns(BootstrapWarning, match="take 'case', the rarer"):
        display, groups = result.plot_curve("precision_recall"), result.subgroups([0] * 300)
    assert display.band.estimate.mean() == pytest.approx(expected.estimate.mean(), abs=0.03)
    assert display.ax_.get_title("left").endswith("for 'case'")
    assert groups.to_frame()["events"].item() == 30
    named = quick(scoring=scorers.npv(pos_label="control")).fit(X, y).result_
    assert named.subgroups([0] * 300).to_frame()["events"].item() == 270


@pytest.mark.parametrize("dtype", ["category", "string", object])
def test_rows_without_a_label_are_a_subgroup(binary, dtype):
    sites = quick().fit(*binary).result_.subgroups(pd.Series(["a", None] * 100, dtype=dtype))
    assert sites.to_frame()["rows"].droplevel("metric").to_dict() == {"(missing)": 100, "a": 100}


@pytest.mark.parametrize("n_resamples", ["auto", 300])
def test_a_long_runs_subgroup_of_everyone_is_the_whole_too(binary, n_resamples):
    result = quick(DecisionTreeClassifier(), n_resamples=n_resamples).fit(*binary).result_
    whole = result.subgroups(["all"] * 200).results["all"]
    assert (whole.estimate, *whole.ci) == pytest.approx((result.estimate, *result.ci))
    np.testing.assert_allclose(whole.scores, result.scores)


def test_a_result_without_a_bound_still_prints_and_plots(tmp_path):
    with pytest.warns(BootstrapWarning, match="no bound"):
        result = bootstrap_statistic(np.full(20, 3.0), np.median, n_resamples=20)
    result.to_html(tmp_path / "a.html")
    assert "[-inf, inf]" in Page((tmp_path / "a.html").read_text("utf-8")).text
    assert list(result.plot_forest().ax_.lines[0].get_xdata()) == [3]
