"""The statements of the source that ran, and how lines move when it is edited."""

import ast
import difflib
import functools
import itertools
from collections.abc import Iterator

from scrubjay.recording.recording import Recording
from scrubjay.source.parsing import parse_module

_ALIKE = 0.7
_MOST_PAIRS = 400


def parse_quietly(text: str) -> ast.Module | None:
    """None for text that this Python cannot parse: the recording may come from a newer one."""
    try:
        return parse_module(text.removeprefix("\ufeff"))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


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
    def global_names(self) -> frozenset[str]:
        """Every name that may be a global of this file."""
        names: set[str] = set()
        pending: list[tuple[ast.AST, bool]] = [(self.tree, True)]
        while pending:
            node, outermost = pending.pop()
            if isinstance(node, ast.Global):
                names.update(node.names)
            elif outermost and isinstance(node, ast.alias):
                names.add((node.asname or node.name).partition(".")[0])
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


def outline(recording: Recording, file: str) -> Outline:
    return outline_of(recording.sources.get(file, ""))


def line_map(old_text: str, new_text: str) -> dict[int, int]:
    """For each old line that survives an edit, changed or not, its new number."""
    old = [line.strip() for line in old_text.split("\n")]
    new = [line.strip() for line in new_text.split("\n")]
    pairs: list[tuple[int, int]] = []
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
    for tag, old_start, old_stop, new_start, new_stop in matcher.get_opcodes():
        olds, news = range(old_start, old_stop), range(new_start, new_stop)
        if tag == "equal":
            pairs += zip(olds, news, strict=True)
        elif tag == "replace":
            pairs += _rewritten(
                [(n, old[n]) for n in olds if _is_code(old[n])],
                [(n, new[n]) for n in news if _is_code(new[n])],
            )
    return {before + 1: after + 1 for before, after in pairs}


def _is_code(line: str) -> bool:
    return bool(line) and not line.startswith("#")


def _rewritten(old: list[tuple[int, str]], new: list[tuple[int, str]]) -> Iterator[tuple[int, int]]:
    """Pair the most alike lines of a replaced block; the rest one for one, if they are as many."""
    sizes = range(len(old)), range(len(new))
    scores = {
        (i, j): difflib.SequenceMatcher(None, old[i][1], new[j][1]).ratio()
        for i, j in (itertools.product(*sizes) if len(old) * len(new) <= _MOST_PAIRS else ())
    }
    if scores and max(scores.values()) >= _ALIKE:
        i, j = max(scores, key=scores.__getitem__)
        yield from _rewritten(old[:i], new[:j])
        yield old[i][0], new[j][0]
        yield from _rewritten(old[i + 1 :], new[j + 1 :])
    elif len(old) == len(new):
        yield from ((before[0], after[0]) for before, after in zip(old, new, strict=True))
