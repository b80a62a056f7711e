"""The list of breakpoints, bookmarks and print statements, and the ways to add them."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QInputDialog, QWidget

from scrubjay.errors import ScrubjayError
from scrubjay.navigation.breakpoints import (
    Breakpoint,
    ConditionBreakpoint,
    ExceptionBreakpoint,
    FailureBreakpoint,
    FunctionBreakpoint,
    LineBreakpoint,
)
from scrubjay.navigation.expressions import Expression
from scrubjay.navigation.log_points import LogMessage, LogPoint
from scrubjay_app.gui.shell.contributions import Action
from scrubjay_app.gui.shell.following_pane import FollowingPane
from scrubjay_app.gui.shell.moving.marks import Marks
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import Choice, button, column, row, tip
from scrubjay_app.gui.widgets.row_list import RowList
from scrubjay_app.gui.widgets.rows import Row, RowColumn, Span


class BreakpointsPane(FollowingPane):
    def __init__(self, bench: Workbench, marks: Marks) -> None:
        super().__init__(bench)
        self.rows = RowList("Breakpoints and bookmarks")
        self.rows.set_columns([RowColumn(width=22), RowColumn(), RowColumn(width=60)])
        self._marks = marks

        def note_here() -> None:
            if self.playhead.state is not None:
                self._write_note(self.playhead.step)

        adders = [
            button("Write a Note…", note_here, flat=True),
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
            ("note", "Write a Note at This Step…", note_here, ("Ctrl+Shift+B",)),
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
        findings, visible = self._marks.findings, self.playhead.visible
        marked = sorted(findings.bookmarks.items())
        rows = [self._bookmark(step, note) for step, note in marked if step in visible]
        rows += [self._row(breakpoint, on) for breakpoint, on in findings.breakpoints.items()]
        rows += map(self._log_point, findings.log_points)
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

    def _bookmark(self, step: int, note: str) -> Row:
        remove = partial(self._marks.findings.toggle_bookmark, step)
        where = self.playhead.here()[0].recording.step(step)
        place = f"step {step:,}, line {where.line} of {os.path.basename(where.file)}"
        words = [Span(f"{note or 'Bookmark'}   ", code=False), Span(place, "muted", code=False)]
        return Row(
            [[Span("★", "warning", code=False)], words],
            run=partial(self.playhead.jump, step),
            remove=remove,
            menu=lambda: [
                Choice(
                    "Change the Note…" if note else "Add a Note…", partial(self._write_note, step)
                ),
                Choice("Remove", remove),
            ],
            current=step == self.playhead.step,
        )

    def _log_point(self, point: LogPoint) -> Row:
        change = partial(ask_for_log_point, self.bench, point.file, point.line)
        remove = partial(self._marks.findings.set_log_point, replace(point, message=""))
        where = f"Before line {point.line} of {os.path.basename(point.file)}, print "
        return Row(
            [
                [Span("▲", "warning", code=False)],
                [Span(where, code=False), Span(point.message)],
                [Span("Remove", "accent", code=False)],
            ],
            toggle=change,
            run=remove,
            link=2,
            remove=remove,
            menu=lambda: [Choice("Change…", change), Choice("Remove", remove)],
        )

    def _write_note(self, step: int) -> None:
        findings, question = self._marks.findings, f"It stays with the recording, at step {step:,}."
        old = findings.bookmarks.get(step, "")
        note, agreed = QInputDialog.getText(self.bench.window, "Note", question, text=old)
        if agreed:
            findings.bookmark(step, note.strip())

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
    return _ask_until_valid(
        owner, "Condition", question, text, check=Expression, example="total < 0"
    )


def ask_for_log_point(bench: Workbench, file: str, line: int, suggestion: str = "") -> bool:
    """Add, change or remove a line's print statement. True if it then has one."""
    findings = bench.playhead.findings
    old = findings.log_point_at(file, line) or LogPoint(file, line, suggestion)
    question = f"Print this each time, just before line {line} runs"
    message = _ask_until_valid(
        bench.window,
        "Print Statement",
        question,
        old.message,
        check=LogMessage,
        example="total={total}",
    )
    if message is not None:
        findings.set_log_point(replace(old, message=message))
    return bool(message)


def _ask_until_valid(
    owner: QWidget,
    title: str,
    question: str,
    text: str,
    *,
    check: Callable[[str], object],
    example: str,
) -> str | None:
    problem = f"For example: {example}"
    while True:
        text, agreed = QInputDialog.getText(owner, title, tip(f"{question}\n{problem}"), text=text)
        try:
            if agreed and text.strip():
                check(text)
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
    if isinstance(breakpoint, FunctionBreakpoint):
        return f"When {breakpoint.name} is called"
    if isinstance(breakpoint, FailureBreakpoint):
        return "Where the program or a test fails"
    return f"When {breakpoint.place} changes"
