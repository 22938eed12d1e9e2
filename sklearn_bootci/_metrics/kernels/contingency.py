"""Metrics of the whole table of true against predicted labels, and of two clusterings."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy.special import entr, gammaln

from ..._typing import Array
from .base import Size, WeightedScore, examples_of, ratio, renumber, totals
from .confusion import PairKernel, pair_codes

_TERMS_PER_BLOCK = 2**16
_STEPS = np.arange(-20, 21)


def _places(chosen: tuple[int, ...], *codes: Array) -> list[Array]:
    """Give each code's place among the chosen ones, and any other the place after them."""
    places = np.full(max(*chosen, *(int(own.max()) for own in codes)) + 1, len(chosen))
    places[list(chosen)] = np.arange(len(chosen))
    return [places[own] for own in codes]


@dataclass(frozen=True)
class ConfusionMatrix(PairKernel):
    chosen: tuple[int, ...]
    normalize: str | None = None

    @property
    def is_total(self) -> bool:
        return self.normalize is None

    def entries(self, names: list[Any]) -> list[Any]:
        return list(product([names[label] for label in self.chosen], repeat=2))

    def bind(self, y: Array, response: Array) -> WeightedScore:
        k, (rows, columns) = len(self.chosen), _places(self.chosen, y, response)
        codes, axis = rows * (k + 1) + columns, {"true": 2, "pred": 1}.get(self.normalize or "")

        def scores(weights: Array) -> Array:
            tables = totals(weights, codes, (k + 1) ** 2).reshape(-1, k + 1, k + 1)[:, :k, :k]
            if self.normalize:
                tables = ratio(tables, tables.sum(axis=axis or (1, 2), keepdims=True))
            return tables.reshape(-1, k * k)

        return scores

    def counted(self, y: Array, response: Array, size: Size) -> float | Array:
        if self.normalize not in ("true", "pred"):
            return size(np.ones(len(y), dtype=bool))
        sizes = [size((y if self.normalize == "true" else response) == own) for own in self.chosen]
        return (np.repeat if self.normalize == "true" else np.tile)(sizes, len(sizes))

    def error_cost(self, y: Array, response: Array) -> float:
        return len(y)


@dataclass(frozen=True)
class WeightedKappa(PairKernel):
    """Disagreement costs the distance between places in ``chosen``, to some ``power``.

    Unless the user listed them, those are the true classes, and any predicted one joins them.
    """

    chosen: tuple[int, ...]
    power: int
    is_listed: bool

    def bind(self, y: Array, response: Array) -> WeightedScore:
        predicted = () if self.is_listed else np.flatnonzero(np.bincount(response)).tolist()
        chosen = tuple(sorted({*self.chosen, *predicted})) if predicted else self.chosen
        k, (rows, columns) = len(chosen), _places(chosen, y, response)
        pairs = renumber(rows * (k + 1) + columns)
        rows, columns = rows[examples := examples_of(pairs)], columns[examples]
        is_kept, distances = (rows < k) & (columns < k), np.abs(np.arange(k)[:, None] - range(k))
        costs = np.pad((distances > 0) * distances.astype(float) ** self.power, (0, 1))

        def scores(weights: Array) -> Array:
            joint = totals(weights, pairs, len(examples)) * is_kept
            actual, predicted = totals(joint, rows, k + 1), totals(joint, columns, k + 1)
            by_chance = ratio(((actual @ costs) * predicted).sum(axis=1), actual.sum(axis=1))
            kappa = 1 - ratio(joint @ costs[rows, columns], by_chance)
            return np.where((actual > 0).sum(axis=1) > 1, kappa, np.nan)

        return scores

    def counted(self, y: Array, response: Array, size: Size) -> float:
        # As for plain kappa with two classes, it rests on the rows outside the commonest.
        return min(4 * size(y != np.bincount(y).argmax()), size(np.ones(len(y), dtype=bool)))


class Table(NamedTuple):
    """Counts by draw: of each pair of labels, of each true label, and of each predicted one."""

    joint: Array
    actual: Array
    predicted: Array


@dataclass(frozen=True)
class Clusters(PairKernel):
    """A measure of agreement that no renaming of either side's labels changes."""

    measure: Callable[[Table], Array]

    def cells(self, y: Array, response: Array) -> Array:
        return pair_codes(renumber(y), renumber(response))

    def bind(self, y: Array, response: Array) -> WeightedScore:
        y, response = renumber(y), renumber(response)
        pairs = renumber(pair_codes(y, response))
        examples = examples_of(pairs)
        sides = [(own[examples], int(own.max()) + 1) for own in (y, response)]

        def scores(weights: Array) -> Array:
            joint = totals(weights, pairs, len(examples))
            found = self.measure(Table(joint, *(totals(joint, *side) for side in sides)))
            return np.where(joint.any(axis=1), found, np.nan)

        return scores

    def counted(self, y: Array, response: Array, size: Size) -> None:
        return None


def _pairs_together(table: Table) -> list[Array]:
    """Count the pairs of rows that share both labels, the true one, the predicted one; and all."""
    total = table.actual.sum(axis=1, keepdims=True)
    return [(counts * (counts - 1)).sum(axis=1) / 2 for counts in (*table, total)]


def rand(table: Table) -> Array:
    both, actual, predicted, n_pairs = _pairs_together(table)
    return 1 - ratio(actual + predicted - 2 * both, n_pairs, 0.0)


def adjusted_rand(table: Table) -> Array:
    both, actual, predicted, n_pairs = _pairs_together(table)
    by_chance = ratio(actual * predicted, n_pairs, 0.0)
    return 1 - ratio(actual + predicted - 2 * both, actual + predicted - 2 * by_chance, 0.0)


def fowlkes_mallows(table: Table) -> Array:
    both, actual, predicted, _ = _pairs_together(table)
    return ratio(both, np.sqrt(actual * predicted), 0.0)


def _entropies(table: Table) -> tuple[Array, Array, Array]:
    """Give the mutual information, and the entropies of the true and the predicted labels."""
    total = table.actual.sum(axis=1, keepdims=True)
    joint, actual, predicted = (entr(ratio(counts, total, 0.0)).sum(axis=1) for counts in table)
    return np.maximum(actual + predicted - joint, 0), actual, predicted


def mutual_information(table: Table) -> Array:
    return _entropies(table)[0]


def v_measure(beta: float, table: Table) -> Array:
    """Homogeneity at ``beta=0``, completeness at infinity, and their harmonic mean between."""
    shared, actual, predicted = _entropies(table)
    of_actual = 1 / (1 + beta)
    return ratio(shared, of_actual * actual + (1 - of_actual) * predicted, 1.0)


MEANS: dict[str, Callable[[Array, Array], Array]] = {
    "arithmetic": lambda a, b: (a + b) / 2,
    "geometric": lambda a, b: np.sqrt(a * b),
    "min": np.minimum,
    "max": np.maximum,
}


def normalised_information(mean: str, adjusted: bool, table: Table) -> Array:
    shared, actual, predicted = _entropies(table)
    by_chance = _expected_information(table) if adjusted else 0.0
    found = ratio(shared - by_chance, MEANS[mean](actual, predicted) - by_chance, 0.0)
    is_same = np.isclose(shared, np.maximum(actual, predicted), rtol=1e-12, atol=0)
    return np.where(is_same, 1.0, np.where(actual * predicted > 0, found, 0.0))


def _by_size(margin: Array) -> tuple[Array, Array]:
    """Give the sizes of each draw's clusters and how many have each, if that is shorter."""
    margin = np.rint(margin).astype(np.intp)
    sizes, codes = np.unique(margin.ravel(), return_inverse=True)
    if len(sizes) >= margin.shape[1]:
        return margin, np.ones_like(margin)
    counts = [np.bincount(own, minlength=len(sizes)) for own in codes.reshape(margin.shape)]
    return np.tile(sizes, (len(margin), 1)), np.array(counts)


def _expected_information(table: Table) -> Array:
    """Give the mean mutual information of tables with these margins (Vinh et al., 2010).

    A cell's count is hypergeometric. That is smooth, so a wide one is summed in longer steps.
    """
    (actual, n_actual), (predicted, n_predicted) = map(_by_size, table[1:])
    totals = np.maximum((actual * n_actual).sum(axis=1), 1)
    factorial = gammaln(np.arange(totals.max() + 1) + 1)  # its logarithm
    shape, expected = (*actual.shape, predicted.shape[1]), np.zeros(len(actual))
    for first in range(0, n_cells := int(np.prod(shape)), step := _TERMS_PER_BLOCK // len(_STEPS)):
        draw, row, column = np.unravel_index(np.arange(first, min(first + step, n_cells)), shape)
        a, b, n = actual[draw, row, None], predicted[draw, column, None], totals[draw, None]
        a, b, times = (
            np.minimum(a, n),
            np.minimum(b, n),
            n_actual[draw, row] * n_predicted[draw, column],
        )
        mean = np.maximum(a * b, 1e-9) / n
        stride = np.maximum(np.sqrt(mean * (1 - a / n) * (1 - b / n)) / 1.3, 1).astype(np.intp)
        counts = mean.astype(np.intp) + stride * _STEPS
        k = np.clip(counts, np.maximum(a + b - n, 0), np.minimum(a, b))
        margins = factorial[a] + factorial[n - a] + factorial[b] + factorial[n - b] - factorial[n]
        inner = factorial[k] + factorial[a - k] + factorial[b - k] + factorial[n - a - b + k]
        chances = np.exp(margins - inner) * (k == counts)
        information = (chances * k * np.log(np.maximum(k, 1) / mean)).sum(axis=1) / n[:, 0]
        expected += np.bincount(draw, times * information / chances.sum(axis=1), len(expected))
    return expected
