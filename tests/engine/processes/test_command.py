import sys

import pytest

from scrubjay.errors import RunError
from scrubjay.processes.command import run_command
from tests.helpers.processes import has_ended


def python(code, directory, **options):
    return run_command([sys.executable, "-c", code], directory, **{"seconds": 30, **options})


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


def test_a_command_that_is_ended_takes_its_children_along(tmp_path):
    hog = "import os, time; print(os.getpid(), flush=True); x = b'x' * 10**8; time.sleep(300)"
    code = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {hog!r}])"
    done = python(code, tmp_path, memory_bytes=5 * 10**7)
    assert done.overrun == "memory" and has_ended(int(done.stdout))


def test_a_command_leaves_no_process_behind(tmp_path):
    sleep = "[sys.executable, '-c', 'import time; time.sleep(300)']"
    done = python(f"import subprocess, sys; print(subprocess.Popen({sleep}).pid)", tmp_path)
    assert has_ended(int(done.stdout))


def test_a_missing_command_is_named(tmp_path):
    with pytest.raises(RunError, match="no-such-tool"):
        run_command(["no-such-tool"], tmp_path, seconds=1)
