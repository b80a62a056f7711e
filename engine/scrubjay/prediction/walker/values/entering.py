"""Starting or resuming a frame, in the program's code or a library's."""

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.walker.frames import (
    Enter,
    Finished,
    Frame,
    ReachedLine,
    Thrown,
    Walk,
    Yielded,
    send,
)
from scrubjay.prediction.walker.objects import Object

_MOST_LIBRARY_LINES = 30_000


def enter(frame: Frame, sent: Object = None) -> Walk[Object]:
    """What the frame returns or yields. A generator that returns gives `Finished`.

    The program's frames go on the machine's stack, and give steps. A library's are not recorded, so
    they run here, inside their caller: their own signals are dropped, and only their calls back
    into the program are passed on.
    """
    if not frame.routine.outline.is_library:
        return (yield Enter(frame, sent))
    world, reply = frame.world, sent
    walk = frame.walk = frame.walk or world.start(frame)
    while True:
        try:
            signal = send(walk, reply)
        except StopIteration as stop:
            return Finished(stop.value) if frame.routine.is_generator else stop.value
        except Thrown as thrown:
            raise Thrown(thrown.exception) from None
        reply = None
        if isinstance(signal, ReachedLine):
            world.library_lines += 1
            if world.library_lines > _MOST_LIBRARY_LINES:
                raise Abstention("It would take too many steps inside the standard library.")
        elif isinstance(signal, Yielded):
            return signal.value
        elif isinstance(signal, Enter):
            try:
                reply = yield signal
            except Thrown as thrown:
                reply = thrown
