"""Expressions worked out once, at whichever step they were typed."""

import textwrap
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QApplication

from scrubjay.errors import ScrubjayError
from scrubjay.session.completion import completions
from scrubjay_app.gui.shell.following_pane import FollowingPane
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import Choice, column
from scrubjay_app.gui.widgets.expression_entry import ExpressionEntry
from scrubjay_app.gui.widgets.row_list import RowList
from scrubjay_app.gui.widgets.rows import Row, Span

_HINT = "Ask about this step's values. None of the program's code is run."
_EXCHANGES_KEPT = 200


@dataclass(frozen=True)
class _Exchange:
    step: int
    frame: int
    question: str
    answer: str
    refused: bool


class PromptPane(FollowingPane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.rows = RowList("Earlier expressions")
        hint = "An expression, such as sum(marks). Tab completes a name"
        self.entry = ExpressionEntry("Prompt", hint, partial(completions, self.playhead))
        self._exchanges: list[_Exchange] = []
        self.setLayout(column(self.rows, column(self.entry, margins=(8, 2, 8, 2))))
        self.setFocusProxy(self.entry)
        self.entry.entered.connect(self._answer)
        self.rows.resized.connect(self.refresh_if_seen)
        self.playhead.horizon_changed.connect(self._exchanges.clear)

    def refresh(self) -> None:
        self.entry.setEnabled(self.playhead.state is not None)
        self.rows.show_rows([row for each in self._exchanges for row in self._rows(each)], _HINT)

    def _answer(self, question: str) -> None:
        try:
            answer, refused = self.playhead.evaluate(question, 4000), False
        except ScrubjayError as error:
            answer, refused = str(error), True
        frame = self.playhead.here()[1].number
        self._exchanges.append(_Exchange(self.playhead.step, frame, question, answer, refused))
        del self._exchanges[:-_EXCHANGES_KEPT]
        self.entry.clear()
        self.refresh()
        self.rows.reveal(len(self.rows) - 1)

    def _rows(self, exchange: _Exchange) -> list[Row]:
        def revisit() -> None:
            self.playhead.jump(exchange.step)
            self.playhead.choose_frame(exchange.frame)

        def watch() -> None:
            self.playhead.findings.watch(exchange.question)
            self.bench.panes.show("watches")

        def menu() -> list[Choice]:
            copy = Choice("Copy Value", partial(QApplication.clipboard().setText, exchange.answer))
            return [] if exchange.refused else [Choice("Watch", watch), copy]

        asked = Row(
            [[Span(">>> ", "faint"), Span(exchange.question)]],
            badge=Span(f"step {exchange.step:,}", "muted", code=False),
            run=revisit,
            menu=menu,
        )
        width = max(20, self.rows.characters_fitting())
        tone = "bad" if exchange.refused else "accent"
        lines = textwrap.wrap(exchange.answer, width, drop_whitespace=False, break_on_hyphens=False)
        return [asked, *(Row([[Span(line, tone)]], menu=menu) for line in lines)]
