"""The program's output: live while it is recorded, and afterwards as of the current step.

What it prints later is greyed, unless a lesson is hiding the future.
"""

import re
from bisect import bisect_left

import numpy as np
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from scrubjay_app.gui.panes.questions.inquiry import Inquiry
from scrubjay_app.gui.shell.following_pane import FollowingPane
from scrubjay_app.gui.shell.moving.marks import NO_STEPS
from scrubjay_app.gui.shell.moving.printed import ADDED, Printed, Transcript
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import Choice, button, column, row
from scrubjay_app.gui.widgets.row_list import RowList
from scrubjay_app.gui.widgets.rows import Row, Span

_TONES = {"stdout": "text", "stderr": "bad", "stdin": "accent", ADDED: "warning"}
_COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*[mK]")
_MOST_LIVE_LINES = 2000


class OutputPane(FollowingPane):
    follows_fast_scrubbing = True

    def __init__(self, bench: Workbench, printed: Printed, inquiry: Inquiry) -> None:
        super().__init__(bench)
        self.rows = RowList("Output")
        self.entry = QLineEdit(placeholderText="Type the program's input, then press Enter")
        self.entry.setAccessibleName("Input for the program")
        self._printed = printed
        self._live: Transcript | None = None
        self._was_waiting = False
        self._wrapping: tuple[object, ...] = ()
        self._view: tuple[object, ...] = ()
        self._row_starts = NO_STEPS
        self._followed = -1
        self._input_bar = QWidget()
        end = button("End Input", self._end_input, flat=True)
        self._input_bar.setLayout(row(self.entry, end, margins=(8, 2, 4, 2)))
        self._input_bar.hide()
        self.setLayout(column(self.rows, self._input_bar))
        self.entry.returnPressed.connect(self._send)
        self.rows.resized.connect(self.refresh_if_seen)
        printed.changed.connect(self.refresh_if_seen)
        self.playhead.recording_changed.connect(self._start_over)
        bench.panes.simple_changed.connect(self._start_over)
        inquiry.output_asked.connect(self._show_all)
        bench.runs.changed.connect(self._run_changed)
        bench.runs.wrote.connect(self._add_live)
        bench.runs.progressed.connect(self._offer_input)

    def refresh(self) -> None:
        transcript = self._live or self._printed.transcript
        so_far = len(transcript.pieces) if self._live else self._pieces_so_far()
        may_look_ahead = not self._live and self.playhead.horizon is None
        shown = self._pieces_worth_showing(transcript) if may_look_ahead else so_far
        so_far = min(so_far, shown)
        width = max(20, self.rows.characters_fitting())
        if self._wrapping != (wrapping := (transcript, len(transcript.pieces), width)):
            self._wrapping = wrapping
            heights = np.maximum(1, -(-np.array(transcript.lengths, np.int64) // width))
            self._row_starts = np.concatenate([[0], np.cumsum(heights)])
        starts, count = self._row_starts, self._rows_for(transcript, shown, width)
        view = (wrapping, shown, so_far, may_look_ahead, self._placeholder(), self._followed)
        if view == self._view:
            return
        self._view = view

        def make(number: int) -> Row:
            line = int(np.searchsorted(starts, number, "right")) - 1
            begin = (number - int(starts[line])) * width
            return self._row(transcript, line, range(begin, begin + width), shown, so_far)

        self.rows.set_rows(count, make, self._placeholder())
        if self._followed != so_far:
            self._followed = so_far
            self.rows.reveal(self._rows_for(transcript, so_far, width) - 1)

    def _pieces_worth_showing(self, transcript: Transcript) -> int:
        """The simple view leaves out Python's traceback: the notice above the source says it."""
        recording, pieces = self.playhead.recording, transcript.pieces
        count = len(pieces)
        if self.bench.panes.simple and recording is not None and recording.ending.failure:
            for number in range(len(pieces) - 1, -1, -1):
                _, stream, text = pieces[number]
                if stream != "stderr":
                    break
                if text.startswith(("Traceback (", '  File "')):
                    count = number
        return count

    def _pieces_so_far(self) -> int:
        steps, playhead = self._printed.steps, self.playhead
        if playhead.horizon is None and playhead.step >= playhead.last:
            return len(steps)
        return int(np.searchsorted(steps, playhead.step))

    def _rows_for(self, transcript: Transcript, pieces: int, width: int) -> int:
        lines = bisect_left(transcript.line_starts, pieces)
        if not lines:
            return 0
        length = sum(len(text) for _, _, text in transcript.line(lines - 1, pieces))
        return int(self._row_starts[lines - 1]) + max(1, -(-length // width))

    def _row(self, transcript: Transcript, line: int, part: range, shown: int, so_far: int) -> Row:
        spans, step, at = [], None, 0
        pieces = transcript.line(line, shown)
        for number, (made_at, stream, text) in enumerate(pieces, transcript.line_starts[line]):
            if inside := text[max(0, part.start - at) : max(0, part.stop - at)]:
                tone = _TONES.get(stream, "text") if number < so_far else "faint"
                spans.append(Span(_COLOUR_CODES.sub("", inside), tone, italic=stream == ADDED))
                step = made_at if step is None else step
            at += len(text)
            if at >= part.stop:
                break
        target = max(0, pieces[0][0] if step is None else step)

        def menu() -> list[Choice]:
            texts = transcript.texts(bisect_left(transcript.line_starts, shown), shown)
            copy = QApplication.clipboard().setText
            return [
                Choice("Copy This Line", lambda: copy("".join(piece[2] for piece in pieces))),
                Choice("Copy All", lambda: copy("\n".join(texts))),
            ]

        if self._live:
            return Row([spans], menu=menu)
        how = "Added after the run," if pieces[0][1] == ADDED else "Written"
        tips = [f"{how} at step {target:,}. Click to go there."]
        return Row([spans], run=lambda: self.playhead.jump(target), menu=menu, tips=tips)

    def _placeholder(self) -> str:
        if self._live:
            return "Running…"
        if self.playhead.recording is None:
            return "What the program prints appears here."
        if self.playhead.horizon is None:
            return "The program printed nothing."
        return "Nothing has been printed so far."

    def _show_all(self) -> None:
        self.bench.panes.show("output")
        self._start_over()

    def _start_over(self) -> None:
        self._followed = -1
        self.refresh_if_seen()

    def _run_changed(self) -> None:
        if self.bench.runs.running != bool(self._live):
            self._live = Transcript() if self.bench.runs.running else None
            self._was_waiting, self._followed = False, -1
            self._input_bar.hide()
            if self._live and self._is_looked_for():
                self.bench.panes.show("output")
            self.refresh_if_seen()

    def _is_looked_for(self) -> bool:
        """Whoever starts a run wants its output, unless they closed this pane or only saved."""
        panes, on_save = self.bench.panes, self.bench.actions["record-on-save"].isChecked()
        return (panes.simple or panes.is_shown("output")) and not on_save

    def _add_live(self, stream: str, text: str) -> None:
        if self._live is None:
            return
        if len(self._live.pieces) > 2 * _MOST_LIVE_LINES:
            self._live = Transcript()
        tail = text[-200 * _MOST_LIVE_LINES :].rsplit("\n", _MOST_LIVE_LINES)
        self._live.add(0, stream, "\n".join(tail[-_MOST_LIVE_LINES:]))
        self.refresh_if_seen()

    def _offer_input(self) -> None:
        run = self.bench.runs.run
        waiting = run is not None and run.waiting_for_input
        if waiting and not self._was_waiting:
            self.bench.panes.show("output")
            if self._input_bar.isHidden():
                self.bench.panes.heighten("output")
            self._input_bar.show()
            self.entry.setFocus()
        self._was_waiting = waiting

    def _send(self) -> None:
        if run := self.bench.runs.run:
            text = self.entry.text() + "\n"
            self.entry.clear()
            self._add_live("stdin", text)
            run.send_input(text)

    def _end_input(self) -> None:
        if run := self.bench.runs.run:
            run.close_input()
            self._input_bar.hide()
