"""Turns `Action` rows into menu items, toolbar buttons and shortcuts."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QKeyCombination, QObject, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QMainWindow, QMenu

from scrubjay_app.gui.shell.contributions import Action
from scrubjay_app.gui.shell.mac_keys import on_a_mac
from scrubjay_app.gui.widgets.basic import tip
from scrubjay_app.gui.widgets.theme import theme

_MENUS = ("File", "Edit", "View", "Run", "Go", "Predict", "Assistant", "Lesson", "Help")
_LAST_GROUP = "last"
_IS_MAC = sys.platform == "darwin"
# Lists, buttons and tabs use these too, so they are ours only when the focused widget passes.
_SHARED_KEYS = ("Left", "Right", "Up", "Down", "Space", "Home", "End")


class Actions(QObject):
    added = Signal(object)

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._rows: dict[str, tuple[Action, QAction]] = {}
        self._menus: dict[str, QMenu] = {}
        self._groups: dict[str, dict[str, list[QAction]]] = {}
        for title in _MENUS:
            menu = self._menus[title] = window.menuBar().addMenu(title)
            # What a mnemonic would do, without a row of underlines. On macOS it has no key.
            opener = QShortcut(QKeySequence.mnemonic(f"&{title}"), window)
            opener.activated.connect(partial(window.menuBar().setActiveAction, menu.menuAction()))
            menu.menuAction().setVisible(False)
        theme().changed.connect(self._dress)

    def __getitem__(self, id: str) -> QAction:
        return self._rows[id][1]

    def __iter__(self) -> Iterator[Action]:
        return (row for row, _ in self._rows.values())

    def add(self, row: Action) -> QAction:
        if _IS_MAC:
            row = replace(row, keys=tuple(map(on_a_mac, row.keys)))
        action = QAction(row.text, self)
        action.setObjectName(row.id)
        action.setShortcuts([QKeySequence(keys) for keys in row.keys if not _is_shared(keys)])
        if row.keys and action.shortcut().isEmpty():
            action.setText(f"{row.text}\t{key_names(row)}")
        action.setIconVisibleInMenu(False)
        action.setToolTip(tip(_describe(row)))
        if row.icon:
            action.setIcon(theme().icon(row.icon))
        if row.checked is None:
            action.triggered.connect(lambda: row.run())
        else:
            action.setCheckable(True)
            action.setChecked(row.checked)
            action.triggered.connect(lambda: row.run(action.isChecked()))
        if row.enabled:
            action.setEnabled(row.enabled())
        self._rows[row.id] = (row, action)
        # On the window too, so that its keys work while the menu bar is hidden.
        self._window.addAction(action)
        if row.menu:
            self._place(action, row.menu, row.group)
        self.added.emit(row)
        return action

    def menu(self, path: str, group: str = "") -> QMenu:
        if path not in self._menus:
            parent, _, title = path.rpartition("/")
            menu = self._menus[path] = QMenu(title, self._window)
            if parent:
                self._place(menu.menuAction(), parent, group)
            else:
                self._window.menuBar().insertMenu(self._menus["Help"].menuAction(), menu)
        return self._menus[path]

    def take_key(self, event: QKeyEvent) -> bool:
        """Run the action for a key that no widget wanted."""
        modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        pressed = QKeySequence(QKeyCombination(modifiers, Qt.Key(event.key()))).toString()
        for row, action in self._rows.values():
            if pressed in row.keys and _is_shared(pressed) and action.isEnabled():
                action.trigger()
                return True
        return False

    def refresh(self) -> None:
        for row, action in self._rows.values():
            if row.enabled:
                action.setEnabled(row.enabled())

    def _place(self, action: QAction, path: str, group: str) -> None:
        menu = self.menu(path, group)
        menu.menuAction().setVisible(True)
        groups = self._groups.setdefault(path, {})
        groups.setdefault(group, []).append(action)
        for old in menu.actions():
            menu.removeAction(old)
        for name in sorted(groups, key=lambda name: name == _LAST_GROUP):
            if not menu.isEmpty():
                menu.addSeparator()
            menu.addActions(groups[name])

    def _dress(self) -> None:
        for row, action in self._rows.values():
            if row.icon:
                action.setIcon(theme().icon(row.icon))


def _is_shared(keys: str) -> bool:
    return keys.removeprefix("Shift+") in _SHARED_KEYS


def key_names(row: Action) -> str:
    native = QKeySequence.SequenceFormat.NativeText
    return " or ".join(QKeySequence(keys).toString(native) for keys in row.keys)


def _describe(row: Action) -> str:
    title = row.text.replace("&", "").rstrip("…")
    if row.keys:
        title += f"  ({key_names(row)})"
    return f"{title}\n{row.tip}" if row.tip else title
