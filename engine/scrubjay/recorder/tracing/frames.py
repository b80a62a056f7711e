"""Follow one frame of the program. This is the hot path.

At each event the frame *settles* its previous line, recording what that changed, and then adds a
step. A call settles its caller too, since half a line may have run by then.
"""

from __future__ import annotations

from gc import get_referents
from itertools import repeat
from struct import Struct
from sys import call_tracing, gettrace, settrace
from types import CellType

from ..analysis.findings import apply, ask, merge
from ..analysis.probes import HANDS_OUT
from ..heap.classes import MISSING, UNKNOWN, inherits, module_of, name_of
from ..heap.namespaces import Namespace
from ..heap.records import Record
from ..heap.scalars import INT_BOUND, LONGEST_TEXT, NEGATIVE_BOUND
from ..interpreter import DELEGATES, ITERATES, RETURNS, YIELDS
from ..transport.journal import OFFSET_MASK
from ..transport.protocol import CALL_STEP, CALLER_STEP, FIRST_VARIABLE, FRAME_TYPE, RESULT
from . import closures, reads
from .lines import IDLE, finish_any_line
from .variables import UNBOUND, contents

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from types import FrameType
    from typing import Any

    from ..analysis.probes import Probe
    from .codes import Code
    from .lines import Finish, Line
    from .threads import Thread
    from .tracer import Tracer

_pack_place = Struct("<III").pack
_MISSING = repeat(MISSING)
_MOST_TEMPORARIES = 64


class Frame:
    __slots__ = (
        "cells",
        "checked",
        "code",
        "depth",
        "finish",
        "frame",
        "heap",
        "journal",
        "line",
        "lines",
        "namespace",
        "number",
        "parent",
        "pending",
        "place",
        "raised",
        "step",
        "temporaries",
        "thread",
        "tracer",
        "view",
    )
    frame: Any
    """The interpreter's, only while it runs: holding it longer would keep its values alive."""
    view: Any
    """Its variables, in place or else None. Good only during its own events."""
    parent: Frame | None
    thread: Thread
    depth: int
    place: bytes
    step: int

    def __init__(self, tracer: Tracer, code: Code) -> None:
        self.tracer = tracer
        self.code = code
        self.lines = code.lines
        self.journal = tracer.journal
        self.heap = tracer.heap
        self.number = 0
        self.checked = code.checked
        """The wave in which all that it can show was last checked."""
        self.cells: Any = None
        """As in the recording, but with a record for each object."""
        self.namespace: Namespace | None = None
        self.line = IDLE
        self.finish: Finish | None = None
        self.pending: list[Any] | None = None
        """What the running line's probes have found at earlier moments."""
        self.temporaries: list[Any] | None = None
        """What the running line has given to unrecorded code, or been given by a call."""
        self.raised: dict[int, int] | None = None
        """From an exception's address to the step at which this frame last saw it."""

    def enter(self, frame: FrameType, thread: Thread) -> None:
        """The frame starts, or resumes."""
        parent, code, heap, journal = thread.top, self.code, self.heap, self.journal
        if parent is None or parent.frame is not frame.f_back:
            parent = self.tracer.enter_from_unrecorded_code(thread)
        elif parent.line.changes_early:
            parent.settle()
        if parent is None:
            caller_step = -1
            depth = 0
        else:
            caller_step = parent.step
            depth = parent.depth + 1
        self.frame = frame
        self.parent = parent
        self.thread = thread
        self.depth = depth
        view: Any = code.viewer and code.viewer(frame)
        self.view = view
        thread.top = self
        step = journal.steps
        if self.cells is not None:
            sites = code.resumes
            self._resume(caller_step)
        elif code.is_function:
            sites = code.calls
            self.number = number = heap.numbers = heap.numbers + 1
            self.checked = code.checked
            values = self._given() if code.arguments is None else view[code.arguments]
            written: list[Any] = [None, step, caller_step, 0]
            cells = self.cells = [None, step, caller_step, 0]
            for value in values:
                record = heap.young.get(id(value))
                if record is not None and record.explored == heap.wave:
                    cells.append(record)
                    written.append(record.ref)
                elif (
                    value is None
                    or ((cls := type(value)) is int and NEGATIVE_BOUND < value < INT_BOUND)
                    or (cls is str and len(value) <= LONGEST_TEXT)
                    or cls is bool
                ):
                    cells.append(value)
                    written.append(value)
                else:
                    value, cell = self._see(value, None)
                    cells.append(value)
                    written.append(cell)
            cells += code.unbound
            written += code.unbound_cells
            journal.changes.append((number, step & OFFSET_MASK, FRAME_TYPE, written, 0))
        else:
            sites = code.calls
            self._begin_namespace(caller_step)
        self.place = place = _pack_place(self.number, depth, thread.lane)
        if heap.has_work or self.checked != heap.wave:
            self.tracer.before_a_step(self, IDLE)
        self.step = step
        journal.rows += (sites.by_line.get(frame.f_lineno) or sites.at(frame.f_lineno)) + place
        journal.steps = step + 1
        if step >= journal.alarm:
            journal.sound()

    def enter_unannounced(self, frame: FrameType, thread: Thread) -> None:
        """A `throw` through `yield from` resumes a generator with no call event."""
        self.cells[0] = UNKNOWN  # As after `forget`: its variables are out of date.
        self.enter(frame, thread)

    def dispatch(self, frame: FrameType, event: str, arg: Any) -> None:
        """The frame's trace function. Returning None leaves it in place."""
        try:
            if event != "line" or self.tracer.lines_take_slow_path:
                if event == "return" and self.frame is not None and not self.tracer.takes_slow_path:
                    self.leave(arg)
                elif self.tracer.dispatch_slowly(self, frame, event, arg):
                    frame.f_locals  # noqa: B018
                return
            # What follows is `next_line`, with the common case spelled out.
            finish = self.finish
            if finish is not None:
                finish(self, frame)
            try:
                line = self.lines[frame.f_lineno]
            except KeyError:
                line = None
            if line is None:
                line = self.code.line(frame.f_lineno)
            if line.needs_preparing or self.heap.has_work:
                self._start(line)
                return
            self.line = line
            self.finish = line.finish
            journal = self.journal
            self.step = step = journal.steps
            journal.rows += line.site + self.place
            journal.steps = step + 1
            if step >= journal.alarm:
                journal.sound()
        except BaseException as error:
            if self.tracer.must_pass_on(error, frame, event):
                raise

    def next_line(self) -> None:
        if self.finish is not None:
            self.finish(self, self.frame)
        self._start(self.code.line(self.frame.f_lineno))

    def next_line_with_edit(self, name: str, value: object) -> None:
        """As `next_line`, but first bind a variable, as the user has asked."""
        self.settle(True)
        self.tracer.before_a_step(self, IDLE)
        code = self.code
        in_frame = code.is_function and name in code.names
        if in_frame:
            self.bind(code.positions[name], value)
        else:
            namespace = self.namespace or code.module
            namespace.held[name] = value
            namespace.check([name])
        self.heap.finish()
        self._add_line_step(self.code.line(self.frame.f_lineno))
        self.heap.request_rescan()
        if in_frame:
            self.frame.f_locals[name] = value  # Last, since reading `f_locals` again would undo it.

    def leave(self, value: Any) -> None:
        """The frame returns, yields, or is unwound by an exception."""
        code, heap, journal, frame = self.code, self.heap, self.journal, self.frame
        parent, result = self.parent, None
        is_called_back = parent is None or parent.frame is not frame.f_back
        opcode = code.bytecode[frame.f_lasti]
        if opcode in RETURNS:
            sites = code.returns
        elif code.is_resumable and (
            (opcode in YIELDS and self.raised is None) or self._is_suspending(opcode)
        ):
            sites = code.yields
            if code.is_async and name_of(type(value)) == "async_generator_wrapped_value":
                value = get_referents(value)[0]
        else:
            sites = code.unwinds
        finish = self.finish
        if finish is not None:
            if sites is code.yields and not (finish is self.line.finish and self.line.only_binds):
                self.settle()
            else:
                finish(self, frame)
        if heap.has_work and heap.lifetimes.released:
            self.tracer.release(self)
        step = journal.steps
        offset = step & OFFSET_MASK
        if value is not None or self.raised is not None or code.is_resumable:
            cls = type(value)
            record = heap.young.get(id(value))
            if record is not None and record.explored == heap.wave:
                result, value = record, record.ref
            elif not (cls is bool or (cls is int and NEGATIVE_BOUND < value < INT_BOUND)):
                result, value = self._see(value, None)
                if result is value or not issubclass(type(result), Record):
                    result = None
            journal.changes.append((self.number, offset, RESULT, value))
        if heap.has_work:
            self.tracer.before_a_step(self, IDLE)
        if sites is not code.yields:
            journal.changes.append((self.number, offset))
        self.step = step
        line = frame.f_lineno
        journal.rows += (sites.by_line.get(line) or sites.at(line)) + self.place
        journal.steps = step + 1
        if step >= journal.alarm:
            journal.sound()
        self.thread.top = parent
        self.frame = self.parent = self.view = None
        if is_called_back:
            self.tracer.return_to_unrecorded_code(self, result, sites is code.unwinds)
        elif parent is not None:
            if parent.checked != heap.wave:
                heap.has_work = True
                # The rest of the line is yet to run.
                if parent.line.calls_unknown_code or parent.line.first_runs:
                    self.tracer.rescans.check_what_the_line_reads(parent)
            if parent.line.checks_first and heap.epoch_steps and heap.epoch_steps[-1] > parent.step:
                self.tracer.rescans.check_first(parent, parent.line)
            if result is not None and (result.holds_finalizable or parent.line.calls_unknown_code):
                parent.hold([result])
                if parent.line.calls_unknown_code:  # As in `self.a_property.field = 1`.
                    self.tracer.rescans.check_shallowly([result], [])
        if sites is code.yields:
            self.finish = _resume_unannounced
        else:
            self.cells = self.pending = self.temporaries = self.namespace = result = None
            if self.raised is None and code.is_function:
                self.line, self.finish, code.spare = IDLE, None, self
            if heap.has_work and heap.lifetimes.released:
                self.tracer.release(None)

    def exception(self, error: BaseException) -> None:
        opcode = self.code.bytecode[self.frame.f_lasti]
        cls = type(error)
        if opcode in ITERATES and (inherits(cls, StopIteration) or cls is StopAsyncIteration):
            return
        self.settle()
        self.check_all()
        record, cell = self._see(error, None)
        record.is_shared = True  # The interpreter has it, until some `except` names it.
        self.heap.emit(self.number, RESULT, cell)
        self.tracer.before_a_step(self, IDLE)
        self.step = self.journal.step(self.code.exceptions.at(self.frame.f_lineno) + self.place)
        if self.raised is None or len(self.raised) > 16:
            self.raised = {}
        self.raised[id(error)] = self.step

    def variables(self) -> Any:
        """A mapping to look names up in. A module's globals may be left out of it."""
        if self.code.is_function:
            viewer = self.code.viewer
            return self.frame.f_locals if viewer is None else viewer(self.frame)
        mapping = self.namespace.held  # type: ignore[union-attr]
        if self.code.names:
            return self._comprehension_variables(mapping)
        return mapping if type(mapping) is dict else dict(dict.items(mapping))

    def settle(self, finished: bool = False) -> None:
        """Record what the running line has changed so far."""
        line, frame, heap = self.line, self.frame, self.heap
        effects = line.effects
        variables = self.variables()
        before = self.cells[:] if line.shared else None
        objects = line.locals and self.check(line.locals, variables)
        if line.names and self.namespace is not None:
            self.namespace.check(line.names)
        if line.globals:
            self.code.module.check(line.globals)
        if before is not None:
            closures.share_changes(self, before)
        for trial in line.trials:
            finding = trial(variables, frame)
            if finding is not None and finding is not MISSING:
                line.keep(trial)
        probes = line.probes
        if effects.after and (objects or not effects.only_locals_after):
            probes = probes + effects.after
        if effects.reads_items and heap.has_loops:
            heap.request_rescan()
        findings = ask(probes, variables, frame) if probes else []
        if self.pending:
            findings = merge(self.pending, findings)
        if finished:
            if effects.special == "resizes":  # See `Lifetimes.leave_alone`.
                self.check_all()
                reads.places_read(self, line)
            self.pending = None
            if self.temporaries:
                if heap.needs_rescan or UNKNOWN in findings:
                    heap.given += self.temporaries
                self.temporaries = None
        elif findings:
            # What comes next, such as a call, may move a target that the line has already taken.
            self.pending = findings
            self.finish = finish_any_line
        for finding in apply(heap, findings) if findings else ():
            self.note_unplaced(finding)

    def ask(self, probes: Iterable[Probe], variables: Any) -> None:
        for finding in apply(self.heap, ask(probes, variables, self.frame)):
            self.note_unplaced(finding)

    def note_unplaced(self, finding: object) -> None:
        """A probe could not say which object changes."""
        if finding is MISSING:
            return
        self.heap.request_rescan()
        if self.line is not IDLE:
            self.line.note_unknown_call()
        if finding is HANDS_OUT:
            self.tracer.rescans.rescan_for_a_while()

    def hold(self, temporaries: list[Any]) -> None:
        """Until the running line ends."""
        held = self.temporaries
        self.temporaries = temporaries + held[:_MOST_TEMPORARIES] if held else temporaries
        if self.finish is not finish_any_line:
            self.finish = _finish_and_let_go

    def bind(self, position: int, value: Any) -> bool:
        """Record one variable. True if it holds an object."""
        old = self.cells[position]
        kept, cell = self._see(value, old)
        if kept is not old:
            self.cells[position] = kept
            journal = self.journal
            journal.changes.append((self.number, journal.steps & OFFSET_MASK, position, cell))
        return kept is not value

    def check(self, places: Iterable[tuple[Any, int]], variables: Any) -> bool:
        """Record these variables. True if any of them holds an object."""
        cells, journal, heap = self.cells, self.journal, self.heap
        objects = False
        for key, position in places:
            try:
                value = variables[key]
            except UNBOUND:
                value = MISSING
            cls = type(value)
            if cls is CellType and position in self.code.cell_positions:
                value = contents(value)
            if value is cells[position]:
                continue
            cell = value
            if not (
                (cls is int and NEGATIVE_BOUND < value < INT_BOUND)
                or (cls is str and len(value) <= LONGEST_TEXT)
            ):
                record = heap.young.get(id(value))
                if record is None or record.explored != heap.wave:
                    objects |= self.bind(position, value)
                    continue
                objects = True
                if record is cells[position]:
                    continue
                value, cell = record, record.ref
            cells[position] = value
            journal.changes.append((self.number, journal.steps & OFFSET_MASK, position, cell))
        return objects

    def check_all(self) -> None:
        self.check(self.code.locals, self.variables())
        if self.namespace is not None:
            self.namespace.check_all()

    def check_shared_variables(self) -> None:
        if self.code.shared and self.code.is_function:
            self.check(self.code.shared, self.variables())

    def forget(self) -> None:
        """Make the next check write every variable."""
        self.pending = self.temporaries = None
        if self.cells is not None:
            self.cells = [UNKNOWN] * len(self.cells)
        if self.namespace is not None:
            self.namespace.forget()

    def with_tracing(self, action: Any, argument: object) -> None:
        """Do something that may run the program's finalizers, and record their steps."""
        line, finish = self.line, self.finish
        self.line = IDLE
        try:
            call_tracing(_announce_calls_in, (action, argument))
        finally:
            self.line, self.finish = line, finish

    def _see(self, value: Any, old: object) -> tuple[Any, Any]:
        """What `cells` keeps for a value, and what is written for it."""
        cls, heap = type(value), self.heap
        if value is None or cls is bool or cls is float:
            return value, value
        if cls is str and len(value) <= LONGEST_TEXT:
            return value, value
        record = heap.young.get(id(value))
        if record is None or record.depth:
            constant = heap.constants.get(id(value))
            if constant is not None:
                return constant
            record = heap.meet(value)
            if record is None:
                return value, heap.scalar(value, old)
        if record.explored != heap.wave and record.length >= 0:
            heap.met.append(record)
            heap.has_work = True
        return record, record.ref

    def _given(self) -> list[Any]:
        """The values of the variables that are bound from the start."""
        code, view = self.code, self.view
        if view is None:
            return [*map(self.frame.f_locals.get, code.given_keys, _MISSING)]
        values: list[Any] = []
        for key in code.given_keys:
            value = view[key]
            is_cell = (
                type(value) is CellType and FIRST_VARIABLE + len(values) in code.cell_positions
            )
            values.append(contents(value) if is_cell else value)
        return values

    def _begin_namespace(self, caller_step: int) -> None:
        heap, code, mapping = self.heap, self.code, self.frame.f_locals
        self.number = heap.next_number()
        is_module = mapping is self.frame.f_globals
        self.namespace = code.module if is_module else Namespace(heap, mapping)
        self.namespace.check_all()
        cells = [None, self.journal.steps, caller_step, self.namespace.number]
        self.cells = cells + code.unbound
        heap.emit(self.number, FRAME_TYPE, cells + code.unbound_cells, 0)

    def _resume(self, caller_step: int) -> None:
        number, step = self.number, self.journal.steps
        offset = step & OFFSET_MASK
        self.journal.changes += (
            (number, offset, CALL_STEP, step),
            (number, offset, CALLER_STEP, caller_step),
        )
        self.finish = finish_any_line if self.pending or self.temporaries else self.line.finish
        if self.code.shared or self.cells[0] is UNKNOWN:
            self.cells[0] = None
            self.check_all()

    def _start(self, line: Line) -> None:
        heap = self.heap
        if heap.has_work or line.first_runs or (line.checks_first and heap.epoch_steps):
            if heap.lifetimes.released or heap.lifetimes.new_orphans:
                self.tracer.release(self)
            self.tracer.before_a_step(self, line)
        elif line.checks_first:
            line.trust_for_now()
        elif line.checks_variables and heap.epoch_steps and reads.volatile_variables(self, line):
            self.tracer.before_a_step(self, line)
        if line.effects.special:
            self.tracer.prepare_for(self, line)
        self._add_line_step(line)

    def _add_line_step(self, line: Line) -> None:
        journal = self.journal
        self.line = line
        self.finish = line.finish
        self.step = journal.step(line.site + self.place)
        if not line.needs_preparing:
            return
        if (line.may_not_return or line.first_runs) and journal.rows:
            journal.flush()
        if line.spins:
            self.frame.f_trace_opcodes = True
        if line.effects.moves_its_target:
            variables = self.variables()
            for trial in line.trials:
                if type(trial(variables, self.frame)) is tuple:
                    line.keep(trial)
            self.pending = ask(line.probes, variables, self.frame)
        if line.first_runs:
            line.count_a_run()

    def _comprehension_variables(self, mapping: dict[str, Any]) -> dict[str, Any]:
        """In a module, `f_locals` shows an inlined comprehension's variables while it runs."""
        shown = self.frame.f_locals
        if shown is mapping or module_of(type(shown)) != "builtins":
            return {}
        values = {name: shown.get(name, MISSING) for name in self.code.names}
        return {n: v for n, v in values.items() if v is not dict.get(mapping, n, MISSING)}

    def _is_suspending(self, opcode: int) -> bool:
        """An exception thrown into a generator unwinds it from where it last yielded."""
        if self.raised is not None and self.step in self.raised.values():
            return False
        following = self.code.bytecode[self.frame.f_lasti + 2 :][:1]
        return opcode in YIELDS or (bool(following) and following[0] in DELEGATES)


def _finish_and_let_go(followed: Frame, frame: FrameType) -> None:
    if followed.line.finish is not None:
        followed.line.finish(followed, frame)
    if followed.temporaries and followed.heap.needs_rescan:
        followed.heap.given += followed.temporaries
    followed.temporaries = None


def _resume_unannounced(followed: Frame, frame: FrameType) -> None:
    followed.enter_unannounced(frame, followed.tracer.current_thread())
    followed.settle(True)


def _announce_calls_in(action: Any, argument: object) -> None:
    settrace(gettrace())  # On 3.11, `call_tracing` alone announces no calls.
    action(argument)
