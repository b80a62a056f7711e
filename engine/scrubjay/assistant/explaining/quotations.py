"""Checking the values that a model quotes against the recording."""

import re
import time
from collections.abc import Iterable, Iterator

from scrubjay.assistant.explaining.account import MARK
from scrubjay.errors import Cancelled, ScrubjayError
from scrubjay.monitor import Monitor
from scrubjay.navigation.search import search
from scrubjay.navigation.variables.history import history
from scrubjay.navigation.variables.places import variable_place
from scrubjay.recording.recording import Recording
from scrubjay.source.parsing import PARSE_ERRORS, parse_literal

_SECONDS_A_VALUE = 0.2
_NUMBER = r"(?<![\w.])-?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?(?![\w]|\.\d)"
_LIST = r"(?<![\w\])])(?:\[(?:[^\[\]\n]|\[[^\[\]\n]*\])*\]|\{[^{}\n]*\})"
_STRING = r"(?<!\w)'[^'\n]*'(?!\w)|\"[^\"\n]*\""
_VALUE = re.compile(f"{_LIST}|{_STRING}|{_NUMBER}")
_SCALAR = re.compile(_STRING + r"|(?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")
_NO_VALUE = re.compile(r"(\b(lines?|steps?|pass|python) |^\s*)$", re.IGNORECASE)
_CLAIM = re.compile(r"`?(\w+)`? (?:=|is|was|is now|becomes|became|equals|is set to) `?$")
_SUGGESTION = re.compile(r"```.*?(```|\Z)", re.DOTALL)


def _spelling(text: str) -> str | None:
    """One spelling for each value. None if it is not a value."""
    if re.fullmatch(_NUMBER, text):
        text = text.replace(",", "")
    try:
        value = parse_literal(text)
    except (*PARSE_ERRORS, TypeError):
        return None
    whole = isinstance(value, float) and value.is_integer()
    return None if value is None else repr(int(value) if whole else value)


def _values_in(text: str) -> set[str | None]:
    """Whole values only: neither `120` nor `"run-20/a.py"` holds 20."""
    return set(map(_spelling, (*_VALUE.findall(text), *_SCALAR.findall(text))))


class Quotations:
    """`known` is exact text that the model was shown: its values need no looking up."""

    def __init__(self, recording: Recording, step: int | None, known: Iterable[str]) -> None:
        self._recording = recording
        self._frame = recording.state(step).frame if step is not None else None
        self._text = "\n".join(known)
        self._known = _values_in(self._text)
        self._verdicts: dict[tuple[str, str], bool] = {}

    def unfounded(self, text: str) -> Iterator[tuple[int, int]]:
        """The spans of the values in `text` that could not be found. Suggested code is exempt."""
        prose = _SUGGESTION.sub(lambda match: " " * len(match[0]), text)
        for match in _VALUE.finditer(prose):
            lead = prose[: match.start()].rpartition("\n")[2]
            value = _spelling(match[0])
            if value is None or (_NO_VALUE.search(lead) and match[0].isdigit()):
                continue
            claim = _CLAIM.search(lead)
            alone = not re.match(r"`? ?[-+*/%]", prose[match.end() :])
            key = (claim[1] if claim and alone else "", value)
            if key not in self._verdicts:
                self._verdicts[key] = self._is_recorded(*key)
            if not self._verdicts[key]:
                yield match.span()

    def marked(self, text: str, after: str = "") -> str:
        """`after` is what came before it in the same reply."""
        ends = [end - len(after) for _, end in self.unfounded(after + text) if end > len(after)]
        for end in reversed(ends):
            if text[:end].count("`") % 2 and "`" in text[end:]:
                end = text.index("`", end) + 1
            text = text[:end] + MARK + text[end:].removeprefix(MARK)
        return text

    def _is_recorded(self, name: str, value: str) -> bool:
        deadline = time.thread_time() + _SECONDS_A_VALUE
        monitor = Monitor(cancelled=lambda: time.thread_time() > deadline)
        frame = self._frame
        try:
            if frame and name in frame.variables and f"{name} = {value}" not in self._text:
                place = variable_place(frame, name)
                changes = history(self._recording, place, monitor=monitor)
                return any(_spelling(change.text) == value for change in changes)
            is_string = value[0] in "'\""
            if value in self._known or (is_string and value[1:-1] in self._text):
                return True
            return any(
                is_string or hit.kind == "value" or value in _values_in(hit.text)
                for hit in search(self._recording, value, monitor=monitor)
            )
        except (Cancelled, ScrubjayError):
            return value in self._known
