"""Recognise splits that only look forward, and the order in time that they follow."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from .._data.rows import Rows
from .._data.time_order import PERIODS, check_in_order, is_in_order
from .._typing import Array
from .given_splits import TrainTest

_MOST_ON_CUT_DATES = 0.1


def in_time_order(splits: Sequence[TrainTest], rows: Rows) -> Rows | None:
    """Give the rows with their periods as groups, if every split trains before it scores.

    Rows that are themselves in time order need no periods. Other splits give None.
    """
    for periods in _possible_periods(splits, rows):
        if _look_forward(splits, np.arange(len(rows)) if periods is None else periods):
            return replace(rows, groups=periods, group_name=PERIODS)
    if len(splits) > 1 and (_look_forward(splits, np.arange(len(rows))) or _are_one_way(splits)):
        check_in_order(rows.dates if rows.groups is None else None)
        raise ValueError(
            "cv is a backtest, but it follows neither the order of the rows nor that of the "
            "groups. Sort the rows by time, or pass each row's period as groups."
        )
    return None


def notes_on_cut_dates(splits: Sequence[TrainTest], rows: Rows) -> tuple[str, ...]:
    if (dates := rows.dates) is None:
        return ()
    shared = np.hstack([np.isin(dates[test], dates[train]) for train, test in splits])
    if shared.mean() <= _MOST_ON_CUT_DATES:
        return ()
    return (
        f"{shared.mean():.0%} of the forecasts come from a model that saw other rows of the same "
        "date. If it could not have, split between the dates.",
    )


def _possible_periods(splits: Sequence[TrainTest], rows: Rows) -> Iterator[Array | None]:
    if rows.groups is None:
        yield None if is_in_order(rows.dates) else rows.dates
        return
    yield rows.groups
    # Other groups, such as patients, go in the order that they arrived, unless that is backwards.
    if rows.group_name != PERIODS and not _look_forward(splits, -rows.groups):
        first = np.full(rows.groups.max() + 1, len(rows))
        np.minimum.at(
            first, rows.groups, np.arange(len(rows)) if rows.dates is None else rows.dates
        )
        yield first[rows.groups]


def _look_forward(splits: Sequence[TrainTest], times: Array) -> bool:
    return all(times[train].max() < times[test].min() for train, test in splits)


def _are_one_way(splits: Sequence[TrainTest]) -> bool:
    """Say whether one split's scored rows train another, but never the other way round too."""
    (first_train, first_test), is_linked = splits[0], False
    for train, test in splits[1:]:
        ahead, back = np.isin(first_test, train), np.isin(test, first_train)
        if ahead.any() and back.any():
            return False
        is_linked |= bool(ahead.all() or back.all())
    return is_linked
