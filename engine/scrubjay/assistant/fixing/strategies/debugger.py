"""The agent's debugger. It only reads a recording, so it can go backward and can harm nothing."""

import os
import re
from collections.abc import Callable

from scrubjay.assistant.fixing.diagnosis.evidence import Evidence
from scrubjay.assistant.tools import facts
from scrubjay.errors import ScrubjayError
from scrubjay.navigation.breakpoints import LineBreakpoint
from scrubjay.navigation.expressions import Expression
from scrubjay.navigation.scanning import BACKWARD, FORWARD
from scrubjay.navigation.variables.origins import origin, trail
from scrubjay.prediction.operations import OperationModel
from scrubjay.recording.state import Frame
from scrubjay.session.locations import find_file
from scrubjay.session.session import Session
from scrubjay.source.outline import outline

_SECONDS_TO_EXPECT = 5


class Debugger:
    def __init__(self, evidence: Evidence, predictor: OperationModel | None = None) -> None:
        self._evidence = evidence
        self.recording = evidence.recording
        self._session = session = Session(evidence.recording, evidence.step)
        self._predictor = predictor
        self.commands: dict[str, Callable[[str], str]] = {
            "view": self._view,
            "break": self._break,
            "continue": lambda _: self._go(session.next_stop(FORWARD)),
            "reverse": lambda _: self._go(session.next_stop(BACKWARD)),
            "step": lambda _: self._go(session.destination("into", FORWARD)),
            "next": lambda _: self._go(session.destination("over", FORWARD)),
            "back": lambda _: self._go(session.destination("into", BACKWARD)),
            "up": lambda _: self._climb(1),
            "down": lambda _: self._climb(-1),
            "print": self._print,
            "origin": self._origin,
            "history": lambda name: facts.history(self.recording, name, self.frame.step),
            "search": lambda query: facts.search(self.recording, query),
            "whynot": self._why_not,
            "whatif": self._what_if,
            "summary": self._summary,
            "explain": lambda _: facts.explain(self.recording, self.frame.step),
            "expect": self._expect,
        }

    def do(self, name: str, argument: str) -> str:
        try:
            return self.commands[name](argument)
        except ScrubjayError as error:
            return str(error)

    @property
    def frame(self) -> Frame:
        return self._session.here()[1]

    @property
    def place(self) -> tuple[str, int]:
        return self._evidence.name_of(self.frame.code.file), self.frame.line

    def where(self) -> str:
        state, frame = self._session.here()
        source = outline(self.recording, frame.code.file).text(frame.line)
        shown = frame.code.variables[:6]
        values = [f"{n} = {state.text(v, 40)}" for n, v in frame.variables.items() if n in shown]
        if frame.number == state.frame.number and state.step.event in ("return", "exception"):
            verb = "returning" if state.step.event == "return" else "raising"
            values.append(f"{verb} {state.text(state.value, 60)}")
        return f"At {frame.code.name}, line {frame.line}: {source}\n{', '.join(values)}".strip()

    def _go(self, step: int | None) -> str:
        if step is None:
            return "There is nowhere to stop in that direction."
        self._session.seek(step)
        return self.where()

    def _climb(self, levels: int) -> str:
        state, frame = self._session.here()
        numbers = [each.number for each in state.stack]
        if not 0 <= (position := numbers.index(frame.number) - levels) < len(numbers):
            return "There is no frame there."
        self._session.choose_frame(numbers[position])
        return self.where()

    def _located(self, argument: str) -> tuple[str, int]:
        match = re.match(r"(?:(\S+\.py):? ?)?(?:line )?(\d{1,7})?", argument)
        name, line = match.groups() if match else (None, None)
        if name:
            return find_file(self.recording, name), int(line or 1)
        return self.frame.code.file, int(line or self.frame.line)

    def _view(self, argument: str) -> str:
        file, line = self._located(argument)
        lines = list(enumerate(outline(self.recording, file).lines, 1))
        shown = [f"{n} {text}" for n, text in lines[max(0, line - 6) : line + 5] if text.strip()]
        return "\n".join(shown) or "There is no such line."

    def _break(self, argument: str) -> str:
        file, line = self._located(argument)
        condition = argument.partition(" if ")[2].strip()
        if condition:
            Expression(condition)  # A mistake is refused now, and not at each `continue`.
        self._session.findings.add(LineBreakpoint(file, line, condition))
        return f"Breakpoint at line {line}."

    def _print(self, argument: str) -> str:
        return "\n".join(facts.unfolded(self._session, argument))

    def _origin(self, argument: str) -> str:
        found = origin(self.recording, self._session.place(argument), self._session.step)
        if found is None:
            return f"{argument} has no value here."
        self._session.seek(found.step)
        made = (item for _, item in trail([found], 3))
        return "\n".join(f"{o.label} = {o.text[:40]}, from line {o.line}: {o.source}" for o in made)

    def _why_not(self, argument: str) -> str:
        file, line = self._located(argument)
        return facts.why_not(self.recording, f"{file}:{line}", self.frame.step)

    def _summary(self, _: str) -> str:
        """The run was of a copy of the project, whose folder means nothing to the model."""
        copy = str(self.recording.settings.directory)
        return facts.summary(self.recording).replace(copy + os.sep, "").replace(copy, ".")

    def _expect(self, _: str) -> str:
        from scrubjay.assistant.tools.guesses import expectations

        if self._predictor is None:
            return "There is no predictor."
        return expectations(self.recording, self._predictor, None, _SECONDS_TO_EXPECT)

    def _what_if(self, argument: str) -> str:
        from scrubjay.assistant.tools.guesses import what_if

        name, _, literal = (part.strip() for part in argument.partition("="))
        if self._predictor is None or not literal:
            return "Write `whatif NAME = VALUE`." if self._predictor else "There is no predictor."
        return what_if(self.recording, self._predictor, self.frame.step, {name: literal})
