"""Taking from a right version only those changed lines that the goal needs."""

from collections.abc import Callable, Mapping, Sequence

from scrubjay.assistant.edits.edit import Edit
from scrubjay.assistant.edits.minimising import Hunk, hunks_between, minimised, with_hunks
from scrubjay.assistant.fixing.case import Candidate, Case
from scrubjay.assistant.fixing.diagnosis.suspects import Suspect
from scrubjay.assistant.fixing.goals.goal import FixError
from scrubjay.assistant.fixing.judging.checker import run_for_real
from scrubjay.assistant.reference import reference_texts
from scrubjay.source.parsing import parse_quietly

_TRIED_ALONE = 25


def right_texts(case: Case) -> dict[str, str]:
    """The right version of each file that ran and is not a test, where it differs."""
    sources, like = case.project.sources, case.goal.like or ""
    names = [name for name in (case.goal.name, *(case.loaded or sources)) if name in sources]
    names = [name for name in dict.fromkeys(names) if not case.is_test_file(name)] or names
    paths = {sources[name].path: name for name in names}
    found = {paths[path]: text for path, text in reference_texts(like, list(paths)).items()}
    for text in found.values():
        if len(found) == 1 and parse_quietly(text) is None:
            raise FixError(f"{like} is not valid Python, so it cannot be the right version.")
    return {name: text for name, text in found.items() if text != sources[name].text}


def least_reverted(
    case: Case,
    right: Mapping[str, str],
    suspects: Sequence[Suspect],
    works: Callable[[Candidate], bool],
) -> Candidate | None:
    """`works` is to say no once the time is up."""
    texts = {name: case.project.sources[name].text for name in right}
    hunks = [
        hunk
        for name, text in right.items()
        for hunk in hunks_between(name, texts[name], text)
        if not _touches_tests(case, hunk)
    ]

    def suspicion(hunk: Hunk) -> float:
        near = (
            s for s in suspects if s.file == hunk.name and hunk.start <= s.line <= hunk.stop + 1
        )
        return max((suspect.score for suspect in near), default=0)

    def candidate(changed: Mapping[str, str]) -> Candidate:
        first = [(n, h.start + 1) for n in changed for h in hunks_between(n, texts[n], changed[n])]
        why = f"it differed from {case.goal.like}"
        edits = tuple((name, Edit(1, line, 0, 0, "", why)) for name, line in first)
        return Candidate(changed, edits=edits, agrees=True)

    def is_enough(changed: dict[str, str]) -> bool:
        return all(map(parse_quietly, changed.values())) and works(candidate(changed))

    # The old version as a whole may fail tests that were added since, so parts come first.
    likely = sorted(filter(suspicion, hunks), key=suspicion, reverse=True)
    by_file = [[hunk for hunk in hunks if hunk.name == name] for name in right]
    for some in [*([hunk] for hunk in likely[:_TRIED_ALONE]), likely, *by_file, hunks]:
        if some and is_enough(with_hunks(texts, some)):
            return candidate(minimised(texts, some, is_enough))
    return None


def _touches_tests(case: Case, hunk: Hunk) -> bool:
    lines = case.project.sources[hunk.name].text.split("\n")
    protected = case.protection(hunk.name).lines
    return any(lines[at].strip() and at + 1 in protected for at in range(hunk.start, hunk.stop))


def is_still_theirs(case: Case, candidate: Candidate, right: Mapping[str, str]) -> bool:
    """Whether most of the program's own lines stay, and most of the right version's stay out."""
    own = changed = offered = brought = 0
    for name, text in candidate.texts.items():
        editable = set(case.editable_lines(name))
        hunks = hunks_between(name, case.project.sources[name].text, text)
        own += len(editable)
        changed += sum(at + 1 in editable for h in hunks for at in range(h.start, h.stop))
        offered += len(case.editable_lines(name, right))
        brought += sum(bool(line.strip()) for hunk in hunks for line in hunk.lines)
    return changed <= max(2, own / 2) and brought < 0.75 * offered


def right_output(case: Case, right: Mapping[str, str]) -> str | None:
    """For a script that nothing checks: what the right version prints."""
    if case.judges_results:
        return None
    outcome, done = run_for_real(case, right, case.run_seconds)
    if not outcome.passed and not outcome.asked_for_input:
        raise FixError(
            f"{case.goal.like} does not run to its end either: {outcome.faults[0]}. "
            "If it asks for input, give that with --input."
        )
    return done.stdout if done.stdout.strip() and not outcome.asked_for_input else None
