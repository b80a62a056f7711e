"""The parts of a recorded object, in the order that they are shown."""

from collections.abc import Iterator, Mapping

from scrubjay.navigation.variables.changes import Contents, same_value
from scrubjay.navigation.variables.places import Field, Item, Part, Place
from scrubjay.recording.state import State
from scrubjay.recording.text import STALE, differing_fields, is_named_tuple, marked, text_of
from scrubjay.recording.values import HeapObject, Opaque, Ref, Value

TEXT_LIMIT = 80
_PARTS_COMPARED = 100


def part_count(item: HeapObject) -> int:
    return len(_fields(item)) + len(item.entries) + (len(item.items) if _shows_items(item) else 0)


def parts(state: State, item: HeapObject, limit: int) -> Iterator[tuple[str, Part, Value]]:
    """Up to `limit` of each sort, with their labels."""
    if _shows_items(item):
        is_ordered = item.kind not in ("set", "frozenset")
        for index, value in enumerate(item.items[:limit]):
            yield f"[{index}]" if is_ordered else "·", Item(index), value
    for key, value in item.entries[:limit]:
        text = state.text(key, 60)
        yield f"[{text}]", Item(key, text), value
    for name in _fields(item)[:limit]:
        yield name, Field(name), item.fields[name]


def part_text(state: State, place: Place, value: Value, limit: int = TEXT_LIMIT) -> str:
    """Of what a place holds. It is marked if anything above it is possibly stale, and an object
    shows first the fields that tell it from its neighbours."""
    route = place.route(state) if place.path else ()
    owners = [state.object(Ref(number)) for number in place.owners(route)]
    first = differing_fields(owners[-1], state.object) if owners else ()
    return marked(text_of(value, state.object, limit, first), any(each.stale for each in owners))


def differs(state: State, value: Value, other: State, old: Value) -> bool:
    """Whether it is another value, has other parts, or reads otherwise on one line."""
    if not isinstance(value, Ref) or value != old:
        return not same_value(value, old)
    now, then = state.object(value), other.object(value)
    if now.length != then.length or _first_parts(now) != _first_parts(then):
        return True
    if now.grid is not None:
        return not Contents(state, now.number).same_as(Contents(other, now.number))
    texts = {each.text(value, TEXT_LIMIT).removesuffix(STALE) for each in (state, other)}
    return len(texts) > 1


def type_text(state: State, value: Value) -> str:
    if isinstance(value, Ref):
        item = state.object(value)
        if item.grid is not None and item.grid.shape:
            return f"{item.type_name} of {' × '.join(f'{size:,}' for size in item.grid.shape)}"
        return f"{item.type_name} of {item.length:,}" if item.length else item.type_name
    return state.type_name(value)


def is_definition(state: State, value: Value) -> bool:
    """A function, a class or a module: code rather than data."""
    if isinstance(value, Ref):
        return state.object(value).kind in ("function", "class", "module")
    return isinstance(value, Opaque) and bool(value.name)


def data_and_definitions(
    state: State, variables: Mapping[str, Value]
) -> tuple[dict[str, Value], dict[str, Value]]:
    """Data, and definitions. A comprehension's hidden `.0` is neither."""
    data: dict[str, Value] = {}
    definitions: dict[str, Value] = {}
    for name, value in variables.items():
        if name.isidentifier():
            (definitions if is_definition(state, value) else data)[name] = value
    return data, definitions


def _first_parts(item: HeapObject) -> object:
    return item.items[:_PARTS_COMPARED], item.entries[:_PARTS_COMPARED], item.fields


def _shows_items(item: HeapObject) -> bool:
    return item.kind != "class" and not is_named_tuple(item)


def _fields(item: HeapObject) -> list[str]:
    if item.kind in ("deque", "dict") and item.type_module == "collections":
        return []
    return [name for name in item.fields if not (name.startswith("__") and name.endswith("__"))]
