"""Paired differences between scores that share their draws."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from math import hypot
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from .._typing import Array
from .bias import allowances
from .distribution import Distributions, Range, ScoreDistribution
from .intervals import interval
from .variance import finite_mean, standard_error

AGREEMENT_FLOOR = 2.0
_FEW_UNITS = 4
# The largest of many tests varies little, so fewer simulations will do: this many t values in all.
_SIMULATIONS, _MOST_T_VALUES = (4_000, 20_000), 10**8


def subtract(
    a: ScoreDistribution, b: ScoreDistribution, n_tests: float = 1.0, floor: float = 0.0
) -> ScoreDistribution:
    if a.design.within_group != b.design.within_group:
        # They share neither rows nor draws, so only their standard errors combine.
        floor = max(floor, hypot(standard_error(a)[0], standard_error(b)[0]))
        n_draws = max(len(a.scores), len(b.scores))
        a, b = (_without_draws(own, n_draws) for own in (a, b))
    span = max(a.info.bounds.span, b.info.bounds.span)
    info = a.info._replace(
        bounds=Range(-span, span),
        n_independent=min(a.info.n_independent, b.info.n_independent),
        n_strata=min(a.info.n_strata, b.info.n_strata),
        min_standard_error=max(floor, hypot(a.info.min_standard_error, b.info.min_standard_error)),
        has_bound=a.info.has_bound and b.info.has_bound,
        unseen_move=0.0,
        lone_class_share=0.0,
        ideal=None,
    )
    theirs = b.arrays()
    fields: dict[str, Any] = {k: ours - theirs[k] for k, ours in a.arrays().items() if k in theirs}
    fields |= {"gain": a.gain - b.gain, "possible_gain": a.possible_gain - b.possible_gain}
    design = a.design._replace(data=" and ".join(dict.fromkeys([a.design.data, b.design.data])))
    fields |= {"info": info, "design": design, "is_difference": True, "n_tests": n_tests}
    return ScoreDistribution(a.estimate - b.estimate, **fields)


def _without_draws(own: ScoreDistribution, n_draws: int) -> ScoreDistribution:
    design = own.design._replace(mode="fixed", method="auto", within_group=True, is_short=False)
    scores = np.full(n_draws, own.estimate)
    return ScoreDistribution(
        own.estimate, scores, own.info, design, possible_gain=own.possible_gain
    )


def agreement_floor(a: ScoreDistribution, b: ScoreDistribution, n_differing: int | None) -> float:
    """Give the least standard error of a - b, where the models differ in ``n_differing`` units.

    Models that agree on all n units may still differ on about 4 in n, so se >= 2 cost / n.
    Once many units differ, their own spread says how much, and the floor fades.
    """
    cost = max(max(info.error_cost, *info.edge_costs) for info in (a.info, b.info))
    floor = AGREEMENT_FLOOR * cost / max(min(a.info.n_units, b.info.n_units), 1)
    if a.info.reads_labels and a.design.unit == "rows" and a.info.n_rows <= a.info.n_units:
        return floor  # a count of rows exceeds it as soon as four differ
    if n_differing is None:  # other rows, as in subgroups: their own intervals limit the floor
        arms = (np.abs(np.subtract(interval(own, 0.95, "auto"), own.estimate)) for own in (a, b))
        return float(np.fmin(floor, hypot(*map(np.max, arms)) / ndtri(0.975)))
    # Predictions may differ where the metric does not, as in two perfect rankings.
    tied = np.isclose(a.scores, b.scores, rtol=1e-12, atol=0).mean()
    return float(floor * max((_FEW_UNITS / max(n_differing, _FEW_UNITS)) ** 2, tied))


def rule_of(distribution: ScoreDistribution) -> dict[str, float]:
    """Give what the default rule makes of the scores, before a level is chosen."""
    numbers = map(float, (*standard_error(distribution), *allowances(distribution)))
    return dict(zip(("se", "df", "below", "above"), numbers, strict=True))


def p_value(difference: ScoreDistribution) -> float:
    """Find, by bisection, the least alpha at which the two-sided interval leaves out 0."""

    def excludes_zero(log_alpha: float) -> bool:
        low, high = interval(difference, -np.expm1(log_alpha))
        return low > 0 or high < 0

    if np.isnan(difference.estimate) or "p_value" in difference.stored:
        return difference.stored.get("p_value", np.nan)
    # These are the same at every level, and take most of an interval's time.
    difference = replace(difference, stored=rule_of(difference) | dict(difference.stored))
    covers, excludes = np.log(1e-15), -1e-9
    if not excludes_zero(excludes):
        return 1.0
    for _ in range(40):
        middle = (covers + excludes) / 2
        covers, excludes = (covers, middle) if excludes_zero(middle) else (middle, excludes)
    return float(np.exp(excludes))


def equivalent_tests(members: Sequence[ScoreDistribution], *, pairs: bool) -> float:
    """Give m such that Šidák's rule for m tests has the max-t critical value.

    The tests are of the members, or of all their pairs, correlated as the shared draws are.
    """
    n_tests = len(members) * (len(members) - 1) // 2 if pairs else len(members)
    if n_tests <= 1:
        return 1.0
    if len({member.design.within_group for member in members}) > 1:  # they share no draws
        return float(n_tests)
    level = members[0].design.confidence_level
    draws = np.array([member.scores for member in members])
    draws = np.nan_to_num(draws - finite_mean(draws, axis=1)[:, None])
    variances, axes = np.linalg.eigh(draws @ draws.T)
    factors = axes * np.sqrt(np.maximum(variances, 0))  # covariance ∝ factors @ factors.T
    size = (len(members), int(np.clip(_MOST_T_VALUES // n_tests, *_SIMULATIONS)))
    values, max_t = factors @ np.random.default_rng(0).standard_normal(size), np.zeros(size[1])
    # A family is one member's differences from those before it, or all the members themselves.
    for i in range(1, len(members)) if pairs else [None]:
        sds = np.linalg.norm(factors if i is None else factors[:i] - factors[i], axis=1)
        t = np.abs(values if i is None else values[:i] - values[i])
        t /= np.where(sds > 1e-6 * np.abs(factors).max(), sds, np.inf)[:, None]
        max_t = np.maximum(max_t, t.max(axis=0))
    alpha = 2 * ndtr(-np.quantile(max_t, level))
    return float(np.clip(np.log(level) / np.log1p(-alpha), 1, n_tests)) if alpha < 1 else 1.0


@dataclass(eq=False)
class Contrasts:
    """One metric's distributions for several models or subgroups, by name.

    Two models' ``checksums`` differ in as many places as there are units on which they do.
    For a loaded comparison, ``stored`` has ``n_tests``, and in ``pairs[i][j]`` what the
    rule made of member i minus member j, for i >= j.
    """

    members: Distributions
    adjust: bool
    checksums: Mapping[Hashable, Array | None]
    stored: Mapping[str, Any] | None = None

    @cached_property
    def judged(self) -> list[Hashable]:
        return [name for name, member in self.members.items() if not np.isnan(member.estimate)]

    @cached_property
    def n_tests(self) -> float:
        if self.stored and "n_tests" in self.stored:
            return self.stored["n_tests"]
        # Sorting makes the simulation independent of the order of the names.
        members = [self.members[name] for name in sorted(self.judged, key=str)]
        return equivalent_tests(members, pairs=True) if self.adjust else 1.0

    def difference(self, a: Hashable, b: Hashable) -> ScoreDistribution:
        found = self._subtract(a, b)
        return replace(found, design=found.design._replace(compared=(str(a), str(b))))

    def _subtract(self, a: Hashable, b: Hashable) -> ScoreDistribution:
        pair = self.members[a], self.members[b]
        if not self.stored:
            ours, theirs = self.checksums[a], self.checksums[b]
            n_differing = None if ours is None or theirs is None else int((ours != theirs).sum())
            return subtract(*pair, self.n_tests, agreement_floor(*pair, n_differing))
        i, j = map(list(self.members).index, (a, b))
        rule = self.stored["pairs"][max(i, j)][min(i, j)]
        if i < j:
            rule = rule | {"below": rule.get("above", 0.0), "above": rule.get("below", 0.0)}
        return replace(subtract(*pair, self.n_tests), stored=rule)

    @property
    def greater_is_better(self) -> bool | None:
        return next(iter(self.members.values())).info.greater_is_better

    @cached_property
    def best(self) -> Hashable:
        """None if the metric has no direction, or no member has an estimate."""
        if self.greater_is_better is None:
            return None
        return self.ranked[0] if self.judged else None

    @cached_property
    def ranked(self) -> list[Hashable]:
        """The members that have an estimate, the best first where the direction is known."""
        sign = {True: -1, False: 1, None: 0}[self.greater_is_better]
        return sorted(self.judged, key=lambda name: sign * self.members[name].estimate)

    @property
    def clearest(self) -> tuple[Hashable, Hashable] | None:
        """The pair whose interval is furthest from 0 for its width, if any leaves 0 out."""
        margins = {}
        for pair in combinations(self.ranked, 2):
            low, high = interval(self.difference(*pair))
            if low > 0 or high < 0:
                margins[pair] = min(abs(low), abs(high)) / (high - low)
        return max(margins, key=margins.__getitem__, default=None)

    @property
    def tied(self) -> list[Hashable]:
        """The members that cannot be told from the best."""
        names = [] if self.greater_is_better is None else self.judged
        bounds = {name: interval(self.difference(self.best, name)) for name in names}
        return [name for name, (low, high) in bounds.items() if low <= 0 <= high]
