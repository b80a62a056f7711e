"""New inputs to judge fixes by, made in another way than the ones that `fix` itself tries."""

import ast
import contextlib
import random
from collections.abc import Iterator, Sequence
from typing import Any


def further_inputs(calls: Sequence[str], count: int, seed: int = 0) -> list[str]:
    """Each call is a list of arguments, as a literal. Variations keep the types and the signs."""
    known: list[list[Any]] = []
    for call in calls:
        with contextlib.suppress(ValueError, SyntaxError):
            known.append(ast.literal_eval(call))
    known = [arguments for arguments in known if arguments and len(arguments) == len(known[0])]
    columns = enumerate(zip(*known, strict=True))
    grids = [index for index, values in columns if all(map(_is_grid, values))]
    chance = random.Random(seed)
    found: dict[str, None] = {}
    for _ in range(4 * count if known else 0):
        arguments = list(chance.choice(known))
        for _ in range(chance.choice((1, 1, 2, 3))):
            index = chance.randrange(len(arguments))
            arguments[index] = _varied(arguments[index], [other[index] for other in known], chance)
        if repr(arguments) not in calls and all(_is_grid(arguments[index]) for index in grids):
            found[repr(arguments)] = None
    return list(found)[:count]


def _is_grid(value: Any) -> bool:
    """Rows of one length. A ragged version of it would be no fair input."""
    rows = isinstance(value, list) and all(isinstance(row, list | tuple) for row in value)
    return rows and len({len(row) for row in value}) <= 1


def _parts(values: Sequence[Any]) -> Iterator[Any]:
    for value in values:
        if isinstance(value, dict):
            yield from value.values()
        elif isinstance(value, str | list | tuple | set):
            yield from value


def _varied(value: Any, peers: Sequence[Any], chance: random.Random) -> Any:
    """`peers` are the values seen in the same position."""
    alike = [peer for peer in peers if type(peer) is type(value)] or [value]
    if value is None or isinstance(value, bool) or chance.random() < 0.15:
        return chance.choice(alike)
    if isinstance(value, int | float):
        step = chance.choice((-2, -1, 1, 2, 3)) * (1 if isinstance(value, int) else 0.5)
        varied = value + step if chance.random() < 0.8 else chance.choice(alike) + step
        return varied if varied > 0 or min(alike) < 0 or varied == min(alike) else value
    parts = list(_parts(alike))
    if isinstance(value, dict) and value:
        key = chance.choice(list(value))
        return {**value, key: _varied(value[key], parts, chance)}
    if not parts or not isinstance(value, str | list | tuple):
        return value
    items = list(value)
    at = chance.randrange(len(items)) if items else 0
    resizable = len({len(peer) for peer in alike}) > 1 or len(alike) == 1
    move = chance.choice(("change", "swap", "add", "drop") if resizable else ("change", "swap"))
    if move == "add" or not items:
        items.insert(at, chance.choice(parts))
    elif move == "drop" and len(items) > min(1, *map(len, alike)):
        del items[at]
    elif move == "swap":
        items[at], items[at - 1] = items[at - 1], items[at]
    else:
        text = isinstance(value, str)
        items[at] = chance.choice(parts) if text else _varied(items[at], parts, chance)
    if isinstance(value, list) and all(map(_is_sorted, alike)) and len(alike) > 2:
        with contextlib.suppress(TypeError):
            items.sort()
    return "".join(items) if isinstance(value, str) else type(value)(items)


def _is_sorted(items: list[Any]) -> bool:
    try:
        return items == sorted(items)
    except TypeError:
        return False
