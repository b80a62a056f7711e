"""What the user has marked: breakpoints, bookmarks, and the steps of their latest question."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from scrubjay.navigation.breakpoints import Breakpoint, LineBreakpoint, ValueBreakpoint, all_hits
from scrubjay.navigation.scanning import Steps
from scrubjay.navigation.source import line_map
from scrubjay_app.gui.shell.jobs import is_short
from scrubjay_app.gui.shell.workbench import Workbench

NO_STEPS: Steps = np.empty(0, np.int64)


class Marks(QObject):
    changed = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.breakpoints: dict[Breakpoint, bool] = {}
        """Each with whether it is switched on."""
        self.hits = NO_STEPS
        self.bookmarks: set[int] = set()
        self.answers = NO_STEPS
        self._bench = bench
        self._sources: dict[str, str] = {}
        bench.playhead.recording_changed.connect(self._carry_over)

    @property
    def active(self) -> list[Breakpoint]:
        return [breakpoint for breakpoint, on in self.breakpoints.items() if on]

    def on_lines(self, file: str) -> dict[int, LineBreakpoint]:
        lines = (b for b in self.breakpoints if isinstance(b, LineBreakpoint))
        return {breakpoint.line: breakpoint for breakpoint in lines if breakpoint.file == file}

    def add(self, breakpoint: Breakpoint, on: bool = True) -> None:
        if isinstance(breakpoint, LineBreakpoint):
            old = self.on_lines(breakpoint.file).get(breakpoint.line)
            if old and old != breakpoint:
                del self.breakpoints[old]
        self.breakpoints[breakpoint] = on
        self._find_hits()

    def remove(self, breakpoints: Iterable[Breakpoint]) -> None:
        for breakpoint in list(breakpoints):
            self.breakpoints.pop(breakpoint, None)
        self._find_hits()

    def toggle_line(self, file: str, line: int) -> None:
        if old := self.on_lines(file).get(line):
            self.remove([old])
        else:
            self.add(LineBreakpoint(file, line))

    def toggle_bookmark(self, step: int) -> None:
        self.bookmarks ^= {step}
        self.changed.emit()

    def show_answers(self, steps: Steps) -> None:
        if steps is not self.answers:
            self.answers = steps
            self.changed.emit()

    def _carry_over(self) -> None:
        """Line breakpoints follow their lines through an edit. The rest belonged to the old run."""
        recording = self._bench.playhead.recording
        sources = dict(recording.sources) if recording is not None else {}
        kept: dict[Breakpoint, bool] = {}
        for breakpoint, on in self.breakpoints.items():
            if isinstance(breakpoint, LineBreakpoint):
                old, new = self._sources.get(breakpoint.file), sources.get(breakpoint.file)
                moved = line_map(old, new) if old and new and old != new else {}
                kept[replace(breakpoint, line=moved.get(breakpoint.line, breakpoint.line))] = on
            elif not isinstance(breakpoint, ValueBreakpoint):
                kept[breakpoint] = on
        self.breakpoints, self.bookmarks, self.answers = kept, set(), NO_STEPS
        self._sources |= sources
        self._find_hits()

    def _find_hits(self) -> None:
        self._keep_hits(NO_STEPS)
        self._bench.jobs.cancel("hits")
        recording, active = self._bench.playhead.recording, self.active
        if recording and active:
            self._bench.jobs.soon(
                lambda monitor: all_hits(recording, active, 2_000_000, monitor=monitor),
                self._keep_hits,
                key="hits",
                try_first=is_short(recording),
                title="Finding breakpoint hits",
            )

    def _keep_hits(self, hits: Steps) -> None:
        self.hits = hits
        self.changed.emit()
