"""The recording up to the present step. The walker reads it only through here.

The recording also holds the answer to every prediction. So `Past` asserts, each time that it hands
out a step or a state, that it is no later than the present.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.walker.syntax.line_tables import LineTable
from scrubjay.prediction.walker.syntax.program import Program
from scrubjay.prediction.walker.syntax.routines import Routine
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import State
from scrubjay.recording.steps import Step

Numbers = NDArray[np.int64]

_BLOCK = 8_192
FARTHEST_BACK = 4_000_000


class FrameIndex:
    """Which steps belong to which frame. Kept from one prediction to the next."""

    def __init__(self, recording: Recording, program: Program) -> None:
        self.recording = recording
        self.program = program
        sites = recording.sites
        self.lines = np.array([program.line(s.code.file, s.line) for s in sites], dtype=np.int64)
        self.is_line = np.array([site.event == "line" for site in sites], dtype=bool)
        self.is_start = np.array([s.event == "call" and not s.detail for s in sites], dtype=bool)
        codes = {id(site.code): site.code for site in sites}.values()
        self.module_names = {code.file: code.module for code in codes}
        self.module_scopes = {code.file: recording.store.tables.globals_of(code) for code in codes}
        self.runs_pytest = recording.settings.module == "pytest"
        self.block = lru_cache(maxsize=1_024)(self._block)
        self.state = lru_cache(maxsize=128)(recording.state)
        self.line_table = lru_cache(maxsize=4_096)(self._line_table)
        self._lines = {(code.file, code.name, code.first_line): code.lines for code in codes}

    def _line_table(self, routine: Routine) -> LineTable | None:
        outline, name = routine.outline, routine.name
        first_lines = (0, 1) if routine.parent is None else (routine.first_line,)
        lines = next(
            filter(None, (self._lines.get((outline.file, name, n)) for n in first_lines)), ()
        )
        if not lines or self.program.is_edited(outline.file):
            return None
        is_the_one = self.program.outline(outline.file).find(name, routine.first_line) == [routine]
        return LineTable(routine.node, lines) if is_the_one else None

    def _block(self, frame: int, number: int) -> tuple[Numbers, Numbers]:
        start = number * _BLOCK
        columns = self.recording.columns(start, min(start + _BLOCK, len(self.recording)))
        own = np.flatnonzero(columns.frame == frame)
        return own + start, columns.site[own].astype(np.int64)


class Past:
    def __init__(self, index: FrameIndex, present: int) -> None:
        self.index = index
        self.present = present
        self._recording = index.recording

    def _checked(self, step: int) -> int:
        assert step <= self.present, "the walker must not see what it is predicting"
        return step

    def step(self, index: int) -> Step:
        return self._recording.step(self._checked(index))

    def state(self, index: int) -> State:
        return self.index.state(self._checked(index))

    def line(self, step: Step) -> int:
        return self.index.program.line(step.file, step.line)

    def first_seen(self, number: int) -> int:
        return self._checked(self._recording.changes(number)[0])

    def _blocks(self, frame: int, last: int) -> Iterator[tuple[Numbers, Numbers]]:
        """A frame's steps and sites up to `last`, the latest block first."""
        for number in range(self._checked(last) // _BLOCK, -1, -1):
            if last - number * _BLOCK > FARTHEST_BACK:
                raise Abstention("What this step depends on began too long ago.")
            steps, sites = self.index.block(frame, number)
            count = int(np.searchsorted(steps, last, side="right"))
            yield steps[:count], sites[:count]
            if count and self.index.is_start[sites[0]]:
                return

    def backward(self, frame: int, last: int) -> Iterator[Step]:
        """A frame's own steps, from `last` back to its call."""
        for steps, _ in self._blocks(frame, last):
            for index in steps[::-1]:
                yield self.step(int(index))

    def call_of(self, step: Step) -> int:
        """The step that first called its frame."""
        *_, (steps, _) = self._blocks(step.frame, step.index)
        return int(steps[0])

    def visit(
        self, frame: int, last: int, first_line: int, last_line: int
    ) -> tuple[Numbers, Numbers]:
        """The frame's `line` steps, and their lines, since it last came into this span of lines."""
        parts = []
        for steps, sites in self._blocks(frame, last):
            is_line = self.index.is_line[sites]
            steps, lines = steps[is_line], self.index.lines[sites[is_line]]
            outside = np.flatnonzero((lines < first_line) | (lines > last_line))
            start = outside[-1] + 1 if len(outside) else 0
            parts.append((steps[start:], lines[start:]))
            if len(outside):
                break
        parts.reverse()
        return np.concatenate([s for s, _ in parts]), np.concatenate([n for _, n in parts])

    def calls_between(self, own: Step, stop: int) -> list[Step]:
        """The calls that a frame made between one of its steps and `stop`, and their returns."""
        if stop <= own.index + 1 or own.event == "return":
            return []
        columns = self._recording.columns(own.index + 1, self._checked(stop - 1) + 1)
        direct = (columns.depth == own.depth + 1) & (columns.thread == own.thread)
        offsets = np.flatnonzero(direct & ~self.index.is_line[columns.site])
        steps = (self.step(own.index + 1 + int(offset)) for offset in offsets)
        return [step for step in steps if step.event != "exception"]
