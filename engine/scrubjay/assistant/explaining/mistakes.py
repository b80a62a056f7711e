"""Looking for the classic mistakes, at a line and at the lines that its values came from."""

from collections.abc import Iterable, Iterator

import numpy as np

from scrubjay.assistant.explaining.moment import Moment
from scrubjay.assistant.explaining.signs import SIGNS
from scrubjay.assistant.explaining.signs.mistake import Mistake
from scrubjay.assistant.explaining.signs.sharing import aliasing
from scrubjay.monitor import Monitor
from scrubjay.navigation.variables.origins import Origin, line_inputs, trail
from scrubjay.recording.recording import Recording

_ORIGINS_FOLLOWED = 25
_RUNS_A_LINE = 2
_STEPS_LOOKED_OVER = 200_000
_LINES_LOOKED_AT = 400


def find_mistakes(
    recording: Recording,
    index: int,
    monitor: Monitor,
    stop: int | None = None,
    origins: Iterable[Origin] | None = None,
) -> Iterator[Mistake]:
    """Nearest first, each kind once."""
    start = Moment(recording, index, len(recording) if stop is None else stop, monitor)
    failing = start.after is not None and start.after.step.event == "exception"
    named = set()
    for moment in _moments(start, origins):
        for sign in SIGNS:
            monitor.check()
            mistake = sign(moment) if moment.statement else None
            if mistake and mistake.name not in named and (failing or mistake.certain):
                named.add(mistake.name)
                yield mistake


def mistakes_in_run(recording: Recording, monitor: Monitor, stop: int) -> Iterator[Mistake]:
    """At the first runs of each line, and where each function first ends. Each kind once."""
    sites, named = recording.columns(0, min(stop, _STEPS_LOOKED_OVER)).site.copy(), set()
    _, firsts = np.unique(sites, return_index=True)
    sites[firsts] = -1
    again, seconds = np.unique(sites, return_index=True)
    for index in sorted({*firsts.tolist(), *seconds[again >= 0].tolist()})[:_LINES_LOOKED_AT]:
        if recording.step(index).event in ("line", "return"):
            moment = Moment(recording, index, stop, monitor)
            # Two names for one list are only a mistake to someone who is surprised by a value.
            for sign in (s for s in SIGNS if moment.statement and s is not aliasing):
                monitor.check()
                mistake = sign(moment)
                if mistake and mistake.certain and mistake.name not in named:
                    named.add(mistake.name)
                    yield mistake


def _moments(start: Moment, origins: Iterable[Origin] | None) -> Iterator[Moment]:
    if origins is None:
        yield start
        origins = line_inputs(start.recording, start.index, monitor=start.monitor)
    lines: list[tuple[str, int]] = []
    for _, item in trail([o for o in origins if o.step < start.stop], _ORIGINS_FOLLOWED):
        lines.append((item.file, item.line))
        if lines.count(lines[-1]) <= _RUNS_A_LINE:
            yield start.at(item.step)
