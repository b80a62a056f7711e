"""Naming a submission's kind of mistake, with a hint that leaves the student something to find."""

import contextlib
import re
from collections.abc import Sequence
from typing import NamedTuple

from scrubjay.assistant.calls.differences import Counterexample
from scrubjay.assistant.calls.inputs import parsed_arguments
from scrubjay.assistant.calls.messages import NEVER_ENDS
from scrubjay.assistant.calls.printed_answers import answers_in
from scrubjay.assistant.edits.edit import Edit
from scrubjay.source.parsing import parse_literal


class MistakeKind(NamedTuple):
    name: str
    question: str


UNREADABLE = MistakeKind("File cannot be read", "Hand it in again, as a plain .py file.")
SYNTAX = MistakeKind("Syntax error", "Look at that line and the one before it.")
NOT_WRITTEN = MistakeKind("Function missing or not written", "Is its name as the assignment says?")
FAILS_CHECK = MistakeKind("Fails a check", "What does your code do there?")
_KEEPS_STATE = MistakeKind("Keeps state between calls", "What is left over from the first call?")
_ENDLESS = MistakeKind("Never ends", "What has to change for it to stop, and does it?")
_UNDEFINED = MistakeKind("Name that is not defined", "Where does that name get its value?")
_PRINTS = MistakeKind("Prints instead of returning", "What does the caller get back?")
_IN_PLACE = MistakeKind("Uses the None of an in-place method", "What does that method give back?")
_NO_RESULT = MistakeKind("Ends without a result", "Which way through it comes to no answer?")
_EMPTY = MistakeKind("Empty input not handled", "What happens when there are no items at all?")
_REVERSED = MistakeKind("Order reversed", "Which item should come first?")
_INDEX = MistakeKind("Index out of range", "What are the first and last index that it uses?")
_CRASH = MistakeKind("Wrong type or call", "What kind of value does each name hold there?")
_RESULT = MistakeKind("Wrong result", "Work that call by hand. Where does your code part from you?")
NO_PROGRAM = MistakeKind("Not written", "Was this the file that you meant to hand in?")
_READS_MORE = MistakeKind("Reads too much input", "How many times should it ask?")
_UNCONVERTED = MistakeKind("Input of the wrong type", "What kind of value does `input` give?")
_SILENT = MistakeKind("Prints no answer", "Which way through it comes to no `print`?")
_TALKATIVE = MistakeKind("Prints more than is asked", "How often does each `print` run?")
_OUTPUT = MistakeKind(
    "Wrong output", "Work that input by hand. Where does your code part from you?"
)
_BY_EDIT = {
    "boundary": MistakeKind("Comparison at its boundary", "What happens when the two are equal?"),
    "running value|starting or": MistakeKind("Wrong starting value", "Does it suit every input?"),
    "off by one|started|count from": MistakeKind("Off by one", "Where does it start, and stop?"),
    "indented|too early|gave up|wrong order|every pass|each pass": MistakeKind(
        "Statement in the wrong place", "How often does that line run, and how often should it?"
    ),
    "looped over|copy was|shared|same object": MistakeKind(
        "Changes a list that is still in use", "What else is using that list as it changes?"
    ),
    "whole item": MistakeKind("Compares the wrong part", "Which part of each item matters?"),
    "compar|condition|tested|`and`|`or`|empty list": MistakeKind(
        "Wrong condition", "For which values is that test true, and for which should it be?"
    ),
    "own variable": MistakeKind("Loop variable used after the loop", "What does it hold by then?"),
    "loop": MistakeKind("Loop over the wrong items", "Which items does the loop visit?"),
    "variable|assignment": MistakeKind("Wrong variable", "What does each name hold on that line?"),
    "operator|constant|value|term": MistakeKind("Wrong value", "What does that line work out?"),
    "missing|left out|not handled": MistakeKind(
        "Step missing", "What is never done, that should be?"
    ),
}


def kind_of_mistake(
    found: Counterexample, edits: Sequence[Edit], only_when_empty: bool
) -> MistakeKind:
    """From what the call did, where that is plain, or else from what the fix had to change."""
    example, seen = found.example, found.seen
    whys = " ".join(edit.why for edit in edits)
    if found.earlier:
        return _KEEPS_STATE
    if only_when_empty:
        return _EMPTY
    if seen.raises in (NEVER_ENDS, "RecursionError"):
        return _ENDLESS
    if seen.raises == "NameError":
        return _UNDEFINED
    if "works in place" in whys:
        return _IN_PLACE
    if seen.returns == "None" != example.returns:
        return _PRINTS if seen.prints else _NO_RESULT
    if _is_reversed(seen.returns, example.returns):
        return _REVERSED
    for pattern, kind in _BY_EDIT.items() if len(edits) <= 2 else ():
        if edits and re.search(pattern, edits[0].why):
            return kind
    if seen.raises:
        return _INDEX if seen.raises == "IndexError" else _CRASH
    return _RESULT


def kind_of_program_mistake(found: Counterexample, edits: Sequence[Edit]) -> MistakeKind:
    example, seen = found.example, found.seen
    if seen.raises == "EOFError":
        return _READS_MORE
    is_text = seen.raises == "TypeError" and re.search(r"\bstr(ing)?\b|sequence", seen.message)
    if seen.raises == "ValueError" and re.search("literal|convert", seen.message):
        return _UNCONVERTED
    if (is_text or not seen.raises) and any(re.match(r"(int|float)\(", e.text) for e in edits[:2]):
        return _UNCONVERTED
    kind = kind_of_mistake(found, edits, only_when_empty=False)
    if kind is not _RESULT:
        return kind
    got, wanted = (
        answers_in(t or "", example.telling or ()) for t in (seen.prints, example.prints)
    )
    if not seen.prints.strip():
        return _SILENT
    rest, is_longer = iter(got), seen.prints.count("\n") > (example.prints or "").count("\n")
    return _TALKATIVE if is_longer and all(answer in rest for answer in wanted) else _OUTPUT


def has_empty_argument(arguments: str) -> bool:
    return any(value in ([], (), "", {}) for row in parsed_arguments([arguments]) for value in row)


def _is_reversed(got: str | None, wanted: str | None) -> bool:
    with contextlib.suppress(ValueError, SyntaxError, TypeError, KeyError):
        ours, theirs = (parse_literal(text or "") for text in (got, wanted))
        return bool(ours != theirs and ours[::-1] == theirs)
    return False
