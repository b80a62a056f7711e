"""The recorder on real packages' test suites, and on programs that once made it crawl.

    python -m tests.benchmarks.real_programs speed PACKAGES.txt    # beside plain Python, coverage
    python -m tests.benchmarks.real_programs truth PACKAGES.txt    # against an independent tracer
    python -m tests.benchmarks.real_programs cliffs [NAME...]

PACKAGES.txt has a line for each package: `name==version`, then any arguments for pytest. The source
releases are downloaded into --folder. --python must have pytest and coverage, and NumPy for
`cliffs`. Times are the processor's, of all processes, start-up included.
"""

import argparse
import os
import random
import re
import resource
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter
from pathlib import Path

from scrubjay.recording.recording import Recording
from scrubjay.recording.text import STALE
from scrubjay.source.outline import outline
from tests.helpers.recorder_checks.agreement import check_against_witness, with_witness

CLIFFS = Path(__file__).parents[1] / "workloads" / "cliffs"
SIZES = {"many_threads": 100, "str_concat": 3000}
PYTEST = ["-m", "pytest", "-q", "-p", "no:cacheprovider"]


def timed(command, **where):
    """Processor seconds, and the last line that it printed."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, capture_output=True, text=True, **where)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    lines = done.stdout.strip().splitlines() or [""]
    for line in lines:
        if line.startswith("FAILED"):
            print(" ", line)
    return sum(after[:2]) - sum(before[:2]), lines[-1]


def recorder(options, out):
    return [sys.executable, "-P", "-m", "scrubjay_app", "record", "-q", "-o", out, "--python",
            options.python, "--max-steps", "100000000", "--timeout", "3000"]  # fmt: skip


def packages(options):
    """Each one's name, its arguments for pytest, and where to run it."""
    for line in Path(options.names[0]).read_text().splitlines():
        if not line.strip() or line.startswith("#"):
            continue
        release, *arguments = line.split()
        name, folder = release.partition("==")[0], options.folder / release.replace("==", "-")
        if options.names[1:] and name not in options.names[1:]:
            continue
        if not folder.exists():
            download = ["download", "-q", "--no-deps", "--no-binary", name, "-d", options.folder]
            subprocess.run([options.python, "-m", "pip", *download, release], check=True)
            with tarfile.open(f"{folder}.tar.gz") as archive:
                archive.extractall(options.folder, filter="data")
        environment = {**os.environ, "PYTHONPATH": str(folder / "src")}
        yield name, [*PYTEST, *arguments], {"cwd": folder, "env": environment}


def results(summary):
    return {
        word: count for count, word in re.findall(r"(\d+) (\w+)", summary) if "warn" not in word
    }


def speed(options, out):
    print("| Package | Steps | Plain, s | coverage --timid | Scrubjay | Times plain ", end="")
    print("| Times coverage | Bytes a step | Stale | Of those that the line reads |")
    for name, words, where in packages(options):
        timed([options.python, *words], **where)  # So that no run pays for compiling.
        plain, expected = timed([options.python, *words], **where)
        coverage, _ = timed([options.python, "-m", "coverage", "run", "--timid", *words], **where)
        ours, summary = timed([*recorder(options, out), *words], **where)
        with Recording.open(out) as recording:
            steps, (shown, stale, read) = len(recording), count_marks(recording)
            outcome = recording.ending
        row = [name, f"{steps:,}", *(f"{time:.1f}" for time in (plain, coverage, ours))]
        row += [
            f"{ours / plain:.1f}",
            f"{ours / coverage:.1f}",
            f"{out.stat().st_size / steps:.1f}",
        ]
        print("|", " | ".join([*row, f"{stale / shown:.2%}", str(read)]), "|", flush=True)
        if results(summary) != results(expected) or outcome.outcome == "tracing-lost":
            print(f"  Plain: {expected}\n  Recorded: {summary}\n  {outcome.reason}", outcome.bug)


def sampled_lines(recording, count):
    """Half are drawn from all steps, and half test by test: a few tests make most of the steps."""
    chance = random.Random(1)
    spans = [range(note.data["first_step"], note.step + 1) for note in recording.notes("test")]
    spans = [span for span in spans if span] or [range(len(recording))]
    steps = [chance.randrange(len(recording)) for _ in range(count // 2)]
    steps += [chance.choice(chance.choice(spans)) for _ in range(count // 2)]
    return [step for step in map(recording.step, sorted(steps)) if step.event == "line"]


def count_marks(recording, count=1500):
    """Variables shown, those that are marked stale, and the marked ones that their line reads."""
    shown = stale = read = 0
    for step in sampled_lines(recording, count):
        texts = recording.state(step.index).locals()
        marked = {name for name, text in texts.items() if text.endswith(STALE)}
        shown, stale = shown + len(texts), stale + len(marked)
        if marked:
            read += len(marked & names_read(recording, step))
    return shown, stale, read


def names_read(recording, step):
    return set(outline(recording, step.file).names.read.get(step.line, ()))


def truth(options, out):
    for name, words, where in packages(options):
        seen = out.with_suffix(".seen")
        where["env"] = with_witness(where["env"], seen, options.every)
        timed([*recorder(options, out), *words], **where)
        with Recording.open(out) as recording:
            tally, faults = check_against_witness(recording, seen)
        print(f"{name}: {dict(tally)}, false with no mark: {len(faults)}", flush=True)
        for fault, count in Counter(fault.partition(" ")[2] for fault in faults).most_common(8):
            first = next(each for each in faults if each.endswith(fault))
            print(f"  {count} like step {first[:240]}")


def cliffs(options, out):
    """A program's cost is what is left of its time after three times its plain time."""

    def measure(program, size):
        plain = timed([options.python, program, str(size)])[0]
        ours = timed([*recorder(options, out), program, str(size)])[0]
        with Recording.open(out) as recording:
            return (ours - 3 * plain) / len(recording) * 1e6, ours, out.stat().st_size

    unit = measure(CLIFFS / "plain_loop.py", 10 * options.size)[0]
    print("| Program | µs a step | Times plain_loop | Ten times the size: time | Disk |")
    for program in sorted(CLIFFS.glob("*.py")):
        if not options.names or program.stem in options.names:
            size = SIZES.get(program.stem, options.size)
            small, large = measure(program, size), measure(program, 10 * size)
            row = [large[0], large[0] / unit, large[1] / small[1], large[2] / small[2]]
            print(f"| {program.stem} |", " | ".join(f"{x:.1f}" for x in row), "|", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("what", choices=["speed", "truth", "cliffs"])
    parser.add_argument("names", nargs="*", help="the list, then any packages to keep to")
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--folder", type=Path, default=Path(tempfile.gettempdir(), "packages"))
    parser.add_argument("--keep", type=Path, help="where to leave the latest recording")
    parser.add_argument("--size", type=int, default=10_000, help="for `cliffs`")
    parser.add_argument("--every", type=int, default=2000, help="steps between looks, for `truth`")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        run = {"speed": speed, "truth": truth, "cliffs": cliffs}[options.what]
        run(options, options.keep or Path(folder, "run.jay"))
