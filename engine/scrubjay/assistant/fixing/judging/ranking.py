"""Choosing among candidates that all pass. Passing a few tests is not being right."""

import ast
import difflib
import math
from collections.abc import Sequence
from dataclasses import dataclass

from scrubjay.assistant.calls.inputs import further_inputs
from scrubjay.assistant.edits.flaws import unread_variables
from scrubjay.assistant.edits.scope import Function
from scrubjay.assistant.fixing.case import Candidate, Case
from scrubjay.assistant.fixing.judging.checker import Checker, Probe
from scrubjay.assistant.fixing.judging.guards import lost_lines
from scrubjay.assistant.fixing.judging.outcome import NEVER_ENDS, CheckResults
from scrubjay.assistant.prompting import capped
from scrubjay.source.names import names_in
from scrubjay.source.parsing import parse_quietly
from scrubjay.source.statements import lines_of

FURTHER_INPUTS = 60
_RIVALS_SHOWN = 3
_CHANGES = {
    "replace": "`{code}` at {place}",
    "insert": "adding `{code}` before {place}",
    "delete": "removing `{code}` at {place}",
}


@dataclass(frozen=True)
class Ranked:
    candidate: Candidate
    notes: tuple[str, ...]
    """What the further checks showed, for the user."""


def rank(
    case: Case, passing: Sequence[tuple[Candidate, CheckResults]], checker: Checker, deadline: float
) -> list[Ranked]:
    """Each candidate comes with a watched run of it."""
    probe = _probe_for(case, passing)
    results: list[tuple[str, ...]] = []
    for candidate, _ in passing:
        if probe is None or case.clock() > deadline:
            results = [()] * len(passing)
            break
        seconds = max(1.0, 20 * case.stall_seconds)
        results.append(tuple(checker.check(candidate.texts, seconds, probe=probe).results))
    costs = [
        candidate.cost
        + 2 * len(candidate.edits)
        + min(3, 1.5 * len(lost_lines(case, candidate, watched)) if watched.lines else 0)
        + sum(
            2 * unread_variables(text) - 2 * unread_variables(case.project.sources[name].text)
            for name, text in candidate.texts.items()
        )
        + 6 * _breakdowns(result)
        for (candidate, watched), result in zip(passing, results, strict=True)
    ]

    def weight(index: int) -> tuple[float, float]:
        """Different edits that behave alike speak for one another."""
        alike = [d for d, r in zip(costs, results, strict=True) if r and r == results[index]]
        return -sum(math.exp(-cost) for cost in alike or [costs[index]]), costs[index]

    order = sorted(range(len(passing)), key=weight)
    ranked = [passing[i][0] for i in order]
    return [
        Ranked(candidate, (*_notes(probe, i, order, results), *_rivals(case, candidate, ranked)))
        for i, candidate in zip(order, ranked, strict=True)
    ]


def _rivals(case: Case, chosen: Candidate, ranked: Sequence[Candidate]) -> list[str]:
    """With weak tests the right edit is often the runner-up, and a reader can tell at a glance."""
    others = [c for c in ranked if c is not chosen and len(c.edits) <= max(1, len(chosen.edits))]
    return [f"Also passes: {_in_brief(case, other)}." for other in others[:_RIVALS_SHOWN]]


def _in_brief(case: Case, candidate: Candidate) -> str:
    parts = []
    for name, text in candidate.texts.items():
        old, new = case.project.sources[name].text.split("\n"), text.split("\n")
        matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
        for tag, start, stop, first, last in matcher.get_opcodes():
            lines = old[start:stop] if tag == "delete" else new[first:last]
            shown = capped(" ⏎ ".join(line.strip() for line in lines), 100)
            if tag != "equal" and shown:
                parts.append(_CHANGES[tag].format(code=shown, place=f"{name}:{start + 1}"))
    return ", and ".join(parts)


def _probe_for(case: Case, passing: Sequence[tuple[Candidate, CheckResults]]) -> Probe | None:
    """The edited function if the tests reach it with plain values, or else the first they call."""
    candidate, watched = min(passing, key=lambda pair: pair[0].cost)
    options: list[tuple[bool, int, str, str, Sequence[str]]] = []
    for key, calls in watched.calls.items():
        name, _, function = key.rpartition(":")
        tree = (
            parse_quietly(case.project.text(name, candidate.texts))
            if name in case.project.sources
            else None
        )
        for node in tree.body if tree and calls else ():
            if tree and isinstance(node, Function) and node.name == function:
                edited = any(n == name and e.line in lines_of(node) for n, e in candidate.edits)
                if edited or not _cannot_reach(tree, node, name, candidate):
                    options.append((not edited, len(options), name, function, calls))
    if not options or not case.judges_results:
        return None
    _, _, name, function, calls = min(options)
    inputs = further_inputs(calls, FURTHER_INPUTS)
    return (name, function, inputs) if inputs else None


def _cannot_reach(tree: ast.Module, function: Function, name: str, candidate: Candidate) -> bool:
    """Whether the edits are all in functions of this file that it never leads to."""
    definitions = [node for node in tree.body if isinstance(node, Function | ast.ClassDef)]
    used = names_in(function)
    for _ in definitions:
        used = used.union(*(names_in(node) for node in definitions if node.name in used))
    apart = [node for node in definitions if node.name not in used and isinstance(node, Function)]
    return bool(candidate.edits) and all(
        file == name and any(edit.line in lines_of(node) for node in apart)
        for file, edit in candidate.edits
    )


def _breakdowns(results: Sequence[str]) -> float:
    broken = sum(r.startswith("raises ") + 3 * (r == NEVER_ENDS) for r in results)
    return broken / max(1, len(results))


def _notes(
    probe: Probe | None, index: int, order: Sequence[int], results: Sequence[Sequence[str]]
) -> tuple[str, ...]:
    own = results[index]
    if probe is None or not own:
        return (f"{len(order)} edits pass; this is the likeliest.",) if len(order) > 1 else ()
    _, function, inputs = probe
    calls = [f"{function}({text[1:-1]})" for text in inputs]
    bad = [(call, r) for call, r in zip(calls, own, strict=False) if _breakdowns([r])]
    tried = f"On {len(own)} further calls of `{function}` like the tests',"
    if bad:
        call, result = min(bad, key=lambda pair: len(pair[0]))
        notes = [f"{tried} it fails on {len(bad)}, which may be invalid: `{call}` {result}."]
    else:
        notes = [f"{tried} it neither raises nor hangs."]
    for other in order:
        differing = [
            row for row in zip(calls, own, results[other], strict=False) if row[1] != row[2]
        ]
        if differing:
            call, ours, theirs = min(differing, key=lambda row: len(row[0]))
            notes.append(
                f"Another edit passes too, and differs on `{call}`: `{theirs}`, where this one "
                f"gives `{ours}`. A test of that call would decide."
            )
            break
    return tuple(notes)
