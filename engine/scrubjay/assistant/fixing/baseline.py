"""The first runs, of the program as it is: does it fail, how, and how long does it take?"""

import ast
import re
import shlex
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from scrubjay.assistant.edits.parsed import parse
from scrubjay.assistant.fixing.case import Case
from scrubjay.assistant.fixing.checker import Checker, run_for_real
from scrubjay.assistant.fixing.goal import FixError, Goal
from scrubjay.assistant.fixing.outcome import Outcome
from scrubjay.assistant.fixing.project import Project
from scrubjay.trials.command import Completed

LEAST_STALL_SECONDS = 0.012
_PYTEST_COULD_NOT_START = {4: "pytest did not understand the command", 5: "pytest found no tests"}


def open_case(goal: Goal, budget: float, cancelled: Callable[[], bool]) -> Case:
    """A script that runs cleanly, but holds doctests or test functions, is judged by those."""
    goal = goal.checked()
    case = _examined(Case(goal, Project(goal.root), budget, cancelled))
    plain = not (goal.test or goal.doctests or goal.value or goal.output is not None)
    text = case.project.sources[goal.name].text
    if plain and case.before.passed and re.search(r"^\s*>>> ", text, re.MULTILINE):
        other = _examined(Case(replace(goal, doctests=True), case.project, budget, cancelled))
        case = case if other.before.passed else other
    if plain and case.before.passed and (runner := _runner_for(text)) and not case.before.checks:
        command = shlex.join(["python", "-m", runner, goal.name])
        tested = replace(goal, test=command, python=case.launch.python)
        case = _examined(Case(tested, case.project, budget, cancelled))
    return case


def _runner_for(text: str) -> str | None:
    for node in (parse(text) or ast.Module([], [])).body:
        if isinstance(node, ast.ClassDef) and "TestCase" in " ".join(map(ast.unparse, node.bases)):
            return "unittest"
        asserts = any(isinstance(part, ast.Assert) for part in ast.walk(node))
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test_") and asserts:
            return "pytest"
    return None


def _examined(case: Case) -> Case:
    real, done = run_for_real(case, {}, case.run_seconds)
    _require_a_start(case, done)
    case.before = real
    case.cpu_seconds = 0.0 if done.overrun else done.seconds
    case.stall_seconds = max(0.5, 3 * case.cpu_seconds)
    if case.uses_harness:
        watched = _watched(case, 0.5 if done.overrun else 1 + 2 * done.seconds)
        seeded = case.goal.value or case.goal.random_seed is not None
        if watched.passed == real.passed or (seeded and not watched.passed):
            case.before = watched
        else:
            case.uses_harness = False
    if case.uses_harness and not case.before.passed:
        with closing(Checker(case)) as checker:
            quick = checker.check({}, 0.15 if done.overrun else 1 + 2 * done.seconds)
        case.stall_seconds = LEAST_STALL_SECONDS + 3 * quick.longest_seconds
    if not done.overrun:
        case.run_seconds = max(case.run_seconds, 5 * done.seconds)
    return case


def _watched(case: Case, seconds: float) -> Outcome:
    with closing(Checker(case)) as checker:
        watched = checker.check({}, seconds, watch=True)
        case.loaded, case.libraries = checker.loaded, checker.libraries
    return watched


def _require_a_start(case: Case, done: Completed) -> None:
    """A command that cannot start is no bug in the program."""
    label, last = case.launch.label, done.stderr.strip().rpartition("\n")[2]
    if case.launch.module == "pytest" and done.exit_code in _PYTEST_COULD_NOT_START:
        problem = _PYTEST_COULD_NOT_START[done.exit_code]
        raise FixError(f"`{label}`: {problem}. It runs in a copy of {case.project.root}.")
    no_module = done.exit_code == 1 and re.search(r"python[\d.]*(\.exe)?: No module named", last)
    if no_module or done.exit_code == 127 or "can't open file" in last:
        raise FixError(f"`{label}` could not start in a copy of {case.project.root}: {last}")
    if last.startswith("EOFError: EOF when reading a line"):
        raise FixError(
            f"{case.goal.name} asked for more input than it was given. "
            "Put its answers in a file and name that with --input, or record it in the window."
        )
