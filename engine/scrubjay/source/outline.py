"""One file's syntax tree, looked up by line."""

import ast
import functools
from collections.abc import Mapping
from typing import Protocol

from scrubjay.source.names import names_bound_by
from scrubjay.source.parsing import parse_quietly
from scrubjay.source.statements import head_lines
from scrubjay.source.writes import LineNames, names_by_line


class Outline:
    """One file's syntax tree, by line."""

    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.tree = parse_quietly(text) or ast.Module([], [])
        self._statements: dict[int, list[ast.stmt]] = {}
        for node in ast.walk(self.tree):
            if isinstance(node, ast.stmt):
                for line in head_lines(node):
                    self._statements.setdefault(line, []).append(node)

    def text(self, line: int) -> str:
        return self.lines[line - 1].strip() if 0 < line <= len(self.lines) else ""

    def statements_at(self, line: int) -> list[ast.stmt]:
        """Outermost first. There are several in `if x: y = 1` and in `a = 1; b = 2`."""
        return self._statements.get(line, [])

    def statement_at(self, line: int) -> ast.stmt | None:
        return next(iter(self.statements_at(line)), None)

    @functools.cached_property
    def names(self) -> LineNames:
        return names_by_line(self.tree)

    @functools.cached_property
    def global_names(self) -> frozenset[str]:
        """Every name that may be a global of this file."""
        names: set[str] = set()
        pending: list[tuple[ast.AST, bool]] = [(self.tree, True)]
        while pending:
            node, outermost = pending.pop()
            if isinstance(node, ast.Global):
                names.update(node.names)
            elif outermost and isinstance(node, ast.alias):
                names.update(names_bound_by(node))
            elif outermost and (name := getattr(node, "id", getattr(node, "name", None))):
                names.add(name)
            is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
            pending += [(c, outermost and not is_function) for c in ast.iter_child_nodes(node)]
        return frozenset(names)

    def loops_around(self, line: int) -> list[ast.For | ast.AsyncFor | ast.While]:
        """The loops of the function that holds `line`, outermost first."""
        loops: list[ast.For | ast.AsyncFor | ast.While] = []
        pending: list[ast.AST] = [self.tree]
        while pending:
            node = pending.pop()
            if isinstance(node, ast.stmt) and not node.lineno <= line <= (node.end_lineno or 0):
                continue
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                if line not in head_lines(node):
                    loops.clear()
            elif isinstance(node, ast.For | ast.AsyncFor | ast.While) and line <= (
                node.body[-1].end_lineno or 0
            ):
                loops.append(node)
            pending.extend(c for c in ast.iter_child_nodes(node) if not isinstance(c, ast.expr))
        return loops


@functools.lru_cache(maxsize=64)
def outline_of(text: str) -> Outline:
    return Outline(text)


class HasSources(Protocol):
    """A recording, which this layer does not import."""

    @property
    def sources(self) -> Mapping[str, str]: ...


def outline(recording: HasSources, file: str) -> Outline:
    return outline_of(recording.sources.get(file, ""))


def functions_in(text: str) -> dict[str, ast.FunctionDef]:
    """Those at its top level, in a tree of their own. Empty if it does not parse."""
    body = (parse_quietly(text) or ast.Module([], [])).body
    return {node.name: node for node in body if isinstance(node, ast.FunctionDef)}
