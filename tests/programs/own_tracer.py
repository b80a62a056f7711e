"""doctest switches tracing off, and the program looks for a tracer."""
import doctest
import sys


def double(n):
    """
    >>> double(2)
    4
    """
    return 2 * n


print(sys.gettrace(), doctest.testmod())
sys.settrace(None)
after = double(5)
print(after)
