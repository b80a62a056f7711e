"""From the walker's objects back to recorded form, so that the same code writes both as text."""

import builtins
import importlib
from dataclasses import replace
from types import BuiltinFunctionType, FunctionType, ModuleType

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.walker.objects import (
    MISSING,
    Class,
    Deque,
    Descriptor,
    Function,
    Instance,
    Library,
    Method,
    Module,
    NamedTuple,
    Object,
    Table,
    Unknown,
    View,
    is_a,
)
from scrubjay.prediction.walker.recorded.heap import Heap
from scrubjay.prediction.walker.syntax.dialect import Dialect
from scrubjay.prediction.walker.values.iteration import Cursor, Generator
from scrubjay.recorder.heap.labels import fixed_label
from scrubjay.recorder.heap.scalars import encode
from scrubjay.recording.format.decoding import decode
from scrubjay.recording.text import CUT, text_of
from scrubjay.recording.values import Cut, HeapObject, Opaque, Ref, Value

_SCALARS = (type(None), bool, float, complex, range, Ref, Opaque, Cut)
# Importing these does nothing but define names, so they can be looked at for a member's text.
_QUIET_MODULES = {
    "abc", "bisect", "collections", "contextlib", "copy", "dataclasses", "enum", "functools",
    "heapq", "itertools", "math", "operator", "statistics", "string", "time", "typing",
}  # fmt: skip


class Freezer:
    """Good for one moment: make another once the walk has gone on."""

    def __init__(self, heap: Heap, dialect: Dialect) -> None:
        self._heap = heap
        self._dialect = dialect
        self._new: dict[int, tuple[Ref, Object]] = {}
        self._objects: dict[int, Object] = {}

    def value(self, obj: Object) -> Value:
        frozen: Value
        if isinstance(obj, _SCALARS):
            frozen = obj
        elif isinstance(obj, int | str | bytes):
            cell = encode(obj)
            frozen = decode(list(cell) if isinstance(cell, tuple) else cell)
        elif isinstance(obj, Unknown | Module):
            frozen = obj.value
        elif isinstance(obj, Library):
            frozen = obj.recorded or Opaque("object", _library_text(obj.name))
        elif isinstance(obj, type):
            frozen = Opaque("type", repr(obj))
        elif (number := self._heap.number_of(obj)) is not None:
            frozen = Ref(number)
        else:
            frozen, _ = self._new.setdefault(id(obj), (Ref(-1 - len(self._new)), obj))
            self._objects[frozen.number] = obj
        return frozen

    def lookup(self, ref: Ref) -> HeapObject:
        obj = self._objects[ref.number] if ref.number < 0 else self._heap.loaded(ref)
        if obj is MISSING or (ref.number >= 0 and isinstance(obj, Function | Class | tuple)):
            return self._heap.state.object(ref)
        whole = self._object(obj, HeapObject(ref.number, "other", "object", "builtins"))
        return replace(whole, length=len(whole.items) + len(whole.entries))

    def _object(self, obj: Object, blank: HeapObject) -> HeapObject:
        if isinstance(obj, list | tuple | set | frozenset | dict):
            return self._container(obj, blank)
        if isinstance(obj, Instance):
            return self._instance(obj, blank)
        if isinstance(obj, Function):
            return replace(blank, kind="function", label=obj.routine.qualified_name)
        if isinstance(obj, Class):
            return replace(blank, kind="class", label=obj.name)
        if isinstance(obj, Method) and isinstance(obj.function, Function):
            return replace(blank, kind="method", fields={"__func__": self.value(obj.function)})
        if isinstance(obj, Method):
            return replace(blank, kind="method", label=str(obj.function))
        if isinstance(obj, View):
            of = {"of": self.value(obj.mapping)}
            return replace(blank, type_name=f"dict_{obj.part}", fields=of)
        if isinstance(obj, Descriptor) and obj.kind != "factory":
            pair = {"fget": obj.function, "fset": obj.setter}
            fields = pair if obj.kind == "property" else {"__func__": obj.function}
            return replace(blank, kind="instance", type_name=obj.kind, fields=self._fields(fields))
        return replace(blank, label=_label(obj))

    def _fields(self, fields: dict[str, Object]) -> dict[str, Value]:
        return {name: self.value(each) for name, each in fields.items()}

    def _container(self, obj: Object, blank: HeapObject) -> HeapObject:
        if isinstance(obj, dict):
            entries = [(self.value(key), self.value(each)) for key, each in obj.items()]
            plain = replace(blank, kind="dict", type_name="dict", entries=entries)
            return self._table(obj, plain) if isinstance(obj, Table) else plain
        members = obj
        if isinstance(obj, set | frozenset):
            members = self._heap.recorded_order(obj) or _likely_order(obj)
        items = [self.value(each) for each in members]
        if isinstance(obj, Deque):
            return replace(
                blank, kind="deque", type_name="deque", type_module="collections", items=items
            )
        name: Object = "tuple" if isinstance(obj, NamedTuple) else type(obj).__name__
        return replace(blank, kind=name, type_name=name, items=items)

    def _table(self, table: Table, plain: HeapObject) -> HeapObject:
        note = ""
        if table.type_name == "defaultdict":
            note = text_of(self.value(table.factory), self.lookup)
        elif table.type_name == "OrderedDict" and self._dialect.prints_ordered_dicts_as_pairs:
            note = "pairs"
        return replace(plain, type_name=table.type_name, type_module="collections", label=note)

    def _instance(self, instance: Instance, blank: HeapObject) -> HeapObject:
        name, fields = instance.cls.name.rpartition(".")[2], self._fields(instance.fields)
        if not is_a(instance, "BaseException") and isinstance(instance.cls, Class):
            # They order its fields in its text, which must read as the recorded one does.
            state = getattr(self._heap, "state", None)
            traits = state.recording.store.traits_of(name) if state else blank.traits
            return replace(blank, kind="instance", type_name=name, fields=fields, traits=traits)
        arguments = (Opaque("str", CUT),) if instance.arguments is None else instance.arguments
        items = [self.value(each) for each in arguments]
        return replace(blank, kind="exception", type_name=name, items=items)


def _likely_order(members: set[Object] | frozenset[Object]) -> list[Object]:
    return list(members) if all(type(m) is int for m in members) else sorted(members, key=repr)


def _label(obj: Object) -> str:
    if isinstance(obj, Generator):
        return f"<generator object {obj.frame.routine.qualified_name}>"
    if isinstance(obj, Cursor):
        return f"<{obj.type_name} object>"
    if isinstance(obj, slice):
        return repr(obj)
    return "<dataclasses.Field object>" if isinstance(obj, Descriptor) else "<super object>"


def _library_text(name: str) -> str:
    if name.endswith(" object"):
        return f"<{name}>"
    module, _, member = name.rpartition(".")
    if not module and member not in vars(builtins):
        return "<class 'NoneType'>" if name == "NoneType" else f"<module '{name}'>"
    if module and module not in _QUIET_MODULES:
        raise Abstention(f"The model does not know {name}.")
    real = vars(importlib.import_module(module or "builtins")).get(member, MISSING)
    if real is MISSING:
        raise Abstention(f"The model does not know {name}.")
    if not isinstance(real, type | FunctionType | BuiltinFunctionType | ModuleType):
        return fixed_label(real) if module else repr(real)
    cell: Object = encode(real)
    return str(cell[2])
