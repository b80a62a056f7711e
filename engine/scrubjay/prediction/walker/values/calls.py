"""Calling anything: functions, classes, built-ins, and methods of plain data."""

from collections.abc import Callable, Mapping, Sequence
from typing import cast

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.asking.stand_ins import is_plain
from scrubjay.prediction.walker.frames import Frame, Walk, error
from scrubjay.prediction.walker.library.reading import READ, function_for, name_stood_for
from scrubjay.prediction.walker.library.substitutes import BY_NAME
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
    extended_type,
    extending,
    is_exception_class,
    lineage,
)
from scrubjay.prediction.walker.values import built_ins, declarations, methods
from scrubjay.prediction.walker.values.classes import is_abstract, metaclass_defines, type_of
from scrubjay.prediction.walker.values.entering import enter
from scrubjay.prediction.walker.values.iteration import Generator
from scrubjay.prediction.walker.values.members import (
    class_member,
    is_built_in_method,
    new_frame,
    require_known,
    special,
    unknowable,
)

Keywords = Mapping[str, Object]

_IMMUTABLE_TYPE = 1 << 8
_CACHED_IS_PURE = 0.89


def call(
    frame: Frame, callee: Object, arguments: Sequence[Object], keywords: Keywords | None = None
) -> Walk[Object]:
    keywords = keywords or {}
    if isinstance(callee, Method) and not isinstance(callee.function, str):
        callee, arguments = callee.function, [callee.receiver, *arguments]
    if isinstance(callee, Function):
        inner = new_frame(frame, callee, arguments, keywords)
        return Generator(inner) if callee.routine.is_generator else (yield from enter(inner))
    if isinstance(callee, Method):
        given = [*arguments], {**keywords}
        return (yield from methods.call(frame, callee.receiver, callee.function, *given))
    if isinstance(callee, Class):
        return (yield from _instantiate(frame, callee, arguments, keywords))
    if isinstance(callee, Library):
        return (yield from _call_library(frame, callee, arguments, keywords))
    if method := special(frame, callee, "__call__"):
        return (yield from call(frame, method, [callee, *arguments], keywords))
    if isinstance(callee, Descriptor) and callee.kind == "staticmethod":
        return (yield from call(frame, callee.function, arguments, keywords))
    require_known(callee)
    raise error("TypeError")


def run(frame: Frame, function: Object, *arguments: Object) -> Walk[Object]:
    return call(frame, function, arguments)


def substitute(frame: Frame, function: Callable[..., object], *arguments: Object) -> Walk[Object]:
    """Walk one of the functions in `library.substitutes`."""
    return call(frame, Library.of(function), arguments)


def _call_library(
    frame: Frame, callee: Library, arguments: Sequence[Object], keywords: Keywords
) -> Walk[Object]:
    if callee.name.endswith(".registry.abstain"):
        raise Abstention(arguments[0])
    if callee.name.startswith(CACHED):
        return (yield from _call_cached(frame, callee.body, arguments, keywords))
    if not built_ins.has_own_rule(callee) and (function := function_for(callee)):
        result = yield from call(frame, function, arguments, keywords)
        if function.routine.is_generator and (name := name_stood_for(callee)):
            result.type_name = name.removesuffix(".from_iterable").removesuffix(".by_index")
        return result
    if is_exception_class(callee) and callee.builtin_type:
        return Instance(callee, arguments=tuple(arguments))
    if is_followed(callee):
        return (yield from _instantiate(frame, callee, arguments, keywords))
    return (yield from built_ins.call(frame, callee, list(arguments), dict(keywords)))


def _call_cached(
    frame: Frame, function: Object, arguments: Sequence[Object], keywords: Keywords
) -> Walk[Object]:
    """What the real cache holds is not recorded. For a pure function, only the steps differ."""
    world = frame.world
    if world.steps_into_calls and world.iterators:
        raise Abstention("The recording does not show whether this call is in the cache.")
    world.calculator.assume("that a cached function has no other effect", _CACHED_IS_PURE)
    if not is_plain([*arguments, *keywords.values()]):
        return (yield from call(frame, function, arguments, keywords))
    key = (function.routine, repr((*arguments, keywords)))
    if key not in world.cached_results:
        world.cached_results[key] = yield from call(frame, function, arguments, keywords)
    return world.cached_results[key]


def is_followed(cls: Library) -> bool:
    """Whether a library's class is one whose objects the walker can hold, with their fields."""
    real = cls.real
    if not isinstance(real, type):
        return False
    is_in_python = not real.__flags__ & _IMMUTABLE_TYPE
    return f"{cls.name}.__init__" in BY_NAME or (is_in_python and real.__module__ in READ)


def _instantiate(
    frame: Frame, cls: Class | Library, arguments: Sequence[Object], keywords: Keywords
) -> Walk[Object]:
    if isinstance(cls, Class) and metaclass_defines(frame, cls, "__call__"):
        return (yield from declarations.member_with_value(frame, cls, arguments))
    if isinstance(cls, Class) and is_abstract(cls):
        raise error("TypeError")
    maker = class_member(frame, cls, "__new__")
    maker = maker.function if isinstance(maker, Descriptor) else maker
    owner = Library(maker.name.removesuffix(".__new__")) if isinstance(maker, Library) else None
    if owner and (owner.builtin_type or is_followed(owner)) and not function_for(maker):
        instance = yield from blank(frame, cls, arguments, keywords)
    else:
        instance = yield from call(frame, maker, [cls, *arguments], keywords)
        require_known(instance)
    if not isinstance(instance, Instance) or cls not in lineage(instance.cls):
        return instance
    initializer = class_member(frame, instance.cls, "__init__")
    if initializer == Library("object.__init__"):
        if (arguments or keywords) and maker == Library("object.__new__"):
            raise error("TypeError")
        return instance
    if not isinstance(initializer, Function):
        yield from call(frame, initializer, [instance, *arguments], keywords)
        return instance
    inner = new_frame(frame, initializer, [instance, *arguments], keywords)
    yield from enter(inner)
    # If the recording ran `__init__`, it did so on the real object rather than on ours.
    return inner.receiver if isinstance(inner.receiver, Instance) else instance


def blank(
    frame: Frame, cls: Class | Library, arguments: Sequence[Object], keywords: Keywords
) -> Walk[Instance]:
    """What a built-in `__new__` makes. Only an unchangeable type's is given its contents."""
    base = extended_type(cls)
    if base is None:
        return Instance(cls, arguments=tuple(arguments) if is_exception_class(cls) else ())
    if base in (list, dict, set):
        return extending(cls, base())
    data: Object = yield from call(frame, Library.of(base), arguments, keywords)
    if type(data) is not base:
        raise unknowable(data)
    instance = extending(cls, data)
    if base is tuple and (names := class_member(frame, cls, "_fields")) is not MISSING:
        instance.fields |= zip(names, cast(tuple[Object, ...], instance), strict=False)
    return instance


def is_callable(frame: Frame, value: Object) -> bool:
    if isinstance(value, Library) and is_built_in_method(value):
        return True
    cls = type_of(value)
    member = class_member(frame, cls, "__call__")
    if not isinstance(value, Class):
        require_known(member)
    return member is not MISSING
