"""A program, and a scripted model, for predictions that are made in words."""

import math

from scrubjay.language_model import Piece

SOURCE = """\
def grow(xs):
    size = 17 + 25
    xs.append(size)
    del size
    return xs

grow([1])
"""


class Scripted:
    name = identity = "scripted"
    context_tokens = 2_000
    knows_trajectories = False

    def __init__(self, text):
        self.text, self.heard = text, []

    def count_tokens(self, text):
        return len(text) // 3

    def reply(self, messages, sampling, monitor=None):
        self.turns = len(messages)
        self.heard.append(messages[-1].text + sampling.prefill)
        yield Piece(self.text, math.log(0.5))


def at_line(recording, line):
    return next(step.index for step in recording.steps() if step.line == line)
