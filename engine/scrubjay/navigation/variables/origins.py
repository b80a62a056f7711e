"""Where a value came from: the step that last changed it, what that was computed from, and the
conditions that let it run."""

import ast
import copy
import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.expressions import ExpressionError
from scrubjay.navigation.flow.callers import calling_line, head_walk, is_default, statements_of
from scrubjay.navigation.flow.guards import Guard, let_in, skipped_assignments
from scrubjay.navigation.moves import caller_step, running_line
from scrubjay.navigation.scanning import BACKWARD, each_match, site_tables, sites_where
from scrubjay.navigation.variables.history import Change, last_change
from scrubjay.navigation.variables.places import Place, place_of
from scrubjay.navigation.workings import workings
from scrubjay.navigation.workings.extent import extent_at
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import State
from scrubjay.recording.steps import Step
from scrubjay.recording.text import marked
from scrubjay.recording.values import Opaque, Ref
from scrubjay.source.names import argument_for, called_names, is_place, places_read, sources_of
from scrubjay.source.outline import outline

Kind: TypeAlias = Literal[
    "assigned",
    "changed",
    "argument",
    "returned",
    "initial",
    "dropped",
    "default",
    "unseen",
    "allowed",
    "prevented",
]
"""`unseen` is a change by code that was not recorded, and `dropped` one made before the steps that
were kept. The last two are conditions: one that let a line run,
and one that kept a later assignment from running."""

# A line such as `max(map(f, big))` makes any number of calls. The last ones stand for them.
CALLS_SHOWN = 8
_TEXT_LIMIT = 200
_CONDITIONS_SHOWN = 3
_COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")
_CODE = ("function", "class", "module")
_CLASS_DATA = ("scalar", "list", "tuple", "set", "dict")
_GIVE_NOTHING = ("__init__", "__new__", "__exit__", "__del__", "__setitem__", "__setattr__")
_ACTS = (ast.Call, ast.Await, ast.Yield, ast.YieldFrom, ast.Store, ast.Del, ast.Starred)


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
    conditions: Callable[[], list["Origin"]] = field(default=list, compare=False, repr=False)
    """The tests that decided that this line would be the one to give the value."""
    place: Place | None = field(default=None, compare=False, repr=False)
    shown_at: int = field(default=-1, compare=False, repr=False)
    """The step that shows the value."""

    @property
    def is_condition(self) -> bool:
        return self.kind in ("allowed", "prevented")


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


def part_inputs(
    recording: Recording, index: int, node: ast.AST, *, monitor: Monitor = UNWATCHED
) -> list[Origin]:
    """As `line_inputs`, for one part of the line."""
    return _Tracer(recording, monitor).of_nodes([node], running_line(recording, index), named=True)


def line_conditions(
    recording: Recording, index: int, *, monitor: Monitor = UNWATCHED
) -> list[Origin]:
    """The tests in its function that let a step's line run, nearest first."""
    return _Tracer(recording, monitor).conditions(running_line(recording, index))


def statement_start(recording: Recording, index: int, *, monitor: Monitor = UNWATCHED) -> int:
    """The first step of a statement that is spread over several lines."""
    extent = extent_at(recording, index, index + 1, monitor)
    return index if extent is None else extent.first.index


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
        found = self._of_last_change(place, replace(change, text=marked(change.text, is_stale)))

        def conditions() -> list[Origin]:
            return [*self._preventing(str(place), change.step, index), *found.conditions()]

        return replace(found, conditions=conditions, place=place, shown_at=change.step)

    def _of_last_change(self, place: Place, change: Change) -> Origin:
        label, text = str(place), change.text
        if change.before_cut:
            return self._at(change.step, "dropped", label, text, None)
        if change.cause != change.step:
            if change.since is not None or self._is_unseen(change):
                return self._at(change.step, "unseen", label, text, None)
            change = self._in_class_body(place, change)
            kind: Kind = "changed" if change.in_place else "assigned"
            return self._at(change.cause, kind, label, text, lambda: self._of_change(place, change))
        called = self._recording.state(change.cause)
        calling = (
            calling_line(self._recording, called, self._monitor)
            if place.name in called.frame.code.parameters
            else None
        )
        if calling is None:
            return self._at(change.cause, "initial", label, text, None)
        if is_default(self._recording, place.name, called, calling):
            return self._at(change.cause, "default", label, text, None)
        return self._at(
            calling, "argument", label, text, lambda: self._of_argument(place, called, calling)
        )

    def _in_class_body(self, place: Place, change: Change) -> Change:
        """A class is first seen whole, but each of its fields was set by a line of its body."""
        name, recording = getattr(place.path[-1], "name", "") if place.path else "", self._recording
        if name and any(
            isinstance(each, ast.ClassDef) for each in statements_of(self._recording, change.cause)
        ):
            for step in recording.steps(change.cause + 1, min(change.step, change.cause + 2000)):
                written = outline(recording, step.file).names.written.get(step.line, ())
                if step.site.code.kind == "class" and name in written:
                    change = replace(change, cause=step.index)
        return change

    def _is_unseen(self, change: Change) -> bool:
        """A change shows at the first step after it, whose last line need not have made it."""
        recording = self._recording
        before = recording.step(change.step - 1)
        if before.event == "return" and not before.depth:
            return True
        statements = statements_of(self._recording, change.cause)
        reading = ast.Expr | ast.Return | ast.If | ast.While | ast.Assert | ast.Pass
        if not statements or not all(isinstance(each, reading) for each in statements):
            return False
        nodes, state = head_walk(statements), recording.state(change.cause)
        looked_up = (node.value for node in nodes if isinstance(node, ast.Subscript))
        places = filter(None, (self._data_place(state, node) for node in looked_up))
        owners = [owner for place in places for owner in place.route(state)[-1:]]
        # Looking up a missing key can add it, as in a `defaultdict`.
        fills = any(
            isinstance(o, Ref) and state.object(o).type_module != "builtins" for o in owners
        )
        return not fills and not any(isinstance(node, _ACTS) for node in nodes)

    def of_return(self, index: int) -> Origin:
        state = self._recording.state(index)
        line = self._returning_line(index)
        label, text = f"{state.step.function}(…)", state.text(state.value, _TEXT_LIMIT)

        def inputs() -> list[Origin]:
            if (
                state.step.function in _COMPREHENSIONS
            ):  # Its caller lists the variables that it reads.
                return [*map(self.of_return, self._returns(state.frame.call_step, index, None))]
            statements = statements_of(self._recording, line)
            # A function that runs off its end got there by the test on its last line.
            gives = (ast.Return, ast.Yield, ast.YieldFrom, ast.Lambda, ast.If, ast.While, ast.For)
            if any(isinstance(node, gives) for node in head_walk(statements) | set(statements)):
                return self.of_line(line, until=index)
            return []

        return replace(self._at(line, "returned", label, text, inputs), shown_at=index)

    def _returning_line(self, index: int) -> int:
        """After a `return` inside a `with`, Python visits the `with` again to leave it."""
        line, frame = running_line(self._recording, index), self._recording.step(index).frame
        earlier = each_match(self._recording, lambda c: c.frame == frame, 0, line + 1, BACKWARD)
        for step in itertools.islice(earlier, 10):
            statements = statements_of(self._recording, step)
            if not any(isinstance(each, ast.With | ast.AsyncWith) for each in statements):
                return step if any(isinstance(each, ast.Return) for each in statements) else line
        return line

    def of_line(self, index: int, until: int | None = None) -> list[Origin]:
        nodes = [node for s in statements_of(self._recording, index) for node in sources_of(s)]
        return self.of_nodes(nodes, index, until)

    def _of_change(self, place: Place, change: Change) -> list[Origin]:
        statements = statements_of(self._recording, change.cause)
        nodes = [node for s in statements for node in sources_of(s, str(place), change.in_place)]
        found = self.of_nodes(nodes, change.cause, change.step)
        awaits = any(isinstance(node, ast.Await) for node in head_walk(statements))
        direct = any(item.kind == "returned" and item.text == change.text for item in found)
        return self._task_results(place, change) + found if awaits and not direct else found

    def _task_results(self, place: Place, change: Change) -> list[Origin]:
        """Awaiting a task or `gather` gives what coroutines returned out of this frame's sight."""
        recording, state = self._recording, self._recording.state(change.step)
        value = place.value_at(state)
        wanted = [value, *(state.object(value).items[:100] if isinstance(value, Ref) else ())]
        sites = sites_where(
            recording, lambda s: (s.event, s.detail, s.code.kind) == ("return", "", "coroutine")
        )
        ends = each_match(
            recording, lambda c: sites[c.site], 0, change.step, BACKWARD, self._monitor
        )
        found = []
        for end in map(recording.state, itertools.islice(ends, 10 * CALLS_SHOWN)):
            is_task = len(end.stack) < 2 or end.stack[-2].code.kind != "coroutine"
            if is_task and end.value is not None and end.value in wanted:
                wanted.remove(end.value)
                found.append(self.of_return(end.step.index))
        return found[:CALLS_SHOWN][::-1]

    def _of_argument(self, place: Place, called: State, calling: int) -> list[Origin]:
        statements, code = statements_of(self._recording, calling), called.frame.code
        argument = argument_for(statements, code.qualified_name, code.parameters, place.name)
        if argument is None:
            nodes = [node for s in statements for node in sources_of(s)]
            return self.of_nodes(nodes, calling, called.step.index)
        return self.of_nodes([argument], calling, called.step.index, named=True)

    def of_nodes(
        self, nodes: Sequence[ast.AST], index: int, until: int | None = None, named: bool = False
    ) -> list[Origin]:
        """With `named`, the calls that the rest of the statement made are left out."""
        recording = self._recording
        extent = extent_at(recording, index, monitor=self._monitor)
        if extent is None:
            return []
        until = extent.stop if until is None else min(until, extent.stop)
        first = extent.first.index
        names = None
        if named:
            fields = {
                n.attr for node in nodes for n in ast.walk(node) if isinstance(n, ast.Attribute)
            }
            names = called_names(nodes) | fields
        ends = [recording.step(end) for end in self._returns(first, until, names)]
        if isinstance(extent.statement, ast.Assert):  # For its message, pytest calls `__repr__`.
            ends = [end for end in ends if end.function != "__repr__"]
        found = [self.of_return(end.index) for end in ends]
        if recording.step(index).event == "call" or recording.step(index).line != extent.first.line:
            index = first
        state, skipped = recording.state(index), self._skipped(nodes, index)
        answered = {end.function for end in ends}
        skipped |= {  # What a recorded method took from its object is behind its result.
            call.func.value
            for node in nodes
            for call in ast.walk(node)
            if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute)
            if call.func.attr in answered
        }
        read = (node for node in places_read(nodes) if node not in skipped)
        places = filter(None, (self._data_place(state, node) for node in read))
        found += filter(None, (self.of_place(place, index) for place in places))
        return list(dict.fromkeys(found))

    def _skipped(self, nodes: Sequence[ast.AST], index: int) -> set[ast.AST]:
        """The operands that `and`, `or` or a conditional expression passed over."""
        every = (part for node in nodes for part in ast.walk(node))
        choices = [part for part in every if isinstance(part, ast.BoolOp | ast.IfExp)]
        worked = workings(self._recording, index, monitor=self._monitor) if choices else None
        if worked is None:
            return set()
        skipped: set[ast.AST] = set()
        for choice in choices:
            operands = [o for o in ast.iter_child_nodes(choice) if isinstance(o, ast.expr)]
            parts = [worked.of(operand) for operand in operands]
            if worked.of(choice) and all(p.value is not None for p in parts if p):
                missed = (o for o, part in zip(operands, parts, strict=True) if part is None)
                skipped.update(inner for operand in missed for inner in ast.walk(operand))
        return skipped

    def _returns(self, first: int, until: int, names: set[str] | None) -> list[int]:
        """The ends of the calls that a statement made, where they gave a value."""
        recording = self._recording
        step, returns = recording.step(first), site_tables(recording).is_return
        steps: list[Step] = []
        for end in each_match(
            recording,
            lambda c: returns[c.site] & (c.depth == step.depth + 1) & (c.thread == step.thread),
            first,
            until,
            BACKWARD,
            self._monitor,
        ):
            callee, kind = recording.step(end), recording.step(end).site.code.kind
            gives = callee.detail != "unwind" and callee.function not in _GIVE_NOTHING
            gives = gives and kind not in ("module", "class")
            gives = gives and not (kind == "coroutine" and callee.detail)  # It only waits.
            if gives and step.site.code.kind == "coroutine":  # Other tasks run at this depth too.
                gives = recording.step(caller_step(recording, end)).frame == step.frame
            if gives and (
                names is None or callee.function in names or callee.function.startswith(("<", "__"))
            ):
                steps.insert(0, callee)
            if len(steps) == CALLS_SHOWN:
                break
        return [
            step.index
            for step in steps  # A generator gives what it yields, not the `None` that it ends with.
            if step.site.code.kind != "generator" or self._gives_a_value(step)
        ]

    def _gives_a_value(self, end: Step) -> bool:
        """The end of a generator counts if it returns something, or if it has yielded nothing."""
        if self._recording.state(end.index).value is not None:
            return True
        if end.detail == "yield":
            return self._recording.step(end.index - 1).event != "exception"
        first = self._recording.step(self._recording.state(end.index).frame.call_step)
        return first.detail != "resume" and end.function != "<genexpr>"

    def conditions(self, index: int) -> list[Origin]:
        guards = let_in(self._recording, index, monitor=self._monitor)
        nearest = itertools.islice(guards, _CONDITIONS_SHOWN)
        return [found for guard in nearest for found in self._of_guard(guard, "allowed")]

    def _preventing(self, name: str, since: int, index: int) -> list[Origin]:
        skipped = skipped_assignments(self._recording, name, since, index, monitor=self._monitor)
        guards = [guard for _, guard in itertools.islice(skipped, _CONDITIONS_SHOWN)]
        return list(
            dict.fromkeys(o for guard in guards for o in self._of_guard(guard, "prevented"))
        )

    def _of_guard(self, guard: Guard, kind: Kind) -> Iterator[Origin]:
        test, step = getattr(guard.node, "test", getattr(guard.node, "iter", None)), guard.step
        if test is not None and step is not None and guard.kind in ("true", "false", "no items"):
            yield self._at(step, kind, ast.unparse(test), guard.kind, lambda: self.of_line(step))

    def _data_place(self, state: State, node: ast.expr) -> Place | None:
        """The longest start of `a.b[c]` that exists, unless it is a function or the like."""
        try:
            place = place_of(state, _mangled(node, state.frame.code.qualified_name), state.frame)
        except ExpressionError:
            inner = getattr(node, "value", None)
            return self._data_place(state, inner) if inner and is_place(inner) else None
        route = place.route(state)
        if not route or (isinstance(route[-1], Opaque) and route[-1].name):
            return None
        last = state.object(route[-1]) if isinstance(route[-1], Ref) else None
        found = replace(place, path=place.path[: len(route) - 1])
        if last and last.cls and len(route) <= len(place.path):
            # Its class holds that, or has a method or property whose result is an input already.
            in_class = Place(
                last.cls.number, str(found), place.path[len(route) - 1 :][:1], owner=last.cls
            )
            held = in_class.route(state)[1:]
            kinds = [state.object(v).kind if isinstance(v, Ref) else "scalar" for v in held]
            return in_class if kinds and kinds[0] in _CLASS_DATA else None
        is_chosen = bool(place.path) and place.name in state.frame.code.variables
        return None if last and last.kind in _CODE and not (is_chosen and found != place) else found

    def _at(
        self,
        index: int,
        kind: Kind,
        label: str,
        text: str,
        inputs: Callable[[], list[Origin]] | None,
    ) -> Origin:
        """Without `inputs`, the step only shows the value, and its line did not make it."""
        step = self._recording.step(index)
        source = outline(self._recording, step.file).text(step.line)
        found = Origin(
            kind=kind,
            label=label,
            text=text,
            step=index,
            file=step.file,
            line=step.line,
            source=source,
            inputs=inputs or list,
        )
        return replace(found, conditions=lambda: self.conditions(index)) if inputs else found


def _mangled(node: ast.expr, function: str) -> ast.expr:
    """Inside a class, `self.__x` stands for `self._Class__x`."""
    owners = function.split(".")[-2:-1]
    if not owners or ".__" not in ast.unparse(node):
        return node
    node = copy.deepcopy(node)
    for part in ast.walk(node):
        if isinstance(part, ast.Attribute) and part.attr[:2] == "__" != part.attr[-2:]:
            part.attr = f"_{owners[0].lstrip('_')}{part.attr}"
    return node
