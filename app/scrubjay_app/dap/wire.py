"""The protocol's messages: JSON objects, each after a header that gives its length."""

import itertools
import json
import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO, TypeAlias, TypeVar, overload

from scrubjay.errors import ScrubjayError

Json: TypeAlias = dict[str, Any]

_T = TypeVar("_T")
_LENGTH = re.compile(rb"content-length: *(\d{1,12})\s*$", re.IGNORECASE)
_LARGEST = 16 << 20
_KINDS = {
    str: "text",
    int: "a whole number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}


class RequestError(ScrubjayError):
    """A request is malformed, or makes no sense at this moment."""


class Arguments:
    """An object from the client. Each member is checked as it is read, and null means absent."""

    def __init__(self, members: object) -> None:
        if not isinstance(members, dict):
            raise RequestError(f"Expected an object, and got {json.dumps(members)[:60]}.")
        self.members: Json = members

    @overload
    def get(self, name: str, kind: type[_T]) -> _T | None: ...
    @overload
    def get(self, name: str, kind: type[_T], default: _T) -> _T: ...
    def get(self, name: str, kind: type[_T], default: _T | None = None) -> _T | None:
        value: _T | None = self.members.get(name)
        if value is not None and type(value) is not kind:
            raise RequestError(f"`{name}` must be {_KINDS[kind]}.")
        return default if value is None else value

    def need(self, name: str, kind: type[_T]) -> _T:
        if (value := self.get(name, kind)) is None:
            raise RequestError(f"`{name}` is missing. It must be {_KINDS[kind]}.")
        return value

    def count(self, name: str) -> int:
        if not 0 <= (value := self.get(name, int, 0)) < 1 << 53:
            raise RequestError(f"`{name}` must be 0 or more.")
        return value

    def objects(self, name: str) -> list["Arguments"]:
        return [Arguments(each) for each in self.get(name, list, [])]

    def texts(self, name: str) -> tuple[str, ...]:
        values: list[object] = self.get(name, list, [])
        if not all(isinstance(value, str) for value in values):
            raise RequestError(f"`{name}` must be a list of strings.")
        return tuple(map(str, values))


def read_messages(stream: BinaryIO) -> Iterator[Json | RequestError]:
    """After a malformed message, reading picks up again at the next header."""
    length, saw_header = None, False
    while line := stream.readline(_LARGEST):
        if match := _LENGTH.search(line):
            length = int(match[1])
        if line.strip():
            saw_header = True
            continue
        if length is not None and length <= _LARGEST:
            yield _decode(stream.read(length))
        elif saw_header:
            yield RequestError(f"A message needs a Content-Length of at most {_LARGEST >> 20} MB.")
        length, saw_header = None, False


def _decode(body: bytes) -> Json | RequestError:
    try:
        message = json.loads(body)
    except (ValueError, RecursionError):
        message = None
    return (
        message if isinstance(message, dict) else RequestError("A message must be a JSON object.")
    )


class Sender:
    """Any thread may use it. Once the client has gone, what is sent is dropped."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()

    def event(self, name: str, /, **body: object) -> None:
        self._send({"type": "event", "event": name, "body": body})

    def say(self, text: str) -> None:
        self.event("output", category="console", output=f"{text}\n")

    def respond(self, request: Json, body: Json | None) -> None:
        self._send({**_reply_to(request), "success": True, "body": body or {}})

    def refuse(self, request: Json, reason: str) -> None:
        # The format is a template, and the reason may hold the program's own braces.
        error = {"id": 1, "format": "{reason}", "variables": {"reason": reason}}
        if "{" not in reason:
            error = {"id": 1, "format": reason}
        self._send(
            {**_reply_to(request), "success": False, "message": reason, "body": {"error": error}}
        )

    def _send(self, message: Json) -> None:
        with self._lock, suppress(OSError):
            body = json.dumps({"seq": next(self._numbers), **message}).encode()
            self._stream.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            self._stream.flush()


def _reply_to(request: Json) -> Json:
    number, command = request.get("seq"), request.get("command")
    return {
        "type": "response",
        "request_seq": number if type(number) is int else 0,
        "command": command if isinstance(command, str) else "",
    }
