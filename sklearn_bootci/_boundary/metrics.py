"""One face on kernels and scorers: counts of rows in, scores out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from joblib import wrap_non_picklable_objects

from .._arrays.kernels.base import Array, Bound, Kernel, Range
from .._arrays.kernels.curves import counted_at_each_point
from .._arrays.kernels.means import RegressionError, VarianceExplained
from .._arrays.record import Basis
from .._arrays.samplers import effective_size, repeated
from .margins import margin_key
from .responses import Responses, Scored, StandIn, Want


@dataclass(frozen=True, kw_only=True)
class Metric:
    """Gives one score per name. ``routes`` maps its parameters to the rows' metadata."""

    names: tuple[str, ...]
    wants: tuple[Want, ...]
    routes: Mapping[str, str]
    needs_X: bool = False
    needs_model: bool = False
    positive: int | None = None
    ranks: Want = ()  # the responses of which only the order matters
    sign: int = 0  # 1 or -1 as in make_scorer; 0 for a plain callable
    is_loss: bool = False  # whether lower is better

    def bind(self, scored: Scored) -> Bound:
        raise NotImplementedError

    def bases(self, scored: Scored, units: Array | None) -> list[Basis]:
        """Describe, for each name, what the rows can and cannot show."""
        raise NotImplementedError

    def cells(self, scored: Scored) -> Array | None:
        return None

    @property
    def has_kernel(self) -> bool:
        return False

    def storable(self) -> "Metric":
        return self

    def can_read(self, responses: Responses) -> bool:
        found = all(any(method in responses for method in want) for want in self.wants)
        return found and not self.needs_model

    def weights(self, scored: Scored) -> Array | None:
        key = self.routes.get("sample_weight")
        return None if key is None else np.asarray(scored.rows.metadata[key], dtype=float)

    def _comparable(self, scored: Scored) -> Scored:
        responses = scored.responses
        margins = {m: responses[margin_key(m)] for m in self.ranks if margin_key(m) in responses}
        return scored._replace(responses=responses | margins) if margins else scored

    def _basis(self, scored: Scored, units: Array | None) -> Basis:
        """Describe a metric of unknown range that counts every row."""
        everything, weights = np.ones(len(scored.rows), dtype=bool), self.weights(scored)
        n_rows, n_units = (effective_size(everything, weights, by) for by in (None, units))
        reads_labels = scored.rows.classes is not None and set(self.wants) == {("predict",)}
        return Basis(
            Range(), n_units, n_rows, n_units, reads_labels=reads_labels, is_loss=self.is_loss
        )


@dataclass(frozen=True, kw_only=True)
class KernelMetric(Metric):
    kernel: Kernel

    @property
    def has_kernel(self) -> bool:
        return True

    def arrays(self, scored: Scored) -> tuple[Array, Array]:
        rows, responses, _ = self._comparable(scored)
        # Folds whose models offer different methods have no pooled response to describe.
        response = next((responses[m] for m in self.wants[0] if m in responses), rows.target)
        if rows.classes is not None and isinstance(
            self.kernel, RegressionError | VarianceExplained
        ):
            return rows.decode(rows.target).astype(float), rows.decode(response).astype(float)
        return rows.target, response

    def bind(self, scored: Scored) -> Bound:
        scores, weights = self.kernel.bind(*self.arrays(scored)), self.weights(scored)
        return lambda counts: self.sign * scores(counts if weights is None else counts * weights)

    def cells(self, scored: Scored) -> Array | None:
        return None if self.routes else self.kernel.cells(*self.arrays(scored))

    def bases(self, scored: Scored, units: Array | None) -> list[Basis]:
        y, response = self.arrays(scored)
        count: Callable[..., Any] = self.kernel.counted
        if len(self.names) > 1:
            count = partial(counted_at_each_point, self.kernel)
        size = partial(effective_size, weights=self.weights(scored))
        n_rows = np.atleast_1d(count(y, response, size))
        n_units = n_rows
        if units is not None:
            n_units = np.atleast_1d(count(y, response, partial(size, units=units)))
        basis = self._basis(scored, units)._replace(
            limits=self.kernel.range.times(self.sign), miss=self.kernel.miss(y, response)
        )
        return [
            basis._replace(rows_counted=float(rows), units_counted=float(units))
            for rows, units in zip(n_rows, n_units, strict=True)
        ]


@dataclass(frozen=True, kw_only=True)
class ScorerMetric(Metric):
    """A scorer without a kernel, called once per draw on the repeated rows."""

    scorer: Any
    returns_dict: bool = False
    skips_one_class: bool = False

    def call(self, model: Any, X: Any, scored: Scored) -> Any:
        rows = scored.rows
        y = rows.decode(rows.target) if rows.y is None else rows.y
        metadata = {param: rows.metadata[key] for param, key in self.routes.items()}
        return self.scorer(model, X, y, **metadata)

    def score(self, scored: Scored) -> list[float]:
        if self.needs_model:
            value = self.call(scored.model, scored.rows.X, scored)
        else:
            stand_in = StandIn(scored.rows, scored.responses)
            value = self.call(stand_in, stand_in.X, scored)
        return [float(value[name]) for name in self.names] if self.returns_dict else [float(value)]

    def bind(self, scored: Scored) -> Bound:
        rows = scored.rows if self.needs_X else replace(scored.rows, X=None)
        scored = self._comparable(scored)._replace(rows=rows)

        def scores(counts: Array) -> Array:
            table = np.full((len(counts), len(self.names)), np.nan)
            for draw, taken in enumerate(map(repeated, counts.astype(np.intp))):
                # Scorers tend to answer 0 where one class leaves them undefined.
                if len(taken) and (np.ptp(rows.target[taken]) or not self.skips_one_class):
                    try:
                        table[draw] = self.score(scored.take(taken))
                    except (ValueError, ZeroDivisionError):
                        continue
            return table

        return scores

    def bases(self, scored: Scored, units: Array | None) -> list[Basis]:
        basis, rows, weights = self._basis(scored, units), scored.rows, self.weights(scored)
        if rows.classes is not None:
            # Not knowing which rows the scorer counts, assume the fewest: the rarest class.
            counts = rows.class_counts()
            rarest = rows.target == np.where(counts > 0, counts, np.inf).argmin()
            basis = basis._replace(
                rows_counted=effective_size(rarest, weights),
                units_counted=effective_size(rarest, weights, units),
            )
        return [basis] * len(self.names)

    def storable(self) -> Metric:
        # X is not kept, and without it a plain callable cannot be called again.
        scorer = None if self.needs_X else wrap_non_picklable_objects(self.scorer)
        return replace(self, scorer=scorer)


@dataclass(frozen=True, kw_only=True)
class Within(Metric):
    """A metric on the rows whose metadata ``key`` equals ``level``."""

    metric: Metric
    key: str
    level: int

    @property
    def has_kernel(self) -> bool:
        return self.metric.has_kernel

    def _members(self, scored: Scored) -> Array:
        return np.flatnonzero(scored.rows.metadata[self.key] == self.level)

    def bind(self, scored: Scored) -> Bound:
        members = self._members(scored)
        if not len(members):
            return lambda counts: np.full((len(counts), len(self.names)), np.nan)
        scores = self.metric.bind(scored.take(members))
        return lambda counts: scores(counts.take(members, axis=1))

    def cells(self, scored: Scored) -> Array | None:
        members = self._members(scored)
        inside = self.metric.cells(scored.take(members))
        if inside is None:
            return None
        codes = np.zeros(len(scored.rows), dtype=np.intp)
        codes[members] = inside + 1
        return codes

    def bases(self, scored: Scored, units: Array | None) -> list[Basis]:
        members = self._members(scored)
        return self.metric.bases(scored.take(members), None if units is None else units[members])


def bind_all(metrics: list[Metric], scored: Scored) -> Bound:
    """Score every metric, one column per name; NaN for those that the responses cannot serve."""

    def unreadable(metric: Metric) -> Bound:
        return lambda counts: np.full((len(counts), len(metric.names)), np.nan)

    bounds = [
        metric.bind(scored)
        if scored.model is not None or metric.can_read(scored.responses)
        else unreadable(metric)
        for metric in metrics
    ]
    return lambda counts: np.column_stack([bound(counts) for bound in bounds])


def score_once(metrics: list[Metric], scored: Scored, counts: Array | None = None) -> Array:
    counts = np.ones(len(scored.rows), dtype=np.int32) if counts is None else counts
    return bind_all(metrics, scored)(counts[None])[0]


def wants_of(metrics: list[Metric]) -> list[Want]:
    return [want for metric in metrics for want in metric.wants]
