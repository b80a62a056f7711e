"""Choosing the submissions and the solution, and agreeing that they be run."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QFormLayout, QLineEdit

from scrubjay.assistant.assessment.assignment import Assignment
from scrubjay.errors import ScrubjayError
from scrubjay_app.gui.features.assessing.class_window import ClassWindow
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import ask, button, column, label, row
from scrubjay_app.gui.widgets.theme import theme


class StartDialog(QDialog):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench.window)
        self._bench = bench
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Assess Submissions")
        self.setMinimumWidth(theme().px(600))
        self.folder = QLineEdit(placeholderText="A folder, as it was downloaded")
        self.solution = QLineEdit(placeholderText="A Python file that is right")
        self.checks = QLineEdit(placeholderText="Optional: asserts, a pytest file, or sample input")
        self.problem = label(role="problem", wrap=True)
        self.problem.hide()
        self._start = button("Assess", self.start, primary=True)
        self._start.setDefault(True)
        form = QFormLayout()
        for title, field in (
            ("Submissions", self.folder),
            ("Solution", self.solution),
            ("Checks", self.checks),
        ):
            self._add_field(form, title, field)
        advice = (
            "One check is enough: it shows what kind of arguments the functions are given. "
            "For a program that reads and prints, it is a .txt file of what is typed."
        )
        buttons = row(None, button("Cancel", self.reject), self._start)
        parts = (form, label(advice, "muted", wrap=True), self.problem, buttons)
        self.setLayout(column(*parts, margins=(18, 16, 18, 16), spacing=12))
        self._enable()

    def _add_field(self, form: QFormLayout, title: str, field: QLineEdit) -> None:
        def choose() -> None:
            near = str(Path(field.text() or self.folder.text() or self.solution.text()).parent)
            if field is self.folder:
                chosen = QFileDialog.getExistingDirectory(self, title, near)
            else:
                kinds = "Checks (*.py *.txt *.in)" if field is self.checks else "Python (*.py)"
                chosen = QFileDialog.getOpenFileName(self, title, near, kinds)[0]
            field.setText(chosen or field.text())

        field.setAccessibleName(title)
        field.textChanged.connect(self._enable)
        form.addRow(title, row(field, button("Choose…", choose)))

    def _enable(self) -> None:
        self._start.setEnabled(bool(self.folder.text().strip() and self.solution.text().strip()))

    def start(self) -> ClassWindow | None:
        folder, solution, checks = (
            Path(field.text().strip().strip('"')).expanduser()
            for field in (self.folder, self.solution, self.checks)
        )
        try:
            assignment = Assignment(solution, checks if self.checks.text().strip() else None)
            submissions, packed = assignment.submissions_in(folder)
        except ScrubjayError as error:
            self.problem.setText(str(error))
            self.problem.show()
            return None
        count = f"{len(submissions)} submission{'s' * (len(submissions) != 1)}"
        detail = (
            f"Scrubjay runs the code in “{folder.name}” many times, also with small changes. "
            "It runs with your permissions and in no sandbox, so it can change your files."
        )
        if ask(self, f"Run {count}?", detail, "Run") is None:
            return None
        window = ClassWindow(self._bench, folder, assignment, submissions, packed)
        window.show()
        self.accept()
        return window
