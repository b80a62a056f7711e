"""Statements that were left out."""

import ast
import itertools
from collections.abc import Iterator

from scrubjay.assistant.edits.bookkeeping import Update, bookkeeping
from scrubjay.assistant.edits.edit import Edit
from scrubjay.assistant.edits.operators import simple_tests
from scrubjay.assistant.edits.parsed import JUMPS, blocks_of, is_docstring
from scrubjay.assistant.edits.scope import (
    COLLECTIONS,
    DICT,
    LIST,
    NUMBER,
    SET,
    TEXT,
    TRUTH,
    EditScope,
    Function,
    parameters,
)
from scrubjay.source.names import names_in
from scrubjay.source.statements import lines_of

_MISSING = "a statement was missing"


def insertion_edits(scope: EditScope, node: ast.AST) -> Iterator[Edit]:
    parsed = scope.parsed
    if not isinstance(node, ast.stmt) or is_docstring(node) or not parsed.stands_alone(node):
        return
    if isinstance(node, Function | ast.ClassDef | ast.Import | ast.ImportFrom):
        return
    parent = parsed.parents[node]
    block = [s for s in next(b for b in blocks_of(parent) if node in b) if not is_docstring(s)]
    if parsed.source(node).startswith("elif"):
        return
    indent, span = parsed.indent(node), lines_of(node)

    def put(line: int, text: str, cost: float, why: str = _MISSING, cures: str = "") -> Edit:
        lines = "".join(f"{indent}{part}\n" for part in text.split("\n"))
        edit = parsed.insert(line, lines, cost, why, node.lineno)
        return edit._replace(cures=cures, removes="return" in text or "break" in text)

    at_end = node is block[-1] and not isinstance(node, JUMPS)
    updates = itertools.chain(_updates(scope, node, block), bookkeeping(scope, node))
    for text, cost, cures in updates if scope.thorough else ():
        if isinstance(node, ast.Pass):
            yield Edit(cost - 1, node.lineno, parsed.start(node), parsed.end(node), text, _MISSING)
            continue
        yield put(span.start, text, cost + (0 if isinstance(node, JUMPS) else 0.7), cures=cures)
        if at_end:
            yield put(span.stop, text, cost, cures=cures)
    if at_end and isinstance(parent, ast.If):
        for word in ("break", "continue"):
            yield put(span.stop, word, 4, f"`{word}` was missing")
    if at_end and isinstance(scope.owner, Function):
        last = parent is scope.owner
        for text in [*scope.variables, "True", "False", "0", "-1"]:
            cost = (1.5 if text in scope.unread else 3) + (text not in scope.variables)
            cost += 0.5 * (text in ("True", "False") and not _answers_yes_or_no(scope))
            edit = put(span.stop, f"return {text}", cost + (0 if last else 3), cures="TypeError")
            yield edit._replace(why="`return` was missing", removes=not last)
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr):
        yield from _guarded(scope, node)
    if node is block[0] and isinstance(parent, Function):
        for name in scope.bound:
            for word, holder in (("global", scope.module), ("nonlocal", scope.outer)):
                if holder and name in holder.bound and name not in parameters(parent):
                    why = f"`{name}` was taken for a new local variable"
                    yield put(span.start, f"{word} {name}", 1.5, why, "UnboundLocalError")
        step = indent.removeprefix(parsed.indent(parent))
        for test, result, cost in _base_cases(scope, parent) if scope.thorough else ():
            text = f"if {test}:\n{step}return {result}"
            why = f"the smallest case was missing; check that it should give `{result}`"
            edit = put(span.start, text, cost, why, "RecursionError")
            yield edit._replace(removes=False)


def _answers_yes_or_no(scope: EditScope) -> bool:
    results = (node.value for node in scope.nodes if isinstance(node, ast.Return) and node.value)
    return any(scope.kinds(result) == {TRUTH} for result in results)


def _updates(scope: EditScope, node: ast.stmt, block: list[ast.stmt]) -> Iterator[Update]:
    parsed = scope.parsed
    loops = [a for a in parsed.ancestors(node) if isinstance(a, ast.For | ast.While)]
    tested = set().union(*(names_in(loop.test) for loop in loops if isinstance(loop, ast.While)))
    names = list(dict.fromkeys([*scope.reach(node), *sorted(names_in(node) & set(scope.bound))]))
    targets = (getattr(s, "targets", None) or [getattr(s, "target", None)] for s in block)
    assigned = {getattr(target, "id", "") for group in targets for target in group}
    for name in names:
        kinds = scope.kinds_of_name(name)
        cost = 6 - 2 * (name in scope.never_updated) + (0 if loops else 1)
        cost += name in assigned
        cures = "never ends" if name in tested - assigned else ""
        same = [n for n in names if n != name and scope.kinds_of_name(n) & kinds]
        for other in same:
            yield f"{name} = {other}", cost + 1, cures
        if NUMBER in kinds:
            for change, extra in (("+= 1", 0), ("-= 1", 0.3), ("= 0", 1), ("//= 2", 1.5)):
                yield f"{name} {change}", cost + extra, cures
            yield f"{name} //= 10", cost + 1.5, cures
            for factor in ("2", name) if loops else ():
                yield f"{name} *= {factor}", cost + 1.5, cures
            for other in same:
                yield f"{name} *= {other}", cost + 2.5, cures
                yield f"{name} += {other}", cost + 1.5, cures
                yield f"{name} -= {other}", cost + 2.5, cures
        if TRUTH in kinds:
            for value in ("True", "False", f"not {name}"):
                yield f"{name} = {value}", cost + 0.5, cures
        if TEXT in kinds:
            yield f'{name} = ""', cost + 1, cures
        if LIST in kinds:
            for change in (".pop()", ".sort()", ".reverse()", " = []", ".pop(0)"):
                yield name + change, cost + 0.7, cures
        for kind, methods in ((LIST, ["append"]), (SET, ["add", "remove"])):
            for method in methods if kind in kinds else ():
                for other in names:
                    if other != name:
                        yield f"{name}.{method}({other})", cost + 1, "never ends"
        if DICT in kinds:
            for key in names:
                for value in names:
                    if name not in (key, value) and key != value:
                        yield f"{name}[{key}] = {value}", cost + 3, ""
        if kinds and kinds.isdisjoint((*COLLECTIONS, NUMBER, TRUTH)):
            for field, called in scope.attributes:
                if not called:
                    yield f"{name} = {name}.{field}", cost + 1, cures
    for other_statement in scope.nodes:
        simple = isinstance(other_statement, ast.Assign | ast.AugAssign | ast.Expr)
        if simple and isinstance(other_statement, ast.stmt) and other_statement is not node:
            text = parsed.source(other_statement)
            if "\n" not in text and not is_docstring(other_statement) and "print" not in text:
                yield text, 7, ""


def _guarded(scope: EditScope, node: ast.stmt) -> Iterator[Edit]:
    parsed = scope.parsed
    indent = parsed.indent(node)
    if not indent:
        return
    body = parsed.moved(node, indent + ("\t" if "\t" in indent else "    "))
    for test, cost in simple_tests(scope, node):
        text = f"{indent}if {test}:\n{body}"
        why = "a statement lacked its condition"
        yield Edit(cost + 0.5, node.lineno, *parsed.whole_lines(node), text, why, removes=True)


def _base_cases(scope: EditScope, function: Function) -> Iterator[tuple[str, str, float]]:
    multiplies = any(isinstance(node, ast.Mult) for node in scope.nodes)
    neutral = "1" if multiplies else "0"
    sizes = [name for name in parameters(function) if NUMBER in scope.kinds_of_name(name)]
    for a, b in itertools.combinations(sizes[:3], 2) if scope.is_recursive else ():
        for least, result in itertools.product("01", "01"):
            yield f"{a} == {least} or {b} == {least}", result, 7
    for name in parameters(function):
        kinds = scope.kinds_of_name(name)
        tests = [f"{name} == 0", f"{name} <= 1", f"{name} < 0"] if NUMBER in kinds else []
        if not kinds.isdisjoint(COLLECTIONS):
            tests += [f"not {name}", f"len({name}) <= 1"]
        elif NUMBER not in kinds and name != "self":
            tests.append(f"{name} is None")
        usual = (f"{name} == 0", f"not {name}")
        for test in tests:
            for result in ("0", "1", "[]", "None", "False", "True", '""', *parameters(function)):
                yield test, result, 6 if test in usual and result == neutral else 7
