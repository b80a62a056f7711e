"""Random operations on lists, tuples, dicts and sets, and on sequences of any type."""

from typing import Any

from scrubjay_models.training.families import Keywords, OperationFamily, each, family
from scrubjay_models.training.values import Values

FAMILIES: list[OperationFamily] = []


@family(FAMILIES, "call", {"len": 28})
def _length(r: Values, name: str) -> list[Any]:
    return [r.counting() if r.chance(0.02) else r.collection()]


@family(FAMILIES, "subscript", {"get": 45})
def _index(r: Values, name: str) -> list[Any]:
    sequence = r.sequence()
    return [sequence, r.index(len(sequence))]


@family(FAMILIES, "subscript", {"get": 36})
def _slice(r: Values, name: str) -> list[Any]:
    sequence = r.sequence()
    return [sequence, r.cut(len(sequence), steps=0)]


@family(FAMILIES, "subscript", {"get": 12})
def _stepped_slice(r: Values, name: str) -> list[Any]:
    sequence = r.sequence()
    return [sequence, r.cut(len(sequence), steps=1)]


@family(FAMILIES, "subscript", {"set": 12, "del": 3})
def _edit_at(r: Values, name: str) -> list[Any]:
    maker = r.elements()
    items = r.items(5.5, maker)
    if r.chance(0.15):
        return [items, r.cut(len(items), 0.04), *[r.items(2, maker)] * (name == "set")]
    return [items, r.index(len(items)), *[maker()] * (name == "set")]


@family(FAMILIES, "binary", {"+": 22})
def _concatenate(r: Values, name: str) -> list[Any]:
    if r.chance(0.7):
        return r.sample([r.text(), r.one_of(r.character, r.word, r.text, str)()], 2)
    maker = r.one_of(r.items, r.items, r.row)
    return [maker(), maker(2)]


@family(FAMILIES, "binary", {"*": 6})
def _repeat(r: Values, name: str) -> list[Any]:
    unit = r.one_of(r.character(), r.word(), r.text(typical=5), [r.scalar()], r.items(2))
    count = r.one_of(r.between(-1, 5), r.between(1, 4), r.size(6))
    return [unit, count] if r.chance(0.85) else [count, unit]


@family(FAMILIES, "method", {"append": 20, "insert": 8})
def _grow(r: Values, name: str) -> list[Any]:
    maker = r.elements()
    items = r.items(5.5, maker) if r.chance(0.9) else []
    new = r.anything() if r.chance(0.2) else maker()
    return [items, new] if name == "append" else [items, r.index(len(items) + 1), new]


@family(FAMILIES, "method", {"extend": 4})
def _extend(r: Values, name: str) -> list[Any]:
    return [r.items(), r.one_of(r.items, r.items, r.items, r.collection)()]


@family(FAMILIES, "method", {"pop": 12})
def _pop(r: Values, name: str) -> list[Any]:
    items = r.items(5.5, r.character if r.chance(0.15) else None)
    return [items, *[r.index(len(items))] * r.chance(0.6)]


@family(FAMILIES, "method", {"remove": 6, "index": 6, "count": 7})
def _look_up(r: Values, name: str) -> list[Any]:
    maker = r.elements()
    items = r.items(5.5, maker)
    sought = r.member_of(items, maker, 0.8)
    if name == "index" and r.chance(0.08):
        return [items, sought, r.index(len(items))]
    return [tuple(items) if name != "remove" and r.chance(0.1) else items, sought]


@family(FAMILIES, "binary", {"in": 14, "not in": 7})
def _contains(r: Values, name: str) -> list[Any]:
    maker = r.keys()
    if r.chance(0.03):
        return [r.small(), r.counting()]
    collection = r.one_of(r.items, r.items, r.mapping, r.mapping, r.members)(4, maker)
    if type(collection) is list and r.chance(0.2):
        collection = tuple(collection)
    return [r.member_of(collection, maker, 0.45), collection]


@family(FAMILIES, "method", {"reverse": 4})
def _whole_list(r: Values, name: str) -> list[Any]:
    return [r.items(5.5, r.character if r.chance(0.15) else None)]


@family(FAMILIES, "method", each(2, "clear copy"))
def _mutable(r: Values, name: str) -> list[Any]:
    return [r.one_of(r.items, r.items, r.mapping, r.mapping, r.members)()]


@family(FAMILIES, "method", {"sort": 5})
@family(FAMILIES, "call", {"sorted": 7, "min": 4, "max": 5})
def _order(r: Values, name: str) -> list[Any]:
    items: Any = r.items(r.one_of(2, 2, 4), r.scalar if r.chance(0.02) else r.ordered())
    if name != "sort" and r.chance(0.22):
        items = r.one_of(r.text(typical=6), r.word(), tuple(items), set(items), r.mapping())
    if name.startswith("sort") and r.chance(0.25):
        return [items, Keywords(reverse=r.chance(0.9))]
    return [items, Keywords(default=r.scalar())] if name[0] == "m" and r.chance(0.04) else [items]


@family(FAMILIES, "call", {"list": 9, "tuple": 2, "set": 4, "reversed": 4, "enumerate": 3})
def _convert(r: Values, name: str) -> list[Any]:
    if name in ("list", "tuple", "set") and r.chance(0.05):
        return []
    collection = r.counting() if r.chance(0.12) else r.collection()
    if name == "enumerate":
        collection = collection[:14] if type(collection) in (str, list, tuple) else collection
        return [collection, *[r.one_of(1, 1, Keywords(start=1), r.small())] * r.chance(0.2)]
    return [collection]


@family(FAMILIES, "call", {"zip": 2})
def _zip(r: Values, name: str) -> list[Any]:
    return [r.sequence()[:10] for _ in range(r.one_of(2, 2, 2, 2, 2, 3))]


@family(FAMILIES, "call", each(2, "any all"))
def _quantify(r: Values, name: str) -> list[Any]:
    odds = r.one_of(0, 0.1, 0.5, 0.9, 1)
    return [r.items(5, None if r.chance(0.2) else lambda: r.chance(odds))]


@family(FAMILIES, "subscript", {"get": 14, "set": 14, "del": 2.5})
def _key(r: Values, name: str) -> list[Any]:
    maker = r.keys()
    mapping = r.mapping(3.5, maker)
    key = r.member_of(mapping, maker, 0.45 if name == "set" else 0.88)
    return [mapping, key, *[r.one_of(r.small(), r.anything())] * (name == "set")]


@family(FAMILIES, "method", {"get": 8, "pop": 4, "setdefault": 2.5})
def _key_or_default(r: Values, name: str) -> list[Any]:
    maker = r.keys()
    mapping = r.mapping(3.5, maker)
    default = r.one_of(0, 0, None, [], r.anything())
    return [mapping, r.member_of(mapping, maker, 0.55), *[default] * r.chance(0.6)]


@family(FAMILIES, "method", {"items": 5, "keys": 3, "values": 3, "popitem": 2})
def _view(r: Values, name: str) -> list[Any]:
    return [r.mapping()]


@family(FAMILIES, "method", {"update": 3.5})
@family(FAMILIES, "binary", {"|": 0.4})
def _merge(r: Values, name: str) -> list[Any]:
    maker, value = r.keys(), r.one_of(r.small, r.small, r.word, r.scalar)
    mapping = {key: value() for key in r.items(2.5, maker)}
    other = {r.member_of(mapping, maker, 0.3): value() for _ in range(r.size(1.2))}
    return [mapping, list(other.items()) if name == "update" and r.chance(0.1) else other]


@family(FAMILIES, "call", {"dict": 4})
def _make_dict(r: Values, name: str) -> list[Any]:
    value = r.one_of(r.small, r.word, r.scalar)
    pairs = [(key, value()) for key in r.items(2.5, r.keys())]
    return r.choice([[pairs], [pairs], [dict(pairs)], [dict(pairs)], []])


@family(FAMILIES, "call", {"dict.fromkeys": 1.5})
@family(FAMILIES, "method", {"fromkeys": 0.6})
def _from_keys(r: Values, name: str) -> list[Any]:
    keys = r.one_of(r.items(3, r.keys()), r.items(3, r.keys()), r.word(), r.mapping(2))
    receiver = [r.one_of({}, r.mapping(2))] * (name == "fromkeys")
    return [*receiver, keys, *[r.one_of(0, r.anything())] * r.chance(0.6)]


@family(FAMILIES, "method", {"add": 4, "discard": 1, "remove": 1})
def _member(r: Values, name: str) -> list[Any]:
    maker = r.keys()
    members = r.members(4, maker)
    return [members, r.member_of(members, maker, 0.3 if name == "add" else 0.7)]


@family(FAMILIES, "binary", each(1.5, "& | -") | each(0.5, "^ <= >="))
@family(FAMILIES, "method", each(0.8, "union intersection difference update issubset"))
@family(FAMILIES, "method", each(0.2, "symmetric_difference issuperset isdisjoint"))
def _two_sets(r: Values, name: str) -> list[Any]:
    maker = r.keys()
    members, shared = r.members(3, maker), r.one_of(0.3, 0.6, 1)
    return r.sample([members, {r.member_of(members, maker, shared) for _ in range(r.size(3))}], 2)


@family(FAMILIES, "binary", {"+": 1.5} | each(0.4, "- * / < > in"))
@family(FAMILIES, "subscript", each(0.7, "get set"))
@family(FAMILIES, "method", each(0.2, "append split upper lower strip count pop add"))
@family(FAMILIES, "call", each(0.3, "len int list sum abs"))
def _mistyped(r: Values, name: str) -> list[Any]:
    alone = name in ("split", "upper", "lower", "strip", "pop", "len", "int", "list", "sum", "abs")
    count = 1 if alone else 3 if name == "set" else 2
    operands = [r.anything() for _ in range(count)]
    if name == "*":
        # A sequence times a large number would fill the memory.
        return [each % 20 if type(each) is int else each for each in operands]
    return operands
