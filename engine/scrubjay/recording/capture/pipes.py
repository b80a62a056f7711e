"""Talk to a running program: pass on its output as it comes, and feed it typed input."""

import codecs
import os
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Literal, TypeAlias

Stream: TypeAlias = Literal["stdout", "stderr"]


class Pipes:
    def __init__(self, on_output: Callable[[Stream, str], None] | None) -> None:
        self.output_bytes = 0
        self._on_output = on_output
        self._input: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._readers: list[threading.Thread] = []

    def send(self, text: str | None) -> None:
        """None ends the input."""
        self._input.put(text)

    def feed(self, stdin: IO[bytes], first: str) -> None:
        threading.Thread(target=self._feed, args=(stdin, first), daemon=True).start()

    def listen(self, name: Stream, pipe: IO[bytes]) -> None:
        self._readers.append(threading.Thread(target=self._read, args=(name, pipe), daemon=True))
        self._readers[-1].start()

    def close(self) -> None:
        self.send(None)
        for reader in self._readers:
            reader.join(0.5)  # A process that the program left behind may hold the pipe open.

    def _feed(self, stdin: IO[bytes], text: str | None) -> None:
        with suppress(OSError), stdin:
            while text is not None:
                stdin.write(text.encode("utf-8", "surrogateescape"))
                stdin.flush()
                text = self._input.get()

    def _read(self, name: Stream, pipe: IO[bytes]) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        with pipe:
            while data := os.read(pipe.fileno(), 1 << 16):
                self.output_bytes += len(data)
                if self._on_output is not None:
                    self._on_output(name, decoder.decode(data))
