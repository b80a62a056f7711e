"""Where a value came from: the line that last changed it, what went into that, and on back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from scrubjay.monitor import Monitor
from scrubjay.navigation.variables.origins import Origin, line_conditions, line_inputs, origin
from scrubjay.navigation.variables.places import Place
from scrubjay_app.gui.panes.names import column_for, place_text
from scrubjay_app.gui.panes.questions.answer_pane import AnswerPane
from scrubjay_app.gui.panes.questions.inquiry import Inquiry
from scrubjay_app.gui.shell.moving.marks import Marks
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.rows import Row, RowColumn, Span, note_row

_VERBS = {
    "assigned": "set",
    "changed": "changed",
    "argument": "passed",
    "returned": "returned",
    "initial": "first seen",
    "dropped": "set before the kept steps, which begin",
    "default": "its default,",
    "unseen": "changed unrecorded, before",
    "allowed": "let it run,",
    "prevented": "kept it so,",
}
_OPENED_AT_FIRST = 4
_MOST_HANDINGS_ON = 16
_DEEPEST_INDENT = 10


@dataclass(eq=False)
class _Node:
    origin: Origin
    inputs: list["_Node"] | None = None
    is_open: bool = False
    handed_on_by: "_Node | None" = None
    """The input that had this very value already."""
    shows_handing_on: bool = False

    def open(self, budget: int, handings: int = _MOST_HANDINGS_ON) -> None:
        """Also follow the trail while it does not branch, or only hands the same value on."""
        if self.inputs is None:
            self.inputs = [*map(_Node, self.origin.inputs() + self.origin.conditions())]
        values = [node for node in self.inputs if not node.origin.is_condition]
        same = [node for node in values if node.origin.text == self.origin.text]
        if same and handings:
            self.handed_on_by = max(same, key=lambda node: node.origin.step)
            self.handed_on_by.open(0, handings - 1)
        elif len(values) == 1 and budget:
            values[0].open(budget - 1)
        self.is_open = True

    def handed_on(self) -> list["_Node"]:
        """The lines that only passed this value along, and last the one that made it."""
        return [self.handed_on_by, *self.handed_on_by.handed_on()] if self.handed_on_by else []


class OriginsPane(AnswerPane):
    def __init__(self, bench: Workbench, marks: Marks, inquiry: Inquiry) -> None:
        hint = "Click a value in Variables to see where it came from."
        super().__init__(bench, marks, "origins", "Where the value came from", hint)
        self._roots: list[_Node] = []
        inquiry.origin_asked.connect(self.trace_value)
        inquiry.inputs_asked.connect(self.trace_line)

    def trace_value(self, place: Place) -> None:
        recording, step = self.playhead.recording, self.playhead.step
        if recording:
            self.begin(f"Where {place} at step {step:,} came from")
            self._trace(
                lambda m: [*filter(None, [origin(recording, place, step, monitor=m)])], jump=True
            )

    def trace_line(self) -> None:
        recording, frame = self.playhead.recording, self.playhead.frame
        if recording and frame:
            self.begin(f"What went into line {frame.line} at step {frame.step:,}")
            self._trace(
                lambda monitor: [
                    *line_inputs(recording, frame.step, monitor=monitor),
                    *line_conditions(recording, frame.step, monitor=monitor),
                ],
                jump=False,
            )

    def forget(self) -> None:
        self._roots = []

    def refresh(self) -> None:
        rows = list(self._rows())
        places = column_for(row.cell_text(1) for row in rows)
        # In a narrow pane the value matters more than the line, which is one click away.
        values = RowColumn(share=1.3 if self.rows.characters_fitting() > 70 else 2.5)
        self.rows.set_columns([values, places, RowColumn()])
        self.rows.show_rows(rows, self.placeholder())

    def _trace(self, find: Callable[[Monitor], list[Origin]], jump: bool) -> None:
        def work(monitor: Monitor) -> list[_Node]:
            roots = [_Node(each) for each in find(monitor)]
            if sum(not root.origin.is_condition for root in roots) == 1 or (
                roots and roots[0].origin.kind == "returned"
            ):
                roots[0].open(_OPENED_AT_FIRST)
            return roots

        def show(roots: list[_Node]) -> None:
            self._roots = roots
            if not roots:
                self.caption.setText(f"{self.caption.text()}: nothing that was recorded.")
            elif jump:
                self.playhead.jump(roots[0].origin.step)
            self.refresh()

        # Always a job: the origins keep their monitor, and a deadline would expire in them.
        self.bench.jobs.start(
            lambda job: work(job.monitor()), show, key=self.id, title="Tracing the value"
        )

    def _rows(self) -> Iterator[Row]:
        pending: list[tuple[_Node | Row, int]] = [(root, 0) for root in reversed(self._roots)]
        while pending:
            node, depth = pending.pop()
            if isinstance(node, Row):
                yield replace(node, depth=min(depth, _DEEPEST_INDENT))
            elif node.origin.step in self.playhead.visible:
                yield self._row(node, depth)
                if node.is_open:
                    pending += [(each, depth + 1) for each in reversed(self._under(node))]

    def _under(self, node: _Node) -> list[_Node | Row]:
        """A value returned through many calls is shown where it was made."""
        chain, inputs = node.handed_on(), node.inputs or []
        if len(chain) < 3 or node.shows_handing_on:
            return [*inputs]

        def show_all() -> None:
            for each in (node, *chain):
                each.shows_handing_on = True
            self.refresh()

        skipped = note_row(f"handed on unchanged by {len(chain) - 1} lines", show_all)
        return [skipped, chain[-1], *(each for each in inputs if each is not chain[0])]

    def _row(self, node: _Node, depth: int) -> Row:
        found = node.origin
        place = place_text(self.playhead.here()[0].recording, found.file, found.line)
        return Row(
            [
                [
                    Span(found.label),
                    Span(" was " if found.is_condition else " = ", "muted"),
                    Span(found.text, "accent"),
                ],
                [Span(f"{_VERBS[found.kind]} on {place}", "muted", code=False)],
                [Span(found.source, "muted")],
            ],
            min(depth, _DEEPEST_INDENT),
            None if node.inputs == [] else node.is_open,
            None if node.inputs == [] else partial(self._toggle, node),
            run=partial(self._visit, node),
            current=found.step == self.playhead.step,
            tips=["", f"Step {found.step:,}, in {found.file}"],
        )

    def _visit(self, node: _Node) -> None:
        self.playhead.jump(node.origin.step)
        if not node.is_open:
            self._toggle(node)

    def _toggle(self, node: _Node) -> None:
        if node.is_open:
            node.is_open = False
            self.refresh()
        else:
            self.bench.jobs.start(
                lambda job: node.open(0), lambda _: self.refresh(), title="Tracing the value"
            )
