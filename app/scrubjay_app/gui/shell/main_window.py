"""Puts the parts together. Nothing else imports this but the code that starts the window."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt, QTimer
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QKeyEvent,
    QMouseEvent,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedWidget

from scrubjay_app.gui.panes.questions.inquiry import Inquiry
from scrubjay_app.gui.panes.source.commands import LineCommands
from scrubjay_app.gui.panes.source.pane import SourcePane
from scrubjay_app.gui.panes.timeline.view import Timeline
from scrubjay_app.gui.shell.contributions import Action
from scrubjay_app.gui.shell.files.commands import FileCommands
from scrubjay_app.gui.shell.files.watching import FileWatcher
from scrubjay_app.gui.shell.moving.findings_keeper import FindingsKeeper
from scrubjay_app.gui.shell.moving.marks import Marks
from scrubjay_app.gui.shell.moving.overview import Overview
from scrubjay_app.gui.shell.moving.printed import Printed
from scrubjay_app.gui.shell.moving.transport import Transport
from scrubjay_app.gui.shell.preferences import Preferences
from scrubjay_app.gui.shell.running.endings import Endings
from scrubjay_app.gui.shell.running.long_runs import LongRuns
from scrubjay_app.gui.shell.simple_view import SimpleView, preferred_zoom
from scrubjay_app.gui.shell.standard_panes import add_standard_panes
from scrubjay_app.gui.shell.status_bar import StatusBar
from scrubjay_app.gui.shell.toolbar import Toolbar
from scrubjay_app.gui.shell.view_commands import ViewCommands
from scrubjay_app.gui.shell.welcome import WelcomePage
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.theme import theme

_TITLE_BAR_HEIGHT = 36


class MainWindow(QMainWindow):
    def __init__(self, preferences: Preferences | None = None) -> None:
        preferences = preferences or Preferences()
        # Before there are widgets: those that have not been shown yet would keep the old font.
        theme().choose(preferences.get("theme", "system"), preferred_zoom(preferences))
        super().__init__()
        self.bench = bench = Workbench(self, preferences)
        FindingsKeeper(bench)
        self.marks = Marks(bench)
        self.inquiry = Inquiry(bench, self.marks)
        overview, printed = Overview(bench), Printed(bench)
        self.source = SourcePane(bench, self.marks)
        self.files = FileCommands(bench, self.source)
        self._view = ViewCommands(bench)
        self.timeline = Timeline(bench, overview, self.marks, printed)
        self.inquiry.steps_asked.connect(self.timeline.show_steps)
        LineCommands(self.source, self.marks, Transport(bench, self.marks), self.inquiry)
        Endings(bench, self.inquiry)
        LongRuns(bench)
        FileWatcher(bench)
        bench.actions.add(
            Action(
                "pane.source", "Source", self.source.setFocus, menu="View/Panes", keys=("Ctrl+1",)
            )
        )
        self.toolbar = Toolbar(bench, self.source, self.inquiry)
        self.status = StatusBar(bench)
        self.welcome = WelcomePage(bench)
        add_standard_panes(bench, overview, self.marks, printed, self.inquiry)
        self.simple = SimpleView(bench, self.source)
        self._timeline_was_sized = False
        self._closed = False
        self._lay_out()
        for signal in (
            bench.runs.changed,
            bench.playhead.recording_changed,
            bench.documents.changed,
        ):
            signal.connect(self._show_page)
        bench.panes.presenting_changed.connect(self._fit_presentation)
        bench.panes.simple_changed.connect(self._fit_view)
        bench.runs.recorded.connect(lambda: self.source.setFocus())
        self._show_page()
        if preferences.problem:
            bench.notify(preferences.problem, "warning", key="preferences")

    def _lay_out(self) -> None:
        self.bench.panes.area.setCentralWidget(self.source)
        self._workspace = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._workspace.setContentsMargins(6, 0, 6, 0)
        self._workspace.addWidget(self.bench.panes.area)
        self._workspace.addWidget(self.timeline)
        self._workspace.addWidget(self.simple.scrubber)
        self._workspace.setStretchFactor(0, 1)
        self._workspace.splitterMoved.connect(self._keep_timeline_size)
        self.timeline.height_wanted.connect(self._size_timeline)
        self.bench.actions["reset-layout"].triggered.connect(lambda: self._size_timeline(True))
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self._workspace)
        self.setCentralWidget(self._pages)
        self.addToolBar(self.toolbar)
        self.addToolBar(self.simple)
        self.setStatusBar(self.status)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setAcceptDrops(True)
        self.source.view.setAcceptDrops(False)
        stored = QByteArray.fromBase64(self.bench.preferences.get("geometry", "").encode())
        if not self.restoreGeometry(stored):
            room = self.screen().availableSize() - QSize(0, _TITLE_BAR_HEIGHT)
            self.resize(
                max(min(1280, room.width()), room.width() * 3 // 4),
                max(min(800, room.height()), room.height() * 4 // 5),
            )

    def _show_page(self) -> None:
        bench = self.bench
        is_open = bench.runs.settings is not None or bench.playhead.recording is not None
        slot = self.source.notice_slot if is_open else self.welcome.notice_slot
        if slot.indexOf(bench.notices) < 0:
            slot.addWidget(bench.notices)
            bench.notices.setVisible(bool(bench.notices.texts))
            self._pages.setCurrentWidget(self._workspace if is_open else self.welcome)
            self._fit_view()
            if is_open:
                self.source.setFocus()
                QTimer.singleShot(0, self, self._arrange)
        self.setWindowTitle(
            f"{bench.runs.name}[*] – Scrubjay" if bench.runs.name else "Scrubjay[*]"
        )
        self.setWindowModified(bool(bench.documents.unsaved()))

    def _fit_view(self) -> None:
        simple, is_open = self.bench.panes.simple, self._pages.currentWidget() is self._workspace
        self.toolbar.setVisible(is_open and not simple)
        self.simple.setVisible(is_open and simple)
        self.timeline.setHidden(simple)
        self.simple.scrubber.setVisible(simple)
        self.status.ending.setHidden(simple)
        self._size_timeline()

    def _fit_presentation(self) -> None:
        presenting = self.bench.panes.presenting
        self.status.setHidden(presenting)
        self._workspace.setContentsMargins(6, 0, 6, 6 if presenting else 0)

    def _arrange(self) -> None:
        if self._workspace.isVisible():
            self._size_timeline()
            self.bench.panes.arrange()

    def _keep_timeline_size(self) -> None:
        self._timeline_was_sized = True

    def _size_timeline(self, reset: bool = False) -> None:
        self._timeline_was_sized &= not reset
        if not self._timeline_was_sized and not self.bench.panes.simple:
            height = self.timeline.sizeHint().height()
            self._workspace.setSizes(
                [self._workspace.height() - self._workspace.handleWidth() - height, height, 0]
            )

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._arrange()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.status.cancel()
            if self.source.editing and self.source.view.hasFocus():
                self.source.toggle_editing()
            self.source.setFocus()
        elif self.source.editing and self.source.view.hasFocus():
            # An arrow at the edge of the text is no wish to move in time.
            event.accept()
        elif not self.bench.actions.take_key(event):
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.BackButton:
            self.bench.playhead.go_back()
        elif event.button() == Qt.MouseButton.ForwardButton:
            self.bench.playhead.go_forward()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier and event.angleDelta().y():
            self._view.zoom_by(event.angleDelta().y() / 120)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(_dropped_file(event.mimeData()) is not None)

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _dropped_file(event.mimeData()):
            event.acceptProposedAction()
            self.bench.open(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        bench = self.bench
        if not self._closed and not all(
            check() for check in (*bench.close_checks, bench.documents.may_close)
        ):
            event.ignore()
            return
        self.shut_down()

    def shut_down(self) -> None:
        """Stop all work and remember the layout, without asking anything."""
        if self._closed:
            return
        self._closed, bench = True, self.bench
        bench.panes.remember()
        bench.preferences.set("geometry", bytes(self.saveGeometry().toBase64().data()).decode())
        bench.documents.write_drafts()
        bench.runs.abandon()
        bench.jobs.cancel_all()
        bench.closing.emit()
        bench.jobs.wait()
        bench.runs.close()


def _dropped_file(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)
