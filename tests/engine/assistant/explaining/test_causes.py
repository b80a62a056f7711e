import pytest

from scrubjay.assistant.explaining.causes import first_difference, wrong_piece
from scrubjay.assistant.explaining.explainer import Explainer
from scrubjay.assistant.explaining.questions import answer
from scrubjay.navigation.variables.origins import origin, trail
from scrubjay.navigation.variables.places import find_place
from scrubjay.recording.capture.run import record
from scrubjay.recording.settings import RunSettings
from tests.helpers.recorder_checks.pythons import every_python

PATHS = """
def unused():
    return 1
def grade(mark, extra):
    for bonus in extra:
        mark += bonus
    if mark < 0:
        return unused()
    if mark < 50:
        return "fail"
    return "pass"
def last(items):
    for item in items:
        if item:
            break
        print(item)
    else:
        print("none")
    try:
        1 / item
    except KeyError:
        print("key")
    while item > 5:
        item -= 1
    match item:
        case 0:
            print("zero")
    {}[item]
    print("after")
grade(30, [])
last([1])
"""
WITHDRAWALS = """
import asyncio
balance = {"a": 100}
async def withdraw(name, n):
    cur = balance["a"]
    await asyncio.sleep(0)
    if cur >= n:
        balance["a"] = cur - n
        return n
    return 0
async def main():
    tasks = [asyncio.create_task(withdraw(f"w{i}", 60)) for i in range(2)]
    got = await asyncio.gather(*tasks)
    more = await withdraw("late", 5)
    assert sum(got) + more == 100, got
asyncio.run(main())
"""
HANDLED = """
from concurrent.futures import Future
DEFAULT = {"items": []}
CARTS = {}
def add(future):
    cart = CARTS.setdefault(future.result(), dict(DEFAULT))
    cart["items"].append("pen")
    rates.append([1, 0.95][len(cart["items"]) - 1])
rates = []
for user in "abc":
    done = Future()
    done.set_result(user)
    before = len(rates)
    outcome = done.add_done_callback(add) or len(rates) - before
assert outcome == 1
"""


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    script = tmp_path_factory.mktemp("paths") / "paths.py"
    script.write_text(PATHS.lstrip())
    with record(RunSettings(script=script), script.with_suffix(".jay")) as recording:
        yield recording


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (2, "`unused`, at line 1, was never called.\nA call of that name, at line 7"),
        (2, "`mark < 0` at line 6 was false: `mark` was `30`."),
        (5, "`extra` was empty, so the loop at line 4 never ran."),
        (10, '`return "fail"` at line 9 ended the call first.'),
        (10, "It got there because `mark < 50` at line 8 was true"),
        (15, "`break` at line 14 left the loop first."),
        (17, "`break` at line 14 left the loop first."),
        (21, "Nothing in the `try` raised"),
        (23, "`item > 5` at line 22 was false"),
        (26, "`item` at line 24 was `1`"),
        (28, "raised `KeyError` first"),
        (9, "did run, 1 time"),
        (99, "There is no code at line 99"),
    ],
)
def test_why_a_line_did_not_run(paths, line, expected):
    assert expected in Explainer(paths).why_not(paths.main_file, line).text


def test_a_value_that_was_never_updated_names_the_condition(record_source):
    source = (
        "found = False\nfor n in [1, 3]:\n    if n % 2 == 0:\n        found = True\nassert found"
    )
    assert "`n % 2 == 0` at line 3 was false" in Explainer(record_source(source)).ending().text


@every_python
def test_origins_are_right_across_await(record_source, python):
    recording = record_source(WITHDRAWALS, python=python)
    returns = [s.index for s in recording.steps() if (s.line, s.event) == (8, "line")]
    passed = [origin(recording, find_place(recording.state(i), "n"), i) for i in returns]
    assert [(each.kind, each.line) for each in passed] == [("argument", n) for n in (11, 11, 13)]
    failed = recording.ending.failure.step
    for name, results in (("got", ["60", "60"]), ("more", ["5"])):
        made = origin(recording, find_place(recording.state(failed), name), failed)
        found = [item for item in made.inputs() if item.kind == "returned"]
        assert [(item.line, item.text) for item in found] == [(8, text) for text in results]
        assert not any(
            "Future" in item.text for _, item in trail([made]) if item.kind == "returned"
        )


def test_a_line_that_only_reads_is_never_blamed(record_source):
    source = """
        def settle(acct):
            return 10 // acct["left"]
        acct = {"left": 2}
        for i in range(2):
            acct["left"] -= 1
            settle(acct)
    """
    text = Explainer(record_source(source, start_at="settle")).ending().text
    assert "was changed to `0` by code that was not recorded" in text and "was set" not in text


def test_an_exception_that_a_library_caught_is_found(record_source):
    explainer = Explainer(record_source(HANDLED))
    for text in (explainer.ending().text, answer(explainer, "why IndexError?").text):
        assert "raises `IndexError" in text and "code that was not recorded catches it" in text
        assert "A shared list: `cart['items']` is the same list as `DEFAULT['items']`" in text
        assert "Off by one" not in text


def test_a_crash_inside_a_library_offers_to_record_it(record_source):
    facts = Explainer(record_source("import json\njson.loads('{')")).ending().facts
    assert [fact.library for fact in facts if "--include json" in fact.text] == ["json"]


def test_a_failing_test_is_traced_to_the_piece_that_is_wrong(tmp_path):
    (tmp_path / "report.py").write_text(
        "def cell(n):\n    if n > 99:\n        return 'lots'\n    return str(n)\n"
        "def report(numbers):\n    lines = []\n    for n in numbers:\n"
        "        lines.append(cell(n))\n    return ' and then '.join(lines)\n"
    )
    (tmp_path / "test_report.py").write_text(
        "import pytest\nfrom report import report\n"
        "@pytest.mark.parametrize('n', [1, 2, 3, 100])\ndef test_it(n):\n"
        "    assert report([n, *range(9)]) == ' and then '.join(map(str, [n, *range(9)]))\n"
    )
    settings = RunSettings(module="pytest", directory=tmp_path)
    text = Explainer(record(settings, tmp_path / "run.jay")).ending().text
    assert "`cell(…)` returned `'lots'`" in text and "`n > 99` at line 2 of report.py" in text
    assert "`cell` runs in 3 passing tests, and none reaches `return 'lots'`" in text


def test_where_long_values_differ():
    rows = [{"name": "x" * 70, "n": n} for n in range(3)]
    assert "at `[2]['n']`: `2` against `5`" in first_difference(
        rows, [*rows[:2], rows[2] | {"n": 5}]
    )
    assert "Only the left side has `[2]`" in first_difference(rows, rows[:2])
    assert "in line 2: `'b'` against `'c'`" in first_difference("a" * 70 + "\nb", "a" * 70 + "\nc")
    assert first_difference([1], [2]) is None
    assert wrong_piece("[1, 25, 3]", "[1, 2, 3]") == "25"


PEAK = """
def average(marks):
    return sum(marks) / (len(marks) + 1)
total = 0
for v in [5, 9, -20, 3]:
    total += v
if total > 0:
    print("in credit")
mean = average([4, 8])
print(mean)
"""


@pytest.fixture(scope="module")
def peak(tmp_path_factory):
    script = tmp_path_factory.mktemp("peak") / "peak.py"
    script.write_text(PEAK.lstrip())
    with record(RunSettings(script=script), script.with_suffix(".jay")) as recording:
        yield Explainer(recording)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("what is the largest total", "The largest value of `total` is `14`"),
        ("smallest total?", "is `-6`"),
        ("what was total at first", "The first value of `total` is `0`"),
        ("When did total become negative?", "`total < 0` first holds when it is `-6`"),
        ("is total ever greater than 20", "holds for none"),
        ("how many times did total change", "changed 4 times"),
        ("what type is mean", "of type `float`"),
        ("what is total * 2?", "`total * 2` is `-6`"),
        ("why didn't it print in credit?", "`total > 0` at line 6 was false"),
        ("why KeyError?", "raised no `KeyError`"),
    ],
)
def test_a_question_gets_the_answer_to_that_question(peak, question, expected):
    assert expected in answer(peak, question).text


@pytest.mark.parametrize(
    "question",
    [
        "what is the capital of France",
        "what is the median total",
        "is total a good name",
        "how long did average take",
        "what if total started at 5",
        "¿por qué falla?",
        "why is discount 0",
    ],
)
def test_a_question_that_is_not_understood_gets_no_other_answer(peak, question):
    account = answer(peak, question)
    assert not account.understood and account.steps == []
    assert "can be answered" in account.text


@pytest.mark.parametrize(
    ("question", "expression"),
    [("Why is my average wrong? It should be 6", ""), ("mean should be 6", "mean")],
)
def test_saying_what_it_should_be_makes_a_goal(peak, question, expression):
    account = answer(peak, question)
    assert (account.wish.expression, account.wish.literal) == (expression, "6")
    assert "should be `6`, not `4.0`" in account.text


def test_a_default_is_not_said_to_be_passed(record_source):
    text = Explainer(record_source("def f(a, b=0):\n    return a / b\nf(1)")).ending().text
    assert "`b` took its default, `0`, from line 1" in text


def test_an_empty_result_leads_to_the_loop_that_gave_nothing(record_source):
    source = "def g(n):\n    while n < 0:\n        yield n\nassert list(g(3)) == [3]"
    text = Explainer(record_source(source)).ending().text
    assert "ended without yielding anything, after `while n < 0:`" in text
