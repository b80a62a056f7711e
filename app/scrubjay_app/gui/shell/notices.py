"""Calm bars above the source, in place of message boxes."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAccessible, QAccessibleEvent
from PySide6.QtWidgets import QFrame, QWidget

from scrubjay_app.gui.shell.contributions import Tone
from scrubjay_app.gui.widgets.basic import Choice, button, column, icon_button, label, row, tip
from scrubjay_app.gui.widgets.prose import Prose

_MOST_SHOWN = 3
_LONGEST = 400
_GOOD_NEWS_MILLISECONDS = 10_000


class Notice(QFrame):
    def __init__(self, owner: "Notices", key: str, text: str, tone: Tone) -> None:
        super().__init__()
        self.text = text
        self.setObjectName("notice")
        self.setProperty("tone", tone)
        self.setAccessibleName(text)
        short = "\n".join(text[:_LONGEST].split("\n")[:4])
        words = label(short if short == text else f"{short}…", wrap=True)
        words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        words.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        words.setMinimumWidth(60)
        if short != text:
            words.setToolTip(tip(text))
        self._owner, self._key = owner, key
        self._parts = row(margins=(11, 4, 4, 4), spacing=2)
        self._parts.addWidget(words, 1)
        self._parts.addWidget(icon_button("close", "Dismiss", self.dismiss, size=12))
        self._lines = column(self._parts)
        self.setLayout(self._lines)

    def explain(self, words: str) -> None:
        self._lines.addLayout(row(Prose(words), margins=(11, 0, 11, 8)))

    def offer(self, choice: Choice) -> None:
        def take() -> None:
            self.dismiss()
            choice.run()

        self._parts.insertWidget(self._parts.count() - 1, button(choice.text, take, flat=True))

    def dismiss(self) -> None:
        self._owner.dismiss(self._key)


class Notices(QWidget):
    shown = Signal(str, str)
    """The text and the tone."""
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._notices: dict[str, Notice] = {}
        self._held_back: tuple[str, ...] = ()
        self._stack = column(margins=(6, 2, 6, 4), spacing=4)
        self.setLayout(self._stack)
        self.hide()

    @property
    def texts(self) -> list[str]:
        return [notice.text for notice in self._notices.values()]

    def show_notice(
        self, text: str, tone: Tone = "accent", choices: Sequence[Choice] = (), key: str = ""
    ) -> None:
        """It replaces the notice with the same key."""
        self.dismiss(key)
        if key in self._held_back:
            return
        if len(self._notices) >= _MOST_SHOWN:
            self.dismiss(next(iter(self._notices)))
        notice = self._notices[key] = Notice(self, key, text, tone)
        for choice in choices:
            notice.offer(choice)
        if tone == "good" and not choices:
            QTimer.singleShot(_GOOD_NEWS_MILLISECONDS, notice, notice.dismiss)
        self._stack.addWidget(notice)
        self.show()
        QAccessible.updateAccessibility(QAccessibleEvent(notice, QAccessible.Event.Alert))
        self.shown.emit(text, tone)
        self.changed.emit()

    def has(self, key: str) -> bool:
        return key in self._notices

    def hold_back(self, *keys: str) -> None:
        """Show no notice with these keys, until it is called again or the recording changes."""
        self._held_back = keys
        for key in keys:
            self.dismiss(key)

    def explain(self, key: str, words: str) -> None:
        """Add sentences, with `code` in backticks, under a notice that is still showing."""
        if notice := self._notices.get(key):
            notice.explain(words)

    def dismiss(self, key: str) -> None:
        if notice := self._notices.pop(key, None):
            notice.hide()
            notice.deleteLater()
            self.setVisible(bool(self._notices))
            self.changed.emit()
