"""A run's metrics for each subgroup of its rows, from its kept predictions and draws."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._data.columns import as_array, codes_of, declared_order, is_missing
from .._inference.diagnostics import MOST_UNDEFINED, cause_of_nan
from .._inference.distribution import Distributions, ScoreDistribution
from .._inference.monte_carlo import Budget
from .._metrics.declaration import Metrics
from .._resampling.samplers import Sampler
from .._typing import Array
from .._warnings import error_of
from .events import chosen_column
from .rescoring import rescored
from .store import Predictions

MOST_SUBGROUPS = 100
# A subgroup is judged on a metric only if that metric counts this many observations in it.
FEWEST_TO_JUDGE = 10
# A whole run may have only five groups or blocks, so about three will do then.
_FEWEST_UNITS = 2.5


class Subgroup(NamedTuple):
    label: Hashable
    distributions: Distributions
    counts: dict[str, int]
    notes: tuple[str, ...]


def by_subgroup(store: Predictions, labels: Any, whole: Distributions) -> list[Subgroup]:
    rows, kept = store.rows, [metric for metric in store.metrics if whole.keys() & metric.names]
    if unkept := [name for metric in kept if metric.needs_X for name in metric.names]:
        raise ValueError(
            f"{unkept} are plain callables, which need X to be scored again. For subgroups, "
            "use scorer names, make_scorer or Metric."
        )
    positive = chosen_column(store) if rows.is_binary else None
    levels, codes = _read_labels(store, labels)
    masks = {code: codes == code for code in np.unique(codes).tolist()}
    is_scored = np.zeros(len(rows), dtype=bool)
    is_scored[store.centre().rows.positions] = True
    lone = {k: mask for k, mask in masks.items() if _is_in_one_group(store, mask & is_scored)}
    n_draws, found = len(next(iter(whole.values())).scores), dict[Any, ScoreDistribution]()
    if others := {code: mask for code, mask in masks.items() if code not in lone}:
        found |= rescored(store, _within(kept, others), n_draws)[1]
    if lone:
        found |= _from_own_rows(store, kept, lone, n_draws)

    subgroups = []
    for code in masks:
        target = rows.target[masks[code] & is_scored]
        counts = {"rows": len(target)}
        counts |= {} if positive is None else {"events": int((target == positive).sum())}
        own = {name: _judged(found[code, name], whole[name], len(target)) for name in whole}
        failed = [name for name in own if np.isnan(own[name].estimate) and error_of((code, name))]
        notes = tuple(f"{name} is undefined: {cause_of_nan((code, name), rows)}" for name in failed)
        subgroups.append(Subgroup(levels[code], own, counts, notes))
    for name in whole:
        errors = [error_of((code, name)) for code in masks if np.isnan(found[code, name].estimate)]
        if len(errors) == len(masks) and (raised := next(filter(None, errors), None)):
            raise raised.rebuilt(note=f"{name} is undefined in every subgroup.")
    return subgroups


def _read_labels(store: Predictions, labels: Any) -> tuple[list[Any], Array]:
    """Give the levels, in their declared order if they have one, and each row's place."""
    order, labels = declared_order(labels) or {}, as_array(labels)
    if labels.ndim == 1 and labels.dtype.kind in "Of" and any(map(is_missing, set(labels))):
        labels = np.array(["(missing)" if is_missing(value) else str(value) for value in labels])
    positions, n_given = store.given or (slice(None), len(store.rows))
    levels, codes = codes_of("The subgroup column", labels, n_given)
    if len(levels) > MOST_SUBGROUPS:
        raise ValueError(
            f"There are {len(levels)} subgroups; the limit is {MOST_SUBGROUPS}. Bin the labels."
        )
    names = (levels.astype(str) if levels.dtype.kind in "mM" else levels).tolist()
    ranks = {str(level): rank for level, rank in order.items()}
    places = np.argsort([ranks.get(str(name), len(ranks)) for name in names], kind="stable")
    return [names[place] for place in places], np.argsort(places)[codes[positions]]


def _within(metrics: Metrics, masks: dict[int, Array]) -> Metrics:
    return [
        replace(metric, names=tuple((code, name) for name in metric.names), subgroup=mask)
        for code, mask in masks.items()
        for metric in metrics
    ]


def _is_in_one_group(store: Predictions, mask: Array) -> bool:
    groups = store.rows.groups if store.design.unit == "groups" else None
    return groups is not None and bool(mask.any()) and not np.ptp(groups[mask])


def _from_own_rows(
    store: Predictions, metrics: Metrics, masks: dict[int, Array], n_draws: int
) -> Distributions:
    """Draws of groups take a site whole or not at all, so draw its rows, as fixed predictions."""
    centre = store.centre().distinct()
    centre = centre.take(np.flatnonzero(np.any([*masks.values()], axis=0)[centre.rows.positions]))
    masks = {code: mask[centre.rows.positions] for code, mask in masks.items()}
    metrics = _within([replace(metric, totals=None) for metric in metrics], masks)
    run, sampler = store.design, Sampler(len(centre.rows))
    design = run._replace(
        mode="fixed",
        resampled=sampler.description,
        unit=sampler.unit_name,
        variance_scale=1.0,
        method="auto" if run.method == "corrected_t" else run.method,
        out_of_fold=False,
        is_short=False,
        within_group=True,
    )
    fixed = Predictions(centre.rows, sampler, design, metrics, centre.responses)
    return rescored(fixed, metrics, max(n_draws, Budget(None, design).n_draws))[1]


def _judged(own: ScoreDistribution, whole: ScoreDistribution, n_rows: int) -> ScoreDistribution:
    n_units, n_in_run = (min(d.info.n_units, d.info.n_independent) for d in (own, whole))
    # Each sex in eight sites has only eight groups, but so has the whole run.
    fewest = _FEWEST_UNITS if own.design.unit == "blocks" else max(n_in_run / 3, _FEWEST_UNITS)
    enough = n_units >= min(fewest, FEWEST_TO_JUDGE) and own.info.n_rows >= FEWEST_TO_JUDGE
    enough &= own.design.unit != "rows" or n_units >= FEWEST_TO_JUDGE
    enough &= len(own.valid) >= (1 - MOST_UNDEFINED) * len(own.scores)
    estimate = own.estimate if enough else np.nan
    data = f"the subgroup's {n_rows:,} of {whole.design.data}"
    return replace(own, estimate=estimate, design=own.design._replace(data=data))
