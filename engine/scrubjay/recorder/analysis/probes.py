"""Find the objects that an expression changes, without running it.

A *probe* looks at one expression. It gives None if nothing can change, `(edit, object, detail)`,
MISSING if the object is not there yet, or UNKNOWN if anything at all might change.

Most calls in a real program go to Python functions, whose own lines say what they change, and most
subscripts are not of a `defaultdict`. Probing them all for ever would double the cost of a step. So
a probe that is unlikely to find anything is a *trial*: it is asked on a line's first few runs, and
is dropped if it finds nothing. Should that prove wrong, hindsight finds the change (see `rescans`).
"""

from __future__ import annotations

import ast
from _collections import defaultdict, deque  # type: ignore[import-not-found]
from types import FunctionType

from ..heap import edits, keyed_edits, sequence_edits
from ..heap.classes import MISSING, UNKNOWN, Absent, dotted_name, find_member, inherits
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

    from ..heap.mirror import Heap
    from ..heap.records import Record
    from ..heap.shapes import Shape
    from .peeking import Peek

    Probe = Callable[[Any, FrameType], Any]

HANDS_OUT = Absent()
"""From a probe: for a while, any line might change anything."""

_HARMLESS = Absent()
"""As a bound method's signature: calling it has been found to change nothing."""

_IN_PLACE: dict[type, str] = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv",
    ast.Mod: "mod", ast.Pow: "pow", ast.MatMult: "matmul", ast.BitOr: "or", ast.BitAnd: "and",
    ast.BitXor: "xor", ast.LShift: "lshift", ast.RShift: "rshift",
}  # fmt: skip
_FUNCTION_KEYWORDS = ("key", "func", "fget", "fset")
_GETTERS = ("itemgetter", "attrgetter")
_NEW_VALUES = ("split", "sorted", "list", "str", "partition", "groups", "most_common")
_SETS_AN_ATTRIBUTE = ("setattr", "delattr", "__setattr__", "__delattr__")
_BY_INDEX = (sequence_edits.item, sequence_edits.insertion_or_removal)
_AT_THE_FRONT = ("appendleft", "popleft")


def hands_out(variables: Any, frame: FrameType) -> Absent:
    return HANDS_OUT


class ProbeMaker:
    """Makes the probes for the lines of one code object."""

    def __init__(
        self,
        heap: Heap,
        peeker: Peeker,
        local_names: Collection[str],
        first_parameter: str,
        defined: Collection[str],
    ):
        """`defined` are the names of the functions in all the program's files so far."""
        self.heap, self.peek = heap, peeker.peek
        self._local_names, self._first_parameter = local_names, first_parameter
        self.defined = defined

    def is_local(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and node.id in self._local_names

    def store(self, node: ast.AST) -> Probe:
        """For a store to an attribute or an item."""
        if isinstance(node, ast.Subscript):
            return self._through_dict(node.value) or self._item_store(node)
        if not isinstance(node, ast.Attribute):
            return unknown
        heap, base, name = self.heap, self.peek(node.value), node.attr
        return lambda variables, frame: _attribute_store(heap, base(variables, frame), name)

    def item_load(self, node: ast.Subscript) -> list[Probe]:
        """Only a `defaultdict` changes by being read."""
        if isinstance(node.slice, ast.Slice) or _is_a_new_value(node.value):
            return []
        heap, base = self.heap, self.peek(node.value)

        def probe(variables: Any, frame: FrameType) -> Any:
            value = base(variables, frame)
            if type(value) is Absent:
                if value is UNKNOWN and heap.defaultdicts:
                    heap.request_rescan()
                return None
            is_default = inherits(type(value), defaultdict)
            return (keyed_edits.dict_item, value, UNKNOWN) if is_default else None

        return [probe]

    def in_place(self, node: ast.AugAssign) -> Probe:
        target, heap = self.peek(node.target), self.heap
        holder = self.peek(node.target.value) if isinstance(node.target, ast.Subscript) else unknown
        method = f"__i{_IN_PLACE[type(node.op)]}__"

        def probe(variables: Any, frame: FrameType) -> Any:
            value = target(variables, frame)
            if type(value) is int or is_basic(value) or value is MISSING:
                return None
            if value is UNKNOWN:
                record = heap.lifetimes.find(holder(variables, frame))
                return None if record and _holds_only_scalars(record) else UNKNOWN
            cls = type(value)
            if cls is list and method == "__iadd__":
                return (sequence_edits.tail, value, None)
            shape = heap.shape_of(cls)
            if shape.base is not None or shape.layout == "grid":
                return (edits.anything, value, None)
            found = find_member(cls, method)
            return None if found is MISSING or type(found) is FunctionType else UNKNOWN

        return probe

    def call(self, node: ast.Call, parent: ast.AST | None) -> tuple[list[Probe], list[Probe]]:
        """The probes for every run, and the trials."""
        name = last_name(node.func)
        trials = self._function_arguments(node, name in callees.LAZY_CALLERS, parent)
        if any(_is_an_output(keyword) for keyword in node.keywords):
            return [unknown], trials
        may_change = name in callees.CHANGING_NAMES
        if isinstance(node.func, ast.Attribute):
            receiver = node.func.value
            if isinstance(receiver, (ast.Constant, ast.JoinedStr)) and name != "format_map":
                return [], trials
            if isinstance(receiver, ast.Call) and last_name(receiver.func) == "super":
                probe = self._call_through_super(node, receiver, name)
                return ([probe], trials) if may_change else ([], [*trials, probe])
            through_dict = self._through_dict(receiver) if may_change else None
            if through_dict is not None:
                return [through_dict], trials
            if name in ("append", "add") and len(node.args) == 1:
                return [self._addition(node, receiver, name)], trials
        probe = _Call(self, node).probe
        if may_change or self.is_local(node.func) or isinstance(node.func, ast.Subscript):
            return [probe], trials
        return [], [*trials, probe]

    def _through_dict(self, node: ast.expr) -> Probe | None:
        """A change to `x.__dict__` is a change to `x`."""
        if not isinstance(node, ast.Attribute) or node.attr != "__dict__":
            return None
        heap, owner = self.heap, self.peek(node.value)
        return lambda variables, frame: _attribute_store(heap, owner(variables, frame), None)

    def _item_store(self, node: ast.Subscript) -> Probe:
        base, index = self.peek(node.value), self.peek(node.slice)
        deletes, heap = isinstance(node.ctx, ast.Del), self.heap
        method = "__delitem__" if deletes else "__setitem__"
        by_class: dict[int, Any] = {}

        def probe(variables: Any, frame: FrameType) -> Any:
            value = base(variables, frame)
            cls = type(value)
            if cls is Absent:
                return value
            edit = by_class.get(id(cls), MISSING)
            if edit is MISSING:
                edit = by_class[id(cls)] = _edit_for_items(heap.shape_of(cls), method)
            if edit is None or edit is UNKNOWN:
                return edit
            key = index(variables, frame)
            return (edit, value, key) if type(key) is int else _by_key(edit, value, key)

        return probe

    def _addition(self, node: ast.Call, receiver: ast.expr, name: str) -> Probe:
        """A short cut for the commonest changes of all."""
        base, member = self.peek(receiver), self.peek(node.args[0])
        otherwise = _Call(self, node).probe

        def append(variables: Any, frame: FrameType) -> Any:
            value = base(variables, frame)
            if type(value) is list:
                return (sequence_edits.tail, value, None)
            return otherwise(variables, frame)

        def add(variables: Any, frame: FrameType) -> Any:
            value = base(variables, frame)
            if type(value) is set:
                return (keyed_edits.set_member, value, member(variables, frame))
            return otherwise(variables, frame)

        return append if name == "append" else add

    def _call_through_super(self, node: ast.Call, receiver: ast.Call, name: str) -> Probe:
        """Which base has the method is not known. If it is a built-in one, this is what it does."""
        heap = self.heap
        itself = self.peek(
            ast.Name(self._first_parameter) if len(receiver.args) < 2 else receiver.args[1]
        )
        arguments = [*map(self.peek, node.args[:1]), unknown]

        def probe(variables: Any, frame: FrameType) -> Any:
            value = itself(variables, frame)
            if type(value) is Absent:
                return value
            shape, first = heap.shape_of(type(value)), arguments[0](variables, frame)
            if name in _SETS_AN_ATTRIBUTE:
                return _attribute_store(heap, value, first)
            if shape.base is not None and name in callees.CHANGING_NAMES:
                return _method(heap, value, name, first, not node.args)
            is_built_on_c = shape.is_finalizable or shape.layout == "mixed"
            return (edits.anything, value, None) if is_built_on_c and name == "__init__" else None

        return probe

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
        verdict = HANDS_OUT if lazy and not is_consumed_by(parent) else UNKNOWN
        return [
            _function_argument(self.peek(function), last_name(function), verdict)
            for function in functions
            if not isinstance(function, ast.Lambda)
            and not (isinstance(function, ast.Call) and last_name(function.func) in _GETTERS)
        ]


class _Call:
    """Most calls turn out to be of Python functions, so little is prepared for the other case."""

    __slots__ = ("_arguments", "_callee", "_maker", "_node", "_young")

    def __init__(self, maker: ProbeMaker, node: ast.Call) -> None:
        self._maker, self._node, self._young = maker, node, maker.heap.young
        self._callee = maker.peek(node.func)
        self._arguments: tuple[Peek, ...] = ()

    def probe(self, variables: Any, frame: FrameType) -> Any:
        function = self._callee(variables, frame)
        if type(function) is FunctionType:
            return None
        record = self._young.get(id(function))
        if record is not None and record.signature is _HARMLESS:
            return None
        if type(function) is Absent:
            return None if self._is_trusted_by_name() else function
        effect = effect_of_calling(function)
        if effect == NOTHING:
            if record is not None and record.shape.kind == "method":
                record.signature = _HARMLESS
            return None
        if effect == ANYTHING:
            return UNKNOWN
        node, heap, called = self._node, self._maker.heap, function.__name__
        if not self._arguments:
            self._arguments = (*map(self._maker.peek, node.args[:2]), unknown, unknown)
        count = len(node.args) + len(node.keywords)
        if effect == RECEIVER:
            value, detail, is_bare = function.__self__, self._arguments[0], count == 0
        else:
            value, detail = self._arguments[0](variables, frame), self._arguments[1]
            is_bare = count == 1
        if called in _SETS_AN_ATTRIBUTE:
            return _attribute_store(heap, value, detail(variables, frame))
        if type(value) is list and called in callees.HEAP_FUNCTIONS:
            return (sequence_edits.binary_heap, value, None)
        if type(value) is Absent:
            return value
        return _method(heap, value, called, detail(variables, frame), is_bare)

    def _is_trusted_by_name(self) -> bool:
        callee = self._node.func
        if not isinstance(callee, ast.Attribute):
            return isinstance(callee, ast.Lambda)
        name = callee.attr
        return name in callees.READING_NAMES or (
            name in self._maker.defined and name not in callees.CHANGING_NAMES
        )


def _function_argument(peek: Peek, name: str, verdict: Absent) -> Probe:
    trusted = name in callees.READING_NAMES

    def probe(variables: Any, frame: FrameType) -> Any:
        function = peek(variables, frame)
        if function is MISSING or function is None or (function is UNKNOWN and trusted):
            return None
        if function is not UNKNOWN and find_member(type(function), "__call__") is MISSING:
            return None
        harmless = function is not UNKNOWN and effect_of_calling(function) == NOTHING
        return None if harmless else verdict

    return probe


def _attribute_store(heap: Heap, value: Any, name: object) -> Any:
    if type(value) is Absent:
        return value
    shape = heap.shapes.get(id(type(value))) or heap.shape_of(type(value))
    # A module's attributes are someone's globals, and an object in C may pass a store on.
    if shape.kind == "module" or shape.kind == "other":
        return UNKNOWN
    return (edits.field, value, name) if type(name) is str else (edits.anything, value, None)


def _edit_for_items(shape: Shape, method: str) -> Any:
    """For `__setitem__` or `__delitem__` of a class: an edit, None or UNKNOWN."""
    found = find_member(shape.cls, method)
    if type(found) is FunctionType or found is MISSING:
        return None
    if shape.base is not None:
        return edits.for_method(shape.base, method)
    if shape.layout != "grid":
        return UNKNOWN
    return edits.array_element if dotted_name(shape.cls) == "numpy.ndarray" else edits.anything


def _method(heap: Heap, value: Any, name: str, argument: object, is_bare: bool) -> Any:
    """A built-in container's method was called. `argument` is its first."""
    base = heap.shape_of(type(value)).base
    edit = edits.for_method(base, name)
    if name == "pop" and is_bare and (base is list or base is deque):
        return (sequence_edits.tail, value, None)
    if name in _AT_THE_FRONT:
        argument = 0
    elif name == "popitem":
        argument = UNKNOWN
    elif name == "setdefault":
        return (edit, value, UNKNOWN)
    return _by_key(edit, value, argument)


def _by_key(edit: Any, value: Any, key: Any) -> Any:
    """The finding for an edit whose detail is an index or a key, which may not be known."""
    if edit in _BY_INDEX:
        return (edit, value, key) if type(key) is int else (edits.anything, value, None)
    if edit is keyed_edits.dict_item:
        kind = type(key)
        if kind is int or kind is str or (kind is not Absent and is_plain_key(key)):
            return (edit, value, key)
        return (keyed_edits.dict_store, value, None)
    if edit is sequence_edits.tail or edit is edits.anything:
        return (edit, value, None)
    return (edit, value, UNKNOWN if key is MISSING else key)


def _is_a_new_value(node: ast.expr) -> bool:
    if isinstance(node, ast.Call):
        return last_name(node.func) in _NEW_VALUES
    return not isinstance(node, (ast.Name, ast.Attribute, ast.Subscript, ast.IfExp, ast.BoolOp))


def _is_an_output(keyword: ast.keyword) -> bool:
    """As in `numpy.add(a, b, out=c)` and `print(text, file=sink)`."""
    is_standard = last_name(keyword.value) in ("stdout", "stderr")
    return keyword.arg == "out" or (keyword.arg == "file" and not is_standard)


def _holds_only_scalars(record: Record) -> bool:
    if record.shape.layout == "grid":
        return True
    return record.shape.base is not None and record.links is None and not record.stale
