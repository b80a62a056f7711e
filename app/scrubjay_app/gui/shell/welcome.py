"""The first page: what Scrubjay is for, something to try, and the way back to recent work."""

import json
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QScrollArea, QWidget

from scrubjay_app.gui.shell.contributions import WelcomeEntry
from scrubjay_app.gui.shell.simple_view import OFFER, PREFERENCE
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import ElidedLabel, button, card, column, label, row, tip
from scrubjay_app.gui.widgets.theme import RESOURCES, theme

_ACROSS = 3


class Tile(QPushButton):
    def __init__(self, entry: WelcomeEntry) -> None:
        super().__init__()
        px = theme().px
        self.setObjectName("tile")
        self.setAccessibleName(entry.title)
        self.setAccessibleDescription(entry.detail)
        self.setToolTip(tip(f"{entry.title}\n{entry.detail}"))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAutoDefault(True)
        words = column(
            None,
            ElidedLabel(entry.title, "heading"),
            ElidedLabel(entry.detail, "muted"),
            None,
            spacing=px(3),
        )
        parts = row(
            _picture(entry.icon or "file", "accent", 22),
            words,
            margins=(px(14), 0, px(10), 0),
            spacing=px(12),
        )
        parts.setStretch(1, 1)
        self.setLayout(parts)
        self.clicked.connect(lambda: entry.run())

    def minimumSizeHint(self) -> QSize:
        return QSize(theme().px(120), theme().px(62))

    def sizeHint(self) -> QSize:
        return QSize(theme().px(300), theme().px(62))


class WelcomePage(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self._opened_sections: set[str] = set()
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setAccessibleName("Welcome")
        self._scroller.setObjectName("page")
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.notice_slot = column()
        self.setLayout(column(self.notice_slot, self._scroller))
        bench.welcome_changed.connect(self._build_if_seen)
        theme().changed.connect(self._build_if_seen)

    def showEvent(self, event: QShowEvent) -> None:
        self._build_if_seen()

    def _entries(self) -> Iterable[WelcomeEntry]:
        files = self._bench.files
        for path in files.recent:
            folder = str(path.parent).replace(str(Path.home()), "~", 1)
            icon = {".jay": "history", ".lesson": "book"}.get(path.suffix, "file")
            yield WelcomeEntry("Recent", path.name, folder, partial(self._bench.open, path), icon)
        yield from examples(self._bench)
        yield from self._bench.welcome_entries

    def _build_if_seen(self) -> None:
        if not self.isVisible():
            return
        px = theme().px
        sections: dict[str, list[WelcomeEntry]] = {}
        for entry in self._entries():
            sections.setdefault(entry.section, []).append(entry)
        content = QWidget()
        content.setMaximumWidth(px(930))
        parts = column(self._heading(), margins=(px(16), px(12), px(16), px(36)), spacing=px(18))
        if self._bench.preferences.get(PREFERENCE, None) is None:
            parts.addWidget(self._offer())
        for title, entries in sections.items():
            parts.addWidget(self._section(title, entries))
        content.setLayout(parts)
        across = row(None, content, None)
        across.setStretch(1, 100)
        page = QWidget()
        page.setObjectName("page")
        page.setLayout(column(None, across, None))
        # Its own button may be what asked for this, so the old page must outlive the call.
        if old := self._scroller.takeWidget():
            old.setParent(self)
            old.deleteLater()
        self._scroller.setWidget(page)
        self.setFocus()

    def _heading(self) -> QWidget:
        px, actions = theme().px, self._bench.actions
        words = column(
            None,
            label("Scrubjay", "display"),
            label(
                "Record a Python program once. Then go anywhere in its run, forward or back.",
                "muted",
                wrap=True,
            ),
            None,
            spacing=px(2),
        )
        opener = button("Open a Script…", actions["open"].trigger, primary=True, icon="open")
        opener.setToolTip("Or drop a script or a recording anywhere on this window.")
        parts = row(
            _picture("scrubjay", "text", 72),
            words,
            button("New Script", actions["new"].trigger),
            opener,
            margins=(0, 0, 0, px(8)),
            spacing=px(8),
        )
        parts.insertSpacing(1, px(8))
        parts.setStretch(2, 1)
        heading = QWidget()
        heading.setLayout(parts)
        return heading

    def _offer(self) -> QWidget:
        def decline() -> None:
            self._bench.preferences.set(PREFERENCE, False)
            self._build_if_seen()

        px, frame = theme().px, card()
        parts = row(
            label(OFFER, wrap=True),
            button("No, Thanks", decline, flat=True),
            button("Use the Simple View", self._bench.actions["simple-view"].trigger),
            margins=(px(14), px(8), px(8), px(8)),
        )
        parts.setStretch(0, 1)
        frame.setObjectName("notice")
        frame.setProperty("tone", "accent")
        frame.setLayout(parts)
        return frame

    def _section(self, title: str, entries: list[WelcomeEntry]) -> QWidget:
        at_first = _ACROSS * (2 if title == "Examples" else 1)
        shown = entries if title in self._opened_sections else entries[:at_first]
        top = row(label(title, "heading"), None, margins=(theme().px(2), 0, 0, 0))
        if len(shown) < len(entries):
            top.addWidget(
                button(f"Show All {len(entries)}", partial(self._open_section, title), flat=True)
            )
        grid = QGridLayout()
        grid.setSpacing(theme().px(8))
        for number in range(_ACROSS):
            grid.setColumnStretch(number, 1)
        for number, entry in enumerate(shown):
            grid.addWidget(Tile(entry), *divmod(number, _ACROSS))
        section = QWidget()
        section.setLayout(column(top, grid, spacing=theme().px(7)))
        return section

    def _open_section(self, title: str) -> None:
        self._opened_sections.add(title)
        self._build_if_seen()


def examples(bench: Workbench) -> list[WelcomeEntry]:
    listed = json.loads((RESOURCES / "examples" / "examples.json").read_text(encoding="utf-8"))
    return [
        WelcomeEntry(
            "Examples",
            each["title"],
            each["detail"],
            partial(bench.files.open_example, each["file"]),
            each["icon"],
        )
        for each in listed
    ]


def _picture(icon: str, tone: str, size: int) -> QLabel:
    made = QLabel()
    side = theme().px(size)
    made.setPixmap(theme().icon(icon, tone).pixmap(side, side))
    return made
