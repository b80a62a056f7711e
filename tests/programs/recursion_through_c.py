"""Recursion that passes through C has a limit of its own on newer Pythons."""
import functools


class Lost:
    def __getattr__(self, name):
        return self.inner

    def __repr__(self):
        return repr([Lost()])


@functools.lru_cache(None)
def down(n):
    return n and down(n - 1)


for attempt in (lambda: Lost().x, lambda: repr(Lost()), lambda: down(300), lambda: down(9000)):
    try:
        print(attempt())
    except RecursionError:
        print("too deep")
after = "still recorded"
