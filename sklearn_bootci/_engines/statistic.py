"""Bootstrap any statistic of arrays or frames."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from joblib import effective_n_jobs

from .._arrays.kernels.base import Array, Range
from .._arrays.record import Basis, Evidence, Record
from .._arrays.samplers import Stream, effective_size, generator
from .._boundary.rows import Rows, renumbered, take
from .fixed import WithoutFits
from .options import Options
from .progress import Advance
from .redraws import in_threads
from .trouble import check_estimates, settle

# Making a generator takes longer than a small statistic does.
_DRAWS_PER_GENERATOR = 10


class Statistic(WithoutFits):
    """Any function of paired arrays or frames, called once per draw."""

    def __init__(
        self, data: tuple[Any, ...], function: Callable[..., Any], rows: Rows, options: Options
    ) -> None:
        super().__init__("statistic", rows, options)
        self.data = data
        self.function = function
        self.n_threads = effective_n_jobs(options.n_jobs)
        value = function(*(renumbered(take(part, np.arange(len(rows)))) for part in data))
        self.is_dict = isinstance(value, Mapping)
        name = getattr(function, "__name__", "<lambda>").replace("<lambda>", "statistic")
        self.values = dict(value) if self.is_dict else {name: value}
        if any(np.ndim(value) for value in self.values.values()):
            raise ValueError("statistic must return one number, or a dict of numbers.")
        n_units = effective_size(np.ones(len(rows), dtype=bool), None, self.sampler.units)
        self.basis = Basis(Range(), n_units, len(rows), n_units)
        estimates = map(float, self.values.values())
        check_estimates(self.values, estimates, [self.basis] * len(self.values), rows)
        self.draws: list[Array] = []

    def _on(self, indices: Array) -> Array:
        value = self.function(*(renumbered(take(part, indices)) for part in self.data))
        return np.array([value[name] for name in self.values] if self.is_dict else [value], float)

    def extend(self, n_draws: int, n_repeats: int, advance: Advance) -> None:
        size = _DRAWS_PER_GENERATOR

        def block(number: int) -> Array:
            rng = generator(self.design.seed, Stream.DRAW, number)
            values = [self._on(self.sampler.indices(rng)) for _ in range(size)]
            advance(min(size, n_draws - number * size))
            return np.array(values)

        self.draws += in_threads(block, range(len(self.draws), -(-n_draws // size)), self.n_threads)
        self.n_draws = n_draws

    @cached_property
    def _jackknife(self) -> Array:
        parts = self.sampler.jackknife_parts(generator(self.design.seed, Stream.JACKKNIFE))
        return np.array([self._on(np.flatnonzero(parts != part)) for part in np.unique(parts)])

    def records(self) -> list[Record]:
        draws = np.concatenate(self.draws)[: self.n_draws]
        draws[~np.isfinite(draws)] = np.nan
        independent = self.design.unit != "blocks"
        # A statistic of yes-or-no values is usually a share, and may well sit at 0 or 1.
        binary = all(map(_is_binary, self.data))
        # Of one column, a share of none cannot be less; a difference of two could be.
        sign = int(len(self.data) == 1 and np.ndim(self.data[0]) == 1)
        evidence = {}
        for column, (name, value) in enumerate(self.values.items()):
            item = Evidence(float(value), draws[:, column].copy(), self.basis)
            if independent:
                item = replace(item, jackknife=self._jackknife[:, column].copy())
            evidence[name] = item.as_share_if_likely(sign) if binary else item
        return [settle(Record(self.design, evidence), self.rows)]


def _is_binary(data: Any) -> bool:
    values = np.asarray(data)
    return values.dtype.kind in "biuf" and bool(np.isin(values, (0, 1)).all())
