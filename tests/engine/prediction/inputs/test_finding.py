import subprocess
import sys

import pytest

from scrubjay.errors import ScrubjayError
from scrubjay.prediction.inputs.cases import pytest_case
from scrubjay.prediction.inputs.finding import InputFinder, InputGoal
from scrubjay.prediction.operations import Answer
from tests.helpers.oracle_model import Oracle

SOURCE = """\
class Odd(Exception):
    pass

def shout(text):
    return text.upper() + "!"

def tidy(items, unwanted):
    return [item * 3 for item in items if item != unwanted]

def same(text):
    return text.strip()

def check(n):
    while n == 0:
        pass
    if n > 40 and n % 2:
        raise Odd
    return n

name = input()
raise SystemExit(3)
"""


@pytest.fixture
def script(tmp_path):
    (tmp_path / "tools.py").write_text(SOURCE)
    return tmp_path / "tools.py"


def really(call):
    names = {}
    exec(SOURCE.partition("name = input")[0], names)
    return eval(call, names)


@pytest.mark.parametrize(("function", "wanted"), [("shout", "'HEY YOU!'"), ("tidy", "[21, 6]")])
def test_search_finds_what_no_stock_value_gives(script, function, wanted):
    finding = InputFinder(InputGoal(script, function, wanted)).find(None, 60)
    assert finding.source == "search"
    assert repr(really(finding.call)) == wanted


def test_it_finds_an_exception_past_an_endless_loop(script):
    finding = InputFinder(InputGoal(script, "check", raises="Odd")).find(None, 60)
    with pytest.raises(Exception, match=r"^$") as raised:
        really(finding.call)
    assert raised.typename == "Odd"


def test_a_proposal_of_the_model_is_credited_to_it(script):
    finding = InputFinder(InputGoal(script, "same", "'kept'")).find(Oracle(), 60)
    assert (finding.call, finding.source) == ("same('kept')", "model")


def test_a_wrong_proposal_is_not_believed(script):
    class Flatters(Oracle):
        def answer_one(self, operation):
            return Answer(1.0, " x ")

    assert InputFinder(InputGoal(script, "same", "' x '")).find(Flatters(), 0.5).call is None


@pytest.mark.parametrize(
    "options",
    [
        {"function": "absent", "returns": "1"},
        {"function": "same", "returns": "unquoted"},
        {"function": "same", "raises": "not a name"},
    ],
)
def test_a_bad_goal_is_refused_before_anything_runs(script, options):
    with pytest.raises(ScrubjayError):
        InputFinder(InputGoal(script, **options))


def test_the_pytest_cases_pass(tmp_path):
    script = tmp_path / "my-tools.py"
    script.write_text(SOURCE.partition("name = input")[0])
    (tmp_path / "test_a.py").write_text(pytest_case(InputGoal(script, "same", "'a'"), "same(' a')"))
    (tmp_path / "test_b.py").write_text(
        pytest_case(InputGoal(script, "check", raises="Odd"), "check(41)")
    )
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:pytest-qt", "-p", "no:xdist"]
    assert (
        "2 passed" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    )


def test_made_up_arguments_delete_nothing(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "marks.txt").touch()
    script = tmp_path / "tidy.py"
    script.write_text(
        "import os, shutil\ndef tidy(name):\n"
        "    shutil.rmtree(os.path.join(os.path.dirname(__file__), 'data', name))\n    return 1\n"
    )
    assert not InputFinder(InputGoal(script, "tidy", returns="1")).confirm(("",))
    assert (tmp_path / "data" / "marks.txt").exists()


def test_a_script_that_asks_for_input_for_ever_is_still_searched(tmp_path):
    script = tmp_path / "grades.py"
    script.write_text(
        "def grade(mark):\n    return 'A' if mark > 90 else 'B'\n"
        "while True:\n    try:\n        n = int(input())\n    except Exception:\n        print()\n"
    )
    assert InputFinder(InputGoal(script, "grade", returns="'A'")).confirm((95,))
