"""What code writes, going by its syntax: the names that it binds and the objects that it changes.

Syntax cannot tell what a method does. One that has the name of a built-in container's changing
method is taken to change its object. Any other may, if it is called for its effect alone.
"""

import ast
from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from scrubjay.source.names import names_bound_by, names_in, root_name
from scrubjay.source.statements import Unit

FILLING_METHODS = frozenset(
    ("add", "append", "appendleft", "extend", "insert", "setdefault", "update")
)
CHANGING_METHODS = FILLING_METHODS | frozenset(
    ("clear", "discard", "pop", "popitem", "popleft", "remove", "reverse", "sort")
)


def changed_object(node: ast.AST, methods: Container[str] = CHANGING_METHODS) -> ast.expr | None:
    """`rows` for the target of `rows[i] = x`, and for the call `rows.append(x)`."""
    match node:
        case ast.Attribute() | ast.Subscript() if not isinstance(node.ctx, ast.Load):
            return node.value
        case ast.Call(func=ast.Attribute(value=receiver, attr=name)) if name in methods:
            return receiver
    return None


def possibly_changed_object(node: ast.AST) -> ast.expr | None:
    """As `changed_object`, but also `stock` for the statement `stock.sell(3)`."""
    match node:
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=receiver))):
            return receiver
    return changed_object(node)


def names_written(node: ast.AST) -> Iterator[str]:
    """The variables that a statement, with its blocks, binds or may change in place."""
    yield from names_bound_by(node)
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return
    if changed := possibly_changed_object(node):
        root = root_name(changed)
        yield from [root] if root else names_in(changed)  # As in `find(rows).clear()`.
    for child in ast.iter_child_nodes(node):
        yield from names_written(child)


class LineNames(NamedTuple):
    """Variables by line number, from left to right."""

    written: dict[int, list[str]]
    """Those that a line binds, or may change in place."""
    read: dict[int, list[str]]


def names_by_line(tree: ast.Module) -> LineNames:
    found = LineNames({}, {})

    def note(names: dict[int, list[str]], node: ast.AST, *more: str | None) -> None:
        line = names.setdefault(getattr(node, "lineno", 0), [])
        line += [name for name in more if name and name not in line]

    for node in sorted(ast.walk(tree), key=lambda node: getattr(node, "col_offset", 0)):
        if bound := names_bound_by(node):
            note(found.written, node, *bound)
        elif isinstance(node, ast.Name):
            note(found.read, node, node.id)
        elif isinstance(node, ast.AugAssign):
            note(found.read, node, root_name(node.target))
        elif changed := possibly_changed_object(node):
            note(found.written, node, root_name(changed))
    return found


@dataclass(frozen=True)
class Write:
    place: ast.expr
    source: ast.expr | None = None
    """What was assigned to it, or the node that changed it."""
    in_place: bool = False


def nodes_run_by(unit: Unit) -> Iterator[ast.AST]:
    """Those of a simple statement, or of the test of an `if` or a `while`."""
    return ast.walk(unit.test if isinstance(unit, ast.If | ast.While) else unit)


def writes_of(unit: Unit) -> Iterator[Write]:
    """Each place that a statement is sure to write, with what it writes there."""
    if isinstance(unit, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef):
        for name in names_written(unit):
            yield Write(ast.copy_location(ast.Name(name, ast.Store()), unit))
        return
    for node in nodes_run_by(unit):
        match node:
            case ast.Assign(targets=targets, value=source):
                for target in targets:
                    yield from _paired(target, source)
            case (
                ast.AnnAssign(target=target, value=source)
                | ast.NamedExpr(target=target, value=source)
            ):
                yield from _paired(target, source)
            case ast.AugAssign(target=target, op=operator, value=operand):
                yield Write(target, ast.BinOp(target, operator, operand), in_place=True)
            case ast.Name(ctx=ast.Del()):
                yield Write(node, node)
            case ast.Subscript(value=place, ctx=ast.Del()):
                yield Write(place, node, in_place=True)
            case ast.Call():
                receiver = changed_object(node)
                if isinstance(receiver, ast.Name | ast.Attribute | ast.Subscript):
                    yield Write(receiver, node, in_place=True)


def _paired(target: ast.expr, source: ast.expr | None) -> Iterator[Write]:
    if not isinstance(target, ast.Tuple | ast.List):
        yield Write(target.value if isinstance(target, ast.Starred) else target, source)
    elif isinstance(source, ast.Tuple) and len(source.elts) == len(target.elts):
        for part, value in zip(target.elts, source.elts, strict=True):
            yield from _paired(part, value)
    else:
        for part in target.elts:
            yield from _paired(part, source)
