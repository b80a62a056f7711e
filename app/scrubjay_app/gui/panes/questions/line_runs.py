"""Every time that a line ran, with what it read."""

import os
from functools import partial

import numpy as np

from scrubjay.navigation.flow.lines import line_runs
from scrubjay.navigation.scanning import Steps
from scrubjay.recording.recording import Recording
from scrubjay_app.gui.panes.questions.answer_pane import AnswerPane
from scrubjay_app.gui.panes.questions.inquiry import Inquiry
from scrubjay_app.gui.panes.source.line_values import line_summary
from scrubjay_app.gui.shell.contributions import LineTarget
from scrubjay_app.gui.shell.moving.marks import Marks
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.rows import Row, RowColumn, Span


class LineRunsPane(AnswerPane):
    def __init__(self, bench: Workbench, marks: Marks, inquiry: Inquiry) -> None:
        hint = "Click a line of source to see every time that it ran."
        super().__init__(bench, marks, "line-runs", "Times that the line ran", hint)
        self.rows.set_columns([RowColumn(width=104), RowColumn()])
        inquiry.runs_asked.connect(self.show_runs)

    def show_runs(self, target: LineTarget) -> None:
        recording, visible = self.playhead.recording, self.playhead.visible
        if not recording:
            return
        line = f"Line {target.line} of {os.path.basename(target.file)}"
        self.begin(f"{line}…")

        def show(steps: Steps) -> None:
            self.mark(steps[(steps >= visible.start) & (steps < visible.stop)])
            times = {0: "did not run", 1: "ran once"}.get(
                len(self.steps), f"ran {len(self.steps):,} times"
            )
            self.caption.setText(
                f"{line} {times}{'' if self.playhead.horizon is None else ' so far'}"
            )
            self.refresh()

        self.bench.jobs.soon(
            lambda monitor: line_runs(recording, target.file, target.line, monitor=monitor),
            show,
            key=self.id,
            title="Finding the line's runs",
        )

    def refresh(self) -> None:
        recording, steps = self.playhead.recording, self.steps
        if recording:
            self.rows.set_rows(
                len(steps), lambda n: self._row(recording, int(steps[n])), self.placeholder()
            )
            self.rows.reveal(max(0, int(np.searchsorted(steps, self.playhead.step, "right")) - 1))

    def _row(self, recording: Recording, step: int) -> Row:
        return Row(
            [
                [Span(f"step {step:,}", "muted", code=False)],
                [Span(line_summary(recording, step, self.playhead.last))],
            ],
            current=step == self.playhead.step,
            run=partial(self.playhead.jump, step),
        )
