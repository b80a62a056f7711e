"""Splits for long sequences, dicts and sets."""

import itertools
from typing import Any

from scrubjay.prediction.asking.pieces import (
    PIECE,
    Asker,
    Effect,
    OperationFailed,
    Split,
    cut,
    glue,
    is_long,
)

_SIZED = (str, bytes, list, tuple, dict, set, frozenset)
_MOST_ITEMS = 10_000
_SEAM = PIECE // 2


def _length(ask: Asker, whole: Any) -> Effect | None:
    if not is_long(whole, _SIZED):
        return None
    blank = "x" * len(whole) if isinstance(whole, str) else [0] * len(whole)
    lengths = {len(piece): piece for piece in cut(blank)}
    answers = {size: ask.again(piece).value for size, piece in lengths.items()}
    return Effect(ask.total([answers[len(piece)] for piece in cut(blank)]))


def _first_piece(ask: Asker, whole: Any, *rest: Any) -> Effect | None:
    """The rest makes no difference to its truth, its type or its emptying."""
    if not is_long(whole, _SIZED):
        return None
    return ask.again(cut(whole, 2)[0] if isinstance(whole, dict | set) else whole[:2], *rest)


def _around_key(ask: Asker, whole: Any, key: Any, *rest: Any) -> tuple[Any, Any]:
    """Ask about a few neighbours and the key's own entry, if it has one."""
    keys = list(whole) if isinstance(whole, dict) else sorted(whole, key=repr)
    place = keys.index(key) if key in whole else 0
    near = keys[max(place - 1, 0) :][:_SEAM]
    part = {each: whole[each] for each in near} if isinstance(whole, dict) else set(near)
    return part, ask.again(key, part) if ask.name in ("in", "not in") else ask.again(
        part, key, *rest
    )


def _by_key(ask: Asker, whole: Any, key: Any, *rest: Any) -> Effect | None:
    if not is_long(whole, (dict, set)):
        return None
    part, effect = _around_key(ask, whole, key, *rest)
    if effect.changed is None:
        return Effect(effect.value)
    if isinstance(whole, set):
        return Effect(effect.value, (whole - part) | effect.changed)
    kept = {k: v for k, v in whole.items() if k not in part or k in effect.changed}
    return Effect(effect.value, kept | effect.changed)


def _by_index(ask: Asker, whole: Any, index: Any = -1, *rest: Any) -> Effect | None:
    if not is_long(whole) or type(index) is not int:
        return None
    start = min(max(index + len(whole) * (index < 0) - 1, 0), len(whole) - _SEAM)
    stop = start + _SEAM
    nearer = index - start if index >= 0 else index + len(whole) - stop
    effect = ask.again(whole[start:stop], max(min(nearer, PIECE), -PIECE), *rest)
    if effect.changed is None:
        return Effect(effect.value)
    return Effect(effect.value, whole[:start] + effect.changed + whole[stop:])


def _slice(ask: Asker, whole: Any, key: Any) -> Effect | None:
    if not is_long(whole) or not isinstance(key, slice):
        return None
    wanted = range(len(whole))[key]
    parts = [] if wanted else [ask.again(whole[:PIECE], slice(PIECE, None)).value]
    for number, group in itertools.groupby(wanted, lambda index: index // PIECE):
        inside = [index % PIECE for index in group]
        beyond = inside[-1] + (1 if wanted.step > 0 else -1)
        bounds = slice(inside[0], beyond if beyond >= 0 else None, key.step)
        parts.append(ask.again(whole[number * PIECE :][:PIECE], bounds).value)
    return Effect(glue(parts))


def _subscript(ask: Asker, whole: Any, key: Any, *rest: Any) -> Effect | None:
    if isinstance(key, slice):
        return _slice(ask, whole, key) if ask.name == "get" else None
    return _by_key(ask, whole, key, *rest) or _by_index(ask, whole, key, *rest)


def _pop(ask: Asker, whole: Any, *rest: Any) -> Effect | None:
    return (_by_index if isinstance(whole, list) else _by_key)(ask, whole, *rest)


def _append(ask: Asker, whole: Any, item: Any) -> Effect | None:
    if not is_long(whole, list):
        return None
    return Effect(None, whole[:-2] + ask.again(whole[-2:], item).changed)


def _extend(ask: Asker, whole: Any, more: Any) -> Effect | None:
    if isinstance(more, set | frozenset) or not isinstance(whole, list):
        return None
    if not (is_long(whole) or is_long(more)):
        return None
    changed = whole[:]
    for piece in cut(more):
        changed[-2:] = ask.again(changed[-2:], piece).changed
    return Effect(None, changed)


def _concatenate(ask: Asker, left: Any, right: Any) -> Effect | None:
    if type(left) is not type(right) or not (is_long(left) or is_long(right)):
        return None
    seam = ask.again(left[-_SEAM:], right[:_SEAM]).value
    return Effect(left[:-_SEAM] + seam + right[_SEAM:])


def _repeat(ask: Asker, items: Any, times: Any) -> Effect | None:
    items, times = (times, items) if isinstance(items, int) else (items, times)
    if not isinstance(items, str | list | tuple) or not PIECE < len(items) * times <= _MOST_ITEMS:
        return None
    if times < 3:
        return None
    half = ask("binary", "//", times, 2)
    if not 0 < half < times:
        return None
    part = ask.again(items, half).value
    return Effect(glue([part, part, ask.again(items, ask("binary", "%", times, 2)).value]))


def _compare(ask: Asker, left: Any, right: Any) -> Effect | None:
    """The first pair of pieces that differ decides."""
    if isinstance(left, dict | set | frozenset) and ask.name in ("==", "!="):
        return _compare_members(ask, left, right)
    if type(left) is not type(right):
        return None
    if not (is_long(left) or is_long(right)):
        return _compare_items(ask, left, right) if isinstance(left, list | tuple) else None
    *pairs, last = itertools.zip_longest(cut(left), cut(right), fillvalue=left[:0])
    return ask.again(*next((p for p in pairs if not ask("binary", "==", *p)), last))


def _compare_items(ask: Asker, left: Any, right: Any) -> Effect:
    for pair in zip(left, right, strict=False):
        if not ask("binary", "==", *pair):
            return ask.again(*pair)
    return ask.again(ask("call", "len", left), ask("call", "len", right))


def _compare_members(ask: Asker, left: Any, right: Any) -> Effect | None:
    """Dicts or sets of one size are equal if the second has each member of the first."""
    is_dict = isinstance(left, dict)
    if not isinstance(right, dict if is_dict else set | frozenset) or len(left) > 200:
        return None
    if is_dict and (type(left) is not dict or type(right) is not dict):
        return None  # To an `OrderedDict` or a `Counter`, equality means something else.

    def is_shared(key: Any) -> Any:
        found = ask("binary", "in", key, right)
        if not (found and is_dict):
            return found
        theirs = ask("subscript", "get", right, key)
        is_object = theirs is left[key] and not isinstance(theirs, int | str | None)
        return is_object or ask("binary", "==", left[key], theirs)

    same = ask("binary", "==", ask("call", "len", left), ask("call", "len", right))
    return Effect(bool(same and all(map(is_shared, _as_list(ask, left)))) == (ask.name == "=="))


def _membership(ask: Asker, item: Any, whole: Any) -> Effect | None:
    if type(whole) is range and whole.step == 1 and type(item) is int:
        inside = ask("binary", "<=", whole.start, item) and ask("binary", "<", item, whole.stop)
        return Effect(inside == (ask.name == "in"))
    if is_long(whole, (dict, set, frozenset)):
        return Effect(_around_key(ask, whole, item)[1].value)
    if not is_long(whole, (list, tuple)):
        return None
    found = any(ask("binary", "in", item, piece) for piece in cut(whole))
    return Effect(found == (ask.name == "in"))


def _count(ask: Asker, whole: Any, item: Any) -> Effect | None:
    if not is_long(whole, (list, tuple)):
        return None
    return Effect(ask.total(ask.each(cut(whole), item)))


def _first_occurrence(ask: Asker, whole: Any, item: Any) -> Effect | None:
    if not is_long(whole, (list, tuple)):
        return _by_key(ask, whole, item)
    for number, piece in enumerate(cut(whole)):
        if ask("binary", "in", item, piece):
            start, effect = number * PIECE, ask.again(piece, item)
            if ask.name == "index":
                return Effect(ask("binary", "+", start, effect.value))
            return Effect(None, whole[:start] + effect.changed + whole[start + PIECE :])
    raise OperationFailed("ValueError")


def _piecewise(ask: Asker, whole: Any) -> Effect | None:
    if not is_long(whole, (*_SIZED, range)) or len(whole) > _MOST_ITEMS:
        return None
    if isinstance(whole, set | frozenset) and ask.name in ("list", "tuple"):
        return None
    effects = [ask.again(piece) for piece in cut(whole)]
    if ask.name == "reverse":
        return Effect(None, glue([effect.changed for effect in reversed(effects)]))
    values = [effect.value for effect in effects]
    return Effect(glue(values[::-1] if ask.name == "reversed" else values))


def _collect(ask: Asker, whole: Any) -> Effect | None:
    if not isinstance(whole, _SIZED) or not 1 < len(whole) <= 200:
        return None
    members: list[Any] = []
    for item in _as_list(ask, whole):
        members += [] if ask("binary", "in", item, members) else [item]
    return Effect(set(members))


def _combine_sets(ask: Asker, left: Any, right: Any) -> Effect | None:
    """Member by member, by asking whether the other set has it."""
    if type(left) is not set or type(right) is not set or len(left) + len(right) > 200:
        return None
    only_left = {item for item in left if not ask("binary", "in", item, right)}
    if ask.name in ("-", "difference"):
        return Effect(only_left)
    if ask.name in ("&", "intersection"):
        return Effect(left - only_left)
    return Effect(
        (left if ask.name in ("|", "union") else only_left)
        | {item for item in right if not ask("binary", "in", item, left)}
    )


def _zip(ask: Asker, *wholes: Any) -> Effect | None:
    ordered = all(isinstance(whole, str | list | tuple | range) for whole in wholes)
    if not ordered or not any(map(is_long, wholes)):
        return None
    shortest = min(map(len, wholes))
    rows = zip(*(cut(whole[: shortest + 1]) for whole in wholes), strict=False)
    return Effect([pair for row in rows for pair in ask.again(*row).value])


def _enumerate(ask: Asker, whole: Any, start: Any = 0) -> Effect | None:
    if not is_long(whole):
        return None
    pairs = []
    for piece in cut(whole):
        pairs += ask.again(piece, start).value
        start = ask("binary", "+", start, PIECE)
    return Effect(pairs)


def _as_list(ask: Asker, whole: Any) -> list[Any]:
    if isinstance(whole, range):
        return list(ask("call", "list", whole))
    return sorted(whole, key=repr) if isinstance(whole, set | frozenset) else list(whole)


def _sum(ask: Asker, whole: Any, total: Any = 0) -> Effect | None:
    if not isinstance(whole, list | tuple | set | range) or len(whole) < 2 or ask.keywords:
        return None
    for number in _as_list(ask, whole):
        total = ask("binary", "+", total, number)
    return Effect(total)


def _fold(ask: Asker, *operands: Any) -> Effect | None:
    """For `min`, `max`, `any` and `all`, whose answers can be asked about again."""
    whole = operands[0] if len(operands) == 1 else operands
    if not is_long(whole, (*_SIZED, range)):
        return None
    return ask.again(ask.each(cut(_as_list(ask, whole), 4)))


def _extreme(ask: Asker, *operands: Any) -> Effect | None:
    whole = operands[0] if len(operands) == 1 else operands
    if not isinstance(whole, list | tuple) or not 1 < len(whole) <= PIECE:
        return _fold(ask, *operands)
    best = whole[0]
    for item in whole[1:]:
        best = item if ask("binary", "<" if ask.name == "min" else ">", item, best) else best
    return Effect(best)


def _merge(ask: Asker, left: list[Any], right: list[Any]) -> list[Any]:
    symbol = ">" if ask.keywords.get("reverse") else "<"
    merged = []
    while left and right:
        merged.append((right if ask("binary", symbol, right[0], left[0]) else left).pop(0))
    return merged + left + right


def _sorted(ask: Asker, whole: Any) -> Effect | None:
    if not isinstance(whole, _SIZED) or not 1 < len(whole) <= 200:
        return None
    runs = [[item] for item in _as_list(ask, whole)]
    while len(runs) > 1:
        runs = [_merge(ask, pair[0], pair[1]) if pair[1:] else pair[0] for pair in cut(runs, 2)]
    return Effect(None, runs[0]) if ask.name == "sort" else Effect(runs[0])


def _as_items(ask: Asker, whole: Any, *rest: Any) -> Effect | None:
    """The model reads bytes as text, and is surer of a short range than it should be."""
    if type(whole) is not bytes and not (type(whole) is range and len(whole) <= 2 * PIECE):
        return None
    if type(whole) is range and whole and ask.name != "sorted":
        return None
    return None if slice in map(type, rest) else ask.again(list(whole), *rest)


def _splits(kind: str, names: str, split: Split) -> dict[tuple[str, str], Split]:
    return {(kind, name.replace("_", " ")): split for name in names.split()}


AS_LISTS = {
    **_splits("call", "all any bool len list max min set sorted sum tuple", _as_items),
    ("subscript", "get"): _as_items,
}
SPLITS: dict[tuple[str, str], Split] = {
    **_splits("call", "len", _length),
    **_splits("call", "bool isinstance type", _first_piece),
    **_splits("unary", "not", _first_piece),
    **_splits("method", "clear", _first_piece),
    **_splits("subscript", "get set del", _subscript),
    **_splits("method", "get setdefault add discard", _by_key),
    **_splits("method", "insert", _by_index),
    **_splits("method", "pop", _pop),
    **_splits("method", "append", _append),
    **_splits("method", "extend", _extend),
    **_splits("binary", "+", _concatenate),
    **_splits("binary", "*", _repeat),
    **_splits("binary", "== != < <= > >=", _compare),
    **_splits("binary", "in not_in", _membership),
    **_splits("method", "count", _count),
    **_splits("method", "index remove", _first_occurrence),
    **_splits("call", "list tuple dict reversed", _piecewise),
    **_splits("call", "set", _collect),
    **_splits("binary", "| & - ^", _combine_sets),
    **_splits("method", "union intersection difference", _combine_sets),
    **_splits("method", "copy reverse keys values items", _piecewise),
    **_splits("call", "zip", _zip),
    **_splits("call", "enumerate", _enumerate),
    **_splits("call", "sum", _sum),
    **_splits("call", "any all", _fold),
    **_splits("call", "min max", _extreme),
    **_splits("call", "sorted", _sorted),
    **_splits("method", "sort", _sorted),
}
