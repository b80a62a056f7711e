import bisect
import contextlib
import copy
import functools
import heapq
import itertools
import operator
import re


def heaps(numbers):
    heapq.heapify(numbers)
    heapq.heappush(numbers, 2)
    least = heapq.heappop(numbers)
    ordered = sorted(numbers)
    bisect.insort(ordered, 4)
    return least, copy.deepcopy([ordered])


def is_odd(n):
    return n % 2


def iterators(words):
    pairs = list(itertools.product("ab", repeat=2))
    runs = [(key, len(list(group))) for key, group in itertools.groupby("aab")]
    total = 0
    for n in itertools.chain(filter(is_odd, range(4)), itertools.islice(itertools.count(7), 2)):
        total += n
    product = functools.reduce(operator.mul, [2, 3, 4])
    last = max(words, key=operator.itemgetter(-1))
    return pairs, runs, total, product, last, functools.partial(pow, 2)(5)


def patterns(text):
    match = re.search(r"(?P<key>\w+)\s*=\s*(\d+)", text)
    key, span = match.group("key"), match.span(2)
    words = re.findall(r"[a-z]+", text, flags=re.IGNORECASE | re.MULTILINE)
    swapped = re.sub(r"(\w+) = (\d+)", r"\2:\1", text)
    comma = re.compile(r",\s*")
    return key, span, words, swapped, comma.split(text), comma.sub(lambda m: m[0] * 2, text)


@contextlib.contextmanager
def noted(log):
    log.append("in")
    yield len(log)
    log.append("out")


def contexts():
    log = []
    with noted(log) as depth:
        log.append(depth)
    with contextlib.suppress(KeyError):
        log.append({}["absent"])
    return log


heaps([5, 3, 8])
iterators(["ab", "ba"])
patterns("Size = 12, n = 3")
contexts()
