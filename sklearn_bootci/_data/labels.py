"""Class labels, which become codes, and must be spelt alike wherever they occur."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from .._typing import Array
from .columns import distinct

# A label is common from this many rows, and this share of them.
_COMMON = 5, 0.02


def is_continuous(values: Array) -> bool:
    return values.dtype.kind == "f" and bool((values != np.rint(values)).any())


def is_text(labels: Array) -> bool:
    return isinstance(labels[0], str | bytes)


def encode(y: Array, classes: Array | None) -> Array:
    """Give labels as positions in ``classes``, or without classes, values as floats."""
    if classes is not None:
        return classes.searchsorted(y).astype(np.int8 if len(classes) < 128 else np.int32)
    return y.astype(float)


def encode_any(labels: Array, classes: Array) -> Array:
    """Give labels as positions in ``classes``, and any others as the numbers after those."""
    levels, codes = np.unique(labels, return_inverse=True)
    code_of = {label: code for code, label in enumerate(classes.tolist())}
    return np.array([code_of.setdefault(own, len(code_of)) for own in levels.tolist()])[codes]


def read_classes(columns: Mapping[str, Array], check_spelling: bool, remedy: str = "") -> Array:
    """Give the sorted labels of several columns that should share them.

    With a ``remedy`` for a false alarm, the first column's own spellings are checked too.
    """
    for name in (name for name, values in columns.items() if is_continuous(values)):
        raise ValueError(f"Unknown label type: {name} is continuous, but class labels are needed.")
    labels = {name: distinct(name, values) for name, values in columns.items()}
    first, *others = columns
    for name in others:
        ours, theirs = set(labels[name].tolist()), set(labels[first].tolist())
        differ = is_text(labels[name]) != is_text(labels[first])
        if check_spelling and not differ:
            differ = _alike(ours - theirs, theirs) or bool(remedy and _alike(theirs - ours, ours))
            differ |= bool(ours - theirs) and _renamed(columns[name], columns[first])
        if differ:
            raise ValueError(
                f"{name} holds labels such as {sorted(ours - theirs or ours)[:3]}, but {first} "
                f"holds {sorted(theirs - ours or theirs)[:3]}. Write them the same way.{remedy}"
            )
    return np.unique(np.concatenate(list(labels.values())))


def _alike(a: set[Any], b: set[Any]) -> bool:
    return bool(a and set(map(_plain, a)) & set(map(_plain, b)))


def _renamed(a: Array, b: Array) -> bool:
    """Say whether a label has appeared while another has gone, as when 0 is written as -1."""
    in_a, in_b = Counter(a.tolist()), Counter(b.tolist())
    if not in_a.keys() & in_b or len(in_a) == len(in_b) == 2:
        return {*in_a, *in_b} != {0, 1}

    def has_common_label(own: Counter[Any], other: Counter[Any]) -> bool:
        most = max((count for label, count in own.items() if label not in other), default=0)
        return most >= max(_COMMON[0], _COMMON[1] * own.total())

    return has_common_label(in_a, in_b) and has_common_label(in_b, in_a)


def _plain(label: Any) -> Any:
    """Drop case, accents, spacing and final punctuation, and read "1.0" as 1."""
    text = unicodedata.normalize("NFKD", str(label)).casefold()
    with suppress(ValueError):
        return float(text)
    return re.sub(r"[\s_'\"\u0300-\u036f\u200b\ufeff]|-(?=\w)|[.,;:!]+\s*$", "", text)
