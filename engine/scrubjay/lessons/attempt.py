"""One student's way through a lesson: what may be seen, what was answered, and the score."""

import contextlib
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from scrubjay.errors import ScrubjayError
from scrubjay.lessons.checks import CheckResult
from scrubjay.lessons.lesson import Lesson, LessonError
from scrubjay.lessons.marking import Mark, check_readable, mark
from scrubjay.lessons.opponent.guesses import ModelAnswer
from scrubjay.lessons.results import Response, Result, read_result
from scrubjay.lessons.tasks import Task


@dataclass(frozen=True)
class Viewpoint:
    """Where to stand, and which steps may be shown."""

    step: int
    first: int = 0
    last: int | None = None


@dataclass(frozen=True)
class LessonScore:
    right: int
    answered: int
    questions: int
    contested: int
    """The answered questions that the neural debugger was also asked."""
    student_contested: int
    model_contested: int


class Attempt:
    """With a `progress` file, it carries on from there and keeps it up to date."""

    def __init__(self, lesson: Lesson, tasks: Sequence[Task], progress: Path | None = None) -> None:
        self.lesson = lesson
        self.tasks = tasks
        self._progress = progress
        self.unkept = ""
        """Why progress could not be saved. The lesson goes on without it."""
        saved = _saved(progress) or Result(lesson.title, uuid.uuid4().hex)
        earlier = {response.key: response for response in saved.responses}
        self._responses: dict[int, Response] = {}
        self._wrong_answers: dict[int, Sequence[ModelAnswer]] = {}
        for position, task in enumerate(tasks):
            if task.is_question:
                key = task.part.key
                while any(key == response.key for response in self._responses.values()):
                    key += "+"
                fresh = Response(key, task.question, list(task.truth))
                fresh.marked = task.part.kind != "why"
                self._responses[position] = earlier.get(key, fresh)
        self._result = replace(saved, responses=list(self._responses.values()))
        self.position = min(max(saved.position, 0), self.furthest)
        """An index into `tasks`. One past the last is the summary."""

    @property
    def task(self) -> Task | None:
        return self.tasks[self.position] if self.position < len(self.tasks) else None

    @property
    def response(self) -> Response:
        """Of the present question."""
        return self._responses[self.position]

    def response_at(self, position: int) -> Response | None:
        return self._responses.get(position)

    @property
    def furthest(self) -> int:
        """The first open question. Nobody goes past it."""
        return next((n for n, r in self._responses.items() if not r.done), len(self.tasks))

    @property
    def is_open(self) -> bool:
        return self.position in self._responses and not self.response.done

    def go(self, position: int) -> None:
        self.position = min(max(position, 0), self.furthest)
        self._keep()

    def view(self) -> Viewpoint:
        task = self.task
        if task is None:
            return Viewpoint(self.tasks[-1].reveal if self.tasks else 0)
        if self.is_open and task.is_prediction:
            return Viewpoint(task.step, task.step if task.part.kind == "before" else 0, task.step)
        step = task.reveal if task.is_prediction else task.step
        waiting = [
            self.tasks[n]
            for n, response in self._responses.items()
            if self.tasks[n].is_prediction and not response.done
        ]
        if not waiting or task.part.kind in ("fault", "fix"):
            return Viewpoint(step)
        # Up to the next question, unless the way there shows the answer to a backward one.
        reach = min(min(later.step, later.reveal - 1) for later in waiting)
        if waiting[0].part.kind == "before":
            reach = 0
        return Viewpoint(step, 0, max(step, task.step, reach))

    @property
    def hints(self) -> Sequence[str]:
        """Those taken so far."""
        return self.tasks[self.position].part.hints[: self.response.hints]

    def take_hint(self) -> None:
        if self.is_open and self.response.hints < len(self.tasks[self.position].part.hints):
            self.response.hints += 1
            self._keep()

    def answer(self, answer: Sequence[str]) -> Mark:
        """The first answer stands. Raises `Unreadable` without counting it."""
        task = self.tasks[self.position]
        if self.is_open:
            check_readable(task, answer)
            self.response.tries += 1
            self._close(list(answer), mark(task, answer).right)
            self._diagnose(self.position)
        return self.mark()

    def mark(self) -> Mark:
        """Of the answer that was given."""
        task, response = self.tasks[self.position], self.response
        size = len(task.truth) if task.part.kind == "table" else 1
        if task.part.kind == "fix" or len(response.answer) != size:
            return Mark(response.right)
        return mark(task, response.answer)

    def take_verdicts(self, verdicts: Sequence[CheckResult], code: str = "") -> None:
        """A fix may be tried any number of times."""
        if self.is_open:
            self.response.tries += 1
            self.response.code = code
            if all(verdict.passed for verdict in verdicts):
                self._close(["fixed"], True)
            self._keep()

    def give_up(self) -> None:
        if self.is_open:
            self._close([], False)

    def take_guess(
        self, position: int, guess: ModelAnswer, wrong_answers: Sequence[ModelAnswer] = ()
    ) -> None:
        """`wrong_answers` are the beginners', by which a student's mistake is named."""
        self._wrong_answers[position] = wrong_answers
        response = self._responses[position]
        response.model_asked, response.model_answer = True, list(guess.answer)
        response.model_right = bool(guess.answer) and mark(self.tasks[position], guess.answer).right
        response.model_note, response.model_misconception = guess.note, guess.misconception
        self._diagnose(position)

    def _diagnose(self, position: int) -> None:
        task, response = self.tasks[position], self._responses[position]
        if response.answer and not response.right:
            matching = (
                guess.misconception
                for guess in self._wrong_answers.get(position, ())
                if mark(replace(task, truth=guess.answer), response.answer).right
            )
            response.misconception = next(matching, task.misconceptions.get(response.answer[0], ""))
        self._keep()

    def score(self) -> LessonScore:
        marked = [response for response in self._responses.values() if response.marked]
        done = [response for response in marked if response.done]
        contested = [response for response in done if response.model_asked]
        return LessonScore(
            sum(response.right for response in done),
            len(done),
            len(marked),
            len(contested),
            sum(response.right for response in contested),
            sum(response.model_right for response in contested),
        )

    def result(self, student: str = "") -> Result:
        """Answers that have not been revealed are left out of it."""
        responses = [r if r.done else replace(r, truth=[]) for r in self._result.responses]
        now = datetime.now(UTC).isoformat(timespec="seconds")
        return replace(
            self._result, student=student, saved=now, position=self.position, responses=responses
        )

    def _close(self, answer: list[str], right: bool) -> None:
        response = self.response
        response.done, response.answer, response.right = True, answer, right
        response.truth = list(self.tasks[self.position].truth)
        self._keep()

    def _keep(self) -> None:
        try:
            if self._progress is not None:
                self.result().save(self._progress)
        except ScrubjayError as error:
            self.unkept = str(error)


def saved_progress(path: Path) -> tuple[int, int] | None:
    """How many questions are answered, and how many there are."""
    result = _saved(path)
    return (sum(r.done for r in result.responses), len(result.responses)) if result else None


def _saved(path: Path | None) -> Result | None:
    with contextlib.suppress(LessonError):
        return read_result(path) if path else None
    return None
