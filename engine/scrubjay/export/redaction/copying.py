"""Write a copy of a recording without chosen values, wherever their text occurs."""

import os
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from scrubjay.errors import ScrubjayError
from scrubjay.export.redaction.masking import SHORTEST, Masker
from scrubjay.export.redaction.scrubbing import Scrubber
from scrubjay.export.redaction.slots import stored_blocks
from scrubjay.export.redaction.survey import SecretSurvey, chooser, survey
from scrubjay.files import replacing
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.recording.format import blocks
from scrubjay.recording.format.blocks import from_json, to_json
from scrubjay.recording.format.damage import checked
from scrubjay.recording.recording import Recording
from scrubjay.session.findings import Findings
from scrubjay.session.stored_findings import StoredFindings

_NAMES_LISTED = 12
_WORDS_OF_OURS = {"codes": (5,), "types": (0, 1)}
"""In the rows of a table, the columns that hold the format's own words."""


@dataclass(frozen=True)
class Redaction:
    names: list[str]
    """The variables, fields and keys whose values are gone."""
    also_in: list[str]
    """Where else a secret's text was found and masked."""
    not_found: list[str]
    """Sentences. They never hold a secret."""
    suspects: list[str]
    """Names that look like secrets, and are still there."""

    def sentences(self) -> list[str]:
        said = [f"Left out: {listed(self.names)}."] if self.names else []
        if self.also_in:
            said.append(f"{'Also masked' if said else 'Masked'} in: {', '.join(self.also_in)}.")
        said += self.not_found
        if self.suspects:
            said.append(f"Still there, and named like secrets: {listed(self.suspects)}.")
        return [*said, LIMITS if self.names or self.also_in else "Nothing was left out."]


LIMITS = (
    "What was worked out from a secret cannot be found: a hash, its characters one by one, "
    "numbers in an array. Look through the copy before you share it."
)


def listed(names: Iterable[str]) -> str:
    names = sorted(names, key=str.casefold)
    more = f" and {len(names) - _NAMES_LISTED:,} more" if names[_NAMES_LISTED:] else ""
    return ", ".join(names[:_NAMES_LISTED]) + more


def redact(
    recording: Recording,
    to: Path,
    patterns: Sequence[str] = (),
    texts: Sequence[str] = (),
    *,
    monitor: Monitor = UNWATCHED,
) -> Redaction:
    """The copy can be read by its owner alone, as a recording can."""
    if not all(texts) or not all(patterns):
        raise ScrubjayError("A name or a text to leave out is empty. Is a shell variable unset?")
    _check_target(recording, to)
    found = survey(recording, patterns, monitor)
    labels = {text: f"text {number}" for number, text in enumerate(texts, 1)}
    masker = Masker(found.secrets | labels)
    copier = _Copier(recording, Scrubber(recording, found, masker, chooser(patterns)), masker)
    try:
        with replacing(to, private=True) as draft:
            with draft.open("wb") as file:
                copier.write(file, monitor)
            if draft.is_file():
                _copy_findings(recording, draft, masker)
    except OSError as error:
        raise ScrubjayError(f"Cannot write {to}: {error.strerror}. Choose another place.") from None
    not_found = list(_not_found(found, patterns))
    for label in dict.fromkeys(labels.values()):
        if label not in masker.found:
            which = f"{label.capitalize()} of {len(texts)}" if texts[1:] else "The text"
            not_found.append(f"{which} does not occur in the recording.")
    if recording.children or recording.parent:
        not_found.append(
            "The run's other processes have files of their own, which were not copied. "
            "Redact each that you want to share."
        )
    names, suspects = ([*map(masker.text, sorted(each))] for each in (found.names, found.suspects))
    return Redaction(names, copier.places(), not_found, suspects)


def _check_target(recording: Recording, to: Path) -> None:
    if to.is_dir():
        raise ScrubjayError(f"{to} is a folder. Name a file that ends in .jay.")
    if to.is_file() and os.path.samefile(to, recording.path):
        raise ScrubjayError("The copy would replace the recording itself. Choose another name.")
    if to.is_file() and to.suffix != ".jay":
        raise ScrubjayError(f"{to} exists, so it was left alone. Choose a name that ends in .jay.")


def _not_found(found: SecretSurvey, patterns: Sequence[str]) -> Iterator[str]:
    for pattern in patterns:
        if not any(fnmatchcase(name.casefold(), pattern.casefold()) for name in found.names):
            yield f"No variable, field or key is named {pattern}."
    if found.too_short:
        yield (
            f"Values of under {SHORTEST} characters were not looked for elsewhere "
            f"({listed(found.too_short)}): give them as text."
        )
    if found.cut:
        yield f"Only the start of {listed(found.cut)} was recorded, so the rest was not looked for."


class _Copier:
    def __init__(self, recording: Recording, scrubber: Scrubber, masker: Masker) -> None:
        self._recording, self._scrubber, self._masker = recording, scrubber, masker
        self._places: dict[str, None] = {}
        self._streams: dict[str, Iterator[str]] = {}

    def places(self) -> list[str]:
        return ["other values"] * self._scrubber.has_masked_others + list(self._places)

    @checked
    def write(self, file: Any, monitor: Monitor) -> None:
        self._mask_streams(monitor.silent())
        file.write(blocks.MAGIC + self._recording.format.to_bytes(4, "little"))
        for tag, sections in stored_blocks(self._recording, monitor):
            first = from_json(sections[0])
            if tag == blocks.HEAD:
                first = self._head(first)
            elif tag == blocks.TAIL:
                ours = {key: first[key] for key in ("outcome", "limit")}
                first = self._noted("the ending", first, self._masker.data(first) | ours)
            else:
                first["definitions"] = [self._definition(*each) for each in first["definitions"]]
                for index, section in enumerate(sections):
                    if section and index == blocks.EVENTS:
                        sections[index] = to_json([*map(self._event, from_json(section))])
                    elif section and index >= blocks.FIRST_BUCKET:
                        sections[index] = to_json(self._scrubber.bucket(from_json(section)))
            file.write(blocks.pack_block(tag, [to_json(first), *sections[1:]]))

    def _noted(self, place: str, old: Any, new: Any) -> Any:
        if new != old:
            self._places[place] = None
        return new

    def _mask_streams(self, monitor: Monitor) -> None:
        streams: dict[str, list[str]] = {}
        for tag, sections in stored_blocks(self._recording, monitor):
            if tag == blocks.PART and sections[blocks.EVENTS]:
                for event in from_json(sections[blocks.EVENTS]):
                    if event[0] in ("input", "output"):
                        streams.setdefault(_stream(event), []).append(event[-1])
        for name, pieces in streams.items():
            place = "output" if name in ("stdout", "stderr") else "input"
            self._streams[name] = iter(self._noted(place, pieces, self._masker.pieces(pieces)))

    def _event(self, event: list[Any]) -> list[Any]:
        if event[0] in ("input", "output"):
            return [*event[:-1], next(self._streams[_stream(event)])]
        kept = 3 if event[0] == "note" else 1
        masked = self._masker.data(event[kept:])
        return [*event[:kept], *self._noted("test results", event[kept:], masked)]

    def _head(self, head: dict[str, Any]) -> dict[str, Any]:
        # Predictions are cached by identity, and those of the original hold its values.
        masked: dict[str, Any] = self._masker.data(head) | {"identity": uuid.uuid4().hex}
        if head.get("parent"):
            masked["parent"]["pid"] = head["parent"]["pid"]
        self._noted("arguments", head["settings"], masked["settings"])
        if head["script"]:
            masked["script"] = self._file(*head["script"])
        return masked

    def _file(self, name: str, text: str) -> list[str]:
        return [self._masker.text(name), self._noted("source", text, self._masker.source(text))]

    def _definition(self, table: str, row: Any) -> list[Any]:
        if table == "files":
            return [table, self._file(*row)]
        if table == "threads":
            return [table, self._masker.data(row)]
        if table not in _WORDS_OF_OURS:
            return [table, row]
        ours = _WORDS_OF_OURS[table]
        return [table, [c if at in ours else self._masker.data(c) for at, c in enumerate(row)]]


def _stream(event: list[Any]) -> str:
    return str(event[3] if event[0] == "output" else event[0])


def _copy_findings(recording: Recording, path: Path, masker: Masker) -> None:
    """Notes are masked. A breakpoint or a watch that names a secret is left out."""
    try:
        old = StoredFindings(recording).read()
    except ScrubjayError:  # They are damaged, and the window leaves them out too.
        return
    if old is None:
        return
    new = Findings()
    for breakpoint, is_on in old.breakpoints.items():
        if not masker.spans(repr(breakpoint)):
            new.add(breakpoint, is_on)
    for watch in old.watches:
        if not masker.spans(watch):
            new.watch(watch)
    for point in old.log_points:
        if not masker.spans(repr(point)):
            new.set_log_point(point)
    for step, note in old.bookmarks.items():
        new.bookmark(step, masker.text(note))
    with Recording.open(path) as copy:
        stored = StoredFindings(copy)
        stored.read()
        stored.write(new)
