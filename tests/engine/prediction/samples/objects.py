import functools
import threading
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from collections.abc import Iterable, MutableMapping


class Stack(list):
    __start = 0

    def push(self, __item):
        super().append(__item)
        self.last = [__each + __item for __each in self[self.__start :]]


class Registry(MutableMapping):
    def __init__(self, **entries):
        self._entries = {}
        self.update(entries)

    def __getitem__(self, key):
        return self._entries[key]

    def __setitem__(self, key, value):
        self._entries[key.lower()] = value

    def __delitem__(self, key):
        del self._entries[key]

    def __iter__(self):
        return iter(self._entries)

    def __len__(self):
        return len(self._entries)


class Positive:
    def __set_name__(self, owner, name):
        self.name = "_" + name

    def __get__(self, instance, owner):
        return self if instance is None else getattr(instance, self.name)

    def __set__(self, instance, value):
        setattr(instance, self.name, max(value, 0))


class Account:
    balance = Positive()

    def __eq__(self, other):
        return isinstance(other, Account) and self.balance == other.balance

    def __repr__(self):
        return "Account(%d)" % self.balance


class Word(str):
    def __new__(cls, text):
        return super().__new__(cls, text.strip())


class Lenient(dict):
    def __missing__(self, key):
        return key * 2


def counted(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        wrapper.calls += 1
        return function(*args, **kwargs)

    wrapper.calls = 0
    return wrapper


@counted
def double(n):
    return n * 2


def containers():
    stack = Stack([1])
    stack.push(2)
    kinds = isinstance(stack, list), isinstance(stack, Iterable), type(stack).__name__, len(stack)
    registry = Registry(A=1)
    registry.setdefault("b", 2)
    found = registry.get("z", 0), registry.pop("a"), "b" in registry, dict(registry)
    word = Word(" hi ")
    shout = word.upper() + word
    spare = Lenient(a=1)["b"]
    return kinds, found, shout, spare


def collections_of_the_library():
    point = namedtuple("Point", "x y")(1, y=2)
    moved = point._replace(x=point.y + 1)
    x, y = moved
    recent = deque([1, 2], maxlen=2)
    recent.append(3)
    recent.rotate()
    ordered = OrderedDict(a=1, b=2)
    ordered.move_to_end("a")
    oldest = ordered.popitem(last=False)
    groups = defaultdict(list)
    groups["k"].append(x)
    tally = Counter("aab") + Counter("b")
    return oldest, tally.most_common(1), {point: y}[(1, 2)]


def descriptors():
    one, other = Account(), Account()
    one.balance, other.balance = -5, 0
    same = one != other, [one] == [other], [1, other].index(one)
    text = "%r and %s" % (one, other), "{0.balance} {0!r}".format(one)
    return same, text, double(4), double.calls, double.__name__, vars(one)


class Sealed(Iterable):
    __slots__ = ("only",)


class Finished(Sealed):
    __slots__ = ()

    def __iter__(self):
        yield self.only


def guarded(lock):
    with lock:
        Finished().other = 1


def refusals():
    counts = defaultdict(lambda: 5)
    counts["a"] += 1
    try:
        Sealed()
    except TypeError:
        try:
            guarded(threading.Lock())
        except AttributeError:
            return counts


refusals()
containers()
collections_of_the_library()
descriptors()
