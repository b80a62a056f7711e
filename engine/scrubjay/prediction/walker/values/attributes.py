"""Reading and writing attributes, by Python's rules for descriptors."""

import ast
from enum import Enum
from types import FunctionType, MethodDescriptorType, ModuleType, WrapperDescriptorType

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.asking.stand_ins import is_data
from scrubjay.prediction.walker.frames import Frame, Thrown, Walk, error
from scrubjay.prediction.walker.library.names import ABSENT, NAMED, real_object
from scrubjay.prediction.walker.library.reading import adopt
from scrubjay.prediction.walker.library.substitutes import BY_NAME
from scrubjay.prediction.walker.objects import (
    GAP,
    MISSING,
    Class,
    Descriptor,
    Function,
    Instance,
    Library,
    Method,
    Module,
    Object,
    Regex,
    RegexMatch,
    Super,
    Unknown,
    gap,
    is_a,
    lineage,
)
from scrubjay.prediction.walker.syntax.routines import Definition, parameters
from scrubjay.prediction.walker.values import calls
from scrubjay.prediction.walker.values.classes import metaclass_defines, type_of
from scrubjay.prediction.walker.values.members import GENERATED, class_member, special, unknowable
from scrubjay.recording.values import LibraryValue, Ref

_SAME_EVERYWHERE = (
    "math.",
    "string.",
    "re.",
    "os.SEEK_",
    "io.SEEK_",
    "logging.",
    "functools.",
    "sys.maxsize",
)
"""The constants that do not depend on the machine."""
_BINDS = (FunctionType, MethodDescriptorType, WrapperDescriptorType)
_PARTS_OF_VALUES = {
    "year", "month", "day", "hour", "minute", "second", "microsecond", "days", "seconds",
    "microseconds", "numerator", "denominator",
}  # fmt: skip
_SHOWS_ALL = 0.85
"""It leaves out the members that Python adds, and the real `__dict__` cannot be changed."""
_OF_FUNCTIONS = frozenset(
    {"__name__", "__qualname__", "__doc__", "__module__", "__annotations__", "__type_params__"}
)


def library_member(owner: str, name: str) -> Object:
    dotted = f"{owner}.{name}"
    real = real_object(dotted)
    real = real.__func__ if isinstance(real, staticmethod | classmethod) else real
    is_constant = dotted.startswith(_SAME_EVERYWHERE) and isinstance(
        real, int | float | str | tuple
    )
    is_constant |= isinstance(real, Enum)
    is_named = isinstance(real, NAMED) and not isinstance(real, ModuleType)
    return adopt(real) if (is_named or is_constant) and dotted not in BY_NAME else Library(dotted)


def get_attribute(frame: Frame, owner: Object, name: str) -> Walk[Object]:
    if isinstance(owner, Instance):
        try:
            if hook := special(frame, owner, "__getattribute__"):
                return (yield from calls.call(frame, hook, (owner, name)))
            return (yield from own_attribute(frame, owner, name))
        except Thrown as thrown:
            is_absent = is_a(thrown.exception, "AttributeError")
            if not is_absent or not (fallback := special(frame, owner, "__getattr__")):
                raise
        return (yield from calls.call(frame, fallback, (owner, name)))
    if name == "__class__":
        return type_of(owner)
    if isinstance(owner, Super):
        receiver = owner.receiver
        instance = receiver if isinstance(receiver, Instance) else MISSING
        cls = receiver if instance is MISSING else receiver.cls
        if (member := class_member(frame, cls, name, owner.after)) is MISSING:
            raise error("AttributeError")
        return (yield from _bound(frame, member, instance, cls))
    if isinstance(owner, Class):
        return (yield from _of_class(frame, owner, name))
    if isinstance(owner, Library):
        return _of_library(owner, name)
    if isinstance(owner, Function):
        return _of_function(frame, owner, name)
    if isinstance(owner, Module):
        if name in owner.scope.names:
            return frame.world.heap.read(owner.scope.names, name)
        heap = frame.world.heap
        files = [file for file, scope in heap.module_scopes.items() if Ref(scope) == owner.value]
        if name == "__name__" and files:
            return heap.module_names[files[0]]
        raise Abstention(f"The recording does not show a name {name} in this module.")
    if isinstance(owner, Unknown):
        return _of_unknown(frame, owner, name)
    return _of_built_in(frame, owner, name)


def own_attribute(frame: Frame, instance: Instance, name: str) -> Walk[Object]:
    """`object.__getattribute__`."""
    member = class_member(frame, instance.cls, name)
    if name in instance.fields and (member is MISSING or not _governs_writes(frame, member)):
        return frame.world.heap.read(instance.fields, name)
    if member is not MISSING and name != "__doc__":
        return (yield from _bound(frame, member, instance, instance.cls))
    if name == "__class__":
        return instance.cls
    if name == "__dict__" and class_member(frame, instance.cls, "__slots__") in (MISSING, ()):
        return _loaded(frame, instance.fields)
    if is_a(instance, "BaseException") and instance.arguments is not None:
        if name == "args":
            return instance.arguments
        if name == "value" and is_a(instance, "StopIteration"):
            return instance.arguments[0] if instance.arguments else None
    is_built_in = any(hasattr(getattr(base, "real", None), name) for base in lineage(instance.cls))
    # Another release of a library may keep other fields than the source that we read.
    if (
        is_built_in
        or instance.member
        or (frame.routine.outline.is_library and name[0] == "_" != name[1])
    ):
        raise unknowable(Library(f"{instance.cls.name}.{name}"))
    raise error("AttributeError")


def _loaded(frame: Frame, fields: dict[str, Object]) -> dict[str, Object]:
    for name in fields:
        frame.world.heap.read(fields, name)
    return fields


def _governs_writes(frame: Frame, member: Object) -> bool:
    if isinstance(member, Descriptor):
        return member.kind == "property"
    return special(frame, member, "__set__") is not None


def _bound(frame: Frame, member: Object, instance: Object, cls: Object) -> Walk[Object]:
    """A class's member, as it is seen through an instance, or through the class if `MISSING`."""
    if isinstance(member, Function) or (isinstance(member, Library) and _binds(member)):
        return member if instance is MISSING else Method(instance, member)
    if isinstance(member, Descriptor):
        if member.kind != "property":
            return Method(cls, member.function) if member.kind == "classmethod" else member.function
        if instance is MISSING:
            return member
        return (yield from calls.call(frame, member.function, (instance,)))
    if getter := special(frame, member, "__get__"):
        seen_from = None if instance is MISSING else instance
        return (yield from calls.call(frame, getter, (member, seen_from, cls)))
    if isinstance(member, Unknown) and not _is_plain_member(frame, member):
        raise unknowable(member)
    if isinstance(member, Library) and member.name == "dict.fromkeys":
        raise unknowable(Library(f"{cls.name}.fromkeys"))
    return member


def _binds(member: Library) -> bool:
    is_function = bool(member.body) or getattr(member.recorded, "type_name", "") == "function"
    return is_function or isinstance(member.real, _BINDS) or member.name.startswith(GENERATED)


def _is_plain_member(frame: Frame, member: Unknown) -> bool:
    if not isinstance(member.value, Ref) and member.value != GAP and member.cls is None:
        return True
    return member.cls is not None and class_member(frame, member.cls, "__get__") is MISSING


def _of_class(frame: Frame, cls: Class, name: str) -> Walk[Object]:
    if name in ("__name__", "__qualname__"):
        return cls.name.rpartition(".")[2] if name == "__name__" else cls.name
    if name in ("__mro__", "__bases__"):
        return tuple(cls.lineage) if name == "__mro__" else cls.bases or (Library("object"),)
    if name in ("__module__", "__doc__") and cls.routine:
        return _from_source(frame, cls.routine.node, cls.routine.outline.file, name)
    if (member := class_member(frame, cls, name)) is not MISSING and name != "__doc__":
        return (yield from _bound(frame, member, MISSING, cls))
    if name == "__dict__" and cls.routine:
        frame.world.calculator.assume("that the recording shows all of a class", _SHOWS_ALL)
        return dict(_loaded(frame, cls.fields))
    is_slot = class_member(frame, cls, "__slots__") not in (MISSING, ())
    is_built_in = any(hasattr(getattr(base, "real", None), name) for base in cls.lineage)
    has_more = hasattr(type, name) or metaclass_defines(frame, cls, name, "__getattr__")
    if is_slot or is_built_in or has_more or cls.metaclass.startswith("Enum"):
        raise unknowable(Library(f"{cls.name}.{name}"))
    raise error("AttributeError")


def _from_source(frame: Frame, node: ast.AST, file: str, name: str) -> Object:
    if name == "__module__":
        return frame.world.builtin("__name__", file)
    is_documented = isinstance(node, ast.FunctionDef | ast.ClassDef)
    text = ast.get_docstring(node, clean=False) if is_documented else None  # type: ignore[arg-type]
    if text and "\n" in text and frame.world.dialect.dedents_docstrings:
        return gap("This Python changes the indentation of docstrings.", Library("str"))
    return text


def _of_library(owner: Library, name: str) -> Object:
    real = owner.real
    if name in ("__name__", "__qualname__") and owner.is_known:
        return getattr(real, name, owner.name.rpartition(".")[2])
    is_fixed = real is not ABSENT and owner.is_known and not isinstance(real, ModuleType)
    if is_fixed and not hasattr(real, name):
        raise error("AttributeError")
    return library_member(owner.name, name)


def _of_function(frame: Frame, function: Function, name: str) -> Object:
    routine = function.routine
    if name in function.renamed:
        return function.renamed[name]
    if name in function.fields:
        return frame.world.heap.read(function.fields, name)
    if name in ("__name__", "__qualname__"):
        return routine.name if name == "__name__" else routine.qualified_name
    if name in ("__doc__", "__module__") and "__wrapped__" not in function.fields:
        return _from_source(frame, routine.node, routine.outline.file, name)
    if name == "__annotations__" and not _is_annotated(routine.node):
        return {}
    if name in _OF_FUNCTIONS:
        return gap(f"The recording does not hold this function's {name}.")
    if name == "__dict__":
        return _loaded(frame, function.fields)
    if name == "__defaults__":
        return function.defaults or None
    if name == "__call__":
        return function
    if hasattr(FunctionType, name):
        raise unknowable(Library(f"a function's {name}"))
    raise error("AttributeError")


def _is_annotated(node: ast.AST) -> bool:
    assert isinstance(node, Definition)
    return any([getattr(node, "returns", None), *(p.annotation for p in parameters(node.args))])


def _of_unknown(frame: Frame, owner: Unknown, name: str) -> Object:
    if owner.cls is not None:
        member = class_member(frame, owner.cls, name)
        if isinstance(member, Library) and member.name in BY_NAME:
            return Method(owner, member)
    value = owner.value
    if isinstance(value, LibraryValue) and name in _PARTS_OF_VALUES and hasattr(value.python, name):
        return getattr(value.python, name)
    real = getattr(owner.cls, "real", None)
    is_closed = isinstance(real, type) and real.__module__ in ("builtins", "datetime")
    if is_closed and not getattr(real, "__dictoffset__", 1) and not hasattr(real, name):
        raise error("AttributeError")
    raise unknowable(owner)


def _of_built_in(frame: Frame, owner: Object, name: str) -> Object:
    match owner, name:
        case Method(), "__self__":
            return owner.receiver
        case Method(function=Function()), "__func__":
            return owner.function
        case Method(function=Function()), _:
            return _of_function(frame, owner.function, name)
        case Descriptor(kind="property"), "fset":
            return owner.setter
        case Descriptor(), "fget" | "__func__":
            return owner.function
        case slice() | range(), "start" | "stop" | "step":
            return getattr(owner, name)
        case Regex(), "pattern" | "groups":
            return getattr(owner.compiled, name)
        case RegexMatch(), "lastindex" | "lastgroup":
            return getattr(owner.groups, name)
        case RegexMatch(), "string" if owner.string is not MISSING:
            return owner.string
    real = type_of(owner).real  # type: ignore[union-attr]
    if isinstance(real, type) and not hasattr(real, name) and not isinstance(owner, Method):
        raise error("AttributeError")
    if not callable(getattr(real, name, None)):
        raise unknowable(Library(f"{type_of(owner).name}.{name}"))
    return Method(owner, name)


def _own_fields(owner: Object) -> dict[str, Object]:
    if isinstance(owner, Instance | Class | Function):
        return owner.fields
    if isinstance(owner, Module):
        return owner.scope.names
    raise error("AttributeError") if is_data(owner) else unknowable(owner)


def set_attribute(frame: Frame, owner: Object, name: str, value: Object) -> Walk[None]:
    if hook := special(frame, owner, "__setattr__"):
        yield from calls.call(frame, hook, (owner, name, value))
    else:
        yield from set_own_attribute(frame, owner, name, value)


def set_own_attribute(frame: Frame, owner: Object, name: str, value: Object) -> Walk[None]:
    """`object.__setattr__`."""
    member = class_member(frame, owner.cls, name) if isinstance(owner, Instance) else MISSING
    if isinstance(member, Descriptor) and member.kind == "property":
        if member.setter is None:
            raise error("AttributeError")
        yield from calls.call(frame, member.setter, (owner, value))
    elif setter := special(frame, member, "__set__"):
        yield from calls.call(frame, setter, (member, owner, value))
    elif isinstance(owner, Library) and name == "__name__" and frame.routine.outline.is_library:
        pass  # As in `total_ordering`. A recording goes by a function's qualified name.
    elif isinstance(owner, Function) and name in _OF_FUNCTIONS:
        owner.renamed[name] = value
    elif name == "__dict__" and isinstance(owner, Instance) and type(value) is dict:
        owner.fields = value
    elif name in ("__class__", "__dict__", "__defaults__", "__code__", "args") and (
        name != "args" or is_a(owner, "BaseException")
    ):
        raise Abstention(f"The predictor does not follow a change of {name}.")
    elif (
        isinstance(member, Unknown) and member.value != GAP and not _is_plain_member(frame, member)
    ):
        raise unknowable(member)
    elif isinstance(owner, Instance) and not _has_room(frame, owner, name):
        raise error("AttributeError")
    else:
        _own_fields(owner)[name] = value


def _has_room(frame: Frame, instance: Instance, name: str) -> bool:
    """False if its classes all have `__slots__`, and none has one of this name."""
    for base in lineage(instance.cls):
        if not isinstance(base, Class):
            if getattr(base.real, "__dictoffset__", 1) or hasattr(base.real, name):
                return True
        elif "__slots__" not in base.fields:
            return True
        else:
            slots = frame.world.heap.read(base.fields, "__slots__")
            slots = (slots,) if isinstance(slots, str) else slots
            if not is_data(slots) or any(name.endswith(s) or s == "__dict__" for s in slots):
                return True
    return not isinstance(instance.cls, Class)


def delete_attribute(frame: Frame, owner: Object, name: str) -> Walk[None]:
    if hook := special(frame, owner, "__delattr__"):
        yield from calls.call(frame, hook, (owner, name))
    else:
        delete_own_attribute(frame, owner, name)


def delete_own_attribute(frame: Frame, owner: Object, name: str) -> None:
    member = class_member(frame, owner.cls, name) if isinstance(owner, Instance) else MISSING
    if _governs_writes(frame, member):
        raise Abstention("The predictor does not follow deleting through a descriptor.")
    if _own_fields(owner).pop(name, MISSING) is MISSING:
        raise error("AttributeError")
