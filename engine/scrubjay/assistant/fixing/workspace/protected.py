"""Telling tests from the code that they test. Tests are never edited."""

import ast
import builtins
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from scrubjay.assistant.edits.parsed import Parsed, is_docstring
from scrubjay.assistant.edits.scope import Function, own_nodes
from scrubjay.source.names import called_name, names_in
from scrubjay.source.parsing import parse_quietly
from scrubjay.source.statements import lines_of

_TEST_FILE = re.compile(r"(.*/)?(tests?/.*|(tests?|conftest|tests?_[^/]*|[^/]*_tests?)\.py)")
_TEST_NAME = re.compile(r"_*(test(?:s?$|s?_|[A-Z\d])|self_?test)|.*_tests?$")
_DRIVER_NAME = re.compile(r"_*(check|verify|main|run|expect|assert)")


@dataclass
class Protection:
    """The parts of one file that are tests."""

    lines: set[int] = field(default_factory=set)
    functions: list[int] = field(default_factory=list)
    """The first line of each test function."""
    checks: dict[int, str] = field(default_factory=dict)
    """Lines that start an assert of a test, which can fail without ending that test."""
    judges: bool = False
    """Whether anything here checks a result."""


def is_test_file(name: str, text: str, script: str, command: str, project: Iterable[str]) -> bool:
    """A script that is called `test.py`, and stands alone, may be anyone's first program.

    `project` is the names of all the files.
    """
    named = re.search(rf"(?<![\w.-]){re.escape(PurePosixPath(name).name)}\b", command)
    if name != script:
        return bool(_TEST_FILE.fullmatch(name) or named)
    tree = parse_quietly(text)
    return bool(tree and _TEST_FILE.fullmatch(name) and _imports_project(tree, project))


def _imports_project(tree: ast.Module, project: Iterable[str]) -> bool:
    own = {part.removesuffix(".py") for name in project for part in name.split("/")}
    modules = [n.module or "" for n in ast.walk(tree) if isinstance(n, ast.ImportFrom)]
    modules += [a.name for n in ast.walk(tree) if isinstance(n, ast.Import) for a in n.names]
    return any(module.partition(".")[0] in own for module in modules)


def is_check(node: ast.AST) -> bool:
    return isinstance(node, ast.Assert) or (
        isinstance(node, ast.Expr) and called_name(node.value).startswith("assert")
    )


def _judges(node: ast.AST) -> bool:
    if isinstance(node, ast.If):  # As in `if f(2) != 3: sys.exit("wrong")`.
        match node.test:
            case ast.Compare(left=ast.Call(func=ast.Name(id=name)), ops=[ast.NotEq()]):
                return not hasattr(builtins, name) and any(map(_fails, node.body))
    return is_check(node)


def _gives_verdict(node: ast.AST) -> bool:
    return called_name(node) == "exit" or getattr(node, "id", "") in (
        "SystemExit",
        "AssertionError",
    )


def _home_made_tests(tree: ast.Module) -> list[ast.stmt]:
    """What decides the exit status: top-level statements, `main()`, and the likes of `check()`."""
    exiting = [node for node in tree.body if any(map(_gives_verdict, ast.walk(node)))]
    top_level = [node for node in exiting if not isinstance(node, Function | ast.ClassDef)]
    drivers = [
        node
        for node in tree.body
        if isinstance(node, Function)
        and _DRIVER_NAME.match(node.name)
        and (node in exiting or (top_level and node.name == "main"))
    ]
    return [*top_level, *drivers]


def _fails(statement: ast.stmt) -> bool:
    match statement:
        case ast.Raise(exc=ast.expr() as error):
            return bool(names_in(error) & {"AssertionError", "SystemExit"})
        case ast.Expr(value=ast.Call(args=[ast.Constant() | ast.JoinedStr() as status]) as call):
            return called_name(call) == "exit" and getattr(status, "value", 1) != 0
    return False


def _is_test(node: ast.AST) -> bool:
    if isinstance(node, ast.ClassDef):
        bases = " ".join(map(ast.unparse, node.bases))
        return "TestCase" in bases or bool(re.match(r"Test(?![a-z])|Tests", node.name))
    if not isinstance(node, Function):
        return False
    parts = list(own_nodes(node))
    checks = sum(map(_judges, parts))
    returns = any(isinstance(part, ast.Return | ast.Yield) and part.value for part in parts)
    if _TEST_NAME.match(node.name):
        return bool(checks) or not returns
    if returns and node.name != "main":
        return False
    others = sum(isinstance(part, ast.Assign | ast.AugAssign | ast.Expr) for part in parts)
    return bool(checks) and (bool(_DRIVER_NAME.match(node.name)) or checks >= others)


def protection(text: str, whole: bool, project: Iterable[str], exit_is_verdict: bool) -> Protection:
    found = Protection(set(range(1, text.count("\n") + 2)) if whole else set())
    tree = parse_quietly(text)
    if tree is None:
        starts = (n for n, line in enumerate(text.split("\n"), 1) if line.lstrip()[:6] == "assert")
        found.lines.update(starts)
        return found
    parsed = Parsed(text, tree)
    tests = [node for node in tree.body if whole or _is_test(node)]
    if exit_is_verdict and (home_made := _home_made_tests(tree)):
        tests += home_made
        found.judges = True
    definitions = [
        n for n in tree.body if isinstance(n, Function | ast.ClassDef) and n not in tests
    ]
    top_level = [n for n in tree.body if n not in definitions and n not in tests]
    judging = [node for node in top_level if any(map(_judges, ast.walk(node)))]
    if (tests or judging) and (definitions or _imports_project(tree, project)):
        used = set().union(*map(names_in, definitions))
        tests += [node for node in top_level if node in judging or not _defines(node, used)]
    for node in tests:
        found.lines.update(lines_of(node))
        found.functions += [lines_of(f).start for f in ast.walk(node) if isinstance(f, Function)]
    for part in (part for node in {*tests, *judging} for part in ast.walk(node)):
        if isinstance(part, ast.stmt) and _judges(part):
            found.judges = True
            found.lines.update(lines_of(part))
            if is_check(part) and _can_fail_softly(parsed, part):
                found.checks[part.lineno] = parsed.lines[part.lineno - 1]
    for part in ast.walk(tree):
        if isinstance(part, ast.stmt) and (is_docstring(part) or isinstance(part, ast.Assert)):
            found.lines.update(lines_of(part))
        elif isinstance(part, ast.If) and "__name__" in names_in(part.test):
            found.lines.add(part.lineno)
    return found


def _defines(node: ast.stmt, used: set[str]) -> bool:
    """Whether a statement of the module belongs to the program, not to its tests."""
    match node:
        case ast.Import() | ast.ImportFrom():
            return True
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name in used and name.isupper()
    return False


def _can_fail_softly(parsed: Parsed, node: ast.stmt) -> bool:
    """Not where something is waiting for its exception."""
    for ancestor in parsed.ancestors(node):
        if isinstance(ancestor, ast.Try | ast.With):
            return False
        decorators = " ".join(map(ast.unparse, getattr(ancestor, "decorator_list", ())))
        if re.search("xfail|expectedFailure|given", decorators):
            return False
    return parsed.stands_alone(node)
