"""What a result keeps, prints, plots and stores."""

import json
import pickle
import re
from dataclasses import FrozenInstanceError

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from matplotlib import pyplot
from scipy.special import expit
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss, make_scorer
from sklearn.naive_bayes import GaussianNB

from sklearn_bootci import (
    BlockBootstrap,
    Bootstrap,
    BootstrapEvaluator,
    BootstrapResult,
    RequirementError,
    StratifiedBootstrap,
    bootstrap_predictions,
    compare_predictions,
    scorers,
)
from sklearn_bootci._predictions import store
from sklearn_bootci._report.rounding import Line, interval_cells, p_cell, rounded

from .spies import quick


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


def test_metrics_on_different_scales_get_an_axis_each(result):
    more = result.rescore(["accuracy", "neg_log_loss", "roc_auc", scorers.calibration_slope()])
    names = [[t.get_text() for t in ax.get_yticklabels()] for ax in more.plot_forest().figure_.axes]
    assert names == [["accuracy", "roc_auc"], ["neg_log_loss"], ["calibration_slope"]]


@given(st.floats(-1e-3, 1e-3).filter(lambda low: abs(low) > 1e-12), st.floats(0.01, 1e4))
def test_rounding_keeps_a_bound_on_its_side_of_zero(low, high):
    shown = interval_cells(Line({}, high / 2, low, high, {"p_value": 0.05}))[1]
    assert np.sign(json.loads(shown)[0]) == np.sign(low)


@given(
    st.floats(-1e-3, 1e-3).filter(lambda gap: abs(gap) > 1e-9), st.sampled_from([0.9, 0.95, 0.99])
)
def test_rounding_keeps_a_p_value_on_its_side_of_the_level(gap, level):
    alpha = round(1 - level, 2)
    assert np.sign(float(p_cell(alpha + gap, level)) - alpha) == np.sign(gap)


def test_a_tiny_p_value_is_set_against_a_strict_level():
    assert [p_cell(p, 0.9999) for p in (1e-5, 4e-4)] == ["<0.0001", "0.0004"]


@pytest.fixture
def three(rng):
    y = np.arange(400) % 2
    risks = {name: expit(gap * (2 * y - 1) + rng.normal(size=400)) for name, gap in GAPS.items()}
    return compare_predictions(y, y_score=risks, scoring=["roc_auc", log_loss], random_state=0)


GAPS = {"poor": 0.1, "good": 1.2, "fair": 0.6}


def test_summaries_put_the_better_model_first(three):
    names = re.findall(r"^(\w+(?: − \w+)?) +-?\d\.", str(three), re.MULTILINE)
    assert names == ["good", "fair", "poor", "good − fair", "good − poor", "fair − poor"] * 2
    assert list(three.results) == list(GAPS)


def test_the_frame_of_differences_holds_every_pair(three):
    frame = three.differences()
    assert len(frame) == 3 * 2
    for (a, b, metric), row in frame.iterrows():
        own = three.difference(a, b)[metric]
        assert list(row) == [own.estimate, *own.ci, own.p_value]


def test_a_comparison_plots_its_differences_and_overlays_its_curves(three):
    ax = three.plot_forest(differences=True).ax_
    assert ax.get_yticklabels()[0].get_text() == "good − fair"
    assert ax.lines[0].get_xdata()[0] == three.difference("good", "fair").estimate["roc_auc"]
    drawn = {line.get_label(): line.get_ydata() for line in three.plot_curve("roc").ax_.lines}
    for name, own in three.results.items():
        np.testing.assert_array_equal(drawn[name], own.curve("roc").estimate)


def test_a_failed_gate_names_both_models_even_after_storage(three):
    own = three.difference("poor", "good")["roc_auc"]
    for difference in own, BootstrapResult.from_dict(json.loads(json.dumps(own.to_dict()))):
        with pytest.raises(RequirementError, match="'poor' minus 'good'"):
            difference.require(at_least=0)


MARKUP = "<b>x</b> *a* _b_ `c` | ~~d~~ [e](f) ![g][h] $i$ &amp; \\ # - 1. http://j.k www.l.m n@o.p"
NAMES = st.lists(st.sampled_from([*MARKUP.split(), " ", "é", "_", "q"]), min_size=1).map("".join)


@given(NAMES.filter(lambda name: name == name.strip() and "#" not in name[:-1]))
@example(MARKUP)
def test_names_stay_text_in_markdown(name):
    y = np.arange(20) % 2
    models = {name: y, "other": 1 - y}
    text = compare_predictions(y, y_pred=models, scoring={name: "f1"}, n_resamples=5).to_markdown()
    tokens = MarkdownIt("gfm-like", {"linkify": False}).parse(text)
    inline = [token.children for token in tokens if token.type == "inline"]
    assert {own.type for parts in inline[1:] for own in parts} <= {"text", "code_inline"}
    texts = ["".join(own.content for own in parts) for parts in inline]
    assert texts.count(name) == 2
    assert f"{name} − other" in texts
    assert sum(token.type == "td_open" for token in tokens) == 2 * 3 + 4


def test_markdown_notifies_nobody_and_keeps_a_row_on_one_line():
    y = np.arange(20) % 2
    text = compare_predictions(y, y_pred={"@ann #12": y, "a\nb": y}, scoring="f1").to_markdown()
    assert "| `@ann` `#12` |" in text
    assert "a\nb" not in text
