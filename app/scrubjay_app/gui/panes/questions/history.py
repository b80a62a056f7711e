"""Every change of a variable, with a plot if it is a number."""

import time
from bisect import bisect_right
from functools import partial

import numpy as np

from scrubjay.navigation.variables.history import Change, history
from scrubjay.navigation.variables.places import Place
from scrubjay_app.gui.panes.names import column_for, place_text
from scrubjay_app.gui.panes.questions.answer_pane import AnswerPane
from scrubjay_app.gui.panes.questions.inquiry import Inquiry
from scrubjay_app.gui.panes.questions.plot import Plot
from scrubjay_app.gui.shell.jobs import Job
from scrubjay_app.gui.shell.moving.marks import Marks
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.rows import Row, RowColumn, Span

_SECONDS_A_BATCH = 0.25


class HistoryPane(AnswerPane):
    follows_fast_scrubbing = True

    def __init__(self, bench: Workbench, marks: Marks, inquiry: Inquiry) -> None:
        hint = "Click a value in Variables to see every change of it."
        super().__init__(bench, marks, "history", "Changes of the variable", hint)
        self.plot = Plot(bench.playhead)
        self.changes: list[Change] = []
        self._place: Place | None = None
        self._waiting: Place | None = None
        self.body.addWidget(self.plot, 1)
        self.body.setStretch(0, 1)
        inquiry.history_asked.connect(self.show_history)
        inquiry.origin_asked.connect(self._stand_by)

    def show_history(self, place: Place) -> None:
        recording, visible = self.playhead.recording, self.playhead.visible
        if not recording:
            return
        self._waiting = None
        self.begin(f"Reading the changes of {place}…")
        self._place = place

        def work(job: Job) -> list[Change]:
            batch, due = [], time.monotonic() + _SECONDS_A_BATCH
            for change in history(
                recording, place, visible.start, visible.stop, monitor=job.monitor()
            ):
                batch.append(change)
                if time.monotonic() > due:
                    job.send(batch)
                    batch, due = [], time.monotonic() + _SECONDS_A_BATCH
            return batch

        def conclude() -> None:
            if self._place is place:
                count = f"{len(self.changes):,} change{'' if len(self.changes) == 1 else 's'}"
                self.caption.setText(
                    f"{place}: {count}{' so far (stopped)' if job.cancelled() else ''}"
                )
                self.mark(np.fromiter((change.step for change in self.changes), np.int64))

        job = self.bench.jobs.start(
            work,
            self._add,
            key=self.id,
            title=f"Reading the history of {place}",
            partial=self._add,
            finished=conclude,
        )

    def forget(self) -> None:
        self.changes, self._place, self._waiting = [], None, None
        self.plot.clear()

    def refresh(self) -> None:
        if self._waiting is not None:
            self.show_history(self._waiting)
        current = bisect_right(self.changes, self.playhead.step, key=lambda change: change.step) - 1
        near = self.changes[max(0, current - 20) : current + 20]
        self.rows.set_columns(
            [RowColumn(width=104), column_for(map(self._place_of, near)), RowColumn()]
        )
        self.rows.set_rows(
            len(self.changes), partial(self._row, self.changes, current), self.placeholder()
        )
        self.rows.reveal(max(current, 0))
        self.plot.update()

    def _stand_by(self, place: Place) -> None:
        """The value that was last clicked is the one to show if this pane is turned to."""
        self.clear()
        self._waiting = place
        self.bench.panes.offer(self.id)

    def _add(self, changes: list[Change]) -> None:
        self.changes += changes
        self.plot.extend([(c.step, c.number) for c in changes if c.number is not None])
        self.refresh_if_seen()

    def _place_of(self, change: Change) -> str:
        return place_text(self.playhead.here()[0].recording, change.file, change.line)

    def _row(self, changes: list[Change], current: int, number: int) -> Row:
        change = changes[number]
        value = Span(change.text) if change.bound else Span("deleted", "muted", code=False)
        note = [Span(f"{change.note}   ", "muted", code=False)] if change.note else []
        where = (f"step {change.step:,}", self._place_of(change))
        return Row(
            [*([Span(text, "muted", code=False)] for text in where), [*note, value]],
            current=number == current,
            run=partial(self.playhead.jump, change.step),
        )
