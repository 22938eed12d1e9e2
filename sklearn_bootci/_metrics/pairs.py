"""Call a function of labels on the distinct pairs of them alone, with counts as weights."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from .._data.responses import PredictedRows
from .._data.rows import Rows
from .._resampling.samplers import Sampler
from .._typing import Array
from .._warnings import capturing
from .called import call_on_each
from .declaration import MetricSpec, takes
from .kernels.base import WeightedScore, examples_of, renumber, totals
from .kernels.confusion import PairKernel, pair_codes
from .weighted import weighted_score

_N_TRIALS = 3
# With fewer rows than this, or fewer than this many to a pair, a call costs much the same.
_FEWEST_ROWS, _FEWEST_PER_PAIR = 200, 2


@dataclass(frozen=True, eq=False)
class OnPairs(PairKernel):
    metric: MetricSpec
    rows: Rows

    def bind(self, y: Array, response: Array) -> WeightedScore:
        codes = renumber(pair_codes(y, response))
        examples = examples_of(codes)

        def with_weights(weights: Array) -> PredictedRows:
            present, metadata = examples[weights > 0], {"sample_weight": weights[weights > 0]}
            rows = Rows(None, None, y[present], self.rows.classes, None, metadata)
            return PredictedRows(rows, {"predict": response[present]})

        return lambda weights: call_on_each(
            self.metric, map(with_weights, totals(weights, codes, len(examples)))
        )


def on_pairs(metric: MetricSpec, predicted: PredictedRows) -> MetricSpec:
    """Give the metric that kernel, if draws of these very predictions score the same with it."""
    rows, options = predicted.rows, {**metric.options, "sample_weight": None}
    is_of_labels = rows.predicts_classes and metric.reads == (("predict",),) and not metric.needs_X
    is_of_labels &= metric.can_read(predicted.responses)
    if metric.kernel or not is_of_labels or len(rows) < _FEWEST_ROWS:
        return metric
    if set(metric.routes) - {"sample_weight"} or not takes(metric.function, "y", "y", **options):
        return metric
    weighted = replace(metric, routes={"sample_weight": "sample_weight"}, sign=1)
    kernel, labels = OnPairs(weighted, rows), predicted.responses["predict"]
    if _FEWEST_PER_PAIR * len(np.unique(pair_codes(rows.target, labels))) > len(rows):
        return metric
    rng, quick = np.random.default_rng(0), replace(metric, kernel=kernel)
    counts = np.array([Sampler(len(rows)).counts(rng) for _ in range(_N_TRIALS)])
    with capturing(), suppress(Exception):
        plain, paired = (weighted_score([own], predicted)(counts) for own in (metric, quick))
        if np.isfinite(plain).any() and np.allclose(plain, paired, 1e-9, 0, equal_nan=True):
            return quick
    return metric
