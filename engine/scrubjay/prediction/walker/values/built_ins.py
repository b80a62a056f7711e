"""Built-in functions. Those that compute go to the model; those that only route values do not."""

import sys
from collections.abc import Callable
from functools import partial

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.asking.stand_ins import bare, is_data, is_plain
from scrubjay.prediction.walker.frames import Frame, Thrown, Walk, error
from scrubjay.prediction.walker.library import regexes
from scrubjay.prediction.walker.library.substitutes import containers as substitutes
from scrubjay.prediction.walker.library.substitutes.quantities import made_of, parts_of
from scrubjay.prediction.walker.objects import (
    CACHED,
    MISSING,
    Class,
    Descriptor,
    Function,
    Instance,
    Library,
    Method,
    Object,
    Super,
    Unknown,
    View,
    gap,
    is_a,
    lineage,
)
from scrubjay.prediction.walker.values import (
    attributes,
    calls,
    containers,
    declarations,
    formatting,
    methods,
    operators,
    ordering,
    quantities,
)
from scrubjay.prediction.walker.values.classes import (
    alternatives,
    is_class,
    is_instance,
    is_subclass,
    type_of,
)
from scrubjay.prediction.walker.values.equality import needs_walking
from scrubjay.prediction.walker.values.iteration import (
    END,
    Combined,
    Cursor,
    Indexed,
    OwnIterator,
    drain,
    gather,
    iterate,
)
from scrubjay.prediction.walker.values.members import (
    GENERATED,
    is_built_in_method,
    require_known,
    special,
    unknowable,
)
from scrubjay.recording.values import Opaque

Args = list[Object]
Named = dict[str, Object]
Family = Callable[[Frame, str, Args, Named], Walk[Object]]

_CONSUMING = {"all", "any", "bytes", "list", "set", "sum", "tuple", "dict.fromkeys", "math.prod"}
_COMPUTED = _CONSUMING | {
    "abs", "bin", "bool", "chr", "complex", "dict", "divmod", "float", "hex", "int", "len", "oct",
    "ord", "pow", "range", "round", "str", "str.maketrans",
}  # fmt: skip
_EMPTY = {kind.__name__: kind for kind in (bool, bytes, dict, float, int, list, set, str, tuple)}
"""With no argument, these are only another way to write a literal."""
_FAMILIES: dict[str, Family] = {}


def _handles(names: str) -> Callable[[Family], Family]:
    """A family gives `MISSING` for a call that it leaves to the model."""

    def register(family: Family) -> Family:
        _FAMILIES.update(dict.fromkeys(names.split(), family))
        return family

    return register


def has_own_rule(callee: Library) -> bool:
    return callee.name in _FAMILIES


def call(frame: Frame, callee: Library, args: Args, kwargs: Named) -> Walk[Object]:
    name = callee.name
    family = _FAMILIES.get(name)
    if family and (result := (yield from family(frame, name, args, kwargs))) is not MISSING:
        return result
    owner, _, member = name.rpartition(".")
    if name in _COMPUTED or owner == "math":
        return (yield from _compute(frame, name, args, kwargs))
    if owner == "re":
        return (yield from regexes.call_function(frame, member, args, kwargs))
    if name.startswith(GENERATED):
        return (yield from declarations.dataclass_method(frame, member, args, kwargs))
    if is_built_in_method(callee) and args:
        cls = args[0] if member == "__new__" else type_of(args[0])
        is_deque = owner == "list" and is_a(args[0], "collections.deque")
        if member == "__init_subclass__" or is_deque or Library(owner) in lineage(cls):
            return (yield from methods.call(frame, args[0], member, args[1:], kwargs, owner))
    if name in ("sys.exit", "exit", "quit"):
        raise Thrown(Instance(Library("SystemExit"), arguments=tuple(args)))
    raise unknowable(callee)


def _compute(frame: Frame, name: str, args: Args, kwargs: Named) -> Walk[Object]:
    if not args and not kwargs and name in _EMPTY:
        return _EMPTY[name]()
    first = args[0] if args else None
    if method := special(frame, first, f"__{name.removeprefix('math.')}__"):
        return (yield from calls.run(frame, method, *args))
    if name == "len" and isinstance(first, View):
        args[0] = first.mapping
    elif name == "len" and isinstance(first, Cursor | Instance) and not is_data(first):
        raise error("TypeError")
    elif name in _CONSUMING and args:
        if frame.world.steps_into_calls and special(frame, first, "__len__"):
            raise Abstention("Whether Python asks this object for its length is up to Python.")
        args[0] = yield from gather(frame, first)
        if name in ("list", "tuple") and len(args) == 1 and args[0] is not first:
            return args[0] if name == "list" else tuple(args[0])
        if name == "sum" and not is_plain(args):
            return (yield from calls.substitute(frame, substitutes.total, *args, *kwargs.values()))
        if (
            name in ("set", "dict.fromkeys")
            and is_data(args[0])
            and needs_walking(frame, bare(args[0]))
        ):
            raise Abstention("The items define their own equality, which the model cannot see.")
    require_known(*args[:1] if name == "dict.fromkeys" else args)
    if not all(map(is_data, args[:1] if name == "dict.fromkeys" else args)):
        raise Abstention(f"The model knows {name} only for built-in data.")
    return frame.ask("call", name, *args, **kwargs)


@_handles("iter next reversed enumerate zip map filter")
def _iterators(frame: Frame, name: str, args: Args, kwargs: Named) -> Walk[Object]:
    if name == "zip" and kwargs == {"strict": False}:
        kwargs = {}
    match name, [*args, *kwargs.values()]:
        case "iter", [iterable]:
            cursor = yield from iterate(frame, iterable)
            return cursor.instance if isinstance(cursor, OwnIterator) else cursor
        case "iter", [_, _]:
            return (yield from calls.call(frame, Library("callable_iterator"), args))
        case "next", [iterator, *default]:
            return (yield from _next(frame, iterator, default))
        case "reversed", [whole]:
            return (yield from _reversed(frame, whole))
        case "enumerate", [iterable, *start] if all(type(each) is int for each in start):
            counter = Indexed(range(start[0] if start else 0, sys.maxsize))
            made = Combined(name, [counter, (yield from iterate(frame, iterable))])
            made.call = (name, (iterable, *start)) if _is_bare(iterable) else None
            return made
        case "zip" | "map" | "filter", _ if not kwargs and (args or name == "zip"):
            sources = []
            for iterable in args if name == "zip" else args[1:]:
                sources.append((yield from iterate(frame, iterable)))
            made = Combined(name, sources, None if name == "zip" else combiner(name, args[0]))
            made.call = (name, tuple(args)) if name == "zip" and all(map(_is_bare, args)) else None
            return made
    return MISSING


def _is_bare(value: Object) -> bool:
    return is_data(value) and not isinstance(value, Instance | set | frozenset)


def _reversed(frame: Frame, whole: Object) -> Walk[Object]:
    if method := special(frame, whole, "__reversed__"):
        return (yield from calls.run(frame, method, whole))
    if special(frame, whole, "__getitem__") and not isinstance(whole, list | dict):
        return (yield from calls.call(frame, Library("reversed.by_index"), [whole]))
    if not isinstance(whole, list | tuple | str | bytes | range | dict | View):
        return MISSING
    items = (yield from drain(frame, bare(whole))) if isinstance(whole, dict | View) else whole
    names: dict[object, str] = {
        list: "list_reverseiterator",
        range: "range_iterator",
        dict: "dict_reversekeyiterator",
    }
    backward = Indexed(items, len(items) - 1, -1, names.get(type(whole), "reversed"))
    backward.call = ("reversed", (bare(items),))
    return backward


def _next(frame: Frame, iterator: Object, default: Args) -> Walk[Object]:
    if method := special(frame, iterator, "__next__"):
        if not default:
            return (yield from calls.run(frame, method, iterator))
        iterator = OwnIterator(iterator)
    if not isinstance(iterator, Cursor):
        require_known(iterator)
        raise error("TypeError")
    if (item := (yield from iterator.advance(frame))) is not END:
        return item
    if default:
        return default[0]
    raise iterator.stop()


def combiner(name: str, function: Object) -> Callable[[Frame, tuple[Object, ...]], Walk[Object]]:
    return partial(_mapped if name == "map" else _filtered, function)


def _mapped(function: Object, frame: Frame, row: tuple[Object, ...]) -> Walk[Object]:
    return (yield from calls.call(frame, function, row))


def _filtered(function: Object, frame: Frame, row: tuple[Object, ...]) -> Walk[Object]:
    verdict = row[0] if function is None else (yield from calls.call(frame, function, row))
    return row[0] if (yield from operators.truth(frame, verdict)) else END


@_handles("print str repr ascii format _warnings.warn")
def _texts(frame: Frame, name: str, args: Args, kwargs: Named) -> Walk[Object]:
    match name, args:
        case "print", _:
            yield from formatting.print_values(frame, args, kwargs)
            return None
        case "str" | "repr" | "ascii", [value] if not kwargs:
            if type(value) is str:
                return frame.ask("call", name, value)
            return (yield from formatting.to_text(frame, value, name))
        case "_warnings.warn", _:
            frame.world.calculator.assume("that the warning is not made an error", 0.85)
            return None
        case "format", [value] | [value, str()]:
            return (yield from formatting.formatted(frame, value, "".join(args[1:])))
    return MISSING


@_handles("sorted min max bool any all dict frozenset slice")
def _reductions(frame: Frame, name: str, args: Args, kwargs: Named) -> Walk[Object]:
    match name, args:
        case "sorted", [iterable]:
            return (yield from ordering.sort(frame, iterable, kwargs))
        case "min" | "max", [_, *_]:
            return (yield from ordering.extreme(frame, name, args, kwargs))
        case "bool", [value] if isinstance(value, Instance) or not is_data(value):
            return (yield from operators.truth(frame, value))
        case "any" | "all", [iterable] if not is_plain(iterable):
            # These stop early, which the program's generator will notice.
            cursor = yield from iterate(frame, iterable)
            while (item := (yield from cursor.advance(frame))) is not END:
                if (yield from operators.truth(frame, item)) == (name == "any"):
                    return name == "any"
            return name == "all"
        case "dict", [] | [_] if kwargs or not is_plain(args):
            return (yield from containers.as_dict(frame, args, kwargs))
        case "frozenset", [] | [_]:
            return frozenset((yield from _compute(frame, "set", args, kwargs)))
        case "slice", [_, *_] if len(args) < 4:
            return slice(*args)
    return MISSING


_INSPECTED = {
    "inspect.isclass": "type",
    **{f"inspect.is{name}": name for name in ("function", "generator", "method", "module")},
}


@_handles("type isinstance issubclass callable super id hash method " + " ".join(_INSPECTED))
def _classes(frame: Frame, name: str, args: Args, kwargs: Named) -> Walk[Object]:
    match name, args:
        case "type", [value]:
            return type_of(value)
        case "isinstance", [value, wanted]:
            return is_instance(frame, value, wanted)
        case "issubclass", [cls, wanted] if is_class(cls):
            return any(is_subclass(frame, cls, each) for each in alternatives(wanted))
        case _, [value] if name in _INSPECTED:
            return is_subclass(frame, type_of(value), Library(_INSPECTED[name]))
        case "method", [function, receiver]:
            return Method(receiver, function)
        case "callable", [value]:
            return calls.is_callable(frame, value)
        case "super", [Class() | Library() as cls, receiver]:
            return Super(cls, receiver)
        case "super", []:
            return _bare_super(frame)
        case "hash", [value] if method := special(frame, value, "__hash__"):
            return (yield from calls.run(frame, method, value))
        case "hash", [value]:
            containers.hashable(frame, value)
            return gap("A hash differs from one run to the next.", Library("int"))
        case "id", [_]:
            return gap("An object's address is up to Python.", Library("int"))
    return MISSING


@_handles(f"decimal.Decimal {Library.of(parts_of).name} {Library.of(made_of).name}")
def _quantities(frame: Frame, name: str, args: Args, kwargs: Named) -> Walk[Object]:
    yield from ()
    match name.rpartition(".")[2], args:
        case "Decimal", [literal] if not kwargs:
            return quantities.written_decimal(literal) or MISSING
        case "parts_of", [value]:
            return quantities.parts_of(frame, value)
        case "made_of", [kind, *numbers]:
            return quantities.made_of(frame, kind, numbers)
    return MISSING


_TOKENS = {
    "object": "object",
    "_thread.allocate_lock": "_thread.lock",
    **dict.fromkeys(("_thread.RLock", "threading.RLock"), "_thread.RLock"),
}


@_handles(" ".join(_TOKENS))
def _token(frame: Frame, name: str, args: Args, kwargs: Named) -> Walk[Object]:
    """An object that shows nothing but its identity."""
    yield from ()
    cls = Library(_TOKENS[name])
    text = Opaque(cls.name, f"<{cls.name} object>", f"imagined {next(frame.world.serials)}")
    return Unknown(text, f"The model does not know values of type {cls.name}.", cls)


def _bare_super(frame: Frame) -> Object:
    receiver, owner = frame.receiver, frame.routine.enclosing_class
    for cls in (
        lineage(receiver.cls if isinstance(receiver, Instance) else receiver) if owner else ()
    ):
        assert owner is not None
        if isinstance(cls, Class) and cls.name == owner.qualified_name:
            if cls.routine is None or cls.routine.outline.file == owner.outline.file:
                return Super(cls, receiver)
        elif owner.outline.is_library and getattr(cls, "name", "").endswith(f".{owner.name}"):
            return Super(cls, receiver)
    return MISSING


@_handles("getattr hasattr setattr delattr vars locals")
def _attributes(frame: Frame, name: str, args: Args, kwargs: Named) -> Walk[Object]:
    match name, args:
        case "getattr" | "hasattr", [owner, str(attribute), *default]:
            try:
                found = yield from attributes.get_attribute(frame, owner, attribute)
            except Thrown as thrown:
                if not is_a(thrown.exception, "AttributeError") or (
                    name == "getattr" and not default
                ):
                    raise
                return default[0] if default else False
            if isinstance(found, Library) and (default or name == "hasattr"):
                require_known(found)
            return found if name == "getattr" else True
        case "setattr", [owner, str(attribute), value]:
            return (yield from attributes.set_attribute(frame, owner, attribute, value))
        case "delattr", [owner, str(attribute)]:
            return (yield from attributes.delete_attribute(frame, owner, attribute))
        case "vars" | "locals", [] if frame.routine.is_function:
            return {name: frame.load(name) for name in frame.variables()}
        case "vars", [Instance() as owner]:
            return (yield from attributes.own_attribute(frame, owner, "__dict__"))
    return MISSING


@_handles("property staticmethod classmethod collections.namedtuple")
@_handles("functools.cache functools.lru_cache")
@_handles("dataclasses.field dataclasses.dataclass dataclasses.is_dataclass")
def _declarations(frame: Frame, name: str, args: Args, kwargs: Named) -> Walk[Object]:
    yield from ()
    match name, args, list(kwargs):
        case "property" | "staticmethod" | "classmethod", [function, *setter], [] if len(args) < 3:
            return Descriptor(name, function, *setter)
        case "collections.namedtuple", [str(title), names], [] | ["defaults"] if is_plain(names):
            return declarations.make_named_tuple(title, names, kwargs.get("defaults") or ())
        case "functools.cache" | "functools.lru_cache", [Function() as function], []:
            text = Opaque("object", "<functools._lru_cache_wrapper object>")
            return Library(f"{CACHED}{function.routine.name}", text, body=function)
        case "functools.lru_cache", _, _:
            return Library("functools.cache")
        case "dataclasses.field", [], ["default_factory"]:
            return Descriptor("factory", kwargs["default_factory"])
        case "dataclasses.field", [], ["default"]:
            return kwargs["default"]
        case "dataclasses.dataclass", [], _:
            # Its options are read from the source.
            return Library(name)
        case "dataclasses.dataclass", [Class() as cls], []:
            if frame.world.steps_into_calls and frame.world.dialect.defers_annotations:
                raise Abstention("The predictor does not follow the working out of annotations.")
            declarations.declare_dataclass(cls)
            return cls
        case "dataclasses.is_dataclass", [value], []:
            bases = lineage(value if is_class(value) else type_of(value))
            require_known(*bases)
            return any(getattr(base, "data_fields", None) is not None for base in bases)
    return MISSING
