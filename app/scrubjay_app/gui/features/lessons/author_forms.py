"""The dialogs in which a teacher words a part of a lesson, and the lesson's own details."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from scrubjay.assistant.permission import HELP_LEVELS
from scrubjay.errors import ScrubjayError
from scrubjay.lessons.anchors import DoesNotFit, bare_code
from scrubjay.lessons.file_format.part_reading import split_expressions
from scrubjay.lessons.lesson import END, KIND_TITLES, Anchor, Asking, Lesson, Part
from scrubjay.lessons.review import check_syntax
from scrubjay.lessons.tasks import anchor_at, find_step, line_end, set_task
from scrubjay.recording.recording import Recording
from scrubjay_app.gui.features.lessons.answers import code_label
from scrubjay_app.gui.features.lessons.part_list import place_text
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import button, card, column, label, row
from scrubjay_app.gui.widgets.theme import theme

_LEVELS = ("Off", "Explains what happened", "Explains, and gives hints", "Everything, fixes too")
_ASKING: dict[Asking, str] = {
    "type": "Types the answer",
    "choose": "Chooses among the answers that misconceptions give",
    "judge": "Judges a beginner's answer",
}


class _Form(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(theme().px(560))
        self.form = QFormLayout()
        self.form.setSpacing(9)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.keeper = buttons.addButton(QDialogButtonBox.StandardButton.Ok)
        for each in buttons.findChildren(QPushButton):
            # Otherwise Cancel becomes the default while OK is disabled, and Enter loses the text.
            each.setAutoDefault(False)
        self.keeper.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(self.form, buttons, margins=(18, 18, 18, 16), spacing=14))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.keeper.click()
        else:
            super().keyPressEvent(event)

    def lines(self, name: str, text: str, prompt: str, height: int = 58) -> QPlainTextEdit:
        field = QPlainTextEdit(placeholderText=prompt, tabChangesFocus=True)
        field.setPlainText(text)
        field.setFixedHeight(theme().px(height))
        self.form.addRow(name, field)
        return field


class DetailsForm(_Form):
    def __init__(self, parent: QWidget, lesson: Lesson) -> None:
        super().__init__(parent, "Lesson Details")
        self.title = QLineEdit(lesson.title)
        self.title.textChanged.connect(lambda text: self.keeper.setEnabled(bool(text.strip())))
        self.form.addRow("Title", self.title)
        self.introduction = self.lines(
            "Introduction", lesson.introduction, "Shown before the program runs", 120
        )
        self.assistant = QComboBox()
        self.assistant.addItems(_LEVELS)
        self.assistant.setCurrentIndex(HELP_LEVELS.index(lesson.assistant))
        self.form.addRow("Assistant", self.assistant)
        self.title.setFocus()
        self.title.selectAll()

    def applied_to(self, lesson: Lesson) -> Lesson:
        return replace(
            lesson,
            title=self.title.text().strip(),
            introduction=self.introduction.toPlainText().strip(),
            assistant=HELP_LEVELS[self.assistant.currentIndex()],
        )


class PartForm(_Form):
    """Shows the answer that the run gives, as the question is worded."""

    def __init__(
        self, bench: Workbench, lesson: Lesson, recording: Recording | None, part: Part
    ) -> None:
        super().__init__(bench.window, KIND_TITLES[part.kind])
        self._lesson, self._recording, self._part = lesson, recording, part
        self._step = bench.playhead.step
        self._where = code_label(place_text(part.at))
        self.of = QLineEdit(
            ", ".join(part.of) or self._likely_variable(),
            placeholderText="A variable, or an expression",
        )
        self.rows = QSpinBox(minimum=1, maximum=20, value=part.rows)
        self.to_end = QCheckBox("Everything from here to the end of the run")
        self.to_end.setChecked(part.to_end)
        self.fault = QComboBox()
        self.checks, self.prints = QPlainTextEdit(), QPlainTextEdit()
        self.hidden, self.options = QPlainTextEdit(), QPlainTextEdit()
        self.right_option, self.ask = QComboBox(), QComboBox()
        self.ask.addItems(list(_ASKING.values()))
        self.ask.setCurrentText(_ASKING[part.ask])
        self.hints, self.explanation = QPlainTextEdit(), QPlainTextEdit()
        self.preview = label("", wrap=True)
        self._add_settings()
        name = "Question" if part.kind in ("choice", "why") else "Text"
        prompt = "What the student reads first. Put `code` in backticks."
        self.text = self.lines(name, part.text, prompt, 72)
        if part.kind == "choice":
            self.options = self.lines("Options", "\n".join(part.options), "One on each line", 86)
            self.form.addRow("Right one", self.right_option)
            self.options.textChanged.connect(self._list_options)
            self._list_options()
            self.right_option.setCurrentIndex(part.right_option)
        if part.kind != "read":
            self.hints = self.lines(
                "Hints", "\n".join(part.hints), "One on each line, the gentlest first"
            )
            self.explanation = self.lines("Explanation", part.explanation, "Shown with the answer")
            frame = card()
            frame.setLayout(column(self.preview, margins=(10, 8, 10, 8)))
            self.form.addRow("", frame)
        for signal in (
            self.of.textChanged,
            self.rows.valueChanged,
            self.to_end.toggled,
            self.fault.currentIndexChanged,
            self.checks.textChanged,
            self.hidden.textChanged,
            self.prints.textChanged,
            self.options.textChanged,
            self.right_option.currentIndexChanged,
            self.text.textChanged,
        ):
            signal.connect(self._check)
        self._check()
        fields = (self.of, self.fault, self.checks, self.text)
        next(field for field in fields if self.isAncestorOf(field)).setFocus()

    def part(self) -> Part:
        """Raises `ExpressionError`."""
        part, kind = self._part, self._part.kind
        asks = kind in ("value", "before", "table")
        faults = (Anchor(self.fault.currentData() or ""), *part.faults[1:])
        return replace(
            part,
            text=self.text.toPlainText().strip(),
            of=split_expressions(self.of.text(), kind == "table") if asks else (),
            rows=self.rows.value(),
            to_end=self.to_end.isChecked(),
            hints=_lines(self.hints),
            explanation=self.explanation.toPlainText().strip(),
            faults=faults if kind == "fault" else (),
            checks=_lines(self.checks),
            hidden=_lines(self.hidden),
            prints=_lines(self.prints),
            options=tuple(" ".join(line.split()) for line in _lines(self.options)),
            right_option=max(0, self.right_option.currentIndex()),
            ask=list(_ASKING)[self.ask.currentIndex()],
        )

    def _add_settings(self) -> None:
        part, form = self._part, self.form
        if part.kind != "fix":
            place = row(self._where)
            if part in self._lesson.parts:
                mover = button("Move to This Step", self._move_here, flat=True)
                mover.setAutoDefault(False)
                place.addWidget(mover)
            place.setStretch(0, 1)
            form.addRow("At", place)
        if part.kind in ("value", "before", "table"):
            form.addRow("Columns" if part.kind == "table" else "Ask for", self.of)
        if part.kind in ("next-line", "value", "output", "result"):
            form.addRow("The student", self.ask)
        if part.kind == "table":
            form.addRow("Rows", self.rows)
        elif part.kind == "output":
            form.addRow("", self.to_end)
        elif part.kind == "fault":
            self._list_lines()
            form.addRow("Faulty line", self.fault)
        elif part.kind == "fix":
            self.checks = self.lines(
                "Checks", "\n".join(part.checks), "One on each line: average([2, 4]) == 3", 76
            )
            self.hidden = self.lines(
                "Hidden checks", "\n".join(part.hidden), "The student sees only whether they pass"
            )
            self.prints = self.lines("Must print", "\n".join(part.prints), "Whole lines of output")

    def _list_options(self) -> None:
        chosen, options = self.right_option.currentIndex(), _lines(self.options)
        self.right_option.clear()
        self.right_option.addItems([option[:70] for option in options])
        self.right_option.setCurrentIndex(min(max(chosen, 0), len(options) - 1))

    def _list_lines(self) -> None:
        known = next(iter(self._part.faults), self._part.at)
        for file in self._lesson.files:
            for number, line in enumerate(file.text.split("\n"), 1):
                if bare_code(line):
                    self.fault.addItem(f"{number}  {line.strip()[:70]}", line.strip())
                    if known and bare_code(line) == bare_code(known.text):
                        self.fault.setCurrentIndex(self.fault.count() - 1)
        if not self._part.faults:
            # Standing on the faulty line would give it away.
            self._part = replace(self._part, at=Anchor(END))
            self._where.setText(place_text(self._part.at))

    def _likely_variable(self) -> str:
        """The one that the line changes."""
        recording = self._recording
        end = line_end(recording, self._step) if recording and self._step < len(recording) else None
        if recording is None or end is None:
            return ""
        before, after = recording.state(self._step).locals(), recording.state(end).locals()
        return next((name for name, text in after.items() if before.get(name) != text), "")

    def _move_here(self) -> None:
        try:
            if self._recording:
                self._part = replace(
                    self._part, at=anchor_at(self._recording, self._step, self._lesson)
                )
        except DoesNotFit as misfit:
            self.preview.setText(str(misfit))
        else:
            self._where.setText(place_text(self._part.at))
            self._check()

    def _check(self) -> None:
        try:
            words, sound = self._answer(), True
        except (DoesNotFit, ScrubjayError) as error:
            words, sound = str(error), False
        self.preview.setText(words)
        self.keeper.setEnabled(sound and (self._part.kind != "read" or bool(self.part().text)))

    def _answer(self) -> str:
        if self.isAncestorOf(self.of) and not self.of.text().strip():
            raise DoesNotFit("of", "Name a variable to ask for, and its value is shown here.")
        part, recording = self.part(), self._recording
        if part.kind == "fix":
            if not (part.checks or part.hidden or part.prints):
                raise DoesNotFit(
                    "check", "Give at least one check, or a line that must be printed."
                )
            for problem in check_syntax(part):
                raise DoesNotFit("check", problem.message)
            return "The student edits the program until these pass."
        if part.kind in ("choice", "why") and not part.text:
            raise DoesNotFit("", "Write the question.")
        if part.kind == "why":
            return "The student answers in words, and you read them under Class Results."
        if part.kind == "choice" and not 2 <= len(set(part.options)) == len(part.options):
            raise DoesNotFit("option", "Give two or more options, all different.")
        if recording is None:
            return "Record the program to see the answer."
        step = find_step(part.at, self._lesson, recording) if part.at else 0
        task = set_task(part, recording, step, self._lesson.sources)
        return f"{task.question.replace('`', '')}\nAnswer: {', '.join(task.truth)}"


def _lines(field: QPlainTextEdit) -> tuple[str, ...]:
    return tuple(line.strip() for line in field.toPlainText().split("\n") if line.strip())
