"""One search box for functions, variables, values, conditions, output and exceptions."""

import ast
import heapq
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from fractions import Fraction
from pathlib import PurePath
from typing import Literal, TypeAlias
from uuid import UUID

import numpy as np

from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.conditions import ConditionScan
from scrubjay.navigation.evaluating.allowed import TYPES
from scrubjay.navigation.expressions import CannotTell, Expression, ExpressionError
from scrubjay.navigation.flow.calls import call_text
from scrubjay.navigation.scanning import FORWARD, Direction, beyond, blocks, each_match, sites_where
from scrubjay.navigation.variables.changes import same_value
from scrubjay.navigation.variables.history import Change, history
from scrubjay.navigation.variables.places import variable_place
from scrubjay.recording.recording import Recording
from scrubjay.recording.stand_ins import NotRecorded
from scrubjay.recording.state import State
from scrubjay.recording.steps import Site
from scrubjay.recording.text import STALE, marked
from scrubjay.recording.values import LibraryValue, Opaque, Ref, Value
from scrubjay.source.outline import outline

_TEXT_LIMIT = 120


@dataclass(frozen=True)
class Hit:
    step: int
    kind: Literal["call", "value", "condition", "output", "exception", "untested"]
    """`untested` is no find: from this step the condition could not be tested, for the reason in
    `text`. Each reason comes once."""
    text: str


_Finder: TypeAlias = Callable[[int, int], Iterator[Hit]]
"""Gives the hits from a start to a stop, in ascending order."""


def search(
    recording: Recording,
    query: str,
    start: int = 0,
    direction: Direction = FORWARD,
    *,
    monitor: Monitor = UNWATCHED,
) -> Iterator[Hit]:
    """Hits from `start` on, nearest first.

    | query | finds |
    |---|---|
    | `average` | calls of that function, and changes of a variable of that name |
    | `42`, `'abc'`, `[1, 2]` | where a variable takes that value, or a function returns it |
    | `total < 0` | where that turns true |
    | anything | output and exceptions with those words |

    Raises `CannotTell` at the end if nothing was found, but not everything could be tested.
    """
    searcher = _Searcher(recording, monitor.silent())
    finders = searcher.finders(query.strip())
    waiting: list[Hit] = []
    has_found = False
    for low, high in blocks(*beyond(recording, start - direction, direction), direction, monitor):
        hits = heapq.merge(*(find(low, high) for find in finders), key=lambda hit: hit.step)
        for hit in hits if direction == FORWARD else reversed(list(hits)):
            has_found |= hit.kind != "untested"
            waiting.append(hit)
            if has_found:
                yield from waiting
                waiting.clear()
    if waiting:
        first = waiting[0]
        raise CannotTell(
            f"{query.strip()} could not be tested at step {first.step:,}. {first.text}"
        )
    if not has_found and (reason := searcher.why_never_tested()):
        raise CannotTell(f"{query.strip()} could not be tested at any step. {reason}")


def _shortened(change: Change) -> str:
    return marked(change.text.removesuffix(STALE)[:_TEXT_LIMIT], change.stale)


def _is_call_of(name: str) -> Callable[[Site], bool]:
    return lambda site: (
        (site.event, site.detail) == ("call", "")
        and f".{site.code.qualified_name}".endswith((f".{name}", f".{name}.__init__"))
    )


def _is_equal(value: Value, wanted: object) -> bool:
    """`5` finds a Decimal or a NumPy number too, and `'a/b'` a path. `1` does not find `True`."""
    python = value.python if isinstance(value, LibraryValue) else None
    with suppress(ArithmeticError, NotRecorded, ValueError):
        if isinstance(python, str | PurePath | UUID | date | Decimal) and type(wanted) is str:
            return str(python) == wanted
        if isinstance(python, Decimal | Fraction) and type(wanted) in (int, float):
            return bool(python == type(python)(repr(wanted)))  # By digits, so 0.1 finds 0.10.
    if isinstance(python, np.number | np.bool_):
        value = python.item()
    return value == wanted and isinstance(value, bool) == isinstance(wanted, bool)


class _Searcher:
    def __init__(self, recording: Recording, monitor: Monitor) -> None:
        self._recording = recording
        self._monitor = monitor
        self._scanned: tuple[Expression, ConditionScan] | None = None

    def why_never_tested(self) -> str:
        """Words such as `not found` or `a-b` parse too, so only a comparison is taken to be meant
        as a condition although it never had a value."""
        if self._scanned is None or self._scanned[1].was_tested:
            return ""
        condition, scan = self._scanned
        if not any(isinstance(node, ast.Compare) for node in ast.walk(condition.tree)):
            return ""
        names = " and ".join(sorted(condition.names - TYPES))
        return str(scan.error or f"No line can see {names}.")

    def finders(self, query: str) -> list[_Finder]:
        if not query:
            return []
        try:
            expression = Expression(query)
        except ExpressionError:
            return self._text(query)
        name = query.removesuffix("()")
        try:
            literal = ast.literal_eval(expression.tree)
        except (ValueError, TypeError, RecursionError):
            pass
        else:
            return [self._values(literal), *self._text(literal if type(literal) is str else query)]
        if all(word.isidentifier() for word in name.split(".")):
            finders = [self._calls(name), self._variable(name), *self._text(query)]
            is_test = query.endswith("()") and "." in name  # As is `path.is_absolute()`.
            if (
                not is_test
                or sites_where(self._recording, _is_call_of(name.rpartition(".")[2])).any()
            ):
                return finders
        return [self._condition(expression), *self._text(query)]

    def _steps(self, wanted: Callable[[Site], bool]) -> Callable[[int, int], Iterator[int]]:
        sites = sites_where(self._recording, wanted)
        return lambda start, stop: each_match(
            self._recording,
            lambda columns: sites[columns.site],
            start,
            stop if sites.any() else start,
            FORWARD,
            self._monitor,
        )

    def _calls(self, name: str) -> _Finder:
        steps = self._steps(_is_call_of(name))
        return lambda *span: (Hit(i, "call", call_text(self._recording, i)) for i in steps(*span))

    def _variable(self, name: str) -> _Finder:
        recording = self._recording
        local = sites_where(recording, lambda site: name in site.code.variables)
        shared = ~local & sites_where(
            recording, lambda site: name in outline(recording, site.code.file).global_names
        )

        def find(start: int, stop: int) -> Iterator[Hit]:
            columns = recording.columns(start, stop)
            # One step of each frame that has such a variable, and one of each other line.
            own, outer = (np.flatnonzero(sites[columns.site]) for sites in (local, shared))
            firsts = [
                *own[np.unique(columns.frame[own], return_index=True)[1]].tolist(),
                *outer[np.unique(columns.site[outer], return_index=True)[1]].tolist(),
            ]
            places = {variable_place(recording.state(start + n).frame, name) for n in firsts}
            hits = [
                Hit(change.step, "value", f"{name} = {_shortened(change)}")
                for place in places
                for change in history(recording, place, start, stop, monitor=self._monitor)
                if change.bound
                and change.seen
                and not change.text.startswith(("<function", "<class"))
            ]
            return iter(sorted(set(hits), key=lambda hit: hit.step))

        return find

    def _values(self, wanted: object) -> _Finder:
        try:
            text = repr(wanted)
        except ValueError:
            text = ""

        def is_wanted(state: State, value: Value) -> bool:
            if isinstance(value, Ref):
                shown = state.text(value, len(text) + 1) if text[:1] in "[({" else ""
                return bool(shown) and shown.removesuffix(STALE) == text
            return _is_equal(value, wanted)

        def find(start: int, stop: int) -> Iterator[Hit]:
            for index in range(start, stop):
                self._monitor.check()
                if not self._recording.changed_at(index):
                    continue
                state = self._recording.state(index)
                for name, value in state.frame.variables.items():
                    if is_wanted(state, value) and self._just_changed(state, name, value):
                        yield Hit(index, "value", f"{name} = {state.text(value, _TEXT_LIMIT)}")
                step = state.step
                gives = step.event == "return" and step.detail != "unwind"
                if gives and step.depth and is_wanted(state, state.value):
                    yield Hit(
                        index,
                        "value",
                        f"{step.function} returns {state.text(state.value, _TEXT_LIMIT)}",
                    )

        return find

    def _just_changed(self, state: State, name: str, value: Value) -> bool:
        index = state.step.index
        if (state.step.event == "call" and state.step.detail != "resume") or not index:
            return True
        before = self._recording.state(index - 1)
        variables = before.variables(state.frame.scope)
        if name not in variables or not same_value(variables[name], value):
            return True
        texts = {each.text(value).removesuffix(STALE) for each in (before, state)}
        return len(texts) > 1

    def _condition(self, condition: Expression) -> _Finder:
        scan = ConditionScan(self._recording, condition)

        self._scanned = (condition, scan)
        reasons: set[str] = set()

        def find(start: int, stop: int) -> Iterator[Hit]:
            for index, test in scan.turns(start, stop, self._monitor):
                if test.holds:
                    yield Hit(index, "condition", marked(describe(index), test.stale))
                elif test.doubt not in reasons:
                    reasons.add(test.doubt)
                    yield Hit(index, "untested", test.doubt)

        def describe(index: int) -> str:
            state = self._recording.state(index)
            known = {**state.frame.globals, **state.frame.variables}
            names = sorted(condition.names & known.keys())
            texts = (f"{n} = {state.text(known[n], 40)}" for n in names if not is_code(known[n]))
            return ", ".join(texts) or condition.text

        def is_code(value: Value) -> bool:
            return isinstance(value, Opaque) and bool(value.name)

        return find

    def _text(self, words: str) -> list[_Finder]:
        wanted = words.casefold()
        raises = self._steps(lambda site: site.event == "exception")
        written: dict[int, str] = {}
        for piece in self._recording.output:
            step = max(piece.line_step, 0)
            written[step] = written.get(step, "") + piece.text
        found = sorted(step for step, text in written.items() if wanted in text.casefold())

        def output(start: int, stop: int) -> Iterator[Hit]:
            for step in found[bisect_left(found, start) : bisect_left(found, stop)]:
                lines = [line for line in written[step].split("\n") if wanted in line.casefold()]
                yield Hit(step, "output", (lines or [written[step]])[0][:_TEXT_LIMIT])

        def exceptions(start: int, stop: int) -> Iterator[Hit]:
            for index in raises(start, stop):
                state = self._recording.state(index)
                if wanted in (text := state.text(state.value)).casefold():
                    yield Hit(index, "exception", text[:_TEXT_LIMIT])

        return [output, exceptions] if wanted else []
