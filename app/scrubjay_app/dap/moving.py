"""Moves the session, and tells the editor what was printed on the way and why it stopped."""

import heapq
from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby, islice

from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.breakpoints import (
    ExceptionBreakpoint,
    FailureBreakpoint,
    FunctionBreakpoint,
    LineBreakpoint,
    ValueBreakpoint,
    why_never_tested,
    why_untested,
)
from scrubjay.navigation.log_points import log_lines
from scrubjay.navigation.scanning import BACKWARD, FORWARD, Direction
from scrubjay.session.session import Move, Session
from scrubjay.session.threads import latest_step
from scrubjay_app.dap.breakpoints import Breakpoints
from scrubjay_app.dap.sources import Sources
from scrubjay_app.dap.wire import Sender

_REASONS = {
    FailureBreakpoint: "exception",
    ExceptionBreakpoint: "exception",
    LineBreakpoint: "breakpoint",
    FunctionBreakpoint: "function breakpoint",
    ValueBreakpoint: "data breakpoint",
}
_MOST_LOG_LINES = 10_000

_Printed = tuple[int, str, int, str]
"""The first step that shows it, its category, the step of the line that printed it, the text."""


class Mover:
    def __init__(
        self,
        session: Session,
        sender: Sender,
        *,
        sources: Sources,
        breakpoints: Breakpoints,
        monitor: Monitor,
    ) -> None:
        self._session = session
        self._sender = sender
        self._sources = sources
        self._breakpoints = breakpoints
        self._monitor = monitor
        self._recording = session.here()[0].recording
        self._outputs_sent = 0

    def begin(self, stop_on_entry: bool) -> None:
        if stop_on_entry:
            self.arrive(self._first_line(), "entry")
        else:
            self.resume(FORWARD)

    def resume(self, direction: Direction) -> None:
        """The run's end is a stop too, so that one can turn back. Going on from there ends it."""
        session = self._session
        if direction == FORWARD and session.step == session.last:
            self.finish()
        elif (hit := session.next_stop(direction, monitor=self._monitor)) is not None:
            self._stop_at_breakpoint(hit)
        else:
            self._stop_at_the_end(direction)

    def step(self, move: Move, direction: Direction, thread: int, every_step: bool) -> None:
        session = self._session
        latest = latest_step(session.here()[0], thread)
        start = Session(self._recording, session.step if latest is None else latest)
        find = start.destination if every_step else start.line_destination
        target = find(move, direction, self._monitor)
        if target is None:
            self.resume(direction)
            return
        hit = session.next_stop(direction, monitor=self._monitor, until=target)
        if hit is not None and hit != target:
            self._stop_at_breakpoint(hit)
        else:
            self.arrive(
                target, "exception" if self._recording.step(target).event == "exception" else "step"
            )

    def arrive(
        self, step: int, reason: str, description: str = "", ids: list[int] | None = None
    ) -> None:
        # Finding what to print can be cancelled or fail, so it comes before the move.
        printed = list(self._printed(self._session.step, step))
        self._session.seek(step)
        self._print(printed)
        self._sender.event(
            "stopped",
            reason=reason,
            description=description or f"Step {step:,} of {self._session.last:,}",
            threadId=self._recording.step(step).thread + 1,
            allThreadsStopped=True,
            **({"hitBreakpointIds": ids} if ids else {}),
        )

    def finish(self) -> None:
        self._print(list(self._output_before(len(self._recording))))
        if (status := self._recording.ending.exit_code) is not None:
            self._sender.event("exited", exitCode=status)
        self._sender.event("terminated")

    def _first_line(self) -> int:
        return next((step.index for step in self._recording.steps(0, 5) if step.event == "line"), 0)

    def _stop_at_the_end(self, direction: Direction) -> None:
        findings = self._session.findings
        for each in (*findings.active, *(point.breakpoint for point in findings.log_points)):
            if problem := why_never_tested(self._recording, each, monitor=self._monitor):
                self._sender.say(problem)
        if direction == BACKWARD:
            self.arrive(
                min(self._first_line(), self._session.step), "entry", "The start of the run"
            )
        else:
            self.arrive(self._session.last, "end", "The end of the run")
            self._sender.say(f"{self._recording.ending.reason} Step back, or continue to finish.")

    def _stop_at_breakpoint(self, step: int) -> None:
        here = range(step, step + 1)
        hit = [
            b
            for b in self._session.findings.active
            if step in b.hits(self._recording, here, UNWATCHED)
        ]
        reason = next(
            (word for kind, word in _REASONS.items() if kind in map(type, hit)), "breakpoint"
        )
        if reason == "exception" and self._recording.step(step).event != "exception":
            reason = "breakpoint"
        self.arrive(step, reason, ids=[id for each in hit for id in self._breakpoints.ids_of(each)])
        if doubt := why_untested(self._session.here()[0], hit):
            self._sender.say(doubt)

    def _printed(self, start: int, end: int) -> Iterator[_Printed]:
        """The program's output is sent once. Logpoints print whenever they are passed."""
        passed = range(start + 1, end + 1) if start <= end else range(end, start)
        points = self._session.findings.log_points
        lines = list(
            islice(
                log_lines(self._recording, points, passed, monitor=self._monitor),
                _MOST_LOG_LINES + 1,
            )
        )
        added = [(line.step, "console", line.step, f"{line.text}\n") for line in lines]
        if len(added) > _MOST_LOG_LINES:
            added[-1] = (*added[-1][:3], "… and more. `scrubjay log` prints them all.\n")
        stop = len(self._recording) if end == self._session.last else end
        return heapq.merge(self._output_before(stop), added, key=lambda each: each[0])

    def _output_before(self, step: int) -> Iterator[_Printed]:
        output = self._recording.output
        first = self._outputs_sent
        self._outputs_sent = max(first, bisect_left(output, step, key=lambda each: each.step))
        for each in output[first : self._outputs_sent]:
            category = "console" if each.stream == "stdin" else each.stream
            yield each.step + 1, category, each.line_step, each.text

    def _print(self, printed: list[_Printed]) -> None:
        for (category, step), pieces in groupby(printed, key=lambda each: each[1:3]):
            line = self._recording.step(step) if step >= 0 else None
            place = self._sources.place(line.file, line.line) if line else {}
            self._sender.event(
                "output", category=category, output="".join(each[3] for each in pieces), **place
            )
