"""One policy for too little data and for undefined scores."""

import warnings
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from .._data.rows import Rows
from .._typing import Array
from .._warnings import error_of
from ..exceptions import BootstrapWarning
from .distribution import Distributions, MetricInfo, ScoreDistribution

# Beyond this share of undefined draws, the others are too biased a sample to trust.
MOST_UNDEFINED = 0.5
FEWEST_EVENTS = 3
_CONSTANT = (
    "{} is the same in every draw, which is not certainty, so it has no bound. If it has a range, "
    "declare that with bounds=."
)


def check_enough_events(rows: Rows, units: Array | None) -> None:
    """Refuse, before any fit, data whose draws would mostly hold a single class."""
    if not rows.predicts_classes:
        return
    if np.count_nonzero(replace(rows, groups=units).units_per_class() >= FEWEST_EVENTS) < 2:
        raise ValueError(
            f"Too little data to refit on draws: {rows.describe_rarest()}. Two classes must each "
            f"occur in at least {FEWEST_EVENTS} independent rows, groups or blocks."
        )


def check_estimate(name: Hashable, estimate: float, info: MetricInfo, rows: Rows) -> None:
    if not (np.isfinite(estimate) or info.is_entry or _predicts_almost_none(info, rows)):
        raise _refusal(name, f"{name} is undefined on the scored rows", rows)
    low, high = info.bounds
    if not np.isnan(estimate) and not np.isclose(np.clip(estimate, low, high), estimate):
        raise ValueError(f"{name} is {estimate:g}, outside its bounds ({low:g}, {high:g}).")


def check_resamples(distributions: Distributions, rows: Rows) -> tuple[Distributions, list[str]]:
    """Refuse distributions that are too thin, and note any draws without a score."""
    entries = {name: own for name, own in distributions.items() if own.info.is_entry}
    checked, notes = _check_entries(entries, rows) if entries else ({}, [])
    checked = {**distributions, **checked}
    for name, distribution in distributions.items():
        check_estimate(name, distribution.estimate, distribution.info, rows)
        if name in entries:
            continue
        n_draws, n_valid = len(distribution.scores), len(distribution.valid)
        cause = cause_of_nan(name, rows) if n_valid < n_draws else ""
        if _predicts_almost_none(distribution.info, rows):
            estimate = float(np.nan_to_num(distribution.estimate))
            checked[name] = replace(distribution, estimate=estimate)
            cause = "the model hardly ever predicts its class"
        elif _is_thin(distribution):
            problem = f"Too few valid draws: {name} is defined in {n_valid} of {n_draws}"
            raise _refusal(name, problem, rows)
        if not distribution.info.has_bound:
            notes.append(_CONSTANT.format(name))
        if n_undefined := n_draws - n_valid - distribution.design.n_failed_draws:
            notes.append(
                f"{name} is undefined in {n_undefined} of {n_draws} draws ({cause}); they are NaN."
            )
    return checked, notes


def _is_thin(distribution: ScoreDistribution) -> bool:
    return len(distribution.valid) < max(2, (1 - MOST_UNDEFINED) * len(distribution.scores))


def _check_entries(entries: Distributions, rows: Rows) -> tuple[Distributions, list[str]]:
    """One rare class must not cost the others their intervals, so refuse only if all are thin."""
    if all(np.isnan(own.estimate) or _is_thin(own) for own in entries.values()):
        name = next(iter(entries))
        raise _refusal(name, f"Too few valid draws: {listed(entries)} are mostly undefined", rows)
    checked = dict(entries)
    for name, own in entries.items():
        if own.info.is_share and own.info.reads_labels:  # its count bounds it
            is_empty = np.isnan(own.estimate) and own.info.n_rows < FEWEST_EVENTS
            checked[name] = replace(own, estimate=0.0) if is_empty else own  # as in scikit-learn
        elif _is_thin(own):
            checked[name] = replace(own, info=own.info._replace(has_bound=False))
    constant = [k for k, own in entries.items() if not (own.info.has_bound or _is_thin(own))]
    notes = [_CONSTANT.format("Each of " * (len(constant) > 1) + listed(constant))] * bool(constant)
    if thin := [k for k, own in checked.items() if _is_thin(own) and not own.info.has_bound]:
        notes.append(f"Too few draws have {listed(thin)} for a bound.")
    n_failed = next(iter(entries.values())).design.n_failed_draws
    if lacking := [k for k, own in entries.items() if len(own.valid) + n_failed < len(own.scores)]:
        cause = cause_of_nan(lacking[0], rows)
        notes.append(f"Some draws lack {listed(lacking)} ({cause}); those scores are NaN.")
    return checked, notes


def listed(names: Collection[Hashable], most: int = 5) -> str:
    rest = f" and {len(names) - most:,} more" * (len(names) > most)
    return ", ".join(map(str, islice(names, most))) + rest


def cause_of_nan(name: Hashable, rows: Rows) -> str:
    if raised := error_of(name):
        return f"it raised {raised.category.__name__}: {raised.message}"
    return rows.describe_rarest()


def _refusal(name: Hashable, problem: str, rows: Rows) -> Exception:
    """Give the metric's own exception if it raised one, and otherwise blame the rows."""
    problem += f", with {rows.describe_rarest()}."
    if (raised := error_of(name)) is None:
        return ValueError(f"{problem} Add rows or choose another metric.")
    return raised.rebuilt(note=problem)


def _predicts_almost_none(info: MetricInfo, rows: Rows) -> bool:
    """Spot precision of a class that is hardly predicted; its count alone bounds it."""
    is_tiny_share = np.isfinite(info.bounds.span) and info.n_rows < FEWEST_EVENTS
    return bool(is_tiny_share and min(rows.class_counts(), default=0) >= FEWEST_EVENTS)


def warn_once(notes: Sequence[str]) -> None:
    """Sum up the trouble of a whole run in one warning."""
    if notes:
        warnings.warn(" ".join(notes), BootstrapWarning, stacklevel=2)
