"""Read the data of a statistic."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import indexable

from .._arrays.checks import codes_of, n_rows_of
from .._arrays.schemes import Bootstrap, StratifiedBootstrap
from .rows import Rows


def read_samples(data: Any, groups: Any, scheme: Bootstrap) -> tuple[tuple[Any, ...], Rows]:
    """Give the statistic's arguments, and rows that carry their groups and strata."""
    is_paired = isinstance(data, tuple) and all(np.ndim(part) for part in data)
    parts = [p if hasattr(p, "shape") else np.asarray(p) for p in (data if is_paired else [data])]
    if not parts or not all(part.shape for part in parts):
        raise ValueError(f"data must be an array, a frame or a tuple of them; got {data!r}.")
    n_rows = n_rows_of(parts[0])
    rows = Rows(None, None, np.zeros(n_rows, dtype=np.int8), None)
    if groups is not None:
        rows = replace(rows, groups=codes_of("groups", groups, n_rows)[1])
    if isinstance(scheme, StratifiedBootstrap):
        classes, target = codes_of("The strata (the last array in data)", parts[-1], n_rows)
        rows = replace(rows, classes=classes, target=target)
    return tuple(indexable(*parts)), rows
