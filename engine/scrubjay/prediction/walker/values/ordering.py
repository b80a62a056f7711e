"""`sorted`, `sort`, `min` and `max`, which may call the program's own keys and comparisons."""

from collections.abc import Sequence

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.asking.stand_ins import is_plain
from scrubjay.prediction.walker.frames import Frame, Walk, error
from scrubjay.prediction.walker.objects import MISSING, Object
from scrubjay.prediction.walker.values import calls, operators
from scrubjay.prediction.walker.values.iteration import drain, gather


def _keys(frame: Frame, items: Sequence[Object], key: Object) -> Walk[list[Object]]:
    keys = []
    for item in items:
        keys.append(item if key is None else (yield from calls.call(frame, key, [item])))
    return keys


def _precedes(frame: Frame, symbol: str, left: Object, right: Object) -> Walk[bool]:
    return (
        yield from operators.truth(frame, (yield from operators.binary(frame, symbol, left, right)))
    )


def _item_with_key(items: list[Object], keys: list[Object], chosen: Object) -> Object:
    """Take out the first item whose key the model named."""
    if chosen not in keys:
        raise Abstention("The model's answer named a key that is not among the keys.")
    index = keys.index(chosen)
    del keys[index]
    return items.pop(index)


def sort(frame: Frame, iterable: Object, keywords: dict[str, Object]) -> Walk[Object]:
    key = keywords.pop("key", None)
    values = yield from gather(frame, iterable)
    if key is None and is_plain(values):
        return frame.ask("call", "sorted", values, **keywords)
    items = yield from drain(frame, values)
    keys = yield from _keys(frame, items, key)
    if is_plain(keys):
        order = frame.ask("call", "sorted", keys, **keywords)
        if not isinstance(order, list):
            raise Abstention("The model's answer to a sort was not a list.")
        return [_item_with_key(items, keys, chosen) for chosen in order]
    symbol = ">" if (yield from operators.truth(frame, keywords.get("reverse"))) else "<"
    placed: list[int] = []
    for index in range(len(items)):
        place = len(placed)
        while place and (yield from _precedes(frame, symbol, keys[index], keys[placed[place - 1]])):
            place -= 1
        placed.insert(place, index)
    return [items[index] for index in placed]


def extreme(
    frame: Frame, name: str, arguments: list[Object], keywords: dict[str, Object]
) -> Walk[Object]:
    key = keywords.pop("key", None)
    if len(arguments) == 1:
        arguments = [(yield from gather(frame, arguments[0]))]
    if key is None and is_plain(arguments):
        return frame.ask("call", name, *arguments, **keywords)
    items = (yield from drain(frame, arguments[0])) if len(arguments) == 1 else arguments
    if not items:
        if (default := keywords.get("default", MISSING)) is MISSING:
            raise error("ValueError")
        return default
    keys = yield from _keys(frame, items, key)
    if is_plain(keys):
        return _item_with_key(items, keys, frame.ask("call", name, keys))
    best = 0
    for index in range(1, len(items)):
        if (yield from _precedes(frame, ">" if name == "max" else "<", keys[index], keys[best])):
            best = index
    return items[best]
