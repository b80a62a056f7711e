"""Starting one child process, measuring it against limits, and ending it."""

import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Literal, Self, TypeAlias

from scrubjay.errors import RunError
from scrubjay.processes import guardian
from scrubjay.processes.family import Family

Overrun: TypeAlias = Literal["time", "memory", "output"]
_Stream: TypeAlias = IO[bytes] | int | None

MEMORY_BYTES = 1_000_000_000
OUTPUT_BYTES = 20_000_000
POLL_SECONDS = 0.03


def child_environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """For code that is run on trial, and whose output we read."""
    # Python trusts a .pyc whose source has the same size and second, as after a small edit.
    fixed = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONIOENCODING": "utf-8"}
    return {**os.environ, **fixed, **(extra or {})}


class Supervisor:
    """Limits are measured from outside, which works on every system and whatever the child does.

    The child does not outlive Scrubjay, even if Scrubjay is killed: `guardian` sees to that.
    """

    def __init__(
        self,
        command: Sequence[str] | str,
        directory: Path | None,
        environment: Mapping[str, str],
        *,
        stdin: _Stream,
        stdout: _Stream,
        stderr: _Stream,
        shares_terminal: bool = False,
    ) -> None:
        """A string is run by the shell. Only a child that shares the terminal gets its Ctrl+C."""
        guardian.start()
        try:
            self.popen = subprocess.Popen(
                command,
                shell=isinstance(command, str),
                cwd=directory,
                env=environment,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                close_fds=not shares_terminal,
                start_new_session=not shares_terminal,
                creationflags=0 if shares_terminal else guardian.NO_WINDOW,
            )
        except OSError as error:
            name = command if isinstance(command, str) else command[0]
            raise RunError(
                f"Cannot run {name}: {error.strerror}. Check its spelling, or give its full path."
            ) from error
        guardian.guard(self.popen.pid)
        self.family = Family(self.popen.pid)
        self._is_large = False
        self.seconds = 0.0
        """How long it had run when `overrun` was last called, without the pauses."""
        self._started = self._checked = self._measured = self._refreshed = time.monotonic()

    def overrun(self, *, seconds: float, memory_bytes: int, paused: bool = False) -> Overrun | None:
        """The limit that it has passed, if any. Cheap enough to ask every millisecond."""
        now = time.monotonic()
        self.seconds += 0 if paused else now - self._checked
        self._checked = now
        if self.seconds > seconds:
            return "time"
        if now - self._measured < POLL_SECONDS:
            return None
        self._measured = now
        # Launchers and shells start the real program at once, so look most often early on.
        if now - self._refreshed > min(1.0, (now - self._started) / 2):
            self.note_family()
        # For an instant, a process that is being started can show the size of its starter.
        was_large, self._is_large = self._is_large, self.family.memory_bytes() > memory_bytes
        return "memory" if was_large and self._is_large else None

    def note_family(self) -> None:
        """Call it before asking the child to stop, so that `end` finds what it leaves behind."""
        self._refreshed = time.monotonic()
        self.family.refresh()

    def ends_within(self, seconds: float) -> bool:
        try:
            self.popen.wait(seconds)
        except subprocess.TimeoutExpired:
            return False
        return True

    def end(self) -> None:
        """Kill it, and all that it started."""
        self.family.kill()
        self.popen.kill()
        self.popen.wait()
        self.release()

    def release(self) -> None:
        """For a child that has ended by itself, and whose own children may live on."""
        guardian.release(self.popen.pid)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.popen.poll() is None:
            self.end()
        self.release()
