"""What every kernel provides, and the array steps that they share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar, TypeAlias

import numpy as np
from scipy import sparse

from ..._resampling.draws import COUNTS_IN_CACHE
from ..._typing import Array

_FEW_CODES = 16  # up to which a dense product is quicker than counting
# Maps weights of shape (draws, rows) to one score, or one row of scores, per draw.
WeightedScore: TypeAlias = Callable[[Array], Array]
# Maps a mask of rows, or a weight for each, to the number of independent observations under it.
Size: TypeAlias = Callable[[Array], float]


@dataclass(frozen=True)
class Kernel:
    """A metric as a function of row weights; NaN where it is undefined.

    Class labels arrive as codes ``0..k-1``. A score or probability has one column
    per class or, with two classes, may be one vector that belongs to code 1.
    A multilabel or multioutput target arrives as a table, and so do its responses.
    """

    reads_values: ClassVar[bool] = False  # whether it wants numeric labels, and not their codes

    @property
    def is_total(self) -> bool:
        """Whether it grows with the number of rows, as a count does."""
        return False

    def bind(self, y: Array, response: Array) -> WeightedScore:
        """Do the work that all weightings share, such as sorting."""
        raise NotImplementedError

    def cells(self, y: Array, response: Array) -> Array | None:
        """Give one code to rows that the metric cannot tell apart, if any are."""
        return None

    def entries(self, names: list[Any]) -> list[Any] | None:
        """Name each score, given the names of the classes or outputs; None if there is one."""
        return None

    def counted(self, y: Array, response: Array, size: Size) -> float | Array | None:
        """Count the rows that each score rests on: positives, for recall. None has it measured."""
        return size(np.ones(len(y), dtype=bool))

    def per_row(self, y: Array, response: Array) -> float:
        """Count the observations in each of those rows, which a multilabel one has several of."""
        return 1.0

    def error_cost(self, y: Array, response: Array) -> float | Array:
        """Without a finite range to go by, give the cost of an error that no row shows."""
        return 0.0

    def ceiling(self, y: Array, response: Array, weights: Array | None) -> float | Array:
        """Give a share of the rows that the score cannot exceed, if there is one."""
        return 1.0

    def min_standard_error(self, y: Array, response: Array, size: Size) -> float | Array:
        return 0.0


@dataclass(frozen=True, eq=False)
class Sums:
    """A score that sees the rows only through weighted sums, so groups can be summed up first.

    ``terms`` has the shape (terms, rows), and may be sparse. ``finish`` maps their sums, of shape
    (terms, draws), and each draw's total weight to the scores.
    """

    terms: Any
    finish: Callable[[Array, Array], Array]
    sizes: Array | None = None  # the weight in each "row", once they are groups

    def __call__(self, weights: Array) -> Array:
        total = (
            weights.sum(axis=1, dtype=weights.dtype) if self.sizes is None else weights @ self.sizes
        )
        if sparse.issparse(self.terms):  # that product is quickest on many draws at once
            return self.finish(self.terms @ weights.T.astype(float, order="C"), total)
        return self.finish(in_steps(lambda own: own.astype(float) @ self.terms.T)(weights).T, total)

    def by_unit(self, membership: Any) -> "Sums":
        """``membership`` holds each row's weight in its unit's column."""
        return Sums(self.terms @ membership, self.finish, membership.sum(axis=0))


def in_steps(score: WeightedScore, n_columns: int = 0) -> WeightedScore:
    """Score as many draws at a time as stay in the cache; ``n_columns`` if they are widened."""

    def scores(weights: Array) -> Array:
        step = max(COUNTS_IN_CACHE // (n_columns or weights.shape[1]), 1)
        if len(weights) <= step:
            return score(weights)
        return np.concatenate([score(weights[i : i + step]) for i in range(0, len(weights), step)])

    return scores


def combined(parts: Sequence[WeightedScore], combine: Callable[[Array], Array]) -> WeightedScore:
    """Apply ``combine`` to the scores of the parts, side by side. Sums stay sums."""
    sums = [part for part in parts if isinstance(part, Sums)]
    if len(sums) < len(parts):
        return lambda weights: combine(np.column_stack([part(weights) for part in parts]))
    terms, finishes = [part.terms for part in sums], [part.finish for part in sums]
    ends = np.cumsum([0, *(own.shape[0] for own in terms)])

    def finish(stacked: Array, total: Array) -> Array:
        spans = zip(finishes, pairwise(ends), strict=True)
        return combine(np.column_stack([own(stacked[a:b], total) for own, (a, b) in spans]))

    is_sparse = any(map(sparse.issparse, terms))
    stacked = sparse.vstack(list(map(sparse.csc_array, terms))) if is_sparse else np.vstack(terms)
    return Sums(stacked, finish)


def indicators(codes: Array, n_codes: int, values: Array | None = None) -> Any:
    """Give a sparse table with a 1, or the row's value, in the column of each row's code."""
    values = np.ones(len(codes)) if values is None else values
    return sparse.csr_array((values, codes, np.arange(len(codes) + 1)), (len(codes), n_codes))


def renumber(codes: Array) -> Array:
    """Number the distinct values 0, 1, ..., keeping their order."""
    if codes.dtype.kind != "i" or codes.min() < 0 or codes.max() > 4 * len(codes):
        return np.unique(codes, return_inverse=True)[1]
    used = np.bincount(codes) > 0
    return codes if used.all() else (np.cumsum(used, dtype=np.int32) - 1)[codes]


def examples_of(codes: Array) -> Array:
    """Give one row for each of the codes 0, 1, ..."""
    examples = np.empty(int(codes.max()) + 1, dtype=np.int32)
    examples[codes] = np.arange(len(codes), dtype=np.int32)
    return examples


def ratio(numerator: Array, denominator: Array, undefined: float = np.nan) -> Array:
    quotient = np.full(np.broadcast(numerator, denominator).shape, float(undefined))
    return np.divide(numerator, denominator, out=quotient, where=denominator != 0)


def totals(weights: Array, codes: Array, n_codes: int) -> Array:
    """Sum each draw's weights by code."""
    n_draws = len(weights)
    if n_codes <= min(n_draws, _FEW_CODES):
        return weights.astype(float, copy=False) @ (codes[:, None] == np.arange(n_codes))
    if n_draws > 1:
        codes = (codes + n_codes * np.arange(n_draws)[:, None]).ravel()
    return np.bincount(codes, weights.ravel(), n_draws * n_codes).reshape(n_draws, -1)


def has_label(labels: Array, label: int) -> Array:
    """Mark the rows of a class or, in a multilabel table, those with a label."""
    return labels[:, label] == 1 if labels.ndim == 2 else labels == label


def smallest_class(y: Array, labels: Sequence[int], size: Size) -> float:
    """Count the observations of a metric that weighs every class alike."""
    return len(labels) * min((size(has_label(y, label)) for label in labels), default=0)


def probability_of(label: int, response: Array) -> Array:
    if response.ndim == 2:
        return response[:, label]
    return response if label == 1 else 1 - response
