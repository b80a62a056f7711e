"""Read a source file once, and find on each line the expressions that might change an object."""

from __future__ import annotations

import ast
import sys
from _warnings import filters as built_in_filters

from ..interpreter import COMPREHENSIONS_ARE_INLINED
from .callees import CHANGING_NAMES, HARMLESS_BUILTINS, LAZY_CALLERS

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_BLOCK_FIELDS = ("body", "orelse", "finalbody", "handlers", "cases")
_LIFETIME_NAMES = frozenset({"weakref", "gc", "getrefcount", "tracemalloc"})
_NAMESPACE_NAMES = frozenset({"vars", "globals", "locals", "__dict__", "f_locals", "f_globals"})
_PLAIN_STATEMENTS = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.If, ast.While, ast.For)
_READ_AT_ONCE = (ast.Subscript, ast.Attribute, ast.Compare, ast.For, ast.comprehension)


class Statement:
    """A simple statement or the header of a compound one; or what is nested in one.

    A lambda or a generator expression runs in a frame of its own, so it counts apart.
    """

    __slots__ = ("binds_last", "escapes", "nodes", "parents", "stored")

    def __init__(self) -> None:
        self.nodes: list[ast.AST] = []
        """Calls, subscripts, stores to attributes, augmented assignments, star imports."""
        self.parents: dict[ast.AST, ast.AST] = {}
        self.stored: list[str] = []
        self.binds_last = True
        self.escapes = False
        """It hands out a namespace as a dictionary, or sets a signal handler or an operator: after
        it, things can change with no line to show for it."""


class Source:
    def __init__(self, data: bytes) -> None:
        self.outer: dict[int, list[Statement]] = {}
        self.inner: dict[int, list[Statement]] = {}
        self.watches_lifetimes = False
        self._bound: set[str] = set()
        self._attributes: set[str] = set()
        self._defined: set[str] = set()
        self._imports_everything = False
        self._read(_parse(data))
        self.defined = self._defined - self._bound
        """Names that only `def` and `class` bind, so that calling one is calling Python code."""
        shadowed = self._bound | self._defined
        self.builtins = HARMLESS_BUILTINS - shadowed
        self.trusts_names = not self._imports_everything

    def assigns_attribute(self, name: str) -> bool:
        return name in self._attributes

    def _read(self, tree: ast.AST) -> None:
        todo: list[tuple[ast.AST, str]] = [(node, "") for node in ast.iter_child_nodes(tree)]
        for node, owner in todo:
            header: list[ast.AST] = []
            inside = node.name.lstrip("_") if isinstance(node, ast.ClassDef) else owner
            for field, value in ast.iter_fields(node):
                parts = value if isinstance(value, list) else [value]
                if field in _BLOCK_FIELDS:
                    todo += [(part, inside) for part in parts]
                else:
                    header += [part for part in parts if isinstance(part, ast.AST)]
            self._read_header(node, header, owner)

    def _read_header(self, root: ast.AST, header: list[ast.AST], owner: str) -> None:
        outer, inner = Statement(), Statement()
        lines: set[int] = {getattr(root, "lineno", 0)}
        if not any(hasattr(root, field) for field in _BLOCK_FIELDS):
            lines.add(getattr(root, "end_lineno", 0))
        self._note(root, root, outer, owner)
        outer.binds_last = isinstance(root, _PLAIN_STATEMENTS)
        todo = [(part, root, False) for part in header]
        for node, parent, nested in todo:
            lines.update((getattr(node, "lineno", 0), getattr(node, "end_lineno", 0)))
            self._note(node, parent, inner if nested else outer, owner)
            has_frame = isinstance(node, (ast.Lambda, ast.GeneratorExp)) or (
                isinstance(node, _COMPREHENSIONS) and not COMPREHENSIONS_ARE_INLINED
            )
            if has_frame and not nested:
                todo += [(part, node, False) for part in _evaluated_outside(node)]
            elif isinstance(node, _COMPREHENSIONS) and not nested:
                # In a class body, even an inlined comprehension keeps its frame.
                todo += [(part, node, True) for part in ast.iter_child_nodes(node)]
            todo += [(part, node, nested or has_frame) for part in ast.iter_child_nodes(node)]
        lines.discard(0)
        for line in range(min(lines, default=0), max(lines, default=0) + 1):
            self.outer.setdefault(line, []).append(outer)
            self.inner.setdefault(line, []).append(inner)

    def _note(self, node: ast.AST, parent: ast.AST, statement: Statement, owner: str) -> None:
        statement.parents[node] = parent
        if isinstance(node, ast.Name):
            node.id = _mangled(node.id, owner)
            if not isinstance(node.ctx, ast.Load):
                statement.stored.append(node.id)
                statement.binds_last &= _is_plain_target(node, statement.parents)
                self._bound.add(node.id)
        elif isinstance(node, ast.Attribute):
            node.attr = _mangled(node.attr, owner)
            if not isinstance(node.ctx, ast.Load):
                statement.nodes.append(node)
                self._bound.add(node.attr)
                self._attributes.add(node.attr)
        elif isinstance(node, (ast.Call, ast.Subscript, ast.AugAssign)):
            statement.nodes.append(node)
        elif isinstance(node, _DEFINITIONS):
            (self._bound if node.decorator_list else self._defined).add(node.name)
        elif isinstance(node, ast.arg):
            self._bound.add(node.arg)
        elif isinstance(node, ast.alias):
            self._note_import(node, parent, statement)
        elif isinstance(getattr(node, "name", None), str):  # `except … as`, or a pattern.
            self._bound.add(node.name)  # type: ignore[attr-defined]
        name = last_name(node.func if isinstance(node, ast.Call) else node)
        self.watches_lifetimes |= name in _LIFETIME_NAMES
        if (isinstance(node, ast.Call) and name == "signal") or _makes_an_operator(node):
            statement.escapes = True
        elif name in _NAMESPACE_NAMES and not isinstance(node, ast.Name):
            statement.escapes |= not _is_used_at_once(parent)

    def _note_import(self, node: ast.alias, parent: ast.AST, statement: Statement) -> None:
        self._bound.add((node.asname or node.name).partition(".")[0])
        self.watches_lifetimes |= not _LIFETIME_NAMES.isdisjoint(
            (node.name, getattr(parent, "module", ""))
        )
        if node.name == "*":
            statement.nodes.append(node)
            self._imports_everything = True


def last_name(node: ast.AST) -> str:
    """`c` in `c` or in `a.b.c`."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def is_consumed_by(parent: ast.AST | None) -> bool:
    """Is an iterator or a mapping in this place used up there and then?"""
    if not isinstance(parent, ast.Call):
        return isinstance(parent, ast.Starred)
    name = last_name(parent.func)
    keeps = name in LAZY_CALLERS or name in ("zip", "enumerate", "next")
    return not keeps and (name in HARMLESS_BUILTINS or name in ("join", "deque", "dumps", "pprint"))


def _makes_an_operator(node: ast.AST) -> bool:
    """As `__lshift__ = log.append` does. `dict.__setitem__` and its like change only `self`."""
    if not isinstance(node, ast.Assign) or not isinstance(node.value, ast.Attribute):
        return False
    is_bound = (
        node.value.attr in CHANGING_NAMES and last_name(node.value.value) not in HARMLESS_BUILTINS
    )
    return is_bound and any(last_name(target).endswith("__") for target in node.targets)


def _is_plain_target(name: ast.AST, parents: dict[ast.AST, ast.AST]) -> bool:
    return isinstance(parents[name], (ast.Assign, ast.AugAssign, ast.For))


def _is_used_at_once(parent: ast.AST) -> bool:
    if isinstance(parent, ast.keyword):
        return parent.arg is None
    return isinstance(parent, (*_READ_AT_ONCE, ast.FormattedValue, ast.BinOp)) or is_consumed_by(
        parent
    )


def _evaluated_outside(node: ast.AST) -> list[ast.AST]:
    if isinstance(node, ast.Lambda):
        return [node.args]
    return [node.generators[0].iter]  # type: ignore[attr-defined]


def _mangled(name: str, owner: str) -> str:
    is_private = owner and name.startswith("__") and not name.endswith("__")
    return f"_{owner}{name}" if is_private else name


def _parse(data: bytes) -> ast.AST:
    # Python has already shown this file's warnings, and must not show them twice.
    filters = getattr(sys.modules.get("warnings"), "filters", built_in_filters)
    filters.insert(0, ("ignore", None, Warning, None, 0))
    try:
        tree: ast.AST = compile(data, "<recorded>", "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
    finally:
        del filters[0]
    return tree
