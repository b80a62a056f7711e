"""Follow one frame of the program. This is the hot path.

At each event the frame *settles* its previous line, recording what that changed, and then writes
a step. A call settles its caller too, since half a line may have run by then.
"""

from __future__ import annotations

from gc import get_referents
from sys import call_tracing

from . import edits
from .classes import MISSING, UNKNOWN, inherits, module_of, name_of
from .codes import IDLE
from .heap import Record
from .interpreter import DELEGATES, ITERATES, RETURNS, SNAPSHOT_IS_TAKEN_ON_DEMAND, YIELDS
from .namespaces import Namespace
from .probes import ESCAPE
from .protocol import (
    CALL_STEP,
    CALLER_STEP,
    FIRST_VARIABLE,
    FRAME_TYPE,
    FREE,
    NEW,
    RESULT,
    SET,
)
from .scalars import INT_BOUND

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from types import FrameType
    from typing import Any

    from .codes import Code, Plan
    from .probes import Probe
    from .threads import Thread
    from .tracer import Tracer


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
        "plan",
        "raised",
        "raising",
        "recheck",
        "step",
        "thread",
        "tracer",
    )
    frame: Any
    """The interpreter's frame, only while it runs: holding it longer would keep its values alive."""
    parent: Frame | None
    thread: Thread
    depth: int
    step: int

    def __init__(self, tracer: Tracer, code: Code) -> None:
        self.tracer, self.code = tracer, code
        self.heap, self.journal = tracer.heap, tracer.journal
        self.number = self.heap.next_number()
        self.cells: list[Any] | None = None
        self.namespace: Namespace | None = None
        self.plan = IDLE
        self.pending: list[Any] | None = None
        """What the probes of the running line have found."""
        self.recheck = False
        """The running line's probes must be asked again."""
        self.holds_mortals = self.raising = False
        self.raised: dict[int, int] | None = None
        """From an exception's address to the step at which this frame last saw it."""

    def enter(self, frame: FrameType, thread: Thread) -> None:
        """The frame starts, or resumes."""
        parent, code, heap, journal = thread.top, self.code, self.heap, self.journal
        if parent is None:
            caller_step, self.depth = -1, 0
        else:
            caller_step, self.depth = parent.step, parent.depth + 1
            plan = parent.plan
            if parent.pending is not None or plan.locals or plan.unusual:
                parent.settle()
                parent.recheck = True
        self.frame, self.parent, self.thread = frame, parent, thread
        thread.top = self
        if self.cells is None:
            detail = ""
            self._begin(frame, caller_step)
        else:
            detail = "resume"
            journal.operations += (
                (SET, self.number, CALL_STEP, journal.steps),
                (SET, self.number, CALLER_STEP, caller_step),
            )
            self.check_all()
            self.recheck = True
        if heap.doubts or heap.queue:
            self.tracer.catch_up(self)
        line = frame.f_lineno
        site = code.sites.get(("call", detail, line)) or code.site("call", detail, line)
        self.step = journal.step(site, self.number, self.depth, thread.number)

    def dispatch(self, frame: FrameType, event: str, arg: Any) -> None:
        """The frame's trace function. Returning None leaves it in place."""
        try:
            if self.tracer.careful or event == "exception":
                if self.tracer.dispatch_slowly(self, frame, event, arg):
                    frame.f_locals  # noqa: B018
                return
            if event != "line":
                self.leave(arg)
                return
            # What follows is `line`, with the common cases spelled out.
            heap, plan = self.heap, self.plan
            if self.pending is not None or plan.unusual or self.holds_mortals:
                self.settle()
            elif plan.locals and self.check(plan.locals, self.variables()) and plan.after:
                self._apply(self._ask(plan.after))
            if heap.doubts or heap.queue:
                self.tracer.catch_up(self)
            line = frame.f_lineno
            plan = self.plan = self.code.plans.get(line) or self.code.plan(line)
            self.raising = False
            self.step = self.journal.step(plan.site, self.number, self.depth, self.thread.number)
            if plan.before or (plan.loads and heap.has_defaultdicts):
                self._probe(plan)
            else:
                self.pending = None
        except BaseException as error:
            if self.tracer.must_pass_on(error, frame, event):
                raise

    def line(self) -> None:
        self.settle()
        self.tracer.catch_up(self)
        line = self.frame.f_lineno
        plan = self.plan = self.code.plans.get(line) or self.code.plan(line)
        self.raising = False
        self.step = self.journal.step(plan.site, self.number, self.depth, self.thread.number)
        self._probe(plan)

    def line_with_edit(self, name: str, value: object) -> None:
        """As `line`, but first bind a variable, as the user has asked."""
        self.settle()
        self.tracer.catch_up(self)
        code, frame = self.code, self.frame
        in_frame = code.is_function and name in code.names
        if in_frame:
            self.check([pair for pair in code.locals if pair[0] == name], {name: value})
        else:
            namespace = self.namespace or code.module
            namespace.mapping[name] = value
            namespace.check([name])
        self.heap.finish()
        self.plan = code.plans.get(frame.f_lineno) or code.plan(frame.f_lineno)
        self.step = self.journal.step(self.plan.site, self.number, self.depth, self.thread.number)
        self.pending = [UNKNOWN]
        if in_frame:
            frame.f_locals[name] = value  # Last, since reading `f_locals` again would undo it.

    def leave(self, value: Any) -> None:
        """The frame returns, yields, or is unwound by an exception."""
        code, heap, journal, frame = self.code, self.heap, self.journal, self.frame
        if self.pending is not None or self.plan.locals or self.plan.unusual:
            self.settle()
        opcode = code.bytecode[frame.f_lasti]
        if opcode in RETURNS:
            detail = ""
        elif code.is_resumable and not self.raising and self._is_suspending(opcode):
            detail = "yield"
            if name_of(type(value)) == "async_generator_wrapped_value":
                value = get_referents(value)[0]
        else:
            detail = "unwind"
        journal.operations.append((SET, self.number, RESULT, heap.cell(value)))
        if heap.doubts or heap.queue:
            self.tracer.catch_up(self)
        line = frame.f_lineno
        site = code.sites.get(("return", detail, line)) or code.site("return", detail, line)
        self.step = journal.step(site, self.number, self.depth, self.thread.number)
        parent = self.thread.top = self.parent
        if parent is None or parent.frame is not frame.f_back:
            self.tracer.doubt_caller(frame)
        self.frame = self.parent = None
        if detail == "yield":
            self.tracer.rescans.suspend(self)
        else:
            journal.operations.append((FREE, self.number))
            self.pending, self.raising = None, detail == "unwind"

    def exception(self, error: BaseException) -> None:
        opcode = self.code.bytecode[self.frame.f_lasti]
        cls = type(error)
        if opcode in ITERATES and (inherits(cls, StopIteration) or cls is StopAsyncIteration):
            return
        self.settle()
        self.check_all()
        self.journal.operations.append((SET, self.number, RESULT, self.heap.cell(error)))
        self.tracer.catch_up(self)
        site = self.code.site("exception", "", self.frame.f_lineno)
        self.step = self.journal.step(site, self.number, self.depth, self.thread.number)
        self.raising = True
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

    def settle(self) -> None:
        """Record what the running line has changed so far."""
        plan = self.plan
        if self.holds_mortals and SNAPSHOT_IS_TAKEN_ON_DEMAND and plan.locals:
            # A new snapshot lets go of the old values. Any finalizer that this runs is recorded.
            self.holds_mortals = False
            call_tracing(getattr, (self.frame, "f_locals"))
            self.holds_mortals = True
        objects = plan.locals and self.check(plan.locals, self.variables())
        if plan.unusual:
            self._check_other_scopes(plan)
        pending = self.pending
        if pending is not None and (self.recheck or plan.tangled):
            pending = self._ask_again(plan, pending)
        if plan.after and (objects or not plan.only_locals_after):
            pending = (pending or []) + self._ask(plan.after)
        if pending:
            self._apply(pending)

    def settle_from_outside(self) -> None:
        """Its thread may have run the rest of the line, and be waiting with no event to show."""
        if self.pending:
            self._apply([finding for finding in self.pending if type(finding) is tuple])
        if self.plan.unusual:
            self._check_other_scopes(self.plan)

    def check(self, names: Iterable[tuple[str, int]], variables: Any) -> bool:
        """Record these variables. True if any of them holds an object."""
        cells: Any = self.cells
        objects = False
        for name, index in names:
            value = variables.get(name, MISSING)
            old = cells[index]
            if value is old:
                continue
            if type(value) is int and -INT_BOUND < value < INT_BOUND:
                cells[index] = cell = value
            else:
                seen = self.heap.see(value)
                if type(seen) is Record:
                    objects = True
                    self.holds_mortals |= seen.held is None
                    if seen is old:
                        continue
                cells[index] = seen
                cell = self.heap.cell(seen)
            self.journal.operations.append((SET, self.number, FIRST_VARIABLE + index, cell))
        return objects

    def check_all(self) -> None:
        self.check(self.code.locals, self.variables())
        if self.namespace is not None:
            self.namespace.check_all()

    def _begin(self, frame: FrameType, caller_step: int) -> None:
        heap, code = self.heap, self.code
        cells: list[Any] = []
        written: list[object] = [None, self.journal.steps, caller_step, 0]
        self.cells = cells
        if not code.is_function:
            own = frame.f_locals is not frame.f_globals
            self.namespace = Namespace(heap, frame.f_locals) if own else code.module
            self.namespace.check_all()
            written[-1] = self.namespace.record.number
        variables = frame.f_locals if code.is_function else {}
        for name in code.names:
            value = variables.get(name, MISSING)
            if type(value) is int and -INT_BOUND < value < INT_BOUND:
                written.append(value)
            elif value is MISSING:
                written.append(())
            else:
                value = heap.see(value)
                if type(value) is Record and value.held is None:
                    self.holds_mortals = True
                written.append(heap.cell(value))
            cells.append(value)
        self.journal.operations.append((NEW, self.number, FRAME_TYPE, written, 0))

    def _comprehension_variables(self, mapping: dict[str, Any]) -> dict[str, Any]:
        """In a module, `f_locals` shows an inlined comprehension's variables while it runs."""
        shown = self.frame.f_locals
        if shown is mapping or module_of(type(shown)) != "builtins":
            return {}
        values = {name: shown.get(name, MISSING) for name in self.code.names}
        return {n: v for n, v in values.items() if v is not dict.get(mapping, n, MISSING)}

    def _is_suspending(self, opcode: int) -> bool:
        following = self.code.bytecode[self.frame.f_lasti + 2 :][:1]
        return opcode in YIELDS or (bool(following) and following[0] in DELEGATES)

    def _check_other_scopes(self, plan: Plan) -> None:
        if plan.names and self.namespace is not None:
            self.namespace.check(plan.names)
        if plan.globals:
            self.code.module.check(plan.globals)
        if plan.shared:
            self.tracer.rescans.closure_changed(self, plan.shared)

    def _probe(self, plan: Plan) -> None:
        self.recheck = False
        found = self._ask(plan.before + plan.loads if self.heap.has_defaultdicts else plan.before)
        self.pending = found if found or self.recheck or plan.tangled else None

    def _ask(self, probes: list[Probe]) -> list[Any]:
        variables, frame, found = self.variables(), self.frame, []
        for probe in probes:
            finding = probe(variables, frame)
            if finding is MISSING:
                self.recheck = True
            elif finding is not None:
                found.append(finding)
        return found

    def _ask_again(self, plan: Plan, before: list[Any]) -> list[Any]:
        now = self._ask(plan.before + plan.loads if self.heap.has_defaultdicts else plan.before)
        new = [finding for finding in now if not any(_same(finding, old) for old in before)]
        if new and 1 < len(now) <= len(before):
            # With several writes, one may have gone to a place that is neither the old nor the new.
            new.append(UNKNOWN)
        self.pending = before + new
        return self.pending

    def _apply(self, findings: list[Any]) -> None:
        heap, count = self.heap, len(findings)
        for finding in findings:
            if type(finding) is not tuple:
                heap.doubts.append(None)
                if finding is ESCAPE:
                    self.tracer.become_wary()
                continue
            edit, value, detail = finding
            record = heap.records.get(id(value))
            if record is None:
                continue
            if record.held is not value and (heap.see(value) is not record or record.weak is None):
                continue  # `see` has queued a full look.
            if record.length < 0:
                continue
            if record.stale or record.shape.base is None or self.tracer.threaded:
                edit = edits.anything
            elif count > 1 and not _can_combine(finding, findings):
                edit = edits.anything
            edit(heap, record, value, count if edit is edits.tail else detail)


def _same(first: Any, second: Any) -> bool:
    if type(first) is not tuple or type(second) is not tuple:
        return first is second
    if first[0] is not second[0] or first[1] is not second[1]:
        return False
    by_key = first[0] is edits.list_item or first[0] is edits.dict_item
    return bool(first[2] is second[2] or (by_key and first[2] == second[2]))


def _can_combine(finding: Any, findings: list[Any]) -> bool:
    """Does an edit stay right beside the line's other changes to the same object?"""
    edit, value, _ = finding
    repeatable = edit is edits.list_item or edit is edits.dict_item or edit is edits.tail
    return all(
        other is finding or (repeatable and other[0] is edit)
        for other in findings
        if type(other) is tuple and other[1] is value
    )
