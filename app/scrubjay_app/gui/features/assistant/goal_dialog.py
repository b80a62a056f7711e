"""Saying what "fixed" means, and how to look."""

from dataclasses import replace

from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from scrubjay.assistant.fixing.fixer import FixOptions
from scrubjay.assistant.fixing.goals.goal import Goal
from scrubjay_app.gui.widgets.basic import column, label
from scrubjay_app.gui.widgets.theme import theme

_GOALS = {
    "ends": "It runs to its end, and its asserts hold",
    "test": "A test command succeeds",
    "doctests": "Its doctests pass",
    "output": "It prints this output",
    "like": "It agrees with a version that is right",
    "description": "It does what I describe (a model's proposal, unconfirmed)",
}
_PLANS = {
    "Search first, then the chat model": FixOptions(),
    "Search small edits only": FixOptions(strategies=("search",)),
    "Self-Debugging, with mixed feedback": FixOptions(strategies=("self-debugging",)),
    "Self-Debugging, told pass or fail": FixOptions(
        strategies=("self-debugging",), feedback="simple"
    ),
    "Self-Debugging, with test results": FixOptions(
        strategies=("self-debugging",), feedback="tests"
    ),
    "Self-Debugging, explaining each line": FixOptions(
        strategies=("self-debugging",), feedback="explanation"
    ),
    "Self-Debugging, with the trace": FixOptions(strategies=("self-debugging",), feedback="trace"),
    "Agent, with the debugger": FixOptions(strategies=("agent",), mode="debug"),
    "Agent, debugging after 5 rewrites": FixOptions(strategies=("agent",), mode="debug-after-5"),
    "Agent, only rewriting": FixOptions(strategies=("agent",), mode="rewrite"),
}


class GoalDialog(QDialog):
    def __init__(self, parent: QWidget, goal: Goal, printed: str, has_model: bool) -> None:
        """`printed` is the run's output, to be corrected into what was expected."""
        super().__init__(parent)
        self._goal = goal
        self.setWindowTitle("Fix")
        self.setMinimumWidth(theme().px(540))
        self.kind = QComboBox()
        for key, text in _GOALS.items():
            if has_model or key != "description":
                self.kind.addItem(text, key)
        self.command = QLineEdit(goal.test or "python -m pytest")
        self.output = QPlainTextEdit(printed, tabChangesFocus=True)
        self.output.setFont(theme().code_font())
        self.description = QLineEdit(placeholderText="average() should ignore empty marks")
        self.like = QLineEdit(placeholderText="solution.py, or a git revision such as HEAD~1")
        self.strategy = QComboBox()
        self.strategy.addItems(list(_PLANS) if has_model else list(_PLANS)[1:2])
        self.budget = QSpinBox(minimum=5, maximum=3600, value=60, suffix=" s")
        self._form = QFormLayout()
        self._form.addRow("It is &fixed when", self.kind)
        self._form.addRow("&Command", self.command)
        self._form.addRow("&Expected output", self.output)
        self._form.addRow("&Right version", self.like)
        self._form.addRow("&Description", self.description)
        self._form.addRow("&Strategy", self.strategy)
        self._form.addRow("&Give up after", self.budget)
        hint = "To correct one value instead, right-click it under Variables."
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self._start = buttons.addButton("Look for a Fix", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        parts = (self._form, label(hint, "muted", wrap=True), buttons)
        self.setLayout(column(*parts, margins=(14, 14, 14, 14), spacing=10))
        self.kind.setCurrentIndex(self.kind.findData("test" if goal.test else "ends"))
        for signal in (
            self.kind.currentIndexChanged,
            self.command.textChanged,
            self.description.textChanged,
            self.like.textChanged,
        ):
            signal.connect(self._update)
        self._update()

    def goal(self) -> Goal:
        kind, like = self.kind.currentData(), self.like.text().strip()
        beside = self._goal.script.parent / like
        like = str(beside) if beside.is_file() else like
        return replace(
            self._goal,
            test=self.command.text() if kind == "test" else self._goal.test,
            like=like if kind == "like" else None,
            doctests=kind == "doctests",
            output=self.output.toPlainText() if kind == "output" else None,
            description=self.description.text() if kind == "description" else None,
        )

    def plan(self) -> FixOptions:
        return replace(_PLANS[self.strategy.currentText()], budget=self.budget.value())

    def _update(self) -> None:
        kind = self.kind.currentData()
        lines = {"test": self.command, "description": self.description, "like": self.like}
        for key, field in {**lines, "output": self.output}.items():
            self._form.setRowVisible(field, key == kind)
        self._start.setEnabled(kind not in lines or bool(lines[kind].text().strip()))
        self.adjustSize()
