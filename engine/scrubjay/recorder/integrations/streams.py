"""Note what passes through the standard streams, and leave the streams as they are.

The hooks are attributes of the real stream objects, so buffering, encoding, `isatty` and the
order of bytes are Python's own.
"""

from __future__ import annotations

import builtins
import sys
from codecs import getincrementaldecoder
from os import isatty, linesep

from ..transport.protocol import FOR_INPUT, INPUT, WAITING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..recorder import Recorder


class Streams:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._outputs: list[Any] = []

    def watch_outputs(self) -> None:
        """Those that are in place just now."""
        for name in ("stdout", "stderr"):
            stream = getattr(sys, name)
            if stream is not None and all(stream is not known for known in self._outputs):
                self._outputs.append(stream)
                self._watch_output(name, stream)

    def watch_input(self) -> None:
        if hasattr(sys.stdin, "buffer"):
            self._watch_input(sys.stdin)
        if isatty(0) and isatty(1):
            self._watch_terminal()

    def flush(self) -> None:
        for stream in self._outputs:
            try:
                stream.flush()
            except (OSError, ValueError, RuntimeError):
                continue

    def _hook(self, owner: Any, name: str, hook: Callable[..., Any]) -> None:
        if hasattr(owner, "__dict__") and hasattr(owner, name):
            self._recorder.stand_ins.put(owner, name, hook)

    def _watch_output(self, name: str, stream: Any) -> None:
        output, write_text = self._recorder.output, stream.write
        buffer: Any = getattr(stream, "buffer", None)  # A notebook's streams have none.
        write_bytes: Any = getattr(buffer, "write", None)
        decoder = getincrementaldecoder(getattr(stream, "encoding", None) or "utf-8")("replace")
        # The text layer hands its bytes down later, and they must not be noted twice.
        owed = bytearray()

        def on_text(_: object, text: str, /) -> int:
            before = len(owed)
            if isinstance(text, str) and buffer is not None:
                lines = text if linesep == "\n" else str.replace(text, "\n", linesep)
                errors = "replace" if stream.errors == "strict" else stream.errors
                owed.extend(str.encode(lines, stream.encoding, errors))
            try:
                count: int = write_text(text)
            except BaseException:
                del owed[before:]
                raise
            if isinstance(text, str) and str.__len__(text):
                output(name, str.__str__(text))
            return count

        def on_bytes(_: object, data: Any, /) -> int:
            count: int = write_bytes(data)
            written = bytes(memoryview(data))
            if owed.startswith(written):
                del owed[: len(written)]
            else:
                output(name, decoder.decode(written))
            return count

        self._hook(stream, "write", on_text)
        self._hook(buffer, "write", on_bytes)

    def _watch_input(self, stream: Any) -> None:
        raw = getattr(stream.buffer, "raw", None)
        if raw is not None:
            self._hook(raw, "readinto", self._raw_reader(raw.readinto))
            self._hook(raw, "readall", self._raw_reader(raw.readall))
        for name in ("readline", "read", "readlines"):
            self._hook(stream, name, self._text_reader(getattr(stream, name)))

    def _raw_reader(self, read: Callable[..., Any]) -> Callable[..., Any]:
        def on_read(_: object, *buffer: Any) -> Any:
            result = self._wait_for(read, *buffer)
            if result:
                data = bytes(memoryview(buffer[0]).cast("B")[:result]) if buffer else result
                self._recorder.send(INPUT, data)
            return result

        return on_read

    def _text_reader(self, read: Callable[..., Any]) -> Callable[..., Any]:
        def on_read(_: object, *size: Any) -> Any:
            result = read(*size)
            if result:
                self._recorder.output("stdin", "".join(result) if type(result) is list else result)
            return result

        return on_read

    def _watch_terminal(self) -> None:
        """At a terminal, `input` goes round both streams."""
        read_line, recorder = builtins.input, self._recorder

        def on_input(_: object, prompt: object = "", /) -> str:
            if sys.stdin is not sys.__stdin__ or sys.stdout is not sys.__stdout__:
                return read_line(prompt)
            prompt = str(prompt)
            recorder.output("stdout", prompt)
            line: str = self._wait_for(read_line, prompt)
            recorder.output("stdin", f"{line}\n")
            recorder.send(INPUT, f"{line}\n".encode("utf-8", "surrogateescape"))
            return line

        recorder.stand_ins.put(builtins, "input", on_input)

    def _wait_for(self, read: Callable[..., Any], *arguments: object) -> Any:
        ring = self._recorder.journal.ring
        self._recorder.flush()
        before, ring.words[WAITING] = ring.words[WAITING], FOR_INPUT
        try:
            return read(*arguments)
        finally:
            ring.words[WAITING] = before
