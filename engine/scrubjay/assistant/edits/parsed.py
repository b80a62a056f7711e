"""A file's syntax tree together with its text, so that edits keep comments and layout."""

import ast
import itertools
import re
from collections.abc import Iterator

from scrubjay.assistant.edits.edit import Edit
from scrubjay.source.statements import lines_of

TUPLE, CHOICE, OR, AND, NOT, COMPARISON = range(6)
SUM, PRODUCT, SIGN, POWER, ATOM = range(10, 15)

_BINDING: dict[type[ast.AST], int] = {
    **dict.fromkeys((ast.Tuple, ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Starred), TUPLE),
    **dict.fromkeys((ast.IfExp, ast.Lambda), CHOICE),
    ast.Or: OR,
    ast.And: AND,
    ast.Not: NOT,
    ast.Compare: COMPARISON,
    ast.BitOr: 6,
    ast.BitXor: 7,
    ast.BitAnd: 8,
    ast.LShift: 9,
    ast.RShift: 9,
    **dict.fromkeys((ast.Add, ast.Sub), SUM),
    **dict.fromkeys((ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.MatMult), PRODUCT),
    **dict.fromkeys((ast.USub, ast.UAdd, ast.Invert), SIGN),
    **dict.fromkeys((ast.Pow, ast.Await), POWER),
}
_OPERATOR = re.compile(r"(?:[\s)\\]|#.*)*(not\s+in\b|is\s+not\b|[a-z]+|[-+*/%<>=!&|^@]+)")

JUMPS = ast.Return | ast.Raise | ast.Break | ast.Continue
Located = ast.expr | ast.stmt | ast.keyword | ast.arg


def binding(node: ast.AST) -> int:
    """How tightly an expression holds together."""
    return _BINDING.get(type(getattr(node, "op", node)), ATOM)


def blocks_of(node: ast.AST) -> Iterator[list[ast.stmt]]:
    for name in ("body", "orelse", "finalbody"):
        block = getattr(node, name, None)
        if isinstance(block, list) and block:
            yield block


def is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


class Parsed:
    def __init__(self, text: str, tree: ast.Module) -> None:
        self.text = text
        self.tree = tree
        self.lines = text.split("\n")
        self._starts = [0, *itertools.accumulate(len(line) + 1 for line in self.lines)]
        self.parents = {
            child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)
        }

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def _offset(self, line: int, column: int) -> int:
        text = self.lines[line - 1]
        if not text.isascii():  # The tree counts UTF-8 bytes.
            column = len(text.encode()[:column].decode(errors="ignore"))
        return self._starts[line - 1] + column

    def start(self, node: Located) -> int:
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: Located) -> int:
        return self._offset(node.end_lineno or node.lineno, node.end_col_offset or 0)

    def line_start(self, line: int) -> int:
        return min(self._starts[line - 1], len(self.text))

    def source(self, node: Located) -> str:
        return self.text[self.start(node) : self.end(node)]

    def operand(self, node: ast.expr, needs: int = ATOM) -> str:
        """Its text, in brackets if it would fall apart beside an operator that tight."""
        text = self.source(node)
        bracketed = isinstance(node, ast.Tuple) and text.startswith("(")
        return text if binding(node) >= needs or bracketed else f"({text})"

    def indent(self, node: ast.stmt) -> str:
        line = self.lines[node.lineno - 1]
        return line[: len(line) - len(line.lstrip())]

    def stands_alone(self, node: ast.stmt) -> bool:
        """Whether it has its lines to itself, and so can be moved with them."""
        rest = self.text[self.end(node) : self.line_start(lines_of(node).stop)].strip()
        return node.col_offset == len(self.indent(node)) and rest[:1] in ("", "#")

    def whole_lines(self, first: ast.stmt, last: ast.stmt | None = None) -> tuple[int, int]:
        stop = lines_of(last or first).stop
        return self.line_start(lines_of(first).start), self.line_start(stop)

    def moved(self, first: ast.stmt, indent: str, last: ast.stmt | None = None) -> str:
        """The statements' lines at another indentation."""
        start, end = self.whole_lines(first, last)
        old = self.indent(first)
        lines = self.text[start:end].removesuffix("\n").split("\n")
        return "".join(f"{indent}{x.removeprefix(old)}\n" if x.strip() else "\n" for x in lines)

    def insert(self, line: int, text: str, cost: float, why: str, blame: int) -> Edit:
        """Put whole lines before `line`."""
        at = self.line_start(line)
        if at and self.text[at - 1] != "\n":
            text = "\n" + text.removesuffix("\n")
        return Edit(cost, blame, at, at, text, why)

    def operator_after(self, left: Located, text: str, cost: float, why: str) -> Iterator[Edit]:
        if match := _OPERATOR.match(self.text, self.end(left)):
            yield Edit(cost, left.end_lineno or left.lineno, *match.span(1), text, why)

    def replace(
        self, node: ast.expr, text: str, cost: float, why: str, holds: int = ATOM, cures: str = ""
    ) -> Edit:
        """`holds` is how tightly the new text holds together."""
        start, end = self.start(node), self.end(node)
        needs = self._needs(node)
        if self.text[start - 1 : start] == "(" and self.text[end : end + 1] == ")":
            if needs > CHOICE and holds == ATOM and "\n" not in text:
                start, end = start - 1, end + 1
        elif holds < needs:
            text = f"({text})"
        return Edit(cost, node.lineno, start, end, text, why, cures)

    def replace_by(self, node: ast.expr, other: ast.expr, cost: float, why: str) -> Edit:
        return self.replace(node, self.source(other), cost, why, binding(other))

    def swap(self, first: ast.expr, second: ast.expr, cost: float, why: str) -> Edit:
        one, two = self.replace_by(first, second, 0, ""), self.replace_by(second, first, 0, "")
        text = one.text + self.text[one.end : two.start] + two.text
        return Edit(cost, first.lineno, one.start, two.end, text, why)

    def _needs(self, node: ast.expr) -> int:
        match parent := self.parents.get(node):
            case ast.BinOp():
                return binding(parent) + ((node is parent.right) != isinstance(parent.op, ast.Pow))
            case ast.BoolOp() | ast.UnaryOp():
                return binding(parent)
            case ast.Compare():
                return COMPARISON + 1
            case ast.Attribute(value=held) | ast.Subscript(value=held) | ast.Call(func=held):
                return ATOM if held is node else CHOICE
            case ast.IfExp() | ast.comprehension():
                return OR
            case ast.Starred() | ast.Await():
                return ATOM
        return TUPLE if isinstance(parent, ast.stmt) else CHOICE
