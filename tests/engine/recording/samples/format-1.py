import collections
import datetime


class Node:
    def __init__(self, key):
        self.key, self.next = key, self


def pair():
    yield 0
    yield 1


def main():
    name = input("Name? ")
    print("Hello", name)
    scalars = (None, True, -0.0, 2j, b"\xff", range(3), "\ud800", datetime.date(2020, 1, 2))
    node = Node(1)
    table = collections.defaultdict(list)
    for n in pair():
        table["a"].append(n)
    long = []
    for n in range(3000):
        long.append(n)
        last = {n}
    {}["missing"]


main()
