"""What a function returns, as named numbers: one, or the entries of a vector, Series or dict."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from .._data.columns import is_missing
from .._typing import Array
from .._warnings import capturing

MOST_ENTRIES = 10_000
Path = tuple[Hashable, ...]


class _Position(NamedTuple):
    """A place in a vector. In one of another length, it may stand for something else."""

    number: int
    length: int


class Layout(NamedTuple):
    """Where each number was in the value for all rows."""

    paths: tuple[Path, ...] = ((),)
    shape: tuple[int, ...] | None = None  # of a plain array
    is_dict: bool = False

    @classmethod
    def of(cls, value: Any, what: str) -> "Layout":
        check_count(what, int(np.size(value)) if isinstance(value, np.ndarray) else 0)
        entries = _entries(value)
        check_count(what, len(entries))
        if not entries or any(np.asarray(own).dtype.kind not in "biuf" for own in entries.values()):
            raise ValueError(
                f"{what} must return a number, or a vector, Series or dict of numbers; "
                f"got {value!r}."
            )
        lengths = {tuple(map(_length, path)) for path in entries}
        is_plain = len(lengths) == 1 and 0 not in next(iter(lengths))
        shape = lengths.pop() if is_plain else None
        return cls(tuple(entries), shape, isinstance(value, Mapping))

    @property
    def has_entries(self) -> bool:
        return self.paths != ((),)

    def names(self, name: Hashable, bare_keys: bool = True) -> tuple[Hashable, ...]:
        """Give ``name[key]`` for each entry, but a dict's own keys as they are."""
        prefix = () if self.is_dict and bare_keys else (name,)
        paths = [prefix + _plain(path) for path in self.paths]
        return tuple(entry_name(first, tuple(rest)) if rest else first for first, *rest in paths)

    def read(self, value: Any) -> Array:
        """Give the same entries of another value, with NaN for those that it lacks."""
        is_array = isinstance(value, np.ndarray | np.generic | float | int)
        if is_array and getattr(value, "shape", ()) == self.shape:
            return np.array(value, dtype=float).ravel()
        entries = _entries(value)
        # pandas numbers the labels 0, 1, ... as it does rows, so either may stand for the other.
        loose = {(_plain(p), _plain(p) == p): own for p, own in entries.items()}
        found = (entries.get(p, loose.get((_plain(p), _plain(p) != p), np.nan)) for p in self.paths)
        return np.fromiter(found, dtype=float)


def _length(key: Hashable) -> int:
    return key.length if type(key) is _Position else 0


def _plain(path: Path) -> Path:
    return tuple(key.number if type(key) is _Position else key for key in path)


def entry_name(name: Hashable, key: Hashable) -> str:
    def text(key: Hashable) -> str:
        return ", ".join(map(text, key)) if isinstance(key, tuple) else str(key)

    return f"{name}[{text(key)}]"


def check_count(what: str, n_entries: int) -> None:
    if n_entries > MOST_ENTRIES:
        raise ValueError(
            f"{what} gives {n_entries:,} numbers, and the limit is {MOST_ENTRIES:,}. Have it "
            "return only those that need an interval."
        )


def check_not_per_row(what: str, layout: Layout, n_rows: int, on: Callable[[Array], Any]) -> None:
    """``on`` gives the function's value for some of the rows."""
    n_without_one = n_entries = len(layout.paths)
    if n_rows in (n_entries, *map(_length, layout.paths[-1])):
        with capturing(), suppress(Exception):
            n_without_one = len(_entries(on(np.arange(1, n_rows))))
    if n_without_one < n_entries:
        raise ValueError(
            f"{what} must return a number, or entries that mean the same in every draw, but it "
            "gives one for each row. Average them."
        )


def _is_nan(value: Any) -> bool:
    return value is not None and is_missing(value)


def _entries(value: Any) -> dict[Path, Any]:
    if (items := _items(value)) is None:
        return {(): np.nan if _is_nan(value) else value}
    return {
        ("nan" if _is_nan(key) else key, *path): np.nan if own is None else own
        for key, item in items
        for path, own in _entries(item).items()
    }


def _items(value: Any) -> Iterable[tuple[Hashable, Any]] | None:
    if isinstance(value, Mapping):
        return value.items()
    if hasattr(value, "_asdict"):  # a named tuple, such as SciPy's results
        return value._asdict().items()
    if hasattr(value, "iloc"):
        if not all(axis.is_unique for axis in value.axes):
            raise ValueError("A Series or frame of scores needs a name of its own for each entry.")
        rows = value.tolist() if value.ndim == 1 else [row for _, row in value.iterrows()]
        is_numbered = getattr(value.index, "start", None) == 0 and value.index.step == 1
        return _items(rows) if is_numbered else zip(value.index, rows, strict=True)
    if hasattr(value, "columns"):
        if len(value) != 1:
            raise ValueError(
                "The rows of a frame without an index may come in another order in each draw. "
                "Return a dict, or a frame of one row."
            )
        return ((name, value[name][0]) for name in value.columns)
    if not isinstance(value, list | tuple):
        if not np.ndim(value):
            return None
        value = np.asarray(value)
    return ((_Position(i, len(value)), own) for i, own in enumerate(value) if own is not None)
