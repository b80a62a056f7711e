"""Programs to hold navigation's laws against."""

import random
import textwrap

PROGRAMS = {
    "calls": """
        def fib(n):
            total = n
            if n > 1:
                total = fib(n - 1) + fib(n - 2)
            return total

        def fails(n):
            if n:
                fails(n - 1)
            raise KeyError(n)

        total = 0
        for n in map(fib, [3, 4]):
            try:
                total -= n
                fails(1)
            except LookupError as error:
                total = -total
        del n
    """,
    "generators": """
        def count(n):
            total = []
            while n:
                total.append((yield n))
                n -= 1

        def twice(n):
            yield from count(n)
            yield from count(n)

        total = sum(n * n for n in twice(2))
        left = count(3)
        next(left)
        left.send([1.0])
    """,
    "threads": """
        import threading

        def work(n):
            total = 0
            for step in range(n):
                gate.wait()
                total += double(step)
                shared.append(total)

        def double(n):
            return 2 * n

        shared, gate = [], threading.Barrier(2)
        workers = [threading.Thread(target=work, args=(3,)) for _ in range(2)]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
    """,
}

STATEMENTS = (
    "{a} = [{n}, [{n}]]",
    "{a} = {b}",
    "{a}.append({n})",
    "{a}.append({b})",
    "{a}.insert(0, Box({b}))",
    "{a}.append({{'k': [{n}]}})",
    "{a}[:1] = [{n}]",
    "{a}[:1] = [float({n})]",
    "{a}.reverse()",
    "del {a}[2:]",
    "poke({a}, {n})",
    "poke({a}, {n})",
    "total += {n} - 1",
)


def generated(seed):
    """Aliases, nesting, cycles, and changes made far from the name that shows them."""
    chance = random.Random(seed)
    lines = [
        chance.choice(STATEMENTS).format(
            a=chance.choice("abc"), b=chance.choice("abc"), n=chance.randrange(3)
        )
        for _ in range(40)
    ]
    return textwrap.dedent("""
        class Box:
            def __init__(self, held):
                self.held = held

        def poke(items, n):
            for item in items[:2]:
                if type(item) is list:
                    item[:1] = [n]
                elif type(item) is dict:
                    item['k'].append(n)
                elif type(item) is Box:
                    item.held = n

        a, b, c, total = [], [], [], 0
    """) + "\n".join(lines)


PROGRAMS |= {f"generated-{seed}": generated(seed) for seed in range(3)}


def step_on(recording, line, visit=1):
    """The step at which a line begins, found the slow way. Visit 0 is the last."""
    return [s.index for s in recording.steps() if (s.event, s.line) == ("line", line)][visit - 1]
