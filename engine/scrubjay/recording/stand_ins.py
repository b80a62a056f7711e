"""Library values that cannot be rebuilt as the real thing, with as much of it as was recorded."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any, NoReturn

from scrubjay.errors import ScrubjayError


class NotRecorded(ScrubjayError):
    """The answer needs something that the recording does not hold."""


class PosixPath(PurePosixPath):
    """Reads as the real one does, and cannot touch this machine's files."""


class WindowsPath(PureWindowsPath):
    """Reads as the real one does, and cannot touch this machine's files."""


class Timestamp(datetime):
    """pandas's, where it has no nanoseconds."""

    def __repr__(self) -> str:
        return self.text(0)

    def text(self, nanosecond: int) -> str:
        digits = f".{self.microsecond:06}" if self.microsecond or nanosecond else ""
        digits += f"{nanosecond:03}" if nanosecond else ""
        clock = f"{self.date()} {self.time():%H:%M:%S}{digits}"
        if isinstance(self.tzinfo, UnknownZone):
            return f"Timestamp('{clock}', tz={self.tzinfo})"
        zone = f"{self:%z}', tz='{self.tzinfo}" if self.tzinfo else ""
        return f"Timestamp('{clock}{zone}')"


class UnknownZone(tzinfo):
    """A time zone whose offsets only its own code knows."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __repr__(self) -> str:
        return self._text

    def utcoffset(self, moment: datetime | None) -> NoReturn:
        raise NotRecorded(f"The offsets of the time zone {self._text} were not recorded.")

    dst = tzname = utcoffset


@dataclass(frozen=True, slots=True)
class Member:
    """A member of an enum."""

    class_name: str
    name: str | None
    value: Any
    families: tuple[str, ...]
    """The classes from `enum` and the built-in types that it inherits from: `Flag`, `int`."""
    overrides: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Pattern:
    """An `re.Pattern`. It is never compiled, as matching with it could take for ever."""

    start: str | bytes
    length: int
    flags: int
    groups: int

    @property
    def pattern(self) -> str | bytes:
        if len(self.start) < self.length:
            raise NotRecorded("Only the start of that pattern was recorded.")
        return self.start

    def __repr__(self) -> str:
        flags = self.flags & ~re.UNICODE.value if isinstance(self.start, str) else self.flags
        names = "|".join(f"re.{flag.name}" for flag in sorted(re.RegexFlag) if flags & flag.value)
        return f"re.compile({repr(self.start)[:200]}{', ' * bool(names)}{names})"


@dataclass(frozen=True, slots=True)
class Subject:
    """What a match was made from."""

    string: str | bytes
    re: Pattern
    pos: int
    endpos: int


@dataclass(frozen=True, eq=False)
class Match:
    """An `re.Match`. Matching again could take for ever, so its groups are stored."""

    regs: tuple[tuple[int, int], ...]
    _texts: tuple[Any, ...]
    _numbers: Mapping[str, int]
    lastindex: int | None
    subject: Subject | None
    """None if the text or the pattern is long."""

    __iter__ = None

    def __getattr__(self, name: str) -> Any:
        if name not in Subject.__slots__:
            raise AttributeError(name)
        if self.subject is None:
            raise NotRecorded("Only the groups of a match in a long text are recorded.")
        return getattr(self.subject, name)

    def __repr__(self) -> str:
        return f"<re.Match object; span={self.regs[0]}, match={repr(self._texts[0])[:50]}>"

    def __getitem__(self, group: int | str) -> Any:
        number = self._number(group)
        start, end = self.regs[number]
        if len(self._texts[number]) < end - start:
            raise NotRecorded("Only the start of that group was recorded.")
        return None if start < 0 else self._texts[number]

    def group(self, *groups: int | str) -> Any:
        return tuple(self[g] for g in groups) if groups[1:] else self[groups[0] if groups else 0]

    def groups(self, default: object = None) -> tuple[Any, ...]:
        return tuple(self._or(number, default) for number in range(1, len(self.regs)))

    def groupdict(self, default: object = None) -> dict[str, Any]:
        return {name: self._or(number, default) for name, number in self._numbers.items()}

    def span(self, group: int | str = 0) -> tuple[int, int]:
        return self.regs[self._number(group)]

    def start(self, group: int | str = 0) -> int:
        return self.span(group)[0]

    def end(self, group: int | str = 0) -> int:
        return self.span(group)[1]

    @property
    def lastgroup(self) -> str | None:
        return next((name for name, n in self._numbers.items() if n == self.lastindex), None)

    def _or(self, number: int, default: object) -> Any:
        return default if self.regs[number][0] < 0 else self[number]

    def _number(self, group: int | str) -> int:
        number = self._numbers.get(group) if isinstance(group, str) else group
        if not isinstance(number, int) or not 0 <= number < len(self.regs):
            raise IndexError("no such group")
        return number
