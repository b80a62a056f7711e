"""Inverse step call: arguments from which the function passes through the present state."""

import ast
import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress

from scrubjay.prediction.abstention import DEAD_ENDS, Abstention
from scrubjay.prediction.asking.stand_ins import is_data
from scrubjay.prediction.inverse.offers import MOST_STEPS, MOST_TRIES, Offer, fitting, is_state
from scrubjay.prediction.inverse.undoing import Earlier, restore, value_of
from scrubjay.prediction.inverse.variations import variations
from scrubjay.prediction.predictions import Snapshot
from scrubjay.prediction.snapshots import recorded_snapshot
from scrubjay.prediction.walker.frames import Frame
from scrubjay.prediction.walker.language.statements import run_routine
from scrubjay.prediction.walker.machine import Event, Machine, finish, limited
from scrubjay.prediction.walker.objects import Instance
from scrubjay.prediction.walker.world import World
from scrubjay.source.names import names_bound_by


def possible_calls(world: World) -> list[Offer]:
    state = world.heap.state
    code, present = state.frame.code, recorded_snapshot(state)
    if present.event == "call":
        return [Offer(present, 1.0)]
    frame = world.frame_for(state.frame)
    if code.kind != "function" or not isinstance(frame.routine.node, ast.FunctionDef):
        raise Abstention("Only a plain function's call can be worked out from its state.")
    written = [name for name in code.parameters if _may_change(frame, name)]
    offers = []
    for proposal in itertools.islice(_proposals(frame, written), MOST_TRIES):
        with world.heap.visiting(state):
            start = _rewind(frame, proposal, code.parameters)
            offers.append(_checked(frame, start, present) if written else Offer(start, 1.0))
        if sum(offer.confidence > 0.5 for offer in offers) == 2:
            break
    return offers


def _may_change(frame: Frame, name: str) -> bool:
    for node in ast.walk(frame.routine.node):
        match node:
            case (
                ast.Attribute(value=ast.Name() as owner) | ast.Subscript(value=ast.Name() as owner)
            ):
                if owner.id == name and isinstance(
                    value_of(frame, owner), list | dict | set | Instance
                ):
                    return True
        if name in names_bound_by(node):
            return True
    return False


def _proposals(frame: Frame, written: list[str]) -> Iterator[Sequence[Earlier]]:
    """The parameters as they are now, and then with one of them changed."""
    yield ()
    places = {name: ast.Name(name, lineno=0, col_offset=0) for name in frame.variables()}
    values = {name: value_of(frame, place) for name, place in places.items()}
    pool = [value for value in values.values() if is_data(value)]
    options = []
    for name in filter(values.__contains__, written):
        alike = [each for each in pool if type(each) is type(values[name]) and each != values[name]]
        nearby = [*alike, *variations(values[name], pool)]
        options.append([Earlier(places[name], value, in_place=True) for value in nearby])
    yield from ([each] for row in itertools.zip_longest(*options) for each in row if each)


def _rewind(frame: Frame, proposal: Sequence[Earlier], parameters: Sequence[str]) -> Snapshot:
    finish(frame, restore(frame, proposal))
    for name in frame.routine.bound.difference(parameters):
        frame.scope.names.pop(name, None)
    frame.line, frame.announced, frame.walk = frame.routine.first_line, None, run_routine(frame)
    return frame.world.snapshot(Event("call", frame, 0))


def _checked(frame: Frame, start: Snapshot, present: Snapshot) -> Offer:
    frame.world.calculator.workings = {}
    with suppress(*DEAD_ENDS):
        events = limited(Machine().resume(frame), MOST_STEPS)
        if any(event.depth == 0 and is_state(event, present) for event in events):
            return fitting(frame.world, start)
    return Offer(start, 0.0)
