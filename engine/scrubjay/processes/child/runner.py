"""What every job gets: its requests, a fresh process for each, streams, an alarm and a guard."""

from __future__ import annotations

import gc
import io
import os
import signal
import sys
import tempfile
import types
from collections.abc import Callable, Sequence
from contextlib import suppress
from json import loads

# Bound now, before a test can mock them.
from os import _exit, dup2, fstat, ftruncate, getpid, lseek, read, write
from traceback import format_exc
from typing import Any, Generic, NoReturn, TypeVar

from .alarm import Alarm
from .deletions import refuse_deletions_outside
from .messages import FromChild, Greeting, JobAnswer, JobFailure, Order, Ready, encode

_Setup = TypeVar("_Setup")
_Request = TypeVar("_Request")
_Reply = TypeVar("_Reply")

_OUTPUT_KEPT = 200_000
_PARENT_HAS_GONE = 87
_NEEDED_TO_START = frozenset(("abc", "codecs", "encodings", "io", "os", "site", "stat"))
"""Plain Python has loaded these before any script, so no file of the user's hides them."""


class Runner(Generic[_Setup, _Request, _Reply]):
    """It holds bare descriptors and no file objects.

    One that was collected would raise a ResourceWarning, which some projects make an error.
    """

    def __init__(self) -> None:
        # The parent's pipes move aside. Descriptor 2 arrives as the file for the program's output.
        self._orders, self._answers, self._output = os.dup(0), os.dup(1), os.dup(2)
        self._input = os.open(os.devnull, os.O_RDWR)
        for number in (0, 1, 2):
            dup2(self._input, number)
        if isinstance(sys.stdout, io.TextIOWrapper):  # Not every Python heeds PYTHONIOENCODING.
            sys.stdout.reconfigure(encoding="utf-8")
        self._unread = b""
        self._worker = getpid()
        greeting: Greeting = self._receive()
        self.setup: _Setup = greeting["setup"]
        self.forks = greeting["fork"] and hasattr(os, "fork")
        # Switching fork off is for trying on one system what the others do, so the timer goes too.
        self.alarm = Alarm(use_system_timer=self.forks)
        self._scratch = greeting["scratch"]
        self._has_input = False
        self._library_path = sys.path[:]

    def serve(self, job: Callable[[Runner[_Setup, _Request, _Reply]], object]) -> NoReturn:
        try:
            if sys.platform != "win32":
                _write_no_core_files()
            refuse_deletions_outside(self._scratch)
            job(self)
        except BaseException:
            self.alarm.stop()
            sys.path[:] = self._library_path  # Describing it may import more.
            self._send(JobFailure(kind="failure", trace=format_exc()))
        finally:
            _exit(1)

    def next_request(self) -> _Request:
        """The end of preparing. It returns in a fresh worker for each request."""
        gc.freeze()  # A collection in the worker would touch, and so duplicate, every page.
        if sys.platform != "win32" and self.forks:
            _fork_workers()
            self._worker = getpid()
        self._send(Ready(kind="ready", worker=self._worker))
        return self._take_order()

    def finish(self, reply: _Reply) -> NoReturn:
        self.alarm.stop()
        self._send(JobAnswer(kind="answer", reply=reply, stays=False))
        _exit(0)

    def carry_on(self, reply: _Reply) -> _Request:
        self.alarm.stop()
        self._send(JobAnswer(kind="answer", reply=reply, stays=True))
        return self._take_order()

    def give_input(self, text: str) -> None:
        """What the program reads as its standard input, from the start for each request."""
        if text:
            with tempfile.TemporaryFile() as file:
                file.write(text.encode("utf-8", "replace"))
                self._input = os.dup(file.fileno())
            self._has_input = True

    def output(self) -> str:
        """The start of what the program has printed for this request."""
        with suppress(Exception):
            sys.stdout.flush()
        lseek(self._output, 0, os.SEEK_SET)
        data = read(self._output, _OUTPUT_KEPT)
        lseek(self._output, 0, os.SEEK_END)
        return data.decode("utf-8", "replace").replace("\r\n", "\n")

    def new_main(self, path: str, arguments: Sequence[str]) -> dict[str, Any]:
        """Set the scene as `python path arguments...` does, and return the script's globals."""
        main = sys.modules["__main__"] = types.ModuleType("__main__")
        main.__file__ = os.path.realpath(path)
        sys.argv = [path, *arguments]
        sys.path.insert(0, os.path.dirname(main.__file__))
        return vars(main)

    def make_way_for(self, folder: str) -> None:
        """Forget the modules of ours that would hide the folder's own `token.py` or `random.py`."""
        for entry in os.listdir(folder):
            if entry.endswith(".py") and entry[:-3] not in _NEEDED_TO_START:
                sys.modules.pop(entry[:-3], None)

    def _take_order(self) -> _Request:
        order: Order = self._receive()
        while order["worker"] != self._worker:
            order = self._receive()
        self._rewind_streams()
        request: _Request = order["request"]
        return request

    def _rewind_streams(self) -> None:
        with suppress(Exception):
            sys.stdout.flush()
        if fstat(self._output).st_size:
            ftruncate(self._output, 0)
        lseek(self._output, 0, os.SEEK_SET)
        dup2(self._output, 1)
        if self._has_input:
            lseek(self._input, 0, os.SEEK_SET)
            dup2(self._input, 0)
            sys.stdin = open(0, encoding="utf-8", closefd=False)  # noqa: SIM115

    def _send(self, message: FromChild) -> None:
        if getpid() != self._worker:  # The program forked, and its copy ran on into our code.
            _exit(0)
        data = encode(message)
        while data:
            data = data[write(self._answers, data) :]

    def _receive(self) -> Any:
        while True:
            line, newline, rest = self._unread.partition(b"\n")
            if newline:
                self._unread = rest
                if line:
                    return loads(line)
            elif more := read(self._orders, 1 << 16):
                self._unread += more
            else:
                _exit(_PARENT_HAS_GONE)


if sys.platform != "win32":
    import resource

    def _write_no_core_files() -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    def _fork_workers() -> None:
        """Returns only in a worker. The original waits for each to end, and forks the next."""
        while worker := os.fork():
            status = os.waitpid(worker, 0)[1]
            with suppress(OSError):
                os.killpg(worker, signal.SIGKILL)
            if os.waitstatus_to_exitcode(status) == _PARENT_HAS_GONE:
                _exit(0)
        os.setpgid(0, 0)  # So that whatever it starts can be ended with it.
