from dataclasses import replace

import pytest

from scrubjay.interpreters import default_python
from scrubjay.lessons.attempt import Attempt
from scrubjay.lessons.checks import run_checks, solved
from scrubjay.lessons.file_format.reading import read_lesson
from scrubjay.lessons.lesson import ProgramFile
from scrubjay.lessons.marking import Unreadable
from scrubjay.lessons.review import review
from scrubjay.lessons.running import trial_run, unpack
from scrubjay.lessons.tasks import set_lesson
from scrubjay_app.bundled_lessons import bundled_lessons
from tests.helpers.lesson_samples import right_answer
from tests.helpers.lesson_tasks import SAMPLE


def test_no_page_shows_the_answer_to_a_question_that_is_still_open(tasks):
    attempt = Attempt(SAMPLE, tasks)
    for position, task in enumerate(tasks[:-2]):
        for earlier in range(position + 1):
            attempt.go(earlier)
            view = attempt.view()
            assert view.first <= view.step <= view.last
            assert not task.is_prediction or not view.first <= task.reveal <= view.last
        attempt.go(len(tasks))
        assert attempt.position == max(position, 1)
        if task.is_prediction:
            attempt.give_up()
            assert attempt.view().step == task.reveal


def test_hints_come_in_steps_the_first_answer_stands_and_all_survives_a_restart(tasks, tmp_path):
    attempt = Attempt(SAMPLE, tasks, tmp_path / "progress.json")
    attempt.go(1)
    attempt.take_hint()
    assert attempt.hints == ("It is a call.",)
    with pytest.raises(Unreadable):
        attempt.answer(["the next one"])
    assert not attempt.answer(["line 8"]).right
    assert not attempt.answer(["2"]).right
    attempt.go(2)
    again = Attempt(SAMPLE, tasks, tmp_path / "progress.json")
    assert (again.position, again.score().answered, again.response_at(1).hints) == (2, 1, 1)
    assert again.answer(["1"]).right
    assert "[1, 3]" not in (tmp_path / "progress.json").read_text()
    (tmp_path / "progress.json").write_text("{")
    assert Attempt(SAMPLE, tasks, tmp_path / "progress.json").position == 0


def test_there_are_eleven_lessons():
    assert len({read_lesson(path).title for path in bundled_lessons()}) == 11


@pytest.mark.parametrize("path", bundled_lessons(), ids=lambda path: path.stem)
def test_each_lesson_plays_through(path, tmp_path):
    lesson = read_lesson(path)
    assert review(lesson) == []
    with trial_run(lesson) as run:
        attempt = Attempt(lesson, set_lesson(lesson, run)[0])
    while task := attempt.task:
        if task.part.kind == "fix":
            files = solved(task.part, lesson.sources).items()
            unpack(replace(lesson, files=tuple(ProgramFile(*file) for file in files)), tmp_path)
            attempt.take_verdicts(run_checks(lesson, task.part, tmp_path, default_python()))
        elif task.part.kind == "why":
            attempt.answer(["Because."])
        elif task.is_question:
            assert task.part.hints and task.part.explanation
            assert attempt.answer(right_answer(task)).right
        assert not attempt.is_open
        attempt.go(attempt.position + 1)
    assert attempt.score().right == attempt.score().questions >= 3
