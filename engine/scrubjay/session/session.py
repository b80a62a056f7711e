"""Where someone is in a recording, and the ways to move on from there."""

from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias

from scrubjay.errors import RecordingError
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.breakpoints import Breakpoint, next_hit
from scrubjay.navigation.expressions import Expression, ExpressionError
from scrubjay.navigation.moves import step_into, step_out, step_over
from scrubjay.navigation.scanning import Direction
from scrubjay.navigation.variables.places import Place, find_place
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import Frame, State
from scrubjay.recording.values import Value
from scrubjay.session.findings import Findings
from scrubjay.session.variables import Variable, named

Move: TypeAlias = Literal["into", "over", "out"]
News: TypeAlias = Literal["recording", "horizon", "position"]

_MOVES: dict[Move, Callable[..., int | None]] = {
    "into": step_into,
    "over": step_over,
    "out": step_out,
}
_PLACES_KEPT = 200


class Session:
    """The open recording, the current step and frame, and the user's findings.

    Use it from one thread. To search on another, take a `snapshot` there.
    """

    def __init__(self, recording: Recording | None = None, step: int = 0) -> None:
        self.recording = recording
        self.findings = Findings()
        self.step = 0
        self.state: State | None = None
        """None if there is no recording, or it has no steps."""
        self.frame: Frame | None = None
        """The frame that the user is looking at: the innermost one, unless they chose a caller."""
        self.horizon: int | None = None
        self.visible = range(0)
        """The steps that may be shown. Nothing on screen may give away a step outside it."""
        self._behind: list[int] = []
        self._ahead: list[int] = []
        self._limit(None, 0)
        self._place(step)

    def announce(self, news: News) -> None:
        """Called after each change. A front that redraws by itself overrides it."""

    def snapshot(self) -> "Session":
        """The same step of the same recording, which stays there when this session moves."""
        return Session(self.recording, self.step)

    @property
    def last(self) -> int:
        return self.visible.stop - 1

    def here(self) -> tuple[State, Frame]:
        """The current state and frame, for what makes no sense without them."""
        if self.recording is None:
            raise RecordingError("No recording is open.")
        if self.state is None or self.frame is None:
            raise RecordingError(f"This recording has no steps. {self.recording.ending.reason}")
        return self.state, self.frame

    def load(self, recording: Recording | None, step: int = 0, horizon: int | None = None) -> None:
        """The old recording is not closed: a job may still be reading it."""
        self.recording = recording
        self._behind.clear()
        self._ahead.clear()
        self._limit(horizon, 0)
        self._place(step)
        self.findings.follow(recording)
        self.announce("recording")
        self.announce("horizon")
        self.announce("position")

    def set_horizon(self, last: int | None, first: int = 0) -> None:
        """Hide every step after `last` and before `first`. None shows them all."""
        self._limit(last, first)
        self._place(self.step)
        self.announce("horizon")
        self.announce("position")

    def seek(self, step: int) -> None:
        """Go to the nearest visible step. For stepping."""
        if self.state is not None and self._clamp(step) != self.step:
            self._place(step)
            self.announce("position")

    def jump(self, step: int) -> None:
        """Like `seek`, but `go_back` returns here. For links and answers."""
        if self.state is not None and self._clamp(step) != self.step:
            if self._behind[-1:] != [self.step]:
                self._behind = [*self._behind[-_PLACES_KEPT:], self.step]
            self._ahead.clear()
            self.seek(step)

    def choose_frame(self, number: int) -> None:
        if self.state is None or self.frame is None or self.frame.number == number:
            return
        self.frame = next((f for f in self.state.stack if f.number == number), self.frame)
        self.announce("position")

    def destination(
        self, move: Move, direction: Direction, monitor: Monitor = UNWATCHED
    ) -> int | None:
        """Where a step into, over or out would lead. None at the end of the thread."""
        return _MOVES[move](self.here()[0].recording, self.step, direction, monitor=monitor)

    def line_destination(
        self, move: Move, direction: Direction, monitor: Monitor = UNWATCHED
    ) -> int | None:
        """As an editor steps: on past calls and returns, to a line or an exception."""
        recording, step = self.here()[0].recording, self.destination(move, direction, monitor)
        while step is not None and recording.step(step).event in ("call", "return"):
            step = _MOVES["into" if move == "into" else "over"](
                recording, step, direction, monitor=monitor
            )
        return step

    def next_stop(
        self,
        direction: Direction,
        breakpoints: Sequence[Breakpoint] | None = None,
        monitor: Monitor = UNWATCHED,
        until: int | None = None,
    ) -> int | None:
        """The nearest hit of these breakpoints, by default of all that are switched on."""
        wanted = self.findings.active if breakpoints is None else breakpoints
        if not wanted:
            return None
        return next_hit(
            self.here()[0].recording, wanted, self.step, direction, until=until, monitor=monitor
        )

    def evaluate(self, expression: str, limit: int = 1000) -> str:
        """An expression's text in the current frame. None of the program's code is run."""
        return Expression(expression).text_at(*self.here(), limit)

    def copy_of(self, expression: str) -> object:
        """An expression's value as real data. Raises `PossiblyStale` if it is in doubt."""
        return Expression(expression).value_at(*self.here())

    def place(self, text: str) -> Place:
        """What `total` or `rows[i].name` means in the current frame."""
        state, frame = self.here()
        return find_place(state, text, frame)

    def variable(self, text: str) -> Variable:
        """A variable or a part of one, from which its children can be reached."""
        try:
            return named(self.here()[0], self.place(text))
        except KeyError:
            raise ExpressionError(f"{text} has no value at step {self.step:,}.") from None

    def value(self, text: str) -> Value:
        """The recorded value of a variable or a part, to unfold. None for any other expression."""
        try:
            return self.place(text).value_at(self.here()[0])
        except (ExpressionError, KeyError):
            return None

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
            self.announce("position")

    def _limit(self, last: int | None, first: int) -> None:
        steps = len(self.recording) if self.recording is not None else 0
        stop = steps if last is None else min(max(last, 0) + 1, steps)
        self.horizon = last
        self.visible = range(max(0, min(first, stop - 1)), stop)

    def _clamp(self, step: int) -> int:
        return max(self.visible.start, min(step, self.last))

    def _place(self, step: int) -> None:
        step = self._clamp(step)
        state = self.recording.state(step) if self.recording and self.visible else None
        self.step, self.state, self.frame = step, state, state.frame if state else None
