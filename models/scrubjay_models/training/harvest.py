"""Collects the operations that real code performs, by running it with its operators watched."""

import ast
import contextlib
import copy
import doctest
import importlib.util
import io
import random
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from types import BuiltinFunctionType, ModuleType
from typing import Any

from scrubjay.prediction.operations import Operation
from scrubjay_models.bundled import vocabulary
from scrubjay_models.bundled.prompt import Indescribable, Prompt
from scrubjay_models.training.execution import OPERATORS
from scrubjay_models.training.exercises import EXERCISES
from scrubjay_models.training.families import Kind

DOCTESTED = (
    "_pydecimal",
    "collections",
    "difflib",
    "fractions",
    "http.cookies",
    "ipaddress",
    "pickletools",
    "statistics",
)
"""Standard modules that are written in Python, and whose examples touch no file or network."""

_PER_KIND = 120
_PER_PROGRAM = 50_000
_HARMLESS_IMPORTS = frozenset({"collections", "dataclasses", "functools", "itertools", "math"})
_SYMBOLS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.In: "in",
    ast.NotIn: "not in",
}


class _Enough(BaseException):
    """Ends a program that goes on too long, even one that catches every Exception."""


def harvest(modules: Iterable[str], programs: Iterable[Path] = ()) -> list[Operation]:
    """Distinct operations from these modules' doctests and exercises, and from these scripts."""
    found: dict[str, Operation] = {}
    with contextlib.redirect_stdout(io.StringIO()):
        for name in modules:
            found |= _from_doctests(name)
        for path in programs:
            found |= _from_program(path)
    return list(found.values())


def is_held_out(operation: Operation) -> bool:
    """A fifth of what is harvested is kept for evaluation."""
    return zlib.crc32(ascii(operation).encode()) % 5 == 0


def _from_doctests(name: str) -> dict[str, Operation]:
    specification = importlib.util.find_spec(name)
    if specification is None or not specification.origin or not specification.has_location:
        return {}
    tree, watcher = ast.parse(Path(specification.origin).read_bytes()), _Watcher()
    texts = [ast.get_docstring(node) for node in ast.walk(tree) if isinstance(node, _DOCUMENTED)]
    namespace = {"__name__": name, "__package__": specification.parent}
    watcher.run(tree, namespace)
    for text in filter(None, texts):
        with contextlib.suppress(ValueError, SyntaxError):
            for example in doctest.DocTestParser().get_examples(text):
                watcher.run(ast.parse(example.source), namespace)
    watcher.run(ast.parse(EXERCISES.get(name, "")), namespace)
    return watcher.operations


_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef)


def _from_program(path: Path) -> dict[str, Operation]:
    try:
        tree, watcher = ast.parse(path.read_bytes()), _Watcher()
    except SyntaxError:
        return {}
    if not any(map(_reaches_outside, ast.walk(tree))):
        watcher.run(tree, {"__name__": "__main__"})
    return watcher.operations


def _reaches_outside(node: ast.AST) -> bool:
    if isinstance(node, ast.Import):
        return any(each.name not in _HARMLESS_IMPORTS for each in node.names)
    if isinstance(node, ast.ImportFrom):
        return node.module not in _HARMLESS_IMPORTS
    return isinstance(node, ast.Name) and node.id in ("input", "open")


class _Watcher:
    def __init__(self) -> None:
        self.operations: dict[str, Operation] = {}
        self._counts: Counter[object] = Counter()
        self._allowance = 0
        self._random = random.Random(0)

    def run(self, tree: ast.Module, namespace: dict[str, Any]) -> None:
        watched = ast.fix_missing_locations(_Rewriter().visit(tree))
        namespace |= {"_operate_": self._operate, "_watched_": self._watched, "_tick_": self._tick}
        self._allowance = _PER_PROGRAM
        # Some examples fail on purpose; what they did until then still counts.
        with contextlib.suppress(Exception, SystemExit, _Enough):
            exec(compile(watched, "<harvest>", "exec"), namespace)

    def _operate(self, kind: Kind, name: str, *operands: object) -> object:
        self._keep(Operation(kind, name, operands))
        return OPERATORS[kind][name](*operands)

    def _tick(self) -> None:
        self._allowance -= 1
        if self._allowance < 0:
            raise _Enough

    def _watched(self, function: Any) -> Any:
        self._tick()
        if type(function) not in (BuiltinFunctionType, type):
            return function
        owner = getattr(function, "__self__", None)
        is_method = owner is not None and not isinstance(owner, ModuleType | type)
        kind: Kind = "method" if is_method else "call"
        name = ("math." if function.__module__ == "math" else "") + function.__name__
        if (kind, name) not in vocabulary.OPERATIONS or function is type:
            return function
        return self._recording(function, kind, name, (owner,) * is_method)

    def _recording(
        self, function: Callable[..., object], kind: Kind, name: str, receiver: tuple[object, ...]
    ) -> Callable[..., object]:
        def call(*arguments: object, **keywords: object) -> object:
            self._keep(Operation(kind, name, receiver + arguments, tuple(keywords.items())))
            return function(*arguments, **keywords)

        return call

    def _keep(self, operation: Operation) -> None:
        kind = (operation.name, *map(type, operation.operands))
        count = self._counts[kind]
        # Ever fewer of one kind are kept, so that one hot loop does not fill its quota.
        if count >= _PER_KIND or self._random.random() * count > 10:
            return
        if not _is_plain([operation.operands, operation.keywords], depth=6):
            return
        with contextlib.suppress(Indescribable):
            Prompt(operation)
            if (text := repr(operation)) not in self.operations:
                self.operations[text] = copy.deepcopy(operation)
                self._counts[kind] += 1


def _is_plain(value: Any, depth: int) -> bool:
    if type(value) is dict:
        value = [*value, *value.values()]
    if type(value) in (list, tuple, set):
        small = depth > 0 and len(value) <= 2 * vocabulary.MAX_ELEMENTS
        return small and all(_is_plain(each, depth - 1) for each in value)
    if type(value) is type:
        return value in vocabulary.TYPES
    return value is None or type(value) in (bool, int, float, str, bytes, range, slice)


class _Rewriter(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        return _binary(node.left, node.op, node.right) or node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        if len(node.ops) > 1:
            return node
        return _binary(node.left, node.ops[0], node.comparators[0]) or node

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.AST:
        self.generic_visit(node)
        if node.format_spec is None or node.conversion >= 0:
            return node
        watched = ast.Call(ast.Name("_watched_", ast.Load()), [ast.Name("format", ast.Load())], [])
        return ast.FormattedValue(ast.Call(watched, [node.value, node.format_spec], []), -1, None)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load):
            return node
        return _operation("subscript", "get", node.value, node.slice)

    def visit_While(self, node: ast.While | ast.For) -> ast.AST:
        self.generic_visit(node)
        node.body.insert(0, ast.Expr(ast.Call(ast.Name("_tick_", ast.Load()), [], [])))
        return node

    def visit_For(self, node: ast.For) -> ast.AST:
        return self.visit_While(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        node.func = ast.Call(ast.Name("_watched_", ast.Load()), [node.func], [])
        return node


def _binary(left: ast.expr, operator: ast.AST, right: ast.expr) -> ast.AST | None:
    name = _SYMBOLS.get(type(operator))
    return _operation("binary", name, left, right) if name else None


def _operation(kind: Kind, name: str, *operands: ast.expr) -> ast.AST:
    arguments = [ast.Constant(kind), ast.Constant(name), *operands]
    return ast.Call(ast.Name("_operate_", ast.Load()), arguments, [])
