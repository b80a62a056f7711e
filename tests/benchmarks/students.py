"""`fix` and `assess` on real students' programs.

    python tests/benchmarks/students.py STUDENTS like|alone|assess [--every N] [--first N]

STUDENTS has one assignment a line: prelude, solution, tests, and wrong and correct submissions.
New inputs vary the tests' arguments. One counts if nine in ten of the correct submissions agree
with the solution on it, so the class, and not Scrubjay, says which inputs are fair.
Results are also counted on just those that keep to what all the tests do, such as being sorted.
"""

import argparse
import ast
import difflib
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from processor_clock import ProcessorClock
from varied_inputs import further_inputs

from scrubjay.assistant.assessment.assessor import Assessor
from scrubjay.assistant.assessment.assignment import Assignment
from scrubjay.assistant.calls.caller import Caller
from scrubjay.assistant.fixing.fixer import FixOptions, find_fix
from scrubjay.assistant.fixing.goals.goal import Goal

CLOCK = ProcessorClock()
JUDGE = """
import contextlib, io, json, signal, sys
def stop(*_): raise KeyboardInterrupt
def results(text, calls):
    found = []
    for call in calls:
        names = {}
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.05 if found.count(None) < 9 else 0.004)
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                exec(text, names)
                value = eval(call, names)
                found.append(repr(int(value) if isinstance(value, bool) else value))
        except BaseException:
            found.append(None)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return found
signal.signal(signal.SIGVTALRM, stop)
texts, calls = json.load(sys.stdin)
json.dump([results(compile(text, "program", "exec"), calls) for text in texts], sys.stdout)
"""


def results(texts, calls):
    """Of each text on each call, in plain Python. None where it fails."""
    command = [sys.executable, "-W", "ignore", "-c", JUDGE]
    done = subprocess.run(command, input=json.dumps([texts, calls]), capture_output=True, text=True)
    return json.loads(done.stdout)


def fair_calls(task):
    names, by_function = {}, {}
    exec(task["prelude"], names)
    for test in task["tests"]:
        call = ast.parse(test["call"], mode="eval").body
        arguments = [eval(ast.unparse(argument), names) for argument in call.args]
        by_function.setdefault(call.func.id, []).append(repr(arguments))
    calls = [test["call"] for test in task["tests"]]
    for name, known in by_function.items():
        calls += [f"{name}({text[1:-1]})" for text in further_inputs(known, 200, seed=1)]
    texts = [task["prelude"] + text for text in (task["solution"], *task["correct"].values())]
    right, *others = results(texts, calls)
    return {
        call: right[n]
        for n, call in enumerate(calls)
        if right[n] and sum(other[n] == right[n] for other in others) >= 0.9 * len(others)
    }


def habits(items):
    """That a list is sorted, and the fields in which no two of its records are equal."""
    if not isinstance(items, list | tuple):
        return set()
    found = {"sorted"} if list(items) == sorted(items) else set()
    for at in range(2):
        fields = [item[at] for item in items if isinstance(item, tuple)]
        found |= {at} if len(set(fields)) == len(fields) else set()
    return found


def is_like_the_tests(task, call):
    """Assignments say such things in words: that the list is sorted, that no two ages are equal."""
    names = {}
    exec(task["prelude"], names)

    def arguments(text):
        return eval(f"[{text.partition('(')[2][:-1]}]", names)

    own = [t["call"] for t in task["tests"] if t["call"].startswith(call.partition("(")[0] + "(")]
    columns = zip(arguments(call), *map(arguments, own), strict=True)
    return all(set.intersection(*map(habits, known)) <= habits(new) for new, *known in columns)


def judged(task, fair, fixed):
    pairs = zip(fair, results([fixed], list(fair))[0], strict=True)
    differing = sorted((call for call, got in pairs if got != fair[call]), key=len)
    within = [call for call in differing if is_like_the_tests(task, call)]
    return {"agrees": not differing, "within": not within, "differs": (within or differing)[:1]}


def share_kept(old, new):
    lines = [
        [x.strip() for x in text.split("\n") if x.strip()[:1] not in ("", "#")]
        for text in (old, new)
    ]
    matcher = difflib.SequenceMatcher(None, *lines, autojunk=False)
    return sum(block.size for block in matcher.get_matching_blocks()) / len(lines[0])


def asserts(tests):
    return "".join(f"assert {test['call']} == {test['result']}\n" for test in tests)


def measure_fixes(task, names, folder, options):
    fair, tests = fair_calls(task), "\n" + asserts(task["tests"])
    script = folder / "student" / "program.py"
    script.parent.mkdir()
    like = str(folder / "solution.py") if options.mode == "like" else None
    for name in names:
        script.write_text(task["prelude"] + task["wrong"][name] + tests, encoding="utf-8")
        goal = Goal(script, like=like, seconds=options.timeout)
        report = find_fix(goal, FixOptions(budget=options.budget, clock=CLOCK))
        row = {"id": name, "verdict": report.verdict, "seconds": round(report.seconds, 1)}
        if report.fixed:
            report.patch.apply()
            fixed = script.read_text(encoding="utf-8").removesuffix(tests)
            row.update(judged(task, fair, fixed), doubtful=report.is_doubtful)
            row["kept"] = round(share_kept(task["wrong"][name], fixed), 2)
        print(row, report.why, report.patch.diff if report.patch else "", sep="\n", flush=True)
        yield row


def summarise_fixes(rows):
    failing = [row for row in rows if row["verdict"] != "nothing wrong"]
    right = [row for row in failing if row.get("agrees")]
    print(f"programs that fail: {len(failing)} of {len(rows)}")
    print(f"fixed, and agree on new inputs: {len(right)}")
    print(f"confirmed, but wrong on new inputs: {sum(r.get('agrees') is False for r in rows)}")
    within = [row["within"] for row in rows if "within" in row]
    print(f"on inputs like the tests': {within.count(True)} agree, {within.count(False)} are wrong")
    doubtful = [row["agrees"] for row in rows if row.get("doubtful")]
    print(f"reported as doubtful: {doubtful.count(False)} wrong, {doubtful.count(True)} right")
    print(f"lines kept, in those that agree: {statistics.mean(r['kept'] for r in right):.0%}")
    print(f"median seconds to a fix: {statistics.median(r['seconds'] for r in right)}")


def measure_assessing(task, names, folder, options):
    """With only one check. Every correct submission of the sample is assessed too."""
    (folder / "class").mkdir()
    (folder / "checks.py").write_text(asserts(task["tests"][options.check :][:1]), encoding="utf-8")
    texts = {**task["correct"], **task["wrong"]}
    for name in (*names, *list(task["correct"])[:: options.every]):
        (folder / "class" / f"{name}.py").write_text(
            task["prelude"] + texts[name], encoding="utf-8"
        )
    assignment = Assignment(folder / "solution.py", folder / "checks.py")
    submissions, _ = assignment.submissions_in(folder / "class")
    tests = [test["call"] for test in task["tests"]]
    with Caller(folder) as caller:
        assignment.prepare(caller, submissions)
        print(assignment.description())
        assessor = Assessor(assignment, caller, CLOCK)
        for submission in submissions:
            started = CLOCK()
            one = assessor.assess(submission, options.budget)
            row = {"id": submission.name, "right": one.right, "seconds": CLOCK() - started}
            calls = [one.counterexample.call if one.counterexample else "0", *tests]
            right, own = results([task["prelude"] + task["solution"], submission.text], calls)
            row.update(real=right[0] is not None and right[0] != own[0], fails=right[1:] != own[1:])
            row.update(fixed=bool(one.diff), mistake=one.mistake)
            if row["real"] != row["fails"]:
                print(row, one.problem, flush=True)
            yield row


def summarise_assessing(rows):
    wrong = [row for row in rows if row["id"].startswith("wrong")]
    correct = [row for row in rows if row not in wrong]
    failing = [row for row in wrong if row["fails"]]
    print(
        f"labelled wrong: {len(wrong)}, with a real counterexample: {sum(r['real'] for r in wrong)}"
    )
    print(f"fail their tests: {len(failing)}, with one: {sum(r['real'] for r in failing)}")
    print(f"with a fix: {sum(row['fixed'] for row in wrong)}")
    print(f"labelled correct: {len(correct)}, called right: {sum(r['right'] for r in correct)}")
    print(f"seconds for 100 wrong ones: {100 * statistics.mean(r['seconds'] for r in wrong):.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("students", type=Path)
    parser.add_argument("mode", choices=("like", "alone", "assess"))
    parser.add_argument("--budget", type=float, default=10, help="seconds of processor time")
    parser.add_argument("--timeout", type=float, help="for one run, by the clock")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="a sample: each Nth")
    parser.add_argument("--first", type=int, default=0, metavar="N", help="where the sample starts")
    parser.add_argument("--check", type=int, default=0, metavar="N", help="the one for assess")
    options, rows = parser.parse_args(), []
    assessing = options.mode == "assess"
    for task in map(json.loads, options.students.read_text(encoding="utf-8").splitlines()):
        names = list(task["wrong"])[options.first :: options.every]
        with tempfile.TemporaryDirectory() as folder:
            solution = Path(folder, "solution.py")
            solution.write_text(task["prelude"] + task["solution"], encoding="utf-8")
            measure = measure_assessing if assessing else measure_fixes
            rows += measure(task, names, solution.parent, options)
    (summarise_assessing if assessing else summarise_fixes)(rows)


if __name__ == "__main__":
    main()
