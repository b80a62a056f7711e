"""What a call into C can change. Python code needs no such knowledge: its calls are announced."""

from __future__ import annotations

import builtins
from _collections import deque  # type: ignore[import-not-found]
from _functools import partial  # type: ignore[import-not-found]
from _weakref import ReferenceType
from types import (
    BuiltinFunctionType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    WrapperDescriptorType,
)

from ..heap.classes import dotted_name, find_member, inherits, mro_of
from ..heap.scalars import is_scalar_class

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NOTHING, RECEIVER, FIRST_ARGUMENT, ANYTHING = range(4)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


HEAP_FUNCTIONS = _words("heappush heappop")
_CHANGE_FIRST_ARGUMENT = HEAP_FUNCTIONS | _words(
    "heapify heappushpop heapreplace insort insort_left insort_right setattr delattr"
)
CHANGING_NAMES = _CHANGE_FIRST_ARGUMENT | _words(
    """add append appendleft clear difference_update discard extend extendleft insert
    intersection_update move_to_end pop popitem popleft remove reverse rotate setdefault sort
    symmetric_difference_update update __init__ __setitem__ __delitem__ __setattr__ __delattr__
    __iadd__ __imul__ __ior__ __iand__ __isub__ __ixor__ __getitem__ __missing__ setitem delitem
    iadd iconcat imul ior iand isub ixor pack_into readinto recv_into fill put resize partition
    itemset byteswap frombytes fromfile fromlist exec eval format_map add_note"""
)
"""Every name under which C code is known to change an object that the recorder shows."""

READING_NAMES = (
    frozenset(name for cls in (str, bytes, int, float, tuple, list, dict, set) for name in dir(cls))
    - CHANGING_NAMES
) | _words("partition group groups groupdict span write read readline readlines flush close")

HARMLESS_BUILTINS = frozenset(
    name for name, value in vars(builtins).items() if callable(value) and name[0] != "_"
) - _words("exec eval setattr delattr breakpoint")

LAZY_CALLERS = _words(
    """map filter iter starmap accumulate filterfalse takewhile dropwhile groupby defaultdict
    property"""
)
"""They keep a function, and call it on some later line."""

_HARMLESS_MODULES = _words(
    """builtins math cmath time itertools _operator _bisect _heapq _struct _random _io io posix nt
    unicodedata binascii zlib _hashlib _statistics _codecs _collections"""
)
_HARMLESS_OWNERS = _words(
    """builtins.generator builtins.coroutine builtins.async_generator builtins.frozenset
    builtins.tuple builtins.dict_keys builtins.dict_items builtins.mappingproxy builtins.str
    _random.Random _thread.lock _thread.RLock _io._IOBase _hashlib.HASH _struct.Struct"""
)
_HARMLESS_CALLABLES = _words("functools._lru_cache_wrapper operator.itemgetter operator.attrgetter")
_CHANGEABLE: tuple[type, ...] = (list, dict, set, deque, bytearray)


def effect_of_calling(callee: Any) -> int:
    cls = type(callee)
    if cls is FunctionType:
        return NOTHING
    if cls is MethodType:
        return NOTHING if effect_of_calling(callee.__func__) == NOTHING else ANYTHING
    if inherits(cls, BuiltinFunctionType) or cls is MethodWrapperType:
        owner, name = callee.__self__, callee.__name__
        if owner is None or type(owner) is ModuleType:
            return _of_function(owner and vars(owner).get("__name__"), name)
        return NOTHING if inherits(type(owner), type) else _of_method(type(owner), name, RECEIVER)
    if cls is MethodDescriptorType or cls is WrapperDescriptorType:
        return _of_method(callee.__objclass__, callee.__name__, FIRST_ARGUMENT)
    if inherits(cls, type):  # What gets a weak reference must be held more loosely.
        return ANYTHING if inherits(callee, ReferenceType) else NOTHING
    if cls is partial and type(callee.func) is not partial:
        return NOTHING if effect_of_calling(callee.func) == NOTHING else ANYTHING
    if cls is ReferenceType or dotted_name(cls) in _HARMLESS_CALLABLES:
        return NOTHING
    return NOTHING if type(find_member(cls, "__call__")) is FunctionType else ANYTHING


def _of_function(module: object, name: str) -> int:
    if name in _CHANGE_FIRST_ARGUMENT:
        return FIRST_ARGUMENT
    harmless = module is None or (type(module) is str and module in _HARMLESS_MODULES)
    changes = name in CHANGING_NAMES or name in ("call", "breakpoint", "_count_elements")
    return NOTHING if harmless and not changes else ANYTHING


verdicts: dict[tuple[int, str], tuple[type, int]] = {}
"""By the address of a class, which is held so that its address stays its own."""


def _of_method(owner: type, name: str, when_it_changes: int) -> int:
    known = verdicts.get((id(owner), name))
    if known is None:
        known = verdicts[id(owner), name] = (owner, _judge_method(owner, name))
    return when_it_changes if known[1] == RECEIVER else known[1]


def _judge_method(owner: type, name: str) -> int:
    if any(inherits(owner, base) for base in _CHANGEABLE):
        return NOTHING if name in READING_NAMES else RECEIVER
    if name in ("__init__", "__setattr__", "__delattr__"):
        return RECEIVER
    if is_scalar_class(owner):
        return ANYTHING if name == "format_map" else NOTHING
    if name not in CHANGING_NAMES and any(
        dotted_name(b) in _HARMLESS_OWNERS for b in mro_of(owner)
    ):
        return NOTHING
    return ANYTHING
