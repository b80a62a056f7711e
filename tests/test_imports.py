"""Imports run one way: app, then models, then engine."""

import ast
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
HEAVY = {"PySide6", "llama_cpp", "torch"}


def imports(folder):
    for path in sorted((ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name.partition(".")[0]) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield path, node.module.partition(".")[0]


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("engine", {"scrubjay_models", "scrubjay_app", *HEAVY}),
        ("models", {"scrubjay_app", "PySide6"}),
        ("app", {"llama_cpp", "torch"}),
    ],
)
def test_no_layer_imports_one_above_it(folder, forbidden):
    found = list(imports(folder))
    assert found
    assert [(path, name) for path, name in found if name in forbidden] == []


def test_the_recorder_needs_only_the_standard_library():
    names = {name for _, name in imports("engine/scrubjay/recorder")}
    assert names and names <= sys.stdlib_module_names
