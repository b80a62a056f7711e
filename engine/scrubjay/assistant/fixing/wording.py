"""The sentences of a report."""

import re

from scrubjay.assistant.fixing.case import Candidate, Case
from scrubjay.assistant.fixing.judging.outcome import CheckResults
from scrubjay.assistant.fixing.judging.referee import Referee
from scrubjay.assistant.fixing.reason import Reason
from scrubjay.assistant.prompting import capped

_SAYS_NOTHING = re.compile(r"the wrong |.* (was|were) wrong$|it differed ")


def summary_of_fix(candidate: Candidate) -> str:
    if candidate.doubt:
        return (
            "Found a fix that passes, but a mistake that the tests do not show may remain: "
            f"with it, {capped(candidate.doubt, 400)}"
        )
    return "Found a fix, and confirmed it by running it."


def why(candidate: Candidate, reason: Reason | None) -> str:
    """What went wrong in the run, and then the kind of slip, where that adds something."""
    said = [f"{reason.text[:-1]} (step {reason.step})."] if reason else []
    if not candidate.edits and candidate.explanation:
        said.append(f"The model says: {candidate.explanation}")
    for name, edit in candidate.edits:
        if reason is None:
            said.append(f"Line {edit.line} of {name}: {edit.why}.")
        elif not _SAYS_NOTHING.match(edit.why):
            said.append(f"{edit.why[0].upper()}{edit.why[1:]}.")
    return " ".join(dict.fromkeys(said))


def how_it_ran(referee: Referee, outcome: CheckResults) -> str:
    if outcome.stalled:
        limit = f"It did not end within {referee.case.run_seconds:.0f} s, the limit for one run. "
        return limit + capped(referee.describe(outcome), 400)
    if not outcome.passed:
        count = f"{outcome.failed} of {len(outcome.checks)} checks fail. "
        return (count if len(outcome.checks) > 1 else "") + capped(referee.describe(outcome), 400)
    if outcome.asked_for_input:
        return "It starts, and asks for input."
    last = outcome.output.strip().rpartition("\n")[2].strip("= ")
    said = f", and last printed `{capped(last, 120)}`" if last.strip(".") else ""
    return f"It ran to its end{said}."


def checked_against(case: Case, outcome: CheckResults) -> str:
    goal, command = case.goal, f"`{case.launch.label}`"
    if outcome.asked_for_input:
        return f"{command} starts in a fresh copy. With no input given, the rest was not run."
    if goal.value:
        return f"{command} in a fresh copy of the project: `{goal.value}`."
    if goal.output is not None:
        return f"{command} in a fresh copy of the project prints the expected output."
    if case.judges_results:
        return f"{command} passes in a fresh copy of the project."
    return (
        f"{command} runs to its end in a fresh copy of the project. "
        "Nothing checks its results, so read them."
    )
