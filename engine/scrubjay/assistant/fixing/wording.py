"""The sentences of a report."""

from scrubjay.assistant.fixing.case import Candidate, Case
from scrubjay.assistant.fixing.judging.outcome import Outcome
from scrubjay.assistant.fixing.judging.referee import Referee
from scrubjay.assistant.prompting import capped


def why(candidate: Candidate) -> str:
    if not candidate.edits:
        return f"The model says: {candidate.explanation}" if candidate.explanation else ""
    return " ".join(f"Line {e.line} of {name}: {e.why}." for name, e in candidate.edits)


def how_it_ran(referee: Referee, outcome: Outcome) -> str:
    if outcome.stalled:
        limit = f"It did not end within {referee.case.run_seconds:.0f} s, the limit for one run. "
        return limit + capped(referee.describe(outcome), 400)
    if not outcome.passed:
        count = f"{outcome.failed} of {len(outcome.checks)} checks fail. "
        return (count if len(outcome.checks) > 1 else "") + capped(referee.describe(outcome), 400)
    last = outcome.output.strip().rpartition("\n")[2].strip("= ")
    said = f", and last printed `{capped(last, 120)}`" if last.strip(".") else ""
    return f"It ran to its end{said}."


def checked_against(case: Case) -> str:
    goal, command = case.goal, f"`{case.launch.label}`"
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
