"""One run of one statement: what it saw, which calls it made, and where it led."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property
from typing import TypeGuard

from scrubjay.assistant.explaining.account import code
from scrubjay.assistant.prompting import capped
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.expressions import Expression, ExpressionError
from scrubjay.navigation.flow.guards import scope_of
from scrubjay.navigation.moves import running_line
from scrubjay.navigation.scanning import each_match, site_tables
from scrubjay.navigation.variables.places import Place, place_of
from scrubjay.navigation.workings import LinePart, Workings, workings
from scrubjay.navigation.workings.extent import Extent, child_calls, extent_at
from scrubjay.navigation.workings.parts import NOT_DATA
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import State
from scrubjay.recording.text import STALE, marked
from scrubjay.recording.values import HeapObject, Ref, Value
from scrubjay.session.locations import short_name
from scrubjay.session.parts import is_definition
from scrubjay.source.names import called_name, is_place, places_read, sources_of
from scrubjay.source.outline import outline
from scrubjay.source.statements import head_nodes

BRIEF = 60
MOST_CALLS = 50
UNKNOWN = object()
_SIMPLE = ast.Assert | ast.Raise | ast.Return | ast.Expr | ast.Assign | ast.AugAssign


def where(recording: Recording, file: str, line: int) -> str:
    """`line 4`, with the file's name only if that is not the program's main file."""
    is_script = file == recording.main_file and not recording.notes("test")
    name = short_name(recording, file)
    return f"line {line}" if is_script or len(recording.sources) < 2 else f"line {line} of {name}"


def shortened(text: str, limit: int = BRIEF) -> str:
    """A value's text, cut in the middle. It keeps its mark if it is possibly stale."""
    return marked(capped(text.removesuffix(STALE), limit), text.endswith(STALE))


class Moment:
    """Nothing at or after `stop` is looked at."""

    def __init__(
        self, recording: Recording, index: int, stop: int, monitor: Monitor = UNWATCHED
    ) -> None:
        self.recording = recording
        self.index = running_line(recording, index)
        self.stop = stop
        self.monitor = monitor
        self.state = recording.state(self.index)
        self.step = self.state.step
        self.outline = outline(recording, self.step.file)
        is_line = self.step.event == "line"
        self.statement = self.outline.statement_at(self.step.line) if is_line else None
        self.where = where(recording, self.step.file, self.step.line)

    def at(self, index: int) -> "Moment":
        return Moment(self.recording, index, self.stop, self.monitor)

    @property
    def source(self) -> str:
        node = self.statement
        if isinstance(node, _SIMPLE) and node.end_lineno != node.lineno:
            return capped(ast.unparse(node), 3 * BRIEF)
        if isinstance(node, _SIMPLE) and len(self.outline.statements_at(node.lineno)) == 1:
            line = self.outline.lines[node.lineno - 1].encode(errors="replace")
            return line[: node.end_col_offset].decode(errors="replace").strip()  # No comment.
        return self.outline.text(self.step.line)

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """Everything in the statement, short of the block under it."""
        heads = head_nodes(self.statement) if self.statement else ()
        return [node for head in heads for node in ast.walk(head)]

    @cached_property
    def function(self) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
        scope, path = scope_of(self.recording, self.step.file, self.step.line)
        functions = ast.FunctionDef | ast.AsyncFunctionDef
        named = (node for node in (scope, *path[-1:]) if isinstance(node, functions))
        return next((node for node in named if node.name == self.step.function), None)

    @cached_property
    def extent(self) -> Extent | None:
        """None in a comprehension's own frame, where each step is one turn."""
        turns = self.step.function.endswith(("comp>", "<genexpr>"))
        return None if turns else extent_at(self.recording, self.index, self.stop, self.monitor)

    def from_its_start(self) -> "Moment":
        """A statement over several lines, or with an `await`, has several steps."""
        first = self.extent.first.index if self.extent else self.index
        return self if first == self.index else self.at(first)

    @cached_property
    def after(self) -> State | None:
        """The first state of this frame once the statement has run, or raised."""
        if self.extent and self.statement:
            return self.recording.state(self.extent.last.index) if self.extent.last else None
        frame = self.step.frame
        later = each_match(self.recording, lambda c: c.frame == frame, self.index + 1, self.stop)
        return next(map(self.recording.state, later), None)

    @cached_property
    def workings(self) -> Workings | None:
        if self.extent is None:
            return None
        return workings(self.recording, self.index, self.stop, monitor=self.monitor)

    def part(self, node: ast.AST) -> LinePart | None:
        return self.workings.of(node) if self.workings else None

    @cached_property
    def compared(self) -> tuple[ast.expr, ast.expr] | None:
        """The two sides of an `assert a == b`, or of `assertEqual(a, b)` and its like."""
        match self.statement:
            case ast.Assert(test=test):
                tests = test.values if isinstance(test, ast.BoolOp) else [test]
                last = next((each for each in tests[::-1] if self.part(each)), test)
                if isinstance(last, ast.Compare) and len(last.ops) == 1:
                    return last.left, last.comparators[0]
            case ast.Expr(value=ast.Call(args=[one, other, *_]) as call):
                if re.match(
                    r"assert(?!_?(True|False|Raises|raises|Is(Not)?None))", called_name(call)
                ):
                    return one, other
        return None

    @property
    def end(self) -> int:
        return self.after.step.index if self.after else self.stop

    @cached_property
    def calls(self) -> list[int]:
        """The first few `call` steps directly under it."""
        step = self.step
        extent = Extent(self.statement or ast.Pass(), step, None, None, self.end)
        return [
            call.index for call, _ in child_calls(self.recording, extent, MOST_CALLS, self.monitor)
        ]

    def return_of(self, call: int) -> State | None:
        """Its return or yield. A coroutine's `await`s are passed over."""
        step, tables = self.recording.step(call), site_tables(self.recording)
        frame = step.frame
        returns = tables.ends_frame if step.site.code.kind == "coroutine" else tables.is_return
        ends = each_match(
            self.recording, lambda c: (c.frame == frame) & returns[c.site], call, self.stop
        )
        return next(map(self.recording.state, ends), None)

    def _place(self, node: ast.expr) -> Place | None:
        """Its indices are those from before the line."""
        try:
            return place_of(self.state, node, self.state.frame) if is_place(node) else None
        except (ExpressionError, KeyError):
            return None

    def recorded(self, node: ast.expr, state: State | None = None) -> Value | object:
        """What a variable, or a part of one, holds."""
        try:
            place = self._place(node)
            return place.value_at(state or self.state) if place else UNKNOWN
        except KeyError:
            return UNKNOWN

    def heap_object(self, node: ast.expr) -> HeapObject | None:
        value = self.recorded(node)
        return self.state.object(value) if isinstance(value, Ref) else None

    def text(self, node: ast.expr, state: State | None = None) -> str | None:
        place, value, shown = self._place(node), self.recorded(node, state), state or self.state
        return (
            place.text_at(shown, BRIEF)
            if place and is_value(value) and is_data(shown, value)
            else None
        )

    def shown(self, node: ast.AST) -> str:
        """Its value for a sentence, or else its source."""
        part = self.part(node)
        return code(shortened(part.value if part and part.value is not None else ast.unparse(node)))

    def value(self, node: ast.expr) -> object:
        """As plain data: what this line made of it, or else what it comes to before the line."""
        if (part := self.part(node)) is not None:
            return UNKNOWN if part.data is NOT_DATA else part.data
        try:
            return Expression(ast.unparse(node)).value_at(self.state)
        except ExpressionError:
            return UNKNOWN

    def length(self, node: ast.expr) -> int | None:
        if (part := self.part(node)) is not None:
            return part.length
        if item := self.heap_object(node):
            sized = item.kind in ("list", "tuple", "deque", "dict") and not item.stale
            return item.length if sized else None
        value = self.recorded(node)
        return len(value) if isinstance(value, str | bytes) else None

    def reads(self) -> Iterator[tuple[str, str]]:
        """The variables and parts that it reads, with their values."""
        seen = set()
        for node in places_read(sources_of(self.statement) if self.statement else ()):
            while self.recorded(node) is UNKNOWN and isinstance(
                node, ast.Subscript | ast.Attribute
            ):
                node = node.value
            name, text = ast.unparse(node), self.text(node)
            if text is not None and name not in seen:
                seen.add(name)
                yield name, text

    def filled_in(self, node: ast.expr) -> str | None:
        """`total / len(marks)` as `12 / len([5, 7])`. None if that shows nothing, or too much."""
        part = self.part(node)
        if part is None or self.workings is None:
            return None
        is_read = is_place(node) or part.call is not None
        text = part.value if is_read and part.value else self.workings.with_variables(part)
        same = text.split() == part.source.split()
        return None if same or len(text) >= 2 * BRIEF or text.startswith("<") else text

    def changed_in_place(self, ref: Ref) -> bool:
        if self.after is None:
            return False
        if not self.recording.changes(ref.number, within=range(self.index + 1, self.end + 1)):
            return False
        before, after = self.state.object(ref), self.after.object(ref)
        parts = ("length", "label", "fields", "items", "entries")
        return any(getattr(before, part) != getattr(after, part) for part in parts)


def is_value(value: object) -> TypeGuard[Value]:
    return value is not UNKNOWN


def is_data(state: State, value: Value) -> bool:
    is_method = isinstance(value, Ref) and state.object(value).kind == "method"
    return not (is_method or is_definition(state, value))
