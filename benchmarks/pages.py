"""Write measured tables into the docs."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def markdown(frame):
    rows = [frame.columns, ["---"] * frame.shape[1], *frame.to_numpy()]
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in rows)


def publish(page, name, text):
    """Replace what stands between the comments ``name`` and ``/name`` on a page."""
    path = DOCS / page
    pattern = re.compile(rf"(<!-- {name} -->\n).*?(<!-- /{name} -->)", re.DOTALL)
    updated, count = pattern.subn(lambda m: f"{m[1]}\n{text}\n\n{m[2]}", path.read_text("utf-8"))
    if count != 1:
        raise ValueError(f"{page} must mark exactly one place for {name}.")
    path.write_text(updated, "utf-8")
