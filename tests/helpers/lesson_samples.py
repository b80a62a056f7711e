"""A small lesson with one part of each kind, and right answers to any task."""

LESSON = """\
format: 1
title: Doubling
assistant: explain
input: 3

Read this “first”.

## program double.py

```python
def double(n):
    n = n + n + 1
    return n

seen = []
for i in range(int(input())):
    seen.append(double(i))
    print("Seen:", seen)
```

## read
at: seen = []

Look at `seen`.

## next-line
at: seen.append(double(i))
hint: It is a call.
hint: Calls start at the top.

## result
at: n = n + n + 1

## value
at: seen.append(double(i))
visit: 2
of: seen
explain: One more
  item.

## output
at: print("Seen:", seen)
visit: 2

## table
at: for i in range(int(input())):
visit: 3
of: i, len(seen)
rows: 1

## before
at: n = n + n + 1
visit: last
of: n

## fault
answer: n = n + n + 1

## fix
check: double(2) == 4
check: double("a") == "aa"
prints: Seen: [0, 2, 4]

```diff
-     n = n + n + 1
+     n = n + n
```
"""

TRUTHS = [(), ("2",), ("1",), ("[1, 3]",), ("Seen: [1, 3]",), ("2", "2"), ("2",), ("2",), ()]


def right_answer(task):
    return list(task.truth if task.part.kind == "table" else task.truth[:1])


def line_with(text, words):
    """The number of the first line of `text` that holds `words`."""
    return next(n for n, line in enumerate(text.split("\n"), 1) if words in line)
