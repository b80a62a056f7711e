"""Questions about all the values that a variable had: its first, its largest, when it changed."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from scrubjay.assistant.explaining import reading
from scrubjay.assistant.explaining.account import Fact, code, counted
from scrubjay.assistant.explaining.errors.plain import noun
from scrubjay.assistant.explaining.explainer import Explainer
from scrubjay.assistant.explaining.moment import shortened, where
from scrubjay.navigation.expressions import Expression
from scrubjay.navigation.variables.history import Change, history
from scrubjay.navigation.variables.places import Place
from scrubjay.recording.values import Ref

_CHANGES_SHOWN = 6
_COMPARISONS = {
    "(?:greater|more|bigger|larger) than|above|over|exceeds?": ">",
    "(?:less|smaller) than|below|under": "<",
}
_KINDS = {
    "largest": reading.LARGEST,
    "smallest": reading.SMALLEST,
    "type": r"\b(type|kind)\b",
    "changes": r"\b(how (many|often)|when)\b.*\b(change|set|assign|update)|\b(values|history)\b",
    "first": r"\b(first|initial|start|original|beginning)",
    "last": r"\b(last|final|at the end)",
}


@dataclass(frozen=True)
class Query:
    kind: str
    pattern: str
    """Matches the words that it accounts for."""
    test: str = ""
    """What follows the variable in a condition: `< 0`."""


def history_query(question: str) -> Query | None:
    """`question` is without the variable's name."""
    if re.search(r"\b(when|ever)\b", question, re.IGNORECASE) and (test := _test(question)):
        words = "than|greater|more|bigger|larger|less|smaller|above|over|below|under|exceed"
        words += "|first|go|turn"
        return Query("when", f"{words}|{'|'.join(reading.CONDITIONS)}", test)
    for kind, pattern in _KINDS.items():
        if re.search(pattern, question, re.IGNORECASE):
            return Query(kind, f"{pattern}|assign|update|take")
    return None


def _test(question: str) -> str:
    for word, test in reading.CONDITIONS.items():
        if re.search(rf"\b{word}\b", question):
            return test
    literal = reading.LITERAL.search(question)
    if literal is None:
        return ""
    before = question[: literal.start()]
    signs = re.findall(r"[<>!=]=|[<>]", before)
    signs += [sign for words, sign in _COMPARISONS.items() if re.search(rf"\b({words})\b", before)]
    return f"{signs[0] if signs else '=='} {literal[0]}"


def history_facts(explainer: Explainer, query: Query, index: int, place: Place) -> Iterator[Fact]:
    recording, name = explainer.recording, code(place)
    every = history(recording, place, 0, explainer.stop, monitor=explainer.monitor)
    changes = (change for change in every if change.bound and change.seen)

    def told(lead: str, change: Change) -> Fact:
        at = where(recording, change.file, change.line)
        return Fact(f"{lead} {code(shortened(change.text))}, set at {at}.", change.cause)

    if query.kind == "type":
        value = place.value_at(state := recording.state(index))
        item = state.object(value) if isinstance(value, Ref) else value
        kind = getattr(item, "type_name", type(item).__name__)
        yield Fact(f"{name} is {noun(kind)}, of type {code(kind)}.", index)
    elif query.kind == "when":
        test = Expression(f"{place} {query.test}")
        for change in changes:
            state = recording.state(change.step)
            frame = next((f for f in state.stack[::-1] if f.scope == place.scope), state.frame)
            if test.holds_at(state, frame):
                yield told(f"{code(test.text)} first holds when it is", change)
                return
        yield Fact(f"{code(test.text)} holds for none of the values that it was seen to take.")
    elif query.kind == "changes":
        found = list(changes)
        yield Fact(f"After its first value, {name} changed {counted(len(found) - 1, 'time')}.")
        yield from (told("It was", change) for change in found[:_CHANGES_SHOWN])
    elif query.kind in ("first", "last"):
        found = list(itertools.islice(changes, 1 if query.kind == "first" else None))
        yield from (told(f"The {query.kind} value of {name} is", change) for change in found[-1:])
    elif numbers := [change for change in changes if change.number is not None]:
        pick = max if query.kind == "largest" else min
        extreme = pick(numbers, key=lambda change: change.number or 0)
        yield told(f"The {query.kind} value of {name} is", extreme)
    else:
        word = "max" if query.kind == "largest" else "min"
        yield Fact(
            f"{name} was never a number. For its items, ask what {code(f'{word}({place})')} is."
        )
