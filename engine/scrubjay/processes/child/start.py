"""Started by path, with a job's name. Scrubjay need not be installed in this Python."""

import os
import sys

ALIAS = "_scrubjay"
"""Our package's name here. The program may import a `scrubjay` of its own."""


def main(job: str) -> None:
    # While we import, a `token.py` of the user's must not stand in for the library's, nor ours.
    here = os.path.dirname(os.path.realpath(__file__))
    path = [entry for entry in sys.path if os.path.realpath(entry) != here]
    users = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    sys.path[:] = [entry for entry in path if entry not in map(os.path.abspath, users)]
    from importlib import import_module

    # The job's packages are made by hand, since their `__init__` may need the rest of Scrubjay.
    home, parts = os.path.dirname(os.path.dirname(here)), job.split(".")
    for depth in range(len(parts)):
        package = type(sys)(".".join([ALIAS, *parts[:depth]]))
        package.__path__ = [os.path.join(home, *parts[:depth])]
        sys.modules[package.__name__] = package
    runner = import_module(f"{ALIAS}.processes.child.runner").Runner()
    work = import_module(f"{ALIAS}.{job}").main
    sys.path[:] = path
    runner.serve(work)


if __name__ == "__main__":
    main(sys.argv[1])
