"""The View and Help menus."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QDialog, QMessageBox

from scrubjay_app.gui.shell.actions import key_names
from scrubjay_app.gui.shell.contributions import Action
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import column, size_dialog
from scrubjay_app.gui.widgets.row_list import RowList
from scrubjay_app.gui.widgets.rows import Row, RowColumn, Span
from scrubjay_app.gui.widgets.theme import theme

_SCHEMES = {
    "system": "Follow the System",
    "light": "Light",
    "dark": "Dark",
    "contrast": "High Contrast",
}
_ZOOM_STEP = 0.1


class ViewCommands(QObject):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._bench = bench
        window = bench.window
        for action in (
            Action(
                "enlarge",
                "Enlarge the Pane, or Put It Back",
                bench.panes.enlarge_focused,
                menu="View",
                keys=("F4",),
                group="panes",
            ),
            Action(
                "close-pane",
                "Close the Pane",
                bench.panes.hide_focused,
                menu="View",
                keys=("Shift+Esc",),
                group="panes",
            ),
            Action(
                "reset-layout", "Reset the Layout", bench.panes.reset, menu="View", group="panes"
            ),
            Action(
                "zoom-in",
                "Zoom In",
                partial(self.zoom_by, 1),
                menu="View",
                keys=("Ctrl++", "Ctrl+="),
                group="zoom",
            ),
            Action(
                "zoom-out",
                "Zoom Out",
                partial(self.zoom_by, -1),
                menu="View",
                keys=("Ctrl+-",),
                group="zoom",
            ),
            Action(
                "zoom-reset",
                "Actual Size",
                partial(self._zoom_to, 1.0),
                menu="View",
                keys=("Ctrl+0",),
                group="zoom",
            ),
            Action(
                "full-screen", "Full Screen", self._toggle_full_screen, menu="View", group="last"
            ),
            Action("keys", "Keys", lambda: KeysDialog(bench).open(), menu="Help", keys=("F1",)),
            Action("about", "About Scrubjay", self._about, menu="Help", group="last"),
        ):
            bench.actions.add(action)
        bench.actions.menu("View/Panes", "panes")
        bench.actions.menu("View/Theme", "zoom")
        schemes = QActionGroup(window)
        for name, title in _SCHEMES.items():
            choose = partial(self._choose_scheme, name)
            action = Action(
                f"theme-{name}", title, choose, menu="View/Theme", checked=theme().scheme == name
            )
            schemes.addAction(bench.actions.add(action))

    def zoom_by(self, steps: float) -> None:
        self._zoom_to(theme().zoom + steps * _ZOOM_STEP)

    def _zoom_to(self, zoom: float) -> None:
        theme().choose(zoom=zoom)
        self._bench.say(f"Zoom {theme().zoom:.0%}")
        if not self._bench.panes.presenting:
            name = "simple zoom" if self._bench.panes.simple else "zoom"
            self._bench.preferences.set(name, theme().zoom)

    def _choose_scheme(self, name: str, _checked: bool) -> None:
        theme().choose(name)
        self._bench.preferences.set("theme", name)

    def _toggle_full_screen(self) -> None:
        window = self._bench.window
        if window.isFullScreen():
            window.showNormal()
        else:
            window.showFullScreen()

    def _about(self) -> None:
        from importlib.metadata import version

        QMessageBox.about(
            self._bench.window,
            "About Scrubjay",
            f"Scrubjay {version('scrubjay')}\n\nA time-travel debugger for Python, under the MIT "
            "licence.\nBuilt with Qt for Python. Set in Inter and JetBrains Mono.",
        )


class KeysDialog(QDialog):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench.window)
        self.setWindowTitle("Keys")
        size_dialog(self, 560, 560)
        self.finished.connect(self.deleteLater)
        menus: dict[str, list[Row]] = {"Go": [], "Run": []}
        for action in bench.actions:
            if action.keys:
                cells = [
                    [Span(action.text.rstrip("…"), code=False)],
                    [Span(key_names(action), "muted", code=False)],
                ]
                menus.setdefault(action.menu.rpartition("/")[2] or "Other", []).append(
                    Row(cells, depth=0, tips=[action.tip])
                )
        self.rows = RowList("Keys")
        self.rows.set_columns([RowColumn(share=3), RowColumn(share=2)])
        self.rows.show_rows(
            [
                row
                for title, rows in menus.items()
                for row in (Row([[Span(title, "accent", code=False)]]), *rows)
            ]
        )
        self.setLayout(column(self.rows, margins=(8, 8, 2, 8)))
