"""The What If pane: an imagined branch, in a dashed frame so that it is never taken for the run."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from scrubjay.errors import ScrubjayError
from scrubjay.prediction.for_real import RealOutcome, settings_for, where_they_part
from scrubjay.prediction.what_if import Imagined, WhatIfChange, imagine
from scrubjay.prediction.wording import percent, place_text
from scrubjay.recording.recording import Recording
from scrubjay.source.line_map import line_map
from scrubjay_app.gui.features.prediction.imagined_pane import ImaginedPane, code_row, variable_rows
from scrubjay_app.gui.features.prediction.predictions import Predictions
from scrubjay_app.gui.shell.contributions import LineMark
from scrubjay_app.gui.shell.jobs import Job
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import (
    Choice,
    ElidedLabel,
    ask,
    button,
    column,
    row,
)
from scrubjay_app.gui.widgets.rows import Row, Span, note_row

ID = "what-if"
MOST_STEPS = 2_000
_SIDE_EFFECTS = (
    "The whole program runs again, with the same input and seeds. Whatever it does happens again "
    "too: files are written and messages are sent. Your source files are not changed."
)


@dataclass
class Branch:
    recording: Recording
    step: int
    change: WhatIfChange
    steps: list[Imagined] = field(default_factory=list)

    def edited(self, file: str) -> str | None:
        return self.change.source if file == self.recording.step(self.step).file else None

    def title(self) -> str:
        bound = [f"{name} = {text}" for name, text in self.change.variables.items()]
        return f"Imagined from step {self.step:,}, with {', '.join(bound) or 'edited source'}"


class WhatIfPane(ImaginedPane):
    def __init__(self, bench: Workbench, predictions: Predictions) -> None:
        super().__init__(bench, ID)
        self._predictions = predictions
        self.branch: Branch | None = None
        self.title = ElidedLabel(role="heading")
        self.for_real = button("Run It for Real…", self.run_for_real, flat=True, icon="play")
        leave = button("Leave", self.leave, flat=True)
        top = column(self.title, self.controls, self.place, margins=(8, 0, 8, 2))
        bottom = row(self.for_real, None, leave)
        self.setLayout(column(top, self.rows, bottom, margins=(8, 10, 8, 8)))
        bench.playhead.recording_changed.connect(self.leave)
        bench.playhead.horizon_changed.connect(self.leave)

    def explore(self, change: WhatIfChange) -> None:
        recording, step = self.playhead.recording, self.playhead.step
        assert recording is not None
        make_model = self._predictions.walker_model_maker()
        branch = self.branch = Branch(recording, step, change)

        def work(job: Job) -> None:
            steps = imagine(recording, make_model(), step, change, job.monitor().silent())
            for batch in _batches(islice(steps, MOST_STEPS)):
                job.send(batch)

        def extend(batch: list[Imagined]) -> None:
            is_first = not branch.steps
            branch.steps += batch
            self.slider.setMaximum(len(branch.steps) - 1)
            if is_first:
                self.follow_slider()
            self.refresh()

        self.slider.setRange(0, 0)
        self.bench.jobs.start(work, key=ID, title="Imagining", partial=extend)
        self.bench.panes.show(ID)
        self.slider.setFocus()
        self.refresh()

    def leave(self) -> None:
        if self.branch is not None:
            self.branch = None
            self.bench.jobs.cancel(ID)
            self.bench.mark_lines(ID, [])
            self.bench.panes.hide(ID)

    def refresh(self) -> None:
        branch, number = self.branch, self.slider.value()
        self.for_real.setEnabled(branch is not None)
        self.title.setText(branch.title() if branch else "")
        if branch is None or not branch.steps:
            self.place.setText("")
            idle = "Choose What If in the Predict menu to change a variable or the source."
            self.rows.show_rows([], "Imagining…" if branch else idle)
            return
        prediction = branch.steps[number].prediction
        count = f"+{number + 1:,} of {len(branch.steps):,}"
        if (state := prediction.state) is None:
            self.place.setText(f"{count} · no prediction")
            self.rows.show_rows([], prediction.reason)
        else:
            sure = percent(prediction.confidence)
            self.place.setText(f"{count} · {place_text(state)} · {sure} confident so far")
            self.rows.show_rows(list(self._rows(branch, number)))
        self.bench.mark_lines(ID, self._marks(branch, number))

    def _marks(self, branch: Branch, number: int) -> list[LineMark]:
        state = branch.steps[number].prediction.state
        if state is None or not state.line:
            return []
        line: int | None = state.line
        if source := branch.edited(state.file):
            line = line_map(source, branch.recording.sources[state.file]).get(state.line)
        return [LineMark(state.file, line, f"imagined +{number + 1}", "predicted")] if line else []

    def _rows(self, branch: Branch, number: int) -> Iterator[Row]:
        state = branch.steps[number].prediction.state
        before = branch.steps[number - 1].prediction.state if number else None
        assert state is not None
        if state.line and (source := branch.edited(state.file)):
            code = "".join(source.split("\n")[state.line - 1 : state.line]).strip()
            yield code_row(state.line, code)
        yield from variable_rows(state.locals, before.locals if before else None)
        printed = "".join(each.output for each in branch.steps[: number + 1]).splitlines()
        if printed:
            yield note_row("Imagined output")
            yield from (Row([[Span(line, "predicted", italic=True)]]) for line in printed[-50:])

    def run_for_real(self) -> None:
        branch, runs = self.branch, self.bench.runs
        if branch is None or not ask(self, "Run it for real?", _SIDE_EFFECTS, "Run"):
            return
        try:
            folder = Path(runs.new_path().with_suffix(""))
            settings = settings_for(branch.recording, branch.step, branch.change, folder)
        except (ScrubjayError, OSError) as error:
            self.bench.notify(str(error), "warning", key=ID)
            return
        runs.record(settings, show=False, done=lambda new: self._compare(branch, new))

    def _compare(self, branch: Branch, new: Recording) -> None:
        old, step, steps = branch.recording, branch.step, list(branch.steps)

        def work(job: Job) -> RealOutcome:
            return where_they_part(old, step, branch.change, steps, new, job.monitor())

        def arrive(parting: RealOutcome) -> None:
            if parting.step is None:
                self.bench.notify(f"Stopped. {parting.text}", "warning", key=ID)
                return
            self.playhead.load(new, parting.step)
            back = Choice("Back to the Original", lambda: self._return_to(old, step))
            self.bench.notify(parting.text, "predicted", [back], key=ID)

        self.bench.jobs.start(work, arrive, title="Comparing the runs", key="what-if-real")

    def _return_to(self, recording: Recording, step: int) -> None:
        self.bench.dismiss(ID)
        self.playhead.load(recording, step)


def _batches(steps: Iterator[Imagined]) -> Iterator[list[Imagined]]:
    """The first step at once, then a few times a second."""
    batch, due = [], 0.0
    for step in steps:
        batch.append(step)
        if time.monotonic() > due:
            yield batch
            batch, due = [], time.monotonic() + 0.2
    if batch:
        yield batch
