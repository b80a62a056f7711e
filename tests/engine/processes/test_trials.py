import sys

import psutil
import pytest

from scrubjay.errors import Cancelled, RunError
from scrubjay.processes.command import run_command
from scrubjay.processes.server import CAN_FORK, TrialServer

SCRIPT = """
seen = []
def main(trials):
    code = trials.next()
    seen.append(code)
    print("noise")
    try:
        exec(code)
    except MemoryError:
        trials.finish("no memory")
    trials.finish([trials.setup, seen])
"""


@pytest.fixture(params=sorted({False, CAN_FORK}), ids=lambda fork: "fork" if fork else "plain")
def server(request, tmp_path):
    (tmp_path / "work.py").write_text(SCRIPT)
    options = {"setup": 7, "fork": request.param, "memory_bytes": 100_000_000}
    with TrialServer(tmp_path / "work.py", tmp_path, **options) as server:
        yield server


def python(code, directory, **options):
    return run_command([sys.executable, "-c", code], directory, **{"seconds": 30, **options})


def test_each_trial_starts_fresh(server):
    assert server.run("1", 5).reply == [7, ["1"]]
    assert server.run("2", 5).reply == [7, ["2"]]


@pytest.mark.parametrize("code", ["while True: pass", "import time; time.sleep(60)"])
def test_a_trial_that_never_ends_is_stopped_and_the_next_one_runs(server, code):
    assert server.run(code, 0.05).overrun == "time"
    assert server.run("1", 5).reply == [7, ["1"]]


def test_a_copy_that_carries_on_serves_only_requests_that_allow_it(server):
    assert server.run("trials.finish(trials.carry_on('first') + ' again')", 5).reply == "first"
    assert server.run("and", 5, reuse=True).reply == "and again"
    assert server.run("trials.carry_on('first')", 5).reply == "first"
    assert server.run("1", 5).reply == [7, ["1"]]


def test_a_trial_that_dies_has_no_reply(server):
    trial = server.run("import os; os._exit(0)", 5)
    assert (trial.reply, trial.overrun) == (None, None)


def test_a_trial_cannot_take_much_memory(server):
    trial = server.run("import time; x = b'x' * 400_000_000; time.sleep(5)", 5)
    assert trial.reply == "no memory" or trial.overrun == "memory"


def test_a_trial_can_be_cancelled(server):
    with pytest.raises(Cancelled):
        server.run("while True: pass", 60, lambda: True)


def test_a_command_gets_input_and_gives_its_streams(tmp_path):
    done = python("import sys; print(input()); sys.exit('no')", tmp_path, input="é\n")
    assert (done.exit_code, done.stdout, done.stderr, done.overrun) == (1, "é\n", "no\n", None)


@pytest.mark.parametrize(
    ("code", "options", "overrun"),
    [
        ("import time; time.sleep(60)", {"seconds": 0.2}, "time"),
        ("import time; x = b'x' * 10**8; time.sleep(60)", {"memory_bytes": 5 * 10**7}, "memory"),
        ("while True: print('x' * 10000)", {}, "output"),
    ],
)
def test_a_command_is_ended_at_a_limit(tmp_path, code, options, overrun):
    assert python(code, tmp_path, **options).overrun == overrun


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_a_command_leaves_no_process_behind(tmp_path):
    done = python("import subprocess; print(subprocess.Popen(['sleep', '60']).pid)", tmp_path)
    try:
        orphan = psutil.Process(int(done.stdout))
        psutil.wait_procs([orphan], timeout=0.5)
        assert orphan.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        pass


def test_a_missing_command_is_named(tmp_path):
    with pytest.raises(RunError, match="no-such-tool"):
        run_command(["no-such-tool"], tmp_path, seconds=1)
