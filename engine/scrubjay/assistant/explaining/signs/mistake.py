"""A mistake that was recognised, and what recognising one needs."""

from dataclasses import dataclass

from scrubjay.assistant.explaining.moment import Moment
from scrubjay.navigation.flow.calls import exception_name
from scrubjay.navigation.variables.origins import origin
from scrubjay.navigation.variables.places import variable_place

_LOOK_BACK = 20_000
CONTAINERS = ("list", "dict", "set", "deque")


@dataclass(frozen=True)
class Mistake:
    name: str
    file: str
    line: int
    step: int
    evidence: str
    remedy: str
    certain: bool = True
    """False if correct programs do this too, so that it is worth saying only after a failure."""


def blame(moment: Moment, name: str, evidence: str, remedy: str, certain: bool = True) -> Mistake:
    step = moment.step
    return Mistake(name, step.file, step.line, moment.index, evidence, remedy, certain)


def raised(moment: Moment) -> str:
    after = moment.after
    return exception_name(after) if after and after.step.event == "exception" else ""


def binding_of(moment: Moment, name: str) -> Moment | None:
    """The line that last bound a name, whatever has been done to its object since."""
    place = variable_place(moment.state.frame, name)
    lately = range(max(0, moment.index - _LOOK_BACK), moment.index + 1)
    bound = moment.recording.changes(place.scope, name, lately)
    found = origin(moment.recording, place, bound[-1], monitor=moment.monitor) if bound else None
    return moment.at(found.step) if found else None
