"""Writing a lesson in the window: go to a step, and add a note or a question there."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QListWidget, QMenu, QWidget

from scrubjay.errors import ScrubjayError
from scrubjay.lessons.anchors import DoesNotFit, with_program
from scrubjay.lessons.drafting import draft_questions, empty_lesson, program_of
from scrubjay.lessons.file_format.reading import parse_lesson, read_lesson
from scrubjay.lessons.file_format.writing import lesson_text, save_lesson
from scrubjay.lessons.lesson import KIND_TITLES, SUFFIX, Kind, Lesson, Part, Problem, ProgramFile
from scrubjay.lessons.review import review
from scrubjay.lessons.running import unpack
from scrubjay.lessons.tasks import anchor_at, find_step
from scrubjay.recording.recording import Recording
from scrubjay_app.gui.features.lessons.author_forms import DetailsForm, PartForm
from scrubjay_app.gui.features.lessons.pane import LessonPane
from scrubjay_app.gui.features.lessons.part_list import PartList
from scrubjay_app.gui.shell.jobs import Job
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import ElidedLabel, ask, button, column, icon_button, label, row

_KEY = "author"


class Author(QObject):
    tried = Signal(object)
    """The `Lesson`, to be taken as a student would."""
    closed = Signal()

    def __init__(self, bench: Workbench, pane: LessonPane, path: Path | None) -> None:
        """Without a `path`, a new lesson on the open recording. Raises `LessonError`."""
        recording = bench.playhead.recording
        if path is None:
            assert recording is not None
            was = recording.settings
            lesson = empty_lesson(program_of(recording), was.input or "", was.arguments)
            settings = replace(was, hash_seed=lesson.seed, random_seed=lesson.seed, edit=None)
        else:
            lesson = read_lesson(path)
            settings = unpack(lesson, bench.runs.new_path().with_suffix(""))
        super().__init__(bench)
        self.lesson = self._saved = lesson
        self.path = path
        self.form: PartForm | DetailsForm | None = None
        self.parts = QListWidget()
        self._bench, self._pane, self._settings = bench, pane, settings
        self._recording = recording if path is None else None
        self._trusted = path is not None or bench.runs.trusted
        self._active = False
        bench.playhead.recording_changed.connect(self._follow)
        bench.documents.saved.connect(self._follow)

    def take_over(self) -> None:
        bench, recording = self._bench, self._recording
        bench.runs.choose(self._settings, self._trusted)
        if bench.playhead.recording is not recording or recording is None:
            bench.playhead.load(recording)
        if recording is None:
            bench.edit(str(self._settings.script))
        elif recording.settings.random_seed != self.lesson.seed and self._trusted:
            # The answers shown here must come from the same seeds as the students' run.
            bench.runs.record(self._settings, keep_place=True, compare=False)
        self._active = True
        self._show()
        self._pane.open()

    def step_aside(self) -> None:
        self._active = False

    def add(self, kind: Kind) -> None:
        """At the present step."""
        recording = self._recording
        if recording is None or recording is not self._bench.playhead.recording:
            self._bench.notify("Record the lesson's program first.", "warning", key=_KEY)
            return
        try:
            at = (
                None
                if kind == "fix"
                else anchor_at(recording, self._bench.playhead.step, self.lesson)
            )
        except DoesNotFit as misfit:
            self._bench.notify(str(misfit), "warning", key=_KEY)
            return
        self._edit(Part(kind, at=at), None)

    def edit_chosen(self) -> None:
        if (position := self.parts.currentRow()) >= 0:
            self._edit(self.lesson.parts[position], position)

    def suggest(self) -> None:
        lesson, recording = self.lesson, self._recording
        if recording is None:
            self._bench.notify("Record the lesson's program first.", "warning", key=_KEY)
            return

        def arrive(parts: tuple[Part, ...]) -> None:
            for part in parts:
                if all(part.key != other.key for other in self.lesson.parts):
                    self._insert(part)

        self._bench.jobs.start(lambda _: draft_questions(lesson, recording), arrive, key=_KEY)

    def save(self, path: Path | None = None) -> bool:
        path = path or self.path or self._choose_file()
        if path is None or not self._bench.documents.save_all():
            return False
        try:
            save_lesson(self.lesson, path)
        except ScrubjayError as error:
            self._bench.notify(str(error), "bad", key=_KEY)
            self.path = None
            return False
        self.path, self._saved = path, self.lesson
        self._bench.dismiss(_KEY)
        self._bench.say(f"Saved {path}. That one file is all that a student needs.")
        if self._recording is not None and self._trusted:
            self._review(path.name)
        self._show(self.parts.currentRow())
        return True

    def may_close(self) -> bool:
        if self.lesson == self._saved:
            return True
        question = f"Save the lesson “{self.lesson.title}”?"
        answer = ask(
            self._bench.window, question, "If you do not, your changes are lost.", "Save", "Discard"
        )
        return answer == "Discard" or (answer == "Save" and self.save())

    def _review(self, name: str) -> None:
        text = lesson_text(self.lesson)

        def tell(problems: list[str]) -> None:
            if problems:
                self._bench.notify("\n".join(["Saved, but:", *problems[:4]]), "warning", key=_KEY)

        def work(job: Job) -> list[str]:
            lesson = parse_lesson(text, name)
            return [_by_part(problem, lesson) for problem in review(lesson, job.unpaused)]

        self._bench.jobs.start(work, tell, title="Checking the lesson", key=_KEY)

    def _follow(self) -> None:
        """Take up a new run of the program, or an edit of it."""
        recording, script = self._bench.playhead.recording, self._settings.script
        if not self._active or script is None:
            return
        if recording is not None and recording.settings.script == script:
            self._recording, self._trusted = recording, self._trusted or self._bench.runs.trusted
            if typed := recording.settings.input:
                self.lesson = replace(self.lesson, input=tuple(typed.splitlines()))
        files = tuple(self._current(file, script.parent) for file in self.lesson.files)
        if files != self.lesson.files:
            self.lesson = with_program(self.lesson, files)
        self._show(self.parts.currentRow())

    def _current(self, file: ProgramFile, folder: Path) -> ProgramFile:
        try:
            text = self._bench.documents.text(folder / file.name)
        except ScrubjayError:
            return file
        return ProgramFile(file.name, text.removesuffix("\n") + "\n")

    def _fresh_recording(self) -> Recording | None:
        """None if the program has been edited since."""
        if not self._recording:
            return None
        ran = {file.name: file.text.rstrip("\n") for file in program_of(self._recording)}
        same = all(
            ran.get(f.name, f.text).rstrip("\n") == f.text.rstrip("\n") for f in self.lesson.files
        )
        return self._recording if same else None

    def _edit(self, part: Part, position: int | None) -> None:
        form = self.form = PartForm(self._bench, self.lesson, self._fresh_recording(), part)

        def keep() -> None:
            if position is None:
                self._insert(form.part())
            else:
                self._set_parts(position, position + 1, [form.part()], position)

        form.accepted.connect(keep)
        form.open()

    def _edit_details(self) -> None:
        form = self.form = DetailsForm(self._bench.window, self.lesson)

        def keep() -> None:
            self.lesson = form.applied_to(self.lesson)
            self._show()

        form.accepted.connect(keep)
        form.open()

    def _insert(self, part: Part) -> None:
        """In the order of the run, and before the finding and fixing, which show all of it."""
        place = self._order(part)
        later = [n for n, other in enumerate(self.lesson.parts) if self._order(other) > place]
        position = later[0] if later else len(self.lesson.parts)
        self._set_parts(position, position, [part], position)

    def _order(self, part: Part) -> tuple[int, int]:
        return {"fault": 1, "fix": 2}.get(part.kind, 0), self._step_of(part) or 0

    def _step_of(self, part: Part) -> int | None:
        recording = self._fresh_recording()
        try:
            return find_step(part.at, self.lesson, recording) if part.at and recording else None
        except DoesNotFit:
            return None

    def _set_parts(self, start: int, stop: int, parts: list[Part], chosen: int) -> None:
        old = self.lesson.parts
        self.lesson = replace(self.lesson, parts=(*old[:start], *parts, *old[stop:]))
        self._show(chosen)

    def _move(self, by: int) -> None:
        position, parts = self.parts.currentRow(), self.lesson.parts
        low = min(position, position + by)
        if position >= 0 and 0 <= low < len(parts) - 1:
            self._set_parts(low, low + 2, [parts[low + 1], parts[low]], position + by)

    def _remove(self) -> None:
        if (position := self.parts.currentRow()) >= 0:
            self._set_parts(position, position + 1, [], position - 1)

    def _visit(self, position: int) -> None:
        if position >= 0 and self._bench.playhead.recording is self._recording:
            step = self._step_of(self.lesson.parts[position])
            if step is not None:
                self._bench.playhead.jump(step)

    def _show(self, chosen: int = -1) -> None:
        if not self._active:
            return
        title = ElidedLabel(self.lesson.title + " •" * (self.lesson != self._saved), "title")
        head = row(
            title,
            icon_button("edit", "Title, introduction and assistant", self._edit_details),
            icon_button("close", "Stop writing", self._close),
        )
        head.setStretch(0, 1)
        recording = self._fresh_recording()
        words = "Go to a step, and add a note or a question there. The answers come from the run."
        if recording is None:
            words = "Press Record to run the program and see each question's answer."
        advice = [] if recording and self.lesson.parts else [label(words, "muted", True)]
        self.parts = PartList(self.lesson, recording)
        self.parts.setCurrentRow(chosen)
        self.parts.currentRowChanged.connect(self._visit)
        self.parts.itemActivated.connect(self.edit_chosen)
        on_chosen = (
            icon_button("edit", "Edit", self.edit_chosen),
            icon_button("chevron-up", "Move up", lambda: self._move(-1)),
            icon_button("chevron-down", "Move down", lambda: self._move(1)),
            icon_button("minus", "Remove", self._remove),
        )

        def enable(position: int) -> None:
            for tool in on_chosen:
                tool.setEnabled(position >= 0)

        enable(self.parts.currentRow())
        self.parts.currentRowChanged.connect(enable)
        suggest = button("Suggest", self.suggest, icon="sparkle", flat=True)
        tools = row(self._adder(), suggest, None, *on_chosen, spacing=2)
        trial = button("Try It", lambda: self.tried.emit(self.lesson))
        trial.setEnabled(bool(self.lesson.parts))
        foot = row(
            trial,
            None,
            button("Save As…", self._save_as, flat=True),
            button("Save", self.save, primary=self._recording is not None),
        )
        self._pane.show_page(column(head), [*advice, tools, self.parts], foot)

    def _adder(self) -> QWidget:
        adder = button("Add Here", lambda: None, icon="plus")
        menu = QMenu(adder)
        for kind, title in KIND_TITLES.items():
            menu.addAction("A note to read" if kind == "read" else title, partial(self.add, kind))
        adder.setMenu(menu)
        return adder

    def _save_as(self) -> None:
        if path := self._choose_file():
            self.save(path)

    def _choose_file(self) -> Path | None:
        script = self._settings.script
        assert script is not None
        suggested = self.path or script.with_suffix(SUFFIX)
        if self._bench.runs.new_path().parent in suggested.parents:
            suggested = Path.home() / suggested.name
        chosen, _ = QFileDialog.getSaveFileName(
            self._bench.window, "Save Lesson", str(suggested), f"Lessons (*{SUFFIX})"
        )
        return Path(chosen.removesuffix(SUFFIX) + SUFFIX) if chosen else None

    def _close(self) -> None:
        if self.may_close():
            self.closed.emit()


def _by_part(problem: Problem, lesson: Lesson) -> str:
    """An author in the window sees numbered parts, and never the file's lines."""
    number = sum(part.line_of("") <= problem.line for part in lesson.parts)
    return f"Part {number}: {problem.message}" if number else problem.message
