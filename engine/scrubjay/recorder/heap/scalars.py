"""Values that never change, and so are recorded as they are instead of on the heap."""

from __future__ import annotations

from _weakref import ref
from types import BuiltinFunctionType, FunctionType, ModuleType

from .classes import (
    UNREADABLE,
    Absent,
    dictionary_getter,
    dotted_name,
    find_member,
    inherits,
    members_of,
    module_of,
    mro_of,
    name_of,
)
from .library_values import INT_BOUND as INT_BOUND
from .library_values import LONGEST_TEXT as LONGEST_TEXT
from .library_values import encoder_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .library_values import Encoder

NEGATIVE_BOUND = -INT_BOUND


class Encoded:
    """A scalar whose cell is made already: the built-in part of an instance of a subclass."""

    __slots__ = ("cell",)

    def __init__(self, cell: object) -> None:
        self.cell = cell


BASIC = {id(cls) for cls in (type(None), bool, int, float, complex, str, bytes)}
_BUILT_IN = BASIC | {id(cls) for cls in (range, type(...), type(NotImplemented), Absent, Encoded)}

# Known by their text alone. Their own `repr` reaches no other object. Only these exact classes
# count, never a subclass.
_TRUSTED = frozenset(
    {
        "builtins.method_descriptor",
        "builtins.wrapper_descriptor",
        "ipaddress.IPv6Address",
        "zoneinfo.ZoneInfo",
    }
)
_PANDAS_SCALARS = ("NAType", "NaTType", "Timedelta")
_BASIC_PARTS: tuple[tuple[type, Callable[[Any], object]], ...] = (
    (int, int.__int__),
    (float, float.__float__),
    (str, str.__str__),
    (bytes, lambda value: bytes.__getitem__(value, slice(None))),
    (complex, lambda value: complex(*vars(complex)["__getnewargs__"](value))),
)

_encoders: dict[int, tuple[Callable[[], type | None], Encoder]] = {}
"""By the address of a class. It is held weakly, as the program's classes must be free to die."""


def is_basic(value: object) -> bool:
    return id(type(value)) in BASIC


def is_plain_key(key: Any) -> bool:
    """Can it be hashed and compared without running Python code?"""
    cls = type(key)
    if id(cls) in BASIC:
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
    if id(cls) in _BUILT_IN or dotted_name(cls) in _TRUSTED or _is_enum(cls):
        return True
    if module_of(cls).partition(".")[0] == "pandas" and name_of(cls) in _PANDAS_SCALARS:
        return True
    return _library_encoder(cls) is not None


def scalar_part(cls: type) -> Callable[[Any], object] | None:
    """For a subclass of a scalar class, how to get an instance's value as that class sees it."""
    for base in mro_of(cls):
        encoder = _library_encoder(base)
        if encoder is not None:
            return _wrapped(encoder)
    return next((get for base, get in _BASIC_PARTS if inherits(cls, base)), None)


def _wrapped(encoder: Encoder) -> Callable[[Any], Encoded]:
    return lambda value: Encoded(_attempt(encoder, value))


def _library_encoder(cls: type) -> Encoder | None:
    try:
        return encoder_for(cls)
    except UNREADABLE:  # It only has the name of a library's class.
        return None


def _is_enum(cls: type) -> bool:
    return any(dotted_name(base) == "enum.Enum" for base in mro_of(cls))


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
    if cls is Encoded:
        return value.cell
    known = _encoders.get(id(cls))
    if known is None or known[0]() is not cls:
        encoder = _enum_encoder(cls) if _is_enum(cls) else _library_encoder(cls)
        known = _encoders[id(cls)] = (ref(cls), encoder or _opaque)
    return _attempt(known[1], value)


def _attempt(encoder: Encoder, value: object) -> object:
    try:
        return encoder(value)
    except UNREADABLE:
        name = name_of(type(value))
        return ("opaque", name, f"<{name} object>", "")


def _opaque(value: object) -> tuple[object, ...]:
    text, name = _describe(value)
    return ("opaque", name_of(type(value)), text[:LONGEST_TEXT], name)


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
    return repr(value), ""


def _enum_encoder(cls: type) -> Encoder:
    class_name = name_of(cls)
    families = " ".join(
        name_of(base) for base in mro_of(cls)[1:-1] if module_of(base) in ("enum", "builtins")
    )
    # The enum module copies its own special methods into each class, and those override nothing.
    overrides = " ".join(
        name
        for base in mro_of(cls)
        for name, member in members_of(base).items()
        if module_of(base) not in ("enum", "builtins") and type(name) is str
        if name in ("name", "value") or name[:2] == "__"
        if type(member) is not FunctionType or _text(member.__module__) != "enum"
        if type(member) is FunctionType or name[0] != "_"
    )

    def encode_member(member: object) -> tuple[object, ...]:
        getter = dictionary_getter(type(member))
        fields = getter(member) if getter else {}
        name, value = fields.get("_name_"), fields["_value_"]
        cell = encode(value) if is_basic(value) else ("opaque", "object", short_text(value), "")
        return ("enum", class_name, name if type(name) is str else None, cell, families, overrides)

    return encode_member


def _text(value: object) -> str:
    return value if type(value) is str else "?"
