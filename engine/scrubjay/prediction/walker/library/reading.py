"""Reading the standard library's functions, so that the walker can follow them like any other.

A recording has no steps inside `heapq` or `Mapping.get`, and the model cannot be asked about them
whole, since they call back into the program. But they are only Python. The walker follows the
source that came with our own interpreter, or a substitute where the original is written in C, and
reports no steps there. Each operation on the way still goes to the model.
"""

import ast
import contextlib
import enum
import linecache
import re
import sys
import types
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

from scrubjay.prediction.walker.library import substitutes
from scrubjay.prediction.walker.library.names import NAMED, real_object
from scrubjay.prediction.walker.objects import (
    Descriptor,
    Function,
    Library,
    Method,
    Object,
    Regex,
    Scope,
    Unknown,
    extending,
    gap,
)
from scrubjay.prediction.walker.syntax.routines import FileRoutines, Routine
from scrubjay.recording.as_recorded import as_recorded
from scrubjay.recording.values import Opaque

READ = (
    "bisect", "collections", "collections.abc", "colorsys", "contextlib", "functools",
    "genericpath", "heapq", "ntpath", "operator", "posixpath", "string", "textwrap",
)  # fmt: skip
"""The modules whose source is followed. They reach outside the program only through C."""

_IN_C_AND_PYTHON = {"_bisect", "_collections", "_heapq", "_operator"}
_SCALARS = (type(None), bool, int, float, str, bytes)


def adopt(real: Any) -> Object:
    """The walker's form of one of the standard library's own objects. Containers are copied."""
    kind = type(real)
    if kind in _SCALARS:
        return real
    if kind in (tuple, list, set, frozenset):
        return kind(map(adopt, real))
    if kind is dict:
        return {adopt(key): adopt(value) for key, value in real.items()}
    if kind is re.Pattern:
        return Regex(real)
    if kind is re.RegexFlag:
        return extending(Library.of(kind), real.value)
    if kind is property:
        return Descriptor("property", adopt(real.fget), adopt(real.fset))
    if kind is types.ClassMethodDescriptorType and real.__name__ == "__init_subclass__":
        return Descriptor("classmethod", Library.of(real))
    if kind in (staticmethod, classmethod):
        return Descriptor(kind.__name__, adopt(real.__func__))
    if isinstance(real, NAMED):
        owner = real.__self__ if isinstance(real, types.BuiltinFunctionType) else None
        is_bound = not isinstance(owner, type | types.ModuleType | None)
        return Method(adopt(owner), real.__name__) if is_bound else Library.of(real)
    if real is ... or real is NotImplemented:
        return Library(repr(real))
    cls, reason = Library.of(kind), f"The model does not know values of type {kind.__name__}."
    if isinstance(real, enum.Enum):
        return Unknown(as_recorded(real), reason, cls)
    if any("__repr__" in vars(base) for base in kind.__mro__[:-1]):
        return gap(reason, cls)  # How a recording would write it is not known either.
    text = Opaque(kind.__name__, f"<{cls.name} object>", str(id(real)))
    return Unknown(text, reason, cls)


class _Globals(dict[str, Object]):
    """A real module's names, adopted as they are read."""

    def __getitem__(self, name: str) -> Object:
        return adopt(super().__getitem__(name))


def function_for(callee: Library) -> Function | None:
    """What to walk in place of calling it."""
    if callee.body:
        return callee.body
    real = substitutes.BY_NAME.get(callee.name) or callee.real
    if isinstance(real, types.FunctionType):
        is_read = real.__module__ in READ or real.__module__.startswith(substitutes.__name__)
        return _from_code(real) if is_read else None
    module, _, name = callee.name.partition(".")
    is_twin = module in _IN_C_AND_PYTHON and isinstance(real, types.BuiltinFunctionType)
    return _python_twin(module[1:], name) if is_twin else None


def name_stood_for(callee: Library) -> str | None:
    """None unless it has a substitute, or is one."""
    if callee.name in substitutes.BY_NAME:
        return callee.name
    return next((name for name, each in substitutes.BY_NAME.items() if each is callee.found), None)


def context_manager(generator: Function) -> Function | None:
    """What `@contextmanager` makes of it."""
    helper = _from_code(_ANY_CONTEXT_MANAGER)
    return helper and replace(helper, closure=Scope({"func": generator}, {"func"}))


_ANY_CONTEXT_MANAGER: Any = contextlib.contextmanager(iter)


@lru_cache(maxsize=1_024)
def _from_code(real: types.FunctionType) -> Function | None:
    code = real.__code__
    outline = _outline(real.__globals__.get("__file__", ""), real.__globals__["__name__"])
    routines = outline.find(code.co_name, code.co_firstlineno) if outline else []
    if len(routines) != 1:
        return None
    cells = zip(code.co_freevars, real.__closure__ or (), strict=True)
    closure = {name: adopt(cell.cell_contents) for name, cell in cells}
    return Function(
        routines[0],
        Scope(_Globals(real.__globals__)),
        Scope(closure, set(closure)),
        adopt(real.__defaults__ or ()),
        adopt(real.__kwdefaults__ or {}),
    )


@lru_cache(maxsize=1_024)
def _python_twin(module: str, name: str) -> Function | None:
    """Such modules define each function in Python, and then replace it with one in C."""
    names = vars(real_object(module))
    if (outline := _outline(names.get("__file__", ""), module)) is None:
        return None
    for node in outline.tree.body:
        if isinstance(node, ast.FunctionDef) and node.name == name:
            return with_literal_defaults(outline.routines[node], node.args, Scope(_Globals(names)))
    return None


def with_literal_defaults(routine: Routine, signature: ast.arguments, scope: Scope) -> Function:
    named = zip(signature.kwonlyargs, signature.kw_defaults, strict=True)
    by_name = {each.arg: ast.literal_eval(default) for each, default in named if default}
    return Function(routine, scope, None, tuple(map(ast.literal_eval, signature.defaults)), by_name)


@cache
def _outline(file: str, module: str) -> FileRoutines | None:
    """None where Python was packaged without its source."""
    source = "".join(linecache.getlines(file, vars(sys.modules[module])))
    if not source:
        return None
    outline = FileRoutines(file, source)
    outline.is_library = True
    return outline
