"""The one object that owns the open recording and the current step. Every pane follows it."""

from PySide6.QtCore import QObject, QTimer, Signal

from scrubjay.recording.recording import Recording
from scrubjay.recording.state import Frame, State

_PLACES_KEPT = 200
_LEAP = 100


class Playhead(QObject):
    """The signals carry nothing: read what you need from here. Use it on the window's thread."""

    recording_changed = Signal()
    """Another recording, or none. `moved` follows."""
    moved = Signal()
    """The step or the chosen frame changed, or what may be shown of them."""
    horizon_changed = Signal()
    """`moved` follows."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.recording: Recording | None = None
        self.step = 0
        self.state: State | None = None
        """None if there is no recording, or it has no steps."""
        self.frame: Frame | None = None
        """The frame that the user is looking at: the innermost one, unless they chose a caller."""
        self.horizon: int | None = None
        self.visible = range(0)
        """The steps that may be shown. Nothing on screen may give away a step outside it."""
        self.scrubbing_fast = False
        """A drag is leaping through a long run. `moved` comes again as soon as it rests."""
        self._rest = QTimer(self, singleShot=True, interval=90)
        self._rest.timeout.connect(self.rest)
        self._behind: list[int] = []
        self._ahead: list[int] = []

    @property
    def last(self) -> int:
        return self.visible.stop - 1

    def load(self, recording: Recording | None, step: int = 0, horizon: int | None = None) -> None:
        """The old recording is not closed: a job may still be reading it."""
        self.recording = recording
        self._behind.clear()
        self._ahead.clear()
        self._limit(horizon, 0)
        self._place(step)
        self.recording_changed.emit()
        self.horizon_changed.emit()
        self.moved.emit()

    def seek(self, step: int) -> None:
        """Go to the nearest visible step. For stepping."""
        if self.state is not None and self._clamp(step) != self.step:
            self._place(step)
            self.moved.emit()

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
            self.scrubbing_fast = False
            self.moved.emit()

    def jump(self, step: int) -> None:
        """Like `seek`, but Back returns here. For links and answers."""
        if self.state is not None and self._clamp(step) != self.step:
            self.remember_place()
            self.seek(step)

    def choose_frame(self, number: int) -> None:
        if self.state is None or self.frame is None or self.frame.number == number:
            return
        self.frame = next((f for f in self.state.stack if f.number == number), self.frame)
        self.moved.emit()

    def set_horizon(self, last: int | None, first: int = 0) -> None:
        """Hide every step after `last` and before `first`, in every pane. None shows them all."""
        self._limit(last, first)
        self._place(self.step)
        self.horizon_changed.emit()
        self.moved.emit()

    def remember_place(self) -> None:
        if self._behind[-1:] != [self.step]:
            self._behind = [*self._behind[-_PLACES_KEPT:], self.step]
        self._ahead.clear()

    @property
    def can_go_back(self) -> bool:
        return bool(self._behind)

    @property
    def can_go_forward(self) -> bool:
        return bool(self._ahead)

    def go_back(self) -> None:
        self._revisit(self._behind, self._ahead)

    def go_forward(self) -> None:
        self._revisit(self._ahead, self._behind)

    def _revisit(self, source: list[int], destination: list[int]) -> None:
        if source:
            destination.append(self.step)
            self._place(source.pop())
            self.moved.emit()

    def _limit(self, last: int | None, first: int) -> None:
        steps = len(self.recording) if self.recording is not None else 0
        stop = steps if last is None else min(max(last, 0) + 1, steps)
        self.horizon = last
        self.visible = range(max(0, min(first, stop - 1)), stop)

    def _clamp(self, step: int) -> int:
        return max(self.visible.start, min(step, self.last))

    def _place(self, step: int) -> None:
        step = self._clamp(step)
        self.state = self.recording.state(step) if self.recording and self.visible else None
        self.frame = self.state.frame if self.state else None
        self.step, self.scrubbing_fast = step, False
