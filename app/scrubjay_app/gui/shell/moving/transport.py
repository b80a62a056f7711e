"""Moving through time: every step in both directions, and playing."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QInputDialog

from scrubjay.navigation.breakpoints import (
    Breakpoint,
    ExceptionBreakpoint,
    LineBreakpoint,
    next_hit,
)
from scrubjay.navigation.loops import loop_at, same_line_in
from scrubjay.navigation.moves import step_into, step_out, step_over
from scrubjay.navigation.scanning import BACKWARD, FORWARD, Direction, Monitor, following, latest
from scrubjay.recording.recording import Recording
from scrubjay_app.gui.shell.contributions import Action
from scrubjay_app.gui.shell.jobs import is_short
from scrubjay_app.gui.shell.moving.marks import Marks
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.theme import theme

_Find = Callable[[Recording, int, Monitor], int | None]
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
        self._playhead.moved.connect(self._user_moved)
        theme().changed.connect(self._show_playing)
        for action in (*self._steps(), *self._jumps()):
            bench.actions.add(action)

    def step(self, move: Callable[..., int | None], direction: Direction) -> None:
        self._go(lambda rec, at, monitor: move(rec, at, direction, monitor=monitor), jump=False)

    def run_to(self, breakpoints: list[Breakpoint], direction: Direction, or_end: bool) -> None:
        visible = self._playhead.visible
        end = (visible[-1] if direction == FORWARD else visible[0]) if or_end and visible else None

        def find(recording: Recording, step: int, monitor: Monitor) -> int | None:
            hit = None
            if breakpoints:
                hit = next_hit(recording, breakpoints, step, direction, monitor=monitor)
            return hit if hit is not None and hit in visible else end

        by_place = all(isinstance(b, LineBreakpoint | ExceptionBreakpoint) for b in breakpoints)
        self._go(find, jump=True, is_quick=by_place)

    def page_loop(self, direction: Direction, line: int | None = None) -> None:
        def find(recording: Recording, step: int, monitor: Monitor) -> int | None:
            loop = loop_at(recording, step, line, monitor=monitor)
            if loop is None or not 0 <= loop.iteration(step) + direction < len(loop.starts):
                return None
            return same_line_in(recording, loop, loop.iteration(step) + direction, step)

        self._go(find, jump=False)

    def _go(self, find: _Find, jump: bool, is_quick: bool = True) -> None:
        recording, frame = self._playhead.recording, self._playhead.frame
        if recording is None or frame is None:
            return
        self._pause()
        origin = self._playhead.step

        def arrive(step: int | None) -> None:
            if step is None:
                self._bench.say("There is no such step in that direction.")
            elif jump:
                self._playhead.jump(step)
            else:
                self._playhead.seek(step)

        self._bench.jobs.soon(
            partial(find, recording, origin),
            arrive,
            key="move",
            title="Moving",
            try_first=is_quick or is_short(recording),
        )

    def _continue(self, direction: Direction) -> None:
        if self._playhead.recording is None:
            self._bench.runs.record()
        else:
            self.run_to(self._marks.active, direction, or_end=True)

    def _to_bookmark(self, direction: Direction) -> None:
        steps, at = sorted(self._marks.bookmarks), self._playhead.step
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
        moves = [
            ("over", step_over, FORWARD, ("F10", "Down"), "To the next line, over any calls."),
            ("into", step_into, FORWARD, ("F11", "Right"), "To the very next step."),
            ("out", step_out, FORWARD, ("Shift+F11",), "To where this call returns."),
            (
                "over",
                step_over,
                BACKWARD,
                ("Ctrl+F10", "Up"),
                "To the line before, over any calls.",
            ),
            ("into", step_into, BACKWARD, ("Ctrl+F11", "Left"), "To the step just before."),
            ("out", step_out, BACKWARD, ("Ctrl+Shift+F11",), "To the line that made this call."),
        ]
        actions = []
        for name, move, direction, keys, tip in moves:
            id = f"step-{name}" if direction == FORWARD else f"step-{name}-back"
            text = f"Step {'' if direction == FORWARD else 'Back '}{name.title()}"
            run, enabled = partial(self.step, move, direction), partial(self._can_go, direction)
            actions.append(
                Action(
                    id,
                    text,
                    run,
                    menu="Go",
                    keys=keys,
                    icon=id,
                    tip=tip,
                    group=str(direction),
                    checked=None,
                    enabled=enabled,
                )
            )
        return actions

    def _jumps(self) -> list[Action]:
        playhead, marks = self._playhead, self._marks

        def go(
            id: str,
            text: str,
            run: Callable[[], object],
            keys: str,
            group: str,
            enabled: Callable[[], bool] = self._has_steps,
            icon: str = "",
            tip: str = "",
        ) -> Action:
            return Action(
                id,
                text,
                run,
                menu="Go",
                keys=tuple(keys.split()),
                icon=icon,
                tip=tip,
                group=group,
                checked=None,
                enabled=enabled,
            )

        def can_continue() -> bool:
            unrecorded = playhead.recording is None and self._bench.runs.settings is not None
            return self._can_go(FORWARD) or (unrecorded and not self._bench.runs.running)

        def to_exception(direction: Direction) -> Callable[[], None]:
            return lambda: self.run_to([ExceptionBreakpoint()], direction, or_end=False)

        can_go_back = partial(self._can_go, BACKWARD)
        return [
            go(
                "continue",
                "Continue",
                lambda: self._continue(FORWARD),
                "F5",
                "1",
                can_continue,
                "continue",
                "To the next breakpoint, or the end.",
            ),
            go(
                "continue-back",
                "Continue Back",
                lambda: self._continue(BACKWARD),
                "Ctrl+F5",
                "-1",
                can_go_back,
                "continue-back",
                "To the previous breakpoint, or the start.",
            ),
            go("play", "Play", self._play_or_pause, "Space", "play", icon="play"),
            go("faster", "Play Faster", lambda: self._change_speed(1), "Ctrl+.", "play"),
            go("slower", "Play Slower", lambda: self._change_speed(-1), "Ctrl+,", "play"),
            go(
                "next-iteration",
                "Next Iteration",
                lambda: self.page_loop(FORWARD),
                "Shift+Right",
                "jump",
            ),
            go(
                "previous-iteration",
                "Previous Iteration",
                lambda: self.page_loop(BACKWARD),
                "Shift+Left",
                "jump",
            ),
            go("next-exception", "Next Exception", to_exception(FORWARD), "F8", "jump"),
            go(
                "previous-exception",
                "Previous Exception",
                to_exception(BACKWARD),
                "Ctrl+F8",
                "jump",
            ),
            go(
                "next-bookmark",
                "Next Bookmark",
                lambda: self._to_bookmark(FORWARD),
                "F7",
                "jump",
                lambda: bool(marks.bookmarks),
            ),
            go(
                "previous-bookmark",
                "Previous Bookmark",
                lambda: self._to_bookmark(BACKWARD),
                "Ctrl+F7",
                "jump",
                lambda: bool(marks.bookmarks),
            ),
            go("start", "Start", lambda: playhead.jump(0), "Home", "places"),
            go("end", "End", lambda: playhead.jump(playhead.last), "End", "places"),
            go("go-to-step", "Step Number…", self._ask_for_step, "Ctrl+G", "places"),
            go(
                "back",
                "Back to the Last Place",
                playhead.go_back,
                "Alt+Left",
                "places",
                lambda: playhead.can_go_back,
            ),
            go(
                "forward",
                "Forward to the Next Place",
                playhead.go_forward,
                "Alt+Right",
                "places",
                lambda: playhead.can_go_forward,
            ),
        ]
