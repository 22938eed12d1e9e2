"""Results and comparisons as strict JSON data, and back.

Format 2 holds what the default rule produced, so a later rule leaves stored numbers alone.
JSON tools may reorder an object's keys and turn them into text, so metrics go in lists.
"""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np

from .._inference.differences import Contrasts, rule_of
from .._inference.distribution import (
    Design,
    Distributions,
    MetricInfo,
    Range,
    ScoreDistribution,
    Selection,
)
from .summaries import records

FORMAT_VERSION = 2
Json = dict[str, Any]


def plain(value: Any) -> Any:
    """Turn numbers into Python's own, and NaN or infinity into None."""
    if isinstance(value, np.ndarray):
        return np.where(np.isfinite(value), value, None).tolist()  # type: ignore[call-overload]
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not np.isfinite(value) else value


def plain_name(name: Hashable) -> Any:
    return plain(name) if isinstance(plain(name), str | int | float) else str(name)


def upgraded(data: Any, from_format_1: Callable[[Json], Json]) -> Json:
    found = data.get("format_version") if isinstance(data, Mapping) else None
    if found not in (1, FORMAT_VERSION):
        raise ValueError(
            f"Expected the output of to_dict() with format_version up to {FORMAT_VERSION}; found "
            f"{found!r}. A higher version needs a newer sklearn_bootci."
        )
    return from_format_1(data) if found == 1 else data


def dump_result(distributions: Distributions, selection: Selection | None, **fields: Any) -> Json:
    design = next(iter(distributions.values())).design
    data: Json = {"format_version": FORMAT_VERSION, **design._asdict(), **fields, "selection": None}
    data["intervals"] = [r | {"metric": plain_name(r["metric"])} for r in records(distributions)]
    data["distributions"] = [
        {"is_difference": own.is_difference, "n_tests": own.n_tests, "info": own.info._asdict()}
        | {"gain": own.gain, "possible_gain": own.possible_gain, "rule": _rule(own), **own.arrays()}
        for own in distributions.values()
    ]
    if selection is not None:
        best_scores = [selection.best_scores[name] for name in distributions]
        data["selection"] = selection._asdict() | {"best_scores": best_scores}
    return plain(data)


def load_result(data: Json) -> tuple[Distributions, Selection | None]:
    design, distributions = Design(**{k: data[k] for k in Design._fields if k in data}), {}
    for row, own in zip(data["intervals"], data["distributions"], strict=True):
        # None is an infinite bound of an estimate, and otherwise NaN.
        nulls = {} if row["estimate"] is None else Range()._asdict()
        stored = {k: nulls.get(k, np.nan) if v is None else v for k, v in row.items()} | own["rule"]
        # A rule without allowances gave a statistic the BCa interval alone.
        stored.setdefault("bca_alone", "below" not in stored)
        known: Json = {
            key: value for key, value in own["info"].items() if key in MetricInfo._fields
        }
        info = MetricInfo(**known)._replace(bounds=Range.of(known["bounds"]))
        fields: Json = {k: np.array(v, dtype=float) for k, v in own.items() if isinstance(v, list)}
        fields |= {"is_difference": own["is_difference"], "n_tests": own["n_tests"], "info": info}
        fields |= {key: own.get(key, 0.0) for key in ("gain", "possible_gain")}
        fields |= {"design": design, "stored": stored}
        distributions[row["metric"]] = ScoreDistribution(stored["estimate"], **fields)
    if (selection := data["selection"]) is not None:
        best_scores = dict(zip(distributions, selection["best_scores"], strict=True))
        selection = Selection(best_scores, selection["best_index"], tuple(selection["win_rates"]))
    return distributions, selection


def dump_contrasts(contrasts: Contrasts) -> Json:
    names = list(contrasts.members)
    pairs = [
        [_rule(contrasts.difference(a, b)) for b in names[: i + 1]] for i, a in enumerate(names)
    ]
    return {"n_tests": contrasts.n_tests, "pairs": pairs}


def _rule(distribution: ScoreDistribution) -> Json:
    rule: Json = rule_of(distribution)
    return rule | ({"bca_alone": True} if distribution.stored.get("bca_alone") else {})
