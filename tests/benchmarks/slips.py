"""Puts slips into real packages and records their tests failing, for `expectations.py` to measure.

    python tests/benchmarks/slips.py OUT FOLDER... [--python PYTHON] [--each N] [--seed N]

Each FOLDER is an unpacked source release, and is copied first. A slip is one changed operator or
number, on a random line that a random test file runs. It is kept if it makes a test there fail.
That file's run is recorded up to its tenth failure, or for 400,000 steps.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import tokenize
from pathlib import Path

from scrubjay.navigation.flow.verdicts import verdicts
from scrubjay.recording.capture.run import record
from scrubjay.recording.settings import Limits, RunSettings

SWAPS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "==", "+": "-", "-": "+"}
SWAPS |= {"+=": "-=", "-=": "+=", "and": "or", "or": "and", "True": "False", "False": "True"}
SWAPS |= {"0": "1", "1": "2", "2": "1", "not": "", "min": "max", "max": "min"}
TEST_CODE = re.compile(r"(^|/)(tests?/|test_|conftest)")
LIMITS = Limits(steps=400_000, seconds=60)
PYTEST = ("-q", "-p", "no:cacheprovider", "-o", "addopts=", "--tb=no")
TRIES = 5


def environment(package):
    return {"PYTHONPATH": str(package / "src"), "PYTHONDONTWRITEBYTECODE": "1"}


def fails_plainly(package, test_file, python):
    """Many slips are harmless, and a plain run shows that sooner than a recorded one."""
    command = [python or sys.executable, "-m", "pytest", "-x", *PYTEST, str(test_file)]
    variables = os.environ | environment(package)
    try:
        ran = subprocess.run(command, cwd=package, env=variables, capture_output=True, timeout=5)
    except subprocess.TimeoutExpired:
        return False
    return ran.returncode == 1


def record_tests(package, test_file, python, path):
    settings = RunSettings(
        module="pytest",
        arguments=(*PYTEST, "--maxfail=10", str(test_file)),
        python=python,
        directory=package,
        environment=environment(package),
        hash_seed=0,
        limits=LIMITS,
    )
    return record(settings, path)


def possible_slips(recording, package):
    ran = {(s.code.file, s.line) for s in recording.sites if s.code.kind not in ("module", "class")}
    for file in sorted({file for file, _ in ran}):
        if not TEST_CODE.search(file.removeprefix(str(package))):
            with tokenize.open(file) as source:
                for token in tokenize.generate_tokens(source.readline):
                    if token.string in SWAPS and (file, token.start[0]) in ran:
                        yield Path(file), token


def put_slips(package, options, scratch):
    chance, kept, possible = random.Random(options.seed), 0, {}
    test_files = sorted(package.rglob("test_*.py"))
    for _ in range(TRIES * options.each):
        if (test_file := chance.choice(test_files)) not in possible:
            with record_tests(package, test_file, options.python, scratch) as recording:
                passes = not any(verdict.failed for verdict in verdicts(recording))
                possible[test_file] = list(possible_slips(recording, package)) if passes else []
        if not possible[test_file]:
            continue
        file, token = chance.choice(possible[test_file])
        right, (line, start), stop = file.read_text("utf-8"), token.start, token.end[1]
        lines = right.split("\n")
        lines[line - 1] = lines[line - 1][:start] + SWAPS[token.string] + lines[line - 1][stop:]
        file.write_text("\n".join(lines), "utf-8")
        if fails := fails_plainly(package, test_file, options.python):
            with record_tests(package, test_file, options.python, scratch) as recording:
                fails = any(verdict.failed for verdict in verdicts(recording))
        file.write_text(right, "utf-8")
        if fails:
            home = options.out / f"{package.name}-{options.seed}-{kept}"
            home.mkdir(parents=True)
            shutil.move(scratch, home / "run.jay")
            name = file.relative_to(package).as_posix()
            (home / "faulty.json").write_text(json.dumps([[name, line]]))
            print(home.name, f"{name}:{line}", lines[line - 1].strip(), flush=True)
            if (kept := kept + 1) == options.each:
                return


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("packages", type=Path, nargs="+")
    parser.add_argument("--python", help="one that has pytest and what the packages' tests need")
    parser.add_argument("--each", type=int, default=4, help="slips to keep from each package")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for package in options.packages:
        with tempfile.TemporaryDirectory() as folder:
            copy = shutil.copytree(package, Path(folder).resolve() / package.name)
            put_slips(copy, options, Path(folder) / "scratch.jay")


if __name__ == "__main__":
    main()
