"""The shape of the values seen in one position, and more values of that shape."""

import contextlib
import random
import re
import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

Role: TypeAlias = Literal["argument", "item", "field"]
_LONGEST_RECORD = 4
_ENOUGH_RECORDS = 6
"""A table this long in which no record is repeated is taken to allow no repeats."""


@dataclass
class Draw:
    """The making of one call's arguments."""

    chance: random.Random
    size: int
    """How many items a collection may have."""
    hints: Sequence[Any] = ()
    """Numbers and strings from the program's source: its thresholds, and the words it knows."""
    used: list[Any] = field(default_factory=list)
    """Values that the call has so far. Bugs show where two are equal, so they are used again."""

    def happens(self, share: float) -> bool:
        return self.chance.random() < share


class ValuePattern:
    """On its own, this stands for values that are only ever repeated, such as `None`."""

    def __init__(self, seen: Sequence[Any]) -> None:
        self.seen = list(seen)

    def make(self, draw: Draw) -> Any:
        return draw.chance.choice([True, False] if type(self.seen[0]) is bool else self.seen)

    def smaller(self, value: Any) -> Iterator[Any]:
        return iter(())

    def allows(self, value: Any) -> bool:
        return True

    def parts(self) -> Sequence["ValuePattern"]:
        return ()

    def leaves(self) -> Iterator["ValuePattern"]:
        for part in self.parts():
            yield from part.leaves() if part.parts() else [part]


def shape_of(values: Sequence[Any], role: Role = "argument") -> ValuePattern:
    groups: dict[type, list[Any]] = {}
    for value in values or (1, 2, 3):
        groups.setdefault(_family(value), []).append(value)
    if len(groups) > 1:
        return Either(values, {kind: shape_of(group, role) for kind, group in groups.items()})
    ((kind, seen),) = groups.items()
    if kind is int:
        return Number(seen, role)
    if kind is str:
        return Text(seen, role)
    if kind is dict:
        return Table(seen)
    if kind is list:
        return RecordPattern(seen) if _are_records(seen, role) else Collection(seen)
    return ValuePattern(seen)


def _family(value: Any) -> type:
    return {float: int, tuple: list, set: list}.get(type(value), type(value))


def _are_records(seen: Sequence[Any], role: Role) -> bool:
    """`("F", 19)` has fields, each with a shape of its own, where `(1, 5, 10)` has items."""
    if len({len(value) for value in seen}) > 1 or not seen[0] or isinstance(seen[0], set):
        return False
    columns = [set(map(_family, column)) for column in zip(*seen, strict=True)]
    mixed = len(set().union(*columns)) > 1 and all(len(column) == 1 for column in columns)
    small = len(seen[0]) <= (_LONGEST_RECORD if isinstance(seen[0], tuple) else 2)
    return (mixed and (role != "argument" or isinstance(seen[0], tuple))) or (
        role != "argument" and small
    )


def is_sorted(items: Sequence[Any]) -> bool:
    with contextlib.suppress(TypeError):
        return list(items) == sorted(items)
    return False


class Either(ValuePattern):
    def __init__(self, seen: Sequence[Any], options: dict[type, ValuePattern]) -> None:
        super().__init__(seen)
        self._options = options

    def make(self, draw: Draw) -> Any:
        return self._options[_family(draw.chance.choice(self.seen))].make(draw)

    def smaller(self, value: Any) -> Iterator[Any]:
        return self._options[_family(value)].smaller(value)


class Number(ValuePattern):
    """An argument or a field, such as an age, keeps its sign. A list's items may be negative."""

    def __init__(self, seen: Sequence[Any], role: Role) -> None:
        super().__init__(seen)
        self._whole = all(type(value) is int for value in seen)
        free = role == "item" or min(seen) < 0
        self._least = -float("inf") if free else min(*seen, 1 if role == "field" else 0)

    def make(self, draw: Draw) -> Any:
        chance, way = draw.chance, draw.chance.random()
        used = [v for v in draw.used if type(v) in ((int,) if self._whole else (int, float))]
        hints = [v for v in draw.hints if type(v) in (int, float) and abs(v) > 2]
        if way < 0.3 and used:
            value = chance.choice(used) + chance.choice((0, 0, 0, -1, 1))
        elif way < 0.6:
            value = chance.randint(-2 if draw.happens(0.4) else 0, draw.size + 2)
        elif way < 0.75 and hints:
            value = chance.choice(hints) * chance.choice((1, 1, 1, 2)) + chance.randint(-1, 1)
        elif way < 0.85:
            value = chance.choice(self.seen) + chance.randint(-1, 1)
        else:
            value = chance.randint(int(min(0, *self.seen)), int(max(9, *self.seen) * 1.5))
        if not self._whole:
            value = round(value + chance.choice((0.0, 0.0, 0.5, 0.25)), 6)
        value = int(value) if self._whole else value
        draw.used.append(value if value >= self._least else chance.choice(self.seen))
        return draw.used[-1]

    def smaller(self, value: Any) -> Iterator[Any]:
        options = (0, 1, 2, abs(value), int(value / 2), value - 1 if value > 0 else value + 1)
        return (
            type(value)(n) for n in options if self._least <= n != value and abs(n) <= abs(value)
        )


class Text(ValuePattern):
    """Free text, or a word: one of a few values of a field, such as a month or a grade."""

    def __init__(self, seen: Sequence[str], role: Role) -> None:
        super().__init__(seen)
        self.is_word = role == "field" or all(text.isdigit() for text in seen)

    def make(self, draw: Draw) -> Any:
        chance = draw.chance
        hints = [hint for hint in draw.hints if isinstance(hint, str)]
        patterns = set(map(_pattern, self.seen))
        alike = [hint for hint in hints if _pattern(hint) in patterns]
        used = [v for v in draw.used if isinstance(v, str) and _pattern(v) in patterns]
        words = list(dict.fromkeys([*self.seen, *alike]))
        if used and draw.happens(0.3):
            value = chance.choice(used)
        elif self.is_word and len(words) < (4 if len(words[0]) > 1 else 2):
            value = chance.choice([*words, *(_next_word(words[0], n) for n in (1, 2, 3))])
        elif self.is_word or draw.happens(0.15):
            value = chance.choice(words)
        else:
            value = self._free_text(draw, hints)
        draw.used.append(value)
        return value

    def _free_text(self, draw: Draw, hints: Sequence[str]) -> str:
        chance, text = draw.chance, str(draw.chance.choice(self.seen))
        length = chance.randint(0, draw.size)
        if " " in text.strip() and draw.happens(0.7):
            return " ".join(chance.choices(" ".join(self.seen).split(), k=length))
        letters = "".join(self.seen) or "abc"
        if draw.happens(0.3):
            letters += "".join(hint for hint in hints if len(hint) <= 12)
        if text and draw.happens(0.25):
            at = chance.randrange(len(text))
            return text[:at] + chance.choice(("", chance.choice(letters))) + text[at + 1 :]
        if "lower" in hints or "upper" in hints:
            letters += letters.swapcase()
        return "".join(chance.choices(chance.choices(letters, k=draw.size + 1), k=length))

    def smaller(self, value: Any) -> Iterator[Any]:
        if not self.is_word:
            yield from _without_parts(value)


def _pattern(text: str) -> str:
    return re.sub(r"\d+", "0", re.sub(r"[a-z]+", "a", re.sub(r"[A-Z]", "A", text)))


def _next_word(word: str, steps: int) -> str:
    if word.isdigit():
        return str(int(word) + steps)
    for letters in (string.ascii_lowercase, string.ascii_uppercase):
        if word and word[-1] in letters:
            return word[:-1] + letters[(letters.index(word[-1]) + steps) % len(letters)]
    return word + "x" * steps


def _without_parts(items: Any) -> Iterator[Any]:
    half = len(items) // 2
    yield from (items[:half], items[half:]) if half > 1 else ()
    yield from (items[:at] + items[at + 1 :] for at in range(min(len(items), 30)))


class RecordPattern(ValuePattern):
    def __init__(self, seen: Sequence[Any]) -> None:
        super().__init__(seen)
        self._fields = [shape_of(column, "field") for column in zip(*seen, strict=True)]
        numbers = all(isinstance(part, Number) for part in self._fields)
        self._ascends = numbers and len(seen) > 2 and all(map(is_sorted, seen))

    def make(self, draw: Draw) -> Any:
        values = [part.make(draw) for part in self._fields]
        return type(self.seen[0])(sorted(values) if self._ascends else values)

    def smaller(self, value: Any) -> Iterator[Any]:
        for at, part in enumerate(self._fields):
            for other in part.smaller(value[at]):
                yield type(value)([*value[:at], other, *value[at + 1 :]])

    def allows(self, value: Any) -> bool:
        return not self._ascends or is_sorted(value)

    def parts(self) -> Sequence[ValuePattern]:
        return self._fields


class Collection(ValuePattern):
    """A list, tuple or set. Whoever knows more of the function sets what it must keep to."""

    def __init__(self, seen: Sequence[Any]) -> None:
        super().__init__(seen)
        self.item = shape_of([item for value in seen for item in _listed(value)], "item")
        self.kinds = list(dict.fromkeys(map(type, seen)))
        self.stays_sorted = False
        self.may_be_empty = True
        records = (
            [list(map(repr, value)) for value in seen]
            if isinstance(self.item, RecordPattern)
            else []
        )
        self.has_no_repeats = any(len(some) >= _ENOUGH_RECORDS for some in records) and all(
            len(set(some)) == len(some) for some in records
        )
        self.distinct_field: int | None = None
        """No two of its records have the same value in this field."""
        self._is_grid = isinstance(self.item, Collection) and all(
            len({len(row) for row in value}) <= 1 for value in seen
        )
        self._is_square = self._is_grid and all(len(r) == len(v) for v in seen for r in v)

    def make(self, draw: Draw, length: int | None = None) -> Any:
        chance = draw.chance
        length = chance.randint(draw.size // 2, draw.size) if length is None else length
        if isinstance(self.item, Collection) and self._is_grid:
            length = min(length, 4)
            width = length if self._is_square else chance.randint(1, 3)
            items = [self.item.make(draw, width) for _ in range(length)]
        else:
            items = [self.item.make(draw) for _ in range(length)]
        if self.has_no_repeats:
            items = list({repr(item): item for item in items}.values())
        if self.distinct_field is not None:
            items = list({repr(item[self.distinct_field]): item for item in items}.values())
        if self.stays_sorted or draw.happens(0.1):
            with contextlib.suppress(TypeError):
                items.sort(reverse=not self.stays_sorted and draw.happens(0.5))
        return chance.choice(self.kinds)(items)

    def smaller(self, value: Any) -> Iterator[Any]:
        items = _listed(value)
        yield from map(type(value), _without_parts(items))
        for at, item in enumerate(items[:10]):
            for other in self.item.smaller(item):
                yield type(value)([*items[:at], other, *items[at + 1 :]])

    def allows(self, value: Any) -> bool:
        if not value and not self.may_be_empty:
            return False
        if self.has_no_repeats and len(set(map(repr, value))) < len(value):
            return False
        if self._is_grid:
            widths = {len(row) for row in value}
            if len(widths) > 1 or 0 in widths or (self._is_square and widths - {len(value)}):
                return False
        if self.distinct_field is not None and has_ties(value, self.distinct_field):
            return False
        return all(map(self.item.allows, value)) and (not self.stays_sorted or is_sorted(value))

    def parts(self) -> Sequence[ValuePattern]:
        return [self.item]


def _listed(value: Any) -> list[Any]:
    return sorted(value, key=repr) if isinstance(value, set) else list(value)


def has_ties(records: Sequence[Any], position: int) -> bool:
    return len({repr(record[position]) for record in records}) < len(records)


class Table(ValuePattern):
    """A dictionary. One whose keys are always the same words is a record, and keeps them."""

    def __init__(self, seen: Sequence[dict[Any, Any]]) -> None:
        super().__init__(seen)
        values = [value for table in seen for value in table.values()]
        same_keys = len({tuple(table) for table in seen}) == 1
        is_record = same_keys and (len(seen) > 1 or len(set(map(_family, values))) > 1)
        fields = seen[0] if is_record else ()
        self._fields = {key: shape_of([table[key] for table in seen], "field") for key in fields}
        self._key = shape_of([key for table in seen for key in table], "field")
        self._value = shape_of(values, "field")

    def make(self, draw: Draw) -> Any:
        if self._fields:
            return {key: part.make(draw) for key, part in self._fields.items()}
        count = draw.chance.randint(0, draw.size)
        return {self._key.make(draw): self._value.make(draw) for _ in range(count)}

    def smaller(self, value: Any) -> Iterator[Any]:
        yield from () if self._fields else map(dict, _without_parts(list(value.items())))
        for key in list(value)[:10]:
            for other in self._fields.get(key, self._value).smaller(value[key]):
                yield {**value, key: other}

    def parts(self) -> Sequence[ValuePattern]:
        return list(self._fields.values()) or [self._key, self._value]
