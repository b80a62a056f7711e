"""From a dotted name in a recording to the standard library's object of that name, and back.

The walker looks at these objects to learn a class's bases, or where a function's source is.
"""

import builtins
import importlib
import inspect
import types
from functools import lru_cache
from typing import Any

ABSENT: Any = object()
NAMED = (
    type,
    types.ModuleType,
    types.FunctionType,
    types.BuiltinFunctionType,
    types.MethodDescriptorType,
    types.WrapperDescriptorType,
    types.ClassMethodDescriptorType,
)

# A recording can name anything, so only modules that do nothing but define names are imported.
QUIET_MODULES = frozenset(
    """_bisect _collections _functools _heapq _io _operator _thread _warnings abc argparse array
    bisect collections colorsys contextlib copy dataclasses datetime decimal enum errno
    fractions functools gc heapq inspect io itertools json keyword logging math numbers operator
    os pathlib queue re statistics string sys textwrap threading time types typing unittest uuid
    warnings weakref genericpath ntpath posixpath
    """.split()  # noqa: SIM905
)
_QUIET_PARTS = frozenset({"collections.abc"})
_ALIASES = {"_thread.lock": "_thread.LockType"}
_VIEWS = (vars(builtins).keys(), vars(builtins).values(), vars(builtins).items())
_ITERABLES: tuple[Any, ...] = ([], (), "", "é", b"", set(), range(0), *_VIEWS)
_BARE_TYPES: tuple[type, ...] = (
    *(each for each in vars(types).values() if isinstance(each, type)),
    *map(type, (*_VIEWS, *map(iter, _ITERABLES), reversed([0]), iter(int, 0))),
)
_BUILT_IN = {
    **{each.__name__: each for each in _BARE_TYPES if each.__module__ == "builtins"},
    **{name: each for name, each in vars(builtins).items() if not name.startswith("_")},
}


@lru_cache(maxsize=4_096)
def real_object(name: str) -> Any:
    """`ABSENT` unless it is a built-in, or in a module that is safe to import."""
    first, *rest = _ALIASES.get(name, name).split(".")
    if first in QUIET_MODULES:
        found = importlib.import_module(first)
        if rest and f"{first}.{rest[0]}" in _QUIET_PARTS:
            found = importlib.import_module(f"{first}.{rest.pop(0)}")
    else:
        found = _BUILT_IN.get(first, ABSENT)
    for part in rest:
        found = ABSENT if found is ABSENT else inspect.getattr_static(found, part, ABSENT)
    return found


def name_of(real: Any) -> str:
    """As the recorder names it, so that `heapq.heappop` and `_heapq.heappop` are one."""
    if isinstance(real, types.ModuleType):
        return real.__name__
    owner = getattr(real, "__objclass__", None) or getattr(real, "__self__", None)
    if isinstance(owner, type) and not isinstance(real, type):
        return f"{name_of(owner)}.{real.__name__}"
    return f"{real.__module__ or 'builtins'}.{real.__qualname__}".removeprefix("builtins.")
