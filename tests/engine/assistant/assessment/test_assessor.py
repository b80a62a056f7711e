import pytest

from scrubjay.assistant.assessment.assessor import assess, by_mistake
from scrubjay.assistant.assessment.assignment import Assignment
from scrubjay.assistant.assessment.replay import replay
from scrubjay.assistant.assessment.reports import feedback_page
from scrubjay.errors import ScrubjayError
from scrubjay.recording.recording import Recording
from tests.helpers.classroom import SUBMISSIONS, write_class


def assessed(folder, solution, checks):
    assignment = Assignment(solution, checks)
    submissions, _ = assignment.submissions_in(folder)
    return {one.submission.name: one for one in assess(assignment, submissions, budget=100)}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return assessed(*write_class(tmp_path_factory.mktemp("course")))


def test_a_folder_is_taken_as_it_was_downloaded(results):
    assert list(results) == list(SUBMISSIONS)
    assert [one.mistake for one in results.values()] == [
        None,
        "Wrong starting value",
        "Statement in the wrong place",
        "Syntax error",
        None,
        "Prints instead of returning",
        "File cannot be read",
        "Syntax error",
        "Function missing or not written",
    ]
    assert "waits for input" in results["ed.py"].note
    assert sum(map(len, by_mistake(list(results.values())).values())) == 7
    assert all(one.submission.path.read_bytes() == SUBMISSIONS[n] for n, one in results.items())


def test_each_gets_a_small_call_a_hint_and_a_small_fix(results):
    one = results["Bo_102/=work (1).PY"]
    assert one.counterexample.call == "highest([-1])"
    assert "+    top = xs[0]  # Zoë’s start" in one.diff.splitlines()
    assert "line 2" in one.hint and "xs[0]" not in one.hint
    assert "+        if x > top:" in results["di.py"].diff
    assert "+    return highest(xs) - min(xs)" in results["guy.py"].diff
    assert results["hal.py"].diff is None


def test_the_run_opens_where_it_goes_wrong(results, tmp_path):
    found = replay(results["Bo_102/=work (1).PY"], tmp_path)
    with Recording.open(found.recording) as recording:
        assert recording.step(found.step).line == 2
    assert "left `top` as `0`, where `-1` was needed" in found.text


def test_feedback_keeps_code_as_text_and_the_fix_back(results):
    assert "<b>" not in feedback_page(results["ed.py"], with_fix=False)
    assert "A small fix" not in feedback_page(results["cy.py"], with_fix=False)
    assert "+    return top" in feedback_page(results["cy.py"], with_fix=True)


@pytest.mark.parametrize(
    "checks",
    [
        None,
        "import pytest\nfrom week3 import *\n@pytest.mark.parametrize('xs', [[1, 4]])\n"
        "def test_it(xs):\n    assert spread(xs) == 3\n",
    ],
    ids=["none", "pytest"],
)
def test_checks_are_optional_and_may_be_a_pytest_file(tmp_path, checks):
    folder, solution, path = write_class(tmp_path, checks or "", only=["cy.py", "ed.py"])
    found = assessed(folder, solution, checks and path)
    assert [one.right for one in found.values()] == [False, True]


def test_a_solution_that_fails_the_checks_is_refused(tmp_path):
    with pytest.raises(ScrubjayError, match=r"solution\.py itself fails checks\.py at line 1"):
        assessed(*write_class(tmp_path, "assert spread([1]) == 5\n"))
