"""A fix that is confirmed does no harm, follows the right version, and says what went wrong."""

import shutil
import subprocess
import sys
import textwrap

import pytest

from scrubjay.assistant.edits.flaws import flaw_added
from scrubjay.assistant.fixing.fixer import FixOptions, find_fix
from scrubjay.assistant.fixing.goals.goal import FixError, Goal
from scrubjay.assistant.fixing.goals.launch import launch_for
from scrubjay.errors import ScrubjayError
from scrubjay.source.parsing import parse_module

PATIENT = FixOptions(budget=300)
BELOW = """
def below(limit, marks):
    count = 0
    for mark in marks:
        if mark < limit:
            count += 1
    return count
"""
FIX = """
import sys, pathlib
from scrubjay.assistant.fixing.fixer import FixOptions, find_fix
from scrubjay.assistant.fixing.goals.goal import Goal
print(find_fix(Goal(pathlib.Path(sys.argv[1])), FixOptions(budget=300)).patch.diff)
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setenv("SCRUBJAY_THREADS", "1")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(textwrap.dedent(text).lstrip("\n"))
        return tmp_path / name

    return write


def added(report):
    return [line[1:] for line in report.patch.diff.splitlines()[2:] if line[0] == "+"]


def test_an_edit_that_breaks_the_rest_of_the_suite_is_refused(write):
    script = write("calc.py", "def scale(a, b):\n    return a - b\n")
    write("test_new.py", "from calc import scale\ndef test_it():\n    assert scale(2, 2) == 4\n")
    old = "from calc import scale\ndef test_old():\n    assert scale(0, 3) < 1\n"
    write("test_old.py", old + "def test_known():\n    assert False\n")
    report = find_fix(Goal(script, test="python -m pytest test_new.py"), PATIENT)
    assert added(report) == ["    return a * b"]
    assert "The whole suite passes too, but for 1 that failed before" in report.checked[1]


def test_the_rest_of_a_unittest_suite_is_run_too(write):
    script = write("calc.py", "def scale(a, b):\n    return a - b\n")
    head = "import unittest\nfrom calc import scale\nclass T(unittest.TestCase):\n"
    write("test_new.py", head + "    def test_it(self): self.assertEqual(scale(2, 2), 4)\n")
    write("test_old.py", head + "    def test_old(self): self.assertLess(scale(0, 3), 1)\n")
    report = find_fix(Goal(script, test="python -m unittest test_new"), PATIENT)
    assert added(report) == ["    return a * b"]
    assert report.checked[1] == "The whole suite passes too: `python -m unittest discover`."


@pytest.mark.parametrize("check", ["assert below(4, [1, 4]) == 1", "assert below(4, [1, 4]) < 2"])
def test_the_same_input_gives_the_same_fix(write, monkeypatch, check):
    """Many edits pass one weak check. Neither the order of sets nor of threads may choose."""
    script = write("marks.py", BELOW.replace("<", "<=") + check)
    reports = set()
    for seed, threads in (("1", "1"), ("2", "3")):
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        monkeypatch.setenv("SCRUBJAY_THREADS", threads)
        done = subprocess.run([sys.executable, "-c", FIX, script], capture_output=True, check=True)
        reports.add(done.stdout)
    assert len(reports) == 1 and b"+        if mark < limit:" in reports.pop()


def test_a_fix_that_passes_is_doubted_if_a_further_call_goes_wrong(write):
    script = write(
        "words.py",
        """
        def score(word):
            points = {"cat": 3, "dog": 4, "ox": 9}
            return points[word] - len(word)
        assert score("cat") == 6
        assert score("ox") == 11
        """,
    )
    report = find_fix(Goal(script), PATIENT)
    assert added(report) == ["    return points[word] + len(word)"] and report.is_doubtful
    assert "may remain: with it, `score('')` raises KeyError." in report.summary


def test_the_windows_launcher_means_the_projects_python(write):
    script = write("calc.py", "def add(a, b):\n    return a - b\n")
    write("check.py", "from calc import add\nassert add(2, 3) == 5\n")
    report = find_fix(Goal(script, test="py -3 -m check", python=sys.executable), PATIENT)
    assert added(report) == ["    return a + b"]


@pytest.mark.parametrize("command", ["no-such-runner tests", "no-such-runner tests && echo"])
def test_a_command_that_is_not_there_stops_it_at_once(write, command):
    with pytest.raises(ScrubjayError, match="no-such-runner"):
        find_fix(Goal(write("calc.py", "x = 1\n"), test=command), PATIENT)


def test_the_answer_that_the_author_gave_for_the_empty_case_is_used(write):
    script = write(
        "marks.py",
        """
        def first_failed(marks):
            for at, mark in enumerate(marks):
                if len(marks) == 0:
                    return 0
                if mark < 40 or at == len(marks) - 1:
                    return at
        assert first_failed([50, 30, 20]) == 1
        assert first_failed([]) == 0
        """,
    )
    report = find_fix(Goal(script), PATIENT)
    assert added(report) == ["    return 0"] and "tested inside the loop" in report.why


@pytest.mark.parametrize(
    "new", ["return a\n    return a + b", "return a * 1 + b", "if False:\n        return a + b"]
)
def test_dead_code_and_idle_operations_are_no_fix(new):
    old, new = (parse_module(f"def f(a, b):\n    {body}") for body in ("return a + b", new))
    assert flaw_added(old, new) and not flaw_added(new, old)


def test_a_test_runner_that_cannot_start_stops_it_at_once(write):
    write("pytest.ini", "[pytest]\nfilterwarnings =\n    error\n    ignore::nosuchmod.W\n")
    write("test_calc.py", "def test_add():\n    assert False\n")
    with pytest.raises(FixError, match=r"(?s)could not start.*nosuchmod"):
        find_fix(Goal(write("calc.py", ""), test="python -m pytest"), PATIENT)


def test_a_line_is_indented_before_it_is_copied(write):
    script = write("count.py", "n = 10\nwhile n > 0:\n    print(n)\nn = n - 1\nprint('Lift off')\n")
    assert added(find_fix(Goal(script, seconds=2), PATIENT)) == ["    n = n - 1"]


def test_a_syntax_error_is_mended_without_the_programs_input(write):
    script = write("age.py", 'age = int(input("Age? "))\nif age >= 18\n    print("adult")\n')
    report = find_fix(Goal(script), PATIENT)
    assert added(report) == ["if age >= 18:"] and "With no input given" in report.checked[0]
    assert [suspect.line for suspect in report.suspects] == [2, 1]


def test_a_failing_subtest_is_a_failure_and_the_reason_has_its_values(write):
    write(
        "test_marks.py",
        """
        import unittest
        from marks import below
        class T(unittest.TestCase):
            def test_it(self):
                for limit, count in ((9, 2), (4, 1), (0, 0)):
                    with self.subTest(limit):
                        self.assertEqual(below(limit, [1, 4]), count)
        """,
    )
    script = write("marks.py", BELOW.replace("<", "<="))
    report = find_fix(Goal(script, test="python -m unittest"), PATIENT)
    assert report.before.startswith("1 of 3 checks fail.") and "2 != 1" in report.before
    assert report.why.startswith(
        "`if mark <= limit:` at line 4 was True, with `mark = 4` and `limit = 4`, "
        f"and should have been False (step {report.step})."
    )


def test_a_right_version_gives_a_further_test(write):
    solution = write("teacher/solution.py", BELOW)
    theirs = "def below(n, xs):\n    return len([x for x in xs if x <= n])\n"
    script = write("student/work.py", theirs + "assert below(5, [7, 1]) == 1\n")
    report = find_fix(Goal(script, like=str(solution)), PATIENT)
    assert report.before == "`below(0, [0])` returns `1`, and should return `0`."
    assert added(report) == ["    return len([x for x in xs if x < n])"]
    assert "agrees with solution.py" in report.checked[1]
    report.patch.apply()
    assert find_fix(Goal(script, like=str(solution)), PATIENT).verdict == "nothing wrong"


def test_a_script_is_held_to_what_its_right_version_prints(write):
    solution = write("teacher/solution.py", "print(sum(range(1, 5)))\n")
    script = write(
        "student/work.py", "total = 0\nfor n in range(4):\n    total += n\nprint(total)\n"
    )
    report = find_fix(Goal(script, like=str(solution)), PATIENT)
    assert added(report) == ["for n in range(5):"]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_only_the_lines_that_broke_it_come_back_from_a_revision(write, tmp_path):
    old = "class Cart:\n    tax = {'food': 5}\n\n    def label(self):\n        return 'cart'\n"
    script = write("shop.py", old)
    git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "First"]):
        subprocess.run([*git, *words], cwd=tmp_path, check=True)
    write("shop.py", old.replace("{'food': 5}", "dict()").replace("'cart'", "'basket'"))
    write("check.py", "from shop import Cart\nassert Cart.tax['food'] == 5\n")
    report = find_fix(Goal(script, test="python check.py", like="HEAD"), PATIENT)
    assert added(report) == ["    tax = {'food': 5}"]


@pytest.mark.skipif(sys.platform == "win32", reason="makes a symbolic link")
def test_a_virtual_environment_is_found_and_may_be_named_by_its_folder(write, tmp_path):
    write(".venv/pyvenv.cfg", "")
    python = tmp_path / ".venv" / "bin" / "python"
    python.parent.mkdir()
    python.symlink_to(sys.executable)
    for named in (None, str(tmp_path / ".venv")):
        goal = Goal(write("a.py", ""), python=named, test="python -m pytest").checked()
        assert launch_for(goal).python == str(python)
