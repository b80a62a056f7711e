"""Record on the left, time in the middle, and search on the right."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QToolBar, QToolButton, QWidget

from scrubjay_app.gui.panes.questions.inquiry import Inquiry
from scrubjay_app.gui.panes.source.pane import SourcePane
from scrubjay_app.gui.shell.contributions import Action
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import ElidedLabel, button, restyle, row, tip
from scrubjay_app.gui.widgets.theme import theme

_TRANSPORT = (
    "continue-back",
    "step-out-back",
    "step-into-back",
    "step-over-back",
    "play",
    "step-over",
    "step-into",
    "step-out",
    "continue",
)


class Toolbar(QToolBar):
    def __init__(self, bench: Workbench, source: SourcePane, inquiry: Inquiry) -> None:
        super().__init__("Toolbar")
        self._bench = bench
        self._source = source
        self._inquiry = inquiry
        self._tools: list[QToolButton] = []
        self.setMovable(False)
        self.record = button("Record", self._record_or_stop)
        self.position = ElidedLabel(role="muted")
        self.search = QLineEdit()
        self.search.setAccessibleName("Search the run")
        self.search.setToolTip(
            tip("A value (42), a function (average), a condition (total < 0) or printed text")
        )
        self._glass = self.search.addAction(
            theme().icon("search"), QLineEdit.ActionPosition.LeadingPosition
        )
        self._extras = row(spacing=2)
        self._lay_out()
        self.search.returnPressed.connect(self._search)
        source.mode_changed.connect(self._show_what_is_searched)
        bench.actions.add(
            Action(
                "search",
                "Search",
                self._begin_search,
                menu="Edit",
                keys=("Ctrl+F",),
                group="search",
                enabled=self.search.isEnabled,
            )
        )
        bench.files.opened.connect(self.search.clear)
        bench.actions.added.connect(self._add_extra)
        bench.playhead.moved.connect(self._show_position)
        bench.playhead.recording_changed.connect(self._dress)
        bench.runs.progressed.connect(self._show_position)
        bench.runs.changed.connect(self._dress)
        theme().changed.connect(self._dress)
        self._dress()

    def _lay_out(self) -> None:
        transport = QWidget()
        transport.setObjectName("island")
        transport.setLayout(row(*map(self._tool, _TRANSPORT), margins=(4, 1, 4, 1), spacing=1))
        left, right = QWidget(), QWidget()
        left.setLayout(
            row(self._tool("open"), self.record, self._tool("run-settings"), None, spacing=4)
        )
        parts = row(self.position, None, self._extras, self.search, margins=(6, 0, 0, 0))
        right.setLayout(parts)
        # Both sides take the same room, so the buttons stay put whatever the position reads.
        for side in (left, right):
            side.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        parts = row(left, transport, right)
        parts.setStretch(0, 2)
        parts.setStretch(2, 3)
        whole = QWidget()
        whole.setLayout(parts)
        whole.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.addWidget(whole)

    def _tool(self, id: str) -> QToolButton:
        tool = QToolButton()
        tool.setDefaultAction(self._bench.actions[id])
        tool.setAccessibleName(self._bench.actions[id].text().partition("\t")[0])
        tool.setIconSize(QSize(theme().px(19), theme().px(19)))
        self._tools.append(tool)
        return tool

    def _add_extra(self, action: Action) -> None:
        if action.toolbar:
            tool = self._tool(action.id)
            tool.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
            tool.defaultAction().setIconText(action.text.replace("&", "").removeprefix("Show "))
            self._extras.addWidget(tool)
            self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        """In a narrow window, what the menus and the timeline also offer gives way."""
        width = self.width() / theme().zoom
        self.position.setVisible(width > 1010)
        for number in range(self._extras.count()):
            if (item := self._extras.itemAt(number)) and (tool := item.widget()):
                tool.setVisible(width > 1240)

    def _record_or_stop(self) -> None:
        self._bench.actions["stop" if self._bench.runs.running else "record"].trigger()

    def _search(self) -> None:
        text = self.search.text()
        if not self._source.editing:
            self._inquiry.search_asked.emit(text)
        elif not self._source.view.find_next(text):
            self._bench.say(f"{text} is not in this file.")

    def _show_what_is_searched(self) -> None:
        editing = self._source.editing
        self.search.setPlaceholderText("Find in the file" if editing else "Search the run")
        self.search.setEnabled(editing or self._bench.playhead.state is not None)
        self._bench.actions["search"].setEnabled(self.search.isEnabled())

    def _begin_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _dress(self) -> None:
        px, runs = theme().px, self._bench.runs
        is_next = self._bench.playhead.recording is None and not (
            runs.running or runs.offered_by_pane
        )
        self.record.setText("Stop" if runs.running else "Record")
        self.record.setToolTip(self._bench.actions["stop" if runs.running else "record"].toolTip())
        self.record.setIcon(
            theme().icon("stop" if runs.running else "record", "on_accent" if is_next else "bad")
        )
        self.record.setIconSize(QSize(px(16), px(16)))
        self.record.setMinimumWidth(px(92))
        restyle(self.record, "primary", is_next)
        self.search.setFixedWidth(px(170))
        # With a fixed size, new text does not make the whole window lay itself out again.
        self.position.setFixedSize(px(205), px(24))
        self._fit()
        self._show_what_is_searched()
        self._glass.setIcon(theme().icon("search", "muted"))
        self._bench.actions["play"].setIcon(theme().icon("play", "accent"))
        for tool in self._tools:
            tool.setIconSize(QSize(px(19), px(19)))
        self._bench.actions.refresh()
        self._show_position()

    def _show_position(self) -> None:
        playhead, run = self._bench.playhead, self._bench.runs.run
        if run is not None:
            text = (
                "Waiting for input" if run.waiting_for_input else f"Recording… {run.steps:,} steps"
            )
        elif playhead.state is None:
            text = ""
        else:
            text = f"Step {playhead.step:,}"
            text += f" of {playhead.last:,}" if playhead.horizon is None else ""
        self.position.setText(text)
