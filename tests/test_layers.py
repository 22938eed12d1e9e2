"""Imports point one way, and only to scikit-learn's public modules."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import sklearn_bootci

PACKAGE = Path(sklearn_bootci.__file__).parent
FOLDERS = ["_data", "_resampling", "_inference", "_metrics", "_predictions", "_fitting", "_report"]


def imports():
    """Give what each module imports, also within functions and for type checkers alone."""
    graph = {}
    for path in PACKAGE.rglob("*.py"):
        module = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        graph[module] = set()
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                name = "." * node.level + (node.module or "")
                source = resolve_name(name, module.rpartition(".")[0])
                graph[module] |= {source, *(f"{source}.{alias.name}" for alias in node.names)}
    return graph


def test_there_is_no_import_cycle():
    order = list(TopologicalSorter(imports()).static_order())
    assert order.index("sklearn_bootci._results") < order.index("sklearn_bootci._evaluator")


def test_folders_import_only_from_earlier_folders():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(FOLDERS)
    for module, sources in imports().items():
        if (folder := module.split(".")[1]) in FOLDERS:
            ours = {name.split(".")[1] for name in sources if name.startswith("sklearn_bootci.")}
            assert not ours & set(FOLDERS[FOLDERS.index(folder) + 1 :]), module


def test_only_public_modules_of_scikit_learn_are_imported():
    sources = set().union(*imports().values())
    private = {source for source in sources if source.startswith("sklearn.") and "._" in source}
    assert private == {"sklearn.utils._safe_indexing"}  # documented, despite its name
