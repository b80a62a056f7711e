"""Choosing the change for a what-if."""

from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QLineEdit, QTabWidget, QWidget

from scrubjay.errors import ScrubjayError
from scrubjay.prediction.what_if import WhatIfChange
from scrubjay.recording.state import State
from scrubjay.session.parts import is_definition
from scrubjay_app.gui.panes.source.editor import Editor
from scrubjay_app.gui.shell.files.documents import SourceText
from scrubjay_app.gui.widgets.basic import column, label, row
from scrubjay_app.gui.widgets.theme import theme


class WhatIfDialog(QDialog):
    def __init__(self, parent: QWidget, state: State, source: str, name: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle("What If")
        self.resize(theme().px(560), theme().px(200))
        self._state = state
        self.variable = QComboBox(editable=True)
        self.variable.setAccessibleName("Variable")
        self.value = QLineEdit(placeholderText="3, 'text' or [1, 2]")
        self.value.setAccessibleName("Its new value")
        self.value.setFont(theme().code_font())
        self.variable.setMinimumWidth(theme().px(130))
        visible = {**state.frame.variables, **state.frame.globals, **state.frame.variables}
        self._values = {k: v for k, v in visible.items() if not is_definition(state, v)}
        self.variable.currentTextChanged.connect(self._offer_value)
        self.variable.addItems(list(self._values))
        self.variable.setCurrentText(name or self.variable.currentText())
        self.source = SourceText(source, self)
        self.editor = Editor()
        self.editor.show_document(self.source, editable=True)
        self.editor.updateRequest.connect(lambda: self.editor.colour(self.editor.blocks_in_view()))
        self.editor.put_cursor(max(state.step.line, 1))
        page = QWidget()
        binding = row(self.variable, label("="), self.value)
        page.setLayout(column(binding, None, margins=(0, 10, 0, 0)))
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(page, "A &variable")
        self.tabs.addTab(self.editor, "The &source")
        self.tabs.currentChanged.connect(self._make_room)
        self.problem = label(role="problem", wrap=True)
        self.problem.hide()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton("Imagine", QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        where = f"step {state.step.index:,}, on line {state.step.line}"
        hint = f"The model imagines on from {where}. Nothing is run, and no file is changed."
        parts = (label(hint, "muted", wrap=True), self.tabs, self.problem, buttons)
        self.setLayout(column(*parts, margins=(14, 14, 14, 14), spacing=10))
        self.value.setFocus()

    def change(self) -> WhatIfChange:
        if self.tabs.currentIndex():
            return WhatIfChange(source=self.source.text())
        return WhatIfChange({self.variable.currentText().strip(): self.value.text()})

    def accept(self) -> None:
        try:
            self.change().values()
        except ScrubjayError as error:
            self.problem.setText(str(error))
            self.problem.show()
        else:
            super().accept()

    def _offer_value(self, name: str) -> None:
        if name in self._values:
            self.value.setText(self._state.text(self._values[name]))
            self.value.selectAll()

    def _make_room(self, tab: int) -> None:
        if tab:
            self.resize(self.width(), max(self.height(), theme().px(460)))
            self.editor.reveal(self._state.step.line)
            self.editor.setFocus()
