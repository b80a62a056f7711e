"""The calls that are in progress, innermost first."""

from functools import partial

from PySide6.QtCore import QSize

from scrubjay_app.gui.panes.names import code_name, name_spans, place_text
from scrubjay_app.gui.shell.following_pane import FollowingPane
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import column
from scrubjay_app.gui.widgets.row_list import RowList
from scrubjay_app.gui.widgets.rows import Row, Span, note_row


class StackPane(FollowingPane):
    follows_fast_scrubbing = True

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.rows = RowList("Call stack")
        self.setLayout(column(self.rows))

    def minimumSizeHint(self) -> QSize:
        # Qt takes from this pane whenever the timeline grows, and gives back to another.
        return QSize(40, 3 * self.rows.look.height)

    def refresh(self) -> None:
        state, chosen = self.playhead.state, self.playhead.frame
        if state is None or chosen is None:
            self.rows.show_rows([], "The calls in progress")
            return
        recording, depth = state.recording, state.step.depth
        # Only as far out as is scrolled to: the stack may be thousands deep.
        frames = [state.frame]

        def make(number: int) -> Row:
            if number > depth:
                return note_row(f"on {recording.threads[state.step.thread]}")
            while len(frames) <= number and (caller := frames[-1].caller_step) is not None:
                frames.append(recording.state(caller).frame)
            frame = frames[min(number, len(frames) - 1)]
            place = place_text(recording, frame.code.file, frame.line)
            return Row(
                [name_spans(code_name(frame.code))],
                badge=Span(place, "muted", code=False, shorter=str(max(1, frame.line))),
                current=frame.number == chosen.number,
                run=partial(self.playhead.choose_frame, frame.number),
                tips=[f"{frame.code.qualified_name}\n{frame.code.file}, line {frame.line}"],
            )

        self.rows.set_rows(depth + 1 + (len(recording.threads) > 1), make)
