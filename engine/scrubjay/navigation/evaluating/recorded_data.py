"""Recorded values as data that Python's own operators can work on."""

import builtins
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from scrubjay.navigation.evaluating.allowed import FUNCTIONS, words
from scrubjay.navigation.evaluating.array_operands import array_operand
from scrubjay.navigation.evaluating.bounds import Budget, CannotTell
from scrubjay.navigation.evaluating.frame_operands import frame_operand
from scrubjay.navigation.evaluating.operands import OPERATORS, Held, refusal, stand_in
from scrubjay.recording.stand_ins import Member
from scrubjay.recording.state import State
from scrubjay.recording.text import STALE
from scrubjay.recording.values import Cut, HeapObject, LibraryValue, Opaque, Ref, Value

CONTAINERS: dict[str, Callable[[Any], Any]] = {
    "list": list,
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "deque": deque,
    "dict": dict,
}
_DEEPEST = 40
_CODE = ("class", "function", "module")
_IDENTITY = words("__bool__ __eq__ __hash__ __ne__")
_TEXTS = words("__format__ __repr__ __str__")
_LOOKUPS = words(
    """__and__ __contains__ __eq__ __ge__ __getitem__ __gt__ __le__ __lt__ __or__ __rand__ __ror__
    __rsub__ __rxor__ __sub__ __xor__ difference get intersection isdisjoint issubset issuperset
    symmetric_difference union"""
)
_FLAG_OPERATORS = words(
    "__and__ __contains__ __invert__ __iter__ __len__ __or__ __rand__ __ror__ __rxor__ __xor__"
)
_PLAIN_BASES = words("builtins.object abc.ABC typing.Generic")
_SINGLETONS = {"Ellipsis": ..., "NotImplemented": NotImplemented}


class RecordedData:
    """Reads one state within a budget, and remembers which objects it read."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.budget = Budget()
        self.objects_read: set[int] = set()
        self.stale = False
        """Something that was read is possibly stale, and so is all that is worked out from it."""
        self.is_showing = False
        """The result is being written out, so an object may stand as its one-line form."""
        self._depth = 0
        self._operands: dict[Ref | Opaque, Any] = {}

    @property
    def is_copying(self) -> bool:
        return self._depth > 0

    def object(self, ref: Ref) -> HeapObject:
        """For its contents. What merely needs its class uses `state.object`."""
        self.objects_read.add(ref.number)
        item = self.state.object(ref)
        self.stale |= item.stale and item.kind not in _CODE
        return item

    def text(self, value: Value) -> str:
        text = self.state.text(value)
        self.stale |= text.endswith(STALE)
        return text.removesuffix(STALE)

    def lineage(self, item: HeapObject) -> Iterator[HeapObject]:
        """An object, then those of its classes that are the program's own."""
        pending, seen = [item], set()
        while pending:
            current = pending.pop()
            if current.number not in seen:
                seen.add(current.number)
                yield current
                parents = current.items if current.kind == "class" else [current.cls]
                pending += [self.object(p) for p in reversed(parents) if isinstance(p, Ref)]

    def own_members(self, item: HeapObject) -> frozenset[str]:
        """What its class defines beyond the built-in type that it extends."""
        classes = [owner for owner in self.lineage(item) if owner is not item]
        members = frozenset(item.traits.members).union(*(cls.fields for cls in classes))
        if item.traits.ancestry:
            return members
        # Format 1 says nothing about a library's classes.
        bases = {base.name for cls in classes for base in cls.items if isinstance(base, Opaque)}
        if not classes:
            bases = {f"{item.type_module}.{item.type_name}"}
        is_plain = all(
            base in _PLAIN_BASES
            or (item.kind in CONTAINERS and base.startswith(("builtins.", "collections.")))
            for base in bases
        )
        is_named_tuple = item.kind == "tuple" and item.fields
        return members if is_plain or is_named_tuple else members | OPERATORS

    def refuse_own(self, item: HeapObject, *methods: str) -> None:
        """Stop where Python would have called one of its class's methods."""
        for method in sorted(self.own_members(item).intersection(methods)):
            raise refusal(item.type_name, method)

    def whole(self, ref: Ref) -> HeapObject:
        item = self.object(ref)
        if item.cut:
            raise CannotTell(f"Only the start of that {item.type_name} was recorded.")
        return item

    def plain(self, value: Any) -> Any:
        """A real copy where there can be one, and otherwise a `Held`."""
        if isinstance(value, Cut):
            raise CannotTell(f"Only the start of that {value.type_name} was recorded.")
        if not isinstance(value, Ref | Opaque):
            return value
        if isinstance(value, LibraryValue) and not isinstance(value.python, Member):
            return value.python
        if value not in self._operands:
            if self._depth > _DEEPEST:
                raise CannotTell("That value is nested too deeply, or contains itself.")
            self._depth += 1
            try:
                made = self._object(value) if isinstance(value, Ref) else self._opaque(value)
            finally:
                self._depth -= 1
            self._operands[value] = made
        return self._operands[value]

    def _opaque(self, value: Opaque) -> Any:
        if isinstance(value, LibraryValue):
            return self._member(value, value.python)
        if value.text in _SINGLETONS:
            return _SINGLETONS[value.text]
        reason = f"A {value.type_name} is recorded as text only."
        refused = OPERATORS - _IDENTITY if value.name else OPERATORS
        return stand_in(self, value, value.type_name, refused, reason=reason)

    def _member(self, value: Opaque, member: Member) -> Any:
        refused = frozenset(member.overrides) | _TEXTS
        mixed_in = [name for name in member.families if name in FUNCTIONS or name == "bytes"]
        if "Flag" in member.families:
            refused |= _FLAG_OPERATORS | (frozenset() if mixed_in else {"__bool__"})
        if mixed_in and type(member.value).__name__ not in mixed_in:
            return stand_in(self, value, member.class_name, OPERATORS)
        return stand_in(self, value, member.class_name, refused, member.value if mixed_in else None)

    def _object(self, ref: Ref) -> Any:
        item = self.state.object(ref)
        members, name = self.own_members(item), item.type_name
        if item.grid is not None:
            return self._grid(ref, members)
        if item.kind in CONTAINERS:
            container = self._container(self.whole(ref))
            keys = container if isinstance(container, dict | set | frozenset) else ()
            if any(map(_hashes_its_own_way, keys)):
                reason = "Looking up a key here would run its class's __hash__ and __eq__."
                return stand_in(self, ref, name, members | _LOOKUPS, container, reason)
            if name == type(container).__name__ != "defaultdict" and not members:
                return container
            return stand_in(self, ref, name, members | {"__repr__"}, container)
        if name in ("dict_keys", "dict_values", "dict_items") and "of" in item.fields:
            return getattr(dict, name.removeprefix("dict_"))(self.plain(item.fields["of"]))
        if item.kind == "instance" and item.items:
            value = self.plain(item.items[0])
            if not isinstance(value, Held):
                return stand_in(self, ref, name, members, value)
        elif item.kind == "instance" and _is_fully_known(item):
            return stand_in(self, ref, name, members)
        elif item.kind == "exception":
            return stand_in(self, ref, name, members | _TEXTS)
        known = _IDENTITY - {"__bool__"} if item.kind == "other" else _IDENTITY
        if item.kind == "method" or (item.kind == "other" and not _compares_by_identity(item)):
            known = frozenset()
        reason = f"What is inside this {name} was not recorded."
        return stand_in(self, ref, name, OPERATORS - known | members, reason=reason)

    def _grid(self, ref: Ref, members: frozenset[str]) -> Any:
        item = self.object(ref)
        assert item.grid is not None
        if members & (OPERATORS | {"__array_ufunc__", "__array_function__"}):
            reason = f"That would run the code of {item.type_name}."
            return stand_in(self, ref, item.type_name, OPERATORS, reason=reason)
        self.budget.spend(sum(len(column.values) for column in item.grid.columns) // 16)
        build = (
            frame_operand if item.grid.kind in ("DataFrame", "Index", "Series") else array_operand
        )
        return build(item.grid, self.plain)

    def _container(self, item: HeapObject) -> Any:
        self.budget.spend(1 + item.length)
        if item.kind == "deque":
            return deque(
                map(self.plain, item.items), int(item.label) if item.label.isdigit() else None
            )
        if item.kind != "dict":
            return CONTAINERS[item.kind](map(self.plain, item.items))
        entries = {self.plain(key): self.plain(value) for key, value in item.entries}
        for cls in (Counter, OrderedDict):
            if extends(item, f"collections.{cls.__name__}"):
                return cls(entries)
        if extends(item, "collections.defaultdict"):
            return defaultdict(partial(missing_entry, item, None), entries)
        return entries


def extends(item: HeapObject, dotted_name: str) -> bool:
    return dotted_name in (*item.traits.ancestry, f"{item.type_module}.{item.type_name}")


def default_factory(item: HeapObject) -> Opaque | None:
    """A `defaultdict`'s, which is recorded as its text."""
    if item.label == "None":
        return None
    name = item.label.removeprefix("<class '").removesuffix("'>")
    if isinstance(getattr(builtins, name, None), type):
        return Opaque("type", item.label, f"builtins.{name}")
    return Opaque("function", item.label)


def missing_entry(item: HeapObject, key: object) -> Any:
    """What looking up a key gives where a dictionary lacks it."""
    if extends(item, "collections.Counter"):
        return 0
    factory = default_factory(item) if extends(item, "collections.defaultdict") else None
    if factory is None:
        raise KeyError(key)
    if factory.name.removeprefix("builtins.") not in (*CONTAINERS, "bool", "float", "int", "str"):
        raise refusal(item.type_name, "default_factory")
    return FUNCTIONS[factory.name.removeprefix("builtins.")]()


def _hashes_its_own_way(key: object) -> bool:
    if isinstance(key, Held):
        return "__hash__" in vars(type(key))
    return isinstance(key, tuple | frozenset) and any(map(_hashes_its_own_way, key))


def _is_fully_known(item: HeapObject) -> bool:
    """The special methods of a built-in ancestor, such as `property`, are not among its traits."""
    return not any(name.startswith("builtins.") for name in item.traits.ancestry[:-1])


def _compares_by_identity(item: HeapObject) -> bool:
    if item.type_module != "builtins":
        return bool(item.traits.ancestry)
    return item.type_name in ("object", "generator", "coroutine") or "iterator" in item.type_name
