"""The lines that a statement takes up, and the statement that a line belongs to."""

import ast
from collections.abc import Iterator, Sequence
from typing import TypeAlias

Unit: TypeAlias = ast.stmt | ast.ExceptHandler
"""What a line event can begin: a statement, or an `except` clause."""

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def blocks(node: ast.AST) -> Iterator[Sequence[Unit]]:
    """Those that run in the same frame: a definition has none."""
    if not isinstance(node, _DEFINITIONS):
        for name in ("body", "handlers", "orelse", "finalbody"):
            yield getattr(node, name, ())
        yield from (case.body for case in getattr(node, "cases", ()))


def lines_of(node: ast.AST) -> range:
    """With its decorators and its blocks."""
    first = next(iter(getattr(node, "decorator_list", ())), node)
    return range(getattr(first, "lineno", 0), getattr(node, "end_lineno", 0) + 1)


def block_lines(block: Sequence[Unit]) -> range:
    return range(lines_of(block[0]).start, lines_of(block[-1]).stop) if block else range(0)


def head_lines(statement: ast.stmt) -> range:
    """The lines of a statement, without those of the block under it."""
    last = statement.end_lineno or statement.lineno
    if isinstance(statement, ast.Match):
        last = statement.cases[0].pattern.lineno - 1
    elif block := getattr(statement, "body", None):
        last = block[0].lineno - 1
    return range(statement.lineno, max(last, statement.lineno) + 1)


def head_nodes(statement: ast.stmt) -> Iterator[ast.AST]:
    """The parts of a statement that are not in the block under it."""
    for child in ast.iter_child_nodes(statement):
        if not isinstance(child, ast.stmt | ast.ExceptHandler | ast.match_case):
            yield child


def is_own_line(node: Unit, line: int) -> bool:
    """In a simple statement, or in a compound one but not in its blocks."""
    inner = (block_lines(block) for block in blocks(node))
    return line == node.lineno or (
        line in lines_of(node) and not any(line in each for each in inner)
    )


def path_to(block: Sequence[Unit], line: int) -> list[Unit]:
    """The statements around a line, outermost first. Empty if the line holds no code."""
    for node in block:
        if line in lines_of(node) and not isinstance(node, ast.Global | ast.Nonlocal):
            if is_own_line(node, line):
                return [node]
            inner = next(filter(None, (path_to(each, line) for each in blocks(node))), [])
            return [node, *inner] if inner else []
    return []
