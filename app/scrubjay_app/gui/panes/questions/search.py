"""Search results: a value, a function, a condition or printed text."""

import time
from bisect import bisect_left, bisect_right
from functools import partial

import numpy as np

from scrubjay.navigation.search import Hit, search
from scrubjay_app.gui.panes.names import place_text
from scrubjay_app.gui.panes.questions.answer_pane import AnswerPane
from scrubjay_app.gui.panes.questions.inquiry import Inquiry
from scrubjay_app.gui.shell.jobs import Job
from scrubjay_app.gui.shell.moving.marks import Marks
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.rows import Row, RowColumn, Span

_MOST_HITS = 10_000
_SECONDS_A_BATCH = 0.2


class SearchPane(AnswerPane):
    def __init__(self, bench: Workbench, marks: Marks, inquiry: Inquiry) -> None:
        hint = "Search for a value (42), a function (average), a condition (total < 0) or output."
        super().__init__(bench, marks, "search", "Search results", hint)
        self.hits: list[Hit] = []
        self._query = ""
        self._job: Job | None = None
        self.rows.set_columns([RowColumn(width=104), RowColumn(width=76), RowColumn()])
        inquiry.search_asked.connect(self.search_for)

    def search_for(self, query: str) -> None:
        """Asked again, it goes on to the next hit."""
        recording, visible = self.playhead.recording, self.playhead.visible
        if not recording or not query.strip():
            return
        if query == self._query and self.hits:
            self.bench.panes.show(self.id)
            self.go_on(1)
            return
        self.begin(f"Searching for {query}…")
        self._query, is_hiding = query, self.playhead.horizon is not None

        def work(job: Job) -> list[Hit]:
            batch, due = [], time.monotonic()
            for count, hit in enumerate(
                search(recording, query, visible.start, monitor=job.monitor())
            ):
                # What the last visible line prints is still in the future.
                if (
                    count == _MOST_HITS
                    or hit.step + (is_hiding and hit.kind == "output") >= visible.stop
                ):
                    break
                batch.append(hit)
                if time.monotonic() > due:
                    job.send(batch)
                    batch, due = [], time.monotonic() + _SECONDS_A_BATCH
            return batch

        def conclude() -> None:
            if self._job is job:
                count = sum(hit.kind != "untested" for hit in self.hits)
                found = f"{count:,} found" if count else "nothing found"
                found += ", and at some steps it could not be tested" * (count < len(self.hits))
                partly = job.cancelled() or len(self.hits) == _MOST_HITS
                self.caption.setText(
                    f"{query}: {found}{' before the search stopped' if partly else ''}"
                )

        self._job = job = self.bench.jobs.start(
            work,
            self._add,
            key=self.id,
            title="Searching",
            partial=self._add,
            failed=self._refuse,
            finished=conclude,
        )

    def go_on(self, direction: int) -> None:
        if self.hits:
            find = bisect_right if direction > 0 else bisect_left
            at = find(self.hits, self.playhead.step, key=lambda hit: hit.step) - (direction < 0)
            self.playhead.jump(self.hits[at % len(self.hits)].step)

    def forget(self) -> None:
        self.hits, self._query, self._job = [], "", None

    def refresh(self) -> None:
        hits = self.hits
        self.rows.set_rows(len(hits), lambda number: self._row(hits[number]), self.placeholder())
        self.rows.reveal(
            max(0, bisect_right(hits, self.playhead.step, key=lambda hit: hit.step) - 1)
        )

    def _add(self, hits: list[Hit]) -> None:
        is_first = not self.hits
        self.hits += hits
        self.mark(np.fromiter((hit.step for hit in self.hits), np.int64))
        if is_first and hits:
            self.playhead.jump(hits[0].step)
        self.refresh_if_seen()

    def _refuse(self, message: str) -> None:
        self._job = None
        self.caption.setText(message)

    def _row(self, hit: Hit) -> Row:
        words = ([Span(text, "muted", code=False)] for text in (f"step {hit.step:,}", hit.kind))
        run = partial(self.playhead.jump, hit.step)
        recording = self.playhead.here()[0].recording
        step = recording.step(hit.step)
        place = Span(place_text(recording, step.file, step.line), "muted", code=False)
        return Row(
            [*words, [Span(hit.text)]],
            badge=place if len(recording.sources) > 1 else None,
            current=hit.step == self.playhead.step,
            run=run,
        )
