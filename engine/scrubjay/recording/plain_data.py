"""Rebuild a recorded value as real built-in data."""

from collections.abc import Callable
from typing import Any

from scrubjay.errors import ScrubjayError
from scrubjay.recording.values import Cut, HeapObject, Opaque, Ref, Value

_DEEPEST = 100


class NotPlainData(ScrubjayError):
    """A value is cut, possibly stale, or not made of built-in types alone."""


def plain_data(
    value: Value, lookup: Callable[[Ref], HeapObject], memo: dict[int, object], depth: int = 0
) -> object:
    """`memo` maps object numbers to their copies, which keeps aliases as aliases."""
    if isinstance(value, Cut):
        raise NotPlainData(f"This {value.type_name} was too long to record whole.")
    if isinstance(value, Opaque):
        raise NotPlainData(f"Only the text of this {value.type_name} was recorded.")
    if not isinstance(value, Ref):
        return value
    if value.number in memo:
        return memo[value.number]
    held = lookup(value)
    _check(held, depth)

    def copy(part: Value) -> Any:
        return plain_data(part, lookup, memo, depth + 1)

    try:
        if held.kind == "list":
            items: list[object] = []
            memo[value.number] = items
            items.extend(map(copy, held.items))
        elif held.kind == "dict":
            entries: dict[object, object] = {}
            memo[value.number] = entries
            entries.update((copy(key), copy(item)) for key, item in held.entries)
        else:
            build = {"tuple": tuple, "set": set, "frozenset": frozenset}[held.kind]
            memo[value.number] = build(map(copy, held.items))
    except (NotPlainData, TypeError) as error:
        memo.pop(value.number, None)
        raise NotPlainData(str(error)) from None
    return memo[value.number]


def _check(held: HeapObject, depth: int) -> None:
    if held.type_module != "builtins" or held.type_name != held.kind or held.cls is not None:
        raise NotPlainData(f"A {held.type_name} is not plain data.")
    if held.kind not in ("list", "dict", "tuple", "set", "frozenset"):
        raise NotPlainData(f"A {held.type_name} is not plain data.")
    if held.cut or depth > _DEEPEST:
        raise NotPlainData(f"This {held.type_name} was too large to record whole.")
    if held.stale:
        raise NotPlainData(f"This {held.type_name} is possibly stale.")
