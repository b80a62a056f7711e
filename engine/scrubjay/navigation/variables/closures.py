"""Finds where a closure variable lives, so that it can be followed from call to call."""

import re
from collections import deque
from collections.abc import Iterator

from scrubjay.navigation.variables.changes import parts_of, same_value
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import Frame, State
from scrubjay.recording.values import HeapObject, Ref
from scrubjay.source.outline import outline

_OBJECTS_SEARCHED = 2_000


def closure_home(state: State, frame: Frame, name: str) -> tuple[int, Ref | None] | None:
    """The scope that made the variable, and the function object that `frame` is a call of.

    A frame does not record its function, so that is looked for from its callers' variables.
    """
    function = next(_candidates(state, frame), None)
    if function is None:
        maker = _maker(state, frame, name)
        return (maker.scope, None) if maker else None
    recording = state.recording
    born = recording.state(recording.changes(function.number)[0])
    maker = _maker(born, frame, name)
    return (maker.scope, Ref(function.number)) if maker else None


def _maker(state: State, frame: Frame, name: str) -> Frame | None:
    for outer in reversed(state.stack):
        code = outer.code
        encloses = frame.code.qualified_name.startswith(f"{code.qualified_name}.<locals>.")
        if encloses and name in code.variables and name not in code.free_variables:
            return outer
    return None


def _candidates(state: State, frame: Frame) -> Iterator[HeapObject]:
    """Functions with the frame's code and closure. Those named on the calling line come first."""
    callers = [each for each in reversed(state.stack) if each.step < frame.call_step]
    if not callers:
        return
    words = _words(state.recording, callers[0])
    named = [*callers[0].variables.items(), *callers[0].globals.items()]
    others = [value for caller in callers[:20] for value in caller.variables.values()]
    for roots in ([v for name, v in named if name in words], others):
        pending, seen = deque(roots), set[Ref]()
        while pending and len(seen) < _OBJECTS_SEARCHED:
            if isinstance(ref := pending.popleft(), Ref) and ref not in seen:
                seen.add(ref)
                item = state.object(ref)
                if _fits(item, frame):
                    yield item
                pending += parts_of(item)[:_OBJECTS_SEARCHED]


def _words(recording: Recording, caller: Frame) -> set[str]:
    return set(re.findall(r"\w+", outline(recording, caller.code.file).text(caller.line)))


def _fits(item: HeapObject, frame: Frame) -> bool:
    place = (item.fields.get("__file__"), item.fields.get("__line__"))
    return (
        item.kind == "function"
        and place == (frame.code.file, frame.code.first_line)
        and all(same_value(value, frame.variables.get(str(name))) for name, value in item.entries)
    )
