"""Keeps the panes at their remembered sizes while a new window settles.

A window is laid out before the desktop maximizes it, and before the timeline knows its height.
Qt shares each such change out unevenly, and the result would be remembered in its turn, so the
panes would drift further at every start.
"""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QMainWindow

from scrubjay_app.gui.shell.dock import Dock

Shares: TypeAlias = dict[str, list[float]]
"""For each open pane, its share of the width and of the height."""

_SETTLING_MILLISECONDS = 3000


def measure(area: QMainWindow, docks: Iterable[Dock]) -> Shares:
    shares: Shares = {}
    for dock in docks:
        # A dock behind another's tab keeps whatever size it last had.
        if not (dock.isHidden() or dock.isFloating() or dock.pane.widget.isHidden()):
            share = [dock.width() / max(1, area.width()), dock.height() / max(1, area.height())]
            shares |= {each.objectName(): share for each in (dock, *area.tabifiedDockWidgets(dock))}
    return shares


def restore(area: QMainWindow, docks: Iterable[Dock], stored: dict[str, Any]) -> None:
    known = [dock for dock in docks if not dock.isHidden() and _is_share(stored.get(dock.pane.id))]
    across = (Qt.DockWidgetArea.BottomDockWidgetArea, Qt.DockWidgetArea.TopDockWidgetArea)
    sides = [dock for dock in known if area.dockWidgetArea(dock) not in across]
    widths = [round(stored[dock.pane.id][0] * area.width()) for dock in sides]
    heights = [round(stored[dock.pane.id][1] * area.height()) for dock in known]
    area.resizeDocks(sides, widths, Qt.Orientation.Horizontal)
    area.resizeDocks(known, heights, Qt.Orientation.Vertical)


def _is_share(stored: object) -> bool:
    match stored:
        case [float(width), float(height)]:
            return 0 < width <= 1 and 0 < height <= 1
    return False


class Settling(QObject):
    """Calls `fit` whenever the area is resized, for a moment or until the user drags a divider."""

    def __init__(self, area: QMainWindow) -> None:
        super().__init__(area)
        self._area = area
        self._fit: Callable[[], object] = lambda: None
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(lambda: self._fit())

    def begin(self, fit: Callable[[], object]) -> None:
        self._fit = fit
        self._area.installEventFilter(self)
        QTimer.singleShot(_SETTLING_MILLISECONDS, self, self.end)

    def end(self) -> None:
        self._area.removeEventFilter(self)
        self._soon.stop()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._soon.start()
        elif event.type() == QEvent.Type.MouseButtonPress:
            self.end()
        return False
