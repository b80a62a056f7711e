"""The wrong constant, variable or index, and values that are off by one or lack a term."""

import ast
import difflib
import itertools
import math
import re
import string
import sys
from collections.abc import Iterator

from scrubjay.assistant.edits.edit import Edit
from scrubjay.assistant.edits.parsed import ATOM, CHOICE, PRODUCT, SIGN, SUM, binding, is_docstring
from scrubjay.assistant.edits.scope import (
    CHEAP,
    DICT,
    LIST,
    NUMBER,
    SEQUENCES,
    TRUTH,
    EditScope,
    Function,
    parameters,
)
from scrubjay.source.names import called_name

WRONG_CONSTANT = "a constant was wrong"
_MOST_INGREDIENTS = 30
_REPEATABLE = re.compile(r"(?:\\[dwsDWS]|\[[^\]]+\]|\.(?=[*+]))([*+?]{0,2})")
_VALUES = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.BinOp)


def is_value(scope: EditScope, node: ast.AST) -> bool:
    """Whether it is read for its value: not called, assigned to, or thrown away."""
    parent = scope.parsed.parents[node]
    return (
        isinstance(node, ast.expr)
        and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        and not isinstance(node, ast.Slice | ast.Starred | ast.FormattedValue)
        and not isinstance(parent, ast.Expr | ast.JoinedStr)
        and node is not getattr(parent, "func", None)
    )


def operand_edits(scope: EditScope, node: ast.AST) -> Iterator[Edit]:
    parsed = scope.parsed
    match node:
        case ast.Constant() if is_value(scope, node):
            yield from _constant(scope, node)
        case ast.Name():
            yield from _variable(scope, node)
        case ast.Attribute():
            yield from _field(scope, node)
        case ast.Subscript():
            yield from _subscript(scope, node)
        case ast.Tuple(elts=items) | ast.List(elts=items) if len(items) <= 4:
            for first, second in itertools.combinations(items, 2):
                yield parsed.swap(first, second, 3, "two values were the wrong way round")
    if isinstance(node, ast.Tuple | ast.List | ast.Set) and is_value(scope, node):
        yield from _display(scope, node)
    if isinstance(node, _VALUES) and is_value(scope, node):
        if scope.may_be(node, NUMBER):
            yield from _number(scope, node)
        yield from _other_expression(scope, node)


def literal_like(scope: EditScope, node: ast.expr, value: object) -> str:
    """With the quotes that `node` has."""
    text, old = repr(value), scope.parsed.source(node)
    if isinstance(value, str) and old[0] in "rR" and old[1] not in value and "\n" not in value:
        return f"{old[:2]}{value}{old[1]}"
    if isinstance(value, str) and '"' in old[:2] and '"' not in value:
        return f'"{text[1:-1]}"'
    return text


def _constant(scope: EditScope, node: ast.Constant) -> Iterator[Edit]:
    parsed, value = scope.parsed, node.value
    options: list[tuple[object, float]] = []
    if isinstance(value, bool):
        options = [(not value, 1.5), (None, 6)]
    elif isinstance(value, int):
        zeros = 2.5 if value in (10, 100, 1000) else 5
        options = [(value + 1, 1.8), (value - 1, 1.8), (0, 3), (1, 3), (-value, 3.5), (-1, 4)]
        if value == 1 and binding(parsed.parents[node]) == SUM:
            options[0] = (2, 3.8)  # `x + 2` is seldom what `x + 1` should have been.
        options += [(value + 2, 4), (value - 2, 4), (value * 2, 5), (value * 10, zeros)]
        options += [(value // 10, zeros), (value // 2, 5), *((n, 6) for n in range(2, 11))]
        options += [(n, 6.5) for n in (12, 16, 24, 26, 60, 100, 256, 360, 1000)]
    elif isinstance(value, float):
        near = [value + 1, value - 1, -value, value * 10, value / 10, value * 2, value / 2]
        options = [(round(n, 12), 3.5) for n in [*near, 0.0, 1.0, 0.5] if math.isfinite(n)]
    elif isinstance(value, str) and len(value) < 80:
        options = [*_strings(value), *_patterns(value)]
    elif value is None:
        options = [(0, 4), (False, 5), (True, 5), (-1, 5), ("", 5), ([], 4.5)]
    options += [(other, 4) for other in scope.constants[:20] if type(other) is type(value)]
    for other, cost in options:
        if (scope.thorough or cost <= CHEAP) and repr(other) != repr(value):
            why = "a value was off by one" if cost == 1.8 else WRONG_CONSTANT
            text = literal_like(scope, node, other)
            yield parsed.replace(node, text, cost, why, SIGN if text[0] == "-" else ATOM)
    for name in scope.holding(node, *scope.kinds(node)):
        cost = 2.5 if name in scope.unread else 5
        yield parsed.replace(node, name, cost, "a constant stood where a variable belongs")
    if type(value) in (int, float):
        yield from _starting_values(scope, node)


def _starting_values(scope: EditScope, node: ast.Constant) -> Iterator[Edit]:
    parsed, why = scope.parsed, "a running value started from the wrong place"
    assigned = isinstance(parsed.parents[node], ast.Assign)
    for name in scope.holding(node, *SEQUENCES):
        yield parsed.replace(node, f"{name}[0]", 3.5 if assigned else 7, why)
        yield parsed.replace(node, f"len({name})", 5.5, why)
        yield parsed.replace(node, f"len({name}) - 1", 6, why, SUM)
    if assigned:
        yield parsed.replace(node, 'float("inf")', 4, why)
        yield parsed.replace(node, 'float("-inf")', 4, why)


def _strings(value: str) -> Iterator[tuple[str, float]]:
    for other in ("", " ", ",", ", ", "\n"):
        yield other, 3.5 if len(value) < 3 else 7
    for other in (value.lower(), value.upper(), value.capitalize(), value.strip(), value[::-1]):
        yield other, 4.5
    for other in (value + " ", " " + value, value[1:], value[:-1]):
        yield other, 5
    if value.isalpha() and len(value) > 1:
        yield value + value.swapcase(), 5
    if len(value) == 1 and " " < value < "~":
        yield chr(ord(value) + 1), 5
        yield chr(ord(value) - 1), 5
    for alphabet in (string.ascii_lowercase, string.ascii_uppercase, string.digits):
        if len(set(value)) == len(value) > 2 and set(value) <= set(alphabet):  # A set, less one.
            yield from (("".join(sorted(value + c)), 7) for c in alphabet if c not in value)
    if 2 < len(value) <= 12:
        for index in range(1, len(value) - 1):
            yield value[:index] + value[index + 1 :], 7


def _patterns(value: str) -> Iterator[tuple[str, float]]:
    """In what may be a regular expression: how often a part repeats, and the anchors."""
    atoms = list(_REPEATABLE.finditer(value))
    for atom in atoms:
        for times in ("", "+", "*", "?", "+?", "*?"):
            cost = 3.5 if times in ("", "+", "*") else 5
            yield value[: atom.start(1)] + times + value[atom.end(1) :], cost
    if atoms:
        yield value.removeprefix("^") if value.startswith("^") else f"^{value}", 4.5
        yield value.removesuffix("$") if value.endswith("$") else f"{value}$", 4.5


def _display(scope: EditScope, node: ast.Tuple | ast.List | ast.Set) -> Iterator[Edit]:
    parsed, items = scope.parsed, node.elts
    if not items:
        other, why = (
            "[]" if isinstance(node, ast.Tuple) else "()",
            "a list and a tuple were mixed up",
        )
        yield parsed.replace(node, other, 2.5, why, cures="AttributeError")
        for text in ("[0]", "[1]", "[[]]", "None", "0", '""'):
            yield parsed.replace(node, text, 6, "a starting or empty value was wrong")
        for name in scope.reach(node):
            yield parsed.replace(node, f"[{name}]", 6, "a starting or empty value was wrong")
    elif len(items) == 1:
        yield parsed.replace_by(node, items[0], 4, "a value was wrapped in a list by mistake")
        yield parsed.replace(node, "[]", 4.5, "a starting or empty value was wrong")
    elif len(items) <= 12:
        for text in sorted(_missing_steps(items)):
            at = parsed.end(items[-1])
            yield Edit(3, node.lineno, at, at, f", {text}", "a direction was missing")
        for first, second in itertools.pairwise(items):
            spans = (
                (parsed.start(first), parsed.start(second)),
                (parsed.end(first), parsed.end(second)),
            )
            for start, end in spans:
                yield Edit(
                    5.5, first.lineno, start, end, "", "an item was not wanted", removes=True
                )


def _missing_steps(items: list[ast.expr]) -> set[str]:
    """A table of moves such as `(0, 1), (1, 0), (0, -1)` usually goes each way."""
    try:
        steps = [ast.literal_eval(item) for item in items]
    except (ValueError, TypeError):
        return set()
    pairs = all(type(s) is tuple and [*map(type, s)] == [int, int] for s in steps)
    return {repr((-a, -b)) for a, b in steps if (-a, -b) not in steps} if pairs else set()


def _variable(scope: EditScope, node: ast.Name) -> Iterator[Edit]:
    parsed, reach = scope.parsed, scope.reach(node)
    loaded = isinstance(node.ctx, ast.Load)
    if f"self.{node.id}" in reach:
        yield parsed.replace(node, f"self.{node.id}", 1.5, "`self.` was missing", cures="NameError")
    if loaded and node.id not in reach and node.id not in scope.defined:
        yield from _undefined(scope, node)
    elif loaded and (node.id not in scope.variables and node.id not in reach):
        return
    if not loaded and not isinstance(parsed.parents[node], ast.Assign | ast.AugAssign | ast.Tuple):
        return
    for name in scope.holding(node, *scope.kinds(node)):
        if name != node.id:
            cost = (1.5 if name in scope.unread else 3) + (0 if loaded else 1)
            yield parsed.replace(node, name, cost, "the wrong variable was used")
    if loaded:
        yield from _incomplete_key(scope, node)
    if loaded and scope.may_be(node, NUMBER) and is_value(scope, node):
        for text in ("0", "1", "2"):
            edit = parsed.replace(node, text, 6, "a variable stood where a constant belongs")
            yield edit._replace(removes=True)


def _incomplete_key(scope: EditScope, node: ast.Name) -> Iterator[Edit]:
    """A table of results has to tell apart every argument that the result depends on."""
    parent = scope.parsed.parents[node]
    if isinstance(parent, ast.Assign) and isinstance(scope.owner, Function):
        keys = {ast.unparse(member) for _, member in scope.members}
        given = parameters(scope.owner)
        if node.id in given and ast.unparse(parent.targets[0]) in keys:
            for other in given:
                if other != node.id:
                    text = f"({', '.join(name for name in given if name in (node.id, other))})"
                    yield scope.parsed.replace(node, text, 1, "a key left something out")


def _undefined(scope: EditScope, node: ast.Name) -> Iterator[Edit]:
    parsed, name = scope.parsed, node.id
    known = sorted(scope.defined)
    for rank, close in enumerate(difflib.get_close_matches(name, known, 3, 0.6)):
        is_near = difflib.SequenceMatcher(None, name, close).ratio() >= 0.75
        yield parsed.replace(
            node, close, (0.5 if is_near else 1) + rank, "a name was misspelt", cures="NameError"
        )
    homes = {"math": dir(math), "collections": ["Counter", "defaultdict", "deque", "namedtuple"]}
    imports = [f"import {name}"] if name in sys.stdlib_module_names else []
    imports += [f"from {home} import {name}" for home, names in homes.items() if name in names]
    first = next(
        statement
        for statement in parsed.tree.body
        if not is_docstring(statement) and getattr(statement, "module", "") != "__future__"
    )
    for text in imports:
        line = min([first.lineno, *(d.lineno for d in getattr(first, "decorator_list", ()))])
        edit = parsed.insert(line, f"{text}\n", 0.3, "an import was missing", node.lineno)
        yield edit._replace(cures="NameError")
    if isinstance(scope.outer and scope.outer.owner, ast.ClassDef):
        yield parsed.replace(node, f"self.{name}", 1, "`self.` was missing", cures="NameError")


def _field(scope: EditScope, node: ast.Attribute) -> Iterator[Edit]:
    parsed = scope.parsed
    end = parsed.end(node)

    def renamed(name: str, cost: float, why: str, cures: str = "") -> Edit:
        return Edit(
            cost, node.end_lineno or node.lineno, end - len(node.attr), end, name, why, cures
        )

    called = node is getattr(parsed.parents[node], "func", None)
    used = scope.module.attributes
    others = [name for name, is_called in used if is_called == called and name != node.attr]
    built_in = [name for kind in (str, list, dict, set) for name in dir(kind) if name[0] != "_"]
    if node.attr not in built_in:
        for close in difflib.get_close_matches(node.attr, [*others, *built_in], 2, 0.7):
            yield renamed(close, 2, "a name was misspelt", "AttributeError")
    if not called or node.attr not in built_in:
        for name in [name for name in others if not called or name not in built_in][:25]:
            yield renamed(name, 3.5, f"the wrong {'method' if called else 'field'} was used")
    if not called and is_value(scope, node):
        text = parsed.source(node)
        yield parsed.replace(node, f"{text}()", 3.5, "a method was not called", cures="TypeError")
        yield parsed.replace_by(node, node.value, 4.5, "a link was followed once too often")
        yield parsed.replace(node, f"{text}.{node.attr}", 6, "a link was not followed")


def _subscript(scope: EditScope, node: ast.Subscript) -> Iterator[Edit]:
    parsed, index = scope.parsed, node.slice
    whole = parsed.operand(node.value)
    if isinstance(node.value, ast.Subscript) and not isinstance(index, ast.Slice):
        yield parsed.swap(node.value.slice, index, 3, "two indices were the wrong way round")
    if isinstance(index, ast.Slice):
        low, high, step = (
            parsed.source(part) if part else "" for part in (index.lower, index.upper, index.step)
        )
        tail = f":{step}" if step else ""
        options = [f"{high}:{low}{tail}", f":{high}{tail}", f"{low}:{tail}", f"{low}:{high}"]
        options += [f"{low or 1}:{high}{tail}", f"{low}:{high or -1}{tail}", f"{low}:{high}:-1"]
        for option in [*options, f"{low}:{high}:2", low or high or step]:
            if option:
                yield parsed.replace(node, f"{whole}[{option}]", 3.5, "a slice was wrong")
        for name in scope.holding(node, NUMBER):
            for option in (f"{low or name}:{high}{tail}", f"{low}:{high or name}{tail}"):
                yield parsed.replace(node, f"{whole}[{option}]", 5.5, "a slice was wrong")
    if not isinstance(node.ctx, ast.Load):
        if isinstance(statement := parsed.parents[node], ast.AugAssign):
            yield from _first_count(scope, node, statement)
        if isinstance(node.value, ast.Subscript) and isinstance(index, ast.Constant):
            edit = parsed.replace_by(node, node.value, 3.5, "a subscript was not wanted")
            yield edit._replace(cures="TypeError")
        return
    edit = parsed.replace_by(node, node.value, 3.5, "a subscript was not wanted")
    yield edit._replace(removes=True)
    if not isinstance(index, ast.Slice):
        key = parsed.source(index)
        edit = parsed.replace_by(node, index, 4.5, "an item was taken for its index")
        yield edit._replace(removes=True)
        if key in ("-1", "0") and scope.may_be(node.value, LIST):
            text = f"{whole}.pop({'0' if key == '0' else ''})"
            yield parsed.replace(node, text, 3.5, "an item was looked at and not taken")
        for name in scope.helpers:
            yield parsed.replace(node, f"{name}({key})", 5, "a table stood where a call belongs")
        if scope.may_be(node.value, *SEQUENCES):
            for option in (f"{key}:", f":{key}"):
                yield parsed.replace(node, f"{whole}[{option}]", 5, "a slice lacked its colon")
        if scope.may_be(node.value, DICT) and not isinstance(index, ast.Constant):
            why = "a key can be missing"
            yield parsed.replace(node, f"{whole}.get({key}, 0)", 4.5, why, cures="KeyError")


def _first_count(scope: EditScope, node: ast.Subscript, statement: ast.AugAssign) -> Iterator[Edit]:
    parsed = scope.parsed
    if isinstance(statement.op, ast.Add) and scope.may_be(node.value, DICT):
        start = "[]" if scope.kinds(statement.value) == {LIST} else "0"
        old = f"{parsed.operand(node.value)}.get({parsed.source(node.slice)}, {start})"
        text = f"{parsed.source(node)} = {old} + {parsed.operand(statement.value, PRODUCT)}"
        span = parsed.start(statement), parsed.end(statement)
        yield Edit(3, node.lineno, *span, text, "a key is missing the first time", "KeyError")


def _number(scope: EditScope, node: ast.expr) -> Iterator[Edit]:
    parsed = scope.parsed
    parent = parsed.parents[node]
    if isinstance(parent, ast.Attribute) or node is getattr(parent, "iter", None):
        return
    if isinstance(parent, ast.Subscript) and node is parent.value:
        return
    position = isinstance(parent, ast.Subscript | ast.Slice) or called_name(parent) == "range"
    penalty = 0 if position or scope.kinds(node) else 0.7
    inner = 1 if isinstance(parent, ast.BinOp) else 0
    term, factor = parsed.operand(node, SUM), parsed.operand(node, PRODUCT)
    shifted = binding(node) == SUM and isinstance(getattr(node, "right", None), ast.Constant)
    cost = (2 if position else 3) + penalty + inner + (5 if shifted else 0)
    stuck = "never ends" if isinstance(parent, ast.Assign) else ""
    yield parsed.replace(node, f"{term} + 1", cost, "a value was off by one", SUM, stuck)
    yield parsed.replace(node, f"{term} - 1", cost, "a value was off by one", SUM, "IndexError")
    if not scope.thorough:
        return
    why, cost = "a term was missing", 6 + penalty + inner
    yield parsed.replace(node, f"-{parsed.operand(node, SIGN)}", cost - 1, "a sign was lost", SIGN)
    for tail in ("* 2", "// 2", "/ 2", "% 2", "% 10", "// 10", "* 100", "/ 100"):
        yield parsed.replace(node, f"{factor} {tail}", cost + 0.5, why, PRODUCT)
    yield parsed.replace(node, f"{parsed.operand(node)} ** 2", cost + 0.5, why, PRODUCT)
    lengths = [f"len({name})" for name in scope.holding(node, *SEQUENCES)]
    for other in [*scope.holding(node, NUMBER, TRUTH), *lengths]:
        price = cost + (-2.5 if other in scope.unread else 1 if other in lengths else 0.5)
        yield parsed.replace(node, f"{term} + {other}", price, why, SUM)
        yield parsed.replace(node, f"{term} - {other}", price, why, SUM)
        yield parsed.replace(node, f"{other} - {factor}", price + 1, why, SUM)
        for symbol in ("*", "/", "//", "%"):
            yield parsed.replace(node, f"{factor} {symbol} {other}", price + 0.5, why, PRODUCT)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div | ast.FloorDiv):
        text = f"{parsed.source(node)} if {_tested(scope, node.right)} else 0"
        why = "there was nothing to divide by; 0 is a guess at what that should give"
        yield parsed.replace(node, text, 5.5, why, CHOICE, "ZeroDivisionError")


def _tested(scope: EditScope, divisor: ast.expr) -> str:
    if isinstance(divisor, ast.Call) and called_name(divisor) == "len" and divisor.args:
        divisor = divisor.args[0]
    return scope.parsed.operand(divisor, SUM)


def _other_expression(scope: EditScope, node: ast.expr) -> Iterator[Edit]:
    """The right expression is often written elsewhere in the function."""
    parsed, kinds = scope.parsed, scope.kinds(node)
    why = "the wrong value was used"
    if not isinstance(node, ast.Name):
        for name in scope.holding(node, *kinds):
            near = name in scope.unread or (isinstance(node, ast.Attribute) and "." in name)
            yield parsed.replace(node, name, 3.5 if near else 5.5, why)._replace(removes=True)
    if not scope.thorough:
        return
    parent = parsed.parents[node]
    if node is getattr(parent, "iter", None):
        for whole in scope.holding(node, LIST, DICT):
            for key in scope.reach(node):
                if key != whole and scope.kinds_of_name(key).isdisjoint((LIST, DICT)):
                    why_not = "a loop went over the wrong items"
                    yield parsed.replace(node, f"{whole}[{key}]", 6, why_not)
    for other in scope.ingredients[:_MOST_INGREDIENTS]:
        if not kinds or scope.may_be(other, *kinds):
            yield parsed.replace_by(node, other, 7, why)
