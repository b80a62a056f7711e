"""Finding the statement, or the head of a compound one, that a line belongs to."""

import ast
from collections.abc import Iterator, Sequence
from typing import TypeAlias

Unit: TypeAlias = ast.stmt | ast.ExceptHandler

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def blocks(node: ast.AST) -> Iterator[Sequence[Unit]]:
    if not isinstance(node, _DEFINITIONS):
        for name in ("body", "handlers", "orelse", "finalbody"):
            yield getattr(node, name, ())
        yield from (case.body for case in getattr(node, "cases", ()))


def span(node: ast.AST) -> range:
    first = next(iter(getattr(node, "decorator_list", ())), node)
    return range(getattr(first, "lineno", 0), getattr(node, "end_lineno", 0) + 1)


def block_span(block: Sequence[Unit]) -> range:
    return range(span(block[0]).start, span(block[-1]).stop) if block else range(0)


def is_own_line(node: Unit, line: int) -> bool:
    """In a simple statement, or in a compound one but not in its blocks."""
    inner = (block_span(block) for block in blocks(node))
    return line == node.lineno or (line in span(node) and not any(line in each for each in inner))


def path_to(block: Sequence[Unit], line: int) -> list[Unit]:
    """The statements around a line, outermost first. Empty if the line holds no code."""
    for node in block:
        if line in span(node) and not isinstance(node, ast.Global | ast.Nonlocal):
            if is_own_line(node, line):
                return [node]
            inner = next(filter(None, (path_to(each, line) for each in blocks(node))), [])
            return [node, *inner] if inner else []
    return []
