"""Read a source file once, and find on each line the expressions that might change an object."""

from __future__ import annotations

import ast
import sys
from _warnings import filters as built_in_filters

from ..interpreter import COMPREHENSIONS_ARE_INLINED
from .callees import CHANGING_NAMES, HARMLESS_BUILTINS, LAZY_CALLERS

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_WITH_A_FRAME = (
    ast.Lambda,
    *(_COMPREHENSIONS[-1:] if COMPREHENSIONS_ARE_INLINED else _COMPREHENSIONS),
)
_BLOCK_FIELDS = ("body", "orelse", "finalbody", "handlers", "cases")
_NAMESPACE_NAMES = frozenset({"vars", "globals", "locals", "__dict__", "f_locals", "f_globals"})
_PLAIN_STATEMENTS = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.If, ast.While, ast.For)
_READ_AT_ONCE = (ast.Subscript, ast.Attribute, ast.Compare, ast.For, ast.comprehension)
_LONG_STATEMENT = 100
_BOUND_CHANGERS = CHANGING_NAMES - {"__init__", "__getitem__", "__missing__"}


class Statement:
    """A simple statement or the header of a compound one; or what is nested in one.

    A lambda or a generator expression runs in a frame of its own, so it counts apart.
    """

    def __init__(self) -> None:
        self.nodes: list[ast.AST] = []
        """Calls, subscripts, stores to attributes, augmented assignments, star imports."""
        self.parents: dict[ast.AST, ast.AST] = {}
        self.stored: list[str] = []
        self.names: list[ast.Name] = []
        """Those that it reads."""
        self.places: list[ast.expr] = []
        """The attributes and items that it reads."""
        self.binds_last = True
        self.hands_out = False
        """It takes a namespace as a dictionary, or a method such as `xs.append` as a value: after
        it, things can change with no line to show for it."""
        self._by_line: dict[int, Statement] | None = None

    def on_line(self, line: int) -> Statement:
        """The part that runs on one line. A table of a thousand lines has a thousand events, and
        each must not look at the whole of it."""
        if self._by_line is None:
            self._by_line = {}
            self._stores = [node for node in self.nodes if not _runs_where_written(node)]
            for field in ("nodes", "names", "places"):
                for node in filter(_runs_where_written, getattr(self, field)):
                    ends = (node.end_lineno, getattr(node, "func", node).end_lineno)
                    for each in {node.lineno, *ends}:
                        getattr(self._part(each), field).append(node)
        return self._part(line)

    def _part(self, line: int) -> Statement:
        assert self._by_line is not None
        part = self._by_line.get(line)
        if part is None:
            part = self._by_line[line] = Statement()
            part.parents, part.stored = self.parents, self.stored
            part.binds_last, part.hands_out = self.binds_last, self.hands_out
            part.nodes = self._stores[:]
        return part


def _runs_where_written(node: ast.AST) -> bool:
    """A store may be counted to any line of its statement."""
    return isinstance(node, ast.Call) or isinstance(getattr(node, "ctx", None), ast.Load)


class Source:
    """A statement is taken apart only when one of its lines first runs. Only the latest and the
    long ones are kept in parts, as what is kept slows down the program's garbage collections."""

    def __init__(self, data: bytes) -> None:
        self._roots: dict[int, tuple[ast.AST, ...]] = {}
        self._owners: dict[ast.AST, str] = {}
        """For what is inside a class: that class, by which private names are mangled."""
        self._long: dict[ast.AST, tuple[Statement, ...]] = {}
        self._latest: tuple[ast.AST | None, tuple[Statement, ...]] = (None, ())
        self.defined: set[str] = set()
        """The names of its functions and classes."""
        todo: list[tuple[ast.AST, str]] = [(node, "") for node in _parse(data).body]
        for node, owner in todo:
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
                self.defined.add(node.name)
            if _is_compound(node):
                inside = node.name.lstrip("_") if isinstance(node, ast.ClassDef) else owner
                for field in _BLOCK_FIELDS:
                    todo += [(part, inside) for part in getattr(node, field, ())]
            for line in _lines_of(node):
                self._roots[line] = (*self._roots.get(line, ()), node)
            if owner:
                self._owners[node] = owner

    def statements(self, line: int, nested: bool) -> list[Statement]:
        found = []
        for root in self._roots.get(line, ()):
            if self._latest[0] is not root:
                parts = self._long.get(root) or _take_apart(root, self._owners.get(root, ""))
                self._latest = (root, parts)
            statement = self._latest[1][nested]
            if len(statement.parents) > _LONG_STATEMENT:
                self._long[root] = self._latest[1]
                statement = statement.on_line(line)
            found.append(statement)
        return found


def _header(root: ast.AST) -> list[ast.AST]:
    header: list[ast.AST] = []
    for field, value in ast.iter_fields(root):
        if field not in _BLOCK_FIELDS:
            parts = value if isinstance(value, list) else [value]
            header += [part for part in parts if isinstance(part, ast.AST)]
    return header


def _is_compound(root: ast.AST) -> bool:
    return "body" in root._fields or "cases" in root._fields


def _lines_of(root: ast.AST) -> range:
    if not _is_compound(root):
        return range(root.lineno, root.end_lineno + 1)  # type: ignore[attr-defined]
    lines, todo = {getattr(root, "lineno", 0)}, _header(root)
    for node in todo:
        if hasattr(node, "end_lineno"):
            lines.update((node.lineno, node.end_lineno))  # type: ignore[attr-defined]
        else:
            todo += ast.iter_child_nodes(node)
    lines.discard(0)
    return range(min(lines, default=0), max(lines, default=0) + 1)


def _take_apart(root: ast.AST, owner: str) -> tuple[Statement, Statement]:
    """What runs in the statement's own frame, and what runs in frames nested in it."""
    outer, inner = Statement(), Statement()
    _note(root, root, outer, owner)
    outer.binds_last = isinstance(root, _PLAIN_STATEMENTS)
    todo = [(part, root, False) for part in _header(root)]
    for node, parent, nested in todo:
        _note(node, parent, inner if nested else outer, owner)
        cls = type(node)
        if cls is ast.Name or cls is ast.Constant:
            continue
        if isinstance(node, ast.Attribute):
            todo.append((node.value, node, nested))
            continue
        has_frame = cls in _WITH_A_FRAME
        if has_frame and not nested:
            todo += [(part, node, False) for part in _evaluated_outside(node)]
        elif cls in _COMPREHENSIONS and not nested:
            # In a class body, even an inlined comprehension keeps its frame.
            todo += [(part, node, True) for part in ast.iter_child_nodes(node)]
        todo += [(part, node, nested or has_frame) for part in ast.iter_child_nodes(node)]
    return outer, inner


def _note(node: ast.AST, parent: ast.AST, statement: Statement, owner: str) -> None:
    statement.parents[node] = parent
    is_called = isinstance(parent, ast.Call) and parent.func is node
    if isinstance(node, ast.Name):
        node.id = _mangled(node.id, owner)
        if isinstance(node.ctx, ast.Load) or isinstance(parent, ast.AugAssign):
            statement.names.append(node)
        if not isinstance(node.ctx, ast.Load):
            statement.stored.append(node.id)
            statement.binds_last &= isinstance(parent, (ast.Assign, ast.AugAssign, ast.For))
    elif isinstance(node, ast.Attribute):
        node.attr = _mangled(node.attr, owner)
        if not isinstance(node.ctx, ast.Load):
            statement.nodes.append(node)
        elif not is_called:
            statement.places.append(node)
            is_bound = last_name(node.value) not in HARMLESS_BUILTINS
            statement.hands_out |= node.attr in _BOUND_CHANGERS and is_bound
            statement.hands_out |= node.attr in _NAMESPACE_NAMES and not _is_used_at_once(parent)
    elif isinstance(node, ast.Call):
        statement.nodes.append(node)
        name = last_name(node.func)
        statement.hands_out |= name in _NAMESPACE_NAMES and not _is_used_at_once(parent)
    elif isinstance(node, ast.Subscript):
        statement.nodes.append(node)
        statement.places += [node] * isinstance(node.ctx, ast.Load)
    elif isinstance(node, ast.AugAssign) or (isinstance(node, ast.alias) and node.name == "*"):
        statement.nodes.append(node)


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
    """Interned, as the interpreter's own names are: fields are found by identity."""
    is_private = owner and name.startswith("__") and not name.endswith("__")
    return sys.intern(f"_{owner}{name}") if is_private else name


def _parse(data: bytes) -> ast.Module:
    # Python has already shown this file's warnings, and must not show them twice.
    filters = getattr(sys.modules.get("warnings"), "filters", built_in_filters)
    filters.insert(0, ("ignore", None, Warning, None, 0))
    try:
        tree: ast.Module = compile(data, "<recorded>", "exec", ast.PyCF_ONLY_AST, dont_inherit=True)  # type: ignore[assignment]
    finally:
        del filters[0]
    return tree
