"""How many bugs `fix` repairs, and how well.

    python tests/benchmarks/repair.py BUGS --results FILE [--model M] [--strategy S] [--every N]

BUGS is HumanEvalFix as JSON lines (function, buggy, correct, tests), or `bugs.toml` beside this
file. Each result is added to FILE as it comes, so a run that was stopped goes on where it left off.
"""

import argparse
import difflib
import json
import statistics
import tempfile
import tomllib
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from processor_clock import ProcessorClock
from varied_inputs import further_inputs

from scrubjay.assistant.fixing.diagnosis.baseline import open_case
from scrubjay.assistant.fixing.fixer import STRATEGIES, FixOptions, find_fix
from scrubjay.assistant.fixing.goals.goal import Goal
from scrubjay.assistant.fixing.goals.launch import launch_for
from scrubjay.assistant.fixing.judging.checker import Checker
from scrubjay.assistant.fixing.report import Ranking
from scrubjay.assistant.fixing.strategies.agent import MODES
from scrubjay.assistant.fixing.strategies.self_debugging import FEEDBACK
from scrubjay.processes.command import run_command
from scrubjay_app.model_choice import Models

SCRIPT = "program.py"
INPUTS = 200
SEED = 1


@dataclass
class Bug:
    name: str
    buggy: dict
    correct: dict
    function: str | None = None
    test: str | None = None

    def write(self, files, folder):
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        return Goal(folder / next(iter(files)), test=self.test).checked()

    def faulty_lines(self):
        """The lines that the correct version changes, or the two around what it adds."""
        for name, text in self.buggy.items():
            old, new = (t.split("\n") for t in (text, self.correct[name]))
            matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
            for tag, start, stop, first, last in matcher.get_opcodes():
                if tag != "equal" and "".join(old[start:stop] + new[first:last]).strip():
                    lines = range(start + 1, stop + 1) or (start, start + 1)
                    yield from ((name, line) for line in lines)


def read_bugs(path):
    if path.suffix != ".toml":
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            versions = ({SCRIPT: f"{row[key]}\n{row['tests']}\n"} for key in ("buggy", "correct"))
            yield Bug(row["id"], *versions, function=row["function"])
        return
    for name, entry in tomllib.loads(path.read_text(encoding="utf-8")).items():
        correct = entry.get("files") or {SCRIPT: f"{entry['code']}\n\n{entry['tests']}"}
        for number, changes in enumerate(entry["bugs"], 1):
            buggy = correct
            for right, wrong in changes:
                assert sum(text.count(right) for text in buggy.values()) == 1, (name, right)
                buggy = {file: text.replace(right, wrong) for file, text in buggy.items()}
            function = name if "code" in entry else None
            yield Bug(f"{name}/{number}", buggy, correct, function, entry.get("test"))


def agrees(bug, fixed_text):
    """On inputs varied from the tests', wherever the correct version gives a result."""
    with tempfile.TemporaryDirectory() as folder:
        case = open_case(bug.write(bug.correct, Path(folder)), 60)
        calls = case.before.calls.get(f"{SCRIPT}:{bug.function}", ())
        probe = (SCRIPT, bug.function, further_inputs(calls, INPUTS, SEED))
        with closing(Checker(case)) as checker:
            right, ours = (
                checker.check(t, 5, probe=probe).results for t in ({}, {SCRIPT: fixed_text})
            )
    valid = [n for n, text in enumerate(right) if not text.startswith(("raises ", "never ends"))]
    return all(right[n] == ours[n] for n in valid if n < len(ours)) if valid and ours else None


def measure(bug, plan):
    news = []
    with tempfile.TemporaryDirectory() as folder:
        goal = bug.write(bug.buggy, Path(folder))
        report = find_fix(goal, plan, tell=news.append)
        row = {"id": bug.name, "verdict": report.verdict, "source": report.source}
        if report.fixed:
            report.patch.apply()
            done = run_command(launch_for(goal).command, goal.root, seconds=60)
            row["passes"] = done.exit_code == 0 and done.overrun is None
            row["agrees"] = bug.function and agrees(bug, goal.script.read_text(encoding="utf-8"))
    first = next((item.suspects[:3] for item in news if isinstance(item, Ranking)), [])
    row["located"] = any((s.file, s.line) in set(bug.faulty_lines()) for s in first)
    row.update(tried=report.tried, seconds=round(report.seconds, 1))
    return row, report


def summarise(rows):
    fixed = [row for row in rows if row["verdict"] == "fixed"]
    compared = [row for row in fixed if row["agrees"] is not None]
    print(f"bugs: {len(rows)}  {dict(Counter(row['verdict'] for row in rows))}")
    print(f"fixed and passing: {sum(row['passes'] for row in fixed)}", end="  ")
    print(dict(Counter(row["source"] for row in fixed)))
    print(f"claimed but not passing: {sum(not row['passes'] for row in fixed)}")
    print(f"agree on further inputs: {sum(row['agrees'] for row in compared)} of {len(compared)}")
    print(f"faulty line in the first three suspects: {sum(row['located'] for row in rows)}")
    if fixed:
        print(f"median seconds to a fix: {statistics.median(row['seconds'] for row in fixed):.1f}")
    print(f"longest: {max(row['seconds'] for row in rows)} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bugs", type=Path)
    parser.add_argument("--results", type=Path, required=True)
    parser.add_argument("--model", default="none")
    parser.add_argument("--budget", type=float, default=60)
    parser.add_argument("--strategy", choices=STRATEGIES, action="append")
    parser.add_argument("--feedback", choices=FEEDBACK)
    parser.add_argument("--mode", choices=MODES, default=FixOptions.mode)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="a sample: each Nth bug")
    parser.add_argument("--diffs", action="store_true", help="print each result and its diff")
    options = parser.parse_args()
    settings = {
        k: str(getattr(options, k)) for k in ("model", "budget", "strategy", "feedback", "mode")
    }
    lines = options.results.read_text().splitlines() if options.results.exists() else []
    rows = {row["id"]: row for row in map(json.loads, lines) if row["settings"] == settings}
    bugs = list(read_bugs(options.bugs))[:: options.every]
    with Models() as models, options.results.open("a") as results:
        strategies = options.strategy or STRATEGIES
        model, predictor = models.language_model(options.model), models.operation_model()
        plan = FixOptions(
            options.budget,
            strategies,
            options.feedback,
            options.mode,
            model,
            predictor,
            clock=ProcessorClock(),
        )
        for bug in (bug for bug in bugs if bug.name not in rows):
            rows[bug.name], report = measure(bug, plan)
            print(json.dumps({**rows[bug.name], "settings": settings}), file=results, flush=True)
            if options.diffs:
                print(
                    rows[bug.name], report.patch.diff if report.patch else "", sep="\n", flush=True
                )
    summarise([rows[bug.name] for bug in bugs])


if __name__ == "__main__":
    main()
