"""The steps at which a condition turns true, or can no longer be tested."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.evaluating.allowed import TYPES
from scrubjay.navigation.evaluating.evaluation import NoValue
from scrubjay.navigation.expressions import Expression, ExpressionError, Test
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
from scrubjay.navigation.variables.changes import Subject, first_candidate
from scrubjay.navigation.variables.places import variable_place
from scrubjay.recording.recording import Columns, Recording
from scrubjay.recording.steps import Code
from scrubjay.source.outline import outline


@dataclass(frozen=True)
class _Verdict:
    test: Test
    until: int
    """It stands until this step, at least."""


class ConditionScan:
    """A condition on a function's variables turns true once for each call in which it does.
    One on globals turns true once, whichever of the file's functions is running."""

    def __init__(self, recording: Recording, condition: Expression) -> None:
        self._recording = recording
        self._condition = condition
        self.was_tested = False
        """It has had a value at some step that was scanned."""
        self.error: ExpressionError | None = None
        """The first thing that Python would have raised, or else a name with no value."""
        self._local = sites_where(recording, lambda site: self._has_local(site.code))
        self._watched = sites_where(recording, lambda site: self._can_see(site.code))
        # Frames go by their numbers, and files by negative ones.
        files = {file: -1 - n for n, file in enumerate({s.code.file for s in recording.sites})}
        self._file_keys = np.array([files[site.code.file] for site in recording.sites], np.int64)

    def turns(
        self, start: int, stop: int, monitor: Monitor = UNWATCHED
    ) -> Iterator[tuple[int, Test]]:
        """Ascending steps of `range(start, stop)`. Each test holds, or else has a `doubt`."""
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
                    test = verdicts[key].test
                    if test.holds or test.doubt:
                        before = known.test if known else self._test_before(index, key, monitor)
                        if not (before and (before.holds if test.holds else before.doubt)):
                            yield index, test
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
        return (
            not outer or "*" in outer or self._condition.names <= outer.union(code.variables, TYPES)
        )

    def _keys(self, columns: Columns) -> Steps:
        frames = columns.frame.astype(np.int64)
        return np.where(self._local[columns.site], frames, self._file_keys[columns.site])

    def _verdict(self, index: int, stop: int, monitor: Monitor) -> _Verdict:
        state = self._recording.state(index)
        test = self._condition.test(state)
        self.was_tested |= test.error is None
        if self.error is None or (test.error and isinstance(self.error, NoValue)):
            self.error = test.error
        places = [variable_place(state.frame, name) for name in self._condition.names]
        subjects: list[Subject] = [(place.scope, place.name) for place in places]
        subjects += [(number, None) for number in test.objects]
        until = first_candidate(self._recording, subjects, range(index + 1, stop), monitor)
        return _Verdict(test, stop if until is None else until)

    def _test_before(self, index: int, key: int, monitor: Monitor) -> Test | None:
        step = self._recording.step(index)
        if key >= 0 and step.event == "call" and step.detail != "resume":
            return None

        def shares_key(columns: Columns) -> Mask:
            found: Mask = self._watched[columns.site] & (self._keys(columns) == key)
            return found

        before = nearest(self._recording, shares_key, index, BACKWARD, monitor.silent())
        return None if before is None else self._condition.test(self._recording.state(before))
