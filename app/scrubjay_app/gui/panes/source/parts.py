"""Steps through the current line a part at a time, and says what the part under the pointer was."""

from collections.abc import Callable

from PySide6.QtCore import QObject

from scrubjay.monitor import Monitor
from scrubjay.navigation.flow.lines import latest_runs
from scrubjay.navigation.moves import step_over
from scrubjay.navigation.scanning import BACKWARD, FORWARD, Direction
from scrubjay.navigation.workings import Workings, workings
from scrubjay.navigation.workings.extent import extent_at
from scrubjay.source.names import is_place
from scrubjay_app.gui.panes.source.code_view import PartlyWorkedOut
from scrubjay_app.gui.panes.source.pane import SourcePane
from scrubjay_app.gui.shell.contributions import Action

_JOB = "parts of a line"


class PartStepper(QObject):
    def __init__(self, pane: SourcePane) -> None:
        super().__init__(pane)
        self._pane, self._bench, self._playhead = pane, pane.bench, pane.playhead
        self._worked: Workings | None = None
        self._number = -1
        self._playhead.moved.connect(self._forget)
        pane.view.textChanged.connect(self._forget)
        for name, text, direction, keys in (
            ("next-part", "Next Part of the Line", FORWARD, ("F6", "]")),
            ("previous-part", "Previous Part of the Line", BACKWARD, ("Ctrl+F6", "[")),
        ):
            self._bench.actions.add(
                Action(
                    name,
                    text,
                    lambda direction=direction: self.step(direction),
                    menu="Go",
                    keys=keys,
                    group="parts",
                    tip="See the line being worked out, with its real values.",
                    enabled=lambda: self._playhead.state is not None,
                )
            )

    def step(self, direction: Direction) -> None:
        """Past a line's last part it goes on to the next line, and before its first, back."""
        worked = self._worked
        if self._pane.is_out_of_date():
            self._bench.say("The text has changed since this run. Record it again first.")
        elif worked is not None and -1 <= self._number + direction < len(worked.parts):
            self._show(worked, self._number + direction)
        elif worked is not None or direction == BACKWARD:
            self._leave(direction)
        else:
            self._find(lambda found: self._show(found, 0) if found else self._leave(FORWARD))

    def describe(self, line: int, column: int, then: Callable[[str], object]) -> None:
        """Of the line's latest run in this call. Empty for a plain variable."""
        recording, frame, stop = self._playhead.recording, self._playhead.frame, self._stop
        if recording is None or frame is None or frame.code.file != self._pane.file:
            then("")
            return
        visible = self._playhead.visible

        def work(monitor: Monitor) -> str:
            step = latest_runs(recording, frame.step).get(line, -1)
            worked = workings(recording, step, stop, monitor=monitor) if step in visible else None
            part = worked.at(line, column) if worked else None
            if worked is None or part is None or (is_place(part.node) and "[" not in part.source):
                return ""
            forms = dict.fromkeys([" ".join(part.source.split()), worked.filled(part)])
            when = "" if line == frame.line else f"\nAt step {worked.step:,}."
            return " → ".join([*forms, part.outcome]) + when

        self._bench.jobs.soon(work, then, key="part under the pointer")

    @property
    def _stop(self) -> int | None:
        horizon = self._playhead.horizon
        return None if horizon is None else horizon + 1

    def _find(self, then: Callable[[Workings | None], object]) -> None:
        recording, frame, stop = self._playhead.recording, self._playhead.frame, self._stop
        if recording is None or frame is None:
            return

        def work(monitor: Monitor) -> Workings | None:
            is_line = recording.step(frame.step).event == "line"
            found = workings(recording, frame.step, stop, monitor=monitor) if is_line else None
            return found if found and found.parts else None

        self._bench.jobs.soon(work, then, key=_JOB)

    def _leave(self, direction: Direction) -> None:
        recording, frame = self._playhead.recording, self._playhead.frame
        if recording is None or frame is None:
            return

        def work(monitor: Monitor) -> int | None:
            is_line = recording.step(frame.step).event == "line"
            extent = extent_at(recording, frame.step, monitor=monitor) if is_line else None
            if extent and extent.last and direction == FORWARD:
                return extent.last.index
            start = extent.first.index if extent and direction == BACKWARD else frame.step
            return step_over(recording, start, direction, monitor=monitor)

        def arrive(step: int | None) -> None:
            if step is None:
                self._forget()
            elif step not in self._playhead.visible:
                self._bench.say("The rest is hidden until you have answered.")
            else:
                self._playhead.seek(step)
                if direction == BACKWARD:
                    self._find(self._show_last)

        self._bench.jobs.soon(work, arrive, key=_JOB)

    def _show_last(self, worked: Workings | None) -> None:
        if worked is not None:
            self._show(worked, len(worked.parts) - 1)

    def _forget(self) -> None:
        self._bench.jobs.cancel(_JOB)
        if self._worked is not None:
            self._show(self._worked, -1)

    def _show(self, worked: Workings, number: int) -> None:
        self._worked, self._number = (worked if number >= 0 else None), number
        if number < 0:
            self._pane.view.show_stage(None)
            return
        part = worked.parts[number]
        lines = range(worked.line, worked.line + worked.text.count("\n") + 1)
        tone = "bad" if part.raises else "muted" if part.value is None else "accent"
        outcome = "not known" if part.value is None and not part.raises else part.outcome
        self._pane.view.show_stage(PartlyWorkedOut(lines, *worked.stage(number), outcome, tone))
        count = f"Part {number + 1} of {len(worked.parts)}"
        self._bench.say(f"{count}: {' '.join(part.source.split())} → {part.outcome}")
