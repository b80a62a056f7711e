"""The limit is reached at the same depth, however the calls are made, and reads as it was set."""
import copy
import sys

depth = 0


def plain():
    global depth
    depth += 1
    plain()


def measure(function):
    global depth
    depth = 0
    try:
        function()
    except RecursionError:
        print(depth, sys.getrecursionlimit())


measure(plain)
sys.setrecursionlimit(150)
measure(plain)
sys.setrecursionlimit(3000)
measure(plain)
sys.setrecursionlimit(500)
nest = []
for _ in range(2000):
    nest = [nest]
measure(lambda: copy.deepcopy(nest))
after = "still recorded"
plain()
