"""What a person would never write on purpose, though it may pass every test."""

import ast
import itertools
from collections.abc import Iterator

from scrubjay.assistant.edits.parsed import JUMPS, Parsed, blocks_of, is_docstring
from scrubjay.assistant.edits.scope import Function, scopes
from scrubjay.source.names import names_in
from scrubjay.source.parsing import parse_quietly


def dead_code(tree: ast.AST) -> int:
    """How many statements can never run or have no effect, going by the syntax."""
    return sum(not (is_docstring(s) or isinstance(s, ast.Pass)) for s in _dead_statements(tree))


def _dead_statements(tree: ast.AST) -> Iterator[ast.stmt]:
    for node in ast.walk(tree):
        for block in blocks_of(node):
            ends = [at for at, statement in enumerate(block) if _always_leaves(statement)]
            yield from block[ends[0] + 1 :] if ends else ()
            yield from (a for a, b in itertools.pairwise(block) if _is_overwritten(a, b))
        if isinstance(node, ast.If | ast.While) and (truth := _truth(node.test)) is not None:
            yield from node.orelse if truth else node.body


def _is_overwritten(first: ast.stmt, second: ast.stmt) -> bool:
    match first, second:
        case ast.Assign([ast.Name(a)], value), ast.Assign([ast.Name(b)], other) if a == b:
            calls = any(isinstance(part, ast.Call) for part in ast.walk(value))
            return not calls and a not in names_in(other)
    return False


def _always_leaves(node: ast.stmt) -> bool:
    if isinstance(node, ast.If):
        return all(any(map(_always_leaves, block)) for block in (node.body, node.orelse))
    return isinstance(node, JUMPS)


def _truth(test: ast.expr) -> bool | None:
    """What a condition always is, if its syntax says."""
    match test:
        case ast.Constant(value):
            return bool(value)
        case ast.UnaryOp(ast.Not(), inner):
            return None if (truth := _truth(inner)) is None else not truth
        case ast.Compare(ast.Name(a), [operator], [ast.Name(b)]) if a == b:
            if not isinstance(operator, ast.NotEq | ast.Eq | ast.In | ast.NotIn):  # NaN is unequal.
                return isinstance(operator, ast.LtE | ast.GtE | ast.Is)
        case ast.BoolOp(operator, values):
            decisive, texts = isinstance(operator, ast.Or), set(map(ast.unparse, values))
            if decisive in map(_truth, values) or any(f"not {text}" in texts for text in texts):
                return decisive
    return None


def idle_expressions(tree: ast.AST) -> int:
    """How many expressions cancel themselves or change nothing, as `x - 1 + 1` and `x * 1` do."""
    count = 0
    for node in ast.walk(tree):
        match node:
            case (
                ast.Compare(left=left, comparators=[right])
                | ast.BinOp(left, ast.Sub() | ast.Div() | ast.FloorDiv() | ast.Mod(), right)
                | ast.BoolOp(values=[left, right])
                | ast.Assign(targets=[left], value=right)
            ) if ast.unparse(left) == ast.unparse(right):
                count += 1
            case (
                ast.BinOp(_, ast.Add() | ast.Sub() | ast.Mult(), ast.Constant(0))
                | ast.AugAssign(_, ast.Add() | ast.Sub() | ast.Mult(), ast.Constant(0))
                | ast.BinOp(ast.Constant(0), ast.Add() | ast.Mult())
                | ast.BinOp(ast.Constant(1), ast.Mult())
                | ast.Compare(left=ast.Constant(), comparators=[ast.Constant()])
            ):
                count += 1
            case ast.BinOp(_, op, ast.Constant(1)) | ast.AugAssign(_, op, ast.Constant(1)):
                count += isinstance(op, ast.Mult | ast.Div | ast.FloorDiv | ast.Pow)
            case ast.BinOp(
                ast.BinOp(_, ast.Add() | ast.Sub(), ast.Constant(int())),
                ast.Add() | ast.Sub(),
                ast.Constant(int()),
            ):
                count += 1
            case ast.Call(ast.Name("sorted" | "list"), [ast.List([]) | ast.Tuple([])]):
                count += 1
    return count


def _zigzags(tree: ast.AST) -> int:
    """How many comparisons turn round halfway, as `a > b <= c` does."""
    chains = ({*map(type, node.ops)} for node in ast.walk(tree) if isinstance(node, ast.Compare))
    return sum(bool(kinds & {ast.Lt, ast.LtE} and kinds & {ast.Gt, ast.GtE}) for kinds in chains)


def unread_variables(text: str) -> int:
    tree = parse_quietly(text)
    found = scopes(Parsed(text, tree), {}) if tree else ()
    return sum(len(scope.unread) for scope in found if isinstance(scope.owner, Function))


def flaw_added(old: ast.AST, new: ast.AST) -> str | None:
    """Why no one would make this change, if there is such a reason."""
    if dead_code(new) > dead_code(old):
        return "it leaves code dead"
    if idle_expressions(new) > idle_expressions(old):
        return "it switches an operation off, and leaves it standing"
    if _zigzags(new) > _zigzags(old):
        return "it makes a comparison that points both ways"
    return None
