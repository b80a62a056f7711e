"""Judging each submission: right or not, on which call, why, and what would mend it."""

import logging
import queue
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from threading import Event

from scrubjay.assistant.assessment import mistakes, programs
from scrubjay.assistant.assessment.assignment import Assignment
from scrubjay.assistant.assessment.submissions import Submission
from scrubjay.assistant.calls.caller import Caller
from scrubjay.assistant.calls.definitions import Definitions, is_written
from scrubjay.assistant.calls.differences import Counterexample, find_counterexample
from scrubjay.assistant.calls.imitation import Imitation, Imitator
from scrubjay.assistant.calls.messages import NEVER_ENDS, ExampleCall
from scrubjay.assistant.calls.whole_program import PROGRAM
from scrubjay.assistant.edits.edit import Edit
from scrubjay.assistant.edits.syntax import check_syntax, edits_until_it_parses
from scrubjay.assistant.fixing.workspace.patch import Patch
from scrubjay.errors import Cancelled, ScrubjayError
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.processes.guardian import scratch_folder
from scrubjay.source.outline import functions_in
from scrubjay.source.parsing import PARSE_ERRORS

BUDGET = 4.0
_WORKERS = 2
_NO_FIX = "No small fix was found: it may need another approach."


@dataclass(frozen=True)
class Assessment:
    submission: Submission
    mistake: str | None = None
    """Its kind, by which the class is grouped. None if the submission is right."""
    problem: str = ""
    """What goes wrong, with the values."""
    hint: str | None = None
    counterexample: Counterexample | None = None
    line: int = 0
    """The one to look at, if one is known."""
    fixed_text: str | None = None
    diff: str | None = None
    note: str = ""
    """For the teacher."""

    @property
    def right(self) -> bool:
        return self.mistake is None


def by_mistake(assessments: Sequence[Assessment]) -> dict[str, list[Assessment]]:
    """The wrong ones, with the commonest mistake first."""
    counts = Counter(one.mistake for one in assessments if one.mistake)
    return {name: [a for a in assessments if a.mistake == name] for name, _ in counts.most_common()}


def assess(
    assignment: Assignment,
    submissions: Sequence[Submission],
    *,
    budget: float = BUDGET,
    python: str | None = None,
    monitor: Monitor = UNWATCHED,
) -> Iterator[Assessment]:
    """In the order given. It runs them all, in a temporary folder, and changes none of them."""
    abandoned = Event()
    workers = monitor.until(abandoned.is_set)
    idle: queue.SimpleQueue[Assessor] = queue.SimpleQueue()

    def judge(submission: Submission) -> Assessment:
        workers.check()
        assessor = idle.get()
        try:
            return assessor.assess(submission, budget)
        finally:
            idle.put(assessor)

    with ExitStack() as stack:
        for number in range(_WORKERS):
            folder = stack.enter_context(scratch_folder("scrubjay-assess-"))
            caller = stack.enter_context(Caller(folder, python=python, monitor=workers))
            if not number:
                monitor.report(0, len(submissions), "Running the solution")
                caller.start_afresh([assignment.solution.resolve().parent])
                assignment.prepare(caller, submissions)
            idle.put(Assessor(assignment, caller))
        pool = stack.enter_context(ThreadPoolExecutor(_WORKERS))
        stack.callback(abandoned.set)
        for done, assessment in enumerate(pool.map(judge, submissions), 1):
            monitor.report(done, len(submissions), "Assessing")
            yield assessment


class Assessor:
    def __init__(
        self, assignment: Assignment, caller: Caller, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._assignment = assignment
        self._caller = caller
        self._clock = clock
        self._imitator = Imitator(caller, assignment.right, assignment.specifications, clock)

    def assess(self, submission: Submission, budget: float) -> Assessment:
        deadline = self._clock() + budget
        if submission.source is None:
            kind = mistakes.UNREADABLE
            return Assessment(submission, kind.name, submission.problem, kind.question)
        folders = [submission.path.resolve().parent] * bool(submission.imported_neighbours)
        self._caller.start_afresh([*folders, self._assignment.solution.resolve().parent])
        try:
            check_syntax(submission.text)
        except PARSE_ERRORS as error:
            return self._with_diff(self._unparsed(submission, error, deadline))
        return self._with_diff(self._judged(submission, submission.text, deadline))

    def _unparsed(self, submission: Submission, error: Exception, deadline: float) -> Assessment:
        line = f" at line {error.lineno}" if isinstance(error, SyntaxError) and error.lineno else ""
        problem = f"Python cannot read the file{line}: {getattr(error, 'msg', error)}."
        hint = f"{problem} {mistakes.SYNTAX.question}"
        found = Assessment(
            submission, mistakes.SYNTAX.name, problem, hint, line=getattr(error, "lineno", 0) or 0
        )
        edits, text = edits_until_it_parses(submission.text), submission.text
        if not edits:
            return found
        for edit in edits:
            text = edit.applied(text)
        rest = self._judged(submission, text, deadline)
        if rest.right:
            return replace(found, fixed_text=text, note="Its syntax is all that is wrong.")
        note = f"With its syntax mended: {rest.problem}"
        return replace(found, fixed_text=rest.fixed_text, note=note)

    def _judged(self, submission: Submission, whole: str, deadline: float) -> Assessment:
        if self._assignment.is_program:
            return self._judged_program(submission, whole, deadline)
        assignment, caller = self._assignment, self._caller
        own = Definitions(whole, assignment.needed_names)
        differences = (
            find_counterexample(caller, own.text, assignment.right, specification)
            for specification in assignment.specifications
        )
        found = next(filter(None, differences), None)
        if found is None:
            if problem := self._failed_check(own.text):
                kind = mistakes.FAILS_CHECK
                return Assessment(submission, kind.name, problem, f"{problem} {kind.question}")
            return Assessment(submission, note=self._top_level_note(whole) * own.hides_something)
        imitation = self._repaired(submission, own.text, deadline)
        version = imitation.version
        if version and self._failed_check(version.text):
            version = None
        edits = version.edits if version else ()
        kind = self._kind(own, found, edits)
        note = "".join(f"`{name}` comes from the solution. " for name in imitation.supplied)
        if version is None and kind is not mistakes.NOT_WRITTEN:
            note = _NO_FIX
        wrong = _wrong(submission, kind, found, _line_to_look_at(found, edits))
        fixed = own.restored(version.text) if version else None
        return replace(wrong, fixed_text=fixed, note=note.strip())

    def _judged_program(self, submission: Submission, whole: str, deadline: float) -> Assessment:
        text, (specification,) = programs.as_function(whole), self._assignment.specifications
        found = programs.find_input_counterexample(self._caller, text, specification)
        if found is None:
            note = programs.wording_note(self._caller, text, specification)
            return Assessment(submission, note=note)
        if not is_written(functions_in(text)[PROGRAM]):
            return _wrong(submission, mistakes.NO_PROGRAM, found, line=0)
        version = self._repaired(submission, text, deadline).version
        if version and not programs.keeps_most(text, version.text):
            version = None
        edits = version.edits if version else ()
        kind = mistakes.kind_of_program_mistake(found, edits)
        wrong = _wrong(submission, kind, found, max(0, _line_to_look_at(found, edits) - 1))
        if version is None:
            return replace(wrong, note=_NO_FIX)
        return replace(wrong, fixed_text=programs.as_program(version.text))

    def _repaired(self, submission: Submission, text: str, deadline: float) -> Imitation:
        try:
            return self._imitator.repair(text, deadline)
        except (Cancelled, ScrubjayError):
            raise
        except Exception:  # One odd submission must not cost the teacher the whole class.
            logging.getLogger(__name__).exception("Looking for a fix of %r failed", submission.name)
            return Imitation(None, 0)

    def _kind(
        self, own: Definitions, found: Counterexample, edits: Sequence[Edit]
    ) -> mistakes.MistakeKind:
        name = found.example.function
        undefined = f"'{name}' is not defined" in found.seen.message
        if undefined or (name in own.functions and not is_written(own.functions[name])):
            return mistakes.NOT_WRITTEN
        only_when_empty = mistakes.has_empty_argument(found.example.arguments)
        if only_when_empty:
            examples = next(
                s for s in self._assignment.specifications if s.function == name
            ).examples
            others = [e for e in examples[:80] if not mistakes.has_empty_argument(e.arguments)]
            only_when_empty = not self._caller.score([own.text], others, 1, [0.0])[0].loss
        return mistakes.kind_of_mistake(found, edits, only_when_empty)

    def _failed_check(self, text: str) -> str:
        checks = self._assignment.checks
        failure = checks and self._caller.run_checks(text, checks, self._assignment.module).failure
        if not failure:
            return ""
        source = "".join(checks.split("\n")[failure[0] - 1 : failure[0]]).strip()
        return f"{f'`{source}`' if source else 'A check'} fails: {failure[1].rstrip('.')}."

    def _top_level_note(self, whole: str) -> str:
        """Its functions are what is judged, but the teacher may care what the rest does."""
        (seen,) = self._caller.observe(
            f"{whole}\nscrubjay_loaded = int", [ExampleCall("scrubjay_loaded", "[]")]
        )
        if seen.raises in (None, "SystemExit"):
            return ""
        what = {"EOFError": "waits for input", NEVER_ENDS: "never ends"}.get(seen.raises)
        what = what or f"raises {seen.raises}"
        return f"Outside its functions, the file {what} at line {seen.line}."

    def _with_diff(self, assessment: Assessment) -> Assessment:
        name, source = assessment.submission.name, assessment.submission.source
        with suppress(ScrubjayError):  # The file's encoding may lack a character of the fix.
            if source and assessment.fixed_text is not None:
                patch = Patch.between({name: source}, {name: assessment.fixed_text})
                return replace(assessment, diff=patch.diff)
        return assessment


def _wrong(
    submission: Submission, kind: mistakes.MistakeKind, found: Counterexample, line: int
) -> Assessment:
    where = f" Look at line {line}." if line and kind is not mistakes.NOT_WRITTEN else ""
    hint = f"{found}{where} {kind.question}"
    return Assessment(submission, kind.name, str(found), hint, found, line=line)


def _line_to_look_at(found: Counterexample, edits: Sequence[Edit]) -> int:
    if found.seen.raises or not edits:
        return found.seen.line
    return edits[0].line
