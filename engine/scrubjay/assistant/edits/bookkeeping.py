"""Missing statements that the code around them calls for: a mark, an undoing or a mirror image."""

import ast
import itertools
import re
from collections.abc import Iterator
from typing import TypeAlias

from scrubjay.assistant.edits.scope import DICT, LIST, NUMBER, SET, EditScope, Function, parameters
from scrubjay.source.names import names_in

Update: TypeAlias = tuple[str, float, str]
"""A statement, its cost, and the failure that it typically cures."""

_MOST_PLACES = 8
_MOST_BORROWED = 20
_OPPOSITES = [("left", "right"), ("next", "prev")]
_UNDOINGS = {"add": "{}.remove({})", "remove": "{}.add({})", "append": "{}.pop()"}


def bookkeeping(scope: EditScope, node: ast.stmt) -> Iterator[Update]:
    """Statements that could go next to `node`."""
    yield from _collected(scope, node)
    yield from _parts_set(scope, node)
    yield from _undone(scope, node)
    yield from _borrowed(scope, node)
    yield from _mirrored(scope, node)


def _collected(scope: EditScope, node: ast.stmt) -> Iterator[Update]:
    source = scope.parsed.source
    for whole, member in scope.members:
        if scope.can_use(member, node) and scope.can_use(whole, node):
            name, kinds = source(whole), scope.kinds(whole)
            cost = 2.5 if scope.is_never_changed(name) else 5.5
            for kind, method in ((SET, "add"), (LIST, "append")):
                if kind in kinds:
                    yield f"{name}.{method}({source(member)})", cost, "RecursionError"
            if SET in kinds:
                yield f"{name}.remove({source(member)})", 5.5, ""
    values = [*scope.reach(node), *(source(p) for p in scope.places if scope.can_use(p, node))]
    values += scope.fields_in_reach(node)
    for name in scope.reach(node):
        if scope.is_never_changed(name):
            for kind, method in ((SET, "add"), (LIST, "append")):
                for value in values if kind in scope.kinds_of_name(name) else ():
                    yield f"{name}.{method}({value})", 5, ""
            if "." in name and NUMBER in scope.kinds_of_name(name):
                yield f"{name} += 1", 4, ""


def _parts_set(scope: EditScope, node: ast.stmt) -> Iterator[Update]:
    """Items and fields: those that are written out somewhere, and items of an unused table."""
    source, reach = scope.parsed.source, scope.reach(node)
    usable = [place for place in scope.places if scope.can_use(place, node)]
    for place in usable[:_MOST_PLACES]:
        text, near = source(place), source(place) in source(node)
        cost = 6.5 - near - 1.5 * scope.is_never_changed(source(place.value))
        if isinstance(place, ast.Subscript):
            yield f"{text} += 1", cost - 1, ""
            yield f"{text} -= 1", cost - 1, ""
            yield f"{text} = True", cost + 0.5, "RecursionError"
        for name in reach:
            if name not in names_in(place):
                yield f"{text} = {name}", cost + (name not in names_in(node)), ""
            elif isinstance(place, ast.Subscript) and name == source(place.slice):
                yield f"{name} = {text}", cost - 1, "never ends"
    indexed = {source(place.value) for place in scope.places if isinstance(place, ast.Subscript)}
    for whole in scope.holding(node, LIST, DICT):
        for key in reach if whole in indexed else ():
            if key != whole and scope.kinds_of_name(key).isdisjoint((LIST, DICT, SET)):
                cost = 7 - (key in names_in(node)) - (key in scope.loop_variables(node))
                yield f"{whole}[{key}] += 1", cost, ""


def _undone(scope: EditScope, node: ast.stmt) -> Iterator[Update]:
    """Backtracking takes back each choice that it made."""
    source = scope.parsed.source
    written = {source(other) for other in scope.nodes if isinstance(other, ast.stmt)}
    for other in scope.nodes:
        if not isinstance(other, ast.stmt) or other.lineno >= node.lineno:
            continue
        match other:
            case ast.Expr(ast.Call(ast.Attribute(whole, method), [item])) if method in _UNDOINGS:
                texts = [_UNDOINGS[method].format(source(whole), source(item))]
            case ast.Assign([ast.Subscript() as place], ast.Constant(bool(value))):
                texts = [f"{source(place)} = {not value}"]
            case ast.Assign([ast.Subscript() as place], _) if scope.is_recursive:
                texts = [f"{source(place)} = {blank}" for blank in ("0", "None")]
            case ast.Assign([ast.Tuple()], ast.Tuple()) if scope.is_recursive:
                yield source(other), 4, ""
                continue
            case ast.AugAssign(place, ast.Add(), value) if scope.is_recursive:
                texts = [f"{source(place)} -= {source(value)}"]
            case _:
                continue
        for text in texts:
            if text not in written:
                yield text, 3 if scope.is_recursive else 6.5, ""


def _mirrored(scope: EditScope, node: ast.stmt) -> Iterator[Update]:
    """The same again for the other side: an edge's other end, or the opposite neighbour."""
    text = scope.parsed.source(node)
    if not isinstance(node, ast.Expr | ast.Assign | ast.AugAssign) or "\n" in text:
        return
    words = re.split(r"(\w+)", text)
    loops = (a for a in scope.parsed.ancestors(node) if isinstance(a, ast.For))
    groups = [sorted(names_in(loop.target)) for loop in loops]
    groups += [parameters(scope.owner)] if isinstance(scope.owner, Function) else []
    pairs = [p for g in groups for p in itertools.combinations(g, 2) if {*p} <= names_in(node)]
    images = ["".join({a: b, b: a}.get(w, w) for w in words) for a, b in [*pairs, *_OPPOSITES]]
    for step in re.finditer(r"[-+](?= ?1\b)", text):
        images.append(text[: step.start()] + "+-"[step[0] == "+"] + text[step.end() :])
    written = {scope.parsed.source(other) for other in scope.nodes if isinstance(other, ast.stmt)}
    yield from ((image, 2.5, "") for image in images if image not in written)


def _borrowed(scope: EditScope, node: ast.stmt) -> Iterator[Update]:
    """What one method of a class does to its fields, another may have to do too."""
    if scope.outer is None or not isinstance(scope.outer.owner, ast.ClassDef):
        return
    source = scope.parsed.source
    found: dict[str, None] = {}
    for method in scope.outer.owner.body:
        if isinstance(method, Function) and method is not scope.owner:
            for other in ast.walk(method):
                simple = isinstance(other, ast.Assign | ast.AugAssign | ast.Expr)
                if simple and isinstance(other, ast.stmt) and scope.can_use(other, node):
                    found[source(other)] = None
    texts = [text for text in found if text.startswith("self.") and "\n" not in text]
    for text in texts[:_MOST_BORROWED]:
        yield text, 5, ""
        for one, other_way in ((".add(", ".remove("), (" += ", " -= "), (".append(", ".remove(")):
            if one in text:
                yield text.replace(one, other_way, 1), 4.5, ""
