"""One policy for failed fits, undefined scores and warnings."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._arrays.kernels.base import Array
from .._arrays.record import Basis, Record
from .._boundary.rows import Rows
from ..exceptions import BootstrapWarning

# Beyond these shares, the draws that survive are too biased a sample to trust.
MOST_FAILED = 0.2
MOST_UNDEFINED = 0.5
_HOPELESS_START = 10
FEWEST_EVENTS = 3


class Caught(NamedTuple):
    category: type[Warning]
    place: tuple[str, int]
    message: str


@contextmanager
def relaying() -> Iterator[list[Caught]]:
    """Hold back warnings, and those added to the list, then repeat each once."""
    with catching() as caught:
        yield caught
    _relay(caught)


@contextmanager
def catching() -> Iterator[list[Caught]]:
    """Collect warnings as data, since those raised in a worker never reach the user."""
    caught: list[Caught] = []
    with warnings.catch_warnings(record=True, action="always") as log:
        yield caught
    caught += [Caught(w.category, (w.filename, w.lineno), str(w.message)) for w in log]


def _relay(caught: Iterable[Caught]) -> None:
    counts: Counter[tuple[object, ...]] = Counter()
    first: dict[tuple[object, ...], Caught] = {}
    for warning in caught:
        # Messages that differ only in their numbers are one warning.
        key: tuple[object, ...] = (
            warning.category,
            warning.place,
            "".join(filter(str.isalpha, warning.message)),
        )
        counts[key] += 1
        first.setdefault(key, warning)
    for key, (category, _, message) in first.items():
        suffix = f" [raised {counts[key]} times]" if counts[key] > 1 else ""
        warnings.warn(message + suffix, category, stacklevel=2)


class FitLog:
    """What went wrong in one model's fits."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.n_fits = 0
        self.n_lacking_class = 0
        self.errors: Counter[str] = Counter()
        self.streak = 0

    def add(self, error: str | None, lacks_class: bool, n_planned: int) -> None:
        self.n_fits += 1
        self.n_lacking_class += lacks_class
        self.streak = self.streak + 1 if error else 0
        if error:
            self.errors[error] += 1
        if self.streak >= _HOPELESS_START or self.errors.total() > MOST_FAILED * n_planned:
            raise ValueError(
                f"Too many fits failed (the limit is {MOST_FAILED:.0%}, or {_HOPELESS_START} in "
                f"a row), with {self.rows.describe_rarest()}. {self._failures()}"
            )

    def _failures(self) -> str:
        error, count = self.errors.most_common(1)[0]
        return f"{self.errors.total()} of {self.n_fits} fits failed, {count} of them with {error}"

    def notes(self) -> list[str]:
        notes = [self._failures().rstrip(".") + "."] if self.errors else []
        if self.n_lacking_class:
            notes.append(
                f"In {self.n_lacking_class} of {self.n_fits} fits a class had no training row "
                f"({self.rows.describe_rarest()}). Those models were still scored on all classes."
            )
        return notes


def check_enough_events(rows: Rows, units: Array | None) -> None:
    """Refuse, before any fit, data whose draws would mostly hold a single class."""
    if rows.classes is None:
        return
    target = rows.target
    if units is not None:
        target = np.unique(units * len(rows.classes) + target) % len(rows.classes)
    if np.count_nonzero(np.bincount(target) >= FEWEST_EVENTS) < 2:
        raise ValueError(
            f"Too little data to refit on draws: {rows.describe_rarest()}. Two classes must each "
            f"occur in at least {FEWEST_EVENTS} independent rows, groups or blocks."
        )


def check_estimates(
    names: Iterable[str], estimates: Iterable[float], bases: Iterable[Basis], rows: Rows
) -> None:
    for name, estimate, basis in zip(names, estimates, bases, strict=True):
        if not np.isfinite(estimate) and not _predicts_almost_none(basis, rows):
            raise ValueError(
                f"{name} is undefined on the scored rows ({rows.describe_rarest()}). "
                "Add rows or choose another metric."
            )


def _predicts_almost_none(basis: Basis, rows: Rows) -> bool:
    """Spot precision of a class that is hardly predicted; its count alone bounds it."""
    return bool(
        np.isfinite(basis.limits.span)
        and basis.rows_counted < FEWEST_EVENTS
        and rows.classes is not None
        and rows.class_counts().min() >= FEWEST_EVENTS
    )


def settle(record: Record, rows: Rows, n_failed: int = 0) -> Record:
    """Refuse evidence that is too thin, and note any draws without a score."""
    evidence, notes = dict(record.evidence), list(record.notes)
    for name, item in record.evidence.items():
        check_estimates([name], [item.estimate], [item.basis], rows)
        n_draws, n_valid = len(item.scores), len(item.valid)
        if _predicts_almost_none(item.basis, rows):
            evidence[name] = replace(item, estimate=float(np.nan_to_num(item.estimate)))
        elif n_valid < max(2, (1 - MOST_UNDEFINED) * n_draws):
            raise ValueError(
                f"Too few valid draws: {name} is defined in {n_valid} of {n_draws}, with "
                f"{rows.describe_rarest()}. Add rows or choose another metric."
            )
        if np.isinf(item.basis.limits.span) and not item.basis.miss and not np.ptp(item.valid):
            notes.append(
                f"{name} is the same in every draw and its range is unknown, so its "
                "interval has no width. That is not certainty."
            )
        if n_undefined := n_draws - n_valid - n_failed:
            cause = rows.describe_rarest()
            if _predicts_almost_none(item.basis, rows):
                cause = "the model hardly ever predicts its class"
            notes.append(
                f"{name} is undefined in {n_undefined} of {n_draws} draws ({cause}); they are NaN."
            )
    return replace(record, evidence=evidence, notes=tuple(notes))


def announce(records: Mapping[str, Record]) -> None:
    warn_once(
        [f"{name}: {note}" if name else note for name in records for note in records[name].notes]
    )


def warn_once(notes: list[str]) -> None:
    """Sum up the trouble of a whole run in one warning."""
    if notes:
        warnings.warn(" ".join(notes), BootstrapWarning, stacklevel=2)
