"""Built-in functions. Those that compute go to the model; those that only route values do not."""

import sys
from collections.abc import Callable
from functools import partial

from scrubjay.prediction.asking.stand_ins import is_data
from scrubjay.prediction.walker.frames import Frame, Thrown, Walk, error
from scrubjay.prediction.walker.objects import (
    MISSING,
    Class,
    Descriptor,
    Function,
    Instance,
    Library,
    Method,
    NamedTuple,
    Object,
    Super,
    View,
    declare_dataclass,
    is_a,
    lineage,
)
from scrubjay.prediction.walker.values import calls, containers, ordering
from scrubjay.prediction.walker.values.attributes import get_attribute, set_attribute
from scrubjay.prediction.walker.values.formatting import formatted, print_values, to_text
from scrubjay.prediction.walker.values.iteration import (
    END,
    Combined,
    Indexed,
    OwnIterator,
    drain,
    gather,
    is_lazy,
    iterate,
)
from scrubjay.prediction.walker.values.members import run, special, unknowable
from scrubjay.prediction.walker.values.operators import binary, require_known, truth

_COMPUTED = {
    "abs", "all", "any", "bin", "bytes", "chr", "complex", "dict", "divmod", "float", "frozenset",
    "hex", "int", "len", "list", "oct", "ord", "pow", "range", "round", "set", "str", "sum",
    "tuple", "bool", "dict.fromkeys", "str.maketrans",
}  # fmt: skip
_COLLECTIONS = {f"collections.{n}" for n in ("deque", "defaultdict", "Counter", "OrderedDict")}
_PLAIN_TYPES = {"str", "bytes", "list", "tuple", "dict", "set", "int", "float"}


def call(
    frame: Frame, callee: Library, args: list[Object], kwargs: dict[str, Object]
) -> Walk[Object]:
    name = callee.name
    for family in (_iterators, _texts, _objects, _declarations, _reductions):
        if (result := (yield from family(frame, name, args, kwargs))) is not MISSING:
            return result
    owner, _, method = name.partition(".")
    if name in _COMPUTED or owner == "math":
        return (yield from _compute(frame, name, args, kwargs))
    if name in _COLLECTIONS and not kwargs:
        return (yield from containers.construct(frame, method, args))
    if owner in _PLAIN_TYPES and args and type(args[0]).__name__ == owner:
        return (yield from containers.call_method(frame, args[0], method, args[1:], kwargs))
    if name in ("sys.exit", "exit", "quit"):
        raise Thrown(Instance(Library("SystemExit"), arguments=tuple(args)))
    raise unknowable(callee)


def _compute(
    frame: Frame, name: str, args: list[Object], kwargs: dict[str, Object]
) -> Walk[Object]:
    if args and (method := special(frame, args[0], f"__{name}__")):
        return (yield from run(frame, method, *args))
    if name == "len" and args and isinstance(args[0], View):
        args[0] = args[0].mapping
    elif name == "len" and args and is_lazy(args[0]):
        raise error("TypeError")
    operands = []
    for argument in args:
        operands.append((yield from gather(frame, argument)))
    if name == "list" and len(args) == 1 and operands[0] is not args[0]:
        return operands[0]
    require_known(*operands)
    return frame.ask("call", name, *operands, **kwargs)


def _iterators(
    frame: Frame, name: str, args: list[Object], kwargs: dict[str, Object]
) -> Walk[Object]:
    match name, [*args, *kwargs.values()]:
        case "iter", [iterable]:
            cursor = yield from iterate(frame, iterable)
            return cursor.instance if isinstance(cursor, OwnIterator) else cursor
        case "next", [iterator, *default]:
            return (yield from _next(frame, iterator, default))
        case "reversed", [list() | tuple() | str() | bytes() | range() | dict() | View() as whole]:
            items = (yield from drain(frame, whole)) if isinstance(whole, dict | View) else whole
            backward = Indexed(items, len(items) - 1, -1, "reversed")
            backward.call = (name, (items,))
            return backward
        case "enumerate", [iterable, *start] if all(isinstance(each, int) for each in start):
            counter = Indexed(range(start[0] if start else 0, sys.maxsize))
            made = Combined(name, [counter, (yield from iterate(frame, iterable))])
            made.call = (name, (iterable, *start)) if is_data(iterable) else None
            return made
        case "zip" | "map" | "filter", _ if not kwargs and (args or name == "zip"):
            sources = []
            for iterable in args if name == "zip" else args[1:]:
                sources.append((yield from iterate(frame, iterable)))
            combine = None if name == "zip" else partial(_COMBINERS[name], args[0])
            made = Combined(name, sources, combine)
            made.call = (name, tuple(args)) if name == "zip" and all(map(is_data, args)) else None
            return made
    return MISSING


def _next(frame: Frame, iterator: Object, default: list[Object]) -> Walk[Object]:
    if is_data(iterator):
        raise error("TypeError")
    own = special(frame, iterator, "__next__")
    cursor = OwnIterator(iterator) if own else (yield from iterate(frame, iterator))
    if (item := (yield from cursor.advance(frame))) is not END:
        return item
    if default:
        return default[0]
    raise error("StopIteration")


def _mapped(function: Object, frame: Frame, row: tuple[Object, ...]) -> Walk[Object]:
    return (yield from calls.call(frame, function, row))


def _filtered(function: Object, frame: Frame, row: tuple[Object, ...]) -> Walk[Object]:
    verdict = row[0] if function is None else (yield from calls.call(frame, function, row))
    return row[0] if (yield from truth(frame, verdict)) else END


_COMBINERS: dict[str, Callable[..., Walk[Object]]] = {"map": _mapped, "filter": _filtered}


def _texts(frame: Frame, name: str, args: list[Object], kwargs: dict[str, Object]) -> Walk[Object]:
    match name, args:
        case "print", _:
            yield from print_values(frame, args, kwargs)
            return None
        case "str" | "repr" | "ascii", [value] if not kwargs and not isinstance(value, str):
            return (yield from to_text(frame, value, name))
        case "repr" | "ascii", [value]:
            return frame.ask("call", name, value)
        case "format", [value] | [value, str()]:
            return (yield from formatted(frame, value, "".join(args[1:])))
    return MISSING


def _reductions(
    frame: Frame, name: str, args: list[Object], kwargs: dict[str, Object]
) -> Walk[Object]:
    match name, args:
        case "sorted", [iterable]:
            return (yield from ordering.sort(frame, iterable, kwargs))
        case "min" | "max", [_, *_]:
            return (yield from ordering.extreme(frame, name, args, kwargs))
        case "bool", [value] if not is_data(value):
            return (yield from truth(frame, value))
        case "any" | "all", [iterable] if not is_data(iterable):
            # These stop early, which the program's generator will notice.
            cursor = yield from iterate(frame, iterable)
            while (item := (yield from cursor.advance(frame))) is not END:
                if (yield from truth(frame, item)) == (name == "any"):
                    return name == "any"
            return name == "all"
        case "sum", [iterable, Instance() as total]:
            for item in (yield from drain(frame, iterable)):
                total = yield from binary(frame, "+", total, item)
            return total
        case "operator.second", [(_, second)]:
            return second
    return MISSING


def _objects(
    frame: Frame, name: str, args: list[Object], kwargs: dict[str, Object]
) -> Walk[Object]:
    match name, args:
        case "type", [Instance() as instance]:
            return instance.cls
        case "type", [value] if is_data(value) and type(value).__module__ == "builtins":
            answer = frame.ask("call", "type", value)
            return Library(answer.__name__) if isinstance(answer, type) else answer
        case "isinstance", [value, wanted]:
            return is_instance(frame, value, wanted)
        case "issubclass", [Class() as cls, wanted]:
            return any(each in lineage(cls) for each in _as_tuple(wanted))
        case "callable", [value]:
            require_known(value)
            callable_kind = isinstance(value, Function | Method | Class | Library)
            return callable_kind or special(frame, value, "__call__") is not None
        case "getattr" | "hasattr", [owner, str(attribute), *default]:
            try:
                found = yield from get_attribute(frame, owner, attribute)
            except Thrown as thrown:
                if not is_a(thrown.exception, "AttributeError") or (name, default) == (
                    "getattr",
                    [],
                ):
                    raise
                return default[0] if default else False
            return found if name == "getattr" else True
        case "setattr", [owner, str(attribute), value]:
            return (yield from set_attribute(frame, owner, attribute, value))
        case "super", [Class() as cls, receiver]:
            return Super(cls, receiver)
        case "super", []:
            return _bare_super(frame)
    return MISSING


def _bare_super(frame: Frame) -> Object:
    receiver = frame.receiver
    for cls in lineage(receiver.cls if isinstance(receiver, Instance) else receiver):
        owner = frame.routine.enclosing_class
        if isinstance(cls, Class) and owner and cls.name == owner.qualified_name:
            return Super(cls, receiver)
    return MISSING


def _as_tuple(value: Object) -> tuple[Object, ...]:
    return value if isinstance(value, tuple) else (value,)


def is_instance(frame: Frame, value: Object, wanted: Object) -> Object:
    classes = _as_tuple(wanted)
    require_known(value, *classes)
    if isinstance(value, Instance):
        return any(each in lineage(value.cls) for each in classes)
    if not is_data(value) or isinstance(value, NamedTuple):
        raise unknowable(value)
    types = tuple(each.builtin_type for each in classes if isinstance(each, Library))
    if None in types:
        raise error("TypeError")
    if not types:
        return False
    return frame.ask("call", "isinstance", value, types[0] if len(types) == 1 else types)


def _declarations(
    frame: Frame, name: str, args: list[Object], kwargs: dict[str, Object]
) -> Walk[Object]:
    yield from ()
    match name, args, list(kwargs):
        case "property" | "staticmethod" | "classmethod", [function], []:
            return Descriptor(name, function)
        case "abc.abstractmethod", [function], []:
            return function
        case "dataclasses.field", [], ["default_factory"]:
            return Descriptor("factory", kwargs["default_factory"])
        case "dataclasses.dataclass", [Class() as cls], []:
            declare_dataclass(cls)
            return cls
    return MISSING
