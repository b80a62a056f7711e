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
from scrubjay.recording.settings import MEGABYTE, NO_LIMIT, RunSettings, default_limits
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import column, icon_button, label, row
from scrubjay_app.gui.widgets.theme import theme
from scrubjay_app.typed_words import split_words

# The field of `Limits`, its title, its unit, and the unit's size.
_LIMITS = (
    ("steps", "Steps", "", 1),
    ("seconds", "Time", " s", 1),
    ("memory_bytes", "Memory", " MB", MEGABYTE),
    ("output_bytes", "Output", " MB", MEGABYTE),
    ("file_bytes", "Size of the recording", " MB", MEGABYTE),
    ("items", "Items kept of a container", "", 1),
)
_MAY_BE_LIFTED = ("steps", "seconds")
_MOST = 2_000_000_000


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
        self.children_too = QCheckBox("Python child processes too")
        self.children_too.setChecked(settings.children)
        self.limits = {field: self._limit(field, unit, size) for field, _, unit, size in _LIMITS}
        self.keeps_the_end = QCheckBox("Keep only the last")
        self.keeps_the_end.setChecked(bool(settings.keep_last))
        self.keeps_the_end.toggled.connect(self._follow_keep_last)
        self.keep_last = QSpinBox(suffix=" steps", minimum=1, maximum=_MOST, singleStep=100_000)
        self.keep_last.setAccessibleName("Steps kept")
        self.keep_last.setGroupSeparatorShown(True)
        self.keep_last.setValue(min(settings.keep_last or 100_000, _MOST))
        self.keep_last.setEnabled(bool(settings.keep_last))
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
            _form(
                ("A long run", self.keeps_the_end, self.keep_last),
                *((title, self.limits[field]) for field, title, _, _ in _LIMITS),
            ),
            "Limits",
        )
        return pages

    def _limit(self, field: str, unit: str, size: int) -> QSpinBox:
        box = QSpinBox(suffix=unit, minimum=1, maximum=_MOST)
        box.setGroupSeparatorShown(True)
        if field in _MAY_BE_LIFTED:
            box.setMinimum(0)
            box.setSpecialValueText("No limit")
        box.setValue(_shown(getattr(self.settings.limits, field), size))
        return box

    def _follow_keep_last(self, keeps: bool) -> None:
        """Limits that are still the usual ones go, and come back, with it."""
        self.keep_last.setEnabled(keeps)
        usual = [default_limits(self.settings.module, n) for n in (None, self.keep_last.value())]
        old, new = usual if keeps else usual[::-1]
        for field in _MAY_BE_LIFTED:
            if self.limits[field].value() == _shown(getattr(old, field), 1):
                self.limits[field].setValue(_shown(getattr(new, field), 1))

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
        limits = {
            field: self.limits[field].value() * size or NO_LIMIT for field, _, _, size in _LIMITS
        }
        return replace(
            self.settings,
            arguments=split_words(self.arguments.text()),
            python=os.path.expanduser(self.python.currentText().strip()) or None,
            directory=Path(directory) if directory else None,
            input=text.removesuffix("\n") + "\n" if text else None,
            start_at=self.start_at.text().strip() or None,
            include=split_words(self.include.text()),
            exclude=split_words(self.exclude.text()),
            children=self.children_too.isChecked(),
            keep_last=self.keep_last.value() if self.keeps_the_end.isChecked() else None,
            limits=replace(self.settings.limits, **limits),
        )


def _shown(limit: float, size: int) -> int:
    return 0 if limit >= NO_LIMIT and size == 1 else int(min(max(limit / size, 1), _MOST))


def _line(text: str, hint: str) -> QLineEdit:
    return QLineEdit(text, placeholderText=hint)


def _form(*rows: tuple[str, QWidget] | tuple[str, QWidget, QWidget]) -> QWidget:
    page, form = QWidget(), QFormLayout()
    form.setContentsMargins(6, 14, 0, 0)
    form.setSpacing(theme().px(9))
    for title, *fields in rows:
        fields[0].setAccessibleName(title)
        form.addRow(title, row(*fields, spacing=2))
    page.setLayout(form)
    return page
