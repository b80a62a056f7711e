"""The parts of a line with their values, and the line with those values put in their places."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

_LONGEST_FILLING = 40
NOT_DATA = object()


@dataclass(frozen=True)
class LinePart:
    node: ast.expr | ast.AugAssign = field(compare=False, repr=False)
    start: int
    stop: int
    """Its place in `Workings.text`."""
    source: str
    value: str | None
    """None if it is not known, or if it raised."""
    unknown: str = ""
    """Why it is not known."""
    raises: str = ""
    call: int | None = None
    """The step of the recorded call that gave it."""
    type_name: str = ""
    length: int | None = None
    data: Any = field(default=NOT_DATA, compare=False, repr=False)
    """The value itself, if it is small and made of built-in types alone."""
    minor: bool = False
    """A literal, a function's name or the like: nothing is learnt from its value."""

    @property
    def outcome(self) -> str:
        """What to show after the arrow."""
        if self.raises:
            return f"raises {self.raises}"
        return f"not known: {self.unknown}" if self.value is None else self.value


@dataclass(frozen=True)
class Workings:
    step: int
    """The statement's first."""
    stop: int
    """The first step after it."""
    file: str
    line: int
    text: str
    """The statement's lines, whole, from `line` on."""
    every_part: Sequence[LinePart]

    @cached_property
    def parts(self) -> Sequence[LinePart]:
        return [part for part in self.every_part if not part.minor]

    @property
    def failing(self) -> LinePart | None:
        return next((part for part in self.every_part if part.raises), None)

    def of(self, node: ast.AST | None) -> LinePart | None:
        """None if Python never came to it."""
        return next((part for part in reversed(self.every_part) if part.node is node), None)

    def at(self, line: int, column: int) -> LinePart | None:
        """The smallest part around a character."""
        before = self.text.split("\n")[: line - self.line] if line >= self.line else [self.text]
        offset = sum(len(text) + 1 for text in before) + column
        around = [part for part in self.parts if part.start <= offset < part.stop]
        return min(around, key=lambda part: part.stop - part.start, default=None)

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of a place in `text`."""
        before = self.text[:offset].split("\n")
        return self.line + len(before) - 1, len(before[-1])

    def filled(self, part: LinePart) -> str:
        """As Python saw it once its own parts were known: `3 * 17` for `b * f(c)`."""
        inner = [other for other in self.parts if other is not part]
        return _on_one_line(self._fill(part.start, part.stop, inner))

    def with_variables(self, part: LinePart) -> str:
        """With only its variables and its recorded calls filled in: `21 / len([12, 7, 2])`."""
        reads = ast.Name | ast.Attribute | ast.Subscript
        inner = [p for p in self.parts if p is not part and (p.call or isinstance(p.node, reads))]
        return _on_one_line(self._fill(part.start, part.stop, inner))

    def stage(self, number: int) -> tuple[str, str, str]:
        """The statement just before part `number` is worked out, cut around that part."""
        part, done = self.parts[number], self.parts[:number]
        cuts = ((0, part.start), (part.start, part.stop), (part.stop, len(self.text)))
        before, middle, after = (_on_one_line(self._fill(*cut, done)) for cut in cuts)
        return before.lstrip(), middle, after.rstrip()

    def _fill(self, start: int, stop: int, parts: Sequence[LinePart]) -> str:
        inside = [part for part in parts if start <= part.start and part.stop <= stop]
        pieces, done = [], start
        for part in sorted(inside, key=lambda part: (part.start, -part.stop)):
            value = part.value
            if part.start < done or value is None or len(value) > _LONGEST_FILLING:
                continue
            if value.startswith("<") or self.text[part.stop :].startswith(("=}", "=:", "=!")):
                continue
            lead, rest = self.text[done : part.start], self.text[part.stop : stop]
            done = part.stop
            if re.search(r"(?<![\w)\]])\($", lead) and rest.startswith(")"):
                lead, rest, done = lead[:-1], rest[1:], done + 1
            binds_tighter = re.search(r"[-+*/%]\s*$", lead) or re.match(r"\s*(\*\*|\.)", rest)
            pieces += [lead, f"({value})" if value[:1] == "-" and binds_tighter else value]
        return "".join(pieces) + self.text[done:stop]


def _on_one_line(text: str) -> str:
    text = re.sub(r"(?<=[(\[{])\s*\n\s*|,?\s*\n\s*(?=[)\]}])", "", text)
    return re.sub(r"\s*\\?\n\s*", " ", text)
