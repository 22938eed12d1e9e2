"""Where two models' predictions are the same, without comparing them row by row."""

from collections.abc import Hashable

import numpy as np

from .._data.row_keys import row_keys
from .._typing import Array
from .store import Predictions

_N_BUCKETS = 256


def checksums(store: Predictions) -> dict[Hashable, Array]:
    """Sum up what each metric reads, in buckets of whole units.

    Two models differ in as many buckets as units, while those are few.
    """
    predicted, found = store.centre(), dict[Hashable, Array]()
    rows, rng = predicted.rows, np.random.default_rng(0)
    units = store.rows.units
    buckets, salt = (own[rows.positions] for own in (units % _N_BUCKETS, rng.random(len(units))))
    for metric in store.metrics:
        if not (metric.reads and metric.can_read(predicted.responses)):
            continue
        y, response = metric.kernel_inputs(predicted)
        has_cells = response.dtype.kind == "f" and y.ndim == 1 and not metric.ranks
        cells = metric.kernel.cells(y, response) if metric.kernel and has_cells else None
        # A cell is what the metric makes of a score, such as a decision to treat.
        values = response if cells is None else cells
        values = values if values.dtype.kind in "biuf" and values.ndim <= 2 else row_keys(values)
        values = (
            values @ np.sqrt(np.arange(values.shape[1]) + np.pi) if values.ndim == 2 else values
        )
        found |= dict.fromkeys(metric.names, np.bincount(buckets, salt * values, _N_BUCKETS))
    return found
