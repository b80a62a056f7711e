"""A recording as one HTML file that needs nothing else, and can fetch nothing."""

import base64
import hashlib
import html
import json
from collections.abc import Hashable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import PurePath
from string import Template

from pygments.lexers.python import PythonLexer
from pygments.token import Token, is_token_subtype

from scrubjay.export.extract import Blanker, ExportTooLong, Extract
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.drawing import drawing_of
from scrubjay.navigation.workings import workings
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import Frame, State

MOST_STEPS = 50_000
MOST_CHARACTERS = 20_000_000
_FRAMES_SHOWN = 10
_LINES_WORKED_OUT = 2000
_OUTPUT_CHARACTERS = 2_000_000
_STYLES = (
    (Token.Comment, "comment"),
    (Token.Keyword, "keyword"),
    (Token.Operator.Word, "keyword"),
    (Token.Literal.String, "string"),
    (Token.Literal.Number, "number"),
    (Token.Name.Builtin, "builtin"),
    (Token.Name.Function, "name"),
    (Token.Name.Class, "name"),
)


@dataclass(frozen=True)
class WebPage:
    html: str
    remains: list[str]


class _Table:
    """Stores each distinct row once."""

    def __init__(self) -> None:
        self.rows: dict[Hashable, int] = {}
        self.characters = 0

    def add(self, row: str | tuple[int, ...]) -> int:
        if row not in self.rows:
            self.rows[row] = len(self.rows)
            self.characters += len(row) * (1 if isinstance(row, str) else 5)
        return self.rows[row]


def web_page(recording: Recording, extract: Extract, *, monitor: Monitor = UNWATCHED) -> WebPage:
    steps = extract.steps(recording)
    if len(steps) > MOST_STEPS:
        raise ExportTooLong("a web page", steps, steps[:MOST_STEPS])
    packer = _Packer(recording, Blanker(extract.blank))
    packed = []
    for index in steps:
        monitor.report(index - steps.start, len(steps))
        packed.append(packer.step(recording.state(index)))
        if packer.texts.characters + packer.frames.characters > MOST_CHARACTERS:
            raise ExportTooLong(
                "a web page, with values this large", steps, range(steps.start, index)
            )
    title = PurePath(recording.main_file or recording.step(steps.start).file).name
    # A line's parts would give a blanked variable away.
    parts, limit = ({}, "") if extract.blank else packer.parts(steps, monitor)
    data = {
        "first": steps.start,
        "steps": packed,
        "parts": parts,
        "texts": list(packer.texts.rows),
        "frames": list(packer.frames.rows),
        "files": packer.sources(),
        "output": packer.output(steps),
        "drawing": drawing_of(recording).as_data(steps),
        "ending": packer.ending(steps),
    }
    remains = packer.blanker.remains("the source, the output, what was typed, returned values")
    return WebPage(_assemble(title, data), [*remains, limit] if limit else remains)


class _Packer:
    def __init__(self, recording: Recording, blanker: Blanker) -> None:
        self._recording = recording
        self._files = _Table()
        self.blanker = blanker
        self.texts = _Table()
        self.frames = _Table()
        self._waiting: dict[int, tuple[int, int | None]] = {}
        """By a caller's step: its row, and its own caller's step. Kept while no object changes."""
        self._roots: dict[int, int] = {}

    def step(self, state: State) -> list[object]:
        """The event, the value, the depth, the thread, and then the frames, innermost first."""
        step = state.step
        value = ""
        gives = step.event == "return" and step.detail != "unwind"
        if step.event == "exception" or (gives and step.site.code.kind not in ("module", "class")):
            where = "a returned value" if gives else "an exception"
            value = self.blanker.shown(where, state.text(state.value))
        frames = [self._frame(state, state.frame), *self._callers(state)]
        event = self.texts.add(step.detail or step.event)
        return [event, self.texts.add(value), step.depth, step.thread, *frames]

    def _callers(self, state: State) -> list[int]:
        """The nearest few and the outermost, at a cost that does not grow with the depth."""
        if set(self._recording.changed_at(state.step.index)) - {state.step.frame}:
            self._waiting.clear()
        rows: list[int] = []
        caller = state.frame.caller_step
        while caller is not None:
            if len(rows) == _FRAMES_SHOWN - 2:
                caller = self._outermost(caller)
            if caller not in self._waiting:
                frame = Frame(self._recording, self._recording.step(caller), state.step.index)
                self._waiting[caller] = self._frame(state, frame), frame.caller_step
            row, caller = self._waiting[caller]
            rows.append(row)
        return rows

    def _outermost(self, index: int) -> int:
        """The step at which the outermost frame is waiting, while a frame is at step `index`."""
        passed = []
        while index not in self._roots:
            passed.append(index)
            caller = self._recording.state(index).frame.caller_step
            if caller is None:
                self._roots[index] = index
            else:
                index = caller
        self._roots.update(dict.fromkeys(passed, self._roots[index]))
        return self._roots[index]

    def parts(self, steps: range, monitor: Monitor) -> tuple[dict[int, list[list[int]]], str]:
        """By step: each part's stage and outcome. And a sentence, if not every line has them."""
        found: dict[int, list[list[int]]] = {}
        left = _LINES_WORKED_OUT
        for step in self._recording.steps(steps.start, steps.stop):
            if step.event != "line":
                continue
            if left <= 0:
                return found, f"Lines can be seen worked out up to step {step.index - 1:,}."
            worked = workings(self._recording, step.index, steps.stop, monitor=monitor.silent())
            # Finding where a line ends means looking through all that it calls.
            left -= 1 + ((worked.stop if worked else step.index) - step.index) // 500
            if worked and worked.parts and worked.step == step.index:
                stages = [(*worked.stage(n), part.outcome) for n, part in enumerate(worked.parts)]
                found[step.index - steps.start] = [[*map(self.texts.add, s)] for s in stages]
        return found, ""

    def _frame(self, state: State, frame: Frame) -> int:
        """Its number, file, line and name, and then each variable's name and text."""
        variables = self.blanker.variables(state, frame)
        self.blanker.shown_variables(variables)
        words = [frame.code.name, *(text for pair in variables.items() for text in pair)]
        place = (frame.number, self._files.add(frame.code.file), frame.line)
        return self.frames.add((*place, *map(self.texts.add, words)))

    def sources(self) -> list[dict[str, object]]:
        texts = {str(path): self._recording.sources.get(str(path), "") for path in self._files.rows}
        return [
            {
                "name": PurePath(path).name,
                "lines": _coloured(self.blanker.shown("the source", text)),
            }
            for path, text in texts.items()
        ]

    def output(self, steps: range) -> list[list[object]]:
        pieces: list[list[object]] = []
        room, start = _OUTPUT_CHARACTERS, steps.start
        for piece in self._recording.output:
            # A traceback is written after the last step, and names the folders of this computer.
            if (
                piece.step in steps
                and room > 0
                and not self._is_traceback(piece.step, piece.stream)
            ):
                text = piece.text if len(piece.text) < room else piece.text[:room] + "…"
                room -= len(text)
                where = "the typed input" if piece.stream == "stdin" else "the output"
                pieces.append([piece.step - start, piece.line_step - start, piece.stream, text])
                self.blanker.shown(where, text)
        return pieces

    def ending(self, steps: range) -> str:
        if steps.stop < len(self._recording):
            return ""
        return self.blanker.shown("the ending", self._recording.ending.reason)

    def _is_traceback(self, index: int, stream: str) -> bool:
        step = self._recording.step(index)
        return stream == "stderr" and step.depth == 0 and step.detail == "unwind"


def _coloured(source: str) -> list[list[list[str]]]:
    """Each line as pieces: a style and its text."""
    lines: list[list[list[str]]] = [[]]
    for _, token, text in PythonLexer().get_tokens_unprocessed(source.removesuffix("\n")):
        style = next((name for kind, name in _STYLES if is_token_subtype(token, kind)), "")
        for position, piece in enumerate(text.split("\n")):
            if position:
                lines.append([])
            if lines[-1] and lines[-1][-1][0] == style:
                lines[-1][-1][1] += piece
            elif piece:
                lines[-1].append([style, piece])
    return lines


def _assemble(title: str, data: dict[str, object]) -> str:
    page, style, script = (
        files(__package__).joinpath(f"page.{suffix}").read_text("utf-8")
        for suffix in ("html", "css", "js")
    )
    # With no `<` in it, nothing in the data can close its element.
    encoded = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return Template(page).substitute(
        title=html.escape(title),
        style=style,
        script=script,
        data=encoded,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
