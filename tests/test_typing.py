"""What a user's type checker makes of the results."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import sklearn_bootci

PROGRAM = """
from typing import assert_type
import numpy as np
from sklearn.naive_bayes import GaussianNB
import sklearn_bootci as bci
from sklearn_bootci import ConfidenceInterval

X, y = np.zeros((9, 2)), [0, 1, 1]
def loss(y_true, y_pred): ...

def annotated(result: bci.BootstrapResult) -> float:
    return result.ci.lwo  # error

one = bci.bootstrap_predictions(y, y_pred=y, scoring="f1")
assert_type(one.ci.low, float)
assert_type(one.estimate, float)
assert_type(one.interval(0.9), ConfidenceInterval)
assert_type(one.subgroups(y).difference(0, 1).p_value, float)
one.ci.lwo  # error
one.interval().lwo  # error
bci.bootstrap_predictions(y, y_pred=y, scoring=loss).ci.lwo  # error
bci.bootstrap_predictions(y, y_pred=y, scoring=bci.Metric(loss)).ci.lwo  # error
bci.bootstrap_predictions(y, y_pred=y, scoring=bci.scorers.npv()).ci.lwo  # error
bci.bootstrap_statistic(X[:, 0], np.mean).ci.lwo  # error
bci.bootstrap_statistic(X[:, 0], lambda x: float(x.mean())).ci.lwo  # error
bci.bootstrap_search(GaussianNB(), X, y)["f1"].ci.lwo  # error
bci.compare_estimators({"a": GaussianNB()}, X, y).difference("a", "a").ci.lwo  # error

evaluator = bci.BootstrapEvaluator(GaussianNB()).fit(X, y)
assert_type(evaluator.ci_.low, float)
assert_type(evaluator.estimate_, float)
assert_type(evaluator.result_.ci, ConfidenceInterval)
bci.BootstrapEvaluator(GaussianNB(), scoring="f1").fit(X, y).ci_.lwo  # error

several = bci.BootstrapEvaluator(GaussianNB(), scoring=["f1", "recall"]).fit(X, y)
assert_type(several.ci_["f1"].low, float)
assert_type(several.result_.interval()["f1"].low, float)
assert_type(several.result_["f1"].estimate, float)
assert_type(bci.bootstrap_statistic(y, lambda x: {"a": 1.0}).ci["a"].low, float)
several.ci_.low  # error
"""


def test_one_metric_gives_floats_and_several_give_dicts(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "program.py").write_text(PROGRAM)
    options = ["--ignore-missing-imports", "--follow-imports=silent", f"--cache-dir={tmp_path}"]
    command = [sys.executable, "-m", "mypy", *options, "--config-file=", tmp_path / "program.py"]
    root = Path(sklearn_bootci.__file__).parents[1]
    report = subprocess.run(command, cwd=root, capture_output=True, text=True).stdout
    expected = {n for n, line in enumerate(PROGRAM.splitlines(), 1) if line.endswith("# error")}
    assert set(map(int, re.findall(r"program.py:(\d+): error", report))) == expected, report
