"""Look at the whole heap: after unrecorded code has run, and to let go of garbage."""

from __future__ import annotations

from _weakref import ref

from .mirror import ALWAYS_AFFORDABLE, CREDIT_PER_STEP, FULL_CREDIT, SMALL_HEAP, Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from ..tracing.frames import Frame
    from ..tracing.threads import Thread
    from .mirror import Heap
    from .namespaces import Namespace

_LEAST_LITTER = 50_000
_NEAREST_CHILDREN = 30
_LITTLE_CODE = 4000
"""The weight of about a hundred functions."""


class Rescans:
    def __init__(self, heap: Heap, modules: dict[int, Namespace], threads: dict[int, Thread]):
        self._heap, self._modules, self._threads = heap, modules, threads
        self._suspended: dict[int, Callable[[], Frame | None]] = {}
        self._live_weight = self._code_weight = 0
        self.litter_limit = _LEAST_LITTER

    def earn(self, steps: int) -> None:
        """Steps pay for looks, so that the cost of recording stays linear."""
        heap = self._heap
        heap.credit = min(max(heap.credit, 0) + CREDIT_PER_STEP * steps, FULL_CREDIT)
        if heap.any_stale and heap.credit >= 2 * heap.weight:
            heap.doubts.append(None)

    def rescan(self, frame: Frame) -> None:
        """Afterwards every object is either as the program has it, or marked stale."""
        heap = self._heap
        del heap.doubts[:]
        frame.check_all()
        for other in frame.thread.frames():
            if other.holds_mortals or other.code.code.co_cellvars:
                other.check_all()
        for module in list(self._modules.values()):
            module.check_all()
        heap.finish()
        if heap.weight > 2 * self._live_weight + ALWAYS_AFFORDABLE:
            self.sweep()
        affordable = heap.weight <= heap.credit
        if affordable or heap.weight - self._code_weight <= SMALL_HEAP:
            self._refresh_all(with_code=affordable or self._code_weight <= _LITTLE_CODE)
        else:
            self._refresh_nearest(frame)

    def closure_changed(self, frame: Frame, names: Iterable[str]) -> None:
        """Show a closure variable's new value in the other frames and functions that share it."""
        heap, code = self._heap, frame.code
        if code.is_resumable or any(name in code.code.co_freevars for name in names):
            for other in frame.thread.frames():
                if other is not frame and other.code.is_function:
                    shared = [pair for pair in other.code.locals if pair[0] in names]
                    if shared:
                        other.check(shared, other.variables())
        for name in names:
            functions = heap.closures.get(name, set())
            affordable = heap.weight <= SMALL_HEAP or heap.credit > 0 or len(functions) < 20
            for record in list(functions):
                function = record.target()
                if function is not None and affordable:
                    heap.refresh(record, function)
                    continue
                functions.discard(record)
                if function is not None:
                    heap.mark_stale(record)

    def suspend(self, frame: Frame) -> None:
        if frame.number not in self._suspended:
            self._suspended[frame.number] = ref(frame)
            self._heap.litter += 10

    def sweep(self) -> None:
        """Drop the records that nothing leads to. An object met again gets a new number."""
        heap = self._heap
        heap.journal.alarm = 0
        recent = heap.journal.steps - 2
        todo = [record for record in heap.records.values() if record.seen >= recent]
        todo += [module.record for module in self._modules.values()]
        for frame in self._frames():
            todo += [cell for cell in frame.cells or () if type(cell) is Record]
            if frame.namespace is not None:
                todo.append(frame.namespace.record)
        live = set(todo)
        for record in heap.records.values():
            record.holders = None
        for record in todo:
            for child in set(self._children(record)):
                if not record.loose:
                    if child.holders is None:
                        child.holders = []
                    child.holders.append(record)
                if child not in live:
                    live.add(child)
                    todo.append(child)
        for address in [address for address, record in heap.records.items() if record not in live]:
            heap.drop(address)
        for functions in heap.closures.values():
            functions &= live
        records = heap.records.values()
        self._live_weight = heap.weight = _weight(records)
        self._code_weight = _weight(record for record in records if record.shape.marks)
        heap.litter, self.litter_limit = 0, max(_LEAST_LITTER, 3 * heap.weight)

    def start_afresh(self) -> None:
        """Trust no record: an exception has interrupted the recorder at some unknown point."""
        heap = self._heap
        heap.journal.recover()
        heap.finish()
        heap.forget_objects()
        for frame in self._frames():
            frame.distrust()
        for module in self._modules.values():
            module.distrust()
        heap.doubts.append(None)

    def _frames(self) -> Iterator[Frame]:
        for thread in list(self._threads.values()):
            yield from thread.frames()
        for number, weak in list(self._suspended.items()):
            frame = weak()
            if frame is None:
                del self._suspended[number]
            else:
                yield frame

    def _children(self, record: Record) -> list[Record]:
        if record.loose:
            return [cell for cell in record.cells if type(cell) is Record]
        return list(filter(None, map(self._heap.records.get, map(id, record.cells))))

    def _refresh_all(self, with_code: bool) -> None:
        heap = self._heap
        heap.any_stale = not with_code
        for record in list(heap.records.values()):
            shape = record.shape
            if shape.marks and not with_code:
                if not record.stale:
                    heap.mark_stale(record)
            elif shape.changes or record.stale or (record.loose and shape.layout != "label"):
                value = record.held if record.weak is None else record.weak()
                if value is None or record.length < 0:
                    continue
                if shape.marks is None or record.stale:
                    heap.refresh(record, value)
                else:
                    self._refresh_if_marks_differ(record, value, shape.marks(value))
        heap.finish()

    def _refresh_if_marks_differ(self, record: Record, value: object, marks: object) -> None:
        """Most of a large program's heap is its functions and classes, which rarely change."""
        heap = self._heap
        heap.credit -= 2 * record.shape.cost + len(record.cells)
        if record.marks != (marks, heap.loosenings):
            heap.refresh(record, value)
            # The marks are addresses, which say nothing about an object that may have died.
            children = self._children(record)
            if marks and all(
                child.held is not None or not child.shape.changes for child in children
            ):
                record.marks = (marks, heap.loosenings)

    def _refresh_nearest(self, frame: Frame) -> None:
        heap, allowance = self._heap, ALWAYS_AFFORDABLE
        cells = [*(frame.cells or ()), *frame.code.module.record.cells]
        todo = [cell for cell in cells if type(cell) is Record]
        done: set[Record] = set()
        for record in todo:
            cost, value = record.shape.cost + len(record.cells), record.target()
            is_code = record.shape.marks is not None
            if cost > allowance or is_code or record in done or not record.most or value is None:
                continue
            allowance -= cost
            done.add(record)
            heap.refresh(record, value)
            heap.finish()
            if allowance < record.shape.cost:
                break
            todo += self._children(record)[:_NEAREST_CHILDREN]
        now = heap.journal.steps
        for record in [record for record in heap.fresh - done if record.seen != now]:
            heap.mark_stale(record)


def _weight(records: Iterable[Record]) -> int:
    return sum(record.shape.cost + len(record.cells) for record in records)
