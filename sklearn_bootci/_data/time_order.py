"""When each row happened: from periods given as groups, or from a pandas index of dates."""

from datetime import date
from typing import Any

import numpy as np

from .._typing import Array
from .columns import codes_of, declared_order

PERIODS = "periods"
_DATES = "datetime64", "datetime", "date", "period", "timedelta64", "timedelta"


def read_groups(
    name: str, groups: Any, n_rows: int, are_periods: bool
) -> tuple[Array, Array] | tuple[None, None]:
    """Give the distinct groups and each row's place among them, which for periods is in time."""
    if groups is None:
        return None, None
    levels, codes = codes_of(name, groups, n_rows)
    if not are_periods:
        return levels, codes
    if (order := declared_order(groups)) is not None:
        times = np.array([order[level] for level in levels.tolist()])
    elif isinstance(levels[0], str | bytes):
        times = _as_dates(name, levels)
    else:
        return levels, codes
    ranks = np.argsort(np.argsort(times))
    return levels[np.argsort(times)], ranks[codes]


def _as_dates(name: str, texts: Array) -> Array:
    try:
        return texts.astype(str).astype("datetime64")
    except ValueError:
        raise ValueError(
            f"BlockBootstrap takes {name} as periods, but the order in time of "
            f"{texts[:3].tolist()} is unknown. Pass dates, numbers or an ordered categorical. "
            "For groups that are independent of each other, leave BlockBootstrap out."
        ) from None


def date_index(*containers: Any) -> Any:
    """Find a pandas index of dates, or a level of one. Of several, one in order comes first."""
    indexes = [data.index for data in containers if hasattr(data, "iloc")]
    levels = [index.get_level_values(i) for index in indexes for i in range(index.nlevels)]
    dated = [level for level in levels if level.inferred_type in _DATES]
    return max(dated, key=lambda level: level.is_monotonic_increasing, default=None)


def index_dates(*containers: Any) -> Array | None:
    """Rank the rows by their index of dates."""
    index = date_index(*containers)
    return None if index is None else index.factorize(sort=True)[0]


def are_dates(levels: Array | None) -> bool:
    return levels is not None and isinstance(levels[0], date | np.datetime64)


def is_in_order(dates: Array | None) -> bool:
    return dates is None or bool((dates[1:] >= dates[:-1]).all())


def check_in_order(dates: Array | None) -> None:
    if not is_in_order(dates):
        raise ValueError(
            "The dates in the index are out of order, so consecutive rows are not consecutive in "
            "time. Sort the rows by date, or pass the dates as groups, which BlockBootstrap takes "
            "as periods."
        )
