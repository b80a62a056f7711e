"""Choose the secrets to leave out, save the copy, and read what could not be found."""

from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QDialog,
    QFileDialog,
    QFormLayout,
    QFrame,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QWidget,
)

from scrubjay.export.redaction.copying import Redaction, redact
from scrubjay.export.redaction.survey import SecretSurvey, survey
from scrubjay.recording.recording import Recording
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import button, card, column, label, literal, row
from scrubjay_app.gui.widgets.theme import theme

_KEY = "share"
_INTRODUCTION = (
    "A recording holds whatever the program held. The copy leaves out what you choose here, "
    "wherever its text occurs: in other values, output, input, arguments and source."
)


class ShareDialog(QDialog):
    def __init__(self, bench: Workbench, recording: Recording) -> None:
        super().__init__(bench.window)
        self.setWindowTitle("Share")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(theme().px(520))
        self._bench, self._recording = bench, recording
        self.suspects: dict[str, QCheckBox] = {}
        self._list = QScrollArea(widgetResizable=True)
        self._list.setFrameShape(QFrame.Shape.NoFrame)
        self.names = QLineEdit(placeholderText="Such as: salary, card_*")
        self.texts = QPlainTextEdit(placeholderText="One on each line", tabChangesFocus=True)
        self.texts.setFixedHeight(theme().px(64))
        self.report = label("Looking for names like those of secrets…", wrap=True)
        self.saver = button("Save a Copy…", self._choose_file, primary=True)
        self.saver.setDefault(True)
        self.saver.setEnabled(False)
        self.closer = button("Cancel", self.reject)
        self._form = QFormLayout()
        self._lay_out()
        self.finished.connect(self._stop)
        bench.jobs.start(
            lambda job: survey(recording, (), job.monitor()),
            self._suggest,
            title="Looking for secrets",
            key=_KEY,
            failed=self._say,
        )

    def save(self, path: Path) -> None:
        chosen = [name for name, box in self.suspects.items() if box.isChecked()]
        patterns = [name.replace("[", "[[]") for name in chosen]
        patterns += self.names.text().replace(",", " ").split()
        texts = [line.strip() for line in self.texts.toPlainText().splitlines() if line.strip()]

        def conclude(done: Redaction) -> None:
            self._say("\n".join([f"Saved {path}.", *done.sentences()]))
            self.closer.setText("Close")

        self.report.setText("Writing the copy…")
        self.saver.setEnabled(False)
        self._bench.jobs.start(
            lambda job: redact(self._recording, path, patterns, texts, monitor=job.monitor()),
            conclude,
            title="Writing the copy",
            key=_KEY,
            failed=self._say,
        )

    def _lay_out(self) -> None:
        self._form.setSpacing(10)
        self._form.addRow("Likely secrets", self._list)
        self._form.addRow("Names", self.names)
        self._form.addRow("Texts", self.texts)
        self._form.setRowVisible(self._list, False)
        notice = card()
        notice.setLayout(column(self.report, margins=(12, 10, 12, 10)))
        buttons = row(None, self.closer, self.saver)
        parts = (label(_INTRODUCTION, wrap=True), self._form, notice, None, buttons)
        self.setLayout(column(*parts, margins=(18, 18, 18, 16), spacing=14))

    def _suggest(self, found: SecretSurvey) -> None:
        for name in sorted(found.suspects, key=str.casefold):
            self.suspects[name] = QCheckBox(literal(name))
            self.suspects[name].setChecked(True)
        boxes = QWidget()
        boxes.setLayout(column(*self.suspects.values(), margins=(0, 5, 0, 2), spacing=6))
        self._list.setWidget(boxes)
        self._list.setFixedHeight(min(boxes.sizeHint().height(), theme().px(150)))
        self._form.setRowVisible(self._list, bool(found.suspects))
        start = (
            "These names look like secrets." if found.suspects else "No name looks like a secret."
        )
        self._say(f"{start} Add any variable, field or key by name, and any secret by its text.")

    def _say(self, text: str) -> None:
        self.report.setText(text)
        self.saver.setEnabled(True)
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))

    def _stop(self) -> None:
        self._bench.jobs.cancel(_KEY)

    def _choose_file(self) -> None:
        name = f"{Path(self._recording.main_file or 'run').stem}-shared.jay"
        chosen, _ = QFileDialog.getSaveFileName(self, "Share", str(Path.home() / name), "*.jay")
        if chosen:
            self.save(Path(chosen if chosen.lower().endswith(".jay") else f"{chosen}.jay"))
