"""How likely each line is to be the faulty one, by what ran and by what was imagined.

In a large program most lines are never imagined: time runs out, or the walker cannot follow the
test. That is no evidence against them, so each keeps a share by its place among the suspects. A
fit has to outweigh those shares, which one that is lucky and unchecked seldom does.
"""

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

from scrubjay.assistant.expectations.expectation import FITS
from scrubjay.assistant.expectations.proposals import line_costs
from scrubjay.assistant.expectations.search import Fit
from scrubjay.assistant.fixing.diagnosis.suspects import Suspect
from scrubjay.assistant.fixing.judging.outcome import FileLine

# In the units of an edit's cost. Each makes something e times less likely.
_NOT_IMAGINED, _IMAGINED_IN_VAIN, _NO_SUSPECT = 4.7, 5.9, 5.0
_BORNE_OUT, _MOST_BORNE_OUT = 0.5, 2.0
"""What each passing check adds to a fit that fails none, beside other fits."""
_FLAWED = 0.75
"""The most confidence in a variation that is itself imagined to fail a check."""
_UNCHECKED = 0.85
"""The most in one that no other check bears out."""


@dataclass(frozen=True)
class WeighedLine:
    place: FileLine
    share: float
    fits: Sequence[Fit]
    """The likeliest first."""
    suspect: Suspect | None

    def confidence(self, fit: Fit | None) -> float:
        if fit is None or not fit.cures:
            return min(self.share, FITS - 0.01)
        most = _FLAWED if "failed" in fit.checks else 0.99 if _passes(fit) else _UNCHECKED
        return min(self.share, most)


def weigh(
    suspects: Sequence[Suspect], fits: Iterable[Fit], tried: Container[FileLine]
) -> list[WeighedLine]:
    """The likeliest first. `tried` are the lines whose likely edits were followed to the end."""
    by_line: dict[FileLine, list[Fit]] = defaultdict(list)
    for fit in sorted(fits, key=_cost):
        by_line[fit.variation.file, fit.variation.edit.line].append(fit)
    by_place = {(each.file, each.line): each for each in suspects}
    spare = {
        place: math.exp(-cost - (_IMAGINED_IN_VAIN if place in tried else _NOT_IMAGINED))
        for place, cost in zip(by_place, line_costs(suspects), strict=True)
    }
    earned = {place: _weight(own) for place, own in by_line.items()}
    order = sorted({**spare, **earned}, key=lambda p: -earned.get(p, 0) - spare.get(p, 0))
    # The more checks bear the best fit out, the less room there is for a fault that none explains.
    best = by_line[order[0]][:1]
    room = math.exp(-sum(_passes(fit) - _bonus(fit) for fit in best))
    total = sum(earned.values()) + room * (sum(spare.values()) + math.exp(-_NO_SUSPECT))
    return [
        WeighedLine(
            p, (earned.get(p, 0) + room * spare.get(p, 0)) / total, by_line[p], by_place.get(p)
        )
        for p in order
    ]


def _passes(fit: Fit) -> int:
    return fit.checks.count("passed") if fit.cures and "failed" not in fit.checks else 0


def _bonus(fit: Fit) -> float:
    return min(_BORNE_OUT * _passes(fit), _MOST_BORNE_OUT)


def _cost(fit: Fit) -> float:
    return fit.cost - _bonus(fit)


def _weight(fits: Iterable[Fit]) -> float:
    """Several fits on one line are often one idea spelt in several ways, so each counts less."""
    return sum(math.exp(-_cost(fit)) / rank for rank, fit in enumerate(fits, 1))
