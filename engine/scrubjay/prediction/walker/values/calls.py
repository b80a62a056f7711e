"""Calling anything: the program's functions and classes, built-ins, and methods of plain data."""

from collections.abc import Mapping, Sequence

from scrubjay.prediction.walker.frames import Enter, Frame, Walk, error
from scrubjay.prediction.walker.objects import (
    MISSING,
    Class,
    Descriptor,
    Function,
    Instance,
    Library,
    Method,
    Object,
    Unknown,
    is_a,
    is_exception_class,
)
from scrubjay.prediction.walker.values import containers, library
from scrubjay.prediction.walker.values.iteration import END, Generator
from scrubjay.prediction.walker.values.members import class_member, new_frame, special, unknowable


def call(
    frame: Frame,
    callee: Object,
    arguments: Sequence[Object],
    keywords: Mapping[str, Object] | None = None,
) -> Walk[Object]:
    keywords = keywords or {}
    if isinstance(callee, Function):
        inner = new_frame(frame, callee, arguments, keywords)
        return Generator(inner) if callee.routine.is_generator else (yield Enter(inner))
    if isinstance(callee, Method):
        if isinstance(callee.function, Function):
            return (
                yield from call(frame, callee.function, [callee.receiver, *arguments], keywords)
            )
        return (yield from _method(frame, callee.receiver, callee.function, arguments, keywords))
    if isinstance(callee, Class):
        return (yield from _instantiate(frame, callee, arguments, keywords))
    if isinstance(callee, Library):
        if is_exception_class(callee):
            return Instance(callee, arguments=tuple(arguments))
        return (yield from library.call(frame, callee, list(arguments), dict(keywords)))
    if method := special(frame, callee, "__call__"):
        return (yield from call(frame, method, [callee, *arguments], keywords))
    raise unknowable(callee) if isinstance(callee, Unknown) else error("TypeError")


def _method(
    frame: Frame,
    receiver: Object,
    name: str,
    arguments: Sequence[Object],
    keywords: Mapping[str, Object],
) -> Walk[Object]:
    match receiver, name, arguments:
        case Instance(), "__init__", _:
            if is_a(receiver, "BaseException"):
                receiver.arguments = tuple(arguments)
            return None
        case Instance(), "__setattr__", [str(field), value]:
            receiver.fields[field] = value
            return None
        case Descriptor(kind="property"), "setter", [setter]:
            return Descriptor("property", receiver.function, setter)
        case Generator(), "send", [sent]:
            item = yield from receiver.advance(frame, sent)
            if item is END:
                raise error("StopIteration")
            return item
        case Instance() | Class() | Descriptor() | Generator(), _, _:
            raise unknowable(Library(name))
    return (yield from containers.call_method(frame, receiver, name, [*arguments], {**keywords}))


def _instantiate(
    frame: Frame, cls: Class, arguments: Sequence[Object], keywords: Mapping[str, Object]
) -> Walk[Instance]:
    if class_member(frame, cls, "__new__") is not MISSING:
        raise unknowable(Library("__new__"))
    instance = Instance(cls, arguments=tuple(arguments) if is_exception_class(cls) else ())
    initializer = class_member(frame, cls, "__init__")
    if not isinstance(initializer, Function) and cls.data_fields is not None:
        yield from _fill_dataclass(frame, instance, cls.data_fields, arguments, keywords)
        initializer, arguments, keywords = class_member(frame, cls, "__post_init__"), (), {}
    if initializer is MISSING:
        if (arguments or keywords) and not is_exception_class(cls):
            raise error("TypeError")
        return instance
    if not isinstance(initializer, Function):
        raise unknowable(initializer)
    inner = new_frame(frame, initializer, [instance, *arguments], keywords)
    yield Enter(inner)
    # If the recording ran `__init__`, it did so on the real object rather than on ours.
    return inner.receiver if isinstance(inner.receiver, Instance) else instance


def _fill_dataclass(
    frame: Frame,
    instance: Instance,
    defaults: Mapping[str, Object],
    arguments: Sequence[Object],
    keywords: Mapping[str, Object],
) -> Walk[None]:
    given = dict(zip(defaults, arguments, strict=False))
    if len(given) < len(arguments) or keywords.keys() - (defaults.keys() - given.keys()):
        raise error("TypeError")
    for name, default in defaults.items():
        value = {**given, **keywords}.get(name, frame.world.heap.load(default))
        if value is MISSING:
            raise error("TypeError")
        if isinstance(value, Descriptor) and value.kind == "factory":
            value = yield from call(frame, value.function, ())
        instance.fields[name] = value
