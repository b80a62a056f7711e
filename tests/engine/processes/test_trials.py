import json
import logging
import shutil
import sys
from pathlib import Path

import pytest

from scrubjay.errors import Cancelled
from scrubjay.monitor import Monitor
from scrubjay.processes import trials
from scrubjay.processes.command import run_command
from scrubjay.processes.trials import CAN_FORK, TrialServer
from tests.helpers.recorder_checks.pythons import every_python

PACKAGE = trials._START.parents[2]
JOBS = [
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts)
    for path in sorted(PACKAGE.rglob("*.py"))
    if b"\ndef main(runner" in path.read_bytes()
]
JOB = """
import os, sys, time
from .processes.child.alarm import Stalled
seen = []
def main(runner):
    runner.give_input("é\\n")
    code = runner.next_request()
    seen.append(code)
    print("noise")
    exec(code, {**globals(), "runner": runner})
    runner.finish([runner.setup, seen])
"""


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    """Jobs live in the package, so this is a copy of its child's part with one more job."""
    package = tmp_path_factory.mktemp("package")
    shutil.copytree(trials._START.parent, package / "processes" / "child")
    (package / "exec_job.py").write_text(JOB, encoding="utf-8")
    return package / "processes" / "child" / "start.py"


@pytest.fixture(params=sorted({False, CAN_FORK}), ids=lambda fork: "fork" if fork else "plain")
def server(request, start, tmp_path, monkeypatch):
    monkeypatch.setattr(trials, "_START", start)
    options = {"setup": 7, "fork": request.param, "memory_bytes": 100_000_000}
    with TrialServer("exec_job", tmp_path, **options) as server:
        yield server


def test_each_trial_starts_fresh(server):
    assert server.run("1", 5).reply == [7, ["1"]]
    assert server.run("2", 5).reply == [7, ["2"]]


def test_each_trial_has_its_own_input_and_output(server):
    for _ in range(2):
        assert server.run("print(input()); runner.finish(runner.output())", 5).reply == "noise\né\n"


@pytest.mark.parametrize("code", ["while True: pass", "time.sleep(60)", "9 ** 9 ** 9"])
def test_a_trial_that_never_ends_is_stopped_and_the_next_one_runs(server, code):
    assert server.run(code, 0.05).overrun == "time"
    assert server.run("1", 5).reply == [7, ["1"]]


@pytest.mark.parametrize(
    ("stuck", "waiting"),
    [
        ("while os: pass", False),
        ("time.sleep(60)", True),
        (
            "for _ in 'ab':\n   try:\n    while os: pass\n   except: pass\n  while os: pass",
            False,
        ),
    ],
    ids=["loop", "sleep", "swallowed"],
)
def test_the_alarm_interrupts_stuck_code_and_keeps_the_process(server, stuck, waiting):
    code = f"try:\n with runner.alarm.limit(0.02, {waiting}):\n  {stuck}\nexcept Stalled:\n"
    assert server.run(code + " runner.finish('stalled')", 10).reply == "stalled"


def test_the_alarm_does_not_count_sleep_or_ring_once_stopped(server):
    code = "with runner.alarm.limit(0.1): time.sleep(0.3)\n"
    code += "end = time.process_time() + 0.15\nwhile time.process_time() < end: pass\n"
    code += "import threading; runner.finish(threading.active_count())"
    assert server.run(code, 10).reply == 1


def test_a_worker_that_carries_on_serves_only_requests_that_allow_it(server):
    assert server.run("runner.finish(runner.carry_on('first') + ' again')", 5).reply == "first"
    assert server.run("and", 5, reuse=True).reply == "and again"
    assert server.run("runner.carry_on('first')", 5).reply == "first"
    assert server.run("1", 5).reply == [7, ["1"]]


@every_python
@pytest.mark.parametrize("job", JOBS)
def test_every_job_loads_in_every_python(job, python, tmp_path):
    (tmp_path / "token.py").write_text("raise SystemExit('a file of the user hid the library')")
    command = [python, str(trials._START), job]
    greeting = json.dumps({"setup": {}, "scratch": str(tmp_path), "fork": False}) + "\n"
    environment = {"PYTHONPATH": str(tmp_path)}
    done = run_command(command, tmp_path, seconds=120, input=greeting, environment=environment)
    # It gets as far as reading its setup, or as asking for work.
    message = json.loads(done.stdout)
    assert message["kind"] == "ready" or "KeyError" in message["trace"]


def test_a_trial_that_dies_has_no_reply(server):
    trial = server.run("os._exit(0)", 5)
    assert (trial.reply, trial.overrun) == (None, None)
    assert server.run("1", 5).reply == [7, ["1"]]


def test_a_job_that_raises_is_logged_with_its_traceback(server, caplog):
    with caplog.at_level(logging.ERROR):
        assert server.run("1 / 0", 5).reply is None
    assert "exec_job.py" in caplog.text and "ZeroDivisionError" in caplog.text


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_program_that_forks_answers_once(server):
    assert server.run("os.fork() and os.wait()", 5).reply[0] == 7
    assert server.run("1", 5).reply == [7, ["1"]]


@pytest.mark.parametrize(
    ("code", "overrun"),
    [
        ("x = b'x' * 200_000_000; time.sleep(60)", "memory"),
        ("while True: print('x' * 100_000)", "output"),
    ],
)
def test_a_trial_cannot_take_much_room(server, code, overrun):
    assert server.run(code, 10).overrun == overrun
    assert server.run("1", 5).reply == [7, ["1"]]


def test_a_trial_can_be_cancelled(server):
    with pytest.raises(Cancelled):
        server.run("while True: pass", 60, Monitor(cancelled=lambda: True))


def test_a_trial_deletes_only_what_it_made_or_was_given(server, tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    for path in (outside / "kept", tmp_path / "given"):
        path.touch()
    code = f"""
import shutil
outside = {str(outside)!r}
os.remove("given")
os.mkdir(outside + "/made"); os.rename(outside + "/made", outside + "/moved")
os.rmdir(outside + "/moved")
refused = 0
for delete in (lambda: shutil.rmtree(outside), lambda: os.rename(outside + "/kept", "taken")):
    try:
        delete()
    except PermissionError:
        refused += 1
runner.finish(refused)
"""
    assert server.run(code, 5).reply == 2
    assert [path.name for path in Path(outside).iterdir()] == ["kept"]
