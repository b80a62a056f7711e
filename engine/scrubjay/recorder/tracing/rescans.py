"""See what unrecorded code has done to the program's objects.

The program's own lines say what they change. A library does not, and it could change anything, but
reading the whole heap after each call would cost thousands of steps' time. So the work is split in
two, and only the cheap half has to be right.

**Hindsight makes the recording true.** Each step that follows unrecorded code starts an *epoch*,
and each record knows the epoch in which it was last read. Sooner or later every record is read
again: on use, in a check of everything, or just before it is dropped. Nearly always it has not
changed, and the steps in between were right all along. If it has, the journal is told from which
step on it may have been wrong, and a reader marks that object as stale for those steps alone.

**Looking nearby makes those marks rare.** Right after unrecorded code, we read what it was given.
Then a *wave* starts: each frame checks its variables and what they lead to when it next runs, and
so does each object when it is next bound to a variable. A wave costs as much as dozens of steps, so
in a hot loop that calls a library only some epochs get one. Code that is new always does.

Both halves are paid for with credit that steps earn. What escapes them is a change that is undone,
or overwritten by the program, before anyone has looked.
"""

from __future__ import annotations

from _weakref import ref
from types import BuiltinFunctionType, MethodType

from ..heap import keyed_edits, sequence_edits
from ..heap.classes import UNKNOWN
from ..heap.mirror import CREDIT_PER_STEP, FULL_CREDIT
from ..heap.records import Record
from ..heap.scalars import is_plain_key
from ..memory import version_of
from ..transport.protocol import UNCHECKED
from . import reads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from ..heap.mirror import Heap
    from ..heap.namespaces import Namespace
    from .frames import Frame
    from .lines import Line

# All in compared items, as in `mirror`.
_MOST_CREDIT, _MOST_DEBT = 1_000_000, 20_000
_NEARBY_PER_STEP, _NEARBY_AFTER_A_STRETCH = 4, 32
_EVERYTHING_PER_STEP, _EVERYTHING_PER_CALL = 1, 1
_COST_OF_A_WAVE, _COST_OF_A_FRAME = 400, 150
_SMALL_OBJECT = 100
"""What a line mentions is always checked, if it is no larger than this."""
_NEIGHBOURHOOD = 5000
"""How much is checked from one variable: well over what its text shows."""
_SMALL_HEAP = 6000
_GENERATION = 300_000

_STEPS_OF_RESCANNING = 500
_LEAST_STEPS_BETWEEN_CHECKS = 4096
_QUIET_STEPS = 2000
_MOST_SUSPECTS = 8
_MOST_HINTS = 8
_CALLERS_CHECKED = 6


class Rescans:
    def __init__(
        self,
        heap: Heap,
        modules: dict[int, Namespace],
        on_surprise: Callable[[], None],
        always_until: int,
    ) -> None:
        self.always_until = always_until
        """Until this step, every step is taken to follow unrecorded code."""
        self._heap, self._modules, self._on_surprise = heap, modules, on_surprise
        self._is_early = always_until > 0
        self._nearby_credit = self._everything_credit = _MOST_CREDIT
        self._checked_at = 0
        self._is_unchecked = self._is_wave_due = self._has_chores = False
        self._given: list[Any] = []
        self._suspects: dict[int, Callable[[], Record | None]] = {}

    def earn(self, steps: int, calls: int) -> None:
        """`calls` are those into any Python function. Only the unrecorded ones earn credit."""
        heap, calls = self._heap, max(calls - steps // 2, 0)
        heap.credit = min(heap.credit + CREDIT_PER_STEP * steps, FULL_CREDIT)
        # After a long stretch of unrecorded code, such as between two tests, much may be new.
        nearby = _NEARBY_PER_STEP * (steps + calls) if steps else _NEARBY_AFTER_A_STRETCH * calls
        self._nearby_credit = min(max(self._nearby_credit, -_MOST_DEBT) + nearby, _MOST_CREDIT)
        everything = _EVERYTHING_PER_STEP * steps + _EVERYTHING_PER_CALL * calls
        if heap.epoch_steps and heap.epoch_steps[-1] < heap.journal.steps - _QUIET_STEPS:
            everything *= 8  # One check now would end all doubt, and steps are cheaper without.
        self._everything_credit = min(
            self._everything_credit + everything, max(_MOST_CREDIT, heap.weight)
        )
        heap.lifetimes.forget_the_dead()
        heap.lifetimes.review_orphans()
        self._has_chores = heap.generation_size > _GENERATION or self._is_time_for_everything()
        heap.has_work |= self._has_chores or self._is_wave_due

    def rescan_for_a_while(self) -> None:
        """Things may now change with no line or call to show for it."""
        if self._nearby_credit > _MOST_CREDIT * 3 // 4:
            self.always_until = self._heap.journal.steps + _STEPS_OF_RESCANNING
        self._heap.request_rescan()

    def before_a_step(self, frame: Frame, line: Line) -> None:
        """Bring up to date what the step will show. `line` is the one that is about to run."""
        heap = self._heap
        step = heap.journal.steps
        always = step < self.always_until
        rescan = heap.needs_rescan or always
        heap.needs_rescan = heap.has_work = False
        if rescan:
            heap.epoch += 1
            heap.epoch_steps.append(step)
            self._is_wave_due = True
        if heap.unread:
            heap.finish()
        if rescan:
            self._check_after_unrecorded_code(frame, always)
        if self._is_wave_due and (
            self._nearby_credit > 0 or line.first_runs or frame.line.first_runs or not frame.lines
        ):
            self._start_wave(frame)
        if frame.checked != heap.wave:
            self._check_frame(frame, line)
        if heap.wrote_blindly:
            heap.wrote_blindly = False
            (
                frame.parent.line if frame.parent and not frame.line.site else frame.line
            ).note_blind_write()
        if line.first_runs:
            variables = reads.variables_read(frame, line)
            if heap.epoch_steps:
                self._check_roots(variables + reads.places_read(frame, line), is_free=True)
            if any(record and record.shape.is_volatile for record in variables):
                line.note_volatile_reads()
        elif (line.checks_first or line.checks_variables) and heap.epoch_steps:
            self.check_first(frame, line)
        if self._given:
            self._given = []
        if heap.met:
            self._check_met()
        if self._has_chores:
            self._do_chores()
        if heap.unread:
            heap.finish()
        if bool(heap.epoch_steps) is not self._is_unchecked:
            self._report_unchecked()
        lifetimes = heap.lifetimes
        if always or heap.needs_rescan or lifetimes.released or lifetimes.new_orphans:
            heap.has_work = True
        else:
            heap.has_work = frame.checked != heap.wave

    def check_first(self, frame: Frame, line: Line) -> None:
        """So that what the line does can be told from what unrecorded code has done."""
        if line.checks_first and (line.probes or line.effects.after):
            self.check_shallowly(reads.targets(frame, line), [])
        if line.calls_unknown_code:
            self.check_shallowly(
                reads.variables_read(frame, line) + reads.places_read(frame, line), []
            )
        elif line.checks_variables:
            self.check_shallowly(reads.volatile_variables(frame, line), [])

    def before_a_call(self, arguments: Iterable[Any]) -> list[Any] | None:
        """Unrecorded code is about to get these. The result is what to check afterwards. They are
        checked now as well, so that an earlier change is not put down to this call."""
        heap, records, keys = self._heap, [], []
        for value in arguments:
            cls = type(value)
            if cls is str or cls is int:
                keys.append(value)
                continue
            if cls is BuiltinFunctionType or cls is MethodType:  # It hands out its object.
                value = value.__self__
            record = heap.young.get(id(value)) or heap.lifetimes.find(value)
            if record is not None:
                records.append(record)
            elif (cls is tuple or cls is list) and len(value) <= _MOST_HINTS:
                records += filter(None, map(heap.lifetimes.find, value))
                keys += [part for part in value if type(part) is str or type(part) is int]
        given = []
        for record in records:
            record.is_shared = True
            if record.shape.kind != "class" or self._nearby_credit > 0:
                given.append(record)
                if record.checked != heap.epoch and not self._explore(record, False):
                    self._infer(record, records + keys)
                elif record.shape.is_library:
                    self._check_state(record, keys)
        return given + keys if given else None

    def check_what_the_line_reads(self, frame: Frame) -> None:
        line = frame.line
        is_free = line.first_runs > 0
        if is_free or self._nearby_credit > 0:
            self._check_roots(reads.variables_read(frame, line), is_free)
            if line.calls_unknown_code:
                self._check_roots(reads.places_read(frame, line), is_free)
        if line.calls_unknown_code:
            records = reads.variables_read(frame, line) + reads.places_read(frame, line)
            self.check_shallowly(records, [])
            for record in filter(None, records):
                record.is_shared = True

    def last_look(self, record: Record) -> None:
        if record.shape.changes:
            self._heap.check(record, is_late=True)

    def check_everything(self, is_late: bool = True) -> None:
        heap = self._heap
        heap.finish()
        weight, epoch, wave, surprised = 0, heap.epoch, heap.wave, False
        for record in [*self._modules.values(), *heap.lifetimes.everything()]:
            was_trusted = record.checked == epoch and not record.guessed_at
            if heap.check(record, is_late):
                surprised |= was_trusted
                self._suspect(record)
            if not record.depth and record.most and not record.stale:
                record.explored = wave
            weight += record.shape.cost_of(record)
        heap.finish()
        heap.weight = weight
        self._everything_credit -= weight
        self._checked_at, self._is_wave_due = heap.journal.steps, False
        del heap.epoch_steps[:]
        if surprised:
            self._on_surprise()
            self.rescan_for_a_while()

    def before_a_collection(self, is_free: bool) -> None:
        """The program is about to look for garbage, so none may be left with us."""
        if is_free or self._everything_credit >= self._heap.weight:
            self.check_everything()
        self._heap.lifetimes.review_orphans(keep_any=False)

    def finish(self) -> None:
        """The run is over. A change found now has no step of its own to be shown at."""
        self.check_everything()
        self._report_unchecked()

    def _report_unchecked(self) -> None:
        """Should the run be killed, a reader must know from which step hindsight is missing."""
        steps = self._heap.epoch_steps
        self._is_unchecked = bool(steps)
        self._heap.journal.post(UNCHECKED, steps[0] if steps else None)

    def _is_time_for_everything(self) -> bool:
        """Also with no unrecorded code: the analysis of a line can be wrong."""
        heap = self._heap
        if self._everything_credit < heap.weight:
            return False
        wait = heap.weight >> 4 if heap.epoch_steps else _LEAST_STEPS_BETWEEN_CHECKS + heap.weight
        return heap.journal.steps - self._checked_at > wait

    def _do_chores(self) -> None:
        heap, self._has_chores = self._heap, False
        if self._is_time_for_everything():
            self.check_everything()
        if heap.generation_size > _GENERATION:
            heap.generation_size = 0
            heap.lifetimes.start_generation(self._retire)

    def _retire(self, record: Record) -> None:
        self._heap.weight -= record.shape.cost >> 1
        self.last_look(record)

    def _check_after_unrecorded_code(self, frame: Frame, always: bool) -> None:
        """The least that is done, whatever the credit."""
        heap, caller = self._heap, frame.parent
        if frame.code.shared:
            frame.check_shared_variables()
        if always and not self._is_early:
            self._nearby_credit -= _COST_OF_A_WAVE
            if self._nearby_credit < _MOST_CREDIT // 2:
                self.always_until = 0
        self._is_early &= always
        if heap.weight <= _SMALL_HEAP and (self._is_early or self._everything_credit > heap.weight):
            self.check_everything(is_late=False)
            frame.checked = frame.code.checked = heap.wave
        else:
            for given in (heap.given, frame.temporaries, caller and caller.temporaries):
                if given:
                    self.check_shallowly(given, given)
            # Variables have nowhere to carry a mark.
            if frame.namespace is not None:
                frame.namespace.check_quickly()
            if frame.namespace is not frame.code.module:
                frame.code.module.check_quickly()
            if self._nearby_credit <= 0:  # No wave will follow.
                for near in (frame, caller):
                    if near is not None and near.line.calls_unknown_code:
                        self.check_what_the_line_reads(near)
        self._given, heap.given = heap.given if self._nearby_credit > 0 else [], []

    def check_shallowly(self, values: list[Any], hints: list[Any]) -> None:
        """Objects, without what they lead to. `hints` are for `_infer`."""
        heap = self._heap
        for record in values:
            if issubclass(type(record), Record) and record.checked != heap.epoch:
                if _is_small(record) or self._can_afford(record):
                    if heap.check(record):
                        self._suspect(record)
                        record.explored = -1
                else:
                    self._infer(record, hints)
                if record.shape.is_library:
                    self._check_state(record, hints)

    def _check_state(self, record: Record, hints: list[Any]) -> None:
        """A library's object keeps its state in its own lists and dictionaries."""
        if record.links is not None:
            parts = [part for part in record.links if part and part.shape.base is not None]
            self.check_shallowly(parts, hints)

    def _can_afford(self, record: Record) -> bool:
        if record.shape.is_versioned_dict and version_of(record.target()) == abs(record.version):
            return True  # However large it is, one comparison will do.
        cost = record.shape.cost_of(record)
        if cost > self._nearby_credit:
            return False
        self._nearby_credit -= cost
        return True

    def _start_wave(self, frame: Frame) -> None:
        heap, caller, module = self._heap, frame.parent, frame.code.module
        heap.wave += 1
        self._is_wave_due = False
        self._nearby_credit -= _COST_OF_A_WAVE
        is_free = frame.line.first_runs > 0
        for given in (self._given, frame.temporaries, caller and caller.temporaries):
            self._check_roots(filter(_is_record, given or ()), is_free)
        self.check_what_the_line_reads(frame)
        if caller is not None and caller.line.calls_unknown_code:
            self.check_what_the_line_reads(caller)
        if self._nearby_credit > 0:
            self._check_roots([weak() for weak in list(self._suspects.values())], is_free=False)
        for _ in range(_CALLERS_CHECKED):
            if caller is None:
                break
            if caller.code.module is not module:
                self._check_namespace(caller.code.module)
            caller = caller.parent

    def _check_namespace(self, namespace: Namespace) -> None:
        if namespace.checked != self._heap.epoch:
            self._nearby_credit -= namespace.shape.cost + len(namespace.cells)
            namespace.check_quickly()

    def _check_frame(self, frame: Frame, line: Line) -> None:
        """If it has an object that is too large for now, that is tried again at its next line."""
        heap = self._heap
        self._nearby_credit -= _COST_OF_A_FRAME
        self._check_namespace(frame.code.module)
        is_free = line.first_runs > 0 or not frame.lines
        if is_free or self._nearby_credit > 0:
            self._check_roots(reads.variables_read(frame, line), is_free)
            if not self._check_roots(reads.everything_named(frame), not frame.lines):
                return
        frame.checked = frame.code.checked = heap.wave

    def _check_met(self) -> None:
        heap = self._heap
        for record in heap.met:
            if record.depth:
                heap.see(record.target())
            elif record.explored != heap.wave:
                self._explore(record, False)
        del heap.met[:]

    def _check_roots(self, records: Iterable[Record | None], is_free: bool) -> bool:
        """True if each could be checked."""
        done, wave = True, self._heap.wave
        for record in records:
            if record is not None and record.explored != wave:
                done &= self._explore(record, is_free)
        return done

    def _explore(self, root: Record, is_free: bool) -> bool:
        """Check an object and what is near it. False if even the object itself had to wait."""
        heap = self._heap
        if root.length < 0:
            return True
        if not root.most and not root.stale:
            heap.read_more(root)
        elif root.checked != heap.epoch or root.stale:
            if _is_small(root) and not is_free:
                self._nearby_credit -= root.shape.cost + len(root.cells)
            elif not (is_free or self._can_afford(root)):
                return False
            if heap.check(root):
                self._suspect(root)
        if root.links is not None and root.shape.kind != "module":
            allowance = _NEIGHBOURHOOD if is_free else min(_NEIGHBOURHOOD, self._nearby_credit)
            if allowance > 0:
                left = self._check_parts(root, allowance)
                self._nearby_credit -= 0 if is_free else allowance - left
        if not root.depth:
            root.explored = heap.wave
        return True

    def _check_parts(self, root: Record, allowance: int) -> int:
        """Nearest first. The result is what is left of the allowance."""
        heap, epoch, wave = self._heap, self._heap.epoch, self._heap.wave
        todo, seen = [root], {root}
        for holder in todo:
            allowance -= len(holder.links or ()) >> 2
            for record in filter(None, holder.links or ()):
                allowance -= 8
                if allowance <= 0:
                    return allowance
                kind = record.shape.kind
                if record.explored == wave or kind == "function" or record in seen:
                    continue
                seen.add(record)
                if record.checked != epoch or record.stale:
                    cost = record.shape.cost_of(record)
                    if cost > allowance:
                        continue
                    allowance -= cost
                    if heap.check(record):
                        self._suspect(record)
                if record.links is not None and kind != "module":
                    todo.append(record)
        for record in seen:
            if not record.depth and record.checked == epoch:
                record.explored = wave
        return allowance

    def _infer(self, record: Record, given: list[Any]) -> None:
        """It is too large to read after every call. Most calls change a container at its ends, or
        under a key that they were given, so look there. Hindsight will say if that was all."""
        heap, base, value = self._heap, record.shape.base, record.target()
        if value is None or record.stale or record.inferred == heap.epoch:
            return
        written = len(heap.journal.changes)
        if base is dict:
            hints = [part for part in given if not _is_record(part)]
            for part in given:
                if _is_record(part) and part.shape.base is not None and part.length <= _MOST_HINTS:
                    hints += part.cells[part.first_item() :]
            keyed_edits.dict_item(heap, record, value, UNKNOWN)
            for key in filter(is_plain_key, hints[: 2 * _MOST_HINTS]):
                if not record.stale and keyed_edits.index_of(heap, record) is not None:
                    keyed_edits.dict_item(heap, record, value, key)
        elif base is not None and base is not set:
            sequence_edits.ends(heap, record, value, None)
        if len(heap.journal.changes) != written:
            heap.note_unseen_since(record, max(record.checked, record.inferred))
        record.inferred = heap.epoch

    def _suspect(self, record: Record) -> None:
        """What unrecorded code has changed once, it tends to change again."""
        suspects = self._suspects
        record.shape.is_volatile |= record.shape.kind == "instance"
        if record.number not in suspects and record.shape.kind != "module":
            suspects[record.number] = ref(record)
            if len(suspects) > _MOST_SUSPECTS:
                del suspects[next(iter(suspects))]


def _is_small(record: Record) -> bool:
    if record.shape.layout == "grid":
        return record.length <= 4 * _SMALL_OBJECT
    return len(record.cells) <= _SMALL_OBJECT


def _is_record(value: object) -> bool:
    return issubclass(type(value), Record)
