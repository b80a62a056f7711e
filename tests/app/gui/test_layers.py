"""Plain widgets know nothing of the window, and nothing that the workbench is made of needs it."""

import ast
from pathlib import Path

from scrubjay_app import gui

PACKAGE = Path(gui.__file__).parent
WORKBENCH = "shell.workbench"


def imported_by(module):
    path = PACKAGE.joinpath(*module.split(".")).with_suffix(".py")
    nodes = ast.walk(ast.parse(path.read_bytes())) if path.exists() else ()
    names = (node.module or "" for node in nodes if isinstance(node, ast.ImportFrom))
    return {
        name.removeprefix(f"{gui.__name__}.") for name in names if name.startswith(gui.__name__)
    }


def test_widgets_import_only_widgets():
    found = {
        name
        for path in PACKAGE.glob("widgets/*.py")
        for name in imported_by(f"widgets.{path.stem}")
    }
    assert found and all(name.startswith("widgets") for name in found)


def test_the_workbench_is_in_no_circle():
    reached, waiting = set(), imported_by(WORKBENCH)
    while waiting:
        reached.add(module := waiting.pop())
        waiting |= imported_by(module) - reached
    assert len(reached) > 10 and WORKBENCH not in reached
