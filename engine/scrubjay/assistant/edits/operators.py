"""The wrong operator, operands the wrong way round, and logic that is too much or too little."""

import ast
import itertools
from collections.abc import Iterator

from scrubjay.assistant.edits.edit import Edit
from scrubjay.assistant.edits.parsed import AND, COMPARISON, NOT, OR, SUM, Parsed, binding
from scrubjay.assistant.edits.scope import COLLECTIONS, NUMBER, EditScope
from scrubjay.source.names import names_in

WRONG_OPERATOR = "the wrong operator was used"
_COMMON_ERRORS = (
    "ValueError",
    "KeyError",
    "IndexError",
    "TypeError",
    "ZeroDivisionError",
    "OSError",
)
# Each operator's stand-ins, likeliest first.
_STAND_INS = {
    "+": "- * // / % |",
    "-": "+ * // / %",
    "*": "+ / ** // - %",
    "/": "// * % - +",
    "//": "/ % * - +",
    "%": "// / * - +",
    "**": "* + /",
    "&": "| ^ -",
    "|": "& ^ +",
    "^": "& | ** +",
    "<<": ">>",
    ">>": "<<",
    "<": "<= > >= != ==",
    "<=": "< >= > == !=",
    ">": ">= < <= != ==",
    ">=": "> <= < == !=",
    "==": "!= <= >= < > in",
    "!=": "== < > <= >=",
    "in": "not_in ==",
    "not in": "in !=",
    "is": "== is_not",
    "is not": "!= is",
}


def _symbol(operator: ast.operator | ast.cmpop) -> str:
    blank = ast.Name("")
    if isinstance(operator, ast.cmpop):
        return ast.unparse(ast.Compare(blank, [operator], [blank])).strip()
    return ast.unparse(ast.BinOp(blank, operator, blank)).strip()


def _stand_ins(operator: ast.operator | ast.cmpop) -> Iterator[tuple[str, float]]:
    for rank, symbol in enumerate(_STAND_INS.get(_symbol(operator), "").split()):
        yield symbol.replace("_", " "), 1.5 + 0.6 * rank


def operator_edits(scope: EditScope, node: ast.AST) -> Iterator[Edit]:
    parsed = scope.parsed
    match node:
        case ast.Compare():
            yield from _comparison(scope, node)
        case ast.BinOp():
            yield from _arithmetic(parsed, node)
        case ast.BoolOp():
            yield from _logic(parsed, node)
        case ast.UnaryOp(operand=operand):
            yield parsed.replace_by(node, operand, 2.5, "a value was negated by mistake")
        case ast.IfExp(body=body, orelse=orelse):
            yield parsed.swap(body, orelse, 2.5, "two branches were the wrong way round")
            for branch in (body, orelse):
                edit = parsed.replace_by(node, branch, 5, "a condition was not wanted")
                yield edit._replace(removes=True)
        case ast.AugAssign(target=target, op=op):
            why = WRONG_OPERATOR
            for symbol, cost in _stand_ins(op):
                yield from parsed.operator_after(target, f"{symbol}=", cost, why)
            yield from parsed.operator_after(target, "=", 3, "a value was added to, not replaced")
        case ast.Assign(targets=[ast.Name() | ast.Subscript() | ast.Attribute() as target]):
            if parsed.source(target) in scope.reach(node) or not isinstance(target, ast.Name):
                why = "a running value was overwritten"
                for symbol, cost in (("+=", 2), ("-=", 4), ("*=", 4)):
                    yield from parsed.operator_after(target, symbol, cost, why)
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            last = node.generators[-1]
            for test, cost in simple_tests(scope, last.iter) if not last.ifs else ():
                if names_in(last.target) & set(test.split()):
                    at, why = parsed.end(last.iter), "a condition was missing"
                    yield Edit(cost - 1, node.lineno, at, at, f" if {test}", why, removes=True)
        case ast.Return(value=ast.Constant(value=bool()) as answer):
            is_last = parsed.parents[node] is scope.owner
            for test, cost in simple_tests(scope, node):
                why = "an answer was given without a last check"
                yield parsed.replace(answer, test, cost - (2 if is_last else 0), why, NOT)
        case ast.Name(id=name) if _is_whole_value(parsed, node) and scope.kinds(node) != {NUMBER}:
            for other in scope.holding(node, *scope.kinds(node)):
                if other != name and scope.kinds_of_name(other) == scope.kinds(node):
                    why = "there was nothing to fall back on"
                    yield parsed.replace(node, f"{name} or {other}", 5, why, OR)
        case ast.ExceptHandler(type=ast.Name(id=name) as caught) if name.endswith("Error"):
            for other in _COMMON_ERRORS:
                edit = parsed.replace(caught, other, 2.5, "the wrong exception was caught")
                yield edit._replace(cures=other, removes=True)
        case ast.Expr(value=ast.Compare(left=left, ops=[ast.Eq()])):
            yield from parsed.operator_after(left, "=", 0.5, "`==` compares and does not assign")
    if isinstance(node, ast.expr) and is_condition(parsed, node):
        yield from _condition(scope, node)


def _is_whole_value(parsed: Parsed, node: ast.expr) -> bool:
    parent = parsed.parents[node]
    return isinstance(parent, ast.Assign | ast.Return) and node is parent.value


def _comparison(scope: EditScope, node: ast.Compare) -> Iterator[Edit]:
    parsed, sides = scope.parsed, [node.left, *node.comparators]
    for (left, other), operator in zip(itertools.pairwise(sides), node.ops, strict=True):
        kinds = scope.kinds(left), scope.kinds(other)
        never_equal = all(kinds) and kinds[0].isdisjoint(kinds[1])
        for symbol, cost in _stand_ins(operator):
            if never_equal and isinstance(operator, ast.In | ast.NotIn) and "=" in symbol:
                continue  # That would only switch the test off.
            boundary = {symbol, _symbol(operator)} in ({"<", "<="}, {">", ">="})
            why = "a comparison was off at its boundary" if boundary else "a comparison was wrong"
            for edit in parsed.operator_after(left, symbol, 1 if boundary else cost, why):
                yield edit._replace(cures="IndexError" if boundary else "")
    match node:
        case ast.Compare(ops=[first, second], comparators=[middle, right]):
            for a, link, b in ((node.left, first, middle), (middle, second, right)):
                text = f"{parsed.operand(a, 6)} {_symbol(link)} {parsed.operand(b, 6)}"
                edit = parsed.replace(node, text, 3.5, "a condition was not wanted", COMPARISON)
                yield edit._replace(removes=True)
        case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[right]):
            yield parsed.swap(node.left, right, 4, "two operands were the wrong way round")
        case ast.Compare(ops=[ast.Eq() | ast.NotEq() as operator], comparators=[right]):
            gap = f"{parsed.operand(node.left, 10)} - {parsed.operand(right, 11)}"
            text = f"abs({gap}) {'<' if isinstance(operator, ast.Eq) else '>='} 1e-9"
            yield parsed.replace(node, text, 4.5, "floats were compared exactly", COMPARISON)


def _arithmetic(parsed: Parsed, node: ast.BinOp) -> Iterator[Edit]:
    left, right = node.left, node.right
    for symbol, cost in _stand_ins(node.op):
        for edit in parsed.operator_after(left, symbol, cost, WRONG_OPERATOR):
            yield edit._replace(cures="TypeError" if symbol == "//" and cost < 2 else "")
    if not isinstance(node.op, ast.Mult | ast.BitAnd | ast.BitOr | ast.BitXor):
        yield parsed.swap(left, right, 3, "two operands were the wrong way round")
    for kept, dropped in ((left, right), (right, left)):
        if isinstance(dropped, ast.Constant) and dropped.value == 1:
            edit = parsed.replace_by(node, kept, 1.5, "a value was off by one")
            yield edit._replace(cures="IndexError")
        else:
            yield parsed.replace_by(node, kept, 3, "a term was not wanted")._replace(removes=True)
    symbol, why = _symbol(node.op), "brackets were missing or misplaced"
    if isinstance(right, ast.BinOp):
        a, b, c = (parsed.operand(part, 11) for part in (left, right.left, right.right))
        a = parsed.operand(left, binding(node))
        for text in (f"({a} {symbol} {b})", f"{a} {symbol} {b}"):
            yield parsed.replace(node, f"{text} {_symbol(right.op)} {c}", 2, why, 6)
    if isinstance(left, ast.BinOp):
        a, b, c = (parsed.operand(part, 11) for part in (left.left, left.right, right))
        for text in (f"({b} {symbol} {c})", f"{b} {symbol} {c}"):
            yield parsed.replace(node, f"{a} {_symbol(left.op)} {text}", 3, why, 6)


def _logic(parsed: Parsed, node: ast.BoolOp) -> Iterator[Edit]:
    word, other = ("and", "or") if isinstance(node.op, ast.And) else ("or", "and")
    parts = [parsed.operand(value, binding(node)) for value in node.values]
    for value in node.values[:-1]:
        yield from parsed.operator_after(value, other, 2, f"`{word}` should have been `{other}`")
    if len(parts) > 2:
        why = f"`{word}` should have been `{other}`"
        yield parsed.replace(node, f" {other} ".join(parts), 2.5, why, OR)
    for index in range(len(parts)):
        rest = f" {word} ".join(parts[:index] + parts[index + 1 :])
        edit = parsed.replace(node, rest, 3, "a condition was not wanted", binding(node))
        yield edit._replace(removes=True)
    for first, second in itertools.pairwise(node.values):
        edit = parsed.swap(first, second, 3.5, "a guard came after what it guards")
        yield edit._replace(cures="IndexError")
        if isinstance(first, ast.Compare) and isinstance(second, ast.Constant):
            head = f"{parsed.source(first.left)} {_symbol(first.ops[0])}"
            why = f"each side of `{word}` needs its own comparison"
            yield parsed.replace(second, f"{head} {parsed.source(second)}", 0.5, why, COMPARISON)


def is_condition(parsed: Parsed, node: ast.expr) -> bool:
    match parent := parsed.parents[node]:
        case ast.If(test=test) | ast.While(test=test) | ast.IfExp(test=test):
            return node is test
        case ast.comprehension():
            return node in parent.ifs
        case ast.BoolOp():
            return True
        case ast.Return():
            return isinstance(node, ast.Compare | ast.BoolOp)
    return False


def _condition(scope: EditScope, node: ast.expr) -> Iterator[Edit]:
    parsed = scope.parsed
    if not isinstance(node, ast.Compare | ast.UnaryOp | ast.Constant):
        text = f"not {parsed.operand(node, NOT)}"
        yield parsed.replace(node, text, 2.5, "a condition was the wrong way round", NOT)
    match node:
        case ast.Name() | ast.Attribute():
            text = f"{parsed.source(node)} is not None"
            yield parsed.replace(node, text, 3, "zero or empty was taken for `None`", COMPARISON)
        case ast.UnaryOp(op=ast.Not(), operand=ast.Name() | ast.Attribute() as inner):
            text = f"{parsed.source(inner)} is None"
            yield parsed.replace(node, text, 3, "zero or empty was taken for `None`", COMPARISON)
    parent = parsed.parents[node]
    if isinstance(parent, ast.BoolOp):
        return
    if isinstance(parent, ast.comprehension) and parent.ifs == [node]:
        span = parsed.end(parent.iter), parsed.end(node)
        yield Edit(3.5, node.lineno, *span, "", "a condition was not wanted", removes=True)
    why = "a condition was incomplete"
    both, either = parsed.operand(node, AND), parsed.operand(node, OR)
    for guard, cure in _guards(parsed, node):
        yield parsed.replace(node, f"{guard} and {both}", 4.5, why, AND, cure)
        opposite = guard.replace(" < ", " >= ").replace(" >= 0", " < 0").replace(" is not ", " is ")
        opposite = opposite.replace(" in ", " not in ") if " " in guard else f"not {guard}"
        yield parsed.replace(node, f"{opposite} or {either}", 5, why, OR, cure)
    for test, cost in simple_tests(scope, node):
        yield parsed.replace(node, test, cost + 1, "the wrong thing was tested", NOT)
        yield parsed.replace(node, f"{test} or {either}", cost, why, OR)
        yield parsed.replace(node, f"{test} and {both}", cost, why, AND)


def _guards(parsed: Parsed, condition: ast.expr) -> Iterator[tuple[str, str]]:
    """Tests that make the subscripts and fields in a condition safe."""
    for node in ast.walk(condition):
        if isinstance(node, ast.Attribute):
            yield f"{parsed.source(node.value)} is not None", "AttributeError"
        elif isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice):
            whole, index = parsed.source(node.value), parsed.source(node.slice)
            yield whole, "IndexError"
            if names_in(node.slice):
                yield f"{index} < len({whole})", "IndexError"
                yield f"{index} >= 0", ""
                yield f"{index} in {whole}", "KeyError"


def simple_tests(scope: EditScope, node: ast.expr | ast.stmt) -> Iterator[tuple[str, float]]:
    """Conditions that a programmer might have left out, from the variables in reach."""
    if not scope.thorough:
        return
    near = names_in(node)
    numbers = scope.holding(node, NUMBER)
    for name in scope.reach(node):
        extra = 0 if name in near or name in scope.unread else 0.7
        if name in numbers:
            for test in ("== 0", "> 0", "< 0", ">= 0", "!= 0", "== 1", "> 1", "% 2 == 0", "% 2"):
                yield f"{name} {test}", 7 + extra
        if scope.kinds_of_name(name) != {NUMBER}:
            yield name, 6 + extra
            yield f"not {name}", 6 + extra
            yield f"{name} is None", 7 + extra
        for whole in scope.holding(node, *COLLECTIONS):
            if whole != name:
                yield f"{name} in {whole}", 8 + extra
                yield f"{name} not in {whole}", 7.5 + extra
    for collection, member in scope.members:
        if scope.can_use(member, node) and scope.can_use(collection, node):
            item, holder = scope.parsed.operand(member, SUM), scope.parsed.source(collection)
            asked = any(
                isinstance(other, ast.Compare) and holder in map(ast.unparse, other.comparators)
                for other in scope.nodes
            )
            for test in ("in", "not in"):  # Why fill a set that is never asked?
                yield f"{item} {test} {holder}", 7 if asked else 3.5
    for a, b in itertools.combinations(numbers, 2):
        for symbol in ("==", "!=", "<", ">", "<=", ">="):
            yield f"{a} {symbol} {b}", 8 if near & {a, b} else 9
