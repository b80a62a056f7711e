"""Imagining on from a recorded step.

A walk can start only at the top of a statement, but at a recorded step every caller is partway
through one, inside loops whose iterators were never recorded. Each frame therefore has to be
rebuilt: `midway` finds the blocks around its line, and `replay` catches up within the statement.

That takes time and can fail, and most predictions never leave the innermost frame. So a caller is
rebuilt only when the walk returns to it, and a paused generator only when the walk resumes it.
"""

import ast
from collections.abc import Iterator
from functools import partial

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.walker.frames import Enter, Frame, Joined, Thrown, Walk
from scrubjay.prediction.walker.language.statements import run_routine
from scrubjay.prediction.walker.machine import Event, Machine
from scrubjay.prediction.walker.objects import Object
from scrubjay.prediction.walker.recorded.iterators import IteratorFinder
from scrubjay.prediction.walker.recorded.midway import Midway, raising
from scrubjay.prediction.walker.recorded.past import Past
from scrubjay.prediction.walker.recorded.replay import FrameReplay, lost, recorded_reply
from scrubjay.prediction.walker.syntax.routines import Comprehension
from scrubjay.prediction.walker.world import World
from scrubjay.recording.state import Frame as RecordedFrame
from scrubjay.recording.steps import Step


class Resumption:
    """Makes imagined frames of the real ones, each only when the walk gets to it."""

    def __init__(self, world: World, past: Past) -> None:
        self._world = world
        self._past = past
        self._stack = list(world.heap.state.stack)
        self._level = len(self._stack) - 1
        self._live: dict[int, Frame] = {}
        self._awaited: dict[int, Enter | None] = {}
        self.machine = Machine(self, past.step(past.present).depth)
        world.iterators = world.iterators or IteratorFinder(world, partial(_call_at, world))

    def bind(self, name: str, value: Object) -> None:
        """Change a variable that the present step can see."""
        self.top().store(name, value)

    def top(self) -> Frame:
        """The frame of the present step."""
        return self._frame(len(self._stack) - 1)

    def events(self) -> Iterator[Event]:
        step = self._past.step(self._past.present)
        if step.event != "return":
            return self.machine.resume(self.top(), self._sent(step))
        return self.machine.return_to_caller(recorded_reply(self._world, self._past, step))

    def caller(self) -> Frame | None:
        self._level -= 1
        if self._level >= 0:
            caller = self._frame(self._level)
            self._keep_closure(self._stack[self._level + 1])
            return caller
        outermost = self._stack[0].code
        if (outermost.kind, outermost.module) != ("module", "__main__"):
            raise Abstention("This returns into code that was not recorded.")
        return None

    def _keep_closure(self, left: RecordedFrame) -> None:
        """A frame that was joined midway had its own copy of its function's closure variables."""
        call = self._awaited.get(self._stack[self._level].number)
        frame = self._live.get(left.number)
        closure = call.frame.function.closure if call and call.frame.function else None
        if frame and closure and frame.scope.parent is None:
            shared = closure.names.keys() & frame.routine.free & frame.scope.names.keys()
            closure.names |= {name: frame.scope.names[name] for name in shared}

    def wake(self, frame: Frame) -> Frame:
        assert frame.recorded is not None
        number = frame.recorded.frame
        if number not in self._live:
            latest = next(self._past.backward(number, self._past.present))
            with self._world.heap.visiting(self._past.state(latest.index)):
                recorded = self._world.heap.state.frame
                self._catch_up(self._adopt(recorded, frame), latest, latest.index)
        return self._live[number]

    def _frame(self, level: int) -> Frame:
        recorded = self._stack[level]
        if recorded.number not in self._live:
            code = recorded.code
            routines = self._past.index.program.find(code.file, code.name, code.first_line)
            if len(routines) > 1 or (routines and isinstance(routines[0].node, Comprehension)):
                # Only its caller knows a comprehension's iterator, or which lambda this is.
                frame = self._call_of(level).frame
            else:
                frame = self._world.frame_for(recorded)
            is_top = level + 1 == len(self._stack)
            last = recorded.step if is_top else self._stack[level + 1].call_step
            self._catch_up(self._adopt(recorded, frame), self._past.step(recorded.step), last)
        return self._live[recorded.number]

    def call(self) -> Enter:
        """The imagined call that led to the present step's frame."""
        return self._call_of(len(self._stack) - 1)

    def _call_of(self, level: int) -> Enter:
        if level:
            self._frame(level - 1)
            if call := self._awaited.get(self._stack[level - 1].number):
                return call
        raise lost()

    def _sent(self, step: Step) -> Object:
        """Only its caller knows whether a generator is resumed with a value, or to be closed."""
        if step.detail != "resume":
            return None
        calculator = self._world.calculator
        account = dict(calculator.workings), calculator.was_needed
        try:
            sent = self.call().sent
        except Abstention:
            sent = None
        if sent is None:
            calculator.workings, calculator.was_needed = account
        return sent

    def _adopt(self, recorded: RecordedFrame, frame: Frame) -> Frame:
        heap = self._world.heap
        if not isinstance(frame.routine.node, Comprehension):
            frame.scope = heap.scope_of(recorded, frame.routine)
            frame.receiver = heap.receiver_of(recorded)
        return frame

    def _catch_up(self, frame: Frame, latest: Step, last: int) -> None:
        """Give the frame a walk that is waiting just after step `last`."""
        node = frame.routine.node
        if latest.event == "exception" and latest.index == last:
            frame.line = frame.announced = self._past.line(latest)
            exception = self._world.heap.load(self._past.state(last).value)
            if isinstance(node, Comprehension | ast.Lambda):
                frame.walk = raising(lambda: Thrown(exception, reported=True))
            else:
                frame.walk = Midway(frame, self._past, latest).walk_raising(exception)
        else:
            first, frame.walk = self._walk(frame, latest)
            frame.joined = Joined(self._past, latest.frame, first)
            self._replay(frame, latest.frame, first, last)
        if isinstance(node, Comprehension):
            state = self._past.state(last)
            real = state.frame.variables if last == latest.index else state.variables(latest.frame)
            frame.scope.names |= {name: real[name] for name in frame.routine.bound if name in real}
        self._live[latest.frame] = frame

    def _walk(self, frame: Frame, latest: Step) -> tuple[int, Walk[Object]]:
        node = frame.routine.node
        opens_class = isinstance(node, ast.ClassDef) and self._past.line(latest) <= node.lineno
        is_start = latest.event == "call" and not latest.detail
        if is_start or opens_class or isinstance(node, Comprehension | ast.Lambda):
            call = self._past.call_of(latest)
            frame.line = frame.routine.first_line
            return call, run_routine(frame)
        midway = Midway(frame, self._past, latest)
        return midway.first, midway.walk()

    def _replay(self, frame: Frame, number: int, first: int, last: int) -> None:
        assert frame.walk is not None
        calculator = self._world.calculator
        before = dict(calculator.workings), calculator.was_needed
        replay = FrameReplay(frame, self._past, number, first, last)
        replay.to_last_step(frame.walk)
        self._awaited[number] = replay.awaited
        if isinstance(frame.routine.node, Comprehension):
            # Its earlier items matter only to its result.
            earlier = calculator.workings if not frame.routine.is_generator else {}
            frame.deferred, (calculator.workings, calculator.was_needed) = earlier, before


def _call_at(world: World, past: Past) -> Enter:
    return Resumption(world, past).call()
