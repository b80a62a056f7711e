"""Many short trials, each in a fresh copy of a process that was prepared once.

The work is described by a script that uses only the standard library of Python 3.9:

    def main(trials):
        ...                            # prepare, once; `trials.setup` is the server's `setup`
        request = trials.next()        # returns once for each request, in a fresh copy
        trials.finish({"answer": 42})  # replies, and ends that copy

A script that has cleaned up after itself may instead call `request = trials.carry_on(reply)`.
Its copy then serves the next request too, if that one is sent with `reuse`.

Where there is no `fork`, the whole script is started again for each copy.
"""

import contextlib
import json
import os
import queue
import subprocess
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self

from scrubjay.errors import Cancelled
from scrubjay.interpreters import default_python
from scrubjay.processes import process
from scrubjay.processes.process import MEMORY_BYTES, POLL_SECONDS, Overrun

CAN_FORK = hasattr(os, "fork")
_CHILD = Path(__file__).with_name("child.py")


@dataclass(frozen=True)
class Trial:
    reply: Any
    """What the script gave to `finish`. None if it died, or passed a limit, before that."""
    overrun: Overrun | None = None


class TrialServer:
    """For one thread at a time. The child starts on first use, and again after it has died."""

    def __init__(
        self,
        script: Path,
        directory: Path,
        *,
        setup: object = None,
        python: str | None = None,
        environment: Mapping[str, str] | None = None,
        memory_bytes: int = MEMORY_BYTES,
        start_seconds: float = 20.0,
        fork: bool = CAN_FORK,
    ) -> None:
        self._command = [python or default_python(), str(_CHILD), str(script)]
        self._directory = directory
        self._environment = environment
        self._greeting = {"setup": setup, "fork": fork, "memory_bytes": memory_bytes}
        self._memory_bytes = memory_bytes
        self._start_seconds = start_seconds
        self._fork = fork
        self._stays = False
        self._child: subprocess.Popen[bytes] | None = None
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def run(
        self,
        request: object,
        seconds: float,
        cancelled: Callable[[], bool] | None = None,
        reuse: bool = False,
    ) -> Trial:
        """`seconds` is processor time, so that a busy machine does not change the result.

        A trial that only waits is ended a little later, by the clock.
        """
        wall_seconds = 4 * seconds + 1
        if not (self._fork or reuse):
            self.close()
        trial = self._start(cancelled) if self._child is None else None
        if trial is None:
            limits = {"seconds": seconds, "wall_seconds": wall_seconds}
            self._send({"request": request, "reuse": reuse, **limits})
            trial = self._receive(wall_seconds + (2 if self._fork else 0), cancelled)
        if not (self._fork or self._stays):
            self.close()
        return trial

    def close(self) -> None:
        child, self._child = self._child, None
        if child is not None and child.stdin is not None:
            process.end(child)
            with contextlib.suppress(OSError):
                child.stdin.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start(self, cancelled: Callable[[], bool] | None) -> Trial | None:
        """Returns what went wrong, if the script never came to ask for a request."""
        streams = (subprocess.PIPE, subprocess.PIPE, subprocess.DEVNULL)
        self._child = process.start(self._command, self._directory, self._environment, streams)
        self._lines = queue.SimpleQueue()
        arguments = (self._child.stdout, self._lines)
        threading.Thread(target=_forward_lines, args=arguments, daemon=True).start()
        self._send(self._greeting)
        ready = self._receive(self._start_seconds, cancelled)
        return ready if self._child is None else None

    def _send(self, message: object) -> None:
        assert self._child is not None and self._child.stdin is not None
        with contextlib.suppress(OSError):  # Its death shows as the end of its replies.
            self._child.stdin.write(json.dumps(message).encode() + b"\n")
            self._child.stdin.flush()

    def _receive(self, seconds: float, cancelled: Callable[[], bool] | None) -> Trial:
        assert self._child is not None
        deadline = time.monotonic() + seconds
        overrun: Overrun | None = None
        while overrun is None:
            try:
                message = json.loads(self._lines.get(timeout=POLL_SECONDS))
                self._stays = message.get("stays", False)
                return Trial(message.get("reply"), message.get("overrun"))
            except ValueError:
                break
            except queue.Empty:
                if cancelled and cancelled():
                    self.close()
                    raise Cancelled from None
                if time.monotonic() > deadline:
                    overrun = "time"
                elif process.memory_in_use(self._child) > 2 * self._memory_bytes:
                    overrun = "memory"
        self.close()
        return Trial(None, overrun)


def _forward_lines(stream: IO[bytes], lines: "queue.SimpleQueue[bytes]") -> None:
    with stream:
        for line in stream:
            lines.put(line)
    lines.put(b"")
