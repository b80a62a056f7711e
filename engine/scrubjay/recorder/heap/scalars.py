"""Values that never change, and so are recorded as they are instead of on the heap."""

from __future__ import annotations

from types import BuiltinFunctionType, FunctionType, ModuleType

from .classes import (
    UNREADABLE,
    Absent,
    dictionary_getter,
    dotted_name,
    find_member,
    inherits,
    module_of,
    mro_of,
    name_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LONGEST_TEXT = 2000
INT_BOUND = 1 << 4000
NEGATIVE_BOUND = -INT_BOUND

_BASIC = {id(cls) for cls in (type(None), bool, int, float, complex, str, bytes)}
_BUILT_IN = _BASIC | {id(cls) for cls in (range, type(...), type(NotImplemented), Absent)}

# Their own `repr` reaches no other object. Only these exact classes count, never a subclass.
_TRUSTED = frozenset(
    {
        "builtins.method_descriptor",
        "builtins.wrapper_descriptor",
        "datetime.date",
        "datetime.datetime",
        "datetime.time",
        "datetime.timedelta",
        "datetime.timezone",
        "decimal.Decimal",
        "fractions.Fraction",
        "ipaddress.IPv4Address",
        "ipaddress.IPv6Address",
        "re.Match",
        "re.Pattern",
        "uuid.UUID",
        "zoneinfo.ZoneInfo",
    }
)


def is_basic(value: object) -> bool:
    return id(type(value)) in _BASIC


def is_plain_key(key: Any) -> bool:
    """Can it be hashed and compared without running Python code?"""
    cls = type(key)
    if id(cls) in _BASIC:
        return True
    hashing, equality = find_member(cls, "__hash__"), find_member(cls, "__eq__")
    if hashing is tuple.__hash__ and equality is tuple.__eq__:
        return all(map(_is_plain_part, tuple.__iter__(key)))
    return hashing is object.__hash__ and equality is object.__eq__


def _is_plain_part(part: Any) -> bool:
    if type(part) is tuple:
        return all(map(is_basic, part))
    return not inherits(type(part), tuple) and is_plain_key(part)


def is_scalar_class(cls: type) -> bool:
    if id(cls) in _BUILT_IN or dotted_name(cls) in _TRUSTED:
        return True
    if module_of(cls).partition(".")[0] == "pathlib" and name_of(cls).endswith("Path"):
        return True
    bases = {dotted_name(base) for base in mro_of(cls)}
    if module_of(cls) == "numpy":
        return not bases.isdisjoint(("numpy.number", "numpy.bool", "numpy.bool_", "numpy.str_"))
    return "enum.Enum" in bases


def encode(value: Any) -> object:
    """The cell for a scalar, or for a library's function, class or module."""
    cls = type(value)
    if cls is str:
        if len(value) <= LONGEST_TEXT:
            return value
        return ("cut", "str", repr(value[:LONGEST_TEXT])[:-1], len(value))
    if cls is int:
        return (
            value if NEGATIVE_BOUND < value < INT_BOUND else ("cut", "int", "", value.bit_length())
        )
    if value is None or cls is bool or cls is float:
        return value
    if cls is Absent:
        return ()
    if cls is bytes:
        if len(value) <= LONGEST_TEXT:
            return ("bytes", value.decode("latin-1"))
        return ("cut", "bytes", repr(value[:LONGEST_TEXT])[:-1], len(value))
    if cls is complex:
        return ("complex", value.real, value.imag)
    if cls is range and max(map(abs, (value.start, value.stop, value.step))) < INT_BOUND:
        return ("range", value.start, value.stop, value.step)
    try:
        text, name = _describe(value)
    except UNREADABLE:
        text, name = f"<{name_of(cls)} object>", ""
    return ("opaque", name_of(cls), text[:LONGEST_TEXT], name)


def short_text(value: object) -> str:
    """The `repr` of a basic value or a flat tuple of them, and a placeholder for anything else."""
    if type(value) is tuple and len(value) <= 10 and all(map(is_basic, value)):
        return f"({', '.join(map(short_text, value))}{',' * (len(value) == 1)})"
    if is_basic(value) and (type(value) is bytes or encode(value) is value):
        text = repr(value[:200] if type(value) is bytes else value)
        return text if len(text) <= 200 else f"{text[:200]}…"
    return "…"


def _describe(value: Any) -> tuple[str, str]:
    cls = type(value)
    if inherits(cls, type):
        name = dotted_name(value)
        return f"<class '{name.removeprefix('builtins.')}'>", name
    if inherits(cls, ModuleType):
        name = _text(vars(ModuleType)["__dict__"].__get__(value).get("__name__"))
        return f"<module '{name}'>", name
    if cls is FunctionType:
        return f"<function {value.__qualname__}>", f"{_text(value.__module__)}.{value.__qualname__}"
    if cls is BuiltinFunctionType:
        module = _text(value.__module__)
        return f"<built-in function {value.__name__}>", f"{module}.{value.__name__}"
    if any(dotted_name(base) == "enum.Enum" for base in mro_of(cls)):
        return _enum_text(value), ""
    if name_of(cls) in ("datetime", "time") and not is_scalar_class(type(value.tzinfo)):
        return f"{value.replace(tzinfo=None)!r} in a {name_of(type(value.tzinfo))}", ""
    return repr(value), ""


def _enum_text(member: object) -> str:
    getter = dictionary_getter(type(member))
    fields = getter(member) if getter else {}
    name = fields.get("_name_")
    dotted = f".{name}" if type(name) is str else ""
    return f"<{name_of(type(member))}{dotted}: {short_text(fields['_value_'])}>"


def _text(value: object) -> str:
    return value if type(value) is str else "?"
