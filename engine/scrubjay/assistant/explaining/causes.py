"""From a wrong value back to the lines that made it wrong, past those that only handed it on.

The origins of a value in a real program run into hundreds. A failed comparison shows which piece of
the value is wrong, so the trail follows the origins that already hold that piece, and spreads out
only at the line where it first appears.
"""

import ast
import heapq
import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from scrubjay.assistant.explaining.account import Fact, code, counted
from scrubjay.assistant.explaining.moment import BRIEF, Moment, shortened
from scrubjay.assistant.explaining.values import is_inner_frame, origin_fact
from scrubjay.navigation.flow.verdicts import Verdict, verdicts
from scrubjay.navigation.scanning import blocks, each_match, site_tables
from scrubjay.navigation.variables.origins import Origin, line_conditions
from scrubjay.recording.recording import Recording
from scrubjay.recording.text import shared_start
from scrubjay.recording.values import Ref

_MOST_VISITS = 200
_LONGEST_TEXT = 4000
_FEWEST_PASSING = 3
_TOKEN = re.compile(r"\\.|\w+(?:\.\d+)?|.")


@dataclass(frozen=True)
class Lead:
    origin: Origin
    wrong: str = ""
    """The piece of its text that should not be there, if that is known."""


def wrong_piece(actual: str, expected: str) -> str:
    """The shortest piece of `actual`, at their first difference, that `expected` lacks."""
    tokens, others = _TOKEN.findall(actual), _TOKEN.findall(expected)
    first = shared_start(tokens, others)
    for size in range(1, 30):
        for start in range(first, max(-1, first - size), -1):
            piece = "".join(tokens[start : start + size])
            if piece not in expected:
                return piece
    return ""


def first_difference(one: object, other: object) -> str | None:
    """Where two values part, if they are too long for that to be seen at a glance."""
    if max(len(repr(one)), len(repr(other))) <= BRIEF or one == other:
        return None
    path = ""
    while type(one) is type(other) and isinstance(one, list | tuple | dict):
        assert isinstance(other, list | tuple | dict)
        left, right = (v if isinstance(v, dict) else dict(enumerate(v)) for v in (one, other))
        key = next(k for k in {**left, **right} if left.get(k, ...) != right.get(k, ...))
        path += f"[{key!r}]"
        if key not in left or key not in right:
            side, only = ("left", left) if key in left else ("right", right)
            return f"Only the {side} side has {code(path)}, {code(shortened(repr(only[key])))}."
        one, other = left[key], right[key]
    place = f"at {code(path)}" if path else ""
    if isinstance(one, str) and isinstance(other, str) and not (path and len(one + other) < BRIEF):
        same = shared_start(one, other)
        line = one.count("\n", 0, same) + 1
        start = max(one.rfind("\n", 0, same) + 1, same - BRIEF // 2)
        within = f"in line {line}" if "\n" in one + other else f"at character {same}"
        place = f"{place} {within}".strip()
        one, other = (text[start:].partition("\n")[0][:BRIEF] for text in (one, other))
    sides = " against ".join(code(shortened(repr(side), 2 * BRIEF)) for side in (one, other))
    return f"They first differ {place}: {sides}." if place else None


def cause_facts(
    moment: Moment,
    leads: Sequence[Lead],
    limit: int,
    tests: Collection[str],
    cited: Collection[int],
) -> Iterator[Fact]:
    """Lines in the `tests` files are followed, but not told: they say what should happen."""
    order = itertools.count()
    pending = [(0, next(order), lead) for lead in leads]
    visited: set[Origin] = set()
    told: set[tuple[str, int]] = set()
    while pending and len(told) < limit and len(visited) < _MOST_VISITS:
        distance, _, lead = heapq.heappop(pending)
        item = lead.origin
        if item in visited:
            continue
        visited.add(item)
        inputs = item.inputs()
        same = [each for each in inputs if each.text == item.text]
        carriers = same or [each for each in inputs if _holds(moment.recording, each, lead.wrong)]
        carriers = sorted(carriers, key=lambda each: (each.kind != "returned", -each.step))[:1]
        is_new = (item.file, item.line) not in told and item.file not in tests
        decides = item.kind in ("returned", "assigned") if same else not carriers
        conditions = (
            item.conditions()[:2] if is_new and decides and not is_inner_frame(item) else []
        )
        conditions = [c for c in conditions if (c.file, c.line) not in told and c.step not in cited]
        conditions = [condition for condition in conditions if not _is_loop(condition)]
        passes_by = bool(carriers) and (item.kind == "argument" or bool(same))
        was_chosen = item.kind == "assigned" and bool(conditions)
        is_telling = was_chosen or _is_worth_telling(moment, item)
        if is_new and is_telling and not (passes_by and not conditions):
            for each in (item, *conditions[:1]):
                told.add((each.file, each.line))
                yield origin_fact(moment, each)
        else:
            conditions = []
        following = [(distance, Lead(each, lead.wrong)) for each in carriers]
        following += [  # Earlier rounds of a line, as in `total += n`, lead to where it began.
            (distance + (each.label != item.label), Lead(each))
            for each in (() if carriers else inputs)
        ]
        following += [(distance + 2, Lead(each)) for c in conditions[:1] for each in c.inputs()]
        for cost, further in following:
            heapq.heappush(pending, (cost, next(order), further))


def _is_loop(condition: Origin) -> bool:
    return condition.kind == "allowed" and condition.source.startswith("while")


def _holds(recording: Recording, item: Origin, piece: str) -> bool:
    if not piece or item.shown_at < 0:
        return False
    state = recording.state(item.shown_at)
    text = (
        item.place.text_at(state, _LONGEST_TEXT)
        if item.place
        else state.text(state.value, _LONGEST_TEXT)
    )
    return piece in text


def _is_worth_telling(moment: Moment, item: Origin) -> bool:
    """That an object was passed along, or had some field changed, says nothing of the cause."""
    is_nameless = item.text.startswith("<") and item.kind != "returned"
    if is_inner_frame(item) or is_nameless or item.kind in ("initial", "dropped"):
        return False
    if item.place is None or item.kind not in ("argument", "changed"):
        return True
    state = moment.recording.state(item.shown_at)
    value = item.place.value_at(state)
    return not (isinstance(value, Ref) and state.object(value).kind == "instance")


def condition_leads(moment: Moment, tests: Collection[str]) -> Iterator[tuple[Fact, list[Lead]]]:
    """The nearest test that led to a line, in its function or else in those that called it."""
    for frame in moment.state.stack[:-4:-1]:
        found = line_conditions(moment.recording, frame.step, monitor=moment.monitor)
        for condition in [each for each in found if not _is_loop(each)][:1]:
            if condition.file not in tests:
                text = origin_fact(moment, condition).text.replace("That ran", "It got there", 1)
                yield Fact(text, condition.step), [Lead(each) for each in condition.inputs()]
                return


def only_when_failing(moment: Moment, test: Verdict, tests: Collection[str]) -> Iterator[Fact]:
    """Where the failing test first goes a way through a function that no passing test does."""
    recording = moment.recording
    passing = [other for other in verdicts(recording) if other.outcome == "passed"]
    if len(passing) < _FEWEST_PASSING:
        return
    runs = np.zeros(len(recording.sites), np.int64)
    for other in passing:
        ran = np.zeros(len(runs), np.bool_)
        for low, high in blocks(other.steps.start, other.steps.stop, monitor=moment.monitor):
            ran[recording.columns(low, high).site] = True
        runs += ran
    callers: dict[object, int] = {}
    for site, count in zip(recording.sites, runs.tolist(), strict=True):
        callers[site.code] = max(callers.get(site.code, 0), count)
    tried = np.array([callers[s.code] > 1 and s.code.file not in tests for s in recording.sites])
    unusual = site_tables(recording).is_line & tried & (runs == 0)
    if test.steps.start < min(other.steps.start for other in passing):
        # What is set up on first use runs once, in whichever test happens to come first.
        own = recording.columns(test.steps.start, test.steps.stop).site
        unusual &= np.bincount(own, minlength=len(runs)) > 1
    steps = each_match(recording, lambda c: unusual[c.site], test.steps.start, test.step)
    for there in map(moment.at, itertools.islice(steps, 1)):
        others = counted(callers[there.step.site.code], "passing test")
        function = code(there.step.function)
        text = (
            f"{function} runs in {others}, and none reaches {code(there.source)} at {there.where}."
        )
        yield Fact(text, there.index)
        for condition in line_conditions(recording, there.index, monitor=moment.monitor)[:1]:
            yield origin_fact(moment, condition)


def sides_of(moment: Moment) -> list[tuple[ast.AST, str]]:
    """Each side of a failed comparison, with the piece of it that the other lacks."""
    sides = moment.compared or ()
    texts = [(part.value or "") if (part := moment.part(side)) else "" for side in sides]
    pieces = [wrong_piece(*pair) if all(texts) else "" for pair in (texts, texts[::-1]) if texts]
    return list(zip(sides, pieces, strict=True))
