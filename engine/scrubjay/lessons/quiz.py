"""Makes questions from any recording, at steps where something worth noticing happens."""

import ast
import functools
import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scrubjay.lessons.anchors import DoesNotFit
from scrubjay.lessons.lesson import Anchor, LessonError, Part
from scrubjay.lessons.literals import NotALiteral, read_literal
from scrubjay.lessons.marking import mark
from scrubjay.lessons.opponent.beginners import Beginners, Belief
from scrubjay.lessons.opponent.posing import pose
from scrubjay.lessons.tasks import Task, line_end, next_line_step, printed, set_task
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.scanning import site_tables
from scrubjay.recording.recording import Recording
from scrubjay.recording.values import Opaque
from scrubjay.source.names import called_names
from scrubjay.source.outline import outline
from scrubjay.source.statements import head_lines, head_nodes

# Questions come from a stretch that a person could follow, and from a few runs of each line.
STRETCH = 20_000
CANDIDATE_STEPS = 400
_PUT_TO_BEGINNERS = 80
_BEGINNERS_REACH = 280
_BEGINNERS_SECONDS = 6.0
_RUNS_OF_A_LINE = 6
_FURTHEST_AHEAD = 40
_LONGEST_ANSWER = 48
_UNKNOWABLE_CALLS = {"input", "id", "hash", "open", "read", "readline", "readlines", "now", "today"}
_UNKNOWABLE_MODULES = {"random", "_random", "time", "os", "posix", "sys", "secrets", "uuid"}


@dataclass(frozen=True)
class _Candidate:
    interest: float
    """Below 1, it is worth asking only if a misconception gets it wrong."""
    index: int
    part: Part
    beliefs: Sequence[Belief] = ()

    @property
    def misconception(self) -> str:
        """The one that it tells from the truth, if any."""
        return next((each.guess.misconception for each in self.beliefs if each.differs), "")


def make_quiz(
    recording: Recording,
    count: int = 6,
    seed: int = 0,
    start: int = 0,
    *,
    beginners: Beginners | None = None,
    monitor: Monitor = UNWATCHED,
) -> list[Task]:
    """In the order of the run, and no answer gives away a later one.

    With `beginners`, it asks most of all where a misconception and the truth part.
    """
    chance = random.Random(seed)
    steps = _steps_to_consider(recording, start, chance)
    candidates: list[_Candidate] = []
    for done, (index, previous) in enumerate(steps):
        monitor.report(done, len(steps))
        candidates += _candidates(recording, index, previous)
    if beginners:
        candidates = _with_misconceptions(recording, candidates, beginners, monitor)
    candidates = [candidate for candidate in candidates if candidate.interest >= 1]
    weights = {id(c): c.interest * chance.uniform(0.7, 1.3) for c in candidates}
    tasks: list[Task] = []
    while candidates and len(tasks) < count:
        # Variety: each use of a kind of question makes the next less attractive.
        kinds = [task.part.kind for task in tasks]
        best = max(candidates, key=lambda c: weights[id(c)] * 0.6 ** kinds.count(c.part.kind))
        candidates = [candidate for candidate in candidates if candidate is not best]
        if (task := _fair_task(recording, best)) and all(_apart(task, t) for t in tasks):
            tasks.append(_posed(task, best.beliefs, tasks, chance))
            site, belief = recording.step(best.index).site, best.misconception
            for candidate in candidates:
                if recording.step(candidate.index).site == site:
                    weights[id(candidate)] *= 0.25
                elif belief and candidate.misconception == belief:
                    weights[id(candidate)] *= 0.5
    if not tasks:
        raise LessonError(
            "Nothing here makes a fair question. Try a program with a loop, a branch or a call."
        )
    return sorted(tasks, key=lambda task: task.step)


def _with_misconceptions(
    recording: Recording,
    candidates: list[_Candidate],
    beginners: Beginners,
    monitor: Monitor,
) -> list[_Candidate]:
    """Those near the start are put to the beginners, whose walks they can share."""
    ordered = sorted(candidates, key=lambda candidate: candidate.index)
    first = ordered[0].index if ordered else 0
    deadline = time.monotonic() + _BEGINNERS_SECONDS
    for position, candidate in enumerate(ordered[:_PUT_TO_BEGINNERS]):
        monitor.report(position, min(len(ordered), _PUT_TO_BEGINNERS))
        if time.monotonic() > deadline:
            break
        if candidate.index - first < _BEGINNERS_REACH and (
            task := _fair_task(recording, candidate)
        ):
            beliefs = beginners.beliefs(task.without_answer(), monitor.silent())
            wrong = [b for b in beliefs if b.differs and not mark(task, b.guess.answer).right]
            bonus = (12 if wrong[0].fresh else 5) if wrong else 0
            ordered[position] = replace(
                candidate, interest=candidate.interest + bonus, beliefs=beliefs
            )
    return ordered


def _posed(
    task: Task, beliefs: Sequence[Belief], earlier: Sequence[Task], chance: random.Random
) -> Task:
    """The first is a choice. Of the rest one is to be judged, and "Yes" is sometimes right."""
    parts = bool(beliefs and beliefs[0].differs)
    may_judge = earlier and all(other.part.ask != "judge" for other in earlier)
    if beliefs and may_judge and chance.random() < (0.6 if parts else 0.25):
        return pose(replace(task, part=replace(task.part, ask="judge")), beliefs)
    return pose(replace(task, part=replace(task.part, ask="choose")), beliefs) if parts else task


def _steps_to_consider(
    recording: Recording, start: int, chance: random.Random
) -> list[tuple[int, int | None]]:
    """Each with the step at which its line last ran before."""
    if start >= len(recording):
        return []
    columns = recording.columns(start, min(len(recording), start + STRETCH))
    lines = site_tables(recording).is_line[columns.site] & (columns.thread == columns.thread[0])
    chosen: list[tuple[int, int | None]] = []
    for site in np.unique(columns.site[lines]):
        runs = (np.flatnonzero(lines & (columns.site == site)) + start).tolist()
        positions = {*range(min(len(runs), _RUNS_OF_A_LINE)), len(runs) - 1}
        chosen += [(runs[n], runs[n - 1] if n else None) for n in sorted(positions)]
    return chance.sample(chosen, min(len(chosen), CANDIDATE_STEPS))


def _candidates(recording: Recording, index: int, previous: int | None) -> Iterator[_Candidate]:
    step = recording.step(index)
    statement = outline(recording, step.file).statement_at(step.line)
    end = line_end(recording, index)
    if statement is None or end is None or end - index > _FURTHEST_AHEAD:
        return
    if len(head_lines(statement)) > 1 or _unknowable(recording, index, end):
        return
    at = Anchor(str(index))

    def ask(interest: float, part: Part) -> _Candidate:
        return _Candidate(interest, index, part)

    if isinstance(statement, ast.If | ast.While | ast.For) and end == index + 1:
        if previous is not None and _leads_to(recording, previous) != _leads_to(recording, index):
            hint = "It may not go the way that it went last time."
            yield ask(5, Part("next-line", at=at, hints=(hint,)))
        elif not isinstance(statement, ast.For):
            hint = "Put the present values into the condition."
            yield ask(2, Part("next-line", at=at, hints=(hint,)))
    if statement in _branch_ends(outline(recording, step.file).tree):
        yield ask(0, Part("next-line", at=at, hints=("This is the last line of its branch.",)))
    if recording.step(end).event == "exception":
        yield ask(6, Part("next-line", at=at, hints=("Can this line do what it sets out to?",)))
    if isinstance(statement, ast.Return) and _computes(statement):
        yield ask(4.5 if end > index + 1 else 3.5, Part("result", at=at))
    if printed(recording, index, end).strip() and _reads_variables(statement):
        yield ask(3, Part("output", at=at))
    for interest, name, hint in _changes(recording, statement, index, end):
        seasoned = interest + (previous is not None) / 2
        yield ask(seasoned, Part("value", at=at, of=(name,), hints=(hint,)))


@functools.lru_cache(maxsize=8)
def _branch_ends(tree: ast.Module) -> set[ast.stmt]:
    """The last statement under each `if` that has more branches to come."""
    return {node.body[-1] for node in ast.walk(tree) if isinstance(node, ast.If) and node.orelse}


def _changes(
    recording: Recording, statement: ast.stmt, index: int, end: int
) -> Iterator[tuple[float, str, str]]:
    before, after = recording.state(index).locals(), recording.state(end).locals()
    nodes = [node for head in head_nodes(statement) for node in ast.walk(head)]
    named = {node.id for node in nodes if isinstance(node, ast.Name)}
    for name, text in after.items():
        if before.get(name) == text:
            if name in named and isinstance(statement, ast.Expr) and not _prints(statement):
                yield 0, name, "Does that call change anything, or only give something back?"
            continue
        if name not in named and name in before:
            yield 7, name, f"The line does not name `{name}`. Is its object known by another name?"
        elif text == "None" and _computes(statement):
            yield 6, name, "What does that call give back?"
        elif name in before and end > index + 1:
            yield 5, name, "The function works on the very object that it is given."
        elif _computes(statement):
            yield 3, name, "Put the present values into the line, and work from the inside out."
        elif isinstance(statement, ast.For) and name in before:
            yield 1, name, "Which item comes next?"


def _computes(statement: ast.stmt) -> bool:
    working = (ast.BinOp, ast.Call, ast.Subscript, ast.Compare, ast.ListComp, ast.JoinedStr)
    if isinstance(statement, ast.For):
        return False
    heads = (node for head in head_nodes(statement) for node in ast.walk(head))
    return isinstance(statement, ast.AugAssign) or any(isinstance(node, working) for node in heads)


def _prints(statement: ast.stmt) -> bool:
    return "print" in called_names([statement])


def _reads_variables(statement: ast.stmt) -> bool:
    return any(isinstance(node, ast.Name) and node.id != "print" for node in ast.walk(statement))


def _unknowable(recording: Recording, index: int, end: int) -> bool:
    """Whether any line of the stretch reads the keyboard, the clock or a random number."""
    for step in recording.steps(index, end):
        statement = outline(recording, step.file).statement_at(step.line)
        heads = list(head_nodes(statement)) if statement and step.event == "line" else []
        if called_names(heads) & _UNKNOWABLE_CALLS:
            return True
        state = recording.state(step.index)
        for name in {n.id for head in heads for n in ast.walk(head) if isinstance(n, ast.Name)}:
            value = state.frame.variables.get(name, state.frame.globals.get(name))
            if isinstance(value, Opaque) and value.name.partition(".")[0] in _UNKNOWABLE_MODULES:
                return True
            if "random.Random" in state.text(value, 100):
                return True
    return False


def _leads_to(recording: Recording, index: int) -> int | None:
    after = next_line_step(recording, index)
    return None if after is None else recording.step(after).line


def _fair_task(recording: Recording, candidate: _Candidate) -> Task | None:
    try:
        task = set_task(candidate.part, recording, candidate.index, {})
        if task.part.kind in ("value", "result"):
            read_literal(task.truth[0])
    except (DoesNotFit, NotALiteral):
        return None
    elsewhere = task.file and task.file != recording.step(task.step).file
    return None if elsewhere or len(task.truth[0]) > _LONGEST_ANSWER else task


def _apart(first: Task, second: Task) -> bool:
    return first.reveal <= second.step or second.reveal <= first.step
