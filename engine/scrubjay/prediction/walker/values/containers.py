"""Methods of strings, numbers and containers, those of `collections` put in terms of plain ones."""

from scrubjay.prediction.asking.stand_ins import is_data, is_plain
from scrubjay.prediction.walker.frames import Frame, Walk
from scrubjay.prediction.walker.objects import Deque, Instance, Library, Object, Table, View
from scrubjay.prediction.walker.values import calls, ordering
from scrubjay.prediction.walker.values.formatting import to_text
from scrubjay.prediction.walker.values.iteration import END, Generator, drain, gather, is_lazy
from scrubjay.prediction.walker.values.members import unknowable
from scrubjay.prediction.walker.values.operators import (
    binary,
    has_own_equality,
    require_known,
    subscript,
    truth,
)

_KEEP_THEIR_ARGUMENTS = {"append", "insert", "add", "get", "setdefault", "pop", "appendleft"}
_DEQUE_AS_LIST = {"append", "pop", "extend", "insert", "remove", "count", "index", "clear"}
_TABLE_AS_DICT = {"get", "pop", "setdefault", "clear"}


def call_method(
    frame: Frame, receiver: Object, name: str, arguments: list[Object], keywords: dict[str, Object]
) -> Walk[Object]:
    if isinstance(receiver, dict) and name in ("keys", "values", "items") and not arguments:
        return View(receiver, name)
    if name == "sort" and type(receiver) is list and ("key" in keywords or not is_plain(receiver)):
        receiver[:] = yield from ordering.sort(frame, receiver, keywords)
        return None
    if name == "extend" and arguments and isinstance(arguments[0], Generator):
        # The generator can see the list grow.
        while (item := (yield from arguments[0].advance(frame))) is not END:
            frame.ask("method", "append", receiver, item)
        return None
    if name not in _KEEP_THEIR_ARGUMENTS:
        for index, argument in enumerate(arguments):
            if is_lazy(argument):
                arguments[index] = yield from gather(frame, argument)
            elif name == "format" and isinstance(argument, Instance):
                arguments[index] = yield from to_text(frame, argument)
        require_known(*arguments)
    compared = name in ("add", "remove", "discard", "index", "count", "get", "setdefault")
    if compared and arguments and has_own_equality(frame, arguments[0]):
        raise unknowable(Library(f"{name} with the program's own equality"))
    if isinstance(receiver, Deque):
        name, arguments = _as_list_method(name, arguments)
    elif isinstance(receiver, Table) and name not in _TABLE_AS_DICT:
        return (yield from _table_method(frame, receiver, name, arguments))
    return frame.ask("method", name, receiver, *arguments, **keywords)


def _as_list_method(name: str, arguments: list[Object]) -> tuple[str, list[Object]]:
    if name in ("popleft", "appendleft"):
        return "pop" if name == "popleft" else "insert", [0, *arguments]
    if name not in _DEQUE_AS_LIST:
        raise unknowable(Library(f"deque.{name}"))
    return name, arguments


def _table_method(frame: Frame, table: Table, name: str, arguments: list[Object]) -> Walk[Object]:
    match table.type_name, name, arguments:
        case "Counter", "update", [source] if not isinstance(source, dict):
            return (yield from _tally(frame, table, source))
        case "Counter", "most_common", _:
            pairs = yield from gather(frame, View(table, "items"))
            options = {"key": Library("operator.second"), "reverse": True}
            ranked = yield from ordering.sort(frame, pairs, options)
            if not arguments:
                return ranked
            return frame.ask("subscript", "get", ranked, slice(arguments[0]))
        case "defaultdict" | "OrderedDict", "update", _:
            return frame.ask("method", name, table, *arguments)
    raise unknowable(Library(f"{table.type_name}.{name}"))


def _tally(frame: Frame, counter: Table, source: Object) -> Walk[None]:
    for item in (yield from drain(frame, source)):
        count = frame.ask("method", "get", counter, item, 0)
        yield from subscript(frame, "set", counter, item, (yield from binary(frame, "+", count, 1)))


def get_item(frame: Frame, container: Object, key: Object) -> Walk[Object]:
    """`container[key]`, where a `defaultdict` or `Counter` may supply what is missing."""
    lenient = isinstance(container, Table) and container.type_name != "OrderedDict"
    if lenient and not (yield from truth(frame, (yield from binary(frame, "in", key, container)))):
        if container.type_name == "Counter":
            return 0
        if container.factory is not None:
            value = yield from calls.call(frame, container.factory, ())
            yield from subscript(frame, "set", container, key, value)
            return value
    return (yield from subscript(frame, "get", container, key))


def construct(frame: Frame, name: str, arguments: list[Object]) -> Walk[Object]:
    """Make a `deque`, `defaultdict`, `Counter` or `OrderedDict`."""
    if name == "deque" and len(arguments) < 2:
        return Deque((yield from drain(frame, arguments[0])) if arguments else ())
    table = Table()
    table.type_name = name
    if name == "defaultdict" and arguments:
        table.factory = arguments.pop(0)
    if name == "deque" or not all(is_data(each) or is_lazy(each) for each in arguments):
        raise unknowable(Library(f"collections.{name}"))
    for source in arguments:
        if name == "Counter" and not isinstance(source, dict):
            yield from _tally(frame, table, source)
        else:
            frame.ask("method", "update", table, (yield from gather(frame, source)))
    return table
