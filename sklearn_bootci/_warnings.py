"""Collect warnings and scorers' errors as data, by thread, and repeat each warning once.

``catch_warnings(record=True)`` is process-wide, so threads would take each other's warnings
and could leave them switched off. Here the user's filters stay in force, and one hook files
what passes them under the thread that raised it.
"""

import warnings
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, NamedTuple

from ._threads import shared
from .exceptions import BootstrapWarning


class Raised(NamedTuple):
    """A warning or an error. ``source`` is the warning's line of code, or the metric's name."""

    category: type[Exception]
    message: str
    source: Hashable
    original: Exception | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Raised, self[:3]  # an instance with arguments of its own may not unpickle

    def rebuilt(self, suffix: str = "") -> Any:
        if self.original is not None and not suffix:
            return self.original
        with suppress(Exception):
            if str(instance := self.category(self.message + suffix)) == self.message + suffix:
                return instance
        plain = {"__init__": Exception.__init__, "__str__": Exception.__str__}
        return type(self.category.__name__, (self.category,), plain)(self.message + suffix)


_LOG: ContextVar[list[Raised] | None] = ContextVar("log", default=None)


@shared
@contextmanager
def _hooked() -> Iterator[None]:
    filters, show = warnings.filters, warnings.showwarning

    def file_or_show(message: Any, category: Any, *place: Any) -> None:
        # Our own come once anyway, and should come before the long loop.
        if (log := _LOG.get()) is None or category is BootstrapWarning:
            return show(message, category, *place)
        log.append(Raised(category, str(message), place[:2], message))

    warnings.showwarning = file_or_show  # type: ignore[assignment]
    try:
        yield
    finally:
        # scikit-learn's own catch_warnings, in several threads, can leave other filters behind.
        warnings.filters, warnings.showwarning = filters, show


@contextmanager
def capturing() -> Iterator[list[Raised]]:
    """Hold back this thread's warnings; those raised in a worker would never reach the user."""
    log: list[Raised] = []
    token = _LOG.set(log)
    try:
        with _hooked():
            with warnings.catch_warnings():
                pass  # forgets which warnings were shown already, so that all are counted
            yield log
    finally:
        _LOG.reset(token)


def record(raised: Iterable[Raised]) -> None:
    if (log := _LOG.get()) is not None:
        log += raised


def error_of(metric: Hashable) -> Raised | None:
    """Find the first error that a metric has raised during this capture."""
    return next((raised for raised in _LOG.get() or () if raised.source == metric), None)


@contextmanager
def relaying() -> Iterator[None]:
    """Capture warnings, then repeat each once, with a count."""
    with capturing() as log:
        yield
    alike = defaultdict(list)
    for raised in log:
        if issubclass(raised.category, Warning):
            # Messages that differ only in their numbers are one warning.
            words = "".join(filter(str.isalpha, raised.message))
            alike[raised.category, raised.source, words].append(raised)
    for first, *others in alike.values():
        suffix = f" [raised {1 + len(others)} times]" if others else ""
        warnings.warn(first.rebuilt(suffix), stacklevel=2)
