import signal

import pytest

from scrubjay.processes.command import run_command
from scrubjay.processes.exit_status import command_not_found, crash_name


@pytest.mark.parametrize(
    ("status", "start"),
    [(-signal.SIGSEGV, "SIGSEGV ("), (3221225477, "an access violation (0xC0000005)")],
)
def test_a_crash_is_named(status, start):
    assert crash_name(status).startswith(start)


@pytest.mark.parametrize("status", [0, 1, 255, 0xFFFFFFFF])
def test_an_exit_is_no_crash(status):
    assert crash_name(status) is None


def test_the_shell_says_when_a_command_is_not_found(tmp_path):
    done = run_command("no-such-tool", tmp_path, seconds=30)
    assert command_not_found(done.exit_code, done.stderr)
    assert not command_not_found(1, "AssertionError")
