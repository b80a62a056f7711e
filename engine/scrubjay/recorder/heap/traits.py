"""What a reader must know of a class in order to work with its instances as Python would.

A library's classes are not on the heap. Without this, a watch could not tell that `d[key]` on some
subclass of `dict` would run the subclass's code, and would give the plain dictionary's answer.
"""

from __future__ import annotations

from types import CodeType, FunctionType, MemberDescriptorType

from .classes import dotted_name, find_member, members_of, module_of, mro_of, name_of
from .scalars import is_scalar_class

_UNDERSTOOD = frozenset(
    """array.array collections.Counter collections.OrderedDict collections.defaultdict
    collections.deque numpy.ndarray numpy.generic""".split()  # noqa: SIM905
)
_NOT_BEHAVIOUR = frozenset(
    """__annotations__ __class_getitem__ __dict__ __doc__ __firstlineno__ __init__ __module__
    __new__ __slots__ __static_attributes__ __weakref__""".split()  # noqa: SIM905
)
_HELPER_DEPTH = 2


def traits_of(cls: type) -> tuple[list[str], list[str], list[str]]:
    """Its ancestry, the members that it adds to the classes that a reader understands, and the
    names that its `__repr__` reads."""
    ancestry = mro_of(cls)
    members: dict[str, None] = {}
    understood: tuple[type, ...] = ()
    for base in ancestry:
        if _is_understood(base):
            understood += mro_of(base)
        if not any(base is known for known in understood):
            members.update(
                (name, None)
                for name, member in list(members_of(base).items())
                if type(name) is str and name not in _NOT_BEHAVIOUR
                if type(member) is not MemberDescriptorType
            )
    shown = _names_read(cls, "__repr__", _HELPER_DEPTH) or _names_read(cls, "__str__", 1)
    return [dotted_name(base) for base in ancestry], list(members), list(dict.fromkeys(shown))


def _is_understood(cls: type) -> bool:
    module = module_of(cls).partition(".")[0]
    if module == "pandas" and name_of(cls).endswith(("DataFrame", "Index", "Series")):
        return True
    return module == "builtins" or dotted_name(cls) in _UNDERSTOOD or is_scalar_class(cls)


def _names_read(cls: type, method: str, depth: int) -> list[str]:
    """In the order of the source, with those of the methods and properties that it uses."""
    function = find_member(cls, method)
    if type(function) is property:
        function = function.fget
    if type(function) is not FunctionType:
        return []
    code = function.__code__
    inner = [constant for constant in code.co_consts if type(constant) is CodeType]
    names: list[str] = []
    for name in (name for part in (code, *inner) for name in part.co_names):
        names.append(name)
        if depth and name != method:
            names += _names_read(cls, "__str__" if name == "str" else name, depth - 1)
    return names
