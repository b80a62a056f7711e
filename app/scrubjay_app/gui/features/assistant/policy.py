"""How much help the open lesson allows. The engine enforces it; the window only follows suit."""

from PySide6.QtCore import QObject, Signal

from scrubjay.assistant.permission import HelpLevel, Permission
from scrubjay_app.gui.shell.moving.playhead import Playhead


class AssistantPolicy(QObject):
    changed = Signal()
    """What is on screen may now give away too much."""

    def __init__(self, playhead: Playhead) -> None:
        super().__init__(playhead)
        self.level: HelpLevel = "full"
        self._playhead = playhead
        self._announced = self.permission
        playhead.horizon_changed.connect(self._announce)

    def set_level(self, level: HelpLevel) -> None:
        self.level = level
        self._announce()

    @property
    def permission(self) -> Permission:
        return Permission(self.level, self._playhead.horizon, self._playhead.visible.start)

    def _announce(self) -> None:
        if self.permission != self._announced:
            self._announced = self.permission
            self.changed.emit()
