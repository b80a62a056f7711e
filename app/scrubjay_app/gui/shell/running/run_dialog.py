"""A run's settings: what most people need first, and the limits on a second page."""

import os
import shlex
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QTabWidget,
    QWidget,
)

from scrubjay.errors import ScrubjayError
from scrubjay.interpreters import Interpreter, find_pythons, project_python
from scrubjay.recording.settings import MEGABYTE, RunSettings
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import column, icon_button, label, row
from scrubjay_app.gui.widgets.theme import theme

# The field of `Limits`, its title, its unit, and the unit's size.
_LIMITS = (
    ("steps", "Steps", "", 1),
    ("seconds", "Time", " s", 1),
    ("memory_bytes", "Memory", " MB", MEGABYTE),
    ("output_bytes", "Output", " MB", MEGABYTE),
    ("file_bytes", "Size of the recording", " MB", MEGABYTE),
    ("items", "Items kept of a container", "", 1),
)


class RunDialog(QDialog):
    def __init__(self, bench: Workbench, settings: RunSettings) -> None:
        super().__init__(bench.window)
        self.settings = settings
        self.setWindowTitle("Run Settings")
        self.setMinimumWidth(theme().px(560))
        self.arguments = _line(shlex.join(settings.arguments), "As on a command line")
        self.directory = _line(str(settings.directory or ""), "")
        self.python = QComboBox(editable=True)
        self.input = QPlainTextEdit(settings.input or "", tabChangesFocus=True)
        self.input.setPlaceholderText("Lines for input(). When they run out, you are asked.")
        self.input.setMaximumHeight(theme().px(90))
        self.start_at = _line(settings.start_at or "", "A function's name. By default, the start")
        self.include = _line(shlex.join(settings.include), "Patterns of modules or files")
        self.exclude = _line(shlex.join(settings.exclude), "Patterns of modules or files")
        self.children_too = QCheckBox("Python child processes too", checked=settings.children)
        self.limits = {field: self._limit(field, unit, size) for field, _, unit, size in _LIMITS}
        self.problem = label(role="problem", wrap=True)
        self._offer_pythons(bench)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(
            column(self._pages(), self.problem, buttons, margins=(14, 8, 14, 14), spacing=6)
        )
        self.arguments.setFocus()

    def accept(self) -> None:
        try:
            self.settings = self._read()
        except ScrubjayError as error:
            self.problem.setText(str(error))
        else:
            super().accept()

    def _pages(self) -> QTabWidget:
        pages = QTabWidget()
        pages.tabBar().setAccessibleName("Pages of settings")
        pages.addTab(
            _form(
                ("Arguments", self.arguments),
                ("Input", self.input),
                (
                    "Python",
                    self.python,
                    icon_button("open", "Choose a Python", self._browse_python),
                ),
                (
                    "Directory",
                    self.directory,
                    icon_button("open", "Choose a directory", self._browse_directory),
                ),
            ),
            "Program",
        )
        pages.addTab(
            _form(
                ("Start at", self.start_at),
                ("Also record", self.include),
                ("Leave out", self.exclude),
                ("Workers", self.children_too),
            ),
            "What to record",
        )
        pages.addTab(
            _form(*((title, self.limits[field]) for field, title, _, _ in _LIMITS)), "Limits"
        )
        return pages

    def _limit(self, field: str, unit: str, size: int) -> QSpinBox:
        box = QSpinBox(suffix=unit, minimum=1, maximum=2_000_000_000)
        box.setGroupSeparatorShown(True)
        box.setValue(int(min(getattr(self.settings.limits, field) / size, box.maximum())))
        return box

    def _offer_pythons(self, bench: Workbench) -> None:
        found = project_python(self.settings.script) if self.settings.script else None
        self.python.addItems([found] if found else [])
        self.python.setEditText(self.settings.python or "")
        self.python.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        if entry := self.python.lineEdit():
            entry.setPlaceholderText("The one that Scrubjay uses")

        def add(interpreters: list[Interpreter]) -> None:
            typed = self.python.currentText()
            self.python.addItems([each.path for each in interpreters if each.path != found])
            self.python.setEditText(typed)

        self.finished.connect(bench.jobs.start(lambda job: find_pythons(), add).cancel)

    def _browse_python(self) -> None:
        if path := QFileDialog.getOpenFileName(
            self, "Choose a Python", options=QFileDialog.Option.DontResolveSymlinks
        )[0]:
            self.python.setEditText(path)

    def _browse_directory(self) -> None:
        if path := QFileDialog.getExistingDirectory(self, "Run In", self.directory.text()):
            self.directory.setText(path)

    def _read(self) -> RunSettings:
        directory = os.path.expanduser(self.directory.text().strip())
        if directory and not os.path.isdir(directory):
            raise ScrubjayError(f"There is no directory at {directory}.")
        text = self.input.toPlainText()
        limits = {field: self.limits[field].value() * size for field, _, _, size in _LIMITS}
        return replace(
            self.settings,
            arguments=_words(self.arguments.text()),
            python=os.path.expanduser(self.python.currentText().strip()) or None,
            directory=Path(directory) if directory else None,
            input=text.removesuffix("\n") + "\n" if text else None,
            start_at=self.start_at.text().strip() or None,
            include=_words(self.include.text()),
            exclude=_words(self.exclude.text()),
            children=self.children_too.isChecked(),
            limits=replace(self.settings.limits, **limits),
        )


def _line(text: str, hint: str) -> QLineEdit:
    return QLineEdit(text, placeholderText=hint)


def _words(text: str) -> tuple[str, ...]:
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if os.name == "nt":
        lexer.escape = ""
    try:
        return tuple(lexer)
    except ValueError:
        raise ScrubjayError(f"A quotation mark is not closed in: {text}") from None


def _form(*rows: tuple[str, QWidget] | tuple[str, QWidget, QWidget]) -> QWidget:
    page, form = QWidget(), QFormLayout()
    form.setContentsMargins(6, 14, 0, 0)
    form.setSpacing(theme().px(9))
    for title, *fields in rows:
        fields[0].setAccessibleName(title)
        form.addRow(title, row(*fields, spacing=2))
    page.setLayout(form)
    return page
