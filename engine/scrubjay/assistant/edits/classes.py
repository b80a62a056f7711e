"""Slips in defining a class, and in reaching what its objects hold."""

import ast
from collections.abc import Iterator

from scrubjay.assistant.edits.edit import Edit
from scrubjay.assistant.edits.operands import is_value
from scrubjay.assistant.edits.parsed import Parsed, is_docstring
from scrubjay.assistant.edits.scope import EditScope, Function, parameters
from scrubjay.source.names import names_in
from scrubjay.source.statements import lines_of


def class_edits(scope: EditScope, node: ast.AST) -> Iterator[Edit]:
    parsed, owner = scope.parsed, scope.owner
    if isinstance(owner, ast.ClassDef) and isinstance(node, Function):
        yield from _definition(parsed, node)
    elif isinstance(owner, ast.ClassDef) and isinstance(node, ast.Assign):
        yield from _shared_field(parsed, owner, node)
    elif isinstance(owner, Function) and node is owner.body[-1]:
        yield from _not_kept(scope, owner)
    if isinstance(node, ast.Name) and is_value(scope, node):
        yield from _link_not_followed(scope, node)


def _definition(parsed: Parsed, method: Function) -> Iterator[Edit]:
    if not method.decorator_list and parameters(method) == ["self"] and method.name[0] != "_":
        text, why = f"{parsed.indent(method)}@property\n", "a method was read as a property"
        yield parsed.insert(method.lineno, text, 2.5, why, method.lineno)
    special = f"__{method.name.strip('_')}__".replace("__int__", "__init__")
    if method.name != special and method.name.startswith("_") and method.name.endswith("_"):
        at = parsed.text.index(method.name, parsed.start(method))
        why = "a special method was misspelt"
        yield Edit(1, method.lineno, at, at + len(method.name), special, why, "TypeError")


def _shared_field(parsed: Parsed, owner: ast.ClassDef, node: ast.Assign) -> Iterator[Edit]:
    is_mutable = isinstance(node.value, ast.List | ast.Dict | ast.Set | ast.Call)
    if not is_mutable or len(owner.body) == 1 or not parsed.stands_alone(node):
        return
    start, end = parsed.whole_lines(node)
    own, indent = f"self.{parsed.source(node)}\n", parsed.indent(node)
    why = "a value in the class body is shared by every object"
    methods = [m for m in owner.body if isinstance(m, Function)]
    setup = next((m for m in methods if m.name == "__init__"), None)
    if setup is None:
        step = indent.removeprefix(parsed.indent(owner))
        text = f"{indent}def __init__(self):\n{indent}{step}{own}"
        yield Edit(1.5, node.lineno, start, end, text, why)
    elif setup.lineno > node.lineno and (first := _first_statement(setup)):
        at = parsed.line_start(lines_of(first).start)
        between = parsed.text[end:at].lstrip("\n" if node is owner.body[0] else "")
        yield Edit(1.5, node.lineno, start, at, between + parsed.indent(first) + own, why)


def _first_statement(function: Function) -> ast.stmt | None:
    first = next((s for s in function.body if not is_docstring(s)), None)
    return first if first and first.lineno > function.lineno else None


def _not_kept(scope: EditScope, method: Function) -> Iterator[Edit]:
    """Arguments that a method never reads were meant for a field, or for the base class."""
    parsed, owner = scope.parsed, scope.parsed.parents[method]
    first = _first_statement(method)
    if not isinstance(owner, ast.ClassDef) or first is None:
        return
    unread = [name for name in parameters(method) if name in scope.unread]
    options = [(f"self.{name} = {name}", 2.0, "an argument was not kept") for name in unread]
    if method.name == "__init__" and owner.bases and "super" not in names_in(method):
        options += [
            (f"super().__init__({', '.join(given)})", 1.5, "the base class was not set up")
            for given in (unread, parameters(method)[1:])
        ]
    for text, cost, why in options:
        line = f"{parsed.indent(first)}{text}\n"
        edit = parsed.insert(lines_of(first).start, line, cost, why, method.body[-1].lineno)
        yield edit._replace(cures="AttributeError")


def _link_not_followed(scope: EditScope, node: ast.Name) -> Iterator[Edit]:
    if not isinstance(scope.parsed.parents[node], ast.Attribute):
        for field in scope.fields_in_reach(node, node.id):
            why = "an object stood where one of its fields belongs"
            yield scope.parsed.replace(node, field, 3, why, cures="TypeError")
