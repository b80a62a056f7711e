"""Why a value is what it is."""

import ast
import itertools
import re
from collections import deque
from collections.abc import Iterator, Sequence

from scrubjay.assistant.explaining.account import Fact, code, listed
from scrubjay.assistant.explaining.moment import BRIEF, Moment, shortened, where
from scrubjay.assistant.prompting import capped
from scrubjay.navigation.variables.history import history
from scrubjay.navigation.variables.origins import Origin, origin
from scrubjay.navigation.variables.places import Place
from scrubjay.source.names import is_place

_HISTORY_SHOWN = 8
_VERBS = {
    "assigned": "was set to {value} by {source} at {where}",
    "changed": "was changed in place to {value} by {source} at {where}",
    "argument": "was passed in as {value} by {source} at {where}",
    "returned": "returned {value} from {source} at {where}",
    "dropped": "was already {value} when the kept steps begin; what made it so was dropped",
    "initial": "was already {value} at {where}",
    "default": "took its default, {value}, from {where}",
    "unseen": "was changed to {value} by code that was not recorded, before {where}",
}


def condition_text(moment: Moment, test: ast.expr, outcome: str, times: int = 1) -> str:
    """A clause, with the values that the test had."""
    text = f"{code(capped(ast.unparse(test), 2 * BRIEF))} at {moment.where} was {outcome}"
    text += f" all {times:,} times" if times > 1 else ""
    lead = "; the last time, " if times > 1 else ": "
    while isinstance(test, ast.BoolOp):  # Its last operand to be worked out settled it.
        reached = [operand for operand in test.values if moment.part(operand)]
        if isinstance(test.op, ast.Or) != (outcome == "true") or not reached:
            break
        test = reached[-1]
    while isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        test = test.operand
    match test:
        case ast.Compare(left=left, comparators=[ast.Constant()]) if moment.filled_in(left):
            test = left
    filled, part = moment.filled_in(test), moment.part(test)
    if part and part.value is not None and (filled == part.value or is_place(test)):
        if part.value.lower() == outcome:
            return text
        filled = shortened(part.value)
        return f"{text}{lead}{code(capped(ast.unparse(test), BRIEF))} was {code(filled)}"
    if filled:
        return f"{text}{lead}{'it was ' * (times > 1)}{code(filled)}"
    reads = [f"{code(name)} was {code(value)}" for name, value in moment.reads()]
    return f"{text}{lead}{listed(reads[:3])}" if reads else text


def is_inner_frame(item: Origin) -> bool:
    """A comprehension's result: the line that holds it says the same."""
    return item.label.endswith(("comp>(…)", "<genexpr>(…)"))


def origin_fact(moment: Moment, item: Origin) -> Fact:
    if item.is_condition:
        there = moment.at(item.step).from_its_start()
        test = getattr(there.statement, "test", None)
        said = f"{code(item.label)} at {there.where} had no items"
        said = condition_text(there, test, item.text) if test else said
        lead = (
            "That ran because"
            if item.kind == "allowed"
            else "A later line would have changed it, but"
        )
        return Fact(f"{lead} {said}.", item.step)
    source = item.source if item.kind == "argument" else moment.at(item.step).source
    how = _VERBS[item.kind].format(
        value=code(shortened(item.text)),
        source=code(capped(source, 2 * BRIEF)),
        where=where(moment.recording, item.file, item.line),
    )
    if item.kind == "returned" and re.search(r"\byield\b", item.source):
        how = how.replace("returned", "yielded", 1)
    elif (
        item.kind == "returned"
        and item.text == "None"
        and re.match(r"(el)?if |while |for ", source)
    ):
        there = moment.at(item.step)
        gave = "yielding anything" if there.step.site.code.kind == "generator" else "a `return`"
        how = f"ended without {gave}, after {code(capped(source, 2 * BRIEF))} at {there.where}"
    return Fact(f"{code(item.label)} {how}.", item.step)


def origin_facts(moment: Moment, origins: Sequence[Origin], limit: int) -> Iterator[Fact]:
    """The nearest few causes, passing over earlier rounds of the same line.

    A value that was computed from nothing, such as `found = False`, is explained by its conditions.
    """
    seen: set[tuple[str, str, int]] = set()
    pending, visits = deque(origins), 0
    while pending and len(seen) < limit and (visits := visits + 1) <= 3 * limit:
        item = pending.popleft()
        inputs = item.inputs()
        pending += inputs
        if (item.label, item.file, item.line) in seen or is_inner_frame(item):
            continue
        seen.add((item.label, item.file, item.line))
        yield origin_fact(moment, item)
        conditions = item.conditions() if len(seen) == 1 or not inputs else []
        chosen = [each for each in conditions if each.kind == "prevented" or not inputs]
        for condition in chosen[:1]:
            yield origin_fact(moment, condition)
            pending += condition.inputs()


def value_account(moment: Moment, place: Place, index: int) -> Iterator[Fact]:
    recording, state = moment.recording, moment.recording.state(index)
    found = origin(recording, place, index, monitor=moment.monitor)
    if found is None:
        yield Fact(f"{code(place)} has no value here.", index)
        return
    yield Fact(f"{code(place)} is {code(place.text_at(state, 2 * BRIEF))}.", index)
    yield from origin_facts(moment, [found], 6)
    changes = history(recording, place, 0, index + 1, monitor=moment.monitor)
    first = [
        change
        for change in itertools.islice(changes, _HISTORY_SHOWN + 1)
        if change.bound and change.seen
    ]
    if len(first) > 2:
        values = " → ".join(code(shortened(change.text, 30)) for change in first[:_HISTORY_SHOWN])
        more = " → …" if len(first) > _HISTORY_SHOWN else ""
        yield Fact(f"From the start: {values}{more}.", first[0].cause)
