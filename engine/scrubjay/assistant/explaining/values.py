"""Why a value is what it is."""

import itertools
import re
from collections.abc import Iterator, Sequence

from scrubjay.assistant.explaining.account import Fact, code
from scrubjay.assistant.explaining.moment import BRIEF, Moment, where
from scrubjay.assistant.prompting import capped
from scrubjay.navigation.history import history
from scrubjay.navigation.origins import Origin, origin, trail
from scrubjay.navigation.places import Place

_HISTORY_SHOWN = 8
_VERBS = {
    "assigned": "was set to {value} by {source} at {where}",
    "changed": "was changed in place to {value} by {source} at {where}",
    "argument": "was passed in as {value} by {source} at {where}",
    "returned": "returned {value} from {source} at {where}",
    "initial": "was already {value} at {where}",
}


def origin_facts(moment: Moment, origins: Sequence[Origin], limit: int) -> Iterator[Fact]:
    """The nearest few causes, passing over earlier rounds of the same line."""
    seen: set[tuple[str, str, int]] = set()
    for _, item in trail(origins, 3 * limit):
        if (item.label, item.file, item.line) not in seen and len(seen) < limit:
            seen.add((item.label, item.file, item.line))
            how = _VERBS[item.kind].format(
                value=code(capped(item.text, BRIEF)),
                source=code(capped(item.source, 2 * BRIEF)),
                where=where(moment.recording, item.file, item.line),
            )
            if item.kind == "returned" and re.search(r"\byield\b", item.source):
                how = how.replace("returned", "yielded", 1)
            yield Fact(f"{code(item.label)} {how}.", item.step)


def value_account(moment: Moment, place: Place, index: int) -> Iterator[Fact]:
    recording, state = moment.recording, moment.recording.state(index)
    found = origin(recording, place, index, monitor=moment.monitor)
    if found is None:
        yield Fact(f"{code(place)} has no value here.", index)
        return
    yield Fact(f"{code(place)} is {code(state.text(place.value_at(state), 2 * BRIEF))}.", index)
    yield from origin_facts(moment, [found], 6)
    changes = history(recording, place, 0, index + 1, monitor=moment.monitor)
    first = [change for change in itertools.islice(changes, _HISTORY_SHOWN + 1) if change.bound]
    if len(first) > 2:
        values = " → ".join(code(capped(change.text, 30)) for change in first[:_HISTORY_SHOWN])
        more = " → …" if len(first) > _HISTORY_SHOWN else ""
        yield Fact(f"From the start: {values}{more}.", first[0].cause)
