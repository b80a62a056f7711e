"""The commands, the notice and the lane that lead to where a run went wrong."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QInputDialog

from scrubjay.prediction.wording import percent
from scrubjay_app.gui.features.prediction.expectations import Expectations
from scrubjay_app.gui.features.prediction.expected_lane import ExpectedLane
from scrubjay_app.gui.features.prediction.expected_pane import ID, ExpectedPane
from scrubjay_app.gui.shell.contributions import Action, Pane, ValueTarget
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import Choice


class Expecting(QObject):
    def __init__(self, bench: Workbench, expectations: Expectations) -> None:
        super().__init__(bench)
        self._bench = bench
        self.expectations = expectations
        self.pane = ExpectedPane(bench, expectations, self.go, self.confirm)
        bench.panes.add(Pane(ID, "Expected", self.pane, place="lower-right", width=400))
        bench.add_lane(ExpectedLane(expectations))
        bench.value_menus.append(self._value_choices)
        action = partial(
            Action, menu="Predict", group="expect", enabled=lambda: expectations.is_allowed
        )
        for each in (
            action(
                "went-wrong",
                "&Go to Where It Went Wrong",
                self.go,
                keys=("Ctrl+Shift+G",),
                icon="bulb",
                tip="The neural debugger's guess at where the run left what was meant",
            ),
            action("like-file", "Compare with a Right &File…", self._ask_for_file),
            action("like-revision", "Compare with a Git &Revision…", self._ask_for_revision),
        ):
            bench.actions.add(each)
        expectations.changed.connect(self._withdraw)
        expectations.arrived.connect(self._announce)
        bench.runs.changed.connect(self._withdraw)

    def go(self) -> None:
        expectations = self.expectations
        self._bench.dismiss(ID)
        self._bench.panes.show(ID)
        if shown := expectations.shown:
            self._bench.playhead.jump(shown.step)
            self.pane.slider.setValue(0)
        elif expectations.is_searching:
            expectations.was_asked_for = True
        elif expectations.findings is None:
            expectations.look()

    def _withdraw(self) -> None:
        if self.expectations.shown is None or self._bench.runs.running:
            self._bench.dismiss(ID)

    def _announce(self) -> None:
        shown = self.expectations.fitting
        if self.expectations.was_asked_for:
            self.go()
        elif self._bench.panes.simple and (shown is None or self._is_at_the_error(shown.line)):
            return  # The error is explained there already, and appears once.
        elif shown:
            place = f"line {shown.line} of {Path(shown.file).name}"
            text = f"A guess, {percent(shown.confidence)} sure: it went wrong on {place}."
            self._bench.notify(
                text, "predicted", [Choice("Go to Where It Went Wrong", self.go)], ID
            )
        elif (findings := self.expectations.findings) and findings.failure:
            self._bench.say("The neural debugger found nothing that fits this failure.")

    def _is_at_the_error(self, line: int) -> bool:
        recording = self._bench.playhead.recording
        failure = recording.ending.failure if recording is not None else None
        return failure is not None and failure.line == line

    def confirm(self) -> None:
        from scrubjay.assistant.fixing.fixer import Proposal
        from scrubjay_app.gui.features.assistant.feature import AssistantFeature

        shown, recording = self.expectations.shown, self._bench.playhead.recording
        if shown and shown.edit and recording and (assistant := self._bench.find(AssistantFeature)):
            proposal = Proposal(Path(shown.file), recording.sources[shown.file], shown.edit)
            assistant.confirm(proposal, self.expectations.wanted)

    def _value_choices(self, target: ValueTarget) -> list[Choice]:
        state = self._bench.playhead.state
        is_here = (
            state and target.frame == state.frame.number and state.step.event in ("line", "return")
        )
        choice = Choice("Where Did This Value Go Wrong…", partial(self._ask_for_value, target))
        return [choice] if is_here and self.expectations.is_allowed else []

    def _ask_for_value(self, target: ValueTarget) -> None:
        from scrubjay.assistant.expectations.wanted import Wanted

        question = (
            f"What should {target.expression} be? Write a value such as 12, 'text' or [1, 2]."
        )
        literal, agreed = QInputDialog.getText(
            self._bench.window, "Expected", question, text=target.text
        )
        if agreed:
            self.expectations.look(Wanted(target.step, target.expression, literal))
            self._bench.panes.show(ID)

    def _ask_for_file(self) -> None:
        title = "A version that is known to be right"
        self._compare(
            QFileDialog.getOpenFileName(self._bench.window, title, "", "Python (*.py)")[0]
        )

    def _ask_for_revision(self) -> None:
        question = "Which revision is known to be right?"
        revision, agreed = QInputDialog.getText(
            self._bench.window, "Compare", question, text="HEAD"
        )
        self._compare(revision.strip() if agreed else "")

    def _compare(self, like: str) -> None:
        if like:
            self.expectations.look(like=like)
            self._bench.panes.show(ID)
