"""The checks in a program's tests, and telling from a stream of steps how each one went."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePath

from scrubjay.assistant.edits.parsed import blocks_of
from scrubjay.assistant.edits.scope import Function, own_nodes
from scrubjay.assistant.fixing.workspace.protected import is_check, is_test_file, protection
from scrubjay.recording.recording import Recording
from scrubjay.source.names import called_name
from scrubjay.source.parsing import parse_module, parse_quietly
from scrubjay.source.statements import lines_of

_EXPECTS_EXCEPTION = ("raises", "assertRaises", "assertRaisesRegex")
_TOLERANCE = 0.001
"""The model does not get the last digits of a float right, so no check may ask for them."""
_CONDITIONS = {
    "assertEqual": "_0 == _1",
    "assertNotEqual": "_0 != _1",
    "assertTrue": "_0",
    "assertFalse": "not _0",
    "assertIs": "_0 is _1",
    "assertIsNot": "_0 is not _1",
    "assertIsNone": "_0 is None",
    "assertIsNotNone": "_0 is not None",
    "assertIn": "_0 in _1",
    "assertNotIn": "_0 not in _1",
    "assertLess": "_0 < _1",
    "assertLessEqual": "_0 <= _1",
    "assertGreater": "_0 > _1",
    "assertGreaterEqual": "_0 >= _1",
    "assertIsInstance": "isinstance(_0, _1)",
    "assertAlmostEqual": f"abs(_0 - _1) < {_TOLERANCE}",
    "assertCountEqual": "sorted(_0) == sorted(_1)",
    **{f"assert{kind}Equal": "_0 == _1" for kind in ("List", "Dict", "Set", "Tuple", "MultiLine")},
}


@dataclass(frozen=True)
class Check:
    """An `assert`, a call such as `self.assertEqual`, or a block that expects an exception."""

    file: str
    function: str
    lines: range
    expects_exception: bool = False


class TestCode:
    """Which lines of a recording's sources are tests, and so say what was meant."""

    __test__ = False  # Not for pytest to collect.

    def __init__(self, recording: Recording) -> None:
        self._lines: dict[str, set[int]] = {}
        self._checks: dict[tuple[str, str, int], Check] = {}
        self._recording = recording
        texts = recording.sources.items()
        self._checking_files = {f for f, text in texts if "assert" in text or "raises" in text}
        self._names = _relative_names(recording)

    def lines(self, file: str) -> set[int]:
        """Those that are never varied."""
        if file not in self._lines:
            self._read(file)
        return self._lines[file]

    def check_at(self, file: str, function: str, line: int) -> Check | None:
        if file in self._checking_files:
            self.lines(file)
        return self._checks.get((file, function, line))

    def is_test_file(self, file: str) -> bool:
        recording, names = self._recording, self._names
        script = names.get(recording.main_file or "", "") if recording.settings.script else ""
        text = recording.sources.get(file, "")
        return is_test_file(names.get(file, file), text, script, "", names.values())

    def _read(self, file: str) -> None:
        recording, whole = self._recording, self.is_test_file(file)
        text = recording.sources.get(file, "")
        exit_is_verdict = recording.ending.outcome == "exited"
        tests = protection(text, whole, self._names.values(), exit_is_verdict)
        self._lines[file] = tests.lines
        tree = parse_quietly(text) if tests.judges or whole else None
        for owner in ast.walk(tree) if tree else ():
            is_test = isinstance(owner, Function) and lines_of(owner).start in tests.functions
            if is_test or owner is tree:
                for check in _checks_in(file, owner):
                    for line in check.lines:
                        self._checks.setdefault((file, check.function, line), check)


def _relative_names(recording: Recording) -> Mapping[str, str]:
    """A project that lies under someone's `tests` folder is not all tests."""
    parts = {file: PurePath(file.replace("\\", "/")).parts for file in recording.sources}
    folders = zip(*(each[:-1] for each in parts.values()), strict=False)
    shared = next((n for n, names in enumerate(folders) if len(set(names)) > 1), None)
    if shared is None:
        shared = min(map(len, parts.values()), default=1) - 1
    return {file: "/".join(each[shared:]) for file, each in parts.items()}


def _checks_in(file: str, owner: ast.AST) -> Iterator[Check]:
    name = getattr(owner, "name", "<module>")
    for node in own_nodes(owner):
        if isinstance(node, ast.stmt) and (is_check(node) or _expected_exception(node)):
            yield Check(file, name, lines_of(node), _expected_exception(node) is not None)


def _expected_exception(node: ast.AST) -> tuple[ast.expr, list[ast.stmt]] | None:
    """The exception of `with raises(E): body` or of `raises(E, f, x)`, and what is to raise it."""
    match node:
        case ast.With(items=[ast.withitem(context_expr=ast.Call(args=[kind, *_]) as call)]):
            return (kind, node.body) if called_name(call) in _EXPECTS_EXCEPTION else None
        case ast.Expr(value=ast.Call(args=[kind, function, *arguments]) as call):
            if called_name(call) in _EXPECTS_EXCEPTION[:2]:
                inner = ast.copy_location(ast.Call(function, arguments, call.keywords), call)
                return kind, [ast.copy_location(ast.Expr(inner), node)]
    return None


def rewrite_as_asserts(tree: ast.Module) -> None:
    """The walker does not follow unittest or pytest, so say what their checks mean in Python."""
    for node in ast.walk(tree):
        for block in blocks_of(node):
            block[:] = [_as_assert(statement) for statement in block]


def _as_assert(node: ast.stmt) -> ast.stmt:
    if expected := _expected_exception(node):
        form = _template("try: _\nexcept _0: pass\nelse: assert False", [expected[0]], node)
        assert isinstance(form, ast.Try)
        form.body = expected[1]
        return form
    match node:
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr=name), args=arguments)):
            condition = _CONDITIONS.get(name, "")
            if 0 < condition.count("_") <= len(arguments):
                return _template(f"assert {condition}", arguments, node)
        case ast.Assert(test=ast.Compare(left=left, ops=[ast.Eq()], comparators=[right])) if (
            called_name(right) == "approx" and isinstance(right, ast.Call) and right.args
        ):
            return _template(f"assert abs(_0 - _1) < {_TOLERANCE}", [left, right.args[0]], node)
        case ast.Assert(
            test=ast.Compare(left=left, comparators=[ast.Constant(value=float(most)) as limit])
        ) if called_name(left) in ("abs", "fabs"):
            limit.value = max(most, _TOLERANCE)
        case ast.With(items=[ast.withitem(context_expr=call)]) if called_name(call) == "subTest":
            return ast.copy_location(ast.If(_at(ast.Constant(True), node), node.body, []), node)
    return node


def _at(node: ast.expr, place: ast.stmt) -> ast.expr:
    return ast.copy_location(node, place)


def _template(text: str, parts: list[ast.expr], place: ast.stmt) -> ast.stmt:
    """The statement in `text`, on the lines of `place`, with `_0` and `_1` filled in."""

    class Filling(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.AST:
            return parts[int(node.id[1])] if node.id in ("_0", "_1") else node

    statement = parse_module(text).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, place)
    Filling().visit(statement)
    return statement


class CheckTracker:
    """Follows one thread's steps, recorded or imagined, and says when a check ends."""

    def __init__(self, check: Check | None = None, depth: int = 0) -> None:
        self.check = check
        """The one that is under way."""
        self.depth = depth

    def ends(self, event: str, line: int, depth: int, unwinding: bool) -> bool | None:
        """Whether the check passed, if this step shows that it is over."""
        check = self.check
        if check is None or depth > self.depth:
            return None
        if unwinding or (event == "exception" and not check.expects_exception):
            return False
        return True if event == "return" or line not in check.lines else None

    def begin(self, check: Check | None, depth: int) -> None:
        self.check, self.depth = check, depth
