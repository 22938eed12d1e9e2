from html import escape
from pathlib import Path

project = "sklearn-bootci"
extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc", "sphinx_gallery.gen_gallery"]
html_theme = "furo"
html_title = project
exclude_patterns = ["_build", "examples"]
myst_heading_anchors = 3
autodoc_default_options = {"members": True, "member-order": "bysource"}
autodoc_typehints = "none"
numpydoc_show_class_members = False


def embed_reports(block, block_vars, gallery_conf):
    """Show each HTML report that an example has written, in a frame."""
    text = ""
    for report in Path(block_vars["src_file"]).parent.glob("*.html"):
        page = escape(report.read_text("utf-8")).replace("\n", "&#10;")
        frame = f'<iframe title="Report" srcdoc="{page}" width="100%" height="900"></iframe>'
        text += f".. raw:: html\n\n    {frame}\n\n"
        report.unlink()
    return text


sphinx_gallery_conf = {
    "examples_dirs": "examples",
    "gallery_dirs": "gallery",
    "filename_pattern": ".",
    "ignore_pattern": "simulated_",
    "image_scrapers": ("matplotlib", embed_reports),
    "capture_repr": (),
    "download_all_examples": False,
    "write_computation_times": False,
    "within_subsection_order": "FileNameSortKey",
}
suppress_warnings = ["config.cache"]  # a function in the configuration cannot be pickled
