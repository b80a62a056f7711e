"""The calls that are in progress, innermost first."""

from functools import partial

from scrubjay_app.gui.row_list import RowList
from scrubjay_app.gui.rows import Row, Span
from scrubjay_app.gui.timeline.flames import code_name
from scrubjay_app.gui.widgets import FollowingPane, column
from scrubjay_app.gui.workbench import Workbench


class StackPane(FollowingPane):
    follows_a_rush = True

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.rows = RowList("Call stack")
        self.setLayout(column(self.rows))

    def refresh(self) -> None:
        state, chosen = self.playhead.state, self.playhead.frame
        stack = state.stack if state else ()

        def make(number: int) -> Row:
            frame = stack[-1 - number]
            return Row(
                [[Span(code_name(frame.code))]],
                badge=Span(f"line {max(1, frame.line)}", "muted", code=False),
                current=chosen is not None and frame.number == chosen.number,
                run=partial(self.playhead.choose_frame, frame.number),
                tips=[f"{frame.code.qualified_name}\n{frame.code.file}, line {frame.line}"],
            )

        self.rows.set_rows(len(stack), make, "The calls in progress")
