"""A leak check sees neither the recorder's objects nor what the program has let go of."""

import gc
from operator import attrgetter


class Job:
    pass


def jobs_alive():
    return list(map(type, gc.get_objects())).count(Job)


def work():
    batch = [Job() for _ in range(5)]
    return batch[0]


kept = work()
print(jobs_alive())
del kept
print(jobs_alive(), "Record" in map(attrgetter("__name__"), map(type, gc.get_objects(0))))
