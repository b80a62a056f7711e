"""Work out what an expression stands for, where that needs none of the program's code.

A *peek* is a function of a frame's variables and the frame. It gives the object, MISSING if the
real evaluation would fail, or UNKNOWN.
"""

from __future__ import annotations

import ast
import operator
from _collections import deque  # type: ignore[import-not-found]
from types import (
    FunctionType,
    MemberDescriptorType,
    MethodDescriptorType,
    ModuleType,
    WrapperDescriptorType,
)

from ..heap.classes import MISSING, UNKNOWN, Absent, find_member, inherits
from ..heap.keyed_edits import index_of
from ..heap.scalars import is_basic, is_plain_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Sequence
    from types import FrameType
    from typing import Any

    from ..heap.mirror import Heap
    from ..heap.shapes import Shape

    Peek = Callable[[Any, FrameType], Any]

_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.RShift: operator.rshift,
}
_BUILT_IN: dict[str, Callable[..., Any]] = {
    function.__name__: function for function in (abs, chr, int, len, max, min, ord, round, str)
}
_TEXT_METHODS = frozenset({"lower", "upper", "strip", "lstrip", "rstrip", "title", "casefold"})
_SIZED = {id(cls) for cls in (list, tuple, str, bytes, dict, set, range)}


def unknown(variables: Any, frame: FrameType) -> Any:
    return UNKNOWN


def _is_sized(value: object) -> bool:
    return id(type(value)) in _SIZED


def attribute(heap: Heap, value: Any, name: str) -> Any:
    """As `getattr`, except that a Python method comes back unbound."""
    shape = heap.shapes.get(id(type(value))) or heap.shape_of(type(value))
    getter = shape.getters.get(name)
    if getter is None:
        getter = shape.getters[name] = _getter(shape, name)
    return getter(value)


def _getter(shape: Shape, name: str) -> Callable[[Any], Any]:
    """Worked out once for a class. If the class is changed later, a peek may miss a change, which
    is then found in hindsight."""
    cls, dictionary = shape.cls, shape.dictionary
    if cls is Absent:
        return lambda value: value
    if shape.kind == "class":
        return lambda value: _unwrap(find_member(value, name), UNKNOWN)
    found: Any = next((members[name] for members in shape.members if name in members), MISSING)
    kind = type(found)
    is_method = kind is FunctionType or kind is MethodDescriptorType
    if not shape.plain_access:
        return lambda value: UNKNOWN
    if kind is MemberDescriptorType:
        return lambda value: _slot(found, value)
    if found is not MISSING and not is_method and find_member(kind, "__set__") is not MISSING:
        return lambda value: UNKNOWN
    binds = kind is MethodDescriptorType or kind is WrapperDescriptorType
    if binds and not inherits(cls, found.__objclass__):
        otherwise, binds = UNKNOWN, False
    elif found is MISSING:
        ordinary = cls is type(None) or (shape.kind == "instance" and not inherits(cls, ModuleType))
        otherwise = MISSING if ordinary and find_member(cls, "__getattr__") is MISSING else UNKNOWN
    else:
        otherwise = found if is_method else _unwrap(found, UNKNOWN)

    def get(value: Any) -> Any:
        own = MISSING if dictionary is None else dict.get(dictionary(value), name, MISSING)
        if own is not MISSING:
            return own
        # Without its second argument, `__get__` crashes some interpreters.
        return found.__get__(value, cls) if binds else otherwise

    return get


def _slot(member: Any, value: object) -> Any:
    try:
        return member.__get__(value)
    except AttributeError:
        return UNKNOWN


def _unwrap(member: Any, otherwise: object) -> Any:
    kind = type(member)
    if kind is staticmethod or kind is classmethod:
        return member.__func__
    if kind is FunctionType or kind is MethodDescriptorType or kind is WrapperDescriptorType:
        return member
    return otherwise if member is MISSING or find_member(kind, "__get__") is not MISSING else member


def item(heap: Heap, container: Any, key: Any) -> Any:
    cls = type(container)
    if cls is Absent or type(key) is Absent:
        return MISSING if container is MISSING or key is MISSING else UNKNOWN
    if cls is list or cls is tuple or cls is str:
        if type(key) is not int:
            return UNKNOWN
        return container[key] if -len(container) <= key < len(container) else MISSING
    base = heap.shape_of(cls).base
    if base is deque and cls is deque and type(key) is int:
        return container[key] if -len(container) <= key < len(container) else MISSING
    if base is not dict or not is_plain_key(key):
        return MISSING if container is None else UNKNOWN
    # A lookup compares with the keys that are there, and that must not call their `__eq__`.
    record = heap.lifetimes.find(container)
    if record is None or record.length < 0:
        safe = dict.__len__(container) <= 16 and all(map(is_plain_key, dict.keys(container)))
    else:
        safe = index_of(heap, record) is not None
    return dict.get(container, key, MISSING) if safe else UNKNOWN


class Peeker:
    """Turns expressions of one code object into peeks."""

    def __init__(
        self, heap: Heap, local: Callable[[str], Peek | None] | None, unreadable: Collection[str]
    ):
        """`local` gives the peek for a function's variable. It is None in a module or a class."""
        self._heap = heap
        self._local = local
        self._unreadable = unreadable
        self._made: dict[str, Peek] = {}
        """Names and attributes come again and again."""

    def peek(self, node: ast.expr) -> Peek:
        if isinstance(node, ast.Constant):
            constant = node.value
            return lambda variables, frame: constant
        if isinstance(node, ast.Name):
            if node.id not in self._made:
                self._made[node.id] = (
                    unknown if node.id in self._unreadable else self._name(node.id)
                )
            return self._made[node.id]
        if isinstance(node, ast.Attribute):
            base = self.peek(node.value)
            key = f"{id(base)}.{node.attr}"
            if key not in self._made:
                self._made[key] = self._attribute(base, node.attr)
            return self._made[key]
        if isinstance(node, ast.Subscript):
            return self._item(self.peek(node.value), self.peek(node.slice))
        if isinstance(node, ast.BinOp) and type(node.op) in _ARITHMETIC:
            return self._arithmetic(_ARITHMETIC[type(node.op)], node.left, node.right)
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            return self._arithmetic(operator.sub, ast.Constant(0), node.operand)
        if isinstance(node, ast.Tuple):
            return self._applied(lambda *parts: parts, node.elts, lambda part: True)
        if isinstance(node, ast.Call) and not node.keywords:
            return self._call(node.func, node.args)
        return unknown

    def _name(self, name: str) -> Peek:
        local = None if self._local is None else self._local(name)
        if local is not None:
            return local
        is_dynamic = self._local is None

        def look_up(variables: Any, frame: FrameType) -> Any:
            value = variables.get(name, MISSING) if is_dynamic else MISSING
            if value is MISSING:
                value = dict.get(frame.f_globals, name, MISSING)
            return dict.get(frame.f_builtins, name, MISSING) if value is MISSING else value

        return look_up

    def _attribute(self, base: Peek, name: str) -> Peek:
        heap, shapes = self._heap, self._heap.shapes

        def get(variables: Any, frame: FrameType) -> Any:
            value = base(variables, frame)
            try:
                getter = shapes[id(type(value))].getters[name]
            except KeyError:
                return attribute(heap, value, name)
            return getter(value)

        return get

    def _item(self, base: Peek, key: Peek) -> Peek:
        heap = self._heap
        return lambda variables, frame: item(heap, base(variables, frame), key(variables, frame))

    def _arithmetic(self, apply: Callable[..., Any], first: ast.expr, second: ast.expr) -> Peek:
        left, right = self.peek(first), self.peek(second)

        def calculate(variables: Any, frame: FrameType) -> Any:
            a, b = left(variables, frame), right(variables, frame)
            if type(a) is type(b) and (
                type(a) is int or (type(a) is str and apply is operator.add)
            ):
                try:
                    return apply(a, b)
                except (ArithmeticError, ValueError):
                    return MISSING
            return MISSING if a is MISSING or b is MISSING else UNKNOWN

        return calculate

    def _call(self, callee: ast.expr, arguments: list[ast.expr]) -> Peek:
        if isinstance(callee, ast.Name) and callee.id in _BUILT_IN:
            function, named = _BUILT_IN[callee.id], self._name(callee.id)
            call = self._applied(function, arguments, _is_sized if function is len else is_basic)
            return lambda names, frame: (
                call(names, frame) if named(names, frame) is function else UNKNOWN
            )
        if isinstance(callee, ast.Attribute) and callee.attr in _TEXT_METHODS:
            method = getattr(str, callee.attr)
            return self._applied(method, [callee.value, *arguments], lambda v: type(v) is str)
        if isinstance(callee, ast.Attribute) and callee.attr == "setdefault" and arguments:
            return self._item(self.peek(callee.value), self.peek(arguments[0]))
        return unknown

    def _applied(
        self, apply: Callable[..., Any], nodes: Sequence[ast.expr], accepts: Callable[[Any], bool]
    ) -> Peek:
        parts = [self.peek(node) for node in nodes]

        def calculate(variables: Any, frame: FrameType) -> Any:
            values = [part(variables, frame) for part in parts]
            for value in values:
                if value is MISSING:
                    return MISSING
                if value is UNKNOWN or not accepts(value):
                    return UNKNOWN
            try:
                return apply(*values)
            except (ArithmeticError, TypeError, ValueError):
                return MISSING

        return calculate
