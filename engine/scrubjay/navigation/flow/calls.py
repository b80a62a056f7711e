"""The tree of calls, read only as far as it is opened."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.scanning import (
    BACKWARD,
    FORWARD,
    Mask,
    each_match,
    nearest,
    site_tables,
    sites_where,
)
from scrubjay.recording.recording import Columns, Recording
from scrubjay.recording.state import State
from scrubjay.recording.steps import Code
from scrubjay.recording.text import STALE
from scrubjay.recording.values import Ref

VALUE_LIMIT = 40


@dataclass(frozen=True)
class Call:
    """From a call or resume to its return or yield."""

    start: int
    end: int | None
    """None if the recording ends first."""
    code: Code
    frame: int
    depth: int
    thread: int
    resumed: bool
    raised: bool


class CallTree:
    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self._calls: dict[int, Call] = {}

    def at(self, start: int, *, monitor: Monitor = UNWATCHED) -> Call:
        """The call that begins at a `call` step."""
        if start not in self._calls:
            step = self.recording.step(start)
            returns = site_tables(self.recording).is_return
            end = nearest(
                self.recording,
                lambda c: (c.frame == step.frame) & returns[c.site],
                start,
                FORWARD,
                monitor,
            )
            raised = end is not None and self.recording.step(end).detail == "unwind"
            resumed = step.detail == "resume"
            self._calls[start] = Call(
                start=start,
                end=end,
                code=step.site.code,
                frame=step.frame,
                depth=step.depth,
                thread=step.thread,
                resumed=resumed,
                raised=raised,
            )
        return self._calls[start]

    def children(
        self,
        call: Call | None,
        limit: int | None = None,
        after: Call | None = None,
        *,
        monitor: Monitor = UNWATCHED,
    ) -> list[Call]:
        """The calls made by `call`, or the outermost calls of every thread."""
        starts = islice(self.child_starts(call, after.start + 1 if after else 0, monitor), limit)
        return [self.at(start, monitor=monitor.silent()) for start in starts]

    def has_children(self, call: Call) -> bool:
        return next(self.child_starts(call), None) is not None

    def path(self, index: int, *, monitor: Monitor = UNWATCHED) -> list[Call]:
        """The calls that a step is inside, outermost first."""
        stack = self.recording.state(index).stack
        return [self.at(frame.call_step, monitor=monitor) for frame in stack]

    def label(self, call: Call) -> str:
        return call_text(self.recording, call.start)

    def result(self, call: Call) -> str:
        if call.end is None:
            return ""
        if call.raised:
            return f"raised {self._exception_name(call.frame, call.end)}"
        if call.code.kind in ("module", "class"):
            return ""
        state = self.recording.state(call.end)
        text = state.text(state.value, VALUE_LIMIT)
        if state.step.detail == "yield":
            return "waiting" if call.code.kind == "coroutine" else f"yielded {text}"
        return f"→ {text}"

    def child_starts(
        self, call: Call | None, first: int = 0, monitor: Monitor = UNWATCHED
    ) -> Iterator[int]:
        is_call = site_tables(self.recording).is_call

        def is_child(columns: Columns) -> Mask:
            found: Mask = is_call[columns.site] & (columns.depth == (call.depth + 1 if call else 0))
            return found & (columns.thread == call.thread) if call else found

        start = max(first, call.start + 1 if call else 0)
        stop = call.end if call and call.end is not None else len(self.recording)
        return each_match(self.recording, is_child, start, stop, FORWARD, monitor)

    def _exception_name(self, frame: int, end: int) -> str:
        raises = sites_where(self.recording, lambda site: site.event == "exception")
        index = nearest(
            self.recording, lambda c: (c.frame == frame) & raises[c.site], end, BACKWARD
        )
        return "an error" if index is None else exception_name(self.recording.state(index))


def call_text(recording: Recording, start: int) -> str:
    """A call as it might have been written: `average(marks=[1, 2])`."""
    state = recording.state(start)
    code = state.frame.code
    name = code.qualified_name.rpartition("<locals>.")[2]
    if code.kind == "module":
        return code.file.replace("\\", "/").rpartition("/")[2]
    if code.kind == "class":
        return f"class {name}"
    if state.step.detail == "resume":
        return f"{name}, resumed"
    variables = state.frame.variables
    arguments = [
        f"{parameter}={state.text(variables[parameter], VALUE_LIMIT)}"
        for parameter in code.parameters
        if parameter in variables and parameter.isidentifier() and parameter != "self"
    ]
    return f"{name}({', '.join(arguments)})"


def exception_message(state: State, limit: int) -> str:
    """What an `exception` step's exception says, or its whole text if that is no single string."""
    arguments = state.object(state.value).items if isinstance(state.value, Ref) else ()
    if len(arguments) == 1 and isinstance(arguments[0], str):
        return arguments[0] if len(arguments[0]) <= limit else f"{arguments[0][: limit - 1]}…"
    return state.text(state.value, limit)


def exception_text(state: State, limit: int) -> str:
    """As its `repr`, unless escapes would make that hard to read, as in pytest's messages."""
    text = state.text(state.value, limit)
    if "\\" not in text or text.endswith(STALE):
        return text
    message = exception_message(state, limit).partition("\n")[0]
    return text if message == text else f"{exception_name(state)}: {message}"


def exception_name(state: State) -> str:
    """The name of the type raised at an `exception` step."""
    return "an exception" if state.value is None else state.type_name(state.value)
