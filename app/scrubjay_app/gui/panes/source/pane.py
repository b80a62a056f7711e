"""The middle of the window: which file is shown, and whether as it ran or to edit."""

import os
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QToolButton

from scrubjay.errors import ScrubjayError
from scrubjay.files import is_local_file
from scrubjay.session.locations import short_name
from scrubjay_app.gui.panes.source import file_list
from scrubjay_app.gui.panes.source.annotations import Annotations
from scrubjay_app.gui.panes.source.code_view import CodeView
from scrubjay_app.gui.shell.contributions import LineTarget
from scrubjay_app.gui.shell.files.documents import Document, SourceText
from scrubjay_app.gui.shell.following_pane import FollowingPane
from scrubjay_app.gui.shell.moving.marks import Marks
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import ElidedLabel, button, column, literal, row, tip
from scrubjay_app.gui.widgets.picker import Picker
from scrubjay_app.gui.widgets.theme import theme


class SourcePane(FollowingPane):
    follows_fast_scrubbing = True

    mode_changed = Signal()

    def __init__(self, bench: Workbench, marks: Marks) -> None:
        super().__init__(bench)
        self.file = ""
        self.view = CodeView()
        self._marks = marks
        self._chosen_line = 0
        self._edited: Document | None = None
        self._recorded: dict[str, SourceText] = {}
        self._blank = SourceText("", self)
        self._annotations = Annotations(bench, marks)
        self._picker = QToolButton()
        self._picker.setAccessibleName("File shown")
        self._picker.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
        self._picker.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._picker.clicked.connect(self.offer_files)
        self._status = ElidedLabel(role="muted")
        self._edit = button("Edit", self.toggle_editing, flat=True)
        self._edit.setToolTip(tip("Switch between the source that ran and the editor  (F2)"))
        header = row(self._picker, self._status, self._edit, margins=(6, 2, 4, 0))
        header.setStretch(1, 1)
        self.notice_slot = column()
        self.setObjectName("island")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setLayout(column(header, self.notice_slot, self.view, margins=(0, 0, 0, 7), spacing=2))
        self.setFocusProxy(self.view)
        self.view.show_document(self._blank, editable=False)

        self.playhead.recording_changed.connect(self._start_over)
        bench.line_wanted.connect(self._go_to)
        bench.runs.changed.connect(self._show_status)
        bench.documents.changed.connect(self._show_status)
        bench.panes.simple_changed.connect(self._follow_afresh)
        for signal in (self._annotations.changed, marks.changed, bench.line_marks_changed):
            signal.connect(self._annotate)
        self.view.textChanged.connect(self._text_changed)
        self.view.line_clicked.connect(self.choose_line)
        self.view.margin_clicked.connect(self.toggle_breakpoint)
        self.view.typed_while_read_only.connect(
            lambda: bench.say("This is the source as it ran. Press Edit or F2 to change it.")
        )
        self._followed: tuple[object, ...] = ()
        self._stay_in_editor = False

    @property
    def editing(self) -> bool:
        return self._edited is not None

    @property
    def line(self) -> int:
        """The line that a command without a pointer applies to."""
        if self.editing:
            return self.view.cursor_line()
        return self._chosen_line or self.view.overlay.current or 1

    def can_edit(self) -> bool:
        return not self.editing or self.playhead.state is not None

    def toggle_editing(self) -> None:
        if not self.editing:
            self._go_to(self.file, self.line, True)
        elif self.playhead.frame is not None:
            self._show_recorded(
                self.file if self._ran(self.file) else self.playhead.frame.code.file
            )
            self._annotate()

    def toggle_breakpoint(self, line: int) -> None:
        if self._is_as_it_ran() or self.playhead.state is None:
            self._marks.findings.toggle_line(self.file, line)
        else:
            self.bench.say("The text has changed since this run. Record it to set a breakpoint.")

    def choose_line(self, line: int, click: bool = True) -> None:
        self._chosen_line = max(1, min(line, self.view.blockCount()))
        self.view.reveal(self._chosen_line)
        self._annotate()
        if click:
            self.bench.line_clicked.emit(LineTarget(self.file, self._chosen_line))

    def offer_files(self) -> None:
        recording = self.playhead.recording
        ran = {site.code for site in recording.sites} if recording is not None else set()
        functions = [code for code in ran if code.kind != "module" and code.name.isidentifier()]
        go = partial(self._go_to, edit=self.editing)
        find = partial(file_list.matching_rows, list(filter(None, self._files())), functions, go)
        Picker(self, file_list.HINT, find).pop_up(
            self._picker.mapToGlobal(self._picker.rect().bottomLeft())
        )

    def refresh(self) -> None:
        frame = self.playhead.frame
        place = (self.playhead.recording, self.playhead.step, frame and frame.number)
        if frame is not None and place != self._followed:
            self._followed = place
            if not self._stay_in_editor:
                self._chosen_line = 0
                self._show_running(frame.code.file)
                self.view.reveal(frame.line)
        self._stay_in_editor = False
        self._annotate()

    def _follow_afresh(self) -> None:
        if not self.is_out_of_date():
            self._followed = ()
            self.refresh()
        self._show_status()

    def sizeHint(self) -> QSize:
        return QSize(600, 400)

    def _ran(self, file: str) -> str | None:
        recording = self.playhead.recording
        return recording.sources.get(file) if recording is not None else None

    def _start_over(self) -> None:
        # Someone who records on every save is in the middle of editing.
        self._stay_in_editor = (
            self.editing
            and self.playhead.state is not None
            and self.playhead.horizon is None
            and self.bench.actions["record-on-save"].isChecked()
        )
        keeps_cursor = self.editing and self._always_edits() and self._ran(self.file) is not None
        if not (self._stay_in_editor or keeps_cursor):
            self.file, self._edited = "", None
            self.view.show_document(self._blank, editable=False)
        for text in self._recorded.values():
            text.deleteLater()
        self._recorded, self._followed = {}, ()
        self._show_status()

    def _go_to(self, file: str, line: int, edit: bool) -> None:
        if edit or self._ran(file) is None:
            top = self.view.verticalScrollBar().value() if file == self.file else 0
            try:
                document = self.bench.documents.open(Path(file))
            except ScrubjayError as error:
                self.bench.notify(str(error), "bad")
                return
            self.file, self._edited = file, document
            self.view.show_document(document, editable=True)
            self.view.verticalScrollBar().setValue(top)
            self.view.put_cursor(max(line, 1))
            self.view.setFocus()
        else:
            self._show_recorded(file)
            self._chosen_line = line
        self.view.reveal(max(line, 1))
        self._show_status()
        self._annotate()

    def _show_running(self, file: str) -> None:
        """In the simple view the source can always be typed in, for as long as it is what ran."""
        if not (self._always_edits() and self._is_unchanged(file)):
            self._show_recorded(file)
        elif file != self.file or not self.editing:
            self.file, self._edited = file, self.bench.documents.open(Path(file))
            self.view.show_document(self._edited, editable=True)
            self._show_status()

    def _always_edits(self) -> bool:
        """Not in a lesson, where a click on a line is an answer."""
        panes = self.bench.panes
        return panes.simple and self.bench.runs.trusted and not panes.is_shown("lesson")

    def _is_unchanged(self, file: str) -> bool:
        try:
            is_there = is_local_file(file, self.bench.files.recent)
            return is_there and self.bench.documents.text(Path(file)) == self._ran(file)
        except ScrubjayError:
            return False

    def is_out_of_date(self) -> bool:
        """Whether the user has edited the file on screen since it ran."""
        return self.editing and not self._is_as_it_ran()

    def _show_recorded(self, file: str) -> None:
        if file == self.file and not self.editing:
            return
        if file not in self._recorded:
            text = self._ran(file)
            absent = "# This code was made while the program ran, so it has no source."
            self._recorded[file] = SourceText(absent if text is None else text, self)
        top = self.view.verticalScrollBar().value() if file == self.file else 0
        self.file, self._edited = file, None
        self.view.show_document(self._recorded[file], editable=False)
        self.view.verticalScrollBar().setValue(top)
        self._show_status()

    def _text_changed(self) -> None:
        if self.editing and self.view.overlay.current:
            self._annotate()

    def _is_as_it_ran(self) -> bool:
        return self._edited is None or self._edited.text() == self._ran(self.file)

    def _annotate(self) -> None:
        overlay = self._annotations.overlay(self.file, self._is_as_it_ran())
        overlay.chosen = 0 if self.editing else self._chosen_line
        self.view.show_overlay(overlay)

    def _files(self) -> list[str]:
        recording = self.playhead.recording
        files = [*(recording.sources if recording is not None else ()), self.file]
        return list(dict.fromkeys([*files, *map(str, self.bench.documents.unsaved())]))

    def _show_status(self) -> None:
        recording = self.playhead.recording
        name = short_name(recording, self.file) if recording else os.path.basename(self.file)
        self._picker.setText(literal(name))
        self._picker.setToolTip(tip(self.file))
        several = len(self._files()) > 1
        self._picker.setIcon(theme().icon("chevron-down", "muted") if several else QIcon())
        self._picker.setIconSize(QSize(theme().px(12), theme().px(12)))
        self._edit.setText("Done" if self.editing else "Edit")
        is_always = self.editing and self._always_edits()
        self._edit.setVisible(self.can_edit() and bool(self.file) and not is_always)
        self._status.setText(self._status_text())
        self.mode_changed.emit()

    def _status_text(self) -> str:
        if self._edited is not None:
            if self._edited.isModified():
                return "Unsaved"
            if self.playhead.recording is None and not self.bench.runs.running:
                if self.bench.panes.simple:
                    return ""
                advice = "" if self.bench.runs.offered_by_pane else " Press Record to run it."
                return f"Not recorded yet.{advice}"
            return ""
        same = self._ran(self.file) is None or self._is_unchanged(self.file)
        return "" if same else "As it ran. The file has changed since."
