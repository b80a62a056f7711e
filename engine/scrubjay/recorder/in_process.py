"""Record a stretch of a program that is running already, and then leave it as it was.

No other process is there to write the file, and doing that between steps would run a great deal
of code beside the program's. So batches are put aside as they are, and read back at the end.
"""

from __future__ import annotations

from os import getpid
from sys import gettrace, settrace

from .heap.namespaces import shell_names
from .recorder import Enough, Recorder
from .tracing import tracebacks
from .tracing.sharing import SharingTracer
from .tracing.tracer import Tracer
from .transport.protocol import COUNTS, FACT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Spool:
    """Takes the place of a `Ring`."""

    def __init__(self, write: Callable[[bytes], object]) -> None:
        self.words = [0] * COUNTS
        self.error: OSError | None = None
        self._write, self._process = write, getpid()

    def put(self, data: bytes) -> None:
        if self.error is None and getpid() == self._process:
            try:
                self._write(data)
            except OSError as error:
                self.error = error

    def detach(self) -> None:
        """`put` sees for itself that it is in a forked child."""


class BlockRecorder(Recorder):
    """A limit ends the recording, and not the program."""

    def __init__(self, settings: dict[str, Any], write: Callable[[bytes], object]) -> None:
        shell_names.clear()
        shell_names.update(settings["shell_names"])
        self.spool = Spool(write)
        ring: Any = self.spool
        super().__init__(settings, ring, Tracer if gettrace() is None else SharingTracer)

    def end(self, error: BaseException | None) -> None:
        """`error` is the exception that is leaving the block."""
        tracer = self.tracer
        if not tracer.active:
            return
        if not tracer.handover.is_tracing():
            self.note_gap("something else took over Python's tracing")
        # Off and on in the same frame, so that another trace function sees each call's return.
        afterwards = tracer.handover.programs_function()
        tracer.current_thread().tripwire = None
        settrace(None)
        try:
            with tracer.lock:
                tracer.rescans.finish()
                if error is not None:
                    self.send(FACT, "failure", tracebacks.describe(error))
                self.send(FACT, "end", "finished")
        finally:
            self.let_go()
            settrace(afterwards)

    def end_process(self, limit: str | None) -> None:
        self.send(FACT, "limit", limit)
        if limit == "output_bytes":  # The only one that is met outside a trace function.
            self.end(None)
        else:
            raise Enough
