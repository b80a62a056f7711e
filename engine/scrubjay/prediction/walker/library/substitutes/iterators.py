"""`itertools`."""

from collections.abc import Iterable, Iterator
from typing import Any

from scrubjay.prediction.walker.library.substitutes.registry import stands_for

Items = Iterable[Any]
_END = object()


@stands_for("itertools.chain")
def chain(*iterables: Items) -> Items:
    for iterable in iterables:
        yield from iterable


@stands_for("itertools.chain.from_iterable")
def flatten(iterables: Items) -> Items:
    for iterable in iterables:
        yield from iterable


@stands_for("itertools.count")
def count(start: Any = 0, step: Any = 1) -> Items:
    yield start
    while True:
        start = start + step
        yield start


@stands_for("itertools.repeat")
def repeat(object: Any, times: int | None = None) -> Items:
    while times is None:
        yield object
    for _ in range(times):
        yield object


@stands_for("itertools.cycle")
def cycle(iterable: Items) -> Items:
    seen = []
    for item in iterable:
        seen.append(item)
        yield item
    while seen:
        yield from seen


@stands_for("itertools.islice")
def islice(iterable: Items, *bounds: Any) -> Items:
    start, stop, step = (0, bounds[0], 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    wanted, index, items = start or 0, 0, iter(iterable)
    if wanted < 0 or (stop is not None and stop < 0):
        raise ValueError
    end = None if stop is None else max(wanted, stop)
    while (end is None or index < end) and (item := next(items, _END)) is not _END:
        if index == wanted:
            yield item
            wanted += step or 1
        index += 1


@stands_for("itertools.accumulate")
def accumulate(iterable: Items, func: Any = None, *, initial: Any = None) -> Items:
    total = _END if initial is None else initial
    if initial is not None:
        yield total
    for item in iterable:
        total = item if total is _END else total + item if func is None else func(total, item)
        yield total


@stands_for("itertools.compress")
def compress(data: Items, selectors: Items) -> Items:
    for item, is_kept in zip(data, selectors):  # noqa: B905
        if is_kept:
            yield item


@stands_for("itertools.filterfalse")
def filterfalse(test: Any, iterable: Items) -> Items:
    for item in iterable:
        if not (item if test is None else test(item)):
            yield item


@stands_for("itertools.takewhile")
def takewhile(test: Any, iterable: Items) -> Items:
    for item in iterable:
        if not test(item):
            return
        yield item


@stands_for("itertools.dropwhile")
def dropwhile(test: Any, iterable: Items) -> Items:
    has_begun = False
    for item in iterable:
        if has_begun := has_begun or not test(item):
            yield item


@stands_for("itertools.starmap")
def starmap(function: Any, rows: Items) -> Items:
    for row in rows:
        yield function(*row)


@stands_for("itertools.pairwise")
def pairwise(iterable: Items) -> Items:
    before = _END
    for item in iterable:
        if before is not _END:
            yield before, item
        before = item


@stands_for("itertools.zip_longest")
def zip_longest(*iterables: Items, fillvalue: Any = None) -> Items:
    sources = [iter(each) for each in iterables]
    while True:
        row = [next(each, _END) for each in sources]
        if not [item for item in row if item is not _END]:
            return
        yield tuple([fillvalue if item is _END else item for item in row])


@stands_for("itertools.product")
def product(*iterables: Items, repeat: int = 1) -> Items:
    yield from _rows((), [list(each) for each in iterables] * repeat)


def _rows(start: tuple[Any, ...], pools: list[Any]) -> Items:
    if not pools:
        yield start
        return
    first, *rest = pools
    for item in first:
        yield from _rows((*start, item), rest)


@stands_for("itertools.permutations")
def permutations(iterable: Items, r: int | None = None) -> Items:
    pool = list(iterable)
    yield from _picks((), pool, len(pool) if r is None else r, _all_others)


@stands_for("itertools.combinations")
def combinations(iterable: Items, r: int) -> Items:
    yield from _picks((), list(iterable), r, _later)


@stands_for("itertools.combinations_with_replacement")
def combinations_with_replacement(iterable: Items, r: int) -> Items:
    yield from _picks((), list(iterable), r, _same_or_later)


def _picks(start: tuple[Any, ...], pool: list[Any], wanted: int, left_after: Any) -> Items:
    if wanted == 0:
        yield start
        return
    for index, item in enumerate(pool):
        yield from _picks((*start, item), left_after(pool, index), wanted - 1, left_after)


def _all_others(pool: list[Any], index: int) -> list[Any]:
    return pool[:index] + pool[index + 1 :]


def _later(pool: list[Any], index: int) -> list[Any]:
    return pool[index + 1 :]


def _same_or_later(pool: list[Any], index: int) -> list[Any]:
    return pool[index:]


@stands_for("itertools.groupby")
def groupby(iterable: Items, key: Any = None) -> Items:
    items = iter(iterable)
    # The item that has been read but not handed out, and its key.
    held: Any = _END
    held_key: Any = _END

    def read() -> bool:
        nonlocal held, held_key
        if held is _END and (held := next(items, _END)) is not _END:
            held_key = held if key is None else key(held)
        return held is not _END

    def take(wanted: Any) -> Any:
        nonlocal held
        if not read() or held_key != wanted:
            return _END
        item, held = held, _END
        return item

    while read():
        current = held_key
        yield current, _group(take, current)
        while take(current) is not _END:
            pass


@stands_for("itertools._grouper")
def _group(take: Any, key: Any) -> Items:
    while (item := take(key)) is not _END:
        yield item


@stands_for("itertools.tee")
def tee(iterable: Items, n: int = 2) -> tuple[Items, ...]:
    items, seen = iter(iterable), []  # type: ignore[var-annotated]
    return tuple([_tee(items, seen) for _ in range(n)])


@stands_for("itertools._tee")
def _tee(items: Iterator[Any], seen: list[Any]) -> Items:
    for index in count():
        if index == len(seen):
            if (item := next(items, _END)) is _END:
                return
            seen.append(item)
        yield seen[index]


@stands_for("callable_iterator")
def until(function: Any, sentinel: Any) -> Items:
    while (item := function()) is not sentinel and item != sentinel:
        yield item


@stands_for("iterator")
def by_index(sequence: Any) -> Items:
    for index in count():
        try:
            item = sequence[index]
        except IndexError:
            return
        yield item


@stands_for("reversed.by_index")
def backward(sequence: Any) -> Items:
    for index in reversed(range(len(sequence))):
        yield sequence[index]
