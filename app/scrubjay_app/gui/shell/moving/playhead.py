"""The window's session. Every pane follows its signals."""

from PySide6.QtCore import QObject, QTimer, Signal

from scrubjay.session.session import News, Session

_LEAP = 100


class Playhead(Session, QObject):
    """The signals carry nothing: read what you need from here. Use it on the window's thread."""

    recording_changed = Signal()
    """Another recording, or none. `moved` follows."""
    moved = Signal()
    """The step or the chosen frame changed, or what may be shown of them."""
    horizon_changed = Signal()
    """`moved` follows."""
    findings_changed = Signal()
    """The user changed a breakpoint, a watch, a bookmark or a print statement."""

    def __init__(self, parent: QObject | None = None) -> None:
        QObject.__init__(self, parent)
        Session.__init__(self)
        self.scrubbing_fast = False
        """A drag is leaping through a long run. `moved` comes again as soon as it rests."""
        self.findings.on_change = self.findings_changed.emit
        self._rest = QTimer(self, singleShot=True, interval=90)
        self._rest.timeout.connect(self.rest)

    def announce(self, news: News) -> None:
        self.scrubbing_fast = False
        signals = {
            "recording": self.recording_changed,
            "horizon": self.horizon_changed,
            "position": self.moved,
        }
        signals[news].emit()

    def scrub(self, step: int) -> None:
        """Like `seek`, for a drag: after a long leap, details wait until the pointer rests."""
        if self.state is None or abs(self._clamp(step) - self.step) < _LEAP:
            self.seek(step)
            return
        self._place(step)
        self.scrubbing_fast = True
        self.moved.emit()
        self._rest.start()

    def rest(self) -> None:
        if self.scrubbing_fast:
            self.announce("position")
