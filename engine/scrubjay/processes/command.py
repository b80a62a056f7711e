"""One run of a command, under limits."""

import os
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.processes.supervisor import (
    MEMORY_BYTES,
    OUTPUT_BYTES,
    POLL_SECONDS,
    Overrun,
    Supervisor,
    child_environment,
)

KEPT_BYTES = 1_000_000


@dataclass(frozen=True)
class Completed:
    exit_code: int
    stdout: str
    """Of very long output, only the end."""
    stderr: str
    seconds: float
    overrun: Overrun | None
    """The limit that ended it, if one did."""


def run_command(
    command: Sequence[str] | str,
    directory: Path,
    *,
    seconds: float,
    memory_bytes: int = MEMORY_BYTES,
    input: str = "",
    environment: Mapping[str, str] | None = None,
    monitor: Monitor = UNWATCHED,
) -> Completed:
    """Run a list of words, or a string through the shell, and leave no process behind."""
    with (
        tempfile.TemporaryFile() as stdin,
        tempfile.TemporaryFile() as stdout,
        tempfile.TemporaryFile() as stderr,
    ):
        stdin.write(input.encode("utf-8", "replace"))
        stdin.seek(0)
        started = time.monotonic()
        variables = child_environment(environment)
        child = Supervisor(command, directory, variables, stdin=stdin, stdout=stdout, stderr=stderr)
        overrun: Overrun | None = None
        try:
            while overrun is None and not child.ends_within(POLL_SECONDS):
                monitor.check()
                overrun = child.overrun(seconds=seconds, memory_bytes=memory_bytes)
                if _size(stdout) + _size(stderr) > OUTPUT_BYTES:
                    overrun = "output"
            elapsed = time.monotonic() - started
        finally:
            child.end()
        return Completed(child.popen.returncode, _tail(stdout), _tail(stderr), elapsed, overrun)


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _tail(file: IO[bytes]) -> str:
    file.seek(max(0, _size(file) - KEPT_BYTES))
    return file.read().decode("utf-8", "replace").replace("\r\n", "\n")
