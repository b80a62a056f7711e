"""Follow one frame of the program. This is the hot path.

At each event the frame *settles* its previous line, recording what that changed, and then adds a
step. A call settles its caller too, since half a line may have run by then.
"""

from __future__ import annotations

from gc import get_referents
from struct import Struct
from sys import call_tracing, gettrace, settrace

from ..analysis.findings import apply, apply_one, ask, merge
from ..heap.classes import MISSING, UNKNOWN, inherits, module_of, name_of
from ..heap.mirror import Record
from ..heap.namespaces import Namespace
from ..heap.scalars import INT_BOUND, NEGATIVE_BOUND
from ..interpreter import DELEGATES, ITERATES, RETURNS, SNAPSHOT_IS_TAKEN_ON_DEMAND, YIELDS
from ..transport.journal import OFFSET_MASK
from ..transport.protocol import CALL_STEP, CALLER_STEP, FIRST_VARIABLE, FRAME_TYPE, RESULT
from .codes import IDLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from types import FrameType
    from typing import Any

    from .codes import Code, Plan
    from .threads import Thread
    from .tracer import Tracer

_pack_place = Struct("<III").pack


class Frame:
    __slots__ = (
        "__weakref__",
        "cells",
        "code",
        "depth",
        "frame",
        "heap",
        "holds_mortals",
        "journal",
        "namespace",
        "number",
        "parent",
        "pending",
        "place",
        "plan",
        "raised",
        "raising",
        "step",
        "thread",
        "tracer",
    )
    frame: Any
    """The interpreter's, only while it runs: holding it longer would keep its values alive."""
    parent: Frame | None
    thread: Thread
    depth: int
    place: bytes
    step: int

    def __init__(self, tracer: Tracer, code: Code) -> None:
        self.tracer, self.code, self.journal = tracer, code, tracer.journal
        heap = self.heap = tracer.heap
        self.number = heap.numbers = heap.numbers + 1
        self.cells: Any = None
        self.namespace: Namespace | None = None
        self.plan = IDLE
        self.pending: list[Any] | None = None
        """What the running line's probes have found at earlier moments."""
        self.holds_mortals = self.raising = False
        self.raised: dict[int, int] | None = None
        """From an exception's address to the step at which this frame last saw it."""

    def enter(self, frame: FrameType, thread: Thread) -> None:
        """The frame starts, or resumes."""
        parent, code, heap, journal = thread.top, self.code, self.heap, self.journal
        if parent is None or parent.frame is not frame.f_back:
            self.tracer.doubt_caller(frame)
        if parent is None:
            caller_step = -1
            depth = 0
        else:
            caller_step = parent.step
            depth = parent.depth + 1
            if parent.plan.changes_early or parent.holds_mortals or heap.has_defaultdicts:
                parent.settle()
        self.frame, self.parent, self.thread = frame, parent, thread
        self.depth = depth
        self.place = _pack_place(self.number, depth, thread.number)
        thread.top = self
        if self.cells is None:
            sites = code.calls
            self._begin(frame, caller_step)
        else:
            sites = code.resumes
            self._set(CALL_STEP, journal.steps)
            self._set(CALLER_STEP, caller_step)
            self.check_all()
        if heap.doubts or heap.queue:
            self.tracer.catch_up(self)
        self.step = journal.step(sites[frame.f_lineno] + self.place)

    def dispatch(self, frame: FrameType, event: str, arg: Any) -> None:
        """The frame's trace function. Returning None leaves it in place."""
        try:
            if self.tracer.careful or event != "line" or self.frame is None:
                if event == "return" and self.frame is not None and not self.tracer.careful:
                    self.leave(arg)
                elif self.tracer.dispatch_slowly(self, frame, event, arg):
                    frame.f_locals  # noqa: B018
                return
            # What follows is `line`, with the common cases and `Journal.step` spelled out.
            heap, plan = self.heap, self.plan
            if plan.is_complex or (heap.has_defaultdicts and plan.loads) or self.holds_mortals:
                self.settle(True)
            elif plan.locals and self.check(plan.locals, frame.f_locals) and plan.after:
                apply(self.tracer, ask(plan.after, frame.f_locals, frame))
            if heap.doubts or heap.queue:
                self.tracer.catch_up(self)
            plan = self.plan = self.code.plans[frame.f_lineno]
            journal = self.journal
            self.step = step = journal.steps
            journal.rows += plan.site + self.place
            journal.steps = step + 1
            if plan.needs_preparing or step >= journal.alarm:
                self._prepare(plan)
        except BaseException as error:
            if self.tracer.must_pass_on(error, frame, event):
                raise

    def line(self) -> None:
        self.settle(True)
        self.tracer.catch_up(self)
        self._start_line()

    def line_with_edit(self, name: str, value: object) -> None:
        """As `line`, but first bind a variable, as the user has asked."""
        self.settle(True)
        self.tracer.catch_up(self)
        code = self.code
        in_frame = code.is_function and name in code.names
        if in_frame:
            self.check([pair for pair in code.locals if pair[0] == name], {name: value})
        else:
            namespace = self.namespace or code.module
            namespace.mapping[name] = value
            namespace.check([name])
        self.heap.finish()
        self._start_line()
        self.heap.doubts.append(None)
        if in_frame:
            self.frame.f_locals[name] = value  # Last, since reading `f_locals` again would undo it.

    def leave(self, value: Any) -> None:
        """The frame returns, yields, or is unwound by an exception."""
        code, heap, journal, frame = self.code, self.heap, self.journal, self.frame
        if self.plan.is_complex or self.plan.locals or heap.has_defaultdicts:
            self.settle()
        opcode = code.bytecode[frame.f_lasti]
        if opcode in RETURNS:
            sites = code.returns
        elif code.is_resumable and self._is_suspending(opcode):
            sites = code.yields
            if name_of(type(value)) == "async_generator_wrapped_value":
                value = get_referents(value)[0]
        else:
            sites = code.unwinds
        offset = journal.steps & OFFSET_MASK
        if value is not None or self.raised is not None or code.is_resumable:
            journal.changes.append((self.number, offset, RESULT, heap.cell(value)))
        if heap.doubts or heap.queue:
            self.tracer.catch_up(self)
        if sites is code.yields:
            self.tracer.rescans.suspend(self)
        else:
            journal.changes.append((self.number, offset))
            self.pending, self.raising = None, sites is code.unwinds
        self.step = journal.step(sites[frame.f_lineno] + self.place)
        parent = self.thread.top = self.parent
        if parent is None or parent.frame is not frame.f_back:
            self.tracer.doubt_caller(frame)
        self.frame = self.parent = None

    def exception(self, error: BaseException) -> None:
        opcode = self.code.bytecode[self.frame.f_lasti]
        cls = type(error)
        if opcode in ITERATES and (inherits(cls, StopIteration) or cls is StopAsyncIteration):
            return
        self.settle()
        self.check_all()
        self._set(RESULT, self.heap.cell(error))
        self.tracer.catch_up(self)
        self.step = self.journal.step(self.code.exceptions[self.frame.f_lineno] + self.place)
        if self.raised is None or len(self.raised) > 16:
            self.raised = {}
        self.raised[id(error)] = self.step

    def variables(self) -> Any:
        """A mapping to look names up in. A module's globals may be left out of it."""
        if self.code.is_function:
            return self.frame.f_locals
        mapping = self.namespace.mapping  # type: ignore[union-attr]
        if self.code.names:
            return self._comprehension_variables(mapping)
        return mapping if type(mapping) is dict else dict(dict.items(mapping))

    def settle(self, finished: bool = False) -> None:
        """Record what the running line has changed so far."""
        plan, frame, heap = self.plan, self.frame, self.heap
        if self.holds_mortals and SNAPSHOT_IS_TAKEN_ON_DEMAND and plan.locals:
            self._let_go()
        variables = frame.f_locals if self.code.is_function else self.variables()
        objects = plan.locals and self.check(plan.locals, variables)
        if plan.binds_elsewhere:
            self._check_other_scopes(plan)
        probes = plan.with_loads if heap.has_defaultdicts else plan.probes
        if plan.after and (objects or not plan.only_locals_after):
            probes = probes + plan.after
        if plan.reads_items and heap.has_loops:
            heap.doubts.append(None)
        if self.pending or not finished:
            # What comes next, such as a call, may move a target that the line has already taken.
            findings = merge(self.pending or [], ask(probes, variables, frame)) if probes else []
            self.pending = None if finished else findings
            apply(self.tracer, findings)
        elif len(probes) == 1:
            finding = probes[0](variables, frame)
            if finding is not None:
                apply_one(self.tracer, finding, 1)
        elif probes:
            apply(self.tracer, ask(probes, variables, frame))

    def check(self, names: Iterable[tuple[str, int]], variables: Any) -> bool:
        """Record these variables. True if any of them holds an object."""
        cells, journal = self.cells, self.journal
        objects = False
        for name, position in names:
            cell = value = variables.get(name, MISSING)
            if value is cells[position]:
                continue
            if not (type(value) is int and NEGATIVE_BOUND < value < INT_BOUND):
                record = self.heap.records.get(id(value))
                if record is not None and record.held is value:
                    value = record
                else:
                    value = self.heap.see(value)
                    self.holds_mortals |= type(value) is Record and value.held is None
                if type(value) is Record:
                    objects = True
                    if value is cells[position]:
                        continue
                    cell = value.ref
                else:
                    cell = self.heap.cell(value)
            cells[position] = value
            journal.changes.append((self.number, journal.steps & OFFSET_MASK, position, cell))
        return objects

    def check_all(self) -> None:
        self.check(self.code.locals, self.variables())
        if self.namespace is not None:
            self.namespace.check_all()

    def distrust(self) -> None:
        """Make the next check write every variable."""
        self.holds_mortals = True
        if self.cells is not None:
            self.cells = [UNKNOWN] * len(self.cells)
        if self.namespace is not None:
            self.namespace.distrust()

    def _set(self, position: int, cell: object) -> None:
        journal = self.journal
        journal.changes.append((self.number, journal.steps & OFFSET_MASK, position, cell))

    def _begin(self, frame: FrameType, caller_step: int) -> None:
        heap, code, step = self.heap, self.code, self.journal.steps
        cells: list[Any] = [None, step, caller_step, 0]
        if code.is_function:
            variables = frame.f_locals
            for name in code.given:
                cells.append(variables.get(name, MISSING))
        else:
            mapping = frame.f_locals
            self.namespace = code.module if mapping is frame.f_globals else Namespace(heap, mapping)
            self.namespace.check_all()
            cells[-1] = self.namespace.record.number
        written = cells + code.unbound_cells
        position = FIRST_VARIABLE
        for value in cells[FIRST_VARIABLE:]:
            if not (type(value) is int and NEGATIVE_BOUND < value < INT_BOUND):
                value = cells[position] = heap.see(value)
                if type(value) is Record:
                    written[position] = value.ref
                    self.holds_mortals |= value.held is None
                else:
                    written[position] = heap.cell(value)
            position += 1
        self.cells = cells + code.unbound
        self.journal.changes.append((self.number, step & OFFSET_MASK, FRAME_TYPE, written, 0))

    def _start_line(self) -> None:
        plan = self.plan = self.code.plans[self.frame.f_lineno]
        self.step = self.journal.step(plan.site + self.place)
        self._prepare(plan)

    def _prepare(self, plan: Plan) -> None:
        """The step has been added, and the line is about to run."""
        if self.step >= self.journal.alarm:
            self.journal.sound()
        elif plan.runs_to_flush and self.journal.rows:
            self.journal.flush()
        if plan.runs_to_flush:
            plan.runs_to_flush -= 1
            plan.needs_preparing = plan.tangled or plan.spins or plan.runs_to_flush > 0
        if plan.spins:
            self.frame.f_trace_opcodes = True
        if plan.tangled:
            probes = plan.with_loads if self.heap.has_defaultdicts else plan.probes
            self.pending = ask(probes, self.variables(), self.frame)

    def _let_go(self) -> None:
        """A new snapshot releases the old values. Any finalizer that this runs is recorded."""
        if self.tracer.current_thread() is not self.thread:
            return
        plan, self.plan, self.holds_mortals = self.plan, IDLE, False
        try:
            call_tracing(_take_snapshot, (self.frame,))
        finally:
            self.plan, self.holds_mortals = plan, True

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

    def _check_other_scopes(self, plan: Plan) -> None:
        if plan.names and self.namespace is not None:
            self.namespace.check(plan.names)
        if plan.globals:
            self.code.module.check(plan.globals)
        if plan.shared:
            self.tracer.rescans.closure_changed(self, plan.shared)


def _take_snapshot(frame: FrameType) -> None:
    settrace(gettrace())  # On 3.11, `call_tracing` alone announces no calls.
    frame.f_locals  # noqa: B018
