"""Cases that working code overlooks, which is what most fixes in released packages are about."""

import ast
import itertools
from collections.abc import Iterator

from scrubjay.assistant.edits.edit import Edit
from scrubjay.assistant.edits.parsed import is_docstring
from scrubjay.assistant.edits.scope import EditScope, Function, parameters
from scrubjay.source.names import called_name
from scrubjay.source.statements import head_nodes, lines_of

_MOST_ALTERNATIVES = 15


def overlooked_edits(scope: EditScope, node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.Compare(
            _, [ast.In() | ast.NotIn()], [ast.Tuple() | ast.List() | ast.Set() as some]
        ):
            yield from _another_member(scope, some)
        case ast.Call(args=[_, ast.Tuple() as some]) if called_name(node) == "isinstance":
            yield from _another_member(scope, some)
        case ast.Assign(
            [ast.Name() | ast.Attribute()], ast.Tuple() | ast.List() | ast.Set() as some
        ):
            if len(some.elts) > 1 and len(set(map(_kind, some.elts))) == 1:
                yield from _another_member(scope, some)
    if isinstance(node, ast.stmt) and isinstance(scope.owner, Function) and not is_docstring(node):
        yield from _none_guard(scope, node)
        yield from _special_names_guard(scope, scope.owner, node)


def _kind(node: ast.AST) -> object:
    """Equal for what could stand side by side: two of `Color`'s members, or two short strings."""
    match node:
        case ast.Attribute(ast.Name(owner)) if owner != "self":
            return owner
        case ast.Constant(str(text)) if len(text) < 20:
            return len(text) == 1, text.isupper()
    return None


def _another_member(scope: EditScope, members: ast.Tuple | ast.List | ast.Set) -> Iterator[Edit]:
    parsed, kinds = scope.parsed, set(map(_kind, members.elts)) - {None}
    if not kinds:
        return
    present = set(map(ast.unparse, members.elts))
    found = (n for n in ast.walk(parsed.tree) if isinstance(n, ast.expr) and _kind(n) in kinds)
    nearest = map(ast.unparse, sorted(found, key=lambda n: abs(n.lineno - members.lineno)))
    # The case that was left out is often spelt out in the test that fails.
    tested = (repr(word) for word in scope.tested_words if _kind(ast.Constant(word)) in kinds)
    options = [*itertools.islice((t for t in tested if t not in present), 8), *nearest]
    others = [text for text in dict.fromkeys(options) if text not in present]
    at = parsed.end(members.elts[-1])
    for rank, text in enumerate(others[:_MOST_ALTERNATIVES]):
        yield Edit(3 + rank / 10, members.lineno, at, at, f", {text}", "a case was left out")


def _special_names_guard(scope: EditScope, method: Function, node: ast.stmt) -> Iterator[Edit]:
    """`copy` and `pickle` ask an object for special methods, and believe whatever it answers."""
    first = next(statement for statement in method.body if not is_docstring(statement))
    parsed, given = scope.parsed, parameters(method)
    if (
        method.name == "__getattr__"
        and len(given) == 2
        and node is first
        and parsed.stands_alone(node)
    ):
        indent, name = parsed.indent(node), given[1]
        step = indent.removeprefix(parsed.indent(method))
        text = f'{indent}if {name}.startswith("__"):\n{indent}{step}raise AttributeError({name})\n'
        why = "`__getattr__` also answered for special methods that the object does not have"
        yield parsed.insert(lines_of(node).start, text, 2, why, node.lineno)


def _none_guard(scope: EditScope, node: ast.stmt) -> Iterator[Edit]:
    parsed = scope.parsed
    if not parsed.stands_alone(node) or parsed.source(node).startswith("elif"):
        return
    parts = (part for head in head_nodes(node) for part in ast.walk(head))
    names = (p.id for p in parts if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Load))
    indent = parsed.indent(node)
    step = "\t" if "\t" in indent else "    "
    in_loop = any(isinstance(a, ast.For | ast.While) for a in parsed.ancestors(node))
    for name in dict.fromkeys(filter(scope.has_been_none, names)):
        for rank, way in enumerate(("return", "continue", "break")[: 3 if in_loop else 1]):
            text = f"{indent}if {name} is None:\n{indent}{step}{way}\n"
            why = f"`{name}` can be `None`"
            edit = parsed.insert(lines_of(node).start, text, 3 + rank / 2, why, node.lineno)
            yield edit._replace(cures="TypeError", removes=True)
