from dataclasses import dataclass, field


class Node:
    count = 0

    def __init__(self, value, next=None):
        self.value = value
        self.next = next
        Node.count += 1

    def __repr__(self):
        return f"Node({self.value!r})"

    def __lt__(self, other):
        return self.value < other.value


class Stack:
    """A pile."""

    def __init__(self):
        self.__items = []

    def push(self, item):
        self.__items.append(item)
        return self

    def __len__(self):
        return len(self.__items)

    def __getitem__(self, index):
        return self.__items[index]

    @property
    def top(self):
        return self.__items[-1]

    @staticmethod
    def double(n):
        return n * 2

    @classmethod
    def of(cls, item):
        return cls().push(item)


class Loud(Stack):
    def push(self, item):
        return super().push(str(item).upper())


class Countdown:
    def __init__(self, n):
        self.n = n

    def __iter__(self):
        return self

    def __next__(self):
        if self.n == 0:
            raise StopIteration
        self.n -= 1
        return self.n


@dataclass
class Point:
    x: int
    y: int = 0
    tags: list = field(default_factory=list)

    def __add__(self, other):
        return Point(self.x + other.x, self.y + other.y)


def reverse(head):
    previous = None
    while head is not None:
        head.next, previous, head = previous, head, head.next
    return previous


chain = reverse(Node(1, Node(2, Node(3))))
stack = Loud.of("a").push(chain)
if stack and isinstance(stack, Stack):
    size = Stack.double(len(stack)) + len(stack.top + stack[0])
nodes = [chain, chain.next]
smallest = min(nodes)
nodes.sort(key=lambda node: node.value)
nodes.pop().value = 9
for left in Countdown(2):
    size += left
point = Point(1) + Point(2, y=3)
same = point == Point(3, 3) and point in [Point(0), point]
print(nodes, point)
