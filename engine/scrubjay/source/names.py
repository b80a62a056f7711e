"""What a line reads, binds and calls, going by its syntax."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeGuard

from scrubjay.source.statements import head_nodes


def names_bound_by(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(id=name, ctx=ast.Store() | ast.Del()):
            return [name]
        case ast.alias():
            return [node.asname or node.name.partition(".")[0]]
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return [node.name]
        case ast.ExceptHandler(name=str(name)) | ast.MatchMapping(rest=str(name)):
            return [name]
        case ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
            return [name]
    return []


def called_name(node: ast.AST) -> str:
    """`f` for `f(x)` and for `a.f(x)`."""
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name
    return ""


def names_in(node: ast.AST) -> set[str]:
    return {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}


def root_name(node: ast.expr) -> str | None:
    """`rows` for `rows[i].total`."""
    *_, root = _spine(node)
    return root.id if isinstance(root, ast.Name) else None


def is_place(node: ast.AST) -> TypeGuard[ast.expr]:
    """`total`, `node.left` or `rows[i]`."""
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice):
        return False
    if isinstance(node, ast.Attribute | ast.Subscript):
        return is_place(node.value)
    return isinstance(node, ast.Name)


def sources_of(statement: ast.stmt, name: str = "", containers: bool = True) -> list[ast.AST]:
    """The parts of a statement that its effect, or its effect on `name`, is computed from.

    `containers` counts `rows` as a source of `rows[i] = x`, as it is for the whole list.
    """
    if isinstance(statement, ast.Assign):
        target, value = statement.targets[0], statement.value
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            for part, source in zip(target.elts, value.elts, strict=False):
                paired = len(target.elts) == len(value.elts)
                if paired and ast.unparse(part) == name:
                    return [source]
        return [value, *_read_to_store(statement.targets, containers)]
    if isinstance(statement, ast.AnnAssign):
        return (
            [statement.value, *_read_to_store([statement.target], containers)]
            if statement.value
            else []
        )
    if isinstance(statement, ast.For | ast.AsyncFor):
        return [statement.iter]
    if isinstance(statement, ast.With | ast.AsyncWith):
        return [item.context_expr for item in statement.items]
    return list(head_nodes(statement))


def _read_to_store(targets: Iterable[ast.expr], containers: bool) -> Iterator[ast.expr]:
    for target in targets:
        if isinstance(target, ast.Tuple | ast.List):
            yield from _read_to_store(target.elts, containers)
        elif isinstance(target, ast.Subscript):
            yield target.slice
        if containers and isinstance(target, ast.Attribute | ast.Subscript):
            yield target.value


def places_read(nodes: Iterable[ast.AST], own: frozenset[str] = frozenset()) -> Iterator[ast.expr]:
    """`rows[i].total` gives itself and `i`. A comprehension's own names are left out."""
    for node in nodes:
        if is_place(node):
            spine = list(_spine(node))
            keys = [part.slice for part in spine if isinstance(part, ast.Subscript)]
            if isinstance(root := spine[-1], ast.Name) and root.id not in own:
                yield next(part for part in spine if own.isdisjoint(names_in(part)))
            yield from places_read(keys, own)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            yield from places_read([node.func.value, *node.args, *node.keywords], own)
        elif isinstance(node, ast.NamedExpr):
            yield from places_read([node.value], own)
        else:
            yield from places_read(ast.iter_child_nodes(node), own | _own_names(node))


def _spine(node: ast.expr) -> Iterator[ast.expr]:
    yield node
    if isinstance(node, ast.Attribute | ast.Subscript):
        yield from _spine(node.value)


def _own_names(node: ast.AST) -> set[str]:
    if isinstance(node, ast.Lambda):
        return {part.arg for part in ast.walk(node.args) if isinstance(part, ast.arg)}
    return {name for clause in getattr(node, "generators", ()) for name in names_in(clause.target)}


def _calls(nodes: Iterable[ast.AST]) -> Iterator[tuple[str, ast.Call]]:
    for node in nodes:
        for part in ast.walk(node):
            if isinstance(part, ast.Call):
                yield called_name(part), part


def called_names(nodes: Iterable[ast.AST]) -> set[str]:
    return {name for name, _ in _calls(nodes)}


def argument_for(
    statements: Sequence[ast.stmt], function: str, parameters: Sequence[str], parameter: str
) -> ast.expr | None:
    """What a calling line passes for a parameter. None if that cannot be told for certain.

    `function` is the qualified name of what was called.
    """
    owner, short_name = function.split(".")[-2:-1], function.rpartition(".")[2]
    wanted = {short_name, *owner} if short_name == "__init__" else {short_name}
    heads = [node for statement in statements for node in head_nodes(statement)]
    calls = [call for name, call in _calls(heads) if name in wanted]
    if len(calls) != 1 or any(isinstance(node, ast.Starred) for node in calls[0].args):
        return None
    call = calls[0]
    for keyword in call.keywords:
        if keyword.arg == parameter:
            return keyword.value
    passed: list[ast.expr | None] = list(call.args)
    if parameters[0] in ("self", "cls") and owner not in ([], ["<locals>"]):
        receiver = call.func.value if isinstance(call.func, ast.Attribute) else None
        if short_name == "__init__" and getattr(call.func, "attr", "") != "__init__":
            passed.insert(0, None)
        elif getattr(receiver, "id", "") != owner[0] or parameters[0] == "cls":
            passed.insert(0, receiver)
    position = parameters.index(parameter)
    return passed[position] if position < len(passed) <= len(parameters) else None
