"""A report as one self-contained HTML page."""

import warnings
from base64 import b64encode
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from io import BytesIO
from os import PathLike
from pathlib import Path
from string import Template
from typing import NamedTuple

from .displays import Display
from .facts import Facts
from .tables import Block, as_html

_COLUMNS_ON_A4 = 6
_SVG = {"svg.fonttype": "none", "svg.hashsalt": "", "text.usetex": False, "font.size": 10}


class Terms(NamedTuple):
    facts: Facts


class Matrix(NamedTuple):
    """A header, then rows that each start with a label. It wraps to fit paper or a phone."""

    cells: Sequence[Sequence[str]]

    def narrowest(self) -> "Matrix":
        """Turn it round if that spares it a wrap."""
        n_rows, n_columns = len(self.cells) - 1, len(self.cells[0]) - 1
        is_wide = n_columns > max(n_rows, _COLUMNS_ON_A4)
        return Matrix(list(zip(*self.cells, strict=True))) if is_wide else self


class Figure(NamedTuple):
    display: Display
    caption: str


class Gallery(NamedTuple):
    figures: Sequence[Figure]


class SmallPrint(NamedTuple):
    texts: Sequence[str]


Item = Block | Terms | Matrix | Figure | Gallery | SmallPrint


class Section(NamedTuple):
    heading: str
    items: Sequence[Item]
    is_folded: bool = False


def write_page(
    path: str | PathLike[str], title: str, sections: Sequence[Section], level: float
) -> None:
    parts = []
    for heading, items, is_folded in (section for section in sections if section.items):
        frame = "<details><summary>{}</summary>\n{}\n</details>"
        frame = frame if is_folded else "<section><h2>{}</h2>\n{}\n</section>"
        parts.append(frame.format(escape(heading), "\n".join(_html(own, level) for own in items)))
    template = Template(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
    page = template.substitute(title=escape(title), body="\n".join(parts))
    Path(path).write_text(page, encoding="utf-8")


def _html(item: Item, level: float) -> str:
    match item:
        case Terms(facts):
            pairs = (f"<dt>{escape(term)}</dt><dd>{escape(text)}</dd>" for term, text in facts)
            return f"<dl>{''.join(pairs)}</dl>"
        case Matrix(cells):
            return _matrix(cells)
        case Figure(display, caption):
            caption = f"<figcaption>{escape(caption)}</figcaption>"
            return f"<figure>{_image(display)}{caption}</figure>"
        case Gallery(figures):
            return f'<div class="plots">{"".join(_html(own, level) for own in figures)}</div>'
        case SmallPrint(texts):
            return "".join(f'<p class="small">{escape(text)}</p>' for text in texts)
    return as_html(item, level)


def _matrix(cells: Sequence[Sequence[str]]) -> str:
    (corner, *names), *rows = ([escape(cell) for cell in row] for row in cells)
    n_parts, parts = -(-len(names) // _COLUMNS_ON_A4), []
    size = -(-len(names) // n_parts)
    for start in range(0, len(names), size):
        own = names[start : start + size]
        header = "".join(f'<th scope="col">{name}</th>' for name in (corner, *own))
        parts.append(f'<tbody><tr class="names">{header}</tr>')
        for label, *values in rows:
            pairs = zip(own, values[start:], strict=False)
            data = "".join(f'<td data-name="{name}">{value}</td>' for name, value in pairs)
            parts.append(f'<tr><th scope="row">{label}</th>{data}</tr>')
        parts.append("</tbody>")
    return f'<table class="matrix">{"".join(parts)}</table>'


def _image(display: Display) -> str:
    # A bare figure needs no screen and leaves pyplot's state alone.
    from matplotlib import figure, rc_context

    svg = BytesIO()
    with rc_context(_SVG), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws the text
        display._fill(drawn := figure.Figure(figsize=display.size, layout="constrained"))
        drawn.savefig(svg, format="svg", metadata={"Date": None})
    source = "data:image/svg+xml;base64," + b64encode(svg.getvalue()).decode()
    return f'<img alt="{escape(display.description)}" src="{source}">'
