"""Imports point only to earlier layers, and only to scikit-learn's public modules."""

import ast
from pathlib import Path

import pytest

import sklearn_bootci

PACKAGE = Path(sklearn_bootci.__file__).parent
MAY_IMPORT = {
    "_arrays": set(),
    "_boundary": {"_arrays"},
    "_engines": {"_arrays", "_boundary"},
    "_views": {"_arrays"},
    "_api": {"_arrays", "_boundary", "_engines", "_views"},
}


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_follow_the_layers(layer):
    trees = [ast.parse(path.read_text("utf-8")) for path in (PACKAGE / layer).rglob("*.py")]
    modules = {
        n.module or "" for tree in trees for n in ast.walk(tree) if isinstance(n, ast.ImportFrom)
    }
    assert {module.split(".")[0] for module in modules} & set(MAY_IMPORT) <= MAY_IMPORT[layer]
    assert not [module for module in modules if module.startswith("sklearn.") and "._" in module]
