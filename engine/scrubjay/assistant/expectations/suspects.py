"""Ranking the suspect lines, from what a recording shows."""

import ast
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from pathlib import PurePath

from scrubjay.assistant.edits.scope import Types
from scrubjay.assistant.expectations.episodes import Survey
from scrubjay.assistant.fixing.diagnosis.clues import Clues
from scrubjay.assistant.fixing.diagnosis.suspects import Suspect, rank_lines
from scrubjay.assistant.fixing.judging.outcome import CheckResults, Fault, FileLine
from scrubjay.assistant.fixing.workspace.protected import is_check
from scrubjay.navigation.scanning import Steps, each_match, sites_where
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import State
from scrubjay.recording.values import Cut, Opaque, Ref, Value
from scrubjay.source.outline import outline
from scrubjay.source.statements import head_lines, lines_of

_MOST_STRETCHES = 200
_DEEPEST = 50
_LOOKS = 12
_RAN_IN_FEW = 0.2


def rank(survey: Survey, clues: Clues) -> list[Suspect]:
    recording, failure = survey.recording, survey.failing[0].failure
    assert failure is not None
    failing, passing, checks = Counter[FileLine](), Counter[FileLine](), []
    for sites, passed in _spectrum(survey):
        (passing if passed else failing).update(_lines(survey, sites))
        checks.append(passed)
    # A line that ran only for an earlier check may have left something wrong behind.
    places = {*failing, *_lines(survey, survey.failing[0].sites)}
    # So may one that ran on import, where the bad value is known to come from it.
    places |= {place for place in clues.distances if place[0] in recording.sources}
    stack = recording.state(failure.step).stack[-_DEEPEST:]
    fault = Fault(failure.kind, places=[(frame.code.file, frame.line) for frame in stack])
    counts = {place: (failing[place], passing[place]) for place in places}
    editable = _editable(recording, places, survey.tests.lines) or _editable(
        recording, places, cache(partial(_check_lines, survey))
    )
    script = [PurePath(recording.main_file or "").name]
    outcome = CheckResults(tuple(checks), (fault,), lines=counts)
    return _by_failures(survey, rank_lines(recording.sources, editable, outcome, clues, script))


def _by_failures(survey: Survey, suspects: Sequence[Suspect]) -> list[Suspect]:
    """Tests that fail together mostly do so for one reason, on a line that all of them ran."""
    ran = Counter(place for each in survey.failing for place in _lines(survey, each.sites))

    def score(suspect: Suspect) -> float:
        share = ran[suspect.file, suspect.line] / len(survey.failing) or 1
        return suspect.score * (_RAN_IN_FEW + (1 - _RAN_IN_FEW) * share**2)

    top = max(map(score, suspects), default=1.0)
    return [replace(s, score=score(s) / top) for s in sorted(suspects, key=score, reverse=True)]


def _lines(survey: Survey, sites: Steps) -> set[FileLine]:
    ran = (survey.recording.sites[number] for number in sites.tolist())
    return {(site.code.file, site.line) for site in ran if site.event == "line"}


def _editable(
    recording: Recording, places: set[FileLine], protected: Callable[[str], set[int]]
) -> dict[str, list[int]]:
    """The lines of the statements that ran. Empty if tests hold all that did any work."""
    editable: dict[str, set[int]] = defaultdict(set)
    for file, line in places:
        statement = outline(recording, file).statement_at(line)
        if statement and line not in protected(file):
            editable[file].update(head_lines(statement))
    statements = (outline(recording, f).statement_at(n) for f in editable for n in editable[f])
    if all(isinstance(each, ast.Import | ast.ImportFrom | ast.FunctionDef) for each in statements):
        return {}
    return {file: sorted(editable[file]) for file in sorted(editable)}


def _check_lines(survey: Survey, file: str) -> set[int]:
    """For a script whose `main` both does the work and checks it."""
    if survey.tests.is_test_file(file):
        return survey.tests.lines(file)
    nodes = ast.walk(outline(survey.recording, file).tree)
    checks = (node for node in nodes if isinstance(node, ast.stmt) and is_check(node))
    return {line for node in checks for line in lines_of(node)}


def _spectrum(survey: Survey) -> Iterator[tuple[Steps, bool]]:
    """The sites that each check or test ran, and whether it passed."""
    first, *others = survey.failing
    for steps, passed in first.stretches[-_MOST_STRETCHES:]:
        yield survey.sites_in(steps), passed
    for episode in (*others, *survey.passing):
        yield episode.sites, episode.failure is None


def types_seen(recording: Recording, file: str, lines: set[int], steps: range) -> Types:
    """What the variables held, in the functions that these lines belong to."""
    types: dict[str, list[str]] = defaultdict(list)
    own = [site for site in recording.sites if site.code.file == file]
    for code in {id(site.code): site.code for site in own if site.line in lines}.values():
        ends = sites_where(recording, lambda s: s.code is code and s.event != "line")  # noqa: B023
        found = each_match(recording, lambda c: ends[c.site], steps.start, steps.stop)  # noqa: B023
        last = recording.state(steps[-1])
        states = [*map(recording.state, islice(found, _LOOKS)), *[last] * (last.frame.code is code)]
        for state in states:
            for name, kind in _types_at(state):
                types[name] += [kind] * (kind not in types[name])
    return dict(types)


def _types_at(state: State) -> Iterator[tuple[str, str]]:
    def type_name(value: Value) -> str:
        if isinstance(value, Ref):
            return state.object(value).type_name
        return value.type_name if isinstance(value, Cut | Opaque) else type(value).__name__

    for name, value in state.frame.variables.items():
        yield f"{state.step.function}:{name}", type_name(value)
        if name == "self" and isinstance(value, Ref):
            fields = state.object(value).fields
            yield from ((f"self.{field}", type_name(held)) for field, held in fields.items())
