import pytest

from scrubjay.navigation.flow.verdicts import verdicts
from scrubjay.recording.capture.run import record
from scrubjay.recording.settings import RunSettings

MARKED = """
import pytest

@pytest.mark.xfail
def test_expected(): assert 0
@pytest.mark.xfail
def test_lucky(): pass
@pytest.mark.xfail(strict=True, reason="old bug")
def test_strict(): pass
@pytest.mark.xfail(raises=KeyError)
def test_other_error(): 1 / 0
@pytest.mark.skip
def test_skipped(): pass
def test_no_fixture(missing): pass
def test_fine(): pass
"""
SUBTESTS = """
import unittest

class Even(unittest.TestCase):
    def test_each(self):
        for n in (2, 3, None):
            with self.subTest(n=n):
                self.assertEqual(n % 2, 0)
    @unittest.expectedFailure
    def test_expected(self): self.fail()
    @unittest.expectedFailure
    def test_lucky(self): pass

class Unready(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError("no database")
    def test_never(self): pass
"""


def run(folder, source, module, *arguments):
    (folder / "test_it.py").write_text(source)
    settings = RunSettings(module=module, arguments=arguments, directory=folder)
    return record(settings, folder / "run.jay")


def test_expected_failures_are_reported_as_pytest_reports_them(tmp_path):
    found = verdicts(run(tmp_path, MARKED, "pytest", "-q"))
    outcomes = ["xfailed", "xpassed", "failed", "failed", "skipped", "error", "passed"]
    assert [test.outcome for test in found] == outcomes
    assert found[2].problem == "[XPASS(strict)] old bug"


def test_each_failing_subtest_is_reported_with_its_own_step(tmp_path):
    recording = run(tmp_path, SUBTESTS, "unittest")
    found = verdicts(recording)
    assert [(test.name, test.outcome) for test in found] == [
        ("Even.test_each (n=3)", "failed"),
        ("Even.test_each (n=None)", "error"),
        ("Even.test_expected", "xfailed"),
        ("Even.test_lucky", "failed"),
        ("setUpClass (test_it.Unready)", "error"),
    ]
    assert [recording.state(test.step).locals()["n"] for test in found[:2]] == ["3", "None"]
    assert found[0].library is None


@pytest.mark.skipif(pytest.version_tuple < (9,), reason="older ones stop at the first subtest")
def test_subtests_under_pytest(tmp_path):
    found = verdicts(run(tmp_path, SUBTESTS, "pytest", "-q", "-k", "each"))
    assert [test.name.rpartition("::")[2] for test in found if test.failed] == [
        "test_each (n=3)",
        "test_each (n=None)",
    ]


@pytest.mark.parametrize(
    ("source", "message", "library"),
    [
        ("got = [60, 60]\nassert sum(got) == 100, got", "[60, 60]", None),
        ("assert 0, {'a': ([],), 2: set()}", "{'a': ([],), 2: set()}", None),
        ("total = 5\nprint(totl)", "name 'totl' is not defined. Did you mean: 'total'?", None),
        ("import json\njson.loads('')", "Expecting value", "json.decoder:raw_decode"),
        ("import no_such_module", "No module named", None),
    ],
)
def test_a_failure_has_pythons_own_words(record_source, source, message, library):
    failure = record_source(source).ending.failure
    assert failure.message.startswith(message)
    assert failure.library == library
