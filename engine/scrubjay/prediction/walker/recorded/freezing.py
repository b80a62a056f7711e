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
    Foreign,
    Function,
    Instance,
    Library,
    Method,
    Module,
    NamedTuple,
    Table,
    Thing,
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
        self._new: dict[int, tuple[Ref, Thing]] = {}
        self._things: dict[int, Thing] = {}

    def value(self, thing: Thing) -> Value:
        frozen: Value
        if isinstance(thing, _SCALARS):
            frozen = thing
        elif isinstance(thing, int | str | bytes):
            cell = encode(thing)
            frozen = decode(list(cell) if isinstance(cell, tuple) else cell)
        elif isinstance(thing, Foreign | Module):
            frozen = thing.value
        elif isinstance(thing, Library):
            frozen = thing.recorded or Opaque("object", _library_text(thing.name))
        elif isinstance(thing, type):
            frozen = Opaque("type", repr(thing))
        elif (number := self._heap.number_of(thing)) is not None:
            frozen = Ref(number)
        else:
            frozen, _ = self._new.setdefault(id(thing), (Ref(-1 - len(self._new)), thing))
            self._things[frozen.number] = thing
        return frozen

    def lookup(self, ref: Ref) -> HeapObject:
        thing = self._things[ref.number] if ref.number < 0 else self._heap.loaded(ref)
        if thing is MISSING or (ref.number >= 0 and isinstance(thing, Function | Class | tuple)):
            return self._heap.state.object(ref)
        whole = self._object(thing, HeapObject(ref.number, "other", "object", "builtins"))
        return replace(whole, length=len(whole.items) + len(whole.entries))

    def _object(self, thing: Thing, blank: HeapObject) -> HeapObject:
        if isinstance(thing, list | tuple | set | frozenset | dict):
            return self._container(thing, blank)
        if isinstance(thing, Instance):
            return self._instance(thing, blank)
        if isinstance(thing, Function):
            return replace(blank, kind="function", label=thing.routine.qualified_name)
        if isinstance(thing, Class):
            return replace(blank, kind="class", label=thing.name)
        if isinstance(thing, Method) and isinstance(thing.function, Function):
            return replace(blank, kind="method", fields={"__func__": self.value(thing.function)})
        if isinstance(thing, Method):
            return replace(blank, kind="method", label=str(thing.function))
        if isinstance(thing, View):
            of = {"of": self.value(thing.mapping)}
            return replace(blank, type_name=f"dict_{thing.part}", fields=of)
        if isinstance(thing, Descriptor) and thing.kind != "factory":
            pair = {"fget": thing.function, "fset": thing.setter}
            fields = pair if thing.kind == "property" else {"__func__": thing.function}
            return replace(
                blank, kind="instance", type_name=thing.kind, fields=self._fields(fields)
            )
        return replace(blank, label=_label(thing))

    def _fields(self, fields: dict[str, Thing]) -> dict[str, Value]:
        return {name: self.value(each) for name, each in fields.items()}

    def _container(self, thing: Thing, blank: HeapObject) -> HeapObject:
        if isinstance(thing, dict):
            entries = [(self.value(key), self.value(each)) for key, each in thing.items()]
            plain = replace(blank, kind="dict", type_name="dict", entries=entries)
            return self._table(thing, plain) if isinstance(thing, Table) else plain
        members = thing
        if isinstance(thing, set | frozenset):
            members = self._heap.recorded_order(thing) or _likely_order(thing)
        items = [self.value(each) for each in members]
        if isinstance(thing, Deque):
            return replace(
                blank, kind="deque", type_name="deque", type_module="collections", items=items
            )
        name: Thing = "tuple" if isinstance(thing, NamedTuple) else type(thing).__name__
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
            return replace(blank, kind="instance", type_name=name, fields=fields)
        arguments = (Opaque("str", CUT),) if instance.arguments is None else instance.arguments
        items = [self.value(each) for each in arguments]
        return replace(blank, kind="exception", type_name=name, items=items)


def _likely_order(members: set[Thing] | frozenset[Thing]) -> list[Thing]:
    return list(members) if all(type(m) is int for m in members) else sorted(members, key=repr)


def _label(thing: Thing) -> str:
    if isinstance(thing, Generator):
        return f"<generator object {thing.frame.routine.qualified_name}>"
    if isinstance(thing, Cursor):
        return f"<{thing.type_name} object>"
    if isinstance(thing, slice):
        return repr(thing)
    return "<dataclasses.Field object>" if isinstance(thing, Descriptor) else "<super object>"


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
    cell: Thing = encode(real)
    return str(cell[2])
