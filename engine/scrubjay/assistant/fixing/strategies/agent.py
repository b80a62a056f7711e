"""A debugging agent after debug-gym: one command a turn, a short memory, and no shell."""

import re
from collections import deque
from collections.abc import Sequence
from typing import Literal, TypeAlias

from scrubjay.assistant.fixing.case import Candidate
from scrubjay.assistant.fixing.judging.referee import Referee
from scrubjay.assistant.fixing.report import Looking, Status, Turn
from scrubjay.assistant.fixing.strategies.debugger import Debugger
from scrubjay.assistant.fixing.strategies.rewriting import Focus, focus_at
from scrubjay.assistant.fixing.strategies.self_debugging import fenced, purpose, rewrite
from scrubjay.assistant.prompting import capped, complete
from scrubjay.language_model import LanguageModel, Message, Sampling

Mode: TypeAlias = Literal["rewrite", "debug", "debug-after-5"]
MODES: tuple[Mode, ...] = ("rewrite", "debug", "debug-after-5")
MOST_TURNS = 40
MOST_REWRITES = 10
MEMORY = 5
_REWRITES_BEFORE_DEBUGGING = {"rewrite": MOST_REWRITES, "debug": 0, "debug-after-5": 5}

_TOOLS = Message(
    "system",
    "You debug Python. Reply with one command:\n"
    "print x | origin x | back | step | next | up | down | view 3 | break 3 | continue | "
    "reverse | history x | search x | whynot 3 | whatif x = 1 | summary | explain | expect | "
    "test | rewrite",
)
_EXAMPLE = (
    Message("user", "At mean, line 5: return total / n\ntotal = 0, n = 3"),
    Message("assistant", "origin total"),
    Message("user", "total = 0, from line 4: total *= x"),
    Message("assistant", "rewrite"),
)
_MOVES = ("continue", "reverse", "step", "next", "back", "up", "down")
"""Repeating any other command teaches nothing, and small models do it endlessly."""
_COMMAND = re.compile(r"[\s`>$(]*([a-z]+)[ (:]*(.*?)[`\s]*")


class Agent:
    def __init__(
        self, model: LanguageModel, referee: Referee, debugger: Debugger | None, mode: Mode
    ) -> None:
        self._model = model
        self._referee = referee
        self._debugger = debugger
        self._mode = mode
        self._memory: deque[tuple[str, str]] = deque(maxlen=MEMORY)
        self._rewrites = self._looks = 0
        self._latest = Candidate({})

    def run(self, foci: Sequence[Focus]) -> Candidate | None:
        """A candidate that passes, or None once the turns or the time have run out."""
        for turn in range(MOST_TURNS if foci else 0):
            if self._rewrites >= MOST_REWRITES or not self._referee.has_time():
                break
            self._referee.tell(Status(f"{self._model.name} is debugging, turn {turn + 1}"))
            focus = self._focus(foci)
            name, argument = self._choose(focus, turn)
            if name == "rewrite":
                said, result, passed = self._rewrite(focus)
            else:
                said, result, passed = (
                    f"{name} {argument}".strip(),
                    self._use(name, argument),
                    False,
                )
            self._referee.tell(Turn(said, result))
            if passed:
                return self._latest
            self._memory.append(("rewrite" if name == "rewrite" else said, capped(result, 400)))
        return None

    @property
    def _may_debug(self) -> bool:
        return self._rewrites >= _REWRITES_BEFORE_DEBUGGING[self._mode]

    def _focus(self, foci: Sequence[Focus]) -> Focus:
        """The function that it has moved to, or else the suspects in turn."""
        case = self._referee.case
        if self._debugger and self._looks:
            name, line = self._debugger.place
            if line in case.editable_lines(name):
                return focus_at(case, name, line)
        return foci[self._rewrites // 3 % len(foci)]

    def _situation(self, focus: Focus) -> str:
        failure = capped(self._referee.describe(self._referee.case.before), 400)
        return f"{purpose(self._referee, focus)}{fenced(focus.code)}\n{failure}"

    def _choose(self, focus: Focus, turn: int) -> tuple[str, str]:
        # What it has learnt would slip out of its memory, so it has to act on it.
        if self._debugger is None or not self._may_debug or self._looks >= MEMORY:
            return "rewrite", ""
        situation = self._situation(focus)
        if not self._memory:
            situation += f"\n{self._debugger.where()}"
            self._follow()
        prompt = [_TOOLS, *_EXAMPLE, Message("user", situation)]
        for said, result in self._memory:
            prompt += [Message("assistant", said), Message("user", result)]
        sampling = Sampling(20, 0.7 if turn else 0.0, turn, ("\n",))
        match = _COMMAND.fullmatch(complete(self._model, prompt, sampling, self._referee.monitor))
        name, argument = match.groups() if match else ("", "")
        if argument.count(")") > argument.count("("):
            argument = argument.removesuffix(")")
        repeats = [said for said, _ in self._memory][-1:] == [f"{name} {argument}".strip()]
        return ("rewrite", "") if repeats and name not in _MOVES else (name, argument)

    def _use(self, name: str, argument: str) -> str:
        self._looks += 1
        if name == "test":
            return self._referee.describe(self._referee.judge(self._latest))
        if self._debugger is None or name not in self._debugger.commands:
            return "That is no command. Try print, origin, back or rewrite."
        result = self._debugger.do(name, argument)
        self._follow()
        return result

    def _follow(self) -> None:
        if self._debugger is not None:
            self._referee.tell(Looking(self._debugger.recording.path, self._debugger.frame.step))

    def _rewrite(self, focus: Focus) -> tuple[str, str, bool]:
        learnt = [result for _, result in self._memory if not result.startswith("That is no c")]
        asked = "\n".join([self._situation(focus), *dict.fromkeys(learnt), "Fix the code."])
        prompt = [Message("system", "You fix Python bugs."), Message("user", asked)]
        reply, candidate = rewrite(self._model, self._referee, focus, prompt, self._rewrites)
        self._rewrites += 1
        self._looks = 0
        if candidate is None or not candidate.texts:
            return reply, "The last rewrite changed nothing, or was not valid Python.", False
        self._latest = candidate
        outcome = self._referee.judge(candidate)
        return reply, f"After the rewrite: {self._referee.describe(outcome)}", outcome.passed
