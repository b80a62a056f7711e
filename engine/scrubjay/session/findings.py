"""What the user has added to a recording: breakpoints, watches, bookmarks and print statements."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar

from scrubjay.navigation.breakpoints import Breakpoint, LineBreakpoint, ValueBreakpoint
from scrubjay.navigation.expressions import Expression
from scrubjay.navigation.log_points import LogMessage, LogPoint
from scrubjay.recording.recording import Recording
from scrubjay.source.line_map import line_map

_OnALine = TypeVar("_OnALine", LineBreakpoint, LogPoint)


class Findings:
    """Read the attributes freely. Change them through the methods, which call `on_change`."""

    def __init__(self) -> None:
        self.breakpoints: dict[Breakpoint, bool] = {}
        """Each with whether it is switched on."""
        self.watches: list[str] = []
        self.bookmarks: dict[int, str] = {}
        """Each step with its note, which may be empty."""
        self.log_points: list[LogPoint] = []
        self.on_change: Callable[[], object] = lambda: None
        self._sources: dict[str, str] = {}

    @property
    def active(self) -> list[Breakpoint]:
        return [breakpoint for breakpoint, on in self.breakpoints.items() if on]

    def on_lines(self, file: str) -> dict[int, LineBreakpoint]:
        lines = (b for b in self.breakpoints if isinstance(b, LineBreakpoint))
        return {breakpoint.line: breakpoint for breakpoint in lines if breakpoint.file == file}

    def add(self, breakpoint: Breakpoint, on: bool = True) -> None:
        """A line has one breakpoint at most."""
        if isinstance(breakpoint, LineBreakpoint):
            old = self.on_lines(breakpoint.file).get(breakpoint.line)
            if old and old != breakpoint:
                del self.breakpoints[old]
        self.breakpoints[breakpoint] = on
        self.on_change()

    def remove(self, breakpoints: Iterable[Breakpoint]) -> None:
        for breakpoint in list(breakpoints):
            self.breakpoints.pop(breakpoint, None)
        self.on_change()

    def toggle_line(self, file: str, line: int) -> None:
        if old := self.on_lines(file).get(line):
            self.remove([old])
        else:
            self.add(LineBreakpoint(file, line))

    def watch(self, expression: str) -> None:
        """Raises `ExpressionError` for what could never be worked out."""
        if (text := Expression(expression).text) not in self.watches:
            self.watches.append(text)
            self.on_change()

    def unwatch(self, expression: str) -> None:
        self.watches = [each for each in self.watches if each != expression]
        self.on_change()

    def bookmark(self, step: int, note: str = "") -> None:
        self.bookmarks[step] = note
        self.on_change()

    def toggle_bookmark(self, step: int) -> None:
        if self.bookmarks.pop(step, None) is None:
            self.bookmarks[step] = ""
        self.on_change()

    def log_point_at(self, file: str, line: int) -> LogPoint | None:
        return next((p for p in self.log_points if (p.file, p.line) == (file, line)), None)

    def set_log_point(self, point: LogPoint) -> None:
        """In place of the line's old one. An empty message only removes that."""
        LogMessage(point.message)
        old = self.log_point_at(point.file, point.line)
        self.log_points = [each for each in self.log_points if each is not old]
        if point.message:
            self.log_points.append(point)
        self.on_change()

    def replace_with(self, other: "Findings") -> None:
        self.breakpoints, self.watches = other.breakpoints, other.watches
        self.bookmarks, self.log_points = other.bookmarks, other.log_points
        self.on_change()

    def follow(self, recording: Recording | None) -> None:
        """Turn to another run. What is on a line follows that line through an edit.

        Bookmarks and breakpoints on a value name steps and objects of the old run, so they go.
        """
        sources = recording.sources if recording is not None else {}

        def moved(item: _OnALine) -> _OnALine:
            old, new = self._sources.get(item.file), sources.get(item.file)
            lines = line_map(old, new) if old and new and old != new else {}
            return replace(item, line=lines.get(item.line, item.line))

        self.breakpoints = {
            moved(each) if isinstance(each, LineBreakpoint) else each: on
            for each, on in self.breakpoints.items()
            if not isinstance(each, ValueBreakpoint)
        }
        self.log_points = [moved(point) for point in self.log_points]
        self.bookmarks = {}
        self._sources |= sources
