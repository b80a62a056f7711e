"""Imports run one way: app, then models, then engine, and downward through the engine's layers."""

import ast
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
HEAVY = {"PySide6", "llama_cpp", "torch"}
ENGINE_LAYERS = [
    {"__init__", "library", "notebook", "pytest_plugin"},
    {"lessons"},
    {"assistant", "export"},
    {"prediction"},
    {"session"},
    {"navigation"},
    {"recording"},
    {"processes"},
    {"source", "interpreters", "language_model"},
    {"files", "paths", "monitor"},
    {"errors"},
    {"recorder"},
]


def imports(folder):
    for path in sorted((ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield from ((path, f"{node.module}.{alias.name}") for alias in node.names)


def packages(folder):
    return [(path, name.partition(".")[0]) for path, name in imports(folder)]


def engine_imports():
    """Pairs of the engine's top-level parts, with the file in which one imports the other."""
    for path, name in imports("engine/scrubjay"):
        package, _, rest = name.partition(".")
        user = path.relative_to(ROOT / "engine/scrubjay").parts[0].removesuffix(".py")
        if package == "scrubjay" and rest and (used := rest.partition(".")[0]) != user:
            yield user, used, path


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("engine", {"scrubjay_models", "scrubjay_app", *HEAVY}),
        ("models", {"scrubjay_app", "PySide6"}),
        ("app", {"llama_cpp", "torch"}),
    ],
)
def test_no_layer_imports_one_above_it(folder, forbidden):
    found = packages(folder)
    assert found
    assert [(path, name) for path, name in found if name in forbidden] == []


def test_the_recorder_needs_only_the_standard_library():
    names = {name for _, name in packages("engine/scrubjay/recorder")}
    assert names and names <= sys.stdlib_module_names


def test_the_engine_imports_only_downward():
    height = {part: -n for n, layer in enumerate(ENGINE_LAYERS) for part in layer}
    found = [each for each in engine_imports() if each[0] != "__init__"]
    assert found
    assert [(path, used) for user, used, path in found if height[used] >= height[user]] == []


def test_prediction_knows_nothing_of_the_recorder():
    assert [path for *pair, path in engine_imports() if pair == ["prediction", "recorder"]] == []
