"""From one stored cell to a value."""

import re
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from fractions import Fraction
from ipaddress import IPv4Address
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np

from scrubjay.recording.format.damage import checked, damaged
from scrubjay.recording.stand_ins import (
    Match,
    Member,
    Pattern,
    PosixPath,
    Subject,
    Timestamp,
    UnknownZone,
    WindowsPath,
)
from scrubjay.recording.values import Cut, LibraryValue, Opaque, Ref, Value, library_value

_NUMBER_TYPE = re.compile(r"[<>|=]([biufc]\d{1,2}|[mM]8(\[\d{0,9}[a-zA-Z]{1,2}\])?)")
_PATHS = {cls.__name__: cls for cls in (PosixPath, WindowsPath, PureWindowsPath)}


def decode(cell: Any) -> Value:
    if type(cell) is not list:
        if type(cell) is dict:
            raise damaged()
        value: Value = cell
        return value
    if len(cell) == 1 and type(cell[0]) is int:
        return Ref(cell[0])
    return _decode_tagged(cell)


@checked
def _decode_tagged(cell: list[Any]) -> Value:
    match cell:
        case ["opaque", str(type_name), str(text), str(name)]:
            return Opaque(type_name, text, name)
        case ["bytes", str(text)]:
            return text.encode("latin-1")
        case ["range", start, stop, step]:
            return range(start, stop, step)
        case ["complex", real, imaginary]:
            return complex(real, imaginary)
        case ["cut", str(type_name), str(start), int(length)]:
            return Cut(type_name, start, length)
        case ["enum", str(cls), str() | None as name, inner, str(families), str(overrides)]:
            return _member(cls, name, decode(inner), families, overrides)
        case ["match", *parts]:
            return _match(*parts)
        case ["timestamp", *parts, int(nanosecond)]:
            return _timestamp(_python(["datetime", *parts]), nanosecond)
    return library_value(_python(cell))


def number_type(code: str) -> np.dtype[Any]:
    """NumPy would also accept codes for pointers to objects, which no file may supply."""
    if not _NUMBER_TYPE.fullmatch(code):
        raise ValueError("not a type of number")
    return np.dtype(code)


def decode_zone(cell: Any) -> tzinfo | None:
    match cell:
        case None:
            return None
        case ["timezone", int(days), int(seconds), int(microseconds), *name]:
            return timezone(timedelta(days, seconds, microseconds), *name)
        case ["zoneinfo", str(key)]:
            try:
                return ZoneInfo(key)
            except (KeyError, OSError, ValueError):  # This machine's database lacks it.
                return UnknownZone(f"zoneinfo.ZoneInfo(key={key!r})")
        case ["tzinfo", str(type_name)]:
            return UnknownZone(f"<{type_name} object>")
    raise ValueError("not a time zone")


def _python(cell: list[Any]) -> Any:
    match cell:
        case ["decimal", str(text)]:
            return Decimal(text)
        case ["fraction", int(numerator), int(denominator)]:
            return Fraction(numerator, denominator)
        case ["date", year, month, day]:
            return date(year, month, day)
        case ["datetime", zone, year, month, day, hour, minute, second, micro, fold]:
            clock = (hour, minute, second, micro)
            return datetime(year, month, day, *clock, decode_zone(zone), fold=fold)
        case ["time", zone, hour, minute, second, micro, fold]:
            return time(hour, minute, second, micro, decode_zone(zone), fold=fold)
        case ["timedelta", int(days), int(seconds), int(microseconds)]:
            return timedelta(days, seconds, microseconds)
        case ["timezone", *_]:
            return decode_zone(cell)
        case ["path", str(type_name), *segments]:
            return _PATHS.get(type_name, PurePosixPath)(*segments)
        case ["pattern", bool(is_bytes), str(start), int(length), int(flags), int(groups)]:
            return Pattern(_text(start, is_bytes), length, flags, groups)
        case ["uuid", int(number)]:
            return UUID(int=number)
        case ["ipv4", int(number)]:
            return IPv4Address(number)
        case ["numpy", "U", str(text)]:
            return np.str_(text)
        case ["numpy", "S", str(text)]:
            return np.bytes_(text.encode("latin-1"))
        case ["numpy", str(code), str(digits)]:
            (number,) = np.frombuffer(bytes.fromhex(digits), number_type(code))
            return number
    raise ValueError("not a cell")


def _member(cls: str, name: str | None, value: Value, families: str, overrides: str) -> Value:
    text = (
        value.text if isinstance(value, Opaque) else "…" if isinstance(value, Cut) else repr(value)
    )
    member = Member(cls, name, value, tuple(families.split()), tuple(overrides.split()))
    return LibraryValue(cls, f"<{cls}{f'.{name}' if name else ''}: {text}>", python=member)


def _match(
    is_bytes: bool, spans: list[Any], texts: list[Any], names: list[Any], last: Any, *source: Any
) -> Value:
    regs = tuple((int(start), int(end)) for (start, end), _ in zip(spans, texts, strict=True))
    groups = tuple(_text(text, is_bytes) for text in texts)
    numbers = {str(name): range(len(regs))[number] for name, number in names}
    subject = None
    if source:
        string, (_, *pattern), start, stop = source
        subject = Subject(_text(string, is_bytes), _python(["pattern", *pattern]), +start, +stop)
    match = Match(regs, groups, numbers, last and int(last), subject)
    return LibraryValue("Match", repr(match), python=match, unshown=repr((regs, groups, subject)))


def _text(text: str, is_bytes: bool) -> str | bytes:
    return text.encode("latin-1") if is_bytes else text + ""


def _timestamp(moment: datetime, nanosecond: int) -> Value:
    stamp = Timestamp.combine(moment.date(), moment.timetz())
    return Opaque("Timestamp", stamp.text(nanosecond)) if nanosecond else library_value(stamp)
