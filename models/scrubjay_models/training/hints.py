"""Side questions about each position of a prompt, asked only in training.

A reply says little about how to find it, and searching or dividing takes long to learn from
replies alone. So the middle layers are also marked on the working. The hints are targets, never
inputs, and the probes that read them are not saved with the model.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from scrubjay.prediction.operations import Operation
from scrubjay_models.bundled import vocabulary as v
from scrubjay_models.bundled.prompt import Prompt

UNASKED = -100


class Probe(NamedTuple):
    depth: float
    """How far up the network it reads, from 0 to 1."""
    classes: int


PROBES = (
    Probe(0.4, 2),  # Is this element in an operand that came before?
    Probe(0.4, 2),  # Is it a repeat within its own operand?
    Probe(0.6, 2),  # Is it selected, or does an occurrence of what is sought end here?
    Probe(0.8, 10),  # How many of those have there been so far?
    Probe(0.8, 10),  # How many of the elements before this one are smaller?
    Probe(0.4, 10),  # Which digit of the other number does this digit go with?
    Probe(0.6, 10),  # What does this column carry...
    Probe(0.6, 10),  # ...and leave?
    Probe(0.8, 10),  # What is the quotient's digit here, or the running total's tens...
    Probe(0.8, 10),  # ...and the units of the remainder, or of the running total?
)
_MATCHED, _REPEATED, _FOUND, _, _RANK, _PARTNER, _, _, _RUNNING, _ = range(len(PROBES))
NO_HINTS = (UNASKED,) * len(PROBES)

_SEARCHING = frozenset(
    {"in", "not in", "find", "rfind", "index", "rindex", "count", "replace", "remove", "discard"}
    | {"split", "rsplit", "partition", "rpartition", "startswith", "endswith", "add"}
    | {"removeprefix", "removesuffix"}
)
_KEYED = frozenset({"get", "set", "del", "pop", "setdefault", "insert"})
_MATCHING = frozenset(
    {"==", "!=", "strip", "lstrip", "rstrip", "update", "&", "|", "-", "^", "<=", ">=", "union"}
    | {"intersection", "difference", "symmetric_difference", "issubset", "issuperset", "isdisjoint"}
)
_BY_COLUMN = frozenset({"+", "-", "*", "<", "<=", ">", ">=", "==", "!=", "min", "max"})
_DIVIDING = frozenset({"//", "%", "/", "divmod"})

Hint = tuple[int, int, Sequence[int]]
"""A position, a probe, and the answers to that probe and those that follow it."""


def hints(operation: Operation, prompt: Prompt) -> list[list[int]]:
    """For each position, the answer to each probe's question."""
    rows = [list(NO_HINTS) for _ in prompt.positions]
    if prompt.operands:
        for source in (_matches, _finds, _ranks, _totals, _columns):
            for position, probe, answers in source(operation.name, prompt):
                rows[position][probe : probe + len(answers)] = answers
    return rows


def _elements(prompt: Prompt, operand: int) -> Iterator[tuple[int, int]]:
    """The position and index of each of an operand's own elements, keys and values."""
    places = (v.place(operand, 1), v.place(operand, 1, in_value=True))
    for position, (_, _, place, index, from_end, *_) in enumerate(prompt.positions):
        if place in places and from_end:
            yield position, index - v.INDEXES.start


def _is_search(name: str, operands: list[Any]) -> bool:
    keyed = name in _KEYED and type(operands[0]) is dict
    return (keyed or name in _SEARCHING) and len(operands) > 1


def _matches(name: str, prompt: Prompt) -> Iterator[Hint]:
    merging = name in ("set", "dict.fromkeys", "sort", "sorted") and len(prompt.operands) == 1
    if not (merging or name in _MATCHING or _is_search(name, prompt.operands)):
        return
    first_seen_in: dict[object, int] = {}
    for position, (symbol, _, place, _, from_end, _, _, *hashes) in enumerate(prompt.positions):
        operand, depth = v.operand_and_level(place)
        if depth == 0 or (depth == 1 and from_end):
            key = (symbol, *hashes)
            if merging:
                yield position, _REPEATED, [key in first_seen_in]
            else:
                yield position, _MATCHED, [first_seen_in.get(key, operand) != operand]
            first_seen_in.setdefault(key, operand)


def _finds(name: str, prompt: Prompt) -> Iterator[Hint]:
    operands, searched = prompt.operands, int(name in ("in", "not in"))
    found: list[bool] = []
    if name in ("split", "rsplit", "strip", "lstrip", "rstrip") and len(operands) == 1:
        found = [each.isspace() for each in operands[0]] if type(operands[0]) is str else []
    elif _is_search(name, operands):
        found = _ends(operands[1 - searched], operands[searched])
    elif name in _KEYED and len(operands) > 1:
        found = _selected(operands[0], operands[1])
    counts = list(accumulate(found))
    for position, index in _elements(prompt, searched) if found else ():
        yield position, _FOUND, [found[index], min(9, counts[index])]


def _ends(sought: Any, searched: Any) -> list[bool]:
    if type(searched) in (list, tuple, set, dict):
        return [each == sought for each in searched]
    if type(searched) is str and type(sought) is str and sought:
        return [searched.endswith(sought, 0, stop + 1) for stop in range(len(searched))]
    return []


def _selected(sequence: Any, key: Any) -> list[bool]:
    if type(sequence) not in (str, list, tuple) or type(key) not in (int, slice):
        return []
    indexes = range(len(sequence))
    try:
        chosen = indexes[key] if type(key) is slice else (key, key + len(sequence))
    except (TypeError, ValueError):
        return []
    return [index in chosen for index in indexes]


def _ranks(name: str, prompt: Prompt) -> Iterator[Hint]:
    if name not in ("sort", "sorted", "min", "max") or type(prompt.operands[0]) is range:
        return
    try:
        elements = list(prompt.operands[0])
        ranks = [sum(other < each for other in elements[:i]) for i, each in enumerate(elements)]
    except TypeError:
        return
    for position, index in _elements(prompt, 0):
        yield position, _RANK, [min(9, ranks[index])]


def _totals(name: str, prompt: Prompt) -> Iterator[Hint]:
    numbers = prompt.operands[0]
    if name == "sum" and type(numbers) is list and all(isinstance(n, int) for n in numbers):
        totals = list(accumulate(numbers))
        for position, index in _elements(prompt, 0):
            yield position, _RUNNING, divmod(totals[index] % 100, 10)


def _columns(name: str, prompt: Prompt) -> Iterator[Hint]:
    """School arithmetic, at the digits of the first operand, which is the last to be described."""
    if len(prompt.operands) != 2 or any(type(n) not in (int, float) for n in prompt.operands):
        return
    first, second = prompt.operands
    digits, others = _digits(prompt, 0), _digits(prompt, 1)
    if name in _DIVIDING and type(second) is int and second:
        remainder = 0
        for position, digit in digits.values():
            quotient, remainder = divmod(remainder * 10 + digit, abs(second))
            yield position, _RUNNING, [quotient, remainder % 10]
    if name not in _BY_COLUMN or not others:
        return
    adding = name in ("+", "-") and (name == "+") == ((first < 0) == (second < 0))
    for power, (position, digit) in digits.items():
        _, other = others[max(others)] if name == "*" else others.get(power, (0, 0))
        column = digit * other if name == "*" else digit + other if adding else digit - other
        yield position, _PARTNER, [other, *divmod(column % 100, 10)]


def _digits(prompt: Prompt, operand: int) -> dict[int, tuple[int, int]]:
    """A number's digits and their positions, by their power of ten."""
    return {
        power: (position, symbol - v.ASCII[ord("0")])
        for position, (symbol, _, place, power, *_) in enumerate(prompt.positions)
        if place == v.place(operand, 1)
    }
