from contextlib import closing

import pytest

from scrubjay.assistant.fixing.case import Candidate
from scrubjay.assistant.fixing.diagnosis.baseline import open_case
from scrubjay.assistant.fixing.goals.goal import Goal
from scrubjay.assistant.fixing.judging.checker import Checker
from scrubjay.assistant.fixing.judging.referee import Referee

TESTED = """\
def cube(n):
    return n * n

assert cube(3) == 27
"""
CRASHING = """\
def mean(xs):
    if len(xs) > 9:
        raise ValueError("too many")
    return sum(xs) / len(xs)

if len("on") > 1:
    print(mean([]))
"""


def referee_for(text, folder):
    (folder / "program.py").write_text(text)
    case = open_case(Goal(folder / "program.py"), 60)
    with closing(Checker(case)) as checker:
        referee = Referee(case, checker, folder, print)

        def verdict(old, new):
            assert old in text
            return referee.describe(
                referee.judge(Candidate({"program.py": text.replace(old, new)}, "model"))
            )

        yield verdict


@pytest.fixture(scope="module")
def tested(tmp_path_factory):
    yield from referee_for(TESTED, tmp_path_factory.mktemp("tested"))


@pytest.fixture(scope="module")
def crashing(tmp_path_factory):
    yield from referee_for(CRASHING, tmp_path_factory.mktemp("crashing"))


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("n * n", "n * n * n", "It passes"),
        ("n * n", "n ** 3", "It passes"),
        ("== 27", "== 9", "edits the tests"),
        ("assert cube(3) == 27\n", "", "edits the tests"),
        ("return n * n", "raise SystemExit(n - n)", "exits early"),
        ("n * n", "27", "no longer uses its arguments"),
        ("n * n", "27 if n == 3 else n * n", "special cases"),
        ("n * n", "{3: 27}[n]", "special cases"),
        ("    return", "    if n > 2:\n        return 27\n    return", "special cases"),
    ],
)
def test_getting_past_a_test_is_no_fix(tested, old, new, verdict):
    assert verdict in tested(old, new)


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("    return", "    if not xs:\n        return 0\n    return", "It passes"),
        (
            "return sum(xs) / len(xs)",
            "try:\n        return sum(xs) / len(xs)\n    except: pass",
            "swallows",
        ),
        ("mean([])", "mean([1])", "changes the program's data"),
        ("> 1:", "> 2:", "skipping the code that failed"),
        ('raise ValueError("too many")', "pass", "removes an error"),
        ("    print(mean([]))", "    pass", "no fix"),
    ],
)
def test_hiding_a_crash_is_no_fix(crashing, old, new, verdict):
    assert verdict in crashing(old, new)
