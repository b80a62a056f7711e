"""The list of breakpoints and bookmarks, and the ways to add them."""

import os
from functools import partial

from PySide6.QtWidgets import QInputDialog, QWidget

from scrubjay.errors import ScrubjayError
from scrubjay.navigation.breakpoints import (
    Breakpoint,
    ConditionBreakpoint,
    ExceptionBreakpoint,
    LineBreakpoint,
)
from scrubjay.navigation.expressions import Expression
from scrubjay_app.gui.shell.contributions import Action
from scrubjay_app.gui.shell.following_pane import FollowingPane
from scrubjay_app.gui.shell.moving.marks import Marks
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import Choice, button, column, row, tip
from scrubjay_app.gui.widgets.row_list import RowList
from scrubjay_app.gui.widgets.rows import Column, Row, Span


class BreakpointsPane(FollowingPane):
    def __init__(self, bench: Workbench, marks: Marks) -> None:
        super().__init__(bench)
        self.rows = RowList("Breakpoints and bookmarks")
        self.rows.set_columns([Column(width=22), Column(), Column(width=60)])
        self._marks = marks
        adders = [
            button("Stop on a Condition…", self._add_condition, flat=True),
            button("Stop on an Exception…", self._add_exception, flat=True),
        ]
        self.setLayout(column(self.rows, row(*adders, None, margins=(4, 0, 4, 0))))
        marks.changed.connect(self.refresh_if_seen)
        marks.changed.connect(bench.actions.refresh)
        for id, text, run, keys in (
            ("stop-on-condition", "Stop on a Condition…", self._add_condition, ()),
            ("stop-on-exception", "Stop on an Exception…", self._add_exception, ()),
            (
                "clear-breakpoints",
                "Remove All Breakpoints",
                lambda: marks.findings.remove(marks.findings.breakpoints),
                ("Ctrl+Shift+F9",),
            ),
            (
                "bookmark",
                "Bookmark This Step",
                lambda: marks.findings.toggle_bookmark(self.playhead.step),
                ("Ctrl+B",),
            ),
        ):
            bench.actions.add(
                Action(
                    id,
                    text,
                    run,
                    menu="Run",
                    keys=keys,
                    group="marks",
                    enabled=lambda: self.playhead.state is not None,
                )
            )

    def refresh(self) -> None:
        rows = [
            self._row(breakpoint, on) for breakpoint, on in self._marks.findings.breakpoints.items()
        ]
        rows += [
            self._bookmark(step)
            for step in sorted(self._marks.findings.bookmarks)
            if step in self.playhead.visible
        ]
        self.rows.show_rows(rows, "Click beside a line's number to stop there, going either way.")

    def _row(self, breakpoint: Breakpoint, on: bool) -> Row:
        switch = partial(self._marks.findings.add, breakpoint, not on)
        remove = partial(self._marks.findings.remove, [breakpoint])
        return Row(
            [
                [Span("●" if on else "○", "bad" if on else "muted", code=False)],
                [Span(_describe(breakpoint), "text" if on else "muted", code=False)],
                [Span("Remove", "accent", code=False)],
            ],
            toggle=switch,
            run=remove,
            link=2,
            remove=remove,
            menu=lambda: [
                Choice("Switch Off" if on else "Switch On", switch),
                Choice("Remove", remove),
            ],
            tips=["Click to switch it on or off"] * 2,
        )

    def _bookmark(self, step: int) -> Row:
        remove = partial(self._marks.findings.toggle_bookmark, step)
        return Row(
            [[Span("★", "warning", code=False)], [Span(f"Bookmark at step {step:,}", code=False)]],
            run=partial(self.playhead.jump, step),
            remove=remove,
            menu=lambda: [Choice("Remove", remove)],
            current=step == self.playhead.step,
        )

    def _add_condition(self) -> None:
        if condition := ask_for_condition(self.bench.window, "Stop wherever this turns true", ""):
            self._add(ConditionBreakpoint(condition))

    def _add_exception(self) -> None:
        question = "The exception's type, such as KeyError. Leave it empty for any."
        name, agreed = QInputDialog.getText(self.bench.window, "Stop on an Exception", question)
        if agreed:
            self._add(ExceptionBreakpoint(name.strip()))

    def _add(self, breakpoint: Breakpoint) -> None:
        self._marks.findings.add(breakpoint)
        self.bench.panes.show("breakpoints")


def ask_for_condition(owner: QWidget, question: str, text: str) -> str | None:
    """Ask until it is one that can be worked out, or empty. None if the user cancels."""
    problem = "For example: total < 0"
    while True:
        text, agreed = QInputDialog.getText(
            owner, "Condition", tip(f"{question}\n{problem}"), text=text
        )
        try:
            if agreed and text.strip():
                Expression(text)
        except ScrubjayError as error:
            problem = str(error)
        else:
            return text.strip() if agreed else None


def _describe(breakpoint: Breakpoint) -> str:
    if isinstance(breakpoint, LineBreakpoint):
        condition = f", when {breakpoint.condition}" if breakpoint.condition else ""
        return f"Line {breakpoint.line} of {os.path.basename(breakpoint.file)}{condition}"
    if isinstance(breakpoint, ExceptionBreakpoint):
        return f"When {breakpoint.type_name or 'any exception'} is raised"
    if isinstance(breakpoint, ConditionBreakpoint):
        return f"When {breakpoint.condition} turns true"
    return f"When {breakpoint.place} changes"
