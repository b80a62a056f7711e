"""How often the account of a failing test leads to a bug that was put into a real package.

    python tests/benchmarks/causes.py WORK PACKAGE... [--bugs 5] [--seed 0] [--python EXE]

Each PACKAGE is an unpacked source release. For a random test that passes, one token is changed on a
random line of the package that it runs, until the test fails. It is recorded into WORK,
with a few other tests of its file, and later runs of this benchmark find it there.
The package is changed only in a copy.
"""

import argparse
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from scrubjay.assistant.explaining.explainer import Explainer
from scrubjay.recording.capture.run import record
from scrubjay.recording.recording import Recording
from scrubjay.recording.settings import Limits, RunSettings
from scrubjay.source.outline import outline
from scrubjay.source.statements import head_lines

NEIGHBOURS = 8
SLIPS = [
    (" + ", " - "), (" - ", " + "), (" < ", " <= "), (" > ", " >= "), (" == ", " != "),
    (" != ", " == "), (" >= ", " > "), (" <= ", " < "), (" and ", " or "), (" or ", " and "),
    ("if not ", "if "), (" is not ", " is "), (" is None", " is not None"), ("True", "False"),
    ("False", "True"), ("[0]", "[1]"), ("[-1]", "[0]"), ("[1:]", "[2:]"), (" += ", " -= "),
    ("max(", "min("), (".lower()", ".upper()"), (" = 0", " = 1"), (", 1)", ", 2)"),
]  # fmt: skip


def pytest_run(python, folder, *arguments):
    command = [python, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", *arguments]
    try:
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, -1, "")


def record_tests(python, folder, tests, destination):
    arguments = ("-q", "-p", "no:cacheprovider", *tests)
    settings = RunSettings(
        module="pytest",
        arguments=arguments,
        directory=folder,
        python=python,
        limits=Limits(300_000),
    )
    return record(settings, destination)


def slips_in(recording):
    for note in recording.notes("test")[:1]:
        steps = recording.steps(note.data["first_step"], note.step)
        for file, line in sorted({(s.file, s.line) for s in steps if s.event == "line"}):
            text = recording.sources[file].split("\n")[line - 1].partition("#")[0]
            if not re.search(r"(^|/)(conf)?tests?[_/.]", "/".join(Path(file).parts[-2:])):
                yield from ((file, line, old, new) for old, new in SLIPS if old in text)


def make_bugs(work, package, options):
    folder, rng = work / package.name, random.Random(options.seed)
    shutil.copytree(package, folder, dirs_exist_ok=True)
    os.environ.update(
        PYTHONPATH=f"{folder}{os.pathsep}{folder / 'src'}", PYTHONDONTWRITEBYTECODE="1"
    )
    listed = pytest_run(options.python, folder, "--collect-only", "-o", "addopts=").stdout
    tests = [line for line in listed.splitlines() if "::" in line and "dos_" not in line]
    bugs = []
    for test in rng.sample(tests, min(len(tests), 4 * options.bugs)):
        with record_tests(options.python, folder, [test], work / "sound.jay") as sound:
            slips = list(slips_in(sound)) if sound.ending.exit_code == 0 else []
        slips = [slip for slip in slips if all(slip[:2] != (b["file"], b["line"]) for b in bugs)]
        for file, line, old, new in rng.sample(slips, min(3, len(slips))):
            original = Path(file).read_bytes()
            lines = original.split(b"\n")
            lines[line - 1] = lines[line - 1].replace(old.encode(), new.encode(), 1)
            Path(file).write_bytes(b"\n".join(lines))
            fails = pytest_run(options.python, folder, test).returncode == 1
            if fails:
                others = [t for t in tests if t != test and t.split("::")[0] == test.split("::")[0]]
                neighbours = rng.sample(others, min(NEIGHBOURS, len(others)))
                name = f"{package.name}-{len(bugs)}.jay"
                record_tests(options.python, folder, [test, *neighbours], work / name).close()
                bugs.append({"recording": name, "file": file, "line": line, "slip": [old, new]})
            Path(file).write_bytes(original)
            if fails:
                break
        if len(bugs) == options.bugs:
            break
    return bugs


def score(work, bug, verbose):
    with Recording.open(work / bug["recording"]) as recording:
        started = time.process_time()
        account = Explainer(recording).ending()
        seconds = time.process_time() - started
        cited = [recording.step(step) for step in account.steps]
        faulty = {
            s.code for s in recording.sites if (s.code.file, s.line) == (bug["file"], bug["line"])
        }
        statement = outline(recording, bug["file"]).statement_at(bug["line"])
        lines = head_lines(statement) if statement else [bug["line"]]
        line = any(step.file == bug["file"] and step.line in lines for step in cited)
        function = line or any(step.site.code in faulty for step in cited)
    if verbose:
        print(f"\n{bug}: line {line}, function {function}\n{account.text}")
    return line, function, len(account.facts), seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("packages", type=Path, nargs="+")
    parser.add_argument("--bugs", type=int, default=5, help="in each package")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    work, bugs = options.work.resolve(), []
    work.mkdir(parents=True, exist_ok=True)
    for package in options.packages:
        listing = work / f"{package.name}.json"
        if not listing.exists():
            listing.write_text(json.dumps(make_bugs(work, package, options)))
        bugs += json.loads(listing.read_text())
    scores = [score(work, bug, options.verbose) for bug in bugs]
    lines, functions, facts, seconds = zip(*scores, strict=True)
    print(f"Of {len(bugs)} bugs: the faulty line {sum(lines)}, its function {sum(functions)}")
    print(f"Median {statistics.median(facts):g} facts, {statistics.median(seconds):.2f} s of CPU")


if __name__ == "__main__":
    main()
