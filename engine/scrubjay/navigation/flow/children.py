"""Go from an exception that a program re-raised to the child process that first raised it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from scrubjay.errors import RecordingError
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.flow.verdicts import failing_step
from scrubjay.recording.recording import Recording

_EXCEPTIONS_COMPARED = 2000
_STEPS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class RaisedInChild:
    path: Path
    """The child's recording."""
    step: int
    file: str
    line: int
    others: int = 0
    """How many more children raised the same exception. Which one the program got is not known."""

    @property
    def sentence(self) -> str:
        more = f", and by {self.others} more" if self.others else ""
        place = f"line {self.line} of {Path(self.file).name}"
        return f"The same exception was raised by a child process at {place}{more}."


def raised_in_child(recording: Recording, *, monitor: Monitor = UNWATCHED) -> RaisedInChild | None:
    """For the run's failure. It crosses between processes as a copy, so it is known by its text,
    and by having left all of the child's own code without being caught."""
    index = failing_step(recording)
    if index is None or recording.step(index).event != "exception":
        return None
    text, found = recording.state(index).value_text(), []
    for path in recording.children:
        try:
            with Recording.open(path) as child:
                if (raised := _first_raised(child, text, monitor.silent())) is not None:
                    step = child.step(raised)
                    found.append((path, raised, step.file, step.line))
        except RecordingError:  # A damaged file is reported when someone opens it.
            continue
    return RaisedInChild(*found[0], others=len(found) - 1) if found else None


def _first_raised(child: Recording, text: str | None, monitor: Monitor) -> int | None:
    first_seen: dict[object, int] = {}
    for index in _exception_steps(child):
        monitor.report(index, len(child))
        state = child.state(index)
        if state.value_text() == text:
            first = first_seen.setdefault(state.value, index)
            if _escapes(child, index):
                return first
    return None


def _escapes(child: Recording, index: int) -> bool:
    """Its frame is unwound, and no recorded caller then sees the exception."""
    raised = child.step(index)
    steps = (step for step in child.steps(index + 1, index + 200) if step.thread == raised.thread)
    left = next((s for s in steps if s.frame == raised.frame and s.event != "line"), None)
    if left is None or left.detail != "unwind":
        return False
    following = next(steps, None)
    return following is None or following.event != "exception"


def _exception_steps(child: Recording) -> list[int]:
    raises = np.array([site.event == "exception" for site in child.sites], bool)
    found: list[int] = []
    for start in range(0, len(child), _STEPS_AT_ONCE):
        sites = child.columns(start, start + _STEPS_AT_ONCE).site
        found = [*found, *(np.flatnonzero(raises[sites]) + start).tolist()][-_EXCEPTIONS_COMPARED:]
    return found
