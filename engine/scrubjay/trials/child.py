"""The child's half of `TrialServer`. Started by path; standard library of Python 3.9 only."""

from __future__ import annotations

import sys

if __name__ == "__main__" and not getattr(sys.flags, "safe_path", False):
    del sys.path[0]  # Our own modules must not hide anyone's.

import contextlib
import gc
import os
import select
import signal
import time
from json import dumps, loads
from os import _exit, write  # Bound now, before a test can mock them.
from typing import Any, NoReturn


def _write_all(descriptor: int, data: bytes) -> None:
    while data:
        data = data[write(descriptor, data) :]


class Trials:
    def __init__(self) -> None:
        self._requests = os.fdopen(os.dup(0), "rb")
        self._replies = os.dup(1)
        nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(nothing, 0)
        os.dup2(nothing, 1)
        greeting = loads(self._requests.readline())
        self.setup = greeting["setup"]
        self._fork = greeting["fork"]
        self._memory_bytes = greeting["memory_bytes"]

    def next(self) -> Any:
        _write_all(self._replies, b"{}\n")
        gc.freeze()  # A collection in the copy would touch, and so duplicate, every page.
        for line in self._requests:
            order = loads(line)
            if not self._fork or self._fork_for(order["wall_seconds"]):
                self._limit(order["seconds"])
                return order["request"]
        _exit(0)

    def finish(self, reply: object) -> NoReturn:
        _write_all(self._replies, dumps({"reply": reply}).encode() + b"\n")
        _exit(0)

    if sys.platform == "win32":

        def _fork_for(self, wall_seconds: float) -> bool:
            return True

        def _limit(self, seconds: float) -> None:
            """The parent watches time and memory."""

    else:

        def _fork_for(self, wall_seconds: float) -> bool:
            """True in the copy. In the original, false once the copy's reply has been passed on."""
            reading, writing = os.pipe()
            pid = os.fork()
            if pid == 0:
                os.setpgid(0, 0)
                os.close(reading)
                os.close(self._replies)
                self._replies = writing
                return True
            os.close(writing)
            reply = _read_line(reading, wall_seconds)
            os.close(reading)
            for kill in (os.killpg, os.kill):
                with contextlib.suppress(OSError):
                    kill(pid, signal.SIGKILL)
            status = os.waitpid(pid, 0)[1]
            if reply is None or os.waitstatus_to_exitcode(status) == -signal.SIGPROF:
                reply = b'{"overrun": "time"}\n'
            _write_all(self._replies, reply if reply.endswith(b"\n") else b"{}\n")
            return False

        def _limit(self, seconds: float) -> None:
            import resource

            if self._fork:
                signal.setitimer(signal.ITIMER_PROF, seconds)
            with contextlib.suppress(OSError, ValueError):  # Elsewhere, the parent watches memory.
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                resource.setrlimit(resource.RLIMIT_FSIZE, (self._memory_bytes // 4,) * 2)
                with open("/proc/self/statm", "rb") as statm:
                    in_use = int(statm.read().split()[0]) * resource.getpagesize()
                resource.setrlimit(resource.RLIMIT_AS, (in_use + self._memory_bytes,) * 2)


def _read_line(descriptor: int, seconds: float) -> bytes | None:
    deadline = time.monotonic() + seconds
    data = b""
    while not data.endswith(b"\n"):
        if not select.select([descriptor], [], [], max(0, deadline - time.monotonic()))[0]:
            return None
        more = os.read(descriptor, 1 << 16)
        if not more:
            break
        data += more
    return data


def _serve(script: str) -> None:
    if sys.platform != "win32":
        import resource  # noqa: F401  Loaded once here, not in every copy.
    names: dict[str, Any] = {"__name__": "scrubjay_trial", "__file__": script}
    with open(script, "rb") as file:
        exec(compile(file.read(), script, "exec", dont_inherit=True), names)
    try:
        names["main"](Trials())
    finally:
        _exit(1)


if __name__ == "__main__":
    _serve(sys.argv[1])
