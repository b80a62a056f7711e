"""Facts about a class, read without running its code or its metaclass's.

Classes are compared with `is` and looked up by `id`: even hashing one can call its metaclass.
"""

from __future__ import annotations

from types import GetSetDescriptorType, MemberDescriptorType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any


class Absent:
    """Stands where there is no value."""


MISSING = Absent()
"""An unbound name, or a key or attribute that is not there."""
UNKNOWN = Absent()
"""Only running code could tell."""

UNREADABLE = (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)
"""What reading a half-built object can raise, or one that another thread is changing. Not all of
`Exception`: a signal handler's own must reach the program."""

OUR_PACKAGE = __name__.rsplit(".", 2)[0]

_HEAP_TYPE = 1 << 9
_IMMUTABLE_TYPE = 1 << 8

_mro_of: Callable[[type], tuple[type, ...] | None] = vars(type)["__mro__"].__get__
bases_of: Callable[[type], tuple[type, ...]] = vars(type)["__bases__"].__get__
_members_of: Callable[[type], Mapping[str, Any] | None] = vars(type)["__dict__"].__get__
name_of: Callable[[type], str] = vars(type)["__name__"].__get__
qualified_name_of: Callable[[type], str] = vars(type)["__qualname__"].__get__
_flags_of: Callable[[type], int] = vars(type)["__flags__"].__get__


def mro_of(cls: type) -> tuple[type, ...]:
    return _mro_of(cls) or (cls,)  # It has none while its metaclass is working one out.


def members_of(cls: type) -> Mapping[str, Any]:
    return _members_of(cls) or {}  # A built-in one may have none until it is first used.


def module_of(cls: type) -> str:
    try:
        module = vars(type)["__module__"].__get__(cls)
    except AttributeError:
        return ""
    return module if type(module) is str else ""


def dotted_name(cls: type) -> str:
    return f"{module_of(cls)}.{qualified_name_of(cls)}"


def is_written_in_python(cls: type) -> bool:
    return _flags_of(cls) & (_HEAP_TYPE | _IMMUTABLE_TYPE) == _HEAP_TYPE


def takes_weakrefs(cls: type) -> bool:
    return bool(vars(type)["__weakrefoffset__"].__get__(cls))


def inherits(cls: type, base: type) -> bool:
    return type.__subclasscheck__(base, cls)


def find_member(cls: type, name: str) -> Any:
    for base in mro_of(cls):
        members = members_of(base)
        if name in members:
            return members[name]
    return MISSING


def dictionary_getter(cls: type) -> Callable[[object], dict[Any, Any]] | None:
    """The interpreter's own way to an instance's `__dict__`, past any property of that name."""
    for base in mro_of(cls):
        found: Any = members_of(base).get("__dict__")
        if type(found) is GetSetDescriptorType or type(found) is MemberDescriptorType:
            getter: Callable[[object], dict[Any, Any]] = found.__get__
            return getter
    return None


def slots_of(cls: type) -> list[tuple[str, Callable[[object], object]]]:
    return [
        (name, member.__get__)
        for base in reversed(mro_of(cls))
        if "__slots__" in members_of(base) or dotted_name(base) == "functools.partial"
        for name, member in members_of(base).items()
        if type(member) is MemberDescriptorType and member.__objclass__ is base
        if not name.endswith("offset__")
    ]
