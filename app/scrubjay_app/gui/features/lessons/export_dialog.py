"""Choose what to export, see what the file will hold, and save it."""

from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QDialog, QFileDialog, QFormLayout, QLineEdit, QSpinBox

from scrubjay.errors import ScrubjayError
from scrubjay.export.extract import ExportTooLong, Extract
from scrubjay.recording.recording import Recording
from scrubjay_app.exporting import FORMATS, Exported, export
from scrubjay_app.gui.shell.jobs import Job
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import button, card, column, label, row
from scrubjay_app.gui.widgets.theme import theme

_KEY = "export"


class ExportDialog(QDialog):
    """The export is prepared as the choices change, to say what it holds before it is saved."""

    def __init__(self, bench: Workbench, recording: Recording) -> None:
        super().__init__(bench.window)
        self.setWindowTitle("Export")
        self.setMinimumWidth(theme().px(500))
        self._bench = bench
        self._recording = recording
        self._fits = range(0)
        self.exported: Exported | None = None
        self.format = QComboBox()
        for suffix, purpose in FORMATS.items():
            self.format.addItem(f"{purpose} ({suffix})", suffix)
        last = min(len(recording), 2**31) - 1
        self.first, self.last = QSpinBox(maximum=last), QSpinBox(maximum=last, value=last)
        self.last.setValue(last)
        self.first.setAccessibleName("First step")
        self.last.setAccessibleName("Last step")
        self.blank = QLineEdit(placeholderText="Variables to leave out, such as: password, key")
        self.columns = QLineEdit(placeholderText="All variables")
        self.report = label("", wrap=True)
        self.shorten = button("Use That Range", self._use_fitting_range)
        self.saver = button("Save…", self._choose_file, primary=True)
        self.saver.setDefault(True)
        self._pause = QTimer(self, singleShot=True, interval=250)
        self._pause.timeout.connect(self._prepare)
        self._lay_out()
        for signal in (
            self.format.currentIndexChanged,
            self.first.valueChanged,
            self.last.valueChanged,
            self.blank.textChanged,
            self.columns.textChanged,
        ):
            signal.connect(self._choices_changed)
        self.finished.connect(self._stop)
        self._choices_changed()

    def save(self, path: Path) -> None:
        assert self.exported is not None
        try:
            self.exported.save(path)
        except ScrubjayError as error:
            self.report.setText(str(error))
        else:
            self._bench.say(f"Saved {path}.")
            self.accept()

    def _lay_out(self) -> None:
        here = button(
            "From Here", lambda: self.first.setValue(self._bench.playhead.step), flat=True
        )
        form = QFormLayout()
        form.setSpacing(10)
        form.addRow("Make a", self.format)
        form.addRow("Steps", row(self.first, label("to"), self.last, here, None))
        form.addRow("Blank", self.blank)
        form.addRow("Columns", self.columns)
        notice = card()
        notice.setMinimumHeight(theme().px(96))
        notice.setLayout(
            column(self.report, row(self.shorten, None), None, margins=(12, 10, 12, 10), spacing=8)
        )
        buttons = row(None, button("Cancel", self.reject), self.saver)
        self.setLayout(column(form, notice, buttons, margins=(18, 18, 18, 16), spacing=14))

    def _choices_changed(self) -> None:
        self._stop()
        self.exported = None
        self.columns.setEnabled(self.format.currentData() != ".html")
        self.saver.setEnabled(False)
        self.shorten.hide()
        self.report.setText("Preparing…")
        self._pause.start()

    def _stop(self) -> None:
        self._pause.stop()
        self._bench.jobs.cancel(_KEY)

    def _prepare(self) -> None:
        blank, columns = (
            field.text().replace(",", " ").split() for field in (self.blank, self.columns)
        )
        extract = Extract(self.first.value(), self.last.value(), frozenset(blank), tuple(columns))
        suffix = self.format.currentData()

        def work(job: Job) -> Exported | ExportTooLong:
            try:
                return export(self._recording, extract, suffix, monitor=job.monitor())
            except ExportTooLong as error:
                return error

        self._bench.jobs.start(
            work, self._arrive, title="Exporting", key=_KEY, failed=self.report.setText
        )

    def _arrive(self, result: Exported | ExportTooLong) -> None:
        if isinstance(result, ExportTooLong):
            self._fits = result.fits
            self.report.setText(str(result))
            self.shorten.show()
            return
        self.exported = result
        self.report.setText("\n".join(result.remains))
        self.saver.setEnabled(True)

    def _use_fitting_range(self) -> None:
        self.first.setValue(self._fits.start)
        self.last.setValue(self._fits.stop - 1)

    def _choose_file(self) -> None:
        suffix = self.format.currentData()
        name = Path(self._recording.main_file or "run").with_suffix(suffix).name
        chosen, _ = QFileDialog.getSaveFileName(
            self, "Export", str(Path.home() / name), f"*{suffix}"
        )
        if chosen:
            self.save(Path(chosen if chosen.lower().endswith(suffix) else chosen + suffix))
