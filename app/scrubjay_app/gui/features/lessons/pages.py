"""What a student sees in the Lesson pane: the introduction, each part, and the summary."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QFileDialog,
    QLabel,
    QLayout,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QWidget,
)

from scrubjay.errors import ScrubjayError
from scrubjay.lessons.attempt import Attempt
from scrubjay.lessons.checks import check_titles
from scrubjay.lessons.file_format.reading import read_lesson
from scrubjay.lessons.lesson import KIND_TITLES
from scrubjay.lessons.marking import line_number
from scrubjay.lessons.opponent.misconceptions import MISCONCEPTIONS
from scrubjay.lessons.results import RESULT_SUFFIX, Response
from scrubjay.lessons.tasks import Task
from scrubjay_app.bundled_lessons import bundled_lessons
from scrubjay_app.gui.features.lessons.answers import AnswerBox, OptionBox, code_label, reveal_cards
from scrubjay_app.gui.features.lessons.pane import LessonPane
from scrubjay_app.gui.widgets.basic import (
    ElidedLabel,
    Part,
    button,
    card,
    column,
    icon_button,
    label,
    row,
)
from scrubjay_app.gui.widgets.prose import Prose
from scrubjay_app.gui.widgets.theme import theme
from scrubjay_app.model_choice import Models

if TYPE_CHECKING:
    from scrubjay_app.gui.features.lessons.student import Student

_OPPONENT = (
    "The model answers each prediction too. Where it can, it plays a beginner with one common "
    "misconception, and then says which."
)


class _ArrowsMoveTime(QObject):
    """A button would use the arrow keys to move the focus. Left alone, they reach the timeline."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        arrows = (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down)
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.KeyPress
            and event.key() in arrows
        ):
            event.ignore()
            return True
        return False


class Pages:
    def __init__(self, student: "Student", pane: LessonPane) -> None:
        self._student = student
        self._pane = pane
        self._problem = QLabel()
        self._drafts: dict[int, list[str]] = {}
        self._boxed = -1
        self.box: AnswerBox | OptionBox | None = None

    @property
    def _attempt(self) -> Attempt:
        assert self._student.attempt is not None
        return self._student.attempt

    def introduction(self) -> None:
        student, lesson = self._student, self._student.lesson
        questions = sum(part.kind != "read" for part in lesson.parts)
        answered, _ = student.progress or (0, 0)
        facts = (
            f"{answered} of {questions} questions answered."
            if answered
            else f"{questions} questions."
        )
        warning = "Nothing has run yet. Starting runs this program on your computer."
        start = button("Continue" if answered else "Run and Start", student.start, primary=True)
        again = [button("Start Again", lambda: student.start(afresh=True))] if answered else []
        body: list[Part] = [
            Prose(lesson.introduction or lesson.summary),
            *([Prose(_OPPONENT, "muted")] if student.model_plays_beginner else []),
            Prose(f"{facts} {warning}", "muted"),
            self._view_choice(),
        ]
        self._show(
            self._titled(lesson.title),
            body,
            row(None, *again, start),
            start,
        )
        # The window hands out the focus itself when it leaves the welcome page.
        QTimer.singleShot(0, start, start.setFocus)

    def task(self, to_end: bool = False) -> None:
        attempt = self._attempt
        task = attempt.tasks[attempt.position]
        self._keep_draft()
        body: list[Part] = []
        is_the_question = task.part.text == task.question
        if task.part.text and not is_the_question and (attempt.is_open or not task.is_question):
            body.append(Prose(task.part.text))
        if task.is_question:
            asked, *claim = task.question.split("\n\n", 1)
            body += [Prose(asked, strong=True), *map(Prose, claim)]
        if task.part.kind == "fix":
            body.append(self._checks(task))
        if attempt.is_open:
            body += self._asking(task)
        elif task.is_question:
            body += self._revealing(task)
        foot, default = self._buttons(task)
        self._show(self._head(KIND_TITLES[task.part.kind]), body, foot, self.box or default, to_end)

    def summary(self) -> None:
        attempt, student = self._attempt, self._student
        score = attempt.score()
        body: list[Part] = []
        if score.contested:
            ours, theirs = score.student_contested, score.model_contested
            verdict = (
                "You won" if ours > theirs else "A draw" if ours == theirs else "The model won"
            )
            body.append(
                Prose(
                    f"{verdict} on the predictions: you had {ours} of {score.contested} right, "
                    f"and the neural debugger {theirs}."
                )
            )
        marks = [
            _summary_line(response)
            for position in range(len(attempt.tasks))
            if (response := attempt.response_at(position))
        ]
        if student.is_quiz:
            onward = button("Another Quiz", student.quiz, primary=True)
        else:
            body.append(self._hand_in())
            following = self._following_lesson()
            onward = (
                button("Next Lesson", lambda: student.next_wanted.emit(following), primary=True)
                if following
                else button("Done", student.close, primary=True)
            )
        body.append(column(*marks, spacing=3))
        self._show(
            self._head(f"{score.right} of {score.questions} right"),
            body,
            row(self._back(), None, onward),
            onward,
        )

    def choose_line(self, line: int) -> None:
        if self.box:
            self.box.fill([str(line)])
            self.box.setFocus()

    def reveal(self) -> None:
        """Check what has been typed, if anything has."""
        if self.box and any(text.strip() for text in self.box.texts):
            self._submit()
        else:
            self._student.give_up()

    def model_answered(self, position: int) -> None:
        attempt = self._attempt
        if attempt.task is None:
            self.summary()
        elif attempt.position == position and not attempt.is_open:
            self.task()

    def save_result(self, name: str, path: Path) -> None:
        bench = self._student.bench
        try:
            self._attempt.result(name).save(path)
        except ScrubjayError as error:
            bench.notify(str(error), "bad")
        else:
            bench.notify(f"Saved {path}. Give that file to your teacher.", "good", key="lesson")

    def _show(
        self, head: Part, body: list[Part], foot: QLayout, focus: QWidget, to_end: bool = False
    ) -> None:
        self._pane.show_page(head, body, foot, to_end)
        if isinstance(focus, QPushButton):
            focus.setAutoDefault(True)
            focus.installEventFilter(_ArrowsMoveTime(focus))
        task = self._student.attempt and self._student.attempt.task
        if not (task and task.part.kind == "fix" and self._attempt.is_open):
            focus.setFocus()

    def _view_choice(self) -> QWidget:
        action = self._student.bench.actions["simple-view"]
        box = QCheckBox("Simple view: larger, with fewer panes")
        box.setChecked(action.isChecked())
        box.clicked.connect(action.trigger)
        action.toggled.connect(box.setChecked)
        return box

    def _head(self, title: str) -> QLayout:
        attempt = self._attempt
        score = attempt.score()
        tally = (
            f"You {score.student_contested} · Model {score.model_contested}"
            if score.contested
            else ""
        )
        bar = QProgressBar(maximum=max(1, len(attempt.tasks)), value=attempt.position)
        bar.setAccessibleName("Progress through the lesson")
        name = row(ElidedLabel(attempt.lesson.title, "muted"), label(tally, "muted"))
        name.setStretch(0, 1)
        return column(self._titled(title), name, bar, spacing=4)

    def _titled(self, title: str) -> QLayout:
        line = row(label(title, "title", True), button("Leave", self._student.leave, flat=True))
        line.setStretch(0, 1)
        return line

    def _asking(self, task: Task) -> list[Part]:
        self._problem = label("", "problem", wrap=True)
        self._problem.hide()
        parts: list[Part] = []
        if task.part.kind != "fix":
            box = OptionBox if task.options else AnswerBox
            self.box, self._boxed = box(task, self._submit), self._attempt.position
            if task.file and (field := self.box.findChild(QLineEdit)):
                field.textChanged.connect(
                    lambda text: self._student.mark_choice(int(line_number(text) or 0))
                )
            self.box.fill(self._drafts.get(self._boxed, ()))
            parts += [self.box, self._problem]
        return parts + [_with_icon("bulb", "warning", Prose(hint)) for hint in self._attempt.hints]

    def _revealing(self, task: Task) -> list[Part]:
        attempt = self._attempt
        response, parts = attempt.response, list[Part]()
        if task.part.kind == "why":
            parts += [label(text, wrap=True) for text in response.answer]
            parts.append(Prose("This is not marked here. It goes into your result.", "muted"))
        elif task.part.kind != "fix":
            parts.append(reveal_cards(task, response, self._student.bench.find(Models) is not None))
            if misconception := MISCONCEPTIONS.get(response.misconception):
                parts.append(Prose(misconception.diagnosis, "warning"))
            elif remark := attempt.mark().remark:
                parts.append(Prose(remark, "muted" if response.right else "warning"))
        elif response.right:
            parts.append(Prose("Every check passes.", "good", strong=True))
        elif task.part.solution:
            parts += [label("One way to do it:", "muted"), code_label(task.part.solution.rstrip())]
        elif not task.part.explanation:
            parts.append(Prose("You skipped this one. The lesson holds no solution.", "muted"))
        if task.part.explanation:
            parts.append(Prose(task.part.explanation))
        if played := MISCONCEPTIONS.get(response.model_misconception):
            words = f"The model was playing a beginner who thinks that {played.belief}."
            parts.append(Prose(words, "predicted"))
        elif response.model_note:
            note = response.model_note
            words = (
                f"The model was {note}." if response.model_answer else f"The model passed. {note}"
            )
            parts.append(Prose(words, "muted"))
        return parts

    def _checks(self, task: Task) -> QWidget:
        verdicts, lines = self._student.verdicts, list[Part]()
        for position, title in enumerate(check_titles(task.part)):
            verdict = verdicts[position] if verdicts else None
            words: list[Part] = [
                code_label(title) if title in task.part.checks else label(title, wrap=True)
            ]
            if verdict and verdict.detail:
                words.append(label(verdict.detail, "problem", wrap=True))
            passed = verdict.passed if verdict else self._attempt.response.right or None
            icon = (
                ("minus", "faint")
                if passed is None
                else ("check", "good")
                if passed
                else ("close", "bad")
            )
            lines.append(_with_icon(*icon, *words))
        frame = card()
        frame.setLayout(column(*lines, margins=(8, 8, 8, 8), spacing=5))
        return frame

    def _buttons(self, task: Task) -> tuple[QLayout, QWidget]:
        attempt, student = self._attempt, self._student
        if not attempt.is_open:
            last = attempt.position == len(attempt.tasks) - 1
            onward = button("Finish" if last else "Next", lambda: student.go(1), primary=True)
            return row(self._back(), None, onward), onward
        is_fix = task.part.kind == "fix"
        hint = button("Hint", student.take_hint, icon="bulb", flat=True)
        # It keeps its place when used up, or one click too many would land on Show Me.
        hint.setEnabled(len(attempt.hints) < len(task.part.hints))
        helps = [hint] if task.part.hints else []
        has_answer = task.truth or task.part.solution or task.part.explanation
        helps.append(button("Show Me" if has_answer else "Skip", student.give_up, flat=True))
        if is_fix:
            helps.append(button("Reset", student.restore_program, flat=True))
        check = button(
            "Checking…" if student.checking else "Submit" if task.part.kind == "why" else "Check",
            student.check_fix if is_fix else self._submit,
            primary=True,
        )
        check.setEnabled(not student.checking)
        return row(self._back(), *helps, None, check, spacing=2), check

    def _back(self) -> QWidget:
        back = icon_button("chevron-left", "Back", lambda: self._student.go(-1), size=16)
        back.setEnabled(self._attempt.position > 0)
        return back

    def _submit(self) -> None:
        try:
            if self.box:
                self._student.answer(self.box.texts)
        except ScrubjayError as error:
            self._problem.setText(str(error))
            self._problem.show()

    def _keep_draft(self) -> None:
        if self.box:
            self._drafts[self._boxed] = self.box.texts
        if self._boxed in self._drafts and (r := self._attempt.response_at(self._boxed)) and r.done:
            del self._drafts[self._boxed]
        self.box = None

    def _hand_in(self) -> QLayout:
        preferences = self._student.bench.preferences
        name = QLineEdit(preferences.get("student", ""), placeholderText="Your name", maxLength=80)
        name.setAccessibleName("Your name")

        def save() -> None:
            preferences.set("student", name.text().strip())
            stem = re.sub(r"[^\w -]", "", f"{name.text().strip()} - {self._attempt.lesson.title}")
            chosen, _ = QFileDialog.getSaveFileName(
                self._pane,
                "Save Result",
                str(Path.home() / f"{stem}{RESULT_SUFFIX}"),
                f"Results (*{RESULT_SUFFIX})",
            )
            if chosen:
                self.save_result(
                    name.text().strip(), Path(chosen.removesuffix(RESULT_SUFFIX) + RESULT_SUFFIX)
                )

        saver = button("Save Result…", save)
        saver.setEnabled(bool(name.text().strip()))
        name.textChanged.connect(lambda text: saver.setEnabled(bool(text.strip())))
        name.returnPressed.connect(saver.click)
        return row(name, saver)

    def _following_lesson(self) -> Path | None:
        paths = bundled_lessons()
        identities = [read_lesson(path).identity for path in paths[:-1]]
        ours = self._attempt.lesson.identity
        return paths[identities.index(ours) + 1] if ours in identities else None


def _summary_line(response: Response) -> QLayout:
    question = response.question.partition("\n\n")[0]
    if not response.marked:
        return _with_icon("edit", "muted", Prose(question, "muted"))
    if response.right:
        return _with_icon("check", "good", Prose(question, "muted"))
    return _with_icon("close", "bad", Prose(question))


def _with_icon(icon: str, tone: str, *words: Part) -> QLayout:
    picture, size = QLabel(), theme().px(15)
    picture.setPixmap(theme().icon(icon, tone).pixmap(QSize(size, size)))
    picture.setAccessibleName(
        {"check": "Passes", "close": "Fails", "bulb": "Hint", "edit": "In words"}.get(
            icon, "Not checked"
        )
    )
    layout = row(column(picture, None, margins=(0, 1, 0, 0)), column(*words, spacing=1))
    layout.setStretch(1, 1)
    return layout
