"""A search for several edits of one function, led by how nearly right its calls are.

Edits are tried cheapest first. One that brings the results closer becomes a starting point for
further edits, so the search climbs out of two, three or four mistakes, where passing and failing
alone would show no progress until the last was mended. Every limit but the caller's is a count,
so the same program gets the same fix on any machine that has time to find it.
"""

import ast
import heapq
import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from scrubjay.assistant.calls.caller import Caller
from scrubjay.assistant.calls.deductions import Deductions
from scrubjay.assistant.calls.definitions import reached_from
from scrubjay.assistant.calls.messages import NEVER_ENDS, ExampleCall, Observation, Score
from scrubjay.assistant.calls.properties import Properties
from scrubjay.assistant.edits.borrowing import Borrower, Lender
from scrubjay.assistant.edits.catalog import scope_edits
from scrubjay.assistant.edits.edit import Edit
from scrubjay.assistant.edits.flaws import flaw_added, unread_variables
from scrubjay.assistant.edits.parsed import Parsed
from scrubjay.assistant.edits.scope import CHEAP, scopes
from scrubjay.assistant.edits.throughout import made_throughout
from scrubjay.source.line_map import line_map
from scrubjay.source.parsing import parse_module, parse_quietly
from scrubjay.source.statements import lines_of

MOST_EDITS = 5
_CERTAIN = 1.0
"""An edit that costs less mends what is a mistake in any program, such as `a = a.append(b)`."""
_BATCH = 32
_SCREENING = 12
_MOST_LOST_LINES = 1
_TRIES_A_START = 70
"""Listing a version's edits takes as long as dozens of tries, so it is paid for with them."""
_TRIES_AFTER_A_FIX = 400
"""For each of its edits, since a smaller fix may still turn up."""
_TRIES_AFTER_A_DOUBTFUL_FIX = 4000


@dataclass(frozen=True)
class Version:
    text: str
    edits: tuple[Edit, ...] = ()
    cost: float = 0.0
    """How unlikely it is that a person would make these edits."""
    doubt: str = ""
    """A further call on which it seems to go wrong, though it passes."""


@dataclass(frozen=True)
class _Start:
    """A version to try further edits on."""

    version: Version
    score: Score
    priority: float
    thorough: bool = False
    """Its cheap edits are listed first. Most starts are never asked for the rest."""


@dataclass(frozen=True)
class _Edits:
    """Those of a start that are still to be tried, as a heap of price, order and edit."""

    start: _Start
    left: list[tuple[float, int, Edit]]


class CallSearch:
    def __init__(
        self,
        caller: Caller,
        text: str,
        examples: Sequence[ExampleCall],
        *,
        lenders: Sequence[Lender] = (),
        settled: Sequence[str] = (),
        further: Sequence[ExampleCall] = (),
        accepts: Callable[[str], bool] = lambda _: True,
    ) -> None:
        """Functions that are `settled` are right already, and are left alone.

        `further` are calls with no known result. A fix should do nothing odd on them.
        """
        self.tried = 0
        self.found: list[Version] = []
        """The likeliest first."""
        self._caller = caller
        self._original = text
        self._tree = parse_module(text)
        self._lenders = {lender.function.name: lender for lender in lenders}
        self._settled = settled
        self._further = further
        self._properties = Properties(examples if further else ())
        self._deductions = {
            name: Deductions([example for example in examples if example.function == name])
            for name in dict.fromkeys(example.function for example in examples)
        }
        self._accepts = accepts
        seen = caller.observe(text, [e._replace(steps=max(e.steps, 300)) for e in examples])
        # Their way may take more steps than the right version's, and is no worse for that.
        examples = [
            example._replace(steps=max(example.steps, one.steps * (one.raises is None)))
            for example, one in zip(examples, seen, strict=False)
        ] + list(examples[len(seen) :])
        first = _for_screening(examples, seen) if lenders else list(examples)
        self._screening = len(first)
        self._examples = [*first, *(example for example in examples if example not in first)]
        self._sample = [*first, *examples[:30], *examples[30::5]]
        pairs = zip(examples, seen, strict=False)
        self._ran = {line for e, one in pairs if e in self._sample for line in one.lines}
        self._queue: list[tuple[float, int, _Edits]] = []
        self._starts: list[tuple[float, int, _Start]] = []
        self._credit = 2 * _TRIES_A_START
        self._order = itertools.count()
        self._seen = {hash(text)}
        self._alike: Counter[object] = Counter()
        self._enough = math.inf
        self._most_lines = 0
        self._push(0, _Start(Version(text), self._scores([text], [1.0])[0], 0))

    def run(self, must_stop: Callable[[], bool]) -> list[Version]:
        while (self._queue or self._starts) and self.tried < self._enough and not must_stop():
            batch = list(itertools.islice(self._attempts(must_stop), _BATCH))
            texts = [version.text for _, version in batch]
            scores = self._scores(texts, [start.score.loss + 0.2 for start, _ in batch])
            self.tried += len(batch)
            for (start, version), score in zip(batch, scores, strict=True):
                if score.loss:
                    self._consider_as_start(version, score, start)
                else:
                    self._consider_as_fix(version)
        return self.found

    def passes(self, text: str) -> bool:
        return not self._scores([text], [0.0])[0].loss

    def _scores(self, texts: Sequence[str], most_loss: Sequence[float]) -> list[Score]:
        return self._caller.score(texts, self._examples, self._screening, most_loss)

    def _push(self, priority: float, start: _Start) -> None:
        heapq.heappush(self._starts, (priority, next(self._order), start))

    def _is_worth(self, cost: float) -> bool:
        """Without a right version, rivals are wanted: the tests may not tell them apart."""
        return not self.found or cost < self.found[0].cost + (0 if self._lenders else 2)

    def _attempts(self, must_stop: Callable[[], bool]) -> Iterator[tuple[_Start, Version]]:
        while self._queue or self._starts:
            is_due = self._starts and (not self._queue or self._starts[0][0] < self._queue[0][0])
            if is_due and (self._credit >= 0 or not self._queue):
                if must_stop():
                    return
                self._expand(heapq.heappop(self._starts)[2])
                continue
            edits = heapq.heappop(self._queue)[2]
            price, _, edit = heapq.heappop(edits.left)
            base = edits.start.version
            cost = base.cost + price + 2
            if self._is_worth(cost):
                self._offer(edits)
                text = edit.applied(base.text)
                if hash(text) not in self._seen:
                    self._seen.add(hash(text))
                    self._credit = min(self._credit + 1, 2 * _TRIES_A_START)
                    yield edits.start, Version(text, (*base.edits, edit), cost)

    def _expand(self, start: _Start) -> None:
        if self._is_worth(start.version.cost + 2 + (CHEAP if start.thorough else 1)):
            self._credit -= _TRIES_A_START * (3 if start.thorough else 1)
            self._offer(_Edits(start, self._edits_of(start.version.text, start.thorough)))
            if not start.thorough:
                # What ends an endless loop is often a missing statement, and those are dear.
                wait = 2 if start.score.error.startswith(NEVER_ENDS) else CHEAP + 0.5
                self._push(start.priority + wait, replace(start, thorough=True))

    def _offer(self, edits: _Edits) -> None:
        if edits.left:
            priority = edits.start.priority + edits.left[0][0]
            heapq.heappush(self._queue, (priority, next(self._order), edits))

    def _edits_of(self, text: str, thorough: bool) -> list[tuple[float, int, Edit]]:
        tree = parse_quietly(text)
        examples = self._examples[: self._screening]
        seen = self._caller.observe(text, examples)
        if all(one.right for one in seen):
            others = self._examples[self._screening :]
            examples = [*examples, *others]
            seen += self._caller.observe(text, others)
        failing = [(e, one) for e, one in zip(examples, seen, strict=False) if not one.right]
        if tree is None or not failing:
            return []
        line_costs = self._line_costs(tree, seen, failing)
        errors = {one.raises for _, one in failing}
        found: list[Edit] = []
        for scope in scopes(Parsed(text, tree), self._caller.types):
            scope.thorough = thorough
            edits = list(scope_edits(scope, line_costs))
            found += [*edits, *made_throughout(text, edits)]
            if scope.owner in tree.body and scope.name not in self._settled:
                if own := [pair for pair in failing if pair[0].function == scope.name]:
                    found += self._deductions[scope.name].edits(scope, own)
                if scope.name in self._lenders:
                    found += Borrower(scope, self._lenders[scope.name]).edits(line_costs)
        priced = [
            (
                edit.cost * (0.6 if edit.cures in errors else 1) + line_costs.get(edit.line, 0),
                at,
                edit,
            )
            for at, edit in enumerate(found)
        ]
        heapq.heapify(priced)
        return priced

    def _line_costs(
        self,
        tree: ast.Module,
        seen: Sequence[Observation],
        failing: Sequence[tuple[ExampleCall, Observation]],
    ) -> dict[int, float]:
        """What an edit costs extra on each line: least where failing calls ran, and few others."""
        functions = {n.name: n for n in tree.body if isinstance(n, ast.FunctionDef)}
        names = {n for e, _ in failing for n in reached_from(e.function, functions)}
        bad = Counter(line for _, one in failing for line in one.lines)
        every = Counter(line for one in seen for line in one.lines)
        crashes = {one.line for _, one in failing if one.raises not in (None, NEVER_ENDS)}
        parts: list[ast.stmt] = [functions[name] for name in names if name not in self._settled]
        parts += [node for node in tree.body if isinstance(node, ast.Assign | ast.ClassDef)]
        return {
            line: 0.9 * (1 - bad[line] / math.sqrt(len(failing) * max(1, every[line])))
            + (0.5 if crashes and line not in crashes else 0)
            for part in parts
            for line in lines_of(part)
        }

    def _consider_as_start(self, version: Version, score: Score, parent: _Start) -> None:
        guesses = sum(edit.cost >= _CERTAIN for edit in version.edits)
        added = max(0, version.text.count("\n") - self._original.count("\n"))
        self._most_lines = max(self._most_lines, score.lines - added)
        skips = not score.error and score.lines < 0.75 * self._most_lines
        price = _price_of_step(version.edits[-1], parent.score, score, skips)
        if guesses >= MOST_EDITS or price is None:
            return
        # Many edits have the same effect. Building on the cheapest of them is nearly enough.
        self._alike[score.behaviour] += 1
        crowding = 0.8 * math.log(self._alike[score.behaviour])
        priority = parent.priority + price + crowding * (version.edits[-1].cost >= _CERTAIN)
        self._push(priority + 1.5, _Start(version, score, priority))

    def _consider_as_fix(self, version: Version) -> None:
        tree, text = parse_quietly(version.text), version.text
        if tree is None or not self._is_worth(version.cost) or flaw_added(self._tree, tree):
            return
        ran = {line for one in self._caller.observe(text, self._sample) for line in one.lines}
        moved = line_map(self._original, text)
        lost = sum(line in moved and moved[line] not in ran for line in self._ran)
        if lost > _MOST_LOST_LINES or not self._accepts(text):
            return
        unread = unread_variables(text) - unread_variables(self._original)
        cost = version.cost + 2 * lost + 1.5 * max(0, unread)
        doubts = self._doubts(text)
        cost += 4 + 12 * len(doubts) / len(self._further) if doubts else 0
        found = Version(text, version.edits, cost, "".join(doubts[:1]))
        if not self.found or (self.found[0].doubt and not doubts):
            tries = _TRIES_AFTER_A_FIX * (len(version.edits) + bool(self._further))
            self._enough = self.tried + (_TRIES_AFTER_A_DOUBTFUL_FIX if doubts else tries)
        self.found.append(found)
        self.found.sort(key=lambda one: one.cost)

    def _doubts(self, text: str) -> list[str]:
        results = self._caller.observe(text, self._further) if self._further else []
        return list(filter(None, map(self._properties.doubt, self._further, results)))


def _price_of_step(edit: Edit, before: Score, after: Score, skips: bool) -> float | None:
    """How much less likely than its parent a version is to lie on the way to a fix.

    A likely edit that takes a good part of the loss away makes it likelier, so the search follows
    such a path to its end before it goes back. None if it is not worth following at all.
    `skips` is whether a good part of the function no longer runs.
    """
    gain = (before.loss - after.loss) / max(before.loss, 0.01)
    if after.loss > 1:
        return None
    if edit.cost < _CERTAIN and after.loss < before.loss + 0.2:
        return -1.0
    price = 0.5 * edit.cost + edit.removes
    # Getting past one exception to the next is progress, though no result is any nearer.
    cured = bool(edit.cures) and before.error.startswith(edit.cures) and after.error != before.error
    if gain > 0.001:
        # Skipping the work gets the easy calls right, which gains much and leads nowhere.
        worth = -0.8 if skips else 5 * min(gain, 0.15 if after.is_trivial else 0.6)
        return price + 1.6 - worth - 0.8 * cured
    if after.behaviour != before.behaviour and after.loss < before.loss + 0.2:
        is_progress = cured or (
            before.is_trivial and not (after.is_trivial or after.error or skips)
        )
        return price + (0.8 if is_progress else 2.4) + 3 * (after.loss - before.loss)
    if edit.cost <= 3.5:  # It may mend one half of a pair of mistakes.
        return price + (2.2 if edit.cures else 2.8)
    return None


def _for_screening(
    examples: Sequence[ExampleCall], seen: Sequence[Observation]
) -> list[ExampleCall]:
    """A few that take different paths, rightly and wrongly, and a few more of every size."""
    paths: dict[tuple[object, ...], ExampleCall] = {}
    for example, one in zip(examples, seen, strict=False):
        paths.setdefault((one.right, one.raises, *one.lines), example)
    wrong = [example for path, example in paths.items() if not path[0]][:4]
    right = [example for path, example in paths.items() if path[0]][:3]
    failing = [e for e, one in zip(examples, seen, strict=False) if not one.right]
    chosen = [*right, *wrong, *failing[len(failing) // 2 :][:1]]
    spread = examples[2 :: max(1, len(examples) // (_SCREENING - len(chosen) + 1))]
    return list(dict.fromkeys([*chosen, *spread]))[:_SCREENING]
