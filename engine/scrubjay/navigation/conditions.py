"""The steps at which a condition turns true."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.changes import Subject, first_candidate
from scrubjay.navigation.expressions import Expression
from scrubjay.navigation.places import variable_place
from scrubjay.navigation.scanning import (
    BACKWARD,
    FORWARD,
    Mask,
    Steps,
    blocks,
    nearest,
    site_tables,
    sites_where,
)
from scrubjay.recording.recording import Columns, Recording
from scrubjay.recording.steps import Code
from scrubjay.source.outline import outline


@dataclass(frozen=True)
class _Verdict:
    holds: bool
    until: int
    """It stands until this step, at least."""


class ConditionScan:
    """A condition on a function's variables turns true once for each call in which it does.
    One on globals turns true once, whichever of the file's functions is running."""

    def __init__(self, recording: Recording, condition: Expression) -> None:
        self._recording = recording
        self._condition = condition
        self._local = sites_where(recording, lambda site: self._has_local(site.code))
        self._watched = sites_where(recording, lambda site: self._can_see(site.code))
        # Frames go by their numbers, and files by negative ones.
        files = {file: -1 - n for n, file in enumerate({s.code.file for s in recording.sites})}
        self._file_keys = np.array([files[site.code.file] for site in recording.sites], np.int64)

    def turns(self, start: int, stop: int, monitor: Monitor = UNWATCHED) -> Iterator[int]:
        """Ascending steps of `range(start, stop)`."""
        verdicts: dict[int, _Verdict] = {}
        ends_frame = site_tables(self._recording).ends_frame & self._local
        for low, high in blocks(start, stop if self._watched.any() else start, FORWARD, monitor):
            columns = self._recording.columns(low, high)
            found = np.flatnonzero(self._watched[columns.site])
            keys, ends = self._keys(columns)[found], ends_frame[columns.site[found]]
            for index, key, end in self._unsettled(found + low, keys, ends, verdicts):
                known = verdicts.get(key)
                if known is None or known.until <= index:
                    monitor.check()
                    verdicts[key] = self._verdict(index, high, monitor.silent())
                    if verdicts[key].holds and not (
                        known.holds if known else self._held_before(index, key, monitor)
                    ):
                        yield index
                if end:
                    del verdicts[key]

    @staticmethod
    def _unsettled(
        steps: Steps, keys: Steps, ends: Mask, verdicts: dict[int, _Verdict]
    ) -> Iterator[tuple[int, int, bool]]:
        """Within one frame or file, leap to where its verdict runs out."""
        if not len(steps) or ends.any() or (keys != keys[0]).any():
            yield from zip(steps.tolist(), keys.tolist(), ends.tolist(), strict=True)
            return
        key, position = int(keys[0]), 0
        while position < len(steps):
            yield int(steps[position]), key, False
            position = int(steps.searchsorted(verdicts[key].until))

    def _has_local(self, code: Code) -> bool:
        return not self._condition.names.isdisjoint(code.variables)

    def _can_see(self, code: Code) -> bool:
        outer = outline(self._recording, code.file).global_names
        # With `import *`, or source that cannot be parsed, any name may be a global.
        return not outer or "*" in outer or self._condition.names <= outer.union(code.variables)

    def _keys(self, columns: Columns) -> Steps:
        frames = columns.frame.astype(np.int64)
        return np.where(self._local[columns.site], frames, self._file_keys[columns.site])

    def _verdict(self, index: int, stop: int, monitor: Monitor) -> _Verdict:
        state = self._recording.state(index)
        holds, objects = self._condition.test(state)
        places = [variable_place(state.frame, name) for name in self._condition.names]
        subjects: list[Subject] = [(place.scope, place.name) for place in places]
        subjects += [(number, None) for number in objects]
        until = first_candidate(self._recording, subjects, range(index + 1, stop), monitor)
        return _Verdict(holds, stop if until is None else until)

    def _held_before(self, index: int, key: int, monitor: Monitor) -> bool:
        step = self._recording.step(index)
        if key >= 0 and step.event == "call" and step.detail != "resume":
            return False

        def shares_key(columns: Columns) -> Mask:
            found: Mask = self._watched[columns.site] & (self._keys(columns) == key)
            return found

        before = nearest(self._recording, shares_key, index, BACKWARD, monitor.silent())
        return before is not None and self._condition.holds_at(self._recording.state(before))
