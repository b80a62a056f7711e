"""What went wrong in a run, found by setting it beside the run of the fixed program.

The two runs go together until a changed line does something that the other side does not. That
step, with its values, is the reason for the fix.
"""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from scrubjay.assistant.prompting import capped
from scrubjay.navigation.comparing.alignment import Alignment
from scrubjay.navigation.comparing.differences import matching_step
from scrubjay.recording.recording import Recording
from scrubjay.recording.steps import Step
from scrubjay.recording.text import without_addresses
from scrubjay.source.line_map import unchanged_lines
from scrubjay.source.outline import outline
from scrubjay.source.statements import block_lines

_MOST_COMPARISONS = 400
_MOST_VALUES = 4
_SHOWN = 60


@dataclass(frozen=True)
class Reason:
    step: int
    """In the run before the fix."""
    text: str


def find_reason(
    old: Recording, new: Recording, failure: int, is_test: Callable[[str, int], bool]
) -> Reason | None:
    """`failure` is the step at which it shows. `is_test` takes a file and a line of `old`."""
    if not len(old) or not len(new):
        return None
    comparison = _Comparison(old, new)
    steps = list(old.steps(0, failure + 1))
    own = [s for s in steps if s.file in comparison.edited_files and not is_test(s.file, s.line)]
    # Earlier checks passed, so a difference in those is beside the point.
    earlier = steps[: own[-1].index] if own else []
    checks = [s.index for s in earlier if s.event == "line" and is_test(s.file, s.line)]
    for start in dict.fromkeys([*checks[-1:], 0]):
        if found := comparison.reason(start, matching_step(old, new, start) if start else 0):
            return found
    runs = [step for step in own if comparison.is_changed(step)]
    if not runs:
        return None
    return Reason(runs[-1].index, f"{_line(old, runs[-1])} ran{_values(old, runs[-1])}.")


class _Side:
    def __init__(self, recording: Recording, keys: dict[tuple[str, int], object]) -> None:
        """`keys` has the lines of edited files that both sides share, under one key for both."""
        self.recording = recording
        self.keys = keys
        self.edited_files = {file for file, _ in keys}

    def is_changed(self, step: Step) -> bool:
        in_edited_file = step.event == "line" and step.file in self.edited_files
        return in_edited_file and (step.file, step.line) not in self.keys

    def place(self, step: Step | None) -> object:
        if step is None or step.event != "line":
            return step and (step.event, step.function)
        return self.keys.get((step.file, step.line), (step.function, step.line))

    def steps(self, start: int) -> Iterator[Step]:
        return (step for step in self.recording.steps(start) if step.thread == 0)

    def past_changes(
        self, step: Step | None, rest: Iterator[Step]
    ) -> tuple[list[Step], Step | None]:
        """The changed lines that run from here on, and the step that follows them in that frame."""
        ran: list[Step] = []
        while step is not None and (self.is_changed(step) or (ran and step.depth > ran[0].depth)):
            if not ran or step.depth == ran[0].depth:
                ran.append(step)
            step = next(rest, None)
        return ran, step

    def variables(self, step: Step) -> dict[str, str]:
        found = self.recording.state(step.index).locals()
        return {name: without_addresses(text) for name, text in found.items() if name[:2] != "__"}

    def value(self, step: Step) -> str:
        return without_addresses(self.recording.state(step.index).value_text() or "None")


class _Comparison:
    def __init__(self, old: Recording, new: Recording) -> None:
        old_keys: dict[tuple[str, int], object] = {}
        new_keys: dict[tuple[str, int], object] = {}
        for file, twin in Alignment(old, new).files.items():
            if old.sources[file] != new.sources[twin]:
                old_keys[file, 0] = new_keys[twin, 0] = file
                for was, now in unchanged_lines(old.sources[file], new.sources[twin]).items():
                    old_keys[file, was] = new_keys[twin, now] = file, was
        self._old, self._new = _Side(old, old_keys), _Side(new, new_keys)
        self.edited_files = self._old.edited_files
        self.is_changed = self._old.is_changed

    def reason(self, old_start: int, new_start: int) -> Reason | None:
        old, new = self._old, self._new
        olds, news = old.steps(old_start), new.steps(new_start)
        latest: dict[int, Step] = {}
        compared = 0
        for first in olds:
            ran, here = old.past_changes(first, olds)
            other, there = new.past_changes(next(news, None), news)
            if here is None or there is None or compared > _MOST_COMPARISONS:
                return None
            compared += bool(ran or other)
            if ran or other or old.place(here) != new.place(there):
                step = ran[-1] if ran else latest.get(here.frame, here)
                if text := self._difference(step, bool(ran), here, there):
                    return Reason(step.index, text[0].upper() + text[1:])
            latest[here.frame] = here
        return None

    def _difference(self, step: Step, is_changed: bool, here: Step, there: Step) -> str | None:
        """`here` follows `step` in the old run, and `there` is where the new one has come to."""
        old, new, recording = self._old, self._new, self._old.recording
        line, values = _line(recording, step), _values(recording, step)
        if here.event == "exception" != there.event:
            return f"{line} raised `{capped(old.value(here), 2 * _SHOWN)}`{values}."
        if here.event == there.event == "return" and here.depth:
            got, wanted = (capped(s.value(at), _SHOWN) for s, at in ((old, here), (new, there)))
            if old.value(here) != new.value(there):
                statement = outline(recording, step.file).statement_at(step.line)
                if isinstance(statement, ast.Return):
                    return f"{line} gave `{got}`{values}, where `{wanted}` was needed."
                return (
                    f"after {line}{values}, `{here.function}` came to its end and so returned "
                    f"`None`, where `{wanted}` was needed."
                )
        if old.place(here) != new.place(there):
            return self._other_path(step, is_changed, here, there)
        was, wanted_values = old.variables(here), new.variables(there)
        for name, text in was.items():
            if wanted_values.get(name, text) != text:
                got, wanted = capped(text, _SHOWN), capped(wanted_values[name], _SHOWN)
                if is_changed:
                    return f"{line}{values}, left `{name}` as `{got}`, where `{wanted}` was needed."
                return f"after {line}, `{name}` was still `{got}`, where `{wanted}` was needed."
        return None

    def _other_path(self, step: Step, is_changed: bool, here: Step, there: Step) -> str:
        recording = self._old.recording
        line, values = _line(recording, step), _values(recording, step)
        statement = outline(recording, step.file).statement_at(step.line)
        entered = here.event == "line" and here.line in block_lines(getattr(statement, "body", []))
        if is_changed and isinstance(statement, ast.If | ast.While):
            return f"{line} was {entered}{values}, and should have been {not entered}."
        if is_changed and isinstance(statement, ast.For):
            if entered:
                values = _values(recording, step, here)
                return f"{line} went round again{values}, and should have ended."
            return f"{line} ended{values}, and should have gone round again."
        if isinstance(statement, ast.Return):
            return f"{line} returned `{capped(self._old.value(here), _SHOWN)}` too soon{values}."
        went = f"went on to line {here.line}" if here.event == "line" else "went no further"
        key = self._new.place(there)
        if there.event == "return":
            wanted = f"returned `{capped(self._new.value(there), _SHOWN)}`"
        else:
            wanted = f"gone to line {key[1]}" if isinstance(key, tuple) and key[1] else "gone on"
        if step.event == "call":
            return f"`{step.function}` was called{values}. It {went}, and should have {wanted}."
        return f"after {line}{values}, it {went}, and should have {wanted}."


def _line(recording: Recording, step: Step) -> str:
    source = outline(recording, step.file).text(step.line).strip()
    return f"`{capped(source, 80)}` at line {step.line}"


def _values(recording: Recording, step: Step, at: Step | None = None) -> str:
    """Of the variables that the step's line names, or of a call's parameters."""
    names = outline(recording, step.file).names
    wanted = [*names.written.get(step.line, ())] if at else []
    wanted += step.site.code.parameters if step.event == "call" else names.read.get(step.line, ())
    known = recording.state((at or step).index).locals()
    plain = [name for name in dict.fromkeys(wanted) if not known.get(name, "<").startswith("<")]
    shown = [f"`{name} = {capped(known[name], _SHOWN)}`" for name in plain[:_MOST_VALUES]]
    listed = " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
    return f", with {listed}" if shown else ""
