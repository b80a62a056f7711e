import itertools


def numbers(most):
    for n in range(most):
        yield n * 10


def pairs(items):
    items = iter(items)
    first = next(items)
    for item in items:
        yield first, item
        first = next(items, None)


def total(values):
    result = 0
    for place, value in enumerate(values):
        result += place * value
    return result


def doubled(values):
    return map(lambda value: value * 2, values)


def main():
    letters = iter("abc")
    head = next(letters)
    while (letter := next(letters, None)) is not None:
        head += letter
    tens = numbers(3)
    next(tens)
    found = [next(tens)]
    for ten in tens:
        found.append(ten)
    rows = itertools.zip_longest("ab", [1])
    for row in rows:
        found.append(row)
    for pair in pairs([1, 2, 3, 4]):
        found.append(pair)
    for value in doubled([1, 2]):
        found.append(value)
    return total(iter([4, 5])), total(numbers(2)), total(n for n in (6, 7))


main()
