"""Find an Input: what makes this function return that, or raise that?"""

import glob
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QDialog,
    QFormLayout,
    QLineEdit,
    QSpinBox,
)

from scrubjay.errors import ScrubjayError
from scrubjay.prediction.inputs.cases import CALLER, calling_script, pytest_case
from scrubjay.prediction.inputs.finding import Finding, InputFinder, InputGoal
from scrubjay.recording.settings import RunSettings
from scrubjay_app.gui.features.prediction.predictions import Predictions
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import button, column, label, row
from scrubjay_app.gui.widgets.theme import theme

_KEY = "find-input"
_EXAMPLES = ("A literal, such as 3, 'text' or [1, 2]", "An exception's name, such as ValueError")


class FindInputDialog(QDialog):
    def __init__(
        self, bench: Workbench, predictions: Predictions, script: Path, functions: list[str]
    ) -> None:
        super().__init__(bench.window)
        self.setWindowTitle("Find an Input")
        self.setMinimumWidth(theme().px(520))
        self._bench, self._predictions, self._script = bench, predictions, script
        self._found: tuple[InputGoal, str] | None = None
        self.function = QComboBox()
        self.function.addItems(functions)
        self.outcome = QComboBox()
        self.outcome.setAccessibleName("Outcome")
        self.outcome.addItems(["return", "raise"])
        self.value = QLineEdit(placeholderText=_EXAMPLES[0])
        self.value.setAccessibleName("Value or exception")
        self.outcome.currentIndexChanged.connect(
            lambda n: self.value.setPlaceholderText(_EXAMPLES[n])
        )
        self.budget = QSpinBox(minimum=1, maximum=600, value=10, suffix=" s")
        form = QFormLayout()
        form.addRow("What &makes", self.function)
        form.addRow(self.outcome, self.value)
        form.addRow("&Give up after", self.budget)
        self.answer = label(role="code", wrap=True)
        self.answer.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.status = label(f"This calls the function in {script.name} many times.", "muted", True)
        self.open_button = button("Open as a Recording", self.open_recording)
        self.copy_button = button("Copy as a pytest Case", self.copy_case)
        self.find_button = button("Find", self.find_input, primary=True)
        self.find_button.setDefault(True)
        buttons = row(
            self.open_button, self.copy_button, None, button("Close", self.reject), self.find_button
        )
        parts = (form, self.answer, self.status, None, buttons)
        self.setLayout(column(*parts, margins=(14, 14, 14, 14), spacing=10))
        self.finished.connect(lambda: bench.jobs.cancel(_KEY))
        self._show(None)
        self.value.setFocus()

    def find_input(self) -> None:
        text = self.value.text().strip()
        wanted = {"raises" if self.outcome.currentIndex() else "returns": text}
        goal = InputGoal(self._script, self.function.currentText(), **wanted)
        settings = self._bench.runs.settings
        try:
            finder = InputFinder(goal, settings.python if settings else None)
        except ScrubjayError as error:
            return self.status.setText(str(error))
        what = f"{self._script.name} is imported, and {goal.function} is called many times."
        if not self._bench.runs.confirm(what):
            return None
        make_model, seconds = self._predictions.walker_model_maker(), self.budget.value()
        self._show(None)
        self.status.setText("Looking…")
        self._bench.jobs.start(
            lambda job: finder.find(make_model(), seconds, job.unpaused),
            lambda finding: self._arrive(goal, finding),
            title="Looking for an input",
            key=_KEY,
            failed=self.status.setText,
        )
        return None

    def _arrive(self, goal: InputGoal, finding: Finding) -> None:
        if finding.call is None:
            self.status.setText(f"No input found in {finding.calls:,} calls. There may be none.")
            return
        self._show((goal, finding.call))
        proposer = "the model" if finding.source == "model" else "search"
        self.status.setText(f"Found by {proposer}, and confirmed by running it.")

    def _show(self, found: tuple[InputGoal, str] | None) -> None:
        self._found = found
        self.answer.setText(found[1] if found else "")
        for widget in (self.answer, self.open_button, self.copy_button):
            widget.setVisible(found is not None)

    def copy_case(self) -> None:
        if self._found:
            QApplication.clipboard().setText(pytest_case(*self._found))
            self.status.setText(f"Copied. Paste it into a test file beside {self._script.name}.")

    def open_recording(self) -> None:
        if self._found is None:
            return
        runs, (goal, call) = self._bench.runs, self._found
        caller = runs.new_path().with_suffix(".py")
        caller.write_text(calling_script(goal, call), encoding="utf-8")
        settings = RunSettings(
            script=caller,
            python=runs.settings.python if runs.settings else None,
            directory=caller.parent,
            input="",
            include=(f"{glob.escape(str(self._script.resolve().parent))}/*.py",),
            start_at=CALLER,
        )
        runs.record(settings, show=False, done=self._bench.playhead.load)
        self.accept()
