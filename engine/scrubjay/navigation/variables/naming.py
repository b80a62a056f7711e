"""Which variable a typed name means."""

import difflib
from collections.abc import Callable, Iterator
from itertools import islice

from scrubjay.errors import RecordingError, ScrubjayError
from scrubjay.navigation.expressions import Expression
from scrubjay.navigation.flow.verdicts import verdicts
from scrubjay.navigation.scanning import BACKWARD, each_match, sites_where
from scrubjay.navigation.variables.places import Place, find_place, root_variable
from scrubjay.recording.recording import Recording
from scrubjay.recording.steps import Site


def named_place(recording: Recording, text: str, step: int | None) -> Place:
    """What `text` means at `step`, or by default at the last step where it means anything."""
    if not len(recording):
        raise RecordingError(f"This recording has no steps. {recording.ending.reason}")
    if step is not None and not 0 <= step < len(recording):
        raise RecordingError(f"There is no step {step}: the steps are 0 to {len(recording) - 1}.")
    name = root_variable(Expression(text).tree)
    for index in [step] if step is not None else _likely_steps(recording, name):
        state = recording.state(index)
        variable = find_place(state, name)
        if len(recording.changes(variable.scope, name)):
            return find_place(state, text)
    state = recording.state(len(recording) - 1 if step is None else step)
    known = {*state.frame.variables, *state.frame.globals}
    if step is None:
        known.update(name for site in recording.sites for name in site.code.variables)
    close = difflib.get_close_matches(name, known, 1)
    advice = f"Is it {close[0]}?" if close else "`scrubjay show` lists each step's variables."
    where = "in this run" if step is None else f"at step {step}"
    raise ScrubjayError(f"There is no variable called {name} {where}. {advice}")


def last_step_with(recording: Recording, text: str) -> int:
    """The line or return at which `text` last has a value, or else the last step."""
    if not len(recording):
        raise RecordingError(f"This recording has no steps. {recording.ending.reason}")
    for index in _likely_steps(recording, root_variable(Expression(text).tree)):
        state = recording.state(index)
        if state.step.event in ("line", "return") and find_place(state, text).route(state):
            return index
    return len(recording) - 1


def _likely_steps(recording: Recording, name: str) -> Iterator[int]:
    """The first failing test; the last step; the last with such a variable; each file's last."""

    def last(wanted: Callable[[Site], bool], stop: int = len(recording)) -> Iterator[int]:
        sites = sites_where(recording, wanted)
        stop = stop if sites.any() else 0
        return islice(each_match(recording, lambda c: sites[c.site], 0, stop, BACKWARD), 1)

    def last_in(file: str) -> Iterator[int]:
        return last(lambda site: site.code.file == file)

    for test in islice((test for test in verdicts(recording) if test.failed), 1):
        before = last(lambda site: name in site.code.variables, min(test.step + 1, len(recording)))
        yield from (index for index in before if index in test.steps)
    yield len(recording) - 1
    yield from last(lambda site: name in site.code.variables)
    for file in recording.sources:
        yield from last_in(file)
