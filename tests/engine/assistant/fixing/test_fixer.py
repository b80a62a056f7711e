import textwrap
from contextlib import closing
from dataclasses import replace

import pytest

from scrubjay.assistant.fixing.diagnosis.baseline import open_case
from scrubjay.assistant.fixing.fixer import FixOptions, find_fix
from scrubjay.assistant.fixing.goals.goal import FixError, Goal
from scrubjay.assistant.fixing.goals.pointing import goal_of, wanted_value
from scrubjay.assistant.fixing.judging.checker import Checker
from scrubjay.assistant.fixing.report import Looking, Turn
from scrubjay.assistant.permission import NotAllowed, Permission
from scrubjay.errors import Cancelled, ScrubjayError
from scrubjay.monitor import Monitor
from scrubjay.recording.recording import Recording
from tests.helpers.scripted_model import ScriptedModel

TOTAL = '''
def total(numbers):
    """Add them up."""
    result = 0  # Nothing yet.
    for number in numbers:
        result -= number
    return result
'''
ASSERTS = "assert total([1, 2, 4]) == 7\nassert total([5]) == 5\nassert total([]) == 0\n"
RIGHT = """numbers):
    result = 0
    for number in numbers:
        result += number
    return result"""
WRONG = RIGHT.replace("+= number", "*= number\n        pass")


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("SCRUBJAY_THREADS", "2")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def write(script, others=None, **goal):
        for name, text in {"program.py": script, **(others or {})}.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(textwrap.dedent(text).lstrip("\n"))
        return Goal(tmp_path / "program.py", **goal)

    return write


def added(report):
    lines = report.patch.diff.splitlines()
    return [line[1:].strip() for line in lines if line[0] == "+" and not line.startswith("+++")]


def test_a_script_of_asserts_is_fixed_without_touching_the_project(project, tmp_path_factory):
    goal = project(TOTAL + "open('made.txt', 'w').close()\n" + ASSERTS)
    before = goal.script.read_bytes()
    report = find_fix(goal, FixOptions(recordings=tmp_path_factory.mktemp("runs")))
    assert (report.fixed, report.source, added(report)) == (True, "search", ["result += number"])
    assert report.before.endswith("failed: total([1, 2, 4]) returned -7.")
    assert report.suspects[0].line == 5
    assert [path.name for path in goal.root.iterdir()] == ["program.py"]
    assert goal.script.read_bytes() == before
    with (
        Recording.open(report.before_recording) as old,
        Recording.open(report.after_recording) as new,
    ):
        assert (old.ending.outcome, new.ending.outcome) == ("raised", "finished")


@pytest.mark.parametrize(
    ("script", "goal", "expected"),
    [
        (
            "xs = [4, 5]\nfor i in range(len(xs) + 1):\n    print(xs[i])",
            {},
            ["for i in range(len(xs)):"],
        ),
        ("age = input()\nprint(age + 1)", {"input": "4\n"}, ["age = int(input())"]),
        ("xs = [2, 1]\nys = xs.sort()\nprint(ys[0])", {}, ["ys = sorted(xs)"]),
        ("count = 1\nprint(cuont)\nprint(math.pi)", {}, ["import math", "print(count)"]),
        (
            "for n in [1]\n    if n = 1:  # one\n        print(n)",
            {},
            ["for n in [1]:", "if n == 1:  # one"],
        ),
        ("n = 3\nwhile n > 0:\n    k = n\n", {"seconds": 0.5}, ["n -= 1"]),
        (TOTAL + "print(total([3, 4]))", {"output": "7 \r\n\r\n"}, ["result += number"]),
        (
            TOTAL.replace(' up."', ' up.\n    >>> total([3, 4])\n    7\n    "'),
            {},
            ["result += number"],
        ),
    ],
    ids=["crash", "input", "sort", "two crashes", "syntax", "endless", "output", "doctest"],
)
def test_each_kind_of_goal_is_met(project, script, goal, expected):
    assert added(find_fix(project(script, **goal))) == expected


@pytest.mark.parametrize(
    ("command", "test"),
    [
        ("python -m pytest -q", "def test_it():\n" + textwrap.indent(ASSERTS, "    ")),
        (
            "python -m unittest",
            "import unittest\nclass T(unittest.TestCase):\n    def test_it(self):\n"
            "        self.assertEqual(total([1, 2, 4]), 7)\n",
        ),
    ],
    ids=["pytest", "unittest"],
)
def test_a_bug_in_another_file_is_found_from_a_test_command(project, command, test):
    others = {"maths/__init__.py": "", "maths/sums.py": TOTAL}
    others["test_it.py"] = f"from program import total\n{test}"
    report = find_fix(project("from maths.sums import total", others, test=command))
    assert report.patch.diff.startswith("--- a/maths/sums.py")
    assert added(report) == ["result += number"]
    assert (report.suspects[0].file, report.suspects[0].line) == ("maths/sums.py", 5)


@pytest.mark.parametrize("runner", ["pytest", "unittest"])
def test_a_large_suite_of_an_installed_project_is_screened_with_a_few_tests(
    project, tmp_path, monkeypatch, runner
):
    methods = [f"def test_{n:02}(self): self.assertEqual(total([]), 0)" for n in range(20)]
    methods.append("def test_sum(self):\n        self.assertEqual(total([1, 2, 4]), 7)")
    test = "import unittest\nfrom sums import total\nclass T(unittest.TestCase):\n    "
    others = {"src/sums.py": TOTAL, "test_sums.py": test + "\n    ".join(methods)}
    goal = project("", others, test=f"python -m {runner}")
    site = tmp_path.parent / f"site-{runner}"  # Stands for what `pip install -e` leaves.
    site.mkdir()
    (site / "sitecustomize.py").write_text(
        f"import sys; sys.path.append({str(tmp_path / 'src')!r})"
    )
    monkeypatch.setenv("PYTHONPATH", str(site))
    case = open_case(goal, 60)
    assert len(case.focus) == 6 and case.focus[0].endswith("test_sum")
    assert 0 < len(case.screened.checks) < len(case.before.checks)
    assert added(find_fix(goal)) == ["result += number"]


def test_the_many_lines_that_an_import_runs_wait_their_turn(project):
    tables = "".join(f"limit_{n} = max({n} + 1, 2) < 7\n" for n in range(300))
    source = "import tables\ndef first(a, b):\n    return [b]\nassert first(1, 2) == [1]\n"
    report = find_fix(project(source, {"tables.py": tables}))
    assert added(report) == ["return [a]"] and report.tried < 100


def test_a_function_is_not_taken_for_a_test_because_of_its_name(project):
    test = "import sys\ndef check(f):\n    assert f([1, 2, 4]) == 7\ncheck(check_total)\nsys.exit()"
    case = open_case(project(TOTAL.replace("total", "check_total") + test), 60)
    assert case.editable_lines("program.py") == [1, 3, 4, 5, 6, 7]


def test_a_home_made_test_is_not_edited_either(project):
    test = (
        "import sys\nbad = [c for c in ([1, 2, 4], [5]) if total(c) != sum(c)]\nsys.exit(len(bad))"
    )
    assert added(find_fix(project(TOTAL + test))) == ["result += number"]


def test_a_value_that_the_user_points_at_is_a_goal(record_source):
    recording = record_source(TOTAL + "total([])\nanswer = total([3, 4])\n")
    end = [step.index for step in recording.steps() if (step.line, step.event) == (6, "line")][1]
    goal = replace(goal_of(recording), value=wanted_value(recording, end, "result", "7"))
    assert added(find_fix(goal)) == ["result += number"]
    with pytest.raises(FixError, match="not a Python value"):
        wanted_value(recording, end, "result", "seven")


def test_other_edits_that_pass_are_shown_and_no_bystander_is_probed(project):
    source = "def same(n):\n    return [n]\ndef twice(xs):\n    return next(xs) - 2\n"
    report = find_fix(project(source + "assert twice(iter(same(2))) == 4\n"))
    assert added(report) == ["return next(xs) + 2"]
    assert "Also passes: `return next(xs) * 2` at program.py:4." in report.checked
    assert not any("further" in note for note in report.checked)


def test_two_mistakes_are_fixed_together(project):
    report = find_fix(project(TOTAL.replace("= 0", "= 1") + ASSERTS))
    assert added(report) == ["result = 0  # Nothing yet.", "result += number"]


def test_the_plain_ways_of_checking_agree_with_the_fast_one(project):
    texts = {"program.py": (TOTAL + ASSERTS).lstrip().replace("-=", "+=")}
    goal = project(TOTAL + ASSERTS)
    for command, fork in ((None, False), ("python program.py && echo done", True)):
        case = open_case(replace(goal, test=command), 60)
        with closing(Checker(case, fork=fork)) as checker:
            assert [checker.check(t, 5).passed for t in ({}, texts, {})] == [False, True, False]


def test_with_no_fix_it_says_so_and_shows_the_suspects(project):
    report = find_fix(project("def f(x):\n    raise ValueError(x)\nf(1)"))
    assert (report.verdict, report.patch) == ("not found", None)
    assert 2 in [suspect.line for suspect in report.suspects]


def test_a_budget_that_the_first_runs_use_up_is_reported(project):
    report = find_fix(project(TOTAL + ASSERTS), FixOptions(budget=0.01))
    assert not report.fixed and "allow more time" in report.summary


def test_a_program_that_is_only_slow_is_not_made_to_do_less(project):
    goal = project("n = 0\nfor i in range(10**12):\n    n += i", seconds=0.3)
    assert find_fix(goal, FixOptions(budget=8)).patch is None


def test_no_candidate_deletes_what_is_outside_the_copy(project, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "kept.txt").touch()
    case = open_case(project("assert False"), 60)
    tidy = (
        f"import os\npath = {str(outside / 'own.txt')!r}\nopen(path, 'w').close()\nos.remove(path)"
    )
    with closing(Checker(case)) as checker:
        assert checker.check({"program.py": tidy}, 5).passed
        outcome = checker.check(
            {"program.py": f"import shutil\nshutil.rmtree({str(outside)!r})"}, 5
        )
    assert outcome.faults[0].kind == "PermissionError" and (outside / "kept.txt").exists()


def test_nothing_of_ours_fails_a_project_whose_warnings_are_errors(project):
    test = "import gc\nfrom program import add\ndef test_add():\n    gc.collect()\n"
    others = {
        "pytest.ini": "[pytest]\nfilterwarnings = error\n",
        "test_it.py": test + "    assert (add(2, 3), add(7, 1)) == (5, 8)\n",
    }
    goal = project("def add(a, b):\n    return a - b\n", others, test="python -m pytest")
    assert added(find_fix(goal)) == ["return a + b"]


@pytest.mark.parametrize("runner", ["pytest", "unittest"])
def test_without_fork_one_process_screens_candidate_after_candidate(project, runner):
    test = "import os, unittest\nfrom program import f\nclass T(unittest.TestCase):\n"
    test += "    def test_a(self): assert f() == 1, os.getpid()\n    def test_b(self): f()\n"
    goal = project("def f(): return 0", {"test_it.py": test}, test=f"python -m {runner}")
    bodies = ["return 2", "return 1", "while f: pass", "return 1", "return 3"]
    with closing(Checker(open_case(goal, 60), fork=False)) as checker:
        texts = [{"program.py": f"def f():\n    {body}"} for body in bodies]
        outcomes = [checker.check(each, 0.5, most_failures=0) for each in texts]
    assert [each.passed for each in outcomes] == [False, True, False, True, False]
    assert outcomes[2].faults[0].places[-1] == ("program.py", 2) and outcomes[2].stalled
    assert outcomes[0].faults[0].message == outcomes[4].faults[0].message


def test_tests_that_cannot_run_twice_in_one_process_get_a_fresh_one(project):
    test = "import json\nfrom program import f\nassert not hasattr(json, 'registered')\n"
    test += "json.registered = True\ndef test_a(): pass\ndef test_b(): assert f()\n"
    goal = project("def f(): return 0", {"test_it.py": test}, test="python -m pytest")
    with closing(Checker(open_case(goal, 60), fork=False)) as checker:
        assert checker.check({"program.py": "def f(): return 1"}, 5, most_failures=0).passed


def test_a_program_that_passes_is_left_alone(project):
    assert find_fix(project("print(1)")).verdict == "nothing wrong"


@pytest.mark.parametrize(
    ("script", "test", "message"),
    [
        ("pass", "no-such-tool", "Cannot run no-such-tool"),
        ("pass", "python missing.py", "could not start"),
        ("pass", "python 'unclosed", "never closed"),
        ("input()", None, "more input"),
    ],
)
def test_a_goal_that_cannot_run_is_explained(project, script, test, message):
    with pytest.raises(ScrubjayError, match=message):
        find_fix(project(script, test=test))


def test_a_lesson_can_hold_it_to_hints_or_forbid_it(project):
    goal = project(TOTAL + ASSERTS)
    report = find_fix(goal, permission=Permission("hints"))
    assert (report.verdict, report.patch, report.tried) == ("hints", None, 0)
    assert report.suspects
    for permission in (Permission("explain"), Permission("full", horizon=3)):
        with pytest.raises(NotAllowed):
            find_fix(goal, permission=permission)


def test_it_can_be_cancelled_while_searching(project):
    news = []
    with pytest.raises(Cancelled):
        goal = project(TOTAL + "assert total([1]) == 'no edit gives this'")
        find_fix(
            goal, tell=news.append, monitor=Monitor(cancelled=lambda: "Trying" in str(news[-1:]))
        )


@pytest.mark.parametrize(
    ("feedback", "replies", "told"),
    [
        ("simple", ["", WRONG, "it subtracts", RIGHT], "The code is wrong."),
        ("tests", ["", WRONG, "it subtracts", RIGHT], "== 7` failed: total([1, 2, 4]) returned 0"),
        ("trace", ["", WRONG, "it subtracts", RIGHT], "for number in numbers:  # number = 2"),
        ("explanation", ["", "", WRONG, "It multiplies.", "it subtracts", RIGHT], "It multiplies."),
    ],
)
def test_self_debugging_feeds_back_what_happened(project, feedback, replies, told):
    model = ScriptedModel(*replies)
    plan = FixOptions(strategies=["self-debugging"], feedback=feedback, model=model)
    report = find_fix(project(TOTAL + ASSERTS), plan)
    assert (report.fixed, report.source, added(report)) == (True, "model", ["result += number"])
    assert "it subtracts" in report.why
    assert told in model.prompts[-1]


def test_self_debugging_stops_after_ten_turns_and_never_takes_a_cheat(project):
    cheat = "numbers):\n    import sys\n    sys.exit(len(numbers) * 0)"
    model = ScriptedModel(*["", cheat] * 20)
    plan = FixOptions(strategies=["self-debugging"], feedback="tests", model=model)
    report = find_fix(project(TOTAL + ASSERTS), plan)
    assert (report.verdict, report.tried) == ("not found", 10)
    assert "That is no fix: it exits early." in model.prompts[-3]


def test_with_only_a_description_a_fix_is_unconfirmed(project):
    model = ScriptedModel("It subtracts each number.", "it subtracts", RIGHT)
    goal = project(TOTAL + "total([1])", description="total should add")
    report = find_fix(goal, FixOptions(model=model))
    assert (report.verdict, report.fixed) == ("unconfirmed", False)
    assert added(report) == ["result += number"]
    assert "It subtracts each number." in model.prompts[-1]


def test_the_agent_drives_the_recording_both_ways(project):
    from tests.helpers.oracle_model import Oracle

    script = [
        ("break 5 if number > 3", "Breakpoint at line 5"),
        ("reverse", "result = -3, number = 4"),
        ("print(result * 2)", "result * 2 = -6"),
        ("whatif result = 10", " returns 6 at line 6"),
        ("origin number", "number = 4, from line 4"),
        ("up", "At <module>, line 7"),
        ("print __import__('os').getcwd()", ""),
        ("ls -l", "That is no command"),
        ("view 5", "5         result -= number"),
        ("summary", "AssertionError"),
        ("explain", "Line 7 runs"),
        ("expect", "result += number"),
    ]
    said = [command for command, _ in script]
    wrong = ("", WRONG)
    model = ScriptedModel(*said[:5], *wrong, *said[5:10], *wrong, *said[10:], "rewrite", "", RIGHT)
    plan, news = FixOptions(strategies=["agent"], model=model, predictor=Oracle()), []
    goal = project(TOTAL + ASSERTS)
    report = find_fix(goal, plan, tell=news.append)
    results = [n.result for n in news if isinstance(n, Turn) and "```" not in n.said]
    for (_, expected), result in zip(script, results, strict=True):
        assert expected in result and "scrubjay-" not in result
    assert len({n.step for n in news if isinstance(n, Looking)}) >= 3
    assert added(report) == ["result += number"]


@pytest.mark.parametrize(("mode", "rewrites"), [("rewrite", 6), ("debug-after-5", 5)])
def test_the_agent_rewrites_before_it_may_debug(project, mode, rewrites):
    later = ["", WRONG] if mode == "rewrite" else ["back", "rewrite"]
    model, news = ScriptedModel(*["", WRONG] * 5, *later, "", RIGHT), []
    plan = FixOptions(strategies=["agent"], mode=mode, model=model)
    assert find_fix(project(TOTAL + ASSERTS), plan, tell=news.append).fixed
    said = [n.said for n in news if isinstance(n, Turn)]
    assert ["```" in text for text in said[:6]].count(True) == rewrites
