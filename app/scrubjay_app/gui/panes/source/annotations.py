"""Works out what to draw over the source. Whatever needs a search arrives a moment later."""

from collections.abc import Iterator
from functools import lru_cache

from PySide6.QtCore import QObject, QTimer, Signal

from scrubjay.navigation.flow.lines import never_ran
from scrubjay.navigation.flow.loops import Loop, loop_at
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import Frame
from scrubjay.source.outline import Outline, outline
from scrubjay_app.gui.panes.source.code_view import Overlay
from scrubjay_app.gui.panes.source.line_values import Remark, remarks
from scrubjay_app.gui.shell.moving.marks import Marks
from scrubjay_app.gui.shell.workbench import Workbench


class Annotations(QObject):
    changed = Signal()

    def __init__(self, bench: Workbench, marks: Marks) -> None:
        super().__init__(bench)
        self._bench = bench
        self._marks = marks
        self._playhead = bench.playhead
        self._never_ran: dict[str, set[int]] = {}
        self._loops: list[Loop] = []
        self._loops_known_at: int | None = None
        self._pause = QTimer(self, singleShot=True, interval=50)
        self._pause.timeout.connect(self._find_loops)
        self._playhead.recording_changed.connect(self._forget)
        bench.ready_checks.append(lambda: not self._pause.isActive())

    def overlay(self, file: str, as_it_ran: bool) -> Overlay:
        """`as_it_ran` says that the text on screen is the recording's, line for line."""
        overlay = Overlay()
        recording, state, frame = (
            self._playhead.recording,
            self._playhead.state,
            self._playhead.frame,
        )
        notes: dict[int, list[Remark]] = {}
        if as_it_ran and recording and state and frame:
            saw_all = not recording.settings.start_at and recording.ending.outcome != "tracing-lost"
            if saw_all and self._playhead.horizon is None:
                overlay.dimmed = self._dimmed(recording, file)
            if frame.code.file == file:
                first = (
                    frame.step if self._playhead.scrubbing_fast else self._playhead.visible.start
                )
                found = remarks(recording, state, frame, first)
                notes = {line: [remark] for line, remark in found.items() if remark.text}
                overlay.current = max(1, frame.line)
                failing = state.step.event == "exception" or state.step.detail == "unwind"
                if (
                    failing
                    and self._bench.panes.simple
                    and _ends_the_run(recording, state.step.index)
                ):
                    notes.pop(frame.line, None)  # The notice above the source has said it.
                is_caller = frame.number != state.frame.number
                overlay.current_tone = "muted" if is_caller else "bad" if failing else "accent"
                overlay.pagers = self._pagers(recording, frame)
        if as_it_ran or state is None:
            overlay.breakpoints = self._breakpoints(file)
            for line, text in self._findings_on_lines(file):
                notes.setdefault(line, []).insert(0, Remark(text, "warning"))
        overlay.tints = tints = {}
        for marks in self._bench.line_marks.values():
            for mark in marks:
                if mark.file == file and (as_it_ran or state is None):
                    tints[mark.line] = mark.tone
                    if mark.text:
                        notes.setdefault(mark.line, []).insert(
                            0, Remark(mark.text, mark.tone, True)
                        )
        overlay.remarks = notes
        return overlay

    def _findings_on_lines(self, file: str) -> Iterator[tuple[int, str]]:
        findings, state = self._marks.findings, self._playhead.state
        yield from ((p.line, f"print {p.message}") for p in findings.log_points if p.file == file)
        if state and state.step.file == file and (note := findings.bookmarks.get(state.step.index)):
            yield max(1, state.step.line), f"★ {note}"

    def _breakpoints(self, file: str) -> dict[int, str]:
        return {
            line: "off"
            if not self._marks.findings.breakpoints[b]
            else "conditional"
            if b.condition
            else "on"
            for line, b in self._marks.findings.on_lines(file).items()
        }

    def _dimmed(self, recording: Recording, file: str) -> set[int]:
        def keep(lines: set[int]) -> None:
            if self._playhead.recording is recording:
                self._never_ran[file] = lines
                self.changed.emit()

        if file not in self._never_ran:
            self._never_ran[file] = set()
            self._bench.jobs.start(
                lambda job: never_ran(recording, file, monitor=job.monitor()),
                keep,
                key=f"read lines of {file}",
                essential=True,
            )
        return self._never_ran[file]

    def _pagers(self, recording: Recording, frame: Frame) -> dict[int, str]:
        known = [
            loop
            for loop in self._loops
            if loop.frame == frame.number and loop.begin <= frame.step <= loop.end
        ]
        around = _loops_around(outline(recording, frame.code.file), frame.line)
        if len(known) < len(around) and self._loops_known_at != frame.step:
            self._pause.start()
        pagers = {}
        for loop in known:
            if len(loop.starts):
                total = f" of {len(loop.starts):,}" if self._playhead.horizon is None else ""
                pagers[loop.line] = f"{loop.iteration(frame.step) + 1:,}{total}"
        # At a loop's head, the count would tell whether it goes round again.
        if self._playhead.horizon is not None:
            pagers.pop(frame.line, None)
        return pagers

    def _find_loops(self) -> None:
        recording, frame = self._playhead.recording, self._playhead.frame
        if recording is None or frame is None or self._playhead.scrubbing_fast:
            return
        around = _loops_around(outline(recording, frame.code.file), frame.line)

        def keep(loops: list[Loop | None]) -> None:
            self._loops, self._loops_known_at = [loop for loop in loops if loop], frame.step
            self.changed.emit()

        self._bench.jobs.soon(
            lambda monitor: [
                loop_at(recording, frame.step, line, monitor=monitor) for line in around
            ],
            keep,
            key="read loops",
            essential=True,
        )

    def _forget(self) -> None:
        self._never_ran, self._loops, self._loops_known_at = {}, [], None
        self._bench.jobs.cancel("read loops")


def _ends_the_run(recording: Recording, step: int) -> bool:
    failure = recording.ending.failure
    return failure is not None and failure.step is not None and step >= failure.step


@lru_cache(maxsize=1024)
def _loops_around(source: Outline, line: int) -> list[int]:
    return [loop.lineno for loop in source.loops_around(line)]
