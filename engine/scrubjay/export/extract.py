"""Which steps and variables leave the recording, and what is left of the blanked ones."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from scrubjay.errors import ScrubjayError
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import Frame, State
from scrubjay.session.parts import is_definition

BLANK = "•••"
_TEXT_LIMIT = 1000
# Shorter texts, such as 0 or 'a', turn up everywhere by chance.
_TELLING_LENGTH = 4
_SECRETS_KEPT = 300
_QUOTED = re.compile(r"""'((?:\\.|[^'\\])*)'?|"((?:\\.|[^"\\])*)"?""")


class ExportError(ScrubjayError):
    """A recording cannot be exported as asked."""


class ExportTooLong(ExportError):
    """`fits` is a range that would do."""

    def __init__(self, what: str, steps: range, fits: range) -> None:
        super().__init__(
            f"{len(steps):,} steps are too many for {what}. Choose a range, such as steps "
            f"{fits.start} to {fits.stop - 1}."
        )
        self.fits = fits


@dataclass(frozen=True)
class Extract:
    first: int = 0
    last: int | None = None
    blank: frozenset[str] = frozenset()
    """Variables whose values are left out, in every function."""
    columns: tuple[str, ...] = ()
    """For a table, its variables. By default, all of them."""

    def steps(self, recording: Recording) -> range:
        if not len(recording):
            raise ExportError(f"This recording has no steps to export. {recording.ending.reason}")
        final = len(recording) - 1
        last = final if self.last is None else min(self.last, final)
        if not 0 <= self.first <= last:
            raise ExportError(f"That range holds no steps. This recording has steps 0 to {final}.")
        return range(self.first, last + 1)


def require_known(names: Iterable[str], known: Iterable[str], purpose: str) -> None:
    known = sorted(known)
    for name in sorted(set(names).difference(known)):
        close = difflib.get_close_matches(name, known, 1)
        advice = f"Is it {close[0]}?" if close else f"They have: {', '.join(known[:20]) or 'none'}."
        raise ExportError(f"These steps have no variable {name} {purpose}. {advice}")


class Blanker:
    """Every text of an export passes through here, so that it can say what remains."""

    def __init__(self, blank: frozenset[str]) -> None:
        self._blank = blank
        self._secrets: dict[str, set[str]] = {}
        self._shown: defaultdict[str, set[str]] = defaultdict(set)
        self.names: dict[str, None] = {}
        """Every variable that was seen, in order."""

    def variables(self, state: State, frame: Frame) -> dict[str, str]:
        texts: dict[str, str] = {}
        for name, value in frame.variables.items():
            if name.isidentifier() and not is_definition(state, value):
                texts[name] = state.text(value, _TEXT_LIMIT)
                self.names[name] = None
                if name in self._blank:
                    self._keep_secret(name, texts[name])
                    texts[name] = BLANK
        return texts

    def shown(self, where: str, text: str) -> str:
        """Note a text that goes into the file."""
        if self._blank:
            self._shown[where].add(text)
        return text

    def shown_variables(self, texts: Mapping[str, str]) -> None:
        for name, text in texts.items():
            self.shown(f"the variable {name}", text)

    def remains(self, contents: str) -> list[str]:
        """Sentences for the user. `contents` says what the file holds besides variables."""
        require_known(self._blank, self.names, "to blank")
        if not self._blank:
            return [f"It holds {contents} and the values of variables."]
        names = ", ".join(sorted(self._blank))
        sentences = [f"Blanked: {names}. It still holds {contents} and all other variables."]
        everything = {where: "\n".join(texts) for where, texts in self._shown.items()}
        for name, secrets in sorted(self._secrets.items()):
            places = [
                where for where, text in everything.items() if any(s in text for s in secrets)
            ]
            if places:
                sentences.append(f"A value of {name} can still be seen in {', '.join(places)}.")
        return sentences

    def _keep_secret(self, name: str, text: str) -> None:
        secrets = self._secrets.setdefault(name, set())
        if len(secrets) < _SECRETS_KEPT and text not in ("None", "True", "False"):
            strings = [single or double for single, double in _QUOTED.findall(text)]
            pieces = [piece.removesuffix("…") for piece in (text, *strings)]
            secrets.update(piece for piece in pieces if len(piece) >= _TELLING_LENGTH)
