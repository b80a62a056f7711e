import json
import os
import shutil
import subprocess
import sys

import pytest

from scrubjay.navigation.flow.verdicts import verdicts
from scrubjay.recording.capture.failing_tests import file_name
from scrubjay.recording.recording import Recording

SHOP = """\
import threading
def prices(items):
    for item in items:
        yield item * 2
def total(items):
    if not items:
        return 0
    return sum(prices(items)) + 1
def later(results):
    results.append(total([]))
def unused():
    return threading
"""
TESTS = """\
import threading, pytest, shop
@pytest.fixture
def items():
    print("stocking")
    yield [1, 2]
@pytest.fixture
def broken():
    raise OSError("closed")
def test_total(items):
    assert shop.total(items) == 6
def test_in_a_thread():
    thread = threading.Thread(target=shop.later, args=([],))
    thread.start()
    thread.join()
def test_setup(broken):
    pass
@pytest.mark.xfail
def test_expected():
    assert False
"""


@pytest.fixture
def run_pytest(tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    (project / "shop.py").write_text(SHOP)
    (project / "test_shop.py").write_text(TESTS)

    def run(*words):
        command = [sys.executable, "-m", "pytest", "-p", "scrubjay.pytest_plugin", *words]
        environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        result = subprocess.run(
            command, cwd=project, env=environment, capture_output=True, text=True
        )
        assert "1 failed, 1 passed, 1 xfailed, 1 error" in result.stdout, result.stdout
        return result.stdout

    return run


@pytest.mark.parametrize("more", [(), ("-p", "xdist.plugin", "-n", "1")], ids=["plain", "xdist"])
def test_each_failing_test_has_a_recording_that_needs_no_checkout(
    run_pytest, tmp_path, more, scrubjay
):
    output = run_pytest("--scrubjay=../kept", *more)
    shutil.rmtree(tmp_path / "project")
    names = [file_name(f"test_shop.py::{test}") for test in ("test_setup", "test_total")]
    assert sorted(os.listdir(tmp_path / "kept")) == names
    assert all(name in output for name in names)
    with Recording.open(tmp_path / "kept" / names[1]) as recording:
        (verdict,) = verdicts(recording)
        assert recording.step(verdict.step).line == 10
        assert recording.step(0).function == "items"
        assert "".join(each.text for each in recording.output) == "stocking\n"
    assert "shop.py" in scrubjay("explain", tmp_path / "kept" / names[1]).stdout


def test_coverage_comes_out_the_same(run_pytest, tmp_path):
    def measured(*more):
        run_pytest("-p", "pytest_cov.plugin", "--cov=.", "--cov-branch", "--cov-report=json", *more)
        return json.loads((tmp_path / "project" / "coverage.json").read_text())["files"]

    assert measured("--scrubjay=kept") == measured()
    name = file_name("test_shop.py::test_total")
    with Recording.open(tmp_path / "project" / "kept" / name) as recording:
        assert "prices" in {step.function for step in recording.steps()}
        assert recording.ending.outcome == "exited"


def test_tests_with_awkward_names_get_files_of_their_own():
    tests = ["a.py::t[A]", "a.py::t[a]", "a.py::t[../x]", "a.py::t[\ud800]", "a.py::" + "t" * 999]
    names = [file_name(test) for test in tests]
    assert len({name.lower() for name in names}) == len(tests)
    assert all(len(name) < 140 and name.isascii() and "/" not in name for name in names)
