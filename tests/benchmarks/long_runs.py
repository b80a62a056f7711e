"""What `record --keep-last` and `pytest --scrubjay` cost, in processor time of all processes.

python tests/benchmarks/long_runs.py keep-last [WORKLOAD…]
python tests/benchmarks/long_runs.py pytest FOLDER [PYTEST'S ARGUMENTS…]
"""

import os
import sys
import tempfile
from pathlib import Path

from recording import WORKLOADS, recorded, timed


def keep_last(names, folder):
    print("| Workload | Every step, s | The last 1,000 | The last 100,000 |")
    for workload in (each for each in WORKLOADS if not names or each.stem in names):
        command = recorded(workload, 10, folder / "run.jay")
        whole = timed(command)[1]
        kept = [
            timed([*command[:4], "--keep-last", n, *command[4:]])[1] for n in ("1000", "100000")
        ]
        ratios = " | ".join(f"{seconds / whole:.2f} times" for seconds in kept)
        print(f"| {workload.stem} | {whole:.1f} | {ratios} |", flush=True)


def under_pytest(arguments, folder):
    os.chdir(arguments[0])
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    command = [sys.executable, "-m", "pytest", "-p", "scrubjay.pytest_plugin", *arguments[1:]]
    timed(command)  # So that no run pays for compiling.
    plain, traced = timed(command)[1], timed([*command, f"--scrubjay={folder}"])[1]
    print(f"| {Path.cwd().name} | {plain:.1f} s | {traced:.1f} s |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"keep-last": keep_last, "pytest": under_pytest}[sys.argv[1]](sys.argv[2:], Path(scratch))
