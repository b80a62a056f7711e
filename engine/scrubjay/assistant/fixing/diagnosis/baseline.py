"""The first runs, of the program as it is: does it fail, how, and how long does it take?"""

import ast
import os
import re
import shlex
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from scrubjay.assistant.fixing.case import Case
from scrubjay.assistant.fixing.goals.goal import FixError, Goal
from scrubjay.assistant.fixing.judging.checker import Checker, run_for_real
from scrubjay.assistant.fixing.judging.outcome import CheckResults
from scrubjay.assistant.fixing.workspace.project import Project
from scrubjay.assistant.harness.pytest_plugin import PLUGINS_OFF
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.processes.command import Completed
from scrubjay.processes.exit_status import command_not_found
from scrubjay.source.parsing import parse_quietly

LEAST_STALL_SECONDS = 0.012
_FOCUSED_TESTS = 5
_PYTEST_FOUND_NO_TESTS = 5


def open_case(
    goal: Goal,
    budget: float,
    monitor: Monitor = UNWATCHED,
    clock: Callable[[], float] = time.monotonic,
) -> Case:
    """A script that runs cleanly, but holds doctests or test functions, is judged by those."""
    goal = goal.checked()
    case = _examined(Case(goal, Project(goal.root), budget, monitor, clock))
    plain = not (goal.test or goal.doctests or goal.value or goal.output is not None)
    text = case.project.sources[goal.name].text
    if plain and case.before.passed and re.search(r"^\s*>>> ", text, re.MULTILINE):
        other = _examined(Case(replace(goal, doctests=True), case.project, budget, monitor, clock))
        case = case if other.before.passed else other
    if plain and case.before.passed and (runner := _runner_for(text)) and not case.before.checks:
        command = shlex.join(["python", "-m", runner, goal.name])
        tested = replace(goal, test=command, python=case.launch.python)
        case = _examined(Case(tested, case.project, budget, monitor, clock))
    return case


def _runner_for(text: str) -> str | None:
    for node in (parse_quietly(text) or ast.Module([], [])).body:
        if isinstance(node, ast.ClassDef) and "TestCase" in " ".join(map(ast.unparse, node.bases)):
            return "unittest"
        asserts = any(isinstance(part, ast.Assert) for part in ast.walk(node))
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test_") and asserts:
            return "pytest"
    return None


def _examined(case: Case) -> Case:
    real, done = run_for_real(case, {}, case.run_seconds)
    _require_a_start(case, real, done)
    case.before = case.screened = real
    case.cpu_seconds = 0.0 if done.overrun else done.seconds
    case.stall_seconds = max(0.5, 3 * case.cpu_seconds)
    case.run_seconds = max(case.run_seconds, 5 * case.cpu_seconds)
    if any(fault.kind.startswith(("exit status", "AssertionError")) for fault in real.faults):
        case.exit_is_verdict = True
        for name in list(case.protections):
            del case.protections[name]
            case.protection(name)
    if not case.uses_harness:
        return case
    seconds = 0.5 if done.overrun else 1 + 3 * done.seconds
    watched = _watched(case, seconds)
    if _learn_from(case, watched):
        watched = _watched(case, seconds)
        _learn_from(case, watched)
    seeded = case.goal.value or case.goal.random_seed is not None
    if watched.passed != real.passed and (watched.passed or not seeded):
        case.uses_harness = False
        return case
    case.before = watched
    if not watched.passed:
        case.focus = _focus(watched)
        with closing(Checker(case, case.focus)) as checker:
            quick = checker.check({}, 0.15 if done.overrun else seconds)
        if quick.passed:  # The failure needs other tests to have run first.
            case.focus = []
        case.screened = replace(quick, types=watched.types) if case.focus else watched
        case.stall_seconds = LEAST_STALL_SECONDS + 3 * quick.longest_seconds
    return case


def _watched(case: Case, seconds: float) -> CheckResults:
    with closing(Checker(case)) as checker:
        return checker.check({}, seconds, watch=True)


def _learn_from(case: Case, watched: CheckResults) -> bool:
    """Note which files and libraries it uses. True if knowing that changes how a run is seen."""
    case.loaded = [name for name in dict.fromkeys(watched.loaded) if name in case.project.sources]
    unread = [name for name in case.loaded if name not in case.protections]
    more_checks = [name for name in unread if case.protection(name).checks]
    off = [option for name, option in PLUGINS_OFF.items() if name in watched.libraries]
    off = [o for o in off if case.launch.module == "pytest" and o not in case.launch.words]
    case.launch = replace(case.launch, words=(*case.launch.words, *off))
    originals = _paths_into_original(case, watched)
    if originals:
        environment = dict(case.launch.environment)
        paths = filter(None, [*originals, environment.get("PYTHONPATH")])
        environment["PYTHONPATH"] = os.pathsep.join(paths)
        case.launch = replace(case.launch, environment=environment)
        return True
    case.libraries = [name for name in watched.libraries if name not in PLUGINS_OFF]
    runners = case.launch.module is None and {"unittest", "doctest"} & set(case.libraries)
    return bool(more_checks or runners or off)


def _paths_into_original(case: Case, watched: CheckResults) -> list[str]:
    """A project that is installed for editing is imported from its own folder, not the copy."""
    own = {str(source.path) for source in case.project.sources.values()}
    paths = (
        str(Path(file).parents[name.count(".") + file.endswith("__init__.py")])
        for name, file in watched.libraries.items()
        if file in own
    )
    return list(dict.fromkeys(paths))


def spread(names: list[str], count: int) -> list[str]:
    return names[:: max(1, len(names) // count)][:count]


def _focus(watched: CheckResults) -> list[str]:
    """A few failing tests, and a few that pass from around the first of them."""
    names = list(watched.tests)
    failing = [name for name in names if not watched.tests[name]]
    if len(names) <= 2 * _FOCUSED_TESTS or not failing:
        return []
    first = names.index(failing[0])
    around = names[max(0, first - 3 * _FOCUSED_TESTS) : first + 3 * _FOCUSED_TESTS]
    passing = [name for name in around if watched.tests[name]]
    return spread(failing, _FOCUSED_TESTS) + spread(passing, _FOCUSED_TESTS)


def _own_words(errors: str) -> str:
    """The end of a tool's message, without the traceback of the tool's own code."""
    message = re.split(r'(?m)^  File ".*\n(?:    .*\n)*', errors)[-1]
    return "\n".join([line for line in message.splitlines() if line.strip()][-8:])


def _require_a_start(case: Case, real: CheckResults, done: Completed) -> None:
    """A command that cannot start is no bug in the program."""
    label, last = case.launch.label, done.stderr.strip().rpartition("\n")[2]
    is_pytest = case.launch.module == "pytest"
    if is_pytest and done.exit_code == _PYTEST_FOUND_NO_TESTS:
        raise FixError(f"`{label}` found no tests. It runs in a copy of {case.project.root}.")
    reached_the_code = any(fault.places for fault in real.faults) or done.overrun
    began = re.search(r"\d+ (passed|failed|errors?)|^(FAILED|ERROR) \S+\.py", done.stdout, re.M)
    if is_pytest and done.exit_code and not (reached_the_code or began) and done.stderr.strip():
        raise FixError(
            f"`{label}` could not start in a copy of {case.project.root}. "
            f"Mend that first. It said:\n{_own_words(done.stderr)}"
        )
    if case.goal.test and re.search(r"^Ran 0 tests in ", done.stderr, re.MULTILINE):
        raise FixError(f"`{label}` found no tests. It runs in a copy of {case.project.root}.")
    no_module = done.exit_code == 1 and re.search(r"python[\d.]*(\.exe)?: No module named", last)
    if no_module or command_not_found(done.exit_code, done.stderr) or "can't open file" in last:
        raise FixError(f"`{label}` could not start in a copy of {case.project.root}: {last}")
    if last.startswith("EOFError: EOF when reading a line"):
        raise FixError(
            f"{case.goal.name} asked for more input than it was given. "
            "Give its answers with `--input FILE` (`--input -` reads a pipe), "
            "or record a run and fix that."
        )
