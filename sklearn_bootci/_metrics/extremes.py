"""How far one more extreme row, as yet unseen, would move a score that has no bound."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from .._data.responses import PredictedRows
from .._inference.intervals import UNSEEN_WEIGHT
from .._typing import Array
from .._warnings import capturing
from .declaration import MetricSpec
from .kernels.base import WeightedScore, ratio
from .kernels.means import MeanKernel
from .kernels.probability import LogLoss

_MOST_EXTREMES = 30
_HEAVIEST_TAIL = 2.0  # Hill's index, which a handful of values can put anywhere


def surprises(metric: MetricSpec, predicted: PredictedRows) -> list[Array]:
    """Give a few losses by row, among whose largest are the rows that cost the metric most."""
    if not (metric.reads and metric.can_read(predicted.responses)):
        return []
    rows, (y, response) = predicted.rows, metric.kernel_inputs(predicted)
    is_values = rows.classes is None or (metric.kernel and metric.kernel.reads_values)
    is_alike = rows.outputs.kind != "opaque" and response.dtype.kind in "biuf"
    if isinstance(metric.kernel, MeanKernel):
        found = [metric.kernel.losses(y, response)]
    elif is_values and is_alike and y.shape == response.shape:
        squares = (y - response).reshape(len(y), -1) ** 2.0
        relative = [] if metric.kernel else [ratio(squares, y.reshape(len(y), -1) ** 2.0, 0.0)]
        # A metric may weigh outputs as they come, or each on its own scale.
        scaled = [ratio(squares, squares.mean(axis=0), 0.0)] * (y.ndim == 2)
        found = [own.sum(axis=1) for own in (squares, *relative, *scaled)]
    elif not rows.predicts_classes:
        return []
    elif metric.response(predicted)[0] == "predict_proba" and not metric.ranks:
        found = [LogLoss().losses(y, response)]
    elif response.ndim == 2:  # how far the true class is behind the first
        found = [response.max(axis=1) - response[np.arange(len(y)), y]]
    else:
        found = [np.where(y == 1, -response, response)]
    weights = metric.weights(rows)
    return found if weights is None else [weights * own for own in found]


def outlyingness(parts: Sequence[Any]) -> list[Array]:
    """Give each row's greatest squared z-score in any numeric column, above and then below."""
    scores: list[Any] = []
    for column in (column for part in parts for column in _columns(part)):
        with suppress(TypeError, ValueError, OverflowError), capturing():
            values = np.asarray(column).astype(float)
            z = np.nan_to_num((values - np.nanmedian(values)) / (np.nanstd(values) or 1))
            scores = [np.maximum.reduce([[z, -z], *scores])] if z.ndim == 1 else scores
    return [np.maximum(own, 0) ** 2 for own in scores[0]] if scores else []


def _columns(part: Any) -> Iterable[Any]:
    if hasattr(part, "columns"):  # a frame's columns may have no type in common
        return (part[name] for name in part.columns)
    return np.reshape(part, (len(part), -1)).T if isinstance(part, np.ndarray) else [part]


def unseen_moves(score: WeightedScore, losses: Sequence[Array], units: Array | None) -> Array:
    """Give each score's signed move per unit weight of a row (or group) beyond the most extreme.

    A unit's influence u is the move when it counts twice. The unseen one has max(u) * exp(h),
    where h is Hill's index of the √n largest, less whatever the other tail would offset.
    """
    units = np.arange(len(losses[0])) if units is None else np.unique(units, return_inverse=True)[1]
    n_units = int(units.max()) + 1
    n_top = min(int(n_units**0.5), _MOST_EXTREMES, n_units - 1) + 1
    by_unit = [np.bincount(units, own - own.mean()) for own in losses]
    tops = [np.argpartition(own, -n_top)[-n_top:] for own in by_unit]
    suspects = np.unique([*np.ravel(tops), np.sum(by_unit, axis=0).argmin()])
    # No score's tail is taken to be heavier than that of the losses.
    heaviest = min(max(_hill(own, n_top) for own in by_unit), _HEAVIEST_TAIL)

    with capturing():
        base = score(np.ones((1, len(units)), dtype=np.int32))[0]

    @cache
    def with_copies(unit: int, n_copies: int) -> Array:
        # A function need not accept more rows than it was given.
        with capturing(), np.errstate(all="ignore"), suppress(Exception):
            return score(1 + np.int32(n_copies) * (units == unit)[None])[0]
        return np.full(len(base), np.nan)

    influences = np.array([with_copies(unit, 1) for unit in suspects]) - base
    moves = np.zeros(len(base))
    for i, own in enumerate(influences.T):
        largest = int(np.abs(own).argmax())
        if not abs(own[largest]) > 1e-12 * abs(base[i]):
            continue
        relative = own / own[largest]
        growth, offset = np.exp(min(_hill(relative, n_top), heaviest)), max(-relative.min(), 0)
        # Copies, unlike a multiple of u, follow a score that is not a mean, such as a root.
        n_copies = round(UNSEEN_WEIGHT * growth)
        move = (with_copies(suspects[largest], n_copies)[i] - base[i]) * (1 + n_copies / n_units)
        moves[i] = (1 - offset**2) * growth * move / n_copies
    return np.nan_to_num(moves, posinf=0, neginf=0)


def _hill(values: Array, n_top: int) -> float:
    """Hill (1975): mean log(x / x_k) over the k - 1 largest, measured from the least value."""
    top = np.partition(values, -n_top)[-n_top:] - values.min()
    logs = np.log(np.sort(top[top > 1e-9 * top.max()]))
    return float(logs[1:].mean() - logs[0]) if len(logs) > 1 else 0.0
