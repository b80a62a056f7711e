"""The pasts that could have led to a state. Nothing here reads an earlier step."""

import ast
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from scrubjay.prediction.abstention import DEAD_ENDS, Abstention
from scrubjay.prediction.inverse.arguments import possible_calls
from scrubjay.prediction.inverse.flow import Way, ways_into
from scrubjay.prediction.inverse.offers import MOST_STEPS, MOST_TRIES, Offer, fitting, is_state
from scrubjay.prediction.inverse.undoing import Earlier, proposals, restore, value_of
from scrubjay.prediction.parts import same_state
from scrubjay.prediction.predictions import CONFIDENT, Action, Prediction
from scrubjay.prediction.snapshots import recorded_snapshot
from scrubjay.prediction.walker.frames import Frame, Thrown, Walk
from scrubjay.prediction.walker.language.assignment import assign
from scrubjay.prediction.walker.language.expressions import decide
from scrubjay.prediction.walker.language.statements import Jump, Return, reporting, run_statement
from scrubjay.prediction.walker.machine import Event, Machine, finish, limited
from scrubjay.prediction.walker.objects import Object
from scrubjay.prediction.walker.syntax.routines import Comprehension
from scrubjay.prediction.walker.values.iteration import drain
from scrubjay.prediction.walker.world import World
from scrubjay.recording.steps import is_expression_name
from scrubjay.source.names import names_bound_by
from scrubjay.source.statements import Unit, lines_of, path_to

OFFERS = 3


def offer_pasts(world: World, action: Action) -> Prediction:
    if action == "inverse-step-call":
        groups = [possible_calls(world)]
    else:
        groups = _Search(world, enters_calls=action == "inverse-step-into").steps()
    # Each way of getting here offers its best past before any offers its second.
    ranked = [sorted(group, key=lambda past: not past.confidence) for group in groups]
    mixed = [past for row in itertools.zip_longest(*ranked) for past in row if past]
    offers: list[Offer] = []
    for past in sorted(mixed, key=lambda past: past.confidence < 0.5):
        if len(offers) < OFFERS and all(past.state != offer.state for offer in offers):
            offers.append(past)
    if not offers:
        raise Abstention("The predictor found no past that leads to this state.")
    if offers[0].confidence > CONFIDENT:
        offers = [offer for offer in offers if offer.confidence]
    first, *others = offers
    plausible = sum(offer.confidence > 0 for offer in offers)
    return Prediction(
        first.state,
        confidence=first.confidence / max(plausible, 1),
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

    def steps(self) -> list[list[Offer]]:
        step = self._state.step
        if step.event == "call" or is_expression_name(step.function):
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

    def _from_caller(self) -> list[Offer]:
        """Walk the calling statement from its start, and watch for the present state."""
        step, levels = self._state.step, range(len(self._state.stack) - 2, -1, -1)
        level = next(
            (n for n in levels if not is_expression_name(self._state.stack[n].code.name)), None
        )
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
            return [Offer(self._world.snapshot(Event("line", replace(caller, line=line), 0)), 0.5)]
        return [Offer(replace(self._present, event="line", value=None), 0.0)]

    def _through(self, frame: Frame, way: Way, stays: bool = False) -> list[Offer]:
        """`stays` is for a present that lies within the way's own statement."""
        if way.unit is None:
            line = self._state.frame.code.first_line
            return [Offer(replace(self._present, event="call", line=line), 1.0)]
        if isinstance(way.unit, ast.For):
            return list(self._laps(frame, way.unit, bool(way.taken)))
        if isinstance(way.unit, ast.Try | ast.With | ast.ExceptHandler | ast.Match):
            return [
                Offer(replace(self._present, event="line", line=way.unit.lineno, value=None), 0.9)
            ]
        pasts: list[Offer] = []
        for proposal in itertools.islice(proposals(frame, way.unit), MOST_TRIES):
            if past := self._try(frame, way, proposal, 0 if stays else None):
                pasts.append(past)
            if sum(past.confidence > 0.5 for past in pasts) == 2:
                break
        return pasts

    def _try(
        self, frame: Frame, way: Way, proposal: Sequence[Earlier], depth: int | None
    ) -> Offer | None:
        """Walk on from a proposed past. The present is an event at `depth`, or else its end."""
        world, calculator = self._world, self._world.calculator
        with world.heap.visiting(self._state):
            before = None
            try:
                if isinstance(finish(frame, restore(frame, proposal)), Thrown):
                    return None
                calculator.workings = {}
                frame.announced, machine = None, Machine()
                frame.walk = _run(frame, way.unit)
                for event in limited(machine.resume(frame), MOST_STEPS):
                    ends = event.kind == "return" and event.depth == 0
                    if before and event.depth == depth and self._is_present(event):
                        return fitting(world, before)
                    if before and ends and depth is None and self._arrives(event, way):
                        return fitting(world, before)
                    if not ends and (self._enters_calls or event.depth <= self._visible(depth)):
                        before = world.snapshot(event)
            except DEAD_ENDS:
                pass
        return Offer(before, 0.0) if before else None

    def _arrives(self, end: Event, way: Way) -> bool:
        """The statement has ended, gone the way's way, and left the present variables."""
        went = not end.unwinding and (way.taken is None or end.value == _Decision(way.taken))
        there = replace(end.frame, line=self._present.line or 0)
        return went and self._is_present(Event("line", there, 0))

    def _visible(self, depth: int | None) -> int:
        """The deepest level that a step over, backward, can stop on."""
        return (depth or 0) - (self._present.event == "call")

    def _is_present(self, event: Event) -> bool:
        if isinstance(event.value, _Decision):
            event = replace(event, value=None)
        return is_state(event, self._present)

    def _laps(self, frame: Frame, loop: ast.For, taken: bool) -> Iterator[Offer]:
        """Before a `for` line gave the present item, its variables held the item before."""
        here = Event("line", replace(frame, line=loop.lineno), 0)
        unchanged = self._world.snapshot(here)
        if not taken:
            yield Offer(unchanged, 1.0 if self._binds_all(frame, loop.target) else 0.6)
            return
        self._world.calculator.workings = {}
        names = _names(loop.target)
        unbound = {name: text for name, text in unchanged.locals.items() if name not in names}
        earlier = first = replace(unchanged, locals=unbound)
        before = []
        with self._world.heap.visiting(self._state):
            for item in self._items(frame, loop):
                if isinstance(finish(frame, assign(frame, loop.target, item)), Thrown):
                    break
                now = self._world.snapshot(here)
                before += [earlier] if same_state(now, unchanged) else []
                earlier = now
        # In an inner loop, a first lap finds the variables as the last lap left them.
        again = [earlier] if first in before else []
        yield from (fitting(self._world, state) for state in (*before, *again))
        yield from (Offer(state, 0.0) for state in (first, unchanged))

    def _items(self, frame: Frame, loop: ast.For) -> list[Object]:
        try:
            items = finish(frame, drain(frame, value_of(frame, loop.iter), MOST_STEPS))
        except DEAD_ENDS:
            return []
        return [] if isinstance(items, Thrown) else list(items)


@dataclass(frozen=True)
class _Decision:
    taken: bool


def _has_inner_steps(unit: Unit) -> bool:
    if isinstance(unit, ast.For | ast.With | ast.Try | ast.ExceptHandler | ast.Match):
        return False
    head = unit.test if isinstance(unit, ast.If | ast.While) else unit
    if isinstance(head, ast.FunctionDef | ast.ClassDef):
        return bool(head.decorator_list)
    return len(lines_of(head)) > 1 or any(
        isinstance(each, Comprehension) for each in ast.walk(head)
    )


def _names(target: ast.expr) -> set[str]:
    return {name for node in ast.walk(target) for name in names_bound_by(node)}


def _run(frame: Frame, unit: Unit | None) -> Walk[Object]:
    """One simple statement, or only the condition of a compound one."""
    if isinstance(unit, ast.If | ast.While):
        return _Decision((yield from reporting(decide(frame, unit.test, unit.lineno))))
    if not isinstance(unit, ast.stmt):
        raise Abstention("An `except` line cannot be walked by itself.")
    try:
        yield from reporting(run_statement(frame, unit))
    except Return as finished:
        return finished.value
    except Jump:
        pass
    return None
