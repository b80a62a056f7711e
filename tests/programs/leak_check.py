"""A leak check sees neither the recorder's objects nor what the program has let go of."""

import gc


class Job:
    pass


def jobs_alive():
    return sum(type(each) is Job for each in gc.get_objects())


def work():
    batch = [Job() for _ in range(5)]
    return batch[0]


kept = work()
print(jobs_alive())
del kept
print(jobs_alive(), any(type(each).__name__ == "Record" for each in gc.get_objects(0)))
