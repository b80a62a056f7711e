"""Which steps the timeline shows, and where."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scrubjay.navigation.scanning import Steps

_FEWEST_STEPS = 12


@dataclass(frozen=True)
class Scale:
    steps: range
    left: float
    width: float

    @property
    def step_width(self) -> float:
        return self.width / max(1, len(self.steps))

    def x(self, step: float) -> float:
        """The left edge of a step."""
        return self.left + (step - self.steps.start) * self.step_width

    def step_at(self, x: float) -> int:
        """Not limited to the steps shown."""
        return self.steps.start + math.floor((x - self.left) / self.step_width)

    def pixel_edges(self, pixels_each: int = 1) -> Steps:
        """The first step of each column of pixels, and then the stop."""
        count = max(1, int(self.width) // pixels_each)
        return self.steps.start + np.arange(count + 1, dtype=np.int64) * len(self.steps) // count

    def places(self, steps: Steps, apart: int) -> NDArray[np.float64]:
        """Where to draw marks for some ascending steps, leaving out those that would pile up."""
        firsts = np.searchsorted(steps, self.pixel_edges(apart))
        chosen = steps[firsts[:-1][firsts[:-1] < firsts[1:]]]
        return self.left + (chosen - self.steps.start + 0.5) * self.step_width

    def ticks(self, apart: float) -> range:
        least = max(1.0, apart / self.step_width)
        power = 10 ** math.floor(math.log10(least))
        size = next(power * n for n in (1, 2, 5, 10) if power * n >= least)
        return range(-(-self.steps.start // size) * size, self.steps.stop, size)


def zoomed(steps: range, factor: float, around: float, within: range) -> range:
    """`factor` times closer, with the step `around` staying where it is."""
    size = round(len(steps) / factor)
    if size == len(steps) and factor != 1:
        size += -1 if factor > 1 else 1
    size = min(max(size, _FEWEST_STEPS), len(within))
    start = round(around - (around - steps.start) * size / max(1, len(steps)))
    return fitted(start, size, within)


def fitted(start: int, size: int, within: range) -> range:
    size = min(size, len(within))
    start = max(within.start, min(start, within.stop - size))
    return range(start, start + size)
