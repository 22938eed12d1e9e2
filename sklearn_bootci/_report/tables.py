"""One table shape for every result, as text or HTML."""

from collections.abc import Mapping, Sequence
from html import escape
from math import floor, isfinite, isnan, log10
from typing import Any, NamedTuple

TOO_SMALL = "too small to judge"
# These classes stop notebooks from reading a name with dollar signs as mathematics.
_NO_MATHS = "tex2jax_ignore mathjax_ignore"


class Line(NamedTuple):
    """One interval, with what it is of (``labels``) and any further columns."""

    labels: Mapping[str, Any]
    estimate: float
    low: float
    high: float
    extras: Mapping[str, Any]

    def as_record(self) -> dict[str, Any]:
        numbers = {"estimate": self.estimate, "low": self.low, "high": self.high}
        return {**self.labels, **numbers, **self.extras}


def percent(level: float) -> str:
    return f"{100 * level:g}%"


def rounded(value: float, width: float) -> str:
    """Show a number to the second digit of an interval's width: the rest is noise."""
    if not (isfinite(width) and width > 0 and isfinite(value)):
        return f"{value:.4g}"
    decimals = 1 - floor(log10(width))
    if decimals > 8:
        return f"{value:.{min(max(decimals + floor(log10(abs(value) or width)), 0), 12)}e}"
    return f"{round(value, decimals) + 0.0:.{max(decimals, 0)}f}"


def interval_cells(line: Line) -> tuple[str, str]:
    if isnan(line.estimate):
        return "", TOO_SMALL
    estimate, low, high = (rounded(value, line.high - line.low) for value in line[1:4])
    return estimate, f"[{low}, {high}]"


def _extra_cell(name: str, value: Any) -> str:
    if name != "p_value":
        return "" if value is None else f"{value:,}"
    return "" if isnan(value) else "<0.001" if value < 0.001 else f"{value:.3f}"


class Grid(NamedTuple):
    """A table as text: a header, then rows, each of which starts with ``n_labels`` labels."""

    cells: list[list[str]]
    n_labels: int = 1


def _as_grid(lines: Sequence[Line] | Grid, level: float) -> Grid:
    if isinstance(lines, Grid):
        return lines
    first = lines[0]
    header = [*first.labels, "estimate", f"{percent(level)} interval", *first.extras]
    body = [
        [
            *map(str, line.labels.values()),
            *interval_cells(line),
            *(_extra_cell(*extra) for extra in line.extras.items()),
        ]
        for line in lines
    ]
    return Grid([[name.replace("_", "-") for name in header], *body], len(first.labels))


def _aligned(table: list[list[str]], n_labels: int) -> str:
    # A line break or a terminal code in a name must not redraw the table.
    table = [[cell if cell.isprintable() else repr(cell)[1:-1] for cell in row] for row in table]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if column < n_labels else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in table
    )


class Estimates(dict[str, Any]):
    """Point estimates by label, or by metric and label, that print side by side."""

    def __repr__(self) -> str:
        rows = self if all(isinstance(row, dict) for row in self.values()) else {"score": self}
        header = ["", *next(iter(rows.values()), ())]
        body = [
            [str(name), *(f"{value:#.3g}" for value in row.values())] for name, row in rows.items()
        ]
        return _aligned([header, *body], n_labels=1)


def _html_table(grid: Grid) -> str:
    header, *body = grid.cells
    styles = ["text-align:left"] * grid.n_labels
    styles += ["text-align:right;white-space:nowrap"] * (len(header) - len(styles))

    def row(tag: str, cells: list[str]) -> str:
        pairs = zip(styles, cells, strict=True)
        return (
            "<tr>" + "".join(f'<{tag} style="{s}">{escape(c)}</{tag}>' for s, c in pairs) + "</tr>"
        )

    return (
        f'<div class="table {_NO_MATHS}"><table>'
        f"<thead>{row('th', header)}</thead>"
        f"<tbody>{''.join(row('td', cells) for cells in body)}</tbody></table></div>"
    )


class Caption(str):
    """The name of what the next tables are about."""


# A summary is a list of these: a table, a caption or a sentence.
Block = Sequence[Line] | Grid | str


def as_html(blocks: Sequence[Block], level: float) -> str:
    def html(block: Block) -> str:
        if not isinstance(block, str):
            return _html_table(_as_grid(block, level))
        tag = "h3" if isinstance(block, Caption) else "p"
        return f'<{tag} class="{_NO_MATHS}">{escape(block)}</{tag}>'

    return "\n".join(map(html, blocks))


class Printable:
    """Shows its blocks as text, or as HTML in a notebook."""

    def _blocks(self) -> tuple[list[Block], float]:
        """Give the blocks and their confidence level."""
        raise NotImplementedError

    def summary(self) -> None:
        """Print the tables and what their intervals are for. ``str`` gives the same text."""
        print(self)

    def __repr__(self) -> str:
        blocks, level = self._blocks()
        return "\n\n".join(
            b if isinstance(b, str) else _aligned(*_as_grid(b, level)) for b in blocks
        )

    def _repr_html_(self) -> str:
        return as_html(*self._blocks())
