"""`collections`, and what built-in containers do with items that the model cannot compare."""

from typing import Any

from scrubjay.prediction.walker.library.substitutes.registry import abstain, stands_for

_NONE_GIVEN = object()


def equal(left: Any, right: Any) -> bool:
    """Two lists, tuples or dicts."""
    if len(left) != len(right):
        return False
    if isinstance(left, dict):
        for key, value in dict.items(left):
            if key not in right or not _same(value, right[key]):
                return False
        return True
    return _first_difference(left, right) is None


def deciding_pair(left: Any, right: Any) -> Any:
    """What decides the order of two sequences."""
    return _first_difference(left, right) or (len(left), len(right))


def _first_difference(left: Any, right: Any) -> Any:
    for one, other in zip(left, right):  # noqa: B905
        if not _same(one, other):
            return one, other
    return None


def _same(one: Any, other: Any) -> Any:
    return (not isinstance(one, (str, bytes, int, float)) and one is other) or one == other


def find(items: Any, item: Any) -> int | None:
    for position, each in enumerate(items):
        if _same(each, item):
            return position
    return None


def index(items: Any, item: Any) -> int:
    if (position := find(items, item)) is None:
        abstain("The predictor does not know the message of this ValueError.")
    return position


def count(items: Any, item: Any) -> int:
    return len([each for each in items if _same(each, item)])


def remove(items: Any, item: Any) -> None:
    del items[index(items, item)]


def total(items: Any, start: Any = 0) -> Any:
    for item in items:
        start = start + item
    return start


def as_dict(source: Any) -> dict[Any, Any]:
    if hasattr(source, "keys"):
        return {key: source[key] for key in source.keys()}  # noqa: SIM118
    return {key: value for key, value in source}  # noqa: C416


@stands_for("collections.OrderedDict.__init__", "collections.OrderedDict.update")
def set_each(self: Any, source: Any = (), /, **more: Any) -> None:
    for key, value in [*as_dict(source).items(), *more.items()]:
        self[key] = value


@stands_for("collections.OrderedDict.move_to_end")
def move_to_end(self: Any, key: Any, last: bool = True) -> None:
    value = dict.pop(self, key)
    if last:
        dict.__setitem__(self, key, value)
    else:
        reordered = {key: value, **dict.copy(self)}
        dict.clear(self)
        dict.update(self, reordered)


@stands_for("collections.OrderedDict.popitem")
def pop_either_end(self: Any, last: bool = True) -> Any:
    if not dict.__len__(self):
        raise KeyError("dictionary is empty")
    key = next(reversed(dict.keys(self)) if last else iter(dict.keys(self)))
    return key, dict.pop(self, key)


@stands_for("collections.OrderedDict.setdefault")
def set_default(self: Any, key: Any, default: Any = None) -> Any:
    if key in self:
        return self[key]
    self[key] = default
    return default


@stands_for("collections.OrderedDict.copy")
def copy_ordered(self: Any) -> Any:
    return type(self)(self)


@stands_for("collections.OrderedDict.__eq__")
def equal_in_order(self: Any, other: Any) -> Any:
    if not isinstance(other, dict):
        return NotImplemented
    is_ordered = hasattr(other, "move_to_end")
    return equal(self, other) and (not is_ordered or list(self) == list(other))


@stands_for("collections.OrderedDict.__ne__", "collections.deque.__ne__")
def unequal(self: Any, other: Any) -> bool:
    return not self == other  # noqa: SIM201


@stands_for("collections.defaultdict.__init__")
def make_defaultdict(self: Any, factory: Any = None, /, *source: Any, **more: Any) -> None:
    self.default_factory = factory
    dict.__init__(self, *source, **more)


@stands_for("collections.defaultdict.__missing__")
def make_default(self: Any, key: Any) -> Any:
    if self.default_factory is None:
        raise KeyError(key)
    self[key] = value = self.default_factory()
    return value


@stands_for("collections.defaultdict.copy", "collections.defaultdict.__copy__")
def copy_defaultdict(self: Any) -> Any:
    return type(self)(self.default_factory, self)


@stands_for("collections.Counter.most_common")
def most_common(self: Any, n: int | None = None) -> Any:
    ranked = sorted(self.items(), key=lambda pair: pair[1], reverse=True)
    return ranked if n is None else ranked[: max(n, 0)]


@stands_for("collections.deque.__init__")
def make_deque(self: Any, iterable: Any = (), maxlen: int | None = None) -> None:
    self.maxlen = maxlen
    extend(self, iterable)


@stands_for("collections.deque.append")
def append(self: Any, item: Any) -> None:
    list.append(self, item)
    if self.maxlen is not None and list.__len__(self) > self.maxlen:
        list.pop(self, 0)


@stands_for("collections.deque.appendleft")
def append_left(self: Any, item: Any) -> None:
    list.insert(self, 0, item)
    if self.maxlen is not None and list.__len__(self) > self.maxlen:
        list.pop(self)


@stands_for("collections.deque.extend")
def extend(self: Any, items: Any) -> None:
    for item in list(items):
        append(self, item)


@stands_for("collections.deque.extendleft")
def extend_left(self: Any, items: Any) -> None:
    for item in list(items):
        append_left(self, item)


@stands_for("collections.deque.popleft")
def pop_left(self: Any) -> Any:
    return list.pop(self, 0)


@stands_for("collections.deque.rotate")
def rotate(self: Any, n: int = 1) -> None:
    if items := list(self):
        cut = len(items) - n % len(items)
        list.clear(self)
        list.extend(self, items[cut:] + items[:cut])


@stands_for("collections.deque.copy", "collections.deque.__copy__")
def copy_deque(self: Any) -> Any:
    return type(self)(self, self.maxlen)


@stands_for("collections.deque.__eq__")
def equal_deques(self: Any, other: Any) -> Any:
    return list(self) == list(other) if hasattr(other, "appendleft") else NotImplemented


@stands_for("collections.namedtuple.__new__")
def make_named_tuple(cls: Any, /, *values: Any, **named: Any) -> Any:
    rest = [
        named.pop(name) if name in named else cls._field_defaults.get(name, _NONE_GIVEN)
        for name in cls._fields[len(values) :]
    ]
    if named or len(values) > len(cls._fields) or [each for each in rest if each is _NONE_GIVEN]:
        abstain("These do not seem to be the fields of this named tuple.")
    return tuple.__new__(cls, (*values, *rest))


@stands_for("collections.namedtuple._make")
def named_tuple_from(cls: Any, iterable: Any) -> Any:
    return make_named_tuple(cls, *iterable)


@stands_for("collections.namedtuple._asdict")
def named_tuple_as_dict(self: Any) -> Any:
    return {name: getattr(self, name) for name in self._fields}


@stands_for("collections.namedtuple._replace")
def named_tuple_with(self: Any, /, **changes: Any) -> Any:
    return make_named_tuple(type(self), **{**named_tuple_as_dict(self), **changes})


@stands_for("collections.namedtuple.__repr__")
def named_tuple_text(self: Any) -> str:
    fields = ", ".join([f"{name}={getattr(self, name)!r}" for name in self._fields])
    return f"{type(self).__name__}({fields})"


@stands_for("slice.indices")
def slice_indices(self: slice, length: int) -> Any:
    step = 1 if self.step is None else self.step
    lowest, highest = (0, length) if step > 0 else (-1, length - 1)

    def within(bound: Any, default: int) -> Any:
        if bound is None:
            return default
        return max(bound + length, lowest) if bound < 0 else min(bound, highest)

    first, last = (lowest, highest) if step > 0 else (highest, lowest)
    return within(self.start, first), within(self.stop, last), step


@stands_for("set.difference_update")
def take_away(self: Any, other: Any) -> None:
    self -= set(other)


@stands_for("set.intersection_update")
def keep_common(self: Any, other: Any) -> None:
    self &= set(other)
