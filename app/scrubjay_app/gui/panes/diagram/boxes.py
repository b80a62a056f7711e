"""What the diagram holds at a step, before anything has a position."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from scrubjay.navigation.variables.changes import same_value
from scrubjay.navigation.variables.places import Part, Place
from scrubjay.recording.state import Frame, State
from scrubjay.recording.values import Ref, Value
from scrubjay.session.parts import is_definition, part_count, parts
from scrubjay_app.gui.panes.names import code_name

MOST_OBJECTS = 60
_MOST_FRAMES = 8
_MOST_PARTS = 12
_MOST_VARIABLES = 24
_TEXT_LIMIT = 18
_SHOWN_AS_TEXT = ("function", "method", "class", "module", "other")
_IN_A_ROW = ("list", "tuple", "set", "frozenset", "deque")

Key = tuple[str, int]


@dataclass(frozen=True)
class Slot:
    label: str
    text: str
    place: Place | None = None
    target: Key | None = None
    changed: bool = False


@dataclass
class Box:
    key: Key
    title: str
    slots: list[Slot] = field(default_factory=list)
    in_a_row: bool = False
    is_current: bool = False

    @property
    def is_frame(self) -> bool:
        return self.key[0] == "frame"


class Boxes:
    """The frames, outermost first, and then each object after the first box that points at it."""

    def __init__(self, state: State, chosen: Frame, before: State | None) -> None:
        self._state = state
        self._before = before
        self._objects: dict[Key, Box] = {}
        self._found: dict[Key, tuple[Ref, Place | None]] = {}
        stack = list(state.stack)
        if len(stack) > _MOST_FRAMES:
            kept = {chosen.number, *(f.number for f in (stack[0], *stack[2 - _MOST_FRAMES :]))}
            stack = [frame for frame in stack if frame.number in kept]
        self.frames_left_out = len(state.stack) - len(stack)
        frames = [self._frame(frame, frame.number == chosen.number) for frame in stack]
        # Breadth first, so that one long chain cannot use up the room.
        while len(self._objects) < len(self._found):
            for key, (ref, place) in list(self._found.items())[len(self._objects) :]:
                self._objects[key] = self._object(key, ref, place)
        self.all = frames + self._depth_first(frames)

    @property
    def is_full(self) -> bool:
        return len(self._found) >= MOST_OBJECTS

    def _depth_first(self, frames: list[Box]) -> list[Box]:
        ordered: dict[Key, Box] = {}
        pending = [slot.target for box in reversed(frames) for slot in reversed(box.slots)]
        while pending:
            if (key := pending.pop()) and key not in ordered:
                ordered[key] = self._objects[key]
                pending += [slot.target for slot in reversed(ordered[key].slots)]
        return list(ordered.values())

    def _frame(self, frame: Frame, is_current: bool) -> Box:
        variables = [
            (name, value)
            for name, value in frame.variables.items()
            if name.isidentifier() and not is_definition(self._state, value)
        ]
        slots = []
        for name, value in variables[:_MOST_VARIABLES]:
            changed = self._has_changed(value, frame.scope, name)
            slots.append(self._slot(name, value, Place(frame.scope, name), changed))
        slots += _rest(len(variables) - len(slots))
        step = self._state.step
        if (step.frame, step.event) == (frame.number, "return") and self._state.value is not None:
            slots.append(self._slot("result", self._state.value, None, False))
        return Box(("frame", frame.number), code_name(frame.code), slots, is_current=is_current)

    def _object(self, key: Key, ref: Ref, place: Place | None) -> Box:
        item = self._state.object(ref)
        slots = []
        for label, part, value in parts(self._state, item, _MOST_PARTS):
            inner, changed = (
                place and place.extended([part]),
                self._has_changed(value, ref.number, part),
            )
            slots.append(
                self._slot(label.removeprefix("[").removesuffix("]"), value, inner, changed)
            )
        slots += _rest(max(part_count(item), item.length) - len(slots))
        title = item.type_name if slots or item.kind == "instance" else f"empty {item.type_name}"
        title += " (possibly stale)" if item.stale else ""
        return Box(key, title, slots, in_a_row=item.kind in _IN_A_ROW and not item.fields)

    def _has_changed(self, value: Value, owner: int, part: Part | str) -> bool:
        """Of a scope's variable or an object's part, whichever name it was reached by."""
        if (before := self._before) is None:
            return False
        try:
            if isinstance(part, str):
                return not same_value(value, before.variables(owner)[part])
            return not same_value(value, part.within(before.object(Ref(owner))))
        except KeyError:
            return True

    def _slot(self, label: str, value: Value, place: Place | None, changed: bool) -> Slot:
        if isinstance(value, Ref) and self._state.object(value).kind not in _SHOWN_AS_TEXT:
            key = ("object", value.number)
            if key in self._found or not self.is_full:
                self._found.setdefault(key, (value, place))
                return Slot(label, "", place, key, changed)
        return Slot(label, self._state.text(value, _TEXT_LIMIT), place, None, changed)


def _rest(count: int) -> Iterable[Slot]:
    return [Slot("", f"+{count:,}")] if count > 0 else []
