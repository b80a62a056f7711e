"""One run of one statement: what it saw, which calls it made, and where it led."""

import ast
import copy
import itertools
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePath
from typing import TypeGuard

from scrubjay.assistant.edits.scope import called_name
from scrubjay.assistant.prompting import capped
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.expressions import Expression, ExpressionError
from scrubjay.navigation.moves import running_line
from scrubjay.navigation.places import place_of
from scrubjay.navigation.scanning import FORWARD, Mask, each_match, site_tables
from scrubjay.recording.recording import Columns, Recording
from scrubjay.recording.state import State
from scrubjay.recording.values import HeapObject, Opaque, Ref, Value
from scrubjay.source.names import is_place, places_read, sources_of
from scrubjay.source.outline import outline
from scrubjay.source.statements import head_lines, head_nodes

BRIEF = 60
MOST_CALLS = 50
UNKNOWN = object()
_SIMPLE = ast.Assert | ast.Raise | ast.Return | ast.Expr | ast.Assign | ast.AugAssign
_TAKING = ("pop", "heappop", "next", "setdefault")


def where(recording: Recording, file: str, line: int) -> str:
    """`line 4`, with the file's name only if that is not the program's main file."""
    alone = file == recording.main_file or len(recording.sources) < 2
    return f"line {line}" if alone else f"line {line} of {PurePath(file).name}"


def is_data(state: State, value: Value) -> bool:
    if isinstance(value, Ref):
        return state.object(value).kind not in ("function", "method", "class", "module")
    return not (isinstance(value, Opaque) and value.name)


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
        return self.outline.text(self.step.line)

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """Everything in the statement, short of the block under it."""
        heads = head_nodes(self.statement) if self.statement else ()
        return [node for head in heads for node in ast.walk(head)]

    @cached_property
    def function(self) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
        code = self.step.site.code
        for node in ast.walk(self.outline.tree):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name == code.name:
                first = min(part.lineno for part in (node, *node.decorator_list))
                if first <= code.first_line <= node.lineno:
                    return node
        return None

    @cached_property
    def after(self) -> State | None:
        """The first state of this frame once the statement has run, or raised."""
        tables = site_tables(self.recording)
        lines = range(0)
        if self.statement and len(self.outline.statements_at(self.step.line)) == 1:
            lines = head_lines(self.statement)
        numbers = tables.line_number
        within = tables.is_line & (numbers >= lines.start) & (numbers < lines.stop)

        def beyond(columns: Columns) -> Mask:
            found: Mask = (columns.frame == self.step.frame) & ~within[columns.site]
            return found

        for index in each_match(self.recording, beyond, self.index + 1, self.stop):
            state = self.recording.state(index)
            if state.step.event != "exception" or not _ends_iteration(state):
                return state
        return None

    @property
    def end(self) -> int:
        return self.after.step.index if self.after else self.stop

    @cached_property
    def calls(self) -> list[int]:
        """The first few `call` steps directly under it."""
        is_call, step = site_tables(self.recording).is_call, self.step

        def under(c: Columns) -> Mask:
            found: Mask = is_call[c.site] & (c.depth == step.depth + 1) & (c.thread == step.thread)
            return found

        starts = each_match(self.recording, under, self.index + 1, self.end, FORWARD, self.monitor)
        return list(itertools.islice(starts, MOST_CALLS))

    def return_of(self, call: int) -> State | None:
        frame, returns = self.recording.step(call).frame, site_tables(self.recording).is_return
        ends = each_match(
            self.recording, lambda c: (c.frame == frame) & returns[c.site], call, self.stop
        )
        return next(map(self.recording.state, ends), None)

    def recorded(self, node: ast.expr, state: State | None = None) -> Value | object:
        """What a variable, or a part of one, holds. Its indices are those from before the line."""
        try:
            place = place_of(self.state, node, self.state.frame) if is_place(node) else None
            return place.value_at(state or self.state) if place else UNKNOWN
        except (ExpressionError, KeyError):
            return UNKNOWN

    def heap_object(self, node: ast.expr) -> HeapObject | None:
        value = self.recorded(node)
        return self.state.object(value) if isinstance(value, Ref) else None

    def text(self, node: ast.expr, state: State | None = None) -> str | None:
        value = self.recorded(node, state)
        shown = state or self.state
        return shown.text(value, BRIEF) if is_value(value) and is_data(shown, value) else None

    def value(self, node: ast.expr) -> object:
        """As plain data: worked out from recorded values, or what a recorded call returned."""
        try:
            return Expression(ast.unparse(node)).value_at(self.state)
        except ExpressionError:
            name = ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""
        calls = [call for call in self.calls if self.recording.step(call).function == name]
        end = self.return_of(calls[0]) if len(calls) == 1 else None
        if end is None or end.step.detail or isinstance(end.value, Ref):
            return UNKNOWN
        return end.value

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
        parts = list(ast.walk(node))
        takes = any(called_name(part).startswith(_TAKING) for part in parts)
        if self.calls or takes or any(hasattr(part, "generators") for part in parts):
            return None  # A call may change what the rest of the line sees.
        moment = self

        class Filler(ast.NodeTransformer):
            def visit(self, part: ast.AST) -> ast.AST:
                if isinstance(part, ast.JoinedStr | ast.Lambda | ast.NamedExpr):
                    return part
                text = moment.text(part) if isinstance(part, ast.expr) else None
                if text is None:
                    return self.generic_visit(part)
                return ast.Name(f"({text})" if text[0] == "-" and part is not root else text)

        root = copy.deepcopy(node)
        text = ast.unparse(Filler().visit(root))
        return text if text != ast.unparse(node) and len(text) < 2 * BRIEF else None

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


def exception_name(state: State) -> str:
    value = state.value
    return state.object(value).type_name if isinstance(value, Ref) else "an exception"


def _ends_iteration(state: State) -> bool:
    """A loop or an `await` ends by way of an exception that the program never sees."""
    return exception_name(state) in ("StopIteration", "StopAsyncIteration")
