"""The Expected pane: what was probably meant beside what happened, and the future it leads to."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFrame, QLabel, QLayout, QScrollArea, QWidget

from scrubjay.assistant.expectations.expectation import Expectation, ImaginedStep, supposing
from scrubjay.prediction.wording import percent
from scrubjay_app.gui.features.prediction.expectations import Expectations
from scrubjay_app.gui.features.prediction.imagined_pane import ImaginedPane, code_row, variable_rows
from scrubjay_app.gui.shell.contributions import LineMark
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import button, card, column, label, row
from scrubjay_app.gui.widgets.rows import Row, Span
from scrubjay_app.gui.widgets.theme import theme

ID = "expected"
_IDLE = (
    "When a run fails, the neural debugger imagines what was meant. If this one only gave a wrong "
    "answer, right-click the value under Variables and say what it should have been."
)
_NOT_ALLOWED = "The lesson does not allow this much help just now."
_EVENTS = {"call": "is called", "return": "returns", "exception": "raises"}


class ExpectedPane(ImaginedPane):
    def __init__(
        self,
        bench: Workbench,
        expectations: Expectations,
        go: Callable[[], object],
        confirm: Callable[[], object],
    ) -> None:
        super().__init__(bench, ID)
        self._expectations = expectations
        self._showing: Expectation | None = None
        self.message = label(role="muted", wrap=True)
        self.guesses = QComboBox()
        self.guesses.setAccessibleName("Guess")
        self.guesses.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.guesses.activated.connect(expectations.choose)
        self.guesses.activated.connect(lambda _: go())
        self.call, self.actual = _code(), _code()
        self.expected, self.meant = _code("imagined"), _code("imagined")
        self.supposing, self.support = (
            label(role="muted", wrap=True),
            label(role="muted", wrap=True),
        )
        self.confirm = button("Confirm by Running", confirm, flat=True, icon="play")
        sides = row(_side("Expected", self.expected), _side("Actual", self.actual))
        sides.setStretch(0, 1)
        sides.setStretch(1, 1)
        why = column(self.supposing, self.meant, spacing=1)
        self._guess = _holder(column(self.call, sides, why, self.support, spacing=6))
        self._page = QScrollArea(widgetResizable=True)
        self._page.setFrameShape(QFrame.Shape.NoFrame)
        self._page.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._page.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        page = column(self.message, self._guess, None, margins=(6, 0, 6, 0), spacing=6)
        self._page.setWidget(_holder(page))
        top = row(self.guesses, self.confirm, margins=(6, 0, 0, 0))
        top.setStretch(0, 1)
        self.place.setMinimumWidth(theme().px(150))
        self._future = _holder(row(self.place, self.controls, margins=(6, 0, 0, 0)))
        parts = top, self._page, self.rows, self._future
        self.setLayout(column(*parts, margins=(8, 10, 8, 7), spacing=4))
        expectations.changed.connect(self.refresh_if_seen)

    def refresh(self) -> None:
        shown, message = self._expectations.shown, self._message()
        self.message.setText(message)
        self.message.setVisible(bool(message))
        for widget in (self.guesses, self._guess):
            widget.setVisible(shown is not None)
        self._future.setVisible(bool(shown and shown.future))
        self.confirm.setVisible(self._can_confirm(shown))
        if shown is not self._showing:
            self._showing = shown
            if shown:
                self._show(shown)
        # The slider's first place is the guess itself, and the rest are the steps that follow.
        number = self.slider.value() if shown else 0
        self._page.setVisible(not number)
        self.rows.setVisible(bool(number))
        self.rows.show_rows(
            list(_future_rows(shown.future, number - 1)) if shown and number else []
        )
        count = f" +{number:,} of {self.slider.maximum():,}" if number else ""
        self.place.setText(f"Expected{count or ' future'}")
        self.bench.mark_lines(ID, self._marks(shown))

    def _message(self) -> str:
        expectations = self._expectations
        if self.playhead.state is not None and not expectations.is_allowed:
            return _NOT_ALLOWED
        if expectations.is_searching:
            return "Imagining what was meant…"
        return expectations.findings.note if expectations.findings else _IDLE

    def _can_confirm(self, shown: Expectation | None) -> bool:
        """Fix needs something that fails when it is run."""
        recording = self.playhead.recording
        fails = self._expectations.wanted or (recording and recording.ending.exit_code != 0)
        return bool(shown and shown.edit and fails)

    def _show(self, shown: Expectation) -> None:
        findings = self._expectations.findings
        self.guesses.clear()
        for number, each in enumerate(findings.expectations if findings else ()):
            place = f"line {each.line}" + f" of {Path(each.file).name}" * (each.file != shown.file)
            kind = ("Or" if number else "A guess") if each.is_imagined else "Only a suspect"
            self.guesses.addItem(f"{kind}, {percent(each.confidence)} sure · {place}")
        self.guesses.setCurrentIndex(self._expectations.number)
        self.expected.setText(shown.expected)
        self.actual.setText(shown.actual)
        how = (
            supposing(shown)
            if shown.meant is not None
            else shown.mistake and f"perhaps {shown.mistake}."
        )
        for widget, text in (
            (self.call, shown.call or ""),
            (self.supposing, how[:1].upper() + how[1:]),
            (self.meant, shown.meant or ""),
            (self.support, (shown.support + " Nothing was run." * shown.is_imagined).strip()),
        ):
            widget.setText(text)
            widget.setVisible(bool(text))
        self.slider.blockSignals(True)
        self.slider.setRange(0, len(shown.future))
        self.slider.setValue(0)
        self.slider.blockSignals(False)

    def _marks(self, shown: Expectation | None) -> list[LineMark]:
        if shown is None:
            return []
        if (number := self.slider.value()) and (step := shown.future[number - 1]).line:
            return [LineMark(step.file, step.line, f"expected +{number}", "predicted")]
        return [LineMark(shown.file, shown.line, "wrong here?", "predicted")]


def _future_rows(future: Sequence[ImaginedStep], number: int) -> Iterator[Row]:
    step, before = future[number], future[max(number - 1, 0)]
    yield code_row(step.line, step.source)
    if step.event in _EVENTS:
        words = Span(f"{step.function} {_EVENTS[step.event]} ", "muted", code=False)
        yield Row([[words, Span(step.value or "", "predicted", italic=True)]])
    yield from variable_rows(
        step.variables, before.variables if before.depth == step.depth else None
    )


def _code(role: str = "code") -> QLabel:
    made = label(role=role, wrap=True)
    made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    made.setMinimumWidth(1)  # A long word is cut off, and does not widen the pane.
    return made


def _side(title: str, text: QLabel) -> QWidget:
    made = card()
    made.setLayout(column(label(title, "muted"), text, None, margins=(8, 5, 8, 6), spacing=2))
    return made


def _holder(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made
