"""Says why a run ended, if that needs saying, and offers the next thing to do."""

import os

from PySide6.QtCore import QObject

from scrubjay.navigation.flow.loops import Loop, loop_at
from scrubjay.recording.ending import Ending
from scrubjay.recording.recording import Recording
from scrubjay_app.gui.panes.questions.inquiry import Inquiry
from scrubjay_app.gui.shell.contributions import LineMark
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import Choice

ENDING = "ending"
"""The key of its notice and of its mark on a line."""
_CUT = "cut"
_MANY_TURNS = 1000


class Endings(QObject):
    def __init__(self, bench: Workbench, inquiry: Inquiry) -> None:
        super().__init__(bench)
        self._bench = bench
        self._inquiry = inquiry
        bench.playhead.horizon_changed.connect(self._tell)
        bench.panes.simple_changed.connect(self._tell)
        bench.runs.changed.connect(self._withdraw_if_running)

    def _withdraw(self) -> None:
        self._bench.jobs.cancel(ENDING)
        self._bench.dismiss(ENDING)
        self._bench.dismiss(_CUT)
        self._bench.mark_lines(ENDING, [])

    def _withdraw_if_running(self) -> None:
        if self._bench.runs.running:
            self._withdraw()

    def _tell(self) -> None:
        self._withdraw()
        recording = self._bench.playhead.recording
        if recording is None or self._bench.playhead.horizon is not None:
            return
        if recording.dropped:
            self._bench.notify(_about_the_cut(recording), key=_CUT)
        ending = recording.ending
        is_as_expected = not ending.exit_code or recording.notes("test")
        if recording.parent is not None and ending.outcome == "stopped":
            return  # As most workers are. The Processes pane says so.
        if not len(recording):
            self._show_why_nothing_ran(recording)
        elif ending.outcome in ("finished", "exited") and is_as_expected:
            return
        if ending.outcome == "raised" and (failure := ending.failure):
            text = ": ".join(filter(None, (failure.type_name, failure.message)))
            self._bench.notify(text, "bad", self._choices(ending), ENDING)
        else:
            self._bench.notify(ending.reason, "warning", self._choices(ending), ENDING)
            if len(recording) and ending.outcome in ("stopped", "limit"):
                self._name_the_loop(recording)

    def _name_the_loop(self, recording: Recording) -> None:
        def tell(loop: Loop | None) -> None:
            if loop and len(loop.starts) >= _MANY_TURNS:
                text = (
                    f"{recording.ending.reason} The loop at line {loop.line} had gone round "
                    f"{len(loop.starts):,} times. Step back to see what should have ended it."
                )
                self._bench.notify(text, "warning", self._choices(recording.ending), ENDING)

        self._bench.jobs.start(
            lambda job: loop_at(recording, len(recording) - 1, monitor=job.monitor()),
            tell,
            key=ENDING,
        )

    def _choices(self, ending: Ending) -> list[Choice]:
        if ending.outcome == "limit":
            return [Choice("Change the Limits…", self._bench.actions["run-settings"].trigger)]
        if ending.failure is None or (step := ending.failure.step) is None:
            return []

        def trace() -> None:
            self._bench.playhead.jump(step)
            self._inquiry.inputs_asked.emit()

        return [Choice("Trace the Cause", trace)]

    def _show_why_nothing_ran(self, recording: Recording) -> None:
        """A syntax error leaves no steps, so the place to be is the editor."""
        failure = recording.ending.failure
        file = (failure and failure.file) or recording.main_file or str(recording.settings.script)
        line = (failure and failure.line) or 0
        if self._bench.runs.trusted and os.path.isfile(file):
            self._bench.edit(file, line)
        elif file in recording.sources:
            self._bench.show_line(file, line)
        if failure and line:
            words = "" if self._bench.panes.simple else failure.type_name
            self._bench.mark_lines(ENDING, [LineMark(file, line, words, "bad")])


def _about_the_cut(recording: Recording) -> str:
    text = f"These are the last {len(recording):,} of {len(recording) + recording.dropped:,} steps."
    if not recording.opening:
        return text
    return (
        f"{text} Those before step {recording.opening:,} only mark the calls that were under way, "
        "and show that step's values."
    )
