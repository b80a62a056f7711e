import random
import re
from pathlib import Path

import pytest

from scrubjay.assistant.explaining.account import MARK, code, spans
from scrubjay.assistant.explaining.conversation import Conversation
from scrubjay.assistant.explaining.explainer import Explainer
from scrubjay.assistant.explaining.questions import answer
from scrubjay.assistant.permission import NotAllowed, Permission
from scrubjay.errors import Cancelled, RecordingError
from scrubjay.monitor import Monitor
from scrubjay.navigation.variables.places import find_place
from scrubjay.recording.capture.run import record
from scrubjay.recording.recording import Recording
from scrubjay.recording.settings import Limits, RunSettings
from tests.helpers.scripted_model import ScriptedModel

PROGRAMS = Path(__file__).parents[3] / "programs"
MARKS = """
def average(marks):
    total = 0
    for m in marks:
        if m > 100:
            continue
        total += m
    return total / len(marks)

print("mean", average([12, 7, 2]))
average([])
"""


def at(recording, line, visit=0, event="line"):
    return [s.index for s in recording.steps() if (s.line, s.event) == (line, event)][visit]


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    # The traceback prints this folder's name, whose number is no value of the run.
    script = tmp_path_factory.mktemp("week-20-") / "marks.py"
    script.write_text(MARKS.lstrip())
    with record(RunSettings(script=script), script.with_suffix(".jay")) as recording:
        yield recording


@pytest.mark.parametrize(
    ("line", "visit", "event", "expected"),
    [
        (6, 1, "line", "Line 6 adds `m` (`7`) to `total`: `12` → `19`."),
        (4, 0, "line", "tests `m > 100`, that is `12 > 100`. That is false, so line 6 runs next"),
        (3, 2, "line", "`m` is `2`"),
        (3, 3, "line", "finds nothing more in `marks`, so the loop ends"),
        (7, 0, "line", "returns `7.0`, from `total / len(marks)`, that is `21 / len([12, 7, 2])`"),
        (9, 0, "line", "It calls `average(marks=[12, 7, 2])`, which returns `7.0`."),
        (9, 0, "line", "It prints `mean 7.0`."),
        (1, 1, "call", "`average(marks=[12, 7, 2])` is called from line 9."),
        (7, 0, "return", "returns `7.0` to line 9"),
        (7, 0, "exception", "The divisor `len(marks)`, that is `len([])`, is `0`."),
        (10, 0, "exception", "`marks` was passed in as `[]` by `average([])` at line 10."),
    ],
)
def test_a_step_is_told_with_its_real_values(marks, line, visit, event, expected):
    assert expected in Explainer(marks).step(at(marks, line, visit, event)).text


def test_a_loop_is_told_pass_by_pass(marks):
    text = Explainer(marks).loop(at(marks, 6)).text
    assert "makes 3 passes" in text
    assert "Pass 2: `total` = `19` and `m` = `7`." in text


def test_a_value_links_to_the_step_that_made_it(marks):
    step = at(marks, 7)
    account = Explainer(marks).value(step, find_place(marks.state(step), "total"))
    assert account.steps[:2] == [step, at(marks, 6, 2)]
    assert "`0` → `12` → `19` → `21`" in account.text


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Why did it crash?", "ZeroDivisionError"),
        ("why is total 0?", "`total` was set to `0` by `total = 0` at line 2"),
        ("How many times was average called?", "`average` was called 2 times."),
        ("how often did line 6 run", "ran 3 times"),
        ("Why didn't line 5 run?", "never ran.\n`m > 100` at line 4 was false all 3 times"),
        ("what did it print", "It prints `mean 7.0`"),
        ("where does 19 come from", "`12` → `19`"),
        ("what happens at step 5?", "(step 5)"),
        ("what did I type?", "It read no input."),
        ("Tell me about this program", "ZeroDivisionError"),
    ],
)
def test_a_question_gets_an_exact_answer(marks, question, expected):
    assert expected in answer(Explainer(marks), question).text


def test_what_was_typed_and_the_largest_value_can_be_asked_for(record_source):
    source = "for _ in range(3):\n    n = int(input())\n"
    explainer = Explainer(record_source(source, input="4\n9\n2\n"))
    assert "At line 2 it read `9`." in answer(explainer, "what did I type?").text
    assert "largest value of `n` is `9`" in answer(explainer, "the biggest value of n?").text


@pytest.mark.parametrize(
    "source",
    [
        "xs = [0, 0]\nfor r in [2, 1]:\n    xs[r] += 1",
        "xs = [1, 2, 3]\nn = len(xs)\nxs.pop()\nfor i in range(n):\n    xs[i]",
        "xs = [1, 2]\nys = [1, 2, 3]\nfor i in range(len(ys)):\n    xs[i]",
        "xs = [1, 2]\nfor i in range(9):\n    xs[i]",
    ],
)
def test_an_index_just_past_the_end_is_not_enough_for_off_by_one(record_source, source):
    text = Explainer(record_source(source)).ending().text
    assert "its last index is 1" in text and "Off by one" not in text


def test_a_generator_is_traced_to_what_it_yielded(record_source):
    source = "def g(n):\n    yield n\n    yield n + 2\nassert list(g(1)) == [1, 2]"
    text = Explainer(record_source(source)).ending().text
    assert "yielded `3` from `yield n + 2`" in text and "`None`" not in text


def test_a_loop_that_never_ends_is_told_what_stays_the_same(record_source):
    source = "n = 5\nturns = 0\nwhile n > 0:\n    turns += 1\n"
    recording = record_source(source, limits=Limits(steps=200))
    assert "`n` stays `5`" in Explainer(recording).ending().text


MISTAKES = {
    "Aliasing": "a = [1]\nb = a\nb.append(2)\nprint(a)",
    "Aliasing: `rows` holds one list 2 times": "rows = [[0]] * 2\nrows[0][0] = 1\nprint(rows)",
    "A mutable default": "def f(x, xs=[]):\n    xs.append(x)\n    return xs\nf(1)\nprint(f(2))",
    "Off by one: index 2": "xs = [4, 5]\nfor i in range(3):\n    print(xs[i])",
    "Off by one: `range(1, len(xs))`": (
        "xs = [4, 5]\nt = 0\nfor i in range(1, len(xs)):\n    t += xs[i]\nprint(t)"
    ),
    "Changing a list": "xs = [2, 4, 6]\nfor x in xs:\n    xs.remove(x)\nprint(xs)",
    "Changing a dict": "d = {1: 0, 2: 1}\nfor k in d:\n    del d[k]",
    "Keeping the result of sort()": "xs = [2, 1]\nys = xs.sort()\nprint(ys[0])",
    "A missing return": "def double(n):\n    n * 2\nx = double(2)\nprint(x)",
    "input() used as a number": "age = input()\nprint(age * 2)",
    "Comparing floats": "x = 0.1 + 0.2\nprint(x == 0.3)",
    "Off by one: index 3": "xs = [4, 5, 6]\ni = 0\nwhile i <= len(xs):\n    xs[i]\n    i += 1",
    "A shared list": "a = {'k': []}\nb = dict(a)\nb['k'].append(1)\nassert a['k'] == []",
    "A shared list: `xs` was made once": (
        "class C:\n    xs = []\na, b = C(), C()\na.xs.append(1)\nassert b.xs == []"
    ),
    "A shadowed name: `sum = 0`": "sum = 0\nprint(sum([1]))",
    "A shadowed name: `f` assigns": "n = 0\ndef f():\n    n += 1\nf()",
}
SOUND = [
    "a = [1]\nb = list(a)\nb.append(2)\nprint(a, b)",
    "def add(xs):\n    xs.append(1)\nys = []\nadd(ys)\nprint(ys)",
    "def f(x, xs=[]):\n    return xs + [x]\nf(1)\nprint(f(2))",
    "xs = [4, 5]\nt = 0\nfor i in range(1, len(xs)):\n    t += xs[i] - xs[i - 1]\nprint(t)",
    "xs = [2, 4]\nfor x in xs:\n    xs.remove(x)\n    break\nprint(xs)",
    "def find(xs):\n    for x in xs:\n        return x\nprint(find([]) is None)",
    "age = int(input())\nprint(age * 2, 0.5 + 0.25 == 0.75, 0.1 == 0.2)",
]


def mistakes_in(recording, level="full"):
    explainer = Explainer(recording, Permission(level))
    last = max(s.index for s in recording.steps() if s.event == "line")
    failure = recording.ending.failure
    facts = explainer.step(failure.step if failure else last).facts
    return [fact for fact in facts if fact.kind in ("mistake", "remedy")]


@pytest.mark.parametrize("name", MISTAKES)
def test_a_classic_mistake_is_recognised_from_where_it_shows(record_source, name):
    found = mistakes_in(record_source(MISTAKES[name], input="21\n"))
    assert [fact.kind for fact in found] == ["mistake", "remedy"]
    assert found[0].text.startswith(name)


@pytest.mark.parametrize("source", SOUND)
def test_sound_code_is_not_accused(record_source, source):
    recording = record_source(source, input="21\n")
    facts = [f for step in range(len(recording)) for f in Explainer(recording).step(step).facts]
    assert [fact for fact in facts if fact.kind != "fact"] == []


def test_a_lesson_limits_what_is_given_away(record_source):
    recording = record_source(MISTAKES["Keeping the result of sort()"])
    kinds = {
        level: [f.kind for f in mistakes_in(recording, level)] for level in ("explain", "hints")
    }
    assert kinds == {"explain": [], "hints": ["mistake"]}
    with pytest.raises(NotAllowed):
        Explainer(recording, Permission("off"))
    with pytest.raises(NotAllowed):
        Conversation(ScriptedModel(), recording, Permission("hints"))


def test_nothing_past_the_horizon_is_told(marks):
    horizon = at(marks, 6, 1)
    explainer = Explainer(marks, Permission("full", horizon))
    accounts = [explainer.step(step) for step in range(horizon + 1)]
    accounts += [explainer.loop(horizon), explainer.call(horizon)]
    for question in ("why crash", "total", "average", "line 7", "what is printed", "where is 19"):
        accounts.append(answer(explainer, question))
    for account in accounts:
        assert all(step <= horizon for step in account.steps)
        told = " ".join(fact.text for fact in account.facts)
        assert not any(word in told for word in ("19", "21", "7.0", "Zero"))
    with pytest.raises(NotAllowed):
        explainer.step(horizon + 1)


@pytest.mark.parametrize(
    "name", ["generators", "coroutines", "awkward_values", "threads", "half_built", "uncaught"]
)
def test_any_step_of_an_awkward_program_can_be_explained(tmp_path, name):
    with record(RunSettings(script=PROGRAMS / f"{name}.py"), tmp_path / "run.jay") as recording:
        explainer = Explainer(recording)
        steps = range(len(recording))
        for step in random.Random(0).sample(steps, min(15, len(steps))):
            for account in (explainer.step(step), explainer.loop(step), explainer.call(step)):
                assert account.text and set(account.steps) <= set(steps)


def test_a_missing_step_and_a_cancelled_account_are_errors(marks):
    with pytest.raises(RecordingError, match="no step 999"):
        Explainer(marks).step(999)
    with pytest.raises(Cancelled):
        Explainer(marks, monitor=Monitor(cancelled=lambda: True)).step(at(marks, 6))


@pytest.mark.parametrize("text", ["x", "a`b", "`", "``a` ", "<b>"])
def test_program_text_survives_being_marked(text):
    assert [part for part, is_code in spans(f"is {code(text)}.") if is_code] == [text.strip()]


@pytest.mark.parametrize(
    ("said", "marked"),
    [
        ("Line 6 adds 7, giving 19, and later 21.", ""),
        ("The list [12,7,2] gives 7.0.", ""),
        ("It adds 7 to make 20.", "20"),
        ("So `total` is `7`.", "`7`"),
        ("The list is `[12, 7, 3]`.", "`[12, 7, 3]`"),
        ("Try:\n```python\nx = 55\n```", ""),
    ],
)
def test_a_value_that_the_run_never_held_is_marked(marks, said, marked):
    account = Explainer(marks).step(at(marks, 6, 1))
    text = Conversation(ScriptedModel(), marks).quotations(account).marked(said)
    assert text == (said.replace(marked, marked + MARK) if marked else said)


def test_a_long_conversation_never_overflows_the_context(marks):
    model = ScriptedModel(*["word " * 60] * 8, context_tokens=300)
    conversation, account = Conversation(model, marks), Explainer(marks).ending()
    for number in range(8):
        assert "".join(conversation.reply(account, f"question {number} " + "why " * 500))
    assert "question 7" in model.prompts[-1]


def test_a_follow_up_sees_the_earlier_answer(marks):
    model = ScriptedModel("It divides by zero.", "Check first.")
    conversation, account = Conversation(model, marks), Explainer(marks).ending()
    list(conversation.reply(account))
    list(conversation.reply(account, "How do I avoid that?"))
    assert "It divides by zero." in model.prompts[1]
    assert model.prompts[1].count("Facts:") == 1


@pytest.mark.parametrize(
    ("suggested", "kept"),
    [("for m in marks:  # fixed\n    if m > 100:", False), ("for m in marks:\nif m > 100:", True)],
)
def test_a_suggestion_that_changes_nothing_is_dropped(marks, suggested, kept):
    reply = f"Use `this`: ```python\n{suggested}\n``` Done."
    conversation = Conversation(ScriptedModel(reply), marks)
    said = "".join(conversation.reply(Explainer(marks).ending(), "how do I fix it?"))
    assert said == reply if kept else "changed nothing" in said and "m > 100" not in said


def test_a_stale_value_keeps_its_mark():
    with Recording.open(Path(__file__).parents[2] / "recording/samples/format-1-stale.jay") as run:
        explainer = Explainer(run)
        for account in (explainer.ending(), answer(explainer, "what is counts['the']?")):
            assert not re.search(r"`384`", account.text)
        assert "384 (possibly stale)" in account.text
