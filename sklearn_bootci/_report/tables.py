"""One table shape for every result, as text, HTML or Markdown."""

import re
from collections.abc import Sequence
from html import escape
from typing import Any, NamedTuple

from .rounding import Line, interval_cells, p_cell, percent

# These classes stop notebooks from reading a name with dollar signs as mathematics.
_NO_MATHS = "tex2jax_ignore mathjax_ignore"
# What may start markup, a link or an emoji. Intervals, and names such as roc_auc, need nothing.
_MARKUP = re.compile(
    r"[\\`*|~$]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(\[:]|(?<=\[)[\[^!]|:(?=\S)|(?<=www)\.|(?<=\w)@"
    r"|^[-+#=]|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )",
    re.IGNORECASE,
)
# Hosts link these, and notify people, whatever is escaped. Only code is left alone.
_MENTION = re.compile(r"(?<![^\W_])([@#][^\W_]+(?:[-_/][^\W_]+)*)")


class Grid(NamedTuple):
    """A table as text: a header, then rows, each of which starts with ``n_labels`` labels."""

    cells: list[list[str]]
    n_labels: int = 1


class Caption(str):
    """The name of what the next tables are about."""


# A summary is a list of these: a table, a caption or a sentence.
Block = Sequence[Line] | Grid | str


def printable(text: object) -> str:
    """Spell out a line break or a terminal code in a name, which would redraw a table."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def as_grid(lines: Sequence[Line] | Grid, level: float) -> Grid:
    if isinstance(lines, Grid):
        return lines

    def extra(name: str, value: Any) -> str:
        return p_cell(value, level) if name == "p_value" else f"{value:,}"

    first = lines[0]
    header = [*first.labels, "estimate", f"{percent(level)} interval", *first.extras]
    body = [
        [
            *map(str, line.labels.values()),
            *interval_cells(line),
            *(extra(*item) for item in line.extras.items()),
        ]
        for line in lines
    ]
    return Grid([[name.replace("_", "-") for name in header], *body], len(first.labels))


def _aligned(table: list[list[str]], n_labels: int) -> str:
    table = [list(map(printable, row)) for row in table]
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


def as_html(block: Block, level: float) -> str:
    if isinstance(block, str):
        tag = "h3" if isinstance(block, Caption) else "p"
        return f'<{tag} class="{_NO_MATHS}">{escape(block)}</{tag}>'
    (header, *body), n_labels = as_grid(block, level)
    styles = ["text-align:left"] * n_labels
    styles += ["text-align:right;white-space:nowrap"] * (len(header) - n_labels)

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


def _as_markdown(block: Block, level: float) -> str:
    if isinstance(block, str):
        return ("**{}**" if isinstance(block, Caption) else "{}").format(_literal(block))
    (header, *body), n_labels = as_grid(block, level)
    rule = [":--"] * n_labels + ["--:"] * (len(header) - n_labels)
    rows = [list(map(_literal, header)), rule]
    rows += [[*map(_literal, row[:n_labels]), *row[n_labels:]] for row in body]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _literal(text: str) -> str:
    """Give Markdown that shows just this text."""
    parts = _MENTION.split(printable(text).strip())
    return "".join(
        f"`{part}`" if i % 2 else escape(_MARKUP.sub(r"\\\g<0>", part), quote=False)
        for i, part in enumerate(parts)
    )


class Printable:
    """Shows its blocks as text or Markdown, or as HTML in a notebook."""

    def _blocks(self) -> tuple[list[Block], float]:
        """Give the blocks and their confidence level."""
        raise NotImplementedError

    def summary(self) -> None:
        """Print the tables and what their intervals are for. ``str`` gives the same text."""
        print(self)

    def to_markdown(self) -> str:
        """Return the summary as Markdown, for a pull request. Names in it stay plain text.

        Examples
        --------
        >>> from sklearn_bootci import bootstrap_predictions
        >>> y = [0, 1] * 10
        >>> print(bootstrap_predictions(y, y_pred=y, scoring="accuracy").to_markdown())
        ... # doctest: +ELLIPSIS
        | metric | estimate | 95% interval |
        | :-- | --: | --: |
        | accuracy | 1.00 | [0.84, 1.00] |
        ...
        """
        blocks, level = self._blocks()
        return "\n\n".join(_as_markdown(block, level) for block in blocks) + "\n"

    def __repr__(self) -> str:
        blocks, level = self._blocks()
        return "\n\n".join(
            printable(b) if isinstance(b, str) else _aligned(*as_grid(b, level)) for b in blocks
        )

    def _repr_html_(self) -> str:
        blocks, level = self._blocks()
        return "\n".join(as_html(block, level) for block in blocks)
