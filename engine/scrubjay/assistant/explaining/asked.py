"""A question's words, and the variables, functions and steps of a run that they stand for."""

import builtins
import re
from collections.abc import Callable
from functools import cached_property

from scrubjay.assistant.explaining import reading
from scrubjay.assistant.explaining.explainer import Explainer
from scrubjay.assistant.explaining.moment import is_data
from scrubjay.errors import ScrubjayError
from scrubjay.navigation.flow.verdicts import failing_step
from scrubjay.navigation.scanning import BACKWARD, each_match, sites_where
from scrubjay.navigation.variables.places import Place, find_place
from scrubjay.recording.steps import Site
from scrubjay.source.outline import outline

_AMBIGUOUS = ("a", "I", "it", "this", "that", "why", "what", "how", "when", "times")


class AskedQuestion:
    def __init__(self, explainer: Explainer, text: str, index: int | None) -> None:
        self.text = text
        self._explainer = explainer
        self._recording = recording = explainer.recording
        failing = failing_step(recording) if explainer.permission.horizon is None else None
        ended = len(recording) - 1 if failing is None else failing
        self.is_pointed = index is not None
        self.index = min(ended, explainer.stop - 1) if index is None else index
        """The step that "here" means."""
        explainer.moment(self.index)
        words = reading.PLACE.findall(text)
        self.words = [w for w in dict.fromkeys(words) if w not in _AMBIGUOUS or self._is_named(w)]

    def _is_named(self, word: str) -> bool:
        """Whether a word such as `a` is meant as a variable."""
        pattern = rf"`{word}`|\b(is|of|does|did|was|variable|list) {word}\b(?! [a-z]{{4,}} )"
        return len(word) == 1 and re.search(pattern, self.text) is not None

    def asks(self, pattern: str) -> bool:
        return re.search(pattern, self.text, re.IGNORECASE) is not None

    @cached_property
    def names(self) -> set[str]:
        """Of the program's variables and functions."""
        recording = self._recording
        codes = {site.code for site in recording.sites}
        frame = recording.state(self.index).frame
        files = {frame.code.file, recording.main_file or ""}
        names = {name for file in files for name in outline(recording, file).global_names}
        names -= set(dir(builtins)) - {*frame.globals}
        return names | {name for each in codes for name in (each.name, *each.variables)}

    def left_over(self, *patterns: str) -> list[str]:
        """The words that neither name something in the run, nor belong to the reading in hand."""
        return [
            word
            for word in self.words
            if not reading.is_plain_word(word) and re.split(r"\W", word)[0] not in self.names
            if not any(re.search(pattern, word, re.IGNORECASE) for pattern in patterns)
            if not any(word in literal for literal in reading.LITERAL.findall(self.text))
        ]

    def is_simple(self, *patterns: str) -> bool:
        """Asking why may come with any description. Other questions must hold nothing more."""
        return self.asks(reading.CAUSAL) or not self.left_over(*patterns)

    def latest(self, wanted: Callable[[Site], bool]) -> int | None:
        """The last such step up to here, or else the last of all."""
        sites, monitor = sites_where(self._recording, wanted), self._explainer.monitor
        for stop in (self.index + 1, self._explainer.stop) if sites.any() else ():
            for index in each_match(
                self._recording, lambda c: sites[c.site], 0, stop, BACKWARD, monitor
            ):
                return index
        return None

    def last_return(self, function: str) -> int | None:
        """Of the outermost call, where it is recursive: that one returns last."""
        return self.latest(lambda s: (s.code.name, s.event, s.detail) == (function, "return", ""))

    def latest_with(self, word: str) -> int | None:
        name = re.split(r"\W", word)[0]
        return self.latest(lambda site: name in site.code.variables)

    def place(self, text: str, index: int) -> Place | None:
        state = self._recording.state(index)
        for frame in state.stack[::-1][:20]:
            try:
                place = find_place(state, text, frame)
                if is_data(state, place.value_at(state)):
                    return place
            except (ScrubjayError, KeyError):
                continue
        return None

    def variable(self, word: str) -> tuple[int, Place] | None:
        """Here, or else where it last had a value."""
        if (place := self.place(word, self.index)) is not None:
            return self.index, place
        index = self.latest_with(word)
        place = None if index is None else self.place(word, index)
        return None if index is None or place is None else (index, place)
