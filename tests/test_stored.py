"""Stored results keep their numbers, whatever becomes of the default rule."""

import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from sklearn_bootci import (
    BootstrapResult,
    BootstrapWarning,
    Comparison,
    bootstrap_statistic,
    compare_estimators,
)
from sklearn_bootci._inference import variance

STORED = Path(__file__).parent / "stored"
# For each mode, what version 0.1.0 stored, and what it gave when asked.
FORMAT_1 = json.loads((STORED / "format-1-modes.json").read_text())


def through_json(source):
    data = json.loads(json.dumps(source.to_dict(), allow_nan=False, sort_keys=True))
    return type(source).from_dict(data)


def change_the_rule(monkeypatch):
    monkeypatch.setattr(variance, "finite_variance", lambda values: 1.0)


def numbers(result):
    each = map(result.__getitem__, result.metrics)
    return [[own.estimate, *own.ci, *own.interval(0.8), own.standard_error] for own in each]


def differences(comparison):
    pairs = [comparison.difference(*pair) for pair in combinations(comparison.results, 2)]
    return [[[d[m].estimate, *d[m].ci, d[m].p_value] for m in d.metrics] for d in pairs]


def assert_close(got, expected):
    np.testing.assert_allclose(got, np.array(expected, dtype=float), rtol=1e-8, atol=1e-14)


@pytest.mark.parametrize("case", FORMAT_1)
def test_format_1_opens_with_the_numbers_that_it_gave(case, monkeypatch, tmp_path):
    change_the_rule(monkeypatch)
    stored, gave = FORMAT_1[case]["stored"], FORMAT_1[case]["gave"]
    first = (Comparison if "members" in stored else BootstrapResult).from_dict(stored)
    for loaded in first, through_json(first):
        if isinstance(loaded, Comparison):
            assert_close(list(map(numbers, loaded.results.values())), gave["results"])
            assert_close(differences(loaded), gave["differences"])
            assert (loaded.best, loaded.tied_with_best) == (gave["best"], gave["tied_with_best"])
        else:
            assert_close([numbers(loaded)], gave["results"])
            for key in "intervals", "notes", "seed", "versions", "n_fits":
                assert loaded.to_dict()[key] == stored[key]
        assert str(loaded) == str(first)


def test_a_stored_search_keeps_its_selection():
    stored = FORMAT_1["search"]["stored"]
    loaded, selection = BootstrapResult.from_dict(stored), stored["selection"]
    assert list(loaded.win_rates) == selection["win_rates"]
    assert loaded.selection_bias == selection["best_scores"]["accuracy"] - loaded.estimate


def test_the_first_stored_sample_still_opens():
    data = json.loads((STORED / "format-1.json").read_text())
    loaded, [row] = BootstrapResult.from_dict(data)["neg_log_loss"], data["intervals"]
    assert (loaded.estimate, *loaded.ci) == (row["estimate"], row["low"], row["high"])
    assert list(loaded.scores) == data["evidence"]["neg_log_loss"]["scores"]


def test_format_2_holds_what_the_rule_produced(binary, monkeypatch):
    models = {"bayes": GaussianNB(), 1: DecisionTreeClassifier(max_depth=1), 2: GaussianNB()}
    options = {"scoring": ["accuracy", "neg_log_loss"], "n_resamples": 10, "random_state": 0}
    comparison = compare_estimators(models, *binary, **options)
    data, result = json.loads(json.dumps(comparison.to_dict())), comparison.results[1]
    before = numbers(result), differences(comparison), str(comparison), result.mc_error
    change_the_rule(monkeypatch)
    loaded = Comparison.from_dict(data)
    own = loaded.results[1]
    assert (numbers(own), differences(loaded), str(loaded), own.mc_error) == before
    assert numbers(result) != before[0]


def test_names_of_any_kind_and_infinite_bounds_survive_json(rng):
    def statistics(x):
        return {0.5: np.median(x), np.int64(1): x.mean(), ("a", 1): x.std(), "size": len(x)}

    with pytest.warns(BootstrapWarning, match="size is the same in every draw"):
        result = bootstrap_statistic(rng.normal(size=50), statistics, n_resamples=20)
    loaded = through_json(result)
    assert loaded.metrics == [0.5, 1, "('a', 1)", "size"]
    assert numbers(loaded) == numbers(result)
    assert loaded.ci["size"] == (-np.inf, np.inf)
