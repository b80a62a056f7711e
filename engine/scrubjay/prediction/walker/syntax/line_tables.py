"""The order of a routine's lines, from the tables of the interpreter that compiled it.

A statement of several lines gives a step each time that its code passes to another line, and that
order changes from release to release with what the compiler folds or moves. So a recording keeps
each routine's lines in the order of its bytecode. For a statement with no branch in it, that is
the order of its steps.
"""

import ast
from collections.abc import Iterator, Sequence
from itertools import dropwhile, takewhile

from scrubjay.source.statements import blocks, head_nodes, lines_of

_BRANCHES = (ast.BoolOp, ast.IfExp, ast.comprehension, ast.YieldFrom, ast.Await, ast.Assert)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class LineTable:
    def __init__(self, routine: ast.AST, lines: Sequence[int]) -> None:
        self.with_code = frozenset(lines)
        self.orders: dict[ast.AST, Sequence[int]] = {}
        """For each statement of several lines that has no branch."""
        body = getattr(routine, "body", None)
        for node in _straight(body) if isinstance(body, list) else ():
            own = lines_of(node)
            rest = dropwhile(lambda line, own=own: line not in own, lines)  # type: ignore[misc]
            if order := tuple(takewhile(own.__contains__, rest)):
                self.orders[node] = order


def _straight(block: Sequence[ast.AST]) -> Iterator[ast.stmt]:
    for node in block:
        # A `finally` block is compiled more than once, and its copies can run together.
        inner = [
            each for each in blocks(node) if each and each is not getattr(node, "finalbody", 0)
        ]
        for each in inner:
            yield from _straight(each)
        if inner or not isinstance(node, ast.stmt) or len(lines_of(node)) < 2:
            continue
        parts = head_nodes(node) if isinstance(node, _DEFINITIONS) else [node]
        if not any(_branches(each) for part in parts for each in ast.walk(part)):
            yield node


def _branches(node: ast.AST) -> bool:
    return isinstance(node, _BRANCHES) or (isinstance(node, ast.Compare) and len(node.ops) > 1)
