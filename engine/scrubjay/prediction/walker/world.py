"""All that the frames of one imagined run share."""

import builtins
import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING, Self

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.asking.calculator import Calculator
from scrubjay.prediction.predictions import Snapshot
from scrubjay.prediction.snapshots import digest, write_down
from scrubjay.prediction.walker.frames import Frame, Override, Walk, error
from scrubjay.prediction.walker.language.statements import run_routine
from scrubjay.prediction.walker.machine import Event
from scrubjay.prediction.walker.objects import (
    MISSING,
    Instance,
    Library,
    Object,
    Unknown,
    is_placeholder,
)
from scrubjay.prediction.walker.recorded.freezing import Freezer
from scrubjay.prediction.walker.recorded.heap import RecordedHeap
from scrubjay.prediction.walker.recorded.past import Past
from scrubjay.prediction.walker.syntax.dialect import Dialect
from scrubjay.prediction.walker.syntax.line_tables import LineTable
from scrubjay.prediction.walker.syntax.program import Program
from scrubjay.prediction.walker.syntax.routines import Routine
from scrubjay.prediction.walker.values.calls import call
from scrubjay.recording.as_recorded import is_shown
from scrubjay.recording.state import Frame as RecordedFrame
from scrubjay.recording.text import text_of

if TYPE_CHECKING:
    from scrubjay.prediction.walker.recorded.iterators import IteratorFinder

_LONGEST_RESULT = 100_000


class World:
    def __init__(self, calculator: Calculator, heap: RecordedHeap | None = None) -> None:
        self.calculator = calculator
        self.heap = heap or RecordedHeap(Program({}), {})
        self.dialect = Dialect()
        self.output: list[str] | None = None
        """Set it to a list to collect what is printed."""
        self.iterators: IteratorFinder | None = None
        self.override: Override | None = None
        """To imagine a Python with other rules."""
        self.line_table: Callable[[Routine], LineTable | None] = lambda routine: None
        self.library_lines = 0
        """How many lines have been walked inside the standard library."""
        self.cached_results: dict[object, Object] = {}
        """Of the functions under `@lru_cache`."""
        self.serials = itertools.count()
        self.notices_endless_loops = False
        self.steps_into_calls = False
        self.rewrites_asserts = False
        """pytest gives a failed `assert` a message of its own."""
        self.unknown_names = False
        """An import that was not followed may have bound any name."""

    @classmethod
    def at(cls, past: Past, calculator: Calculator) -> Self:
        index = past.index
        world = cls(calculator, RecordedHeap(index.program, index.module_scopes))
        world.heap.state = past.state(past.present)
        world.dialect = Dialect.of(index.recording.python_version)
        world.line_table = index.line_table
        world.rewrites_asserts = index.runs_pytest
        world.heap.module_names = index.module_names
        return world

    def builtin(self, name: str, file: str) -> Object:
        if name == "__name__":
            return self.heap.module_names.get(file, "imported")
        if self.is_builtin(name):
            real = vars(builtins).get(name)
            return Library(real.__name__ if isinstance(real, type) else name)
        if not is_shown(name) or self.unknown_names:
            raise Abstention(f"The predictor does not know what {name} is.")
        raise error("NameError")

    def is_builtin(self, name: str) -> bool:
        return (name in vars(builtins) and name[0] != "_") or name in ("exit", "quit")

    def start(self, frame: Frame) -> Walk[Object]:
        return run_routine(frame)

    def call(self, frame: Frame, callee: Object, *arguments: Object) -> Walk[Object]:
        """This and `start` are for the modules below those that do the work."""
        return call(frame, callee, arguments)

    def frame_for(self, recorded: RecordedFrame) -> Frame:
        """With a real frame's variables, but not yet at any place in its code."""
        code = recorded.code
        if code.kind == "coroutine":
            raise Abstention("Coroutines are not predicted: an event loop decides what runs next.")
        routines = self.heap.program.find(code.file, code.name, code.first_line)
        if len(routines) != 1:
            raise Abstention("The predictor cannot tell which part of the source this is.")
        scope = self.heap.scope_of(recorded, routines[0])
        frame = Frame(self, routines[0], scope, self.heap.module_scope(recorded.globals_scope))
        frame.receiver = self.heap.receiver_of(recorded)
        return frame

    def snapshot(self, event: Event, allows_gaps: bool = False) -> Snapshot:
        frame, freezer = event.frame, Freezer(self.heap, self.dialect, allows_gaps)
        routine = frame.routine
        place = Snapshot(event.kind, frame.line, function=routine.name, file=routine.outline.file)
        variables = {n: freezer.value(v) for n, v in frame.variables().items() if is_shown(n)}
        for held in (*frame.variables().values(), event.value):
            if is_placeholder(held) and not allows_gaps:
                raise Abstention("The recording does not reach this deep into a library's object.")
        has_value = event.value is not MISSING and not event.unwinding
        result = (freezer.value(event.value),) if has_value else ()
        return write_down(place, variables, result, freezer.lookup)

    def text(self, value: Object) -> str:
        if isinstance(value, Unknown):
            raise Abstention(value.reason)
        freezer = Freezer(self.heap, self.dialect)
        return text_of(freezer.value(value), freezer.lookup, _LONGEST_RESULT)

    def type_name(self, exception: Instance) -> str:
        return exception.cls.name.rpartition(".")[2]

    def fingerprint(self, frame: Frame) -> str | None:
        """Of all that a frame can see. None if an iterator or a closure may be hiding progress."""
        freezer = Freezer(self.heap, self.dialect)
        own = freezer.value({**frame.globals.names, **frame.variables()})
        text = text_of(own, freezer.lookup, _LONGEST_RESULT)
        hides = " object" in text or "<locals>" in text or "<class " in text
        return None if hides else digest(own, freezer.lookup)
