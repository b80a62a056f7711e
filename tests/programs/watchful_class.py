"""Nor may a metaclass, a descriptor or a dictionary's key be disturbed."""
import collections

touched = []


class Meta(type):
    def __hash__(cls):
        touched.append("hash of class")
        return 1

    def __eq__(cls, other):
        touched.append("class compared")
        return cls is other

    def __getattribute__(cls, name):
        touched.append(name)
        return super().__getattribute__(name)


class Key(metaclass=Meta):
    def __hash__(self):
        touched.append("hash")
        return 1

    def __eq__(self, other):
        touched.append("eq")
        return self is other

    @property
    def __dict__(self):
        touched.append("dict")
        return {}

    @property
    def __class__(self):
        touched.append("class")
        return int

    @property
    def items(self):
        touched.append("items")
        return []


class Loud(Exception):
    def __str__(self):
        touched.append("str")
        return "loud"


def main():
    key = Key()
    table = {key: [], 2: []}
    ordered = collections.OrderedDict({key: 1})
    table[key].append(1)
    table[1] = key
    members = {(key, 1)}
    key.items.append(members)
    try:
        raise Loud(key)
    except Loud:
        print(len(ordered), touched)


main()
