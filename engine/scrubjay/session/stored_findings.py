"""Findings kept inside the `.jay` file, so that whoever is handed the file gets them too.

They follow the recording's last block, where its reader never looks: JSON, then a footer by which
they are found from the file's end. Saving replaces only those bytes, so it is as quick for a
recording of gigabytes as for a small one, and a save that is cut off cannot harm the run.
"""

import json
import os
import struct
import zlib
from dataclasses import asdict
from typing import Any, BinaryIO

from scrubjay.errors import ScrubjayError
from scrubjay.navigation.breakpoints import (
    Breakpoint,
    ConditionBreakpoint,
    ExceptionBreakpoint,
    LineBreakpoint,
    ValueBreakpoint,
)
from scrubjay.navigation.expressions import Expression
from scrubjay.navigation.log_points import LogPoint
from scrubjay.navigation.variables.places import Field, Item, Part, Place
from scrubjay.recording.recording import Recording
from scrubjay.recording.values import Ref
from scrubjay.session.findings import Findings

_MARK = b"JAYNOTE1"
_FOOTER = struct.Struct("<II8s")
_LARGEST = 4 << 20
# These bytes include the run's random identity.
_BYTES_COMPARED = 256


class StoredFindings:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._seen: tuple[bytes, int] | None = None
        """How the file began, and where its recording ended, when it was read."""

    def read(self) -> Findings | None:
        """None if the file has none. Raises `ScrubjayError` if they make no sense."""
        try:
            with self._recording.path.open("rb") as file:
                self._seen, data = _survey(file)
        except OSError:
            return None
        try:
            return _from_json(json.loads(data), self._recording) if data else None
        except (ScrubjayError, LookupError, TypeError, ValueError, RecursionError):
            raise ScrubjayError(
                f"The notes in {self._recording.path.name} are damaged, and were left out. "
                "The run itself is whole."
            ) from None

    def write(self, findings: Findings) -> None:
        """Call `read` first: a file that has become another recording since is left alone."""
        if not self._recording.has_end:
            raise self._refusal("it has no proper end, and may still be being written")
        stored = _to_json(findings, self._recording)
        data = json.dumps(stored).encode() if any(stored.values()) else b""
        if len(data) > _LARGEST:
            raise self._refusal(f"they take more than {_LARGEST >> 20} MB")
        try:
            with self._recording.path.open("r+b") as file:
                seen, _ = _survey(file)
                if seen != self._seen:
                    raise self._refusal("the file has been replaced since it was opened")
                file.seek(seen[1])
                file.write(data and data + _FOOTER.pack(len(data), zlib.crc32(data), _MARK))
                file.truncate()
        except OSError as error:
            raise self._refusal(f"{error.strerror}. Save a copy, and open that") from None

    def _refusal(self, reason: str) -> ScrubjayError:
        name = self._recording.path.name
        return ScrubjayError(f"Breakpoints and notes cannot be kept in {name}: {reason}.")


def _survey(file: BinaryIO) -> tuple[tuple[bytes, int], bytes]:
    """The file's first bytes and where its findings begin, and then the findings' JSON."""
    start, size = file.read(_BYTES_COMPARED), file.seek(0, os.SEEK_END)
    if size >= _FOOTER.size:
        room = file.seek(size - _FOOTER.size)
        length, checksum, mark = _FOOTER.unpack(file.read(_FOOTER.size))
        if mark == _MARK and length <= min(room, _LARGEST):
            file.seek(room - length)
            if zlib.crc32(data := file.read(length)) == checksum:
                return (start, room - length), data
    return (start, size), b""


def _to_json(findings: Findings, recording: Recording) -> dict[str, list[Any]]:
    """Without what was carried over from another program, whose paths are not to be handed on."""
    breakpoints = [
        (_breakpoint_to_json(b, recording), on) for b, on in findings.breakpoints.items()
    ]
    return {
        "breakpoints": [{**stored, "on": on} for stored, on in breakpoints if stored],
        "watches": findings.watches,
        "bookmarks": [{"step": step, "note": note} for step, note in findings.bookmarks.items()],
        "log_points": [asdict(p) for p in findings.log_points if p.file in recording.sources],
    }


def _breakpoint_to_json(breakpoint: Breakpoint, recording: Recording) -> dict[str, Any] | None:
    if isinstance(breakpoint, LineBreakpoint):
        return (
            {"kind": "line", **asdict(breakpoint)} if breakpoint.file in recording.sources else None
        )
    if isinstance(breakpoint, ExceptionBreakpoint):
        return {"kind": "exception", **asdict(breakpoint)}
    if isinstance(breakpoint, ConditionBreakpoint):
        return {"kind": "condition", **asdict(breakpoint)}
    if not isinstance(breakpoint, ValueBreakpoint):
        return None
    keys = [part.key for part in breakpoint.place.path if isinstance(part, Item)]
    if all(isinstance(key, int | float | str | Ref | None) for key in keys):
        return {"kind": "value", **asdict(breakpoint.place)}
    return None


def _from_json(stored: dict[str, Any], recording: Recording) -> Findings:
    findings = Findings()
    for each in stored["breakpoints"]:
        findings.add(_breakpoint_from_json(each), bool(each["on"]))
    for text in stored["watches"]:
        findings.watch(str(text))
    for each in stored["bookmarks"]:
        findings.bookmark(recording.step(each["step"]).index, str(each["note"]))
    for each in stored["log_points"]:
        message = str(each["message"])
        findings.set_log_point(
            LogPoint(str(each["file"]), _number(each["line"]), message, _condition(each))
        )
    return findings


def _breakpoint_from_json(stored: dict[str, Any]) -> Breakpoint:
    match stored["kind"]:
        case "line":
            return LineBreakpoint(str(stored["file"]), _number(stored["line"]), _condition(stored))
        case "exception":
            return ExceptionBreakpoint(str(stored["type_name"]))
        case "condition":
            return ConditionBreakpoint(Expression(str(stored["condition"])).text)
    keeper, owner = (stored[key] and _ref(stored[key]) for key in ("keeper", "owner"))
    path = tuple(map(_part, stored["path"]))
    return ValueBreakpoint(
        Place(_number(stored["scope"]), str(stored["name"]), path, keeper, owner)
    )


def _part(stored: dict[str, Any]) -> Part:
    if "name" in stored:
        return Field(str(stored["name"]))
    key = stored["key"]
    return Item(_ref(key) if isinstance(key, dict) else key, str(stored["text"]))


def _ref(stored: dict[str, Any]) -> Ref:
    return Ref(_number(stored["number"]))


def _number(stored: object) -> int:
    if type(stored) is not int or not 0 <= stored < 1 << 32:
        raise ValueError("not the number of a line or an object")
    return stored


def _condition(stored: dict[str, Any]) -> str:
    return Expression(str(stored["condition"])).text if stored["condition"] else ""
