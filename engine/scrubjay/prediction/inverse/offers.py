"""A past on offer, and the test that it has to pass."""

from dataclasses import dataclass

from scrubjay.prediction.parts import same_state
from scrubjay.prediction.predictions import Snapshot, Working
from scrubjay.prediction.walker.machine import Event
from scrubjay.prediction.walker.world import World

MOST_TRIES = 30
MOST_STEPS = 400
"""How far a candidate is walked forward."""


@dataclass(frozen=True)
class Offer:
    state: Snapshot
    confidence: float
    """That it leads to the present. Zero if the model thinks not."""
    chain: tuple[Working, ...] = ()


def fitting(world: World, state: Snapshot) -> Offer:
    """For a past that the model has just walked to the present."""
    calculator = world.calculator
    return Offer(state, max(calculator.confidence, 1e-9), tuple(calculator.workings.values()))


def is_state(event: Event, state: Snapshot) -> bool:
    same_place = (event.kind, event.frame.line) == (state.event, state.line)
    return same_place and same_state(event.frame.world.snapshot(event), state)
