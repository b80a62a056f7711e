"""Takes a student through a lesson or a quiz, and keeps the rest of the window in step with it."""

import contextlib
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from scrubjay import paths
from scrubjay.assistant.permission import HelpLevel
from scrubjay.errors import ModelError
from scrubjay.interpreters import default_python
from scrubjay.lessons.attempt import Attempt, saved_progress
from scrubjay.lessons.checks import CheckResult, run_checks
from scrubjay.lessons.lesson import END, Anchor, Lesson, ProgramFile, disk_name
from scrubjay.lessons.opponent.beginners import Beginners
from scrubjay.lessons.opponent.guesses import ModelAnswer, guess
from scrubjay.lessons.opponent.posing import pose
from scrubjay.lessons.quiz import STRETCH, make_quiz
from scrubjay.lessons.running import recorded_names, unpack
from scrubjay.lessons.tasks import Task, find_step, set_lesson
from scrubjay.recording.recording import Recording
from scrubjay.recording.settings import RunSettings
from scrubjay_app.gui.features.assistant.policy import AssistantPolicy
from scrubjay_app.gui.features.lessons.pages import Pages
from scrubjay_app.gui.features.lessons.pane import PLAYS_BEGINNER, LessonPane
from scrubjay_app.gui.shell.contributions import LineMark, LineTarget
from scrubjay_app.gui.shell.jobs import Job
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.model_choice import Models

_KEY = "lesson"
_LONGEST_CODE = 100_000


def lesson_folder(lesson: Lesson) -> Path:
    """Where a student's progress and edited program are kept."""
    return paths.data_folder() / "lessons" / lesson.identity


class Student(QObject):
    closed = Signal()
    next_wanted = Signal(object)
    """The path of another lesson."""

    def __init__(
        self, bench: Workbench, pane: LessonPane, lesson: Lesson, folder: Path | None
    ) -> None:
        """Without a `folder`, nothing outlives the window."""
        super().__init__(bench)
        self.bench = bench
        self.lesson = lesson
        self.attempt: Attempt | None = None
        self.verdicts: Sequence[CheckResult] = ()
        self.checking = False
        self.pages = Pages(self, pane)
        self._pane = pane
        self._scratch = bench.runs.new_path().with_suffix("").resolve()
        self._folder = _usable(folder) or self._scratch
        self._recording: Recording | None = None
        self._settings: RunSettings | None = None
        self._guessing: set[int] = set()
        self._beginners: Beginners | None = None
        self._open = True
        self._steering = False
        bench.line_clicked.connect(self._line_clicked)
        bench.playhead.recording_changed.connect(self._recording_changed)

    @property
    def is_quiz(self) -> bool:
        return not self.lesson.files

    @property
    def model_plays_beginner(self) -> bool:
        return self.bench.preferences.get(PLAYS_BEGINNER, True)

    @property
    def progress(self) -> tuple[int, int] | None:
        return saved_progress(self._folder / "progress.json")

    def introduce(self) -> None:
        """Show the program, and wait to be asked to run it."""
        settings = unpack(self.lesson, self._scratch / "preview")
        self.bench.runs.abandon()
        self.bench.runs.choose(settings, offered_by_pane=True)
        self._steer(lambda: self.bench.playhead.load(None))
        self.bench.show_line(str(settings.script), 1)
        self._set_assistant(self.lesson.assistant)
        self._pane.open()
        self.pages.introduction()

    def start(self, afresh: bool = False) -> None:
        if afresh:
            (self._folder / "progress.json").unlink(missing_ok=True)
            if (self._folder / "work").exists():
                self.restore_program()
        self._settings = unpack(self.lesson, self._scratch / "original")
        self.bench.runs.record(self._settings, done=self._begin, show=False)

    def quiz(self, recording: Recording | None = None) -> None:
        run, step = recording or self._recording, self.bench.playhead.step
        assert run is not None

        def begin(tasks: list[Task]) -> None:
            self._recording, self.attempt = run, Attempt(self.lesson, tasks)
            self._guessing.clear()
            self._set_assistant(self.lesson.assistant)
            self._pane.open()
            self._present()

        def refuse(message: str) -> None:
            self.bench.notify(message, "warning")
            self.close()

        start = step if STRETCH < step < len(run) - 100 else 0

        def work(job: Job) -> list[Task]:
            seed, beginners = random.randrange(10**6), self._beginners_for(run)
            return make_quiz(run, 6, seed, start, beginners=beginners, monitor=job.monitor())

        self.bench.jobs.start(work, begin, title="Making a quiz", key=_KEY, failed=refuse)

    def go(self, by: int) -> None:
        if self.attempt:
            self.attempt.go(self.attempt.position + by)
            self.verdicts = ()
            self._present()

    def answer(self, answer: Sequence[str]) -> None:
        """Raises `Unreadable`."""
        if self.attempt:
            self.attempt.answer(answer)
            self._present()

    def give_up(self) -> None:
        if self.attempt:
            self.attempt.give_up()
            self._present()

    def take_hint(self) -> None:
        if self.attempt:
            self.attempt.take_hint()
            self._show_named_panes()
            self.pages.task(to_end=True)

    def check_fix(self) -> None:
        attempt, recording = self.attempt, self._recording
        if not (attempt and attempt.task and recording) or not self.bench.documents.save_all():
            return
        part, position, work = attempt.task.part, attempt.position, self._work_copy()
        python, code = recording.settings.python or default_python(), self._edited_code()

        def arrive(verdicts: list[CheckResult]) -> None:
            if attempt.position == position:
                self.verdicts = verdicts
                attempt.take_verdicts(verdicts, code)
                self._record_work(work)

        def finish() -> None:
            self.checking = False
            if self._open and attempt.position == position:
                self.pages.task(to_end=True)

        self.checking = True
        self.pages.task(to_end=True)
        self.bench.jobs.start(
            lambda job: run_checks(self.lesson, part, self._folder / "work", python, job.unpaused),
            arrive,
            title="Checking the fix",
            key=_KEY,
            finished=finish,
        )

    def restore_program(self) -> None:
        """As an edit, so that it can be undone."""
        for file in self.lesson.files:
            self.bench.documents.open(self._work_file(file.name)).replace_text(file.text)

    def mark_choice(self, line: int) -> None:
        task = self.attempt and self.attempt.task
        if task and task.file:
            self.bench.mark_lines(_KEY, [LineMark(task.file, line, "your answer", "accent")])

    def leave(self) -> None:
        """A run with questions still to come is put away, and not uncovered."""
        if not self.is_quiz and self.bench.playhead.horizon is not None:
            self.bench.files.close()
        self.close()

    def close(self) -> None:
        if not self._open:
            return
        self._open = False
        self.bench.line_clicked.disconnect(self._line_clicked)
        self.bench.playhead.recording_changed.disconnect(self._recording_changed)
        self.bench.jobs.cancel(_KEY)
        self.bench.dismiss(_KEY)
        self.bench.mark_lines(_KEY, [])
        self._set_assistant("full")
        if (runs := self.bench.runs).offered_by_pane:
            runs.choose(runs.settings)
        if self.bench.playhead.horizon is not None:
            self.bench.playhead.set_horizon(None)
        self.closed.emit()

    def _begin(self, recording: Recording) -> None:
        if not self._open:
            return
        tasks, problems = set_lesson(self.lesson, recording)
        if not len(recording):
            self.bench.notify(f"The lesson's program did not run. {recording.ending.reason}", "bad")
            return
        if problems:
            count, first = len(problems), problems[0]
            words = f"{count} of this lesson's parts no longer fit its program, and are left out."
            self.bench.notify(f"{words} Line {first.line}: {first.message}", "warning", key=_KEY)
        fitting = list(filter(None, tasks))

        def begin(posed: list[Task]) -> None:
            self._recording = recording
            self.attempt = Attempt(self.lesson, posed, self._folder / "progress.json")
            self._present()

        def work(job: Job) -> list[Task]:
            beginners = self._beginners_for(recording)
            return [
                pose(task, beginners.beliefs(task.without_answer(), job.unpaused))
                if beginners and task.part.ask != "type"
                else task
                for task in fitting
            ]

        if all(task.part.ask == "type" for task in fitting):
            begin(fitting)
        else:
            self.bench.jobs.start(work, begin, title="Setting the questions", key=_KEY)

    def _beginners_for(self, recording: Recording) -> Beginners | None:
        """None without a model. Call it from a job: the model may have to be loaded."""
        if self._beginners is None and (models := self.bench.find(Models)):
            with contextlib.suppress(ModelError):
                self._beginners = Beginners(recording, models.operation_model())
        return self._beginners

    def _present(self) -> None:
        attempt, recording = self.attempt, self._recording
        assert attempt is not None and recording is not None
        task = attempt.task
        if attempt.unkept:
            words = f"Your progress is not being kept. {attempt.unkept}"
            self.bench.notify(words, "warning", key=_KEY)
        if task and task.part.kind == "fix":
            self._record_work(self._work_copy())
        elif task or self.is_quiz or self.bench.playhead.recording is None:
            self._steer(lambda: self._show_view(attempt, recording))
        elif self.bench.playhead.horizon is not None:
            self.bench.playhead.set_horizon(None)
        self.bench.mark_lines(_KEY, self._line_marks(attempt))
        if task is None:
            self.pages.summary()
            return
        self.pages.task()
        self._show_named_panes()
        if task.is_contested:
            self._ask_model(attempt, attempt.position, recording)

    def _show_view(self, attempt: Attempt, recording: Recording) -> None:
        view, playhead = attempt.view(), self.bench.playhead
        if playhead.recording is not recording:
            self.bench.runs.abandon()
            self.bench.dismiss("run")
            if self._settings:
                self.bench.runs.choose(self._settings)
            playhead.load(recording, view.step, view.last)
        playhead.set_horizon(view.last, view.first)
        playhead.seek(view.step)

    def _line_marks(self, attempt: Attempt) -> list[LineMark]:
        task = attempt.task
        if task is None or task.part.kind != "fault" or attempt.is_open:
            return []
        return [LineMark(task.file, int(line), "the mistake", "warning") for line in task.truth]

    def _ask_model(self, attempt: Attempt, position: int, recording: Recording) -> None:
        models, response = self.bench.find(Models), attempt.response_at(position)
        if not models or not response or position in self._guessing:
            return
        if response.model_asked and response.done:
            return
        question, plays_beginner = (
            attempt.tasks[position].without_answer(),
            self.model_plays_beginner,
        )

        def work(job: Job) -> tuple[ModelAnswer, list[ModelAnswer]]:
            beginners = self._beginners_for(recording)
            wrong = beginners.wrong_answers(question, job.unpaused) if beginners else []
            if wrong and plays_beginner:
                return wrong[0], wrong
            return guess(question, recording, models.operation_model(), job.unpaused), wrong

        def arrive(found: tuple[ModelAnswer, list[ModelAnswer]]) -> None:
            if self._open and attempt is self.attempt:
                attempt.take_guess(position, *found)
                self.pages.model_answered(position)

        self._guessing.add(position)
        self.bench.jobs.start(
            work, arrive, failed=lambda reason: arrive((ModelAnswer((), reason), []))
        )

    def named_panes(self) -> list[str]:
        """Those that the present page speaks of."""
        attempt = self.attempt
        if attempt is None or attempt.task is None:
            return []
        part = attempt.task.part
        words = [part.text, *attempt.hints] if attempt.is_open else [part.explanation, part.text]
        return self.bench.panes.named_in(" ".join(words))

    def _show_named_panes(self) -> None:
        # Of two that share a place, the first named ends up in front.
        for id in reversed(self.named_panes()):
            self.bench.panes.show(id)
        self.bench.panes.show("lesson")

    def _work_file(self, name: str) -> Path:
        return self._folder / "work" / disk_name(name)

    def _edited_code(self) -> str:
        """The first file, and any other that the student changed, each under its name."""
        first, *others = self.lesson.files
        texts = {
            f.name: self.bench.documents.text(self._work_file(f.name)) for f in (first, *others)
        }
        changed = [f"\n# {f.name}\n{texts[f.name]}" for f in others if texts[f.name] != f.text]
        return "".join([texts[first.name], *changed])[:_LONGEST_CODE]

    def _work_copy(self) -> RunSettings:
        """The student's own copy. It starts with any edits that they made on an earlier page."""
        assert self._recording is not None
        paths = recorded_names(self._recording)
        files = tuple(
            ProgramFile(file.name, self.bench.documents.text(Path(paths[file.name])))
            if file.name in paths
            else file
            for file in self.lesson.files
        )
        return unpack(replace(self.lesson, files=files), self._folder / "work", keep_edits=True)

    def _record_work(self, work: RunSettings) -> None:
        attempt = self.attempt
        assert attempt is not None
        position = attempt.position

        def edit(recording: Recording) -> None:
            if self._open and len(recording):
                self.bench.playhead.seek(find_step(Anchor(END), self.lesson, recording))
            if self._open and attempt.position == position and attempt.is_open:
                self.bench.edit(*self._place_to_edit(work))

        self.bench.runs.choose(work)
        self.bench.runs.record(work, done=edit)

    def _place_to_edit(self, work: RunSettings) -> tuple[str, int]:
        """The faulty line, if the student has been told it."""
        assert self.attempt is not None and self._recording is not None
        names = {path: name for name, path in recorded_names(self._recording).items()}
        for task in reversed(self.attempt.tasks[: self.attempt.position]):
            if task.part.kind == "fault" and task.file in names:
                return str(self._work_file(names[task.file])), int(task.truth[0])
        return str(work.script), 1

    def _steer(self, move: Callable[[], object]) -> None:
        self._steering = True
        try:
            move()
        finally:
            self._steering = False

    def _recording_changed(self) -> None:
        """The user recorded or opened something by themselves."""
        if self._steering:
            return
        settings, attempt = self.bench.runs.settings, self.attempt
        folders = settings.script.parents if settings and settings.script else ()
        if self.is_quiz or not (self._scratch in folders or self._folder in folders):
            self.close()
        elif attempt is None:
            self._steer(lambda: self.bench.playhead.load(None))
            self.bench.jobs.post(self.start)
        elif attempt.view().last is not None:
            self._present()

    def _line_clicked(self, target: LineTarget) -> None:
        task = self.attempt.task if self.attempt and self.attempt.is_open else None
        if task and task.file and Path(task.file).name == Path(target.file).name:
            self.pages.choose_line(target.line)

    def _set_assistant(self, level: HelpLevel) -> None:
        if policy := self.bench.find(AssistantPolicy):
            policy.set_level(level)


def _usable(folder: Path | None) -> Path | None:
    """None if it cannot be made, as on a locked-down school computer."""
    try:
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder and folder.resolve()
