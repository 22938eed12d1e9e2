"""Migrate format 1, which held the scores but not what the default rule made of them.

So that rule is recorded here as it stood. It must not follow changes to the current one.
"""

import json
from typing import Any

import numpy as np

from .._inference.variance import finite_variance

Json = dict[str, Any]
_ARRAYS = "scores", "repeats", "folds", "jackknife"


def upgrade_result(data: Json) -> Json:
    distributions = []
    for own in _evidence(data):
        basis = own["basis"]
        info = {
            "bounds": basis["limits"],
            "greater_is_better": not basis["is_loss"],
            "is_negated": basis["limits"][1] == 0 and not basis["is_loss"],
            "n_rows": basis["rows_counted"],
            "n_units": basis["units_counted"],
            "error_cost": basis["miss"],
        } | {key: basis[key] for key in ("n_independent", "reads_labels")}
        distributions.append(
            {key: own[key] for key in (*_ARRAYS, "is_difference", "n_tests")}
            | {
                "redrawn": own["reweighted"],
                "info": info,
                "rule": _rule(data, own),
            }
        )
    if (selection := data["selection"]) is not None:
        best_scores = [selection["best_scores"][name] for name in data["order"]]
        data = data | {"selection": selection | {"best_scores": best_scores}}
    return data | {"variance_scale": data["spread"], "distributions": distributions}


def upgrade_comparison(data: Json) -> Json:
    results, contrasts = [member["result"] for member in data["members"]], []
    for members in zip(*map(_evidence, results), strict=True):
        pairs = [
            [_rule(results[0], _difference(a, b)) for b in members[: i + 1]]
            for i, a in enumerate(members)
        ]
        contrasts.append({"pairs": pairs})
    return data | {"contrasts": contrasts}


def _evidence(data: Json) -> list[Json]:
    """Give each metric's entry. JSON turns a key that is a number into text."""
    by_name = data["evidence"]
    return [by_name[name if name in by_name else json.dumps(name)] for name in data["order"]]


def _difference(a: Json, b: Json) -> Json:
    both = [key for key in ("scores", "reweighted") if a[key] is not None and b[key] is not None]
    arrays = {key: np.array(a[key], dtype=float) - np.array(b[key], dtype=float) for key in both}
    picks = {"n_independent": min, "rows_counted": min, "miss": max, "self_tuning": max}
    basis = a["basis"] | {
        key: pick(a["basis"][key], b["basis"][key]) for key, pick in picks.items()
    }
    return {"reweighted": None, **arrays, "basis": basis, "is_difference": True}


def _rule(result: Json, own: Json) -> Json:
    basis, scores = own["basis"], np.array(own["scores"], dtype=float)
    variance, n_draws = result["spread"] * finite_variance(scores), int(np.isfinite(scores).sum())
    if own["reweighted"] is not None:
        sets = np.array(own["reweighted"], dtype=float)
        v_rows = finite_variance(sets.reshape(len(sets), -1))
        v_folds = finite_variance(sets[1:, 0] - sets[:-1, 1]) / 2
        added = min(2 * v_folds, v_rows / 3) if basis["reads_labels"] else min(9 * v_folds, v_rows)
        variance *= 1 if basis["self_tuning"] else 0.5
        if v_rows + added >= variance:
            variance, n_draws = v_rows + added, (len(sets) + 1) * sets.shape[2]
    elif result["mode"] in ("out_of_bag", "search"):
        variance *= 1.3
    unit_df = max(basis["n_independent"] - 1, 1)
    floor = own["is_difference"] * 2 * basis["miss"] / max(basis["rows_counted"], 1)
    se = max((variance * (1 + 1 / unit_df)) ** 0.5, floor)
    return {"se": se, "df": 1 / (1 / unit_df + 1 / max(n_draws - 1, 1))}
