"""From recorded objects to the walker's own."""

import ast
from typing import TYPE_CHECKING

from scrubjay.prediction.walker.objects import (
    Class,
    Deque,
    Descriptor,
    Function,
    Instance,
    Library,
    Method,
    NamedTuple,
    Object,
    Table,
    Unknown,
    View,
    declare_dataclass,
)
from scrubjay.recording.values import Cut, HeapObject, Opaque, Ref, Value

if TYPE_CHECKING:
    from scrubjay.prediction.walker.recorded.heap import Heap

_EMPTY = {"list": list, "dict": dict, "set": set}
_TABLES = ("defaultdict", "Counter", "OrderedDict")
_GENERATED = ("__init__", "__repr__", "__eq__", "__replace__")


def scalar(value: Value) -> Object:
    if isinstance(value, Cut):
        return Unknown(value, f"A value of type {value.type_name} is too large for the model.")
    if not isinstance(value, Opaque):
        return value
    if value.name or value.text in ("NotImplemented", "Ellipsis"):
        return Library(value.name.removeprefix("builtins.") or value.text, value)
    return Unknown(value, f"The model does not know values of type {value.type_name}.")


def unknown(recorded: HeapObject) -> Unknown:
    name = recorded.type_name
    if recorded.stale:
        reason = f"The recording is not sure what this {name} holds."
    elif recorded.cut:
        reason = f"This {name} is too large for the recording to hold whole."
    elif recorded.type_module == "_io":
        reason = "What a file gives comes from outside the program."
    elif name == "generator" or "iterator" in name or name in ("zip", "map", "filter", "enumerate"):
        reason = f"The recording does not show how far this {name} has got."
    else:
        reason = f"The model does not know values of type {name}."
    return Unknown(Ref(recorded.number), reason)


def is_refillable(obj: Object) -> bool:
    return isinstance(obj, list | dict | set | Instance | Class | Function)


def blank(heap: "Heap", recorded: HeapObject) -> Object:
    """The whole of an object that cannot change, or an empty one for `fill`."""
    kind, name, fields = recorded.kind, recorded.type_name, recorded.fields
    if kind in ("list", "tuple", "set", "frozenset", "deque", "dict"):
        return unknown(recorded) if recorded.cut or recorded.cls else _container(heap, recorded)
    if kind == "function":
        return _function(heap, recorded)
    if kind == "class":
        return _class(heap, recorded)
    if kind == "method":
        function = heap.load(fields["__func__"]) if "__func__" in fields else recorded.label
        receiver = heap.load(fields["__self__"])
        if isinstance(function, Library):
            return Library(function.name, Ref(recorded.number))
        usable = isinstance(function, Function) or not isinstance(receiver, Unknown)
        return Method(receiver, function) if usable else unknown(recorded)
    if recorded.type_module == "builtins" and ("fget" in fields or "__func__" in fields):
        return Descriptor(name, *map(heap.load, fields.values()))
    if kind in ("instance", "exception") and recorded.cls:
        cls = heap.load(recorded.cls)
        is_plain = isinstance(cls, Class) and (kind == "exception" or not recorded.items)
        return Instance(cls) if is_plain else unknown(recorded)
    if kind == "exception":
        return Instance(Library(f"{recorded.type_module}.{name}".removeprefix("builtins.")))
    if name.startswith("dict_") and isinstance(of := heap.load(fields.get("of")), dict):
        return View(of, name.removeprefix("dict_"))
    return unknown(recorded)


def _container(heap: "Heap", recorded: HeapObject) -> Object:
    kind, name = recorded.kind, recorded.type_name
    if kind == "tuple" and recorded.fields:
        named = NamedTuple(map(heap.load, recorded.items))
        named.names = tuple(recorded.fields)
        return named
    if recorded.type_module == "builtins" and name == kind:
        whole = tuple if kind == "tuple" else frozenset
        return _EMPTY[kind]() if kind in _EMPTY else whole(map(heap.load, recorded.items))
    if name == "deque" and recorded.label == "None":
        return Deque()
    if recorded.type_module != "collections" or name not in _TABLES:
        return unknown(recorded)
    table = Table()
    table.type_name = name
    if name == "defaultdict" and recorded.label != "None":
        factory = Library(recorded.label.removeprefix("<class '").removesuffix("'>"))
        reason = "The recording does not hold this defaultdict's factory."
        hidden = Unknown(Opaque("function", recorded.label), reason)
        table.factory = factory if factory.builtin_type else hidden
    return table


def _function(heap: "Heap", recorded: HeapObject) -> Object:
    file, line = str(recorded.fields["__file__"]), recorded.fields["__line__"]
    routines = heap.program.functions(file, line) if isinstance(line, int) else []
    named = [each for each in routines if each.qualified_name == recorded.label]
    if len(named or routines) != 1 or file not in heap.module_scopes:
        return Unknown(Ref(recorded.number), "The predictor cannot tell which function this is.")
    return Function((named or routines)[0], heap.globals_of(file))


def _class(heap: "Heap", recorded: HeapObject) -> Object:
    if recorded.type_name not in ("type", "ABCMeta"):
        return unknown(recorded)
    routine = next(heap.program.classes(recorded.label), None)
    return Class(recorded.label, tuple(map(heap.load, recorded.items)), routine=routine)


def fill(heap: "Heap", obj: Object, recorded: HeapObject) -> bool:
    """False if the recording does not hold its contents."""
    if recorded.stale or recorded.cut:
        return False
    if isinstance(obj, list):
        obj[:] = map(heap.load, recorded.items)
    elif isinstance(obj, set):
        obj.clear()
        obj.update(map(heap.load, recorded.items))
    elif isinstance(obj, dict):
        obj.clear()
        obj.update((heap.load(key), heap.load(value)) for key, value in recorded.entries)
    elif isinstance(obj, tuple | frozenset):
        for item in recorded.items:
            heap.load(item)
    elif isinstance(obj, Instance):
        obj.fields, obj.arguments = dict(recorded.fields), tuple(map(heap.load, recorded.items))
    elif isinstance(obj, Function):
        obj.fields = dict(recorded.fields)
        obj.defaults = heap.read(obj.fields, "__defaults__") or ()
        obj.keyword_defaults = heap.read(obj.fields, "__kwdefaults__") or {}
        obj.closure = heap.closure_of(recorded, obj.routine)
    elif isinstance(obj, Class):
        _fill_class(obj, recorded)
    return True


def _fill_class(cls: Class, recorded: HeapObject) -> None:
    cls.fields = dict(recorded.fields)
    node = cls.routine.node if cls.routine else None
    if not isinstance(node, ast.ClassDef) or "dataclass" not in str(
        [*map(ast.unparse, node.decorator_list)]
    ):
        return
    for name in _GENERATED:
        if isinstance(cls.fields.get(name), Opaque):
            del cls.fields[name]
    declare_dataclass(cls)
