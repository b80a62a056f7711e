"""Cells for the unchangeable values of the standard library and NumPy: decimals, dates, paths.

Each is stored as its parts, so that a watch can later compute with it. The parts are read through
the library class's own descriptors, never by attribute, so the same encoder serves a subclass
without running anything that the subclass overrides.
"""

from __future__ import annotations

from .classes import MISSING, dotted_name, find_member, inherits, module_of, mro_of, name_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Encoder = Callable[[Any], tuple[object, ...]]
    """Raises one of `UNREADABLE` if the value's parts are not what its class promises."""

LONGEST_TEXT = 2000
INT_BOUND = 1 << 4000

_SHORT_SUBJECT = 200
_DATE = ("year", "month", "day")
_TIME = ("hour", "minute", "second", "microsecond", "fold")


def encoder_for(cls: type) -> Encoder | None:
    """None unless this very class is one of the library values."""
    module = module_of(cls).partition(".")[0]
    if module == "pathlib" and name_of(cls).endswith("Path"):
        return _path(cls)
    if module == "numpy":
        return _numpy_scalar(cls)
    if module == "pandas" and name_of(cls) == "Timestamp":
        return _timestamp(cls)
    make = _MAKERS.get(dotted_name(cls))
    return None if make is None else make(cls)


def _getters(cls: type, *names: str) -> list[Callable[[Any], Any]]:
    return [find_member(cls, name).__get__ for name in names]


def _text(text: str) -> str:
    if str.__len__(text) > LONGEST_TEXT:
        raise ValueError("too long")
    return str.__str__(text)


def _whole_numbers(tag: str, *names: str) -> Callable[[type], Encoder]:
    def make(cls: type) -> Encoder:
        getters = _getters(cls, *names)

        def encode(value: Any) -> tuple[object, ...]:
            parts = [get(value) for get in getters]
            for part in parts:
                if type(part) is not int or abs(part) >= INT_BOUND:
                    raise ValueError("not a small whole number")
            return (tag, *parts)

        return encode

    return make


def _decimal(cls: type) -> Encoder:
    as_text = find_member(cls, "__str__")
    return lambda value: ("decimal", _text(as_text(value)))


def _clock(tag: str, *names: str) -> Callable[[type], Encoder]:
    def make(cls: type) -> Encoder:
        zone, *getters = _getters(cls, "tzinfo", *names)
        return lambda value: (tag, zone_cell(zone(value)), *[get(value) for get in getters])

    return make


def zone_cell(zone: Any) -> tuple[object, ...] | None:
    if zone is None:
        return None
    name = dotted_name(type(zone))
    if name == "datetime.timezone":
        offset, *label = zone.__getinitargs__()
        if name_of(type(offset)) == "timedelta":  # A subclass could have properties.
            parts = (offset.days, offset.seconds, offset.microseconds)
            return ("timezone", *parts, *map(_text, label))
    if name == "zoneinfo.ZoneInfo" and type(zone.key) is str:
        return ("zoneinfo", zone.key)
    return ("tzinfo", name_of(type(zone)))  # Its offsets are known only to its code.


def _timezone(zone: Any) -> tuple[object, ...]:
    cell = zone_cell(zone)
    if cell is None or cell[0] != "timezone":
        raise ValueError("its offset is of a subclass")
    return cell


def _timestamp(cls: type) -> Encoder:
    moment = _clock("timestamp", *_DATE, *_TIME)(mro_of(cls)[-3])

    def encode(value: Any) -> tuple[object, ...]:
        if not 0 < value.year < 10_000:
            raise ValueError("beyond the years of a datetime")
        return (*moment(value), value.nanosecond)

    return encode


def _path(cls: type) -> Encoder:
    """`str(path)` would run Python code, which the program may have patched."""
    name = name_of(cls)
    (segments,) = _getters(
        cls, "_parts" if find_member(cls, "_raw_paths") is MISSING else "_raw_paths"
    )
    return lambda value: ("path", name, *map(_text, segments(value)))


def _match(cls: type) -> Encoder:
    def encode(match: Any) -> tuple[object, ...]:
        subject = type(match.string)
        if not (inherits(subject, str) or subject is bytes):
            raise ValueError("a buffer may have changed, or gone, since it was matched")
        groups = (match.group(), *match.groups())
        if subject is bytes:
            groups = tuple(group and group.decode("latin-1") for group in groups)
        texts = [group[:LONGEST_TEXT] if group else "" for group in groups]
        names = [*map(tuple, match.re.groupindex.items())]
        cell = ("match", subject is bytes, match.regs, texts, names, match.lastindex)
        if not (_is_short(match.string) and _is_short(match.re.pattern)):
            return cell  # A lexer makes thousands of matches in one long text.
        string = match.string.decode("latin-1") if subject is bytes else match.string
        return (*cell, string, _pattern(match.re), match.pos, match.endpos)

    return encode


def _is_short(text: Any) -> bool:
    return (type(text) is str or type(text) is bytes) and len(text) <= _SHORT_SUBJECT


def _pattern(pattern: Any) -> tuple[object, ...]:
    source = pattern.pattern
    is_text = inherits(type(source), str)
    whole = str.__str__(source) if is_text else bytes.decode(source, "latin-1")
    return ("pattern", not is_text, whole[:LONGEST_TEXT], len(whole), pattern.flags, pattern.groups)


_NOT_NUMPY_VALUES = ("void", "record", "object_", "flexible", "generic")
"""A row of a structured array is a view of it, and can change. The last two are its bases."""


def _numpy_scalar(cls: Any) -> Encoder | None:
    bases = {dotted_name(base): base for base in mro_of(cls)}
    if "numpy.generic" not in bases or name_of(cls) in _NOT_NUMPY_VALUES:
        return None
    if name_of(cls) == "str_":
        return lambda value: ("numpy", "U", _text(value))
    if name_of(cls) == "bytes_":
        return lambda value: ("numpy", "S", _text(bytes.decode(value, "latin-1")))
    generic = bases["numpy.generic"]
    (dtype,) = _getters(generic, "dtype")
    as_bytes = find_member(generic, "tobytes")
    return lambda value: ("numpy", dtype(value).str, as_bytes(value).hex())


_MAKERS: dict[str, Callable[[type], Encoder]] = {
    "datetime.date": _whole_numbers("date", *_DATE),
    "datetime.datetime": _clock("datetime", *_DATE, *_TIME),
    "datetime.time": _clock("time", *_TIME),
    "datetime.timedelta": _whole_numbers("timedelta", "days", "seconds", "microseconds"),
    "datetime.timezone": lambda cls: _timezone,
    "decimal.Decimal": _decimal,
    "fractions.Fraction": _whole_numbers("fraction", "_numerator", "_denominator"),
    "ipaddress.IPv4Address": _whole_numbers("ipv4", "_ip"),
    "re.Match": _match,
    "re.Pattern": lambda cls: _pattern,
    "uuid.UUID": _whole_numbers("uuid", "int"),
}
