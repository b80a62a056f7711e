"""Where two runs first differ, and where a place in one is in the other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

import numpy as np

from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.comparing.alignment import UNMATCHED, Alignment
from scrubjay.navigation.moves import cause_of
from scrubjay.navigation.scanning import Steps, all_matches
from scrubjay.recording.recording import Output, Recording
from scrubjay.recording.state import State
from scrubjay.recording.text import STALE, shared_start, without_addresses
from scrubjay.recording.values import Ref, Value

_TEXT_LIMIT = 200_000
_EXCERPT = 60


@dataclass(frozen=True)
class Difference:
    kind: Literal["path", "value", "output", "ending"]
    old_step: int | None
    """None if that run had ended by then."""
    new_step: int | None
    text: str


def first_difference(
    old: Recording, new: Recording, *, monitor: Monitor = UNWATCHED
) -> Difference | None:
    """An edited or added line is no difference in itself: what it does may be."""
    output, written_at = _output_difference(old, new)
    sides = _Side(old), _Side(new)
    for olds, news, agree in Alignment(old, new).pairs(monitor):
        if not agree:
            parting = _parting(old, new, olds, news)
            return output if _is_past(written_at, parting.old_step, parting.new_step) else parting
        for before, after in _unproven(old, new, olds, news):
            monitor.check()
            if output and _is_past(written_at, before, after):
                return output
            if found := _value_difference(*sides, before, after):
                return found
    return output or _ending_difference(old, new)


def matching_step(
    old: Recording, new: Recording, index: int, *, monitor: Monitor = UNWATCHED
) -> int:
    """The step of `new` that is most like step `index` of `old`."""
    if not len(old) or not len(new):
        return 0
    alignment, reached = Alignment(old, new), 0
    step = old.step(index)
    for olds, news, agree in alignment.pairs(monitor):
        if agree and olds[-1] >= index and step.thread == 0:
            return int(news[np.searchsorted(olds, index)])
        reached = int(news[-1]) if len(news) else reached
    # The paths parted earlier: take the same visit to the same line, or the last there is.
    key = alignment.old_keys[old.columns(index, index + 1).site[0]]
    if key == UNMATCHED:
        return reached
    if index == len(old) - 1:
        return len(new) - 1
    visit = len(all_matches(old, lambda c: alignment.old_keys[c.site] == key, 0, index, monitor))
    visits = all_matches(new, lambda c: alignment.new_keys[c.site] == key, 0, len(new), monitor)
    return int(visits[min(visit, len(visits) - 1)]) if len(visits) else reached


def _unproven(
    old: Recording, new: Recording, olds: Steps, news: Steps
) -> Iterator[tuple[int, int]]:
    """The pairs, but for stretches in which both files hold the very same changes."""
    position = 0
    while position < len(olds):
        stretch, digest = old.fingerprint(int(olds[position]))
        stop = int(olds.searchsorted(stretch.stop))
        ours, theirs = olds[position:stop], news[position:stop]
        same = np.array_equal(ours, theirs) and new.fingerprint(int(theirs[0])) == (stretch, digest)
        if not same:
            yield from zip(ours.tolist(), theirs.tolist(), strict=True)
        position = stop


def _is_past(moments: Sequence[int | None], *steps: int | None) -> bool:
    pairs = zip(moments, steps, strict=True)
    return any(moment is not None and step is not None and moment < step for moment, step in pairs)


class _Side:
    """One run's values as text, as it is walked forward. Only what changed is written again."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self._index = -1
        self._objects: dict[Ref, str] = {}

    def advance(self, index: int) -> bool:
        """Whether anything may have changed on the way to `index`."""
        skipped, self._index = index != self._index + 1, index
        changed = self.recording.changed_at(index)
        if skipped or (changed and self._objects and not self._only_variables(changed)):
            self._objects.clear()
        return skipped or bool(changed)

    def texts(self) -> dict[str, str]:
        """By what to call each: the variables, and what is returned or raised."""
        state = self.recording.state(self._index)
        values, step = dict(state.frame.variables), state.step
        if step.event == "exception":
            values[f"Line {step.line} raises"] = state.value
        elif step.event == "return":
            values[f"{step.function} returns"] = state.value
        return {name: self._text(state, value) for name, value in values.items()}

    def _only_variables(self, changed: Sequence[int]) -> bool:
        frame = self.recording.state(self._index).frame
        return {frame.number, frame.scope}.issuperset(changed)

    def _text(self, state: State, value: Value) -> str:
        """Empty for what cannot be compared."""
        if isinstance(value, Ref) and value in self._objects:
            return self._objects[value]
        text = without_addresses(state.text(value, _TEXT_LIMIT))
        if text.endswith(STALE) or text.startswith("<module "):
            text = ""
        if isinstance(value, Ref):
            self._objects[value] = text
        return text


def _value_difference(old: _Side, new: _Side, before: int, after: int) -> Difference | None:
    if not any([old.advance(before), new.advance(after)]):
        return None
    was = old.texts()
    for name, text in new.texts().items():
        if text and was.get(name) and was[name] != text:
            earlier, later = _excerpts(was[name], text)
            words = f"{name} {later}, not {earlier}."
            if name.isidentifier():
                words = f"{name} is {later}, not {earlier}."
                if (cause := cause_of(new.recording, after)) is not None:
                    words = f"After line {new.recording.step(cause).line}, {words}"
            return Difference("value", before, after, words)
    return None


def _excerpts(first: str, second: str) -> tuple[str, str]:
    """Two long texts, cut down to where they differ."""
    start = max(0, shared_start(first, second) - _EXCERPT // 2)
    if max(len(first), len(second)) <= _EXCERPT:
        start = 0

    def cut(text: str) -> str:
        stop = start + _EXCERPT
        return "…" * (start > 0) + text[start:stop] + "…" * (len(text) > stop)

    return cut(first), cut(second)


def _parting(old: Recording, new: Recording, olds: Steps, news: Steps) -> Difference:
    before, after = (int(steps[0]) if len(steps) else None for steps in (olds, news))
    text = f"The new run {_doing(new, after)} where the old one {_doing(old, before)}."
    return Difference("path", before, after, text)


def _doing(recording: Recording, index: int | None) -> str:
    if index is None:
        return "ends"
    state = recording.state(index)
    step = state.step
    if step.event == "exception":
        return f"raises {state.text(state.value, _EXCERPT)} at line {step.line}"
    if step.event == "return":
        return "ends" if step.depth == 0 else f"leaves {step.function}"
    return f"calls {step.function}" if step.event == "call" else f"goes to line {step.line}"


def _output_difference(
    old: Recording, new: Recording
) -> tuple[Difference | None, list[int | None]]:
    """With when each run wrote it: in `print(f())`, long after the line began."""
    pieces = [[p for p in run.output if p.stream == "stdout"] for run in (old, new)]
    was, now = ("".join(piece.text for piece in written) for written in pieces)
    if was == now:
        return None, [None, None]
    offset = shared_start(was, now)
    culprits = [_piece_at(written, offset) for written in pieces]
    start = was.rfind("\n", 0, offset) + 1
    lines = _excerpts(*(text[start:].partition("\n")[0] for text in (was, now)))
    earlier, later = (
        repr(line) if piece else "nothing more" for piece, line in zip(culprits, lines, strict=True)
    )
    text = f"The new run prints {later} where the old one prints {earlier}."
    before, after = (max(piece.line_step, 0) if piece else None for piece in culprits)
    return Difference("output", before, after, text), [p.step if p else None for p in culprits]


def _piece_at(pieces: Sequence[Output], offset: int) -> Output | None:
    ends = accumulate(len(piece.text) for piece in pieces)
    return next((piece for piece, end in zip(pieces, ends, strict=True) if end > offset), None)


def _ending_difference(old: Recording, new: Recording) -> Difference | None:
    was, now = old.ending, new.ending
    if (was.outcome, was.exit_code) == (now.outcome, now.exit_code):
        return None
    before, after = (len(run) - 1 if len(run) else None for run in (old, new))
    return Difference("ending", before, after, f"{now.reason} Before: {was.reason}")
