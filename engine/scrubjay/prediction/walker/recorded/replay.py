"""Bringing an imagined frame to where a real one was, partway through a statement.

A recording holds variables, but not the half-finished values of an expression, nor iterators. The
walker gets them by walking the statement again from its start, in step with the recording. Calls
that had already ended are not walked: their recorded results stand.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.walker.frames import (
    Enter,
    Finished,
    Frame,
    Raised,
    ReachedLine,
    Thrown,
    Walk,
    Yielded,
    send,
)
from scrubjay.prediction.walker.objects import MISSING, Object, Unknown
from scrubjay.prediction.walker.recorded.past import Past
from scrubjay.prediction.walker.syntax.routines import Comprehension
from scrubjay.prediction.walker.values.iteration import lose_iterators
from scrubjay.prediction.walker.world import World
from scrubjay.recording.steps import Step

MOST_STEPS = 1_500
MOST_LAPS = 300


def lost() -> Abstention:
    return Abstention("The predictor cannot tell how far this statement has got.")


def recorded_exception(world: World, past: Past, frame: int, last: int) -> Object:
    """The exception most recently seen in a frame."""
    for step in past.backward(frame, last):
        if step.event == "exception":
            with world.heap.visiting(past.state(step.index)):
                return world.heap.load(world.heap.state.value)
    raise lost()


def recorded_reply(world: World, past: Past, step: Step) -> Object:
    """What a caller gets from the `return` step that the heap is at."""
    if step.detail == "unwind":
        return Thrown(recorded_exception(world, past, step.frame, step.index))
    value = world.heap.load(world.heap.state.value)
    if isinstance(value, Unknown) and world.iterators:
        value = world.iterators.returned(past, step, value)
    ends_generator = step.site.code.kind == "generator" and step.detail != "yield"
    return Finished(value) if ends_generator else value


class FrameReplay:
    """Follows one frame from step `first` to step `last`, its own or a call that it made."""

    def __init__(self, frame: Frame, past: Past, number: int, first: int, last: int) -> None:
        self._frame = frame
        self._heap = frame.world.heap
        self._past = past
        self._first = first
        self._number = number
        self._left = list(self._moments(last))[::-1]
        self.awaited: Enter | None = None
        """The call that it is making at `last`."""

    def _moments(self, last: int) -> Iterator[Step]:
        steps = self._past.backward(self._number, last)
        own = []
        for step in takewhile(lambda step: step.index >= self._first, steps):
            own.append(step)
            if len(own) > MOST_STEPS:
                raise Abstention(f"This statement has already run for over {MOST_STEPS:,} steps.")
        own.reverse()
        for step, stop in zip(own, [*(each.index for each in own[1:]), last + 1], strict=True):
            yield step
            yield from self._past.calls_between(step, stop)

    def to_last_step(self, walk: Walk[Object]) -> None:
        """Leave `walk` waiting just after the last step."""
        if self._follow(walk, stay=True) is not MISSING:
            raise lost()

    def to_its_end(self, walk: Walk[Object]) -> Object:
        """What `walk` comes to. It has to end by the last step."""
        return self._follow(walk, stay=False)

    def _follow(self, walk: Walk[Object], stay: bool) -> Object:
        with self._heap.visiting(self._past.state(self._first)), self._past_gaps_allowed():
            reply = None
            if self._left[-1].event == "call":
                self._left.pop()
            while self._left or not stay:
                self._frame.world.calculator.check_cancelled()
                try:
                    signal = send(walk, reply)
                except StopIteration as stop:
                    return stop.value
                except Thrown:
                    raise lost() from None
                reply = None
                if isinstance(signal, Enter):
                    reply = self._call(signal)
                else:
                    self._match(signal)
        return MISSING

    @contextmanager
    def _past_gaps_allowed(self) -> Iterator[None]:
        """Whatever an unknown call did is in the recording, so only its result is missing."""
        frame = self._frame
        gaps, frame.gaps = frame.gaps, []
        try:
            yield
        finally:
            frame.gaps = gaps

    def _match(self, signal: ReachedLine | Raised | Yielded) -> None:
        while self._left and self._left[-1].frame != self._number:
            self._left.pop()
        wanted = {ReachedLine: "line", Raised: "exception", Yielded: "return"}[type(signal)]
        step = self._left.pop() if self._left else None
        if step is None or step.event != wanted or self._past.line(step) != self._frame.line:
            raise lost()
        if isinstance(signal, Yielded) and self._left:
            if signal.listens:
                raise Abstention("The recording does not hold what was sent into this generator.")
            self._heap.move(self._past.state(self._left.pop().index))

    def _call(self, signal: Enter) -> Object:
        inner = signal.frame
        # Python makes calls that the walker does not, such as to `__hash__` or `__len__`.
        while self._left and self._left[-1].frame != self._number:
            if (self._left[-1].event, self._left[-1].function) == ("call", inner.routine.name):
                break
            self._left.pop()
        step = self._left.pop() if self._left else None
        if step is None or step.frame == self._number or step.function != inner.routine.name:
            raise lost()
        if not isinstance(inner.routine.node, Comprehension) and not inner.recorded:
            self._heap.move(self._past.state(step.index))
            inner.arguments = inner.scope.names
            inner.scope = self._heap.scope_of(self._heap.state.frame, inner.routine)
            inner.receiver = self._heap.receiver_of(self._heap.state.frame)
        inner.recorded = step
        if not self._left:
            self.awaited = signal
            return None
        inner.recorded = ending = self._left.pop()
        if not inner.routine.is_generator:
            lose_iterators(inner)
        self._heap.move(self._past.state(ending.index))
        return recorded_reply(self._frame.world, self._past, ending)
