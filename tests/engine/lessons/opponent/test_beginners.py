"""The model as a beginner. The oracle stands in for it, so that only the rules are on trial."""

from dataclasses import replace

import pytest

from scrubjay.lessons.attempt import Attempt
from scrubjay.lessons.class_table import read_class
from scrubjay.lessons.lesson import Lesson, Part
from scrubjay.lessons.marking import mark
from scrubjay.lessons.opponent.beginners import Beginners
from scrubjay.lessons.opponent.guesses import ModelAnswer
from scrubjay.lessons.opponent.misconceptions import MISCONCEPTIONS
from scrubjay.lessons.opponent.mistaken_rules import RULES
from scrubjay.lessons.opponent.posing import pose
from scrubjay.lessons.quiz import make_quiz
from scrubjay.lessons.tasks import set_task
from scrubjay_app.model_choice import Models
from tests.helpers.oracle_model import Oracle

ALIAS = "a = [1, 2]\nb = a\nb.append(3)\nprint(a)"
# A program, what Python prints, and what the beginner expects.
CASES = {
    "assignment-copies": (ALIAS, "[1, 2, 3]", "[1, 2]"),
    "call-copies": ("def f(x):\n  x[0] = 9\na = [1]\nf(a)\nprint(a)", "[9]", "[1]"),
    "repetition-copies": ("g = [[0]] * 2\ng[0][0] = 1\nprint(g)", "[[1], [1]]", "[[1], [0]]"),
    "range-includes-end": ("n = 1\nprint(list(range(3, n, -1)))", "[3, 2]", "[3, 2, 1]"),
    "range-from-one": ("t = 0\nfor i in range(3):\n  t += i\nprint(t)", "3", "6"),
    "index-from-one": ("a = [5, 6]\nd = {1: 7}\na[1] = d[1]\nprint(a)", "[5, 7]", "[7, 6]"),
    "slice-includes-end": ("s = 'hello'\nprint(s[1:3])", "el", "ell"),
    "sort-returns-list": ("a = [2, 1]\nb = a.sort()\nprint(b)", "None", "[1, 2]"),
    "sorted-changes-list": ("a = [2, 1]\nsorted(a)\nprint(a)", "[2, 1]", "[1, 2]"),
    "default-afresh": (
        "def f(x, s=[]):\n  s.append(x)\n  return s\nf(1)\nprint(f(2))",
        "[1, 2]",
        "[2]",
    ),
    "string-method-changes": ("s = 'hi'\ns.upper()\nprint(s)", "hi", "HI"),
    "elif-tested-anyway": (
        "n = 9\nif n > 1:\n  g = 'a'\nelif n > 2:\n  g = 'b'\nelse:\n  g = 'c'\nprint(g)",
        "a",
        "b",
    ),
    "while-watches": ("n = t = 0\nwhile n < 2:\n  n += 1\n  t += n\nprint(t)", "3", "1"),
    "local-is-global": ("n = 1\ndef f():\n  n = 2\nf()\nprint(n)", "1", "2"),
    "try-carries-on": (
        "n = 0\ntry:\n  int('x')\n  n += 1\nexcept ValueError:\n  n += 10\nprint(n)",
        "10",
        "11",
    ),
    "division-is-whole": ("n = 7\nprint(n / 2)", "3.5", "3"),
}


def last_print(recording, **fields):
    last = recording.sources[recording.main_file].rstrip().count("\n") + 1
    step = next(s.index for s in recording.steps() if (s.event, s.line) == ("line", last))
    return set_task(Part("output", **fields), recording, step, {})


def test_every_misconception_has_words_rules_and_a_case():
    assert MISCONCEPTIONS.keys() == RULES.keys() == CASES.keys()


@pytest.mark.parametrize("id", CASES)
def test_a_beginner_expects_what_the_misconception_gives(record_source, id):
    source, truth, expected = CASES[id]
    task = last_print(recording := record_source(source))
    assert task.truth == (truth,)
    wrong = Beginners(recording, Oracle()).wrong_answers(task.without_answer())
    assert {guess.misconception: guess.answer for guess in wrong}[id] == (expected,)


def test_the_walk_starts_after_what_cannot_be_predicted(record_source):
    recording = record_source(f"name = input()\n{ALIAS}", input="Ada\n")
    with Models() as models:
        beginners = Beginners(recording, models.operation_model())
        [guess] = beginners.wrong_answers(last_print(recording).without_answer())
    assert (guess.misconception, guess.answer) == ("assignment-copies", ("[1, 2]",))


def test_no_beginner_differs_where_no_belief_matters(record_source):
    recording = record_source("a = [1]\nb = a\nn = len(b) + 1\nprint(n)")
    assert Beginners(recording, Oracle()).wrong_answers(last_print(recording)) == []


@pytest.mark.parametrize("model_is_first", [True, False])
def test_a_wrong_answer_is_named_to_the_student_and_the_teacher(
    record_source, tmp_path, model_is_first
):
    task = last_print(recording := record_source(ALIAS))
    wrong = Beginners(recording, Oracle()).wrong_answers(task)
    for name, answer in (("Ada", "[1,2]"), ("Bo", "[3]")):
        attempt = Attempt(Lesson("Lists", ()), [task])
        if model_is_first:
            attempt.take_guess(0, ModelAnswer((), ""), wrong)
        attempt.answer([answer])
        if not model_is_first:
            attempt.take_guess(0, ModelAnswer((), ""), wrong)
        attempt.result(name).save(tmp_path / f"{name}.jayresult")
    [table], _ = read_class(tmp_path)
    assert table.questions[0].misconceptions == {"[1, 2]": MISCONCEPTIONS["assignment-copies"]}
    assert [row[-1] for row in table.rows()[1:]] == ["Q1: = copies a list or a dictionary", ""]


def test_a_question_can_be_a_choice_or_an_answer_to_judge(record_source):
    task = last_print(recording := record_source(ALIAS), ask="choose")
    beliefs = Beginners(recording, Oracle()).beliefs(task)
    assert sorted(pose(task, beliefs).options) == ["[1, 2, 3]", "[1, 2]"]
    assert pose(task, []).options == ()
    judged = pose(replace(task, part=replace(task.part, ask="judge")), beliefs)
    assert "playing a beginner" in judged.question and judged.is_prediction
    assert (mark(judged, ["No"]).right, mark(judged, ["Yes"]).right) == (True, False)


def test_a_quiz_asks_where_a_misconception_and_the_truth_part(record_source):
    filler = "".join(f"x{n} = {n} * len('ab')\n" for n in range(12))
    recording = record_source(f"{filler}s = 'hi'\ns.upper()\n")
    beginners = Beginners(recording, Oracle())
    for seed in range(5):
        [task] = make_quiz(recording, 1, seed, beginners=beginners)
        assert sorted(task.options) == ["'HI'", "'hi'"]
