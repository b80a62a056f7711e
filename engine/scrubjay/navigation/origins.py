"""Where a value came from: the step that last changed it, then what that was computed from."""

import ast
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.expressions import ExpressionError
from scrubjay.navigation.history import Change, last_change
from scrubjay.navigation.moves import caller_step, running_line
from scrubjay.navigation.places import Place, place_of
from scrubjay.navigation.scanning import BACKWARD, FORWARD, each_match, nearest, site_tables
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import State
from scrubjay.recording.text import marked
from scrubjay.recording.values import Opaque, Ref
from scrubjay.source.names import argument_for, called_names, is_place, places_read, sources_of
from scrubjay.source.outline import outline
from scrubjay.source.statements import head_lines

Kind: TypeAlias = Literal["assigned", "changed", "argument", "returned", "initial"]

# A line such as `max(map(f, big))` makes any number of calls. The last ones stand for them.
CALLS_SHOWN = 8
_TEXT_LIMIT = 200


@dataclass(frozen=True)
class Origin:
    kind: Kind
    label: str
    text: str
    step: int
    """The step whose line made the value."""
    file: str
    line: int
    source: str
    inputs: Callable[[], list["Origin"]] = field(compare=False, repr=False)
    """Where each value that went into it came from."""


def origin(
    recording: Recording, place: Place, index: int, *, monitor: Monitor = UNWATCHED
) -> Origin | None:
    """None if the place has no value at that step."""
    return _Tracer(recording, monitor).of_place(place, index)


def returned_origin(recording: Recording, index: int, *, monitor: Monitor = UNWATCHED) -> Origin:
    """Of the value at a `return` step."""
    return _Tracer(recording, monitor).of_return(index)


def line_inputs(recording: Recording, index: int, *, monitor: Monitor = UNWATCHED) -> list[Origin]:
    """Of everything that a step's line reads, and of what its calls return."""
    return _Tracer(recording, monitor).of_line(running_line(recording, index))


def statement_start(recording: Recording, index: int, *, monitor: Monitor = UNWATCHED) -> int:
    """The first step of a statement that is spread over several lines."""
    return _Tracer(recording, monitor).statement_start(index)


def handed_on(start: Origin, limit: int = 40) -> list[Origin]:
    """The origins that only passed this value along, and last the one that made it."""
    chain = [start]
    while len(chain) < limit:
        same = [item for item in chain[-1].inputs() if item.text == start.text]
        if not same:
            break
        chain.append(max(same, key=lambda item: item.step))
    return chain


def trail(origins: Iterable[Origin], limit: int = 200) -> list[tuple[int, Origin]]:
    """The nearest `limit` origins behind these, each once, with how far behind it is."""
    pending = deque((0, item) for item in origins)
    found: dict[Origin, int] = {}
    while pending and len(found) < limit:
        distance, item = pending.popleft()
        if item not in found:
            found[item] = distance
            pending += ((distance + 1, earlier) for earlier in item.inputs())
    return [(distance, item) for item, distance in found.items()]


class _Tracer:
    def __init__(self, recording: Recording, monitor: Monitor) -> None:
        self._recording = recording
        self._monitor = monitor.silent()

    def of_place(self, place: Place, index: int) -> Origin | None:
        state = self._recording.state(index)
        is_stale, place = place.is_stale(state), place.pinned(state)
        change = last_change(self._recording, place, index, monitor=self._monitor)
        if change is None or not change.bound:
            return None
        change = replace(change, text=marked(change.text, is_stale))
        cause = self._recording.state(change.cause)
        if change.cause != change.step:
            kind: Kind = "changed" if change.in_place else "assigned"
            return self._at(
                change.cause, kind, str(place), change.text, lambda: self._of_change(place, change)
            )
        if place.name not in cause.frame.code.parameters or not cause.step.depth:
            return self._at(change.cause, "initial", str(place), change.text, list)
        calling = running_line(self._recording, caller_step(self._recording, change.cause))
        return self._at(
            calling, "argument", str(place), change.text, lambda: self._of_argument(place, cause)
        )

    def of_return(self, index: int) -> Origin:
        state = self._recording.state(index)
        line = running_line(self._recording, index)
        label, text = f"{state.step.function}(…)", state.text(state.value, _TEXT_LIMIT)

        def inputs() -> list[Origin]:
            statements = self._statements(line)
            gives = (ast.Return, ast.Yield, ast.YieldFrom, ast.Lambda)
            if any(isinstance(node, gives) for s in statements for node in ast.walk(s)):
                return self.of_line(line, until=index)
            return []

        return self._at(line, "returned", label, text, inputs)

    def of_line(self, index: int, until: int | None = None) -> list[Origin]:
        nodes = [node for s in self._statements(index) for node in sources_of(s)]
        if until is None:
            frame = self._recording.step(index).frame
            until = nearest(
                self._recording, lambda c: c.frame == frame, index, FORWARD, self._monitor
            )
        return self._of_nodes(nodes, index, len(self._recording) if until is None else until)

    def _of_change(self, place: Place, change: Change) -> list[Origin]:
        statements = self._statements(change.cause)
        nodes = [node for s in statements for node in sources_of(s, str(place), change.in_place)]
        return self._of_nodes(nodes, change.cause, change.step)

    def _of_argument(self, place: Place, called: State) -> list[Origin]:
        calling = running_line(self._recording, caller_step(self._recording, called.step.index))
        statements = self._statements(calling)
        code = called.frame.code
        argument = argument_for(statements, code.qualified_name, code.parameters, place.name)
        if argument is None:
            nodes = [node for s in statements for node in sources_of(s)]
            return self._of_nodes(nodes, calling, called.step.index)
        return self._of_nodes([argument], calling, called.step.index, only_named=True)

    def _of_nodes(
        self, nodes: Sequence[ast.AST], index: int, until: int, only_named: bool = False
    ) -> list[Origin]:
        """With `only_named`, the calls that the rest of the statement made are left out."""
        first = self.statement_start(index)
        names = called_names(nodes) if only_named else None
        found = [self.of_return(end) for end in self._returns(first, until, names)]
        state = self._recording.state(index)
        places = filter(None, (self._data_place(state, node) for node in places_read(nodes)))
        found += filter(None, (self.of_place(place, index) for place in places))
        return list(dict.fromkeys(found))

    def _returns(self, first: int, until: int, names: set[str] | None) -> list[int]:
        """The ends of the calls that a statement made, where they gave a value."""
        step = self._recording.step(first)
        returns = site_tables(self._recording).is_return
        ends: list[int] = []
        for end in each_match(
            self._recording,
            lambda c: returns[c.site] & (c.depth == step.depth + 1) & (c.thread == step.thread),
            first,
            until,
            BACKWARD,
            self._monitor,
        ):
            callee = self._recording.step(end)
            gives = callee.detail != "unwind" and callee.function != "__init__"
            gives = gives and callee.site.code.kind not in ("module", "class")
            if gives and (names is None or callee.function in names):
                ends.append(end)
            if len(ends) == CALLS_SHOWN:
                break
        steps = [self._recording.step(end) for end in reversed(ends)]
        yielding = {step.frame for step in steps if step.detail == "yield"}
        return [
            step.index
            for step in steps  # A generator gives what it yields, not the `None` that it ends with.
            if step.detail or step.frame not in yielding or self._is_returning(step.index)
        ]

    def _is_returning(self, index: int) -> bool:
        return any(isinstance(s, ast.Return) and s.value for s in self._statements(index))

    def statement_start(self, index: int) -> int:
        statements = self._statements(index)
        lines = head_lines(statements[0]) if statements else range(0)
        if len(lines) < 2:
            return index
        frame = self._recording.step(index).frame
        for earlier in each_match(
            self._recording, lambda c: c.frame == frame, 0, index, BACKWARD, self._monitor
        ):
            step = self._recording.step(earlier)
            if step.event != "line" or step.line not in lines:
                break
            index = earlier
        return index

    def _data_place(self, state: State, node: ast.expr) -> Place | None:
        """The longest start of `a.b[c]` that exists, unless it is a function or the like."""
        try:
            place = place_of(state, node, state.frame)
        except ExpressionError:
            inner = getattr(node, "value", None)
            return self._data_place(state, inner) if inner and is_place(inner) else None
        route = place.route(state)
        if not route or (isinstance(route[-1], Opaque) and route[-1].name):
            return None
        last = route[-1]
        if isinstance(last, Ref) and state.object(last).kind in ("function", "class", "module"):
            return None
        return replace(place, path=place.path[: len(route) - 1])

    def _statements(self, index: int) -> list[ast.stmt]:
        step = self._recording.step(index)
        return outline(self._recording, step.file).statements_at(step.line)

    def _at(
        self, index: int, kind: Kind, label: str, text: str, inputs: Callable[[], list[Origin]]
    ) -> Origin:
        step = self._recording.step(index)
        source = outline(self._recording, step.file).text(step.line)
        return Origin(kind, label, text, index, step.file, step.line, source, inputs)
