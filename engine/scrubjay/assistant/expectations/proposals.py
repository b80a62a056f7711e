"""The variations of the suspect lines, each with a cost that says how unlikely it is."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scrubjay.assistant.edits.catalog import only_hides, scope_edits
from scrubjay.assistant.edits.edit import Edit
from scrubjay.assistant.edits.operators import WRONG_OPERATOR
from scrubjay.assistant.edits.parsed import Parsed
from scrubjay.assistant.edits.scope import CHEAP, EditScope, scopes
from scrubjay.assistant.expectations.episodes import WRONG_VALUE
from scrubjay.assistant.expectations.scenes import Stage
from scrubjay.assistant.expectations.suspects import types_seen
from scrubjay.assistant.expectations.variations import Variation
from scrubjay.assistant.fixing.diagnosis.suspects import Suspect
from scrubjay.source.outline import outline_of
from scrubjay.source.statements import lines_of

_FEW_LINES = 40
"""With more, listing every edit would take the whole budget, so each line waits its turn."""
_CHEAPEST = 1.4
_CROWDING = 0.5
_UNJUDGED, _HIDES = 1.5, 3.0
"""Where nothing checks the result, many edits stop a crash by luck, and some only hide it."""


@dataclass(frozen=True)
class Listing:
    """Some lines of one file whose edits are still to be listed, with what an edit there costs."""

    file: str
    line_costs: dict[int, float]
    thorough: bool


class Proposals:
    def __init__(self, stage: Stage) -> None:
        self._program, self._survey = stage.program, stage.survey
        self._scopes: dict[str, list[EditScope]] = {}
        self._types: dict[str, dict[str, Sequence[str]]] = {}

    def first(self, suspects: Sequence[Suspect]) -> Iterator[tuple[float, Variation]]:
        """In a small program, that is all of them."""
        few = suspects if len(suspects) <= _FEW_LINES else ()
        costs = list(zip(few, line_costs(few), strict=True))
        for file in dict.fromkeys(suspect.file for suspect in few):
            own = {each.line: cost for each, cost in costs if each.file == file}
            yield from self.listed(Listing(file, own, thorough=True))

    def later(self, suspects: Sequence[Suspect]) -> Iterator[tuple[float, Variation, Listing]]:
        """Each with the least that its edits cost, and a variation that marks its line's place."""
        starts: dict[str, list[int]] = {}
        many = suspects if len(suspects) > _FEW_LINES else ()
        for suspect, line_cost in zip(many, line_costs(many), strict=True):
            file, line = suspect.file, suspect.line
            if file not in starts:
                lines = self._program.sources[file].split("\n")
                starts[file] = [0, *itertools.accumulate(len(each) + 1 for each in lines)]
            start = starts[file][line - 1]
            place = Variation(self._program, file, Edit(0, line, start, start + 1, " ", ""))
            yield line_cost + _CHEAPEST, place, Listing(file, {line: line_cost}, thorough=False)
            yield line_cost + CHEAP, place, Listing(file, {line: line_cost}, thorough=True)

    def listed(self, listing: Listing) -> Iterator[tuple[float, Variation]]:
        file, costs, episode = listing.file, listing.line_costs, self._survey.failing[0]
        kind = episode.failure.kind if episode.failure else ""
        is_judged = episode.failed_check is not None or kind == WRONG_VALUE
        tests, least = self._survey.tests.lines(file) - costs.keys(), min(costs.values())
        for edit in self._edits(listing):
            is_a_cure = edit.cures == kind or self._is_blamed(file, edit)
            cost = edit.cost / 2 if is_a_cure else edit.cost
            if not is_judged and not is_a_cure:
                cost += _UNJUDGED + _HIDES * only_hides(edit, {kind})
            if edit.line not in tests:
                yield (
                    cost + costs.get(edit.line, least + 1),
                    Variation(self._program, file, edit),
                )

    def _is_blamed(self, file: str, edit: Edit) -> bool:
        """Whether it replaces the very operator that the crash's message names."""
        failure = self._survey.failing[0].failure
        if failure is None or edit.why != WRONG_OPERATOR:
            return False
        step = self._survey.recording.step(failure.step)
        symbol = self._program.sources[file][edit.start : edit.end].strip()
        is_there = (step.file, step.line) == (file, edit.line)
        return is_there and f"operand type(s) for {symbol}:" in failure.sentence

    def _edits(self, listing: Listing) -> Iterator[Edit]:
        file, lines = listing.file, set(listing.line_costs)
        types = self._types.setdefault(file, {})
        types |= types_seen(self._survey.recording, file, lines, self._survey.failing[0].steps)
        if file not in self._scopes:
            text = self._program.sources[file]
            self._scopes[file] = list(scopes(Parsed(text, outline_of(text).tree), types))
        for scope in self._scopes[file]:
            if scope.outer is None or not lines.isdisjoint(lines_of(scope.owner)):
                scope.thorough = listing.thorough
                yield from scope_edits(scope, lines)


def line_costs(suspects: Sequence[Suspect]) -> list[float]:
    """Many lines score alike in a large program, and there a line's rank counts too."""
    crowding = _CROWDING * (len(suspects) > _FEW_LINES)
    return [
        -0.9 * math.log(each.score) + crowding * math.log1p(rank / 5)
        for rank, each in enumerate(suspects)
    ]
