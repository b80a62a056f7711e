"""Running a teacher's checks against a program that is loaded. Standard library of 3.9 only.

The checks may use its functions without importing them, or import them from any name that is no
installed module: a check written for `solution.py` then serves for every student's file.
"""

from __future__ import annotations

import ast
import builtins
import functools
import importlib.util
import inspect
import sys
import traceback
import types
import unittest
from collections.abc import Callable
from typing import Any

from .messages import CallReply
from .results import is_plain

CHECKS_FILE = "test_scrubjay_checks.py"
_CALLS_KEPT = 40


def run_checks(load: Callable[[], dict[str, Any]], checks: str, module: str) -> CallReply:
    calls: list[tuple[str, str, bool]] = []
    try:
        names = load()
        program = types.ModuleType(module)
        noted = {name: _noting(value, names, calls) for name, value in names.items()}
        names.update(noted)
        vars(program).update(noted)
        tree = ast.parse(checks)
        for name in [module, *_missing_modules(tree)]:
            sys.modules[name] = program
        _run(tree, checks, {n: value for n, value in noted.items() if not n.startswith("__")})
    except BaseException as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno or 0 for frame in frames if frame.filename.endswith(CHECKS_FILE)]
        said = traceback.format_exception_only(type(error), error)[-1].strip()
        return {"calls": calls, "failure": (lines[-1] if lines else 0, said[:300])}
    return {"calls": calls, "failure": None}


def _noting(function: Any, names: dict[str, Any], calls: list[tuple[str, str, bool]]) -> Any:
    if getattr(inspect.unwrap(function), "__globals__", None) is not names:
        return function
    name, signature = function.__name__, inspect.signature(function)
    kept: set[tuple[str, bool]] = set()

    @functools.wraps(function)
    def noting(*arguments: Any, **keywords: Any) -> Any:
        direct = sys._getframe(1).f_globals is not names
        if len(kept) < _CALLS_KEPT:
            bound = signature.bind(*arguments, **keywords)
            values = list(bound.args)
            text = repr(values) if is_plain(values) and not bound.kwargs else ""
            if (text, direct) not in kept:
                kept.add((text, direct))
                calls.append((name, text, direct))
        return function(*arguments, **keywords)

    return noting


def _missing_modules(tree: ast.Module) -> list[str]:
    found = [n.module or "" for n in ast.walk(tree) if isinstance(n, ast.ImportFrom)]
    found += [a.name for n in ast.walk(tree) if isinstance(n, ast.Import) for a in n.names]
    names = [name for name in found if name.isidentifier() and name != "pytest"]
    return [n for n in names if n not in sys.modules and importlib.util.find_spec(n) is None]


def _run(tree: ast.Module, checks: str, given: dict[str, Any]) -> None:
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    tests = [function for function in functions if function.name.startswith("test")]
    if any(test.args.args or test.decorator_list for test in tests) or any(
        node.name.startswith("Test") and not node.bases for node in classes
    ):
        _run_pytest(checks, given)
        return
    # Starting pytest takes far longer than plain test functions do.
    is_suite = tests or any("TestCase" in ast.dump(node) for node in classes)
    names = {**given, "__name__": "checks" if is_suite else "__main__"}
    exec(compile(tree, CHECKS_FILE, "exec"), names)
    for test in tests:
        names[test.name]()
    for made in (names[node.name] for node in classes):
        if issubclass(made, unittest.TestCase):
            unittest.defaultTestLoader.loadTestsFromTestCase(made).debug()


def _run_pytest(checks: str, given: dict[str, Any]) -> None:
    errors: list[BaseException] = []

    class Plugin:
        def pytest_exception_interact(self, call: Any) -> None:
            errors.append(call.excinfo.value)

    with open(CHECKS_FILE, "w", encoding="utf-8") as file:
        file.write(checks)
    vars(builtins).update({name: given[name] for name in given if not hasattr(builtins, name)})
    options = ["-qx", "-s", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", "--noconftest"]
    status = importlib.import_module("pytest").main([*options, CHECKS_FILE], [Plugin()])
    if status:
        raise errors[0] if errors else RuntimeError(f"pytest ended with status {int(status)}")
