"""The chosen call as a trace table: a row for each line, with the values that it left."""

from functools import partial

import numpy as np

from scrubjay.navigation.scanning import Steps, site_tables
from scrubjay.recording.state import Frame
from scrubjay.session.parts import is_definition
from scrubjay_app.gui.shell.following_pane import FollowingPane
from scrubjay_app.gui.shell.moving.marks import NO_STEPS
from scrubjay_app.gui.shell.moving.overview import CallLayout, Overview
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import column
from scrubjay_app.gui.widgets.row_list import RowList
from scrubjay_app.gui.widgets.rows import Row, RowColumn, Span
from scrubjay_app.gui.widgets.theme import theme

_TEXT_LIMIT = 60
# A call may last millions of steps, so the table covers this many on each side of the playhead.
_REACH = 50_000


class TraceTablePane(FollowingPane):
    def __init__(self, bench: Workbench, overview: Overview) -> None:
        super().__init__(bench)
        self.rows = RowList("Trace table")
        self._overview = overview
        self.setLayout(column(self.rows.header, self.rows))
        overview.changed.connect(self.refresh_if_seen)
        self.rows.resized.connect(self.refresh_if_seen)

    def refresh(self) -> None:
        shape, frame = self._overview.shape, self.playhead.frame
        steps = self._steps(shape, frame) if shape and frame else NO_STEPS
        self.rows.header.setVisible(len(steps) > 0)
        if shape is None or frame is None or not len(steps):
            self.rows.show_rows([], "Each line of this call, with the values that it left.")
            return
        names = self._names(shape, int(steps[-1]))
        self.rows.set_columns([RowColumn("Line", width=44), *map(RowColumn, names)])
        lines = np.flatnonzero(site_tables(shape.recording).is_line[shape.sites[steps]])
        self.rows.set_rows(
            len(lines), lambda n: self._row(shape, steps[lines[n] :][:2], names, frame.step, n == 0)
        )
        self.rows.reveal(int(np.searchsorted(steps[lines], frame.step, "right")) - 1)

    def _steps(self, shape: CallLayout, frame: Frame) -> Steps:
        visible, block = self.playhead.visible, frame.step // _REACH * _REACH
        start, stop = max(visible.start, block - _REACH), min(visible.stop, block + 2 * _REACH)
        return np.flatnonzero(shape.frames[start:stop] == frame.number) + start

    def _names(self, shape: CallLayout, last: int) -> list[str]:
        state = shape.recording.state(last)
        variables = state.frame.variables
        names = [
            n for n in variables if n.isidentifier() and not is_definition(state, variables[n])
        ]
        return names[: max(1, self.rows.width() // theme().px(70))]

    def _row(
        self, shape: CallLayout, steps: Steps, names: list[str], current: int, is_first: bool
    ) -> Row:
        step = int(steps[0])
        before, after = shape.recording.state(step), shape.recording.state(int(steps[-1]))
        cells = [[Span(str(before.step.line), "muted")]]
        for name in names:
            old, new = (
                state.text(state.frame.variables[name], _TEXT_LIMIT)
                if name in state.frame.variables
                else ""
                for state in (before, after)
            )
            # As on paper, a value is written down only when it changes.
            cells.append([Span(new) if new != old else Span(new if is_first else "", "muted")])
        return Row(cells, current=step == current, run=partial(self.playhead.jump, step))
