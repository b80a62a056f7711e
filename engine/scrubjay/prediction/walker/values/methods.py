"""Methods that are written in C: `dict.__setitem__`, `object.__init__`, a generator's `send`."""

from scrubjay.prediction.asking.stand_ins import bare, is_data
from scrubjay.prediction.walker.frames import Frame, Thrown, Walk
from scrubjay.prediction.walker.library import regexes
from scrubjay.prediction.walker.library.substitutes import BY_NAME
from scrubjay.prediction.walker.objects import (
    Class,
    Descriptor,
    Instance,
    Library,
    Object,
    Regex,
    RegexMatch,
    View,
    is_a,
)
from scrubjay.prediction.walker.values import attributes, calls, containers, formatting, operators
from scrubjay.prediction.walker.values.iteration import (
    END,
    Cursor,
    Generator,
    Recorded,
    iterate_data,
)
from scrubjay.prediction.walker.values.members import METHODS, unknowable

_OPERATORS = {f"__{name}__": symbol for symbol, (name, _) in METHODS.items()}
_SUBSCRIPTS = {"__getitem__": "get", "__setitem__": "set", "__delitem__": "del"}
_AS_BUILT_INS = {f"__{name}__": name for name in ("len", "abs", "int", "float", "bool", "hash")}


def call(
    frame: Frame,
    receiver: Object,
    name: str,
    arguments: list[Object],
    keywords: dict[str, Object],
    owner: str = "",
) -> Walk[Object]:
    """`owner` is the type whose method it is, if the program named one."""
    match receiver, name, arguments:
        case Class() | Library(), "__new__", _:
            return (yield from calls.blank(frame, receiver, arguments, keywords))
        case Class(), "__init_subclass__", []:
            return None
        case Instance(), "__init__", _:
            return (yield from _initialize(frame, receiver, owner, arguments, keywords))
        case Instance(), "__getattribute__", [str(field)]:
            return (yield from attributes.own_attribute(frame, receiver, field))
        case Instance(), "__setattr__", [str(field), value]:
            return (yield from attributes.set_own_attribute(frame, receiver, field, value))
        case Instance(), "__delattr__", [str(field)]:
            return attributes.delete_own_attribute(frame, receiver, field)
        case Instance(), "with_traceback", _:
            return receiver
        case Instance(), "__str__", [] if is_a(receiver, "BaseException"):
            return (yield from formatting.message(frame, receiver))
        case _, "__eq__", [other] if owner == "object":
            return operators.identical(frame, receiver, other) or operators.NOT_IMPLEMENTED
        case Descriptor(kind="property"), "setter", [setter]:
            return Descriptor("property", receiver.function, setter)
        case Descriptor(kind="property"), "__get__", [Instance() as instance, *_]:
            return (yield from calls.run(frame, receiver.function, instance))
        case Descriptor(kind="property"), "__set__", [_, _] if receiver.setter:
            return (yield from calls.run(frame, receiver.setter, *arguments))
        case Regex() | RegexMatch(), _, _:
            return (yield from regexes.call_method(frame, receiver, name, arguments, keywords))
        case Cursor(), _, _:
            return (yield from _of_iterator(frame, receiver, name, arguments))
        case _ if (dotted := f"{type(receiver).__name__}.{name}") in BY_NAME:
            return (yield from calls.run(frame, Library(dotted), receiver, *arguments))
        case View(), "__iter__", []:
            return iterate_data(frame, receiver)
    if not is_data(receiver) or owner == "object":
        raise unknowable(Library(f"{owner or 'the method'} {name}"))
    if name.startswith("__"):
        return (yield from _of_data(frame, receiver, name, arguments))
    return (yield from containers.call_method(frame, receiver, name, arguments, keywords))


def _initialize(
    frame: Frame, instance: Object, owner: str, arguments: list[Object], keywords: dict[str, Object]
) -> Walk[None]:
    if is_a(instance, "BaseException"):
        instance.arguments = tuple(arguments)
    elif owner in ("dict", "list", "set") and (arguments or keywords):
        if owner != "dict":
            instance.clear()
        filling = "extend" if owner == "list" else "update"
        yield from containers.call_method(frame, instance, filling, arguments, keywords)


def _of_data(frame: Frame, data: Object, name: str, arguments: list[Object]) -> Walk[Object]:
    if name in _SUBSCRIPTS:
        return (
            yield from containers.built_in_subscript(frame, _SUBSCRIPTS[name], data, *arguments)
        )
    match name, arguments:
        case "__contains__", [item]:
            return (yield from containers.built_in_contains(frame, "in", item, data))
        case "__iter__", []:
            return iterate_data(frame, data)
        case "__reversed__", []:
            return (yield from calls.call(frame, Library("reversed"), [bare(data)]))
        case "__repr__" | "__str__", [] if not isinstance(data, set | frozenset):
            return (yield from formatting.to_text(frame, bare(data), name.strip("_")))
        case _, [] if name in _AS_BUILT_INS:
            return (yield from calls.call(frame, Library(_AS_BUILT_INS[name]), [bare(data)]))
        case _, [other] if name in _OPERATORS:
            plain = type(bare(data))
            if isinstance(other, plain) or (is_data(other) and name in ("__mul__", "__mod__")):
                operands = bare(data), bare(other)
                return (yield from operators.built_in_binary(frame, _OPERATORS[name], *operands))
    raise unknowable(Library(f"{type(bare(data)).__name__}.{name}"))


def _of_iterator(frame: Frame, cursor: Cursor, name: str, arguments: list[Object]) -> Walk[Object]:
    if name == "__iter__":
        return cursor
    cursor = cursor.found() if isinstance(cursor, Recorded) else cursor
    match cursor, name, arguments:
        case _, "__next__", []:
            item = yield from cursor.advance(frame)
        case Generator(), "send", [sent]:
            item = yield from cursor.advance(frame, sent)
        case Generator(), "throw", [Instance() as exception] | [_, Instance() as exception, *_]:
            item = yield from cursor.advance(frame, Thrown(exception))
        case Generator(), "close", []:
            return (yield from cursor.close(frame))
        case _:
            raise unknowable(Library(f"{cursor.type_name}.{name}"))
    if item is END:
        raise cursor.stop()
    return item
