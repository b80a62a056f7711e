"""The docks: their default places, what is remembered of them, and the presentation layout."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QByteArray, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QMainWindow

from scrubjay_app.gui.shell import dock_sizes
from scrubjay_app.gui.shell.actions import Actions
from scrubjay_app.gui.shell.contributions import Action, Pane
from scrubjay_app.gui.shell.dock import Dock
from scrubjay_app.gui.shell.preferences import Preferences
from scrubjay_app.gui.widgets.basic import when_on_screen
from scrubjay_app.gui.widgets.theme import theme

_Area = Qt.DockWidgetArea
_AREAS = {
    "upper-left": _Area.LeftDockWidgetArea,
    "left": _Area.LeftDockWidgetArea,
    "right": _Area.RightDockWidgetArea,
    "lower-right": _Area.RightDockWidgetArea,
    "bottom": _Area.BottomDockWidgetArea,
}
# Each place's share of the width and the height.
_SHARES = {
    "upper-left": (0.18, 0.3),
    "left": (0.18, 0.7),
    "right": (0.335, 0.48),
    "lower-right": (0.335, 0.52),
    "bottom": (0.0, 0.25),
}
_ANSWER_HEIGHT = 180
_LAYOUT_FORMAT = 1
_PRESENTATION_ZOOM = 1.4
_SIMPLE_PANES = ("objects", "output")


class Panes(QObject):
    presenting_changed = Signal()
    simple_changed = Signal()

    def __init__(self, actions: Actions, preferences: Preferences, parent: QObject) -> None:
        super().__init__(parent)
        self.area = QMainWindow()
        self.area.setObjectName("docks")
        self.area.setWindowFlags(Qt.WindowType.Widget)
        self.area.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.area.setCorner(Qt.Corner.BottomLeftCorner, _Area.LeftDockWidgetArea)
        self.area.setCorner(Qt.Corner.BottomRightCorner, _Area.RightDockWidgetArea)
        self.area.setDockOptions(
            QMainWindow.DockOption.AllowTabbedDocks | QMainWindow.DockOption.AllowNestedDocks
        )
        self._actions = actions
        self._preferences = preferences
        self._docks: dict[str, Dock] = {}
        self._arranged = False
        self._shown_early: list[Dock] = []
        self._before_presenting: tuple[QByteArray, str, float] | None = None
        self._before_enlarging: QByteArray | None = None
        self._before_simplifying: QByteArray | None = None
        self.simple = False
        self._settling = dock_sizes.Settling(self.area)
        self._header_timer = QTimer(self, singleShot=True, interval=0)
        self._header_timer.timeout.connect(self._update_headers)

    @property
    def presenting(self) -> bool:
        return self._before_presenting is not None

    def add(self, pane: Pane) -> None:
        dock = self._docks[pane.id] = Dock(pane)
        self._put(dock)
        dock.setVisible(self._is_default(dock))
        dock.enlarging_wanted.connect(lambda: self.enlarge(pane.id))
        dock.visibilityChanged.connect(self._rearranged)
        dock.dockLocationChanged.connect(self._rearranged)
        self._actions.add(
            Action(
                f"pane.{pane.id}",
                pane.title,
                lambda: self.show(pane.id, focus=True),
                menu="View/Panes",
                group=pane.place.rpartition("-")[2],
                keys=pane.keys,
            )
        )
        if self._arranged:
            self._raise_defaults()
            self._update_headers()

    def show(self, id: str, focus: bool = False) -> None:
        if dock := self._docks.get(id):
            was_hidden = dock.isHidden()
            dock.show()
            dock.raise_()
            self._update_headers()
            if not self._arranged:
                self._shown_early.append(dock)
            elif was_hidden:
                self._make_room(dock)
                if self.simple and dock.pane.place != "bottom":
                    self._share_space()
            if focus:
                dock.take_focus()

    def heighten(self, id: str) -> None:
        """Give a pane at the bottom the height that it would get on opening."""
        if (dock := self._docks.get(id)) and self._arranged:
            self._settling.end()
            self._make_room(dock)

    def offer(self, id: str) -> None:
        """Add a pane's tab without turning to it."""
        if (dock := self._docks.get(id)) and dock.isHidden():
            in_front = [d for d in self._docks.values() if d.pane.widget.isVisible()]
            dock.show()
            for other in in_front:
                other.raise_()
            self._update_headers()

    def hide(self, id: str) -> None:
        if dock := self._docks.get(id):
            gives_back_room = dock.pane.width and not dock.isHidden() and not self.presenting
            tabs = self.area.tabifiedDockWidgets(dock)
            beside = [each for each in tabs if isinstance(each, Dock) and not each.isHidden()]
            dock.hide()
            if gives_back_room and beside and self._arranged:
                width = self._width_for(beside[0])
                self.area.resizeDocks(beside[:1], [width], Qt.Orientation.Horizontal)
                side = self.area.dockWidgetArea(dock)
                self._share_height([d for d in self._leaders() if _AREAS[d.pane.place] == side])
            self._update_headers()

    def is_shown(self, id: str) -> bool:
        return id in self._docks and not self._docks[id].isHidden()

    def enlarge(self, id: str) -> None:
        """Give one pane half the window, beside the source. The next call puts everything back."""
        dock, layout = self._docks[id], self._before_enlarging
        self._before_enlarging = None if layout else self._layout()
        if layout:
            self.area.restoreState(layout, _LAYOUT_FORMAT)
        else:
            group = [dock, *self.area.tabifiedDockWidgets(dock)]
            for other in self._docks.values():
                if other not in group:
                    other.hide()
            if self.area.dockWidgetArea(dock) in (
                _Area.BottomDockWidgetArea,
                _Area.TopDockWidgetArea,
            ):
                self.area.resizeDocks([dock], [self.area.height() // 2], Qt.Orientation.Vertical)
            else:
                self.area.resizeDocks(
                    [dock], [self.area.width() * 5 // 9], Qt.Orientation.Horizontal
                )
        self.show(id)

    def enlarge_focused(self) -> None:
        self.enlarge(self._focused() or "objects")

    def hide_focused(self) -> None:
        self.hide(self._focused())

    def _focused(self) -> str:
        focus = self.area.focusWidget()
        return next((id for id, d in self._docks.items() if focus and d.isAncestorOf(focus)), "")

    def present(self, ids: Sequence[str] | None) -> None:
        """Large type, high contrast and only these panes. None puts everything back."""
        if ids is not None:
            if self._before_presenting is None:
                self._before_presenting = (self._layout(), theme().scheme, theme().zoom)
                self._before_enlarging = None
                theme().choose("contrast", max(theme().zoom, _PRESENTATION_ZOOM))
            for id, dock in self._docks.items():
                dock.setVisible(id in ids)
            self._share_space()
        elif self._before_presenting is not None:
            layout, scheme, zoom = self._before_presenting
            self._before_presenting = None
            theme().choose(scheme, zoom)
            self.area.restoreState(layout, _LAYOUT_FORMAT)
        self._update_headers()
        self.presenting_changed.emit()

    def simplify(self, simple: bool) -> None:
        """Keep only the panes that a beginner needs, or bring the full layout back."""
        if simple == self.simple:
            return
        self.present(None)
        kept = [id for id, d in self._docks.items() if d.pane.survives_reset and not d.isHidden()]
        layout, self._before_simplifying = self._before_simplifying, None
        if simple and self._arranged:
            self._before_simplifying = self._layout()
        self.simple = simple
        self.simple_changed.emit()
        if layout:
            self.area.restoreState(layout, _LAYOUT_FORMAT)
            for id, dock in self._docks.items():
                if dock.pane.survives_reset:
                    (self.show if id in kept else self.hide)(id)
        else:
            self.reset()

    def named_in(self, text: str) -> list[str]:
        """The panes that a text speaks of, as "the Objects pane" or "the Call Stack", in order."""
        names = {
            id: dock.pane.title if " " in dock.pane.title else f"{dock.pane.title} pane"
            for id, dock in self._docks.items()
        }
        return sorted(
            (id for id in names if names[id] in text), key=lambda id: text.find(names[id])
        )

    def in_front(self) -> list[str]:
        return [id for id, dock in self._docks.items() if dock.pane.widget.isVisible()]

    def _is_default(self, dock: Dock) -> bool:
        return dock.pane.id in _SIMPLE_PANES if self.simple else dock.pane.shown

    def arrange(self) -> None:
        """Once the area has its size: bring back the remembered layout, or make the default."""
        if self._arranged:
            return
        self._arranged = True
        wanted = [dock for dock in self._shown_early if not dock.isHidden()]
        self._raise_defaults()
        stored = QByteArray.fromBase64(self._preferences.get("layout", "").encode())
        # Qt would put a pane that the stored layout does not know in an odd place.
        fits = self._preferences.get("panes", [""]) == list(self._docks)
        is_usual = not (self.presenting or self.simple)
        restored = is_usual and fits and self.area.restoreState(stored, _LAYOUT_FORMAT)
        if not restored:
            self._share_space()
        for dock in self._docks.values():
            if not (dock.pane.shown or dock.pane.remembered or self.presenting):
                self.hide(dock.pane.id)
            elif dock.isFloating() and not dock.isHidden():
                dock.hide()
                when_on_screen(self.area.window(), dock.show)
        for dock in wanted:
            self.show(dock.pane.id)
        self._update_headers()
        self._settling.begin(partial(self._fit, restored))

    def _fit(self, as_remembered: bool) -> None:
        if self.presenting or self._before_enlarging:
            return
        if as_remembered:
            dock_sizes.restore(self.area, self._docks.values(), self._preferences.get("sizes", {}))
        else:
            self._share_space()
        for dock in self._docks.values():
            if not (dock.isHidden() or dock.pane.shown):
                self._make_room(dock)

    def reset(self) -> None:
        self._settling.end()
        self.present(None)
        if layout := self._before_enlarging:
            self.area.restoreState(layout, _LAYOUT_FORMAT)
        self._before_enlarging = None
        kept = [id for id, d in self._docks.items() if d.pane.survives_reset and not d.isHidden()]
        for dock in self._docks.values():
            dock.setFloating(False)
            self.area.removeDockWidget(dock)
        for dock in self._docks.values():
            self._put(dock)
            dock.setVisible(self._is_default(dock))
        self._raise_defaults()
        self._share_space()
        for id in kept:
            self.show(id)
        self._update_headers()

    def remember(self) -> None:
        layout = self._before_presenting[0] if self._before_presenting else self._layout()
        if self._arranged and not self.simple:
            self._preferences.set("panes", list(self._docks))
            self._preferences.set("sizes", self._sizes())
            self._preferences.set("layout", bytes(layout.toBase64().data()).decode())

    def _sizes(self) -> dock_sizes.Shares:
        """The old ones stand if the layout is only for the moment, or a wide pane has pushed it."""
        is_pushed = any(
            dock.pane.width and not dock.isHidden()
            for dock in self._docks.values()
            if not dock.pane.shown
        )
        if self.presenting or self._before_enlarging or is_pushed or not self.area.isVisible():
            return self._preferences.get("sizes", {})
        return dock_sizes.measure(self.area, self._docks.values())

    def _layout(self) -> QByteArray:
        return self._before_enlarging or self.area.saveState(_LAYOUT_FORMAT)

    def _put(self, dock: Dock) -> None:
        earlier = list(self._docks.values())
        earlier = earlier[: earlier.index(dock)]
        fellows = [other for other in earlier if other.pane.place == dock.pane.place]
        self.area.addDockWidget(_AREAS[dock.pane.place], dock)
        if fellows:
            self.area.tabifyDockWidget(fellows[-1], dock)

    def _leaders(self) -> list[Dock]:
        """The first open dock of each place."""
        open_docks = [dock for dock in reversed(self._docks.values()) if not dock.isHidden()]
        return list({dock.pane.place: dock for dock in open_docks}.values())

    def _raise_defaults(self) -> None:
        for dock in self._leaders():
            dock.raise_()

    def _share_space(self) -> None:
        docks = self._leaders()
        sides = [dock for dock in docks if dock.pane.place != "bottom"]
        widths = [
            max(
                max(self._width_for(other), self._wanted_width(other))
                for other in sides
                if _AREAS[other.pane.place] == _AREAS[dock.pane.place]
            )
            for dock in sides
        ]
        self.area.resizeDocks(sides, widths, Qt.Orientation.Horizontal)
        self._share_height(docks)

    def _share_height(self, docks: list[Dock]) -> None:
        shares = _SHARES | {"bottom": (0.0, 0.27)} if self.simple else _SHARES
        heights = [round(shares[dock.pane.place][1] * self.area.height()) for dock in docks]
        self.area.resizeDocks(docks, heights, Qt.Orientation.Vertical)

    def _width_for(self, dock: Dock) -> int:
        most = 0.26 if self.presenting or (self.simple and self.is_shown("lesson")) else 1
        return round(min(_SHARES[dock.pane.place][0], most) * self.area.width())

    def _wanted_width(self, dock: Dock) -> int:
        return min(theme().px(dock.pane.width), self.area.width() * 3 // 10)

    def _make_room(self, dock: Dock) -> None:
        if self.area.dockWidgetArea(dock) == _Area.BottomDockWidgetArea:
            wanted = min(theme().px(_ANSWER_HEIGHT), self.area.height() * 2 // 5)
            if (
                middle := self.area.centralWidget()
            ) and self.area.height() - middle.height() < wanted:
                self.area.resizeDocks([dock], [wanted], Qt.Orientation.Vertical)
        beside = [dock, *self.area.tabifiedDockWidgets(dock)]
        width = max((other.width() for other in beside[1:] if not other.isHidden()), default=0)
        if width < self._wanted_width(dock):
            self.area.resizeDocks([dock], [self._wanted_width(dock)], Qt.Orientation.Horizontal)

    def _rearranged(self) -> None:
        self._header_timer.start()

    def _update_headers(self) -> None:
        for dock in self._docks.values():
            beside = self.area.tabifiedDockWidgets(dock)
            docks = self._docks.values()
            dock.set_group([d for d in docks if d is dock or (d in beside and not d.isHidden())])
