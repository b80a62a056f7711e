"""Subscripts, membership, and the methods of strings, numbers and containers."""

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.asking.stand_ins import is_data, is_plain
from scrubjay.prediction.walker.frames import Frame, Thrown, Walk, error
from scrubjay.prediction.walker.library.substitutes import containers as substitutes
from scrubjay.prediction.walker.objects import (
    MISSING,
    Class,
    Instance,
    Library,
    Method,
    Object,
    Regex,
    RegexMatch,
    View,
    gap,
    is_a,
)
from scrubjay.prediction.walker.values import calls, formatting, operators, ordering
from scrubjay.prediction.walker.values.equality import needs_walking
from scrubjay.prediction.walker.values.iteration import END, Cursor, Generator, gather
from scrubjay.prediction.walker.values.members import (
    class_member,
    enum_members,
    require_known,
    special,
    unknowable,
)

_KEEP_THEIR_ARGUMENTS = {"append", "insert", "add", "get", "setdefault", "pop"}
_BY_KEY = {"add", "remove", "discard", "get", "setdefault", "pop"}
_BY_EQUALITY = {
    "index": substitutes.index,
    "count": substitutes.count,
    "remove": substitutes.remove,
}
_CONSUMING = {
    "extend", "join", "update", "union", "intersection", "difference", "symmetric_difference",
    "issubset", "issuperset", "isdisjoint", "difference_update", "intersection_update", "fromkeys",
}  # fmt: skip


def call_method(
    frame: Frame, receiver: Object, name: str, arguments: list[Object], keywords: dict[str, Object]
) -> Walk[Object]:
    """The built-in type's own method, whatever a subclass has put in its place."""
    if isinstance(receiver, dict) and name in ("keys", "values", "items") and not arguments:
        return View(receiver, name)
    if isinstance(receiver, dict) and name == "update":
        for key, value in (yield from as_dict(frame, arguments, keywords)).items():
            yield from built_in_subscript(frame, "set", receiver, key, value)
        return None
    if (
        name == "sort"
        and isinstance(receiver, list)
        and ("key" in keywords or not is_plain(receiver))
    ):
        receiver[:] = yield from ordering.sort(frame, list(receiver), keywords)
        return None
    elif name == "extend" and arguments and isinstance(arguments[0], Generator):
        # The generator can see the list grow.
        while (item := (yield from arguments[0].advance(frame))) is not END:
            frame.ask("method", "append", receiver, item)
        return None
    elif name == "format" and isinstance(receiver, str) and not is_plain([arguments, keywords]):
        return (yield from formatting.fill_template(frame, receiver, arguments, keywords))
    elif name in _BY_KEY and isinstance(receiver, dict | set) and arguments:
        arguments[0] = yield from key_in(frame, receiver, arguments[0])
    elif name in _BY_EQUALITY and isinstance(receiver, list | tuple):
        if len(arguments) == 1 and needs_walking(frame, *receiver, *arguments):
            return (yield from calls.substitute(frame, _BY_EQUALITY[name], receiver, *arguments))
    elif name not in _KEEP_THEIR_ARGUMENTS:
        for index, argument in enumerate(arguments if name in _CONSUMING else ()):
            arguments[index] = yield from gather(frame, argument)
        require_known(*arguments)
        compares = isinstance(receiver, set | frozenset) and arguments
        if compares and needs_walking(frame, *receiver, *arguments):
            raise Abstention("The members define their own equality, which the model cannot see.")
    return frame.ask("method", name, receiver, *arguments, **keywords)


def as_dict(
    frame: Frame, sources: list[Object], more: dict[str, Object]
) -> Walk[dict[Object, Object]]:
    """The entries that `dict(...)`, `update(...)` or `**` takes from a mapping or from pairs."""
    entries: dict[Object, Object] = {}
    for source in sources:
        if isinstance(source, dict) and not special(frame, source, "__iter__"):
            entries |= source
        else:
            entries |= yield from calls.substitute(frame, substitutes.as_dict, source)
    return entries | more


def hashable(frame: Frame, key: Object) -> Object:
    """For a key in a display or a comprehension."""
    if needs_walking(frame, key):
        raise Abstention("This key defines its own equality, which the model cannot see.")
    try:
        hash(key)
    except TypeError:
        raise error("TypeError") from None
    return key


def key_in(frame: Frame, container: Object, key: Object) -> Walk[Object]:
    """The container's own key that equals this one, if the model could not tell; or else `key`."""
    if isinstance(key, Instance) and not is_data(key):
        hashing = class_member(frame, key.cls, "__hash__")
        if hashing is None:
            raise error("TypeError")
        if frame.world.steps_into_calls and special(frame, key, "__hash__"):
            raise Abstention("Which keys get compared depends on their hashes.")
    if type(key) is str or not needs_walking(frame, key):
        return key
    if any(each is key for each in container):
        return key
    require_known(key)
    members = list(container)
    position = yield from calls.substitute(frame, substitutes.find, members, key)
    return key if position is None else members[position]


def contains(frame: Frame, symbol: str, item: Object, container: Object) -> Walk[Object]:
    if method := special(frame, container, "__contains__"):
        found = yield from calls.run(frame, method, container, item)
        return (yield from operators.truth(frame, found)) == (symbol == "in")
    return (yield from built_in_contains(frame, symbol, item, container))


def built_in_contains(frame: Frame, symbol: str, item: Object, container: Object) -> Walk[Object]:
    if isinstance(container, View):
        keys = container.part == "keys"
        container = container.mapping if keys else (yield from gather(frame, container))
    if isinstance(container, dict | set | frozenset):
        item = yield from key_in(frame, container, item)
    elif isinstance(container, list | tuple) and needs_walking(frame, item, *container):
        return (yield from _search(frame, list(container), item)) == (symbol == "in")
    elif not is_data(container):
        return (yield from _search(frame, container, item)) == (symbol == "in")
    elif not isinstance(container, list | tuple) and not is_data(item):
        raise unknowable(item)
    return frame.ask("binary", symbol, item, container)


def _search(frame: Frame, items: Object, item: Object) -> Walk[bool]:
    return (yield from calls.substitute(frame, substitutes.find, items, item)) is not None


def get_item(frame: Frame, container: Object, key: Object) -> Walk[Object]:
    return subscript(frame, "get", container, key)


def subscript(
    frame: Frame, name: str, container: Object, key: Object, value: Object = MISSING
) -> Walk[Object]:
    """`name` is `get`, `set` or `del`."""
    rest = () if value is MISSING else (value,)
    if method := special(frame, container, f"__{name}item__"):
        return (yield from calls.run(frame, method, container, key, *rest))
    if is_data(container):
        return (yield from built_in_subscript(frame, name, container, key, *rest))
    if isinstance(container, RegexMatch) and name == "get":
        return (yield from calls.call(frame, Method(container, "group"), [key]))
    is_by_name = isinstance(container, Class) and type(key) is str
    if is_by_name and key in (members := enum_members(frame, container)):
        return members[key]
    if isinstance(container, Instance | Cursor | View | Regex):
        raise error("TypeError")
    real = container.real if isinstance(container, Library) else None
    if name == "get" and isinstance(real, type) and hasattr(real, "__class_getitem__"):
        # As in `cast(Sequence[str], names)`, where nothing looks at it.
        return gap("The predictor does not follow type hints.")
    raise unknowable(container)


def built_in_subscript(
    frame: Frame, name: str, container: Object, key: Object, *rest: Object
) -> Walk[Object]:
    if isinstance(container, dict):
        key = yield from key_in(frame, container, key)
    elif isinstance(key, slice):
        require_known(key.start, key.stop, key.step)
        if not is_plain((key.start, key.stop, key.step)):
            raise Abstention("The model knows only plain numbers as the bounds of a slice.")
        rest = ((yield from gather(frame, rest[0])),) if rest else ()
    elif not is_data(key):
        raise unknowable(key)
    try:
        return frame.ask("subscript", name, container, key, *rest)
    except Thrown as thrown:
        is_absent = name == "get" and is_a(thrown.exception, "KeyError")
        if not is_absent or not (fallback := special(frame, container, "__missing__")):
            if is_a(thrown.exception, "KeyError") and is_plain(key):
                thrown.exception.arguments = (key,)
            raise
    return (yield from calls.run(frame, fallback, container, key))
