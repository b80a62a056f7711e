"""What format 2 adds, and that format 1 opens as it did."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from scrubjay.interpreters import default_python
from scrubjay.lessons.attempt import Attempt
from scrubjay.lessons.checks import run_checks
from scrubjay.lessons.class_table import read_class
from scrubjay.lessons.file_format.reading import parse_lesson
from scrubjay.lessons.file_format.writing import lesson_text
from scrubjay.lessons.lesson import LessonError, Part
from scrubjay.lessons.marking import Unreadable, check_readable, mark
from scrubjay.lessons.review import review_text
from scrubjay.lessons.running import trial_run, unpack
from scrubjay.lessons.tasks import Task, set_lesson
from tests.helpers.lesson_samples import LESSON

OLD_RESULT = Path(__file__).with_name("samples") / "format-1.jayresult"
NEW = """\
format: 2
title: Café

## program café.py
```
def half(n):
    return n // 2
print(half(4))
```

## Multiple choice
at: print(half(4))
What is printed?
option: 2.0
option: 2
answer: B

## why
Why is it no float?

## fix
check: half(4) == 2
hidden: half(77) == 38.5
"""


def test_progress_saved_in_format_1_carries_on(tmp_path):
    lesson = parse_lesson(LESSON)
    assert lesson.identity == "9cc6bb82cf9b"
    assert lesson_text(lesson).startswith("format: 1\n")
    (progress := tmp_path / "ada.jayresult").write_bytes(OLD_RESULT.read_bytes())
    with trial_run(lesson) as recording:
        score = Attempt(lesson, set_lesson(lesson, recording)[0], progress).score()
    assert (score.right, score.answered, score.questions) == (1, 2, 8)
    assert read_class(tmp_path)[0][0].rows()[1][3:6] == ["1", "2", "8"]


def test_format_1_takes_the_new_fields_for_text():
    lesson = parse_lesson(LESSON + "\nAsk: your neighbour.\n\nhidden: double(1) == 2\n")
    assert lesson.parts[-1].text.startswith("Ask: your neighbour.")
    assert "format: 2" in review_text(lesson)[0].message
    with pytest.raises(LessonError, match="needs the line “format: 2”"):
        parse_lesson(NEW.replace("format: 2\n", ""))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("answer: B", "answer: 3", "option's text"), ("option: 2.0\n", "", "two or more")],
)
def test_a_choice_needs_options_and_one_of_them_as_its_answer(old, new, message):
    with pytest.raises(LessonError, match=message):
        parse_lesson(NEW.replace(old, new))


def test_choices_words_and_code_reach_the_teacher(tmp_path):
    lesson = parse_lesson(NEW)
    assert parse_lesson(lesson_text(lesson)) == lesson
    with trial_run(lesson) as recording:
        attempt = Attempt(lesson, set_lesson(lesson, recording)[0])
    assert attempt.view().last == attempt.task.step
    assert attempt.answer(["2"]).right
    attempt.go(1)
    attempt.answer(["It rounds down."])
    attempt.go(2)
    unpack(lesson, tmp_path / "work")
    verdicts = run_checks(lesson, lesson.parts[2], tmp_path / "work", default_python())
    assert [verdict.passed for verdict in verdicts] == [True, True, False]
    assert "77" not in str(verdicts) and "38" not in str(verdicts)
    attempt.take_verdicts(verdicts, "my code")
    attempt.give_up()
    attempt.result("Ada").save(tmp_path / "ada.jayresult")
    [row] = read_class(tmp_path)[0][0].rows()[1:]
    assert row[3:6] == ["1", "2", "2"]
    assert row[7:13] == ["1", "", "0", "2", "It rounds down.", "my code"]


def test_an_answer_may_name_its_variable_and_a_decimal_comma_is_asked_again():
    task = Task(Part("value", of=("cost",)), 0, 1, truth=("7.5",))
    assert mark(task, ["cost = 7.5"]).right and not mark(task, ["cost = 8"]).right
    for answer in ("7,5", "cost=7,5"):
        with pytest.raises(Unreadable, match="with a point"):
            check_readable(task, [answer])


def test_a_lesson_is_checked_under_an_ascii_locale(tmp_path):
    (tmp_path / "a.lesson").write_text(NEW, encoding="utf-8")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-P", "-m", "scrubjay_app", "lesson", "check", "a.lesson"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | ascii_only, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
