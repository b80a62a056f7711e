"""A program with calls, threads and exceptions to draw."""

THREADS = """
import threading

def count(n):
    for i in range(n):
        yield fib(i)

def fib(n):
    if n == 4:
        raise ValueError
    return n if n < 2 else fib(n - 1) + fib(n - 2)

def work():
    try:
        print(list(count(6)))
    except ValueError:
        pass

threads = [threading.Thread(target=work) for _ in range(2)]
for thread in threads:
    thread.start()
work()
for thread in threads:
    thread.join()
"""
