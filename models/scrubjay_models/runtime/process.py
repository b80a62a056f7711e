"""The caller's end of a model process.

Each request and each reply is one line of JSON that carries the request's number. A request is
answered by any number of `item`s and then by `end` or `error`. The child works on one at a time,
in order, and hears `cancel` while it works.
"""

import contextlib
import itertools
import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Callable, Generator, Mapping
from pathlib import Path
from typing import Any, Self

from scrubjay.errors import ModelError
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay_models.runtime.placement import CPU
from scrubjay_models.runtime.support import gpu_allowed, thread_count

FROZEN_FLAG = "--model-process"
"""A bundle's executable runs the worker when this is its first argument."""

_POLL_SECONDS = 0.02
_ILLEGAL_INSTRUCTION = (-signal.SIGILL, 0xC000001D)
_Message = dict[str, Any]


class ModelProcess:
    """Started by the first request, and again by the first one after a crash. Thread-safe."""

    def __init__(self, model: Path | None = None) -> None:
        self._model = model
        self._threads = thread_count()
        self._gpu = gpu_allowed()
        self._lock = threading.Lock()
        self._numbers = itertools.count()
        self._child: _Child | None = None
        self._end_child: Callable[[], object] = lambda: None
        self._closed = False

    @property
    def device(self) -> str | None:
        """Where the model runs, such as "the CPU"; None until it has been loaded."""
        return self._child.device if self._child else None

    @property
    def pid(self) -> int | None:
        return self._child.popen.pid if self._child else None

    def stream(
        self, request: Mapping[str, object], monitor: Monitor = UNWATCHED
    ) -> Generator[Any, None, None]:
        """The request's items. Ends at once when cancelled, without waiting for the child."""
        child, number = self._running_child(), next(self._numbers)
        inbox = child.begin(number, request)
        try:
            while not monitor.is_cancelled():
                try:
                    message = inbox.get(timeout=_POLL_SECONDS)
                except queue.Empty:
                    continue
                if "error" in message:
                    raise ModelError(message["error"])
                if "item" not in message:
                    return
                yield message["item"]
        finally:
            child.finish(number)

    def ask(self, request: Mapping[str, object]) -> Any:
        """The item of a request that has just one."""
        (item,) = self.stream(request)
        return item

    def _running_child(self) -> "_Child":
        with self._lock:
            if self._closed:
                raise ModelError("The model has been closed.")
            if self._child and self._child.popen.poll() is not None:
                # Drivers are the commonest cause of a crash, so do not give them a second one.
                self._gpu = self._gpu and self._child.device == CPU
                self._end_child()
                self._child = None
            if self._child is None:
                self._child = _Child(self._model, self._threads, self._gpu)
                self._end_child = weakref.finalize(self, self._child.end)
            return self._child

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._child:
                self._end_child()
                self._child = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _command() -> list[str]:
    if getattr(sys, "frozen", False):
        return [sys.executable, FROZEN_FLAG]
    # -P, because the working folder is the user's and may hold a json.py of its own.
    return [sys.executable, "-P", "-m", "scrubjay_models.runtime.worker"]


def _environment() -> dict[str, str]:
    return {
        # By default a waiting thread spins for milliseconds. When another program wants the core,
        # that starves the very thread that it waits for, and a reply takes ten times as long.
        "GOMP_SPINCOUNT": "3000",
        **os.environ,
        # The child's NumPy only samples, and a pool of its own would fight llama.cpp's.
        "OPENBLAS_NUM_THREADS": "1",
    }


class _Child:
    def __init__(self, model: Path | None, threads: int, gpu: bool) -> None:
        self.device: str | None = None
        self._lock = threading.RLock()  # A collected generator may cancel at any moment.
        self._inboxes: dict[int, queue.SimpleQueue[_Message]] = {}
        self._last_words: _Message | None = None
        self._ending = False
        try:
            self._log = tempfile.TemporaryFile()  # noqa: SIM115
            self.popen = subprocess.Popen(
                _command(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                env=_environment(),
                process_group=0,  # Ctrl+C is for the parent, which then ends the child.
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise ModelError(f"The model's process cannot be started: {error}.") from None
        # A thread does the writing, so that a full pipe never keeps a caller from cancelling.
        self._outbox: queue.SimpleQueue[_Message | None] = queue.SimpleQueue()
        self._outbox.put({"model": model and str(model), "threads": threads, "gpu": gpu})
        threading.Thread(target=self._write, name="model requests", daemon=True).start()
        threading.Thread(target=self._read, name="model replies", daemon=True).start()

    def begin(self, number: int, request: Mapping[str, object]) -> queue.SimpleQueue[_Message]:
        inbox: queue.SimpleQueue[_Message] = queue.SimpleQueue()
        with self._lock:
            if self._last_words:
                inbox.put(self._last_words)
            self._inboxes[number] = inbox
        self._outbox.put({"number": number, **request})
        return inbox

    def finish(self, number: int) -> None:
        with self._lock:
            if self._inboxes.pop(number, None):
                self._outbox.put({"cancel": number})

    def end(self) -> None:
        self._ending = True
        self.popen.kill()
        self.popen.wait()

    def _write(self) -> None:
        assert self.popen.stdin
        with contextlib.suppress(OSError), self.popen.stdin as pipe:
            while (message := self._outbox.get()) is not None:
                pipe.write(json.dumps(message).encode() + b"\n")
                pipe.flush()

    def _read(self) -> None:
        assert self.popen.stdout
        with self.popen.stdout as pipe:
            for line in pipe:
                # Python's own start-up, a sitecustomize say, may print before the worker runs.
                with contextlib.suppress(ValueError):
                    self._deliver(json.loads(line))
        self._outbox.put(None)
        last_words = {"error": self._cause_of_death(self.popen.wait())}
        with self._lock:
            self._last_words = last_words
            for inbox in list(self._inboxes.values()):
                inbox.put(last_words)

    def _deliver(self, message: object) -> None:
        if not isinstance(message, dict):
            return
        self.device = message.get("device", self.device)
        number = message.get("number", -1)
        with self._lock:
            if inbox := self._inboxes.get(number):
                inbox.put(message)
                if "item" not in message:
                    self._inboxes.pop(number, None)

    def _cause_of_death(self, status: int) -> str:
        with self._log as log:
            log.seek(max(0, log.seek(0, os.SEEK_END) - 4000))
            lines = log.read().decode(errors="replace").strip().splitlines()
        if self._ending:
            return "The model has been closed."
        if status in _ILLEGAL_INSTRUCTION:
            return (
                "llama.cpp was built for another processor than this one. Build it again with "
                "`pip install --force-reinstall --no-deps --no-cache-dir llama-cpp-python`."
            )
        how = (signal.strsignal(-status) if status < 0 else None) or f"status {status}"
        said = f": {lines[-1][:200]}" if lines else ""
        return (
            f"The model's process died ({how}{said}). It starts afresh when it is next needed. "
            "If this happens again, memory may be short, or the model damaged: "
            "`scrubjay models verify` checks."
        )
