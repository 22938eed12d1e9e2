"""The HTML report."""

import json
import re
from base64 import b64decode
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.special import expit
from sklearn import metrics as skm
from sklearn.datasets import load_diabetes, load_iris, make_multilabel_classification
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import sklearn_bootci as bci
from sklearn_bootci._fitting.description import describe_model

from .spies import Spy, quick

HOSTILE = "_<b>$x^{</b> & $ 病院"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.images, self.parts = [], [], []
        self.feed(html.partition("</style>")[2] or html)
        self.text = " ".join(" ".join(self.parts).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.images += [dict(attrs)] if tag == "img" else []

    def handle_data(self, data):
        self.parts.append(data)

    @property
    def figures(self):
        """Each image's description, with the texts that it shows."""
        found = (
            b64decode(own["src"].removeprefix("data:image/svg+xml;base64,")) for own in self.images
        )
        texts = (
            [t.text for t in ElementTree.fromstring(svg).findall(".//{*}text")] for svg in found
        )
        return dict(zip((own["alt"] for own in self.images), texts, strict=True))


@pytest.fixture
def page_of(tmp_path):
    def write(source, **options):
        source.to_html(tmp_path / "page.html", **options)
        return Page((tmp_path / "page.html").read_text("utf-8"))

    return write


def test_it_opens_with_what_was_validated_even_after_storage(page_of, patients):
    X, y, groups = patients
    model, weights = make_pipeline(StandardScaler(), GaussianNB(var_smoothing=0.5)), 1 + 2 * y
    result = quick(model).fit(X, y, groups=groups, score_weight=weights).result_
    opening = (
        "Model validation What was validated "
        "Model StandardScaler() → GaussianNB(var_smoothing=0.5) "
        "Rows 200 Events 100, where the outcome is 1 Prevalence 50.0%, and 75.0% weighted "
        "Groups 50 groups, of 4 rows each Weights scores are weighted; the effective number of "
        "rows is 160"
    )
    for own in result, bci.BootstrapResult.from_dict(json.loads(json.dumps(result.to_dict()))):
        assert page_of(own).text.startswith(opening)


def test_a_description_gives_away_no_key_and_no_data():
    text = describe_model(Spy({"key": "k" * 40, "rows": np.arange(1234, 1240), "n": 3}), None)
    assert text == "Spy(knob={'key': …, 'rows': ndarray, 'n': 3})"


def test_many_metrics_and_variables_make_a_short_page(page_of, rng):
    risk = expit(rng.normal(-1, 1, 900))
    y, columns = rng.random(900) < risk, {name: rng.integers(3, size=900) for name in "abc"}
    scoring = ["roc_auc", "neg_brier_score", "neg_log_loss", "f1", "recall", "precision"]
    scoring += ["accuracy", "average_precision", bci.scorers.calibration_slope()]
    result = bci.bootstrap_predictions(y, y_score=risk, y_pred=risk > 0.3, scoring=scoring)
    page = page_of(result, subgroups=columns)
    assert (page.tags.count("table"), page.tags.count("img")) == (1 + 3, 4 + 3 + 1)
    assert page.tags[-5:] == ["details", "summary", "figure", "img", "figcaption"]
    shown = re.search(r"Brier score (\S+) \[(\S+), (\S+)\] lower is better", page.text)
    low, high = result.ci["neg_brier_score"]
    expected = skm.brier_score_loss(y, risk), -high, -low
    assert tuple(map(float, shown.groups())) == pytest.approx(expected, abs=6e-4)
    assert re.search(r"calibration slope \S+ \[\S+ \S+ ideally 1", page.text)


def test_a_few_draws_get_no_histogram(page_of, binary):
    assert "details" not in page_of(quick(n_resamples=None).fit(*binary).result_).tags


def test_names_stay_text_in_tables_and_figures(page_of, binary):
    result = quick(scoring={HOSTILE: "neg_brier_score"}).fit(*binary).result_
    page = page_of(result, title=HOSTILE, subgroups={HOSTILE: [HOSTILE, "b\x07"] * 100})
    assert "b" not in page.tags + Page(result._repr_html_()).tags
    assert page.text.count(HOSTILE) >= 5
    assert HOSTILE in page.figures[f"Intervals for By {HOSTILE}"]


def test_a_comparison_shows_differences_and_overlaid_curves(page_of, risks_of_two):
    page = page_of(risks_of_two)
    assert all({HOSTILE, "b"} < set(page.figures[name]) for name in ("ROC curve", "Calibration"))
    # Each panel names its own pair, since the better model differs by metric.
    pairs = [text for text in page.figures["Intervals for differences"] if " − " in text]
    assert pairs == [f"{HOSTILE} − b", f"b − {HOSTILE}"]
    assert "Brier score: 'b' scores lowest" in page.text
    assert "b" not in page.tags
    assert "Intervals for differences" in page_of(risks_of_two.difference("b", HOSTILE)).figures


@pytest.fixture
def risks_of_two(rng):
    risk = expit(rng.normal(size=600))
    models = {"b": expit(np.log(risk / (1 - risk)) + 0.6 * rng.normal(size=600)), HOSTILE: risk**6}
    scoring = ["roc_auc", "neg_brier_score"]
    return bci.compare_predictions(rng.random(600) < risk, y_score=models, scoring=scoring)


def test_a_multiclass_report_has_each_class(page_of):
    iris = load_iris()
    y = iris.target_names[iris.target]
    result = quick(scoring=["accuracy", "neg_log_loss"], cv=5).fit(iris.data, y).result_
    page, predicted = page_of(result), result.predictions()["predict"]
    assert "versicolor " + " ".join(map(str, skm.confusion_matrix(y, predicted)[1])) in page.text
    assert f"versicolor {skm.precision_score(y, predicted, average=None)[1]:.2f} [" in page.text
    assert set(iris.target_names) < set(page.figures["Calibration"])


def test_multilabel_and_regression_reports_have_their_own_parts(page_of):
    X, Y = make_multilabel_classification(200, n_classes=3, random_state=0)
    page = page_of(quick(KNeighborsClassifier(), scoring=["f1_micro", "roc_auc"]).fit(X, Y).result_)
    assert f"Labels 0: {Y[:, 0].sum()} " in page.text
    assert "By label label precision recall F1 AUC rows" in page.text
    X, y = load_diabetes(return_X_y=True)
    page = page_of(quick(Ridge()).fit(X, y).result_)
    assert "Outcome mean 152.1, SD 77.09" in page.text
    assert list(page.figures) == ["Calibration", "Errors"]
    assert "By output output R²" in page_of(quick(Ridge()).fit(X, np.c_[y, -y]).result_).text


@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        (
            {},
            ["3 repeats of 10-fold", "pooled", "Wilson, 1927. Probable"],
            ["logarithmic", "Vickers"],
        ),
        ({"scoring": "neg_log_loss", "cv": 5}, ["by 5-fold", "Vickers"], ["halves", "Wilson"]),
        ({"scoring": lambda m, X, y: m.theta_.sum()}, ["means over the folds"], ["pooled"]),
        ({"method": "percentile", "test_size": 0.5}, ["percentiles", "for training"], ["Student"]),
        ({"cv": TimeSeriesSplit()}, ["backtest of 5 splits", "Künsch, 1989. The"], ["refitted"]),
    ],
)
def test_the_methods_are_true_of_the_run(page_of, binary, options, said, unsaid):
    text = page_of(quick(**options).fit(*binary).result_).text
    assert [part for part in said + unsaid if part in text] == said


def test_every_kind_of_result_has_a_page(page_of, binary):
    X, y = binary
    search = GridSearchCV(GaussianNB(), {"var_smoothing": [0.1]}, scoring="neg_log_loss").fit(X, y)
    text = page_of(bci.bootstrap_search(search, X, y)).text
    assert "which chose {'var_smoothing': 0.1}" in text
    assert re.search(r"itself reported 0\.\d+ for log loss", text)
    assert "Data 200 rows" in page_of(bci.bootstrap_statistic(y, np.mean)).text
    frozen = quick(FrozenEstimator(search), scoring="f1").fit(X, y).result_
    assert "weighted avg" in page_of(frozen.classification_report()).text
    undirected = bci.compare_predictions(
        y, y_score={"a": X[:, 0] ** 0 / 2, "b": y / 2}, scoring=bci.scorers.observed_to_expected()
    )
    assert "observed / expected (ideally 1)" in page_of(undirected).text


def test_a_page_of_subgroups_describes_the_whole_run(page_of, binary):
    sites = quick().fit(*binary, groups=(site := np.arange(200) // 25)).result_.subgroups(site)
    for own in sites, bci.Comparison.from_dict(json.loads(json.dumps(sites.to_dict()))):
        assert "8-fold cross-validation, with 200 rows of 8 groups" in page_of(own).text


def test_a_result_without_a_bound_still_prints_and_plots(page_of):
    with pytest.warns(bci.BootstrapWarning, match="no bound"):
        result = bci.bootstrap_statistic(np.full(20, 3.0), np.median, n_resamples=20)
    assert "[-inf, inf]" in page_of(result).text
    assert list(result.plot_forest().ax_.lines[0].get_xdata()) == [3]
