"""Every code block in the docs runs, and every example too."""

import doctest
import re
import runpy
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "docs" / "examples"
BLOCK = re.compile(r"^```(python|pycon)\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [
    p
    for p in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if BLOCK.search(p.read_text("utf-8"))
]


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(EXAMPLES)
    monkeypatch.setattr(sys, "argv", ["example"])


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_code_blocks_run_and_print_what_they_show(page):
    names = {"__name__": "__main__"}
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    if "sksurv" in page.read_text("utf-8"):
        pytest.importorskip("sksurv")
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        else:
            session = doctest.DocTestParser().get_doctest(code, names, page.name, None, 0)
            assert not runner.run(session, clear_globs=False).failed
            names = session.globs


def run(name):
    return runpy.run_path(str(EXAMPLES / f"{name}.py"))


def test_the_quick_start_prints_its_three_results(capsys):
    held_out = run("quickstart")["evaluator"].ci_
    rows = re.findall(r"^(\w+) +([\d.]+) +\[", capsys.readouterr().out, re.MULTILINE)
    assert [name for name, _ in rows] == ["accuracy", "roc_auc", "f1_macro", "accuracy"]
    assert float(rows[2][1]) == pytest.approx(0.95, abs=0.01)
    assert held_out.high - held_out.low == pytest.approx(0.08, abs=0.02)


def test_xgboost_beats_the_champion():
    assert run("champion")["comparison"].tied_with_best == ["xgboost"]


def test_the_tuned_search_reports_its_optimism(capsys):
    run("tuned_search")
    assert "The search itself reported" in capsys.readouterr().out


def test_the_gates_exit_code_is_the_verdict(capsys):
    run("release_gate")
    assert capsys.readouterr().out == "Ship it.\n"
    sys.argv.append("0.95")
    with pytest.raises(SystemExit, match="Do not ship: accuracy is not shown"):
        run("release_gate")


def test_the_clinical_report_takes_under_twenty_lines():
    run("clinical_report")
    code = (EXAMPLES / "clinical_report.py").read_text().split('"""')[-1]
    assert len(code.strip().splitlines()) < 20
    page = Path("report.html").read_text("utf-8")
    for part in "calibration slope", "By site", "By sex", "too small to judge", 'alt="ROC curve"':
        assert part in page


@pytest.mark.parametrize(
    ("name", "printed"),
    [("risk_model", "net_benefit"), ("per_class", "weighted avg"), ("regression", "r2")],
)
def test_the_examples_on_real_data_print_and_plot(name, printed, capsys):
    run(name)
    assert printed in capsys.readouterr().out
    assert sys.modules["matplotlib.pyplot"].get_fignums()
