"""How many candidates `fix` tries a second with fork, and without it, as on Windows.

    python tests/benchmarks/without_fork.py [--budget S] [FOLDER SCRIPT COMMAND]

The goals cannot be met, so that search uses its whole budget. With a FOLDER, the goal is that
project's failing test COMMAND instead. Seconds are processor time, of Scrubjay and its children.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = """
def search(xs, x):
    low, high = 0, len(xs) - 1
    while low <= high:
        mid = (low + high) // 2
        if xs[mid] == x:
            return mid
        if xs[mid] < x:
            low = mid + 1
        else:
            high = mid - 1
    return -1
"""
ASSERTS = [
    "assert search([1, 3, 5, 7], 1) == 0",
    "assert search([1, 3, 5, 7], 7) == 3",
    "assert search([1, 3, 5, 7], 4) == 'no edit gives this'",
]
IMPORT = "import unittest\nfrom program import search\n"
FUNCTIONS = "".join(f"def test_{n}():\n    {line}\n" for n, line in enumerate(ASSERTS))
METHODS = "".join(f"    def test_{n}(self):\n        {line}\n" for n, line in enumerate(ASSERTS))
GOALS = {
    None: {"program.py": PROGRAM + "\n".join(ASSERTS)},
    "python -m unittest": {
        "program.py": PROGRAM,
        "test_it.py": f"{IMPORT}class Test(unittest.TestCase):\n{METHODS}",
    },
    "python -m pytest": {"program.py": PROGRAM, "test_it.py": IMPORT + FUNCTIONS},
}


def rate(folder, script, command, budget, fork):
    words = [script, "--strategy", "search", "--budget", str(budget), "--json"]
    words += ["--python", sys.executable, *(["--test", command] if command else [])]
    before = sum(os.times()[2:4])
    done = subprocess.run(
        [sys.executable, "-m", "scrubjay_app", "fix", *words],
        cwd=folder,
        env={**os.environ, "SCRUBJAY_FORK": str(int(fork)), "SCRUBJAY_THREADS": "1"},
        capture_output=True,
    )
    return json.loads(done.stdout.splitlines()[-1])["tried"] / (sum(os.times()[2:4]) - before)


def compare(folder, script, command, budget):
    rates = [rate(folder, script, command, budget, fork) for fork in (True, False)]
    print(f"{command or 'asserts':20} {rates[0]:6.1f} {rates[1]:6.1f} {rates[1] / rates[0]:5.0%}")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--budget", type=float, default=20)
    parser.add_argument("project", nargs="*", metavar="FOLDER SCRIPT COMMAND")
    arguments = parser.parse_args()
    if arguments.project:
        compare(*arguments.project, arguments.budget)
        return
    for command, files in GOALS.items():
        with tempfile.TemporaryDirectory() as folder:
            for name, text in files.items():
                Path(folder, name).write_text(text)
            compare(folder, "program.py", command, arguments.budget)


if __name__ == "__main__":
    main()
