"""Moving through time: every step in both directions, and playing."""

import time
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QInputDialog

from scrubjay.monitor import Monitor
from scrubjay.navigation.breakpoints import (
    Breakpoint,
    ExceptionBreakpoint,
    LineBreakpoint,
    why_never_tested,
    why_untested,
)
from scrubjay.navigation.flow.loops import loop_at, same_line_in
from scrubjay.navigation.scanning import BACKWARD, FORWARD, Direction, following, latest
from scrubjay.session.session import Move, Session
from scrubjay_app.gui.shell.contributions import Action
from scrubjay_app.gui.shell.jobs import is_short
from scrubjay_app.gui.shell.moving.marks import Marks
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.theme import theme

_Find = Callable[[Session, Monitor], int | None]
_BAD = "condition"
_SPEEDS = (1, 2, 4, 8, 30, 120, 1000, 10_000, 100_000)


class Transport(QObject):
    def __init__(self, bench: Workbench, marks: Marks) -> None:
        super().__init__(bench)
        self._bench = bench
        self._marks = marks
        self._playhead = bench.playhead
        self._speed = _SPEEDS.index(4)
        self._played = (0, 0.0)
        self._player = QTimer(self)
        self._player.timeout.connect(self._play_on)
        self._playhead.recording_changed.connect(self._pause)
        self._playhead.recording_changed.connect(lambda: bench.dismiss(_BAD))
        self._playhead.moved.connect(self._user_moved)
        theme().changed.connect(self._show_playing)
        bench.panes.simple_changed.connect(bench.actions.refresh)
        for action in (*self._steps(), *self._jumps()):
            bench.actions.add(action)

    def step(self, move: Move, direction: Direction) -> None:
        self._go(lambda start, monitor: start.destination(move, direction, monitor), jump=False)

    def run_to(self, breakpoints: list[Breakpoint], direction: Direction, or_end: bool) -> None:
        visible = self._playhead.visible
        end = (visible[-1] if direction == FORWARD else visible[0]) if or_end and visible else None

        def find(start: Session, monitor: Monitor) -> int | None:
            hit = start.next_stop(direction, breakpoints, monitor)
            if hit is not None and hit in visible:
                return hit
            for each in breakpoints if is_all_visible else ():
                if problem := why_never_tested(start.here()[0].recording, each, monitor=monitor):
                    self._bench.jobs.post(partial(self._bench.notify, problem, "warning", key=_BAD))
            return end

        self._bench.dismiss(_BAD)
        is_all_visible = self._playhead.horizon is None
        by_place = all(isinstance(b, LineBreakpoint | ExceptionBreakpoint) for b in breakpoints)
        self._go(find, jump=True, is_quick=by_place, breakpoints=breakpoints)

    def page_loop(self, direction: Direction, line: int | None = None) -> None:
        def find(start: Session, monitor: Monitor) -> int | None:
            recording, step = start.here()[0].recording, start.step
            loop = loop_at(recording, step, line, monitor=monitor)
            if loop is None or not 0 <= loop.iteration(step) + direction < len(loop.starts):
                return None
            return same_line_in(recording, loop, loop.iteration(step) + direction, step)

        self._go(find, jump=False)

    def _go(
        self, find: _Find, jump: bool, is_quick: bool = True, breakpoints: Sequence[Breakpoint] = ()
    ) -> None:
        recording, frame = self._playhead.recording, self._playhead.frame
        if recording is None or frame is None:
            return
        self._pause()

        def arrive(step: int | None) -> None:
            if step is None:
                self._bench.say("There is no such step in that direction.")
            elif jump:
                self._playhead.jump(step)
                if doubt := why_untested(recording.state(step), breakpoints):
                    self._bench.say(doubt)
            else:
                self._playhead.seek(step)

        self._bench.jobs.soon(
            partial(find, self._playhead.snapshot()),
            arrive,
            key="move",
            title="Moving",
            try_first=is_quick or is_short(recording),
        )

    def _continue(self, direction: Direction) -> None:
        if direction == FORWARD and self._continuing_records():
            self._bench.runs.record()
        else:
            self.run_to(self._marks.findings.active, direction, or_end=True)

    def _continuing_records(self) -> bool:
        """In the simple view F5 is Run, unless there is a breakpoint to go on to."""
        bench = self._bench
        if bench.runs.settings is None or bench.runs.running or self._playhead.horizon is not None:
            return False
        if not bench.panes.simple:
            return self._playhead.state is None
        may_go_on = self._marks.findings.active and self._can_go(FORWARD)
        return not may_go_on or bool(bench.documents.unsaved())

    def _to_bookmark(self, direction: Direction) -> None:
        steps, at = sorted(self._marks.findings.bookmarks), self._playhead.step
        found = following(steps, at) if direction == FORWARD else latest(steps, at - 1)
        if found is None or found < 0:
            found = steps[0 if direction == FORWARD else -1]
        self._playhead.jump(found)

    def _ask_for_step(self) -> None:
        playhead = self._playhead
        step, agreed = QInputDialog.getInt(
            self._bench.window,
            "Go to Step",
            "Step",
            playhead.step,
            0,
            min(playhead.last, 2**31 - 1),
        )
        if agreed:
            playhead.jump(step)

    def _play_or_pause(self) -> None:
        if self._player.isActive():
            self._pause()
            return
        if self._playhead.step == self._playhead.last:
            self._playhead.jump(0)
        self._played = (self._playhead.step, time.monotonic())
        self._player.start(max(33, 1000 // _SPEEDS[self._speed]))
        self._show_playing()

    def _play_on(self) -> None:
        at, then = self._played
        steps = max(1, round(min(time.monotonic() - then, 0.1) * _SPEEDS[self._speed]))
        hit = following(self._marks.hits, at)  # type: ignore[arg-type]
        target = min(at + steps, self._playhead.last, at + steps if hit is None else hit)
        self._played = (target, time.monotonic())
        self._playhead.seek(target)
        if target in (hit, self._playhead.last):
            self._pause()

    def _change_speed(self, by: int) -> None:
        self._speed = max(0, min(self._speed + by, len(_SPEEDS) - 1))
        self._player.setInterval(max(33, 1000 // _SPEEDS[self._speed]))
        self._bench.say(f"Steps played each second: {_SPEEDS[self._speed]:,}")

    def _user_moved(self) -> None:
        self._bench.jobs.cancel("move")
        if self._playhead.step != self._played[0]:
            self._pause()

    def _pause(self) -> None:
        if self._player.isActive():
            self._player.stop()
            self._show_playing()

    def _show_playing(self) -> None:
        playing = self._player.isActive()
        self._bench.actions["play"].setIcon(theme().icon("pause" if playing else "play", "accent"))
        self._bench.actions["play"].setText("Pause\tSpace" if playing else "Play\tSpace")

    def _has_steps(self) -> bool:
        return self._playhead.state is not None

    def _can_go(self, direction: Direction) -> bool:
        return self._playhead.step + direction in self._playhead.visible

    def _steps(self) -> list[Action]:
        moves: list[tuple[Move, Direction, tuple[str, ...], str]] = [
            ("over", FORWARD, ("F10", "Down"), "To the next line, over any calls."),
            ("into", FORWARD, ("F11", "Right"), "To the very next step."),
            ("out", FORWARD, ("Shift+F11",), "To where this call returns."),
            ("over", BACKWARD, ("Ctrl+F10", "Up"), "To the line before, over any calls."),
            ("into", BACKWARD, ("Ctrl+F11", "Left"), "To the step just before."),
            ("out", BACKWARD, ("Ctrl+Shift+F11",), "To the line that made this call."),
        ]
        actions = []
        for move, direction, keys, tip in moves:
            id = f"step-{move}" if direction == FORWARD else f"step-{move}-back"
            text = f"Step {'' if direction == FORWARD else 'Back '}{move.title()}"
            actions.append(
                Action(
                    id,
                    text,
                    partial(self.step, move, direction),
                    menu="Go",
                    keys=keys,
                    icon=id,
                    tip=tip,
                    group=str(direction),
                    enabled=partial(self._can_go, direction),
                )
            )
        return actions

    def _jumps(self) -> list[Action]:
        playhead = self._playhead
        go = partial(Action, menu="Go", enabled=self._has_steps)
        play, jump, place = (partial(go, group=group) for group in ("play", "jump", "places"))
        bookmark = partial(jump, enabled=lambda: bool(playhead.findings.bookmarks))
        to_exception = partial(self.run_to, [ExceptionBreakpoint()], or_end=False)

        def can_continue() -> bool:
            return self._can_go(FORWARD) or self._continuing_records()

        return [
            go(
                "continue",
                "Continue",
                partial(self._continue, FORWARD),
                keys=("F5",),
                group=str(FORWARD),
                enabled=can_continue,
                icon="continue",
                tip="To the next breakpoint, or the end.",
            ),
            go(
                "continue-back",
                "Continue Back",
                partial(self._continue, BACKWARD),
                keys=("Ctrl+F5",),
                group=str(BACKWARD),
                enabled=partial(self._can_go, BACKWARD),
                icon="continue-back",
                tip="To the previous breakpoint, or the start.",
            ),
            play("play", "Play", self._play_or_pause, keys=("Space",), icon="play"),
            play("faster", "Play Faster", lambda: self._change_speed(1), keys=("Ctrl+.",)),
            play("slower", "Play Slower", lambda: self._change_speed(-1), keys=("Ctrl+,",)),
            jump(
                "next-iteration",
                "Next Iteration",
                lambda: self.page_loop(FORWARD),
                keys=("Shift+Right",),
            ),
            jump(
                "previous-iteration",
                "Previous Iteration",
                lambda: self.page_loop(BACKWARD),
                keys=("Shift+Left",),
            ),
            jump("next-exception", "Next Exception", lambda: to_exception(FORWARD), keys=("F8",)),
            jump(
                "previous-exception",
                "Previous Exception",
                lambda: to_exception(BACKWARD),
                keys=("Ctrl+F8",),
            ),
            bookmark(
                "next-bookmark", "Next Bookmark", lambda: self._to_bookmark(FORWARD), keys=("F7",)
            ),
            bookmark(
                "previous-bookmark",
                "Previous Bookmark",
                lambda: self._to_bookmark(BACKWARD),
                keys=("Ctrl+F7",),
            ),
            place("start", "Start", lambda: playhead.jump(0), keys=("Home",)),
            place("end", "End", lambda: playhead.jump(playhead.last), keys=("End",)),
            place("go-to-step", "Step Number…", self._ask_for_step, keys=("Ctrl+G",)),
            place(
                "back",
                "Back to the Last Place",
                playhead.go_back,
                keys=("Alt+Left",),
                enabled=lambda: playhead.can_go_back,
            ),
            place(
                "forward",
                "Forward to the Next Place",
                playhead.go_forward,
                keys=("Alt+Right",),
                enabled=lambda: playhead.can_go_forward,
            ),
        ]
