"""The shape of the whole run as arrays, so that drawing and scrubbing never have to search."""

from bisect import bisect_left

import numpy as np
from PySide6.QtCore import QObject, Signal

from scrubjay.monitor import Monitor
from scrubjay.navigation.flow.calls import Call
from scrubjay.navigation.flow.imports import after_imports
from scrubjay.navigation.scanning import FORWARD, Steps, blocks, site_tables, sites_where
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import Frame
from scrubjay_app.gui.shell.workbench import Workbench


class CallLayout:
    """Calls are numbered in the order of their thread, their depth and their first step."""

    def __init__(self, recording: Recording, monitor: Monitor) -> None:
        self.recording = recording
        self._size = size = len(recording)
        self.frames = np.empty(size, np.int32)
        self.sites = np.empty(size, np.int32)
        tables = site_tables(recording)
        raises = sites_where(recording, lambda site: site.event == "exception")
        empty = np.empty(0, np.int64)
        calls, returns, exceptions, switches, threads = [empty], [empty], [empty], [empty], [empty]
        for low, high in blocks(0, size, FORWARD, monitor):
            columns = recording.columns(low, high)
            self.frames[low:high], self.sites[low:high] = columns.frame, columns.site
            sites = columns.site.astype(np.intp)
            for table, keys in ((tables.is_call, calls), (tables.is_return, returns)):
                at = np.flatnonzero(table[sites])
                level = columns.thread[at].astype(np.int64) << 20 | columns.depth[at]
                keys.append(level * size + at + low)
            exceptions.append(np.flatnonzero(raises[sites]) + low)
            changes = np.flatnonzero(np.diff(columns.thread, prepend=-1))
            switches.append(changes + low)
            threads.append(columns.thread[changes].astype(np.int64))
        self._switches: Steps = np.concatenate([*switches, np.array([size])])
        self._threads: Steps = np.concatenate(threads)
        self.exceptions = self._worth_marking(np.concatenate(exceptions))
        self._keys: Steps = np.sort(np.concatenate(calls))
        monitor.check()
        levels, starts = np.divmod(self._keys, max(size, 1))
        self._levels: Steps = levels
        self.starts: Steps = starts
        self.ends = self._pair(np.sort(np.concatenate(returns)))
        """A call that never returned ends with the recording."""
        self.depths: dict[int, int] = {}
        """How many levels of calls each thread has."""
        for level in levels[np.flatnonzero(np.diff(levels, append=-1))].tolist():
            self.depths[level >> 20] = (level & 0xFFFFF) + 1

    def _worth_marking(self, raised: Steps) -> Steps:
        """Not those that the first imports handled, nor what closes an unfinished generator."""
        raised = raised[raised >= max(1, after_imports(self.recording))]
        resumes = sites_where(
            self.recording, lambda s: s.detail == "resume" and s.code.kind == "generator"
        )
        return raised[~resumes[self.sites[raised - 1]]]

    def turns(self, steps: range) -> tuple[Steps, Steps, Steps]:
        """The stretches of `steps` that one thread ran: their starts, their stops, the threads."""
        low = max(0, int(np.searchsorted(self._switches, steps.start, "right")) - 1)
        high = int(np.searchsorted(self._switches, steps.stop))
        edges = self._switches[low : high + 1].clip(steps.start, steps.stop)
        return edges[:-1], edges[1:], self._threads[low:high]

    def depths_in(self, thread: int, steps: range) -> range:
        """From the deepest call that lasts through all of `steps`, to the deepest among them."""
        if not steps:
            return range(0)

        def is_empty(depth: int) -> bool:
            begun = self.calls(thread, depth, steps.start, steps.stop)
            return not begun and self.call_around(thread, depth, steps.start) is None

        def is_divided(depth: int) -> bool:
            call = self.call_around(thread, depth, steps.start)
            return call is None or bool(self.ends[call] < steps[-1])

        depths = range(self.depths.get(thread, 0))
        first = max(0, bisect_left(depths, True, key=is_divided) - 1)
        return range(first, bisect_left(depths, True, key=is_empty))

    def _pair(self, returns: Steps) -> Steps:
        ends: Steps = np.append(returns, np.iinfo(np.int64).max)[
            np.searchsorted(returns, self._keys)
        ]
        ends -= self._levels * self._size
        return np.minimum(ends, self._size - 1)

    def calls(self, thread: int, depth: int, start: int = 0, stop: int | None = None) -> range:
        """The calls on one level that begin in `range(start, stop)`."""
        base = (thread << 20 | depth) * self._size
        limits = [base + start, base + (self._size if stop is None else min(stop, self._size))]
        low, high = np.searchsorted(self._keys, limits).tolist()
        return range(low, high)

    def children(self, number: int, stop: int) -> range:
        thread, depth = divmod(int(self._levels[number]), 1 << 20)
        end = min(int(self.ends[number]) + 1, stop)
        return self.calls(thread, depth + 1, int(self.starts[number]), end)

    def call_around(self, thread: int, depth: int, step: int) -> int | None:
        earlier = self.calls(thread, depth, 0, step + 1)
        return earlier[-1] if earlier and self.ends[earlier[-1]] >= step else None

    def call(self, number: int) -> Call:
        first = self.recording.step(int(self.starts[number]))
        last = self.recording.step(int(self.ends[number]))
        ended = last.event == "return" and last.frame == first.frame
        return Call(
            start=first.index,
            end=last.index if ended else None,
            code=first.site.code,
            frame=first.frame,
            depth=first.depth,
            thread=first.thread,
            resumed=first.detail == "resume",
            raised=ended and last.detail == "unwind",
        )

    def neighbour(self, frame: Frame, direction: int) -> int | None:
        """The frame's step after, or before, its latest one, within the same call."""
        event = self.recording.sites[self.sites[frame.step]].event
        if event == ("return" if direction == FORWARD else "call"):
            return None
        beyond = self.frames[frame.step :: direction][1:]
        start, size = 0, 64
        while start < len(beyond):
            # Compared in memory order, which is several times faster than in reverse.
            found = (beyond[start : start + size][::direction] == frame.number)[::direction]
            if found.any():
                return frame.step + direction * (start + 1 + int(found.argmax()))
            start, size = start + size, min(size * 8, 1 << 18)
        return None


class Overview(QObject):
    changed = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._shape: CallLayout | None = None
        self._bench = bench
        bench.playhead.recording_changed.connect(self._read)
        bench.ready_checks.append(lambda: bool(self.shape or not bench.playhead.recording))

    @property
    def shape(self) -> CallLayout | None:
        """None until a long recording has been read."""
        # A pane may ask before this has heard of a new recording.
        is_current = self._shape and self._shape.recording is self._bench.playhead.recording
        return self._shape if is_current else None

    def _read(self) -> None:
        self._shape = None
        self._bench.jobs.cancel("read overview")
        if recording := self._bench.playhead.recording:
            self._bench.jobs.soon(
                lambda monitor: CallLayout(recording, monitor),
                self._keep,
                key="read overview",
                essential=True,
            )

    def _keep(self, shape: CallLayout) -> None:
        self._shape = shape
        self.changed.emit()
