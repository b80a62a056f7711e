"""Work out what an expression stands for, where that needs none of the program's code.

A *peek* is a function of a frame's variables and the frame. It gives the object, MISSING if the
real evaluation would fail, or UNKNOWN.
"""

from __future__ import annotations

import ast
import operator
from types import (
    FunctionType,
    MemberDescriptorType,
    MethodDescriptorType,
    ModuleType,
    WrapperDescriptorType,
)

from ..heap.classes import MISSING, UNKNOWN, Absent, find_member, inherits
from ..heap.edits import positions_of
from ..heap.scalars import is_basic, is_plain_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Sequence
    from types import FrameType
    from typing import Any

    from ..heap.mirror import Heap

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
_CONVERSIONS: dict[str, Callable[..., Any]] = {
    function.__name__: function for function in (abs, chr, int, max, min, ord, round, str)
}
_TEXT_METHODS = frozenset({"lower", "upper", "strip", "lstrip", "rstrip", "title", "casefold"})
_SIZED = {id(cls) for cls in (list, tuple, str, bytes, dict, set, range)}


def unknown(variables: Any, frame: FrameType) -> Any:
    return UNKNOWN


def attribute(heap: Heap, value: Any, name: str) -> Any:
    """As `getattr`, except that a Python method comes back unbound."""
    cls = type(value)
    if cls is Absent:
        return value
    shape = heap.shape_of(cls)
    if shape.kind == "class":
        return _unwrap(find_member(value, name), UNKNOWN)
    found: Any = MISSING
    for members in shape.members:
        if name in members:
            found = members[name]
            break
    if not shape.plain_access:
        return UNKNOWN
    kind = type(found)
    if kind is MemberDescriptorType:
        try:
            return found.__get__(value)
        except AttributeError:
            return UNKNOWN
    is_method = kind is FunctionType or kind is MethodDescriptorType
    if found is not MISSING and not is_method and find_member(kind, "__set__") is not MISSING:
        return UNKNOWN
    if shape.dictionary is not None:
        own = dict.get(shape.dictionary(value), name, MISSING)
        if own is not MISSING:
            return own
    if kind is MethodDescriptorType or kind is WrapperDescriptorType:
        # Without its second argument, `__get__` crashes some interpreters.
        return found.__get__(value, cls) if inherits(cls, found.__objclass__) else UNKNOWN
    if found is MISSING:
        ordinary = value is None or (shape.kind == "instance" and not inherits(cls, ModuleType))
        return MISSING if ordinary and find_member(cls, "__getattr__") is MISSING else UNKNOWN
    return found if is_method else _unwrap(found, UNKNOWN)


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
    if heap.shape_of(cls).base is not dict or not is_plain_key(key):
        return MISSING if container is None else UNKNOWN
    # A lookup compares with the keys that are there, and that must not call their `__eq__`.
    record = heap.records.get(id(container))
    if record is None or record.held is not container:
        safe = dict.__len__(container) <= 16 and all(map(is_plain_key, dict.keys(container)))
    else:
        safe = record.positions is not None or positions_of(record) is not None
    return dict.get(container, key, MISSING) if safe else UNKNOWN


class Peeker:
    """Turns expressions of one code object into peeks."""

    def __init__(
        self,
        heap: Heap,
        local_names: Collection[str] | None,
        unreadable: Collection[str],
        builtins: Collection[str],
    ):
        """`local_names` is None in a module or a class body. `builtins` are not shadowed."""
        self._heap = heap
        self._local_names = local_names
        self._unreadable = unreadable
        self._builtins = builtins

    def peek(self, node: ast.expr) -> Peek:
        if isinstance(node, ast.Constant):
            constant = node.value
            return lambda variables, frame: constant
        if isinstance(node, ast.Name):
            return unknown if node.id in self._unreadable else self._name(node.id)
        if isinstance(node, ast.Attribute):
            return self._attribute(self.peek(node.value), node.attr)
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
        if self._local_names is not None and name in self._local_names:
            return lambda variables, frame: variables.get(name, MISSING)
        is_dynamic = self._local_names is None

        def look_up(variables: Any, frame: FrameType) -> Any:
            value = variables.get(name, MISSING) if is_dynamic else MISSING
            if value is MISSING:
                value = dict.get(frame.f_globals, name, MISSING)
            return dict.get(frame.f_builtins, name, MISSING) if value is MISSING else value

        return look_up

    def _attribute(self, base: Peek, name: str) -> Peek:
        heap = self._heap
        return lambda variables, frame: attribute(heap, base(variables, frame), name)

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
        if isinstance(callee, ast.Name) and callee.id in self._builtins:
            if callee.id == "len":
                return self._applied(len, arguments, lambda value: id(type(value)) in _SIZED)
            if callee.id in _CONVERSIONS:
                return self._applied(_CONVERSIONS[callee.id], arguments, is_basic)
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
