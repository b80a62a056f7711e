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
        if sys.platform != "win32":
            if self._fork:
                self._serve_by_forking()
            _limit_memory(self._memory_bytes)
        return self._take()

    def finish(self, reply: object) -> NoReturn:
        _write_all(self._replies, dumps({"reply": reply}).encode() + b"\n")
        _exit(0)

    def carry_on(self, reply: object) -> Any:
        _write_all(self._replies, dumps({"stays": True, "reply": reply}).encode() + b"\n")
        return self._take()

    def _take(self) -> Any:
        line = self._requests.readline()
        if not line:
            _exit(0)
        order = loads(line)
        if sys.platform != "win32" and self._fork:
            signal.setitimer(signal.ITIMER_PROF, order["seconds"])
        return order["request"]

    if sys.platform != "win32":

        def _serve_by_forking(self) -> None:
            """Returns only in a copy. The original passes requests and replies between the two."""
            copy = None
            for line in self._requests:
                order = loads(line)
                if copy is not None and not order["reuse"]:
                    copy.end()
                    copy = None
                if copy is None:
                    copy = _Copy()
                    if copy.pid == 0:
                        os.close(self._replies)
                        self._requests, self._replies = os.fdopen(copy.reading, "rb"), copy.writing
                        return
                reply = copy.ask(line, order["wall_seconds"])
                if reply is None or not reply.startswith(b'{"stays"'):
                    if copy.end() == -signal.SIGPROF or reply is None:
                        reply = b'{"overrun": "time"}\n'
                    copy = None
                _write_all(self._replies, reply if reply.endswith(b"\n") else b"{}\n")
            _exit(0)


if sys.platform != "win32":  # There, the parent alone watches time and memory.
    import resource

    class _Copy:
        """A forked process, with a pipe each way. `pid` is 0 on its own side."""

        def __init__(self) -> None:
            down, up = os.pipe(), os.pipe()
            self.pid = os.fork()
            incoming, outgoing = (up, down) if self.pid else (down, up)
            self.reading, self.writing = incoming[0], outgoing[1]
            os.close(incoming[1])
            os.close(outgoing[0])
            if self.pid == 0:
                os.setpgid(0, 0)

        def ask(self, line: bytes, seconds: float) -> bytes | None:
            with contextlib.suppress(OSError):
                _write_all(self.writing, line)
            return _read_line(self.reading, seconds)

        def end(self) -> int:
            for kill in (os.killpg, os.kill):
                with contextlib.suppress(OSError):
                    kill(self.pid, signal.SIGKILL)
            os.close(self.reading)
            os.close(self.writing)
            return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])

    def _limit_memory(limit: int) -> None:
        with contextlib.suppress(OSError, ValueError):  # Without /proc, the parent watches it.
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit // 4,) * 2)
            with open("/proc/self/statm", "rb") as statm:
                in_use = int(statm.read().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (in_use + limit,) * 2)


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
    names: dict[str, Any] = {"__name__": "scrubjay_trial", "__file__": script}
    with open(script, "rb") as file:
        exec(compile(file.read(), script, "exec", dont_inherit=True), names)
    try:
        names["main"](Trials())
    finally:
        _exit(1)


if __name__ == "__main__":
    _serve(sys.argv[1])
