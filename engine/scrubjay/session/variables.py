"""A frame's variables as a tree, for the fronts that show one a level at a time."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice

from scrubjay.navigation.moves import step_into
from scrubjay.navigation.scanning import BACKWARD
from scrubjay.navigation.variables.places import Field, Place, variable_place
from scrubjay.recording.state import Frame, State
from scrubjay.recording.values import Ref, Value
from scrubjay.session.parts import data_and_definitions, part_count, parts, type_text


@dataclass(frozen=True)
class Variable:
    """A variable, or a part of one, at one step."""

    state: State
    label: str
    value: Value
    place: Place | None = None
    """None for what no name leads to, such as a returned value."""
    stale: bool = False
    """It is a part of something possibly stale."""

    def text(self, limit: int) -> str:
        return self.state.text(self.value, limit, stale=self.stale)

    @property
    def type_text(self) -> str:
        return type_text(self.state, self.value)

    @property
    def child_count(self) -> int:
        return part_count(self.state.object(self.value)) if isinstance(self.value, Ref) else 0

    @property
    def item_count(self) -> int:
        """How many of its children are items or entries. They come before its fields."""
        if not isinstance(self.value, Ref):
            return 0
        owner = self.state.object(self.value)
        some = parts(self.state, owner, len(owner.fields))
        return self.child_count - sum(isinstance(part, Field) for _, part, _ in some)

    @property
    def unrecorded_count(self) -> int:
        """How many items of a long container were left out."""
        if not isinstance(self.value, Ref) or not (owner := self.state.object(self.value)).cut:
            return 0
        return owner.length - len(owner.items) - len(owner.entries)

    def children(self, start: int = 0, stop: int | None = None) -> list["Variable"]:
        if not isinstance(self.value, Ref):
            return []
        owner = self.state.object(self.value)
        stale = self.stale or owner.stale
        return [
            Variable(self.state, label, value, self.place and self.place.extended([part]), stale)
            for label, part, value in islice(
                parts(self.state, owner, self.child_count), start, stop
            )
        ]


def named(state: State, place: Place) -> Variable:
    """Raises `KeyError` if the place has no value at this step."""
    return Variable(state, str(place), place.value_at(state), place, place.is_stale(state))


def local_variables(state: State, frame: Frame) -> list[Variable]:
    """Data first, then functions, classes and modules."""
    return [
        Variable(state, n, v, variable_place(frame, n))
        for n, v in _ordered(state, frame.variables).items()
    ]


def global_variables(state: State, frame: Frame) -> list[Variable]:
    return [
        Variable(state, n, v, Place(frame.globals_scope, n))
        for n, v in _ordered(state, frame.globals).items()
    ]


def result(state: State) -> Variable | None:
    """What this step raises, returns or yields, or else what a call has just given this frame."""
    step, recording = state.step, state.recording
    if step.event == "exception":
        return Variable(state, "(raised)", state.value)
    if step.event == "line" and (before := step_into(recording, step.index, BACKWARD)) is not None:
        state = recording.state(before)
    giver = state.step
    if (
        giver.event != "return"
        or giver.detail == "unwind"
        or giver.site.code.kind in ("module", "class")
    ):
        return None
    if giver is not step and giver.depth <= step.depth:
        return None
    verb = "yielded" if giver.detail else "returned"
    return Variable(state, f"({giver.function} {verb})", state.value)


def _ordered(state: State, variables: Mapping[str, Value]) -> dict[str, Value]:
    data, definitions = data_and_definitions(state, variables)
    return data | definitions
