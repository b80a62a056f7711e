"""Writing a state down. Predicted and recorded heaps share this code, so they read alike."""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping

from scrubjay.prediction.predictions import Snapshot
from scrubjay.recording.state import State
from scrubjay.recording.text import STALE, text_of
from scrubjay.recording.values import HeapObject, Ref, Value

Lookup = Callable[[Ref], HeapObject]

LONGEST_TEXT = 1_000
_DEEPEST = 200
_UNORDERED = re.compile(r"[{=]")
"""A set's members and an object's fields may be written in any order."""


def write_down(
    place: Snapshot, variables: Mapping[str, Value], result: tuple[Value, ...], lookup: Lookup
) -> Snapshot:
    """`place` with its variables, and with its value if `result` holds one."""
    values = {**variables, "": result[0]} if result else variables
    texts = {name: text_of(value, lookup, LONGEST_TEXT) for name, value in values.items()}
    digests = {
        name: digest(value, lookup)
        for name, value in values.items()
        if "…" in texts[name] or (isinstance(value, Ref) and _UNORDERED.search(texts[name]))
    }
    value = texts.pop("", None)
    return Snapshot(place.event, place.line, texts, value, place.function, place.file, digests)


def recorded_snapshot(state: State) -> Snapshot:
    step = state.step
    place = Snapshot(step.event, step.line, function=step.function, file=step.file)
    has_value = step.event == "exception" or (step.event == "return" and step.detail != "unwind")
    return write_down(place, state.frame.variables, (state.value,) * has_value, state.object)


def digest(value: Value, lookup: Lookup) -> str:
    """Of the whole value, however long, and whatever the order of its sets."""
    text = "".join(_canonical(value, lookup, {}, 0))
    return hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=8).hexdigest()


def _canonical(value: Value, lookup: Lookup, seen: dict[int, str], depth: int) -> Iterator[str]:
    if not isinstance(value, Ref):
        yield text_of(value, lookup, 10 * LONGEST_TEXT)
        return
    if value.number not in seen and depth < _DEEPEST:
        seen[value.number] = "cycle"
        seen[value.number] = _digest_object(value, lookup, seen, depth)
    yield seen.get(value.number, "deep")


def _digest_object(ref: Ref, lookup: Lookup, seen: dict[int, str], depth: int) -> str:
    whole = lookup(ref)
    if whole.kind in ("function", "class", "module", "method", "other"):
        return text_of(ref, lookup, LONGEST_TEXT).removesuffix(STALE)
    entries = (part for entry in whole.entries for part in entry)
    fields = () if whole.kind == "exception" else (v for _, v in sorted(whole.fields.items()))
    parts = [
        "".join(_canonical(p, lookup, seen, depth + 1)) for p in (*whole.items, *entries, *fields)
    ]
    if whole.kind in ("set", "frozenset"):
        parts.sort()
    text = f"{whole.type_name}{parts}".encode("utf-8", "replace")
    return hashlib.blake2b(text, digest_size=12).hexdigest()
