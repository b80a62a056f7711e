"""Recorded values as data that Python's own operators can work on."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from scrubjay.navigation.bounds import Budget, ExpressionError
from scrubjay.recording.state import State
from scrubjay.recording.values import Cut, HeapObject, Opaque, Ref, Value

CONTAINERS: dict[str, Callable[[Any], Any]] = {
    "list": list,
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "deque": deque,
    "dict": dict,
}
_DEEPEST = 40


class RecordedData:
    """Reads one state within a budget, and remembers which objects it read."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.budget = Budget()
        self.objects_read: set[int] = set()

    def object(self, ref: Ref) -> HeapObject:
        self.objects_read.add(ref.number)
        return self.state.object(ref)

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

    def refuse_own(self, item: HeapObject, *methods: str) -> None:
        """Stop where Python would have called one of the program's methods."""
        for owner in self.lineage(item):
            for method in methods:
                if owner is not item and method in owner.fields:
                    raise ExpressionError(
                        f"That would run {item.type_name}.{method}, and only recorded values can "
                        "be read. Use its fields instead."
                    )

    def whole(self, ref: Ref) -> HeapObject:
        item = self.object(ref)
        if item.cut:
            raise ExpressionError(f"Only the start of that {item.type_name} was recorded.")
        return item

    def plain(self, value: Any, depth: int = 0) -> Any:
        """A built-in copy. What is not built in becomes a `Held`."""
        if isinstance(value, Cut):
            raise ExpressionError(f"Only the start of that {value.type_name} was recorded.")
        if isinstance(value, Opaque):
            return Held(self, value)
        if not isinstance(value, Ref):
            return value
        if self.object(value).kind not in CONTAINERS:
            return Held(self, value)
        if depth > _DEEPEST:
            raise ExpressionError("That value is nested too deeply, or contains itself.")
        item = self.whole(value)
        self.budget.spend(1 + item.length)
        if item.kind == "dict":
            return {self.plain(k, depth + 1): self.plain(v, depth + 1) for k, v in item.entries}
        return CONTAINERS[item.kind](self.plain(part, depth + 1) for part in item.items)


class Held:
    """An object that can be told from others and printed, but not computed with."""

    def __init__(self, data: RecordedData, value: Ref | Opaque) -> None:
        self._data = data
        self.value = value

    def __repr__(self) -> str:
        return self._data.state.text(self.value)

    def __hash__(self) -> int:
        return hash(self.value)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Held) and other.value == self.value:
            return True
        if isinstance(self.value, Ref):
            item = self._data.object(self.value)
            if item.kind != "other":
                self._data.refuse_own(item, "__eq__")
                return False
        if other is None or (isinstance(other, Held) and other._type_name() == self._type_name()):
            return False
        raise self._only_text()

    def __bool__(self) -> bool:
        if isinstance(self.value, Opaque):
            if not self.value.name:
                raise self._only_text()
        elif (item := self._data.object(self.value)).kind == "other":
            raise self._only_text()
        else:
            self._data.refuse_own(item, "__bool__", "__len__")
        return True

    def _type_name(self) -> str:
        return type_name(self._data, self.value)

    def _only_text(self) -> ExpressionError:
        return ExpressionError(
            f"A {self._type_name()} is recorded as text only. Compare its repr(…) instead."
        )


def type_name(data: RecordedData, value: Value | object) -> str:
    if isinstance(value, Ref):
        return data.object(value).type_name
    return value.type_name if isinstance(value, Cut | Opaque) else type(value).__name__
