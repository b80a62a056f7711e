"""How often `expect` names the faulty line.

    python tests/benchmarks/expectations.py BUGS [--model untrained] [--every N] [--keep FOLDER]

BUGS is HumanEvalFix as JSON lines, or `classics.toml` or `bugs.toml` beside this file. Each bug is
recorded as a script that ends in its tests. It can also be a folder that `slips.py` has filled.
The budget is processor time, with the model run by NumPy in this process. Set OMP_NUM_THREADS=1.
"""

import argparse
import json
import statistics
import tempfile
import time
from pathlib import Path

from repair import read_bugs

from scrubjay.assistant.expectations.expectation import FITS
from scrubjay.assistant.expectations.expecting import BUDGET, expect
from scrubjay.prediction.predictions import CONFIDENT
from scrubjay.recording.capture.run import record
from scrubjay.recording.recording import Recording
from scrubjay.recording.settings import Limits, RunSettings
from scrubjay_models.bundled.model import BundledModel
from scrubjay_models.bundled.weights import PACKAGED, Weights

LIMITS = Limits(steps=200_000, seconds=20)


def record_bugs(path, folder):
    """Writes `run.jay` and `faulty.json` in a folder for each bug, unless they are there."""
    for bug in (bug for bug in read_bugs(path) if bug.test is None):
        home = folder / bug.name.replace("/", "-")
        if not (home / "faulty.json").exists():
            script = bug.write(bug.buggy, home).script
            settings = RunSettings(script=script, input="", hash_seed=0, limits=LIMITS)
            record(settings, home / "run.jay").close()
            (home / "faulty.json").write_text(json.dumps(list(bug.faulty_lines())))


def measure(home, model, budget, clock):
    faulty = json.loads((home / "faulty.json").read_text())

    def place_among(lines):
        hits = (any(f.endswith(name) and line == n for name, n in faulty) for f, line in lines)
        return next((place for place, hit in enumerate(hits, 1) if hit), None)

    start = clock()
    with Recording.open(home / "run.jay") as recording:
        findings = expect(recording, model, budget=budget, clock=clock)
    first = next(iter(findings.expectations), None)
    return {
        "id": home.name,
        "place": place_among((each.file, each.line) for each in findings.expectations),
        "is_imagined": bool(first and first.is_imagined),
        "suspect": place_among(findings.suspects),
        "confidence": first and round(first.confidence, 3),
        "imagined": findings.imagined,
        "seconds": round(clock() - start, 1),
        "said": f"{first.line}: {first.meant} | {first.support}" if first else findings.note,
    }


def summarise(rows):
    def share(label, count, total=None):
        total = len(rows) if total is None else total
        print(f"{label}: {count} of {total}" + (f" ({count / total:.0%})" if total else ""))

    for key, label in (("place", "expectations"), ("suspect", "the suspects' ranking alone")):
        share(f"{label}, faulty line first", sum(row[key] == 1 for row in rows))
        share(f"{label}, among the first three", sum(row[key] in (1, 2, 3) for row in rows))
    imagined = sum(row["place"] == 1 and row["is_imagined"] for row in rows)
    share("faulty line first, with an imagined line for it", imagined)
    share("nothing fits", sum((row["confidence"] or 0) < FITS for row in rows))
    for low, high in ((CONFIDENT, 1), (0.5, CONFIDENT), (FITS, 0.5)):
        band = [r for r in rows if r["confidence"] is not None and low < r["confidence"] <= high]
        wrong = sum(row["place"] != 1 for row in band)
        share(f"wrong with a confidence from {low} to {high}", wrong, len(band))
    seconds = [row["seconds"] for row in rows]
    print(f"seconds: median {statistics.median(seconds):.1f}, longest {max(seconds):.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bugs", type=Path)
    parser.add_argument("--model", choices=("bundled", "untrained"), default="bundled")
    parser.add_argument("--budget", type=float, default=BUDGET)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="a sample: each Nth bug")
    parser.add_argument("--keep", type=Path, help="a folder to keep the recordings in")
    options = parser.parse_args()
    weights = Weights.read(PACKAGED) if options.model == "bundled" else Weights.untrained()
    model, rows = BundledModel(weights), []
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.bugs if options.bugs.is_dir() else options.keep or Path(temporary)
        if not options.bugs.is_dir():
            record_bugs(options.bugs, folder.resolve())
        for labels in sorted(folder.glob("*/faulty.json"))[:: options.every]:
            rows.append(measure(labels.parent, model, options.budget, time.process_time))
            print(json.dumps(rows[-1]), flush=True)
    summarise(rows)


if __name__ == "__main__":
    main()
