"""Many short trials of a job, each in a fresh copy of a process that was prepared once.

A job is a module of this package that uses only relative imports and the standard library of
Python 3.9, since it runs in the user's Python. Its messages are TypedDicts that both sides import.

    def main(runner: Runner[Setup, Request, Reply]) -> None:
        ...                              # prepare, once; `runner.setup` is the server's `setup`
        request = runner.next_request()  # returns once for each request, in a fresh copy
        runner.finish(Reply(answer=42))  # replies, and ends that copy

A job that has cleaned up after itself may instead call `request = runner.carry_on(reply)`. Its
copy, the worker, then serves the next request too if that one is sent with `reuse`.

A copy is made by `fork`. Where there is none, the whole job is started again for each worker.
"""

import json
import logging
import math
import os
import queue
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Generic, Self, TypeVar

import psutil

from scrubjay.interpreters import default_python
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.processes.child import messages
from scrubjay.processes.supervisor import (
    MEMORY_BYTES,
    OUTPUT_BYTES,
    POLL_SECONDS,
    Overrun,
    Supervisor,
    child_environment,
)

CAN_FORK = hasattr(os, "fork") and os.environ.get("SCRUBJAY_FORK") != "0"
_START = Path(messages.__file__).with_name("start.py")
_START_SECONDS = 60.0

_Request = TypeVar("_Request")
_Reply = TypeVar("_Reply")


@dataclass(frozen=True)
class Trial(Generic[_Reply]):
    reply: _Reply | None
    """None if the worker died, or passed a limit, before it replied."""
    overrun: Overrun | None = None


class TrialServer(Generic[_Request, _Reply]):
    """For one thread at a time. The child starts on first use, and again after it has died."""

    def __init__(
        self,
        job: str,
        directory: Path,
        *,
        setup: object = None,
        scratch: Path | None = None,
        python: str | None = None,
        environment: Mapping[str, str] | None = None,
        memory_bytes: int = MEMORY_BYTES,
        fork: bool = CAN_FORK,
    ) -> None:
        """`job` is a module's name within `scrubjay`, such as "lessons.check_job".

        The job may delete only what it made and what is in `scratch`, which is by default its
        working `directory`.
        """
        self._command = [python or default_python(), str(_START), job]
        self._directory = directory
        self._environment = child_environment(environment)
        self._memory_bytes = memory_bytes
        self._greeting = messages.Greeting(
            setup=setup, scratch=str(scratch or directory), fork=fork and CAN_FORK
        )
        self._kept: _Host | None = None

    @property
    def forks(self) -> bool:
        return self._greeting["fork"]

    def run(
        self,
        request: _Request,
        seconds: float,
        monitor: Monitor = UNWATCHED,
        reuse: bool = False,
    ) -> Trial[_Reply]:
        """`seconds` is processor time, so that a busy machine does not change the result.

        A trial that only waits is ended a little later, by the clock.
        """
        # Without fork a fresh worker needs a new host, and the kept one waits for the next `reuse`.
        host = self._kept if reuse or self.forks else None
        if host is not None and host.worker_is_used and not reuse:
            host.kill_worker()
        if host is None or not host.is_alive:
            host = _Host(self._command, self._directory, self._environment, self._memory_bytes)
            host.send(self._greeting)
        try:
            trial = host.run(request, seconds, monitor)
        except BaseException:
            host.close()
            raise
        if not (self.forks or host.worker_is_used):
            host.close()
        elif host is not self._kept:
            self.close()
            self._kept = host
        return trial

    def close(self) -> None:
        if self._kept is not None:
            self._kept.close()
            self._kept = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Host:
    """The child process. It forks one worker after another, or is itself the only worker."""

    def __init__(
        self, command: list[str], directory: Path, environment: Mapping[str, str], memory_bytes: int
    ) -> None:
        with ExitStack() as stack:
            self._output = stack.enter_context(tempfile.TemporaryFile())
            pipe = subprocess.PIPE
            self._child = Supervisor(
                command, directory, environment, stdin=pipe, stdout=pipe, stderr=self._output
            )
            stack.callback(self._close_input)
            stack.callback(self._child.end)
            self._cleanup = stack.pop_all()
        self.is_alive = True
        self.worker_is_used = False
        self._worker: int | None = None
        self._memory_bytes = memory_bytes
        self._inbox: queue.SimpleQueue[messages.FromChild | None] = queue.SimpleQueue()
        arguments = (self._child.popen.stdout, self._inbox)
        threading.Thread(target=_forward_messages, args=arguments, daemon=True).start()

    def run(self, request: object, seconds: float, monitor: Monitor) -> Trial[Any]:
        while self._worker is None:
            message = self._receive(math.inf, _START_SECONDS, monitor)
            if not isinstance(message, dict):
                self.close()
                return Trial(None, message)
            self._note(message)
        self.send(messages.Order(worker=self._worker, request=request))
        message = self._receive(seconds, 4 * seconds + 1, monitor)
        if message is None:
            self.close()
            return Trial(None)
        if isinstance(message, str):
            self.kill_worker()
            return Trial(None, message)
        self._note(message)
        return Trial(message["reply"] if message["kind"] == "answer" else None)

    def send(self, message: messages.Greeting | messages.Order) -> None:
        assert self._child.popen.stdin is not None
        with suppress(OSError):  # Its death shows as the end of its messages.
            self._child.popen.stdin.write(messages.encode(message))
            self._child.popen.stdin.flush()

    def kill_worker(self) -> None:
        if worker := self._worker_process():
            with suppress(psutil.Error):
                worker.kill()
        else:
            self.close()
        self._worker, self.worker_is_used = None, False

    def close(self) -> None:
        self.is_alive = self.worker_is_used = False
        self._cleanup.close()

    def _close_input(self) -> None:
        assert self._child.popen.stdin is not None
        with suppress(OSError):
            self._child.popen.stdin.close()

    def _note(self, message: messages.FromChild) -> None:
        """Follow which worker is next to be asked. One that has died shows as a new one."""
        if message["kind"] == "ready":
            self._worker, self.worker_is_used = message["worker"], False
        elif message["kind"] == "answer" and message["stays"]:
            self.worker_is_used = self._worker is not None
        else:
            self._worker, self.worker_is_used = None, False
        if message["kind"] == "failure":
            logging.getLogger(__name__).error("A job failed in its child:\n%s", message["trace"])

    def _worker_process(self) -> psutil.Process | None:
        return None if self._worker is None else self._child.family.member(self._worker)

    def _receive(
        self, processor_seconds: float, clock_seconds: float, monitor: Monitor
    ) -> messages.FromChild | Overrun | None:
        """The next message, or the limit that was passed first. None if the child has ended."""
        deadline = time.monotonic() + clock_seconds
        worker, used_before = None, math.inf
        while self.is_alive:
            with suppress(queue.Empty):
                return self._inbox.get(timeout=POLL_SECONDS)
            # Most trials are over by now, and so pay nothing for what follows.
            monitor.check()
            worker = worker or self._worker_process()
            used = _processor_seconds(worker)
            used_before = min(used_before, used or math.inf)
            if used - used_before > processor_seconds or time.monotonic() > deadline:
                return "time"
            if os.fstat(self._output.fileno()).st_size > OUTPUT_BYTES and worker:
                return "output"
            if overrun := self._child.overrun(seconds=math.inf, memory_bytes=self._memory_bytes):
                return overrun
        return None


def _processor_seconds(process: psutil.Process | None) -> float:
    with suppress(psutil.Error):
        if process is not None:
            return sum(process.cpu_times()[:2])
    return 0.0


def _forward_messages(
    stream: IO[bytes], inbox: "queue.SimpleQueue[messages.FromChild | None]"
) -> None:
    with stream:
        for line in stream:
            # Python's start-up may print, and a killed worker may leave half a message.
            if line.startswith(b'{"kind"'):
                with suppress(ValueError):
                    inbox.put(json.loads(line))
    inbox.put(None)
