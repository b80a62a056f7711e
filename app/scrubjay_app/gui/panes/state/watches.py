"""Expressions worked out again at every step, from recorded values only."""

from functools import partial

from scrubjay.errors import ScrubjayError
from scrubjay.navigation.breakpoints import ConditionBreakpoint
from scrubjay.session.completion import completions
from scrubjay_app.gui.panes.questions.inquiry import Inquiry
from scrubjay_app.gui.shell.following_pane import FollowingPane
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import Choice, column, label
from scrubjay_app.gui.widgets.expression_entry import ExpressionEntry
from scrubjay_app.gui.widgets.row_list import RowList
from scrubjay_app.gui.widgets.rows import Row, RowColumn, Span


class WatchesPane(FollowingPane):
    follows_fast_scrubbing = True

    def __init__(self, bench: Workbench, inquiry: Inquiry) -> None:
        super().__init__(bench)
        self.rows = RowList("Watches")
        self.rows.set_columns([RowColumn(share=1), RowColumn(share=1.3)])
        self.entry = ExpressionEntry(
            "New watch", "Add a watch, such as len(marks)", partial(completions, self.playhead)
        )
        self._problem = label(role="problem", wrap=True)
        self._problem.hide()
        top = column(self.entry, self._problem, margins=(8, 4, 8, 4), spacing=4)
        self.setLayout(column(top, self.rows))
        self.entry.entered.connect(self.add)
        self.entry.textEdited.connect(self._problem.hide)
        self.playhead.findings_changed.connect(self.refresh_if_seen)
        inquiry.watch_asked.connect(self.add)

    def add(self, text: str) -> None:
        try:
            self.playhead.findings.watch(text)
        except ScrubjayError as error:
            self._problem.setText(str(error))
            self._problem.show()
        else:
            self.entry.clear()
        self.bench.panes.show("watches")

    def refresh(self) -> None:
        texts = list(self.playhead.findings.watches)
        hint = "A watch reads recorded values. It never runs the program's code."
        self.rows.set_rows(len(texts), lambda number: self._row(texts[number]), hint)

    def _row(self, text: str) -> Row:
        value = Span("")
        if self.playhead.state:
            try:
                value = Span(self.playhead.evaluate(text))
            except ScrubjayError as error:
                value = Span(str(error), "muted", code=False)
        remove = partial(self.playhead.findings.unwatch, text)
        stop = partial(self.playhead.findings.add, ConditionBreakpoint(text))
        choices = [Choice("Stop Where This Turns True", stop), Choice("Remove", remove)]
        return Row([[Span(text)], [value]], menu=lambda: choices, remove=remove)
