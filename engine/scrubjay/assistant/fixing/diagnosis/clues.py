"""What the recording of a failing run adds to which lines ran."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from scrubjay.assistant.explaining.mistakes import find_mistakes
from scrubjay.assistant.fixing.judging.outcome import FileLine
from scrubjay.errors import Cancelled
from scrubjay.monitor import Monitor
from scrubjay.navigation.variables.origins import Origin, trail
from scrubjay.recording.recording import Recording

_TRAIL = 80


@dataclass(frozen=True)
class Clues:
    distances: Mapping[FileLine, int] = field(default_factory=dict)
    """Lines that the bad value was computed from, and how many moves back each is."""
    mistakes: Mapping[FileLine, str] = field(default_factory=dict)
    first_change: int | None = None
    """The earliest step that changed an object which the bad value was computed from."""


def clues_at(
    recording: Recording,
    step: int,
    bad_origins: Callable[[], list[Origin]],
    monitor: Monitor,
    name_of: Callable[[str], str] = str,
) -> Clues:
    """If `monitor` stops it, it gives what it has found so far."""
    distances: dict[FileLine, int] = {}
    mistakes: dict[FileLine, str] = {}
    changes = []
    with suppress(Cancelled):
        for mistake in find_mistakes(recording, step, monitor):
            mistakes[name_of(mistake.file), mistake.line] = mistake.name
        for distance, item in trail(bad_origins(), _TRAIL):
            distances.setdefault((name_of(item.file), item.line), distance)
            changes += [item.step] * (item.kind == "changed")
    return Clues(distances, mistakes, min(changes, default=None))
