"""Turns operations into arrays that the network can learn from."""

from collections.abc import Sequence
from dataclasses import dataclass

from scrubjay.prediction.operations import Operation
from scrubjay_models.bundled import vocabulary as v
from scrubjay_models.bundled.prompt import Indescribable, Position, Prompt
from scrubjay_models.bundled.reply import MAX_REPLY, Declined, Garbled, ModelReply, read_reply
from scrubjay_models.training.execution import execute, same
from scrubjay_models.training.hints import hints
from scrubjay_models.training.targets import target


@dataclass(frozen=True)
class Example:
    positions: list[Position]
    reply: list[int]
    """The symbols to say at the last positions, one each."""
    hints: list[list[int]]
    """One row for each position of the prompt."""
    family: int = 0


def make_example(operation: Operation, family: int = 0) -> Example | None:
    """None if the model would never be asked. An answer that it cannot spell, it must decline."""
    try:
        prompt = Prompt(operation)
    except Indescribable:
        return None
    outcome = execute(operation)
    reply = target(operation, prompt, outcome)
    positions, spelled = replay(prompt, reply[:MAX_REPLY])
    if spelled is None or not same(spelled, outcome):
        positions, reply = positions[:1], [v.UNKNOWN]
    return Example(prompt.positions + positions, reply, hints(operation, prompt), family)


def replay(prompt: Prompt, reply: Sequence[int]) -> tuple[list[Position], ModelReply | None]:
    """The positions at which the model would say these symbols, and what they spell."""
    reader = read_reply(prompt)
    positions = [next(reader)]
    try:
        for symbol in reply:
            positions.append(reader.send(symbol))
    except StopIteration as finished:
        return positions, finished.value
    except (Garbled, Declined):
        pass
    return positions, None
