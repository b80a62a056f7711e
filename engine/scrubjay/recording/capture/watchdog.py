"""Watch a program's time and memory, and end it with all that it started."""

import subprocess
import time
from contextlib import suppress

import psutil

from scrubjay.recording.settings import Limits

_SECONDS_BETWEEN_LOOKS = 0.03
_SECONDS_BETWEEN_COUNTS = 1.0


class Watchdog:
    def __init__(self, process: "subprocess.Popen[bytes]", limits: Limits) -> None:
        self.seconds = 0.0
        """How long it has run, without the time that it spent waiting for the user."""
        self._child, self._limits = process, limits
        self._process = psutil.Process(process.pid)
        self._children: set[psutil.Process] = set()
        self._checked = self._measured = self._counted = time.monotonic()

    def check(self, waiting: bool, output_bytes: int) -> str | None:
        """The name of a limit that has been passed."""
        now = time.monotonic()
        self.seconds += 0 if waiting else now - self._checked
        self._checked = now
        if self.seconds > self._limits.seconds:
            return "seconds"
        if output_bytes > self._limits.output_bytes:
            return "output_bytes"
        if now - self._counted > _SECONDS_BETWEEN_COUNTS:
            self.note_children()
        if now - self._measured > _SECONDS_BETWEEN_LOOKS:
            self._measured = now
            with suppress(psutil.Error):
                if self._process.memory_info().rss > self._limits.memory_bytes:
                    return "memory_bytes"
        return None

    def note_children(self) -> None:
        """Once the program has gone, nothing says which processes were its own."""
        self._counted = time.monotonic()
        with suppress(psutil.Error):
            self._children = set(self._process.children(recursive=True))

    def kill(self) -> None:
        if self._child.poll() is None:
            self.note_children()
            self._child.kill()
            self._child.wait()
            self.kill_children()

    def kill_children(self) -> None:
        for child in self._children:
            with suppress(psutil.Error):
                child.kill()
