"""How fast the recorder and the reader are.

    python tests/benchmarks/recording.py record     # beside bare bdb, PySnooper and snoop
    python tests/benchmarks/recording.py growth     # ten million steps: time, opening and seeking
    python tests/benchmarks/recording.py read --file REC

Every time is a whole process's, start-up included. The rivals need `pip install pysnooper snoop`.
"""

import argparse
import gc
import importlib.util
import json
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scrubjay.recording.recording import Recording

WORKLOADS = sorted((Path(__file__).parents[1] / "workloads").glob("*.py"))
LOAD = """
import os, runpy, sys
main, scale = runpy.run_path(sys.argv[1])["main"], int(sys.argv[2])
nowhere = open(os.devnull, "w")
"""
TRACERS = {
    "bdb": "import bdb; bdb.Bdb().runcall(main, scale)",
    "pysnooper": "import pysnooper; pysnooper.snoop(nowhere, depth=999)(main)(scale)",
    "snoop": "import snoop; snoop.install(out=nowhere); snoop(depth=999)(main)(scale)",
}


def timed(command, repeats=1, limit=None):
    """The median wall and processor seconds."""
    runs = []
    for _ in range(repeats):
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True, timeout=limit)
        wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        runs.append((wall, sum(after[:2]) - sum(before[:2])))
    return [statistics.median(column) for column in zip(*runs, strict=True)]


def traced(tracer, workload, scale):
    return [sys.executable, "-c", LOAD + TRACERS[tracer], workload, str(scale)]


def recorded(workload, scale, out):
    record = [sys.executable, "-m", "scrubjay_app", "record", "-q", "--max-steps", "100000000"]
    return [*record, "-o", out, workload, str(scale)]


def steps_in(path):
    with Recording.open(path) as recording:
        return len(recording)


def rival(tracer, workload, steps, limit):
    if importlib.util.find_spec(tracer) is None:
        return "not installed"
    try:
        return f"{timed(traced(tracer, workload, 1), limit=limit)[0] / steps * 1e6:.0f}"
    except subprocess.TimeoutExpired:
        return f"over {limit / steps * 1e6:.0f}"


def record(options, out):
    print("| Workload | Steps | bdb, µs a step | Scrubjay | Times bdb | In processor time ", end="")
    print("| Bytes a step | PySnooper | snoop |")
    for workload in options.workloads:
        timed(recorded(workload, 1, out))
        few = steps_in(out)
        bare, bare_processor = timed(traced("bdb", workload, 10), options.repeats)
        wall, processor = timed(recorded(workload, 10, out), options.repeats)
        steps, limit = steps_in(out), options.rival_seconds
        rivals = [rival(name, workload, few, limit) for name in ("pysnooper", "snoop") if limit]
        row = [
            workload.stem,
            f"{steps:,}",
            f"{bare / steps * 1e6:.2f}",
            f"{wall / steps * 1e6:.1f}",
        ]
        row += [f"{wall / bare:.1f}", f"{processor / bare_processor:.1f}"]
        print(
            "|", " | ".join([*row, f"{out.stat().st_size / steps:.1f}", *rivals]), "|", flush=True
        )


def growth(options, out):
    """It goes on to read each large recording, since making one takes a while."""
    for workload in options.workloads:
        small = timed(recorded(workload, 10, out))[0], steps_in(out)
        scale = 70 if workload.stem in ("arithmetic", "objects") else 110
        large = timed(recorded(workload, scale, out))[0], steps_in(out)
        print(
            f"{workload.stem}: {large[1] / small[1]:.1f} times the steps in "
            f"{large[0] / small[0]:.1f} times the time",
            flush=True,
        )
        subprocess.run([sys.executable, __file__, "read", "--file", out], check=True)


def read(options, out):
    """A step's state is its stack, and the text of every variable of its frame."""
    start = time.perf_counter()
    recording = Recording.open(options.file)
    opening, seeks = time.perf_counter() - start, []
    own, collections = [], []
    gc.callbacks.append(lambda phase, _: collections.append(time.perf_counter()))
    for step in random.Random(1).sample(range(len(recording)), 300):
        collections.clear()
        start = time.perf_counter()
        state = recording.state(step)
        assert state.stack and state.locals() is not None
        seeks.append(round((time.perf_counter() - start) * 1e3, 1))
        own.append(seeks[-1] - (sum(collections[1::2]) - sum(collections[::2])) * 1e3)
    seeks.sort()
    figures = {
        "steps": len(recording),
        "open_seconds": round(opening, 2),
        "seek_ms": {"median": seeks[150], "95th": seeks[285], "worst": seeks[-1]},
        "over_20_ms": sum(each > 20 for each in seeks),
        "worst_without_the_cycle_collector": round(max(own), 1),
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000,
    }
    print(json.dumps(figures), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("what", choices=["record", "growth", "read"])
    parser.add_argument("workloads", nargs="*", type=Path, default=WORKLOADS)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--rival-seconds", type=float, default=20, help="0 leaves them out")
    parser.add_argument("--file", type=Path, help="the recording to read")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        {"record": record, "growth": growth, "read": read}[options.what](
            options, Path(folder, "run.jay")
        )
