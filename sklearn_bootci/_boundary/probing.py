"""Learn what a scorer without a kernel needs, by calling it once."""

import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ..exceptions import BootstrapWarning
from .metrics import Metric, ScorerMetric
from .responses import METHODS, Scored, StandIn, respond


def try_out(metrics: list[Metric], scored: Scored) -> list[Metric]:
    """Call each kernel-less scorer once, to raise its errors early and learn its needs."""
    tried = [_try_out(m, scored) if isinstance(m, ScorerMetric) else m for m in metrics]
    names = [name for metric in tried for name in metric.names]
    if len(set(names)) < len(names):
        raise ValueError(f"scoring gives the same name to two metrics: {names}.")
    return tried


def _try_out(metric: ScorerMetric, scored: Scored) -> Metric:
    rows, model = scored.rows, scored.model
    try:
        if not metric.needs_model:
            return _with_invariance(metric, scored)
        value = metric.call(model, rows.X, scored)
    except TypeError as error:
        if "sample_weight" not in metric.routes or "sample_weight" not in str(error):
            raise
        warnings.warn(
            f"The scorer {metric.names[0]} takes no sample_weight, so its scores are unweighted.",
            BootstrapWarning,
            stacklevel=2,
        )
        routes = {param: key for param, key in metric.routes.items() if param != "sample_weight"}
        return _try_out(replace(metric, routes=routes), scored)
    if isinstance(value, Mapping):
        metric = replace(metric, names=tuple(value), returns_dict=True)
    elif np.ndim(value) or not np.issubdtype(np.asarray(value).dtype, np.number):
        raise ValueError(f"The scorer {metric.names[0]} must return a number; got {value!r}.")
    return _without_model(metric, scored, value) or metric


def _without_model(metric: ScorerMetric, scored: Scored, value: Any) -> Metric | None:
    """Free a callable from the model if it only predicts on the rows it is given.

    Its folds can then be pooled, and its predictions shared with other metrics.
    """
    responses = {}
    with warnings.catch_warnings(action="ignore"):
        for method in METHODS:
            with suppress(Exception):
                responses.update(respond(scored.model, scored.rows, [(method,)]))
        stand_in = StandIn(scored.rows, responses)
        with suppress(Exception):
            same = metric.call(stand_in, stand_in.X, scored) == value
            if same and stand_in.asked and stand_in.asked <= set(METHODS):
                wants = tuple((method,) for method in sorted(stand_in.asked))
                freed = replace(metric, wants=wants, needs_model=False)
                return _with_invariance(freed, scored._replace(responses=responses))
    return None


def _with_invariance(metric: ScorerMetric, scored: Scored) -> Metric:
    scores, margins = metric.score(scored), scored.responses.get("decision_function")
    if margins is None:
        return metric
    # Moving every margin past 0 shows up a scorer that applies a threshold.
    moved = scored.responses | {"decision_function": 2 * (margins - margins.min() + 1)}
    with warnings.catch_warnings(action="ignore"):
        unmoved = scores == metric.score(scored._replace(responses=moved))
    return replace(metric, ranks=("decision_function",)) if unmoved else metric
