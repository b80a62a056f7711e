"""The program with one edit, made cheaply enough to imagine a thousand of them."""

import ast
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from scrubjay.assistant.edits.edit import Edit
from scrubjay.assistant.edits.scope import Function
from scrubjay.assistant.expectations.checks import rewrite_as_asserts
from scrubjay.assistant.expectations.expectation import EditKind
from scrubjay.prediction.walker.frames import Frame
from scrubjay.prediction.walker.syntax.program import Program
from scrubjay.prediction.walker.syntax.routines import FileRoutines, Routine
from scrubjay.recording.recording import Recording
from scrubjay.source.line_map import line_map
from scrubjay.source.outline import outline_of
from scrubjay.source.statements import head_lines, lines_of


class RecordedProgram(Program):
    """As it ran, but with the checks of test frameworks as plain asserts."""

    def __init__(self, recording: Recording) -> None:
        super().__init__(recording.sources)
        self.sources = recording.sources
        self._rewritten: set[str] = set()

    def outline(self, file: str) -> FileRoutines:
        outline = super().outline(file)
        if file not in self._rewritten:
            self._rewritten.add(file)
            rewrite_as_asserts(outline.tree)
        return outline

    def recorded_line(self, frame: Frame) -> int | None:
        return frame.line

    def source_line(self, frame: Frame) -> str:
        return outline_of(self.sources[frame.routine.outline.file]).text(frame.line)


@dataclass(frozen=True)
class Reach:
    """Where an edit can first make a difference. Edits with one reach are walked from one step."""

    file: str
    function: range | None
    """The lines of the outermost function that holds it, if one does."""
    lines: range
    """Nothing differs until one of these runs."""
    within_statement: bool
    """It changes one statement's own lines, so a frame can be joined at that statement."""


@dataclass(frozen=True)
class Variation:
    base: RecordedProgram
    file: str
    edit: Edit

    @property
    def text(self) -> str:
        return self.edit.applied(self.base.sources[self.file])

    @cached_property
    def lines(self) -> range:
        """Those that it touches. For a new line, the one that it comes before."""
        text, edit = self.base.sources[self.file], self.edit
        first = text.count("\n", 0, edit.start) + 1
        return range(first, first + text.count("\n", edit.start, max(edit.end - 1, 0)) + 1)

    @cached_property
    def added_lines(self) -> int:
        text, edit = self.base.sources[self.file], self.edit
        return edit.text.count("\n") - text.count("\n", edit.start, edit.end)

    @property
    def replaced_lines(self) -> range:
        """Those that it touches. Empty if it only adds whole lines."""
        edit = self.edit
        return self.lines[:0] if edit.start == edit.end and edit.text.endswith("\n") else self.lines

    @cached_property
    def _old_and_new(self) -> tuple[list[str], list[str]]:
        first, stop = self.lines[0] - 1, self.lines[0] - 1 + len(self.replaced_lines)
        old, new = (text.split("\n") for text in (self.base.sources[self.file], self.text))
        return old[first:stop], new[first : stop + self.added_lines]

    @cached_property
    def recorded_lines(self) -> dict[int, int]:
        """For each line that it writes, the recorded line that this stands for, if any."""
        old, new = self._old_and_new
        pairs = line_map("\n".join(old), "\n".join(new)) if len(old) + len(new) > 2 else {1: 1}
        before = self.lines[0] - 1
        return {before + n: before + was for was, n in pairs.items()} if old and new else {}

    @property
    def change(self) -> tuple[EditKind, str]:
        """What kind of change it is, and the lines as they are imagined."""
        old, new = ([line for line in lines if line.strip()] for lines in self._old_and_new)
        while old and new and old[0] == new[0]:
            old, new = old[1:], new[1:]
        while old and new and old[-1] == new[-1]:
            old, new = old[:-1], new[:-1]
        if not old or not new:
            return "added" if new else "removed", textwrap.dedent("\n".join(new))
        if sorted(map(str.strip, old)) != sorted(map(str.strip, new)):
            return "replaced", textwrap.dedent("\n".join(new))
        # Only the line above shows what has become of a line's indentation.
        above = [line for line in self.text.split("\n")[: self.lines[0] - 1] if line.strip()]
        return "moved", textwrap.dedent("\n".join(above[-1:] + self._old_and_new[1]))

    @cached_property
    def holders(self) -> list[ast.stmt]:
        """The statements around it, from the module's own to the outermost function if any."""
        path = _statements_around(self.base.outline(self.file).tree, self.edit.line)
        for depth, node in enumerate(path):
            if isinstance(node, Function) and self._is_in_body(node):
                return path[: depth + 1]
        return path[:1]

    def _is_in_body(self, function: Function) -> bool:
        appends = self.edit.start == self.edit.end and self.edit.text[:1].isspace()
        first = lines_of(function.body[0]).start
        return first <= self.lines[0] and self.lines[-1] < lines_of(function).stop + appends

    @cached_property
    def function(self) -> Function | None:
        last = self.holders[-1] if self.holders else None
        return last if isinstance(last, Function) and self._is_in_body(last) else None

    @cached_property
    def reach(self) -> Reach:
        tree, function = self.base.outline(self.file).tree, self.function
        span = lines_of(function) if function else None
        path = _statements_around(tree, self.lines[0])
        own = head_lines(path[-1]) if path else range(0)
        keeps_shape = not self.added_lines and not self.edit.text.endswith("\n")
        if keeps_shape and self.lines[-1] in own and self.lines[0] in own:
            return Reach(self.file, span, own, True)
        if function and span:
            return Reach(self.file, span, range(lines_of(function.body[0]).start, span.stop), False)
        # A frame cannot be joined at a line that is new, so begin with the statement before.
        before = [node for node in tree.body if lines_of(node).start < self.lines[0]]
        return Reach(self.file, None, range(before[-1].lineno if before else 1, 1 << 30), False)


def _statements_around(tree: ast.Module, line: int) -> list[ast.stmt]:
    path: list[ast.stmt] = []
    pending = list(ast.iter_child_nodes(tree))
    while pending:
        node = pending.pop()
        if isinstance(node, ast.ExceptHandler | ast.match_case):
            pending += node.body
        elif isinstance(node, ast.stmt) and line in lines_of(node):
            path.append(node)
            pending = list(ast.iter_child_nodes(node))
    return path


class VariedProgram(Program):
    """Raises `SyntaxError` or `ValueError` if the variation is not valid Python.

    An edit in a function is parsed with that function alone. The rest of the file keeps its
    recorded line numbers, even where the function has grown over them.
    """

    def __init__(self, variation: Variation) -> None:
        super().__init__(variation.base.sources)
        self._variation = variation
        function = variation.function
        self._text_lines = variation.text.split("\n")
        self._last_moved = lines_of(function)[-1] if function else 1 << 30
        self._outline = self._with_function(function) if function else self._whole()

    def _whole(self) -> FileRoutines:
        outline = FileRoutines(self._variation.file, self._variation.text)
        rewrite_as_asserts(outline.tree)
        return outline

    def _with_function(self, function: Function) -> FileRoutines:
        variation, span = self._variation, lines_of(function)
        lines = self._text_lines[span.start - 1 : span.stop - 1 + variation.added_lines]
        above = [""] * (span.start - 1)
        for node in variation.holders[:-1]:
            head = f"class {node.name}:" if isinstance(node, ast.ClassDef) else "if 1:"
            above[node.lineno - 1] = lines[0][: node.col_offset] + head
        part = FileRoutines(variation.file, "\n".join([*above, *lines, ""]))
        outline = variation.base.outline(variation.file)
        kept = [r for n, r in outline.routines.items() if getattr(n, "lineno", 0) not in span]
        new = [r for n, r in part.routines.items() if getattr(n, "lineno", 0) >= span.start]
        return outline.with_routines([*kept, *new])

    def classes(self, qualified_name: str) -> Sequence[Routine]:
        variation = self._variation
        if variation.function:
            return variation.base.classes(qualified_name)
        return super().classes(qualified_name)

    def outline(self, file: str) -> FileRoutines:
        variation = self._variation
        return self._outline if file == variation.file else variation.base.outline(file)

    def line(self, file: str, recorded_line: int) -> int:
        variation = self._variation
        first = variation.replaced_lines.stop
        moves = file == variation.file and first <= recorded_line <= self._last_moved
        return recorded_line + variation.added_lines * moves

    def _is_varied(self, frame: Frame) -> bool:
        own = frame.routine.outline
        return own.file == self._variation.file and own is not self._variation.base.outline(
            own.file
        )

    def recorded_line(self, frame: Frame) -> int | None:
        """The line that an imagined frame is at, as the recording numbers it. None if it is new."""
        variation, line = self._variation, frame.line
        if line < variation.lines[0] or not self._is_varied(frame):
            return line
        if line >= variation.replaced_lines.stop + variation.added_lines:
            return line - variation.added_lines
        return variation.recorded_lines.get(line)

    def source_line(self, frame: Frame) -> str:
        if not self._is_varied(frame):
            return self._variation.base.source_line(frame)
        return self._text_lines[frame.line - 1].strip() if frame.line else ""
