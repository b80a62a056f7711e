import math
from collections import Counter, defaultdict, deque


def evens(limit):
    n = 0
    while n < limit:
        yield n
        n += 2


def both(limit):
    yield from evens(limit)
    yield from "ab"


def half(n):
    return n / 2


def tables(words):
    lengths = {word: len(word) for word in words}
    long = [word.upper() for word in words if lengths[word] > 2]
    square = [[row * column for column in range(2)] for row in range(2)]
    flat = [half(cell) for row in square for cell in row]
    total = sum(size for size in lengths.values())
    found = any(word.startswith("t") for word in words)
    spread = [
        size + 1
        for size in lengths.values()
        if size > 2
    ]
    return sorted({len(word) for word in words}), ", ".join(reversed(long))


def tally(text):
    groups = defaultdict(list)
    counts = Counter(text)
    queue = deque([1])
    for letter in text:
        groups[counts[letter]].append(letter)
        queue.append(queue.popleft() + 1)
    seen = set()
    seen.add(3)
    seen |= {1, 2}
    for member in seen:
        queue.appendleft(member)
    return counts.most_common(1), math.sqrt(len(seen) + 1) * math.pi


tables(["one", "to", "three"])
tally("abca")
for index, number in enumerate(evens(5)):
    last = index * number
for item in both(3):
    last = item
listed = list(evens(3))
stream = evens(9)
head = next(stream)
second = next(stream)
for number in stream:
    last = number
