"""Trying small edits, likeliest first, and then further edits on top of those that helped."""

import ast
import heapq
import itertools
import math
import queue
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from scrubjay.assistant.edits.catalog import only_hides, small_edits
from scrubjay.assistant.edits.edit import Edit
from scrubjay.assistant.fixing.case import Candidate, Case
from scrubjay.assistant.fixing.diagnosis.clues import Clues
from scrubjay.assistant.fixing.diagnosis.suspects import Suspect, rank_suspects
from scrubjay.assistant.fixing.judging.checker import Checker
from scrubjay.assistant.fixing.judging.guards import inputs_and_alarms
from scrubjay.assistant.fixing.judging.outcome import CheckResults, FileLine
from scrubjay.source.parsing import parse_quietly

MOST_EDITS = 3
ENOUGH_RIVALS = 12
_LINES_AT_ONCE = 30
_CROWDING = 2.0
"""An edit in the nth batch of suspects waits as if it cost this much more, times log n."""
_SLOWEST_CHECK = 3.0
_RIVALS_WITHIN = 3.0
"""Once a fix is found, edits that cost up to this much more are still tried."""
_RIVAL_TRIES, _RIVAL_TRIES_IF_SLOW = 600, 60
_UNJUDGED_CEILING = 3.3
"""Where nothing checks the results, a costlier edit that stops a crash is only luck."""


@dataclass(frozen=True)
class _Attempt:
    candidate: Candidate
    parent: CheckResults
    stall_seconds: float
    rest: "Iterator[tuple[float, _Attempt]] | None" = None
    """Its siblings, with their priorities."""


@dataclass(frozen=True)
class _Start:
    """A version of the program whose edits have not been listed yet."""

    candidate: Candidate
    outcome: CheckResults
    priority: float
    suspects: Sequence[Suspect] | None = None
    batch: int = 1


class Search:
    def __init__(
        self,
        case: Case,
        suspects: Sequence[Suspect],
        checkers: Sequence[Checker],
        accept: Callable[[Candidate], bool],
    ) -> None:
        self.tried = 0
        self.helped: dict[FileLine, float] = {}
        """For each line, the largest share of the failing checks that one edit of it cured."""
        self._case = case
        self._checkers = checkers
        self._accept = accept
        self._tested_words = list(dict.fromkeys(_tested_words(case)))
        self._judged = case.judges_results
        self._queue: list[tuple[float, int, _Attempt | _Start]] = []
        self._order = itertools.count()
        self._seen: set[int] = set()
        self._alike: dict[object, int] = {}
        self._round = 16 if case.uses_harness and case.launch.module is None else 4
        self._idle: queue.SimpleQueue[Checker] = queue.SimpleQueue()
        for checker in checkers:
            self._idle.put(checker)
        self._found: list[Candidate] = []
        self._ceiling = self._enough = math.inf
        self._push(0, _Start(Candidate({}), case.screened, 0, suspects))

    @property
    def exhausted(self) -> bool:
        return not self._queue

    def run(self, deadline: float, tick: Callable[[], None]) -> list[Candidate]:
        """Go on until the deadline, or until shortly after a candidate passes.

        Candidates are checked side by side, a round at a time, and their results are then taken
        in order. So neither the number of processors nor their timing changes what is found.
        """
        self._found, self._ceiling, self._enough = [], math.inf, math.inf
        with ThreadPoolExecutor(len(self._checkers)) as pool:
            while self.tried < self._enough and len(self._found) < ENOUGH_RIVALS:
                self._case.monitor.check()
                attempts = list(itertools.islice(self._next_attempts(deadline), self._round))
                if not attempts:
                    break
                outcomes = list(pool.map(self._check, (attempt for _, attempt in attempts)))
                for (priority, attempt), outcome in zip(attempts, outcomes, strict=True):
                    self._take_result(priority, attempt, outcome)
                tick()
        return self._found

    def _push(self, priority: float, item: _Attempt | _Start) -> None:
        heapq.heappush(self._queue, (priority, next(self._order), item))

    def _next_attempts(self, deadline: float) -> Iterator[tuple[float, _Attempt]]:
        while self._queue and self._queue[0][0] <= self._ceiling and self._case.clock() < deadline:
            priority, _, item = heapq.heappop(self._queue)
            if isinstance(item, _Attempt) and item.rest:
                self._push_next(item.rest)
            size = len(item.candidate.edits) + isinstance(item, _Start)
            if any(size > len(found.edits) for found in self._found):
                continue
            if isinstance(item, _Start):
                self._expand(item, self._checkers[0])
            else:
                yield priority, item

    def _push_next(self, attempts: Iterator[tuple[float, _Attempt]]) -> None:
        for priority, attempt in attempts:
            key = hash(tuple(sorted(attempt.candidate.texts.items())))
            if key not in self._seen:
                self._seen.add(key)
                self._push(priority, replace(attempt, rest=attempts))
                return

    def _expand(self, start: _Start, checker: Checker) -> None:
        case, texts = self._case, start.candidate.texts
        if start.suspects is None:
            watched = checker.check(texts, 10 * case.stall_seconds, watch=True)
            suspects = rank_suspects(case, watched, Clues(), texts)
            start = replace(start, outcome=watched if watched.lines else start.outcome)
        else:
            suspects = list(start.suspects)
        now, later = suspects[:_LINES_AT_ONCE], suspects[_LINES_AT_ONCE:]
        if later:
            # Importing a package runs hundreds of lines, and they cannot all be likely.
            priority = start.priority + _CROWDING * math.log(1 + 1 / start.batch)
            rest = replace(start, suspects=later, priority=priority, batch=start.batch + 1)
            self._push(priority + _line_cost(later[0]) + 1, rest)
        edits = sorted(self._priced_edits(start, now), key=lambda entry: entry[0])
        self._push_next(self._attempts(start, edits))

    def _priced_edits(
        self, start: _Start, suspects: Sequence[Suspect]
    ) -> Iterator[tuple[float, str, Edit]]:
        case, texts = self._case, start.candidate.texts
        kinds = {fault.kind for fault in start.outcome.faults[:1]}
        kinds |= {"SyntaxError"} if kinds & {"IndentationError", "TabError"} else set()
        for name in dict.fromkeys(suspect.file for suspect in suspects):
            line_costs = {
                suspect.line: _line_cost(suspect) for suspect in suspects if suspect.file == name
            }
            text, protected = case.project.text(name, texts), case.protection(name, texts).lines
            fixed = [] if self._judged else inputs_and_alarms(text)
            types = start.outcome.types.get(name, {})
            for edit in small_edits(text, line_costs, types, self._tested_words):
                cost = edit.cost / 2 if edit.cures in kinds else edit.cost
                if not self._judged:
                    touches = any(a <= edit.start and edit.end <= b for a, b in fixed)
                    if touches or cost > _UNJUDGED_CEILING or only_hides(edit, kinds):
                        continue
                    cost += 0 if edit.cures in kinds else 1.5
                if edit.line not in protected:
                    yield cost + line_costs.get(edit.line, 1), name, edit

    def _attempts(
        self, start: _Start, edits: Sequence[tuple[float, str, Edit]]
    ) -> Iterator[tuple[float, _Attempt]]:
        base = start.candidate
        for cost, name, edit in edits:
            texts = {**base.texts, name: edit.applied(self._case.project.text(name, base.texts))}
            if texts[name] != self._case.project.sources[name].text:
                candidate = Candidate(
                    texts, "search", base.cost + cost, (*base.edits, (name, edit))
                )
                attempt = _Attempt(candidate, start.outcome, self._case.stall_seconds)
                yield start.priority + cost, attempt

    def _check(self, attempt: _Attempt) -> CheckResults:
        parent, first = attempt.parent, len(attempt.candidate.edits) == 1
        # A first edit may break checks on its way to a pair. A later one has to be a step forward.
        patience = parent.failed + (2 if first else 0) + (0 if parent.complete else 5)
        checker = self._idle.get()
        try:
            texts = attempt.candidate.texts
            return checker.check(texts, attempt.stall_seconds, most_failures=patience)
        finally:
            self._idle.put(checker)

    def _take_result(self, priority: float, attempt: _Attempt, outcome: CheckResults) -> None:
        candidate, parent = attempt.candidate, attempt.parent
        first = len(candidate.edits) == 1
        self.tried += 1
        accepted = outcome.passed and self._accept(candidate)
        if first and outcome.passed == accepted:
            place = (candidate.edits[0][0], candidate.edits[0][1].line)
            share = (outcome.cures(parent) - outcome.breaks(parent)) / max(1, parent.failed)
            self.helped[place] = max(self.helped.get(place, 0), min(1, share))
        if accepted:
            self._note_found(priority, candidate)
        elif outcome.stalled and outcome.failed == 1 and attempt.stall_seconds < _SLOWEST_CHECK:
            # It may only be slow, and all the likelier if it got further than before.
            seconds = min(_SLOWEST_CHECK, attempt.stall_seconds * 7)
            delay = 1 if outcome.cures(parent) else 7 if parent.stalled else 4
            self._push(priority + delay + 2 * seconds, _Attempt(candidate, parent, seconds))
        if not outcome.passed and len(candidate.edits) < MOST_EDITS:
            self._consider_as_start(candidate, outcome, parent)

    def _note_found(self, priority: float, candidate: Candidate) -> None:
        if not self._found:
            is_quick = self._round > 4 and len(self._case.before.lines) < 150
            self._enough = self.tried + (_RIVAL_TRIES if is_quick else _RIVAL_TRIES_IF_SLOW)
        self._found.append(candidate)
        reach = _RIVALS_WITHIN * len(candidate.edits)  # One edit may yet do what several did.
        self._ceiling = min(self._ceiling, priority + reach)

    def _consider_as_start(
        self, candidate: Candidate, outcome: CheckResults, parent: CheckResults
    ) -> None:
        if not outcome.faults:
            return
        edit, kind = candidate.edits[-1][1], outcome.faults[0].kind
        cures, breaks = outcome.cures(parent), outcome.breaks(parent)
        cured_crash = edit.cures == parent.faults[0].kind or edit.cures == "SyntaxError"
        if cured_crash and _moved_on(outcome, parent):
            priority = 1 + candidate.cost
        elif not self._judged or kind in ("SyntaxError", "IndentationError", "NameError"):
            return
        elif cures > breaks:
            left = outcome.failed / max(1, parent.failed, outcome.failed)
            priority = 2.5 * len(candidate.edits) + 0.5 * candidate.cost + 2 * left + (breaks > 0)
        elif len(candidate.edits) == 1 and (cures or not (breaks or outcome.stalled)):
            priority = 3 + (0.7 if cures else 1) * candidate.cost
        elif len(candidate.edits) == 1 and edit.cost <= 3:
            priority = 5 + candidate.cost
        else:
            return
        # Many edits have the same effect. Building on the cheapest of them is nearly enough.
        effect = (outcome.checks, kind, len(candidate.edits), edit.line)
        alike = self._alike[effect] = self._alike.get(effect, 0) + 1
        priority += 0.7 * math.log(alike)
        self._push(priority + 1, _Start(candidate, outcome, priority))


def _tested_words(case: Case) -> Iterator[str]:
    """The signs and words in the texts of the first few test functions that fail."""
    failing = [name for name, passed in case.before.tests.items() if not passed][:3]
    names = {re.split(r"::|\.", name.partition("[")[0])[-1] for name in failing}
    for file in filter(case.is_test_file, case.loaded if names else ()):
        for test in ast.walk(parse_quietly(case.project.sources[file].text) or ast.Pass()):
            if isinstance(test, ast.FunctionDef) and test.name in names:
                for node in ast.walk(test):
                    if isinstance(node, ast.Constant) and isinstance(node.value, str):
                        for word in re.findall(r"\w+|\S", node.value):
                            yield from (word, word.upper())


def _moved_on(outcome: CheckResults, parent: CheckResults) -> bool:
    now, then = outcome.faults[0], parent.faults[0]
    if now.kind.endswith(("SyntaxError", "IndentationError")):
        return list(now.places[-1:]) > list(then.places[-1:])
    return now.places[-1:] != then.places[-1:] or now.kind == then.kind == "NameError"


def _line_cost(suspect: Suspect) -> float:
    return -0.9 * math.log(suspect.score)
