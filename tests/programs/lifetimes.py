"""Objects inside containers and cycles die on time, and unclosed files are flushed."""
import gc
import os
import tempfile
import weakref

log = []


class Noisy:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        log.append(self.name)


class Plain:
    pass


def numbers():
    try:
        yield 1
    finally:
        log.append("generator")


def main():
    nest = {"a": [(Noisy("nested"),)]}
    nest = None
    print(log)
    holder = Plain()
    holder.inner = [[]]
    holder.inner[0].append(Noisy("added later"))
    del holder
    print(log)
    cycle = [Noisy("cycle")]
    cycle.append(cycle)
    del cycle
    gc.collect()
    print(log)
    started = [numbers()]
    next(started[0])
    started.clear()
    print(log)
    cache = weakref.WeakValueDictionary()
    kept = [Plain()]
    cache["key"] = kept[0]
    kept.pop()
    print(len(cache))
    cache["set"] = members = {1}
    del members
    print(len(cache))
    with tempfile.TemporaryDirectory() as folder:
        name = os.path.join(folder, "note")
        files = [open(name, "w")]
        files[0].write("flushed")
        files = None
        print(open(name).read())


class AtExit:
    def __del__(self):
        print("last words")


main()
survivor = [AtExit()]
