import itertools
import json
from dataclasses import replace

import pytest

from scrubjay.interpreters import default_python
from scrubjay.lessons import checks
from scrubjay.lessons.attempt import Attempt
from scrubjay.lessons.checks import run_checks, solved
from scrubjay.lessons.class_table import read_class
from scrubjay.lessons.file_format.reading import parse_lesson, read_lesson
from scrubjay.lessons.lesson import LessonError, ProgramFile
from scrubjay.lessons.marking import Unreadable, mark
from scrubjay.lessons.opponent.guesses import guess
from scrubjay.lessons.quiz import make_quiz
from scrubjay.lessons.review import review
from scrubjay.lessons.running import trial_run, unpack
from scrubjay.lessons.tasks import anchor_at, find_step, set_lesson
from scrubjay_app.bundled_lessons import bundled_lessons
from scrubjay_models.bundled.model import BundledModel
from scrubjay_models.bundled.weights import Weights
from tests.helpers.lesson_samples import LESSON, TRUTHS, right_answer
from tests.helpers.oracle_model import Oracle

SAMPLE = parse_lesson(LESSON)


@pytest.fixture(scope="module")
def recording():
    with trial_run(SAMPLE) as run:
        yield run


@pytest.fixture
def tasks(recording):
    return set_lesson(SAMPLE, recording)[0]


def test_right_answers_come_from_the_run(tasks):
    assert [task.truth for task in tasks] == TRUTHS


def test_every_line_step_has_an_anchor_that_leads_back_to_it(recording):
    for step in recording.steps():
        if step.event == "line":
            assert (
                find_step(anchor_at(recording, step.index, SAMPLE), SAMPLE, recording) == step.index
            )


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


def test_the_neural_debugger_is_as_right_as_its_model(recording, tasks):
    asked = [task for task in tasks if task.part.kind in ("next-line", "result", "value", "output")]
    blind = [replace(task, truth=(), reveal=0) for task in asked]
    assert [guess(task, recording, Oracle()).answer for task in blind] == [t.truth for t in asked]
    untrained = guess(blind[1], recording, BundledModel(Weights.untrained()))
    assert untrained.answer != asked[1].truth


@pytest.mark.parametrize(
    ("body", "details"),
    [
        ("return n + n", ["", "", "", ""]),
        ("return 2 * n + 0", ["", "", "It raised TypeError", ""]),
        ("return n", ["", "It gave 2.", "It gave 'a'.", "not printed"]),
        ("while True: pass", ["never finished", "Not reached", "Not reached", "not printed"]),
        ("import os; os._exit(0)", ["ended Python", "Not reached", "Not reached", "not printed"]),
        ("return (", ["SyntaxError", "NameError", "NameError", "not printed"]),
    ],
)
def test_a_fix_is_checked_by_running_it(tmp_path, monkeypatch, body, details):
    monkeypatch.setattr(checks, "SECONDS", 2.0 if "while" in body else 60.0)
    text = SAMPLE.files[0].text.replace("n = n + n + 1", body)
    unpack(replace(SAMPLE, files=(ProgramFile("double.py", text),)), tmp_path)
    verdicts = run_checks(SAMPLE, SAMPLE.parts[-1], tmp_path, default_python())
    assert [verdict.passed for verdict in verdicts] == [not detail for detail in details]
    assert all(words in v.detail for v, words in zip(verdicts, details, strict=True))


def test_what_follows_a_prompt_is_on_its_own_line_as_on_the_screen(tmp_path):
    lesson = parse_lesson(
        "title: T\ninput: ab\n## program p.py\n```\nword = input('Word? ')\nprint(len(word))\n```\n"
        "## output\nat: start\nuntil: end\n## fix\nprints: 2"
    )
    with trial_run(lesson) as run:
        assert set_lesson(lesson, run)[0][0].truth == ("Word? ab\n2",)
    unpack(lesson, tmp_path)
    assert all(v.passed for v in run_checks(lesson, lesson.parts[1], tmp_path, default_python()))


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


def test_a_quiz_asks_about_what_is_worth_noticing(record_source):
    run = record_source("""
        import random
        luck = random.randrange(100)
        plain = [3, 1]
        other = plain
        name = 'x'
        other.append(2)
        nothing = plain.sort()
        for n in plain:
            if n > 2:
                print('big', n)
    """)
    for seed in range(4):
        quiz = make_quiz(run, 5, seed)
        asked = {(run.step(task.step).line, task.part.kind, task.part.of) for task in quiz}
        assert len(quiz) == 5 and (6, "value", ("plain",)) in asked
        assert not {line for line, _, _ in asked} & {1, 2, 3, 4, 5}
        assert all(a.reveal <= b.step for a, b in itertools.pairwise(quiz))
        assert all(mark(task, right_answer(task)).right for task in quiz)
    with pytest.raises(LessonError, match="fair question"):
        make_quiz(record_source("x = 1"))


def test_results_become_a_class_table(tasks, tmp_path):
    for name, value in (("Ana", "[1,3]"), ("Ben", "[1,2]"), ("Cai", "[1, 2]"), ("Dee", None)):
        attempt = Attempt(SAMPLE, tasks)
        attempt.result(name).save(tmp_path / f"{name} early.jayresult")
        for position, answer in enumerate(["2", "1", value], 1):
            attempt.go(position)
            if answer:
                attempt.answer([answer])
        attempt.result(name).save(tmp_path / f"{name}.jayresult")
    good = json.loads((tmp_path / "Ana.jayresult").read_text())
    (tmp_path / "cut.jayresult").write_text('{"scrubjay_result": 1, "resp')
    (tmp_path / "odd.jayresult").write_text(json.dumps(good | {"student": 5}))
    (tmp_path / "new.jayresult").write_text(json.dumps(good | {"scrubjay_result": 3}))
    [table], notes = read_class(tmp_path)
    assert [row[1:2] + row[3:5] for row in table.rows()[1:]] == [
        ["Ana", "3", "3"],
        ["Ben", "2", "3"],
        ["Cai", "2", "3"],
        ["Dee", "2", "2"],
    ]
    tally = table.questions[2]
    assert (tally.missed, tally.answered, tally.wrong_answers) == (2, 3, {"[1, 2]": 2})
    assert sum("damaged" in note for note in notes) == 2
    assert sum("format 3" in note for note in notes) == 1
