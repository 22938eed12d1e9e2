"""Put a store's scores together with what they rest on, as one distribution per metric."""

from typing import Any

from .._data.responses import PredictedRows
from .._inference.bias import for_all_rows
from .._inference.distribution import Distributions, ScoreDistribution
from .._metrics.info import describe
from .._typing import Array
from .store import Predictions


def gather(
    store: Predictions, centre: PredictedRows, estimates: Array, draws: Array, **arrays: Any
) -> Distributions:
    """``draws`` has the shape (draws, names), and each of ``arrays`` one entry per name."""
    n_fits, n_failed = len(store.folds + store.draws), sum(bool(f.error) for f in store.draws)
    design = store.design._replace(n_fits=store.design.n_fits + n_fits, n_failed_draws=n_failed)
    centre = centre.distinct()  # a row that several splits score is still one observation
    found: dict[Any, ScoreDistribution] = {}
    for metric in store.metrics:
        own = slice(len(found), len(found) + len(metric.names))
        predicted = store.final if metric.needs_model else centre
        infos = describe(metric, predicted, estimates[own], draws[:, own], store.sampler.stratified)
        for i, (name, info) in enumerate(zip(metric.names, infos, strict=True), own.start):
            fields = {key: by_name[i] for key, by_name in arrays.items()}
            found[name] = ScoreDistribution(
                float(estimates[i]), draws[:, i].copy(), info, design, **fields
            ).checked_for_bound()
    if design.mode == "out_of_bag" or design.out_of_fold:
        return {name: for_all_rows(distribution) for name, distribution in found.items()}
    return found
