"""From recorded objects to the walker's own.

An object is made in two steps, `blank` and then `fill`, so that one which holds itself can be
loaded, and so that the same object can be given its contents of another step.
"""

import re
import warnings
from contextlib import suppress
from typing import TYPE_CHECKING

from scrubjay.prediction.walker.objects import (
    MISSING,
    Class,
    Descriptor,
    Function,
    Instance,
    Library,
    Method,
    Object,
    Regex,
    RegexMatch,
    Unknown,
    View,
    extended_type,
    extending,
    inherits,
)
from scrubjay.prediction.walker.recorded.definitions import (
    blank_class,
    blank_function,
    fill_class,
    fill_function,
    function_written_as,
    wrapped_body,
)
from scrubjay.recording import stand_ins
from scrubjay.recording.values import Cut, HeapObject, LibraryValue, Opaque, Ref, Value
from scrubjay.source.parsing import parse_literal

if TYPE_CHECKING:
    from scrubjay.prediction.walker.recorded.heap import RecordedHeap

_CONTAINERS = {"list": list, "deque": list, "dict": dict, "set": set}
_FIXED = {"tuple": tuple, "frozenset": frozenset}
_C_METHOD = re.compile(r"<(?:method|slot wrapper) '(\w+)' of '([\w.]+)' objects>")
_VALUE_MODULES = {
    **dict.fromkeys(("date", "datetime", "time", "timedelta", "timezone"), "datetime"),
    "Decimal": "decimal",
    "Fraction": "fractions",
    "UUID": "uuid",
    "PosixPath": "pathlib",
}


def scalar(heap: "RecordedHeap", value: Value) -> Object:
    if isinstance(value, Cut):
        reason = f"A value of type {value.type_name} is too large for the model."
        return Unknown(value, reason, Library(value.type_name))
    if not isinstance(value, Opaque):
        return value
    if value.name or value.text in ("NotImplemented", "Ellipsis"):
        body = wrapped_body(heap, value.name) if value.type_name == "function" else None
        return Library(value.name.removeprefix("builtins.") or value.text, value, body=body)
    if method := _C_METHOD.fullmatch(value.text):
        return Library(f"{method[2]}.{method[1]}", value)
    if isinstance(value, LibraryValue) and (made := _library_value(heap, value)) is not None:
        return made
    module = _VALUE_MODULES.get(value.type_name) if isinstance(value, LibraryValue) else None
    cls = Library(f"{module}.{value.type_name}") if module else None
    return Unknown(value, f"The model does not know values of type {value.type_name}.", cls)


def _library_value(heap: "RecordedHeap", value: LibraryValue) -> Object:
    real = value.python
    if isinstance(real, stand_ins.Match):
        return RegexMatch(real, real.subject.string if real.subject else MISSING)
    if isinstance(real, stand_ins.Pattern):
        unreadable = (re.error, stand_ins.NotRecorded)
        with suppress(*unreadable), warnings.catch_warnings(action="ignore"):
            return Regex(re.compile(real.pattern, real.flags & ~re.DEBUG))
    return _enum_member(heap, value, real) if isinstance(real, stand_ins.Member) else None


def _enum_member(heap: "RecordedHeap", value: LibraryValue, member: stand_ins.Member) -> Object:
    cls: Object = Library("re.RegexFlag") if member.class_name == "RegexFlag" else None
    if len(routines := heap.program.classes(member.class_name)) == 1:
        names = heap.globals_of(routines[0].outline.file).names
        cls = heap.read(names, member.class_name) if member.class_name in names else None
    if not isinstance(cls, Class | Library):
        return None
    data = heap.load(member.value)
    if (base := extended_type(cls)) and type(data) is not base:
        return None
    made = extending(cls, data) if base else Instance(cls)
    made.member = value
    made.fields = {"name": member.name, "value": data, "_name_": member.name, "_value_": data}
    return made


def library_class(recorded: HeapObject) -> Library:
    name = f"{recorded.type_module}.{recorded.type_name}".removeprefix("builtins.")
    return Library(name, ancestry=recorded.traits.ancestry)


def unknown(heap: "RecordedHeap", recorded: HeapObject) -> Unknown:
    name = recorded.type_name
    if recorded.stale:
        reason = f"The recording is not sure what this {name} holds."
    elif recorded.cut:
        reason = f"This {name} is too large for the recording to hold whole."
    elif recorded.type_module == "_io":
        reason = "What a file gives comes from outside the program."
    elif hasattr(library_class(recorded).real, "__next__"):
        reason = f"The recording does not show how far this {name} has got."
    else:
        reason = f"The model does not know values of type {name}."
    cls = heap.load(recorded.cls) if recorded.cls else library_class(recorded)
    return Unknown(Ref(recorded.number), reason, None if isinstance(cls, Unknown) else cls)


def blank(heap: "RecordedHeap", recorded: HeapObject) -> Object:
    """The whole of an object that cannot change, or an empty one for `fill`. None if unknown."""
    kind, name, fields = recorded.kind, recorded.type_name, recorded.fields
    if kind == "function":
        return blank_function(heap, recorded)
    if kind == "class":
        return blank_class(heap, recorded)
    if kind == "method":
        return _method(heap, recorded)
    if recorded.type_module == "builtins" and ("fget" in fields or "__func__" in fields):
        return Descriptor(name, *map(heap.load, fields.values()))
    if name.startswith("dict_") and isinstance(of := heap.load(fields.get("of")), dict):
        return View(of, name.removeprefix("dict_"))
    if name == "slice" and recorded.type_module == "builtins":
        with suppress(ValueError, SyntaxError):
            return slice(*parse_literal(recorded.label.removeprefix("slice")))
    return None if kind == "other" or recorded.cut else _data_or_instance(heap, recorded)


def _method(heap: "RecordedHeap", recorded: HeapObject) -> Object:
    fields = recorded.fields
    receiver = heap.load(fields["__self__"])
    if "__func__" in fields:
        return Method(receiver, heap.load(fields["__func__"]))
    if isinstance(receiver, Library):
        return Library(f"{receiver.name}.{recorded.label}", Ref(recorded.number))
    if isinstance(receiver, Instance | Unknown) and isinstance(receiver.cls, Library):
        return Method(receiver, Library(f"{receiver.cls.name}.{recorded.label}"))
    return None if isinstance(receiver, Unknown) else Method(receiver, recorded.label)


def _data_or_instance(heap: "RecordedHeap", recorded: HeapObject) -> Object:
    kind, data = recorded.kind, MISSING
    if kind in _CONTAINERS:
        data = _CONTAINERS[kind]()
    elif kind in _FIXED:
        data = _FIXED[kind](map(heap.load, recorded.items))
    elif kind == "instance" and recorded.items:
        data = heap.load(recorded.items[0])
    if (recorded.type_module, recorded.type_name, recorded.cls) == ("builtins", kind, None):
        return data
    cls = heap.load(recorded.cls) if recorded.cls else library_class(recorded)
    if isinstance(cls, Unknown) or isinstance(data, Unknown):
        return None
    return Instance(cls) if data is MISSING else extending(cls, data)


def fill(heap: "RecordedHeap", made: Object, recorded: HeapObject) -> None:
    if isinstance(made, list):
        made[:] = map(heap.load, recorded.items)
    elif isinstance(made, set):
        made.clear()
        made.update(map(heap.load, recorded.items))
    elif isinstance(made, dict):
        made.clear()
        made.update((heap.load(key), heap.load(value)) for key, value in recorded.entries)
    elif isinstance(made, tuple | frozenset | Method | Descriptor | View):
        # It cannot change, but what it holds can.
        for part in recorded.items or recorded.fields.values():
            heap.load(part)
    elif isinstance(made, Function):
        fill_function(heap, made, recorded)
    elif isinstance(made, Class):
        fill_class(heap, made, recorded)
    if isinstance(made, Instance):
        made.fields.clear()
        made.fields.update(recorded.fields)
        if recorded.kind == "exception":
            made.arguments = tuple(map(heap.load, recorded.items))
        elif recorded.kind == "deque":
            made.fields["maxlen"] = int(recorded.label) if recorded.label.isdecimal() else None
        elif recorded.kind == "dict" and inherits(made.cls, "collections.defaultdict"):
            made.fields.setdefault("default_factory", _factory(heap, recorded.label))


def _factory(heap: "RecordedHeap", text: str) -> Object:
    """A recording holds only its text."""
    if text == "None":
        return None
    if function := function_written_as(heap, text):
        return function
    factory = Library(text.removeprefix("<class '").removesuffix("'>"))
    reason = "The recording does not hold this defaultdict's factory."
    return factory if isinstance(factory.real, type) else Unknown(Opaque("function", text), reason)
