"""Find the objects that an expression changes, without running it.

A *probe* looks at one expression. It gives None if nothing can change, `(edit, object, detail)`,
MISSING if the object is not there yet, or UNKNOWN if anything at all might change.
"""

from __future__ import annotations

import ast
from _collections import defaultdict, deque  # type: ignore[import-not-found]
from types import FunctionType

from ..heap import edits
from ..heap.classes import MISSING, UNKNOWN, Absent, find_member, inherits
from ..heap.scalars import is_basic, is_plain_key
from . import callees
from .callees import ANYTHING, NOTHING, RECEIVER, effect_of_calling
from .peeking import Peeker, unknown
from .statements import is_consumed_by, last_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection
    from types import FrameType
    from typing import Any

    from ..heap.mirror import Heap, Record
    from .peeking import Peek
    from .statements import Source

    Probe = Callable[[Any, FrameType], Any]

ESCAPE = Absent()
"""From a probe: from now on, any line might change anything."""

_IN_PLACE: dict[type, str] = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv",
    ast.Mod: "mod", ast.Pow: "pow", ast.MatMult: "matmul", ast.BitOr: "or", ast.BitAnd: "and",
    ast.BitXor: "xor", ast.LShift: "lshift", ast.RShift: "rshift",
}  # fmt: skip
_FUNCTION_KEYWORDS = ("key", "func", "fget", "fset")
_GETTERS = ("itemgetter", "attrgetter")


def escape(variables: Any, frame: FrameType) -> Absent:
    return ESCAPE


class ProbeMaker:
    """Makes the probes for the lines of one code object."""

    def __init__(
        self,
        heap: Heap,
        source: Source,
        names: Collection[str] | None,
        unreadable: Collection[str],
        first: str,
    ):
        self._heap, self.source, self._local_names = heap, source, names
        self._first_parameter = first
        self._builtins = source.builtins if source.trusts_names else frozenset()
        self._peek = Peeker(heap, names, unreadable, self._builtins).peek

    def probes(self, node: ast.AST, parent: ast.AST | None) -> list[Probe]:
        """For a call, or a store to an attribute or an item."""
        if isinstance(node, ast.Call):
            return self._call(node, parent)
        if isinstance(node, ast.Attribute):
            return [self._attribute_store(self._peek(node.value))]
        return [self._item_store(node) if isinstance(node, ast.Subscript) else unknown]

    def is_local(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and node.id in (self._local_names or ())

    def _is_a_new_value(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Call):
            name = last_name(node.func)
            return name in ("split", "sorted", "list", "str", "partition", "groups", "most_common")
        return not isinstance(node, (ast.Name, ast.Attribute, ast.Subscript, ast.IfExp, ast.BoolOp))

    def _attribute_store(self, base: Peek) -> Probe:
        def probe(variables: Any, frame: FrameType) -> Any:
            value = base(variables, frame)
            if type(value) is Absent:
                return value
            shape = self._heap.shape_of(type(value))
            # A module's attributes are someone's globals, and an array's may be shared by views.
            if shape.kind == "module" or (shape.kind == "other" and shape.changes):
                return UNKNOWN
            return (edits.anything, value, None) if shape.kind != "other" else _by_proxy(value)

        return probe

    def _item_store(self, node: ast.Subscript) -> Probe:
        base, index = self._peek(node.value), self._peek(node.slice)
        deletes, shape_of = isinstance(node.ctx, ast.Del), self._heap.shape_of

        def probe(variables: Any, frame: FrameType) -> Any:
            value = base(variables, frame)
            cls = type(value)
            if cls is list:
                key = index(variables, frame)
                if type(key) is int and not deletes:
                    return (edits.list_item, value, key)
                return (edits.anything, value, None)
            if cls is Absent:
                return value
            if not deletes and (cls is dict or shape_of(cls).base is dict):
                key = index(variables, frame)
                kind = type(key)
                if kind is int or kind is str or (kind is not Absent and is_plain_key(key)):
                    return (edits.dict_item, value, key)
            shape = shape_of(cls)
            if shape.kind in ("dict", "list", "deque") or cls is bytearray:
                return (edits.anything, value, None)
            method = find_member(cls, "__delitem__" if deletes else "__setitem__")
            return None if type(method) is FunctionType or method is MISSING else UNKNOWN

        return probe

    def item_load(self, node: ast.Subscript) -> list[Probe]:
        if isinstance(node.slice, ast.Slice) or self._is_a_new_value(node.value):
            return []
        base = self._peek(node.value)

        def probe(variables: Any, frame: FrameType) -> Any:
            value = base(variables, frame)
            if type(value) is Absent:
                return value
            return (edits.dict_item, value, UNKNOWN) if inherits(type(value), defaultdict) else None

        return [probe]

    def in_place(self, node: ast.AugAssign) -> Probe:
        target, heap = self._peek(node.target), self._heap
        holder = (
            self._peek(node.target.value) if isinstance(node.target, ast.Subscript) else unknown
        )
        method = f"__i{_IN_PLACE[type(node.op)]}__"

        def probe(variables: Any, frame: FrameType) -> Any:
            value = target(variables, frame)
            if is_basic(value) or value is MISSING:
                return None
            if value is UNKNOWN:
                record = heap.records.get(id(holder(variables, frame)))
                return None if record and _holds_only_basics(record) else UNKNOWN
            cls = type(value)
            if cls is list and method == "__iadd__":
                return (edits.tail, value, None)
            if heap.shape_of(cls).kind in ("list", "set", "dict", "deque"):
                return (edits.anything, value, None)
            found = find_member(cls, method)
            return None if found is MISSING or type(found) is FunctionType else UNKNOWN

        return probe

    def _call(self, node: ast.Call, parent: ast.AST | None) -> list[Probe]:
        name = last_name(node.func)
        probes = self._function_arguments(node, name in callees.LAZY_CALLERS, parent)
        if isinstance(node.func, ast.Name) and self.source.trusts_names:
            if name in self.source.defined or name in self._builtins:
                return probes
        elif isinstance(node.func, ast.Attribute):
            receiver = node.func.value
            if isinstance(receiver, ast.Call) and last_name(receiver.func) == "super":
                itself = (
                    ast.Name(self._first_parameter) if len(receiver.args) < 2 else receiver.args[1]
                )
                return [*probes, self._attribute_store(self._peek(itself))]
            if isinstance(receiver, (ast.Constant, ast.JoinedStr)) and name != "format_map":
                return probes
            # A function of the program's may share its name with one in C that changes things.
            certain = name in callees.READING_NAMES or last_name(receiver) == "self"
            if certain and self._is_harmless_name(node, name):
                return probes
            if name in ("append", "add") and len(node.args) == 1:
                return [*probes, self._addition(node, receiver, name)]
        return [*probes, self._callee(node, name)]

    def _is_harmless_name(self, call: ast.Call, method: str) -> bool:
        """Is it one of the program's methods, or a built-in type's that only reads?"""
        if method in callees.CHANGING_NAMES or any(word.arg == "out" for word in call.keywords):
            return False
        is_built_in = method in callees.READING_NAMES and not self.source.assigns_attribute(method)
        return is_built_in or method in self.source.defined

    def _addition(self, node: ast.Call, receiver: ast.expr, name: str) -> Probe:
        """A short cut for the commonest changes of all."""
        base, member = self._peek(receiver), self._peek(node.args[0])
        otherwise = self._callee(node, name)

        def append(variables: Any, frame: FrameType) -> Any:
            value = base(variables, frame)
            return (edits.tail, value, None) if type(value) is list else otherwise(variables, frame)

        def add(variables: Any, frame: FrameType) -> Any:
            value = base(variables, frame)
            if type(value) is set:
                return (edits.set_member, value, member(variables, frame))
            return otherwise(variables, frame)

        return append if name == "append" else add

    def _callee(self, node: ast.Call, name: str) -> Probe:
        callee = self._peek(node.func)
        first = self._peek(node.args[0]) if node.args else unknown
        takes_nothing = not node.args and not node.keywords
        is_method = isinstance(node.func, ast.Attribute)
        trusted = is_method and (name == "partition" or self._is_harmless_name(node, name))
        when_unknown = None if trusted or isinstance(node.func, ast.Lambda) else UNKNOWN

        def probe(variables: Any, frame: FrameType) -> Any:
            function = callee(variables, frame)
            if type(function) is FunctionType:
                return None
            if type(function) is Absent:
                return when_unknown and function
            effect = effect_of_calling(function)
            if effect == NOTHING:
                return None
            if effect == RECEIVER:
                return self._method(function, takes_nothing, first, variables, frame)
            value = UNKNOWN if effect == ANYTHING else first(variables, frame)
            if type(value) is list and function.__name__ in callees.HEAP_FUNCTIONS:
                return (edits.binary_heap, value, None)
            return self._attribute_store(lambda variables, frame: value)(variables, frame)

        return probe

    def _method(
        self, method: Any, bare: bool, first: Peek, variables: Any, frame: FrameType
    ) -> Any:
        value, name = method.__self__, method.__name__
        cls = type(value)
        if cls is list and (name == "append" or (name == "pop" and bare)):
            return (edits.tail, value, None)
        if cls is list and name in ("pop", "insert"):
            index = first(variables, frame)
            if type(index) is int and index == 0:
                return (edits.head, value, None)
        edit = edits.for_method(self._heap.shape_of(cls).base, name)
        if edit is edits.tail and cls is not deque and cls is not list:
            edit = edits.anything
        return (edit, value, first(variables, frame) if edit is edits.set_member else UNKNOWN)

    def _function_arguments(
        self, node: ast.Call, lazy: bool, parent: ast.AST | None
    ) -> list[Probe]:
        """C code can be handed a function to call, as in `map(xs.append, ys)`."""
        name = last_name(node.func)
        functions = [
            keyword.value for keyword in node.keywords if keyword.arg in _FUNCTION_KEYWORDS
        ]
        if name in ("accumulate", "groupby"):
            functions += node.args[1:2]
        elif (lazy or name == "reduce") and (name != "iter" or len(node.args) > 1):
            functions += node.args[:1]
        verdict = ESCAPE if lazy and not is_consumed_by(parent) else UNKNOWN
        return [
            self._function_argument(self._peek(function), last_name(function), verdict)
            for function in functions
            if not isinstance(function, ast.Lambda)
            and not (isinstance(function, ast.Call) and last_name(function.func) in _GETTERS)
        ]

    def _function_argument(self, peek: Peek, name: str, verdict: Absent) -> Probe:
        trusted = name in callees.READING_NAMES

        def probe(variables: Any, frame: FrameType) -> Any:
            function = peek(variables, frame)
            if function is MISSING or function is None or (function is UNKNOWN and trusted):
                return None
            harmless = function is not UNKNOWN and effect_of_calling(function) == NOTHING
            return None if harmless else verdict

        return probe


def _by_proxy(value: object) -> Any:
    """A store through `super()` or a weak proxy lands on some other object."""
    return UNKNOWN if type(value) is super or "Proxy" in type.__repr__(type(value)) else None


def _holds_only_basics(record: Record) -> bool:
    if record.shape.base is None or record.stale:
        return False
    values = record.cells[1::2] if record.shape.base is dict else record.cells
    kinds = {id(cls): cls for cls in map(type, values)}.values()
    return all(cls is int or cls is float or cls is str or cls is bool for cls in kinds)
