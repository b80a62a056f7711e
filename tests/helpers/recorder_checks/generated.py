"""Random programs that change shared objects in every way that we could think of."""

import random
import re
import textwrap

PRELUDE = """
import bisect, functools, heapq, operator, random, copy
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass

random.seed(1)
count = 0

class Node:
    def __init__(self, value):
        self.value, self.next, self.items, self.__hidden = value, None, [value], []
    def push(self, value):
        self.items.append(value)
        self.__hidden.append(value)
        return value
    def swap(self):
        self.items = [0, 1]
        return 0
    @property
    def things(self):
        return self.items

class Slot:
    __slots__ = ("a", "b")

@dataclass
class Pair:
    left: object
    right: object

def grow(target, value=1):
    global count
    count += 1
    target.append(value)
    return len(target) % 3

def drain(target):
    while len(target) > 2:
        yield target.pop()

def remember(value, seen=[]):
    seen.append(value)
    return seen

def main():
    global count
    n, k, total = 3, 1, 0
    xs, ys = list(range({size})), [5, 3, 1]
    zs = xs
    grid = [[0] * 3 for _ in range(3)] + [ys]
    d = {{key: key for key in range({size})}}
    e = {{"a": ys, "b": {{}}}}
    s, q, ring = set(range({size})), deque(range({size})), deque([1, 2], maxlen=3)
    h = list(range({size}))
    dd, deep = defaultdict(list), defaultdict(lambda: defaultdict(int))
    c, od = Counter(), OrderedDict()
    a, b, slot, pair = Node(1), Node(2), Slot(), Pair(xs, ys)
    a.next, b.next = b, a
    crowd = [Node(i) for i in range({crowd})]
    mixed = [{mortal}, [1]]
    t = (xs, 1)
    def bump():
        nonlocal total
        total += 1
        return total
"""

# L: a list. I: a small int. V: any value. K: a key. D: a dictionary. N: a node.
STATEMENTS = """
L.append(V)
L.extend([V, V])
L.insert(I, V)
L.pop()
L.pop(I)
L.remove(I)
L.reverse()
L.sort(key=lambda v: v if type(v) is int else -1)
L[I] = V
L[I], L[I] = V, V
L[I:I] = [V]
L[-1] = L.pop()
L.append(L.pop())
L.append(L.pop(0))
del L[I]
del L[I:I]
xs += [V]
L[I] += 1
a.items += [V]
e["a"] += [V]
grid[I] *= 1
xs = L
ys = L[:4]
zs = ys = [V, V]
xs, ys = ys, xs
k = L[k] = I
n, L[n] = I, V
ys[ys[0]] = I
ys[0], ys[ys[0]] = I, I
D[K] = V
D[K] = D.pop(K)
del D[K]
D.pop(K, None)
D.popitem()
D.setdefault(K, []).append(V)
D.update({K: V})
D[len(D)] = V
D.get(K, []).append(I)
e |= {K: V}
s.add(K)
s.discard(K)
s.pop()
s |= {K, K}
s -= {K}
s.update([K])
q.append(V)
q.appendleft(V)
q.popleft()
q.pop()
q.rotate(I)
q.append(q.popleft())
q.extend([V, V])
q[I] = V
ring.append(V)
ring.appendleft(I)
heapq.heappush(h, I)
heapq.heappop(h)
heapq.heappop(h), heapq.heappush(h, I)
heapq.heapreplace(h, I)
bisect.insort(h, I)
dd[K].append(V)
dd[K]
n = len(dd[K]) % 3
deep[K][K] += 1
c[K] += 1
c.update([K, K])
od[K] = V
od.move_to_end(K)
N.value = V
N.next = N
N.next.next = N
a.next, a.next.next, a = b, a, b
a.next = a = N
a, b = N, N
N.push(V)
N.things.append(V)
a.items[a.swap()] = V
a.items.append(a.swap())
del N.value
slot.a = V
del slot.a
pair.left = V
pair = Pair(V, L)
setattr(N, "extra", V)
vars(N)["extra"] = V
N.__dict__.update(value=V)
operator.setitem(L, I, V)
list.append(L, V)
push = L.append; push(V)
functools.partial(L.append, V)()
list(map(L.append, [I, I]))
random.shuffle(ys)
ys = copy.copy(ys)
grow(L, V)
grow(L, L.pop())
L[grow(L)] = V
L.append(grow(L))
remember(V)
total = sum(1 for _ in drain(ys))
[row.append(I) for row in grid]
[grow(row) for row in grid if len(row) < 9]
n = len([L.pop() for _ in range(2)])
for row in grid: row.append(I)
L.append(bump())
count += I
(n := I) + grow(L)
exec("target.append(1)", {"target": L})
globals()["count"] = I
mixed.append(V)
mixed = [V, [I], mixed[0]]
mixed[1].append(V)
t = (V, L)
""".strip().split("\n")

FILLERS = {
    "L": ["xs", "ys", "zs", "grid[I]", "a.items", "e['a']", "t[0]", "dd[K]", "(xs if n else ys)"],
    "I": ["0", "1", "2", "-1", "k", "n", "n - 1", "len(ys) % 3"],
    "V": ["I", "I", "1.0", "True", "'v'", "None", "[I]", "(I, I)", "ys", "{K: I}", "Node(I)", "N"],
    "K": ["I", "'a'", "'b'", "(I, 1)", "str(n)", "5000 + total"],
    "D": ["d", "d", "e", "e['b']", "dd"],
    "N": ["a", "b", "a.next", "crowd[I]"],
}


def _fill(template, generator):
    while found := re.search(r"\b[LIVKDN]\b", template):
        filler = generator.choice(FILLERS[found[0]])
        template = template[: found.start()] + filler + template[found.end() :]
    return template


def program(seed, statements=150, size=5, crowd=3, rounds=2, choices=STATEMENTS):
    generator = random.Random(seed)
    # An open generator would die inside the oracle's trace function, which then misses its steps.
    mortal = generator.choice(["0", "iter(())", "(lambda g: g.close() or g)(drain([]))"])
    lines = [f"for _ in range({rounds}):"]
    for _ in range(statements):
        statement = _fill(generator.choice(choices), generator)
        lines += ["    try:", f"        {statement}", "    except Exception:", "        pass"]
    body = textwrap.indent("\n".join(lines), "    ")
    return f"{PRELUDE.format(size=size, crowd=crowd, mortal=mortal)}{body}\n\nmain()\n"


LIBRARY_PRELUDE = """
import collections.abc, contextlib, csv, io, json, logging, queue, threading, types
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

class Table(collections.abc.MutableMapping):
    def __init__(self):
        self.rows = {}
    def __getitem__(self, key):
        return self.rows[key]
    def __setitem__(self, key, value):
        self.rows[key] = value
    def __delitem__(self, key):
        del self.rows[key]
    def __iter__(self):
        return iter(self.rows)
    def __len__(self):
        return len(self.rows)

class Stack(list):
    pass

def in_thread(action, *arguments):
    thread = threading.Thread(target=action, args=arguments)
    thread.start()
    thread.join()

table, stack, jobs, pool = Table(), Stack(), queue.SimpleQueue(), ThreadPoolExecutor(1)
chain = collections.ChainMap({}, {"a": 1})
"""

LIBRARY_STATEMENTS = """
table.update({K: V})
table.setdefault(K, []).append(V)
table.pop(K, None)
stack.append(V)
stack.insert(I, V)
stack[I] = V
stack.pop()
chain[K] = V
json.loads('{"a": 1}', object_hook=L.append)
csv.writer(types.SimpleNamespace(write=L.append)).writerow([I])
random.shuffle(ys)
copy.deepcopy(ys)
functools.reduce(lambda target, v: (target.append(v), target)[1], [I, I], L)
heapq.nsmallest(2, [I, I, I], key=functools.partial(grow, L))
in_thread(grow, L, V)
in_thread(L.append, V)
pool.submit(N.push, V).result()
jobs.put(L); jobs.get().append(V)
with mock.patch.dict(e, {K: V}): grow(L)
with mock.patch.object(N, "next", V): grow(L)
with contextlib.ExitStack() as later: later.callback(L.append, V)
logging.getLogger("shop").debug("%s", L)
""".strip().split("\n")


def program_with_libraries(seed, rounds=25):
    """Long enough for its lines to have had their closer looks, on a heap too large to rescan."""
    statements = STATEMENTS + 4 * LIBRARY_STATEMENTS
    return LIBRARY_PRELUDE + program(seed, 150, 20, 200, rounds, statements)
