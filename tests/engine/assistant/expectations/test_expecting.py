"""Expectations from real recordings. The model is one that computes, but where a test says so."""

import shutil
import sys
import textwrap
import time

import pytest

from scrubjay.assistant.expectations.expecting import expect
from scrubjay.assistant.expectations.wanted import Wanted
from scrubjay.assistant.permission import NotAllowed, Permission
from scrubjay.errors import Cancelled, ScrubjayError
from scrubjay.monitor import Monitor
from scrubjay.prediction.operations import Answer
from scrubjay.recording.capture.run import record
from scrubjay.recording.recording import Recording
from scrubjay.recording.settings import Limits, RunSettings
from scrubjay_models.bundled.model import BundledModel
from scrubjay_models.bundled.weights import PACKAGED, Weights
from tests.helpers.oracle_model import Oracle

AVERAGE = """
def average(marks):
    total = 0
    for i in range(len(marks) + 1):
        total += marks[i]
    return total / len(marks)

print(average([7, 9, 8]))
"""
LARGEST = """
def largest(numbers):
    best = numbers[0]
    for number in numbers:
        if number < best:
            best = number
    return best
"""
CHECKS = """
assert largest([4]) == 4
assert largest([1, 5, 3]) == 5
assert largest([9, 2]) == 9
assert largest([-3, -1, -2]) == -1
"""


def expected_of(recording, model=None, budget=30, **options):
    return expect(recording, model or Oracle(), budget=budget, clock=time.process_time, **options)


def first_of(recording, **options):
    return expected_of(recording, **options).expectations[0]


def record_tests(folder, module, *words, **files):
    for name, text in files.items():
        (folder / f"{name}.py").write_text(textwrap.dedent(text), encoding="utf-8")
    settings = RunSettings(module=module, arguments=words, directory=folder, python=sys.executable)
    return record(settings, folder / "tests.jay")


def test_the_bundled_model_finds_where_a_crash_began(record_source):
    recording = record_source(AVERAGE)
    first = first_of(recording, model=BundledModel(Weights.read(PACKAGED)))
    assert (first.line, first.meant) == (3, "for i in range(len(marks)):")
    assert (first.expected, first.actual) == ("the loop ends", "i = 3, and the loop goes on")
    assert recording.state(first.step).locals()["total"] == "24"
    assert next(step.value for step in first.future if step.event == "return") == "8.0"


def test_it_needs_no_files_and_runs_nothing(record_source, tmp_path, tmp_path_factory):
    recording = record_source(f"open('ran', 'a').write('x')\n{LARGEST}{CHECKS}")
    recording.close()
    moved = shutil.move(recording.path, tmp_path_factory.mktemp("elsewhere"))
    for name in ("program.py", "ran"):
        (tmp_path / name).unlink()
    with Recording.open(moved) as alone:
        first = first_of(alone)
    assert first.meant in ("if number > best:", "if number >= best:")
    assert (first.support, first.confidence > 0.9) == (
        "Imagined so, the failure goes away. 3 other checks pass.",
        True,
    )
    assert not (tmp_path / "ran").exists()


def test_values_come_from_the_model(record_source):
    class BadAtSums(Oracle):
        def answer_one(self, operation):
            wrong = operation.operands == (24, 3)
            return Answer(0.99, 7.5) if wrong else super().answer_one(operation)

    future = first_of(record_source(AVERAGE), model=BadAtSums()).future
    assert next(step.value for step in future if step.event == "return") == "7.5"


def test_a_failure_that_the_model_cannot_reproduce_gives_no_guess(record_source):
    class Agreeable(Oracle):
        def answer_one(self, operation):
            return Answer(0.99, True) if operation.name == "==" else super().answer_one(operation)

    findings = expected_of(record_source(LARGEST + CHECKS), Agreeable())
    assert not any(each.is_imagined or each.meant for each in findings.expectations)
    assert findings.note.startswith("Nothing fits: the neural debugger cannot follow")


def test_a_loop_that_never_ends(record_source):
    source = """
    def digits(number):
        count = 0
        while number >= 0:
            number //= 10
            count += 1
        return count

    assert digits(75) == 2
    assert digits(1234) == 4
    """
    first = first_of(record_source(source, limits=Limits(steps=5_000)))
    assert (first.line, first.expected, first.actual) == (3, "the loop ends", "the loop goes on")


def test_what_an_earlier_check_left_behind_is_suspected(record_source):
    source = """
    class Account:
        def __init__(self):
            self.balance = 0
        def pay_in(self, amount):
            self.balance -= amount
            return True
        def read(self):
            return self.balance

    account = Account()
    assert account.pay_in(5)
    assert account.read() == 5
    assert account.pay_in(2)
    assert account.read() == 7
    """
    assert first_of(record_source(source)).meant == "self.balance += amount"


def test_a_script_with_no_functions_and_a_line_in_the_wrong_place(record_source):
    source = """
    total = 0
    for price in [3, 4, 5]:
        total = 0
        total += price
    assert total == 12
    """
    first = first_of(record_source(source))
    assert (first.line, first.expected, first.actual) == (3, "total = 3", "total = 0")


def test_a_failing_pytest_test_with_others_as_witnesses(tmp_path):
    tests = """
    import pytest
    from numbers_ import largest

    def test_one():
        assert largest([4]) == 4

    def test_empty():
        with pytest.raises(IndexError):
            largest([])

    @pytest.mark.parametrize("given, wanted", [([1, 5, 3], 5), ([9.5, 2], 9.5)])
    def test_several(given, wanted):
        assert largest(given) == pytest.approx(wanted)
    """
    recording = record_tests(tmp_path, "pytest", "-q", numbers_=LARGEST, test_numbers=tests)
    findings = expected_of(recording)
    first = findings.expectations[0]
    assert "test_several" in findings.failure
    assert (first.file, first.line) == (str(tmp_path / "numbers_.py"), 5)
    assert "2 other checks pass" in first.support


def test_a_failing_unittest_test(tmp_path):
    tests = """
    import unittest
    from numbers_ import largest

    class Largest(unittest.TestCase):
        def setUp(self):
            self.numbers = [1, 5, 3]

        def test_several(self):
            self.assertEqual(largest(self.numbers), 5)
            self.assertIn(largest([2, 8]), (8, 9))
            self.assertRaises(IndexError, largest, [])
    """
    first = first_of(record_tests(tmp_path, "unittest", numbers_=LARGEST, test_numbers=tests))
    assert (first.line, "2 other checks pass" in first.support) == (5, True)


def test_a_value_that_the_user_says_is_wrong(record_source):
    recording = record_source(LARGEST + "top = largest([2, 7, 4])\n")
    assert "Nothing failed" in expected_of(recording).note
    inside = next(step.index for step in recording.steps() if step.function == "largest")
    for wanted in (Wanted(len(recording) - 1, "top", "7"), Wanted(inside, "", "7")):
        assert first_of(recording, wanted=wanted).line == 4
    for expression, literal, problem in (("top", "2", "Give another"), ("tip", "7", "no tip")):
        with pytest.raises(ScrubjayError, match=problem):
            expected_of(recording, wanted=Wanted(len(recording) - 1, expression, literal))


def test_when_nothing_fits_it_says_so(record_source):
    source = "def answer():\n    return 'cat'\nassert answer() == 41937\n"
    findings = expected_of(record_source(source))
    assert findings.note.startswith("Nothing fits")
    assert all(each.confidence < 0.15 for each in findings.expectations)


def test_a_line_that_cannot_be_imagined_keeps_its_place_among_the_suspects(record_source):
    source = """
    import zlib

    def size(text):
        data = text.encode() * 2
        return len(zlib.decompress(zlib.compress(data)))

    assert size("ab") == 41937
    """
    findings = expected_of(record_source(source))
    assert findings.note.startswith("Nothing fits")
    assert (findings.expectations[0].file, findings.expectations[0].line) == findings.suspects[0]
    doubled = next(each for each in findings.expectations if each.line == 4)
    assert (doubled.meant, doubled.actual) == (None, "data = b'abab', and line 5 comes next")
    assert all(each.confidence < 0.15 for each in findings.expectations)


def test_a_fit_that_no_other_check_bears_out_is_not_confident(record_source):
    first = first_of(record_source("def ready():\n    return False\nassert ready()\n"))
    assert (first.meant, 0.5 < first.confidence < 0.9) == ("return True", True)


def test_a_crash_is_got_past_though_what_follows_cannot_be_imagined(record_source):
    source = "import os\ndef row(a, b):\n    return a - b\nos.write(1, row('x', 'y').encode())\n"
    first = first_of(record_source(source))
    assert (first.meant, "what comes of it is not known" in first.support) == ("return a + b", True)


def test_of_a_large_object_only_the_field_that_differs_is_told(record_source):
    source = """
    class Order:
        def __init__(self, count):
            self.customer, self.street = "Ada Lovelace", "12 St James's Square, London"
            self.count = count - 1

    assert Order(3).count == 3
    assert Order(5).count == 5
    """
    first = first_of(record_source(source))
    assert (first.expected, first.actual) == ("self = …count=3)", "self = …count=2)")


def test_what_an_import_left_behind_is_suspected(tmp_path):
    rates = """
    RATES = {}
    def declare(name, rate):
        RATES[name] = rate + 1
    declare("tax", 20)
    def rate_of(name):
        return RATES[name]
    """
    tests = "from rates import rate_of\ndef test_tax():\n    assert rate_of('tax') == 20\n"
    findings = expected_of(record_tests(tmp_path, "pytest", rates=rates, test_rates=tests))
    assert (str(tmp_path / "rates.py"), 4) in findings.suspects


def test_a_run_with_no_steps(record_source):
    assert "none to imagine from" in expected_of(record_source("def f(:\n")).note


def test_a_right_version_shows_the_first_call_that_differs(record_source):
    recording = record_source(LARGEST + "print(largest([4]), largest([1, 5]), largest([2, 3]))\n")
    file = recording.main_file
    teachers = "def largest(items):\n    return top(items)\ndef top(xs):\n    return max(xs)\n"
    first = first_of(recording, like={file: teachers})
    assert (first.call, first.expected, first.actual) == ("largest([1, 5])", "5", "1")
    earlier = recording.sources[file].replace("<", ">")
    first = first_of(recording, like={file: earlier})
    assert (first.line, first.meant, first.expected) == (4, "if number > best:", "5")
    alike = "def largest(items):\n    return min(items)\n"
    assert "(3 compared)" in expected_of(recording, like={file: alike}).note
    with pytest.raises(ScrubjayError, match="not valid Python"):
        expected_of(recording, like={file: "def largest(:"})


def test_a_right_version_is_compared_by_what_it_does_to_its_arguments(record_source):
    source = "class Box:\n    def put(self, x):\n        self.items = [x, x]\nBox().put(1)\n"
    recording = record_source(source)
    first = first_of(recording, like={recording.main_file: source.replace("x, x]", "x]")})
    assert (first.expected, first.actual) == ("self = Box(items=[1])", "self = Box(items=[1, 1])")


def test_a_lesson_limits_what_is_given_away(record_source):
    recording = record_source(AVERAGE)
    hint = first_of(recording, permission=Permission("hints"))
    assert (hint.line, hint.meant, hint.edit, hint.future) == (3, None, None, ())
    for permission in (Permission("explain"), Permission("full", horizon=3)):
        with pytest.raises(NotAllowed):
            expected_of(recording, permission=permission)


def test_it_keeps_to_its_budget_and_can_be_cancelled(record_source):
    recording, ticks = record_source(LARGEST + CHECKS), iter(range(10**9))
    findings = expect(recording, Oracle(), budget=5, clock=lambda: next(ticks))
    assert (findings.imagined, findings.guesses) == (0, ())
    assert "no time" in findings.note
    with pytest.raises(Cancelled):
        expected_of(recording, monitor=Monitor(cancelled=lambda: True))
