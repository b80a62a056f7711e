"""Self-Debugging (Chen et al.): the model explains, rewrites, sees the result and tries again."""

import itertools
from collections.abc import Sequence
from contextlib import closing
from typing import Literal, TypeAlias

from scrubjay.assistant.explaining.trace import trace_lines
from scrubjay.assistant.fixing.case import Candidate
from scrubjay.assistant.fixing.judging.guards import objection_to_text
from scrubjay.assistant.fixing.judging.outcome import CheckResults
from scrubjay.assistant.fixing.judging.referee import Referee
from scrubjay.assistant.fixing.report import Status, Turn
from scrubjay.assistant.fixing.strategies.rewriting import Focus, code_in
from scrubjay.assistant.fixing.workspace.project import Texts
from scrubjay.assistant.prompting import capped, complete
from scrubjay.language_model import LanguageModel, Message, Sampling

Feedback: TypeAlias = Literal["simple", "tests", "explanation", "trace"]
FEEDBACK: tuple[Feedback, ...] = ("simple", "tests", "explanation", "trace")
MOST_TURNS = 10
_TURNS_A_FUNCTION = 3
_MIXED: tuple[Feedback, ...] = ("tests", "trace", "tests", "explanation")

_LESSON = (
    Message("system", "You fix Python bugs. Name the bug in one sentence, then give the code."),
    Message(
        "user",
        "```python\ndef last(items):\n    return items[len(items)]\n```\n"
        "`assert last([4, 7]) == 7` failed: IndexError.",
    ),
    Message(
        "assistant",
        "Bug: the last index is one less than the length.\n"
        "```python\ndef last(items):\n    return items[len(items) - 1]\n```",
    ),
)
_EXPLAINING = (
    Message("system", "You explain Python code line by line, briefly."),
    Message("user", "```python\ndef last(items):\n    return items[0]\n```"),
    Message(
        "assistant", "`def last(items)` takes a list.\n`return items[0]` gives its first item."
    ),
)


def fenced(code: str) -> str:
    return f"```python\n{code}\n```"


def rewrite(
    model: LanguageModel, referee: Referee, focus: Focus, prompt: Sequence[Message], turn: int
) -> tuple[str, Candidate | None]:
    """Ask for the bug and then the code. The reply is started for it, as small models wander."""
    temperature = 0.0 if turn == 0 else 0.7
    sampling = Sampling(60, temperature, turn, ("\n", "```"), "Bug:")
    bug = complete(model, prompt, sampling, referee.monitor).strip()
    opening = f"{bug}\n```python\n" + (f"def {focus.name}(" if focus.code[:4] == "def " else "")
    sampling = Sampling(len(focus.code) // 2 + 120, temperature, turn, ("```",), opening)
    reply = complete(model, prompt, sampling, referee.monitor).rstrip() + "\n```"
    old = referee.case.project.sources[focus.file].text
    text = focus.merged(old, code_in(reply))
    referee.tried += 1
    if text is None:
        return reply, None
    texts = {focus.file: text} if text != old else {}
    return reply, Candidate(texts, "model", explanation=bug.removeprefix("Bug:").strip())


def _explained(model: LanguageModel, referee: Referee, code: str) -> str:
    prompt = [*_EXPLAINING, Message("user", fenced(code))]
    sampling = Sampling(min(200, 25 * (code.count("\n") + 1)), stop=("```", "\n\n"))
    return complete(model, prompt, sampling, referee.monitor).strip()


def purpose(referee: Referee, focus: Focus) -> str:
    text = " ".join((referee.case.goal.description or focus.purpose).split())
    return f"It should do this: {capped(text, 500)}\n" if text else ""


class SelfDebugging:
    def __init__(
        self, model: LanguageModel, referee: Referee, feedback: Feedback | None = None
    ) -> None:
        self._model = model
        self._referee = referee
        self._kinds = itertools.cycle([feedback] if feedback else _MIXED)

    def run(self, foci: Sequence[Focus]) -> Candidate | None:
        """A candidate that passes, or None once the turns or the time have run out."""
        turns = iter(range(MOST_TURNS))
        for focus in itertools.cycle(foci[:3]):
            asked = purpose(self._referee, focus) + fenced(focus.code)
            feedback = self._feedback(focus, focus.code, {}, self._referee.case.before)
            opening = [*_LESSON, Message("user", f"{asked}\n{feedback}")]
            latest: list[Message] = []
            for _ in range(_TURNS_A_FUNCTION):
                turn = next(turns, None)
                if turn is None or not self._referee.has_time():
                    return None
                self._referee.tell(Status(f"{self._model.name} is rewriting, turn {turn + 1}"))
                reply, candidate = rewrite(
                    self._model, self._referee, focus, opening + latest, turn
                )
                if not self._referee.has_time():
                    return None
                if candidate is None or not candidate.texts:
                    problem = "That changes nothing." if candidate else "That is not valid Python."
                    self._referee.tell(Turn(reply, problem))
                    break  # Shown its own unchanged code, a small model only repeats it.
                outcome = self._referee.judge(candidate)
                self._referee.tell(Turn(reply, self._referee.describe(outcome)))
                if outcome.passed:
                    return candidate
                feedback = self._feedback(focus, code_in(reply), candidate.texts, outcome)
                latest = [Message("assistant", reply), Message("user", feedback)]
        return None

    def _feedback(self, focus: Focus, code: str, texts: Texts, outcome: CheckResults) -> str:
        kind = next(self._kinds)
        if kind == "simple":
            return "The code is wrong. Fix it."
        failure = capped(self._referee.describe(outcome), 400)
        if kind == "explanation":
            return f"What it does now:\n{_explained(self._model, self._referee, code)}\n{failure}"
        evidence = self._referee.record(texts, outcome) if kind == "trace" else None
        if evidence is None:
            return failure
        with closing(evidence.recording) as recording:
            trace = trace_lines(recording, focus.name or "<module>", evidence.step)
        return "\n".join(["What really happened:", *trace, failure] if trace else [failure])

    def review(self, foci: Sequence[Focus]) -> Candidate | None:
        """With nothing to test against: explain the code, and compare that with what was meant."""
        referee = self._referee
        for focus in foci[:3]:
            referee.tell(Status(f"{self._model.name} is reading {focus.name or focus.file}"))
            explanation = _explained(self._model, referee, focus.code)
            asked = f"{fenced(focus.code)}\nWhat it does now:\n{explanation}\n"
            prompt = [*_LESSON, Message("user", asked + purpose(referee, focus))]
            for turn in range(_TURNS_A_FUNCTION):
                reply, candidate = rewrite(self._model, referee, focus, prompt, turn)
                if not referee.has_time():
                    return None
                usable = candidate and candidate.texts
                if candidate and usable and not objection_to_text(referee.case, candidate):
                    outcome = referee.checker.check(candidate.texts, referee.case.run_seconds)
                    referee.tell(Turn(reply, "It runs." if outcome.passed else "It fails."))
                    if outcome.passed:
                        return candidate
        return None
