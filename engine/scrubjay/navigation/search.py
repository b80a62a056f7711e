"""One search box for functions, variables, values, conditions, output and exceptions."""

import ast
import heapq
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.calls import call_text
from scrubjay.navigation.changes import same_value
from scrubjay.navigation.conditions import ConditionScan
from scrubjay.navigation.expressions import Expression, ExpressionError
from scrubjay.navigation.history import history
from scrubjay.navigation.places import variable_place
from scrubjay.navigation.scanning import FORWARD, Direction, beyond, blocks, each_match, sites_where
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import State
from scrubjay.recording.steps import Site
from scrubjay.recording.values import Ref, Value
from scrubjay.source.outline import outline

_TEXT_LIMIT = 120


@dataclass(frozen=True)
class Hit:
    step: int
    kind: Literal["call", "value", "condition", "output", "exception"]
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
    """
    finders = _Searcher(recording, monitor.silent()).finders(query.strip())
    for low, high in blocks(*beyond(recording, start - direction, direction), direction, monitor):
        hits = heapq.merge(*(find(low, high) for find in finders), key=lambda hit: hit.step)
        yield from hits if direction == FORWARD else reversed(list(hits))


class _Searcher:
    def __init__(self, recording: Recording, monitor: Monitor) -> None:
        self._recording = recording
        self._monitor = monitor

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
            return [self._calls(name), self._variable(name), *self._text(query)]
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
        steps = self._steps(
            lambda site: (
                (site.event, site.detail) == ("call", "")
                and f".{site.code.qualified_name}".endswith((f".{name}", f".{name}.__init__"))
            )
        )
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
                Hit(change.step, "value", f"{name} = {change.text[:_TEXT_LIMIT]}")
                for place in places
                for change in history(recording, place, start, stop, monitor=self._monitor)
                if change.bound and not change.text.startswith(("<function", "<class"))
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
                return text[:1] in "[({" and state.text(value, len(text) + 1) == text
            return value == wanted and isinstance(value, bool) == isinstance(wanted, bool)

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
                    yield Hit(index, "value", f"{step.function} returns {text[:_TEXT_LIMIT]}")

        return find

    def _just_changed(self, state: State, name: str, value: Value) -> bool:
        index = state.step.index
        if (state.step.event == "call" and state.step.detail != "resume") or not index:
            return True
        before = self._recording.state(index - 1)
        variables = before.variables(state.frame.scope)
        if name not in variables or not same_value(variables[name], value):
            return True
        return isinstance(value, Ref) and before.text(value) != state.text(value)

    def _condition(self, condition: Expression) -> _Finder:
        scan = ConditionScan(self._recording, condition)

        def describe(index: int) -> Hit:
            state = self._recording.state(index)
            known = {**state.frame.globals, **state.frame.variables}
            names = sorted(condition.names & known.keys())
            text = ", ".join(f"{name} = {state.text(known[name], 40)}" for name in names)
            return Hit(index, "condition", text or condition.text)

        return lambda start, stop: map(describe, scan.turns(start, stop, self._monitor))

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
