class Empty(ValueError):
    def __init__(self, what):
        super().__init__(f"no {what}")
        self.what = what


class Guard:
    def __init__(self, swallow):
        self.swallow = swallow

    def __enter__(self):
        return 7

    def __exit__(self, kind, error, trace):
        return self.swallow


def first(items):
    if not items:
        raise Empty("items")
    return items[0]


def careful(items, index):
    log = []
    try:
        value = items[index] // first(items)
    except IndexError:
        value = -1
    except (Empty, ZeroDivisionError) as problem:
        log.append("bad")
        value = None
    else:
        log.append("fine")
    finally:
        log.append("done")
    return value, log


def early(n):
    for i in range(3):
        try:
            if i == n:
                return i + 10
            if i == 0:
                continue
            break
        finally:
            n += 0
    return None


def again():
    try:
        try:
            first([])
        except KeyError:
            pass
        finally:
            note = 1
    except Empty as problem:
        print(problem.what, problem)
        raise


def guarded(n):
    with Guard(True) as seven:
        n = seven // n
    with Guard(False), Guard(False):
        return n


for case in ([4, 8], 1), ([4], 3), ([0], 0):
    careful(*case)
early(1)
early(2)
guarded(0)
guarded(7)
try:
    again()
except Exception:
    pass
assert early(0) == 10
assert early(0) == 11, "too small"
