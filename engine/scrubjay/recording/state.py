"""The program as it was at one step. Each part is read when it is first asked for."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from scrubjay.recording.plain_data import NotPlainData, plain_data
from scrubjay.recording.steps import Code, Step
from scrubjay.recording.text import DEFAULT_LIMIT, marked, text_of
from scrubjay.recording.values import Cut, HeapObject, Opaque, Ref, Value

if TYPE_CHECKING:
    from scrubjay.recording.recording import Recording

__all__ = ["Frame", "NotPlainData", "State"]


class Frame:
    """One frame of the stack."""

    def __init__(self, recording: "Recording", latest: Step, now: int) -> None:
        self.number = latest.frame
        self.code: Code = latest.site.code
        self.step = latest.index
        """Its latest step: for a caller, the line that is making the call."""
        self.line = latest.line
        self._store, self._now = recording.store, now
        self.call_step, self.caller_step, scope = self._store.frame_links(
            self.number, latest.index, now
        )
        self.scope: int = scope
        """The number that its variables are filed under."""
        self.globals_scope = self._store.tables.globals_of(self.code)

    @cached_property
    def variables(self) -> Mapping[str, Value]:
        own = self._store.frame_variables(self.number, self.code, self._now)
        if self.scope == self.number:
            return own
        return {**self._store.variables(self.scope, self._now), **own}

    @cached_property
    def globals(self) -> Mapping[str, Value]:
        return self._store.variables(self.globals_scope, self._now)


class State:
    def __init__(self, recording: "Recording", step: Step) -> None:
        self.step = step
        self.recording = recording
        self._objects: dict[int, HeapObject] = {}

    @cached_property
    def frame(self) -> Frame:
        return Frame(self.recording, self.step, self.step.index)

    @cached_property
    def stack(self) -> Sequence[Frame]:
        """This thread's recorded frames, outermost first."""
        frames = [self.frame]
        while (caller := frames[-1].caller_step) is not None:
            frames.append(Frame(self.recording, self.recording.step(caller), self.step.index))
        return frames[::-1]

    @cached_property
    def value(self) -> Value:
        """What a `return` step returns or yields, or an `exception` step's exception."""
        if self.step.event not in ("return", "exception"):
            return None
        return self.recording.store.result(self.step.frame, self.step.index)

    def value_text(self) -> str | None:
        """None where nothing is returned, yielded or raised."""
        has_value = self.step.event in ("return", "exception") and self.step.detail != "unwind"
        return self.text(self.value) if has_value else None

    def variables(self, scope: int) -> Mapping[str, Value]:
        """Those of any frame or module, on this stack or not. Empty unless it exists now."""
        return self.recording.store.variables(scope, self.step.index)

    def lookup(self, name: str) -> Value:
        """A local or closure variable, or else a global. Raises KeyError."""
        frame = self.frame
        if name in frame.variables or (name in frame.code.variables):
            return frame.variables[name]
        return frame.globals[name]

    def locals(self) -> dict[str, str]:
        return {name: self.text(value) for name, value in self.frame.variables.items()}

    def text(self, value: Value, limit: int = DEFAULT_LIMIT, *, stale: bool = False) -> str:
        """`stale` says that the value was found inside an object that is possibly stale."""
        return marked(text_of(value, self.object, limit), stale)

    def type_name(self, value: object) -> str:
        if isinstance(value, Ref):
            return self.object(value).type_name
        return value.type_name if isinstance(value, Cut | Opaque) else type(value).__name__

    def python(self, value: Value, memo: dict[int, object] | None = None) -> object:
        """A real copy, built of built-in data. Raises `NotPlainData`."""
        return plain_data(value, self.object, {} if memo is None else memo)

    def object(self, ref: Ref) -> HeapObject:
        held = self._objects.get(ref.number)
        if held is None:
            held = self.recording.store.heap_object(ref.number, self.step.index)
            self._objects[ref.number] = held
        return held
