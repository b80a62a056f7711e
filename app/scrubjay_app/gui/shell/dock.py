"""One dock, whose header holds the tabs of every dock that it is stacked with."""

from PySide6.QtCore import QCoreApplication, QEvent, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QEnterEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QDockWidget, QFrame, QTabBar, QWidget

from scrubjay_app.gui.shell.contributions import Pane
from scrubjay_app.gui.widgets.basic import column, icon_button, literal, restyle, row


class _Tabs(QTabBar):
    """Its own tab is a handle to drag the dock by. Another's tab brings that dock forward."""

    def __init__(self) -> None:
        super().__init__()
        self.setExpanding(False)
        self.setUsesScrollButtons(False)
        self.setElideMode(Qt.TextElideMode.ElideRight)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.sizeHint().height())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.tabAt(event.position().toPoint()) in (-1, self.currentIndex()):
            event.ignore()
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        event.ignore()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        event.ignore()


class Dock(QDockWidget):
    enlarging_wanted = Signal()

    def __init__(self, pane: Pane) -> None:
        super().__init__(pane.title)
        self.pane = pane
        self.setObjectName(pane.id)
        self._group: list[Dock] = []
        self._tabs = _Tabs()
        self._tabs.setAccessibleName(f"Tabs beside {pane.title}")
        self._tabs.currentChanged.connect(self._switch)
        closer = icon_button("close", f"Close {pane.title}", self.close, size=12)
        enlarger = icon_button(
            "enlarge", "Enlarge, or put back", self.enlarging_wanted.emit, size=12
        )
        self._tools = (enlarger, closer)
        for tool in self._tools:
            tool.hide()
            tool.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        header = self._header = QFrame()
        header.setObjectName("paneHeader")
        header.setLayout(row(self._tabs, None, enlarger, closer, margins=(5, 0, 5, 0), spacing=0))
        self.setTitleBarWidget(header)
        self._body = QFrame()
        self._body.setObjectName("paneBody")
        self._body.setLayout(column(pane.widget, margins=(2, 2, 2, 6)))
        self._body.setMinimumWidth(120)
        self.setWidget(self._body)
        if not pane.widget.accessibleName():
            pane.widget.setAccessibleName(pane.title)
        pane.widget.hide()
        self.visibilityChanged.connect(self._set_in_view)
        self.topLevelChanged.connect(self._set_floating)

    def set_group(self, group: list["Dock"]) -> None:
        if group == self._group:
            return
        self._group = group
        with QSignalBlocker(self._tabs):
            while self._tabs.count():
                self._tabs.removeTab(0)
            for dock in group:
                self._tabs.addTab(literal(dock.pane.title))
            self._tabs.setCurrentIndex(group.index(self))
        # Before Qt 6.10.1 a hidden bar does not report its new size, and stays without height.
        self._tabs.updateGeometry()
        self._offer_tabs_to_keyboard()

    def take_focus(self) -> None:
        self.pane.widget.show()
        first = self.pane.widget.focusProxy() or self.pane.widget
        inside: list[QWidget] = [first, *self.pane.widget.findChildren(QWidget)]
        for widget in inside:
            if widget.isVisible() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
                widget.setFocus()
                return

    def enterEvent(self, event: QEnterEvent) -> None:
        for tool in self._tools:
            tool.show()

    def leaveEvent(self, event: QEvent) -> None:
        for tool in self._tools:
            tool.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Qt stops at a floating dock, and the keys that move in time belong to the window.
        if self.isFloating() and (area := self.parentWidget()):
            QCoreApplication.sendEvent(area.window(), event)
        else:
            super().keyPressEvent(event)

    def _set_floating(self, floating: bool) -> None:
        for part in (self._header, self._body):
            restyle(part, "floating", floating)

    def _switch(self, index: int) -> None:
        chosen, had_focus = self._group[index], self._tabs.hasFocus()
        with QSignalBlocker(self._tabs):
            self._tabs.setCurrentIndex(self._group.index(self))
        chosen.raise_()
        if had_focus:
            chosen._tabs.setFocus()

    def _set_in_view(self, in_view: bool) -> None:
        # Qt only moves a covered dock off screen. Hiding its contents spares them all work.
        self.pane.widget.setVisible(in_view)
        self._offer_tabs_to_keyboard()

    def _offer_tabs_to_keyboard(self) -> None:
        is_useful = len(self._group) > 1 and not self.pane.widget.isHidden()
        self._tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus if is_useful else Qt.FocusPolicy.NoFocus)
