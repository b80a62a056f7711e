"""The Lesson menu and its panes. What they open is imported only when it is wanted."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog

from scrubjay.errors import ScrubjayError
from scrubjay.lessons.file_format.reading import read_lesson
from scrubjay.lessons.lesson import SUFFIX, Lesson
from scrubjay.lessons.results import RESULT_SUFFIX
from scrubjay_app.bundled_lessons import bundled_lessons
from scrubjay_app.gui.features.lessons.drawing_pane import DrawingPane
from scrubjay_app.gui.features.lessons.pane import PLAYS_BEGINNER, LessonPane
from scrubjay_app.gui.features.lessons.presenting import Presenter
from scrubjay_app.gui.shell.contributions import Action, FileType, Pane, WelcomeEntry
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import when_on_screen

if TYPE_CHECKING:
    from scrubjay_app.gui.features.lessons.author import Author
    from scrubjay_app.gui.features.lessons.class_dialog import ClassDialog
    from scrubjay_app.gui.features.lessons.export_dialog import ExportDialog
    from scrubjay_app.gui.features.lessons.student import Student


class LessonsFeature(QObject):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._bench = bench
        self.pane = LessonPane(bench.panes)
        self.drawing = DrawingPane(bench)
        self.presenter = Presenter(bench, lambda: self.student)
        self.student: Student | None = None
        self.author: Author | None = None
        self.dialog: ClassDialog | ExportDialog | None = None
        bench.panes.add(
            Pane("lesson", "Lesson", self.pane, place="left", width=350, survives_reset=True)
        )
        bench.panes.add(
            Pane("drawing", "Drawing", self.drawing, place="lower-right", survives_reset=True)
        )
        bench.add_file_type(FileType("Lessons", (SUFFIX,), self.open_lesson))
        bench.add_file_type(
            FileType("Results", (RESULT_SUFFIX,), lambda p: self.show_class(p.parent))
        )
        bench.close_checks.append(self._may_drop_draft)
        for action in (*self._lesson_actions(), *self._actions(), *self.presenter.actions()):
            bench.actions.add(action)
        self.pane.show_idle()

    def open_lesson(self, path: Path) -> None:
        """Runs nothing."""
        from scrubjay_app.gui.features.lessons.student import lesson_folder

        lesson = read_lesson(path)
        self._study(lesson, lesson_folder(lesson)).introduce()

    def quiz(self) -> None:
        recording = self._bench.playhead.recording
        if recording is not None:
            title = f"Quiz on {self._bench.runs.name or 'this run'}"
            self._study(Lesson(title, (), assistant="explain"), None).quiz(recording)

    def write_lesson(self, path: Path | None = None) -> None:
        """On the open recording, or from a file."""
        from scrubjay_app.gui.features.lessons.author import Author

        if not self._may_drop_draft():
            return
        author = Author(self._bench, self.pane, path)
        self._drop_author()
        self.author = author
        if self.student:
            self.student.close()
        author.tried.connect(lambda lesson: self._study(lesson, None).introduce())
        author.closed.connect(self._author_closed)
        author.take_over()

    def show_class(self, folder: Path) -> None:
        from scrubjay_app.gui.features.lessons.class_dialog import ClassDialog

        self.dialog = ClassDialog(self._bench.window, folder)
        # Shown before the window is, as from the command line, it would end up behind it.
        when_on_screen(self._bench.window, self.dialog.show)

    def export(self) -> None:
        from scrubjay_app.gui.features.lessons.export_dialog import ExportDialog

        if recording := self._bench.playhead.recording:
            self.dialog = ExportDialog(self._bench, recording)
            self.dialog.open()

    def _study(self, lesson: Lesson, folder: Path | None) -> "Student":
        from scrubjay_app.gui.features.lessons.student import Student

        if self.student:
            self.student.closed.disconnect(self._student_closed)
            self.student.close()
        if self.author:
            self.author.step_aside()
        self.student = Student(self._bench, self.pane, lesson, folder)
        self.student.closed.connect(self._student_closed)
        self.student.next_wanted.connect(self._bench.open)
        return self.student

    def _student_closed(self) -> None:
        self.student = None
        if self.author:
            self.author.take_over()
        else:
            self._go_idle()

    def _author_closed(self) -> None:
        self._drop_author()
        self._go_idle()

    def _drop_author(self) -> None:
        if self.author:
            self.author.step_aside()
            self.author.deleteLater()
        self.author = None

    def _go_idle(self) -> None:
        self.pane.show_idle()
        self._bench.panes.hide("lesson")
        self._bench.actions.refresh()

    def _may_drop_draft(self) -> bool:
        return self.author is None or self.author.may_close()

    def _can_use_run(self) -> bool:
        """Not while part of it is hidden: a quiz or an export would give that away."""
        playhead = self._bench.playhead
        return playhead.state is not None and playhead.horizon is None

    def _lesson_actions(self) -> list[Action]:
        actions = []
        for number, path in enumerate(bundled_lessons(), 1):
            lesson, start = read_lesson(path), functools.partial(self._bench.open, path)
            title = f"{number}. {lesson.title}"
            self._bench.add_welcome_entry(
                WelcomeEntry("Lessons", title, lesson.summary, start, "book")
            )
            actions.append(Action(f"lesson.{number}", title, start, menu="Lesson/Start a Lesson"))
        return actions

    def _actions(self) -> list[Action]:
        usable = self._can_use_run
        return [
            Action("lesson.open", "Open a Lesson…", self._pick(self.open_lesson), menu="Lesson"),
            Action(
                "quiz",
                "Quiz Me on This Run",
                self.quiz,
                menu="Lesson",
                keys=("Ctrl+Shift+Q",),
                enabled=usable,
            ),
            Action(
                "lesson.beginner",
                "The Model Plays a Beginner",
                lambda on: self._bench.preferences.set(PLAYS_BEGINNER, on),
                menu="Lesson",
                checked=self._bench.preferences.get(PLAYS_BEGINNER, True),
                tip="It answers questions under one well-known misconception at a time.",
            ),
            Action(
                "lesson.write",
                "Write a Lesson on This Run",
                self._safely(self.write_lesson),
                menu="Lesson",
                group="teach",
                enabled=usable,
            ),
            Action(
                "lesson.edit",
                "Edit a Lesson…",
                self._pick(self.write_lesson),
                menu="Lesson",
                group="teach",
            ),
            Action(
                "lesson.class",
                "Class Results…",
                self._safely(self._pick_class),
                menu="Lesson",
                group="teach",
            ),
            Action(
                "export",
                "Export…",
                self.export,
                menu="File",
                keys=("Ctrl+Shift+X",),
                icon="export",
                group="export",
                enabled=usable,
            ),
        ]

    def _pick(self, use: Callable[[Path], None]) -> Callable[[], None]:
        def pick() -> None:
            name, _ = QFileDialog.getOpenFileName(
                self._bench.window, "Lesson", "", f"Lessons (*{SUFFIX} *{SUFFIX}.txt)"
            )
            if name:
                use(Path(name))

        return self._safely(pick)

    def _pick_class(self) -> None:
        if name := QFileDialog.getExistingDirectory(self._bench.window, "Folder of Results"):
            self.show_class(Path(name))

    def _safely(self, act: Callable[[], None]) -> Callable[[], None]:
        def run() -> None:
            try:
                act()
            except ScrubjayError as error:
                self._bench.notify(str(error), "bad")

        return run
