"""Reading and writing attributes."""

import math
import string

from scrubjay.prediction.asking.stand_ins import is_data
from scrubjay.prediction.walker.frames import Frame, Walk, error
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
    Super,
    Table,
    Unknown,
    is_a,
)
from scrubjay.prediction.walker.values.iteration import Generator
from scrubjay.prediction.walker.values.members import class_member, run, special, unknowable

_CONSTANTS = {
    f"{module.__name__}.{name}": value
    for module in (math, string)
    for name, value in vars(module).items()
    if isinstance(value, float | str) and not name.startswith("_")
}


def library_member(owner: str, name: str) -> Object:
    dotted = f"{owner}.{name}"
    return _CONSTANTS.get(dotted, Library(dotted))


def get_attribute(frame: Frame, owner: Object, name: str) -> Walk[Object]:
    owner = frame.world.revive(owner)
    if isinstance(owner, Instance):
        return (yield from _of_instance(frame, owner, name))
    if isinstance(owner, Super):
        receiver = owner.receiver
        cls = receiver.cls if isinstance(receiver, Instance) else receiver
        member = class_member(frame, cls, name, owner.after)
        if member is MISSING:
            return Method(receiver, name)
        return (yield from _bound(frame, member, receiver, cls))
    if name == "__name__" and isinstance(owner, Class | Function | Library):
        full = owner.routine.name if isinstance(owner, Function) else owner.name
        return full.rpartition(".")[2]
    if isinstance(owner, Library):
        return library_member(owner.name, name)
    if isinstance(owner, Class):
        member = class_member(frame, owner, name)
        if member is not MISSING:
            return (yield from _bound(frame, member, MISSING, owner))
    elif isinstance(owner, Function | Module):
        if name in (fields := _own_fields(owner)):
            return frame.world.heap.read(fields, name)
    elif isinstance(owner, NamedTuple) and name in owner.names:
        return owner[owner.names.index(name)]
    elif isinstance(owner, Table | Deque | Generator | Descriptor):
        return Method(owner, name)
    elif is_data(owner) and not hasattr(type(owner), name):
        raise error("AttributeError")
    elif is_data(owner) and callable(getattr(type(owner), name)):
        return Method(owner, name)
    else:
        raise unknowable(owner)
    raise unknowable(Library(name)) if name.startswith("__") else error("AttributeError")


def _of_instance(frame: Frame, instance: Instance, name: str) -> Walk[Object]:
    if special(frame, instance, "__getattribute__"):
        raise unknowable(Library("__getattribute__"))
    member = class_member(frame, instance.cls, name)
    is_property = isinstance(member, Descriptor) and member.kind == "property"
    if name in instance.fields and not is_property:
        return frame.world.heap.read(instance.fields, name)
    if member is not MISSING:
        return (yield from _bound(frame, member, instance, instance.cls))
    if name == "__class__":
        return instance.cls
    if name == "args" and is_a(instance, "BaseException") and instance.arguments is not None:
        return instance.arguments
    if name.startswith("__") or is_a(instance, "BaseException"):
        raise unknowable(Library(name))
    if fallback := special(frame, instance, "__getattr__"):
        return (yield from run(frame, fallback, instance, name))
    raise error("AttributeError")


def _bound(frame: Frame, member: Object, instance: Object, cls: Object) -> Walk[Object]:
    through_instance = isinstance(instance, Instance)
    if isinstance(member, Function):
        return Method(instance, member) if through_instance else member
    if isinstance(member, Unknown) or special(frame, member, "__get__"):
        raise unknowable(member)
    if not isinstance(member, Descriptor):
        return member
    if not isinstance(member.function, Function):
        raise unknowable(member.function)
    if member.kind == "property":
        return (yield from run(frame, member.function, instance)) if through_instance else member
    return member.function if member.kind == "staticmethod" else Method(cls, member.function)


def _own_fields(owner: Object) -> dict[str, Object]:
    if isinstance(owner, Instance | Class | Function):
        return owner.fields
    if isinstance(owner, Module):
        return owner.scope.names
    raise error("AttributeError") if is_data(owner) else unknowable(owner)


def set_attribute(frame: Frame, owner: Object, name: str, value: Object) -> Walk[None]:
    member = class_member(frame, owner.cls, name) if isinstance(owner, Instance) else MISSING
    if hook := special(frame, owner, "__setattr__"):
        yield from run(frame, hook, owner, name, value)
    elif isinstance(member, Descriptor) and member.kind == "property":
        if not isinstance(member.setter, Function):
            raise error("AttributeError")
        yield from run(frame, member.setter, owner, value)
    elif special(frame, member, "__set__"):
        raise unknowable(member)
    else:
        _own_fields(owner)[name] = value


def delete_attribute(owner: Object, name: str) -> None:
    if _own_fields(owner).pop(name, MISSING) is MISSING:
        raise error("AttributeError")
