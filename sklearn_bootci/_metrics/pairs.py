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
from .known import PREDICT
from .weighted import in_subgroup, weighted_score

_N_REAL, _N_LOPSIDED = 3, 12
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
    if metric.kernel or not _takes_weighted_labels(metric, predicted):
        return metric
    predicted = in_subgroup(metric, predicted)[0]
    if len(rows := predicted.rows) < _FEWEST_ROWS:
        return metric
    examples = examples_of(renumber(pair_codes(rows.target, predicted.responses["predict"])))
    if _FEWEST_PER_PAIR * len(examples) > len(rows):
        return metric
    kernel = OnPairs(replace(metric, routes={"sample_weight": "sample_weight"}, sign=1), rows)
    both = [replace(metric, subgroup=None, kernel=own) for own in (None, kernel)]
    with capturing(), suppress(Exception):
        scores = weighted_score(both, predicted)(_trials(len(rows), examples))
        plain, paired = np.split(scores, 2, axis=1)
        if np.isfinite(plain).any() and np.allclose(plain, paired, 1e-9, 0, equal_nan=True):
            return replace(metric, kernel=kernel)
    return metric


def _takes_weighted_labels(metric: MetricSpec, predicted: PredictedRows) -> bool:
    is_of_labels = predicted.rows.predicts_classes and metric.reads == (PREDICT,)
    needs_more = metric.needs_X or set(metric.routes) - {"sample_weight"}
    if needs_more or not (is_of_labels and metric.can_read(predicted.responses)):
        return False
    return takes(metric.function, "y", "y", **{**metric.options, "sample_weight": None})


def _trials(n_rows: int, examples: Array) -> Array:
    """Give the counts of all rows, of real draws, and of lopsided ones.

    Those show up a function that also counts its rows, as it might to find the commonest class.
    """
    rng = np.random.default_rng(0)
    real = [Sampler(n_rows).counts(rng) for _ in range(_N_REAL)]
    lopsided = np.zeros((_N_LOPSIDED, n_rows), dtype=np.int32)
    shares = rng.dirichlet(np.full(len(examples), 0.5), _N_LOPSIDED)
    lopsided[:, examples] = rng.multinomial(_FEWEST_ROWS, shares)
    return np.vstack([np.ones(n_rows, dtype=int), *real, lopsided], dtype=np.int32)
