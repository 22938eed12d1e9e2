"""One interval, and its numbers as text."""

from collections.abc import Mapping
from math import floor, isfinite, isnan, log10
from typing import Any, NamedTuple

TOO_SMALL = "too small to judge"


class Line(NamedTuple):
    """One interval, with what it is of (``labels``) and any further columns."""

    labels: Mapping[str, Any]
    estimate: float
    low: float
    high: float
    extras: Mapping[str, Any]

    @property
    def is_difference(self) -> bool:
        return "p_value" in self.extras

    def as_record(self) -> dict[str, Any]:
        numbers = {"estimate": self.estimate, "low": self.low, "high": self.high}
        return {**self.labels, **numbers, **self.extras}


def percent(level: float) -> str:
    return f"{100 * level:g}%"


def rounded(value: float, width: float) -> str:
    """Show a number to the second digit of an interval's width: the rest is noise."""
    if not (isfinite(width) and width > 0 and isfinite(value)):
        return f"{value + 0.0:.4g}"
    decimals = 1 - floor(log10(width))
    if decimals > 8:
        return f"{value:.{min(max(decimals + floor(log10(abs(value) or width)), 0), 12)}e}"
    return f"{round(value, decimals) + 0.0:.{max(decimals, 0)}f}"


def interval_cells(line: Line) -> tuple[str, str]:
    if isnan(line.estimate):
        return "", TOO_SMALL
    width = line.high - line.low

    def bound(value: float) -> str:
        # Which side of 0 a difference's bound is on is the verdict, so it never rounds to 0.
        hides_sign = line.is_difference and value and not float(rounded(value, width))
        return rounded(value, 10 * abs(value) if hides_sign else width)

    return rounded(line.estimate, width), f"[{bound(line.low)}, {bound(line.high)}]"


def p_cell(p: float, level: float) -> str:
    """Show enough digits to tell which side of 1 - level it is on."""
    alpha = round(1 - level, 14)
    if isnan(p) or p < min(alpha, 0.001):
        return "" if isnan(p) else f"<{min(alpha, 0.001):g}"
    texts = [f"{p:.{digits}f}" for digits in range(3, 16)]
    return next((t for t in texts if (float(t) - alpha) * (p - alpha) > 0), texts[0])


def count_cell(count: float) -> str:
    return f"{count:,.2f}".removesuffix(".00")
