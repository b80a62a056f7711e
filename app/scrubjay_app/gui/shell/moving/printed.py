"""What the program wrote and read, as lines that can be wound back to any step."""

import heapq
from collections.abc import Iterator
from itertools import islice

import numpy as np
from PySide6.QtCore import QObject, Signal

from scrubjay.monitor import Monitor
from scrubjay.navigation.flow.verdicts import verdicts
from scrubjay.navigation.log_points import LogLine, LogPoint, log_lines
from scrubjay.navigation.scanning import Steps
from scrubjay.recording.recording import Output, Recording
from scrubjay_app.gui.shell.jobs import is_short
from scrubjay_app.gui.shell.moving.marks import NO_STEPS
from scrubjay_app.gui.shell.workbench import Workbench

ADDED = "added"
"""The stream of the print statements that were added after the run."""
_MOST_PIECES = 1000
_MOST_ADDED_LINES = 10_000

Piece = tuple[int, str, str]
"""The step of the line that wrote it, the stream, and text with no line end."""


class Transcript:
    def __init__(self) -> None:
        self.pieces: list[Piece] = []
        self.line_starts: list[int] = []
        """The first piece of each line."""
        self.lengths: list[int] = []
        self._line_is_open = False

    def add(self, step: int, stream: str, text: str) -> None:
        *whole, rest = text.replace("\r\n", "\n").split("\n")
        for part in whole:
            self._add_piece(step, stream, part)
            self._line_is_open = False
        if rest:
            self._add_piece(step, stream, rest)

    def add_line(self, step: int, stream: str, text: str) -> None:
        """On a line of its own, even if the program is in the middle of one."""
        self._line_is_open = False
        self.add(step, stream, f"{text}\n")

    def _add_piece(self, step: int, stream: str, text: str) -> None:
        # Thousands of writes to one line would make each redraw of it slow.
        if not self._line_is_open or len(self.pieces) - self.line_starts[-1] >= _MOST_PIECES:
            self.line_starts.append(len(self.pieces))
            self.lengths.append(0)
            self._line_is_open = True
        if "\t" in text:
            column = self.lengths[-1] % 8
            text = (" " * column + text).expandtabs()[column:]
        self.pieces.append((step, stream, text))
        self.lengths[-1] += len(text)

    def line(self, number: int, pieces_shown: int) -> list[Piece]:
        last = number + 1 == len(self.line_starts)
        stop = pieces_shown if last else min(self.line_starts[number + 1], pieces_shown)
        return self.pieces[self.line_starts[number] : stop]

    def texts(self, lines: int, pieces_shown: int) -> Iterator[str]:
        for number in range(lines):
            yield "".join(text for _, _, text in self.line(number, pieces_shown))


class Printed(QObject):
    changed = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.transcript = Transcript()
        self.steps = NO_STEPS
        """For each piece, the step after which it is there."""
        self.marked = NO_STEPS
        """Those worth a mark on the timeline: not a test runner's dot after each test."""
        self._bench = bench
        self._points: list[LogPoint] = []
        bench.playhead.recording_changed.connect(self._start_over)
        bench.playhead.findings_changed.connect(self._follow_findings)

    def _start_over(self) -> None:
        self._keep((Transcript(), NO_STEPS))
        self._read()

    def _follow_findings(self) -> None:
        if self._points != self._bench.playhead.findings.log_points:
            self._read()

    def _read(self) -> None:
        self._bench.jobs.cancel("read output")
        self._points = points = list(self._bench.playhead.findings.log_points)
        if (recording := self._bench.playhead.recording) is not None:
            self._bench.jobs.soon(
                lambda monitor: _transcribe(recording, points, monitor),
                self._keep,
                key="read output",
                title="Adding the print statements" if points else "",
                essential=True,
                try_first=is_short(recording),
            )

    def _keep(self, result: tuple[Transcript, Steps]) -> None:
        self.transcript, self.steps = result
        recording = self._bench.playhead.recording
        tests = verdicts(recording) if recording and len(self.steps) else []
        self.marked = self.steps[~np.isin(self.steps, [test.steps.stop - 1 for test in tests])]
        self.changed.emit()


def _transcribe(
    recording: Recording, points: list[LogPoint], monitor: Monitor
) -> tuple[Transcript, Steps]:
    added = list(islice(log_lines(recording, points, monitor=monitor), _MOST_ADDED_LINES + 1))
    if len(added) > _MOST_ADDED_LINES:
        advice = "`scrubjay log` prints them all."
        added[-1] = LogLine(added[-1].step, f"… more than {_MOST_ADDED_LINES:,} lines. {advice}")
    transcript = Transcript()
    steps: list[int] = []
    # An added line comes before its step's line runs, so after what the step before it wrote.
    merged: Iterator[Output | LogLine] = heapq.merge(recording.output, added, key=_written_after)
    for number, item in enumerate(merged):
        if isinstance(item, LogLine):
            transcript.add_line(item.step, ADDED, item.text)
        else:
            transcript.add(item.line_step, item.stream, item.text)
        steps += [_written_after(item)] * (len(transcript.pieces) - len(steps))
        if number % 256 == 255:
            monitor.check()
    return transcript, np.array(steps, np.int64)


def _written_after(item: Output | LogLine) -> int:
    return item.step - 1 if isinstance(item, LogLine) else item.step
