"""What `TrialServer` and `Runner` say to each other, as lines of JSON.

The parent sends one `Greeting`. Each worker says that it is `Ready`, and then gives a `JobAnswer`
to each `Order`, until it does not stay.
"""

from __future__ import annotations

from json import dumps
from typing import Any, Literal, TypedDict, Union


class Greeting(TypedDict):
    setup: Any
    scratch: str
    fork: bool


class Order(TypedDict):
    worker: int
    """Who it is for. If that worker has died meanwhile, its successor must not take it."""
    request: Any


class Ready(TypedDict):
    kind: Literal["ready"]
    worker: int


class JobAnswer(TypedDict):
    kind: Literal["answer"]
    reply: Any
    stays: bool


class JobFailure(TypedDict):
    """The job itself raised, which is a bug of ours."""

    kind: Literal["failure"]
    trace: str


FromChild = Union[Ready, JobAnswer, JobFailure]


def encode(message: Greeting | Order | FromChild) -> bytes:
    """On a line of its own, whatever was written before it."""
    return b"\n" + dumps(message).encode() + b"\n"
