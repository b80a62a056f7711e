"""The agent's debugger. It only reads a recording, so it can go backward and can harm nothing."""

import itertools
import re
from collections.abc import Callable

from scrubjay.assistant.fixing.diagnosis.evidence import Evidence
from scrubjay.errors import ScrubjayError
from scrubjay.navigation import moves
from scrubjay.navigation.breakpoints import LineBreakpoint, next_hit
from scrubjay.navigation.expressions import Expression
from scrubjay.navigation.origins import origin, trail
from scrubjay.navigation.places import find_place
from scrubjay.navigation.scanning import BACKWARD, FORWARD
from scrubjay.navigation.source import outline
from scrubjay.prediction.operations import OperationModel
from scrubjay.recording.state import Frame

_IMAGINED_STEPS = 200


class Debugger:
    def __init__(self, evidence: Evidence, predictor: OperationModel | None = None) -> None:
        self.step = evidence.step
        self._evidence = evidence
        self.recording = recording = evidence.recording
        self._predictor = predictor
        self._levels_up = 0
        self._breakpoints: list[LineBreakpoint] = []

        def to_breakpoint(forward: bool) -> int | None:
            return next_hit(
                recording, self._breakpoints, self.step, FORWARD if forward else BACKWARD
            )

        self.commands: dict[str, Callable[[str], str]] = {
            "view": self._view,
            "break": self._break,
            "continue": lambda _: self._go(to_breakpoint(True)),
            "reverse": lambda _: self._go(to_breakpoint(False)),
            "step": lambda _: self._go(moves.step_into(recording, self.step, FORWARD)),
            "next": lambda _: self._go(moves.step_over(recording, self.step, FORWARD)),
            "back": lambda _: self._go(moves.step_into(recording, self.step, BACKWARD)),
            "up": lambda _: self._climb(1),
            "down": lambda _: self._climb(-1),
            "print": self._print,
            "origin": self._origin,
            "whatif": self._what_if,
        }

    def do(self, name: str, argument: str) -> str:
        try:
            return self.commands[name](argument)
        except ScrubjayError as error:
            return str(error)

    @property
    def frame(self) -> Frame:
        return self.recording.state(self.step).stack[-1 - self._levels_up]

    @property
    def place(self) -> tuple[str, int]:
        return self._evidence.name_of(self.frame.code.file), self.frame.line

    def where(self) -> str:
        state, frame = self.recording.state(self.step), self.frame
        source = outline(self.recording, frame.code.file).text(frame.line)
        shown = frame.code.variables[:6]
        values = [f"{n} = {state.text(v, 40)}" for n, v in frame.variables.items() if n in shown]
        if not self._levels_up and state.step.event in ("return", "exception"):
            verb = "returning" if state.step.event == "return" else "raising"
            values.append(f"{verb} {state.text(state.value, 60)}")
        return f"At {frame.code.name}, line {frame.line}: {source}\n{', '.join(values)}".strip()

    def _go(self, step: int | None) -> str:
        if step is None:
            return "There is nowhere to stop in that direction."
        self.step, self._levels_up = step, 0
        return self.where()

    def _climb(self, levels: int) -> str:
        if not 0 <= self._levels_up + levels < len(self.recording.state(self.step).stack):
            return "There is no frame there."
        self._levels_up += levels
        return self.where()

    def _located(self, argument: str) -> tuple[str, int]:
        match = re.match(r"(?:(\S+\.py):? ?)?(?:line )?(\d{1,7})?", argument)
        name, line = match.groups() if match else (None, None)
        files = [f for f in self.recording.sources if name and f.replace("\\", "/").endswith(name)]
        if name and not files:
            raise ScrubjayError(f"No file called {name} ran.")
        return (files or [self.frame.code.file])[0], int(line or (1 if name else self.frame.line))

    def _view(self, argument: str) -> str:
        file, line = self._located(argument)
        lines = list(enumerate(outline(self.recording, file).lines, 1))
        shown = [f"{n} {text}" for n, text in lines[max(0, line - 6) : line + 5] if text.strip()]
        return "\n".join(shown) or "There is no such line."

    def _break(self, argument: str) -> str:
        file, line = self._located(argument)
        self._breakpoints.append(LineBreakpoint(file, line))
        return f"Breakpoint at line {line}."

    def _print(self, argument: str) -> str:
        text = Expression(argument).text_at(self.recording.state(self.step), self.frame)
        return f"{argument} = {text}"

    def _origin(self, argument: str) -> str:
        place = find_place(self.recording.state(self.step), argument, self.frame)
        found = origin(self.recording, place, self.step)
        if found is None:
            return f"{argument} has no value here."
        self.step, self._levels_up = found.step, 0
        made = (item for _, item in trail([found], 3))
        return "\n".join(f"{o.label} = {o.text[:40]}, from line {o.line}: {o.source}" for o in made)

    def _what_if(self, argument: str) -> str:
        from scrubjay.prediction.what_if import Change, imagine

        name, _, literal = (part.strip() for part in argument.partition("="))
        if self._predictor is None or not literal:
            return "Write `whatif NAME = VALUE`." if self._predictor else "There is no predictor."
        step = moves.running_line(self.recording, self.frame.step)
        future = imagine(self.recording, self._predictor, step, Change({name: literal}))
        for imagined in itertools.islice(future, _IMAGINED_STEPS):
            state = imagined.prediction.state
            if state is None:
                return f"The predictor cannot tell: {imagined.prediction.reason}"
            if state.event in ("return", "exception") and state.function == self.frame.code.name:
                return f"Predicted, not run: {state.event} {state.value} at line {state.line}."
        return "Predicted, not run: it does not return soon."
