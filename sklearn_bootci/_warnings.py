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
from functools import partial
from threading import Lock, get_ident
from types import SimpleNamespace
from typing import Any, NamedTuple

from .exceptions import BootstrapWarning


class Raised(NamedTuple):
    """A warning or an error. ``source`` is a line of code, a metric's name or a traceback."""

    category: type[Exception]
    message: str
    source: Hashable
    original: Exception | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Raised, self[:3]  # an instance with arguments of its own may not unpickle

    def rebuilt(self, suffix: str = "", note: str = "") -> Any:
        text, instance = self.message + suffix, None if suffix else self.original
        with suppress(Exception):
            instance = instance or self.category(text)
        if instance is None or str(instance) != text:
            plain = {"__init__": Exception.__init__, "__str__": Exception.__str__}
            instance = type(self.category.__name__, (self.category,), plain)(text)
        if note:
            instance.add_note(note)
        return instance


_LOG: ContextVar[list[Raised] | None] = ContextVar("log", default=None)
_SAID: ContextVar[set[str] | None] = ContextVar("said", default=None)  # by us, in the user's call
_LOCK = Lock()
# How many captures are open, the threads that opened any, and the settings from before the first.
_HOOK = SimpleNamespace(n_open=0, threads=set(), filters=None, show=None)


def _file_or_show(show: Any, message: Any, category: Any, *place: Any) -> None:
    log, said = _LOG.get(), _SAID.get()
    if log is not None and category is not BootstrapWarning:
        log.append(Raised(category, str(message), place[:2], message))
    elif said is None or str(message) not in said:
        show(message, category, *place)  # at once, since some of ours come before the long loop
        if said is not None:
            said.add(str(message))


@contextmanager
def capturing() -> Iterator[list[Raised]]:
    """Hold back this thread's warnings; those raised in a worker would never reach the user."""
    with _LOCK:
        if not _HOOK.n_open:
            _HOOK.threads, _HOOK.filters, _HOOK.show = set(), warnings.filters, warnings.showwarning
            warnings.showwarning = partial(_file_or_show, _HOOK.show)
        _HOOK.n_open += 1
        _HOOK.threads.add(get_ident())
        with warnings.catch_warnings():
            pass  # forgets which warnings were shown already, so that all are counted
    log: list[Raised] = []
    token = _LOG.set(log)
    try:
        yield log
    finally:
        _LOG.reset(token)
        with _LOCK:
            _HOOK.n_open -= 1
            if not _HOOK.n_open and getattr(warnings.showwarning, "func", None) is _file_or_show:
                warnings.showwarning = _HOOK.show
            # scikit-learn's own catch_warnings, run by several threads, leaves filters behind.
            if not _HOOK.n_open and len(_HOOK.threads) > 1:
                warnings.filters = _HOOK.filters


def record(raised: Iterable[Raised]) -> None:
    if (log := _LOG.get()) is not None:
        log += raised


def error_of(metric: Hashable) -> Raised | None:
    """Find the first error that a metric has raised during this capture."""
    return next((raised for raised in _LOG.get() or () if raised.source == metric), None)


@contextmanager
def relaying() -> Iterator[None]:
    """Capture warnings, then repeat each once, with a count. When nested, the outermost does."""
    said = _SAID.get()
    token = _SAID.set(set() if said is None else said)
    try:
        with capturing() as log:
            yield
    finally:
        _SAID.reset(token)
    log = [raised for raised in log if issubclass(raised.category, Warning)]
    if said is not None:
        return record(log)
    alike = defaultdict(list)
    for raised in log:
        # Messages that differ only in their numbers are one warning.
        words = "".join(filter(str.isalpha, raised.message))
        alike[raised.category, raised.source, words].append(raised)
    for first, *others in alike.values():
        suffix = f" [raised {1 + len(others)} times]" if others else ""
        warnings.warn(first.rebuilt(suffix), stacklevel=2)
