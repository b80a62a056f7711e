"""Starting, watching and ending a child process together with its own children."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Literal, TypeAlias

import psutil

from scrubjay.errors import RunError

Overrun: TypeAlias = Literal["time", "memory", "output"]
Stream: TypeAlias = IO[bytes] | int

MEMORY_BYTES = 1_000_000_000
POLL_SECONDS = 0.05


def child_environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    # Python trusts a .pyc whose source has the same size and second, as after a small edit.
    fixed = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONIOENCODING": "utf-8"}
    return {**os.environ, **fixed, **(extra or {})}


def start(
    command: Sequence[str] | str,
    directory: Path,
    environment: Mapping[str, str] | None,
    streams: tuple[Stream, Stream, Stream],
) -> "subprocess.Popen[bytes]":
    """A string is run by the shell."""
    try:
        return subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=directory,
            env=child_environment(environment),
            stdin=streams[0],
            stdout=streams[1],
            stderr=streams[2],
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as error:
        name = command if isinstance(command, str) else command[0]
        raise RunError(
            f"Cannot run {name}: {error.strerror}. Check its spelling, or give its full path."
        ) from error


def limit_processor_time(process: "subprocess.Popen[bytes]", seconds: float) -> None:
    """So that an endless loop ends even if we are killed before we can end it."""
    if sys.platform == "linux":
        limit = int(seconds * (os.cpu_count() or 1)) + 5
        with contextlib.suppress(psutil.Error, OSError, OverflowError):
            psutil.Process(process.pid).rlimit(psutil.RLIMIT_CPU, (limit, limit))


def _family(process: "subprocess.Popen[bytes]") -> list[psutil.Process]:
    if process.returncode is not None:
        return []
    try:
        parent = psutil.Process(process.pid)
        return [parent, *parent.children(recursive=True)]
    except psutil.Error:
        return []


def memory_in_use(process: "subprocess.Popen[bytes]") -> int:
    total = 0
    for member in _family(process):
        with contextlib.suppress(psutil.Error):
            total += member.memory_info().rss
    return total


def end(process: "subprocess.Popen[bytes]") -> None:
    for member in _family(process):
        with contextlib.suppress(psutil.Error):
            member.kill()
    if sys.platform != "win32":
        # Orphans are no longer its children, but they are still in its group.
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
