"""The pasts that could have led to a state. Nothing here reads an earlier step."""

import ast
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from scrubjay.prediction.abstention import DEAD_ENDS, Abstention
from scrubjay.prediction.asking.stand_ins import is_data
from scrubjay.prediction.inverse.flow import Way, ways_into
from scrubjay.prediction.inverse.undoing import Earlier, proposals, value_of
from scrubjay.prediction.inverse.variations import variations
from scrubjay.prediction.parts import same_state
from scrubjay.prediction.predictions import Action, Prediction, Snapshot, Working
from scrubjay.prediction.snapshots import recorded_snapshot
from scrubjay.prediction.walker.assignment import assign
from scrubjay.prediction.walker.expressions import decide
from scrubjay.prediction.walker.frames import Frame, Thrown, Walk
from scrubjay.prediction.walker.iteration import drain
from scrubjay.prediction.walker.machine import Event, Machine, finish, limited
from scrubjay.prediction.walker.objects import Thing
from scrubjay.prediction.walker.routines import Comprehension, names_bound_by
from scrubjay.prediction.walker.statements import (
    Jump,
    Return,
    reporting,
    run_routine,
    run_statement,
)
from scrubjay.prediction.walker.units import Unit, path_to, span
from scrubjay.prediction.walker.world import World

OFFERS = 3
_MOST_TRIES = 30
_MOST_STEPS = 400


@dataclass(frozen=True)
class _Past:
    state: Snapshot
    confidence: float
    """That it leads to the present. Zero if the model thinks not."""
    chain: tuple[Working, ...] = ()


def offer_pasts(world: World, action: Action) -> Prediction:
    search = _Search(world, enters_calls=action == "inverse-step-into")
    groups = [search.calls()] if action == "inverse-step-call" else search.steps()
    # Each way of getting here offers its best past before any offers its second.
    ranked = [sorted(group, key=lambda past: not past.confidence) for group in groups]
    mixed = [past for row in itertools.zip_longest(*ranked) for past in row if past]
    offers: list[_Past] = []
    for past in sorted(mixed, key=lambda past: past.confidence < 0.5):
        if len(offers) < OFFERS and all(past.state != offer.state for offer in offers):
            offers.append(past)
    if not offers:
        raise Abstention("The predictor found no past that leads to this state.")
    first, *others = offers
    fitting = sum(offer.confidence > 0 for offer in offers)
    return Prediction(
        first.state,
        confidence=first.confidence / max(fitting, 1),
        needs_model=world.calculator.was_needed,
        chain=first.chain,
        cropped=any(working.cropped for working in first.chain),
        alternatives=tuple(offer.state for offer in others),
    )


class _Search:
    def __init__(self, world: World, enters_calls: bool) -> None:
        self._world = world
        self._state = world.heap.state
        self._present = recorded_snapshot(self._state)
        self._enters_calls = enters_calls

    def _frame(self, level: int = -1) -> Frame:
        return self._world.frame_for(self._state.stack[level])

    def steps(self) -> list[list[_Past]]:
        step = self._state.step
        if (
            step.event == "call"
            or step.function.startswith(("<lambda", "<gen"))
            or "comp>" in step.function
        ):
            return [self._from_caller()]
        frame = self._frame()
        body = getattr(frame.routine.node, "body", [])
        if not (path := path_to(body, step.line)):
            return []
        if step.event != "line":
            return [self._through(frame, Way(path[-1]), stays=True)]
        ways = ways_into(body, path)
        if isinstance(path[-1], ast.For) and not self._binds_all(frame, path[-1].target):
            ways = [way for way in ways if not way.unit or way.unit.lineno < path[-1].lineno]
        groups = [self._through(frame, way) for way in ways]
        if _has_inner_steps(path[-1]):
            within = self._through(frame, Way(path[-1]), stays=True)
            groups.insert(0, [past for past in within if past.confidence])
        return groups

    def _binds_all(self, frame: Frame, target: ast.expr) -> bool:
        return all(name in frame.variables() for name in _names(target))

    def _from_caller(self) -> list[_Past]:
        """Walk the calling statement from its start, and watch for the present state."""
        step, levels = self._state.step, range(len(self._state.stack) - 2, -1, -1)
        level = next((n for n in levels if self._state.stack[n].code.name[0] != "<" or not n), None)
        if level is None:
            return []
        caller = self._frame(level)
        line = self._state.stack[level].line
        path = path_to(getattr(caller.routine.node, "body", []), line)
        depth = len(self._state.stack) - 1 - level
        found = self._try(caller, Way(path[-1]), (), depth) if path else None
        if found and found.confidence:
            return [found]
        if step.event == "call":
            return [_Past(self._world.snapshot(Event("line", replace(caller, line=line), 0)), 0.5)]
        return [_Past(replace(self._present, event="line", value=None), 0.0)]

    def _through(self, frame: Frame, way: Way, stays: bool = False) -> list[_Past]:
        """`stays` is for a present that lies within the way's own statement."""
        if way.unit is None:
            line = self._state.frame.code.first_line
            return [_Past(replace(self._present, event="call", line=line), 1.0)]
        if isinstance(way.unit, ast.For):
            return list(self._laps(frame, way.unit, bool(way.taken)))
        if isinstance(way.unit, ast.Try | ast.With | ast.ExceptHandler | ast.Match):
            return [
                _Past(replace(self._present, event="line", line=way.unit.lineno, value=None), 0.9)
            ]
        pasts: list[_Past] = []
        for proposal in itertools.islice(proposals(frame, way.unit), _MOST_TRIES):
            if past := self._try(frame, way, proposal, 0 if stays else None):
                pasts.append(past)
            if sum(past.confidence > 0.5 for past in pasts) == 2:
                break
        return pasts

    def _try(
        self, frame: Frame, way: Way, proposal: Sequence[Earlier], depth: int | None
    ) -> _Past | None:
        """Walk on from a proposed past. The present is an event at `depth`, or else its end."""
        world, calculator = self._world, self._world.calculator
        with world.heap.visiting(self._state):
            before = None
            try:
                if isinstance(finish(frame, _restore(frame, proposal)), Thrown):
                    return None
                calculator.workings = {}
                frame.announced, machine = None, Machine()
                frame.walk = _run(frame, way.unit)
                for event in limited(machine.resume(frame), _MOST_STEPS):
                    ends = event.kind == "return" and event.depth == 0
                    if before and event.depth == depth and self._is_present(event):
                        return self._fitting(before)
                    if before and ends and depth is None and self._arrives(event, way):
                        return self._fitting(before)
                    if not ends and (self._enters_calls or event.depth <= self._visible(depth)):
                        before = world.snapshot(event)
            except DEAD_ENDS:
                pass
        return _Past(before, 0.0) if before else None

    def _arrives(self, end: Event, way: Way) -> bool:
        """The statement has ended, gone the way's way, and left the present variables."""
        went = not end.unwinding and (way.taken is None or end.value == _Decision(way.taken))
        there = replace(end.frame, line=self._present.line or 0)
        return went and self._is_present(Event("line", there, 0))

    def _visible(self, depth: int | None) -> int:
        """The deepest level that a step over, backward, can stop on."""
        return (depth or 0) - (self._present.event == "call")

    def _is_present(self, event: Event) -> bool:
        place = (event.kind, event.frame.line)
        if place != (self._present.event, self._present.line):
            return False
        if isinstance(event.value, _Decision):
            event = replace(event, value=None)
        return same_state(self._world.snapshot(event), self._present)

    def _fitting(self, state: Snapshot) -> _Past:
        calculator = self._world.calculator
        return _Past(state, max(calculator.confidence, 1e-9), tuple(calculator.workings.values()))

    def _laps(self, frame: Frame, loop: ast.For, taken: bool) -> Iterator[_Past]:
        """Before a `for` line gave the present item, its variables held the item before."""
        here = Event("line", replace(frame, line=loop.lineno), 0)
        unchanged = self._world.snapshot(here)
        if not taken:
            yield _Past(unchanged, 1.0 if self._binds_all(frame, loop.target) else 0.6)
            return
        self._world.calculator.workings = {}
        names = _names(loop.target)
        unbound = {name: text for name, text in unchanged.locals.items() if name not in names}
        earlier = first = replace(unchanged, locals=unbound)
        fitting = []
        with self._world.heap.visiting(self._state):
            for item in self._items(frame, loop):
                if isinstance(finish(frame, assign(frame, loop.target, item)), Thrown):
                    break
                now = self._world.snapshot(here)
                fitting += [earlier] if same_state(now, unchanged) else []
                earlier = now
        # In an inner loop, a first lap finds the variables as the last lap left them.
        again = [earlier] if first in fitting else []
        yield from map(self._fitting, [*fitting, *again])
        yield from (_Past(state, 0.0) for state in (first, unchanged))

    def _items(self, frame: Frame, loop: ast.For) -> list[Thing]:
        try:
            items = finish(frame, drain(frame, value_of(frame, loop.iter), _MOST_STEPS))
        except DEAD_ENDS:
            return []
        return [] if isinstance(items, Thrown) else list(items)

    def calls(self) -> list[_Past]:
        """Arguments from which the function, walked from its start, passes through the present."""
        recorded = self._state.frame
        frame = self._frame()
        if recorded.code.kind != "function" or not isinstance(frame.routine.node, ast.FunctionDef):
            raise Abstention("Only a plain function's call can be worked out from its state.")
        if self._present.event == "call":
            return [_Past(self._present, 1.0)]
        pasts = []
        for proposal in itertools.islice(self._arguments(frame), _MOST_TRIES):
            with self._world.heap.visiting(self._state):
                pasts.append(self._try_call(frame, proposal))
            if sum(past.confidence > 0.5 for past in pasts) == 2 or (
                not proposal and self._kept(frame)
            ):
                break
        return pasts

    def _written(self, frame: Frame) -> list[str]:
        nodes = list(ast.walk(frame.routine.node))
        written = {name for node in nodes for name in names_bound_by(node)}
        owners = (node.value for node in nodes if isinstance(node, ast.Attribute | ast.Subscript))
        for owner in owners:
            if isinstance(owner, ast.Name) and isinstance(
                value_of(frame, owner), list | dict | set
            ):
                written.add(owner.id)
        return [name for name in self._state.frame.code.parameters if name in written]

    def _kept(self, frame: Frame) -> bool:
        return not self._written(frame)

    def _arguments(self, frame: Frame) -> Iterator[Sequence[Earlier]]:
        yield ()
        places = {name: ast.Name(name, lineno=0, col_offset=0) for name in frame.variables()}
        values = {name: value_of(frame, place) for name, place in places.items()}
        pool = [value for value in values.values() if is_data(value)]
        options = []
        for name in filter(values.__contains__, self._written(frame)):
            alike = [v for v in pool if type(v) is type(values[name]) and v != values[name]]
            nearby = [*alike, *variations(values[name], pool)]
            options.append([Earlier(places[name], value, True) for value in nearby])
        yield from ([each] for row in itertools.zip_longest(*options) for each in row if each)

    def _try_call(self, frame: Frame, proposal: Sequence[Earlier]) -> _Past:
        finish(frame, _restore(frame, proposal))
        for name in frame.routine.bound.difference(self._state.frame.code.parameters):
            frame.scope.names.pop(name, None)
        frame.line, frame.announced, frame.walk = frame.routine.first_line, None, run_routine(frame)
        start = self._world.snapshot(Event("call", frame, 0))
        self._world.calculator.workings = {}
        if not proposal and self._kept(frame):
            return _Past(start, 1.0)
        try:
            events = limited(Machine().resume(frame), _MOST_STEPS)
            if any(event.depth == 0 and self._is_present(event) for event in events):
                return self._fitting(start)
        except DEAD_ENDS:
            pass
        return _Past(start, 0.0)


@dataclass(frozen=True)
class _Decision:
    taken: bool


def _has_inner_steps(unit: Unit) -> bool:
    if isinstance(unit, ast.For | ast.With | ast.Try | ast.ExceptHandler | ast.Match):
        return False
    head = unit.test if isinstance(unit, ast.If | ast.While) else unit
    if isinstance(head, ast.FunctionDef | ast.ClassDef):
        return bool(head.decorator_list)
    return len(span(head)) > 1 or any(isinstance(each, Comprehension) for each in ast.walk(head))


def _names(target: ast.expr) -> set[str]:
    return {name for node in ast.walk(target) for name in names_bound_by(node)}


def _restore(frame: Frame, proposal: Sequence[Earlier]) -> Walk[None]:
    for earlier in proposal:
        yield from earlier.restore(frame)


def _run(frame: Frame, unit: Unit | None) -> Walk[Thing]:
    """One simple statement, or only the condition of a compound one."""
    if isinstance(unit, ast.If | ast.While):
        return _Decision((yield from reporting(decide(frame, unit.test, unit.lineno))))
    assert isinstance(unit, ast.stmt)
    try:
        yield from reporting(run_statement(frame, unit))
    except Return as finished:
        return finished.value
    except Jump:
        pass
    return None
