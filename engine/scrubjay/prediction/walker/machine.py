"""The imagined call stack: it runs frames, and turns their signals into steps.

A prediction stops after any step, and an imagined generator pauses in the middle of an
expression. An interpreter that recursed for each call could do neither, and would run out of
Python's stack long before the program did. So each imagined frame is a Python generator, a *walk*,
which never calls another frame. It yields a signal instead: "I have come to a line", or "enter this
frame". The machine keeps the stack in a list, and sends each frame the result of its call.
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import Protocol

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.walker.frames import (
    Enter,
    Finished,
    Frame,
    Raised,
    Thrown,
    Walk,
    Yielded,
    error,
    send,
)
from scrubjay.prediction.walker.language.statements import run_routine
from scrubjay.prediction.walker.objects import MISSING, Object

MOST_STEPS = 20_000
DEEPEST = 900
"""Near Python's own limit, where the exact depth of a `RecursionError` cannot be known."""


@dataclass(frozen=True)
class Event:
    """An imagined step. Its frame goes on changing, so look at it before taking the next."""

    kind: str
    frame: Frame
    depth: int
    value: Object = MISSING
    unwinding: bool = False


class OuterFrames(Protocol):
    """Where the frames that were already under way come from."""

    def caller(self) -> Frame | None:
        """The next frame down the real stack, waiting for its call to end."""

    def wake(self, frame: Frame) -> Frame:
        """The frame to run in place of one that the recording has already started."""


class Machine:
    def __init__(self, origin: OuterFrames | None = None, depth: int = 0) -> None:
        self._origin = origin
        self._stack: list[Frame] = []
        self._depth = depth
        self.result: Object = None
        """Once the events end: what the outermost frame returned, or a `Thrown`."""

    def resume(self, frame: Frame, sent: Object = None) -> Iterator[Event]:
        self._stack.append(frame)
        return self._run(sent)

    def return_to_caller(self, reply: Object) -> Iterator[Event]:
        self._depth -= 1
        return self._run(reply)

    def _run(self, reply: Object) -> Iterator[Event]:
        while self._stack or self._find_caller():
            frame = self._stack[-1]
            assert frame.walk is not None
            try:
                signal = send(frame.walk, reply)
            except StopIteration as stop:
                frame.world.calculator.count_in(frame.deferred)
                reply = Finished(stop.value) if frame.routine.is_generator else stop.value
                yield from self._leave(stop.value)
                continue
            except Thrown as thrown:
                reply = Thrown(thrown.exception)
                yield from self._leave(None, unwinding=True)
                continue
            except Abstention as abstention:
                if len(self._stack) == 1 or self._stack[0].gaps is None:
                    raise
                # The call's result becomes a gap in the frame that made it.
                self._depth -= len(self._stack) - 1
                reply, self._stack = abstention, self._stack[:1]
                continue
            reply = None
            if isinstance(signal, Enter):
                reply = yield from self._enter(signal)
            elif isinstance(signal, Yielded):
                reply = signal.value
                yield from self._leave(signal.value)
            elif isinstance(signal, Raised):
                yield Event("exception", frame, self._depth, signal.exception)
            else:
                yield Event("line", frame, self._depth)
        self.result = reply

    def _find_caller(self) -> bool:
        caller = self._origin.caller() if self._origin else None
        self._stack += [caller] if caller else []
        return caller is not None

    def _enter(self, signal: Enter) -> Generator[Event, None, Object]:
        frame = signal.frame
        if frame.recorded is not None and self._origin:
            frame = self._origin.wake(frame)
        if frame in self._stack[-1:] or (frame.walk is None and signal.sent is not None):
            return signal.sent if isinstance(signal.sent, Thrown) else error("TypeError")
        if self._depth >= DEEPEST:
            raise Abstention(f"The calls go more than {DEEPEST} deep.")
        frame.walk = frame.walk or run_routine(frame)
        self._stack.append(frame)
        self._depth += 1
        yield Event("call", frame, self._depth)
        return signal.sent

    def _leave(self, value: Object, unwinding: bool = False) -> Iterator[Event]:
        yield Event("return", self._stack.pop(), self._depth, value, unwinding)
        self._depth -= 1


def limited(events: Iterator[Event], most: int = MOST_STEPS) -> Iterator[Event]:
    for count, event in enumerate(events):
        event.frame.world.calculator.check_cancelled()
        if count == most:
            raise Abstention(f"It is more than {most:,} steps away.")
        yield event


def finish(frame: Frame, walk: Walk[Object]) -> Object:
    """What a walk in this frame comes to, or a `Thrown`."""
    machine = Machine()
    frame.walk = walk
    for _ in limited(machine.resume(frame)):
        pass
    return machine.result
