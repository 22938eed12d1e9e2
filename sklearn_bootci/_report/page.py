"""A report as one self-contained HTML page."""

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
from .tables import Block, as_html


class Section(NamedTuple):
    heading: str
    blocks: Sequence[Block] = ()
    displays: Sequence[Display] = ()


def write_page(
    path: str | PathLike[str], title: str, sections: Sequence[Section], level: float
) -> None:
    body = "\n".join(
        f"<h2>{escape(heading)}</h2>\n{as_html(blocks, level)}\n"
        f'<div class="plots">{"".join(map(_image, displays))}</div>'
        for heading, blocks, displays in sections
        if blocks or displays
    )
    template = Template(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
    Path(path).write_text(template.substitute(title=escape(title), body=body), encoding="utf-8")


def _image(display: Display) -> str:
    # A bare figure needs no screen and leaves pyplot's state alone.
    from matplotlib.figure import Figure

    figure, svg = Figure(figsize=display.size, layout="constrained"), BytesIO()
    display.plot(figure.subplots())
    figure.savefig(svg, format="svg", metadata={"Date": None})
    source = "data:image/svg+xml;base64," + b64encode(svg.getvalue()).decode()
    return f'<img alt="{escape(display.description)}" src="{source}">'
