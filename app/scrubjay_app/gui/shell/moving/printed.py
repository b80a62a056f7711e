"""What the program wrote and read, as lines that can be wound back to any step."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QObject, Signal

from scrubjay.monitor import Monitor
from scrubjay.navigation.scanning import Steps
from scrubjay.recording.recording import Recording
from scrubjay_app.gui.shell.jobs import is_short
from scrubjay_app.gui.shell.moving.marks import NO_STEPS
from scrubjay_app.gui.shell.workbench import Workbench

_MOST_PIECES = 1000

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
        self._bench = bench
        bench.playhead.recording_changed.connect(self._read)

    def _read(self) -> None:
        self._bench.jobs.cancel("read output")
        self._keep((Transcript(), NO_STEPS))
        if (recording := self._bench.playhead.recording) is not None:
            self._bench.jobs.soon(
                lambda monitor: _transcribe(recording, monitor),
                self._keep,
                key="read output",
                essential=True,
                try_first=is_short(recording),
            )

    def _keep(self, result: tuple[Transcript, Steps]) -> None:
        self.transcript, self.steps = result
        self.changed.emit()


def _transcribe(recording: Recording, monitor: Monitor) -> tuple[Transcript, Steps]:
    transcript = Transcript()
    steps: list[int] = []
    for number, output in enumerate(recording.output):
        transcript.add(output.line_step, output.stream, output.text)
        steps += [output.step] * (len(transcript.pieces) - len(steps))
        if number % 256 == 255:
            monitor.check()
    return transcript, np.array(steps, np.int64)
